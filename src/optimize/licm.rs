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
//! What can fault moves only if it is the first thing that the loop could be seen to do, or is
//! shown to be safe.

use super::context::Context;
use super::effects::Places;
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
    for each in &loops.all {
        let preheader = loops.preheader(each);
        let writes = context.effects.writes(function, &each.blocks);
        for &block in &each.blocks {
            // Whether nothing that could be seen comes before the next instruction, on any turn.
            let mut is_first = block == each.header;
            for value in function.insts(block).to_vec() {
                let mut is_invariant = true;
                function.each_operand(value, |operand| {
                    is_invariant &= homes.is_invariant(&loops, each, operand);
                });
                let op = function.ops[value];
                let effect = context.effects.of_inst(function, value);
                let may_move = match op {
                    Op::Phi(..) | Op::Load(_, Place::Slot(_)) => false,
                    _ if effect.reads.meets(writes) || effect.writes != Places::NONE => false,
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
