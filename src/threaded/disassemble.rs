//! Threaded code as text: a line for each handler, under the source line that it came from.

use std::fmt::Write;

use cranelift_entity::SecondaryMap;

use super::assembly::{Assembly, Operand};
use super::encode::{Encoder, Mode};
use super::frame::HEADER_BYTES;
use super::globals::Globals;
use super::quick::QuickEncoder;
use super::shape::{Node, Shape};
use crate::ir::{Block, Callee, Const, Func, Function, Module, Printer, Slot, Type};
use crate::source::{Sources, Span};

/// A longer source line is cut, since many instructions may quote it.
const QUOTED_CHARS: usize = 100;

/// A function's threaded code as text, under the source lines that it came from.
pub fn disassemble(module: &Module, func: Func, sources: &Sources) -> String {
    let function = &module.functions[func];
    match Encoder::default().encode(module, function, Mode::Fast) {
        Ok(assembly) => Listing::new(module, function, assembly).text(sources),
        Err(why) => format!("{}: invalid threaded code: {why}\n", &module.names[function.name]),
    }
}

/// The same for the code that the function starts as when it is run with counters.
pub fn disassemble_first(module: &Module, func: Func, sources: &Sources) -> String {
    let (function, mut globals) = (&module.functions[func], Globals::starting_at(0));
    globals.place(module);
    let (mut quick, mut full) = (QuickEncoder::default(), Encoder::default());
    let quickly =
        quick.encode(function, &globals).and_then(|object| Assembly::of(object, &globals));
    match quickly.as_ref().or_else(|| full.encode(module, function, Mode::Counting).ok()) {
        Some(assembly) => Listing::new(module, function, assembly).text(sources),
        None => disassemble(module, func, sources),
    }
}

/// The code that a machine with [`Config::stepping`](super::Config::stepping) runs.
pub fn disassemble_stepped(module: &Module, func: Func, sources: &Sources) -> Option<Disassembly> {
    let (function, mut encoder) = (&module.functions[func], Encoder::default());
    let assembly = encoder.encode(module, function, Mode::Stepping).ok()?;
    let listing = Listing::new(module, function, assembly);
    let instructions = assembly.walk().map(|(index, opcode, operands)| Disassembled {
        position: 4 * listing.positions[index],
        span: assembly.instructions[index].span,
        text: listing.instruction(opcode.shape(), operands),
        inputs: listing.inputs(opcode.shape(), operands),
        edge: listing.edge(index, operands),
    });
    Some(Disassembly {
        text: listing.text(sources),
        instructions: instructions.collect(),
        offsets: assembly.frame.slots.clone(),
    })
}

pub struct Disassembly {
    pub text: String,
    pub instructions: Vec<Disassembled>,
    /// Where each variable is in the frame.
    pub offsets: SecondaryMap<Slot, u32>,
}

pub struct Disassembled {
    /// In bytes from the start of the function.
    pub position: u32,
    pub span: Span,
    pub text: String,
    pub inputs: Vec<Input>,
    /// For a jump or a branch.
    pub edge: Option<Edge>,
}

/// An accumulator or a temporary that an instruction reads.
#[derive(PartialEq)]
pub struct Input {
    pub name: String,
    pub ty: Type,
    /// A temporary's place in the frame.
    pub offset: Option<u32>,
}

/// The edge of the control-flow graph that an instruction can take.
pub struct Edge {
    pub from: Block,
    pub to: Block,
    /// Where the code of `to` starts.
    pub position: u32,
}

/// The size of a function's threaded code in bytes.
pub fn code_size(module: &Module, func: Func) -> usize {
    let mut encoder = Encoder::default();
    let Ok(assembly) = encoder.encode(module, &module.functions[func], Mode::Fast) else {
        return 0;
    };
    assembly.walk().map(|(_, opcode, _)| 4 * opcode.words() as usize).sum()
}

struct Listing<'a> {
    module: &'a Module,
    function: &'a Function,
    assembly: &'a Assembly,
    printer: Printer<'a>,
    positions: Vec<u32>,
    /// The slots, by their place in the frame.
    slots: Vec<(u32, Slot)>,
}

