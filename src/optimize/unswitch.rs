//! Loop unswitching: takes out of a small loop a test that is the same on every turn, and makes a
//! copy of the loop for each answer.
//!
//! ```c
//! void f(int a) { do { if (a > 0) putch(43); } while (getch()); }
//! ```
//! ```text
//! before                             │ after
//! entry:                             │ entry:
//!   %0 = load a                      │   %0 = load a
//!   %1 = gt %0, 0                    │   %1 = gt %0, 0
//!   jump do.body.1                   │   branch %1, if.then.5, do.cond.4
//! do.body.1:                         │ if.then.1:
//!   branch %1, if.then.2, do.cond.3  │   call putch(43)
//! if.then.2:                         │   %2 = call getch()
//!   call putch(43)                   │   %3 = ne %2, 0
//!   jump do.cond.3                   │   branch %3, if.then.1, do.end.2
//! do.cond.3:                         │ do.end.2:
//!   %2 = call getch()                │   return
//!   %3 = ne %2, 0                    │ do.cond.3:
//!   branch %3, do.body.1, do.end.4   │   %4 = call getch()
//! do.end.4:                          │   %5 = ne %4, 0
//!   return                           │   branch %5, do.cond.3, do.end.2
//!                                    │ do.cond.4:
//!                                    │   jump do.cond.3
//!                                    │ if.then.5:
//!                                    │   jump if.then.1
//! ```

use super::context::Context;
use super::{edit, preheaders, simplify};
use crate::analysis::{Homes, Loop};
use crate::ir::{Block, Function, Op, Terminator, Value};

/// The largest loop to copy, and the most that a function may gain.
const MAX_SIZE: usize = 120;
const MAX_GROWTH: usize = 800;
/// Each round takes one test out of each loop, and so may double the code to compile.
const ROUNDS: usize = 5;

pub fn run(function: &mut Function, context: &Context) {
    let mut room = MAX_GROWTH;
    for _ in 0..ROUNDS {
        let loops = preheaders::add(function);
        let homes = Homes::new(function);
        let mut innermost: Vec<&Loop> =
            loops.all.iter().filter(|a_loop| a_loop.is_innermost).collect();
        innermost.sort_by_key(|a_loop| std::cmp::Reverse(a_loop.depth));
        let mut chosen: Vec<(&Loop, Block, Value)> = Vec::new();
        for a_loop in innermost {
            let is_invariant = |value| homes.is_invariant(&loops, a_loop, value);
            let size = edit::size(function, &a_loop.blocks);
            for &block in &a_loop.blocks {
                if let Terminator::Branch(test, ..) = function.terminator(block)
                    && let Op::Compare(_, _, a, b) = function.ops[test]
                    && is_invariant(a)
                    && is_invariant(b)
                    && size <= MAX_SIZE.min(room)
                {
                    room -= size;
                    chosen.push((a_loop, block, test));
                    break;
                }
            }
        }
        if chosen.is_empty() {
            return;
        }
        // Each test is copied to its preheader before its operands can be moved to slots.
        for (a_loop, _, test) in &mut chosen {
            *test = edit::copy_inst(function, *test, |operand| operand);
            function.append(loops.preheader(a_loop), *test);
        }
        edit::isolate(function, chosen.iter().map(|(a_loop, ..)| a_loop.blocks.as_slice()));
        for (a_loop, block, test) in chosen {
            let copies = edit::copy_blocks(function, &a_loop.blocks);
            for (block, arm) in [(block, 0), (copies[&block], 1)] {
                let only = function.terminator(block).successors().nth(arm);
                function.blocks[block].terminator =
                    only.map_or(Terminator::Unreachable, Terminator::Jump);
            }
            let choice = Terminator::Branch(test, a_loop.header, copies[&a_loop.header]);
            function.blocks[loops.preheader(a_loop)].terminator = choice;
        }
        simplify::back_into_ssa(function, context);
    }
}
