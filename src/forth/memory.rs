//! The arena: what lies where, and the variables that Rust and Forth share.

use std::ops::Range;

use super::options::Options;
use super::throw::{self, Throw};
use crate::ir::{Module, Stack};
use crate::threaded::{ARENA_START, Config, Fault, ForthMemory, Machine, take_what_fits};

/// A browser has to clear all the memory that it gives.
const IN_BROWSER: bool = cfg!(target_family = "wasm");

/// Bytes of arena for the kernel, and for a standard Forth.
pub const SMALL: usize = 2 << 20;
pub const LARGE: usize = if IN_BROWSER { 32 << 20 } else { 2 << 30 };

pub const STACK_CELLS: usize = if IN_BROWSER { 1 << 16 } else { 1 << 20 };
const FRAME_BYTES: usize = if IN_BROWSER { 4 << 20 } else { 64 << 20 };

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
    /// `DPL`: how many digits followed the point of the last number, or -1.
    Decimals,
    /// What `EMIT`, `TYPE` and `KEY` run, which `IS` can change as in gforth.
    Emit,
    Type,
    Key,
}

impl Variable {
    pub fn address(self) -> i64 {
        ARENA_START + 8 * self as i64
    }
}

/// A string in the arena, which Forth passes as `c-addr u`. It has not been checked.
#[derive(Debug, Default, Clone, Copy)]
pub struct ArenaStr {
    pub address: i64,
    pub length: i64,
}

impl ArenaStr {
    pub fn end(self) -> i64 {
        self.address + self.length
    }

    pub fn bytes(self, machine: &Machine) -> Result<&[u8], Fault> {
        machine.bytes(self.address, self.length)
    }
}

/// The depth of each of [`Stack::ALL`].
pub type Depths = [usize; 3];

impl ForthMemory {
    /// Pops cells, and returns them in the order of a stack comment.
    pub(super) fn pop_array<const N: usize>(&mut self) -> Result<[i64; N], Throw> {
        let mut cells = [0; N];
        for cell in cells.iter_mut().rev() {
            *cell = self.pop(Stack::Data)?;
        }
        Ok(cells)
    }

    pub(super) fn push_array<const N: usize>(&mut self, cells: [i64; N]) -> Result<(), Throw> {
        Ok(cells.into_iter().try_for_each(|cell| self.push(Stack::Data, cell))?)
    }

    pub(super) fn depths(&self) -> Depths {
        Stack::ALL.map(|stack| self.cells(stack).len())
    }

    /// The cell at an address, unless that is wild.
    pub(super) fn fetch(&self, address: i64) -> Option<i64> {
        Some(i64::from_le_bytes(*self.bytes(address, 8).ok()?.first_chunk()?))
    }

    pub(super) fn get(&self, variable: Variable) -> i64 {
        self.fetch(variable.address()).expect("the variables lie in the arena")
    }

    pub(super) fn write(&mut self, address: i64, bytes: &[u8]) -> Result<(), Throw> {
        self.bytes_mut(address, bytes.len() as i64)?.copy_from_slice(bytes);
        Ok(())
    }
}

/// After the variables come the text being interpreted, transient strings, the word sets' own
/// data, the program's data space, and the heap.
#[derive(Debug)]
pub struct Layout {
    pub input: Range<i64>,
    transient: Range<i64>,
    next_transient: i64,
    pub system: Range<i64>,
    pub data: Range<i64>,
    pub heap: Range<i64>,
}

impl Layout {
    pub fn new(arena: Range<i64>) -> Self {
        let size = arena.end - arena.start;
        let input = arena.start + 128..arena.start + size / 16;
        let transient = input.end..input.end + (1 << 17);
        let system = transient.end..transient.end + (1 << 18);
        let data = system.end..arena.start + size / 2;
        let heap = data.end..arena.end;
        Layout { input, next_transient: transient.start, transient, system, data, heap }
    }

    /// Room for a string, in a ring that later strings will overwrite.
    pub fn transient(&mut self, length: i64) -> Result<i64, Throw> {
        let Range { start, end } = self.transient;
        if length > (end - start) / 4 {
            return Err(Throw::new(throw::STRING_TOO_LONG));
        }
        let address = if self.next_transient + length <= end { self.next_transient } else { start };
        self.next_transient = address + length;
        Ok(address)
    }
}

/// A machine with as much of `arena_bytes` as the system will give.
pub fn reserve(module: &Module, arena_bytes: usize, options: &Options) -> Result<Machine, Throw> {
    let config = Config {
        frame_bytes: FRAME_BYTES,
        stack_cells: STACK_CELLS,
        interrupt: options.interrupt.clone(),
        optimize: options.optimize,
        dynamic: options.dynamic,
        lists_promotions: options.lists_promotions,
        stepping: options.stepping,
        ..Config::default()
    };
    let machine = |arena_bytes| Machine::new(module, Config { arena_bytes, ..config.clone() });
    Ok(take_what_fits(arena_bytes, SMALL, machine)?)
}
