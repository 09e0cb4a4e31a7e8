//! IR to a function's first code, in one sweep. There is no survey, no tree and no search.
//!
//! The sweep assumes what a SysY front end nearly always leaves: a value is used once and soon,
//! with no store to a slot and no loop head before that use. So a variable is read where it
//! lies, and a result goes to a temporary. A value that breaks the rule, as the pointer does in
//! `a[f()] += 1`, is noted, and a second sweep gives it a *home*: a place of its own in the frame.

mod writer;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::encode::constant_divisor;
use super::frame::{HEADER_BYTES, POINTER_BYTES, SMALL_FRAME_BYTES, place_bytes};
use super::globals::Globals;
use super::loops::LoopHeads;
use super::object::{ADDRESS_WORDS, FIRST_TURNS, Object};
use super::shape::Node;
use crate::ir::{BinOp, Block, Callee, Const, Function, Op, Place, Relation};
use crate::ir::{Terminator, Type, UnOp, Value};
use crate::source::Span;
use writer::{Leaf, Writer};

/// How many values are remembered until their use. No call may have more arguments.
const RECENT_VALUES: usize = 256;
/// A function that needs more is left to the full encoder, whose values share places.
const MAX_HOMES: usize = 1024;

/// Keeps its buffers from one function to the next.
#[derive(Default)]
pub struct QuickEncoder {
    writer: Writer,
    /// The values that wait for their use, each at its number modulo [`RECENT_VALUES`].
    recent: Vec<Option<Waiting>>,
    /// Counts the stores to slots and the loop heads. Each of them may change a waiting value.
    epoch: u64,
    /// The values that need a home, and in the second sweep its place.
    homes: FxHashMap<Value, u32>,
    /// Where each block starts, and the words that are to hold that.
    labels: Vec<u32>,
    branches: Vec<u32>,
    loop_heads: LoopHeads,
}

#[derive(Clone, Copy)]
struct Waiting {
    value: Value,
    epoch: u64,
    leaf: Leaf,
}

/// What is being encoded.
#[derive(Clone, Copy)]
struct Source<'a> {
    function: &'a Function,
    globals: &'a Globals,
}

impl QuickEncoder {
    /// None for what only the full encoder handles, such as Forth.
    pub fn encode(&mut self, function: &Function, globals: &Globals) -> Option<&Object> {
        if !function.inlines.is_empty() || !function.has_body() {
            return None;
        }
        // Forth's types are not taken.
        let mut types = function.slots.values().map(|slot| slot.ty).chain(function.result);
        if types.any(|ty| matches!(ty, Type::Cell | Type::Double)) {
            return None;
        }
        self.recent.resize(RECENT_VALUES, None);
        self.homes.clear();
        // The verifier refuses a branch to a block that never gets its label.
        self.labels.clear();
        self.labels.resize(function.blocks.len(), u32::MAX);
        let code = function.layout.iter().map(|&block| (block, function.terminator(block)));
        self.loop_heads.find(function.blocks.len(), code);
        self.sweep(Source { function, globals })?;
        let homes = self.homes.len();
        if homes > MAX_HOMES {
            return None;
        }
        if homes > 0 {
            self.sweep(Source { function, globals })?;
        }
        // A home that only the second sweep asked for has no place.
        if self.homes.len() > homes {
            return None;
        }
        let object = self.writer.finish()?;
        for &at in &self.branches {
            let word = &mut object.words[at as usize];
            *word = *self.labels.get(*word as usize)?;
        }
        Some(object)
    }

    fn sweep(&mut self, source: Source) -> Option<()> {
        let function = source.function;
        self.writer.start(function)?;
        self.branches.clear();
        for (&value, place) in &mut self.homes {
            *place = self.writer.object.frame.new_place(function.type_of(value)?);
        }
        let frame = &mut self.writer.object.frame;
        frame.extent = frame.size + HEADER_BYTES;
        // With the arguments of its calls, a frame of this size may turn out to be large.
        let reserves = frame.size > SMALL_FRAME_BYTES / 2;
        if reserves {
            self.writer.statement(&[], &[Node::Reserve], &[0]);
            self.writer.blame(function.span);
        }
        self.count(function.span);
        for (slot, array) in function.arrays() {
            let frame = &self.writer.object.frame;
            let whole = Leaf::array(Node::LocalArray, [frame.slots[slot], array.length()]);
            let pointer = frame.array_pointer(slot, array);
            self.writer.statement(&[whole], &[Node::SetPointer], &[pointer]);
        }
        for (index, &block) in function.layout.iter().enumerate() {
            self.labels[block.index()] = self.writer.position();
            if self.loop_heads.contains(block) {
                self.count(function.blocks[block].span);
            }
            self.block(source, block, function.layout.get(index + 1).copied())?;
            self.writer.mark_target();
        }
        if reserves {
            let object = &mut self.writer.object;
            object.words[ADDRESS_WORDS as usize] = object.frame.extent;
        }
        Some(())
    }

