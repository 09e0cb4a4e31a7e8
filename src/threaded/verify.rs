//! Checks encoded code for all that the inner interpreter takes on trust.
//!
//! Code that passes stays inside its own frame, the globals and its own instructions, and
//! reads a pointer only where one was written. So a bug in a front end, the optimiser or
//! an encoder can give a wrong result or a refusal, but cannot corrupt the process.

use std::ops::Range;

use super::frame::{ArgumentPlaces, host_argument, parameters};
use super::frame::{FrameLayout, HEADER_BYTES, NUMBER_BYTES, POINTER_BYTES, SMALL_FRAME_BYTES};
use super::globals::Globals;
use super::object::{ADDRESS_WORDS, Object};
use super::shape::{Kind, Node, Shape};
use crate::ir::{Function, Stack};

type Checked = Result<(), &'static str>;

pub const WRONG_ARGUMENTS: &str = "wrong arguments";
const WRONG_SIZE: &str = "the wrong size of frame";
const BROKEN: &str = "a broken instruction";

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
    /// Each with its part of `passed`, which the linker checks against the callee's parameters.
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
    /// The number of the *run* being checked: an extended basic block, which control enters only
    /// at its top. Run 0 opens the function and ends at the first branch, so what it sets is set everywhere.
    run: u32,
    /// The arguments written for the next call.
    arguments: Vec<Argument>,
    /// For each of the frame's pointers, the run that last set it.
    set_in: Vec<Option<u32>>,
    /// Whether some pointer is read in one run and set in another. Only then must paths be followed.
    needs_path_check: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Argument {
    /// Its place in the callee's frame.
    place: u32,
    is_pointer: bool,
    /// A branch could pass by an argument that is written in another run than its call.
    run: u32,
}

