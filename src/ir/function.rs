//! A function: its slots, its instructions and the blocks that order them.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};

use super::{BinOp, Block, Callee, Const, Func, Global, Inline, Op, Phi, Place, Relation, Slot};
use super::{Type, Value, Variable};
use crate::source::{Span, Symbol};

/// A function, as basic blocks of instructions. A [`Builder`](super::Builder) writes one.
#[derive(Debug, Default, Clone)]
pub struct Function {
    /// One of the module's names.
    pub name: Symbol,
    /// The name in the definition.
    pub span: Span,
    /// How many of the first slots are parameters, set by the caller.
    pub param_count: u32,
    /// None for `void`.
    pub result: Option<Type>,
    /// The parameters, and then the local variables.
    pub slots: PrimaryMap<Slot, Variable>,
    /// Every instruction and constant that was ever made, whether a block still holds it or not.
    pub ops: PrimaryMap<Value, Op>,
    /// Every block that was ever made, whether the layout still holds it or not.
    pub blocks: PrimaryMap<Block, BlockData>,
    /// The blocks that exist, in the order that they are printed and encoded.
    /// The first is the entry, and nothing branches to it.
    pub layout: Vec<Block>,
    /// What only the optimiser adds.
    pub phis: PrimaryMap<Phi, Vec<(Block, Value)>>,
    /// The calls that the optimiser replaced with their callees' bodies.
    pub inlines: PrimaryMap<Inline, InlinedCall>,
    /// The innermost inlined call that each instruction came from.
    pub inlined_from: SecondaryMap<Value, PackedOption<Inline>>,
    /// The slot that [`Op::Deepen`] counts this function's own tail calls in.
    pub tail_calls: Option<Slot>,
    /// What is known of an array parameter from all the calls.
    pub(crate) passed: SecondaryMap<Slot, Option<Passed>>,
    pub(super) spans: Vec<Span>,
    /// The instructions of the blocks, as runs.
    pub(super) order: Vec<Value>,
    /// The arguments of the calls, each run after its length.
    pub(super) arguments: Vec<Value>,
}

/// A basic block. [`Function::insts`] gives its instructions.
#[derive(Debug, Clone, Copy)]
pub struct BlockData {
    /// The construct that the block is named for, such as `while.body`.
    pub label: PackedOption<Symbol>,
    /// Where control goes after them.
    pub terminator: Terminator,
    /// The terminator's place in the source.
    pub span: Span,
    pub(super) start: u32,
    pub(super) end: u32,
}

/// The end of a block.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Terminator {
    /// To one block, whatever happens.
    Jump(Block),
    /// To the first block if the int or cell is not zero, else to the second.
    Branch(Value, Block, Block),
    /// With no value in a function that has a result, this is the end reached with no
    /// `return`, and the result is 0.
    Return(Option<Value>),
    /// Control never arrives, as after a call that does not return.
    Unreachable,
}

/// `left relation right`.
pub type Comparison = (Value, Relation, Value);

/// The arguments of a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct List(u32);

/// What a fault needs to list a call that is no longer made.
#[derive(Debug, Clone, Copy)]
pub struct InlinedCall {
    /// The function that was called.
    pub callee: Func,
    /// The call in the source.
    pub span: Span,
    /// The inlined call that this one stood in.
    pub parent: Option<Inline>,
    /// The callee's [`Function::tail_calls`], as a slot of the caller.
    pub tail_calls: Option<Slot>,
}

/// The arrays that a parameter may be given. Each set has a bit for each member.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Passed {
    /// The parameter itself, those that may point into the same array, and the globals that it may.
    pub own: u64,
    pub params: u64,
    pub globals: u64,
    /// Whether it always points at the first element, and the length that all those arrays have.
    pub is_whole: bool,
    pub length: Option<u32>,
}

impl Passed {
    /// Later globals and parameters share these bits with the first.
    pub const GLOBAL_BITS: u32 = 48;
    pub const PARAM_BITS: u32 = 16;

