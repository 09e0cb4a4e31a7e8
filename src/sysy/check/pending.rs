//! The constructs that have been begun and not ended.

use super::meaning::Storage;
use super::operand::Operand;
use super::types::Ty;
use crate::diagnostic::Diagnostic;
use crate::ir::Value;
use crate::sysy::scopes::Binding;

/// The variable being declared.
#[derive(Debug, Default)]
pub struct Definition {
    pub binding: Option<Binding>,
    /// False if an earlier declaration of its name stays in force.
    pub is_in_force: bool,
    /// Its type, until its initialiser is found not to fit.
    pub ty: Ty,
    /// Where its initial values go.
    pub storage: Storage,
    /// The element that the next item fills.
    pub position: u32,
    pub lists: Vec<OpenList>,
    /// The dimensions of the next variable or parameter.
    pub dimensions: Vec<Operand>,
}

/// A `{` whose `}` has not come yet.
#[derive(Debug, Clone, Copy)]
pub struct OpenList {
    /// The array, sub-array or single element that it fills.
    pub ty: Ty,
    /// The element after its last.
    pub end: u32,
}

/// The calls whose arguments are being read.
#[derive(Debug, Default)]
pub struct Calls {
    /// The arguments of the open calls, and room for the values of one call's.
    pub arguments: Vec<Operand>,
    pub values: Vec<Value>,
    /// The bytes of the strings read. Each waits here until its use says what it becomes.
    pub strings: Vec<Vec<u8>>,
}

/// How constant the expression being read must be.
#[derive(Debug, Default)]
pub struct Constancy {
    pub need: Need,
    /// Whether it has been reported for not being constant.
    pub failed: bool,
    /// How many `&&` and `||` around this part are decided already, so that it has no value.
    pub unevaluated: u32,
    /// What is wrong with a hoped-for constant, unless a short circuit passes over it.
    pub obstacle: Option<Box<Diagnostic>>,
}

/// Whether an expression must be constant.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    #[default]
    Nothing,
    /// A local constant's initialiser. As in C, it may also be computed when the program runs.
    Hoped,
    Required,
}
