//! Threaded code as text: a line for each handler, under the source line that it came from.

use std::fmt::Write;

use super::assembly::{Assembly, Operand};
use super::encode::Encoder;
use super::frame::HEADER_BYTES;
use super::shape::{Node, Shape};
use crate::ir::{Callee, Const, Func, Function, Module, Printer, Slot};
use crate::source::Sources;

/// A longer source line is cut, since many instructions may quote it.
const QUOTED_CHARS: usize = 100;

/// A function's threaded code as text, under the source lines that it came from.
pub fn disassemble(module: &Module, func: Func, sources: &Sources) -> String {
    let function = &module.functions[func];
    let name = &module.names[function.name];
    let mut encoder = Encoder::new(false);
    let assembly = match encoder.encode(module, function) {
        Ok(assembly) => assembly,
        Err(reason) => return format!("{name}: invalid threaded code: {reason}\n"),
    };
    let listing = Listing::new(module, function, assembly);
    let bytes = 4 * listing.positions[assembly.instructions.len()];
    let mut text = format!("{name}: {bytes} bytes of code, a frame of {}\n", assembly.frame.size);
    let mut quoted = None;
    for (index, opcode, operands) in assembly.walk() {
        let span = assembly.instructions[index].span;
        if let Some(file) = sources.file(span) {
            let line = file.line(span);
            if quoted.replace((file.span(), line)) != Some((file.span(), line)) {
                let source = file.line_text(line).trim_start().chars().take(QUOTED_CHARS);
                let source: String = source.map(|c| if c.is_control() { ' ' } else { c }).collect();
                let _ = writeln!(text, "      ; {line}: {}", source.trim_end());
            }
        }
        let handler = listing.instruction(opcode.shape(), operands);
        let _ = writeln!(text, "{:>4}  {handler}", 4 * listing.positions[index]);
    }
    text
}

/// The size of a function's threaded code in bytes.
pub fn code_size(module: &Module, func: Func) -> usize {
    let mut encoder = Encoder::new(false);
    let positions = encoder.encode(module, &module.functions[func]).map(Assembly::positions);
    positions.unwrap_or_default().last().map_or(0, |&words| 4 * words as usize)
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

    /// Runs the shape as a stack machine whose values are text.
    fn instruction(&self, shape: Shape, operands: &[Operand]) -> String {
        let mut operands = operands.iter().copied().filter(|&operand| operand != Operand::Dropped);
        let mut stack: Vec<(String, bool)> = Vec::new();
        for node in shape.nodes() {
            let own: Vec<Operand> = operands.by_ref().take(node.operands().len()).collect();
            let inputs = stack.split_off(stack.len() - node.inputs());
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
            let compares = (Node::Eq as u8..=Node::AboveOrEq as u8).contains(&(node as u8));
            stack.push((text, is_float && !compares));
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
                Operand::Label(block) => {
                    (4 * self.positions[self.assembly.labels[block] as usize]).to_string()
                }
                Operand::Callee(func) => {
                    self.module.names[self.module.functions[func].name].to_owned()
                }
                Operand::Host { import, .. } => {
                    self.module.callee_name(Callee::Import(import)).to_owned()
                }
                Operand::Extent => self.assembly.frame.extent.to_string(),
                Operand::FrameSize | Operand::Dropped => String::new(),
            },
        }
    }

    /// A variable by its name, and a temporary by its place in the frame.
    fn place(&self, offset: u32, subscripted: bool) -> String {
        let before = self.slots.partition_point(|&(start, _)| start <= offset);
        let named = self.slots[..before].last().and_then(|&(start, slot)| {
            let (variable, name) = (&self.function.slots[slot], self.printer.slot(slot));
            let index = (offset - start) / 4;
            match variable.is_array() {
                true if index < variable.length() && subscripted => {
                    Some(format!("{name}[{index}]"))
                }
                true if offset == self.assembly.frame.array_pointer(slot, variable) => Some(name),
                _ => (index == 0).then_some(name),
            }
        });
        named.unwrap_or_else(|| format!("t{offset}"))
    }
}

/// Without the parentheses that an operator puts round itself.
fn bare(text: &str) -> &str {
    text.strip_prefix('(').and_then(|text| text.strip_suffix(')')).unwrap_or(text)
}
