//! Checks encoded code for all that the inner interpreter takes on trust.
//!
//! Code that passes stays inside its own frame, the globals and its own instructions, and
//! reads a pointer only where one was written. So a bug in a front end, the optimiser or
//! an encoder can give a wrong result or a refusal, but cannot corrupt the process.

use std::ops::{Range, RangeInclusive};

use super::frame::{ArgumentPlaces, host_argument, parameters};
use super::frame::{FrameLayout, HEADER_BYTES, NUMBER_BYTES, POINTER_BYTES, SMALL_FRAME_BYTES};
use super::globals::Globals;
use super::object::{ADDRESS_WORDS, Object};
use super::shape::{Kind, Node, Shape};
use crate::ir::{Function, Stack};

type Checked = Result<(), &'static str>;

/// Proof that an object passed. Only this can be linked.
pub struct Verified<'a>(&'a Object, &'a Addresses);

impl<'a> Verified<'a> {
    pub fn parts(&self) -> (&'a Object, &'a Addresses) {
        (self.0, self.1)
    }
}

/// The positions of the words that stand for addresses.
#[derive(Default)]
pub struct Addresses {
    pub handlers: Vec<u32>,
    pub labels: Vec<u32>,
    /// Each with its run of `passed`, which the linker holds to the callee's parameters.
    pub callees: Vec<(u32, Range<u32>)>,
    /// Whether each argument is a pointer.
    pub passed: Vec<bool>,
}

/// Keeps its buffers from one function to the next.
#[derive(Default)]
pub struct Verifier {
    addresses: Addresses,
    /// For each word, whether an instruction starts there that a branch may lead to.
    targets: Vec<bool>,
    /// The straight run of code being checked. Run 0 opens the function, and what it sets
    /// before any branch is set everywhere.
    run: u32,
    /// The arguments written for the next call: each offset, whether it is a pointer, and its run.
    arguments: Vec<(u32, bool, u32)>,
    /// For each pointer, the run that last set it.
    set_in: Vec<Option<u32>>,
    /// Whether some pointer is read where that does not show it to be set.
    is_in_doubt: bool,
}

impl Verifier {
    pub fn verify<'a>(
        &'a mut self,
        function: &Function,
        object: &'a Object,
        globals: &Globals,
    ) -> Result<Verified<'a>, &'static str> {
        frame(function, object)?;
        self.start(function, object);
        // Most operands are numbers that lie between the same two pointers.
        let (first, end) = room_around(&object.frame, object.frame.scratch).into_inner();
        let plain_places = (end + 4).saturating_sub(first) / 4;
        let (mut position, mut last) = (0, None);
        while position < object.words.len() {
            let (opcode, operands) = object.instruction(position).ok_or("a broken instruction")?;
            let is_target = object.words[position + 1] != 0;
            self.addresses.handlers.push(position as u32);
            self.targets[position] = is_target;
            self.run += u32::from(is_target);
            position += ADDRESS_WORDS as usize;
            for (index, kind) in opcode.signature() {
                // A place that is out of line becomes a huge number.
                let place = operands[index].wrapping_sub(first).rotate_right(2);
                if !(kind == Kind::Number && place < plain_places) {
                    self.operand(object, globals, kind, position + index)?;
                }
            }
            (position, last) = (position + operands.len(), Some(opcode));
        }
        let ends = last.is_some_and(|last| !last.shape().last().falls_through());
        ensure(ends, "control runs off the end")?;
        let lands = |&at: &u32| self.targets.get(object.words[at as usize] as usize) == Some(&true);
        ensure(self.addresses.labels.iter().all(lands), "a branch into the middle of a run")?;
        if self.is_in_doubt {
            pointers_are_set(function, object)?;
        }
        Ok(Verified(object, &self.addresses))
    }

    fn start(&mut self, function: &Function, object: &Object) {
        let Addresses { handlers, labels, callees, passed } = &mut self.addresses;
        handlers.clear();
        labels.clear();
        callees.clear();
        passed.clear();
        self.targets.clear();
        self.targets.resize(object.words.len(), false);
        self.arguments.clear();
        self.set_in.clear();
        self.set_in.extend(parameters(function).filter(|param| param.1).map(|_| Some(0)));
        self.set_in.resize(object.frame.pointers.len(), None);
        (self.run, self.is_in_doubt) = (0, false);
    }

    /// Checks the operand whose first word is `at`.
    #[inline(never)]
    fn operand(&mut self, object: &Object, globals: &Globals, kind: Kind, at: usize) -> Checked {
        let (frame, words) = (&object.frame, &object.words[at..]);
        let is_global = |first: u32, length: u32| {
            let (first, all) = (u64::from(first), &globals.words);
            ensure(all.start <= first && first + u64::from(length) <= all.end, "no such global")
        };
        match kind {
            Kind::Word => Ok(()),
            Kind::Number | Kind::NewPointer if words[0] >= frame.size => {
                self.arguments.push((words[0] - frame.size, kind == Kind::NewPointer, self.run));
                let end = u64::from(words[0]) + u64::from(POINTER_BYTES);
                let is_clear = words[0] - frame.size >= HEADER_BYTES;
                ensure(is_clear && end <= u64::from(frame.extent), "an argument out of reach")?;
                ensure(words[0] % 8 == 0, "an argument out of line")
            }
            Kind::Number => numbers(frame, words[0], NUMBER_BYTES.into()),
            Kind::LocalArray => numbers(frame, words[0], 4 * u64::from(words[1])),
            Kind::Pointer | Kind::NewPointer => {
                let index = frame.pointers.binary_search(&words[0]);
                let set_in = &mut self.set_in[index.map_err(|_| "a number used as a pointer")?];
                let is_set = set_in.is_some_and(|run| run == 0 || run == self.run);
                if kind == Kind::NewPointer && !is_set {
                    *set_in = Some(self.run);
                }
                self.is_in_doubt |= kind == Kind::Pointer && !is_set;
                Ok(())
            }
            Kind::Global => is_global(words[0], 1),
            Kind::GlobalArray => is_global(words[0], words[1]),
            Kind::Label => {
                self.run = self.run.max(1);
                self.addresses.labels.push(at as u32);
                Ok(())
            }
            Kind::Callee => {
                self.arguments.sort_unstable();
                let Addresses { callees, passed, .. } = &mut self.addresses;
                let (first, mut places) = (passed.len() as u32, ArgumentPlaces::FIRST);
                for (offset, is_pointer, run) in self.arguments.drain(..) {
                    ensure((offset, run) == (places.take(is_pointer), self.run), WRONG_ARGUMENTS)?;
                    passed.push(is_pointer);
                }
                callees.push((at as u32, first..passed.len() as u32));
                ensure(words[2] == frame.size, WRONG_SIZE)
            }
            Kind::Host => {
                let (count, pointers) = (words[1], words[2]);
                let argument = |index| {
                    (host_argument(index), pointers.unbounded_shr(index) & 1 == 1, self.run)
                };
                self.arguments.sort_unstable();
                ensure(self.arguments.drain(..).eq((0..count).map(argument)), WRONG_ARGUMENTS)?;
                ensure(words[3] == frame.size, WRONG_SIZE)
            }
            Kind::FrameSize => {
                ensure(self.arguments.is_empty(), WRONG_ARGUMENTS)?;
                ensure(words[0] == frame.size, WRONG_SIZE)
            }
            Kind::Extent => ensure(words[0] == frame.extent, WRONG_SIZE),
            Kind::Reach => {
                let distance = words[0].cast_signed().unsigned_abs();
                ensure(distance < Stack::REACH as u32, "a cell out of reach")
            }
        }
    }
}

