//! The words with which `words/extra/switch.fs` keeps the labels of a `switch`.

use super::words::misuse;
use super::{SinglePass, Task};
use crate::control::{Condition, Test};
use crate::forth::Throw;
use crate::ir::Relation;
use crate::source::Span;
use crate::sysy::check::Operand;
use crate::sysy::syntax;

impl SinglePass<'_> {
    /// `SELECTOR ( -- )`
    pub(super) fn selector(&mut self) -> Result<(), Throw> {
        let selector = syntax::selector(self);
        let selector = self.settle(selector);
        self.switches.open.push(self.checker.begin_switch(selector));
        Ok(())
    }

    /// `CASE-LABEL ( dest -- )`
    pub(super) fn case_label(&mut self) -> Result<(), Throw> {
        let (dest, word) = (self.forth.pop()?, self.word_span());
        let value = syntax::case_value(self);
        self.checker.case_label(self.switches.open.last_mut(), word, value, dest);
        Ok(())
    }

    /// `DEFAULT-LABEL ( dest -- )`
    pub(super) fn default_label(&mut self) -> Result<(), Throw> {
        let (dest, word) = (self.forth.pop()?, self.word_span());
        self.checker.default_label(self.switches.open.last_mut(), word, dest);
        Ok(())
    }

    /// `END-LABELS ( -- dest|0 count )`
    pub(super) fn end_labels(&mut self) -> Result<(), Throw> {
        let Some(labels) = self.switches.open.pop() else {
            return Err(misuse("end-labels", "only after `selector`"));
        };
        // The tests that follow belong to the statement's first line, not to its last.
        self.site.span = self.word_span();
        let cases = labels.sorted_cases();
        self.forth.push(labels.default().unwrap_or(0))?;
        self.forth.push(cases.len() as i64)?;
        self.switches.closed = Some((labels.selector, cases));
        Ok(())
    }

    /// `IS-CASE ( i -- dest )`
    pub(super) fn is_case(&mut self) -> Result<(), Throw> {
        let dest = self.compare_with_case("is-case", Relation::Eq)?;
        self.forth.push(dest)
    }

    /// `BELOW-CASE ( i -- )`
    pub(super) fn below_case(&mut self) -> Result<(), Throw> {
        self.compare_with_case("below-case", Relation::Lt).map(drop)
    }

    fn compare_with_case(&mut self, word: &str, by: Relation) -> Result<i64, Throw> {
        let index = self.forth.pop()? as usize;
        if let Some((selector, cases)) = &self.switches.closed
            && let Some(&(number, dest)) = cases.get(index)
        {
            self.set_comparison(*selector, by, number);
            return Ok(dest);
        }
        Err(misuse(word, "only with a number below the count of `end-labels`"))
    }

    /// Makes the condition that an int or a char stands in this relation to a number.
    pub(super) fn set_comparison(&mut self, value: Operand, by: Relation, number: i32) {
        let holds = self.checker.compare_with(&value, by, number, self.site.span);
        self.condition = Some(Condition::new(Test::Value(holds)));
    }

    /// The token that the running statement starts with.
    pub(super) fn word_span(&self) -> Span {
        if let Task::Statement { word, .. } = self.site.task { word } else { self.site.span }
    }
}
