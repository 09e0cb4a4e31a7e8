//! One function's threaded code before it has an address: what the encoder makes and the
//! verifier checks.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::interpreter::Opcode;
use super::shape::Kind;
use crate::ir::{Block, Func, Function, Global, Import, Slot, Value, Variable};
use crate::source::Span;

/// A frame starts with its return address and its caller's frame pointer.
pub const HEADER_BYTES: u32 = 16;
pub const NUMBER_BYTES: u32 = 8;
pub const POINTER_BYTES: u32 = 16;
/// A call checks that this much room is left. A larger frame checks for itself.
pub const SMALL_FRAME_BYTES: u32 = 1 << 16;
/// The words of code that an address takes.
pub const ADDRESS_WORDS: u32 = 2;

#[derive(Debug, Default)]
pub struct Assembly {
    pub instructions: Vec<Instruction>,
    /// The operands of all the instructions, in order.
    pub operands: Vec<Operand>,
    /// For each check and call of all the instructions, the IR that it stands for.
    pub sites: Vec<PackedOption<Value>>,
    /// The instruction at which each block starts.
    pub labels: SecondaryMap<Block, u32>,
    pub frame: FrameLayout,
}

#[derive(Debug, Clone, Copy)]
pub struct Instruction {
    /// None for one that was fused into the one before, and so takes no room.
    pub opcode: Option<Opcode>,
    pub operand_count: u8,
    pub site_count: u8,
    /// Whether a branch leads here.
    pub is_target: bool,
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    /// One that the accumulator replaced.
    Dropped,
    Word(u32),
    /// Offsets into the frame.
    Number(u32),
    Pointer(u32),
    /// Offsets into the next frame.
    NumberArgument(u32),
    PointerArgument(u32),
    /// A global and an index into it.
    Global(Global, u32),
    GlobalArray(Global),
    LocalArray {
        offset: u32,
        length: u32,
    },
    Label(Block),
    Callee(Func),
    /// Each argument takes [`POINTER_BYTES`]; `pointers` has a bit for each that is one.
    Host {
        import: Import,
        count: u32,
        pointers: u16,
    },
    FrameSize,
    Extent,
    Reach(i32),
}

/// Where things are in a frame, in bytes.
#[derive(Debug, Default)]
pub struct FrameLayout {
    pub size: u32,
    /// `size`, and the header and arguments of the largest call.
    pub extent: u32,
    pub slots: SecondaryMap<Slot, u32>,
    /// Every place that holds a pointer, in rising order.
    pub pointers: Vec<u32>,
    /// Where a call puts a result that nothing reads.
    pub scratch: u32,
}

impl FrameLayout {
    /// A local array is followed by a pointer to it. The gap lets a cell be written at the
    /// last element, so that the verifier need not know how wide each number is.
    pub fn array_pointer(&self, slot: Slot, array: &Variable) -> u32 {
        (self.slots[slot] + 4 * array.length() + 4).next_multiple_of(NUMBER_BYTES)
    }
}

impl Operand {
    #[inline]
    pub fn kind(self) -> Option<Kind> {
        Some(match self {
            Operand::Dropped => return None,
            Operand::Word(_) => Kind::Word,
            Operand::Number(_) | Operand::NumberArgument(_) => Kind::Number,
            Operand::Pointer(_) | Operand::PointerArgument(_) => Kind::Pointer,
            Operand::Global(..) => Kind::Global,
            Operand::GlobalArray(_) => Kind::GlobalArray,
            Operand::LocalArray { .. } => Kind::LocalArray,
            Operand::Label(_) => Kind::Label,
            Operand::Callee(_) => Kind::Callee,
            Operand::Host { .. } => Kind::Host,
            Operand::FrameSize => Kind::FrameSize,
            Operand::Extent => Kind::Extent,
            Operand::Reach(_) => Kind::Reach,
        })
    }
}

impl Assembly {
    /// Each instruction that takes room, with its index and its operands.
    #[inline]
    pub fn walk(&self) -> impl Iterator<Item = (usize, Opcode, &[Operand])> {
        let mut rest = self.operands.as_slice();
        self.instructions.iter().enumerate().filter_map(move |(index, instruction)| {
            let operands = rest.split_off(..instruction.operand_count.into())?;
            Some((index, instruction.opcode?, operands))
        })
    }

    /// Where each instruction starts, in words, and last where the code ends.
    pub fn positions(&self, positions: &mut Vec<u32>) {
        positions.clear();
        let mut end = 0;
        positions.push(end);
        positions.extend(self.instructions.iter().map(|instruction| {
            end += instruction.opcode.map_or(0, Opcode::words);
            end
        }));
    }
}

/// Where a caller puts each parameter in the callee's frame, and whether it is a pointer.
pub fn parameters(callee: &Function) -> impl Iterator<Item = (u32, bool)> {
    let mut next = HEADER_BYTES;
    callee.params().map(move |slot| {
        let (offset, is_pointer) = (next, callee.slots[slot].ty.is_pointer());
        next += if is_pointer { POINTER_BYTES } else { NUMBER_BYTES };
        (offset, is_pointer)
    })
}

/// Where a caller puts an argument for the host.
pub fn host_argument(index: u32) -> u32 {
    HEADER_BYTES + index * POINTER_BYTES
}
