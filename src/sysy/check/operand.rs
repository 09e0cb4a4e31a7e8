//! The descriptor of an expression whose last instruction is not emitted yet.
//!
//! Waiting lets the context choose: a place is loaded or stored to, a test is branched on
//! or made a number, and a constant is folded.

use cranelift_entity::packed_option::PackedOption;

use super::types::Ty;
use crate::ir::{Const, Global, Place, Slot, Value};
use crate::source::Span;
use crate::sysy::scopes::Binding;

/// An expression that has been checked.
///
/// It is copied often, and at 32 bytes that takes two moves which do not overlap.
#[derive(Debug, Clone, Copy)]
#[repr(align(16))]
pub struct Operand {
    pub(super) form: Form,
    pub(super) ty: Ty,
    /// The variable that this names, or is an element of.
    pub(super) variable: PackedOption<Binding>,
    pub span: Span,
}

/// Where an operand is, or what is left to do to get it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// The bits of an int, a float or a char.
    Number(u32),
    Value(Value),
    Local(Slot),
    Global(Global),
    /// What this pointer points at.
    Element(Value),
    /// 1 if this int is zero, else 0.
    IsZero(Value),
    /// 0 if this int is zero, else 1.
    IsNotZero(Value),
    /// In a constant expression, the part of a constant array from this element on.
    Row(i32),
    /// A string literal, by its place among the checker's strings.
    String(u32),
    /// A condition that has branched. The lowering keeps track of where to. Its truth is
    /// here too, if that is constant.
    Branches(Option<bool>),
}

impl Operand {
    pub(super) fn new(form: Form, ty: Ty, span: Span) -> Self {
        Operand { form, ty, variable: None.into(), span }
    }

    /// What has been reported.
    pub fn error(span: Span) -> Self {
        Operand::new(Form::Number(0), Ty::Error, span)
    }

    pub(super) fn constant(number: Const, span: Span) -> Self {
        Operand::new(Form::Number(number.bits() as u32), Ty::of_const(number), span)
    }

    pub(super) fn as_const(&self) -> Option<Const> {
        match (self.form, self.ty) {
            (Form::Number(bits), Ty::Int | Ty::Char) => Some(Const::Int(bits as i32)),
            (Form::Number(bits), Ty::Float) => Some(Const::Float(f32::from_bits(bits))),
            _ => None,
        }
    }

    pub fn has_branched(&self) -> bool {
        matches!(self.form, Form::Branches(_))
    }

    /// Whether the operand holds as a condition, if that is constant.
    pub(super) fn truth(&self) -> Option<bool> {
        match self.form {
            Form::Branches(truth) => truth,
            _ => self.as_const().map(Const::is_true),
        }
    }

    pub(super) fn as_place(&self) -> Option<Place> {
        match self.form {
            Form::Local(slot) => Some(Place::Slot(slot)),
            Form::Global(global) => Some(Place::Global(global)),
            Form::Element(pointer) => Some(Place::Element(pointer)),
            _ => None,
        }
    }
}
