//! Gathers the diagnostics, and drops those that a syntax error may have caused.

use rustc_hash::FxHashSet;

use super::checker::Checker;
use super::findings::{Findings, Unknown};
use crate::diagnostic::{Code, Diagnostic};
use crate::sysy::compilation::Compilation;
use crate::sysy::derivation::Failure;
use crate::sysy::dialect::{Dialect, Feature};
use crate::sysy::limits::MAX_DIAGNOSTICS;
use crate::sysy::syntax::Parser;
use crate::sysy::undefined::{Check, Failed};

impl Checker<'_> {
    pub fn has_errors(&self) -> bool {
        !self.findings.errors.is_empty()
    }

    /// Reports a premise that fails.
    #[cold]
    pub fn error(&mut self, error: Diagnostic) {
        self.record_failure(&error);
        self.report(error);
    }

    /// Reports an error that is no matter of typing.
    #[cold]
    pub(super) fn report(&mut self, error: Diagnostic) {
        self.findings.push(error, None);
    }

    /// Has the derivation show which rule failed.
    pub(super) fn record_failure(&mut self, error: &Diagnostic) {
        if let Some(recorder) = &mut self.recorder {
            let (span, reason) = (error.primary.span, error.message.clone());
            recorder.failures.push(Failure { span, reason });
        }
    }

    pub(super) fn warning(&mut self, warning: Diagnostic) {
        if self.findings.warnings.len() < MAX_DIAGNOSTICS {
            self.findings.warnings.push(warning);
        }
    }

    /// Ends the file. What is reported does not depend on when each part was checked, so
    /// both lowerings say the same.
    pub fn finish(mut self, parser: Parser) -> Compilation {
        if !parser.has_halted() {
            self.end_program();
        }
        match self.dialect {
            Dialect::Full => {}
            Dialect::Sysy2022 => self.refuse_constants_outside_their_types(),
            _ => self.explain_early_calls(),
        }
        let (halted, most_diagnostics) = (parser.has_halted(), parser.most_diagnostics);
        let (names, mistakes, mut diagnostics) = parser.finish();
        let is_sound = |diagnostic: &Diagnostic| {
            !mistakes.iter().any(|mistake| mistake.extent.contains(diagnostic.primary.span))
        };
        let excused: FxHashSet<_> = mistakes.iter().flat_map(|mistake| &mistake.names).collect();
        // A broken brace may hide a function from the skim, and a halt hides all that follows.
        let is_excused = |unknown| match unknown {
            Unknown::Variable(name) => excused.contains(&name),
            Unknown::Function(name) => {
                excused.contains(&name) || halted || self.functions.find(name).is_some()
            }
        };
        let Findings { errors, warnings, failed, .. } = self.findings;
        let errors = errors.into_iter().filter(|(_, name)| !name.is_some_and(is_excused));
        diagnostics.extend(errors.map(|(error, _)| error).chain(warnings).filter(is_sound));
        diagnostics.extend(mistakes.into_iter().map(|mistake| mistake.diagnostic));
        diagnostics.sort_by_key(|diagnostic| diagnostic.primary.span.start);
        // A word may use one wrong operand twice.
        diagnostics.dedup();
        keep_to_limit(&mut diagnostics, most_diagnostics);

        self.output.module.names = names;
        let is_refused = diagnostics.iter().any(Diagnostic::is_error);
        Compilation {
            module: if is_refused { None } else { Some(self.output.module) },
            diagnostics,
            failed,
            derivations: self.recorder.map(|recorder| recorder.finish()).unwrap_or_default(),
            ..Compilation::default()
        }
    }

    /// The full language lets them wrap or saturate, as they would when the program runs.
    fn refuse_constants_outside_their_types(&mut self) {
        for Failed { check, span, .. } in self.findings.failed.clone() {
            if let Check::Overflow(_) | Check::Conversion = check {
                let help = "an `int` runs from -2147483648 to 2147483647";
                self.report(self.dialect.lacks(span, "a constant outside its type", help));
            }
        }
    }

    /// At Beihang, a function is unknown until it is defined. Now we know which ones were.
    fn explain_early_calls(&mut self) {
        for (error, unknown) in &mut self.findings.errors {
            if let Some(Unknown::Function(name)) = *unknown
                && let Some(definition) = self.functions.definition(name)
                && let Some(refusal) = self.dialect.refusal(Feature::EarlyCall, error.primary.span)
            {
                *error = refusal.code(Code::UnknownFunction).related(definition, "defined here");
                *unknown = None;
            }
        }
    }
}

/// Keeps the first `limit` errors, and as many warnings.
fn keep_to_limit(diagnostics: &mut Vec<Diagnostic>, limit: usize) {
    let (mut errors, mut warnings) = (0, 0);
    diagnostics.retain(|diagnostic| {
        let count = if diagnostic.is_error() { &mut errors } else { &mut warnings };
        *count += 1;
        *count <= limit
    });
    if errors > limit
        && let Some(last) = diagnostics.iter_mut().rfind(|diagnostic| diagnostic.is_error())
    {
        *last = last.clone().note("note", format!("only the first {limit} errors are shown"));
    }
}
