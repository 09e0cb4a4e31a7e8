//! What a smaller program must be before the user's compiler sees it: defined, and in no way
//! harder to compile than the original.

use std::time::Duration;

use crate::program::Checking;
use crate::suite::portability::{InC, differences_in_c, extensions};
use crate::suite::reference::{Reference, Specimen};
use crate::sysy::Dialect;

/// What the original is like, to hold each smaller program to.
pub struct Guard {
    reference: Reference,
    /// The narrower dialects that accept the original.
    dialects: Vec<Dialect>,
    /// The extensions of SysY 2022 that it uses.
    extensions: Vec<String>,
    /// The ways in which C reads it differently.
    in_c: Vec<InC>,
    warnings: usize,
    /// Keeps programs from growing slower step by step.
    longest: Duration,
}

impl Guard {
    pub fn for_original(reference: &Reference, original: &Specimen) -> Guard {
        use Dialect::*;
        let text = &original.text();
        let accepts = |&dialect: &Dialect| {
            dialect != reference.dialect() && reference.errors_in(dialect, text).is_empty()
        };
        let mut dialects = vec![Sysy2022, Beihang2023, Beihang2024, Beihang2025, Beihang2026];
        dialects.retain(accepts);
        // A program in SysY 2022 is for a compiler of that, whichever courses accept it too.
        if dialects.contains(&Sysy2022) {
            dialects.truncate(1);
        }
        let mut guard = Guard {
            reference: reference.with(|options| options.checking = Checking::Overflow),
            dialects,
            extensions: extensions(reference, text).into_iter().map(|(what, _)| what).collect(),
            in_c: differences_in_c(reference, text).into_iter().map(|(kind, ..)| kind).collect(),
            warnings: original.warnings,
            longest: 4 * original.took,
        };
        // Ints may wrap only if they do in the original.
        if guard.admit(text, &original.input, guard.longest).is_none() {
            guard.reference = reference.clone();
        }
        guard
    }

    /// `took` is how long the last program ran. One that takes much longer is taken to be endless.
    pub fn admit(&self, text: &str, input: &[u8], took: Duration) -> Option<Specimen> {
        let run = self.reference.run_beside(took.min(self.longest), text, input)?;
        if run.warnings <= self.warnings && self.is_as_plain(text) { Some(run) } else { None }
    }

    /// Whether a program asks nothing of a compiler that the original does not.
    fn is_as_plain(&self, text: &str) -> bool {
        let reference = &self.reference;
        let accepts = |&dialect: &Dialect| reference.errors_in(dialect, text).is_empty();
        let is_known = |(what, _): &(String, u32)| self.extensions.contains(what);
        // If the original has no extension, SysY 2022 is among the dialects.
        self.dialects.iter().all(accepts)
            && (self.extensions.is_empty() || extensions(reference, text).iter().all(is_known))
            && differences_in_c(reference, text).iter().all(|(kind, ..)| self.in_c.contains(kind))
    }
}
