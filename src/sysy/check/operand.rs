//! The descriptor of an expression whose last instruction is not emitted yet.
//!
//! Waiting lets the context choose: a place is loaded or stored to, a test is branched on
//! or made a number, and a constant is folded.

use cranelift_entity::packed_option::PackedOption;

use super::Checker;
use super::types::Ty;
use crate::ir::{BinOp, Const, Global, Op, Place, Relation, Slot, Type, UnOp, Value, eval};
use crate::source::Span;
use crate::sysy::checked::Check;
use crate::sysy::scopes::Binding;

pub const RECENT_INTS: usize = 128;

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
    #[inline]
    pub(super) fn new(form: Form, ty: Ty, span: Span) -> Self {
        Operand { form, ty, variable: None.into(), span }
    }

    /// What has been reported.
    pub fn error(span: Span) -> Self {
        Operand::new(Form::Number(0), Ty::Error, span)
    }

    #[inline]
    pub(super) fn constant(number: Const, span: Span) -> Self {
        Operand::new(Form::Number(number.bits() as u32), Ty::of_const(number), span)
    }

    #[inline]
    pub(super) fn as_const(&self) -> Option<Const> {
        match (self.form, self.ty) {
            (Form::Number(bits), Ty::Int | Ty::Char) => Some(Const::Int(bits as i32)),
            (Form::Number(bits), Ty::Float) => Some(Const::Float(f32::from_bits(bits))),
            _ => None,
        }
    }

    #[inline]
    pub fn has_branched(&self) -> bool {
        matches!(self.form, Form::Branches(_))
    }

    /// Whether the operand holds as a condition, if that is constant.
    #[inline]
    pub(super) fn truth(&self) -> Option<bool> {
        match self.form {
            Form::Branches(truth) => truth,
            _ => self.as_const().map(Const::is_true),
        }
    }

    #[inline]
    pub(super) fn as_place(&self) -> Option<Place> {
        match self.form {
            Form::Local(slot) => Some(Place::Slot(slot)),
            Form::Global(global) => Some(Place::Global(global)),
            Form::Element(pointer) => Some(Place::Element(pointer)),
            _ => None,
        }
    }
}

impl Checker<'_> {
    /// Reads a place now, so that later side effects cannot change the operand.
    #[inline(always)]
    pub fn read(&mut self, operand: Operand) -> Operand {
        match operand.form {
            Form::Number(_) | Form::Value(_) | Form::Row(_) | Form::String(_) => operand,
            _ => Operand { form: Form::Value(self.value(&operand)), ..operand },
        }
    }

    /// The operand as an instruction's input.
    #[inline(always)]
    pub(super) fn value(&mut self, operand: &Operand) -> Value {
        match operand.form {
            Form::Value(value) => value,
            Form::Number(bits) if operand.ty == Ty::Int => self.int(bits as i32),
            _ => self.emit_last(operand),
        }
    }

    /// An int constant. A function mostly uses a few again and again, so they are shared.
    pub(super) fn int(&mut self, int: i32) -> Value {
        let recent = &mut self.recent_ints[int as usize % RECENT_INTS];
        let ops = &self.builder.function().ops;
        if !matches!(ops.get(*recent), Some(&Op::Const(Const::Int(same))) if same == int) {
            *recent = self.builder.constant(Const::Int(int));
        }
        *recent
    }

    /// Emits the instruction that the operand has been holding back.
    fn emit_last(&mut self, operand: &Operand) -> Value {
        match operand.as_place() {
            Some(place) => self.builder.emit(Op::Load(operand.ty.in_ir(), place), operand.span),
            None => self.emit_unusual(operand),
        }
    }

    #[inline(never)]
    fn emit_unusual(&mut self, operand: &Operand) -> Value {
        let (relation, int) = match operand.form {
            Form::IsZero(int) => (Relation::Eq, int),
            Form::IsNotZero(int) => (Relation::Ne, int),
            Form::Row(start) if let Some(pointer) = self.row_pointer(operand, start) => {
                return pointer;
            }
            _ => return self.builder.constant(operand.as_const().unwrap_or(Const::Int(0))),
        };
        let zero = self.int(0);
        self.builder.emit(Op::Compare(relation, Type::Int, int, zero), operand.span)
    }

    /// The operand as a number of type `to`.
    #[inline(always)]
    pub(super) fn value_as(&mut self, operand: &Operand, to: Ty) -> Value {
        if operand.ty == to { self.value(operand) } else { self.converted_value(operand, to) }
    }

    #[inline(never)]
    fn converted_value(&mut self, operand: &Operand, to: Ty) -> Value {
        let converted = self.convert(*operand, to);
        self.value(&converted)
    }

    pub(super) fn convert(&mut self, operand: Operand, to: Ty) -> Operand {
        match (operand.ty, to) {
            (Ty::Int | Ty::Char, Ty::Float) => self.convert_by(UnOp::IntToFloat, operand, to),
            (Ty::Float, Ty::Int) => self.convert_by(UnOp::FloatToInt, operand, to),
            (Ty::Char, Ty::Int) => Operand { ty: to, ..operand },
            (Ty::Int, Ty::Char) => self.low_byte(operand),
            (Ty::Float, Ty::Char) => {
                let int = self.convert_by(UnOp::FloatToInt, operand, Ty::Int);
                self.low_byte(int)
            }
            _ => operand,
        }
    }

    /// An int as a char, which is unsigned.
    fn low_byte(&mut self, int: Operand) -> Operand {
        let form = if let Form::Number(bits) = int.form {
            Form::Number(bits & 0xFF)
        } else {
            let (value, mask) = (self.value(&int), self.int(0xFF));
            Form::Value(self.builder.emit(Op::Binary(BinOp::And, Type::Int, value, mask), int.span))
        };
        Operand::new(form, Ty::Char, int.span)
    }

    fn convert_by(&mut self, op: UnOp, operand: Operand, to: Ty) -> Operand {
        let fits = |number| match number {
            Const::Float(float) => (i32::MIN as f32..i32::MAX as f32).contains(&float),
            _ => true,
        };
        if let Some(number) = operand.as_const()
            && let bits = [number.bits() as i32, 0]
            && (fits(number) || self.is_worked_out_anyway(Check::Conversion, operand.span, bits))
        {
            return Operand::constant(eval::unary(op, number), operand.span);
        }
        let value = self.value(&operand);
        let converted = self.builder.emit(Op::Unary(op, value), operand.span);
        Operand::new(Form::Value(converted), to, operand.span)
    }

    /// An int to branch on, and whether the operand is true when that int is not zero.
    #[inline]
    pub fn test(&mut self, operand: &Operand) -> (Value, bool) {
        match operand.form {
            Form::IsZero(int) => (int, false),
            Form::IsNotZero(int) => (int, true),
            _ if operand.ty != Ty::Float => (self.value(operand), true),
            _ => {
                let float = self.value(operand);
                let zero = self.builder.constant(Const::Float(0.0));
                (self.builder.compare(Relation::Ne, Type::Float, float, zero, operand.span), true)
            }
        }
    }
}
