//! A condition that has been compiled except for its last branch.

use super::entry::Origs;
use super::{Action, Control, Cursor, Mismatch, Parking};
use crate::ir::{Arm, Block, Terminator, Value};

/// What `IF` and `UNTIL` consume. In `a && b`, the test is `b`, and the branch taken when
/// `a` fails waits among the false origs.
#[derive(Debug, PartialEq, Eq)]
pub struct Condition {
    pub(super) test: Test,
    pub(super) on_true: Origs,
    pub(super) on_false: Origs,
}

/// What the last branch of a condition decides on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Test {
    /// Holds when the int or cell is not zero.
    Value(Value),
    /// Holds when it is zero.
    Not(Value),
    /// Always holds, or never.
    Constant(bool),
}

impl Condition {
    /// A condition that has not branched yet.
    pub fn new(test: Test) -> Self {
        Condition { test, on_true: Origs::default(), on_false: Origs::default() }
    }

    /// Exchanges true and false, which emits nothing.
    pub fn negate(&mut self) {
        std::mem::swap(&mut self.on_true, &mut self.on_false);
        self.test = match self.test {
            Test::Value(value) => Test::Not(value),
            Test::Not(value) => Test::Value(value),
            Test::Constant(holds) => Test::Constant(!holds),
        };
    }
}

impl Test {
    /// Ends the current block. Returns it, and the arm that leads to `no` if one does.
    pub(super) fn branch(self, cursor: &mut Cursor, yes: Block, no: Block) -> (Block, Option<Arm>) {
        let (terminator, arm) = match self {
            Test::Value(value) => (Terminator::Branch(value, yes, no), Some(Arm::False)),
            Test::Not(value) => (Terminator::Branch(value, no, yes), Some(Arm::True)),
            Test::Constant(true) => (Terminator::Jump(yes), None),
            Test::Constant(false) => (Terminator::Jump(no), Some(Arm::True)),
        };
        (cursor.builder.terminate(terminator, cursor.span), arm)
    }
}

impl Control {
    /// `WHEN-TRUE` and `WHEN-FALSE ( orig -- )`: the orig goes wherever the condition
    /// goes when it has this outcome.
    pub fn attach(
        &mut self,
        cursor: &Cursor,
        orig: i64,
        condition: &mut Condition,
        outcome: bool,
    ) -> Result<(), Mismatch> {
        let origs = self.take_origs(orig)?;
        if let Some(id) = origs.first() {
            self.record(cursor, Action::Park(Parking::Condition(outcome)), id);
        }
        let list = if outcome { &mut condition.on_true } else { &mut condition.on_false };
        *list = self.append(origs, std::mem::take(list));
        Ok(())
    }
}
