//! Copies a function, with a check before each instruction that may be undefined.

use cranelift_entity::SecondaryMap;

use super::checks::Checks;
use super::copier::Copier;
use super::survey::Survey;
use crate::ir::{BinOp, Block, Builder, Callee, Const, Func, Function, List, Module, Op, Place};
use crate::ir::{Relation, Slot, Terminator, Type, UnOp, Value};
use crate::sysy::library::Library;
use crate::sysy::undefined::{Check, Named};

/// The copy of `func`. The checks that it makes are added to `checks`.
pub fn copy(module: &Module, func: Func, survey: &Survey, checks: &mut Checks) -> Function {
    let old = &module.functions[func];
    let mut copier = Copier {
        module,
        survey,
        checks,
        old,
        facts: &survey[func],
        new: Builder::new(old.name, old.span, old.result),
        span: old.span,
        values: SecondaryMap::new(),
        slots: Vec::new(),
        flags: SecondaryMap::new(),
        shadows: SecondaryMap::new(),
        pointers: SecondaryMap::new(),
        reports: Vec::new(),
    };
    copier.declare_slots();
    copier.copy_blocks();
    copier.write_reports();
    copier.new.finish()
}

impl Copier<'_> {
    /// Copies the slots. Each that may be read unset gets a flag or a shadow beside it.
    fn declare_slots(&mut self) {
        let old = self.old;
        for (slot, variable) in &old.slots {
            if slot.as_u32() < old.param_count {
                self.slots.push(self.new.param(variable.clone()));
                self.shadows[slot] = variable.ty.is_pointer().then(|| self.declare_shadow_params());
                continue;
            }
            self.slots.push(self.new.slot(variable.clone()));
            if !self.facts.maybe_unset.contains(slot) {
                continue;
            }
            if variable.is_array() {
                self.shadows[slot] = Some(self.declare_shadow(variable));
                self.unset_array(slot);
            } else {
                self.flags[slot] = Some(self.new.slot(self.hidden(Type::Int)));
                self.set_flag(slot, false);
            }
        }
    }

    fn copy_blocks(&mut self) {
        let (old, facts) = (self.old, self.facts);
        let mut blocks = SecondaryMap::with_default(Block::HOLE);
        for &block in &facts.blocks {
            blocks[block] = self.new.new_block(old.blocks[block].label.expand());
        }
        for &block in &facts.blocks {
            self.new.enter(blocks[block], self.span);
            for &inst in old.insts(block) {
                self.span = old.span_of(inst);
                self.values[inst] = Some(self.copy_inst(inst));
            }
            self.span = old.blocks[block].span;
            let mut terminator = old.terminator(block);
            terminator.map_successors(|target| blocks[target]);
            if let Some(operand) = terminator.operand_mut() {
                *operand = self.value(*operand);
            }
            if let (Terminator::Return(result), Some(_)) = (terminator, facts.falls_off) {
                self.store(Place::Global(self.checks.fell_off), i32::from(result.is_none()));
            }
            self.new.terminate(terminator, self.span);
        }
    }

    /// They come last, out of the way of the code that runs.
    fn write_reports(&mut self) {
        for (block, span, args) in std::mem::take(&mut self.reports) {
            self.new.enter(block, span);
            self.span = span;
            self.call(self.checks.report, &args);
            self.new.terminate(Terminator::Unreachable, span);
        }
    }

    /// Writes the checks of an instruction, and then its copy.
    fn copy_inst(&mut self, inst: Value) -> Value {
        let mut op = self.old.ops[inst];
        match op {
            Op::Call { callee, args, result } => return self.copy_call(inst, callee, args, result),
            Op::Unset(slot) => {
                self.set_flag(slot, false);
                self.unset_array(slot);
            }
            Op::Zero(array) | Op::Init { array, .. } => self.initialise_array(array),
            Op::Store(Place::Slot(slot), _) => self.set_flag(slot, true),
            Op::Load(_, Place::Slot(slot)) => self.check_flag(slot),
            Op::Element { base, index, .. } => self.check_subscript(inst, base, index),
            Op::Load(_, Place::Element(pointer)) => self.check_load(pointer),
            Op::Store(Place::Element(pointer), _) => self.check_store(pointer),
            Op::Unary(UnOp::FloatToInt, float) => self.check_conversion(float),
            Op::Binary(op, Type::Int, left, right) => self.check_arithmetic(op, left, right),
            _ => {}
        }
        op.each_operand_mut(|operand| *operand = self.value(*operand));
        self.emit_with_new_slot(op)
    }

    fn copy_call(&mut self, inst: Value, callee: Callee, args: List, ty: Option<Type>) -> Value {
        let old_args = self.old.args(args);
        let mut args = Vec::new();
        for &arg in old_args {
            args.push(self.value(arg));
            if matches!(callee, Callee::Func(_)) && self.is_pointer(arg) {
                args.extend(self.shadow_arguments(arg));
            }
        }
        let function = match callee {
            Callee::Func(_) => None,
            Callee::Import(import) => Library::linked_as(self.module.imports[import].name),
        };
        match function {
            Some(Library::PutArray | Library::PutFArray) => {
                self.check_elements_printed(old_args[1], args[0]);
            }
            Some(Library::PutString) => {
                let (string, precision) = (args[0], args[3]);
                let count = self.call(self.checks.string_extent, &[precision, string]);
                self.check_elements_printed(old_args[0], count);
            }
            _ => {}
        }
        let result = self.new.call(callee, &args, ty, self.span);
        if let Some(Library::GetArray | Library::GetFArray | Library::GetString) = function {
            self.check_elements_read(old_args[0]);
        }
        if let Callee::Func(func) = callee
            && self.facts.used.contains(inst)
        {
            self.check_result(func);
        }
        result
    }

    fn set_flag(&mut self, slot: Slot, is_set: bool) {
        if let Some(flag) = self.flags[slot] {
            self.store(Place::Slot(flag), i32::from(is_set));
        }
    }

    fn check_flag(&mut self, slot: Slot) {
        if let Some(flag) = self.flags[slot] {
            let is_set = self.load(Place::Slot(flag));
            let unset = self.compare(is_set, Relation::Eq, 0);
            self.forbid(unset, Check::Unset(Named::of(&self.old.slots[slot])), &[]);
        }
    }

    /// Comes after a call whose result is used.
    fn check_result(&mut self, callee: Func) {
        if let Some(end) = self.survey[callee].falls_off {
            let fell_off = self.load(Place::Global(self.checks.fell_off));
            let name = self.module.functions[callee].name;
            self.forbid(fell_off, Check::NoResult { name, end }, &[]);
        }
    }

    fn check_conversion(&mut self, float: Value) {
        let float = self.value(float);
        let least = i32::MIN as f32;
        for (relation, bound) in [(Relation::Ge, least), (Relation::Lt, -least)] {
            let bound = self.new.constant(Const::Float(bound));
            // A NaN is on neither side.
            let inside = self.new.compare(relation, Type::Float, float, bound, self.span);
            let outside = self.compare(inside, Relation::Eq, 0);
            self.forbid(outside, Check::Conversion, &[float]);
        }
    }

    fn check_arithmetic(&mut self, op: BinOp, left: Value, right: Value) {
        let (left, right) = (self.value(left), self.value(right));
        let check = Check::Overflow(op);
        match op {
            BinOp::Div | BinOp::Rem => {
                let by_minus_one = self.compare(right, Relation::Eq, -1);
                self.when(by_minus_one, |copier| {
                    let is_least = copier.compare(left, Relation::Eq, i32::MIN);
                    copier.forbid(is_least, check, &[left, right]);
                });
            }
            // A sum overflowed if its sign differs from those of both its terms. The left
            // operand of a difference is the sum of the other two.
            BinOp::Add | BinOp::Sub if self.checks.overflow => {
                let result = self.binary(left, op, right);
                let (sum, term) = if op == BinOp::Add { (result, left) } else { (left, result) };
                let [first, second] = [term, right].map(|term| self.binary(sum, BinOp::Xor, term));
                let both = self.binary(first, BinOp::And, second);
                let overflows = self.compare(both, Relation::Lt, 0);
                self.forbid(overflows, check, &[left, right]);
            }
            // A product that wrapped does not divide back, unless the division wraps too.
            BinOp::Mul if self.checks.overflow => {
                let product = self.binary(left, op, right);
                self.when(right, |copier| {
                    let quotient = copier.binary(product, BinOp::Div, right);
                    let differs = copier.compare(quotient, Relation::Ne, left);
                    let by_minus_one = copier.compare(right, Relation::Eq, -1);
                    let is_least = copier.compare(left, Relation::Eq, i32::MIN);
                    let wraps_twice = copier.binary(by_minus_one, BinOp::And, is_least);
                    let overflows = copier.binary(differs, BinOp::Or, wraps_twice);
                    copier.forbid(overflows, check, &[left, right]);
                });
            }
            _ => {}
        }
    }

    /// The copy of an instruction that was already copied, or of a constant.
    pub fn value(&mut self, old: Value) -> Value {
        self.values[old].unwrap_or_else(|| self.emit_with_new_slot(self.old.ops[old]))
    }

    /// Emits `op`, with the copy of the slot that it names, if it names one.
    fn emit_with_new_slot(&mut self, mut op: Op) -> Value {
        if let Some(slot) = op.slot_mut() {
            *slot = self.slots[slot.as_u32() as usize];
        }
        self.new.emit(op, self.span)
    }

    fn is_pointer(&self, old: Value) -> bool {
        self.old.type_of(old).is_some_and(Type::is_pointer)
    }
}
