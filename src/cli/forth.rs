//! What `run`, `check` and `emit` do with a Forth file. All three run it.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;

use super::stdout::ProgramOutput;
use super::{Failure, Outcome, output, signals, view};
use crate::diagnostic::Severity;
use crate::forth::{Ending, Forth, Options, Throw, examine};
use crate::ir::{Func, Module};
use crate::source::{SourceFile, Sources};

/// Interprets the files in turn, in one system. `with_code` is for any list of promotions.
pub fn run(
    sources: Sources,
    files: &[Arc<SourceFile>],
    options: Options,
    with_code: bool,
) -> Outcome {
    let mut forth = start(sources, options)?;
    let ran = files.iter().try_for_each(|file| forth.interpret(file));
    // On a terminal, the message or the shell's prompt that comes next gets its own line.
    let ended = if io::stdout().is_terminal() { forth.end_line() } else { Ok(()) };
    output::promotions(forth.promotions(), forth.sources(), with_code);
    let outcome = end(&mut forth, ran.and(ended).err().map(Throw::into_ending));
    // The process is about to end, which frees the system faster than dropping it would.
    std::mem::forget(forth);
    outcome
}

/// The module after the file has run, and the words that the file defined.
pub fn compile(
    sources: &mut Sources,
    file: &Arc<SourceFile>,
    optimize: bool,
) -> Outcome<(Module, Vec<Func>)> {
    let examination = examine(sources, file, Options { optimize, ..Options::default() });
    view::finish(&examination.diagnostics, sources)?;
    Ok((examination.lowered, examination.lowered_functions))
}

/// Standard input and output. A terminal gets all that is written at once.
pub fn console() -> Options {
    let is_terminal = io::stdout().is_terminal();
    let output =
        Box::new(if is_terminal { ProgramOutput::unbuffered() } else { ProgramOutput::buffered() });
    let input = Box::new(io::BufReader::new(io::stdin()));
    Options {
        output,
        input,
        #[cfg(unix)]
        keyboard: Some(Box::new(super::keyboard::StandardInput::default())),
        on_signal: Some(|action| Box::new(signals::before_ending(action))),
        ..Options::default()
    }
}

/// Starts a standard Forth.
pub fn start(sources: Sources, options: Options) -> Outcome<Forth> {
    Forth::standard(sources, options).map_err(|throw| match throw.into_diagnostic() {
        Some(error) => Failure::Error(Box::new(error)),
        None => Failure::Reported,
    })
}

/// Saves what the program left pending, says why it stopped, and gives the exit status.
pub fn end(forth: &mut Forth, ending: Option<Ending>) -> Outcome {
    let finished = forth.finish().err().map(Throw::into_ending);
    let [outcome, saved] = [ending, finished].map(|ending| report(ending, forth.sources()));
    // A write that failed spoils even a `BYE`.
    let status = outcome?;
    saved?;
    Ok(status)
}

/// Shows an error, and gives the exit status for an ending.
fn report(ending: Option<Ending>, sources: &Sources) -> Outcome {
    match ending {
        None | Some(Ending::Quit) => Ok(ExitCode::SUCCESS),
        Some(Ending::Bye(status)) => Ok(ExitCode::from(status)),
        Some(Ending::Output(error)) => Err(error.into()),
        Some(Ending::Error(error)) => {
            output::diagnostics([&error], sources);
            let is_fault = error.severity == Severity::Fault;
            Err(if is_fault { Failure::Faulted } else { Failure::Reported })
        }
    }
}
