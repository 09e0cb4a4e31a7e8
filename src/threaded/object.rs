//! One function's code as it will lie in memory, except for the addresses: what the verifier
//! checks and the linker takes.

use cranelift_entity::packed_option::PackedOption;

use super::frame::FrameLayout;
use super::interpreter::Opcode;
use crate::ir::Inline;
use crate::source::Span;

/// The turns that a counter starts with.
pub const FIRST_TURNS: u32 = 500;

/// The words of code that an address takes.
pub const ADDRESS_WORDS: u32 = 2;

#[derive(Debug, Default)]
pub struct Object {
    /// Where a handler's address will be stand its opcode, and 1 if a branch leads there.
    /// A label is a position among these words, and a callee the number of a function.
    pub words: Vec<u32>,
    /// One for each check and call, in order.
    pub sites: Vec<Site>,
    pub frame: FrameLayout,
}

/// What to blame for a fault.
#[derive(Debug, Clone, Copy)]
pub struct Site {
    /// The first word of its instruction.
    pub position: u32,
    /// [`Span::NONE`] if it stands for no IR.
    pub span: Span,
    pub inlined_from: PackedOption<Inline>,
}

impl Site {
    pub fn has_source(&self) -> bool {
        self.span != Span::NONE || self.inlined_from.is_some()
    }
}

impl Object {
    pub fn clear(&mut self) {
        self.words.clear();
        self.sites.clear();
    }

    /// Starts an instruction, and gives its position.
    pub fn begin(&mut self, opcode: Opcode, is_target: bool) -> u32 {
        self.words.extend([opcode.number(), is_target.into()]);
        self.words.len() as u32 - ADDRESS_WORDS
    }

    /// Whether a branch may lead to the instruction at a position.
    pub fn is_target(&self, position: usize) -> bool {
        self.words[position + 1] != 0
    }

    /// The opcode and the operands of the instruction at a position, if it is a whole one.
    pub fn instruction(&self, position: usize) -> Option<(Opcode, &[u32])> {
        let opcode = Opcode::numbered(*self.words.get(position)?)?;
        let operands = position + ADDRESS_WORDS as usize..position + opcode.words() as usize;
        Some((opcode, self.words.get(operands)?))
    }
}
