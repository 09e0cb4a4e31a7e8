//! Words, word lists and the search order.

use std::ops::{Index, IndexMut};

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};

use super::{Forth, Throw, throw};
use crate::ir::{Func, Import};
use crate::source::{Span, Symbol};

/// A word: both its execution token and its name token.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Xt(u32);
entity_impl!(Xt, "xt");

impl Xt {
    /// A token as a cell is its number plus this, so that no small number is a token.
    pub(super) const BIAS: i64 = 1 << 40;

    /// The number that the machine binds, from 1.
    pub(super) fn token(self) -> u32 {
        self.0 + 1
    }

    pub(super) fn cell(self) -> i64 {
        Xt::BIAS + i64::from(self.token())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Wordlist(u32);

impl Wordlist {
    pub(super) const FORTH: Wordlist = Wordlist(1);

    pub(super) fn cell(self) -> i64 {
        self.0.into()
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Word {
    /// As it was written.
    pub name: Symbol,
    pub span: Span,
    pub behavior: Behavior,
    pub immediate: bool,
    pub compile_only: bool,
    pub private: bool,
    /// The function made to execute a word that is not a colon definition.
    pub stub: PackedOption<Func>,
    /// None until the word is revealed, and after it is forgotten.
    list: Option<Wordlist>,
    /// The name in lower case.
    key: Symbol,
    /// The word that had the key before, in any list.
    shadowed: PackedOption<Xt>,
}

impl Word {
    pub fn function(&self) -> Option<Func> {
        if let Behavior::Colon(func) = self.behavior { Some(func) } else { self.stub.expand() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Behavior {
    Primitive(Import),
    Colon(Func),
    Constant(i64),
    /// Pushes its body's address, then runs what `DOES>` gave it.
    Created {
        body: i64,
        does: Option<Func>,
    },
}

#[derive(Debug)]
pub(super) struct Dictionary {
    words: PrimaryMap<Xt, Word>,
    /// The newest word with each key.
    newest: SecondaryMap<Symbol, PackedOption<Xt>>,
    wordlists: u32,
    /// The last is searched first.
    pub order: Vec<Wordlist>,
    pub current: Wordlist,
    /// What `IMMEDIATE` and `DOES>` change.
    pub latest: Option<Xt>,
}

impl Dictionary {
    pub fn new() -> Self {
        Dictionary {
            words: PrimaryMap::with_capacity(192),
            newest: SecondaryMap::with_capacity(256),
            wordlists: 1,
            order: vec![Wordlist::FORTH; 2],
            current: Wordlist::FORTH,
            latest: None,
        }
    }

    /// Hides the system's private words, and keeps `IMMEDIATE` from changing its last.
    pub fn seal(&mut self) {
        self.words.values_mut().filter(|word| word.private).for_each(|word| word.list = None);
        self.latest = None;
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Makes a word findable in the compilation word list.
    pub fn reveal(&mut self, xt: Xt) {
        let word = &mut self.words[xt];
        word.list = Some(self.current);
        word.shadowed = std::mem::replace(&mut self.newest[word.key], xt.into());
    }

    /// Hides every word but the first `count`. Their tokens stay valid.
    pub fn forget(&mut self, count: usize) {
        for word in self.words.values_mut().skip(count).rev() {
            if word.list.take().is_some() {
                self.newest[word.key] = word.shadowed;
            }
        }
        self.latest = None;
    }

    pub fn find(&self, key: Symbol) -> Option<Xt> {
        self.order.iter().rev().find_map(|&list| self.search(key, list))
    }

    pub fn search(&self, key: Symbol, list: Wordlist) -> Option<Xt> {
        std::iter::successors(self.newest[key].expand(), |&xt| self[xt].shadowed.expand())
            .find(|&xt| self[xt].list == Some(list))
    }

    /// Oldest first.
    pub fn words_in(&self, list: Wordlist) -> impl DoubleEndedIterator<Item = Xt> {
        self.words.keys().filter(move |&xt| self[xt].list == Some(list))
    }

    /// The newest word of a list that is older than `than`.
    pub fn older(&self, list: Wordlist, than: Option<Xt>) -> Option<Xt> {
        let older = (0..than.map_or(self.len(), Xt::index)).map(Xt::new);
        older.rev().find(|&xt| self[xt].list == Some(list))
    }

    pub fn add_wordlist(&mut self) -> Wordlist {
        self.wordlists = self.wordlists.saturating_add(1);
        Wordlist(self.wordlists)
    }

    pub fn wordlist(&self, cell: i64) -> Result<Wordlist, Throw> {
        let list = u32::try_from(cell).ok().filter(|list| (1..=self.wordlists).contains(list));
        let invalid = || Throw::fault(throw::BAD_ARGUMENT, format!("{cell} is not a word list"));
        list.map(Wordlist).ok_or_else(invalid)
    }

    pub fn xt(&self, cell: i64) -> Result<Xt, Throw> {
        let index = usize::try_from(cell.wrapping_sub(Xt::BIAS + 1)).ok();
        let invalid = || Throw::fault(throw::WILD, format!("{cell} is not an execution token"));
        index.filter(|&index| index < self.len()).map(Xt::new).ok_or_else(invalid)
    }
}

impl Index<Xt> for Dictionary {
    type Output = Word;

    fn index(&self, xt: Xt) -> &Word {
        &self.words[xt]
    }
}

impl IndexMut<Xt> for Dictionary {
    fn index_mut(&mut self, xt: Xt) -> &mut Word {
        &mut self.words[xt]
    }
}

/// The longest name of a word or local, in bytes.
pub(super) const LONGEST_NAME: usize = 255;

impl Forth {
    /// Adds a word that can be found at once.
    pub(super) fn define(&mut self, name: &str, behavior: Behavior) -> Result<Xt, Throw> {
        let xt = self.add_word(name, behavior)?;
        self.dictionary.reveal(xt);
        Ok(xt)
    }

    /// Adds a word that cannot be found yet.
    pub(super) fn add_word(&mut self, name: &str, behavior: Behavior) -> Result<Xt, Throw> {
        let (name, key) = self.intern_name(name)?;
        let xt = self.dictionary.words.push(Word {
            name,
            span: self.span,
            behavior,
            immediate: false,
            compile_only: false,
            private: false,
            stub: None.into(),
            list: None,
            key,
            shadowed: None.into(),
        });
        self.dictionary.latest = Some(xt);
        Ok(xt)
    }

    /// A new name as written, and its key.
    pub(super) fn intern_name(&mut self, name: &str) -> Result<(Symbol, Symbol), Throw> {
        if name.len() > LONGEST_NAME {
            let message = format!("a name may have at most {LONGEST_NAME} characters");
            return Err(Throw::error(throw::NAME_TOO_LONG, message));
        }
        self.code.spend(1 + name.len() / 16)?;
        let names = &mut self.code.module.names;
        let written = names.intern(name);
        let capitals = name.bytes().any(|byte| byte.is_ascii_uppercase());
        Ok((written, if capitals { names.intern(&name.to_ascii_lowercase()) } else { written }))
    }

    /// What a name is looked up under, if anything was ever called so.
    pub(super) fn key(&self, name: &[u8]) -> Option<Symbol> {
        let names = &self.code.module.names;
        match name.len() {
            _ if name.iter().all(|byte| !matches!(byte, b'A'..=b'Z' | 0x80..)) => names.find(name),
            ..=LONGEST_NAME => names.find(String::from_utf8_lossy(name).to_ascii_lowercase()),
            _ => None,
        }
    }

    /// The names in the search order, newest first.
    pub fn visible_names(&self) -> Vec<&str> {
        let found = |&xt: &Xt| self.dictionary.find(self.dictionary[xt].key) == Some(xt);
        let words = self.dictionary.words.keys().rev().filter(found);
        words.map(|xt| self.name(self.dictionary[xt].name)).collect()
    }
}
