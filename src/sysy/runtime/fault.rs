//! A fault as a diagnostic: the source line, the innermost calls, and what to do.

use super::{Process, STACK_BYTES, Stop};
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::Span;
use crate::threaded::{Fault, Frame};

/// The most calls that a fault lists.
const CALLS_SHOWN: usize = 10;

impl Process<'_, '_> {
    #[cold]
    pub(super) fn fault(&self, fault: Fault) -> Stop {
        // A `main` whose own frame does not fit has no place where it stopped.
        let main = self.module.main.map_or(Span::NONE, |main| self.module.functions[main].span);
        let span = self.machine.backtrace(self.module, 1).first().map_or(main, |frame| frame.span);
        let diagnostic = Diagnostic::new(Severity::Fault, span, fault.to_string());
        self.stop(match fault {
            Fault::OutOfBounds { length, .. } => diagnostic.help(format!(
                "stay within its elements, which count from 0 to {}, row by row",
                length.saturating_sub(1)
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
