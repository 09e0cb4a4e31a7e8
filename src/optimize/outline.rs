//! Outlining: makes a loop a function of its own, so that a running call can go on in better
//! code (on-stack replacement).
//!
//! The variables that are live at the loop's head become parameters. Each way out calls
//! [`Import::LEAVE`] with its number, and with the variables that the loop has set and that are
//! live there:
//!
//! ```text
//! i = 0; s = 0;                          loop(i, s, n) {
//! while (i < n) {                          while (i < n) { s = s + i; i = i + 1; }
//!   s = s + i; i = i + 1;        →         leave(0, s);
//! }                                      }
//! return s;
//! ```

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::calls::MAX_BLOCKS_BY_SLOTS;
use crate::ir::{Block, Builder, Callee, Cfg, Const, Function, Import, Op, Place, Slot};
use crate::ir::{Passed, Terminator, Value};

/// A loop as a function. The slots and blocks named here are those of the whole function.
pub struct Outlined {
    pub function: Function,
    /// What to pass for each parameter. An array is passed as a pointer.
    pub inputs: Vec<Slot>,
    /// For each way out: where the whole function goes on, and the slots that it is given.
    pub exits: Vec<(Block, Vec<Slot>)>,
}

/// A function whose blocks are numbered in the order of its layout, and in which no value but
/// a constant is used outside its block.
pub struct Outliner {
    pub function: Function,
    cfg: Cfg,
    /// The blocks that read each slot before they replace all of it, and those that replace it.
    readers: SecondaryMap<Slot, Vec<Block>>,
    writers: SecondaryMap<Slot, Vec<Block>>,
}

/// What a loop does to a slot.
#[derive(Default, Clone, Copy)]
struct Use {
    is_mentioned: bool,
    is_replaced: bool,
}

impl Outliner {
    pub fn new(function: Function) -> Self {
        let mut readers = SecondaryMap::<Slot, Vec<Block>>::new();
        let mut writers = readers.clone();
        for &block in &function.layout {
            each_access(&function, block, |slot, replaces| {
                let is_replaced = writers[slot].last() == Some(&block);
                let list = if replaces { &mut writers[slot] } else { &mut readers[slot] };
                if !is_replaced && list.last() != Some(&block) {
                    list.push(block);
                }
            });
        }
        Outliner { cfg: Cfg::new(&function), function, readers, writers }
    }

    /// Outlines these blocks, to be entered at the first. None if the loop shares with the rest
    /// of the function something that cannot be passed, or is too large for the optimiser.
    pub fn outline(&self, numbers: Range<u32>) -> Option<Outlined> {
        let function = &self.function;
        let head = Block::from_u32(numbers.start);
        // Returning is left to the whole function.
        let is_inside = |block: Block| {
            numbers.contains(&block.as_u32())
                && self.cfg.is_reachable(block)
                && !matches!(function.terminator(block), Terminator::Return(_))
        };
        let blocks: Vec<Block> =
            numbers.clone().map(Block::from_u32).filter(|&block| is_inside(block)).collect();
        if blocks.first() != Some(&head) {
            return None;
        }
        let mut uses = SecondaryMap::<Slot, Use>::new();
        let mut targets = Vec::new();
        for &block in &blocks {
            each_access(function, block, |slot, replaces| {
                uses[slot].is_mentioned = true;
                uses[slot].is_replaced |= replaces;
            });
            targets.extend(function.terminator(block).successors().filter(|&to| !is_inside(to)));
        }
        targets.sort_unstable();
        targets.dedup();
        // Finding where each slot is live, below, takes time in this product.
        let mentioned = uses.values().filter(|it| it.is_mentioned).count();
        if blocks.len().saturating_mul(mentioned) > MAX_BLOCKS_BY_SLOTS {
            return None;
        }

        let has_arrays = function.has_arrays();
        let mut inputs = Vec::new();
        let mut exits: Vec<(Block, Vec<Slot>)> = targets.iter().map(|&to| (to, vec![])).collect();
        for (slot, &Use { is_replaced, .. }) in uses.iter().filter(|(_, it)| it.is_mentioned) {
            let (variable, live) = (&function.slots[slot], self.live_blocks(slot));
            let leaves = targets.iter().any(|to| live.contains(to.index()));
            let is_shared = live.contains(head.index()) || leaves;
            // Nothing else may point at a borrowed array, and only numbers can be given back.
            let may_alias = variable.ty.is_pointer() && !function.is_param(slot) && has_arrays;
            let is_number = !variable.ty.is_pointer() && !variable.is_array();
            if is_shared && (may_alias || is_replaced && !is_number) {
                return None;
            }
            if live.contains(head.index()) || variable.is_array() && leaves {
                inputs.push(slot);
            }
            for (to, outputs) in &mut exits {
                if is_replaced && live.contains(to.index()) {
                    outputs.push(slot);
                }
            }
        }
        let function = LoopCopier::new(function, &inputs).copy(&blocks, &exits);
        Some(Outlined { function, inputs, exits })
    }

    /// The blocks at whose start a slot is live: a search backwards from its readers, which
    /// stops at the blocks that replace it.
    fn live_blocks(&self, slot: Slot) -> FixedBitSet {
        let mut live = FixedBitSet::with_capacity(self.function.blocks.len());
        let mut work = self.readers[slot].clone();
        while let Some(block) = work.pop() {
            if !live.put(block.index()) {
                let passes = |from: &&Block| self.writers[slot].binary_search(from).is_err();
                work.extend(self.cfg.predecessors(block).iter().filter(passes));
            }
        }
        live
    }
}

