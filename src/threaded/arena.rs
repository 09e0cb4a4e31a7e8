//! Forth's arena as a routine sees it.

use std::ops::Range;

use super::{ARENA_START, Fault};

/// Serves an import that needs only its arguments and the arena, such as `MOVE` or `FSIN`.
/// Machine code calls it directly. The arguments and the result are cells, or the bits of
/// doubles; the arguments that the import does not have are 0. They are passed by reference, as
/// a copy in one piece would have to wait for the four stores.
pub type Routine = fn(&mut Arena, &[i64; 4]) -> Result<i64, Fault>;

/// The bytes from [`ARENA_START`] on. No address is wild when a length is 0.
pub struct Arena<'a>(pub(super) &'a mut [u8]);

impl Arena<'_> {
    #[inline]
    pub fn bytes(&self, address: i64, length: i64) -> Result<&[u8], Fault> {
        Ok(&self.0[range(self.0.len(), address, length)?])
    }

    #[inline]
    pub fn bytes_mut(&mut self, address: i64, length: i64) -> Result<&mut [u8], Fault> {
        let range = range(self.0.len(), address, length)?;
        Ok(&mut self.0[range])
    }

    /// Copies bytes, which may overlap.
    #[inline]
    pub fn copy(&mut self, from: i64, to: i64, length: i64) -> Result<(), Fault> {
        let (from, to) = (range(self.0.len(), from, length)?, range(self.0.len(), to, length)?);
        self.0.copy_within(from, to.start);
        Ok(())
    }
}

/// Where some bytes are in an arena of this size.
#[inline]
pub(super) fn range(size: usize, address: i64, length: i64) -> Result<Range<usize>, Fault> {
    // An address below the arena, or a negative length, becomes a huge number.
    let (start, bytes) = (address.wrapping_sub(ARENA_START) as u64, length as u64);
    match start.checked_add(bytes) {
        _ if length == 0 => Ok(0..0),
        Some(end) if end <= size as u64 => Ok(start as usize..end as usize),
        _ => Err(Fault::WildAddress(address)),
    }
}
