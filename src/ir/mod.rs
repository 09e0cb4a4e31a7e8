//! The intermediate representation: basic blocks of single-assignment values, with
//! variables in slots that are loaded and stored.
//!
//! Both SysY lowerings and Forth build it; the optimiser rewrites it; the encoder and
//! the LLVM writer read it. Everything is a `u32` handle into a flat vector.

mod builder;
mod cfg;
mod dominators;
pub mod eval;
mod function;
mod op;
mod print;
mod verify;

use cranelift_entity::{PrimaryMap, entity_impl};

pub use builder::{Arm, Builder, Hole};
pub use cfg::Cfg;
pub use dominators::Dominators;
pub(crate) use function::Passed;
pub use function::{BlockData, Comparison, Function, InlinedCall, List, Terminator};
pub use op::{BinOp, Callee, Const, Op, Place, Relation, Stack, Type, UnOp, Width};
pub use print::Printer;
pub use verify::{Invalid, verify, verify_function};

use crate::source::{Interner, Span, Symbol};

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}

handles! {
    /// A function of a [`Module`].
    Func "func";
    /// A global variable of a [`Module`].
    Global "global";
    /// A function that the host serves.
    Import "import";
    /// A string literal of a [`Module`].
    Text "text";
    /// A basic block of a [`Function`].
    Block "b";
    /// A parameter or local variable of a [`Function`].
    Slot "slot";
    /// An instruction of a [`Function`], and the result that it computes, if any.
    Value "%";
    /// The incoming values of one [`Op::Phi`].
    Phi "phi";
    /// A call that the optimiser replaced with the callee's body.
    Inline "inline";
}

impl Import {
    /// What a loop that was made a function of its own calls to leave: see
    /// `optimize/outline.rs`. No module lists it.
    pub const LEAVE: Import = Import(u32::MAX - 1);
}

impl Block {
    /// The target of a forward branch that is not resolved yet.
    pub const HOLE: Block = Block(u32::MAX - 1);
}

/// A whole program.
#[derive(Debug, Default, Clone)]
pub struct Module {
    /// The text of every name and label.
    pub names: Interner,
    /// In the order in which they were first named.
    pub functions: PrimaryMap<Func, Function>,
    /// The variables outside every function, and the `static` ones inside.
    pub globals: PrimaryMap<Global, GlobalData>,
    /// The functions that the host serves, such as `putint`.
    pub imports: PrimaryMap<Import, ImportData>,
    /// The bytes of each string literal, with its escapes already replaced.
    pub texts: PrimaryMap<Text, Vec<u8>>,
    /// Where a SysY program starts. Forth has none.
    pub main: Option<Func>,
}

impl Module {
    /// What an import takes and gives, if there is such an import.
    pub fn import(&self, import: Import) -> Option<&ImportData> {
        const LEAVE: ImportData =
            ImportData { name: "leave", params: &[Type::Int], variadic: true, result: None };
        if import == Import::LEAVE { Some(&LEAVE) } else { self.imports.get(import) }
    }

    /// The last function defined under `name`.
    pub fn function_named(&self, name: &str) -> Option<Func> {
        let name = self.names.find(name)?;
        self.functions.keys().rev().find(|&func| self.functions[func].name == name)
    }
}

/// A parameter, local or global: a scalar, an array, or a pointer to a caller's array.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variable {
    /// None for a variable that the compiler made.
    pub name: Option<Symbol>,
    /// The type of the scalar or of each element. An array parameter has a pointer type.
    pub ty: Type,
    /// Empty for a scalar. An array parameter's first dimension is unknown, and 0 here.
    pub dims: Box<[u32]>,
    /// Whether it was declared `const`.
    pub constant: bool,
    /// The name in its declaration.
    pub span: Span,
}

impl Variable {
    /// A variable that is no array, and not constant.
    pub fn scalar(name: Option<Symbol>, ty: Type, span: Span) -> Self {
        Variable { name, ty, dims: Box::default(), constant: false, span }
    }

    /// Whether the elements are stored here, as an array parameter's are not.
    pub fn is_array(&self) -> bool {
        !self.dims.is_empty() && !self.ty.is_pointer()
    }

    /// The number of elements; 1 for a scalar.
    pub fn length(&self) -> u32 {
        self.dims.iter().fold(1, |length, &dim| length.saturating_mul(dim))
    }
}

/// A global variable and its first value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GlobalData {
    /// Its name and type.
    pub variable: Variable,
    /// Row-major indices and their values, in rising order. All other elements are zero.
    pub init: Vec<(u32, Const)>,
}

/// A host function may read and write the arrays passed to it, Forth's stacks and
/// Forth's arena, but no other variable.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ImportData {
    /// The name that it links under.
    pub name: &'static str,
    /// The types of the arguments that it always takes.
    pub params: &'static [Type],
    /// Whether more ints and floats may follow `params`.
    pub variadic: bool,
    /// None for `void`.
    pub result: Option<Type>,
}
