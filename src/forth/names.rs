//! Defining, finding and forgetting words.

use std::borrow::Cow;

use cranelift_entity::EntityRef;

use super::dictionary::{Behavior, LONGEST_NAME, Wordlist, Xt};
use super::memory::ArenaStr;
use super::system::Forth;
use super::throw::{self, Throw};
use crate::ir::Const;
use crate::source::Symbol;

impl Forth {
    /// Defines a word that pushes `value`.
    pub fn constant(&mut self, name: &str, value: i64) -> Result<(), Throw> {
        self.define(name, Behavior::Constant(Const::Cell(value))).map(drop)
    }

    /// Adds a word that can be found at once, if it has a name.
    pub(super) fn define(&mut self, name: &str, behavior: Behavior) -> Result<Xt, Throw> {
        let xt = self.add_word(name, behavior)?;
        self.reveal(xt);
        Ok(xt)
    }

    /// Makes a word findable, unless `NONAME` has left it without a name.
    pub(super) fn reveal(&mut self, xt: Xt) {
        if !self.name(self.dictionary[xt].name).is_empty() {
            self.dictionary.reveal(xt);
        }
    }

    /// Adds a word that cannot be found yet.
    pub(super) fn add_word(&mut self, name: &str, behavior: Behavior) -> Result<Xt, Throw> {
        self.free_forgotten();
        let spent = self.code.spent;
        let (name, key) = self.intern_name(name)?;
        let xt = self.dictionary.add(name, key, self.span, behavior);
        self.dictionary[xt].spent = spent;
        Ok(xt)
    }

    /// A new name as written, and its key.
    pub(super) fn intern_name(&mut self, name: &str) -> Result<(Symbol, Symbol), Throw> {
        if name.len() > LONGEST_NAME {
            let message = format!("a name may have at most {LONGEST_NAME} characters");
            return Err(Throw::error(throw::NAME_TOO_LONG, message));
        }
        if !name.is_ascii() && name.contains(char::REPLACEMENT_CHARACTER) {
            let message = "this name is not UTF-8; save the file as UTF-8";
            return Err(Throw::error(throw::BAD_CHARACTER, message));
        }
        self.code.spend(1 + name.len() / 16)?;
        let names = &mut self.code.module.names;
        let written = names.intern(name);
        let capitals = name.bytes().any(|byte| byte.is_ascii_uppercase());
        Ok((written, if capitals { names.intern(&name.to_ascii_lowercase()) } else { written }))
    }

    /// What a name is looked up under, if anything was ever called so.
    pub(super) fn key(&self, name: &[u8]) -> Option<Symbol> {
        self.code.module.names.find(lower_case(name)?)
    }

    /// Looks a name up in the search order, among the words that are loaded.
    pub fn find(&self, name: &str) -> Option<Xt> {
        self.dictionary.find(self.key(name.as_bytes())?, self.code.module.names.find(name))
    }

    /// Looks for a name in one word list, or else in the search order. A word set that defines
    /// it is loaded when its turn comes.
    pub(super) fn find_name(
        &mut self,
        string: ArenaStr,
        only: Option<Wordlist>,
    ) -> Result<Option<Xt>, Throw> {
        let name = string.bytes(&self.machine)?;
        let Some(lower) = lower_case(name) else { return Ok(None) };
        let (names, order) = (&self.code.module.names, &self.dictionary.context.order);
        let key = names.find(&lower);
        for &list in only.as_ref().map_or(&order[..], std::slice::from_ref).iter().rev() {
            let found = key.and_then(|key| self.dictionary.search(key, list, || names.find(name)));
            if found.is_some() {
                return Ok(found);
            }
            if list == Wordlist::FORTH
                && let Some(number) = self.word_sets.provider(&lower)
            {
                self.load_word_set(number)?;
                return self.find_name(string, only);
            }
        }
        Ok(None)
    }

    /// Parses a name, which must be found.
    pub(super) fn parse_word(&mut self) -> Result<Xt, Throw> {
        let name = self.expect_name()?;
        self.find_name(name, None)?.ok_or_else(|| self.undefined(name))
    }

    /// The names in the search order, newest first. See also [`Forth::load_word_sets`].
    pub fn visible_names(&self) -> Vec<&str> {
        self.dictionary.visible().map(|xt| self.name(self.dictionary[xt].name)).collect()
    }

    pub(super) fn pop_xt(&mut self) -> Result<Xt, Throw> {
        self.pop().and_then(|cell| self.dictionary.xt(cell))
    }

    pub(super) fn pop_wordlist(&mut self) -> Result<Wordlist, Throw> {
        self.pop().and_then(|cell| self.dictionary.wordlist(cell))
    }

    /// Hides the words from `first` on. They are freed at the next definition, by
    /// when the marker itself has returned.
    pub(super) fn forget(&mut self, first: Xt) {
        let first = first.index();
        self.dictionary.hide_from(first);
        self.host.files.forget(first);
        self.forgotten = Some(self.forgotten.map_or(first, |earlier| earlier.min(first)));
    }

    /// Frees hidden words and their code. If something may still use one, they only stay
    /// hidden, until an older marker frees them too.
    pub(super) fn free_forgotten(&mut self) {
        let Some(first) = self.forgotten.take() else { return };
        let Some(oldest) = self.dictionary.removable(first).next() else { return };
        let may_be_called = self.dictionary[oldest].is_nested || self.is_defining();
        if may_be_called || !self.suspended.is_empty() || self.control.is_tracing() {
            return;
        }
        // The machine refuses to forget a function that is running.
        let mut funcs = Vec::new();
        for xt in self.dictionary.removable(first) {
            let word = &self.dictionary[xt];
            // An alias shares the function of a colon definition, which may be older.
            let owned = if word.xt == xt { word.function() } else { word.stub.expand() };
            if let Some(func) = owned {
                self.code.add_family(func, &mut funcs);
            }
        }
        if !self.machine.forget(&funcs) {
            return;
        }
        for xt in self.dictionary.removable(first) {
            self.machine.bind(xt.token(), None);
        }
        self.definition = None;
        self.code.forget(&funcs);
        self.code.spent = self.dictionary[oldest].spent;
        self.dictionary.remove_from(oldest);
    }
}

/// None if it is too long for a name.
fn lower_case(name: &[u8]) -> Option<Cow<'_, [u8]>> {
    match name.len() {
        length if length > LONGEST_NAME => None,
        _ if name.iter().any(u8::is_ascii_uppercase) => Some(name.to_ascii_lowercase().into()),
        _ => Some(name.into()),
    }
}
