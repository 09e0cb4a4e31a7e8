//! One stack at compile time: which value, slot or memory cell holds each position.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::flat::Origin;
use super::instruction::type_on;
use super::regions::EntryState;
use crate::ir::{Builder, Op, Place, Slot, Stack, Type, UnOp, Value, Variable};
use crate::source::Span;

/// The function being written, and the source that its next instruction comes from.
pub struct Output {
    pub builder: Builder,
    pub origin: Origin,
    slots: FxHashMap<(Stack, i32), Slot>,
}

impl Output {
    pub fn new(builder: Builder) -> Self {
        Output { builder, origin: Origin::default(), slots: FxHashMap::default() }
    }

    pub fn emit(&mut self, op: Op) -> Value {
        self.build(|builder, span| builder.emit(op, span))
    }

    /// Makes an instruction, and notes the inlined call that it comes from.
    pub fn build(&mut self, make: impl FnOnce(&mut Builder, Span) -> Value) -> Value {
        let value = make(&mut self.builder, self.origin.span);
        if let Some(inline) = self.origin.inline {
            self.builder.function_mut().inlined_from[value] = inline.into();
        }
        value
    }

    pub fn unary(&mut self, op: UnOp, operand: Value) -> Value {
        self.build(|builder, span| builder.unary(op, operand, span))
    }

    /// Reads the cell at a position in memory, where a float is its bits.
    pub fn peek(&mut self, stack: Stack, position: i32) -> Value {
        let cell = self.emit(Op::Peek(stack, -1 - position));
        if stack == Stack::Float { self.unary(UnOp::FromBits, cell) } else { cell }
    }

    pub fn poke(&mut self, stack: Stack, position: i32, value: Value) {
        let cell = if stack == Stack::Float { self.unary(UnOp::ToBits, value) } else { value };
        self.emit(Op::Poke(stack, -1 - position, cell));
    }

    pub fn shift(&mut self, stack: Stack, cells: i32) {
        if cells != 0 {
            self.emit(Op::Shift(stack, cells));
        }
    }

    /// The slot of a position, which all regions share.
    fn place(&mut self, stack: Stack, position: i32) -> Place {
        let new = || self.builder.slot(Variable::scalar(None, type_on(stack), Span::NONE));
        Place::Slot(*self.slots.entry((stack, position)).or_insert_with(new))
    }
}

/// One stack at the point reached. `regions` says what positions are.
#[derive(Debug, Clone)]
pub struct Simulation {
    stack: Stack,
    /// The position of the first of `cells`. Those below it are in memory.
    bottom: i32,
    cells: VecDeque<Cell>,
    /// How many cells are known to lie under the pointer.
    proven: i32,
}

/// What one position holds.
#[derive(Debug, Clone, Copy)]
pub struct Cell {
    /// None until it is needed. A flag is the int of its comparison until then too.
    value: Option<Value>,
    /// A place that still holds it, where it need not be written.
    home: Home,
}

/// The slot or the memory of a position, which need not be the cell's own after a shuffle.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Home {
    None,
    Slot(i32),
    Memory(i32),
}

impl From<Value> for Cell {
    fn from(value: Value) -> Cell {
        Cell { value: Some(value), home: Home::None }
    }
}

impl Simulation {
    pub fn new(stack: Stack, EntryState { bottom, top, proven, .. }: EntryState) -> Self {
        let cells = (bottom..top).map(|at| Cell { value: None, home: Home::Slot(at) }).collect();
        Simulation { stack, bottom, cells, proven }
    }

    fn top(&self) -> i32 {
        self.bottom + self.cells.len() as i32
    }

    /// Checks that the stack holds `count` cells, unless that is known.
    pub fn require(&mut self, count: i32, out: &mut Output) {
        let lowest = self.top() - count;
        if -lowest > self.proven {
            self.proven = -lowest;
            out.emit(Op::Require(self.stack, self.proven as u32));
        }
        self.reach(lowest);
    }

    /// Takes the cells down to a position into the simulation, without reading them.
    fn reach(&mut self, lowest: i32) {
        while self.bottom > lowest {
            self.bottom -= 1;
            self.cells.push_front(Cell { value: None, home: Home::Memory(self.bottom) });
        }
    }

