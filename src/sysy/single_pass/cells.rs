//! What a statement's word keeps with the compiler, and names by cells.

use crate::sysy::check::{Labels, Operand};
use crate::sysy::syntax::Name;

/// What the words of one function have put in cells.
#[derive(Default)]
pub struct Values {
    held: Vec<Held>,
    /// How many earlier functions held. Their cells stand for nothing now.
    retired: i64,
}

/// What one cell stands for.
#[derive(Clone, Copy)]
pub enum Held {
    Operand(Operand),
    /// None after a syntax error.
    Name(Option<Name>),
}

/// Cells start here, so that a number given by mistake is not taken for a value.
const FIRST_CELL: i64 = 0x0A1 << 48;

impl Values {
    pub fn end_function(&mut self) {
        self.retired += self.held.len() as i64;
        self.held.clear();
    }

    pub fn add(&mut self, held: Held) -> i64 {
        self.held.push(held);
        FIRST_CELL + self.retired + self.held.len() as i64 - 1
    }

    pub fn get(&self, cell: i64) -> Option<Held> {
        self.held.get(cell.wrapping_sub(FIRST_CELL + self.retired) as usize).copied()
    }
}

/// The labels of `switch` statements. The place of one is a cell, which only the word looks into.
#[derive(Default)]
pub struct Switches {
    /// The innermost is last.
    pub open: Vec<Labels<i64>>,
    /// The selector and the sorted cases of the one that was closed last.
    pub closed: Option<(Operand, Vec<(i32, i64)>)>,
}
