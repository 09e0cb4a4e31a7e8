//! A machine's memory: one mapping, whose pages cost nothing until they are touched.
//!
//! ```text
//! core | arena | globals | data stack | return stack | frames
//! ```

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use cranelift_entity::PrimaryMap;
use memmap2::{MmapOptions, MmapRaw};

use super::registers::{Core, Saved, StackBounds};
use crate::ir::{Global, Module, Stack};
use crate::threaded::assembly::SMALL_FRAME_BYTES;
use crate::threaded::{ARENA_START, Config, LoadError};

/// A pointer's base is a 32-bit count of words.
const MAX_BYTES: u64 = 4 << 32;
/// A frame's extent is a 32-bit count of bytes, and the greatest must never fit.
const MAX_FRAME_BYTES: usize = 1 << 31;
const MIN_FRAME_BYTES: usize = 4 * SMALL_FRAME_BYTES as usize;
/// An array of fewer elements stays beside the scalars.
const LARGE_ARRAY: u32 = 1 << 12;

pub struct Memory {
    map: MmapRaw,
    /// Each global's words, counted from the start.
    pub globals: PrimaryMap<Global, Range<u32>>,
    /// Where the first frame goes.
    pub frames: *mut u8,
    /// The core points at this.
    _interrupt: Arc<AtomicBool>,
}

impl Memory {
    pub fn new(module: &Module, config: Config) -> Result<Memory, LoadError> {
        let globals_start = (ARENA_START as u64 + config.arena_bytes as u64).next_multiple_of(64);
        let (globals, globals_end) = place_globals(module, globals_start);
        let padding = 8 * Stack::REACH as u64;
        let stack_bytes = 8 * config.stack_cells as u64 + 2 * padding;
        let frames_start = globals_end + 2 * stack_bytes;
        let (map, frame_bytes) = reserve(frames_start, config.frame_bytes)?;
        prefer_huge_pages(&map, globals_start as usize..globals_end as usize);

        let at = |offset: u64| map.as_mut_ptr().wrapping_add(offset as usize);
        let stack = |start| {
            let bottom = at(start + padding).cast::<i64>();
            StackBounds { top: bottom, bottom, limit: bottom.wrapping_add(config.stack_cells) }
        };
        let (frames, nowhere) = (at(frames_start), std::ptr::null());
        let interrupt = config.interrupt.unwrap_or_default();
        let core = Core {
            event: None,
            saved: Saved { at: nowhere, sites: 0, ip: nowhere, fp: frames, acc: 0, facc: 0.0 },
            frame_limit: frames.addr() + frame_bytes - SMALL_FRAME_BYTES as usize,
            tail_call_limit: (frame_bytes / 24) as i32,
            arena_bytes: config.arena_bytes as u64,
            stacks: [stack(globals_end), stack(globals_end + stack_bytes)],
            tokens: &[],
            interrupt: Arc::as_ptr(&interrupt),
        };
        // SAFETY: the mapping is page-aligned, and the core is smaller than `ARENA_START`.
        unsafe { at(0).cast::<Core>().write(core) };

        let mut memory = Memory { map, globals, frames, _interrupt: interrupt };
        for (global, data) in &module.globals {
            let words = memory.globals[global].clone();
            // SAFETY: `place_globals` put these words in the mapping.
            let words = unsafe { memory.words(words.start, words.len()) };
            for &(index, number) in &data.init {
                let word = words.get_mut(index as usize);
                *word.ok_or(LoadError::Invalid("too many initialisers"))? = number.bits() as u32;
            }
        }
        Ok(memory)
    }

    #[inline]
    pub fn core_pointer(&self) -> *mut Core {
        self.map.as_mut_ptr().cast()
    }

    #[inline]
    pub fn core(&self) -> &Core {
        // SAFETY: `new` wrote it, and handlers run only under `&mut Machine`.
        unsafe { &*self.core_pointer() }
    }

    #[inline]
    pub fn core_mut(&mut self) -> &mut Core {
        // SAFETY: as for `core`.
        unsafe { &mut *self.core_pointer() }
    }

    /// # Safety
    /// The words are those of an array or a global.
    #[inline]
    pub unsafe fn words(&mut self, base: u32, length: usize) -> &mut [u32] {
        let first = self.map.as_mut_ptr().cast::<u32>().wrapping_add(base as usize);
        unsafe { std::slice::from_raw_parts_mut(first, length) }
    }

    /// Bytes of the arena, if they all lie in it.
    #[inline]
    pub fn arena(&self, address: i64, length: i64) -> Option<*mut [u8]> {
        let start = u64::try_from(address.checked_sub(ARENA_START)?).ok()?;
        let end = start.checked_add(length.try_into().ok()?)?;
        let first = self.map.as_mut_ptr().wrapping_add(address as usize);
        (end <= self.core().arena_bytes)
            .then(|| std::ptr::slice_from_raw_parts_mut(first, length as usize))
    }
}

/// Puts the small globals together, so that they share pages, and then the large ones.
/// Also gives the byte at which they end.
fn place_globals(module: &Module, start: u64) -> (PrimaryMap<Global, Range<u32>>, u64) {
    let mut places: PrimaryMap<Global, _> = module.globals.keys().map(|_| 0..0).collect();
    let mut next = start / 4;
    for large in [false, true] {
        for (global, data) in &module.globals {
            let length = data.variable.length();
            if (length >= LARGE_ARRAY) == large {
                // The gap keeps the same index of two arrays out of the same cache set.
                next = if large { next.next_multiple_of(16) + 16 * 17 } else { next };
                places[global] = next as u32..(next as u32).wrapping_add(length);
                next += u64::from(length);
            }
        }
    }
    (places, (4 * next).next_multiple_of(64))
}

/// Maps `fixed` bytes and the frames after them. Under a memory cap the frames shrink, to
/// at most half of what is left, since the heap needs room too.
fn reserve(fixed: u64, wanted: usize) -> Result<(MmapRaw, usize), LoadError> {
    let map = |frames: usize| {
        let bytes = Some(fixed + frames as u64).filter(|&bytes| bytes < MAX_BYTES)?;
        MmapOptions::new().len(bytes.try_into().ok()?).no_reserve_swap().map_anon().ok()
    };
    let wanted = wanted.clamp(MIN_FRAME_BYTES, MAX_FRAME_BYTES);
    let mut frames = wanted;
    while frames >= MIN_FRAME_BYTES {
        let spare = frames == wanted || map(2 * frames).is_some();
        if let Some(map) = spare.then(|| map(frames)).flatten() {
            return Ok((map.into(), frames));
        }
        frames /= 2;
    }
    Err(LoadError::OutOfMemory(fixed as usize + MIN_FRAME_BYTES))
}

/// Arrays that are walked by column run faster on huge pages. But one touch clears a whole
/// page, which in a virtual machine can cost five times what small pages would. So the first
/// globals stay on small pages, and only a few huge ones follow.
fn prefer_huge_pages(map: &MmapRaw, globals: Range<usize>) {
    const PAGE: usize = 2 << 20;
    const MOST_PAGES: usize = 6;
    let start = (globals.start + PAGE / 2).next_multiple_of(PAGE);
    let length = globals.end.saturating_sub(start).min(MOST_PAGES * PAGE);
    // It is only advice, and a system may have no huge pages.
    #[cfg(target_os = "linux")]
    if length >= PAGE {
        map.advise_range(memmap2::Advice::HugePage, start, length).ok();
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (map, length);
}
