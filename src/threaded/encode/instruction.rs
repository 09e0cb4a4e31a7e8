//! Encodes one instruction of the IR: a value becomes a tree, and an effect a statement.

use cranelift_entity::EntityRef;

use super::Encoder;
use super::survey::Home;
use super::tree::{Form, Tree, frame_node, frame_operand, set_node};
use crate::ir::{BinOp, Callee, Const, Function, Module, Op, Place, Slot, Stack, Type};
use crate::ir::{UnOp, Value, Width};
use crate::threaded::assembly::{Operand, host_argument, parameters};
use crate::threaded::interpreter::Opcode;
use crate::threaded::shape::{Node, Shape};

impl Encoder {
    #[inline]
    pub(super) fn instruction(&mut self, module: &Module, function: &Function, value: Value) {
        let side = |stack, data, returns| if stack == Stack::Data { data } else { returns };
        let tree = match function.ops[value] {
            Op::Load(ty, Place::Slot(slot)) if self.survey.written[slot.index()] => {
                self.in_frame(ty, self.assembly.frame.slots[slot])
            }
            Op::Load(_, Place::Slot(_)) => {
                let facts = self.survey.values[value.index()];
                return self.open_uses += if facts.escapes { 0 } else { facts.uses };
            }
            Op::Load(ty, Place::Global(global)) => self.in_memory(ty, Operand::Global(global, 0)),
            Op::Load(ty, Place::Element(pointer)) => {
                let [pointer] = self.take(function, [pointer]);
                match self.fixed_element(module, function, pointer) {
                    Some(place) => self.in_memory(ty, place),
                    None if ty == Type::Float => self.load(Node::LoadFloat, ty, pointer, value),
                    None => self.load(Node::LoadInt, ty, pointer, value),
                }
            }
            Op::Element { ty, base, index, stride } => {
                let [base, index] = self.take(function, [base, index]);
                let node = if stride == 1 { Node::Element } else { Node::Row };
                let tree = self.operation(node, ty, [base, index], None);
                self.trees[tree].stride = stride;
                tree
            }
            Op::Unary(op, operand) => {
                let node = match op {
                    UnOp::Negate => Node::Negate,
                    UnOp::IntToFloat => Node::ToFloat,
                    UnOp::FloatToInt => Node::ToInt,
                    UnOp::Flag => Node::Flag,
                };
                let operand = self.take(function, [operand]);
                self.operation(node, op.types().1, operand, None)
            }
            Op::Binary(op, ty, left, right) => self.binary(function, value, op, ty, [left, right]),
            Op::Compare(relation, _, left, right) => {
                let inputs = self.take(function, [left, right]).map(|input| self.decide(input));
                let data = self.above(&inputs, Type::Int, Form::Undecided(relation, inputs));
                self.trees.push(data)
            }
            Op::Select(ty, test, yes, no) => {
                let inputs = self.take(function, [test, yes, no]);
                self.select(ty, inputs)
            }
            Op::Fetch(width, address) => {
                let [address] = self.take(function, [address]);
                let node = by_width(width, [Node::FetchByte, Node::FetchLong, Node::FetchCell]);
                self.load(node, Type::Cell, address, value)
            }
            Op::Peek(stack, depth) => self
                .stack_leaf(side(stack, Node::PeekData, Node::PeekReturn), Operand::Reach(depth)),
            Op::Depth(stack) => {
                self.stack_leaf(side(stack, Node::DepthData, Node::DepthReturn), Operand::Dropped)
            }

            Op::Store(Place::Slot(slot), stored) => {
                let [stored] = self.take(function, [stored]);
                return self.assign(slot, stored);
            }
            Op::Unset(slot) if function.slots[slot].is_array() => return,
            Op::Unset(slot) => {
                let zero = self.number(Const::zero(function.slots[slot].ty));
                return self.assign(slot, zero);
            }
            Op::Store(Place::Global(global), stored) => {
                let [stored] = self.take(function, [stored]);
                return self.store_at(Operand::Global(global, 0), stored);
            }
            Op::Store(Place::Element(pointer), stored) => {
                let [pointer, stored] = self.take(function, [pointer, stored]);
                return match self.fixed_element(module, function, pointer) {
                    Some(place) => self.store_at(place, stored),
                    None => self.store(pointer, stored, value),
                };
            }
            Op::Init { array, index, value: stored } => {
                let [stored] = self.take(function, [stored]);
                return self.store_at(
                    Operand::Number(self.assembly.frame.slots[array] + 4 * index),
                    stored,
                );
            }
            Op::Zero(array) => {
                let (offset, length) =
                    (self.assembly.frame.slots[array], function.slots[array].length());
                return self.effect(
                    Node::Zero,
                    [],
                    &[Operand::LocalArray { offset, length }],
                    None,
                );
            }
            Op::Call { callee, args, result } => {
                return self.call(module, function, value, callee, function.args(args), result);
            }
            Op::Execute(token) => {
                let token = self.take(function, [token]);
                let operands = [Operand::FrameSize, Operand::Number(self.assembly.frame.scratch)];
                self.effect(Node::Execute, token, &operands, Some(value));
                return self.accumulators = Default::default();
            }
            Op::Deepen(counter) => {
                let counter = Operand::Number(self.assembly.frame.slots[counter]);
                self.effect(Node::Deepen, [], &[counter], Some(value));
                return self.forget(Type::Int);
            }
            Op::Put(width, address, cell) => {
                let inputs = self.take(function, [address, cell]);
                let node = by_width(width, [Node::PutByte, Node::PutLong, Node::PutCell]);
                return self.effect(node, inputs, &[], Some(value));
            }
            Op::Poke(stack, depth, cell) => {
                let (cell, node) =
                    (self.take(function, [cell]), side(stack, Node::PokeData, Node::PokeReturn));
                return self.effect(node, cell, &[Operand::Reach(depth)], None);
            }
            Op::Require(stack, cells) => {
                self.cut_checks_before(u32::MAX);
                let node = side(stack, Node::RequireData, Node::RequireReturn);
                return self.bare(Shape::of(node), &[Operand::Word(cells)], Some(Some(value)));
            }
            Op::Shift(stack, by) => {
                let node = match by {
                    0 => return,
                    1.. => side(stack, Node::GrowData, Node::GrowReturn),
                    _ => side(stack, Node::ShrinkData, Node::ShrinkReturn),
                };
                return self.effect(node, [], &[Operand::Word(by.unsigned_abs())], Some(value));
            }
            Op::Const(_) | Op::GlobalArray(..) | Op::LocalArray(_) | Op::Text(_) | Op::Phi(..) => {
                return self.failure = Some("a constant or a phi stands in a block");
            }
        };
        self.define(function, value, tree);
    }