    pub fn global_bit(global: Global) -> u64 {
        1 << (global.as_u32() % Self::GLOBAL_BITS)
    }

    pub fn param_bit(param: Slot) -> u64 {
        1 << (param.as_u32() % Self::PARAM_BITS)
    }
}

impl Function {
    /// A function with no blocks yet.
    pub fn new(name: Symbol, span: Span, result: Option<Type>) -> Self {
        Function { name, span, result, ..Function::default() }
    }

    /// The same function with no body.
    pub fn header(&self) -> Function {
        Function::new(self.name, self.span, self.result)
    }

    /// The function that each call calls, except for imports.
    pub fn callees(&self) -> impl Iterator<Item = Func> {
        self.all_insts().filter_map(|value| match self.ops[value] {
            Op::Call { callee: Callee::Func(callee), .. } => Some(callee),
            _ => None,
        })
    }

    /// False for one that is only named, as its code is made already.
    pub fn has_body(&self) -> bool {
        !self.layout.is_empty()
    }

    /// The block that runs first.
    pub fn entry(&self) -> Block {
        self.layout[0]
    }

    /// The slots that the caller sets, in order.
    pub fn params(&self) -> impl ExactSizeIterator<Item = Slot> + use<> {
        (0..self.param_count).map(Slot::from_u32)
    }

    /// Whether the caller sets this slot.
    pub fn is_param(&self, slot: Slot) -> bool {
        slot.as_u32() < self.param_count
    }

    /// The local arrays. An array parameter is only a pointer, and so is none of them.
    pub fn arrays(&self) -> impl Iterator<Item = (Slot, &Variable)> {
        self.slots.iter().filter(|(_, variable)| variable.is_array())
    }

    /// Whether it has a local array.
    pub fn has_arrays(&self) -> bool {
        self.arrays().next().is_some()
    }

    /// The slots that count tail calls, this function's and those of inlined ones.
    pub fn tail_call_slots(&self) -> impl Iterator<Item = Slot> {
        self.inlines.values().filter_map(|call| call.tail_calls).chain(self.tail_calls)
    }

    /// False only if there is no [`Op::Call`].
    pub fn makes_calls(&self) -> bool {
        !self.arguments.is_empty()
    }

    /// The instructions of a block, in order, without its terminator.
    pub fn insts(&self, block: Block) -> &[Value] {
        let BlockData { start, end, .. } = self.blocks[block];
        &self.order[start as usize..end as usize]
    }

    /// Every instruction that stands in a block, in layout order.
    pub fn all_insts(&self) -> impl Iterator<Item = Value> {
        self.layout.iter().flat_map(|&block| self.insts(block)).copied()
    }

    /// The end of a block.
    pub fn terminator(&self, block: Block) -> Terminator {
        self.blocks[block].terminator
    }

    /// An instruction's place in the source.
    pub fn span_of(&self, value: Value) -> Span {
        self.spans[value.index()]
    }

    /// The arguments of a call.
    pub fn args(&self, List(at): List) -> &[Value] {
        &self.arguments[at as usize + 1..][..self.arguments[at as usize].index()]
    }

    /// The number that `value` is, if it is one.
    pub fn as_const(&self, value: Value) -> Option<Const> {
        match self.ops[value] {
            Op::Const(number) => Some(number),
            _ => None,
        }
    }

    /// The int or the cell that `value` is, if it is one.
    pub fn as_integer(&self, value: Value) -> Option<i64> {
        match self.ops[value] {
            Op::Const(number @ (Const::Int(_) | Const::Cell(_))) => Some(number.bits()),
            _ => None,
        }
    }

    /// The phis of a block, which stand first in it.
    pub fn phis(&self, block: Block) -> impl Iterator<Item = (Value, Phi)> {
        self.insts(block).iter().map_while(|&value| match self.ops[value] {
            Op::Phi(_, phi) => Some((value, phi)),
            _ => None,
        })
    }

    /// What a phi is when control comes from this block.
    pub fn incoming(&self, phi: Phi, from: Block) -> Option<Value> {
        self.phis[phi].iter().find(|edge| edge.0 == from).map(|edge| edge.1)
    }

