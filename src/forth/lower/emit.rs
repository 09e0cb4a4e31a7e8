//! Writes IR while simulating the stacks, so that shuffles cost nothing.

use super::flat::{self, Exit, Flat};
use super::instruction::{DATA, Effect, Effects, FLOATS, Instruction, Signature, StackOp};
use super::instruction::{Unnamed, stack_of, type_on};
use super::regions::{EntryState, Regions};
use super::simulation::{Output, Simulation};
use crate::forth::dictionary::Xt;
use crate::ir::{BinOp, Block, Builder, Callee, Const, Func, Function, Import, Op, Place};
use crate::ir::{Relation, Slot, Stack, Terminator, Type, Value, Variable};
use crate::source::Span;
use Stack::{Data, Float, Return};

/// Gives a function with no slots its parameters and result.
fn declare(function: &mut Function, signature: Signature) {
    for (stack, effect) in [(Data, signature.data), (Float, signature.floats)] {
        let param = Variable::scalar(None, type_on(stack), Span::NONE);
        function.slots.extend(std::iter::repeat_n(param, effect.takes as usize));
    }
    function.param_count = function.slots.len() as u32;
    function.result = signature.result().map(type_on);
}

/// `header` gives the name. A function that keeps to the stacks has an empty `signature`.
pub fn emit(header: &Function, flat: Flat, regions: &Regions, signature: Signature) -> Function {
    let mut builder = Builder::new(header.name, header.span, None);
    declare(builder.function_mut(), signature);
    builder.function_mut().inlines = flat.inlines;
    let first_local = builder.function().param_count;
    builder.function_mut().slots.extend(flat.locals.values().cloned());
    let mut blocks = vec![builder.function().entry(); flat.blocks.len()];
    for &index in flat.layout[1..].iter().filter(|&&index| regions[index].is_some()) {
        blocks[index] = builder.new_block(flat.blocks[index].label);
    }
    let stacks = Stack::ALL.map(|stack| Simulation::new(stack, EntryState::default()));
    let mut emitter = Emitter { out: Output::new(builder), stacks, blocks, regions, first_local };
    for param in (0..first_local).map(Slot::from_u32) {
        let ty = emitter.out.builder.function().slots[param].ty;
        emitter.push_op(stack_of(ty), Op::Load(ty, Place::Slot(param)));
    }
    for &index in &flat.layout {
        let Some(states) = regions[index] else { continue };
        if index != 0 {
            emitter.out.builder.enter(emitter.blocks[index], Span::NONE);
            emitter.stacks = Stack::ALL.map(|stack| Simulation::new(stack, states[stack as usize]));
        }
        emitter.block(&flat.blocks[index]);
    }
    // Unlike `finish`, this makes no copy.
    std::mem::replace(emitter.out.builder.function_mut(), header.clone())
}

/// Turns the steps of one function into IR.
struct Emitter<'a> {
    out: Output,
    stacks: [Simulation; 3],
    /// The block of the IR for each flat block.
    blocks: Vec<Block>,
    regions: &'a Regions,
    /// The locals come after the parameters.
    first_local: u32,
}

