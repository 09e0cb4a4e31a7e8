//! A function's instructions as a profiler sees them.

use super::assembly::Operand;
use super::encode::{Encoder, Mode};
use super::shape::Node;
use crate::ir::{Block, Func, Module};

/// One instruction.
pub struct Dispatch {
    /// Its handler, in postfix.
    pub shape: String,
    /// The block that it starts in.
    pub block: Block,
    /// Where it goes, if it is only a jump. After a branch, it runs for that arm alone.
    pub jumps_to: Option<Block>,
    /// Whether control reaches it only from the instruction before, and not by a return.
    pub may_be_fused: bool,
}

/// None of them if the function is invalid.
pub fn dispatches(module: &Module, func: Func) -> Vec<Dispatch> {
    let (function, mut encoder) = (&module.functions[func], Encoder::default());
    let Ok(assembly) = encoder.encode(module, function, Mode::Fast) else { return Vec::new() };
    let start = |block: Block| assembly.labels[block] as usize;
    let mut blocks = function.layout.iter().copied().filter(|&block| start(block) > 0).peekable();
    let (mut block, mut before) = (function.entry(), Node::Call);
    let mut all = Vec::new();
    for (index, opcode, operands) in assembly.walk() {
        while let Some(next) = blocks.next_if(|&next| start(next) <= index) {
            block = next;
        }
        let returns_here = matches!(before, Node::Call | Node::Host | Node::Execute);
        all.push(Dispatch {
            shape: format!("{:?}", opcode.shape()),
            block,
            jumps_to: match *operands {
                [Operand::Label(target)] if opcode.shape().length() == 1 => Some(target),
                _ => None,
            },
            may_be_fused: !assembly.instructions[index].is_target && !returns_here,
        });
        before = opcode.shape().last();
    }
    all
}
