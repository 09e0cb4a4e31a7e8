//! IR to a function's first code, in one sweep. There is no survey, no tree and no search.
//!
//! It takes IR as a SysY front end usually leaves it: values are numbered in the order of the
//! layout, each is used once, and no store to a slot and no loop head stands between a value
//! and its use. It gives up on any other, which the full encoder then takes.

mod writer;

use cranelift_entity::EntityRef;

use super::encode::constant_divisor;
use super::frame::{HEADER_BYTES, POINTER_BYTES, SMALL_FRAME_BYTES, arrays, place_bytes};
use super::globals::Globals;
use super::object::{ADDRESS_WORDS, FIRST_TURNS, Object};
use super::shape::Node;
use crate::ir::{BinOp, Block, Callee, Const, Function, Op, Place, Relation};
use crate::ir::{Terminator, Type, UnOp, Value};
use crate::source::Span;
use writer::{Leaf, Writer};

/// What a block's label is until the block is encoded.
const PASSED: u32 = u32::MAX - 1;
const LOOP_HEAD: u32 = u32::MAX;

/// Keeps its buffers from one function to the next.
#[derive(Default)]
pub struct QuickEncoder {
    writer: Writer,
    /// Where each value so far is.
    leaves: Vec<Leaf>,
    /// The values before this one may have changed since, or may on a later turn of a loop.
    first_usable: usize,
    /// Where each block starts, and the words that are to hold that.
    labels: Vec<u32>,
    branches: Vec<u32>,
}

impl QuickEncoder {
    /// None for what only the full encoder handles, such as a large frame or Forth.
    pub fn encode(&mut self, function: &Function, globals: &Globals) -> Option<&Object> {
        if !function.inlines.is_empty() || !function.has_body() {
            return None;
        }
        // Forth's types are not taken.
        let is_forth = |ty: Type| matches!(ty, Type::Cell | Type::Double);
        if function.result.is_some_and(is_forth)
            || function.slots.values().any(|slot| is_forth(slot.ty))
        {
            return None;
        }
        self.writer.start(function)?;
        self.leaves.clear();
        self.branches.clear();
        self.find_loop_heads(function)?;
        self.count(function.span);
        for (slot, array) in arrays(function) {
            let frame = &self.writer.object.frame;
            let whole = Leaf::array(Node::LocalArray, [frame.slots[slot], array.length()]);
            let pointer = frame.array_pointer(slot, array);
            self.writer.statement(&[whole], &[Node::SetPointer], &[pointer]);
        }
        for (index, &block) in function.layout.iter().enumerate() {
            let label = std::mem::replace(&mut self.labels[block.index()], self.writer.position());
            if label == LOOP_HEAD {
                self.count(function.blocks[block].span);
            }
            self.block(function, globals, block, function.layout.get(index + 1).copied())?;
            self.writer.mark_target();
        }
        let object = self.writer.finish()?;
        for &at in &self.branches {
            let word = &mut object.words[at as usize];
            *word = *self.labels.get(*word as usize)?;
        }
        (object.frame.extent <= SMALL_FRAME_BYTES).then_some(object)
    }

    /// `next` is the block that control would fall into.
    #[inline(always)]
    fn block(
        &mut self,
        function: &Function,
        globals: &Globals,
        block: Block,
        next: Option<Block>,
    ) -> Option<()> {
        let (last, terminator) =
            (function.insts(block).last().copied(), function.terminator(block));
        // A comparison just before a branch becomes part of it.
        let comparison = match terminator {
            Terminator::Branch(test, ..) if last == Some(test) => match function.ops[test] {
                Op::Compare(relation, ty, left, right) => Some((relation, ty, left, right)),
                _ => None,
            },
            _ => None,
        };
        let end = last.max(terminator.operand()).map_or(0, |last| last.index() + 1);
        // Between the block's instructions, only constants may be numbered.
        let mut insts = function.insts(block).iter();
        for value in (self.leaves.len()..end - usize::from(comparison.is_some())).map(Value::new) {
            if !function.ops[value].is_constant() && insts.next() != Some(&value) {
                return None;
            }
            let leaf = self.operation(function, globals, value)?;
            self.leaves.push(leaf);
        }
        if insts.len() != usize::from(comparison.is_some()) {
            return None;
        }
        match (terminator, comparison) {
            (Terminator::Branch(_, yes, no), Some((relation, ty, left, right))) => {
                self.leaves.push(Leaf::NONE);
                let inputs = [self.take(left), self.take(right)];
                self.branch(relation, ty, inputs, [yes, no], next);
            }
            (Terminator::Branch(test, yes, no), None) => {
                let inputs = [self.take(test), Leaf::number(Const::Int(0))];
                self.branch(Relation::Ne, Type::Int, inputs, [yes, no], next);
            }
            (Terminator::Jump(target), _) => self.jump(target, next),
            (Terminator::Return(value), _) => {
                let zero = function.result.map(|ty| Leaf::number(Const::zero(ty)));
                match value.map(|value| self.take(value)).or(zero) {
                    Some(result) => self.writer.statement(&[result], &[Node::Return], &[]),
                    None => self.writer.statement(&[], &[Node::Exit], &[]),
                }
            }
            (Terminator::Unreachable, _) => return None,
        }
        Some(())
    }

