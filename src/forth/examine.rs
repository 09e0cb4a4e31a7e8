//! Running a program in order to look at what it compiles.

use std::sync::Arc;

use super::{Ending, Forth, Options, Throw};
use crate::control::Trace;
use crate::diagnostic::Diagnostic;
use crate::ir::{Func, Module};
use crate::source::{SourceFile, Sources};

/// What compiling a Forth file showed. Both modules also hold the system's own words,
/// and a function that the program never uses may have no blocks.
#[derive(Debug, Default)]
pub struct Examination {
    /// The program's definitions, in the order of [`Trace::definitions`].
    pub functions: Vec<Func>,
    /// Each definition as the control-flow stack built it: a call for each word.
    /// The trace's blocks and extents refer to this. After an error the last has holes.
    pub written: Module,
    /// Each definition as it runs, with the stacks simulated.
    pub lowered: Module,
    /// `functions` without the unfinished, and with the further versions that lowering made.
    pub lowered_functions: Vec<Func>,
    pub trace: Trace,
    /// Warnings, then the uncaught exception if there was one.
    pub diagnostics: Vec<Diagnostic>,
}

/// Runs a file, since that is the only way to compile Forth. The files that it includes
/// are added to `sources`.
pub fn examine(sources: &mut Sources, file: &Arc<SourceFile>, options: Options) -> Examination {
    let failure = |throw: Throw| match throw.into_ending() {
        Ending::Error(diagnostic) => Some(diagnostic),
        _ => None,
    };
    let mut forth = match Forth::standard(sources.clone(), options) {
        Ok(forth) => forth,
        Err(throw) => {
            let diagnostics = failure(throw).into_iter().collect();
            return Examination { diagnostics, ..Examination::default() };
        }
    };
    forth.start_trace();
    forth.warnings = Some(Vec::new());
    let error = forth.interpret(file).err().and_then(failure);
    let functions = std::mem::take(&mut forth.code.started);
    let mut written = forth.code.written_module();
    if let Some(unfinished) = forth.definition {
        written.functions[unfinished.func] = forth.builder.finish();
    }
    let lowered_functions = functions.iter().flat_map(|&it| forth.code.versions(it)).collect();
    let trace = forth.take_trace().unwrap_or_default();
    let diagnostics = forth.warnings.into_iter().flatten().chain(error).collect();
    *sources = forth.sources;
    let lowered = forth.code.module;
    Examination { functions, written, lowered, lowered_functions, trace, diagnostics }
}
