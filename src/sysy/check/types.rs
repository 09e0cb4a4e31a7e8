//! SysY's types.

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::ir::{Const, Type};
use crate::sysy::limits::MAX_DATA_BYTES;
use crate::sysy::scalar::Scalar;

/// The type of an expression or a statement.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Ty {
    Int,
    Float,
    Char,
    Array(ArrayShape),
    String,
    Void,
    /// The type of a statement.
    Unit,
    /// The type of what has been reported. It fits anywhere, so errors do not cascade.
    #[default]
    Error,
}

/// An array type in [`Types`]. Two equal types may have different handles: see [`Types::fits`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ArrayShape(u32);
entity_impl!(ArrayShape, "shape");

/// An array is some rows, each of which is an element or an array.
#[derive(Debug, Clone, Copy)]
pub struct ShapeData {
    /// The number of rows, where that is known.
    pub length: Option<u32>,
    pub row: Ty,
    /// The elements in a row.
    pub stride: u32,
    pub element: Scalar,
}

impl Ty {
    pub fn of(scalar: Scalar) -> Ty {
        match scalar {
            Scalar::Int => Ty::Int,
            Scalar::Float => Ty::Float,
            Scalar::Char => Ty::Char,
        }
    }

    pub fn of_const(number: Const) -> Ty {
        if number.ty() == Type::Float { Ty::Float } else { Ty::Int }
    }

    pub fn of_result(result: Option<Scalar>) -> Ty {
        result.map_or(Ty::Void, Ty::of)
    }

    pub fn is_number(self) -> bool {
        matches!(self, Ty::Int | Ty::Float | Ty::Char)
    }

    /// A number's type in the IR.
    pub fn in_ir(self) -> Type {
        if self == Ty::Float { Type::Float } else { Type::Int }
    }
}

/// The array types of a program.
#[derive(Debug, Default)]
pub struct Types {
    shapes: PrimaryMap<ArrayShape, ShapeData>,
}

impl Types {
    /// The type of an array with these lengths; with none, that of the element.
    pub fn array(&mut self, element: Scalar, lengths: &[Option<u32>]) -> Ty {
        lengths.iter().rfold(Ty::of(element), |row, &length| {
            let stride = self.size(row);
            Ty::Array(self.shapes.push(ShapeData { length, row, stride, element }))
        })
    }

    /// The number of elements. A parameter may have rows that are larger than any array, so that
    /// it can never be given one. Their size is of no account, and is cut to the limit.
    pub fn size(&self, ty: Ty) -> u32 {
        match ty {
            Ty::Array(shape) => {
                let size = self[shape].length.unwrap_or(0).saturating_mul(self[shape].stride);
                size.min((MAX_DATA_BYTES / 4) as u32)
            }
            _ => 1,
        }
    }

    /// The type of the elements.
    pub fn element(&self, ty: Ty) -> Ty {
        match ty {
            Ty::Array(shape) => Ty::of(self[shape].element),
            other => other,
        }
    }

    /// The first dimension, if `ty` is an array and that is known.
    pub fn length(&self, ty: Ty) -> Option<u32> {
        self.lengths(ty).next()?
    }

    /// The dimensions, from the first.
    pub fn lengths(&self, mut ty: Ty) -> impl Iterator<Item = Option<u32>> {
        std::iter::from_fn(move || {
            let Ty::Array(shape) = ty else { return None };
            ty = self[shape].row;
            Some(self[shape].length)
        })
    }

    /// Whether a value of one type can be passed as the other without conversion.
    /// A length that is not known matches any.
    pub fn fits(&self, mut given: Ty, mut wanted: Ty) -> bool {
        while let (Ty::Array(a), Ty::Array(b)) = (given, wanted) {
            if self[b].length.is_some() && self[a].length != self[b].length {
                return false;
            }
            (given, wanted) = (self[a].row, self[b].row);
        }
        given == wanted || given == Ty::Error || wanted == Ty::Error
    }

    /// Such as `float[][3]`.
    pub fn name(&self, ty: Ty) -> String {
        let element = match self.element(ty) {
            Ty::Int => "int",
            Ty::Float => "float",
            Ty::Char => "char",
            Ty::String => "string",
            Ty::Void => "void",
            Ty::Unit => "unit",
            Ty::Array(_) | Ty::Error => "?",
        };
        let brackets = |length: Option<u32>| length.map_or("[]".to_owned(), |it| format!("[{it}]"));
        std::iter::once(element.to_owned()).chain(self.lengths(ty).map(brackets)).collect()
    }
}

impl std::ops::Index<ArrayShape> for Types {
    type Output = ShapeData;

    fn index(&self, shape: ArrayShape) -> &ShapeData {
        &self.shapes[shape]
    }
}
