//! Undoes the sharing of what a handler computes for nothing.
//!
//! A subscript, a comparison, or the `+ 1` of `a[i + 1]` costs no dispatch as part of its
//! user, and one as a value of its own. So each user gets a copy.

use cranelift_entity::SecondaryMap;

use super::edit::{self, as_integer};
use super::loops::Loops;
use super::{Context, dead};
use crate::ir::{BinOp, Block, Function, Op, Value};

pub fn run(function: &mut Function, _: &Context) {
    let loops = Loops::new(function);
    let steps = delay_steps(function, &loops);
    // Each round reaches the operands of the copies that the last one made.
    for _ in 0..3 {
        let (homes, uses) = (edit::homes(function), edit::use_counts(function));
        for &block in loops.cfg.order() {
            edit::replace_uses(function, block, |function, value, user| {
                let home =
                    homes[value].expand().filter(|&home| uses[value] > 1 || home != block)?;
                let user = user.map(|user| function.ops[user]);
                let is_free = match function.ops[value] {
                    Op::Compare(..) => matches!(user, None | Some(Op::Select(..))),
                    Op::Element { stride: 1, .. } => true,
                    Op::Element { base, .. } => {
                        loops.depth(home) >= loops.depth(block)
                            && !matches!(function.ops[base], Op::Element { .. })
                    }
                    Op::Binary(BinOp::Add, _, _, step) => {
                        matches!(user, Some(Op::Element { stride: 1, .. }))
                            && as_integer(function, step).is_some()
                            && !steps[value]
                    }
                    _ => false,
                };
                is_free.then(|| edit::copy_inst(function, value, |operand| operand))
            });
        }
        dead::run(function);
    }
}

/// A counter can be stepped in place only after its old value's last use. Where the step
/// comes earlier, the back edge gets one of its own. Gives the steps that phis then use.
fn delay_steps(function: &mut Function, loops: &Loops) -> SecondaryMap<Value, bool> {
    // The place of each instruction, and of its last use by anything but a phi.
    let mut places = SecondaryMap::<Value, (u32, u32)>::new();
    let mut count = 0;
    for &block in loops.cfg.order() {
        for &value in function.insts(block) {
            count += 1;
            places[value].0 = count;
            if !matches!(function.ops[value], Op::Phi(..)) {
                function.each_operand(value, |operand| places[operand].1 = count);
            }
        }
    }
    let mut steps = SecondaryMap::new();
    for &block in loops.cfg.order() {
        for (counter, phi) in edit::phis(function, block).collect::<Vec<_>>() {
            for edge in 0..function.phis[phi].len() {
                let (from, mut step) = function.phis[phi][edge];
                let is_step = matches!(function.ops[step], Op::Binary(BinOp::Add, _, old, by)
                    if old == counter && as_integer(function, by).is_some());
                if is_step && places[counter].1 > places[step].0 {
                    step = step_at_end(function, from, step);
                    function.phis[phi][edge].1 = step;
                }
                steps[step] = true;
            }
        }
    }
    steps
}

/// A copy of `step` at the end of a block, which the block's test uses too.
fn step_at_end(function: &mut Function, block: Block, step: Value) -> Value {
    let copy = edit::copy_inst(function, step, |operand| operand);
    function.append(block, copy);
    let mut terminator = function.terminator(block);
    if let Some(test) =
        terminator.operand_mut().filter(|test| matches!(function.ops[**test], Op::Compare(..)))
    {
        *test = edit::copy_inst(
            function,
            *test,
            |operand| if operand == step { copy } else { operand },
        );
        function.append(block, *test);
        function.blocks[block].terminator = terminator;
    }
    copy
}
