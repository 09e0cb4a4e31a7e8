//! Nested scopes: a table indexed by symbol, with a log that undoes a scope's bindings.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap, entity_impl};

use super::syntax::Name;
use crate::source::Symbol;

/// What each name in scope means. Every operation takes constant time for each binding.
#[derive(Debug)]
pub struct Scopes<T> {
    innermost: SecondaryMap<Symbol, PackedOption<Binding>>,
    /// The bindings in scope, outermost first.
    log: Vec<BindingData<T>>,
    /// Where each open scope starts in the log. The global scope starts at 0.
    starts: Vec<usize>,
}

/// A declaration, for as long as its scope is open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Binding(u32);
entity_impl!(Binding, "binding");

/// A name and what it means.
#[derive(Debug)]
pub struct BindingData<T> {
    pub name: Name,
    pub meaning: T,
    /// The outer binding of the same name, which is back in force when this one ends.
    hides: PackedOption<Binding>,
}

impl<T> Scopes<T> {
    pub fn new() -> Self {
        Scopes { innermost: SecondaryMap::new(), log: Vec::new(), starts: Vec::new() }
    }

    /// How many scopes are open inside the global one.
    pub fn depth(&self) -> usize {
        self.starts.len()
    }

    pub fn enter(&mut self) {
        self.starts.push(self.log.len());
    }

    pub fn leave(&mut self) {
        let Some(start) = self.starts.pop() else { return };
        for binding in self.log.drain(start..).rev() {
            self.innermost[binding.name.symbol] = binding.hides;
        }
    }

    pub fn find(&self, name: Symbol) -> Option<Binding> {
        self.innermost[name].expand()
    }

    /// The binding of `name`, if the innermost scope made it.
    pub fn find_here(&self, name: Symbol) -> Option<Binding> {
        let start = self.starts.last().copied().unwrap_or(0);
        self.find(name).filter(|binding| binding.index() >= start)
    }

    pub fn bind(&mut self, name: Name, meaning: T) -> Binding {
        let binding = Binding::new(self.log.len());
        let hides = std::mem::replace(&mut self.innermost[name.symbol], binding.into());
        self.log.push(BindingData { name, meaning, hides });
        binding
    }

    /// Lets the name of a binding mean again what it meant before.
    pub fn withdraw(&mut self, binding: Binding) {
        let BindingData { name, hides, .. } = self[binding];
        self.innermost[name.symbol] = hides;
    }

    /// The bindings in scope, outermost first.
    pub fn bindings(&self) -> &[BindingData<T>] {
        &self.log
    }
}

impl<T> std::ops::Index<Binding> for Scopes<T> {
    type Output = BindingData<T>;

    fn index(&self, binding: Binding) -> &BindingData<T> {
        &self.log[binding.index()]
    }
}

impl<T> std::ops::IndexMut<Binding> for Scopes<T> {
    fn index_mut(&mut self, binding: Binding) -> &mut BindingData<T> {
        &mut self.log[binding.index()]
    }
}
