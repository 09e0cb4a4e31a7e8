//! The heap's large blocks. Their records lie outside the arena, where no wild store can
//! reach them. `words/memory.fs` cuts small blocks out of large ones.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

/// Best fit, with neighbouring gaps merged.
#[derive(Debug, Default)]
pub struct Heap {
    /// Sizes by address.
    used: FxHashMap<i64, i64>,
    gaps: FxHashMap<i64, i64>,
    /// Where each gap starts, by where it ends.
    gap_starts: FxHashMap<i64, i64>,
    /// The gaps again, as size and address.
    by_size: BTreeSet<(i64, i64)>,
}

impl Heap {
    const ALIGNMENT: u64 = 16;

    /// Left free before each block, so that no block's data is taken for the next one's header.
    const HEADER: i64 = 16;

    pub fn new(whole: &Range<i64>) -> Self {
        let mut heap = Heap::default();
        heap.add_gap(whole.start, whole.end - whole.start);
        heap
    }

    pub fn allocate(&mut self, size: i64) -> Option<i64> {
        let size = (size as u64).checked_next_multiple_of(Heap::ALIGNMENT)?;
        let size = i64::try_from(size).ok()?;
        let address = self.reserve(size.checked_add(Heap::HEADER)?)? + Heap::HEADER;
        self.used.insert(address, size);
        Some(address)
    }

    /// Takes a multiple of the alignment, which cannot be freed.
    pub fn reserve(&mut self, size: i64) -> Option<i64> {
        let &(room, address) = self.by_size.range((size, 0)..).next()?;
        self.take_gap(address);
        if room > size {
            self.add_gap(address + size, room - size);
        }
        Some(address)
    }

    pub fn size(&self, address: i64) -> Option<i64> {
        self.used.get(&address).copied()
    }

    pub fn free(&mut self, address: i64) -> bool {
        let Some(size) = self.used.remove(&address) else { return false };
        let end = address + size + self.take_gap(address + size);
        let header = address - Heap::HEADER;
        let start = self.gap_starts.get(&header).copied().unwrap_or(header);
        self.take_gap(start);
        self.add_gap(start, end - start);
        true
    }

    fn add_gap(&mut self, address: i64, size: i64) {
        self.gaps.insert(address, size);
        self.gap_starts.insert(address + size, address);
        self.by_size.insert((size, address));
    }

    /// Removes the gap at an address, and returns its size, or 0.
    fn take_gap(&mut self, address: i64) -> i64 {
        let Some(size) = self.gaps.remove(&address) else { return 0 };
        self.gap_starts.remove(&(address + size));
        self.by_size.remove(&(size, address));
        size
    }
}

#[cfg(test)]
mod tests {
    use super::Heap;

    #[test]
    fn freed_neighbours_merge() {
        let mut heap = Heap::new(&(1024..1024 + 144));
        let thirds = [32, 32, 32].map(|size| heap.allocate(size).unwrap());
        assert_eq!(heap.allocate(1), None);
        assert!(heap.free(thirds[0]) && heap.free(thirds[2]) && heap.free(thirds[1]));
        assert!(!heap.free(thirds[1]));
        assert_eq!(heap.allocate(128), Some(1040));
    }
}
