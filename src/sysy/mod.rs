//! The SysY compiler.

pub mod checked;
pub mod derivation;
pub mod float;
pub mod library;
pub mod runtime;

use std::sync::Arc;

use cranelift_entity::SecondaryMap;

use crate::diagnostic::Diagnostic;
use crate::ir::{Func, Module};
use crate::source::{SourceFile, Sources};
use derivation::Derivations;

/// Compiles `file`, which is one of `sources`. The Forth words that it loads are added to them.
pub fn compile(sources: &mut Sources, file: &Arc<SourceFile>, options: &Options) -> Compilation {
    todo!("{sources:?} {file:?} {options:?}")
}

/// How to compile, and what to observe meanwhile. Observing costs nothing when it is off.
#[derive(Debug, Clone, Default)]
pub struct Options {
    pub lowering: Lowering,
    /// Accept SysY 2022 exactly.
    pub strict: bool,
    /// Forth files, already in the [`Sources`], that add or redefine statements.
    pub words: Vec<Arc<SourceFile>>,
    /// In the constructs that start inside this span, evaluate operands and arguments from
    /// right to left, and a value before its target.
    /// Only a tree can be walked backwards, so this implies [`Lowering::Ast`].
    pub mirrored: Option<crate::source::Span>,
    /// Record each step of the control-flow stack. The AST lowering has none.
    pub trace: bool,
    /// Fill [`Compilation::derivations`].
    pub derivations: bool,
    /// Fill [`Compilation::statistics`].
    pub statistics: bool,
    /// Fill [`Compilation::tree`]. The single pass has none.
    pub tree: bool,
}

/// The way from source text to IR.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Lowering {
    /// Forth words compile each statement as it is read.
    #[default]
    SinglePass,
    /// A tree is built first, and then walked.
    Ast,
}

/// What came of compiling one file.
#[derive(Debug, Default)]
pub struct Compilation {
    /// The program, if there was no error.
    pub module: Option<Module>,
    /// Errors and warnings, in the order of the source.
    pub diagnostics: Vec<Diagnostic>,
    pub derivations: Derivations,
    pub statistics: SecondaryMap<Func, Statistics>,
    /// The syntax tree as indented text.
    pub tree: String,
}

/// What one function cost the control-flow stack. Both are 0 under the AST lowering.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Statistics {
    /// Holes that were filled.
    pub backpatches: u32,
    /// The most entries that the stack held.
    pub deepest_stack: u32,
}
