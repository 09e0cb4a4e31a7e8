//! Writes IR while simulating both stacks, so that shuffles cost nothing.

use super::flatten::{self, Exit, Flat, Instruction};
use super::regions::{Regions, STACKS, Shape};
use super::simulation::{Output, Simulation};
use super::{Effect, Unnamed};
use crate::forth::Xt;
use crate::forth::primitives::Inline;
use crate::ir::{BinOp, Block, Builder, Callee, Const, Function, Import, Op, Place, Relation};
use crate::ir::{Slot, Stack, Terminator, Type, Value, Variable};
use crate::source::Span;

/// `header` gives the name. With `direct`, the function takes its cells as parameters and
/// returns the top cell of its result; it pushes the others.
pub fn emit(header: &Function, flat: &Flat, regions: &Regions, direct: Option<Effect>) -> Function {
    let Effect { takes, gives } = direct.unwrap_or_default();
    let mut builder = Builder::new(header.name, header.span, (gives > 0).then_some(Type::Cell));
    builder.function_mut().inlines = flat.inlines.clone();
    let params: Vec<Slot> =
        (0..takes).map(|_| builder.param(Variable::scalar(None, Type::Cell, Span::NONE))).collect();
    builder.function_mut().slots.extend(flat.locals.values().cloned());
    let mut blocks = vec![builder.function().entry(); flat.blocks.len()];
    for &index in flat.layout[1..].iter().filter(|&&index| regions[index].is_some()) {
        blocks[index] = builder.new_block(flat.blocks[index].label);
    }
    let [data, returns] = STACKS.map(|stack| Simulation::new(stack, Shape::default()));
    let out = Output::new(builder);
    let mut emitter = Emitter { out, data, returns, blocks, regions, first_local: takes as u32 };
    for param in params {
        let argument = emitter.out.emit(Op::Load(Type::Cell, Place::Slot(param)));
        emitter.data.push(argument);
    }
    for &index in &flat.layout {
        let Some([data, returns]) = regions[index] else { continue };
        if index != 0 {
            emitter.out.builder.enter(emitter.blocks[index], Span::NONE);
            emitter.data = Simulation::new(Stack::Data, data);
            emitter.returns = Simulation::new(Stack::Return, returns);
        }
        emitter.block(&flat.blocks[index]);
    }
    emitter.out.builder.finish()
}

struct Emitter<'a> {
    out: Output,
    data: Simulation,
    returns: Simulation,
    blocks: Vec<Block>,
    regions: &'a Regions,
    first_local: u32,
}

