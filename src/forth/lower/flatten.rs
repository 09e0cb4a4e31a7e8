//! A definition as blocks of stack instructions, with small words inlined.

use cranelift_entity::{PrimaryMap, SecondaryMap};

use super::effect::Summary;
use super::{Code, Effect, Level};
use crate::forth::primitives::{Action, Inline};
use crate::forth::throw;
use crate::ir::{self, Callee, Func, Function, Import, InlinedCall, Op, Place, Slot};
use crate::ir::{Terminator, Value, Variable};
use crate::source::{Span, Symbol};

/// A word of up to this many steps is inlined, until the caller has `LARGEST_CALLER`.
const LARGEST_INLINED: u32 = 128;
const LARGEST_CALLER: usize = 4000;

#[derive(Debug, Default)]
pub struct Flat {
    /// The first is the entry.
    pub blocks: Vec<Block>,
    /// The blocks in the order of the source.
    pub layout: Vec<usize>,
    pub locals: PrimaryMap<Slot, Variable>,
    pub inlines: PrimaryMap<ir::Inline, InlinedCall>,
}

#[derive(Debug, Default)]
pub struct Block {
    pub label: Option<Symbol>,
    pub steps: Vec<Step>,
    pub exit: Exit,
    pub origin: Origin,
}

#[derive(Debug, Clone, Copy)]
pub struct Step {
    pub instruction: Instruction,
    pub origin: Origin,
}

#[derive(Debug, Default, Clone, Copy)]
pub struct Origin {
    pub span: Span,
    pub inline: Option<ir::Inline>,
}

#[derive(Debug, Clone, Copy)]
pub enum Instruction {
    Literal(i64),
    Local(Slot),
    ToLocal(Slot),
    Inline(Inline),
    /// A copy of the cell this far below the top.
    Copy(i32),
    /// A primitive that Rust serves, and its effect if it needs no other cells.
    Host(Import, Option<Effect>),
    Call(Func, Summary),
    /// A call that passes cells as parameters. Only `regions` makes these.
    Direct(Func, Effect),
    /// Writes a stack back to memory. Only `regions` makes these.
    Flush(ir::Stack),
}

#[derive(Debug, Default, Clone, Copy)]
pub enum Exit {
    Jump(usize),
    /// Pops a flag.
    Branch(usize, usize),
    #[default]
    Return,
    /// Throws the code on the stack.
    Raise,
}

impl Exit {
    pub fn successors(self) -> impl DoubleEndedIterator<Item = usize> {
        match self {
            Exit::Jump(target) => [Some(target), None],
            Exit::Branch(yes, no) => [Some(yes), Some(no)],
            Exit::Return | Exit::Raise => [None, None],
        }
        .into_iter()
        .flatten()
    }
}

impl Flat {
    pub fn new(code: &mut Code, func: Func, inlining: bool) -> Flat {
        let flat = Flat::default();
        let mut flattener = Flattener { code, flat, inlining, current: 0, steps: 0 };
        let entry = flattener.new_block(None);
        flattener.enter(entry);
        flattener.body(func, Within::Itself);
        flattener.flat
    }

    /// The reachable blocks, each before its successors but for loops.
    pub fn reverse_postorder(&self) -> Vec<usize> {
        let mut seen = vec![false; self.blocks.len()];
        let (mut order, mut path) = (Vec::with_capacity(seen.len()), vec![0]);
        while let Some(&block) = path.last() {
            match self.blocks[block].exit.successors().rfind(|&next| !seen[next]) {
                Some(next) => {
                    seen[next] = true;
                    path.push(next);
                }
                None => order.extend(path.pop()),
            }
        }
        order.reverse();
        order
    }
}

struct Flattener<'a> {
    code: &'a mut Code,
    flat: Flat,
    inlining: bool,
    current: usize,
    steps: usize,
}

/// How a definition came to be among the steps, which decides where they are said to be.
#[derive(Debug, Clone, Copy)]
enum Within {
    Itself,
    Inlined(ir::Inline),
    /// A word of the system counts as a primitive: all of it stands where it is used.
    System(Origin),
}

impl Within {
    fn origin(self, span: Span) -> Origin {
        match self {
            Within::Itself => Origin { span, inline: None },
            Within::Inlined(inline) => Origin { span, inline: Some(inline) },
            Within::System(origin) => origin,
        }
    }
}

const DUP: Instruction = Instruction::Copy(0);
const DROP: Instruction = Instruction::Inline(Inline::Shuffle(1, &[]));

