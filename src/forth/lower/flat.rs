//! A definition as blocks of stack instructions.

use cranelift_entity::PrimaryMap;

use super::instruction::Instruction;
use crate::ir::{Inline, InlinedCall, Slot, Variable};
use crate::source::{Span, Symbol};

/// A definition with the words that are inlined into it.
#[derive(Debug, Default)]
pub struct Flat {
    /// The first is the entry.
    pub blocks: Vec<Block>,
    /// The blocks in the order of the source.
    pub layout: Vec<usize>,
    pub locals: PrimaryMap<Slot, Variable>,
    pub inlines: PrimaryMap<Inline, InlinedCall>,
    /// Whether any step is known to take or give a float.
    pub uses_floats: bool,
}

/// A basic block. `origin` is that of its exit.
#[derive(Debug, Default)]
pub struct Block {
    pub label: Option<Symbol>,
    pub steps: Vec<Located>,
    pub exit: Exit,
    pub origin: Origin,
}

/// One step: an instruction, and where it comes from.
#[derive(Debug, Clone, Copy)]
pub struct Located {
    pub instruction: Instruction,
    pub origin: Origin,
}

/// The place in the source to blame for a fault, and the inlined call that it lies in.
#[derive(Debug, Default, Clone, Copy)]
pub struct Origin {
    pub span: Span,
    pub inline: Option<Inline>,
}

/// How a block ends. A target is a place among the blocks.
#[derive(Debug, Default, Clone, Copy)]
pub enum Exit {
    Jump(usize),
    /// Pops a flag.
    Branch(usize, usize),
    #[default]
    Return,
    /// Throws the code on the stack.
    Raise,
    /// The last step never returns.
    Unreachable,
}

impl Exit {
    pub fn successors(self) -> impl DoubleEndedIterator<Item = usize> {
        let (targets, count) = match self {
            Exit::Jump(target) => ([target, 0], 1),
            Exit::Branch(yes, no) => ([yes, no], 2),
            Exit::Return | Exit::Raise | Exit::Unreachable => ([0, 0], 0),
        };
        targets.into_iter().take(count)
    }
}

impl Flat {
    /// The reachable blocks, each before its successors except for loops.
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
