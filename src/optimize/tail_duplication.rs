//! Tail duplication: replaces a jump to a short block with a copy of the block.
//!
//! ```c
//! int f(int a) { if (a) putch(43); else putch(45); return getint(); }
//! ```
//! ```text
//! before                             │ after
//! entry:                             │ entry:
//!   %0 = load a                      │   %0 = load a
//!   %1 = ne %0, 0                    │   %1 = ne %0, 0
//!   branch %1, if.then.1, if.else.2  │   branch %1, if.then.1, if.else.2
//! if.then.1:                         │ if.then.1:
//!   call putch(43)                   │   call putch(43)
//!   jump if.end.3                    │   %2 = call getint()
//! if.else.2:                         │   return %2
//!   call putch(45)                   │ if.else.2:
//!   jump if.end.3                    │   call putch(45)
//! if.end.3:                          │   jump if.end.3
//!   %2 = call getint()               │ if.end.3:
//!   return %2                        │   %3 = call getint()
//!                                    │   return %3
//! ```
//!
//! The arms of an `if` at the end of a loop then each step the counter and branch back, with no
//! jump between.

use rustc_hash::FxHashMap;

use super::edit;
use crate::analysis::Loops;
use crate::ir::{Block, Function, Op, Place, Terminator, Value};

/// The most instructions to copy, beside loads of slots, which cost nothing.
const MAX_SIZE: usize = 8;
const MAX_STEPS: usize = 2;

pub fn run(function: &mut Function) {
    let loops = Loops::new(function);
    for index in 0..function.layout.len() {
        let (block, next) = (function.layout[index], function.layout.get(index + 1).copied());
        for _ in 0..MAX_STEPS {
            let Terminator::Jump(to) = function.terminator(block) else { break };
            // A jump to the next block costs nothing, and a loop must keep its one way in.
            let enters_loop = loops.depth(to) > loops.depth(block);
            if to == block || Some(to) == next || enters_loop || !is_short(function, to) {
                break;
            }
            edit::append_copy(function, to, block, &mut FxHashMap::default());
        }
    }
    edit::drop_unreachable(function);
}

fn is_short(function: &Function, block: Block) -> bool {
    let is_costly = |value: &&Value| !matches!(function.ops[**value], Op::Load(_, Place::Slot(_)));
    function.insts(block).iter().filter(is_costly).nth(MAX_SIZE).is_none()
}
