//! What compiling gives.

use std::time::Duration;

use cranelift_entity::SecondaryMap;

use super::derivation::Derivations;
use super::undefined::Failed;
use crate::control::Trace;
use crate::diagnostic::Diagnostic;
use crate::ir::{Func, Module};

/// What came of compiling one file.
#[derive(Debug, Default)]
pub struct Compilation {
    /// The program, if there was no error.
    pub module: Option<Module>,
    /// Errors and warnings, in the order of the source.
    pub diagnostics: Vec<Diagnostic>,
    /// What is undefined in its constant expressions, for `--checked` to report.
    pub(crate) failed: Vec<Failed>,
    /// What each word did to the control-flow stack, if [`Options::trace`](super::Options) is set.
    pub trace: Trace,
    /// The typing derivations, if [`Options::derivations`](super::Options) is set.
    pub derivations: Derivations,
    /// What each function took, if [`Options::statistics`](super::Options) is set.
    pub statistics: SecondaryMap<Func, Statistics>,
    /// The time that went on starting Forth, loading its words and ending it.
    pub startup_time: Duration,
    /// The syntax tree as indented text, if [`Options::tree`](super::Options) is set.
    pub tree: String,
}

impl Compilation {
    pub(super) fn refused(error: Diagnostic) -> Self {
        Compilation { diagnostics: vec![error], ..Compilation::default() }
    }
}

/// What it took to compile one function. The AST lowering has no holes and no stack.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Statistics {
    /// Holes that were filled.
    pub backpatches: u32,
    /// The most entries that the control-flow stack held.
    pub deepest_stack: u32,
    /// From its text to its IR, without the loading of a Forth word that it is the first to use.
    pub time: Duration,
    /// What the lowering held besides the IR: its tree, or its control-flow entries.
    pub working_bytes: usize,
}
