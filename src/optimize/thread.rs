//! Sends a path straight to where a later branch is sure to take it.
//!
//! After `if (is_prime(n))` is inlined, each `return 0` or `return 1` leads to a test of that
//! number. The test is copied onto each such path, where it folds away.

use super::{Context, algebra, edit, rebuild};
use crate::analysis::Loops;
use crate::ir::{Block, Const, Function, Op, Terminator, Value};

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
            let is_header = loops.around(block).is_some_and(|each| each.header == block);
            if phis > 0 && !is_header && function.insts(block).len() <= phis + MAX_SIZE {
                let paths = loops.cfg.predecessors(block).iter().copied();
                let decided: Vec<Block> = paths
                    .filter(|&from| on_path(function, block, from, test, 3).is_some())
                    .collect();
                joins.extend((!decided.is_empty()).then_some((block, decided)));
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
        rebuild(function, context);
    }
}

/// The number that `value` is in `block` when control comes from `from`.
fn on_path(
    function: &Function,
    block: Block,
    from: Block,
    value: Value,
    steps: u32,
) -> Option<Const> {
    match function.ops[value] {
        Op::Const(number) => Some(number),
        Op::Phi(_, phi) if function.insts(block).contains(&value) => {
            function.as_const(function.incoming(phi, from)?)
        }
        op => algebra::evaluate(op, |operand| {
            on_path(function, block, from, operand, steps.checked_sub(1)?)
        }),
    }
}
