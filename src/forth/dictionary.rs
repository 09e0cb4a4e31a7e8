//! Words, word lists and the search order.

use std::ops::{Index, IndexMut};

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};

use super::throw::{self, Throw};
use crate::ir::{Callee, Const, Func, Import};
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

/// A list of words, which can stand in the search order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Wordlist(u32);

impl Wordlist {
    pub(super) const FORTH: Wordlist = Wordlist(1);

    pub(super) fn cell(self) -> i64 {
        self.0.into()
    }
}

/// The longest name of a word or local, in bytes.
pub(super) const LONGEST_NAME: usize = 255;

/// A word's header. It lies outside the arena, where no wild store can reach it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Word {
    /// As it was written.
    pub name: Symbol,
    pub span: Span,
    /// The source of a colon definition, from `:` to `;`.
    pub source: Span,
    pub behavior: Behavior,
    /// What `'` gives, and interpreting runs. It is another word only for an alias.
    pub xt: Xt,
    /// What compiling the name runs, if that is neither to compile `xt` nor to run it.
    pub compilation: PackedOption<Xt>,
    /// For a value, the word `( i*x addr -- )` that `TO` stores with.
    pub storer: PackedOption<Xt>,
    pub immediate: bool,
    pub compile_only: bool,
    /// Whether only the word sets can find it.
    pub private: bool,
    /// The function made to execute a word that is not a colon definition.
    pub stub: PackedOption<Func>,
    /// How much had been compiled before it.
    pub spent: usize,
    /// Whether it was made while an older definition was open, which may then call it.
    pub is_nested: bool,
    /// Whether it is a primitive, or from a word set.
    pub is_system: bool,
    /// None until the word is revealed, and after it is forgotten.
    list: Option<Wordlist>,
    /// The name in lower case.
    key: Symbol,
    /// The word that had the key before, in any list.
    shadowed: PackedOption<Xt>,
}

impl Word {
    /// The function that does what the word does, if it has one yet.
    pub fn function(&self) -> Option<Func> {
        if let Behavior::Colon(func) = self.behavior { Some(func) } else { self.stub.expand() }
    }

    /// The word that runs when the name is compiled. With none, a call is compiled.
    pub fn compiler(&self) -> Option<Xt> {
        if self.immediate { Some(self.xt) } else { self.compilation.expand() }
    }
}

/// What running a word does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Behavior {
    Primitive(Import),
    Colon(Func),
    /// A cell or a float.
    Constant(Const),
    /// Pushes its body's address, then runs what `DOES>` gave it.
    Created {
        body: i64,
        does: Option<Func>,
    },
}

impl Behavior {
    /// What a word has until it is given its own.
    pub const UNSET: Behavior = Behavior::Constant(Const::Cell(0));

    /// Every word pushes a number, or makes a call, or does both.
    pub fn parts(self) -> (Option<Const>, Option<Callee>) {
        match self {
            Behavior::Primitive(import) => (None, Some(Callee::Import(import))),
            Behavior::Colon(func) => (None, Some(Callee::Func(func))),
            Behavior::Constant(number) => (Some(number), None),
            Behavior::Created { body, does } => (Some(Const::Cell(body)), does.map(Callee::Func)),
        }
    }
}

/// Where names are looked up and defined. A word set is loaded in a context of its own.
#[derive(Debug)]
pub(super) struct Context {
    /// The last is searched first.
    pub order: Vec<Wordlist>,
    pub current: Wordlist,
    /// What `IMMEDIATE` and `DOES>` change.
    pub latest: Option<Xt>,
    /// The name that the next defining word takes in place of parsing one. If empty, the word
    /// will have none.
    pub next_name: Option<String>,
    /// The system sees its private words, and none of the program's.
    pub is_system: bool,
}

impl Context {
    pub fn new(is_system: bool) -> Self {
        let (order, current) = (vec![Wordlist::FORTH; 2], Wordlist::FORTH);
        Context { order, current, latest: None, next_name: None, is_system }
    }
}

/// Every word, in the order of definition. Those of one name are chained, newest first.
#[derive(Debug)]
pub(super) struct Dictionary {
    words: PrimaryMap<Xt, Word>,
    /// The newest word with each key: the program's, and the system's. They are apart so that
    /// a word set that is loaded late hides none of the program's words.
    newest: [SecondaryMap<Symbol, PackedOption<Xt>>; 2],
    wordlists: u32,
    /// The word lists in which letter case counts, in rising order.
    tables: Vec<Wordlist>,
    /// No word from here on is the system's.
    system_end: usize,
    pub context: Context,
}

