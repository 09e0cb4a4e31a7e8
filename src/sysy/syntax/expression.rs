//! The grammar of expressions.

use super::actions::{Actions, nested};
use super::parser::Parser;
use super::terms::{Binary, Logic, Unary};
use super::token::{Kind, Name, known};
use crate::diagnostic::Code;
use crate::ir::{BinOp, Const, Relation};
use crate::source::Span;
use crate::sysy::dialect::{Dialect, Feature};
use crate::sysy::limits::MAX_RANK;

/// How tightly an operator binds, from the loosest.
type Precedence = u8;
const OR: Precedence = 1;
const AND: Precedence = 2;
const EQUALITY: Precedence = 3;
const ORDER: Precedence = 4;
const SUM: Precedence = 5;
const PRODUCT: Precedence = 6;

/// An operator that stands between its operands.
#[derive(Clone, Copy, PartialEq)]
enum Infix {
    Strict(Binary),
    ShortCircuit(Logic),
}

/// The infix operators, in the order of their kinds from `Plus`.
const INFIXES: [(Kind, Precedence, Infix); 13] = {
    use {Binary::*, Infix::*};
    [
        (Kind::Plus, SUM, Strict(Arithmetic(BinOp::Add))),
        (Kind::Minus, SUM, Strict(Arithmetic(BinOp::Sub))),
        (Kind::Star, PRODUCT, Strict(Arithmetic(BinOp::Mul))),
        (Kind::Slash, PRODUCT, Strict(Arithmetic(BinOp::Div))),
        (Kind::Percent, PRODUCT, Strict(Arithmetic(BinOp::Rem))),
        (Kind::Less, ORDER, Strict(Comparison(Relation::Lt))),
        (Kind::LessOrEqual, ORDER, Strict(Comparison(Relation::Le))),
        (Kind::Greater, ORDER, Strict(Comparison(Relation::Gt))),
        (Kind::GreaterOrEqual, ORDER, Strict(Comparison(Relation::Ge))),
        (Kind::Equal, EQUALITY, Strict(Comparison(Relation::Eq))),
        (Kind::NotEqual, EQUALITY, Strict(Comparison(Relation::Ne))),
        (Kind::And, AND, ShortCircuit(Logic::And)),
        (Kind::Or, OR, ShortCircuit(Logic::Or)),
    ]
};

/// An operator as it is written.
pub fn spelling(op: Binary) -> &'static str {
    let row = INFIXES.iter().find(|row| row.2 == Infix::Strict(op));
    row.map_or("", |row| row.0.spelling())
}

/// The operator that is written so, if it is one that evaluates both its operands.
pub fn operator(written: &str) -> Option<Binary> {
    match INFIXES.iter().find(|row| row.0.spelling() == written)? {
        (_, _, Infix::Strict(op)) => Some(*op),
        _ => None,
    }
}

/// An expression whose value is used.
pub fn expression<'s, A: Actions<'s>>(a: &mut A) -> A::Expr {
    whole(a, false)
}

/// An expression that is tested. Only here does SysY 2022 have comparisons and logic.
pub fn condition<'s, A: Actions<'s>>(a: &mut A) -> A::Expr {
    a.parser().course.under_condition = true;
    let condition = whole(a, true);
    a.parser().course.under_condition = false;
    condition
}

/// An expression that the compiler must be able to work out.
pub fn constant<'s, A: Actions<'s>>(a: &mut A) -> A::Expr {
    a.require_constant(true);
    let constant = expression(a);
    a.require_constant(false);
    constant
}

/// The rest of an expression whose first operand has been read.
pub(super) fn rest_of_expression<'s, A: Actions<'s>>(a: &mut A, first: &mut A::Expr) {
    operations(a, first, OR);
}

/// What follows `&&` or `||`.
pub fn right_operand<'s, A: Actions<'s>>(a: &mut A, op: Logic) -> A::Expr {
    let precedence = if op == Logic::And { AND } else { OR };
    binary(a, precedence + 1)
}

fn whole<'s, A: Actions<'s>>(a: &mut A, in_condition: bool) -> A::Expr {
    let outer = std::mem::replace(&mut a.parser().in_condition, in_condition);
    let whole = binary(a, OR);
    a.parser().in_condition = outer;
    whole
}

