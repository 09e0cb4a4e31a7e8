//! Tail recursion elimination: a function's call of itself, when nothing follows it, becomes a
//! jump.
//!
//! ```c
//! void f(int n) { if (n) f(n / 2); }
//! ```
//! ```text
//! before                            │ after
//! entry:                            │ entry:
//!   %0 = load n                     │   unset $0
//!   branch %0, if.then.1, if.end.2  │   jump b1
//! if.then.1:                        │ b1:
//!   %1 = load n                     │   %0 = load n
//!   %2 = div %1, 2                  │   branch %0, if.then.2, if.end.3
//!   call f(%2)                      │ if.then.2:
//!   return                          │   %1 = load n
//! if.end.2:                         │   %2 = div %1, 2
//!   return                          │   store n, %2
//!                                   │   deepen $0
//!                                   │   jump b1
//!                                   │ if.end.3:
//!                                   │   return
//! ```
//!
//! `deepen` counts the jumps, so that endless recursion still faults, and a fault still says how
//! deep it was.

use super::context::Context;
use super::edit;
use crate::ir::{Block, Callee, Function, Op, Place, Terminator, Type};

pub fn run(function: &mut Function, context: &Context) {
    // A new call would have arrays of its own, and might be passed the old ones.
    if function.has_arrays() {
        return;
    }
    let mut tails = function.layout.clone();
    tails.retain(|&block| ends_in_tail_call(function, block, context));
    if tails.is_empty() {
        return;
    }
    let head = function.entry();
    let entry = edit::new_block(function, head, Terminator::Jump(head));
    function.layout.rotate_right(1);
    let counter = edit::new_slot(function, Type::Int);
    function.tail_calls = Some(counter);
    edit::append(function, entry, Op::Unset(counter), function.span);

    for block in tails {
        let mut insts = function.insts(block).to_vec();
        let Some(call) = insts.pop() else { continue };
        let Op::Call { args, .. } = function.ops[call] else { continue };
        for (param, arg) in function.params().zip(function.args(args).to_vec()) {
            insts.push(edit::add_like(function, Op::Store(Place::Slot(param), arg), call));
        }
        insts.push(edit::add_like(function, Op::Deepen(counter), call));
        function.set_insts(block, &insts);
        function.blocks[block].terminator = Terminator::Jump(head);
    }
}

fn ends_in_tail_call(function: &Function, block: Block, context: &Context) -> bool {
    let Some(&last) = function.insts(block).last() else { return false };
    matches!(function.ops[last], Op::Call { callee, .. } if callee == Callee::Func(context.func))
        && function.inlined_from[last].is_none()
        && function.terminator(block) == Terminator::Return(function.result.map(|_| last))
}
