//! The text of a module, as it is written.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::support::Support;
use super::syntax::first_element;
use crate::ir::Const;

/// The text so far, and what it refers to.
#[derive(Default)]
pub struct Output {
    pub text: String,
    pub needs: BTreeSet<Support>,
    /// The definitions of the tables of [`Output::store_items`].
    pub tables: Vec<String>,
}

impl Output {
    pub fn line(&mut self, line: impl Display) {
        use std::fmt::Write;
        writeln!(self.text, "{line}").expect("a string takes any text");
    }

    /// Writes one call that stores `items`, each an index and a number, in the array that
    /// starts at `first`, an `i32*`.
    pub fn store_items(&mut self, first: &str, items: &[(u32, Const)]) {
        let (name, count) = (format!("@syforth.items.{}", self.tables.len()), items.len());
        let pair =
            |(index, number): &(u32, Const)| format!("i32 {index}, i32 {}", number.bits() as i32);
        let pairs = items.iter().map(pair).collect::<Vec<_>>().join(", ");
        self.tables.push(format!("{name} = private constant [{} x i32] [{pairs}]", 2 * count));
        self.needs.insert(Support::StoreItems);
        let table = first_element(&name, "i32", 2 * count);
        self.line(format_args!(
            "  call void @syforth.store_items(i32* {first}, i32* {table}, i32 {count})"
        ));
    }

    /// Writes `lines`, if there are any, after an empty line.
    pub fn section(&mut self, lines: impl IntoIterator<Item: Display>) {
        for (index, line) in lines.into_iter().enumerate() {
            self.line(format_args!("{}{line}", if index == 0 { "\n" } else { "" }));
        }
    }
}