    /// `next` is the block that control would fall into.
    #[inline(always)]
    fn block(&mut self, source: Source, block: Block, next: Option<Block>) -> Option<()> {
        let (function, terminator) = (source.function, source.function.terminator(block));
        let (mut insts, mut comparison) = (function.insts(block), None);
        // A comparison just before a branch becomes part of it.
        if let Terminator::Branch(test, ..) = terminator
            && insts.last() == Some(&test)
            && let Op::Compare(relation, ty, left, right) = function.ops[test]
            && self.home(test).is_none()
        {
            (insts, comparison) = (&insts[..insts.len() - 1], Some((relation, ty, left, right)));
        }
        for &value in insts {
            let leaf = self.operation(source, value)?;
            let waiting = Waiting { value, epoch: self.epoch, leaf };
            self.recent[value.index() % RECENT_VALUES] = Some(waiting);
            if let Some(place) = self.home(value) {
                self.send_home(source, value, place);
            }
        }
        match (terminator, comparison) {
            (Terminator::Branch(_, yes, no), Some((relation, ty, left, right))) => {
                let inputs = [self.take(source, left), self.take(source, right)];
                self.branch(relation, ty, inputs, [yes, no], next);
            }
            (Terminator::Branch(test, yes, no), None) => {
                let inputs = [self.take(source, test), Leaf::number(Const::Int(0))];
                self.branch(Relation::Ne, Type::Int, inputs, [yes, no], next);
            }
            (Terminator::Jump(target), _) => self.jump(target, next),
            (Terminator::Return(value), _) => {
                let zero = function.result.map(|ty| Leaf::number(Const::zero(ty)));
                match value.map(|value| self.take(source, value)).or(zero) {
                    Some(result) => self.writer.statement(&[result], &[Node::Return], &[]),
                    None => self.writer.statement(&[], &[Node::Exit], &[]),
                }
            }
            (Terminator::Unreachable, _) => return None,
        }
        Some(())
    }

    /// Encodes an instruction, and says where its result is.
    #[inline(always)]
    fn operation(&mut self, source: Source, value: Value) -> Option<Leaf> {
        let Source { function, globals } = source;
        Some(match function.ops[value] {
            Op::Load(ty, Place::Slot(slot)) => {
                Leaf::new(Node::in_frame(ty), self.writer.object.frame.slots[slot])
            }
            Op::Load(ty, Place::Global(global)) => {
                self.writer.value(ty, &[], &[Node::global(ty)], &globals.find(global)?[..1])
            }
            Op::Load(ty, Place::Element(pointer)) => {
                let pointer = self.take(source, pointer);
                let loaded = self.writer.value(ty, &[pointer], &[Node::load(ty)], &[]);
                self.writer.blame(function.span_of(value));
                loaded
            }
            Op::Element { ty, base, index, stride } => {
                let inputs = [self.take(source, base), self.take(source, index)];
                match stride {
                    1 => self.writer.value(ty, &inputs, &[Node::Element], &[]),
                    _ => self.writer.value(ty, &inputs, &[Node::Row], &[stride]),
                }
            }
            Op::Unary(op @ (UnOp::Negate | UnOp::IntToFloat | UnOp::FloatToInt), operand) => {
                let operand = self.take(source, operand);
                self.writer.value(op.types().1, &[operand], &[Node::unary(op)], &[])
            }
            Op::Binary(op, ty, left, right) => {
                let inputs = [self.take(source, left), self.take(source, right)];
                self.binary(op, ty, inputs, function.span_of(value))
            }
            Op::Compare(relation, _, left, right) => {
                let inputs = [self.take(source, left), self.take(source, right)];
                self.writer.value(Type::Int, &inputs, &[Node::compare(relation)], &[])
            }
            Op::Call { result: Some(Type::Cell | Type::Double), .. } => return None,
            Op::Call { callee, args, result } => {
                let result = self.call(source, callee, function.args(args), result)?;
                self.writer.blame(function.span_of(value));
                result
            }
            _ => {
                self.store(source, value)?;
                Leaf::NONE
            }
        })
    }

