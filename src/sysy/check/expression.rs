//! Expressions, and the statements that do not branch.

use super::checker::Checker;
use super::constant::decides;
use super::meaning::{Meaning, Storage};
use super::operand::{Form, Operand};
use super::pending::Need;
use super::types::Ty;
use crate::ir::{BinOp, Const, Op, Place, Slot, Terminator, Type, UnOp, Value, Variable, eval};
use crate::source::Span;
use crate::sysy::scalar::Scalar;
use crate::sysy::syntax::{Binary, Logic, Name, Unary, Update};
use crate::sysy::undefined::Failed;

impl Checker<'_> {
    pub fn literal(&mut self, number: Const, span: Span) -> Operand {
        self.rule_number(number, span);
        Operand::constant(number, span)
    }

    pub fn character(&mut self, code: u8, span: Span) -> Operand {
        Operand::new(Form::Number(code.into()), self.rule_char(span), span)
    }

    #[inline(never)]
    pub fn string(&mut self, bytes: Vec<u8>, span: Span) -> Operand {
        let form = Form::String(self.calls.strings.len() as u32);
        self.calls.strings.push(bytes);
        Operand::new(form, self.rule_string(span), span)
    }

    #[inline(always)]
    pub fn variable(&mut self, name: Name) -> Operand {
        let span = name.span;
        let Some((binding, ty)) = self.rule_var(name) else { return Operand::error(span) };
        // Most are local scalars.
        let form = match self.scopes[binding].meaning.storage {
            Storage::Local(slot) if ty.is_number() && !self.requires_constant() => {
                Some(Form::Local(slot))
            }
            _ => self.form_of(name, self.scopes[binding].meaning),
        };
        let variable = binding.into();
        match form {
            Some(form) => Operand { form, ty, variable, span },
            None => Operand { variable, ..Operand::error(span) },
        }
    }

    /// What any other use of a variable is. None if it has been reported.
    fn form_of(&mut self, name: Name, meaning: Meaning) -> Option<Form> {
        let element = self.types.element(meaning.ty).in_ir();
        let op = match meaning.storage {
            _ if meaning.ty == Ty::Error => return None,
            Storage::Number(number) => return Some(Form::Number(number.bits() as u32)),
            Storage::Global(_) if self.constancy.need != Need::Nothing && meaning.constant => {
                return Some(Form::Row(0));
            }
            _ if self.requires_constant() || meaning.storage == Storage::Unknown => {
                self.not_constant_variable(name);
                return None;
            }
            Storage::Unset(slot) => {
                self.builder.emit(Op::Unset(slot), name.span);
                return Some(Form::Local(slot));
            }
            Storage::Local(slot) if meaning.ty.is_number() => return Some(Form::Local(slot)),
            Storage::Global(global) if meaning.ty.is_number() => return Some(Form::Global(global)),
            Storage::Local(slot) => Op::LocalArray(slot),
            Storage::Global(global) => Op::GlobalArray(element, global),
            Storage::Pointer(slot) => Op::Load(element.pointer(), Place::Slot(slot)),
            Storage::Unknown | Storage::Function => return None,
        };
        Some(Form::Value(self.builder.emit(op, name.span)))
    }

    pub fn index(&mut self, array: Operand, index: Operand, span: Span) -> Operand {
        let ty = self.rule_index(&array, &index, span);
        let (Ty::Array(shape), false) = (array.ty, ty == Ty::Error) else {
            return Operand { variable: array.variable, ..Operand::error(span) };
        };
        let (element, stride) = (self.types[shape].element.in_ir(), self.types[shape].stride);
        let row = Operand { ty, span, ..array };
        if let (Form::Row(start), Some(number)) = (array.form, index.as_const()) {
            self.constant_subscript(&array, number.bits() as i32, index.span);
            let start = i64::from(start) + number.bits() * i64::from(stride);
            if let Some(known) = self.constant_row(row, start) {
                return known;
            }
        }
        if self.lints {
            self.warn_of_subscript(&array, &index);
        }
        let (base, subscript) = (self.value(&array), self.value(&index));
        let op = Op::Element { ty: element.pointer(), base, index: subscript, stride };
        let pointer = self.builder.emit(op, index.span);
        let form = if ty.is_number() { Form::Element(pointer) } else { Form::Value(pointer) };
        Operand { form, ..row }
    }

    /// A place in parentheses is only its value.
    pub fn parenthesised(&mut self, inner: Operand, span: Span) -> Operand {
        if self.lints && self.findings.divisions.remove(&inner.span) {
            self.findings.divisions.insert(span);
        }
        let inner = if inner.as_place().is_some() { self.read(inner) } else { inner };
        Operand { span, ..inner }
    }

    /// For `!` on [`Form::Branches`], exchanging the branches is left to the lowering.
    pub fn unary(&mut self, op: Unary, operand: Operand, span: Span) -> Operand {
        let ty = match op {
            Unary::Not => self.rule_not(&operand, span),
            Unary::Plus | Unary::Minus => self.rule_sign(&operand, span),
        };
        let form = match (op, operand.as_const()) {
            (Unary::Not, _) if operand.has_branched() => {
                Form::Branches(operand.truth().map(|holds| !holds))
            }
            _ if ty == Ty::Error => Form::Number(0),
            (Unary::Plus, _) => self.read(operand).form,
            (Unary::Minus, Some(Const::Int(int))) => Form::Number(int.wrapping_neg() as u32),
            (Unary::Minus, Some(float)) => {
                Form::Number(eval::unary(UnOp::Negate, float).bits() as u32)
            }
            (Unary::Minus, None) => {
                let value = self.value(&operand);
                let op = if ty == Ty::Float {
                    Op::Unary(UnOp::Negate, value)
                } else {
                    Op::Binary(BinOp::Sub, Type::Int, self.builder.constant(Const::Int(0)), value)
                };
                Form::Value(self.builder.emit(op, span))
            }
            (Unary::Not, Some(number)) => Form::Number(u32::from(!number.is_true())),
            (Unary::Not, None) => match self.test(&operand) {
                (int, true) => Form::IsZero(int),
                (int, false) => Form::IsNotZero(int),
            },
        };
        self.result(form, ty, span)
    }

    pub fn cast(&mut self, to: Scalar, operand: Operand, span: Span) -> Operand {
        let ty = self.rule_cast(&operand, Ty::of(to), span);
        if ty == Ty::Error {
            return Operand::error(span);
        }
        let value = self.read(operand);
        Operand::new(self.convert(Operand { span, ..value }, ty).form, ty, span)
    }

    /// The operand that was evaluated first has been [`read`](Self::read). The result takes the
    /// place of the left one.
    pub fn binary(&mut self, op: Binary, left: &mut Operand, right: &Operand) {
        let span = left.span.to(right.span);
        let ty = match op {
            Binary::Arithmetic(BinOp::Rem) => self.rule_rem(left, right, span),
            Binary::Arithmetic(_) => self.rule_arith(left, right, span),
            Binary::Comparison(_) => self.rule_compare(left, right, span),
        };
        if op == Binary::Arithmetic(BinOp::Div) && self.lints {
            self.note_division(ty, left, right);
        }
        self.operate(op, ty, left, right);
    }

    /// Applies an operator to operands that a rule has given the type `ty`.
    #[inline(always)]
    fn operate(&mut self, op: Binary, ty: Ty, left: &mut Operand, right: &Operand) {
        let span = left.span.to(right.span);
        if !matches!(ty, Ty::Int | Ty::Float) {
            return self.operate_on_chars(op, ty, left, right);
        }
        // Two numbers are folded, and a divisor of 0 is looked at whatever it divides.
        if let Form::Number(bits) = right.form
            && (bits == 0 || matches!(left.form, Form::Number(_)))
            && let Some(folded) = self.fold(op, ty, *left, *right)
        {
            *left = folded;
            return;
        }
        let (a, b) = (self.value_as(left, ty), self.value_as(right, ty));
        let (op, ty) = match op {
            Binary::Arithmetic(op) => (Op::Binary(op, ty.in_ir(), a, b), ty),
            Binary::Comparison(by) => (Op::Compare(by, ty.in_ir(), a, b), Ty::Int),
        };
        *left = Operand::new(Form::Value(self.builder.emit(op, span)), ty, span);
    }

    /// Under strict types, arithmetic on chars wraps after every operator.
    #[inline(never)]
    fn operate_on_chars(&mut self, op: Binary, ty: Ty, left: &mut Operand, right: &Operand) {
        if ty == Ty::Error {
            *left = Operand::error(left.span.to(right.span));
            return;
        }
        self.operate(op, Ty::Int, left, right);
        if let Binary::Arithmetic(_) = op {
            *left = self.convert(*left, Ty::Char);
        }
    }

    /// The result of `&&` or `||`, once the lowering has branched on both conditions.
    pub fn logic(&mut self, op: Logic, left: &Operand, right: &Operand) -> Operand {
        let truth = if decides(op, left) {
            // What is never evaluated cannot be undefined.
            let is_passed_over = |failed: &mut Failed| failed.span.start >= right.span.start;
            while self.findings.failed.pop_if(is_passed_over).is_some() {}
            left.truth()
        } else {
            left.truth().and(right.truth())
        };
        let span = left.span.to(right.span);
        Operand::new(Form::Branches(truth), self.rule_logic(left, right, span), span)
    }

    /// A variable for the 0 or 1 that a condition gives on its branches.
    pub fn truth_slot(&mut self, span: Span) -> Slot {
        self.builder.slot(Variable::scalar(None, Type::Int, span))
    }

    pub fn set_truth(&mut self, slot: Slot, truth: i32, span: Span) {
        let value = self.builder.constant(Const::Int(truth));
        self.builder.emit(Op::Store(Place::Slot(slot), value), span);
    }

    /// The value of a condition, after its branches have met again.
    pub fn truth_in(&mut self, slot: Slot, condition: Operand) -> Operand {
        match (self.constancy.need, condition.truth()) {
            (Need::Hoped, Some(holds)) => Operand { form: Form::Number(holds.into()), ..condition },
            _ => self.read(Operand { form: Form::Local(slot), ..condition }),
        }
    }

    pub fn assign(&mut self, target: Operand, value: Operand, span: Span) {
        self.rule_assign(&target, &value, span);
        if let Some(place) = target.as_place() {
            let value = self.value_as(&value, target.ty);
            self.builder.emit(Op::Store(place, value), target.span);
        }
    }

    /// `old` is the target as it was [`read`](Self::read), so its subscripts are evaluated once.
    pub fn update(&mut self, update: Update<Operand>, old: Operand, span: Span) {
        let Update { op, target, value } = update;
        let value = value.unwrap_or(Operand::constant(Const::Int(1), span));
        let ty = self.rule_update(op, &target, &value, span);
        let mut new = old;
        self.operate(Binary::Arithmetic(op), ty, &mut new, &value);
        let Some(mut place) = target.as_place() else { return };
        let new = self.value_as(&new, target.ty);
        if let Place::Element(pointer) = &mut place
            && self.is_repeatable(*pointer)
        {
            *pointer = self.repeat(*pointer);
        }
        self.builder.emit(Op::Store(place, new), target.span);
    }

    /// Whether this pointer is made of constants and locals only, as that of `a[i]` is. No
    /// expression can change those. So computing it again gives the same, and the result that
    /// is used once encodes faster than one that is shared.
    fn is_repeatable(&self, value: Value) -> bool {
        match self.builder.function().ops[value] {
            Op::Element { base, index, .. } => {
                self.is_repeatable(base) && self.is_repeatable(index)
            }
            Op::Load(_, Place::Slot(_)) => true,
            op => op.is_constant(),
        }
    }

    /// Emits the instructions of `value` once more.
    fn repeat(&mut self, value: Value) -> Value {
        let function = self.builder.function();
        let (mut op, span) = (function.ops[value], function.span_of(value));
        op.each_operand_mut(|operand| *operand = self.repeat(*operand));
        self.builder.emit(op, span)
    }

    pub fn discard(&mut self, value: Operand, span: Span) {
        if self.lints {
            self.warn_of_unused_comparison(&value);
        }
        self.rule_discard(&value, span);
        self.read(value);
    }

    pub fn return_(&mut self, value: Option<Operand>, span: Span) {
        let result = self.rule_return(value.as_ref(), span);
        let value = value.map(|value| self.value_as(&value, result));
        self.builder.terminate(Terminator::Return(value), span);
    }
}
