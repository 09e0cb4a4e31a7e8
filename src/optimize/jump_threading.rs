//! Jump threading: sends a path straight to where a later branch is sure to take it.
//!
//! ```c
//! void f(int a) { int odd = 0; if (a % 2) odd = 1; if (odd) putint(a); }
//! ```
//! ```text
//! before                             │ after
//! entry:                             │ entry:
//!   %0 = load a                      │   %0 = load a
//!   %1 = and %0, 1                   │   %1 = and %0, 1
//!   %2 = ne %1, 0                    │   %2 = ne %1, 0
//!   branch %2, if.then.1, if.end.2   │   branch %2, if.then.1, if.end.2
//! if.then.1:                         │ if.then.1:
//!   jump if.end.2                    │   call putint(%0)
//! if.end.2:                          │   return
//!   %3 = phi entry: 0, if.then.1: 1  │ if.end.2:
//!   %4 = ne %3, 0                    │   return
//!   branch %4, if.then.3, if.end.4   │
//! if.then.3:                         │
//!   call putint(%0)                  │
//!   return                           │
//! if.end.4:                          │
//!   return                           │
//! ```
//!
//! The block with the branch is copied onto each such path, where its test folds away. This is
//! common once a function that returns 0 or 1 is inlined.

use super::context::Context;
use super::edit::{self, Numbers};
use super::simplify;
use crate::analysis::Loops;
use crate::ir::{Block, Function, Terminator};

/// The most instructions, beside phis, to copy for one path.
const MAX_SIZE: usize = 6;
const ROUNDS: usize = 2;

pub fn run(function: &mut Function, context: &Context) {
    for _ in 0..ROUNDS {
        let loops = Loops::new(function);
        let mut joins: Vec<(Block, Vec<Block>)> = Vec::new();
        for &block in loops.cfg.order() {
            let Terminator::Branch(test, ..) = function.terminator(block) else { continue };
            let phis = function.phis(block).count();
            // Copying a header would give its loop a second way in.
            if phis == 0
                || loops.headed_by(block).is_some()
                || function.insts(block).len() > phis + MAX_SIZE
            {
                continue;
            }
            let mut decided = loops.cfg.predecessors(block).to_vec();
            decided.retain(|&from| {
                let known = edit::phis_on_edge(function, from, block, &Numbers::default());
                edit::evaluate(function, &known, test).is_some()
            });
            if !decided.is_empty() {
                joins.push((block, decided));
            }
        }
        if joins.is_empty() {
            return;
        }
        edit::isolate(function, joins.iter().map(|(block, _)| std::slice::from_ref(block)));
        for (block, paths) in joins {
            for from in paths {
                let copy = edit::copy_blocks(function, &[block])[&block];
                edit::retarget(function, from, block, copy);
            }
        }
        simplify::back_into_ssa(function, context);
    }
}
