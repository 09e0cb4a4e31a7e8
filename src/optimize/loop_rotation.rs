//! Loop rotation: moves a loop's test to its end, and puts a copy before the loop.
//!
//! ```c
//! void f() { while (getint()) putch(42); }
//! ```
//! ```text
//! before                                  │ after
//! entry:                                  │ entry:
//!   jump while.cond.1                     │   %0 = call getint()
//! while.cond.1:                           │   branch %0, while.body.1, while.end.2
//!   %0 = call getint()                    │ while.body.1:
//!   branch %0, while.body.2, while.end.3  │   call putch(42)
//! while.body.2:                           │   %1 = call getint()
//!   call putch(42)                        │   branch %1, while.body.1, while.end.2
//!   jump while.cond.1                     │ while.end.2:
//! while.end.3:                            │   return
//!   return                                │
//! ```
//!
//! A turn then takes one branch, not two, and what is moved out of the loop runs only if the loop
//! does.

use super::{edit, simplify_cfg};
use crate::analysis::Loops;
use crate::ir::{Block, Function};

/// The largest test to copy.
const MAX_SIZE: usize = 40;

pub fn run(function: &mut Function) {
    let loops = Loops::new(function);
    let rotatable = loops.all.iter().filter(|a_loop| {
        let leaves =
            |block| function.terminator(block).successors().any(|to| !loops.contains(a_loop, to));
        // A loop that already ends in its test gains nothing.
        leaves(a_loop.header)
            && !loops.latches(a_loop.header).any(leaves)
            && edit::size(function, &[a_loop.header]) <= MAX_SIZE
    });
    let tests: Vec<(Block, Vec<Block>)> =
        rotatable.map(|a_loop| (a_loop.header, loops.entries(a_loop.header).collect())).collect();
    if tests.is_empty() {
        return;
    }
    edit::isolate(function, tests.iter().map(|(header, _)| std::slice::from_ref(header)));
    for (header, entries) in tests {
        let guard = edit::copy_blocks(function, &[header])[&header];
        for from in entries {
            edit::retarget(function, from, header, guard);
        }
    }
    simplify_cfg::run(function);
}
