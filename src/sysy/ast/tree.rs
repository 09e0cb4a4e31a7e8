//! The syntax tree. It lives in an arena, so a tree of any depth is dropped at once.

use crate::ir::Const;
use crate::source::{Span, Symbol};
use crate::sysy::compilation::Statistics;
use crate::sysy::scalar::Scalar;
use crate::sysy::syntax::{Binary, Declarator, Logic, Name, Parameter, Unary, Update};

/// An expression.
#[derive(Debug, Clone, Copy)]
pub struct Expr<'t> {
    pub kind: ExprKind<'t>,
    pub span: Span,
}

#[derive(Debug, Clone, Copy)]
pub enum ExprKind<'t> {
    /// What a syntax error left out.
    Missing,
    Number(Const),
    Character(u8),
    String(&'t [u8]),
    Variable(Symbol),
    Index(&'t Expr<'t>, &'t Expr<'t>),
    Call(&'t (Name, &'t [&'t Expr<'t>])),
    Parenthesised(&'t Expr<'t>),
    Unary(Unary, &'t Expr<'t>),
    Cast(Scalar, &'t Expr<'t>),
    Binary(Binary, &'t Expr<'t>, &'t Expr<'t>),
    Logic(Logic, &'t Expr<'t>, &'t Expr<'t>),
}

/// A statement, or a definition at the top level.
#[derive(Debug, Clone, Copy)]
pub struct Stmt<'t> {
    pub kind: StmtKind<'t>,
    pub span: Span,
}

/// A body is a slice because a syntax error may leave it empty.
pub type Body<'t> = &'t [Stmt<'t>];

#[derive(Debug, Clone, Copy)]
pub enum StmtKind<'t> {
    Function(&'t Function<'t>),
    Variable(&'t Variable<'t>),
    Assign(&'t Expr<'t>, &'t Expr<'t>),
    Update(&'t Update<&'t Expr<'t>>),
    Discard(&'t Expr<'t>),
    Empty,
    /// A statement that starts with a word of its own.
    Word(Name, &'t Control<'t>),
}

/// The statements that the single pass leaves to Forth words.
#[derive(Debug, Clone, Copy)]
pub enum Control<'t> {
    Block(Body<'t>),
    If(&'t Expr<'t>, Body<'t>, Option<Body<'t>>),
    While(&'t Expr<'t>, Body<'t>),
    Do(Body<'t>, &'t Expr<'t>),
    For(&'t For<'t>),
    Switch(&'t Expr<'t>, Body<'t>),
    /// `case` with its value or `default` with none, and the statement after it.
    Label(Option<&'t Expr<'t>>, Body<'t>),
    Break,
    Continue,
    Return(Option<&'t Expr<'t>>),
}

/// `for (init; condition; step) body`
#[derive(Debug, Clone, Copy)]
pub struct For<'t> {
    pub init: Body<'t>,
    pub condition: Option<&'t Expr<'t>>,
    pub step: Body<'t>,
    pub body: Body<'t>,
}

/// One name of a declaration.
#[derive(Debug, Clone, Copy)]
pub struct Variable<'t> {
    pub head: Declarator,
    pub dimensions: &'t [&'t Expr<'t>],
    pub initialiser: Option<Initialiser<'t>>,
}

#[derive(Debug, Clone, Copy)]
pub enum Initialiser<'t> {
    Item(&'t Expr<'t>),
    List(&'t [Initialiser<'t>], Span),
}

/// A definition or a prototype.
#[derive(Debug, Clone, Copy)]
pub struct Function<'t> {
    pub name: Name,
    pub result: Option<Scalar>,
    pub parameters: &'t [Parameter],
    /// The dimensions of each parameter, after its first.
    pub dimensions: &'t [&'t [&'t Expr<'t>]],
    /// False after a syntax error in the header.
    pub intact: bool,
    /// None for a prototype.
    pub body: Option<(Body<'t>, Span)>,
    /// What building this tree took, if that was asked for.
    pub parsing: Option<Statistics>,
}
