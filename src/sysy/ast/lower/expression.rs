//! Lowers an expression for its value, or as a condition that goes to one of two blocks.
//!
//! A chain such as `a + b + c` is a tree as deep as it is long, so its left spine is walked
//! with a loop.

use super::Lowerer;
use crate::ir::{Block, Terminator};
use crate::source::Span;
use crate::sysy::ast::tree::{Expr, ExprKind};
use crate::sysy::check::Operand;
use crate::sysy::syntax::{Logic, Name, Unary};

impl<'t> Lowerer<'_, '_, 't> {
    /// An expression whose value is used.
    pub fn value(&mut self, expr: &'t Expr<'t>) -> Operand {
        if !self.checker.requires_constant() && short_circuits(expr) {
            return self.truth_value(expr);
        }
        self.straight(expr)
    }

    /// The value, read before anything else is evaluated.
    pub fn evaluated(&mut self, expr: &'t Expr<'t>) -> Operand {
        let operand = self.value(expr);
        self.checker.read(operand)
    }

    /// An expression that the compiler must be able to work out.
    pub fn constant(&mut self, expr: &'t Expr<'t>) -> Operand {
        self.checker.require_constant(true);
        let constant = self.value(expr);
        self.checker.require_constant(false);
        constant
    }

    /// An expression that is not itself a short circuit, or is a constant one.
    fn straight(&mut self, expr: &'t Expr<'t>) -> Operand {
        let span = expr.span;
        let lowered = self.descend(span, |this| match expr.kind {
            ExprKind::Missing => Operand::error(span),
            ExprKind::Number(number) => this.checker.literal(number, span),
            ExprKind::Character(code) => this.checker.character(code, span),
            ExprKind::String(bytes) => this.checker.string(bytes.to_vec(), span),
            ExprKind::Variable(symbol) => this.checker.variable(Name { symbol, span }),
            ExprKind::Index(array, index) => {
                let (array, index) = if this.mirrors(span) {
                    let index = this.evaluated(index);
                    (this.value(array), index)
                } else {
                    (this.value(array), this.value(index))
                };
                this.checker.index(array, index, span)
            }
            ExprKind::Call(&(callee, arguments)) => this.call(callee, arguments, span),
            ExprKind::Parenthesised(inner) => {
                let inner = this.straight(inner);
                this.checker.parenthesised(inner, span)
            }
            ExprKind::Unary(op, operand) => {
                let operand =
                    if op == Unary::Not { this.straight(operand) } else { this.value(operand) };
                this.checker.unary(op, operand, span)
            }
            ExprKind::Cast(to, operand) => {
                let operand = this.value(operand);
                this.checker.cast(to, operand, span)
            }
            ExprKind::Binary(..) if this.mirrors(span) => this.mirrored_chain(expr),
            ExprKind::Binary(..) | ExprKind::Logic(..) => this.chain(expr),
        });
        lowered.unwrap_or(Operand::error(span))
    }

    fn call(&mut self, callee: Name, arguments: &[&'t Expr<'t>], span: Span) -> Operand {
        let count = arguments.len();
        for place in 0..count {
            let place = if self.mirrors(span) { count - 1 - place } else { place };
            let argument = self.value(arguments[place]);
            self.checker.argument(argument);
        }
        if self.mirrors(span) {
            self.checker.reverse_arguments(count);
        }
        self.checker.look_ahead_for(callee, self.parser);
        self.checker.call(callee, count, span)
    }

    /// Infix operators. A `&&` or `||` gets here only in a constant expression.
    fn chain(&mut self, mut expr: &'t Expr<'t>) -> Operand {
        let outer = self.spine.len();
        while let ExprKind::Binary(_, left, _) | ExprKind::Logic(_, left, _) = expr.kind {
            self.spine.push(expr);
            expr = left;
        }
        let mut left = self.value(expr);
        for place in (outer..self.spine.len()).rev() {
            match self.spine[place].kind {
                ExprKind::Binary(op, _, right) => {
                    self.checker.load(&mut left);
                    let right = self.value(right);
                    self.checker.binary(op, &mut left, &right);
                }
                ExprKind::Logic(op, _, right) => {
                    let tested = self.checker.begin_constant_logic(op, left);
                    let right = self.value(right);
                    left = self.checker.end_constant_logic(op, tested, right);
                }
                _ => {}
            }
        }
        self.spine.truncate(outer);
        left
    }

