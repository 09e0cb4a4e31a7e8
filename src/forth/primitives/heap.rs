//! The words for large blocks of the heap, which `words/memory.fs` builds on.

use super::table::{Primitive, direct, fixed};
use crate::forth::host::Host;
use crate::forth::system::Forth;
use crate::forth::throw::{self, Throw};
use crate::threaded::ForthMemory;

/// How much is cut into small blocks at a time.
const CHUNK: i64 = 16 << 10;

pub const WORDS: &[Primitive] = &[
    // `( u -- addr | 0 )`
    direct("allocate-large", 1, 1, |host, memory| {
        let [size] = memory.pop_array()?;
        let address = host.allocate(memory, size);
        memory.push_array([address.unwrap_or(0)])
    })
    .private(),
    direct("free-large", 1, 1, |host, memory| {
        let [address] = memory.pop_array()?;
        let freed = address == 0 || host.heap.free(address);
        memory.push_array([if freed { 0 } else { throw::FREE }])
    })
    .private(),
    direct("resize-large", 2, 2, resize).private(),
    fixed("new-blocks", 1, 1, new_blocks).private(),
];

/// `RESIZE-LARGE ( a-addr u -- a-addr' ior )`
fn resize(host: &mut Host, memory: &mut ForthMemory) -> Result<(), Throw> {
    let [old, size] = memory.pop_array()?;
    let Some(old_size) = host.heap.size(old) else {
        return memory.push_array([old, throw::RESIZE]);
    };
    if (old_size / 2..=old_size).contains(&size) {
        return memory.push_array([old, 0]);
    }
    // Room to spare keeps a buffer that grows in small steps linear.
    let roomy = if size > old_size { size.max(old_size + old_size / 2) } else { size };
    let Some(new) = host.allocate(memory, roomy).or_else(|| host.allocate(memory, size)) else {
        return memory.push_array([old, throw::RESIZE]);
    };
    host.heap.free(old);
    memory.copy(old, new, size.min(old_size))?;
    memory.push_array([new, 0])
}

/// `NEW-BLOCKS ( size -- addr | 0 )` makes a list of free blocks. Each has a clear header cell,
/// and then the address of the next.
fn new_blocks(forth: &mut Forth) -> Result<(), Throw> {
    let size = forth.pop()?;
    let Some(start) = forth.host.heap.reserve(CHUNK) else { return forth.push(0) };
    let mut next = 0i64;
    // Starting a cell in gives each block the alignment of the heap.
    for index in (0..(CHUNK - 8) / size).rev() {
        let header = start + 8 + index * size;
        forth.machine.write(header, [[0; 8], next.to_le_bytes()].as_flattened())?;
        next = header + 8;
    }
    forth.push(next)
}
