//! One function's threaded code with its operands still named: what the encoder makes and
//! the disassembler shows.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};

use super::frame::FrameLayout;
use super::globals::Globals;
use super::interpreter::Opcode;
use super::object::{Object, Site};
use super::shape::{Kind, Node};
use crate::ir::{Block, Func, Function, Global, Import, Value};
use crate::source::Span;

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
    /// Each argument takes the room of a pointer; `pointers` has a bit for each that is one.
    Host {
        import: Import,
        count: u32,
        pointers: u16,
    },
    FrameSize,
    Extent,
    Reach(i32),
}

impl Operand {
    /// The operand that has these words, in a function with a frame of this size.
    fn named(kind: Kind, words: &[u32], frame_size: u32, globals: &Globals) -> Option<Operand> {
        let word = words[0];
        Some(match kind {
            Kind::Word | Kind::Label => Operand::Word(word),
            Kind::Number if word >= frame_size => Operand::NumberArgument(word - frame_size),
            Kind::NewPointer if word >= frame_size => Operand::PointerArgument(word - frame_size),
            Kind::Number => Operand::Number(word),
            Kind::Pointer | Kind::NewPointer => Operand::Pointer(word),
            Kind::Global => {
                let global = globals.holder(word)?;
                Operand::Global(global, word - globals.places[global].start)
            }
            Kind::GlobalArray => Operand::GlobalArray(globals.holder(word)?),
            Kind::LocalArray => Operand::LocalArray { offset: word, length: words[1] },
            Kind::Callee => Operand::Callee(Func::from_bits(word)),
            Kind::Host => Operand::Host {
                import: Import::from_bits(word),
                count: words[1],
                pointers: words[2] as u16,
            },
            Kind::FrameSize => Operand::FrameSize,
            Kind::Extent => Operand::Extent,
            Kind::Reach => Operand::Reach(word.cast_signed()),
        })
    }
}

impl Assembly {
    /// Each instruction that takes room, with its index and its operands.
    pub fn walk(&self) -> impl Iterator<Item = (usize, Opcode, &[Operand])> {
        let mut rest = self.operands.as_slice();
        self.instructions.iter().enumerate().filter_map(move |(index, instruction)| {
            let operands = rest.split_off(..instruction.operand_count.into())?;
            Some((index, instruction.opcode?, operands))
        })
    }

    /// Where each instruction starts, in words, and last where the code ends.
    pub fn positions(&self) -> Vec<u32> {
        let mut end = 0;
        let ends = self.instructions.iter().map(|instruction| {
            end += instruction.opcode.map_or(0, Opcode::words);
            end
        });
        std::iter::once(0).chain(ends).collect()
    }

    /// Gives the numbers of an object their names again. Each label becomes a block of its own.
    pub fn of(object: &Object, globals: &Globals) -> Option<Assembly> {
        let mut assembly = Assembly { frame: object.frame.clone(), ..Assembly::default() };
        let (mut position, mut targets) = (0, Vec::new());
        while let Some((opcode, mut words)) = object.instruction(position) {
            let first = assembly.operands.len();
            for &kind in opcode.shape().nodes().flat_map(Node::operands) {
                let own = words.split_off(..kind.words() as usize)?;
                if kind == Kind::Label {
                    assembly.operands.push(Operand::Label(Block::new(targets.len())));
                    targets.push(own[0]);
                } else {
                    assembly.operands.push(Operand::named(kind, own, object.frame.size, globals)?);
                }
            }
            let sites =
                &object.sites[object.sites.partition_point(|it| it.position < position as u32)..];
            let span = sites.first().filter(|it| it.position == position as u32).map(|it| it.span);
            assembly.instructions.push(Instruction {
                opcode: Some(opcode),
                operand_count: (assembly.operands.len() - first) as u8,
                site_count: 0,
                is_target: false,
                span: span.unwrap_or(Span::NONE),
            });
            position += opcode.words() as usize;
        }
        let positions = assembly.positions();
        for (label, target) in targets.iter().enumerate() {
            assembly.labels[Block::new(label)] = positions.binary_search(target).ok()? as u32;
        }
        Some(assembly)
    }

    /// Replaces each name with its number.
    pub fn assemble(
        &self,
        function: &Function,
        globals: &Globals,
        object: &mut Object,
    ) -> Result<(), &'static str> {
        let (frame, positions) = (&self.frame, self.positions());
        let find = |global| globals.find(global).ok_or("a global that the machine does not have");
        object.clear();
        object.frame.clone_from(frame);
        let mut sites = self.sites.iter().map(|site| site.expand());
        for (index, opcode, operands) in self.walk() {
            let Instruction { is_target, site_count, .. } = self.instructions[index];
            let position = object.begin(opcode, is_target);
            object.sites.extend(sites.by_ref().take(site_count.into()).map(|value| Site {
                position,
                span: value.map_or(Span::NONE, |value| function.span_of(value)),
                inlined_from: value.map_or(None.into(), |value| function.inlined_from[value]),
            }));
            let words = &mut object.words;
            for &operand in operands {
                match operand {
                    Operand::Dropped => {}
                    Operand::Word(word) | Operand::Number(word) | Operand::Pointer(word) => {
                        words.push(word);
                    }
                    Operand::NumberArgument(offset) | Operand::PointerArgument(offset) => {
                        words.push(frame.size + offset);
                    }
                    Operand::Global(global, index) => {
                        words.push(find(global)?[0].wrapping_add(index));
                    }
                    Operand::GlobalArray(global) => words.extend(find(global)?),
                    Operand::LocalArray { offset, length } => words.extend([offset, length]),
                    Operand::Label(block) => {
                        words.extend([positions[self.labels[block] as usize], 0]);
                    }
                    Operand::Callee(callee) => words.extend([callee.as_u32(), 0, frame.size]),
                    Operand::Host { import, count, pointers } => {
                        words.extend([import.as_u32(), count, pointers.into(), frame.size]);
                    }
                    Operand::FrameSize => words.push(frame.size),
                    Operand::Extent => words.push(frame.extent),
                    Operand::Reach(depth) => words.push(depth.cast_unsigned()),
                }
            }
        }
        Ok(())
    }
}
