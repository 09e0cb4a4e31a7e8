//! What the grammar says of the things that it reads.

use super::token::{Kind, Name};
use crate::ir::{BinOp, Relation};
use crate::source::Span;
use crate::sysy::scalar::Scalar;

/// A variable's declaration, except for its dimensions and initialiser.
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

/// A parameter, except for its dimensions.
#[derive(Debug, Clone, Copy)]
pub struct Parameter {
    /// A prototype may leave it out.
    pub name: Option<Name>,
    pub element: Scalar,
    /// How many pairs of brackets it has. All but the first came as dimensions.
    pub rank: usize,
    pub span: Span,
}

/// A prefix operator.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unary {
    Plus,
    Minus,
    Not,
}

/// An infix operator that evaluates both its operands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Binary {
    Arithmetic(BinOp),
    Comparison(Relation),
}

/// An infix operator that may pass over its right operand.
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