    /// Encodes an instruction that has no result.
    #[inline(always)]
    fn store(&mut self, source: Source, value: Value) -> Option<()> {
        let Source { function, globals } = source;
        let place = |this: &Self, slot| this.writer.object.frame.slots[slot];
        let (stored, node, place) = match function.ops[value] {
            Op::Store(Place::Slot(slot), stored) => {
                let stored = self.take(source, stored);
                self.epoch += 1;
                (stored, Node::Set, place(self, slot))
            }
            Op::Store(Place::Global(global), stored) => {
                (self.take(source, stored), Node::SetGlobal, globals.find(global)?[0])
            }
            Op::Store(Place::Element(pointer), stored) => {
                let inputs = [self.take(source, pointer), self.take(source, stored)];
                self.writer.statement(&inputs, &[Node::Store], &[]);
                self.writer.blame(function.span_of(value));
                return Some(());
            }
            Op::Init { array, index, value: stored } => {
                (self.take(source, stored), Node::Set, place(self, array) + 4 * index)
            }
            Op::Zero(array) => {
                let whole = [place(self, array), function.slots[array].length()];
                self.writer.statement(&[], &[Node::Zero], &whole);
                return Some(());
            }
            Op::Unset(slot) if function.slots[slot].is_array() => return Some(()),
            Op::Unset(slot) => {
                self.epoch += 1;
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
        match (op, right.node, right.word.cast_signed()) {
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

    #[inline(always)]
    fn call(
        &mut self,
        source: Source,
        callee: Callee,
        args: &[Value],
        result: Option<Type>,
    ) -> Option<Leaf> {
        if args.len() > RECENT_VALUES {
            return None;
        }
        let size = self.writer.object.frame.size;
        let bytes = |is_pointer| place_bytes(is_pointer || matches!(callee, Callee::Import(_)));
        let (mut end, mut pointers) = (size + HEADER_BYTES, 0);
        for (index, &arg) in (0..).zip(args) {
            let is_pointer = source.function.type_of(arg)?.is_pointer();
            end += bytes(is_pointer);
            pointers |= u32::from(is_pointer).unbounded_shl(index);
        }
        let extent = &mut self.writer.object.frame.extent;
        *extent = (end + POINTER_BYTES).max(*extent);
        // The last argument may join the last instruction.
        for &arg in args.iter().rev() {
            let arg = self.take(source, arg);
            end -= bytes(arg.is_pointer());
            self.writer.statement(&[arg], &[arg.setter()], &[end]);
        }
        let leaf = self.writer.temporary(result.unwrap_or(Type::Int));
        match callee {
            Callee::Func(func) => {
                self.writer.statement(&[], &[Node::Call], &[func.as_u32(), 0, size, leaf.word]);
            }
            Callee::Import(import) => {
                let operands = [import.as_u32(), args.len() as u32, pointers, size, leaf.word];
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

    fn jump(&mut self, target: Block, next: Option<Block>) {
        if Some(target) != next {
            self.writer.statement(&[], &[Node::Jump], &[target.as_u32(), 0]);
            self.branches.push(self.writer.position() - ADDRESS_WORDS);
        }
    }

    /// Where a value is, for one use of it.
    #[inline(always)]
    fn take(&mut self, source: Source, value: Value) -> Leaf {
        let entry = &mut self.recent[value.index() % RECENT_VALUES];
        if let Some(waiting) = *entry
            && (waiting.value, waiting.epoch) == (value, self.epoch)
        {
            *entry = None;
            return waiting.leaf;
        }
        match source.function.ops[value] {
            Op::Const(number @ Const::Int(_)) => Leaf::number(number),
            _ => self.lasting(source, value).unwrap_or(Leaf::NONE),
        }
    }

    /// Where a value is that is not waiting. Unless it is a constant, it needs a home.
    fn lasting(&mut self, Source { function, globals }: Source, value: Value) -> Option<Leaf> {
        Some(match function.ops[value] {
            Op::Const(number @ Const::Float(_)) => Leaf::number(number),
            Op::Const(_) => return None,
            Op::Text(text) => Leaf::new(Node::IntConst, text.as_u32()),
            Op::GlobalArray(_, global) => Leaf::array(Node::GlobalArray, globals.find(global)?),
            Op::LocalArray(slot) => {
                let frame = &self.writer.object.frame;
                Leaf::new(Node::Pointer, frame.array_pointer(slot, &function.slots[slot]))
            }
            _ => {
                let node = Node::in_frame(function.type_of(value)?);
                Leaf::new(node, *self.homes.entry(value).or_default())
            }
        })
    }

    fn home(&self, value: Value) -> Option<u32> {
        self.homes.get(&value).copied()
    }

    #[cold]
    fn send_home(&mut self, source: Source, value: Value, place: u32) {
        let leaf = self.take(source, value);
        self.writer.statement(&[leaf], &[leaf.setter()], &[place]);
    }

    fn count(&mut self, span: Span) {
        self.writer.statement(&[], &[Node::Count], &[FIRST_TURNS, 0]);
        self.writer.blame(span);
        self.epoch += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Sources;
    use crate::sysy;

    /// How many homes the function needs; none if it is left to the full encoder.
    fn homes(statements: &str) -> Option<usize> {
        let mut sources = Sources::default();
        let text = format!("int a[9]; int main() {{ int x = getint(); {statements} }}");
        let file = sources.add("prog.sy", text).unwrap();
        let module = sysy::compile(&mut sources, &file, &Default::default()).module.unwrap();
        let (mut globals, mut encoder) = (Globals::starting_at(0), QuickEncoder::default());
        globals.place(&module);
        encoder.encode(&module.functions[module.main.unwrap()], &globals)?;
        Some(encoder.homes.len())
    }

    #[test]
    fn only_a_value_that_is_used_twice_or_late_gets_a_home() {
        assert_eq!(homes("int big[99999]; while (x) a[x] += x * big[x];"), Some(0));
        assert_eq!(homes("a[getint()] += 1;"), Some(1));
        assert_eq!(homes("switch (x) { case 1: x = 2; case 2: x = 3; }"), Some(1));
        assert_eq!(homes("x = x + (x > 1 && x < 5);"), Some(1));
        assert_eq!(homes(&"a[getint()] += 1;".repeat(MAX_HOMES + 1)), None);
    }
}
