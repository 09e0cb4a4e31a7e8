//! SSA construction, or mem2reg (Cytron and others): each load of a scalar becomes the value that
//! was last stored, which also propagates every copy. Where two stores meet, a phi chooses by the
//! block that control came from.
//!
//! ```c
//! int f(int a) { int x = 1; if (a) x = a + 2; return x; }
//! ```
//! ```text
//! before                            │ after
//! entry:                            │ entry:
//!   store x, 1                      │   %0 = load a
//!   %0 = load a                     │   branch %0, if.then.1, if.end.2
//!   branch %0, if.then.1, if.end.2  │ if.then.1:
//! if.then.1:                        │   %1 = add %0, 2
//!   %1 = load a                     │   jump if.end.2
//!   %2 = add %1, 2                  │ if.end.2:
//!   store x, %2                     │   %2 = phi entry: 1, if.then.1: %1
//!   jump if.end.2                   │   return %2
//! if.end.2:                         │
//!   %3 = load x                     │
//!   return %3                       │
//! ```
//!
//! A parameter is loaded once, at the entry.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::dce;
use super::edit::{self, Replacements};
use crate::analysis::Access;
use crate::ir::{Block, Cfg, Const, Dominators, Function, Op, Phi, Place, Slot, Value};

pub fn run(function: &mut Function) {
    let cfg = edit::drop_unreachable(function);
    let dominators = Dominators::new(&cfg);
    // Arrays stay in memory. So do the counts of tail calls, as a fault's report reads them.
    let mut stays: SecondaryMap<Slot, bool> =
        function.slots.iter().map(|(slot, variable)| (slot, variable.is_array())).collect();
    for slot in function.tail_call_slots() {
        stays[slot] = true;
    }
    let access = |op: &Op| Access::of(op).filter(|access| !stays[access.slot]);

    let phis = place_phis(function, &cfg, &dominators, access);
    // The value that each slot holds, at this point of a walk of the dominator tree.
    let mut current = SecondaryMap::<Slot, PackedOption<Value>>::new();
    let mut insts = Vec::new();
    for param in function.params() {
        let load = Op::Load(function.slots[param].ty, Place::Slot(param));
        insts.push(function.add(load, function.slots[param].span));
        current[param] = insts.last().copied().into();
    }

    // Each definition's block, slot, and the value that it hid.
    let mut undo: Vec<(Block, Slot, PackedOption<Value>)> = Vec::new();
    let mut replacements = Replacements::default();
    for &block in dominators.preorder() {
        while let Some((_, slot, hidden)) = undo.pop_if(|last| !dominators.dominates(last.0, block))
        {
            current[slot] = hidden;
        }
        for &(slot, value, _) in &phis[block] {
            undo.push((block, slot, std::mem::replace(&mut current[slot], value.into())));
            insts.push(value);
        }
        for at in 0..function.insts(block).len() {
            let value = function.insts(block)[at];
            let Some(Access { slot, .. }) = access(&function.ops[value]) else {
                // The `unset` of an array is dropped: only `--checked` uses it, and has done so.
                match function.ops[value] {
                    Op::Unset(slot) if function.slots[slot].is_array() => {}
                    _ => insts.push(value),
                }
                continue;
            };
            let stored = match function.ops[value] {
                Op::Load(..) => {
                    let known = current[slot].expand().unwrap_or_else(|| zero(function, slot));
                    replacements.insert(value, known);
                    continue;
                }
                Op::Store(_, stored) => replacements.get(stored),
                _ => zero(function, slot),
            };
            undo.push((block, slot, std::mem::replace(&mut current[slot], stored.into())));
        }
        function.set_insts(block, &insts);
        insts.clear();
        for to in function.terminator(block).successors() {
            for &(slot, _, phi) in &phis[to] {
                let value = current[slot].expand().unwrap_or_else(|| zero(function, slot));
                function.phis[phi].push((block, value));
            }
        }
    }
    replacements.apply(function);
    dce::run(function);
}

/// A slot that is read before any store gives 0. For a pointer, this happens only for a phi that
/// `dce` then removes.
fn zero(function: &mut Function, slot: Slot) -> Value {
    edit::constant(function, Const::zero(function.slots[slot].ty))
}

type Phis = SecondaryMap<Block, Vec<(Slot, Value, Phi)>>;

/// Makes phis on the iterated dominance frontier of each slot's stores, for the slots that
/// some block reads before it writes.
fn place_phis(
    function: &mut Function,
    cfg: &Cfg,
    dominators: &Dominators,
    access: impl Fn(&Op) -> Option<Access>,
) -> Phis {
    let mut frontiers = SecondaryMap::<Block, Vec<Block>>::new();
    let mut last_store = SecondaryMap::<Slot, PackedOption<Block>>::new();
    let mut is_exposed = SecondaryMap::<Slot, bool>::new();
    let mut stores = Vec::new();
    for &block in cfg.order() {
        // Walk up the dominator tree from each predecessor, and stop before the immediate dominator
        // of `block`. Each block on the way has `block` in its dominance frontier.
        for &(mut runner) in cfg.predecessors(block) {
            while Some(runner) != dominators.parent(block)
                && frontiers[runner].last() != Some(&block)
            {
                frontiers[runner].push(block);
                runner = dominators.parent(runner).unwrap_or(runner);
            }
        }
        for &inst in function.insts(block) {
            let Some(Access { slot, reads, .. }) = access(&function.ops[inst]) else { continue };
            let is_stored = last_store[slot] == block.into();
            is_exposed[slot] |= reads && !is_stored;
            if !reads && !is_stored {
                last_store[slot] = block.into();
                stores.push((slot, block));
            }
        }
    }
    stores.retain(|&(slot, _)| is_exposed[slot]);
    stores.sort_unstable();

    let mut phis = Phis::new();
    while let Some((slot, block)) = stores.pop() {
        for &join in &frontiers[block] {
            if phis[join].last().is_none_or(|last| last.0 != slot) {
                let phi = function.phis.push(Vec::new());
                let value =
                    function.add(Op::Phi(function.slots[slot].ty, phi), function.slots[slot].span);
                phis[join].push((slot, value, phi));
                stores.push((slot, join));
            }
        }
    }
    phis
}
