//! Zeroed memory from the system.

pub use system::Mapping;

#[cfg(not(target_family = "wasm"))]
mod system {
    use std::ops::Range;

    use memmap2::{MmapOptions, MmapRaw};

    /// Its pages cost nothing until they are touched.
    pub struct Mapping(MmapRaw);

    impl Mapping {
        pub fn new(bytes: usize) -> Option<Mapping> {
            let map = MmapOptions::new().len(bytes).no_reserve_swap().map_anon().ok()?;
            Some(Mapping(map.into()))
        }

        #[inline]
        pub fn start(&self) -> *mut u8 {
            self.0.as_mut_ptr()
        }

        /// Asks for huge pages, which make long arrays quicker to reach, from a little way into
        /// these bytes. One touch clears a whole page, and an array is often used only at its start.
        pub fn prefer_huge_pages(&self, bytes: Range<usize>, most_bytes: usize) {
            const PAGE: usize = 2 << 20;
            let start = (bytes.start + PAGE / 2).next_multiple_of(PAGE);
            let length = bytes.end.saturating_sub(start).min(most_bytes);
            // It is only advice, and a system may have no huge pages.
            if length >= PAGE {
                #[cfg(target_os = "linux")]
                self.0.advise_range(memmap2::Advice::HugePage, start, length).ok();
            }
        }
    }
}

/// WebAssembly has no mappings, so this is a block of the heap.
#[cfg(target_family = "wasm")]
mod system {
    use std::alloc::{Layout, alloc_zeroed, dealloc};
    use std::ops::Range;
    use std::ptr::NonNull;

    pub struct Mapping(NonNull<u8>, Layout);

    impl Mapping {
        pub fn new(bytes: usize) -> Option<Mapping> {
            let layout = Layout::from_size_align(bytes.max(1), 8).ok()?;
            // SAFETY: the size is not zero.
            Some(Mapping(NonNull::new(unsafe { alloc_zeroed(layout) })?, layout))
        }

        #[inline]
        pub fn start(&self) -> *mut u8 {
            self.0.as_ptr()
        }

        pub fn prefer_huge_pages(&self, _: Range<usize>, _: usize) {}
    }

    impl Drop for Mapping {
        fn drop(&mut self) {
            // SAFETY: `new` allocated this with the same layout.
            unsafe { dealloc(self.0.as_ptr(), self.1) }
        }
    }
}
