//! Short names for the contexts that a set of trees mentions.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;

use crate::sysy::derivation::{Assumption, AssumptionData, Derivations, Judgment, JudgmentData};

/// Numbers the contexts from Γ1, oldest first. Γ0 holds only the library.
pub struct Contexts<'a> {
    derivations: &'a Derivations,
    numbers: SecondaryMap<Assumption, usize>,
    is_defined: SecondaryMap<Assumption, bool>,
}

/// `Γ2 = Γ1, x : int, y : int`
pub struct Legend<'a> {
    pub number: usize,
    /// None if there are too many assumptions between the two to list.
    pub base: Option<usize>,
    /// Oldest first.
    pub assumptions: Vec<&'a AssumptionData>,
}

const MAX_ASSUMPTIONS: usize = 60;

/// The contexts in a judgment, each by its newest assumption.
pub fn mentioned_by(judgment: &JudgmentData) -> impl Iterator<Item = Assumption> {
    [judgment.context, judgment.extends].into_iter().flatten()
}

impl<'a> Contexts<'a> {
    pub fn new(derivations: &'a Derivations, judgments: &[Judgment]) -> Self {
        let mut mentioned = BTreeSet::new();
        for data in judgments.iter().map(|&judgment| &derivations.judgments[judgment]) {
            mentioned.extend(mentioned_by(data));
        }
        let mut numbers = SecondaryMap::new();
        for (newest, number) in mentioned.into_iter().zip(1..) {
            numbers[newest] = number;
        }
        Contexts { derivations, numbers, is_defined: SecondaryMap::new() }
    }

    pub fn number(&self, newest: Option<Assumption>) -> usize {
        newest.map_or(0, |newest| self.numbers[newest])
    }

    /// What must be said, beyond earlier legends, to explain these contexts.
    pub fn define(&mut self, mut waiting: Vec<Assumption>) -> Vec<Legend<'a>> {
        let mut legends = Vec::new();
        while let Some(newest) = waiting.pop() {
            if std::mem::replace(&mut self.is_defined[newest], true) {
                continue;
            }
            let mut legend =
                Legend { number: self.numbers[newest], base: Some(0), assumptions: vec![] };
            for older in self.derivations.context(Some(newest)) {
                if older != newest && self.numbers[older] > 0 {
                    legend.base = Some(self.numbers[older]);
                    waiting.push(older);
                    break;
                } else if legend.assumptions.len() == MAX_ASSUMPTIONS {
                    legend.base = None;
                    break;
                }
                legend.assumptions.push(&self.derivations.assumptions[older]);
            }
            legend.assumptions.reverse();
            legends.push(legend);
        }
        legends.sort_by_key(|legend| legend.number);
        legends
    }
}
