//! How to compile.

use std::sync::Arc;

use super::dialect::Dialect;
use crate::source::{SourceFile, Span};

/// How to compile, and what to observe meanwhile. Observing costs nothing when it is off.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The way from source text to IR.
    pub lowering: Lowering,
    /// Which SysY is accepted.
    pub dialect: Dialect,
    /// Also warn of what is valid but looks like a beginner's mistake.
    pub lints: bool,
    /// Report many more errors than a reader would want, as a course's dialect does anyway.
    pub many_errors: bool,
    /// Forth files, already in the [`Sources`](crate::source::Sources), that add or redefine statements.
    pub words: Vec<Arc<SourceFile>>,
    /// In the constructs that start inside this span, evaluate operands and arguments from
    /// right to left, and a value before its target.
    /// Only a tree can be walked backwards, so this implies [`Lowering::Ast`].
    pub mirrored: Option<Span>,
    /// Leave the blocks unnamed, which is quicker, as nobody will read the IR.
    pub unlabelled: bool,
    /// Fill [`super::Compilation::trace`]. The AST lowering has none.
    pub trace: bool,
    /// Fill [`super::Compilation::derivations`].
    pub derivations: bool,
    /// Fill [`super::Compilation::statistics`].
    pub statistics: bool,
    /// Fill [`super::Compilation::tree`]. The single pass has none.
    pub tree: bool,
}

/// The way from source text to IR.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Lowering {
    /// Forth words emit branches while the parser reads.
    #[default]
    SinglePass,
    /// A tree is built, then lowered by recursion.
    Ast,
}