impl Dictionary {
    pub fn new() -> Self {
        Dictionary {
            words: PrimaryMap::with_capacity(128),
            newest: [SecondaryMap::new(), SecondaryMap::with_capacity(256)],
            wordlists: 1,
            tables: Vec::new(),
            system_end: 0,
            context: Context::new(true),
        }
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Adds a word that cannot be found yet.
    pub fn add(&mut self, name: Symbol, key: Symbol, span: Span, behavior: Behavior) -> Xt {
        let is_system = self.context.is_system;
        let xt = self.words.push(Word {
            name,
            span,
            source: Span::NONE,
            behavior,
            xt: self.words.next_key(),
            compilation: None.into(),
            storer: None.into(),
            immediate: false,
            compile_only: false,
            private: false,
            stub: None.into(),
            spent: 0,
            is_nested: false,
            is_system,
            list: None,
            key,
            shadowed: None.into(),
        });
        if is_system {
            self.system_end = self.len();
        }
        self.context.latest = Some(xt);
        xt
    }

    /// Makes a word findable in the compilation word list, unless it already is.
    pub fn reveal(&mut self, xt: Xt) {
        let word = &mut self.words[xt];
        if word.list.is_none() {
            word.list = Some(self.context.current);
            let newest = &mut self.newest[usize::from(word.is_system)][word.key];
            word.shadowed = std::mem::replace(newest, xt.into());
        }
    }

    pub fn is_revealed(&self, xt: Xt) -> bool {
        self[xt].list.is_some()
    }

    /// Hides the program's words from number `first` on. Their tokens stay valid.
    pub fn hide_from(&mut self, first: usize) {
        for xt in (first..self.len()).rev().map(Xt::new) {
            let Word { key, shadowed, is_system, .. } = self[xt];
            if is_system || self[xt].list.take().is_none() {
                continue;
            }
            // A word may have been revealed after a newer one.
            let newer =
                self.with_key(key, false).find(|&it| it == xt || self[it].shadowed == xt.into());
            match newer {
                Some(newer) if newer != xt => self[newer].shadowed = shadowed,
                _ => self.newest[0][key] = shadowed,
            }
        }
        self.context.latest = None;
    }

    /// The hidden words from `first` on that can be removed, as no word set came after them.
    pub fn removable(&self, first: usize) -> impl Iterator<Item = Xt> + use<> {
        (first.max(self.system_end)..self.len()).map(Xt::new)
    }

    /// Removes a hidden word and all that are newer.
    pub fn remove_from(&mut self, first: Xt) {
        let mut words = Vec::from(std::mem::take(&mut self.words));
        words.truncate(first.index());
        self.words = words.into();
    }

    /// Newest first.
    fn with_key(&self, key: Symbol, system: bool) -> impl Iterator<Item = Xt> {
        let newest = self.newest[usize::from(system)][key].expand();
        std::iter::successors(newest, |&xt| self[xt].shadowed.expand())
    }

    /// `written` gives the name in its own letter case, which only a table asks for.
    pub fn search(
        &self,
        key: Symbol,
        list: Wordlist,
        written: impl Fn() -> Option<Symbol>,
    ) -> Option<Xt> {
        let is_table = self.tables.binary_search(&list).is_ok();
        let mut words = self.with_key(key, false).chain(self.with_key(key, true));
        words.find(|&xt| self.is_in(xt, list) && (!is_table || Some(self[xt].name) == written()))
    }

    fn is_in(&self, xt: Xt, list: Wordlist) -> bool {
        let word = &self[xt];
        let is_visible = if self.context.is_system { word.is_system } else { !word.private };
        word.list == Some(list) && is_visible
    }

    /// Looks in each list of the search order.
    pub fn find(&self, key: Symbol, written: Option<Symbol>) -> Option<Xt> {
        self.context.order.iter().rev().find_map(|&list| self.search(key, list, || written))
    }

    /// The words that the search order finds, newest first.
    pub fn visible(&self) -> impl Iterator<Item = Xt> {
        let is_found = |&xt: &Xt| self.find(self[xt].key, Some(self[xt].name)) == Some(xt);
        self.words.keys().rev().filter(is_found)
    }

    /// Oldest first.
    pub fn words_in(&self, list: Wordlist) -> impl DoubleEndedIterator<Item = Xt> {
        self.words.keys().filter(move |&xt| self.is_in(xt, list))
    }

    /// The word of a list that comes after `than`: the program's, newest first, and then the
    /// system's.
    pub fn older(&self, list: Wordlist, than: Option<Xt>) -> Option<Xt> {
        let newest_before = |end: usize, system: bool| {
            let mut words = (0..end).rev().map(Xt::new);
            words.find(|&xt| self.is_in(xt, list) && self[xt].is_system == system)
        };
        match than {
            Some(xt) if self[xt].is_system => newest_before(xt.index(), true),
            _ => newest_before(than.map_or(self.len(), Xt::index), false)
                .or_else(|| newest_before(self.system_end, true)),
        }
    }

    pub fn add_wordlist(&mut self) -> Wordlist {
        self.wordlists = self.wordlists.saturating_add(1);
        Wordlist(self.wordlists)
    }

    /// Adds a word list in which letter case counts.
    pub fn add_table(&mut self) -> Wordlist {
        let table = self.add_wordlist();
        self.tables.push(table);
        table
    }

    /// The word list that a cell stands for.
    pub fn wordlist(&self, cell: i64) -> Result<Wordlist, Throw> {
        if !(1..=self.wordlists.into()).contains(&cell) {
            return Err(Throw::fault(throw::BAD_ARGUMENT, format!("{cell} is not a word list")));
        }
        Ok(Wordlist(cell as u32))
    }

    /// The word that a cell stands for.
    pub fn xt(&self, cell: i64) -> Result<Xt, Throw> {
        let index = cell.wrapping_sub(Xt::BIAS + 1);
        if !(0..self.len() as i64).contains(&index) {
            return Err(Throw::fault(throw::WILD, format!("{cell} is not an execution token")));
        }
        Ok(Xt::new(index as usize))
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
