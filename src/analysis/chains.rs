//! Use-def and def-use chains, read off the reaching definitions.

use rustc_hash::FxHashMap;

use super::{Access, Reaching, solve};
use crate::ir::{Cfg, Function, Slot, Value};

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
            let at_start = solution.at_start(block);
            let mut current: FxHashMap<Slot, Vec<usize>> = FxHashMap::default();
            for &inst in function.insts(block) {
                if let Some(Access { slot, reads: true, .. }) = Access::of(&function.ops[inst]) {
                    let from_outside =
                        || reaching.of_slot(slot).filter(|&at| at_start[at]).collect();
                    let seen = current.entry(slot).or_insert_with(from_outside);
                    room = room.checked_sub(seen.len())?;
                    for &definition in seen.iter() {
                        def_use[definition].push(inst);
                    }
                    use_def.push((inst, seen.clone()));
                }
                if let Some((slot, definition)) = reaching.made_by(function, inst) {
                    current.insert(slot, vec![definition]);
                }
            }
        }
        Some(Chains { use_def, def_use })
    }
}
