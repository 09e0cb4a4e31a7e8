//! What `run`, `check` and `emit` do with a Forth file.

use std::sync::Arc;

use super::{Failure, Outcome};
use crate::diagnostic::Diagnostic;
use crate::ir::{Func, Module};
use crate::source::{SourceFile, Sources};

pub fn run(_sources: Sources, _file: &Arc<SourceFile>, _optimize: bool) -> Outcome {
    Err(Failure::error("Forth is not built yet"))
}

pub fn check(_sources: &mut Sources, _file: &Arc<SourceFile>) -> Vec<Diagnostic> {
    Vec::new()
}

/// The module after the file has run, not optimised, and the words that the file defined.
pub fn compile(_sources: &mut Sources, _file: &Arc<SourceFile>) -> Outcome<(Module, Vec<Func>)> {
    Err(Failure::error("Forth is not built yet"))
}
