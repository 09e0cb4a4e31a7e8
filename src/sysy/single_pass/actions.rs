//! Hands each thing that the grammar reads straight to the checker.

use web_time::Instant;

use super::cells::Switches;
use super::{SinglePass, Task};
use crate::forth::Client;
use crate::ir::Const;
use crate::source::{Span, Symbol};
use crate::sysy::check::Operand;
use crate::sysy::compilation::Statistics;
use crate::sysy::scalar::Scalar;
use crate::sysy::syntax::{
    self, Actions, Binary, Declarator, Logic, Name, Parameter, Parser, Unary, Update,
};

impl<'s> Actions<'s> for SinglePass<'s> {
    type Expr = Operand;

    fn parser(&mut self) -> &mut Parser<'s> {
        &mut self.parser
    }

    fn is_declared(&self, name: Symbol) -> bool {
        self.checker.is_declared(name)
    }

    fn missing(&mut self, span: Span) -> Operand {
        Operand::error(span)
    }

    fn number(&mut self, number: Const, span: Span) -> Operand {
        self.checker.literal(number, span)
    }

    fn character(&mut self, code: u8, span: Span) -> Operand {
        self.checker.character(code, span)
    }

    fn string(&mut self, bytes: Vec<u8>, span: Span) -> Operand {
        self.checker.string(bytes, span)
    }

    #[inline(always)]
    fn variable(&mut self, name: Name) -> Operand {
        self.checker.variable(name)
    }

    fn index(&mut self, array: Operand, index: Operand, span: Span) -> Operand {
        let index = self.settle(index);
        self.checker.index(array, index, span)
    }

    fn argument(&mut self, argument: Operand) {
        let argument = self.settle(argument);
        self.checker.argument(argument);
    }

    fn call(&mut self, callee: Name, count: usize, span: Span) -> Operand {
        self.checker.look_ahead_for(callee, &mut self.parser);
        self.checker.call(callee, count, span)
    }

    fn parenthesised(&mut self, inner: Operand, span: Span) -> Operand {
        self.checker.parenthesised(inner, span)
    }

    fn unary(&mut self, op: Unary, mut operand: Operand, span: Span) -> Operand {
        match &mut self.condition {
            Some(condition) if op == Unary::Not && operand.has_branched() => condition.negate(),
            _ => operand = self.settle(operand),
        }
        self.checker.unary(op, operand, span)
    }

    fn cast(&mut self, to: Scalar, operand: Operand, span: Span) -> Operand {
        let operand = self.settle(operand);
        self.checker.cast(to, operand, span)
    }

    fn left_operand(&mut self, left: &mut Operand) {
        if left.has_branched() {
            *left = self.truth_value(*left);
        }
        self.checker.load(left);
    }

    fn binary(&mut self, op: Binary, left: &mut Operand, right: &mut Operand) {
        if right.has_branched() {
            *right = self.truth_value(*right);
        }
        self.checker.binary(op, left, right);
    }

    #[inline(never)]
    fn logic(&mut self, op: Logic, left: Operand) -> Operand {
        let operator = self.parser.previous();
        // A constant expression has nothing to branch.
        let (Some(word), false) =
            (self.short_circuits[op as usize], self.checker.requires_constant())
        else {
            let left = self.checker.begin_constant_logic(op, left);
            let right = syntax::right_operand(self, op);
            return self.checker.end_constant_logic(op, left, right);
        };
        let left = self.set_condition(left);
        match self.run(word, operator, Task::Logic(op, None)) {
            Task::Logic(_, Some(right)) => self.checker.logic(op, &left, &right),
            _ => {
                self.blame(op.token().symbol(), operator, "does not read its `operand`");
                Operand::error(left.span)
            }
        }
    }

    fn require_constant(&mut self, required: bool) {
        self.checker.require_constant(required);
    }

    fn dimension(&mut self, length: Operand) {
        self.checker.dimension(length);
    }

    fn begin_variable(&mut self, head: Declarator, initialised: bool) {
        if self.forth.is_tracing() && self.in_function {
            self.forth.declare_local(&self.parser.names()[head.name.symbol]);
        }
        self.checker.begin_variable(head, initialised);
    }

    fn item(&mut self, item: Operand) {
        let item = self.settle(item);
        self.checker.item(item);
    }

    fn begin_list(&mut self, brace: Span) {
        self.checker.begin_list(brace);
    }

    fn end_list(&mut self, list: Span) {
        self.checker.end_list(list);
    }

    fn end_variable(&mut self, span: Span) {
        self.checker.end_variable(span);
    }

    fn begin_function(&mut self, name: Name, result: Option<Scalar>) {
        if self.statistics.is_some() {
            self.started = Some((Instant::now(), self.forth.loading_time()));
        }
        self.checker.begin_function(name, result);
    }

    fn parameter(&mut self, parameter: Parameter) {
        self.checker.parameter(parameter);
    }

    fn prototype(&mut self, span: Span, intact: bool) {
        self.checker.prototype(span, intact);
    }

    fn begin_body(&mut self, intact: bool) {
        self.checker.begin_body(intact);
        self.in_function = true;
        self.site.span = self.checker.builder.function().span;
        if let Err(throw) = Client::begin_function(self, self.parser.text(self.site.span)) {
            self.abort(throw);
        }
        if self.forth.is_tracing() {
            for parameter in self.checker.builder.function().slots.values() {
                self.forth.declare_local(self.parser.text(parameter.span));
            }
        }
    }

    fn end_body(&mut self, definition: Span, body: Span) {
        (self.in_function, self.site.span) = (false, self.parser.previous());
        let ended = self.end_function();
        self.values.end_function();
        self.switches = Switches::default();
        // With a user's words, the IR is not known to be sound until it has been verified.
        let is_sound = ended.is_ok() && !self.has_errors() && self.uses.is_none();
        let func = self.checker.end_body(definition, body, is_sound, self.code.as_deref_mut());
        let time_since = |(started, loaded): (Instant, _)| {
            started.elapsed().saturating_sub(self.forth.loading_time() - loaded)
        };
        match (ended, &mut self.statistics) {
            // An expression with an error in it may have been dropped with its origs.
            (Err(_), _) if self.checker.has_errors() || self.parser.has_halted() => {}
            (Err(throw), _) => self.abort(throw),
            (Ok(control), Some(statistics)) => {
                statistics[func] = Statistics {
                    backpatches: control.backpatches,
                    deepest_stack: control.deepest,
                    time: self.started.map(time_since).unwrap_or_default(),
                    working_bytes: control.bytes,
                };
            }
            (Ok(_), None) => {}
        }
    }

    fn word_statement(&mut self) -> bool {
        let Some(word) = self.statements[self.parser.peek().symbol] else {
            if self.last_own_word.is_some() {
                self.refuse_misplaced_word();
            }
            return false;
        };
        self.statement(word);
        true
    }

    fn assign(&mut self, target: Operand, value: Operand, span: Span) {
        let value = self.settle(value);
        self.checker.assign(target, value, span);
    }

    fn update(&mut self, update: Update<Operand>, old: Operand, span: Span) {
        let value = update.value.map(|value| self.settle(value));
        self.checker.update(Update { value, ..update }, old, span);
    }

    fn discard(&mut self, value: Operand, span: Span) {
        let value = self.settle(value);
        self.checker.discard(value, span);
    }

    fn empty(&mut self, span: Span) {
        self.checker.rule_empty(span);
    }
}