/// Visits each mention of a slot in a block, and says whether it replaces all of the slot.
fn each_access(function: &Function, block: Block, mut visit: impl FnMut(Slot, bool)) {
    for &value in function.insts(block) {
        function.each_operand(value, |operand| {
            if let Op::LocalArray(array) = function.ops[operand] {
                visit(array, false);
            }
        });
        match function.ops[value] {
            Op::Load(_, Place::Slot(slot)) | Op::Init { array: slot, .. } => visit(slot, false),
            Op::Store(Place::Slot(slot), _) | Op::Zero(slot) => visit(slot, true),
            _ => {}
        }
    }
}

/// Writes the new function.
struct LoopCopier<'a> {
    whole: &'a Function,
    builder: Builder,
    slots: SecondaryMap<Slot, PackedOption<Slot>>,
    values: FxHashMap<Value, Value>,
}

impl<'a> LoopCopier<'a> {
    fn new(whole: &'a Function, inputs: &[Slot]) -> Self {
        let mut builder = Builder::new(whole.name, whole.span, None);
        builder.function_mut().inlines = whole.inlines.clone();
        let mut slots = SecondaryMap::new();
        for &slot in inputs {
            let (mut variable, mut passed) = (whole.slots[slot].clone(), whole.passed[slot]);
            // The loop *borrows* a local array: it gets the only pointer to it.
            if variable.is_array() {
                let (own, length) = (Passed::param_bit(slot), Some(variable.length()));
                passed = Some(Passed { own, params: own, globals: 0, is_whole: true, length });
                variable.ty = variable.ty.pointer();
            }
            let param = builder.param(variable);
            (slots[slot], builder.function_mut().passed[param]) = (param.into(), passed);
        }
        LoopCopier { whole, builder, slots, values: FxHashMap::default() }
    }

    fn copy(mut self, blocks: &[Block], exits: &[(Block, Vec<Slot>)]) -> Function {
        let all = blocks.iter().chain(exits.iter().map(|exit| &exit.0));
        let copies: FxHashMap<Block, Block> =
            all.map(|&block| (block, self.builder.new_block(None))).collect();
        for &block in blocks {
            let span = self.whole.blocks[block].span;
            self.builder.enter(copies[&block], span);
            for &value in self.whole.insts(block) {
                let copy = self.instruction(value);
                self.builder.function_mut().inlined_from[copy] = self.whole.inlined_from[value];
                self.values.insert(value, copy);
            }
            let mut terminator = self.whole.terminator(block);
            terminator.map_successors(|to| copies[&to]);
            if let Some(test) = terminator.operand_mut() {
                *test = self.operand(*test);
            }
            self.builder.terminate(terminator, span);
        }
        for ((block, outputs), number) in exits.iter().zip(0..) {
            let span = self.whole.blocks[*block].span;
            self.builder.enter(copies[block], span);
            let mut args = vec![self.builder.constant(Const::Int(number))];
            args.extend(outputs.iter().map(|&slot| self.load(slot)));
            self.builder.call(Callee::Import(Import::LEAVE), &args, None, span);
            self.builder.terminate(Terminator::Unreachable, span);
        }
        self.builder.finish()
    }

    fn instruction(&mut self, value: Value) -> Value {
        let (mut op, span) = (self.whole.ops[value], self.whole.span_of(value));
        match op {
            Op::Call { callee, args, result } => {
                let args: Vec<Value> =
                    self.whole.args(args).iter().map(|&arg| self.operand(arg)).collect();
                return self.builder.call(callee, &args, result, span);
            }
            Op::Init { array, index, value: item } if self.is_borrowed(array) => {
                let (ty, base) = (self.whole.slots[array].ty.pointer(), self.load(array));
                let index = self.builder.constant(Const::Int(index as i32));
                let element = self.builder.emit(Op::Element { ty, base, index, stride: 1 }, span);
                op = Op::Store(Place::Element(element), self.operand(item));
            }
            _ => {
                op.each_operand_mut(|operand| *operand = self.operand(*operand));
                if let Some(slot) = op.slot_mut() {
                    *slot = self.slot(*slot);
                }
            }
        }
        self.builder.emit(op, span)
    }

    fn operand(&mut self, value: Value) -> Value {
        let op = match self.whole.ops[value] {
            Op::LocalArray(array) if self.is_borrowed(array) => return self.load(array),
            Op::LocalArray(array) => Op::LocalArray(self.slot(array)),
            op if op.is_constant() => op,
            _ => return self.values[&value],
        };
        self.builder.emit(op, self.whole.span_of(value))
    }

    fn load(&mut self, slot: Slot) -> Value {
        let copy = self.slot(slot);
        let load = Op::Load(self.builder.function().slots[copy].ty, Place::Slot(copy));
        self.builder.emit(load, self.whole.slots[slot].span)
    }

    fn is_borrowed(&self, array: Slot) -> bool {
        self.slots[array].expand().is_some_and(|copy| self.builder.function().is_param(copy))
    }

    fn slot(&mut self, slot: Slot) -> Slot {
        if self.slots[slot].is_none() {
            self.slots[slot] = self.builder.slot(self.whole.slots[slot].clone()).into();
        }
        self.slots[slot].unwrap()
    }
}
