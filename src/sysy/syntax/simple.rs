//! The grammar of assignments, and of expressions that stand as statements.

use super::actions::Actions;
use super::expression::{expression, rest_of_expression, unary};
use super::parser::Parser;
use super::terms::{Unary, Update};
use super::token::Kind;
use crate::ir::BinOp;
use crate::source::Span;
use crate::sysy::dialect::{Dialect, Feature};

/// simple = variable ("=" | "+=" | "-=" | "*=" | "/=" | "%=") expression
///        | variable ("++" | "--") | ("++" | "--") variable | expression
///
/// A target is read as an expression, so the two need no telling apart in advance. Returns
/// whether it assigns.
pub(super) fn simple<'s, A: Actions<'s>>(a: &mut A) -> bool {
    let first = a.parser().token;
    let mut left = if first.kind != Kind::Name && a.parser().at_count_before_name() {
        let Some(signed) = count_or_two_signs(a) else { return true };
        signed
    } else {
        unary(a)
    };
    if !a.parser().at(Kind::Assign) {
        if let Some(op) = a.parser().accept_final_count() {
            count(a, op, left, first.span);
            return true;
        }
        rest_of_expression(a, &mut left);
    }
    if !a.parser().accept(Kind::Assign) {
        return compound_or_discard(a, left, first.span);
    }
    a.parser().course.assigned = a.parser().token.span.start;
    let value = expression(a);
    let span = a.parser().since(first.span);
    a.assign(left, value, span);
    true
}

/// The rest of a statement that starts with `left` and has no plain `=`. Returns whether it assigns.
fn compound_or_discard<'s, A: Actions<'s>>(a: &mut A, left: A::Expr, first: Span) -> bool {
    let op = match a.parser().token.kind {
        Kind::PlusAssign => BinOp::Add,
        Kind::MinusAssign => BinOp::Sub,
        Kind::StarAssign => BinOp::Mul,
        Kind::SlashAssign => BinOp::Div,
        Kind::PercentAssign => BinOp::Rem,
        _ => {
            let span = a.parser().since(first);
            a.discard(left, span);
            return false;
        }
    };
    let operator = a.parser().advance();
    a.parser().require(Feature::CompoundAssignment, operator);
    let mut old = left;
    a.left_operand(&mut old);
    let value = Some(expression(a));
    let span = a.parser().since(first);
    a.update(Update { op, target: left, value }, old, span);
    true
}

/// `++x` counts if it is the whole statement. If it only starts one, it is two signs, and this
/// gives its value.
#[cold]
fn count_or_two_signs<'s, A: Actions<'s>>(a: &mut A) -> Option<A::Expr> {
    let (op, sign) = match a.parser().token.kind {
        Kind::Plus => (BinOp::Add, Unary::Plus),
        _ => (BinOp::Sub, Unary::Minus),
    };
    let (first, second) = (a.parser().advance(), a.parser().advance());
    let operand = unary(a);
    let parser = a.parser();
    let is_call = parser.text(parser.previous) == ")";
    let goes_on = (Kind::Assign..=Kind::PercentAssign).contains(&parser.token.kind);
    if !is_call && !goes_on {
        count(a, op, operand, first);
        return None;
    }
    parser.doubled_sign(first);
    let (inner, whole) = (parser.since(second), parser.since(first));
    let operand = a.unary(sign, operand, inner);
    Some(a.unary(sign, operand, whole))
}

/// The whole of `x++` or the like has been read, from `first` on.
fn count<'s, A: Actions<'s>>(a: &mut A, op: BinOp, target: A::Expr, first: Span) {
    let span = a.parser().since(first);
    a.parser().require(Feature::Counting, span);
    let mut old = target;
    a.left_operand(&mut old);
    a.update(Update { op, target, value: None }, old, span);
}

impl Parser<'_> {
    /// Whether the name that comes next is assigned to, or has a subscript.
    pub fn at_assignment(&mut self) -> bool {
        let [after] = self.lexer.peek();
        matches!(after.kind, Kind::Assign | Kind::OpenBracket)
            || after.kind.is_compound_assignment()
    }

    /// Whether `++` or `--` comes next. It cannot be one token, as `a++b` is SysY.
    fn at_doubled_sign(&self) -> bool {
        self.at(Kind::Plus) && self.lexer.is_next(b'+')
            || self.at(Kind::Minus) && self.lexer.is_next(b'-')
    }

    /// In SysY 2022, `++x;` is a valid statement of two signs.
    fn at_count_before_name(&mut self) -> bool {
        self.at_doubled_sign()
            && self.dialect != Dialect::Sysy2022
            && self.lexer.peek::<2>().map(|token| token.kind) == [self.token.kind, Kind::Name]
    }

    /// Reads `++` or `--`, if no operand follows it.
    fn accept_final_count(&mut self) -> Option<BinOp> {
        if !self.at_doubled_sign() {
            return None;
        }
        let [second, after] = self.lexer.peek();
        if second.kind != self.token.kind || after.kind.starts_expression() {
            return None;
        }
        self.advance();
        self.advance();
        Some(if second.kind == Kind::Plus { BinOp::Add } else { BinOp::Sub })
    }
}
