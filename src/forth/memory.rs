//! The arena: what lies where, and the variables that Rust and Forth share.

use std::ops::Range;

use super::dictionary::Wordlist;
use super::{Forth, Options, Throw, throw};
use crate::ir::Module;
use crate::threaded::{ARENA_START, Config, Dynamic, Machine};

/// Bytes of arena for the kernel, and for a standard Forth.
pub const SMALL: usize = 2 << 20;
pub const LARGE: usize = 2 << 30;

const STACK_CELLS: usize = 1 << 20;
const FRAME_BYTES: usize = 64 << 20;

/// A cell at the start of the arena.
#[derive(Debug, Clone, Copy)]
pub enum Variable {
    State,
    Base,
    /// `>IN`
    Position,
    /// `BLK`
    Block,
    Here,
}

impl Variable {
    fn address(self) -> i64 {
        ARENA_START + 8 * self as i64
    }
}

/// After the variables come the text being interpreted, transient strings, data space,
/// and the heap.
#[derive(Debug)]
pub struct Layout {
    pub input: Range<i64>,
    transient: Range<i64>,
    next_transient: i64,
    pub data: Range<i64>,
    pub heap: Range<i64>,
}

impl Layout {
    pub fn new(arena: Range<i64>) -> Self {
        let size = arena.end - arena.start;
        let input = arena.start + 64..arena.start + size / 16;
        let transient = input.end..input.end + (1 << 17);
        let data = transient.end..arena.start + size / 2;
        let heap = data.end..arena.end;
        Layout { input, next_transient: transient.start, transient, data, heap }
    }
}

/// A machine with as much of `arena_bytes` as the system will give.
pub fn reserve(
    module: &Module,
    mut arena_bytes: usize,
    options: &Options,
) -> Result<Machine, Throw> {
    let mut cramped = false;
    loop {
        let config = Config {
            frame_bytes: FRAME_BYTES,
            stack_cells: STACK_CELLS,
            arena_bytes,
            interrupt: options.interrupt.clone(),
            dynamic: if options.optimize { options.dynamic } else { Dynamic::Never },
        };
        match Machine::new(module, config) {
            Ok(machine) if !cramped || arena_bytes == SMALL => return Ok(machine),
            // Under a memory cap, leave half of what there is to the compiler.
            Ok(_) => cramped = false,
            Err(_) if arena_bytes > SMALL => cramped = true,
            Err(error) => return Err(error.into()),
        }
        arena_bytes /= 2;
    }
}

impl Forth {
    pub(super) fn add_variables(&mut self) -> Result<(), Throw> {
        use Variable::*;
        self.set(Base, 10);
        self.set(Here, self.layout.data.start);
        let variables = [("state", State), ("base", Base), (">in", Position), ("blk", Block)];
        for (name, variable) in variables.into_iter().chain([("dp", Here)]) {
            self.constant(name, variable.address())?;
        }
        self.constant("data-end", self.layout.data.end)?;
        self.constant("stack-cells", STACK_CELLS as i64)?;
        self.constant("forth-wordlist", Wordlist::FORTH.cell())?;
        self.constant("breaks", 0)?;
        self.constant("continues", 1)
    }

    pub(super) fn get(&self, variable: Variable) -> i64 {
        let bytes = self.machine.bytes(variable.address(), 8).ok().and_then(<[u8]>::first_chunk);
        bytes.map_or(0, |&bytes| i64::from_le_bytes(bytes))
    }

    pub(super) fn set(&mut self, variable: Variable, cell: i64) {
        if let Ok(bytes) = self.machine.bytes_mut(variable.address(), 8) {
            bytes.copy_from_slice(&cell.to_le_bytes());
        }
    }

    pub(super) fn write(&mut self, address: i64, bytes: &[u8]) -> Result<(), Throw> {
        self.machine.bytes_mut(address, bytes.len() as i64)?.copy_from_slice(bytes);
        Ok(())
    }

    /// Moves `HERE`, and returns where it was.
    pub(super) fn allot(&mut self, bytes: i64) -> Result<i64, Throw> {
        let here = self.get(Variable::Here);
        let Range { start, end } = self.layout.data;
        match here.checked_add(bytes).filter(|next| (start..=end).contains(next)) {
            Some(next) => self.set(Variable::Here, next),
            None if bytes < 0 => return Err(Throw::fault(throw::WILD, "data space is empty")),
            None => return Err(Throw::fault(throw::DICTIONARY_FULL, "data space is full")),
        }
        Ok(here)
    }

    /// Copies bytes to data space, which is left aligned.
    pub(super) fn lay_down(&mut self, bytes: &[u8]) -> Result<i64, Throw> {
        let address = self.allot(bytes.len() as i64)?;
        self.write(address, bytes)?;
        self.align()?;
        Ok(address)
    }

    pub(super) fn align(&mut self) -> Result<i64, Throw> {
        self.allot(self.get(Variable::Here).wrapping_neg() & 7)?;
        Ok(self.get(Variable::Here))
    }

    /// Pushes a copy of a string, in a ring that later copies will overwrite.
    pub(super) fn push_transient(&mut self, bytes: &[u8]) -> Result<(), Throw> {
        let Layout { transient, next_transient, .. } = &mut self.layout;
        let length = bytes.len() as i64;
        if length > (transient.end - transient.start) / 4 {
            return Err(Throw::new(throw::STRING_TOO_LONG));
        }
        let fits = *next_transient + length <= transient.end;
        let address = if fits { *next_transient } else { transient.start };
        *next_transient = address + length;
        self.write(address, bytes)?;
        self.give([address, length])
    }
}