    /// The place of the slot that `value` loads, if nothing ever writes that slot.
    #[inline]
    pub(super) fn unchanging_slot(&self, function: &Function, value: Value) -> Option<u32> {
        let Op::Load(_, Place::Slot(slot)) = function.ops[value] else { return None };
        (!self.survey.written[slot.index()]).then(|| self.assembly.frame.slots[slot])
    }

    #[inline]
    fn operation<const N: usize>(
        &mut self,
        node: Node,
        ty: Type,
        mut inputs: [Tree; N],
        site: Option<Value>,
    ) -> Tree {
        self.fit_before(&mut inputs, Shape::of(node).then(set_node(ty)));
        self.inner(node, ty, &inputs, site)
    }

    fn load(&mut self, node: Node, ty: Type, address: Tree, site: Value) -> Tree {
        let tree = self.operation(node, ty, [address], Some(site));
        self.trees[tree].reads_memory = true;
        tree
    }

    fn stack_leaf(&mut self, node: Node, operand: Operand) -> Tree {
        let tree = self.leaf(node, Type::Cell, Form::Leaf(operand));
        self.trees[tree].reads_memory = true;
        tree
    }

    /// A global, or an element whose place is fixed.
    #[inline]
    fn in_memory(&mut self, ty: Type, place: Operand) -> Tree {
        let node = match (place, ty) {
            (Operand::Global(..), Type::Float) => Node::FloatGlobal,
            (Operand::Global(..), _) => Node::IntGlobal,
            _ => frame_node(ty),
        };
        let tree = self.leaf(node, ty, Form::Leaf(place));
        self.trees[tree].reads_memory = true;
        tree
    }

    /// Where a pointer points, if that is a constant index inside a named array.
    #[inline]
    fn fixed_element(
        &self,
        module: &Module,
        function: &Function,
        pointer: Tree,
    ) -> Option<Operand> {
        let Form::Inner { inputs, .. } = self.trees[pointer].form else { return None };
        let (&[array, index], 1) = (inputs.as_slice(), self.trees[pointer].stride) else {
            return None;
        };
        let (Form::Leaf(array), Form::Leaf(Operand::Word(index))) =
            (self.trees[array].form, self.trees[index].form)
        else {
            return None;
        };
        match array {
            Operand::GlobalArray(global) => (index < module.globals[global].variable.length())
                .then_some(Operand::Global(global, index)),
            Operand::Pointer(pointer) => {
                let slot = self.temporaries.array_before(pointer)?;
                (index < function.slots[slot].length())
                    .then(|| Operand::Number(self.assembly.frame.slots[slot] + 4 * index))
            }
            _ => None,
        }
    }

