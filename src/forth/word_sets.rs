//! The files in `words/`, and which of them defines a name.
//!
//! Only the core is loaded at the start. Any other file is loaded when one of its names is
//! first looked up, so that a program pays for no word set that it does not use.

use std::ops::Range;
use std::path::Path;

use rustc_hash::FxHashMap;

use crate::source::Span;

/// One file of `words/`.
#[derive(Debug, Clone, Copy)]
pub struct WordSet {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! word_sets {
    ($($name:literal)*) => {
        &[$(WordSet {
            name: concat!("words/", $name),
            text: include_str!(concat!("../../words/", $name)),
        }),*]
    };
}

/// In the order loaded. The first is all that SysY needs.
pub const CORE: &[WordSet] = word_sets!("control.fs" "core.fs" "loops.fs" "text.fs");

const OTHERS: &[WordSet] = word_sets!(
    "block.fs" "characters.fs" "conditional.fs" "debug.fs" "defining.fs" "double.fs"
    "environment.fs" "escapes.fs" "exception.fs" "facility.fs" "file.fs" "float.fs"
    "float-text.fs" "input.fs" "keys.fs" "locals.fs" "macros.fs" "memory.fs" "names.fs"
    "numbers.fs" "script.fs" "search.fs" "string.fs" "struct.fs" "substitute.fs" "tools.fs" "utility.fs"
    "xchar.fs"
);

/// What stands in for a file of gforth's library, which a program includes by this name.
pub fn gforth_library(name: &Path) -> Option<&'static str> {
    Some(match name.to_str()? {
        "mini-oof.fs" => include_str!("../../words/gforth/mini-oof.fs"),
        "random.fs" => include_str!("../../words/gforth/random.fs"),
        "string.fs" => include_str!("../../words/gforth/string.fs"),
        // Their words are always there.
        "assert.fs" | "blocks.fs" | "debugs.fs" | "float.fs" | "glocals.fs" | "search.fs"
        | "struct.fs" | "stuff.fs" => "",
        _ => return None,
    })
}

/// Outside a colon definition, the name that follows one of these is being defined.
const DEFINING_WORDS: &[&str] = &[
    "constant",
    "2constant",
    "fconstant",
    "variable",
    "value",
    "defer",
    "create",
    "buffer:",
    "alias",
    "synonym",
    "interpret/compile:",
];

/// Which word sets have been loaded.
#[derive(Debug, Default)]
pub struct WordSets {
    /// Bit n is set while the nth of the others has yet to be loaded.
    waiting: u64,
    /// The word set of each name. It is made at the first name that is not found.
    index: FxHashMap<&'static [u8], usize>,
    /// Where the loaded files lie in the sources.
    spans: Vec<Range<u32>>,
}

impl WordSets {
    /// Lets the word sets beyond the core be loaded.
    pub fn offer_others(&mut self) {
        self.waiting = (1 << OTHERS.len()) - 1;
    }

    /// The number of a waiting word set that defines a name, which is in lower case.
    pub fn provider(&mut self, name: &[u8]) -> Option<usize> {
        if self.waiting != 0 && self.index.is_empty() {
            self.index.reserve(800);
            for (number, set) in OTHERS.iter().enumerate() {
                self.index.extend(names(set.text).map(|name| (name.as_bytes(), number)));
            }
        }
        self.index.get(name).copied().filter(|number| self.waiting >> number & 1 == 1)
    }

    pub fn first_waiting(&self) -> Option<usize> {
        if self.waiting == 0 { None } else { Some(self.waiting.trailing_zeros() as usize) }
    }

    /// Notes that a word set is being loaded.
    pub fn take(&mut self, number: usize) -> WordSet {
        self.waiting &= !(1 << number);
        OTHERS[number]
    }

    /// Notes that loading it failed.
    pub fn put_back(&mut self, number: usize) {
        self.waiting |= 1 << number;
    }

    pub fn add_span(&mut self, span: Span) {
        self.spans.push(span.start..span.end);
    }

    /// Whether a span lies in a word set, and so not in the program.
    pub fn holds(&self, span: Span) -> bool {
        self.spans.iter().any(|file| file.contains(&span.start))
    }
}

/// The names that a file defines. A definition starts in a line that is not indented.
fn names(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().filter(|line| !line.starts_with([' ', '\\']));
    lines.flat_map(|line| {
        // The rest of a colon definition's line is its body.
        let is_colon = line.starts_with(": ");
        let words = line.split_ascii_whitespace().take(if is_colon { 2 } else { usize::MAX });
        let pairs = words.clone().zip(words.skip(1));
        pairs.filter(move |(word, _)| is_colon || DEFINING_WORDS.contains(word)).map(|pair| pair.1)
    })
}
