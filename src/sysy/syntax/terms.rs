//! What the grammar says of the things that it reads.

use super::token::Kind;
use crate::ir::{BinOp, Relation};
use crate::source::{Span, Symbol};
use crate::sysy::scalar::Scalar;

/// One mention of a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

/// A variable's declaration, but for its dimensions and initialiser.
#[derive(Debug, Clone, Copy)]
pub struct Declarator {
    pub name: Name,
    pub element: Scalar,
    pub constant: bool,
    pub is_static: bool,
}

/// `target op= value`, or with no value `target++` and the like.
#[derive(Debug, Clone, Copy)]
pub struct Update<E> {
    pub op: BinOp,
    pub target: E,
    pub value: Option<E>,
}

#[derive(Debug, Clone, Copy)]
pub struct Parameter {
    /// A prototype may leave it out.
    pub name: Option<Name>,
    pub element: Scalar,
    /// How many pairs of brackets it has. All but the first came as dimensions.
    pub rank: usize,
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unary {
    Plus,
    Minus,
    Not,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Binary {
    Arithmetic(BinOp),
    Comparison(Relation),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Logic {
    And,
    Or,
}

impl Logic {
    pub fn token(self) -> Kind {
        if self == Logic::And { Kind::And } else { Kind::Or }
    }
}
