//! From a definition as written to blocks of stack instructions, with small words inlined.

use std::ops::Range;

use cranelift_entity::EntityRef;

use super::code::Definitions;
use super::flat::{Block, Exit, Flat, Located, Origin};
use super::instruction::{ANY_EFFECTS, Effect, FLOATS, RETURNS, ReturnAddress, on_data};
use super::instruction::{Instruction, Lowering, StackOp, Summary, Unnamed, stack_of};
use super::written::{Item, Written};
use crate::forth::throw;
use crate::ir::{self, BinOp, Callee, Const, Func, Import, InlinedCall, Relation};
use crate::ir::{Slot, Stack, UnOp};
use crate::source::{Span, Symbol};

/// A word of up to this many steps is inlined, until the caller has `LARGEST_CALLER`.
const LARGEST_INLINED: u32 = 128;
const LARGEST_CALLER: usize = 4000;

/// The top byte of every return address. No address in the arena has it.
const ADDRESS_TAG: i64 = 0x5A;

/// Why a word is flattened, which decides what is inlined into it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// To find the word's effects. Nothing is inlined.
    Effects,
    /// To follow its return address, also through the system's words such as `2R>`.
    Address,
    Lowering,
}

/// The functions that `func` calls must have their summaries.
pub fn flatten(code: &Definitions, func: Func, purpose: Purpose) -> Flat {
    let flat = Flat::default();
    let mut flattener =
        Flattener { code, flat, purpose, current: 0, steps: 0, resume_points: Vec::new() };
    let entry = flattener.new_block(None);
    flattener.enter(entry);
    if code.bodies[func].resumes {
        flattener.resumable_body(func);
    } else {
        flattener.body(func, Within::Itself, None);
    }
    flattener.flat
}

/// Appends steps to the `current` block of `flat`, and counts them in `steps`.
struct Flattener<'a> {
    code: &'a Definitions,
    flat: Flat,
    purpose: Purpose,
    current: usize,
    steps: usize,
    /// The block after each `TRY`.
    resume_points: Vec<usize>,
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

/// A definition whose steps are being appended.
struct Source<'a> {
    func: Func,
    written: &'a Written,
    within: Within,
    first_local: u32,
    /// Where an inlined one goes on, once something jumps there.
    after: Option<usize>,
}

const DUP: StackOp = StackOp::Copy(Stack::Data, 0);
const DROP: StackOp = StackOp::Shuffle(Stack::Data, 1, &[]);
const TO_RETURNS: StackOp = StackOp::Move(Stack::Data, Stack::Return);
const FROM_RETURNS: StackOp = StackOp::Move(Stack::Return, Stack::Data);
const EQUALS: StackOp = StackOp::Compare(Stack::Data, Relation::Eq);

