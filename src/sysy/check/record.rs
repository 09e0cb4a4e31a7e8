//! Records the derivations, as the typing rules conclude.
//!
//! A rule concludes after its premises, and its subject contains theirs. So the premises of
//! a conclusion are the judgments on a stack that start no earlier than it does.

use super::types::Ty;
use super::{Checker, Meaning};
use crate::source::Span;
use crate::sysy::derivation::{Assumption, AssumptionData, Derivations, Failure};
use crate::sysy::derivation::{Judgment, JudgmentData, Rule};
use crate::sysy::syntax::{Kind, Name};

#[derive(Debug, Default)]
pub struct Recorder {
    /// Its roots are the stack of judgments that are no premise yet.
    derivations: Derivations,
    /// One assumption for each binding in scope.
    context: Vec<Assumption>,
    /// The failures that no conclusion has claimed yet.
    failures: Vec<Failure>,
    /// The side condition of the call about to conclude.
    callee: Option<String>,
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

    fn conclude(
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
        let ty = ty.filter(|_| failure.is_none() && premises.iter().all(holds));
        let newest = self.context.last().copied();
        let context = self.context.iter().copied().rfind(|&it| is_outside(assumptions[it].span));
        let declares = matches!(rule, Rule::Decl | Rule::Fun | Rule::Proto);
        let extends = newest.filter(|_| declares && newest != context);
        let data =
            JudgmentData { rule, context, subject, ty, premises, condition, failure, extends };
        roots.push(judgments.push(data));
    }
}

impl Checker<'_> {
    #[cold]
    pub(super) fn record(&mut self, rule: Rule, subject: Span, ty: Ty) {
        let name = (ty != Ty::Error).then(|| self.types.name(ty));
        let result = self.scopes.find(Kind::Return.symbol()).map(|at| self.scopes[at].meaning.ty);
        let text = self.text(subject);
        let Some(recorder) = self.recorder.as_mut().filter(|it| !it.is_paused) else { return };
        let condition = match rule {
            Rule::Var => name.as_ref().map(|ty| format!("{text} : {ty} ∈ Γ")),
            Rule::Call => recorder.callee.take(),
            Rule::Return => result.map(|ty| format!("return : {} ∈ Γ", self.types.name(ty))),
            Rule::Break => Some("inside a loop or switch".to_owned()),
            Rule::Continue => Some("inside a loop".to_owned()),
            Rule::Label => Some("inside a switch".to_owned()),
            _ => None,
        };
        recorder.conclude(rule, subject, name, condition);
    }

    /// Puts a conversion under the premise at `operand`, which need not be the latest.
    #[cold]
    pub(super) fn record_conversion(&mut self, rule: Rule, operand: Span, to: Ty) {
        let Some(recorder) = self.recorder.as_mut().filter(|it| !it.is_paused) else { return };
        let Derivations { roots, judgments, .. } = &mut recorder.derivations;
        let place = roots.partition_point(|&root| judgments[root].subject.start < operand.start);
        let Some(root) = roots.get_mut(place) else { return };
        let JudgmentData { context, subject, ref ty, .. } = judgments[*root];
        let (ty, premises) = (ty.as_ref().map(|_| self.types.name(to)), vec![*root]);
        let (condition, failure, extends) = (None, None, None);
        *root = judgments.push(JudgmentData {
            rule,
            context,
            subject,
            ty,
            premises,
            condition,
            failure,
            extends,
        });
    }

    #[cold]
    pub(super) fn record_callee(&mut self, name: Name, signature: String) {
        let condition = format!("{} : {signature} ∈ Γ", self.text(name.span));
        if let Some(recorder) = &mut self.recorder {
            recorder.callee = Some(condition);
        }
    }

    #[cold]
    pub(super) fn record_assumption(&mut self, name: Name, meaning: Meaning) {
        let is_result = name.symbol == Kind::Return.symbol();
        let text = if is_result { "return" } else { self.text(name.span) };
        let ty = format!(
            "{}{}",
            if meaning.constant { "const " } else { "" },
            self.types.name(meaning.ty)
        );
        if let Some(recorder) = &mut self.recorder {
            let older = recorder.context.last().copied();
            let data = AssumptionData { name: text.to_owned(), ty, span: name.span, older };
            recorder.context.push(recorder.derivations.assumptions.push(data));
        }
    }

    /// A function is assumed before its parameters are read, so its type is filled in after.
    #[cold]
    pub(super) fn record_signature(&mut self, name: Name, signature: String) {
        let Some(Recorder { derivations, context, .. }) = self.recorder.as_deref_mut() else {
            return;
        };
        let assumptions = &mut derivations.assumptions;
        let result = context.iter().rposition(|&it| assumptions[it].span == name.span);
        if let Some(function) = result.and_then(|result| assumptions[context[result]].older)
            && assumptions[function].span == name.span
        {
            assumptions[function].ty = signature;
        }
    }
}
