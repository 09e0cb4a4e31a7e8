//! The selector and the labels of a `switch`. How it branches is up to each lowering.

use rustc_hash::FxHashMap;

use super::checker::Checker;
use super::operand::Operand;
use super::types::Ty;
use crate::diagnostic::Code;
use crate::ir::{Const, Relation, Type, Value};
use crate::source::Span;
use crate::sysy::dialect::Feature;
use crate::sysy::syntax::outside_switch;

/// The labels of one `switch` so far. `T` is how the lowering names the place of a label.
#[derive(Debug)]
pub struct Labels<T> {
    /// Its value, which has been read.
    pub selector: Operand,
    /// How many scopes are open around the statement.
    scopes: usize,
    /// How many declarations are in scope there.
    declarations: usize,
    cases: FxHashMap<i32, (T, Span)>,
    default: Option<(T, Span)>,
}

impl<T: Copy> Labels<T> {
    /// Each case's number and place, in rising order of numbers.
    pub fn sorted_cases(&self) -> Vec<(i32, T)> {
        let mut cases: Vec<_> = self.cases.iter().map(|(&number, case)| (number, case.0)).collect();
        cases.sort_unstable_by_key(|case| case.0);
        cases
    }

    pub fn default(&self) -> Option<T> {
        self.default.map(|default| default.0)
    }
}

impl Checker<'_> {
    pub fn begin_switch<T>(&mut self, selector: Operand) -> Labels<T> {
        let is_strict_char = selector.ty == Ty::Char && self.dialect.has_strict_types();
        let selector = if is_strict_char {
            self.read(selector)
        } else {
            self.int_operand(selector, "the value that a `switch` tests")
        };
        let (scopes, declarations) = (self.scope_depth(), self.scopes.bindings().len());
        Labels { selector, scopes, declarations, cases: FxHashMap::default(), default: None }
    }

    /// `word` is the `case`, and `labels` are those of the innermost `switch`, if there is one.
    pub fn case_label<T>(
        &mut self,
        labels: Option<&mut Labels<T>>,
        word: Span,
        value: Operand,
        place: T,
    ) {
        let Some(labels) = self.switch_around(labels, word) else { return };
        let fits = match labels.selector.ty {
            Ty::Char => self.converts(&value, Ty::Char) && value.ty == Ty::Char,
            // Which type was meant is not known.
            Ty::Error if value.ty == Ty::Char => true,
            _ => {
                self.is_int(&value, "a label")
                    && (value.ty == Ty::Int || !self.dialect.has_strict_types())
            }
        };
        let (true, Some(Const::Int(number))) = (fits, value.as_const()) else { return };
        let label = word.to(value.span);
        match labels.cases.get(&number) {
            Some(&(_, first)) => self.repeated_label("that case", label, first),
            None => _ = labels.cases.insert(number, (place, label)),
        }
    }

    pub fn default_label<T>(&mut self, labels: Option<&mut Labels<T>>, word: Span, place: T) {
        let Some(labels) = self.switch_around(labels, word) else { return };
        match labels.default {
            Some((_, first)) => self.repeated_label("a `default`", word, first),
            None => labels.default = Some((place, word)),
        }
    }

    /// Checks where the label at `word` stands. None if that is outside any `switch`.
    fn switch_around<'a, T>(
        &mut self,
        labels: Option<&'a mut Labels<T>>,
        word: Span,
    ) -> Option<&'a mut Labels<T>> {
        let Some(labels) = labels else {
            self.error(outside_switch(word));
            return None;
        };
        if self.scope_depth() > labels.scopes + 1 {
            self.require(Feature::LooseSwitch, word);
        }
        self.header.skips_declarations |= self.scopes.bindings().len() > labels.declarations;
        Some(labels)
    }

    #[cold]
    fn repeated_label(&mut self, what: &str, label: Span, first: Span) {
        let error = Code::RepeatedLabel.error(label, format!("this `switch` has {what} already"));
        self.error(error.related(first, "it is here"));
    }

    /// Compares an int or a char with a number, for a branch to test.
    pub fn compare_with(
        &mut self,
        value: &Operand,
        by: Relation,
        number: i32,
        span: Span,
    ) -> Value {
        let (value, number) = (self.value(value), self.int(number));
        self.builder.compare(by, Type::Int, value, number, span)
    }
}