impl<'a> Listing<'a> {
    fn new(module: &'a Module, function: &'a Function, assembly: &'a Assembly) -> Self {
        let positions = assembly.positions();
        let places = function.slots.keys().map(|slot| (assembly.frame.slots[slot], slot));
        let mut slots: Vec<_> = places.filter(|&(offset, _)| offset >= HEADER_BYTES).collect();
        slots.sort_unstable();
        let printer = Printer::new(module, function);
        Listing { module, function, assembly, printer, positions, slots }
    }

    fn text(&self, sources: &Sources) -> String {
        let (name, frame) = (&self.module.names[self.function.name], self.assembly.frame.size);
        let bytes = 4 * self.positions[self.assembly.instructions.len()];
        let mut text = format!("{name}: {bytes} bytes of code, a frame of {frame}\n");
        let mut quoted = None;
        for (index, opcode, operands) in self.assembly.walk() {
            let span = self.assembly.instructions[index].span;
            if let Some(file) = sources.file(span) {
                let line = file.line(span);
                if quoted.replace((file.span(), line)) != Some((file.span(), line)) {
                    let source = file.line_text(line).trim_start().chars().take(QUOTED_CHARS);
                    let source: String =
                        source.map(|c| if c.is_control() { ' ' } else { c }).collect();
                    let _ = writeln!(text, "      ; {line}: {}", source.trim_end());
                }
            }
            let handler = self.instruction(opcode.shape(), operands);
            let _ = writeln!(text, "{:>4}  {handler}", 4 * self.positions[index]);
        }
        text
    }

    /// Runs the shape as a stack machine whose values are text.
    fn instruction(&self, shape: Shape, operands: &[Operand]) -> String {
        let mut stack: Vec<(String, bool)> = Vec::new();
        for (node, own) in nodes_with_operands(shape, operands) {
            let mut inputs = stack.split_off(stack.len() - node.inputs());
            let is_float = match node {
                Node::Float | Node::FloatConst | Node::FloatAcc | Node::FloatGlobal => true,
                Node::Carried | Node::LoadFloat | Node::ToFloat => true,
                _ => node != Node::ToInt && inputs.last().is_some_and(|input| input.1),
            };
            let mut template = node.template();
            if node == Node::Keep && is_float {
                template = "facc = $a";
            } else if matches!(node, Node::Call | Node::Host)
                && own[1] == Operand::Number(self.assembly.frame.scratch)
            {
                template = template.trim_start_matches("$1 = ");
            }
            // A pointer with no subscript needs a sign that it is followed.
            let follows = matches!(node, Node::LoadInt | Node::LoadFloat | Node::Store);
            if follows && !inputs[0].0.ends_with(']') {
                inputs[0].0.insert(0, '*');
            }
            let mut pieces = template.split('$');
            let mut text = pieces.next().unwrap_or_default().to_owned();
            for piece in pieces {
                match piece.as_bytes()[0] {
                    digit @ b'0'..=b'9' => {
                        text += &self.operand(node, &own[usize::from(digit - b'0')..])
                    }
                    letter => {
                        let input = &inputs[usize::from(letter - b'a')].0;
                        text += if template.starts_with(['(', '-']) { input } else { bare(input) };
                    }
                }
                text += &piece[1..];
            }
            stack.push((text, is_float && node.as_relation().is_none()));
        }
        stack.into_iter().map(|(text, _)| text).collect::<Vec<_>>().join(";  ")
    }

