//! What the encoder must know of a whole function before it starts.

use cranelift_entity::EntityRef;

use super::tree::Tree;
use crate::analysis::Access;
use crate::ir::{Block, Function, Value};
use crate::threaded::loops::LoopHeads;

#[derive(Default)]
pub struct Survey {
    /// The reachable blocks, in layout order.
    pub order: Vec<Block>,
    pub blocks: Vec<BlockFacts>,
    pub loop_heads: LoopHeads,
    pub values: Vec<ValueFacts>,
    /// Whether anything writes each slot. A load of one that nothing writes is the slot itself.
    pub written: Vec<bool>,
}

#[derive(Default, Clone, Copy)]
pub struct BlockFacts {
    is_reachable: bool,
    /// Whether control arrives other than by falling through.
    pub is_target: bool,
}

#[derive(Default, Clone, Copy)]
pub struct ValueFacts {
    pub uses: u32,
    /// One more than the place of its block in `order`.
    block: u32,
    /// Whether another block uses it.
    pub escapes: bool,
    pub location: Location,
}

impl ValueFacts {
    /// Its uses, if they all lie in its own block, and else 0.
    pub fn uses_in_block(self) -> u32 {
        if self.escapes { 0 } else { self.uses }
    }
}

/// Where a value is, as the encoder goes.
#[derive(Default, Clone, Copy)]
pub enum Location {
    #[default]
    Nowhere,
    Frame(u32),
    Waiting(Tree),
}

impl Survey {
    pub fn take(&mut self, function: &Function) -> Result<(), &'static str> {
        refill(&mut self.blocks, function.blocks.len());
        refill(&mut self.values, function.ops.len());
        refill(&mut self.written, function.slots.len());

        self.order.clear();
        self.order.push(*function.layout.first().ok_or("a function has no blocks")?);
        while let Some(block) = self.order.pop() {
            let facts = self.blocks.get_mut(block.index()).ok_or("a branch is never resolved")?;
            if !std::mem::replace(&mut facts.is_reachable, true) {
                self.order.extend(function.decided_terminator(block).successors());
            }
        }
        let reachable = |block: &&Block| self.blocks[block.index()].is_reachable;
        self.order.extend(function.layout.iter().filter(reachable));
        let code = self.order.iter().map(|&block| (block, function.decided_terminator(block)));
        self.loop_heads.find(function.blocks.len(), code);

        for index in 0..self.order.len() {
            let (block, number) = (self.order[index], index as u32 + 1);
            for &value in function.insts(block) {
                function.each_operand(value, |operand| self.count(operand, number));
                self.values[value.index()].block = number;
                if let Some(Access { slot, writes: true, .. }) = Access::of(&function.ops[value]) {
                    self.written[slot.index()] = true;
                }
            }
            let terminator = function.decided_terminator(block);
            if let Some(operand) = terminator.operand() {
                self.count(operand, number);
            }
            for target in terminator.successors() {
                self.blocks[target.index()].is_target |= self.order.get(index + 1) != Some(&target);
            }
        }
        Ok(())
    }

    fn count(&mut self, used: Value, block: u32) {
        let facts = &mut self.values[used.index()];
        facts.uses += 1;
        facts.escapes |= facts.block != block;
    }
}

fn refill<T: Default + Clone>(buffer: &mut Vec<T>, length: usize) {
    buffer.clear();
    buffer.resize(length, T::default());
}
