//! Emits the instruction that an operand holds back, and converts between numbers.

use super::checker::{Checker, RECENT_INTS};
use super::operand::{Form, Operand};
use super::types::Ty;
use crate::ir::{BinOp, Const, Op, Relation, Type, UnOp, Value, eval};
use crate::source::Span;
use crate::sysy::undefined::Check;

impl Checker<'_> {
    /// Reads a place now, so that later side effects cannot change the operand.
    #[inline(always)]
    pub fn load(&mut self, operand: &mut Operand) {
        match operand.form {
            Form::Number(_) | Form::Value(_) | Form::Row(_) | Form::String(_) => {}
            _ => operand.form = Form::Value(self.value(operand)),
        }
    }

    /// The operand after a [`load`](Self::load).
    #[inline(always)]
    pub fn read(&mut self, mut operand: Operand) -> Operand {
        self.load(&mut operand);
        operand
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

    /// Converts between numbers, and leaves anything else as it is. It applies no typing rule.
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

    /// The result of an operation. One of type char was worked out as an int, and is cut here.
    pub(super) fn result(&mut self, form: Form, ty: Ty, span: Span) -> Operand {
        if ty == Ty::Char {
            return self.low_byte(Operand::new(form, Ty::Int, span));
        }
        Operand::new(form, ty, span)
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

    /// A number is converted now, unless that is undefined.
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
