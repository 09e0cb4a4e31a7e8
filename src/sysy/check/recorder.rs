//! Records the derivations, as the typing rules conclude.
//!
//! A rule concludes after its premises, and its subject contains theirs. So the premises of
//! a conclusion are the judgments on a stack that start no earlier than it does.

use crate::source::Span;
use crate::sysy::derivation::{Assumption, Derivations, Failure, Judgment, JudgmentData, Rule};

#[derive(Debug, Default)]
pub struct Recorder {
    /// Its roots are the stack of judgments that are no premise yet.
    pub derivations: Derivations,
    /// One assumption for each binding in scope.
    pub context: Vec<Assumption>,
    /// The failures that no conclusion has claimed yet.
    pub failures: Vec<Failure>,
    /// The side condition of the call about to conclude.
    pub callee: Option<String>,
    /// Set while a word computes. What it makes has no text, and so gets no judgments.
    pub is_paused: bool,
}

impl Recorder {
    pub fn retract_to(&mut self, bindings: usize) {
        self.context.truncate(bindings);
    }

    pub fn fail(&mut self, span: Span, reason: &str) {
        self.failures.push(Failure { span, reason: reason.to_owned() });
    }

    /// The failures left were found at the end of the file: each is a call's or a prototype's.
    pub fn finish(mut self) -> Derivations {
        for failure in self.failures.into_iter().take(crate::sysy::limits::MAX_DIAGNOSTICS) {
            let at = failure.span;
            let mut failure = Some(failure);
            for judgment in self.derivations.judgments.values_mut() {
                if judgment.subject.start < at.start && at.end < judgment.subject.end {
                    judgment.ty = None;
                    judgment.failure = failure.take().or(judgment.failure.take());
                }
            }
        }
        self.derivations
    }

    pub fn conclude(
        &mut self,
        rule: Rule,
        subject: Span,
        ty: Option<String>,
        condition: Option<String>,
    ) {
        let Derivations { roots, judgments, assumptions } = &mut self.derivations;
        let is_outside = |span: Span| span.start < subject.start;
        let first = roots.iter().rposition(|&root| is_outside(judgments[root].subject));
        let premises = roots.split_off(first.map_or(0, |last| last + 1));
        let first = self.failures.iter().rposition(|failure| is_outside(failure.span));
        let failure = self.failures.drain(first.map_or(0, |last| last + 1)..).next();

        let holds = |&premise: &Judgment| judgments[premise].ty.is_some();
        let ty = if failure.is_none() && premises.iter().all(holds) { ty } else { None };
        let newest = self.context.last().copied();
        let context = self.context.iter().copied().rfind(|&it| is_outside(assumptions[it].span));
        let declares = matches!(rule, Rule::Decl | Rule::Fun | Rule::Proto);
        let extends = if declares && newest != context { newest } else { None };
        let data =
            JudgmentData { rule, context, subject, ty, premises, condition, failure, extends };
        roots.push(judgments.push(data));
    }
}
