//! Live variables: those that some path reads before it writes them.

use super::{Access, Analysis, Direction, Set, Variables};
use crate::ir::{Block, Function, Op};

/// Backward, may. A fact is the set of the live variables' numbers.
///
/// ```text
/// OUT[b] = ∪ IN[s] for each successor s        IN[b] = use[b] ∪ (OUT[b] − def[b])
/// ```
#[derive(Debug, Clone)]
pub struct Liveness {
    /// The variables that are followed.
    pub variables: Variables,
}

impl Liveness {
    /// Follows every scalar of `function`.
    pub fn new(function: &Function) -> Self {
        Liveness { variables: Variables::scalars(function) }
    }

    /// Turns the set that is live after an instruction into the set before it.
    pub fn step_back(&self, op: &Op, live: &mut Set) {
        if let Some(access) = Access::of(op)
            && let Some(number) = self.variables.number(access.slot)
        {
            live.set(number, access.reads);
        }
    }
}

impl Analysis for Liveness {
    type Fact = Set;

    const DIRECTION: Direction = Direction::Backward;

    fn bottom(&self) -> Set {
        Set::with_capacity(self.variables.slots().len())
    }

    fn transfer(&self, function: &Function, block: Block, live: &mut Set) {
        for &inst in function.insts(block).iter().rev() {
            self.step_back(&function.ops[inst], live);
        }
    }
}
