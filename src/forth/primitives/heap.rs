//! The words for large blocks of the heap, which `words/memory.fs` builds on.

use super::table::{Primitive, fixed};
use crate::forth::system::Forth;
use crate::forth::throw::{self, Throw};

/// How much is cut into small blocks at a time.
const CHUNK: i64 = 16 << 10;

pub const WORDS: &[Primitive] = &[
    // `( u -- addr | 0 )`
    fixed("allocate-large", 1, 1, |forth| {
        let address = forth.pop().map(|size| forth.allocate(size))?;
        forth.push(address.unwrap_or(0))
    })
    .private(),
    fixed("free-large", 1, 1, |forth| {
        let address = forth.pop()?;
        let freed = address == 0 || forth.heap.free(address);
        forth.push(if freed { 0 } else { throw::FREE })
    })
    .private(),
    fixed("resize-large", 2, 2, resize).private(),
    fixed("new-blocks", 1, 1, new_blocks).private(),
];

impl Forth {
    /// Takes a large block from the heap. A clear cell before it tells it from a small one.
    pub(super) fn allocate(&mut self, size: i64) -> Option<i64> {
        let address = self.heap.allocate(size)?;
        self.write(address - 8, &[0; 8]).ok()?;
        Some(address)
    }
}

/// `RESIZE-LARGE ( a-addr u -- a-addr' ior )`
fn resize(forth: &mut Forth) -> Result<(), Throw> {
    let [old, size] = forth.pop_array()?;
    let Some(old_size) = forth.heap.size(old) else {
        return forth.push_array([old, throw::RESIZE]);
    };
    if (old_size / 2..=old_size).contains(&size) {
        return forth.push_array([old, 0]);
    }
    // Room to spare keeps a buffer that grows in small steps linear.
    let roomy = if size > old_size { size.max(old_size + old_size / 2) } else { size };
    let Some(new) = forth.allocate(roomy).or_else(|| forth.allocate(size)) else {
        return forth.push_array([old, throw::RESIZE]);
    };
    forth.heap.free(old);
    // Only one piece of the arena can be borrowed, so this takes one that holds both blocks.
    let (start, length) = (old.min(new), size.min(old_size));
    let both = forth.machine.bytes_mut(start, old.max(new) + length - start)?;
    let from = (old - start) as usize;
    both.copy_within(from..from + length as usize, (new - start) as usize);
    forth.push_array([new, 0])
}

/// `NEW-BLOCKS ( size -- addr | 0 )` makes a list of free blocks. Each has a clear header cell,
/// and then the address of the next.
fn new_blocks(forth: &mut Forth) -> Result<(), Throw> {
    let size = forth.pop()?;
    let Some(start) = forth.heap.reserve(CHUNK) else { return forth.push(0) };
    let mut next = 0i64;
    // Starting a cell in gives each block the alignment of the heap.
    for index in (0..(CHUNK - 8) / size).rev() {
        let header = start + 8 + index * size;
        forth.write(header, [[0; 8], next.to_le_bytes()].as_flattened())?;
        next = header + 8;
    }
    forth.push(next)
}
