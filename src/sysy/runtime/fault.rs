//! A fault as a diagnostic: the source line, the innermost calls, and what to do.
//!
//! Whatever finds a fault says only what it is. When the run has ended, [`locate`] adds where
//! the machine stopped.

use super::{STACK_BYTES, Stop};
use crate::diagnostic::{Code, Diagnostic, Note};
use crate::ir::Module;
use crate::source::{Sources, Span};
use crate::threaded::{Fault, Frame, Machine};

/// The most calls that a fault lists.
const CALLS_SHOWN: usize = 10;

impl From<Diagnostic> for Stop {
    fn from(fault: Diagnostic) -> Stop {
        Stop::Fault(Box::new(fault))
    }
}

impl From<Fault> for Stop {
    #[cold]
    fn from(fault: Fault) -> Stop {
        let diagnostic = Code::Fault.fault(Span::NONE, fault.to_string());
        Stop::from(match fault {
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
}

/// Adds the innermost calls to a fault, and the place where `machine` stopped if it has none.
pub fn locate(fault: &mut Diagnostic, machine: &Machine, module: &Module, sources: &Sources) {
    let frames = machine.backtrace(module, CALLS_SHOWN + 1);
    if fault.primary.span == Span::NONE {
        // A `main` whose own frame does not fit has no place where it stopped.
        let main = module.main.map_or(Span::NONE, |main| module.functions[main].span);
        let span = frames.first().map_or(main, |frame| frame.span);
        (fault.primary.span, fault.construct) = (span, span);
    }
    let mut calls: Vec<_> = frames.iter().map(|frame| describe(frame, module, sources)).collect();
    if let Some(beyond) = calls.get_mut(CALLS_SHOWN) {
        *beyond = "...".to_owned();
    }
    if !calls.is_empty() {
        fault.notes.insert(0, Note { title: "calls", text: calls.join("\n") });
    }
}

fn describe(frame: &Frame, module: &Module, sources: &Sources) -> String {
    let function = &module.functions[frame.func];
    let name = &module.names[function.name];
    let place = sources.describe(frame.span).or(sources.describe(function.span));
    let place = place.unwrap_or_default();
    match frame.recursions {
        0 => format!("`{name}` at {place}"),
        under => format!("`{name}` at {place}, {} calls deep", under + 1),
    }
}
