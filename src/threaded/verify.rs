//! Checks encoded code for all that the inner interpreter takes on trust.
//!
//! Code that passes stays inside its own frame, its globals and its own instructions, and
//! reads a pointer only where one was written. So a bug in a front end, the optimiser or
//! the encoder can give a wrong result or a refusal, but cannot corrupt the process.

use super::assembly::{Assembly, HEADER_BYTES, NUMBER_BYTES, Operand, POINTER_BYTES};
use super::assembly::{SMALL_FRAME_BYTES, host_argument, parameters};
use super::shape::{Node, Shape};
use crate::ir::{Function, Module, Stack};

type Checked = Result<(), &'static str>;

/// Proof that an assembly passed. Only this can be linked.
pub struct Verified<'a>(&'a Assembly);

impl<'a> Verified<'a> {
    pub fn assembly(&self) -> &'a Assembly {
        self.0
    }
}

/// Keeps its buffers from one function to the next.
#[derive(Default)]
pub struct Verifier {
    /// The arguments written for the next call: each offset, and whether it is a pointer.
    arguments: Vec<(u32, bool)>,
    /// For each pointer, the straight run of code that last set it. Run 0 opens the function,
    /// and what it sets before any branch is set everywhere.
    set_in: Vec<Option<u32>>,
    run: u32,
    /// Whether some pointer is read where that does not show it to be set.
    is_in_doubt: bool,
}

impl Verifier {
    pub fn verify<'a>(
        &mut self,
        module: &Module,
        function: &Function,
        assembly: &'a Assembly,
    ) -> Result<Verified<'a>, &'static str> {
        frame(function, assembly)?;
        self.arguments.clear();
        self.set_in.clear();
        self.set_in.extend(parameters(function).filter(|param| param.1).map(|_| Some(0)));
        self.set_in.resize(assembly.frame.pointers.len(), None);
        (self.run, self.is_in_doubt) = (0, false);
        let plain = HEADER_BYTES
            ..=assembly.frame.pointers.first().unwrap_or(&assembly.frame.size) - NUMBER_BYTES;
        let mut last = None;
        for (index, opcode, operands) in assembly.walk() {
            if assembly.instructions[index].is_target {
                self.arguments.clear();
                self.run += 1;
            }
            let mut signature = 0;
            for (at, &operand) in operands.iter().enumerate() {
                signature = operand.kind().map_or(signature, |kind| kind.fold(signature));
                // Most operands are words, or numbers that lie before the first pointer.
                let is_plain = match operand {
                    Operand::Number(offset) => plain.contains(&offset) && offset.is_multiple_of(4),
                    other => matches!(other, Operand::Dropped | Operand::Word(_)),
                };
                if !is_plain {
                    let sets =
                        at + 1 == operands.len() && opcode.shape().last() == Node::SetPointer;
                    self.operand(module, assembly, operand, sets)?;
                }
            }
            ensure(operands.len() <= 32 && signature == opcode.signature(), "wrong operands")?;
            last = Some(opcode);
        }
        let ends = last.is_some_and(|last| !last.shape().last().falls_through());
        ensure(ends, "control runs off the end")?;
        if self.is_in_doubt {
            pointers_are_set(function, assembly)?;
        }
        Ok(Verified(assembly))
    }

    /// `sets` says that a pointer here is written, not read.
    #[inline]
    fn operand(
        &mut self,
        module: &Module,
        assembly: &Assembly,
        operand: Operand,
        sets: bool,
    ) -> Checked {
        let frame = &assembly.frame;
        match operand {
            Operand::Number(offset) => numbers(assembly, offset, NUMBER_BYTES.into()),
            Operand::LocalArray { offset, length } => {
                numbers(assembly, offset, 4 * u64::from(length))
            }
            Operand::Pointer(offset) => {
                let index = frame
                    .pointers
                    .binary_search(&offset)
                    .map_err(|_| "a number used as a pointer")?;
                let is_set = self.set_in[index].is_some_and(|run| run == 0 || run == self.run);
                if sets && !is_set {
                    self.set_in[index] = Some(self.run);
                }
                self.is_in_doubt |= !sets && !is_set;
                Ok(())
            }
            Operand::NumberArgument(offset) | Operand::PointerArgument(offset) => {
                self.arguments.push((offset, matches!(operand, Operand::PointerArgument(_))));
                let end = u64::from(frame.size) + u64::from(offset) + u64::from(POINTER_BYTES);
                ensure(offset % 8 == 0 && end <= frame.extent.into(), "an argument out of reach")
            }
            Operand::Label(block) => {
                self.run = self.run.max(1);
                let target = assembly.instructions.get(assembly.labels[block] as usize);
                let starts = target.is_some_and(|to| to.is_target && to.opcode.is_some());
                ensure(starts, "a branch into the middle of an instruction")
            }
            Operand::Callee(func) => {
                self.call(parameters(module.functions.get(func).ok_or("an unknown callee")?))
            }
            Operand::Host { count, pointers, .. } => {
                let is_pointer = |index| pointers.unbounded_shr(index) & 1 == 1;
                ensure(u32::from(pointers).unbounded_shr(count) == 0, "wrong arguments")?;
                self.call((0..count).map(|index| (host_argument(index), is_pointer(index))))
            }
            Operand::FrameSize => self.call(std::iter::empty()),
            Operand::Reach(depth) => {
                ensure(depth.unsigned_abs() < Stack::REACH as u32, "a cell out of reach")
            }
            // The linker checks globals against the memory that it links for.
            Operand::Global(..) | Operand::GlobalArray(_) => Ok(()),
            Operand::Dropped | Operand::Word(_) | Operand::Extent => Ok(()),
        }
    }

    fn call(&mut self, expected: impl Iterator<Item = (u32, bool)>) -> Checked {
        self.arguments.sort_unstable();
        ensure(self.arguments.drain(..).eq(expected), "wrong arguments")
    }
}

