//! `ALLOCATE`, `FREE` and `RESIZE`. Their records lie outside the arena, where no wild
//! store can reach them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Primitive, fixed};
use crate::forth::{Forth, Throw, throw};

pub const WORDS: &[Primitive] = &[
    fixed("allocate", 1, 2, |forth| {
        let size = forth.pop()?;
        let address = forth.host.heap.allocate(size, &forth.layout.heap);
        forth.give(address.map_or([0, throw::ALLOCATE], |address| [address, 0]))
    }),
    fixed("free", 1, 1, |forth| {
        let address = forth.pop()?;
        let freed = address == 0 || forth.host.heap.free(address);
        forth.push(if freed { 0 } else { throw::FREE })
    }),
    fixed("resize", 2, 2, resize),
];

/// `RESIZE ( a-addr u -- a-addr' ior )`. From 0, it allocates.
fn resize(forth: &mut Forth) -> Result<(), Throw> {
    let [old, size] = forth.take()?;
    let heap = &mut forth.host.heap;
    let Some(old_size) = heap.used.get(&old).copied().or((old == 0).then_some(0)) else {
        return forth.give([old, throw::RESIZE]);
    };
    if old != 0 && (old_size / 2..=old_size).contains(&size) {
        return forth.give([old, 0]);
    }
    // Room to spare keeps a buffer that grows in small steps linear.
    let roomy = if size > old_size { size.max(old_size + old_size / 2) } else { size };
    let mut sizes = [roomy, size].into_iter();
    let Some(new) = sizes.find_map(|size| heap.allocate(size, &forth.layout.heap)) else {
        return forth.give([old, throw::RESIZE]);
    };
    heap.free(old);
    forth.copy(old, new, size.min(old_size))?;
    forth.give([new, 0])
}

/// Best fit, with neighbouring gaps merged.
#[derive(Debug, Default)]
pub struct Heap {
    /// Sizes by address.
    used: FxHashMap<i64, i64>,
    gaps: BTreeMap<i64, i64>,
    /// The gaps again, as size and address.
    by_size: BTreeSet<(i64, i64)>,
}

impl Heap {
    const ALIGNMENT: u64 = 16;

    fn allocate(&mut self, size: i64, whole: &Range<i64>) -> Option<i64> {
        if self.used.is_empty() && self.gaps.is_empty() {
            self.add_gap(whole.start, whole.end - whole.start);
        }
        let size = (size as u64).max(1).checked_next_multiple_of(Heap::ALIGNMENT)?;
        let size = i64::try_from(size).ok()?;
        let &(room, address) = self.by_size.range((size, 0)..).next()?;
        self.take_gap(address);
        if room > size {
            self.add_gap(address + size, room - size);
        }
        self.used.insert(address, size);
        Some(address)
    }

    fn free(&mut self, address: i64) -> bool {
        let Some(size) = self.used.remove(&address) else { return false };
        let end = address + size + self.take_gap(address + size);
        let before = self.gaps.range(..address).next_back();
        let start = before.filter(|&(at, size)| at + size == address).map_or(address, |it| *it.0);
        self.take_gap(start);
        self.add_gap(start, end - start);
        true
    }

    fn add_gap(&mut self, address: i64, size: i64) {
        self.gaps.insert(address, size);
        self.by_size.insert((size, address));
    }

    /// Removes the gap at an address, and returns its size, or 0.
    fn take_gap(&mut self, address: i64) -> i64 {
        let size = self.gaps.remove(&address).unwrap_or(0);
        self.by_size.remove(&(size, address));
        size
    }
}

#[cfg(test)]
mod tests {
    use super::Heap;

    #[test]
    fn freed_neighbours_merge() {
        let (mut heap, whole) = (Heap::default(), 1024..1024 + 96);
        let thirds = [32, 32, 32].map(|size| heap.allocate(size, &whole).unwrap());
        assert_eq!(heap.allocate(1, &whole), None);
        assert!(heap.free(thirds[0]) && heap.free(thirds[2]) && heap.free(thirds[1]));
        assert!(!heap.free(thirds[1]));
        assert_eq!(heap.allocate(96, &whole), Some(1024));
    }
}
