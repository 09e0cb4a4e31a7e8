//! Puts the checker's types and names into words for the recorder.

use super::checker::Checker;
use super::meaning::Meaning;
use super::recorder::Recorder;
use super::types::Ty;
use crate::source::Span;
use crate::sysy::derivation::{AssumptionData, Derivations};
use crate::sysy::derivation::{JudgmentData, Rule};
use crate::sysy::syntax::{Kind, Name};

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
