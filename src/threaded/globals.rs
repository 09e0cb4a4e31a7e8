//! Where the globals are in a machine's memory.

use std::ops::Range;

use cranelift_entity::{EntityRef, PrimaryMap};

use crate::ir::{Global, Module};

/// An array of fewer elements stays beside the scalars.
const LARGE_ARRAY: u32 = 1 << 12;

/// All in 32-bit words, counted from the start of memory.
pub struct Globals {
    pub places: PrimaryMap<Global, Range<u32>>,
    /// The globals in the order of their places.
    in_order: Vec<Global>,
    /// Every global lies in this.
    pub words: Range<u64>,
}

impl Globals {
    pub fn starting_at(word: u64) -> Self {
        Globals { places: PrimaryMap::new(), in_order: Vec::new(), words: word..word }
    }

    /// Places the globals that are new in `module`: the small ones together, so that they
    /// share pages, and then the large ones.
    pub fn place(&mut self, module: &Module) {
        let new = (self.places.len()..module.globals.len()).map(Global::new);
        self.places.extend(new.clone().map(|_| 0..0));
        let next = &mut self.words.end;
        for large in [false, true] {
            for global in new.clone() {
                let length = module.globals[global].variable.length();
                if (length >= LARGE_ARRAY) == large {
                    // The gap keeps the same index of two arrays out of the same cache set.
                    *next = if large { next.next_multiple_of(16) + 16 * 17 } else { *next };
                    self.places[global] = *next as u32..(*next as u32).wrapping_add(length);
                    self.in_order.push(global);
                    // Even an empty array has a word, so that no two globals have one place.
                    *next += u64::from(length.max(1));
                }
            }
        }
    }

    /// The last global that starts at or before a word.
    pub fn holder(&self, word: u32) -> Option<Global> {
        let after = self.in_order.partition_point(|&global| self.places[global].start <= word);
        self.in_order[..after].last().copied()
    }

    /// A global's first word, and its length.
    pub fn find(&self, global: Global) -> Option<[u32; 2]> {
        self.places.get(global).map(|words| [words.start, words.end.wrapping_sub(words.start)])
    }
}