    /// The same from right to left.
    fn mirrored_chain(&mut self, mut expr: &'t Expr<'t>) -> Operand {
        let mut rights = Vec::new();
        while let ExprKind::Binary(op, left, right) = expr.kind {
            rights.push((op, self.evaluated(right)));
            expr = left;
        }
        let mut left = self.value(expr);
        for (op, right) in rights.into_iter().rev() {
            self.checker.binary(op, &mut left, &right);
        }
        left
    }

    /// 1 or 0, stored on the two ways out of a condition.
    fn truth_value(&mut self, expr: &'t Expr<'t>) -> Operand {
        let at = expr.span;
        let [yes, no, end] = ["logic.true", "logic.false", "logic.end"].map(|it| self.block(it));
        let condition = self.branch(expr, yes, no, at);
        let slot = self.checker.truth_slot(at);
        for (block, truth) in [(yes, 1), (no, 0)] {
            self.enter(block, at);
            self.checker.set_truth(slot, truth, at);
            self.leave_for(end, at);
        }
        self.enter(end, at);
        self.checker.truth_in(slot, condition)
    }

    /// Ends the current block by going to `yes` if the expression is true, and else to `no`.
    pub fn branch(&mut self, expr: &'t Expr<'t>, yes: Block, no: Block, at: Span) -> Operand {
        if short_circuits(expr) {
            return self.short_circuit(expr, yes, no, at);
        }
        let operand = self.straight(expr);
        let operand = self.checker.condition(operand);
        let terminator = match self.checker.test(&operand) {
            (int, true) => Terminator::Branch(int, yes, no),
            (int, false) => Terminator::Branch(int, no, yes),
        };
        self.checker.builder.terminate(terminator, at);
        operand
    }

    /// The same for an expression that [`short_circuits`]. Its only prefix is `!`.
    fn short_circuit(&mut self, expr: &'t Expr<'t>, yes: Block, no: Block, at: Span) -> Operand {
        let span = expr.span;
        let lowered = self.descend(span, |this| match expr.kind {
            ExprKind::Parenthesised(inner) => {
                let inner = this.short_circuit(inner, yes, no, at);
                this.checker.parenthesised(inner, span)
            }
            ExprKind::Unary(op, operand) => {
                let operand = this.short_circuit(operand, no, yes, at);
                this.checker.unary(op, operand, span)
            }
            _ => this.logic_chain(expr, yes, no, at),
        });
        lowered.unwrap_or(Operand::error(span))
    }

    /// In `a && b`, `a` goes on to `b` when it is true; in `a || b`, when it is false.
    fn logic_chain(
        &mut self,
        mut expr: &'t Expr<'t>,
        mut yes: Block,
        mut no: Block,
        at: Span,
    ) -> Operand {
        let mut rights = Vec::new();
        while let ExprKind::Logic(op, left, right) = expr.kind {
            let rest = self.block(if op == Logic::And { "and.rhs" } else { "or.rhs" });
            rights.push((op, rest, right, yes, no));
            (yes, no) = if op == Logic::And { (rest, no) } else { (yes, rest) };
            expr = left;
        }
        let first = self.branch(expr, yes, no, at);
        rights.into_iter().rfold(first, |left, (op, rest, right, yes, no)| {
            self.enter(rest, at);
            let right = self.branch(right, yes, no, at);
            self.checker.logic(op, &left, &right)
        })
    }
}

/// Whether this is `&&` or `||`, under any parentheses and `!`.
fn short_circuits(mut expr: &Expr) -> bool {
    while let ExprKind::Parenthesised(inner) | ExprKind::Unary(Unary::Not, inner) = expr.kind {
        expr = inner;
    }
    matches!(expr.kind, ExprKind::Logic(..))
}
