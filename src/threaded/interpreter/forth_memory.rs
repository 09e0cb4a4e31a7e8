//! Forth's stacks and arena, as the host reads and writes them.

use std::ops::{Deref, DerefMut, Range};

use super::Interpreter;
use super::registers::Core;
use crate::ir::Stack;
use crate::threaded::{ARENA_START, Fault};

/// The part of an interpreter that the host may use even in the middle of a run, from a
/// [`Direct`](crate::threaded::Direct) or a [`Routine`](crate::threaded::Routine). An interpreter
/// has its methods too.
pub struct ForthMemory(pub(super) *mut Core);

impl ForthMemory {
    fn core(&self) -> &Core {
        // SAFETY: this is only ever lent by the interpreter, and no code runs meanwhile.
        unsafe { &*self.0 }
    }

    fn stack(&self, stack: Stack) -> *mut [i64] {
        let bounds = &self.core().stacks[stack as usize];
        std::ptr::slice_from_raw_parts_mut(bounds.bottom, bounds.depth())
    }

    /// A stack's cells, from the bottom.
    pub fn cells(&self, stack: Stack) -> &[i64] {
        // SAFETY: Stack.
        unsafe { &*self.stack(stack) }
    }

    pub fn cells_mut(&mut self, stack: Stack) -> &mut [i64] {
        // SAFETY: Stack.
        unsafe { &mut *self.stack(stack) }
    }

    pub fn push(&mut self, stack: Stack, cell: i64) -> Result<(), Fault> {
        let depth = self.cells(stack).len();
        self.set_depth(stack, depth + 1)?;
        self.cells_mut(stack)[depth] = cell;
        Ok(())
    }

    pub fn pop(&mut self, stack: Stack) -> Result<i64, Fault> {
        let (&top, rest) = self.cells(stack).split_last().ok_or(Fault::StackEmpty(stack))?;
        self.set_depth(stack, rest.len())?;
        Ok(top)
    }

    /// Sets a stack's depth, as `THROW` does. Uncovered cells hold what they last held.
    pub fn set_depth(&mut self, stack: Stack, depth: usize) -> Result<(), Fault> {
        // SAFETY: as for `core`.
        let bounds = unsafe { &mut (*self.0).stacks[stack as usize] };
        if depth > (bounds.limit.addr() - bounds.bottom.addr()) / 8 {
            return Err(Fault::StackFull(stack));
        }
        bounds.top = bounds.bottom.wrapping_add(depth);
        Ok(())
    }

    /// The valid addresses.
    pub fn arena(&self) -> Range<i64> {
        ARENA_START..ARENA_START + self.core().arena_bytes as i64
    }

    /// Where some bytes of the arena are. No address is wild when `length` is 0.
    fn place(&self, address: i64, length: i64) -> Result<*mut [u8], Fault> {
        // An address below the arena, or a negative length, becomes a huge number.
        let start = address.wrapping_sub(ARENA_START) as u64;
        let end = start.checked_add(length as u64);
        if length != 0 && end.is_none_or(|end| end > self.core().arena_bytes) {
            return Err(Fault::WildAddress(address));
        }
        // An address counts from the core. Even an empty slice must not be null.
        let first =
            self.0.cast::<u8>().wrapping_add(if length == 0 { 0 } else { address as usize });
        Ok(std::ptr::slice_from_raw_parts_mut(first, length as usize))
    }

    pub fn bytes(&self, address: i64, length: i64) -> Result<&[u8], Fault> {
        // SAFETY: the arena lies in the mapping, and nothing runs while it is borrowed.
        Ok(unsafe { &*self.place(address, length)? })
    }

    pub fn bytes_mut(&mut self, address: i64, length: i64) -> Result<&mut [u8], Fault> {
        // SAFETY: as for `bytes`.
        Ok(unsafe { &mut *self.place(address, length)? })
    }

    /// Copies bytes, which may overlap.
    pub fn copy(&mut self, from: i64, to: i64, length: i64) -> Result<(), Fault> {
        let (from, to) = (self.place(from, length)?, self.place(to, length)?);
        // SAFETY: as for `bytes`.
        unsafe { to.cast::<u8>().copy_from(from.cast(), from.len()) };
        Ok(())
    }
}

impl Deref for Interpreter {
    type Target = ForthMemory;

    fn deref(&self) -> &ForthMemory {
        &self.memory.forth
    }
}

impl DerefMut for Interpreter {
    fn deref_mut(&mut self) -> &mut ForthMemory {
        &mut self.memory.forth
    }
}
