//! What the checker has found wrong so far.

use rustc_hash::FxHashSet;

use crate::diagnostic::Diagnostic;
use crate::source::{Span, Symbol};
use crate::sysy::limits::MAX_DIAGNOSTICS;
use crate::sysy::undefined::Failed;

#[derive(Debug, Default)]
pub struct Findings {
    /// Each with the name that it calls unknown, if it does.
    pub errors: Vec<(Diagnostic, Option<Unknown>)>,
    pub warnings: Vec<Diagnostic>,
    pub failed: Vec<Failed>,
    /// The unknown names that the function being compiled has been told of.
    pub told: FxHashSet<Unknown>,
}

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

/// What the warnings for beginners must remember.
#[derive(Debug, Default)]
pub struct Lints {
    /// The divisions of ints that may drop a fraction, with any parentheses around them.
    pub divisions: FxHashSet<Span>,
}

impl Lints {
    /// Notes that an expression has been put in parentheses.
    pub fn widen(&mut self, inner: Span, whole: Span) {
        if self.divisions.remove(&inner) {
            self.divisions.insert(whole);
        }
    }
}
