//! Exceptions, and what an uncaught one says.

use std::io;

use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::ir::Stack;
use crate::ir::eval::DivisionError;
use crate::source::Span;
use crate::threaded::{Fault, LoadError};

/// An exception on its way to a `CATCH`, or out of the system.
#[derive(Debug)]
pub struct Throw(Box<Thrown>);

#[derive(Debug)]
enum Thrown {
    /// `located` says whether the diagnostic has its place and its list of words yet.
    Exception { code: i64, diagnostic: Option<Diagnostic>, located: bool },
    /// An error that the client has shown already.
    Reported,
    /// What no `CATCH` stops.
    Leaving(Ending),
}

/// Why interpreting stopped early.
#[derive(Debug)]
pub enum Ending {
    /// An uncaught exception.
    Error(Diagnostic),
    /// `BYE`, with the exit status.
    Bye(u8),
    /// `QUIT`
    Quit,
    /// The output could not be written.
    Output(io::Error),
}

/// Each row is a constant, its code, its message and any help.
macro_rules! codes {
    ($($name:ident $code:literal $meaning:literal $($help:literal)?;)*) => {
        $(pub(super) const $name: i64 = $code;)*

        /// What the standard calls a code, and what to do about it.
        fn meaning(code: i64) -> Option<(&'static str, &'static [&'static str])> {
            match code {
                $($name => Some(($meaning, &[$($help)?])),)*
                _ => None,
            }
        }
    };
}

codes! {
    ABORT -1 "aborted";
    ABORT_MESSAGE -2 "aborted";
    STACK_FULL -3 "stack overflow" "look for a loop that leaves a cell behind on each turn";
    STACK_EMPTY -4 "stack underflow" "`.S` shows the stack; compare it with the word's stack effect";
    RETURNS_FULL -5 "return stack overflow" "look for recursion that never ends";
    RETURNS_EMPTY -6 "return stack underflow"
        "a word that is run by `EXECUTE` or the interpreter cannot reach its caller's cells";
    DICTIONARY_FULL -8 "dictionary overflow";
    WILD -9 "invalid memory address" "check the order of the operands; the address goes on top";
    BY_ZERO -10 "division by zero" "test the divisor first";
    OUT_OF_RANGE -11 "result out of range" "the quotient must fit in one cell";
    BAD_ARGUMENT -12 "argument type mismatch";
    UNDEFINED -13 "undefined word";
    COMPILE_ONLY -14 "interpreting a compile-only word";
    NO_NAME -16 "a name is missing" "write the name after the word, on the same line";
    PICTURE_FULL -17 "pictured numeric output string overflow";
    STRING_TOO_LONG -18 "parsed string overflow";
    NAME_TOO_LONG -19 "definition name too long";
    UNSUPPORTED -21 "unsupported operation";
    MISMATCH -22 "control structure mismatch";
    BAD_NUMBER -24 "invalid numeric argument";
    RETURNS_UNBALANCED -25 "return stack imbalance"
        "balance `>R` with `R>`, and put `UNLOOP` before an `EXIT` from a counted loop";
    INTERRUPTED -28 "interrupted";
    NESTING -29 "compiler nesting" "end the open definition with `;` first";
    NOT_CREATED -31 "the word was not made by `CREATE`";
    BAD_NAME -32 "invalid name argument";
    BLOCK_READ -33 "block read exception";
    BLOCK_WRITE -34 "block write exception";
    BAD_BLOCK -35 "invalid block number";
    FILE_IO -37 "file I/O exception";
    NO_FILE -38 "non-existent file";
    END_OF_FILE -39 "unexpected end of file";
    FLOAT_RANGE -43 "floating-point result out of range";
    FLOATS_FULL -44 "floating-point stack overflow"
        "look for a loop that leaves a float behind on each turn";
    FLOATS_EMPTY -45 "floating-point stack underflow"
        "`F.S` shows the stack; a float is written with an `e`, as in `1.5e`";
    ORDER_FULL -49 "search-order overflow";
    ORDER_EMPTY -50 "search-order underflow";
    ALLOCATE -59 "`ALLOCATE` found no room";
    FREE -60 "`FREE` was given an address that is not allocated";
    RESIZE -61 "`RESIZE` failed";
    SUBSTITUTE -78 "`SUBSTITUTE` found no room";
    BAD_CHARACTER -77 "malformed UTF-8 character";
}

/// What `CATCH` gives for an error that the client has reported.
const REPORTED: i64 = -256;

impl Throw {
    /// For a [`Client`](super::Client) that has reported an error itself, and only unwinds.
    pub fn reported() -> Throw {
        Throw(Box::new(Thrown::Reported))
    }

    /// An error that unwinds as `ABORT"` does. With no span, it is placed at the running word.
    pub fn diagnosed(diagnostic: Diagnostic) -> Throw {
        Throw::with(ABORT_MESSAGE, diagnostic)
    }

    /// What to tell the user of a client; nothing if that has been done.
    pub fn into_diagnostic(self) -> Option<Diagnostic> {
        if matches!(*self.0, Thrown::Reported) {
            return None;
        }
        Some(match self.into_ending() {
            Ending::Error(diagnostic) => Diagnostic { severity: Severity::Error, ..diagnostic },
            Ending::Output(error) => Diagnostic::error(Span::NONE, error.to_string()),
            _ => Diagnostic::error(Span::NONE, "a word ended the compiler with `BYE` or `QUIT`"),
        })
    }

    /// Why the program has stopped, now that nothing has caught this.
    pub fn into_ending(self) -> Ending {
        match *self.0 {
            Thrown::Leaving(ending) => ending,
            Thrown::Reported => Ending::Error(describe(REPORTED)),
            Thrown::Exception { code, diagnostic, .. } => {
                Ending::Error(diagnostic.unwrap_or_else(|| describe(code)))
            }
        }
    }

    /// What `CATCH` gives. None for what no `CATCH` stops.
    pub fn code(&self) -> Option<i64> {
        match *self.0 {
            Thrown::Exception { code, .. } => Some(code),
            Thrown::Reported => Some(REPORTED),
            Thrown::Leaving(_) => None,
        }
    }

    #[cold]
    pub(super) fn new(code: i64) -> Throw {
        Throw(Box::new(Thrown::Exception { code, diagnostic: None, located: false }))
    }

    #[cold]
    pub(super) fn with(code: i64, diagnostic: Diagnostic) -> Throw {
        Throw(Box::new(Thrown::Exception { code, diagnostic: Some(diagnostic), located: false }))
    }

    /// A mistake in the source.
    pub(super) fn error(code: i64, message: impl Into<String>) -> Throw {
        Throw::with(code, Diagnostic::error(Span::NONE, message))
    }

    /// A mistake of the running program.
    pub(super) fn fault(code: i64, message: impl Into<String>) -> Throw {
        Throw::with(code, Code::Fault.fault(Span::NONE, message))
    }

    pub(super) fn leaving(ending: Ending) -> Throw {
        Throw(Box::new(Thrown::Leaving(ending)))
    }

    pub(super) fn needs_place(&self) -> bool {
        matches!(*self.0, Thrown::Exception { located: false, .. })
    }

    /// Lets `place` add to the diagnostic, which it gets with the code.
    pub(super) fn locate(&mut self, place: impl FnOnce(i64, Diagnostic) -> Diagnostic) {
        if let Thrown::Exception { code, diagnostic, located } = &mut *self.0 {
            let report = diagnostic.take().unwrap_or_else(|| describe(*code));
            (*diagnostic, *located) = (Some(place(*code, report)), true);
        }
    }
}

/// Whether a code tells of a mistake in the source, or of the running program.
pub(super) fn severity(code: i64) -> Severity {
    match code {
        UNDEFINED | COMPILE_ONLY | NO_NAME | NAME_TOO_LONG | MISMATCH | NESTING | BAD_NAME => {
            Severity::Error
        }
        _ => Severity::Fault,
    }
}

/// What a code says when it was thrown with no message.
fn describe(code: i64) -> Diagnostic {
    let Some((message, help)) = meaning(code) else {
        return Code::Fault.fault(Span::NONE, format!("uncaught exception {code}"));
    };
    help.iter()
        .fold(Diagnostic::new(severity(code), Span::NONE, message), |it, &help| it.help(help))
}

impl From<Fault> for Throw {
    #[cold]
    fn from(fault: Fault) -> Throw {
        Throw::new(match fault {
            Fault::StackFull(Stack::Data) => STACK_FULL,
            Fault::StackEmpty(Stack::Data) => STACK_EMPTY,
            Fault::StackFull(Stack::Return) | Fault::CallsTooDeep => RETURNS_FULL,
            Fault::StackEmpty(Stack::Return) => RETURNS_EMPTY,
            Fault::StackFull(Stack::Float) => FLOATS_FULL,
            Fault::StackEmpty(Stack::Float) => FLOATS_EMPTY,
            Fault::Division(DivisionError::ByZero) => BY_ZERO,
            Fault::Division(DivisionError::Overflow) => OUT_OF_RANGE,
            Fault::Interrupted => INTERRUPTED,
            Fault::Unreachable => return Throw::fault(UNSUPPORTED, fault.to_string()),
            Fault::WildAddress(_) | Fault::OutOfBounds { .. } => {
                return Throw::with(
                    WILD,
                    Diagnostic { message: fault.to_string(), ..describe(WILD) },
                );
            }
        })
    }
}

impl From<LoadError> for Throw {
    fn from(error: LoadError) -> Throw {
        Throw::fault(DICTIONARY_FULL, error.to_string())
    }
}
