//! A machine's memory: one mapping, whose pages cost nothing until they are touched.
//!
//! ```text
//! core | arena | globals | data stack | return stack | float stack | frames
//! ```

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use memmap2::{MmapOptions, MmapRaw};

use super::registers::{Activation, Core, Saved, StackBounds};
use crate::ir::{Module, Stack};
use crate::threaded::frame::{MAX_FRAME_BYTES, SMALL_FRAME_BYTES};
use crate::threaded::globals::Globals;
use crate::threaded::{ARENA_START, Config, LoadError};

/// A pointer's base is a 32-bit count of words.
const MAX_BYTES: u64 = 4 << 32;
const MIN_FRAME_BYTES: usize = 4 * SMALL_FRAME_BYTES as usize;

pub struct Memory {
    map: MmapRaw,
    /// Where the first frame goes.
    pub frames: *mut u8,
    /// The core points at this.
    _interrupt: Arc<AtomicBool>,
}

impl Memory {
    pub fn new(module: &Module, config: &Config, globals: &Globals) -> Result<Memory, LoadError> {
        let globals_start = 4 * globals.words.start;
        let globals_end = (4 * globals.words.end).next_multiple_of(64);
        let padding = 8 * Stack::REACH as u64;
        let stack_bytes = 8 * config.stack_cells as u64 + 2 * padding;
        let frames_start = globals_end + 3 * stack_bytes;
        let (map, frame_bytes) = reserve(frames_start, config.frame_bytes)?;
        prefer_huge_pages(&map, globals_start as usize..globals_end as usize);

        let at = |offset: u64| map.as_mut_ptr().wrapping_add(offset as usize);
        let stack = |start| {
            let bottom = at(start + padding).cast::<i64>();
            StackBounds { top: bottom, bottom, limit: bottom.wrapping_add(config.stack_cells) }
        };
        let (frames, nowhere) = (at(frames_start), std::ptr::null());
        let interrupt = config.interrupt.clone().unwrap_or_default();
        let saved = Saved { at: nowhere, sites: 0, ip: nowhere, fp: frames, acc: 0, facc: 0.0 };
        let core = Core {
            active: Activation { event: None, saved },
            frame_limit: frames.addr() + frame_bytes - SMALL_FRAME_BYTES as usize,
            tail_call_limit: (frame_bytes / 24) as i32,
            arena_bytes: config.arena_bytes as u64,
            stacks: [0, 1, 2].map(|index| stack(globals_end + index * stack_bytes)),
            tokens: &[],
            interrupt: Arc::as_ptr(&interrupt),
        };
        // SAFETY: the mapping is page-aligned, and the core is smaller than `ARENA_START`.
        unsafe { at(0).cast::<Core>().write(core) };

        let mut memory = Memory { map, frames, _interrupt: interrupt };
        for (global, data) in &module.globals {
            let words = globals.places[global].clone();
            // SAFETY: the mapping has room for every global that was placed.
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

    /// Forth's arena.
    #[inline]
    pub fn arena(&self) -> *mut [u8] {
        let first = self.map.as_mut_ptr().wrapping_add(ARENA_START as usize);
        std::ptr::slice_from_raw_parts_mut(first, self.core().arena_bytes as usize)
    }
}

/// Maps `fixed` bytes and the frames after them. Under a memory cap the frames shrink, to
/// at most half of what is left, since the heap needs room too.
fn reserve(fixed: u64, wanted: usize) -> Result<(MmapRaw, usize), LoadError> {
    let map = |frames: usize| {
        let bytes = Some(fixed + frames as u64).filter(|&bytes| bytes < MAX_BYTES)?;
        MmapOptions::new().len(bytes.try_into().ok()?).no_reserve_swap().map_anon().ok()
    };
    let wanted = wanted.clamp(MIN_FRAME_BYTES, MAX_FRAME_BYTES as usize);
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
