//! The SysY compiler.
//!
//! `syntax` reads the text and `check` types it and emits what does not branch. Two
//! lowerings join them and add the branches: `single_pass` with Forth words, and `ast`
//! with a tree.

mod ast;
mod check;
pub mod checked;
pub mod derivation;
mod dialect;
pub mod error_list;
pub mod float;
mod format;
pub mod library;
pub mod limits;
pub mod runtime;
mod scalar;
mod scopes;
mod single_pass;
pub mod stream;
mod syntax;

use std::sync::Arc;
use std::time::Duration;

use cranelift_entity::SecondaryMap;

use crate::control::Trace;
use crate::diagnostic::Diagnostic;
use crate::ir::{self, Func, Module};
use crate::source::{SourceFile, Sources, Span};
use derivation::Derivations;
pub use dialect::Dialect;

/// Compiles `file`, which is one of `sources`. The Forth words that it loads are added to them.
pub fn compile(sources: &mut Sources, file: &Arc<SourceFile>, options: &Options) -> Compilation {
    if let Some(refusal) = refusal_for_size(file) {
        return refusal;
    }
    let compilation = if options.lowering == Lowering::SinglePass && options.mirrored.is_none() {
        single_pass::compile(sources, file, options, None)
    } else if options.words.is_empty() {
        ast::compile(file, options, &[])
    } else {
        match single_pass::statement_names(sources, file, options) {
            Ok(names) => ast::compile(file, options, &names),
            Err(error) => Compilation::refused(*error),
        }
    };
    debug_assert_eq!(compilation.module.as_ref().map_or(Ok(()), ir::verify), Ok(()));
    compilation
}

fn refusal_for_size(file: &SourceFile) -> Option<Compilation> {
    limits::lacks_memory(file.text().len())
        .then(|| Compilation::refused(limits::out_of_memory(file.span_of(0..0))))
}

/// How to compile, and what to observe meanwhile. Observing costs nothing when it is off.
#[derive(Debug, Clone, Default)]
pub struct Options {
    pub lowering: Lowering,
    pub dialect: Dialect,
    /// Also warn of what is valid but looks like a beginner's mistake.
    pub lints: bool,
    /// Forth files, already in the [`Sources`], that add or redefine statements.
    pub words: Vec<Arc<SourceFile>>,
    /// In the constructs that start inside this span, evaluate operands and arguments from
    /// right to left, and a value before its target.
    /// Only a tree can be walked backwards, so this implies [`Lowering::Ast`].
    pub mirrored: Option<Span>,
    /// Leave the blocks unnamed, which is quicker, as nobody will read the IR.
    pub unlabelled: bool,
    /// Fill [`Compilation::trace`]. The AST lowering has none.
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
    /// What is undefined in its constant expressions, for `--checked` to report.
    pub failed: Vec<checked::Failed>,
    pub trace: Trace,
    pub derivations: Derivations,
    pub statistics: SecondaryMap<Func, Statistics>,
    /// The syntax tree as indented text.
    pub tree: String,
}

impl Compilation {
    fn refused(error: Diagnostic) -> Self {
        Compilation { diagnostics: vec![error], ..Compilation::default() }
    }

    fn refuse(&mut self, error: Diagnostic) {
        self.module = None;
        self.diagnostics.push(error);
    }
}

/// What it took to compile one function. The AST lowering has no holes and no stack.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Statistics {
    /// Holes that were filled.
    pub backpatches: u32,
    /// The most entries that the control-flow stack held.
    pub deepest_stack: u32,
    /// From its text to its IR.
    pub time: Duration,
    /// What the lowering held besides the IR: its tree, or its control-flow entries.
    pub working_bytes: usize,
}
