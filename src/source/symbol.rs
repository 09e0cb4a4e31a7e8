//! Names as small integers.

use std::hash::BuildHasher;
use std::ops::Index;

use cranelift_entity::{PrimaryMap, entity_impl};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// A name in an [`Interner`]. Symbols are numbered from 0 in the order first seen.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);
entity_impl!(Symbol, "symbol");

/// Holds each distinct name once, all in one buffer.
#[derive(Debug, Default, Clone)]
pub struct Interner {
    text: String,
    ranges: PrimaryMap<Symbol, (u32, u32)>,
    table: HashTable<Symbol>,
}

impl Interner {
    /// The symbol of `name`, which is new if the name is.
    pub fn intern(&mut self, name: &str) -> Symbol {
        self.find(name).unwrap_or_else(|| self.insert(name))
    }

    /// The symbol of `name`, if it has one.
    pub fn find(&self, name: impl AsRef<[u8]>) -> Option<Symbol> {
        let name = name.as_ref();
        let same = |&symbol: &Symbol| bytes(&self.text, self.ranges[symbol]) == name;
        self.table.find(FxBuildHasher.hash_one(name), same).copied()
    }

    /// How many names there are.
    pub(crate) fn count(&self) -> usize {
        self.ranges.len()
    }

    fn insert(&mut self, name: &str) -> Symbol {
        let Interner { text, ranges, table } = self;
        let start = text.len() as u32;
        text.push_str(name);
        let symbol = ranges.push((start, text.len() as u32));
        let hash = |&symbol: &Symbol| FxBuildHasher.hash_one(bytes(text, ranges[symbol]));
        table.insert_unique(hash(&symbol), symbol, hash);
        symbol
    }
}

fn bytes(text: &str, (start, end): (u32, u32)) -> &[u8] {
    &text.as_bytes()[start as usize..end as usize]
}

impl Index<Symbol> for Interner {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        let (start, end) = self.ranges[symbol];
        &self.text[start as usize..end as usize]
    }
}
