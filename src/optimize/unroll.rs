//! Full loop unrolling: writes out a small loop whose number of turns is known.
//!
//! ```c
//! void f() { int i = 0; while (i < 3) { putint(i); i = i + 1; } }
//! ```
//! ```text
//! before                                  │ after
//! entry:                                  │ entry:
//!   jump while.body.1                     │   call putint(0)
//! while.body.1:                           │   call putint(1)
//!   %0 = phi entry: 0, while.body.1: %1   │   call putint(2)
//!   call putint(%0)                       │   return
//!   %1 = add %0, 1                        │
//!   %2 = lt %1, 3                         │
//!   branch %2, while.body.1, while.end.2  │
//! while.end.2:                            │
//!   return                                │
//! ```

use super::context::Context;
use super::edit::{self, Numbers};
use super::simplify;
use crate::analysis::{Loop, Loops};
use crate::ir::{Block, Function, Terminator};

/// The most instructions that one loop may become, and that a function may gain.
const MAX_SIZE: usize = 400;
const MAX_GROWTH: usize = 2000;
const MAX_TURNS: usize = 32;
/// A loop becomes innermost when those within it are written out.
const ROUNDS: usize = 2;

pub fn run(function: &mut Function, context: &Context) {
    let mut room = MAX_GROWTH;
    for _ in 0..ROUNDS {
        let loops = Loops::new(function);
        let mut chosen: Vec<(&Loop, Block, usize)> = Vec::new();
        for a_loop in loops.all.iter().filter(|a_loop| a_loop.is_innermost) {
            let &[entry, latch] = loops.cfg.predecessors(a_loop.header) else { continue };
            let size = edit::size(function, &a_loop.blocks);
            if let Some(turns) = turns(function, a_loop, entry, latch)
                && turns * size <= MAX_SIZE.min(room)
            {
                room -= turns * size;
                chosen.push((a_loop, latch, turns));
            }
        }
        if chosen.is_empty() {
            return;
        }
        edit::isolate(function, chosen.iter().map(|(a_loop, ..)| a_loop.blocks.as_slice()));
        for (a_loop, latch, turns) in chosen {
            let copies: Vec<_> =
                (1..turns).map(|_| edit::copy_blocks(function, &a_loop.blocks)).collect();
            let Some(exit) =
                function.terminator(latch).successors().find(|&to| to != a_loop.header)
            else {
                continue;
            };
            let latches = [latch].into_iter().chain(copies.iter().map(|copy| copy[&latch]));
            let next = copies.iter().map(|copy| copy[&a_loop.header]).chain([exit]);
            for (latch, next) in latches.zip(next) {
                function.blocks[latch].terminator = Terminator::Jump(next);
            }
        }
        simplify::back_into_ssa(function, context);
    }
}

/// Runs the loop's counters, and counts the turns until the latch's test leaves it.
fn turns(function: &Function, a_loop: &Loop, entry: Block, latch: Block) -> Option<usize> {
    let mut known = edit::phis_on_edge(function, entry, a_loop.header, &Numbers::default());
    for turn in 1..=MAX_TURNS {
        let branch = function.terminator(latch);
        match branch.decided(|test| edit::evaluate(function, &known, test)) {
            Terminator::Jump(to) if to != a_loop.header => return Some(turn),
            Terminator::Jump(_) => {
                known = edit::phis_on_edge(function, latch, a_loop.header, &known)
            }
            _ => return None,
        }
    }
    None
}