impl Emitter<'_> {
    fn block(&mut self, block: &flat::Block) {
        for step in &block.steps {
            self.out.origin = step.origin;
            self.instruction(step.instruction);
        }
        self.out.origin = block.origin;
        let terminator = match block.exit {
            Exit::Jump(target) => Terminator::Jump(self.settle(target)),
            Exit::Branch(yes, no) => return self.branch(yes, no),
            Exit::Return => {
                let result = self.out.builder.function().result.map(|ty| self.pop(stack_of(ty)));
                for stack in Stack::ALL {
                    self.flush(stack);
                }
                Terminator::Return(result)
            }
            Exit::Raise => {
                self.flush(Data);
                self.flush(Float);
                self.call(Unnamed::Raise.into(), &[], None);
                Terminator::Unreachable
            }
            Exit::Unreachable => Terminator::Unreachable,
        };
        self.terminate(terminator);
    }

    fn branch(&mut self, yes: usize, no: usize) {
        let test = self.stacks[DATA].pop_test(&mut self.out);
        let flushes = |block: usize| self.regions[block].map(|it| it.map(|state| state.flushed));
        if flushes(yes) == flushes(no) {
            let terminator = Terminator::Branch(test, self.settle(yes), self.blocks[no]);
            return self.terminate(terminator);
        }
        // The arms want their cells in different places, so each edge gets a block.
        let edges = [yes, no].map(|target| (self.out.builder.new_block(None), target));
        self.terminate(Terminator::Branch(test, edges[0].0, edges[1].0));
        let before = self.stacks.clone();
        for (edge, target) in edges {
            self.stacks.clone_from(&before);
            self.out.builder.enter(edge, Span::NONE);
            let target = self.settle(target);
            self.terminate(Terminator::Jump(target));
        }
    }

    /// Puts the cells where a block expects them, and returns its block in the IR.
    fn settle(&mut self, target: usize) -> Block {
        for (stack, state) in self.stacks.iter_mut().zip(self.regions[target].unwrap_or_default()) {
            stack.settle(state, &mut self.out);
        }
        self.blocks[target]
    }

    fn terminate(&mut self, terminator: Terminator) {
        self.out.builder.terminate(terminator, self.out.origin.span);
    }

    fn instruction(&mut self, instruction: Instruction) {
        let local = |slot: Slot| Place::Slot(Slot::from_u32(self.first_local + slot.as_u32()));
        match instruction {
            Instruction::Literal(number) => {
                let value = self.out.builder.constant(number);
                self.push(stack_of(number.ty()), value);
            }
            Instruction::Local(stack, slot) => {
                self.push_op(stack, Op::Load(type_on(stack), local(slot)));
            }
            Instruction::ToLocal(stack, slot) => {
                let store = Op::Store(local(slot), self.pop(stack));
                self.out.emit(store);
            }
            Instruction::Inline(op) => self.stack_op(op),
            Instruction::Flush(stack) => self.flush(stack),
            Instruction::Routine(import, prototype) => {
                let args = self.pop_many(prototype.stack(), prototype.params.len() as i32);
                let value = self.call(Callee::Import(import), &args, prototype.result);
                if let Some(ty) = prototype.result {
                    self.push(stack_of(ty), value);
                }
            }
            Instruction::Host(import, [Some(data), _, Some(floats)]) => {
                self.host(import, [(Data, data), (Float, floats)]);
            }
            Instruction::Host(import, effects) => {
                self.call_in_memory(Callee::Import(import), effects)
            }
            Instruction::Call(func, summary) => {
                self.call_in_memory(Callee::Func(func), summary.effects);
            }
            Instruction::Direct(func, signature) => self.call_directly(func, signature),
        }
    }

    fn stack_op(&mut self, op: StackOp) {
        match op {
            StackOp::Shuffle(stack, takes, gives) => {
                let gives = gives.iter().map(|&index| i32::from(index));
                self.stacks[stack as usize].shuffle(takes.into(), gives, &mut self.out);
            }
            StackOp::Roll(depth) => {
                self.stacks[DATA].shuffle(depth + 1, (1..=depth).chain([0]), &mut self.out);
            }
            StackOp::Copy(stack, depth) => {
                let cell = self.stacks[stack as usize].cell(depth, &mut self.out);
                self.stacks[stack as usize].push(cell);
            }
            StackOp::Binary(stack, op) => {
                let [left, right] = self.pop_array(stack);
                self.binary(stack, op, left, right);
            }
            StackOp::Invert => {
                let (cell, ones) = (self.pop(Data), self.constant(-1));
                self.binary(Data, BinOp::Xor, cell, ones);
            }
            StackOp::Compare(stack, relation) => {
                let [left, right] = self.pop_array(stack);
                self.compare(relation, type_on(stack), left, right);
            }
            StackOp::IsZero => self.is_zero(),
            StackOp::Unary(op) => {
                let (from, to) = op.types();
                let operand = self.pop(stack_of(from));
                let value = self.out.unary(op, operand);
                self.push(stack_of(to), value);
            }
            StackOp::Fetch(width) => {
                let address = self.pop(Data);
                self.push_op(Data, Op::Fetch(width, address));
            }
            StackOp::Put(width) => {
                let [cell, address] = self.pop_array(Data);
                self.out.emit(Op::Put(width, address, cell));
            }
            StackOp::Move(from, to) => {
                let value = self.pop(from);
                self.push(to, value);
            }
            StackOp::CopyReturn(depth) => {
                let value = self.stacks[Return as usize].peek(depth, &mut self.out);
                self.push(Data, value);
            }
            StackOp::Depth(stack) => {
                // `regions` has flushed the stacks, and starts a new region after this.
                self.push_op(Data, Op::Depth(stack));
                self.flush(Data);
            }
            StackOp::Execute => {
                let (xt, bias) = (self.pop(Data), self.constant(Xt::BIAS));
                self.binary(Data, BinOp::Sub, xt, bias);
                let token = self.pop(Data);
                self.flush(Data);
                self.out.emit(Op::Execute(token));
                self.stacks[DATA].changed(None);
                self.stacks[FLOATS].changed(None);
            }
        }
    }

    /// Calls what works on the stacks in memory, where `regions` has put them.
    fn call_in_memory(&mut self, callee: Callee, effects: Effects) {
        self.call(callee, &[], None);
        for (stack, effect) in self.stacks.iter_mut().zip(effects) {
            stack.changed(effect.map(Effect::gain));
        }
    }

    /// Calls the version of a closed word that takes its cells as parameters.
    fn call_directly(&mut self, func: Func, signature: Signature) {
        let mut args = self.pop_many(Data, signature.data.takes);
        args.extend(self.pop_many(Float, signature.floats.takes));
        // A `CATCH` would see the cells under the arguments.
        if signature.throws {
            self.flush(Data);
            self.flush(Float);
        }
        let result = signature.result();
        let top = self.call(Callee::Func(func), &args, result.map(type_on));
        for (stack, effect) in [(Data, signature.data), (Float, signature.floats)] {
            self.collect(stack, effect.gives - i32::from(result == Some(stack)));
        }
        if let Some(stack) = result {
            self.push(stack, top);
        }
    }

    /// Calls a primitive on cells pushed for it alone, so the regions go on.
    fn host(&mut self, import: Import, effects: [(Stack, Effect); 2]) {
        for (stack, effect) in effects {
            for (position, value) in (0..).zip(self.pop_many(stack, effect.takes)) {
                self.out.poke(stack, position, value);
            }
            self.out.shift(stack, effect.takes);
        }
        self.call(Callee::Import(import), &[], None);
        for (stack, effect) in effects {
            self.collect(stack, effect.gives);
        }
    }

    /// Takes the cells that a call has pushed above the region's pointer.
    fn collect(&mut self, stack: Stack, count: i32) {
        for position in -count..0 {
            let value = self.out.peek(stack, position);
            self.push(stack, value);
        }
        self.out.shift(stack, -count);
    }

    fn binary(&mut self, stack: Stack, op: BinOp, left: Value, right: Value) {
        let value = self.out.build(|it, span| it.binary(op, type_on(stack), left, right, span));
        self.push(stack, value);
    }

    fn compare(&mut self, relation: Relation, ty: Type, left: Value, right: Value) {
        let truth = self.out.build(|it, span| it.compare(relation, ty, left, right, span));
        self.push(Data, truth);
    }

    /// `0=` of a comparison of cells is the opposite comparison. With a NaN it would not be.
    fn is_zero(&mut self) {
        let test = self.stacks[DATA].pop_test(&mut self.out);
        if let Op::Compare(relation, Type::Cell, left, right) =
            self.out.builder.function().ops[test]
        {
            return self.compare(relation.negated(), Type::Cell, left, right);
        }
        self.push(Data, test);
        let (cell, zero) = (self.pop(Data), self.constant(0));
        self.compare(Relation::Eq, Type::Cell, cell, zero);
    }

    fn call(&mut self, callee: Callee, args: &[Value], result: Option<Type>) -> Value {
        self.out.build(|builder, span| builder.call(callee, args, result, span))
    }

    fn constant(&mut self, cell: i64) -> Value {
        self.out.builder.constant(Const::Cell(cell))
    }

    fn flush(&mut self, stack: Stack) {
        self.stacks[stack as usize].flush(&mut self.out);
    }

    fn push(&mut self, stack: Stack, value: Value) {
        self.stacks[stack as usize].push(value);
    }

    fn push_op(&mut self, stack: Stack, op: Op) {
        let value = self.out.emit(op);
        self.push(stack, value);
    }

    fn pop(&mut self, stack: Stack) -> Value {
        self.stacks[stack as usize].pop(&mut self.out)
    }

    /// The deepest first.
    fn pop_many(&mut self, stack: Stack, count: i32) -> Vec<Value> {
        self.stacks[stack as usize].pop_many(count, &mut self.out)
    }

    /// The same, with no allocation.
    fn pop_array<const N: usize>(&mut self, stack: Stack) -> [Value; N] {
        self.stacks[stack as usize].require(N as i32, &mut self.out);
        let mut values = [(); N].map(|()| self.pop(stack));
        values.reverse();
        values
    }
}
