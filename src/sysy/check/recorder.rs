//! Records the derivations, as the typing rules conclude.
//!
//! A rule concludes after its premises, and its subject contains theirs. So the premises of
//! a conclusion are the judgments on a stack that start no earlier than it does.

use crate::source::Span;
use crate::sysy::derivation::{Assumption, AssumptionData, Derivations, Failure};
use crate::sysy::derivation::{Judgment, JudgmentData, Rule};
use crate::sysy::limits::MAX_DIAGNOSTICS;

/// The derivations so far. It is given names and types as text, and knows nothing of the checker.
#[derive(Debug, Default)]
pub struct Recorder {
    /// Its roots are the stack of judgments that are no premise yet.
    derivations: Derivations,
    /// One assumption for each binding in scope.
    pub context: Vec<Assumption>,
    /// The failures that no conclusion has claimed yet.
    pub failures: Vec<Failure>,
    /// The side condition of the call about to conclude.
    callee: Option<String>,
    /// Set while a word computes. What it makes has no text, and so gets no judgments.
    pub is_paused: bool,
}

impl Recorder {
    /// Adds `name : ty` to Γ.
    #[cold]
    pub fn assume(&mut self, name: &str, ty: String, span: Span) {
        let older = self.context.last().copied();
        let data = AssumptionData { name: name.to_owned(), ty, span, older };
        self.context.push(self.derivations.assumptions.push(data));
    }

    /// A function is assumed before its parameters are read, so its type is filled in after.
    /// Its assumption is just under that of `return`, and both have the span of its name.
    #[cold]
    pub fn set_signature(&mut self, name: Span, signature: String) {
        let assumptions = &mut self.derivations.assumptions;
        if let Some(&result) = self.context.iter().rfind(|&&it| assumptions[it].span == name)
            && let Some(function) = assumptions[result].older
            && assumptions[function].span == name
        {
            assumptions[function].ty = signature;
        }
    }

    /// Says what the call that is about to conclude calls.
    #[cold]
    pub fn set_callee(&mut self, name: &str, signature: &str) {
        self.callee = Some(format!("{name} : {signature} ∈ Γ"));
    }

    /// Puts a conversion under the premise at `operand`, which need not be the latest.
    #[cold]
    pub fn convert(&mut self, rule: Rule, operand: Span, to: String) {
        if self.is_paused {
            return;
        }
        let Derivations { roots, judgments, .. } = &mut self.derivations;
        let place = roots.partition_point(|&root| judgments[root].subject.start < operand.start);
        let Some(root) = roots.get_mut(place) else { return };
        let JudgmentData { context, subject, ref ty, .. } = judgments[*root];
        let (ty, premises) = (ty.as_ref().and(Some(to)), vec![*root]);
        let (condition, failure, extends) = (None, None, None);
        let data =
            JudgmentData { rule, context, subject, ty, premises, condition, failure, extends };
        *root = judgments.push(data);
    }

    /// The failures left were found at the end of the file: each is a call's or a prototype's.
    pub fn finish(mut self) -> Derivations {
        for failure in self.failures.into_iter().take(MAX_DIAGNOSTICS) {
            let at = failure.span;
            // Every judgment around it fails, and the innermost, which comes first, says why.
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

    /// Replaces the premises on the stack by their conclusion. `ty` is none if the rule failed.
    pub fn conclude(
        &mut self,
        rule: Rule,
        subject: Span,
        ty: Option<String>,
        condition: Option<String>,
    ) {
        if self.is_paused {
            return;
        }
        let condition = if rule == Rule::Call { self.callee.take() } else { condition };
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