    /// Encodes an instruction or a constant, and says where its result is.
    #[inline(always)]
    fn operation(&mut self, function: &Function, globals: &Globals, value: Value) -> Option<Leaf> {
        let frame = &self.writer.object.frame;
        Some(match function.ops[value] {
            Op::Const(number @ (Const::Int(_) | Const::Float(_))) => Leaf::number(number),
            Op::Text(text) => Leaf::new(Node::IntConst, text.as_u32()),
            Op::GlobalArray(_, global) => Leaf::array(Node::GlobalArray, globals.find(global)?),
            Op::LocalArray(slot) => {
                Leaf::new(Node::Pointer, frame.array_pointer(slot, &function.slots[slot]))
            }
            Op::Load(ty, Place::Slot(slot)) => Leaf::new(Node::in_frame(ty), frame.slots[slot]),
            Op::Load(ty, Place::Global(global)) => {
                let node = if ty == Type::Float { Node::FloatGlobal } else { Node::IntGlobal };
                self.writer.value(ty, &[], &[node], &globals.find(global)?[..1])
            }
            Op::Load(ty, Place::Element(pointer)) => {
                let node = if ty == Type::Float { Node::LoadFloat } else { Node::LoadInt };
                let pointer = self.take(pointer);
                let loaded = self.writer.value(ty, &[pointer], &[node], &[]);
                self.writer.blame(function.span_of(value));
                loaded
            }
            Op::Element { ty, base, index, stride } => {
                let inputs = [self.take(base), self.take(index)];
                match stride {
                    1 => self.writer.value(ty, &inputs, &[Node::Element], &[]),
                    _ => self.writer.value(ty, &inputs, &[Node::Row], &[stride]),
                }
            }
            Op::Unary(op @ (UnOp::Negate | UnOp::IntToFloat | UnOp::FloatToInt), operand) => {
                let operand = self.take(operand);
                self.writer.value(op.types().1, &[operand], &[Node::unary(op)], &[])
            }
            Op::Binary(op, ty, left, right) => {
                let inputs = [self.take(left), self.take(right)];
                self.binary(op, ty, inputs, function.span_of(value))
            }
            Op::Compare(relation, _, left, right) => {
                let inputs = [self.take(left), self.take(right)];
                self.writer.value(Type::Int, &inputs, &[Node::compare(relation)], &[])
            }
            Op::Call { result: Some(Type::Cell | Type::Double), .. } => return None,
            Op::Call { callee, args, result } => {
                let result = self.call(callee, function.args(args), result)?;
                self.writer.blame(function.span_of(value));
                result
            }
            _ => self.store(function, globals, value).map(|()| Leaf::NONE)?,
        })
    }

    /// Encodes an instruction that has no result.
    #[inline(always)]
    fn store(&mut self, function: &Function, globals: &Globals, value: Value) -> Option<()> {
        let place = |this: &Self, slot| this.writer.object.frame.slots[slot];
        let (stored, node, place) = match function.ops[value] {
            Op::Store(Place::Slot(slot), stored) => {
                let stored = self.take(stored);
                self.first_usable = value.index();
                (stored, Node::Set, place(self, slot))
            }
            Op::Store(Place::Global(global), stored) => {
                (self.take(stored), Node::SetGlobal, globals.find(global)?[0])
            }
            Op::Store(Place::Element(pointer), stored) => {
                let inputs = [self.take(pointer), self.take(stored)];
                self.writer.statement(&inputs, &[Node::Store], &[]);
                self.writer.blame(function.span_of(value));
                return Some(());
            }
            Op::Init { array, index, value: stored } => {
                (self.take(stored), Node::Set, place(self, array) + 4 * index)
            }
            Op::Zero(array) => {
                let whole = [place(self, array), function.slots[array].length()];
                self.writer.statement(&[], &[Node::Zero], &whole);
                return Some(());
            }
            Op::Unset(slot) if function.slots[slot].is_array() => return Some(()),
            Op::Unset(slot) => {
                self.first_usable = value.index();
                (Leaf::number(Const::zero(function.slots[slot].ty)), Node::Set, place(self, slot))
            }
            _ => return None,
        };
        self.writer.statement(&[stored], &[node], &[place]);
        Some(())
    }