pub const WRONG_ARGUMENTS: &str = "wrong arguments";
const WRONG_SIZE: &str = "the wrong size of frame";
const UNSET: &str = "a pointer is read before it is set";

#[inline]
fn ensure(holds: bool, otherwise: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// The places at which a number fits between the pointers around `offset`.
#[inline]
fn room_around(frame: &FrameLayout, offset: u32) -> RangeInclusive<u32> {
    let next = frame.pointers.partition_point(|&pointer| pointer + POINTER_BYTES <= offset);
    let start = frame.pointers[..next].last().map_or(HEADER_BYTES, |before| before + POINTER_BYTES);
    start..=frame.pointers.get(next).unwrap_or(&frame.size) - NUMBER_BYTES
}

/// These bytes lie in the frame, and clear of its header and its pointers.
#[inline]
fn numbers(frame: &FrameLayout, offset: u32, bytes: u64) -> Checked {
    let (start, last) = room_around(frame, offset).into_inner();
    let inside = start <= offset && u64::from(offset) + bytes <= u64::from(last + NUMBER_BYTES);
    ensure(inside && offset.is_multiple_of(4), "a slot outside the frame")
}

fn frame(function: &Function, object: &Object) -> Checked {
    let frame = &object.frame;
    let mut free = HEADER_BYTES;
    for &pointer in &frame.pointers {
        ensure(pointer >= free && pointer % 8 == 0, "pointers overlap")?;
        free = pointer.saturating_add(POINTER_BYTES);
    }
    let roomy = free <= frame.size && frame.size.saturating_add(HEADER_BYTES) <= frame.extent;
    ensure(roomy && frame.size.is_multiple_of(8), "a frame too small")?;
    // A backtrace reads these.
    for counter in function.counters() {
        numbers(frame, frame.slots[counter], NUMBER_BYTES.into())?;
    }
    let first = object.instruction(0).map(|(opcode, _)| opcode.shape());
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
fn pointers_are_set(function: &Function, object: &Object) -> Checked {
    let passed = parameters(function).filter(|&(_, is_pointer)| is_pointer).count();
    for group in object.frame.pointers[passed..].chunks(64) {
        let bit = |offset| group.binary_search(&offset).map_or(0, |index| 1u64 << index);
        let mut seen = vec![0; object.words.len()];
        let mut work = vec![(0, u64::MAX >> (64 - group.len()))];
        while let Some((position, mut unset)) = work.pop() {
            if unset & !seen[position] == 0 {
                continue;
            }
            seen[position] |= unset;
            let (opcode, operands) = object.instruction(position).ok_or(UNSET)?;
            for (index, kind) in opcode.signature() {
                match kind {
                    Kind::NewPointer => unset &= !bit(operands[index]),
                    Kind::Pointer => ensure(unset & bit(operands[index]) == 0, UNSET)?,
                    Kind::Label => work.push((operands[index] as usize, unset)),
                    _ => {}
                }
            }
            let next = position + opcode.words() as usize;
            work.extend(opcode.shape().last().falls_through().then_some((next, unset)));
        }
    }
    Ok(())
}