    #[inline]
    fn binary(
        &mut self,
        function: &Function,
        value: Value,
        mut op: BinOp,
        ty: Type,
        [left, right]: [Value; 2],
    ) -> Tree {
        let mut site = (op.is_division() && ty != Type::Float).then_some(value);
        let mut inputs = self.take(function, [left, right]);
        self.decide(inputs[0]);
        match (op, function.as_const(right)) {
            (BinOp::Sub, Some(Const::Int(number))) => {
                (op, inputs[1]) = (BinOp::Add, self.number(Const::Int(number.wrapping_neg())));
            }
            (BinOp::Sub, Some(Const::Cell(number))) => {
                (op, inputs[1]) = (BinOp::Add, self.number(Const::Cell(number.wrapping_neg())));
            }
            (BinOp::Div | BinOp::Rem, Some(Const::Int(divisor @ 2..))) => {
                let (mut node, form) = constant_divisor(divisor as u32);
                if (op, node) == (BinOp::Rem, Node::Reciprocal)
                    && divisor >= LEAST_MODULUS
                    && is_plain_sum(function, left)
                {
                    node = Node::Modulus;
                }
                (site, inputs[1]) = (None, self.leaf(node, ty, form));
            }
            _ => {}
        }
        // Handlers take the accumulator on the left.
        if op.is_commutative()
            && self.is_in_accumulator(inputs[1])
            && !self.is_in_accumulator(inputs[0])
        {
            inputs.swap(0, 1);
        }
        let rest = Shape::of(Node::binary(op)).then(Node::Set);
        self.fit(&mut inputs, op.is_commutative(), |[a, b], _| a.and(b).and(rest));
        self.inner(Node::binary(op), ty, &inputs, site)
    }

    fn select(&mut self, ty: Type, [test, yes, no]: [Tree; 3]) -> Tree {
        let (mut relation, [mut left, mut right]) = self.as_comparison(test);
        if self.trees[left].ty != Type::Int && self.trees[left].ty != ty {
            self.decide(test);
            (relation, [left, right]) = self.as_comparison(test);
        }
        let mut inputs = [left, right, self.decide(yes), self.decide(no)];
        let node = |swapped| Node::compare(if swapped { relation.swapped() } else { relation });
        let swapped = self.fit(&mut inputs, true, |[a, b, yes, no], swapped| {
            a.and(b).then(node(swapped)).and(yes).and(no).then(Node::Select).then(Node::Set)
        });
        let test = self.inner(node(swapped), Type::Int, &inputs[..2], None);
        self.inner(Node::Select, ty, &[test, inputs[2], inputs[3]], None)
    }

    #[inline]
    fn assign(&mut self, slot: Slot, stored: Tree) {
        let target = frame_operand(self.trees[stored].ty, self.assembly.frame.slots[slot]);
        self.cut_waiting(|this, tree| this.reads(tree, target));
        self.set(stored, target);
    }

    #[inline]
    fn effect<const N: usize>(
        &mut self,
        node: Node,
        mut inputs: [Tree; N],
        operands: &[Operand],
        site: Option<Value>,
    ) {
        self.cut_before_effect();
        self.fit_before(&mut inputs, Shape::of(node));
        self.emit(&inputs, Shape::of(node), operands, site.map(Some));
    }

    /// Stores to a global, or to an element whose place is fixed.
    fn store_at(&mut self, place: Operand, stored: Tree) {
        if let Operand::Global(..) = place {
            return self.effect(Node::SetGlobal, [stored], &[place], None);
        }
        self.cut_before_effect();
        self.set(stored, place);
        self.forget(self.trees[stored].ty);
    }

    fn store(&mut self, pointer: Tree, stored: Tree, site: Value) {
        self.cut_before_effect();
        if !self.update(pointer, stored) {
            self.effect(Node::Store, [pointer, stored], &[], Some(site));
        }
    }