impl Flattener<'_> {
    /// Appends a definition. An inlined one leaves the block that follows it open.
    fn body(&mut self, func: Func, within: Within) {
        let inlined = !matches!(within, Within::Itself);
        let Some(written) = self.code.bodies[func].written.clone() else {
            let origin = within.origin(Span::NONE);
            self.step(Instruction::Literal(throw::UNSUPPORTED), origin);
            return self.raise(origin);
        };
        let first_local = self.flat.locals.len() as u32;
        self.flat.locals.extend(written.slots.values().cloned());
        let mut places = SecondaryMap::<ir::Block, usize>::new();
        for &block in &written.layout[1..] {
            let label = written.blocks[block].label.expand();
            places[block] = self.new_block(label.filter(|_| !inlined));
        }
        let after = (inlined && written.layout.len() > 1).then(|| self.new_block(None));
        for &block in &written.layout {
            if block != written.entry() {
                self.enter(places[block]);
            }
            let data = written.blocks[block];
            let mut insts = written.insts(block);
            let mut exit = match data.terminator {
                Terminator::Jump(target) => Exit::Jump(places[target]),
                Terminator::Branch(_, yes, no) => Exit::Branch(places[yes], places[no]),
                _ => after.map_or(Exit::Return, Exit::Jump),
            };
            let origin = within.origin(data.span);
            // `?DUP IF` has a known depth on each arm, which `?DUP` alone has not.
            let tests_copy = matches!(exit, Exit::Branch(..))
                && matches!(insts, &[.., dup, _] if self.is_dup_if_nonzero(&written, dup));
            if tests_copy {
                insts = &insts[..insts.len() - 2];
            }
            for &value in insts {
                self.instruction(&written, value, first_local, within);
            }
            if let (true, Exit::Branch(yes, no)) = (tests_copy, exit) {
                self.unless_zero(yes, origin);
                exit = Exit::Jump(no);
            }
            self.end(exit, origin);
        }
        if let Some(after) = after {
            self.enter(after);
        }
    }

    fn is_dup_if_nonzero(&self, written: &Function, value: Value) -> bool {
        matches!(written.ops[value], Op::Call { callee: Callee::Import(import), .. }
            if matches!(self.code.actions[import], Action::Inline(Inline::DupIfNonzero)))
    }

    fn instruction(&mut self, written: &Function, value: Value, first_local: u32, within: Within) {
        let origin = within.origin(written.span_of(value));
        let local = |slot: Slot| Slot::from_u32(first_local + slot.as_u32());
        let instruction = match written.ops[value] {
            Op::Load(_, Place::Slot(slot)) => Instruction::Local(local(slot)),
            Op::Store(Place::Slot(slot), _) => Instruction::ToLocal(local(slot)),
            Op::Call { callee: Callee::Import(import), args, .. } => {
                match self.code.actions[import] {
                    // A local's push and pop are part of its load and store, and a flag's pop
                    // is part of its branch.
                    Action::Operand => {
                        match written.args(args).first().map(|&it| written.ops[it]) {
                            Some(Op::Const(number)) => Instruction::Literal(number.bits()),
                            _ => return,
                        }
                    }
                    Action::Inline(primitive) => return self.primitive(primitive, origin),
                    Action::Host(..) if self.code.module.imports[import].name == "pick" => {
                        self.pick(import)
                    }
                    Action::Host(_, effect) => Instruction::Host(import, effect),
                    Action::Control(_) | Action::Client(_) => Instruction::Host(import, None),
                }
            }
            Op::Call { callee: Callee::Func(callee), .. } => return self.call(callee, origin),
            _ => return,
        };
        self.step(instruction, origin);
    }

    fn call(&mut self, callee: Func, origin: Origin) {
        let summary = self.code.summary(callee);
        let fits = self.inlining && summary.size <= LARGEST_INLINED && self.steps < LARGEST_CALLER;
        if fits && self.code.is_system(callee) {
            self.body(callee, Within::System(origin));
        } else if fits && self.code.level == Level::Optimized {
            let Origin { span, inline: parent } = origin;
            let inline =
                self.flat.inlines.push(InlinedCall { callee, span, parent, tail_calls: None });
            self.body(callee, Within::Inlined(inline));
        } else {
            self.step(Instruction::Call(callee, summary), origin);
        }
    }

    fn primitive(&mut self, primitive: Inline, origin: Origin) {
        match (primitive, self.last_literal()) {
            (Inline::Throw, Some(code)) if code != 0 => self.raise(origin),
            (Inline::Throw | Inline::DupIfNonzero, _) => {
                let (nonzero, after) = (self.new_block(None), self.new_block(None));
                if let Inline::Throw = primitive {
                    self.unless_zero(nonzero, origin);
                    self.end(Exit::Jump(after), origin);
                    self.enter(nonzero);
                    self.end(Exit::Raise, origin);
                } else {
                    self.step(DUP, origin);
                    self.end(Exit::Branch(nonzero, after), origin);
                    self.enter(nonzero);
                    self.step(DUP, origin);
                    self.end(Exit::Jump(after), origin);
                }
                self.enter(after);
            }
            _ => self.step(Instruction::Inline(primitive), origin),
        }
    }

    /// `PICK` is a shuffle when its depth is a small number.
    fn pick(&mut self, import: Import) -> Instruction {
        let Some(depth @ 0..16) = self.last_literal() else {
            return Instruction::Host(import, None);
        };
        self.flat.blocks[self.current].steps.pop();
        Instruction::Copy(depth as i32)
    }

    fn last_literal(&self) -> Option<i64> {
        match self.flat.blocks[self.current].steps.last()?.instruction {
            Instruction::Literal(cell) => Some(cell),
            _ => None,
        }
    }

    /// Branches with the top cell if it is not zero; else drops it and goes on.
    fn unless_zero(&mut self, target: usize, origin: Origin) {
        let zero = self.new_block(None);
        self.step(DUP, origin);
        self.end(Exit::Branch(target, zero), origin);
        self.enter(zero);
        self.step(DROP, origin);
    }

    /// Throws, and goes on in a block that nothing reaches.
    fn raise(&mut self, origin: Origin) {
        self.end(Exit::Raise, origin);
        let dead = self.new_block(None);
        self.enter(dead);
    }

    fn step(&mut self, instruction: Instruction, origin: Origin) {
        self.steps += 1;
        self.flat.blocks[self.current].steps.push(Step { instruction, origin });
    }

    fn new_block(&mut self, label: Option<Symbol>) -> usize {
        self.flat.blocks.push(Block { label, ..Block::default() });
        self.flat.blocks.len() - 1
    }

    fn enter(&mut self, block: usize) {
        self.flat.layout.push(block);
        self.current = block;
    }

    /// Sets the current block's exit. Steps may still be added, and the exit set again.
    fn end(&mut self, exit: Exit, origin: Origin) {
        let block = &mut self.flat.blocks[self.current];
        (block.exit, block.origin) = (exit, origin);
    }
}