#[inline]
fn ensure(holds: bool, otherwise: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// These bytes lie in the frame, and clear of its header and its pointers.
#[inline]
fn numbers(assembly: &Assembly, offset: u32, bytes: u64) -> Checked {
    let frame = &assembly.frame;
    let next = frame.pointers.partition_point(|&pointer| pointer + POINTER_BYTES <= offset);
    let limit = frame.pointers.get(next).copied().unwrap_or(frame.size);
    let inside = offset >= HEADER_BYTES && u64::from(offset) + bytes <= limit.into();
    ensure(inside && offset.is_multiple_of(4), "a slot outside the frame")
}

fn frame(function: &Function, assembly: &Assembly) -> Checked {
    let frame = &assembly.frame;
    let mut free = HEADER_BYTES;
    for &pointer in &frame.pointers {
        ensure(pointer >= free && pointer % 8 == 0, "pointers overlap")?;
        free = pointer.saturating_add(POINTER_BYTES);
    }
    let roomy = free <= frame.size && frame.size.saturating_add(HEADER_BYTES) <= frame.extent;
    ensure(roomy && frame.size.is_multiple_of(8), "a frame too small")?;
    let first = assembly.walk().next().map(|(_, opcode, _)| opcode.shape());
    let reserved = frame.extent <= SMALL_FRAME_BYTES || first == Some(Shape::of(Node::Reserve));
    ensure(reserved, "a large frame is not reserved")?;
    let passed = || parameters(function).filter(|param| param.1).map(|param| param.0);
    ensure(
        passed().eq(frame.pointers.iter().copied().take(passed().count())),
        "a parameter of the wrong kind",
    )
}

/// No path from the entry reads a pointer before it writes it. This is a forward analysis
/// of the pointers that may be unset, 64 at a time; the sets only grow, so it ends.
fn pointers_are_set(function: &Function, assembly: &Assembly) -> Checked {
    let pointers = &assembly.frame.pointers;
    let passed = parameters(function).filter(|&(_, is_pointer)| is_pointer).count();
    let mut code = vec![None; assembly.instructions.len()];
    for (index, opcode, operands) in assembly.walk() {
        code[index] = Some((opcode.shape(), operands));
    }
    for group in pointers[passed..].chunks(64) {
        let bit = |offset| group.binary_search(&offset).map_or(0, |index| 1u64 << index);
        let mut seen = vec![0; code.len()];
        let mut work = vec![(0, u64::MAX >> (64 - group.len()))];
        while let Some((index, mut unset)) = work.pop() {
            if unset & !seen[index] == 0 {
                continue;
            }
            seen[index] |= unset;
            let Some((shape, operands)) = code[index] else {
                work.extend((index + 1 < code.len()).then_some((index + 1, unset)));
                continue;
            };
            let owners = shape.nodes().flat_map(|node| node.operands().iter().map(move |_| node));
            for (node, operand) in owners.zip(operands.iter().filter(|op| op.kind().is_some())) {
                match (node, *operand) {
                    (Node::SetPointer, Operand::Pointer(offset)) => unset &= !bit(offset),
                    (_, Operand::Pointer(offset)) => ensure(unset & bit(offset) == 0, UNSET)?,
                    (_, Operand::Label(block)) => {
                        work.push((assembly.labels[block] as usize, unset))
                    }
                    _ => {}
                }
            }
            work.extend(shape.last().falls_through().then_some((index + 1, unset)));
        }
    }
    Ok(())
}

const UNSET: &str = "a pointer is read before it is set";