    /// The first of `operands`, which belong to `node`.
    fn operand(&self, node: Node, operands: &[Operand]) -> String {
        match (node, operands) {
            (Node::FloatConst, [Operand::Word(bits)]) => {
                Const::Float(f32::from_bits(*bits)).to_string()
            }
            (Node::PowerOfTwo, [Operand::Word(mask), _]) => (mask + 1).to_string(),
            (Node::WideConst, [Operand::Word(low), Operand::Word(high)]) => {
                (i64::from(*low) | i64::from(*high) << 32).to_string()
            }
            (Node::DoubleConst, [Operand::Word(low), Operand::Word(high)]) => {
                Const::Double(f64::from_bits(u64::from(*low) | u64::from(*high) << 32)).to_string()
            }
            _ => match operands[0] {
                Operand::Word(word) => word.cast_signed().to_string(),
                Operand::Reach(depth) => depth.to_string(),
                Operand::Number(offset) | Operand::Pointer(offset) => self.place(offset, true),
                Operand::LocalArray { offset, .. } => self.place(offset, false),
                Operand::NumberArgument(offset) | Operand::PointerArgument(offset) => {
                    format!("arg+{}", offset - HEADER_BYTES)
                }
                Operand::Global(global, index)
                    if self.module.globals[global].variable.is_array() =>
                {
                    format!("{}[{index}]", self.module.global_name(global))
                }
                Operand::Global(global, _) | Operand::GlobalArray(global) => {
                    self.module.global_name(global)
                }
                Operand::Label(block) => self.position_of(block).to_string(),
                Operand::Callee(func) => self.module.callee_name(Callee::Func(func)).to_owned(),
                Operand::Host { import, .. } => {
                    self.module.callee_name(Callee::Import(import)).to_owned()
                }
                Operand::Extent => self.assembly.frame.extent.to_string(),
                Operand::FrameSize | Operand::Dropped => String::new(),
            },
        }
    }

    fn position_of(&self, block: Block) -> u32 {
        4 * self.positions[self.assembly.labels[block] as usize]
    }

    /// A variable by its name, and a temporary by its place in the frame.
    fn place(&self, offset: u32, subscripted: bool) -> String {
        self.variable_at(offset, subscripted).unwrap_or_else(|| format!("t{offset}"))
    }

    fn variable_at(&self, offset: u32, subscripted: bool) -> Option<String> {
        let before = self.slots.partition_point(|&(start, _)| start <= offset);
        let &(start, slot) = self.slots[..before].last()?;
        let (variable, name) = (&self.function.slots[slot], self.printer.slot(slot));
        let index = (offset - start) / 4;
        if variable.is_array() && subscripted && index < variable.length() {
            return Some(format!("{name}[{index}]"));
        }
        let is_its_pointer =
            variable.is_array() && offset == self.assembly.frame.array_pointer(slot, variable);
        if index == 0 || is_its_pointer { Some(name) } else { None }
    }

    fn inputs(&self, shape: Shape, operands: &[Operand]) -> Vec<Input> {
        let mut inputs = Vec::new();
        for (node, own) in nodes_with_operands(shape, operands) {
            let ty = match node {
                Node::Int | Node::IntAcc => Type::Int,
                Node::Float | Node::FloatAcc | Node::Carried => Type::Float,
                Node::Cell | Node::CellAcc => Type::Cell,
                Node::Double | Node::DoubleAcc => Type::Double,
                _ => continue,
            };
            let input = match own[..] {
                [] => Input { name: node.template().to_owned(), ty, offset: None },
                [Operand::Number(offset)] if self.variable_at(offset, true).is_none() => {
                    Input { name: self.place(offset, true), ty, offset: Some(offset) }
                }
                _ => continue,
            };
            if !inputs.contains(&input) {
                inputs.push(input);
            }
        }
        inputs
    }

    fn edge(&self, index: usize, operands: &[Operand]) -> Option<Edge> {
        let &Operand::Label(to) = operands.last()? else { return None };
        // The instruction ends the nearest block above it that leads there. A block that no
        // path reaches has no code, and its label is 0.
        let label = |block: &Block| self.assembly.labels[*block] as usize;
        let leads_there = |block: &Block| {
            label(block) <= index
                && self.function.terminator(*block).successors().any(|it| it == to)
        };
        let from = self.function.layout.iter().copied().filter(leads_there).max_by_key(label)?;
        Some(Edge { from, to, position: self.position_of(to) })
    }
}

/// Each node of an instruction, with the operands that are its own.
fn nodes_with_operands(
    shape: Shape,
    operands: &[Operand],
) -> impl Iterator<Item = (Node, Vec<Operand>)> {
    let mut rest = operands.iter().copied().filter(|&operand| operand != Operand::Dropped);
    shape.nodes().map(move |node| (node, rest.by_ref().take(node.operands().len()).collect()))
}

/// Without the parentheses that an operator puts around itself.
fn bare(text: &str) -> &str {
    text.strip_prefix('(').and_then(|text| text.strip_suffix(')')).unwrap_or(text)
}
