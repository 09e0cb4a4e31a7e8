//! Encodes one instruction of the IR: a value becomes a tree, and an effect a statement.

use cranelift_entity::EntityRef;

use super::Encoder;
use super::tree::{Tree, TreeKind};
use crate::ir::{Const, Function, Module, Op, Place, Type, Value, Width};
use crate::threaded::assembly::Operand;
use crate::threaded::shape::{Node, Shape};

impl Encoder {
    pub(super) fn instruction(&mut self, module: &Module, function: &Function, value: Value) {
        let tree = match function.ops[value] {
            Op::Load(ty, Place::Slot(slot)) if self.survey.written[slot.index()] => {
                self.in_frame(ty, self.assembly.frame.slots[slot])
            }
            Op::Load(_, Place::Slot(_)) => {
                self.open_uses += self.survey.values[value.index()].uses_in_block();
                return;
            }
            Op::Load(ty, Place::Global(global)) => self.in_memory(ty, Operand::Global(global, 0)),
            Op::Load(ty, Place::Element(pointer)) => {
                let [pointer] = self.take(function, [pointer]);
                match self.fixed_element(module, function, pointer) {
                    Some(place) => self.in_memory(ty, place),
                    None => self.load(Node::load(ty), ty, pointer, value),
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
                let operand = self.take(function, [operand]);
                self.operation(Node::unary(op), op.types().1, operand, None)
            }
            Op::Binary(op, ty, left, right) => self.binary(function, value, op, ty, [left, right]),
            Op::Compare(relation, _, left, right) => {
                let inputs = self.take(function, [left, right]).map(|input| self.decide(input));
                let data =
                    self.inherit_from(&inputs, Type::Int, TreeKind::Undecided(relation, inputs));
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
            Op::Peek(stack, depth) => {
                self.changeable_leaf(Node::PeekData.on(stack), Type::Cell, Operand::Reach(depth))
            }
            Op::Depth(stack) => {
                self.changeable_leaf(Node::DepthData.on(stack), Type::Cell, Operand::Dropped)
            }
            _ => return self.statement(module, function, value),
        };
        self.define(function, value, tree);
    }

    /// An instruction that changes something, and so cannot wait.
    fn statement(&mut self, module: &Module, function: &Function, value: Value) {
        match function.ops[value] {
            Op::Store(Place::Slot(slot), stored) => {
                let [stored] = self.take(function, [stored]);
                self.assign(slot, stored);
            }
            Op::Unset(slot) if function.slots[slot].is_array() => {}
            Op::Unset(slot) => {
                let zero = self.number(Const::zero(function.slots[slot].ty));
                self.assign(slot, zero);
            }
            Op::Store(Place::Global(global), stored) => {
                let [stored] = self.take(function, [stored]);
                self.store_at(Operand::Global(global, 0), stored);
            }
            Op::Store(Place::Element(pointer), stored) => {
                let [pointer, stored] = self.take(function, [pointer, stored]);
                match self.fixed_element(module, function, pointer) {
                    Some(place) => self.store_at(place, stored),
                    None => self.store(pointer, stored, value),
                }
            }
            Op::Init { array, index, value: stored } => {
                let [stored] = self.take(function, [stored]);
                let place = self.assembly.frame.slots[array] + 4 * index;
                self.store_at(Operand::Number(place), stored);
            }
            Op::Zero(array) => {
                let offset = self.assembly.frame.slots[array];
                let whole = Operand::LocalArray { offset, length: function.slots[array].length() };
                self.effect(Node::Zero, [], &[whole], None);
            }
            Op::Call { callee, args, result } => {
                self.call(function, value, callee, function.args(args), result);
            }
            Op::Execute(token) => {
                let token = self.take(function, [token]);
                let operands = [Operand::FrameSize, Operand::Number(self.assembly.frame.scratch)];
                self.effect(Node::Execute, token, &operands, Some(value));
                self.accumulators = Default::default();
            }
            Op::Deepen(counter) => {
                let counter = Operand::Number(self.assembly.frame.slots[counter]);
                self.effect(Node::Deepen, [], &[counter], Some(value));
                self.forget(Type::Int);
            }
            Op::Put(width, address, cell) => {
                let inputs = self.take(function, [address, cell]);
                let node = by_width(width, [Node::PutByte, Node::PutLong, Node::PutCell]);
                self.effect(node, inputs, &[], Some(value));
            }
            Op::Poke(stack, depth, cell) => {
                let (cell, node) = (self.take(function, [cell]), Node::PokeData.on(stack));
                self.effect(node, cell, &[Operand::Reach(depth)], None);
            }
            Op::Require(stack, cells) => {
                self.cut_checks_before(u32::MAX);
                let node = Node::RequireData.on(stack);
                self.emit_plain(Shape::of(node), &[Operand::Word(cells)], Some(value));
            }
            Op::Shift(stack, by) => {
                let node = match by {
                    0 => return,
                    1.. => Node::GrowData.on(stack),
                    _ => Node::ShrinkData.on(stack),
                };
                self.effect(node, [], &[Operand::Word(by.unsigned_abs())], Some(value));
            }
            _ => self.failure = Some("a constant or a phi stands in a block"),
        }
    }

    /// The place of the slot that `value` loads, if nothing ever writes that slot.
    pub(super) fn unchanging_slot(&self, function: &Function, value: Value) -> Option<u32> {
        let Op::Load(_, Place::Slot(slot)) = function.ops[value] else { return None };
        if self.survey.written[slot.index()] { None } else { Some(self.assembly.frame.slots[slot]) }
    }

    fn operation<const N: usize>(
        &mut self,
        node: Node,
        ty: Type,
        mut inputs: [Tree; N],
        site: Option<Value>,
    ) -> Tree {
        self.fit_before(&mut inputs, Shape::of(node).then(Node::setting(ty)));
        self.node_over(node, ty, &inputs, site)
    }

    fn load(&mut self, node: Node, ty: Type, address: Tree, site: Value) -> Tree {
        let tree = self.operation(node, ty, [address], Some(site));
        self.trees[tree].reads_memory = true;
        tree
    }

    /// A leaf that a store or a call may change.
    fn changeable_leaf(&mut self, node: Node, ty: Type, operand: Operand) -> Tree {
        let tree = self.leaf(node, ty, TreeKind::Leaf(operand));
        self.trees[tree].reads_memory = true;
        tree
    }

    /// A global, or an element whose place is fixed.
    fn in_memory(&mut self, ty: Type, place: Operand) -> Tree {
        let node =
            if let Operand::Global(..) = place { Node::global(ty) } else { Node::in_frame(ty) };
        self.changeable_leaf(node, ty, place)
    }

    /// Where a pointer points, if that is a constant index inside a named array.
    fn fixed_element(
        &self,
        module: &Module,
        function: &Function,
        pointer: Tree,
    ) -> Option<Operand> {
        let TreeKind::Inner { inputs, .. } = self.trees[pointer].form else { return None };
        let (&[array, index], 1) = (inputs.as_slice(), self.trees[pointer].stride) else {
            return None;
        };
        let (TreeKind::Leaf(array), TreeKind::Leaf(Operand::Word(index))) =
            (self.trees[array].form, self.trees[index].form)
        else {
            return None;
        };
        match array {
            Operand::GlobalArray(global) if index < module.globals[global].variable.length() => {
                Some(Operand::Global(global, index))
            }
            Operand::Pointer(pointer)
                if let Some(slot) = self.temporaries.array_before(pointer)
                    && index < function.slots[slot].length() =>
            {
                Some(Operand::Number(self.assembly.frame.slots[slot] + 4 * index))
            }
            _ => None,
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
