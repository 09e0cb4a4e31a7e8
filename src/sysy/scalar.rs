//! The types that a declaration can name.

use crate::ir::Type;

/// The type of a variable, or of its elements.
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
    pub fn in_ir(self) -> Type {
        if self == Scalar::Float { Type::Float } else { Type::Int }
    }
}

/// A function's type as text, such as `(int, float[]) → void`.
pub fn signature_text(parameters: impl Iterator<Item = String>, result: Option<Scalar>) -> String {
    let parameters: Vec<_> = parameters.collect();
    format!("({}) → {}", parameters.join(", "), result.map_or("void", Scalar::name))
}