    /// A pointer without its subscripts: an array, a parameter or a phi.
    pub fn root(&self, mut pointer: Value) -> Op {
        while let Op::Element { base, .. } = self.ops[pointer] {
            pointer = base;
        }
        self.ops[pointer]
    }

    /// The type of an instruction's result; none if it has no result.
    pub fn type_of(&self, value: Value) -> Option<Type> {
        Some(match self.ops[value] {
            Op::Const(number) => number.ty(),
            Op::GlobalArray(ty, _) => ty.pointer(),
            Op::LocalArray(slot) => self.slots[slot].ty.pointer(),
            Op::Text(_) => Type::Text,
            Op::Unary(op, _) => op.types().1,
            Op::Compare(..) => Type::Int,
            Op::Binary(_, ty, ..) | Op::Select(ty, ..) | Op::Element { ty, .. } => ty,
            Op::Load(ty, _) | Op::Phi(ty, _) => ty,
            Op::Fetch(..) | Op::Peek(..) | Op::Depth(_) => Type::Cell,
            Op::Call { result, .. } => return result,
            _ => return None,
        })
    }

    /// Whether a value points into an array.
    pub fn is_pointer(&self, value: Value) -> bool {
        self.type_of(value).is_some_and(Type::is_pointer)
    }

    /// Whether an instruction with no effect can still stop the program.
    pub fn may_fault(&self, value: Value) -> bool {
        match self.ops[value] {
            Op::Load(_, Place::Element(_)) | Op::Fetch(..) => true,
            Op::Binary(op, ty, _, divisor) if op.is_division() && !ty.is_floating() => {
                let overflows = |by| by == Const::Cell(-1) && op != BinOp::Rem;
                self.as_const(divisor).is_none_or(|by| !by.is_true() || overflows(by))
            }
            _ => false,
        }
    }

    /// Whether an instruction may be left out if its result is not used.
    pub fn is_removable(&self, value: Value) -> bool {
        !self.ops[value].has_effect() && !self.may_fault(value)
    }

    /// A block's terminator, with a branch on a number as the jump that it is.
    pub fn decided_terminator(&self, block: Block) -> Terminator {
        self.terminator(block).decided(|test| self.as_const(test))
    }

    /// The [`Op::Compare`] that `from` branches on, and its result when control goes on to `to`.
    pub fn test_on_edge(&self, from: Block, to: Block) -> Option<(Op, bool)> {
        let Terminator::Branch(test, yes, no) = self.terminator(from) else { return None };
        match self.ops[test] {
            test @ Op::Compare(..) if (yes == to) != (no == to) => Some((test, yes == to)),
            _ => None,
        }
    }

    /// The same as `left relation right`, which then holds. None unless those have the type `ty`,
    /// which must be no float: with a NaN, a relation and its opposite both fail.
    pub fn relation_on_edge(&self, from: Block, to: Block, ty: Type) -> Option<Comparison> {
        match self.test_on_edge(from, to)? {
            (Op::Compare(relation, compared, left, right), holds) if compared == ty => {
                Some((left, if holds { relation } else { relation.negated() }, right))
            }
            _ => None,
        }
    }

    /// Visits the values that a block's instructions and its terminator read.
    pub fn each_use_in(&self, block: Block, mut visit: impl FnMut(Value)) {
        for &value in self.insts(block) {
            self.each_operand(value, &mut visit);
        }
        if let Some(operand) = self.terminator(block).operand() {
            visit(operand);
        }
    }

    /// Visits the values that an instruction reads, in the order of evaluation.
    pub fn each_operand(&self, value: Value, mut visit: impl FnMut(Value)) {
        match self.ops[value] {
            Op::Call { args, .. } => self.args(args).iter().copied().for_each(visit),
            Op::Phi(_, phi) => self.phis[phi].iter().for_each(|&(_, operand)| visit(operand)),
            mut op => op.each_operand_mut(|operand| visit(*operand)),
        }
    }

