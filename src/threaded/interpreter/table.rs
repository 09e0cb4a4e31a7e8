//! Finds a handler by its shape. The tables are built by the Rust compiler, so they cost
//! nothing at start-up.

use std::num::NonZeroU16;

use super::catalogue::catalogue;
use super::registers::{Handler, handler};
use super::statement::{Statement, Unreachable};
use crate::threaded::shape::{Shape, Signature};

/// The number of a handler.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Opcode(NonZeroU16);

impl Opcode {
    pub fn find(shape: Shape) -> Option<Opcode> {
        let mut bucket = home(shape);
        loop {
            let opcode = Opcode(NonZeroU16::new(BUCKETS[bucket])?);
            if opcode.shape() == shape {
                return Some(opcode);
            }
            bucket = (bucket + 1) % BUCKET_COUNT;
        }
    }

    pub fn numbered(number: u32) -> Option<Opcode> {
        if number > COUNT as u32 { None } else { NonZeroU16::new(number as u16).map(Opcode) }
    }

    pub fn number(self) -> u32 {
        self.0.get().into()
    }

    #[cfg(test)]
    pub fn all() -> impl Iterator<Item = Opcode> {
        (1..=COUNT as u16).filter_map(NonZeroU16::new).map(Opcode)
    }

    pub fn shape(self) -> Shape {
        SHAPES[self.index()]
    }

    /// The two parts of [`Shape::layout`], computed beforehand.
    pub fn signature(self) -> Signature {
        SIGNATURES[self.index()]
    }

    pub fn words(self) -> u32 {
        WORDS[self.index()].into()
    }

    pub(super) fn handler(self) -> Handler {
        HANDLERS[self.index()]
    }

    fn index(self) -> usize {
        usize::from(self.0.get()) - 1
    }
}

const CAPACITY: usize = 1 << 13;
const BUCKET_COUNT: usize = 4 * CAPACITY;

/// The handlers, and an open-addressed hash table of their opcodes.
pub struct Table {
    count: usize,
    shapes: [Shape; CAPACITY],
    signatures: [Signature; CAPACITY],
    words: [u8; CAPACITY],
    handlers: [Handler; CAPACITY],
    buckets: [u16; BUCKET_COUNT],
}

impl Table {
    const EMPTY: Table = Table {
        count: 0,
        shapes: [Shape::EMPTY; CAPACITY],
        signatures: [Signature::EMPTY; CAPACITY],
        words: [0; CAPACITY],
        handlers: [handler::<Unreachable>; CAPACITY],
        buckets: [0; BUCKET_COUNT],
    };

    /// Adds a handler, unless the table has it already or its shape is too long.
    pub const fn add<S: Statement>(&mut self) {
        self.insert(S::SHAPE, handler::<S>);
    }

    const fn insert(&mut self, shape: Shape, handler: Handler) {
        let mut bucket = home(shape);
        while self.buckets[bucket] != 0 {
            if self.shapes[self.buckets[bucket] as usize - 1].equals(shape) {
                return;
            }
            bucket = (bucket + 1) % BUCKET_COUNT;
        }
        if !shape.equals(Shape::TOO_LONG) {
            // The table is a constant, so this stops the build.
            assert!(!shape.calls_early(), "a call must end its handler");
            self.shapes[self.count] = shape;
            let (signature, words) = shape.layout();
            (self.signatures[self.count], self.words[self.count]) = (signature, words as u8);
            self.handlers[self.count] = handler;
            self.count += 1;
            self.buckets[bucket] = self.count as u16;
        }
    }
}

const fn home(shape: Shape) -> usize {
    (shape.hash() >> (64 - BUCKET_COUNT.ilog2())) as usize
}

#[allow(long_running_const_eval, reason = "it ends with the catalogue")]
const TABLE: &Table = &{
    let mut table = Table::EMPTY;
    catalogue(&mut table);
    table
};

const COUNT: usize = TABLE.count;
static SHAPES: [Shape; COUNT] = *TABLE.shapes.first_chunk().unwrap();
static SIGNATURES: [Signature; COUNT] = *TABLE.signatures.first_chunk().unwrap();
static WORDS: [u8; COUNT] = *TABLE.words.first_chunk().unwrap();
static HANDLERS: [Handler; COUNT] = *TABLE.handlers.first_chunk().unwrap();
static BUCKETS: [u16; BUCKET_COUNT] = TABLE.buckets;

#[cfg(test)]
mod tests {
    use super::super::statement::{Call, Exit, Pair};
    use super::*;

    #[test]
    #[should_panic(expected = "a call must end its handler")]
    fn a_handler_that_goes_on_after_a_call_is_refused() {
        let mut table = Box::new(Table::EMPTY);
        table.add::<Pair<Call, Exit>>();
    }
}
