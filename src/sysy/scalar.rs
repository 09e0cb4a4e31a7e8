//! The types that a declaration can name.

use crate::ir::Type;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Int,
    Float,
    Char,
}

impl Scalar {
    pub fn name(self) -> &'static str {
        match self {
            Scalar::Int => "int",
            Scalar::Float => "float",
            Scalar::Char => "char",
        }
    }

    /// Its type in the IR, where a char is an int that stays from 0 to 255.
    #[inline]
    pub fn in_ir(self) -> Type {
        if self == Scalar::Float { Type::Float } else { Type::Int }
    }
}
