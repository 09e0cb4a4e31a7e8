//! Dominators as a data-flow problem, the way that courses introduce them.
//!
//! The compiler itself uses [`crate::ir::Dominators`], which needs no set for each block.

use super::{Analysis, Direction, Must, Set};
use crate::ir::{Block, Cfg, Function};

/// Forward, must. A fact is a set of blocks, by their [`Cfg::rank`].
///
/// ```text
/// IN[b] = ∩ OUT[p] for each predecessor p        OUT[b] = IN[b] ∪ {b}
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Dominance<'a>(pub &'a Cfg);

impl Analysis for Dominance<'_> {
    type Fact = Must;

    const DIRECTION: Direction = Direction::Forward;

    fn bottom(&self) -> Must {
        Must::all(self.0.order().len())
    }

    fn boundary(&self, _: &Function) -> Must {
        Must(Set::with_capacity(self.0.order().len()))
    }

    fn transfer(&self, _: &Function, block: Block, Must(passed): &mut Must) {
        passed.insert(self.0.rank(block));
    }
}
