//! Rematerialisation: computes again what is cheaper to compute than to keep.
//!
//! ```c
//! void f(int a[], int i) { putint(a[i + 1]); a[i + 1] = 0; }
//! ```
//! ```text
//! before                 │ after
//! entry:                 │ entry:
//!   %0 = load a          │   %0 = load a
//!   %1 = load i          │   %1 = load i
//!   %2 = add %1, 1       │   %2 = add %1, 1
//!   %3 = element %0, %2  │   %3 = element %0, %2
//!   %4 = load [%3]       │   %4 = load [%3]
//!   call putint(%4)      │   call putint(%4)
//!   store [%3], 0        │   %5 = add %1, 1
//!   return               │   %6 = element %0, %5
//!                        │   store [%6], 0
//!                        │   return
//! ```
//!
//! A subscript, a comparison, or the `+ 1` of `a[i + 1]` costs no dispatch as part of its user's
//! handler, and one as a value of its own. So each user gets a copy.

use std::convert::identity;

use cranelift_entity::SecondaryMap;

use super::dce;
use super::edit;
use crate::analysis::{Homes, Loops};
use crate::ir::{BinOp, Function, Op, Value};

pub fn run(function: &mut Function) {
    let loops = Loops::new(function);

    // Each round reaches the operands of the copies that the last one made.
    for _ in 0..3 {
        let (homes, uses) = (Homes::new(function), edit::use_counts(function));
        let is_final = final_steps(function, &loops);
        for &block in loops.cfg.order() {
            edit::replace_uses(function, block, |function, value, user| {
                let home = homes[value]?;
                if uses[value] == 1 && home == block {
                    return None;
                }
                let user = user.map(|user| function.ops[user]);
                let is_free = match function.ops[value] {
                    Op::Compare(..) => matches!(user, None | Some(Op::Select(..))),
                    Op::Element { stride: 1, .. } => true,
                    Op::Element { base, .. } => {
                        loops.depth(home) >= loops.depth(block)
                            && !matches!(function.ops[base], Op::Element { .. })
                    }
                    Op::Binary(BinOp::Add, _, _, step) => {
                        let is_address = match user {
                            Some(Op::Put(_, address, _)) => address == value,
                            _ => matches!(user, Some(Op::Element { .. } | Op::Fetch(..))),
                        };
                        is_address && function.as_integer(step).is_some() && !is_final[value]
                    }
                    _ => false,
                };
                if is_free { Some(edit::copy_inst(function, value, identity)) } else { None }
            });
        }
        dce::run(function);
    }
}

/// Finds the counters' steps that come after every other use of the old value. Such a step
/// can overwrite the old value, unless a subscript recomputes the step from it.
fn final_steps(function: &Function, loops: &Loops) -> SecondaryMap<Value, bool> {
    // The place of each instruction, and of its last use by anything but a phi.
    let mut places = SecondaryMap::<Value, (u32, u32)>::new();
    let insts = loops.cfg.order().iter().flat_map(|&block| function.insts(block));
    for (&value, place) in insts.zip(1..) {
        if !matches!(function.ops[value], Op::Phi(..)) {
            places[value].0 = place;
            function.each_operand(value, |operand| places[operand].1 = place);
        }
    }
    let mut is_final = SecondaryMap::new();
    for (_, phi) in loops.cfg.order().iter().flat_map(|&block| function.phis(block)) {
        for &(_, step) in &function.phis[phi] {
            if let Op::Binary(BinOp::Add, _, old, _) = function.ops[step] {
                is_final[step] = places[old].1 <= places[step].0;
            }
        }
    }
    is_final
}