/// Reads a part of an expression that stands in brackets, or under a prefix.
fn inner<'s, A: Actions<'s>>(a: &mut A, production: impl FnOnce(&mut A) -> A::Expr) -> A::Expr {
    nested(a, production).unwrap_or_else(|| missing(a))
}

/// binary = unary (operator binary)*
///
/// This takes the operators that bind at least as tightly as `loosest`. Each associates to
/// the left, so a chain of any length is a loop.
#[inline(always)]
fn binary<'s, A: Actions<'s>>(a: &mut A, loosest: Precedence) -> A::Expr {
    let mut left = unary(a);
    operations(a, &mut left, loosest);
    left
}

/// The loop of [`binary`]. Each result takes the place of `left`: copying an operand that was just
/// written stalls the processor.
#[inline(always)]
fn operations<'s, A: Actions<'s>>(a: &mut A, left: &mut A::Expr, loosest: Precedence) {
    while let Some((precedence, infix)) = infix(a.parser().token.kind)
        && precedence >= loosest
    {
        operation(a, left, precedence, infix);
    }
}

#[inline(always)]
fn infix(kind: Kind) -> Option<(Precedence, Infix)> {
    let &(_, precedence, infix) = INFIXES.get((kind as usize).wrapping_sub(Kind::Plus as usize))?;
    Some((precedence, infix))
}

/// One operator and its right operand.
#[inline(never)]
fn operation<'s, A: Actions<'s>>(
    a: &mut A,
    left: &mut A::Expr,
    precedence: Precedence,
    infix: Infix,
) {
    let operator = a.parser().advance();
    if precedence <= ORDER {
        a.parser().truth_value(operator);
    }
    match infix {
        Infix::ShortCircuit(op) => *left = a.logic(op, *left),
        Infix::Strict(op) => {
            a.left_operand(left);
            let mut right = unary(a);
            operations(a, &mut right, precedence + 1);
            let parser = a.parser();
            if parser.lints
                && precedence <= ORDER
                && self::infix(parser.token.kind).is_some_and(|next| next.0 == precedence)
            {
                parser.warn_of_chained_comparison(operator);
            }
            a.binary(op, left, &mut right);
        }
    }
}

/// unary = ("+" | "-" | "!" | "(" type ")") unary | "(" expression ")"
///       | number | character | string | call | variable
pub(super) fn unary<'s, A: Actions<'s>>(a: &mut A) -> A::Expr {
    let token = a.parser().token;
    match token.kind {
        Kind::Name => {
            let name = Name { symbol: token.symbol, span: a.parser().advance() };
            match a.parser().token.kind {
                Kind::OpenParen => call(a, name),
                Kind::OpenBracket => element(a, name),
                _ => a.variable(name),
            }
        }
        Kind::IntLiteral => {
            a.parser().advance();
            a.number(Const::Int(token.bits as i32), token.span)
        }
        Kind::FloatLiteral => {
            a.parser().advance();
            a.number(Const::Float(f32::from_bits(token.bits)), token.span)
        }
        Kind::CharLiteral => {
            a.parser().advance();
            a.character(token.bits as u8, token.span)
        }
        Kind::OpenParen => parenthesised(a),
        Kind::Plus => prefixed(a, Unary::Plus),
        Kind::Minus => prefixed(a, Unary::Minus),
        Kind::Not => prefixed(a, Unary::Not),
        Kind::String => {
            let bytes = a.parser().string();
            a.string(bytes, token.span)
        }
        _ => missing(a),
    }
}

#[inline(never)]
fn parenthesised<'s, A: Actions<'s>>(a: &mut A) -> A::Expr {
    let open = a.parser().advance();
    let first = a.parser().token;
    // A program's own `char` is a variable or a function, even one that is defined later.
    if matches!(first.kind, Kind::Int | Kind::Float)
        || first.symbol == known::char() && !a.is_declared(first.symbol) && !a.parser().at_call()
    {
        return cast(a, open);
    }
    let inner = inner(a, expression);
    a.parser().expect(Kind::CloseParen);
    let span = a.parser().since(open);
    a.parenthesised(inner, span)
}

