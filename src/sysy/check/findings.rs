//! What the checker has found wrong so far.

use rustc_hash::FxHashSet;

use crate::diagnostic::Diagnostic;
use crate::source::{Span, Symbol};
use crate::sysy::limits::MAX_DIAGNOSTICS;
use crate::sysy::undefined::Failed;

/// Nothing is shown until the end of the file, as a later syntax error may excuse it.
#[derive(Debug, Default)]
pub struct Findings {
    /// Each with the name that it calls unknown, if it does.
    pub errors: Vec<(Diagnostic, Option<Unknown>)>,
    pub warnings: Vec<Diagnostic>,
    /// What is undefined in constant expressions.
    pub failed: Vec<Failed>,
    /// The unknown names that the function being compiled has been told of.
    pub told: FxHashSet<Unknown>,
    /// The divisions of ints that may drop a fraction, with any parentheses around them. Only the
    /// warnings for beginners need them.
    pub divisions: FxHashSet<Span>,
}

/// A name that is used with no declaration.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Unknown {
    Variable(Symbol),
    Function(Symbol),
}

impl Findings {
    /// Whether further errors are unlikely to be shown, and so not worth a suggestion.
    pub fn is_past_limit(&self) -> bool {
        self.errors.len() > MAX_DIAGNOSTICS
    }

    pub fn push(&mut self, error: Diagnostic, unknown: Option<Unknown>) {
        // More are kept than are shown, as a syntax error may yet excuse some.
        if self.errors.len() < 100 * MAX_DIAGNOSTICS {
            self.errors.push((error, unknown));
        }
    }
}
