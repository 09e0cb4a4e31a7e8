//! Control-flow simplification: makes a jump of a branch on a number, drops the blocks that nothing
//! reaches, skips empty ones, and joins a block to its only predecessor.
//!
//! ```c
//! int f(int a) { if (1) a = 2; else a = 3; return a; }
//! ```
//! ```text
//! before                            │ after
//! entry:                            │ entry:
//!   branch 1, if.then.1, if.else.2  │   store a, 2
//! if.then.1:                        │   %0 = load a
//!   store a, 2                      │   return %0
//!   jump if.end.3                   │
//! if.else.2:                        │
//!   store a, 3                      │
//!   jump if.end.3                   │
//! if.end.3:                         │
//!   %0 = load a                     │
//!   return %0                       │
//! ```

use cranelift_entity::SecondaryMap;

use super::edit::{self, Replacements};
use crate::ir::{Block, Cfg, Function, Op, Terminator, Value};

/// Says whether any phi became a plain value, which may let more be folded.
pub fn run(function: &mut Function) -> bool {
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        skip_empty_successors(function, block);
        function.blocks[block].terminator = match function.decided_terminator(block) {
            Terminator::Branch(_, yes, no) if yes == no => Terminator::Jump(yes),
            other => other,
        };
    }
    let cfg = edit::drop_unreachable(function);
    let changed = prune_phis(function, &cfg);
    join_chains(function, &cfg);
    changed
}

fn skip_empty_successors(function: &mut Function, block: Block) {
    /// A cycle of empty blocks has no end.
    const MAX_STEPS: usize = 16;
    for mut middle in function.terminator(block).successors() {
        for _ in 0..MAX_STEPS {
            let Terminator::Jump(to) = function.terminator(middle) else { break };
            let mut present = function.terminator(block).successors();
            let phis: Vec<_> = function.phis(to).map(|(_, phi)| phi).collect();
            // A phi cannot tell two edges from one block apart.
            let clashes = !phis.is_empty() && present.clone().any(|other| other == to);
            let leads_to_middle = present.any(|other| other == middle);
            if !function.insts(middle).is_empty() || clashes || !leads_to_middle {
                break;
            }
            for phi in phis {
                let value = function.incoming(phi, middle);
                function.phis[phi].retain(|edge| edge.0 != block);
                function.phis[phi].extend(value.map(|value| (block, value)));
            }
            edit::retarget(function, block, middle, to);
            middle = to;
        }
    }
    if let Terminator::Jump(to) = function.terminator(block)
        && function.insts(to).is_empty()
        && function.terminator(to) == Terminator::Return(None)
    {
        function.set_terminator(block, Terminator::Return(None), function.blocks[to].span);
    }
}

/// Drops the edges of phis that no longer exist, and replaces a phi with one value left.
fn prune_phis(function: &mut Function, cfg: &Cfg) -> bool {
    let mut all = Vec::new();
    for &block in cfg.order() {
        let first = all.len();
        all.extend(function.phis(block));
        for &(_, phi) in &all[first..] {
            let mut edges = std::mem::take(&mut function.phis[phi]);
            let leads_here = |from| function.terminator(from).successors().any(|to| to == block);
            edges.retain(|&(from, _)| cfg.is_reachable(from) && leads_here(from));
            function.phis[phi] = edges;
        }
    }
    let mut replacements = Replacements::default();
    // To replace one phi may leave another with one value.
    let count = all.len();
    loop {
        let before = all.len();
        all.retain(|&(value, phi)| {
            let others = function.phis[phi].iter().map(|edge| replacements.get(edge.1));
            let only = only_value(function, others.filter(|&other| other != value));
            if let Some(only) = only {
                replacements.insert(value, only);
            }
            only.is_none()
        });
        if all.len() == before {
            replacements.apply(function);
            return all.len() < count;
        }
    }
}

fn only_value(function: &Function, mut values: impl Iterator<Item = Value>) -> Option<Value> {
    let first = values.next()?;
    let op: Op = function.ops[first];
    let is_same = |value| value == first || op.is_constant() && function.ops[value] == op;
    if values.all(is_same) { Some(first) } else { None }
}

fn join_chains(function: &mut Function, cfg: &Cfg) {
    let mut joined = SecondaryMap::<Block, bool>::new();
    for &block in cfg.order() {
        while let Terminator::Jump(next) = function.terminator(block)
            && !joined[block]
            && cfg.predecessors(next).len() == 1
        {
            for at in 0..function.insts(next).len() {
                function.append(block, function.insts(next)[at]);
            }
            function.set_terminator(block, function.terminator(next), function.blocks[next].span);
            edit::hand_over_successors(function, next, block);
            joined[next] = true;
        }
    }
    function.layout.retain(|&block| !joined[block]);
}
