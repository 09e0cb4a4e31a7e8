//! IR to threaded code in one sweep, for a function that will run only once. There is no
//! survey, no tree and no search.
//!
//! The IR must be as a SysY front end leaves it: values are numbered in the order of the
//! layout, each is used at most once, and no slot changes between a load and its use.

mod writer;

use cranelift_entity::EntityRef;

use super::encode::constant_divisor;
use super::frame::{HEADER_BYTES, POINTER_BYTES, SMALL_FRAME_BYTES, arrays, place_bytes};
use super::globals::Globals;
use super::object::{ADDRESS_WORDS, Object};
use super::shape::Node;
use crate::ir::{BinOp, Block, Callee, Const, Function, Op, Place, Relation};
use crate::ir::{Terminator, Type, Value};
use crate::source::Span;
use writer::{Leaf, Writer};

/// Keeps its buffers from one function to the next.
#[derive(Default)]
pub struct QuickEncoder {
    writer: Writer,
    /// Where each value so far is.
    leaves: Vec<Leaf>,
    /// Where each block starts, and the words that are to hold that.
    labels: Vec<u32>,
    branches: Vec<u32>,
}

impl QuickEncoder {
    /// None for what only the full encoder handles, such as a large frame or Forth.
    pub fn encode(&mut self, function: &Function, globals: &Globals) -> Option<&Object> {
        if function.shares_results {
            return None;
        }
        self.writer.start(function)?;
        self.leaves.clear();
        self.branches.clear();
        self.labels.resize(function.blocks.len(), 0);
        for (slot, array) in arrays(function) {
            let frame = &self.writer.object.frame;
            let whole = Leaf::array(Node::LocalArray, [frame.slots[slot], array.length()]);
            let pointer = frame.array_pointer(slot, array);
            self.writer.statement(&[whole], &[Node::SetPointer], &[pointer]);
        }
        for (index, &block) in function.layout.iter().enumerate() {
            self.labels[block.index()] = self.writer.position();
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
        for value in self.leaves.len()..end - usize::from(comparison.is_some()) {
            let leaf = self.operation(function, globals, Value::new(value))?;
            self.leaves.push(leaf);
        }
        match (terminator, comparison) {
            (Terminator::Branch(_, yes, no), Some((relation, ty, left, right))) => {
                self.leaves.push(Leaf::NONE);
                self.branch(relation, ty, [self.leaf(left), self.leaf(right)], [yes, no], next);
            }
            (Terminator::Branch(test, yes, no), None) => {
                let inputs = [self.leaf(test), Leaf::number(Const::Int(0))];
                self.branch(Relation::Ne, Type::Int, inputs, [yes, no], next);
            }
            (Terminator::Jump(target), _) => self.jump(target, next),
            (Terminator::Return(value), _) => {
                let zero = function.result.map(|ty| Leaf::number(Const::zero(ty)));
                match value.map(|value| self.leaf(value)).or(zero) {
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
                let loaded = self.writer.value(ty, &[self.leaf(pointer)], &[node], &[]);
                self.writer.blame(function.span_of(value));
                loaded
            }
            Op::Element { ty, base, index, stride } => {
                let inputs = [self.leaf(base), self.leaf(index)];
                match stride {
                    1 => self.writer.value(ty, &inputs, &[Node::Element], &[]),
                    _ => self.writer.value(ty, &inputs, &[Node::Row], &[stride]),
                }
            }
            Op::Unary(op, operand) => {
                self.writer.value(op.types().1, &[self.leaf(operand)], &[Node::unary(op)], &[])
            }
            Op::Binary(op, ty, left, right) => {
                self.binary(op, ty, [self.leaf(left), self.leaf(right)], function.span_of(value))
            }
            Op::Compare(relation, _, left, right) => {
                let inputs = [self.leaf(left), self.leaf(right)];
                self.writer.value(Type::Int, &inputs, &[Node::compare(relation)], &[])
            }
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
        let slots = &self.writer.object.frame.slots;
        let (stored, node, place) = match function.ops[value] {
            Op::Store(Place::Slot(slot), stored) => (self.leaf(stored), Node::Set, slots[slot]),
            Op::Store(Place::Global(global), stored) => {
                (self.leaf(stored), Node::SetGlobal, globals.find(global)?[0])
            }
            Op::Store(Place::Element(pointer), stored) => {
                let inputs = [self.leaf(pointer), self.leaf(stored)];
                self.writer.statement(&inputs, &[Node::Store], &[]);
                self.writer.blame(function.span_of(value));
                return Some(());
            }
            Op::Init { array, index, value: stored } => {
                (self.leaf(stored), Node::Set, slots[array] + 4 * index)
            }
            Op::Zero(array) => {
                let whole = [slots[array], function.slots[array].length()];
                self.writer.statement(&[], &[Node::Zero], &whole);
                return Some(());
            }
            Op::Unset(slot) if function.slots[slot].is_array() => return Some(()),
            Op::Unset(slot) => (Leaf::number(Const::Int(0)), Node::Set, slots[slot]),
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
            let arg = self.leaf(arg);
            end = Some(end + bytes(arg)).filter(|&end| end < SMALL_FRAME_BYTES)?;
            pointers |= u32::from(arg.is_pointer()).unbounded_shl(index);
        }
        let extent = &mut self.writer.object.frame.extent;
        *extent = (end + POINTER_BYTES).max(*extent);
        // The last argument may join the last instruction.
        for &arg in args.iter().rev() {
            let arg = self.leaf(arg);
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

    #[inline(always)]
    fn leaf(&self, value: Value) -> Leaf {
        self.leaves[value.index()]
    }
}
