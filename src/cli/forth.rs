//! What `run`, `check` and `emit` do with a Forth file. All three run it.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;

use super::stdout::ProgramOutput;
use super::{Failure, Outcome, output};
use crate::diagnostic::{Diagnostic, Severity};
use crate::forth::{self, Ending, Forth, Options, Throw, examine};
use crate::ir::{Func, Module};
use crate::source::{SourceFile, Sources};
use crate::threaded::Dynamic;

/// Interprets the files in turn, in one system.
pub fn run(
    sources: Sources,
    files: &[Arc<SourceFile>],
    optimize: bool,
    dynamic: Dynamic,
) -> Outcome {
    let mut forth = start(sources, Options { optimize, dynamic, ..console() })?;
    let ran = files.iter().try_for_each(|file| forth.interpret(file));
    // On a terminal, the message or the shell's prompt that comes next gets its own line.
    let ended = if io::stdout().is_terminal() { forth.end_line() } else { Ok(()) };
    let flushed = ended.and_then(|()| forth.flush());
    let outcome = ran.and(flushed).map_or_else(|it| end(it, forth.sources()), |()| Ok(0.into()));
    // The process is about to end, which frees the system faster than dropping it would.
    std::mem::forget(forth);
    outcome
}

pub fn check(sources: &mut Sources, file: &Arc<SourceFile>) -> Vec<Diagnostic> {
    forth::check(sources, file, Options::default())
}

/// The module after the file has run, and the words that the file defined.
pub fn compile(
    sources: &mut Sources,
    file: &Arc<SourceFile>,
    optimize: bool,
) -> Outcome<(Module, Vec<Func>)> {
    let examination = examine(sources, file, Options { optimize, ..Options::default() });
    if let Some(error) = examination.diagnostics.iter().find(|found| found.is_error()) {
        output::diagnostics([error], sources);
        return Err(Failure::Reported);
    }
    Ok((examination.lowered, examination.lowered_functions))
}

/// Standard input and output. A terminal gets all that is written at once.
pub fn console() -> Options {
    let is_terminal = io::stdout().is_terminal();
    let output =
        Box::new(if is_terminal { ProgramOutput::unbuffered() } else { ProgramOutput::buffered() });
    Options { output, input: Box::new(io::BufReader::new(io::stdin())), ..Options::default() }
}

pub fn start(sources: Sources, options: Options) -> Outcome<Forth> {
    Forth::standard(sources, options).map_err(|throw| match throw.into_diagnostic() {
        Some(error) => Failure::Error(Box::new(error)),
        None => Failure::Reported,
    })
}

/// Says why a program stopped early, and gives the exit status.
pub fn end(throw: Throw, sources: &Sources) -> Outcome {
    match throw.into_ending() {
        Ending::Bye(status) => Ok(ExitCode::from(status)),
        Ending::Quit => Ok(ExitCode::SUCCESS),
        Ending::Output(error) => Err(error.into()),
        Ending::Error(error) => {
            output::diagnostics([&error], sources);
            Err(if error.severity == Severity::Fault {
                Failure::Faulted
            } else {
                Failure::Reported
            })
        }
    }
}