impl Verifier {
    pub fn verify<'a>(
        &'a mut self,
        function: &Function,
        object: &'a Object,
        globals: &Globals,
    ) -> Result<Verified<'a>, &'static str> {
        check_frame(function, object)?;
        self.start(function, object);
        self.check_instructions(object, globals)?;
        for &label in &self.addresses.labels {
            let target = object.words[label as usize] as usize;
            ensure(self.targets.get(target) == Some(&true), "a branch into the middle of a run")?;
        }
        if self.needs_path_check {
            check_pointers_on_every_path(function, object)?;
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
        // The parameters are the first pointers, and the caller has set them.
        self.set_in.clear();
        self.set_in.resize(pointer_parameters(function).count(), Some(0));
        self.set_in.resize(object.frame.pointers.len(), None);
        (self.run, self.needs_path_check) = (0, false);
    }

    fn check_instructions(&mut self, object: &Object, globals: &Globals) -> Checked {
        // Most operands are scalars and temporaries, which lie together around `scratch`. Those
        // pass with no search among the pointers.
        let scalars = room_around(&object.frame, object.frame.scratch);
        let scalar_places = scalars.start..scalars.end - (NUMBER_BYTES - 1);
        let (mut position, mut last) = (0, None);
        while position < object.words.len() {
            let (opcode, operands) = object.instruction(position).ok_or(BROKEN)?;
            self.addresses.handlers.push(position as u32);
            if object.is_target(position) {
                self.targets[position] = true;
                self.run += 1;
            }
            position += ADDRESS_WORDS as usize;
            for (index, kind) in opcode.signature() {
                let word = operands[index];
                let is_plain_scalar = kind == Kind::Number && scalar_places.contains(&word);
                if !is_plain_scalar || word % 4 != 0 {
                    self.check_operand(object, globals, kind, position + index)?;
                }
            }
            position += operands.len();
            last = Some(opcode);
        }
        let ends = last.is_some_and(|last| !last.shape().last().falls_through());
        ensure(ends, "control runs off the end")
    }

    /// Checks the operand whose first word is `at`.
    #[inline(never)]
    fn check_operand(
        &mut self,
        object: &Object,
        globals: &Globals,
        kind: Kind,
        at: usize,
    ) -> Checked {
        let (frame, words) = (&object.frame, &object.words[at..]);
        match kind {
            Kind::Word => Ok(()),
            // What lies past the frame is the next callee's.
            Kind::Number | Kind::NewPointer if words[0] >= frame.size => {
                self.write_argument(frame, words[0], kind == Kind::NewPointer)
            }
            Kind::Number => check_numbers(frame, words[0], NUMBER_BYTES.into()),
            Kind::LocalArray => check_numbers(frame, words[0], 4 * u64::from(words[1])),
            Kind::Pointer | Kind::NewPointer => self.use_pointer(frame, words[0], kind),
            Kind::Global => check_global(globals, words[0], 1),
            Kind::GlobalArray => check_global(globals, words[0], words[1]),
            Kind::Label => {
                // The code after a branch is in the same run, but not every path passes it.
                self.run = self.run.max(1);
                self.addresses.labels.push(at as u32);
                Ok(())
            }
            // The callee's address takes two words, and the size of the frame follows.
            Kind::Callee => {
                self.pass_arguments_to_function(at as u32)?;
                ensure(words[2] == frame.size, WRONG_SIZE)
            }
            Kind::Host => {
                let (count, pointer_bits, frame_size) = (words[1], words[2], words[3]);
                self.pass_arguments_to_host(count, pointer_bits)?;
                ensure(frame_size == frame.size, WRONG_SIZE)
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

    /// `kind` says whether the pointer is read or written.
    fn use_pointer(&mut self, frame: &FrameLayout, offset: u32, kind: Kind) -> Checked {
        let Ok(index) = frame.pointers.binary_search(&offset) else {
            return Err("a number used as a pointer");
        };
        let is_set = self.set_in[index].is_some_and(|run| run == 0 || run == self.run);
        if !is_set && kind == Kind::NewPointer {
            self.set_in[index] = Some(self.run);
        } else if !is_set {
            self.needs_path_check = true;
        }
        Ok(())
    }

    fn write_argument(&mut self, frame: &FrameLayout, offset: u32, is_pointer: bool) -> Checked {
        let place = offset - frame.size;
        self.arguments.push(Argument { place, is_pointer, run: self.run });
        let end = u64::from(offset) + u64::from(POINTER_BYTES);
        let is_in_reach = place >= HEADER_BYTES && end <= u64::from(frame.extent);
        ensure(is_in_reach, "an argument out of reach")?;
        ensure(offset.is_multiple_of(8), "a misaligned argument")
    }

    /// The arguments must leave no gap. The callee may not be loaded yet, so their kinds are
    /// noted for the linker.
    fn pass_arguments_to_function(&mut self, callee_at: u32) -> Checked {
        self.arguments.sort_unstable();
        let Addresses { callees, passed, .. } = &mut self.addresses;
        let (first, mut places) = (passed.len() as u32, ArgumentPlaces::FIRST);
        for Argument { place, is_pointer, run } in self.arguments.drain(..) {
            ensure(place == places.take(is_pointer) && run == self.run, WRONG_ARGUMENTS)?;
            passed.push(is_pointer);
        }
        callees.push((callee_at, first..passed.len() as u32));
        Ok(())
    }

    /// The instruction tells the host how many there are, and by a bit each which are pointers.
    fn pass_arguments_to_host(&mut self, count: u32, pointers: u32) -> Checked {
        ensure(self.arguments.len() == count as usize, WRONG_ARGUMENTS)?;
        self.arguments.sort_unstable();
        for (index, argument) in (0..).zip(self.arguments.drain(..)) {
            let is_pointer = pointers.unbounded_shr(index) & 1 == 1;
            let told = Argument { place: host_argument(index), is_pointer, run: self.run };
            ensure(argument == told, WRONG_ARGUMENTS)?;
        }
        Ok(())
    }
}

fn ensure(holds: bool, otherwise: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// The places of the parameters that are pointers.
fn pointer_parameters(function: &Function) -> impl Iterator<Item = u32> {
    parameters(function).filter(|&(_, is_pointer)| is_pointer).map(|(place, _)| place)
}

/// The bytes between the pointers before and after `offset`, or the header or the frame's end.
fn room_around(frame: &FrameLayout, offset: u32) -> Range<u32> {
    let next = frame.pointers.partition_point(|&pointer| pointer + POINTER_BYTES <= offset);
    let start = frame.pointers[..next].last().map_or(HEADER_BYTES, |before| before + POINTER_BYTES);
    start..*frame.pointers.get(next).unwrap_or(&frame.size)
}

/// These bytes lie in the frame, and clear of its header and its pointers.
fn check_numbers(frame: &FrameLayout, offset: u32, bytes: u64) -> Checked {
    let room = room_around(frame, offset);
    let is_inside = room.start <= offset && u64::from(offset) + bytes <= u64::from(room.end);
    ensure(is_inside && offset.is_multiple_of(4), "a slot outside the frame")
}

fn check_global(globals: &Globals, first: u32, length: u32) -> Checked {
    let (first, all) = (u64::from(first), &globals.words);
    ensure(all.start <= first && first + u64::from(length) <= all.end, "no such global")
}

fn check_frame(function: &Function, object: &Object) -> Checked {
    let frame = &object.frame;
    let mut free = HEADER_BYTES;
    for &pointer in &frame.pointers {
        ensure(pointer >= free && pointer % 8 == 0, "pointers overlap")?;
        free = pointer.saturating_add(POINTER_BYTES);
    }
    let has_room = free <= frame.size && frame.size.saturating_add(HEADER_BYTES) <= frame.extent;
    ensure(has_room && frame.size.is_multiple_of(8), "a frame too small")?;
    // A backtrace reads these.
    for counter in function.tail_call_slots() {
        check_numbers(frame, frame.slots[counter], NUMBER_BYTES.into())?;
    }
    // A call makes sure of room for a small frame only.
    if frame.extent > SMALL_FRAME_BYTES {
        let first = object.instruction(0).map(|(opcode, _)| opcode.shape());
        ensure(first == Some(Shape::of(Node::Reserve)), "a large frame is not reserved")?;
    }
    for (index, place) in pointer_parameters(function).enumerate() {
        ensure(frame.pointers.get(index) == Some(&place), "a parameter of the wrong kind")?;
    }
    Ok(())
}

/// No path from the entry reads a pointer before it writes it: definite assignment. This is a
/// forward analysis of the pointers that may be unset. Each is a bit, so it takes 64 at a time.
fn check_pointers_on_every_path(function: &Function, object: &Object) -> Checked {
    let locals = &object.frame.pointers[pointer_parameters(function).count()..];
    for group in locals.chunks(64) {
        let bit = |offset| group.binary_search(&offset).map_or(0, |index| 1u64 << index);
        // For each position, the pointers that some path to it has left unset.
        let mut unset_at = vec![0; object.words.len()];
        let mut work = vec![(0, u64::MAX >> (64 - group.len()))];
        while let Some((position, mut unset)) = work.pop() {
            // A path is followed only if it adds to a set, so the analysis ends.
            if unset & !unset_at[position] == 0 {
                continue;
            }
            unset_at[position] |= unset;
            let (opcode, operands) = object.instruction(position).ok_or(BROKEN)?;
            for (index, kind) in opcode.signature() {
                match kind {
                    Kind::NewPointer => unset &= !bit(operands[index]),
                    Kind::Pointer if unset & bit(operands[index]) != 0 => {
                        return Err("a pointer is read before it is set");
                    }
                    Kind::Label => work.push((operands[index] as usize, unset)),
                    _ => {}
                }
            }
            if opcode.shape().last().falls_through() {
                work.push((position + opcode.words() as usize, unset));
            }
        }
    }
    Ok(())
}
