//! Use-def and def-use chains, read off the reaching definitions.

use super::{Access, Reaching, solve};
use crate::ir::{Cfg, Function, Value};

/// Links each read of a scalar with the definitions that it may see.
/// A definition is an index into [`Reaching::definitions`].
#[derive(Debug, Clone)]
pub struct Chains {
    /// Each reachable read, in layout order, with its definitions.
    pub use_def: Vec<(Value, Vec<usize>)>,
    /// Each definition's reads.
    pub def_use: Vec<Vec<Value>>,
}

impl Chains {
    /// None if there are more than `limit` links. Each of n reads can see each of n writes.
    pub fn new(reaching: &Reaching, function: &Function, cfg: &Cfg, limit: usize) -> Option<Self> {
        let solution = solve(reaching, function, cfg);
        let mut use_def = Vec::new();
        let mut def_use = vec![Vec::new(); reaching.definitions().len()];
        let mut room = limit;
        for &block in function.layout.iter().filter(|&&block| cfg.is_reachable(block)) {
            let mut here = solution.at_start(block).clone();
            for &inst in function.insts(block) {
                if let Some(Access { slot, reads: true, .. }) = Access::of(&function.ops[inst]) {
                    let seen: Vec<usize> = reaching.of_slot(slot).filter(|&at| here[at]).collect();
                    room = room.checked_sub(seen.len())?;
                    seen.iter().for_each(|&definition| def_use[definition].push(inst));
                    use_def.push((inst, seen));
                }
                reaching.step(function, inst, &mut here);
            }
        }
        Some(Chains { use_def, def_use })
    }
}