impl Flattener<'_> {
    /// Appends a definition. An inlined one, or one that is given a block to go on at, leaves
    /// the block that follows it open.
    fn body(&mut self, func: Func, within: Within, after: Option<usize>) {
        let (body, nowhere) = (&self.code.bodies[func], within.origin(Span::NONE));
        if let Some(inside) = body.isolates {
            self.literal(inside.index() as i64, nowhere);
            return self.step(Instruction::Host(Unnamed::Isolate.into(), ANY_EFFECTS), nowhere);
        }
        // A word that is run before its `;` throws.
        let Some(written) = body.written.as_deref() else {
            self.literal(throw::UNSUPPORTED, nowhere);
            return self.dead_end(Exit::Raise, nowhere);
        };
        let first_local = self.flat.locals.len() as u32;
        self.flat.locals.extend(written.locals.iter().cloned());
        let mut source = Source { func, written, within, first_local, after };
        // Even a word that loops for ever must leave a block open.
        if written.blocks.len() > 1 {
            self.way_out(&mut source);
        }
        let mut places = vec![self.current];
        for block in &written.blocks[1..] {
            let label = if let Within::Itself = within { block.label } else { None };
            places.push(self.new_block(label));
        }
        for (number, block) in written.blocks.iter().enumerate() {
            if number > 0 {
                self.enter(places[number]);
            }
            let (items, origin) = (block.items.clone(), within.origin(block.span));
            if let Exit::Branch(yes, no) = block.exit {
                self.branch(&mut source, items, [places[yes], places[no]], origin);
                continue;
            }
            self.items(&mut source, items);
            let exit = match block.exit {
                Exit::Jump(target) => Exit::Jump(places[target]),
                // A straight word that is inlined just runs on into its caller.
                _ if written.blocks.len() == 1 && source.after.is_none() => Exit::Return,
                _ => self.way_out(&mut source),
            };
            self.end(exit, origin);
        }
        if let Some(after) = source.after {
            self.enter(after);
        }
    }

    /// What `EXIT` is in this definition: a return, or a jump to the rest of its caller.
    fn way_out(&mut self, source: &mut Source) -> Exit {
        match source.within {
            Within::Itself if source.after.is_none() => Exit::Return,
            _ => Exit::Jump(*source.after.get_or_insert_with(|| self.new_block(None))),
        }
    }

    /// Appends a block that ends with a branch. `?DUP IF` and `?DUP 0= IF` have a known depth
    /// on each arm, which `?DUP` alone has not.
    fn branch(
        &mut self,
        source: &mut Source,
        items: Range<usize>,
        [yes, no]: [usize; 2],
        at: Origin,
    ) {
        let lowering = |&(item, _): &(Item, Span)| match item {
            Item::Call(Callee::Import(import)) => Some(self.code.lowerings[import]),
            _ => None,
        };
        let is_dup = |item| matches!(lowering(item), Some(Lowering::DupIfNonzero));
        let is_zero = |item| matches!(lowering(item), Some(Lowering::Inline(StackOp::IsZero)));
        let (left_out, arms) = match &source.written.items[items.clone()] {
            [.., dup] if is_dup(dup) => (1, Some([yes, no])),
            [.., dup, not] if is_dup(dup) && is_zero(not) => (2, Some([no, yes])),
            _ => (0, None),
        };
        self.items(source, items.start..items.end - left_out);
        let Some([nonzero, zero]) = arms else { return self.end(Exit::Branch(yes, no), at) };
        self.unless_zero(nonzero, at);
        self.end(Exit::Jump(zero), at);
    }

    /// A word with `TRY` starts again after an exception, and goes straight to that `TRY`.
    fn resumable_body(&mut self, func: Func) {
        let (start, dispatch) = (self.new_block(None), self.new_block(None));
        let nowhere = Origin::default();
        self.end(Exit::Jump(dispatch), nowhere);
        self.enter(start);
        // Its return stack is its own, so it supplies the address that a callee may leave to.
        self.literal(ADDRESS_TAG << 56, nowhere);
        self.inline(TO_RETURNS, nowhere);
        let end = self.new_block(None);
        self.body(func, Within::Itself, Some(end));
        self.inline(FROM_RETURNS, nowhere);
        self.inline(DROP, nowhere);
        self.end(Exit::Return, nowhere);
        self.enter(dispatch);
        for (number, point) in (1..).zip(std::mem::take(&mut self.resume_points)) {
            let next = self.new_block(None);
            self.step(Instruction::Host(Unnamed::ResumePoint.into(), [None; 3]), nowhere);
            self.literal(number, nowhere);
            self.inline(EQUALS, nowhere);
            self.end(Exit::Branch(point, next), nowhere);
            self.enter(next);
        }
        self.end(Exit::Jump(start), nowhere);
    }

    fn items(&mut self, source: &mut Source, numbers: Range<usize>) {
        for number in numbers {
            let (item, span) = source.written.items[number];
            let origin = source.within.origin(span);
            match item {
                Item::Literal(number) => self.step(Instruction::Literal(number), origin),
                Item::Local(slot) => self.local(source, slot, false, origin),
                Item::ToLocal(slot) => self.local(source, slot, true, origin),
                Item::Call(Callee::Func(callee)) => self.call(source, number, callee, origin),
                Item::Call(Callee::Import(import)) => self.primitive(import, origin),
            }
        }
    }

    /// Appends a push of a local, or if `stores` a pop into it.
    fn local(&mut self, source: &Source, slot: Slot, stores: bool, origin: Origin) {
        let stack = stack_of(source.written.locals[slot.index()].ty);
        if !self.code.bodies[source.func].resumes {
            let slot = Slot::from_u32(source.first_local + slot.as_u32());
            let access = if stores { Instruction::ToLocal } else { Instruction::Local };
            return self.step(access(stack, slot), origin);
        }
        // An exception drops the frame, so a word with `TRY` keeps its locals with the host.
        if stores && stack == Stack::Float {
            self.inline(StackOp::Unary(UnOp::ToBits), origin);
        }
        self.literal(slot.index() as i64, origin);
        if stores {
            return self.step(Instruction::Host(Unnamed::StoreLocal.into(), on_data(2, 0)), origin);
        }
        self.step(Instruction::Host(Unnamed::FetchLocal.into(), on_data(1, 1)), origin);
        if stack == Stack::Float {
            self.inline(StackOp::Unary(UnOp::FromBits), origin);
        }
    }

    /// A word that reaches for its return address finds one on the return stack, and leaves
    /// there the one that it returns to. If that is another, its caller returns too.
    fn call(&mut self, source: &mut Source, site: usize, callee: Func, origin: Origin) {
        let mut summary = self.code.bodies[callee].summary.unwrap_or(Summary::UNKNOWN);
        if self.purpose != Purpose::Lowering || summary.address == ReturnAddress::Unused {
            return self.call_or_inline(callee, summary, origin);
        }
        // An address names the definition and the place of the call in it.
        let serial = i64::from(self.code.bodies[source.func].serial & 0xFF_FFFF);
        // The low byte stays clear, so that an address that has been stepped matches none.
        let address = ADDRESS_TAG << 56 | serial << 32 | (site as i64 & 0xFF_FFFF) << 8;
        let may_leave = !matches!(summary.address, ReturnAddress::Used { leaves: 0, .. });
        // From here on, the address is one of the cells that the callee takes and gives.
        summary.effects[RETURNS] = match summary.effects[RETURNS] {
            Some(Effect { takes, gives }) if !may_leave => Some(Effect::new(takes + 1, gives + 1)),
            _ => None,
        };
        summary.comes_back |= may_leave;
        self.literal(address, origin);
        self.inline(TO_RETURNS, origin);
        self.call_or_inline(callee, summary, origin);
        if may_leave {
            self.unless_returned_to(address, source, origin);
        }
        self.inline(FROM_RETURNS, origin);
        self.inline(DROP, origin);
    }

    /// Returns if the return stack holds another address, and throws if it holds none.
    fn unless_returned_to(&mut self, address: i64, source: &mut Source, origin: Origin) {
        let [here, elsewhere, leave, lost] = [(); 4].map(|()| self.new_block(None));
        self.inline(StackOp::CopyReturn(0), origin);
        self.literal(address, origin);
        self.inline(EQUALS, origin);
        self.end(Exit::Branch(here, elsewhere), origin);

        self.enter(elsewhere);
        self.inline(StackOp::CopyReturn(0), origin);
        self.literal(-1 << 56 | 0xFF, origin);
        self.inline(StackOp::Binary(Stack::Data, BinOp::And), origin);
        self.literal(ADDRESS_TAG << 56, origin);
        self.inline(EQUALS, origin);
        self.end(Exit::Branch(leave, lost), origin);

        self.enter(leave);
        let exit = self.way_out(source);
        self.end(exit, origin);

        self.enter(lost);
        self.literal(throw::RETURNS_UNBALANCED, origin);
        self.end(Exit::Raise, origin);
        self.enter(here);
    }

    /// The system's words are inlined even without optimising, as they stand for primitives.
    fn call_or_inline(&mut self, callee: Func, summary: Summary, origin: Origin) {
        let fits = summary.size <= LARGEST_INLINED && self.steps < LARGEST_CALLER;
        let lowering = self.purpose == Purpose::Lowering;
        if fits && self.purpose != Purpose::Effects && self.code.bodies[callee].is_system {
            self.body(callee, Within::System(origin), None);
        } else if fits && lowering && self.code.optimizes {
            let Origin { span, inline: parent } = origin;
            let inline =
                self.flat.inlines.push(InlinedCall { callee, span, parent, tail_calls: None });
            self.body(callee, Within::Inlined(inline), None);
        } else {
            self.step(Instruction::Call(callee, summary), origin);
            if lowering && !summary.comes_back {
                self.dead_end(Exit::Unreachable, origin);
            }
        }
    }

    fn primitive(&mut self, import: Import, origin: Origin) {
        let lowering = self.code.lowerings[import];
        match (lowering, self.last_literal()) {
            (Lowering::Final, _) => {
                self.step(lowering.instruction(import), origin);
                self.dead_end(Exit::Unreachable, origin);
            }
            (Lowering::Pick(stack), Some(depth @ 0..16)) => {
                self.flat.blocks[self.current].steps.pop();
                self.inline(StackOp::Copy(stack, depth as i32), origin);
            }
            (Lowering::Roll, Some(depth @ 0..16)) => {
                self.flat.blocks[self.current].steps.pop();
                self.inline(StackOp::Roll(depth as i32), origin);
            }
            (Lowering::Throw, Some(code)) if code != 0 => self.dead_end(Exit::Raise, origin),
            (Lowering::Throw, _) => {
                let (nonzero, after) = (self.new_block(None), self.new_block(None));
                self.unless_zero(nonzero, origin);
                self.end(Exit::Jump(after), origin);
                self.enter(nonzero);
                self.end(Exit::Raise, origin);
                self.enter(after);
            }
            (Lowering::DupIfNonzero, _) => {
                let (nonzero, after) = (self.new_block(None), self.new_block(None));
                self.inline(DUP, origin);
                self.end(Exit::Branch(nonzero, after), origin);
                self.enter(nonzero);
                self.inline(DUP, origin);
                self.end(Exit::Jump(after), origin);
                self.enter(after);
            }
            (Lowering::Try, _) => {
                let after = self.new_block(None);
                self.resume_points.push(after);
                self.literal(self.resume_points.len() as i64, origin);
                self.step(Instruction::Host(import, [None; 3]), origin);
                self.end(Exit::Jump(after), origin);
                self.enter(after);
            }
            _ => self.step(lowering.instruction(import), origin),
        }
    }

    /// The number that the step before has pushed, if it was a literal.
    fn last_literal(&self) -> Option<i64> {
        match self.flat.blocks[self.current].steps.last()?.instruction {
            Instruction::Literal(Const::Cell(cell)) => Some(cell),
            _ => None,
        }
    }

    /// Branches with the top cell if it is not zero; else drops it and goes on.
    fn unless_zero(&mut self, target: usize, origin: Origin) {
        let zero = self.new_block(None);
        self.inline(DUP, origin);
        self.end(Exit::Branch(target, zero), origin);
        self.enter(zero);
        self.inline(DROP, origin);
    }

    /// Ends the path, and goes on in a block that nothing reaches.
    fn dead_end(&mut self, exit: Exit, origin: Origin) {
        self.end(exit, origin);
        let dead = self.new_block(None);
        self.enter(dead);
    }

    fn literal(&mut self, cell: i64, origin: Origin) {
        self.step(Instruction::Literal(Const::Cell(cell)), origin);
    }

    fn inline(&mut self, op: StackOp, origin: Origin) {
        self.step(Instruction::Inline(op), origin);
    }

    fn step(&mut self, instruction: Instruction, origin: Origin) {
        self.steps += 1;
        self.flat.uses_floats |= instruction.effects()[FLOATS].is_some_and(|it| it != Effect::NONE);
        self.flat.blocks[self.current].steps.push(Located { instruction, origin });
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
