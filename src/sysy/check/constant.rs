//! Constant expressions, which are worked out in their descriptors and emit nothing.

use super::checker::Checker;
use super::meaning::Storage;
use super::operand::{Form, Operand};
use super::pending::{Constancy, Need};
use super::types::Ty;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{BinOp, Const, Global, Op, Type, Value, eval};
use crate::source::Span;
use crate::sysy::syntax::{Binary, Logic};
use crate::sysy::undefined::{Check, Failed, Named};

impl Checker<'_> {
    /// The expressions from now on must be constant, or need no longer be.
    pub fn require_constant(&mut self, required: bool) {
        self.set_need(if required { Need::Required } else { Need::Nothing });
    }

    pub(super) fn set_need(&mut self, need: Need) {
        self.constancy = Constancy { need, ..Constancy::default() };
    }

    pub fn requires_constant(&self) -> bool {
        self.constancy.need == Need::Required
    }

    /// The number that a constant expression is; none if it has been reported.
    pub fn int_constant(&mut self, operand: Operand, role: &str) -> Option<i32> {
        if !self.is_int(&operand, role) {
            return None;
        }
        Some(operand.as_const()?.bits() as i32)
    }

    /// Works out an operation whose right operand is a number, if its left one is too.
    #[inline(never)]
    pub(super) fn fold(
        &mut self,
        op: Binary,
        ty: Ty,
        left: Operand,
        right: Operand,
    ) -> Option<Operand> {
        let span = left.span.to(right.span);
        let is_division = matches!(op, Binary::Arithmetic(op) if op.is_division());
        if is_division && ty == Ty::Int && right.form == Form::Number(0) {
            return self.zero_divisor(right.span, span, left.as_const().is_some());
        }
        left.as_const()?;
        let (a, b) = (self.convert(left, ty).as_const()?, self.convert(right, ty).as_const()?);
        let number = match op {
            Binary::Arithmetic(op) => {
                let (check, values) = (Check::Overflow(op), [a, b].map(|int| int.bits() as i32));
                if overflows(op, a, b) && !self.is_worked_out_anyway(check, span, values) {
                    return None;
                }
                eval::binary(op, a, b).ok()?
            }
            Binary::Comparison(by) => Const::Int(eval::compare(by, a, b).into()),
        };
        Some(Operand::constant(number, span))
    }

    /// An undefined operation on constants is left to run where it may, so that `--checked`
    /// sees it then. In a constant expression, this notes it for `--checked` instead.
    #[cold]
    pub(super) fn is_worked_out_anyway(
        &mut self,
        check: Check,
        span: Span,
        values: [i32; 2],
    ) -> bool {
        let is_needed = self.constancy.need != Need::Nothing;
        if is_needed {
            self.findings.failed.push(Failed { check, span, values });
        }
        is_needed
    }

    /// Notes a subscript of a constant array that is outside its own dimension.
    pub(super) fn constant_subscript(&mut self, array: &Operand, index: i32, span: Span) {
        if let Some(size) = self.types.length(array.ty)
            && index.cast_unsigned() >= size
            && let Some(global) = self.constant_array(array)
        {
            let rank = self.types.lengths(array.ty).count();
            let variable = &self.output.module.globals[global].variable;
            let (array, dimension) = (Named::of(variable), variable.dims.len() + 1 - rank);
            let check = Check::Subscript { array, dimension };
            self.is_worked_out_anyway(check, span, [index, size.cast_signed()]);
        }
    }

    /// Where no constant is needed, the division is compiled, and faults if it runs.
    #[cold]
    fn zero_divisor(&mut self, divisor: Span, span: Span, of_constant: bool) -> Option<Operand> {
        if self.constancy.need != Need::Nothing && of_constant {
            let error =
                Code::DivisionByZero.error(divisor, "division by zero in a constant expression");
            return self.no_value(error.label("this is 0"), Operand::constant(Const::Int(0), span));
        }
        let warning = Code::DivisionByZero.warning(divisor, "division by zero").label("this is 0");
        self.warning(warning.help("the program faults if it gets here"));
        None
    }

    /// Deals with a part of a constant expression that has no value. None if it is to be compiled.
    fn no_value(&mut self, error: Diagnostic, placeholder: Operand) -> Option<Operand> {
        if self.constancy.need == Need::Hoped {
            self.constancy.obstacle.get_or_insert(Box::new(error));
            return None;
        }
        if self.constancy.unevaluated > 0 {
            return Some(placeholder);
        }
        self.error(error);
        Some(Operand::error(placeholder.span))
    }

    /// The part of a constant array that starts at element `start`.
    pub(super) fn constant_row(&mut self, row: Operand, start: i64) -> Option<Operand> {
        let data = &self.output.module.globals[self.constant_array(&row)?];
        let length = data.variable.length();
        let form = match i32::try_from(start) {
            Ok(start) if !row.ty.is_number() => Form::Row(start),
            Ok(start) if (start as u32) < length => {
                let found = data.init.binary_search_by_key(&(start as u32), |item| item.0);
                Form::Number(found.map_or(0, |at| data.init[at].1.bits() as u32))
            }
            _ => {
                let message = format!("element {start} is outside an array of {length}");
                let error =
                    self.with_declaration(Code::SubscriptOutside.error(row.span, message), &row);
                return self.no_value(error, Operand { form: Form::Number(0), ..row });
            }
        };
        Some(Operand { form, ..row })
    }

    /// The global that holds the array of which `row` is a part.
    fn constant_array(&self, row: &Operand) -> Option<Global> {
        match self.scopes[row.variable.expand()?].meaning.storage {
            Storage::Global(global) => Some(global),
            _ => None,
        }
    }

    /// Emits the subscripts that lead to a row, when the hope of a constant has failed.
    #[cold]
    pub(super) fn row_pointer(&mut self, row: &Operand, mut start: i32) -> Option<Value> {
        let (global, element) = (self.constant_array(row)?, self.types.element(row.ty).in_ir());
        let mut base = self.builder.emit(Op::GlobalArray(element, global), row.span);
        let mut ty = self.scopes[row.variable.expand()?].meaning.ty;
        while let Ty::Array(shape) = ty
            && ty != row.ty
        {
            let stride = self.types[shape].stride;
            // Rows with no elements all start at the same place.
            let rows = start.checked_div(stride as i32).unwrap_or(0);
            let index = self.builder.constant(Const::Int(rows));
            let subscript = Op::Element { ty: element.pointer(), base, index, stride };
            base = self.builder.emit(subscript, row.span);
            (ty, start) = (self.types[shape].row, start - rows * stride as i32);
        }
        Some(base)
    }

    /// Starts `&&` or `||` where a constant is required, and there is nothing to branch.
    pub fn begin_constant_logic(&mut self, op: Logic, left: Operand) -> Operand {
        self.constancy.unevaluated += u32::from(decides(op, &left));
        self.condition(left)
    }

    pub fn end_constant_logic(&mut self, op: Logic, left: Operand, right: Operand) -> Operand {
        self.constancy.unevaluated -= u32::from(decides(op, &left));
        let right = self.condition(right);
        let whole = self.logic(op, &left, &right);
        Operand { form: Form::Number(whole.truth().map_or(0, u32::from)), ..whole }
    }
}

/// Whether this left operand is the whole answer.
pub(super) fn decides(op: Logic, left: &Operand) -> bool {
    left.truth() == Some(op == Logic::Or)
}

/// A remainder overflows where its quotient does.
fn overflows(op: BinOp, left: Const, right: Const) -> bool {
    let op = if op == BinOp::Rem { BinOp::Div } else { op };
    let exact = eval::binary(op, Const::Cell(left.bits()), Const::Cell(right.bits()));
    left.ty() == Type::Int && exact.is_ok_and(|exact| i32::try_from(exact.bits()).is_err())
}
