//! Tidies up after a pass, with three others. Each of them may make work for the next.

use super::context::Context;
use super::{dce, gvn, mem2reg, simplify_cfg};
use crate::ir::Function;

const MAX_ROUNDS: usize = 4;

pub fn run(function: &mut Function, context: &Context) {
    simplify_cfg::run(function);
    for _ in 0..MAX_ROUNDS {
        let decided_a_branch = gvn::run(function, context);
        dce::run(function);
        let removed_a_phi = simplify_cfg::run(function);
        if !decided_a_branch && !removed_a_phi {
            break;
        }
    }
}

/// The same after a pass that moved values into slots, so that it could copy blocks.
pub fn back_into_ssa(function: &mut Function, context: &Context) {
    simplify_cfg::run(function);
    mem2reg::run(function);
    run(function, context);
}