    /// Replaces each value that an instruction reads.
    pub fn map_operands(&mut self, value: Value, mut map: impl FnMut(Value) -> Value) {
        let mut replace = |operand: &mut Value| *operand = map(*operand);
        match &mut self.ops[value] {
            &mut Op::Call { args: List(at), .. } => {
                let count = self.arguments[at as usize].index();
                self.arguments[at as usize + 1..][..count].iter_mut().for_each(replace);
            }
            &mut Op::Phi(_, phi) => self.phis[phi].iter_mut().for_each(|edge| replace(&mut edge.1)),
            op => op.each_operand_mut(replace),
        }
    }

    /// Makes an instruction that stands in no block yet, or a constant.
    pub fn add(&mut self, op: Op, span: Span) -> Value {
        self.spans.push(span);
        self.ops.push(op)
    }

    /// Makes the list of arguments for an [`Op::Call`].
    pub fn add_args(&mut self, args: &[Value]) -> List {
        let list = List(self.arguments.len() as u32);
        self.arguments.push(Value::new(args.len()));
        self.arguments.extend_from_slice(args);
        list
    }

    /// Makes an empty block that is not in the layout yet.
    pub fn add_block(&mut self, label: Option<Symbol>) -> Block {
        let (label, terminator) = (label.into(), Terminator::Unreachable);
        self.blocks.push(BlockData { label, terminator, span: Span::NONE, start: 0, end: 0 })
    }

    /// Replaces the end of a block.
    pub fn set_terminator(&mut self, block: Block, terminator: Terminator, span: Span) {
        let data = &mut self.blocks[block];
        (data.terminator, data.span) = (terminator, span);
    }

    /// Replaces the instructions of a block.
    pub fn set_insts(&mut self, block: Block, insts: &[Value]) {
        let data = &mut self.blocks[block];
        if insts.len() > (data.end - data.start) as usize {
            data.start = self.order.len() as u32;
            self.order.extend_from_slice(insts);
        } else {
            self.order[data.start as usize..][..insts.len()].copy_from_slice(insts);
        }
        data.end = data.start + insts.len() as u32;
    }

    /// Adds an instruction to the end of a block.
    pub fn append(&mut self, block: Block, value: Value) {
        let data = &mut self.blocks[block];
        if data.end as usize != self.order.len() {
            let old = data.start as usize..data.end as usize;
            data.start = self.order.len() as u32;
            self.order.extend_from_within(old);
        }
        self.order.push(value);
        data.end = self.order.len() as u32;
    }
}

impl Terminator {
    /// The blocks that control may pass to, the true one first.
    pub fn successors(self) -> impl DoubleEndedIterator<Item = Block> + Clone {
        let (targets, count) = match self {
            Terminator::Jump(target) => ([target, target], 1),
            Terminator::Branch(_, yes, no) => ([yes, no], 2),
            _ => ([Block::HOLE; 2], 0),
        };
        targets.into_iter().take(count)
    }

    /// A branch as the jump that it is, if `number` knows its test. Anything else as it is.
    pub fn decided(self, number: impl FnOnce(Value) -> Option<Const>) -> Terminator {
        match self {
            Terminator::Branch(test, yes, no) if let Some(test) = number(test) => {
                Terminator::Jump(if test.is_true() { yes } else { no })
            }
            other => other,
        }
    }

    /// Replaces each block that control may pass to.
    pub fn map_successors(&mut self, mut map: impl FnMut(Block) -> Block) {
        match self {
            Terminator::Jump(target) => *target = map(*target),
            Terminator::Branch(_, yes, no) => (*yes, *no) = (map(*yes), map(*no)),
            _ => {}
        }
    }

    /// The value that is tested or returned.
    pub fn operand(mut self) -> Option<Value> {
        self.operand_mut().copied()
    }

    /// The same as [`operand`](Self::operand), to be replaced.
    pub fn operand_mut(&mut self) -> Option<&mut Value> {
        match self {
            Terminator::Branch(value, ..) | Terminator::Return(Some(value)) => Some(value),
            _ => None,
        }
    }
}
