//! The source's names as LLVM's.

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use crate::ir::{Callee, Func, Global, Module, Text};

/// The names at the top level.
///
/// Each of the user's starts with `sy.`, which no C name can. Internal linkage would not be
/// enough: when LLVM turns a loop into a call of `memset`, it takes any symbol of that name.
pub struct Symbols<'a> {
    pub module: &'a Module,
    /// Whether the entry is ours, and calls the user's `main`.
    wraps_main: bool,
    globals: PrimaryMap<Global, String>,
}

impl<'a> Symbols<'a> {
    pub fn new(module: &'a Module, wraps_main: bool) -> Self {
        // A local constant array is a global too, so a global's name may be taken.
        let mut names = Namespace::default();
        for function in module.functions.values() {
            names.claim(module.names[function.name].to_owned());
        }
        let name = |global| format!("@sy.{}", names.claim(module.global_name(global).split_off(1)));
        let globals = module.globals.keys().map(name).collect();
        Symbols { module, wraps_main, globals }
    }

    /// Whether this is `@main`, the one symbol that the linker sees.
    pub fn is_entry(&self, func: Func) -> bool {
        self.module.main == Some(func) && !self.wraps_main
    }

    pub fn callee(&self, callee: Callee) -> String {
        let name = self.module.callee_name(callee);
        match callee {
            Callee::Func(func) if !self.is_entry(func) => format!("@sy.{name}"),
            _ => format!("@{name}"),
        }
    }

    pub fn global(&self, global: Global) -> String {
        self.globals[global].clone()
    }
}

pub fn text_name(text: Text) -> String {
    format!("@.{text}")
}

/// Gives out each name once. In a function, values and blocks share one of these.
#[derive(Default)]
pub struct Namespace {
    /// Each name given out, with the last number tried after it.
    taken: FxHashMap<String, u32>,
}

impl Namespace {
    /// A local name like `wanted`, without its `%`.
    pub fn local(&mut self, wanted: &str) -> String {
        // LLVM cuts long local names short, and then finds them equal.
        const LONGEST: usize = 200;
        let plain = |letter: char| {
            if letter.is_ascii_alphanumeric() || letter == '.' { letter } else { '_' }
        };
        let mut stem: String = wanted.chars().take(LONGEST).map(plain).collect();
        if stem.chars().next().is_none_or(|first| first.is_ascii_digit()) {
            stem.insert(0, '_');
        }
        self.claim(stem)
    }

    /// `stem`, or `stem.1` and so on if it is taken.
    fn claim(&mut self, stem: String) -> String {
        let mut name = stem.clone();
        while self.taken.contains_key(&name) {
            let number = self.taken.entry(stem.clone()).or_default();
            *number += 1;
            name = format!("{stem}.{number}");
        }
        self.taken.insert(name.clone(), 0);
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_locals_get_one_name() {
        let mut names = Namespace::default();
        let given = ["x", "x.1", "x", "x", "x.2", "a\"b", "7"].map(|name| names.local(name));
        assert_eq!(given, ["x", "x.1", "x.2", "x.3", "x.2.1", "a_b", "_7"]);
    }
}
