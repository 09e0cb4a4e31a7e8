//! How a command ends, and the exit status of each way.

use std::fmt::Display;
use std::io;
use std::process::ExitCode;

use crate::diagnostic::Diagnostic;
use crate::source::{Span, TooLarge};

/// What a command returns.
pub type Outcome<T = ExitCode> = Result<T, Failure>;

/// Why a command stopped early.
#[derive(Debug)]
pub enum Failure {
    /// Status 1. The command has already said why.
    Reported,
    /// Status 1, with a message that points at no source.
    Error(Box<Diagnostic>),
    /// Status 2: the arguments make no sense together.
    Usage(Box<Diagnostic>),
    /// Status 70: the running program faulted, and the command has already shown where.
    Faulted,
    /// Status 0 and no message: the reader of our output has seen enough.
    ClosedPipe,
}

impl Failure {
    pub fn error(message: impl Display) -> Failure {
        Failure::Error(Box::new(Diagnostic::error(Span::NONE, message.to_string())))
    }

    pub fn usage(message: impl Display) -> Failure {
        Failure::Usage(Box::new(Diagnostic::error(Span::NONE, message.to_string())))
    }

    /// Adds what to do about it.
    pub fn help(self, text: impl Into<String>) -> Failure {
        match self {
            Failure::Error(error) => Failure::Error(Box::new(error.help(text))),
            Failure::Usage(error) => Failure::Usage(Box::new(error.help(text))),
            other => other,
        }
    }

    pub fn status(&self) -> ExitCode {
        ExitCode::from(match self {
            Failure::ClosedPipe => 0,
            Failure::Reported | Failure::Error(_) => 1,
            Failure::Usage(_) => 2,
            Failure::Faulted => 70,
        })
    }
}

/// A failed write of a command's results.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
            _ => Failure::error(format!("cannot write the output: {}", reason(&error))),
        }
    }
}

impl From<TooLarge> for Failure {
    fn from(error: TooLarge) -> Failure {
        Failure::error(error)
    }
}

/// The system's words for an error, without its number.
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}