    pub fn push(&mut self, cell: impl Into<Cell>) {
        self.cells.push_back(cell.into());
    }

    /// The cell this far below the top, which remembers its home if it is pushed again.
    pub fn cell(&mut self, depth: i32, out: &mut Output) -> Cell {
        self.require(depth + 1, out);
        let index = self.cells.len() - 1 - depth as usize;
        self.load(index, out);
        self.cells[index]
    }

    pub fn peek(&mut self, depth: i32, out: &mut Output) -> Value {
        self.require(depth + 1, out);
        self.read(self.cells.len() - 1 - depth as usize, out)
    }

    pub fn pop(&mut self, out: &mut Output) -> Value {
        let value = self.peek(0, out);
        self.cells.pop_back();
        value
    }

    /// Pops what a branch can test: a cell, or the comparison that a flag stands for.
    pub fn pop_test(&mut self, out: &mut Output) -> Value {
        self.require(1, out);
        let value = self.load(self.cells.len() - 1, out);
        self.cells.pop_back();
        value
    }

    /// The deepest first.
    pub fn pop_many(&mut self, count: i32, out: &mut Output) -> Vec<Value> {
        self.require(count, out);
        let values = (0..count).rev().map(|depth| self.peek(depth, out)).collect();
        self.cells.truncate(self.cells.len() - count as usize);
        values
    }

    /// Replaces the top `takes` cells with these of them, numbered from the deepest.
    pub fn shuffle(&mut self, takes: i32, gives: impl Iterator<Item = i32>, out: &mut Output) {
        self.require(takes, out);
        let first = self.cells.len() - takes as usize;
        for index in gives.map(|index| first + index as usize) {
            self.load(index, out);
            self.cells.push_back(self.cells[index]);
        }
        self.cells.drain(first..first + takes as usize);
    }

    /// A cell's value. A comparison becomes a flag of -1 or 0 only now.
    fn read(&mut self, index: usize, out: &mut Output) -> Value {
        let value = self.load(index, out);
        if out.builder.function().type_of(value) != Some(Type::Int) {
            return value;
        }
        *self.cells[index].value.insert(out.unary(UnOp::Flag, value))
    }

    /// A cell's value or comparison, which is fetched from its home the first time.
    fn load(&mut self, index: usize, out: &mut Output) -> Value {
        let cell = &mut self.cells[index];
        *cell.value.get_or_insert_with(|| match cell.home {
            Home::Slot(at) => {
                let place = out.place(self.stack, at);
                out.emit(Op::Load(type_on(self.stack), place))
            }
            Home::Memory(at) => out.peek(self.stack, at),
            Home::None => unreachable!("a cell has a value or a home"),
        })
    }

    /// The cells that are not at `home` of their position. All are read before any is
    /// written, since one may move to where another was.
    fn strays(&mut self, home: fn(i32) -> Home, out: &mut Output) -> Vec<(i32, Value)> {
        let mut strays = Vec::new();
        for (index, position) in (self.bottom..self.top()).enumerate() {
            if self.cells[index].home != home(position) {
                strays.push((position, self.read(index, out)));
            }
        }
        strays
    }

    /// Writes the stack to memory, and moves its pointer to the top.
    pub fn flush(&mut self, out: &mut Output) {
        for (position, value) in self.strays(Home::Memory, out) {
            out.poke(self.stack, position, value);
        }
        let top = self.top();
        out.shift(self.stack, top);
        self.bottom = 0;
        self.cells.clear();
        self.proven += top;
    }

    /// Notes that a flushed stack has gained this many cells, or an unknown number.
    pub fn changed(&mut self, gain: Option<i32>) {
        self.proven = gain.map_or(0, |gain| (self.proven + gain).max(0));
    }

    /// Puts the cells where a block expects them. This may read a cell that does not exist,
    /// which is harmless: whatever uses it will check the depth first.
    pub fn settle(&mut self, state: EntryState, out: &mut Output) {
        if state.flushed {
            return self.flush(out);
        }
        self.reach(state.bottom);
        for (position, value) in self.strays(Home::Slot, out) {
            let place = out.place(self.stack, position);
            out.emit(Op::Store(place, value));
        }
    }
}