    #[inline(always)]
    fn binary(&mut self, mut op: BinOp, ty: Type, mut inputs: [Leaf; 2], span: Span) -> Leaf {
        let [left, right] = inputs;
        match (op, right.node, right.words[0].cast_signed()) {
            (BinOp::Sub, Node::IntConst, int) => {
                (op, inputs[1]) = (BinOp::Add, Leaf::number(Const::Int(int.wrapping_neg())));
            }
            (BinOp::Div | BinOp::Rem, Node::IntConst, divisor @ 2..) => {
                let (divisor, words, count) = constant_divisor(divisor as u32);
                let nodes = [divisor, Node::binary(op)];
                return match count {
                    2 => self.writer.value(ty, &[left], &nodes, &words[..2]),
                    _ => self.writer.value(ty, &[left], &nodes, &words),
                };
            }
            // Handlers take a constant on the right, and the last result on the left.
            (BinOp::Add | BinOp::Mul, ..) if left.is_constant() || self.writer.is_last(right) => {
                inputs = [right, left];
            }
            _ => {}
        }
        let result = self.writer.value(ty, &inputs, &[Node::binary(op)], &[]);
        if op.is_division() && ty != Type::Float {
            self.writer.blame(span);
        }
        result
    }

    fn call(&mut self, callee: Callee, args: &[Value], result: Option<Type>) -> Option<Leaf> {
        let size = self.writer.object.frame.size;
        let bytes =
            |arg: Leaf| place_bytes(arg.is_pointer() || matches!(callee, Callee::Import(_)));
        let (mut end, mut pointers) = (size + HEADER_BYTES, 0);
        for (index, &arg) in (0..).zip(args) {
            let arg = *self.leaves.get(arg.index())?;
            end = Some(end + bytes(arg)).filter(|&end| end < SMALL_FRAME_BYTES)?;
            pointers |= u32::from(arg.is_pointer()).unbounded_shl(index);
        }
        let extent = &mut self.writer.object.frame.extent;
        *extent = (end + POINTER_BYTES).max(*extent);
        // The last argument may join the last instruction.
        for &arg in args.iter().rev() {
            let arg = self.take(arg);
            end -= bytes(arg);
            let node = if arg.is_pointer() { Node::SetPointer } else { Node::Set };
            self.writer.statement(&[arg], &[node], &[end]);
        }
        let leaf = self.writer.temporary(result.unwrap_or(Type::Int));
        match callee {
            Callee::Func(func) => {
                self.writer.statement(&[], &[Node::Call], &[func.as_u32(), 0, size, leaf.words[0]]);
            }
            Callee::Import(import) => {
                let operands = [import.as_u32(), args.len() as u32, pointers, size, leaf.words[0]];
                self.writer.statement(&[], &[Node::Host], &operands);
            }
        }
        Some(leaf)
    }

    fn branch(
        &mut self,
        relation: Relation,
        ty: Type,
        inputs: [Leaf; 2],
        [yes, no]: [Block; 2],
        next: Option<Block>,
    ) {
        let (relation, node, target, otherwise) = match ty {
            _ if Some(yes) != next => (relation, Node::Branch, yes, no),
            Type::Float => (relation, Node::BranchUnless, no, yes),
            _ => (relation.negated(), Node::Branch, no, yes),
        };
        self.writer.statement(&inputs, &[Node::compare(relation), node], &[target.as_u32(), 0]);
        self.branches.push(self.writer.position() - ADDRESS_WORDS);
        self.jump(otherwise, next);
    }

    #[inline]
    fn jump(&mut self, target: Block, next: Option<Block>) {
        if Some(target) != next {
            self.writer.statement(&[], &[Node::Jump], &[target.as_u32(), 0]);
            self.branches.push(self.writer.position() - ADDRESS_WORDS);
        }
    }

    /// Where a value is, for its one use. No handler takes what this gives for a second use,
    /// or for one that is too late.
    #[inline(always)]
    fn take(&mut self, value: Value) -> Leaf {
        match self.leaves.get_mut(value.index()) {
            Some(leaf) if leaf.never_changes() => *leaf,
            Some(leaf) if value.index() >= self.first_usable => std::mem::replace(leaf, Leaf::NONE),
            _ => Leaf::NONE,
        }
    }

    fn count(&mut self, span: Span) {
        self.writer.statement(&[], &[Node::Count], &[FIRST_TURNS, 0]);
        self.writer.blame(span);
        self.first_usable = self.leaves.len();
    }

    /// Marks the blocks that a branch leads back to.
    fn find_loop_heads(&mut self, function: &Function) -> Option<()> {
        self.labels.clear();
        self.labels.resize(function.blocks.len(), 0);
        for &block in &function.layout {
            self.labels[block.index()] = PASSED;
            for target in function.terminator(block).successors() {
                let label = self.labels.get_mut(target.index())?;
                *label = if *label >= PASSED { LOOP_HEAD } else { *label };
            }
        }
        Some(())
    }
}
