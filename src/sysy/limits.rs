//! The limits past which a program is refused. `docs/limits.md` has the whole table.

use super::options::Options;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;

/// Statements, parentheses, operators and braces inside one another. In a browser, the native
/// stack cannot grow.
pub const MAX_NESTING: u32 = if cfg!(target_family = "wasm") { 500 } else { 30_000 };

/// The dimensions of one array.
pub const MAX_RANK: usize = 256;

/// The bytes of one array, and of all globals together.
pub const MAX_DATA_BYTES: u64 = 4 << 30;

/// The errors reported for one file, and likewise the warnings.
pub const MAX_DIAGNOSTICS: usize = 100;

/// The same under some options. Beihang's error task asks for every error, so it has more room.
pub(super) fn most_diagnostics(options: &Options) -> usize {
    if options.many_errors || options.dialect.is_beihang() {
        100 * MAX_DIAGNOSTICS
    } else {
        MAX_DIAGNOSTICS
    }
}

/// Whether a cap such as `ulimit -v` leaves too little for an ordinary program of this length.
pub(super) fn lacks_memory(source_bytes: usize) -> bool {
    !has_room_for(source_bytes, 32)
}

/// Whether it leaves too little for the densest program of this length.
#[cfg(feature = "cli")]
pub(crate) fn may_exhaust_memory(source_bytes: usize) -> bool {
    !has_room_for(source_bytes, 2048)
}

fn has_room_for(source_bytes: usize, memory_per_byte: usize) -> bool {
    const TOO_SMALL_TO_ASK: usize = 4 << 10;
    source_bytes < TOO_SMALL_TO_ASK || has_room(source_bytes.saturating_mul(memory_per_byte))
}

/// Whether the system would grant this much more address space. A browser cannot be asked.
fn has_room(bytes: usize) -> bool {
    cfg!(target_family = "wasm")
        || memmap2::MmapOptions::new().len(bytes).no_reserve_swap().map_anon().is_ok()
}

/// Runs one level of a recursion that is `depth` deep, on more native stack if need be. None if
/// the system would not grant that. Most programs are too shallow to pay for a look at the stack.
pub(super) fn descend<R>(depth: u32, level: impl FnOnce() -> R) -> Option<R> {
    const LEVELS_PER_LOOK: u32 = 32;
    if depth % LEVELS_PER_LOOK == LEVELS_PER_LOOK - 1 { with_stack(level) } else { Some(level()) }
}

#[cold]
fn with_stack<R>(level: impl FnOnce() -> R) -> Option<R> {
    const RESERVE: usize = 512 << 10;
    const SEGMENT: usize = 4 << 20;
    if stacker::remaining_stack().is_some_and(|left| left >= RESERVE) {
        Some(level())
    } else if has_room(4 * SEGMENT) {
        Some(stacker::grow(SEGMENT, level))
    } else {
        None
    }
}

#[cold]
pub(super) fn out_of_memory(span: Span) -> Diagnostic {
    Code::Limit
        .error(span, "there is not enough memory to compile this program")
        .help("raise the limit that `ulimit -v` shows, or make the program smaller")
}