impl Emitter<'_> {
    fn block(&mut self, block: &flatten::Block) {
        for step in &block.steps {
            self.out.origin = step.origin;
            self.instruction(step.instruction);
        }
        self.out.origin = block.origin;
        let terminator = match block.exit {
            Exit::Jump(target) => Terminator::Jump(self.settle(target)),
            Exit::Branch(yes, no) => return self.branch(yes, no),
            Exit::Return => {
                let result = self.out.builder.function().result.map(|_| self.pop());
                self.data.flush(&mut self.out);
                self.returns.flush(&mut self.out);
                Terminator::Return(result)
            }
            Exit::Raise => {
                self.data.flush(&mut self.out);
                self.call(Unnamed::Raise.into(), &[], None);
                Terminator::Unreachable
            }
        };
        self.terminate(terminator);
    }

    fn branch(&mut self, yes: usize, no: usize) {
        let test = self.data.pop_test(&mut self.out);
        let flushes = |block: usize| self.regions[block].map(|it| it.map(|shape| shape.flushed));
        if flushes(yes) == flushes(no) {
            let terminator = Terminator::Branch(test, self.settle(yes), self.blocks[no]);
            return self.terminate(terminator);
        }
        // The arms want their cells in different places, so each edge gets a block.
        let edges = [yes, no].map(|target| (self.out.builder.new_block(None), target));
        self.terminate(Terminator::Branch(test, edges[0].0, edges[1].0));
        let before = (self.data.clone(), self.returns.clone());
        for (edge, target) in edges {
            (self.data, self.returns) = before.clone();
            self.out.builder.enter(edge, Span::NONE);
            let target = self.settle(target);
            self.terminate(Terminator::Jump(target));
        }
    }

    fn settle(&mut self, target: usize) -> Block {
        let [data, returns] = self.regions[target].unwrap_or_default();
        self.data.settle(data, &mut self.out);
        self.returns.settle(returns, &mut self.out);
        self.blocks[target]
    }

    fn terminate(&mut self, terminator: Terminator) {
        self.out.builder.terminate(terminator, self.out.origin.span);
    }

    fn instruction(&mut self, instruction: Instruction) {
        let local = |slot: Slot| Place::Slot(Slot::from_u32(self.first_local + slot.as_u32()));
        match instruction {
            Instruction::Literal(cell) => {
                let value = self.constant(cell);
                self.data.push(value);
            }
            Instruction::Local(slot) => self.push(Op::Load(Type::Cell, local(slot))),
            Instruction::ToLocal(slot) => {
                let store = Op::Store(local(slot), self.pop());
                self.out.emit(store);
            }
            Instruction::Copy(depth) => {
                let cell = self.data.cell(depth, &mut self.out);
                self.data.push(cell);
            }
            Instruction::Inline(primitive) => self.primitive(primitive),
            Instruction::Flush(Stack::Data) => self.data.flush(&mut self.out),
            Instruction::Flush(_) => self.returns.flush(&mut self.out),
            Instruction::Host(import, Some(effect)) => self.host(import, effect),
            Instruction::Host(import, None) => {
                self.call(Callee::Import(import), &[], None);
                self.data.changed(None);
            }
            Instruction::Call(func, summary) => {
                self.call(Callee::Func(func), &[], None);
                self.data.changed(summary.data.map(Effect::gain));
                self.returns.changed(summary.returns.map(Effect::gain));
            }
            Instruction::Direct(func, Effect { takes, gives }) => {
                let args = self.pop_many(takes);
                let top = self.call(Callee::Func(func), &args, (gives > 0).then_some(Type::Cell));
                if gives > 0 {
                    self.collect(gives - 1);
                    self.data.push(top);
                }
            }
        }
    }

    fn primitive(&mut self, primitive: Inline) {
        match primitive {
            Inline::Shuffle(takes, gives) => {
                self.data.require(takes.into(), &mut self.out);
                let depth = |&index: &u8| i32::from(takes - 1 - index);
                let copy = |index| self.data.cell(depth(index), &mut self.out);
                let cells: Vec<_> = gives.iter().map(copy).collect();
                self.data.discard(takes.into());
                cells.into_iter().for_each(|cell| self.data.push(cell));
            }
            Inline::Binary(op) => {
                let [left, right] = self.pop_two();
                self.binary(op, left, right);
            }
            Inline::Invert => {
                let (cell, ones) = (self.pop(), self.constant(-1));
                self.binary(BinOp::Xor, cell, ones);
            }
            Inline::Compare(relation) => {
                let [left, right] = self.pop_two();
                self.compare(relation, left, right);
            }
            Inline::IsZero => self.is_zero(),
            Inline::Fetch(width) => {
                let address = self.pop();
                self.push(Op::Fetch(width, address));
            }
            Inline::Put(width) => {
                let [cell, address] = self.pop_two();
                self.out.emit(Op::Put(width, address, cell));
            }
            Inline::ToReturn => {
                let value = self.pop();
                self.returns.push(value);
            }
            Inline::FromReturn => {
                let value = self.returns.pop(&mut self.out);
                self.data.push(value);
            }
            Inline::CopyReturn(depth) => {
                let value = self.returns.peek(depth, &mut self.out);
                self.data.push(value);
            }
            Inline::Depth => {
                let depth = self.out.emit(Op::Depth(Stack::Data));
                self.data.push(depth);
                self.data.flush(&mut self.out);
            }
            Inline::Execute => {
                let (xt, bias) = (self.pop(), self.constant(Xt::BIAS));
                self.binary(BinOp::Sub, xt, bias);
                let token = self.pop();
                self.data.flush(&mut self.out);
                self.out.emit(Op::Execute(token));
                self.data.changed(None);
            }
            Inline::Throw | Inline::DupIfNonzero => unreachable!("flattening makes these blocks"),
        }
    }

    /// Calls a primitive on cells pushed for it alone, so the region goes on.
    fn host(&mut self, import: Import, effect: Effect) {
        for (position, value) in (0..).zip(self.pop_many(effect.takes)) {
            self.out.emit(Op::Poke(Stack::Data, -1 - position, value));
        }
        if effect.takes > 0 {
            self.out.emit(Op::Shift(Stack::Data, effect.takes));
        }
        self.call(Callee::Import(import), &[], None);
        self.collect(effect.gives);
    }

    /// Takes the cells that a call has pushed above the region's pointer.
    fn collect(&mut self, count: i32) {
        (0..count).rev().for_each(|depth| self.push(Op::Peek(Stack::Data, depth)));
        if count > 0 {
            self.out.emit(Op::Shift(Stack::Data, -count));
        }
    }

    fn binary(&mut self, op: BinOp, left: Value, right: Value) {
        let value = self.out.build(|it, span| it.binary(op, Type::Cell, left, right, span));
        self.data.push(value);
    }

    fn compare(&mut self, relation: Relation, left: Value, right: Value) {
        let truth = self.out.build(|it, span| it.compare(relation, Type::Cell, left, right, span));
        self.data.push(truth);
    }

    /// `0=` of a comparison is the opposite comparison.
    fn is_zero(&mut self) {
        let test = self.data.pop_test(&mut self.out);
        match self.out.builder.function().ops[test] {
            Op::Compare(relation, _, left, right) => self.compare(relation.negated(), left, right),
            _ => {
                self.data.push(test);
                let (cell, zero) = (self.pop(), self.constant(0));
                self.compare(Relation::Eq, cell, zero);
            }
        }
    }

    fn call(&mut self, callee: Callee, args: &[Value], result: Option<Type>) -> Value {
        self.out.build(|builder, span| builder.call(callee, args, result, span))
    }

    fn constant(&mut self, cell: i64) -> Value {
        self.out.builder.constant(Const::Cell(cell))
    }

    fn push(&mut self, op: Op) {
        let value = self.out.emit(op);
        self.data.push(value);
    }

    fn pop(&mut self) -> Value {
        self.data.pop(&mut self.out)
    }

    fn pop_two(&mut self) -> [Value; 2] {
        self.data.require(2, &mut self.out);
        let top = self.pop();
        [self.pop(), top]
    }

    /// The deepest first.
    fn pop_many(&mut self, count: i32) -> Vec<Value> {
        self.data.require(count, &mut self.out);
        let values = (0..count).rev().map(|depth| self.data.peek(depth, &mut self.out)).collect();
        self.data.discard(count as usize);
        values
    }
}
