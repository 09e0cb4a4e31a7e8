//! A fault as a diagnostic: the source line, the innermost calls, and what to do.

use super::{Process, STACK_BYTES, Stop};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::source::Span;
use crate::threaded::{Fault, Frame};

/// The most calls that a fault lists.
const CALLS_SHOWN: usize = 10;

impl Process<'_, '_> {
    #[cold]
    pub(super) fn fault(&self, fault: Fault) -> Stop {
        let diagnostic = self.fault_here(fault.to_string());
        self.stop(match fault {
            Fault::OutOfBounds { length: 0, .. } => diagnostic.help("this array has no elements"),
            Fault::OutOfBounds { length, .. } => diagnostic.help(format!(
                "stay within its elements, which count from 0 to {}, row by row",
                length - 1
            )),
            Fault::Division(_) => {
                diagnostic.label("the divisor is 0").help("test the divisor before dividing")
            }
            Fault::CallsTooDeep => diagnostic.help(format!(
                "calls and local arrays share {} MB; look for a recursion that never ends, \
                 or make a large array global",
                STACK_BYTES >> 20
            )),
            _ => diagnostic,
        })
    }

    /// The input has no number where the program reads one. A C library gives any value then.
    #[cold]
    pub(super) fn number_is_missing(&mut self) -> Result<(), Stop> {
        if !self.console.needs_numbers {
            return Ok(());
        }
        let message = match self.console.peek()? {
            Some(byte) => format!("a number is read, but the input has `{}`", byte.escape_ascii()),
            None => "a number is read past the end of the input".to_owned(),
        };
        let fault = self.fault_here(message).code(Code::UndefinedBehaviour);
        Err(self.stop(fault.help("give the program all the numbers that it reads")))
    }

    /// A fault at the place where the program has stopped.
    pub(super) fn fault_here(&self, message: String) -> Diagnostic {
        // A `main` whose own frame does not fit has no place where it stopped.
        let main = self.module.main.map_or(Span::NONE, |main| self.module.functions[main].span);
        let span = self.machine.backtrace(self.module, 1).first().map_or(main, |frame| frame.span);
        Diagnostic::new(Severity::Fault, span, message)
    }

    /// Stops the program with `diagnostic`, to which this adds the innermost calls.
    pub fn stop(&self, diagnostic: Diagnostic) -> Stop {
        let frames = self.machine.backtrace(self.module, CALLS_SHOWN + 1);
        let mut calls: Vec<String> = frames.iter().map(|frame| self.describe(frame)).collect();
        if let Some(beyond) = calls.get_mut(CALLS_SHOWN) {
            *beyond = "...".to_owned();
        }
        let mut diagnostic = diagnostic;
        if !calls.is_empty() {
            diagnostic = diagnostic.note("calls", calls.join("\n"));
            diagnostic.notes.rotate_right(1);
        }
        Stop::Fault(Box::new(diagnostic))
    }

    fn describe(&self, frame: &Frame) -> String {
        let function = &self.module.functions[frame.func];
        let name = &self.module.names[function.name];
        let place = self.sources.describe(frame.span).or(self.sources.describe(function.span));
        let place = place.unwrap_or_default();
        match frame.recursions {
            0 => format!("`{name}` at {place}"),
            under => format!("`{name}` at {place}, {} calls deep", under + 1),
        }
    }
}
