//! Running a program in order to look at what it compiles.

use std::sync::Arc;

use super::options::Options;
use super::system::Forth;
use super::throw::{Ending, Throw};
use crate::control::Trace;
use crate::diagnostic::Diagnostic;
use crate::ir::{Func, Module};
use crate::source::{SourceFile, Sources};
use crate::threaded::Machine;

/// What compiling a Forth file showed. Both modules also name the system's own words.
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
    /// What the control-flow stack did.
    pub trace: Trace,
    /// Warnings, then the uncaught exception if there was one.
    pub diagnostics: Vec<Diagnostic>,
}

/// Runs a file for its warnings, and its uncaught exception if it has one. Nothing outside the
/// process is changed.
pub(crate) fn check(sources: &mut Sources, file: &Arc<SourceFile>) -> Vec<Diagnostic> {
    watch(sources, file, Options::default(), false).1
}

/// Runs a file, since that is the only way to compile Forth. The files that it includes
/// are added to `sources`.
pub fn examine(sources: &mut Sources, file: &Arc<SourceFile>, options: Options) -> Examination {
    let (forth, diagnostics) = watch(sources, file, options, true);
    let Some(mut forth) = forth else { return Examination { diagnostics, ..Default::default() } };
    let functions = std::mem::take(&mut forth.started);
    let mut written = forth.code.module.clone();
    for (func, function) in std::mem::take(&mut forth.finished) {
        written.functions[func] = function;
    }
    let outer = forth.suspended.iter().map(|outer| (outer.definition, &outer.builder));
    for (unfinished, builder) in outer.chain([(forth.definition, &forth.builder)]) {
        if let Some(definition) = unfinished {
            written.functions[definition.func] = builder.finish();
        }
    }
    // A word gets a second version only once a caller is lowered.
    for &func in &functions {
        forth.code.lower(func);
    }
    let lowered_functions = functions.iter().flat_map(|&it| forth.code.versions(it)).collect();
    let trace = forth.take_trace().unwrap_or_default();
    let lowered = forth.code.module;
    Examination { functions, written, lowered, lowered_functions, trace, diagnostics }
}

/// Runs a file as [`examine`] does, and shows `observe` the machine and the lowered words before
/// each instruction, for as long as it says.
pub(crate) fn step_through(
    sources: &mut Sources,
    file: &Arc<SourceFile>,
    options: Options,
    observe: &mut dyn FnMut(&Machine, &Module) -> bool,
) -> Result<(), Throw> {
    let options = Options { acts: false, optimize: false, stepping: true, ..options };
    let mut forth = Forth::standard(sources.clone(), options)?;
    forth.enter_file(file)?;
    let ran = forth.resume(0, Ok(()), None, |it| observe(&it.machine, &it.code.module));
    sources.clone_from(&forth.sources);
    ran?;
    forth.expect_no_definition()
}

/// Runs a file with its warnings kept, and returns the system unless it could not start.
fn watch(
    sources: &mut Sources,
    file: &Arc<SourceFile>,
    options: Options,
    trace: bool,
) -> (Option<Forth>, Vec<Diagnostic>) {
    let failure = |throw: Throw| match throw.into_ending() {
        Ending::Error(diagnostic) => Some(diagnostic),
        _ => None,
    };
    let mut forth = match Forth::standard(sources.clone(), Options { acts: false, ..options }) {
        Ok(forth) => forth,
        Err(throw) => return (None, failure(throw).into_iter().collect()),
    };
    if trace {
        forth.start_trace();
    }
    forth.warnings = Some(Vec::new());
    let ran = forth.interpret(file);
    let error = [ran, forth.finish()].into_iter().find_map(|it| it.err().and_then(failure));
    let warnings = forth.warnings.take().into_iter().flatten();
    let diagnostics = warnings.chain(forth.discarded()).chain(error).collect();
    sources.clone_from(&forth.sources);
    (Some(forth), diagnostics)
}
