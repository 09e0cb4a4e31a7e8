//! Lowers a `switch` to a binary search of its labels.

use super::{Exits, Lowerer};
use crate::ir::{Block, Relation, Terminator};
use crate::source::Span;
use crate::sysy::ast::tree::{Body, Expr};
use crate::sysy::check::Operand;

/// So few cases are tested one by one.
const FEW: usize = 3;

impl<'t> Lowerer<'_, '_, 't> {
    pub fn switch(&mut self, selector: &'t Expr<'t>, body: Body<'t>, exits: Exits, at: Span) {
        let [tests, end] = ["switch.test", "switch.end"].map(|it| self.block(it));
        let selector = self.value(selector);
        self.switches.push(self.checker.begin_switch(selector));
        self.leave_for(tests, at);

        // The labels are checked where they are written, and then their tests are laid out first.
        let first_arm = self.checker.builder.function().layout.len();
        self.statements(body, Exits { end: Some(end), ..exits });
        self.leave_for(end, at);
        let arms = self.checker.builder.function_mut().layout.split_off(first_arm);
        let labels = self.switches.pop().expect("it was pushed above");
        self.enter(tests, at);
        self.search(&labels.selector, &labels.sorted_cases(), labels.default().unwrap_or(end), at);
        self.checker.builder.function_mut().layout.extend(arms);
        self.enter(end, at);
    }

    /// `case value:`, or with no value `default:`.
    pub fn label(&mut self, value: Option<&'t Expr<'t>>, word: Span) {
        let place = self.block(if value.is_some() { "switch.case" } else { "switch.default" });
        self.enter(place, word);
        match value {
            Some(value) => {
                let value = self.constant(value);
                self.checker.case_label(self.switches.last_mut(), word, value, place);
            }
            None => self.checker.default_label(self.switches.last_mut(), word, place),
        }
    }

    /// Ends the current block by going to the case that has the selector's value, or to `other`.
    fn search(&mut self, selector: &Operand, cases: &[(i32, Block)], other: Block, at: Span) {
        if cases.len() <= FEW {
            for &(number, place) in cases {
                let next = self.block("switch.test");
                let is_equal = self.checker.compare_with(selector, Relation::Eq, number, at);
                self.checker.builder.terminate(Terminator::Branch(is_equal, place, next), at);
                self.enter(next, at);
            }
            return self.leave_for(other, at);
        }
        let (lower_cases, upper_cases) = cases.split_at(cases.len() / 2);
        let [lower, upper] = ["switch.lower", "switch.upper"].map(|it| self.block(it));
        let is_less = self.checker.compare_with(selector, Relation::Lt, upper_cases[0].0, at);
        self.checker.builder.terminate(Terminator::Branch(is_less, lower, upper), at);
        for (block, cases) in [(lower, lower_cases), (upper, upper_cases)] {
            self.enter(block, at);
            self.search(selector, cases, other, at);
        }
    }
}