/// The `(` at `open` was just read, and a type comes next.
#[inline(never)]
fn cast<'s, A: Actions<'s>>(a: &mut A, open: Span) -> A::Expr {
    let parser = a.parser();
    let to = parser.element_type();
    parser.expect(Kind::CloseParen);
    parser.require(Feature::Cast, parser.since(open));
    let operand = inner(a, unary);
    let span = a.parser().since(open);
    a.cast(to, operand, span)
}

#[inline(never)]
fn prefixed<'s, A: Actions<'s>>(a: &mut A, op: Unary) -> A::Expr {
    let operator = a.parser().advance();
    match op {
        Unary::Not => a.parser().negation(operator),
        _ => a.parser().doubled_sign(operator),
    }
    let operand = inner(a, unary);
    let span = a.parser().since(operator);
    a.unary(op, operand, span)
}

/// variable = name ("[" expression "]")*
#[inline(never)]
fn element<'s, A: Actions<'s>>(a: &mut A, name: Name) -> A::Expr {
    let mut array = a.variable(name);
    let mut rank = 0;
    while a.parser().accept_bracket(&mut rank) {
        let index = inner(a, expression);
        a.parser().expect(Kind::CloseBracket);
        let span = a.parser().since(name.span);
        array = a.index(array, index, span);
    }
    array
}

/// call = name "(" (expression ("," expression)*)? ")"
#[inline(never)]
fn call<'s, A: Actions<'s>>(a: &mut A, name: Name) -> A::Expr {
    let mut count = 0;
    a.parser().advance();
    let mut more = !a.parser().at_end_of_arguments();
    while more {
        let argument = inner(a, expression);
        a.argument(argument);
        count += 1;
        more = a.parser().accept(Kind::Comma);
    }
    a.parser().end_list(Kind::CloseParen);
    let span = a.parser().since(name.span);
    if a.parser().dialect.is_beihang() && !a.is_declared(name.symbol) {
        a.parser().check_input(name, span);
    }
    a.call(name, count, span)
}

#[cold]
fn missing<'s, A: Actions<'s>>(a: &mut A) -> A::Expr {
    a.parser().unexpected("an expression");
    let gap = a.parser().previous.after();
    a.missing(gap)
}

impl Parser<'_> {
    /// Reads the `[` of one more subscript or dimension, and counts it.
    pub(super) fn accept_bracket(&mut self, rank: &mut usize) -> bool {
        if *rank == MAX_RANK && self.at(Kind::OpenBracket) {
            let message = format!("too many dimensions: the limit is {MAX_RANK}");
            self.fail(Code::Limit.error(self.token.span, message));
        }
        let found = self.accept(Kind::OpenBracket);
        *rank += usize::from(found);
        found
    }

    /// Whether the next token is a name with `(` after it.
    #[cold]
    fn at_call(&mut self) -> bool {
        // Beihang reserves `char`, so there `(char (x)` is a cast that lacks its `)`.
        !self.dialect.is_beihang() && self.lexer.peek::<1>()[0].kind == Kind::OpenParen
    }

    /// Only the full language has comparisons and logic outside a condition.
    fn truth_value(&mut self, operator: Span) {
        if self.dialect != Dialect::Full && !self.in_condition {
            let what = format!("`{}` as a value", self.text(operator));
            let instead = "use it only in the condition of `if` or a loop, outside parentheses";
            self.remark(self.dialect.lacks(operator, &what, instead));
        }
    }

    /// Beihang has `!` anywhere in a condition.
    fn negation(&mut self, operator: Span) {
        if !(self.dialect.is_beihang() && self.course.under_condition) {
            self.truth_value(operator);
        }
    }

    /// `++i` is SysY, but does not do what a C programmer expects.
    pub(super) fn doubled_sign(&mut self, sign: Span) {
        let around = Span { start: sign.start - 1, end: sign.end + 2 };
        if let [before, first, second, name] = *self.text(around).as_bytes()
            && first == second
            && !b"+-!".contains(&before)
            && (name.is_ascii_alphabetic() || name == b'_' || name == b'(')
        {
            let (span, sign) = (Span { end: sign.end + 1, ..sign }, char::from(first));
            let message = format!("this `{sign}{sign}` is two signs, and changes nothing");
            let help = format!("to count, write `x = x {sign} 1;` as a statement");
            self.remark(Code::DoubledSign.warning(span, message).help(help));
        }
    }
}
