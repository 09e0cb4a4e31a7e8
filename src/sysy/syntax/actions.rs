//! How the grammar hands what it reads to a lowering.

use super::parser::Parser;
use super::terms::{Binary, Declarator, Logic, Parameter, Unary, Update};
use super::token::Name;
use crate::ir::Const;
use crate::source::{Span, Symbol};
use crate::sysy::limits::{self, MAX_NESTING};
use crate::sysy::scalar::Scalar;

/// What a lowering does with each thing that the grammar reads, in the order of the source.
pub trait Actions<'s>: Sized {
    /// What stands for an expression that has been read: an operand of the checker, or a node.
    type Expr: Copy;

    fn parser(&mut self) -> &mut Parser<'s>;
    /// Whether the program has declared this name, which then hides a statement's word.
    fn is_declared(&self, name: Symbol) -> bool;

    /// An expression that could not be read, and has been reported.
    fn missing(&mut self, span: Span) -> Self::Expr;
    fn number(&mut self, number: Const, span: Span) -> Self::Expr;
    fn character(&mut self, code: u8, span: Span) -> Self::Expr;
    fn string(&mut self, bytes: Vec<u8>, span: Span) -> Self::Expr;
    fn variable(&mut self, name: Name) -> Self::Expr;
    fn index(&mut self, array: Self::Expr, index: Self::Expr, span: Span) -> Self::Expr;
    fn argument(&mut self, argument: Self::Expr);
    /// Takes the last `count` arguments.
    fn call(&mut self, callee: Name, count: usize, span: Span) -> Self::Expr;
    fn parenthesised(&mut self, inner: Self::Expr, span: Span) -> Self::Expr;
    fn unary(&mut self, op: Unary, operand: Self::Expr, span: Span) -> Self::Expr;
    fn cast(&mut self, to: Scalar, operand: Self::Expr, span: Span) -> Self::Expr;
    /// The left operand is complete, and the right one is about to be read.
    fn left_operand(&mut self, left: &mut Self::Expr);
    /// The result takes the place of the left operand.
    fn binary(&mut self, op: Binary, left: &mut Self::Expr, right: &mut Self::Expr);
    /// The operator was just read. This reads the rest, with [`super::right_operand`].
    fn logic(&mut self, op: Logic, left: Self::Expr) -> Self::Expr;
    /// The expressions read from now on must be constant, or need no longer be.
    fn require_constant(&mut self, required: bool);

    /// One dimension of the variable or parameter about to be declared.
    fn dimension(&mut self, length: Self::Expr);
    /// Its initialiser, if it has one, comes next: as items and lists, then `end_variable`.
    fn begin_variable(&mut self, head: Declarator, initialised: bool);
    fn item(&mut self, item: Self::Expr);
    fn begin_list(&mut self, brace: Span);
    fn end_list(&mut self, list: Span);
    fn end_variable(&mut self, span: Span);

    /// Its parameters come next, then either `prototype`, or `begin_body` and `end_body`.
    fn begin_function(&mut self, name: Name, result: Option<Scalar>);
    fn parameter(&mut self, parameter: Parameter);
    /// `intact` is false after a syntax error in the header.
    fn prototype(&mut self, span: Span, intact: bool);
    fn begin_body(&mut self, intact: bool);
    fn end_body(&mut self, definition: Span, body: Span);

    /// Reads the statement that the next token introduces, or returns false if it is none's.
    fn word_statement(&mut self) -> bool;
    fn assign(&mut self, target: Self::Expr, value: Self::Expr, span: Span);
    /// `old` is what `left_operand` made of the target.
    fn update(&mut self, update: Update<Self::Expr>, old: Self::Expr, span: Span);
    fn discard(&mut self, value: Self::Expr, span: Span);
    fn empty(&mut self, span: Span);
}

/// Reads something one level deeper. Past the limit, the parser halts and this is none.
pub(super) fn nested<'s, A: Actions<'s>, R>(
    actions: &mut A,
    production: impl FnOnce(&mut A) -> R,
) -> Option<R> {
    let depth = actions.parser().nesting;
    if depth == MAX_NESTING {
        actions.parser().too_deep();
        return None;
    }
    actions.parser().nesting += 1;
    let result = limits::descend(depth, || production(actions));
    actions.parser().nesting -= 1;
    if result.is_none() {
        actions.parser().out_of_stack();
    }
    result
}