    /// Emits `a[i] = a[i] + e` with one check, if that is what this store is.
    fn update(&mut self, pointer: Tree, stored: Tree) -> bool {
        let Form::Inner { inputs, site } = self.trees[stored].form else { return false };
        let (&[left, right], None) = (inputs.as_slice(), site.expand()) else { return false };
        let (node, ty) = (self.trees[stored].shape.last(), self.trees[stored].ty);
        let commutes = matches!(node, Node::Add | Node::Mul) && self.trees[left].first_check == 0;
        let (old, change) = if commutes { (right, left) } else { (left, right) };
        let Form::Inner { inputs: from, site } = self.trees[old].form else { return false };
        let rest = Shape::of(node).then(Node::Store);
        let shape = self.trees[pointer].shape.then(Node::Reload).and(self.trees[change].shape);
        let applies = self.trees[pointer].first_check == 0
            && self.same(from.as_slice()[0], pointer)
            && matches!(self.trees[old].shape.last(), Node::LoadInt | Node::LoadFloat)
            && Opcode::find(shape.and(rest)).is_some();
        if applies {
            let reload = self.inner(Node::Reload, ty, &[], site.expand());
            self.emit(&[pointer, reload, change], rest, &[], None);
        }
        applies
    }

    fn call(
        &mut self,
        module: &Module,
        function: &Function,
        value: Value,
        callee: Callee,
        args: &[Value],
        result: Option<Type>,
    ) {
        self.keep_checks_in_order(args);
        let mut passed = std::mem::take(&mut self.passed);
        for (index, &arg) in (0..).zip(args) {
            passed.push((self.take_one(function, arg), host_argument(index)));
        }
        let is_pointer = |this: &Self, tree: Tree| this.trees[tree].ty.is_pointer();
        let (node, target) = match callee {
            Callee::Func(func) => {
                let places = parameters(&module.functions[func]);
                passed.iter_mut().zip(places).for_each(|(arg, (offset, _))| arg.1 = offset);
                (Node::Call, Operand::Callee(func))
            }
            Callee::Import(import) => {
                let pointers = passed
                    .iter()
                    .rfold(0, |bits, arg| bits << 1 | u16::from(is_pointer(self, arg.0)));
                (Node::Host, Operand::Host { import, count: args.len() as u32, pointers })
            }
        };
        self.cut_before_effect();
        // The argument computed last goes first, straight into its place.
        let last = passed.iter().rposition(|arg| matches!(self.trees[arg.0].form, Form::Spent(_)));
        passed[..last.map_or(0, |last| last + 1)].rotate_right(usize::from(last.is_some()));
        for (tree, offset) in passed.drain(..) {
            self.temporaries.note_argument(offset);
            let place = if is_pointer(self, tree) {
                Operand::PointerArgument(offset)
            } else {
                Operand::NumberArgument(offset)
            };
            self.set(tree, place);
        }
        self.passed = passed;

        let facts = self.survey.values[value.index()];
        let result = result.filter(|_| facts.uses > 0);
        let place = result.map_or(self.assembly.frame.scratch, |ty| self.home(function, value, ty));
        self.bare(Shape::of(node), &[target, Operand::Number(place)], Some(Some(value)));
        self.accumulators = Default::default();
        let Some(ty) = result else { return };
        self.note_result(ty, Operand::Number(place));
        if !facts.escapes {
            self.open_uses += facts.uses;
        }
        if facts.uses == 1 && !facts.escapes {
            self.survey.values[value.index()].home =
                Home::Waiting(self.leaf(frame_node(ty), ty, Form::Spent(place)));
        }
    }
}

fn by_width(width: Width, [byte, long, cell]: [Node; 3]) -> Node {
    match width {
        Width::Byte => byte,
        Width::Long => long,
        Width::Cell => cell,
    }
}

/// A sum taken modulo a smaller number than this is seldom a modular addition.
const LEAST_MODULUS: i32 = 1 << 12;

/// Whether a value is a sum with no product among its first terms.
fn is_plain_sum(function: &Function, value: Value) -> bool {
    let terms = |value| match function.ops[value] {
        Op::Binary(BinOp::Add | BinOp::Sub, _, a, b) => Some([a, b]),
        _ => None,
    };
    let is_product = |term| matches!(function.ops[term], Op::Binary(BinOp::Mul, ..));
    let is_plain = |term| !terms(term).unwrap_or([term; 2]).into_iter().any(is_product);
    matches!(function.ops[value], Op::Binary(BinOp::Add, _, a, b) if is_plain(a) && is_plain(b))
}

/// Division by a constant needs no check and no divide instruction (Granlund and Montgomery).
fn constant_divisor(divisor: u32) -> (Node, Form) {
    let bits = (divisor - 1).ilog2() + 1;
    if divisor.is_power_of_two() {
        return (Node::PowerOfTwo, Form::Words([divisor - 1, bits, 0], 2));
    }
    let multiplier = (1u64 << (31 + bits)) / u64::from(divisor) + 1;
    (Node::Reciprocal, Form::Words([divisor, multiplier as u32, 31 + bits], 3))
}
