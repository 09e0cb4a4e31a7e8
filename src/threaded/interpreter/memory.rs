//! A machine's memory: one mapping, whose pages cost nothing until they are touched.
//!
//! ```text
//! core | arena | globals | data stack | return stack | float stack | frames
//! ```

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::ForthMemory;
use super::mapping::Mapping;
use super::registers::{Activation, Address, Core, NativeState, Saved, StackBounds};
use crate::ir::{Const, Stack};
use crate::threaded::frame::{MAX_FRAME_BYTES, SMALL_FRAME_BYTES};
use crate::threaded::{ARENA_START, Config, LoadError, take_what_fits};

/// A pointer's base is a 32-bit count of words.
const MAX_BYTES: u64 = 4 << 32;
/// A frame that starts below the limit has this much room: for a small frame, and in machine
/// code for its small arrays and then the frame that it calls.
const SPARE_BYTES: usize = 4 * SMALL_FRAME_BYTES as usize;
const MIN_FRAME_BYTES: usize = 2 * SPARE_BYTES;
/// How much of all the globals gets huge pages at the start, and how much of each array once the
/// program is hot. In a virtual machine, a huge page can cost five times what its small ones would.
const FIRST_HUGE_BYTES: usize = 12 << 20;
const HOT_HUGE_BYTES: usize = 256 << 20;

pub struct Memory {
    map: Mapping,
    pub(super) forth: ForthMemory,
    /// The words that globals may take.
    globals: Range<u64>,
    /// Where the first frame goes, and the room for all.
    pub(super) frames: *mut u8,
    pub(super) frame_bytes: usize,
    /// The core points at this.
    _interrupt: Arc<AtomicBool>,
}

impl Memory {
    /// `globals` are the words that globals may take, which must lie after the arena.
    pub fn new(config: &Config, globals: Range<u64>, halt: Address) -> Result<Memory, LoadError> {
        // With each size below the limit, none of the sums here can wrap.
        let sizes = [config.arena_bytes as u64, config.stack_cells as u64, globals.end];
        if let Some(&size) = sizes.iter().find(|&&size| size >= MAX_BYTES) {
            return Err(LoadError::OutOfMemory(size.try_into().unwrap_or(usize::MAX)));
        }
        let (globals_start, globals_end) =
            (4 * globals.start, (4 * globals.end).next_multiple_of(64));
        if !(ARENA_START as u64 + config.arena_bytes as u64..=globals_end).contains(&globals_start)
        {
            return Err(LoadError::Invalid("the globals overlap the arena"));
        }
        let padding = 8 * Stack::REACH as u64;
        let stack_bytes = 8 * config.stack_cells as u64 + 2 * padding;
        let frames_start = globals_end + 3 * stack_bytes;
        let (map, frame_bytes) = reserve(frames_start, config.frame_bytes)?;
        map.prefer_huge_pages(globals_start as usize..globals_end as usize, FIRST_HUGE_BYTES);

        let at = |offset: u64| map.start().wrapping_add(offset as usize);
        let stack = |start| {
            let bottom = at(start + padding).cast::<i64>();
            StackBounds { top: bottom, bottom, limit: bottom.wrapping_add(config.stack_cells) }
        };
        let (frames, nowhere) = (at(frames_start), std::ptr::null());
        let interrupt = config.interrupt.clone().unwrap_or_default();
        let saved = Saved { at: nowhere, sites: 0, ip: nowhere, fp: frames, acc: 0, facc: 0.0 };
        let core = Core {
            active: Activation { stop: None, saved },
            frame_limit: frames.addr() + frame_bytes - SPARE_BYTES,
            tail_call_limit: (frame_bytes / 24) as i32,
            arena_bytes: config.arena_bytes as u64,
            stacks: [0, 1, 2].map(|index| stack(globals_end + index * stack_bytes)),
            tokens: std::ptr::null(),
            token_count: 0,
            interrupt: Arc::as_ptr(&interrupt),
            halt,
            native: NativeState { crossing: std::ptr::null(), free: frames, stack_limit: 0 },
            itself: at(0),
            failed_numbers: [0; 2],
            direct: std::ptr::null_mut(),
        };
        // SAFETY: the mapping is aligned, and the core is smaller than `ARENA_START`.
        unsafe { at(0).cast::<Core>().write(core) };
        let forth = ForthMemory(at(0).cast());
        Ok(Memory { map, forth, globals, frames, frame_bytes, _interrupt: interrupt })
    }

    /// The words of a global, if they lie where globals may.
    fn global(&self, words: Range<u32>) -> Option<*mut [u32]> {
        let is_inside = self.globals.start <= u64::from(words.start)
            && words.start <= words.end
            && u64::from(words.end) <= self.globals.end;
        if is_inside { Some(self.words(words.start, words.len())) } else { None }
    }

    /// The bits of the global in these words.
    pub fn read_global(&self, words: Range<u32>) -> &[u32] {
        // SAFETY: they lie in memory, and nothing runs while they are borrowed.
        self.global(words).map_or(&[], |words| unsafe { &*words })
    }

    /// Asks the system for huge pages for the global in these words.
    pub fn prefer_huge_pages(&self, words: Range<u32>) {
        if self.global(words.clone()).is_some() {
            let bytes = 4 * words.start as usize..4 * words.end as usize;
            self.map.prefer_huge_pages(bytes, HOT_HUGE_BYTES);
        }
    }

    /// Gives a global its first values.
    pub fn initialise(
        &mut self,
        words: Range<u32>,
        items: &[(u32, Const)],
    ) -> Result<(), LoadError> {
        let words = self.global(words).ok_or(LoadError::Invalid("no room for a global"))?;
        // SAFETY: they lie in the mapping, and nothing runs meanwhile.
        let words = unsafe { &mut *words };
        for &(index, number) in items {
            let word = words.get_mut(index as usize);
            *word.ok_or(LoadError::Invalid("too many initialisers"))? = number.bits() as u32;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn core_pointer(&self) -> *mut Core {
        self.map.start().cast()
    }

    #[inline]
    pub(super) fn core(&self) -> &Core {
        // SAFETY: `new` wrote it, and handlers run only under `&mut Machine`.
        unsafe { &*self.core_pointer() }
    }

    #[inline]
    pub(super) fn core_mut(&mut self) -> &mut Core {
        // SAFETY: as for `core`.
        unsafe { &mut *self.core_pointer() }
    }

    /// Where some words are, counted from the start of memory.
    #[inline]
    pub(super) fn words(&self, base: u32, length: usize) -> *mut [u32] {
        let first = self.map.start().cast::<u32>().wrapping_add(base as usize);
        std::ptr::slice_from_raw_parts_mut(first, length)
    }
}

/// Maps `fixed` bytes and the frames after them. Under a memory cap the frames shrink.
fn reserve(fixed: u64, wanted: usize) -> Result<(Mapping, usize), LoadError> {
    let wanted = wanted.clamp(MIN_FRAME_BYTES, MAX_FRAME_BYTES as usize);
    take_what_fits(wanted, MIN_FRAME_BYTES, |frames| {
        let bytes = fixed + frames as u64;
        if bytes < MAX_BYTES
            && let Ok(bytes) = bytes.try_into()
            && let Some(map) = Mapping::new(bytes)
        {
            return Ok((map, frames));
        }
        Err(LoadError::OutOfMemory(bytes.try_into().unwrap_or(usize::MAX)))
    })
}
