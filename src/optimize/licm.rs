//! Loop-invariant code motion (LICM): moves out of a loop what is the same on every turn.
//!
//! ```c
//! void f(int a, int b) { do putint(a * b); while (getch()); }
//! ```
//! ```text
//! before                            │ after
//! entry:                            │ entry:
//!   %0 = load a                     │   %0 = load a
//!   %1 = load b                     │   %1 = load b
//!   jump do.body.1                  │   %2 = mul %0, %1
//! do.body.1:                        │   jump do.body.1
//!   %2 = mul %0, %1                 │ do.body.1:
//!   call putint(%2)                 │   call putint(%2)
//!   %3 = call getch()               │   %3 = call getch()
//!   %4 = ne %3, 0                   │   %4 = ne %3, 0
//!   branch %4, do.body.1, do.end.2  │   branch %4, do.body.1, do.end.2
//! do.end.2:                         │ do.end.2:
//!   return                          │   return
//! ```
//!
//! An instruction that can fault, such as a division, must not fault earlier than it did, or in a
//! run that never reached it. So it moves only if it is proved safe, or if it is in the loop's
//! header with no side effect and no possible fault before it.

use super::context::Context;
use super::preheaders;
use crate::analysis::{Homes, Ranges};
use crate::ir::{Function, Op, Place};

pub fn run(function: &mut Function, context: &Context) {
    let loops = preheaders::add(function);
    if loops.all.is_empty() {
        return;
    }
    let ranges = Ranges::new(function, &loops);
    let mut homes = Homes::new(function);
    let mut staying = Vec::new();
    // Inner loops come first, so that code can move out through several loops.
    for a_loop in &loops.all {
        let preheader = loops.preheader(a_loop);
        let writes = context.effects.writes(function, &a_loop.blocks);
        for &block in &a_loop.blocks {
            // Whether the next instruction is sure to run, with no effect or fault before it.
            let mut is_first = block == a_loop.header;
            for value in function.insts(block).to_vec() {
                let mut is_invariant = true;
                function.each_operand(value, |operand| {
                    is_invariant &= homes.is_invariant(&loops, a_loop, operand);
                });
                let op = function.ops[value];
                let effect = context.effects.of_inst(function, value);
                let may_move = match op {
                    // In SSA form, a slot that is still loaded counts tail calls, and changes.
                    Op::Phi(..) | Op::Load(_, Place::Slot(_)) => false,
                    // It reads what the loop writes, or writes memory itself.
                    _ if effect.reads.intersects(writes) || !effect.writes.is_empty() => false,
                    // A call may fault, and so may a check of the depth of Forth's stack.
                    Op::Call { .. } | Op::Require(..) => is_first,
                    _ if op.has_effect() => false,
                    _ => is_first || ranges.is_safe(function, context.module, value, preheader),
                };
                if is_invariant && may_move {
                    function.append(preheader, value);
                    homes.set(value, preheader);
                } else {
                    is_first = is_first
                        && !op.has_effect()
                        && ranges.is_safe(function, context.module, value, block);
                    staying.push(value);
                }
            }
            function.set_insts(block, &staying);
            staying.clear();
        }
    }
}
