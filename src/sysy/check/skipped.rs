//! A `switch` or a user's word can branch into a scope, past a declaration.

use cranelift_entity::SecondaryMap;

use crate::ir::{Block, Cfg, Dominators, Function, Op, Place, Slot};

/// Unsets on entry each scalar that may be read with its declaration skipped, so that it
/// holds 0 and not what its frame last held.
pub fn unset_skipped_variables(function: &mut Function) {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    // The first write in the layout is the declaration's.
    let mut declared = SecondaryMap::<Slot, Option<Block>>::new();
    let mut is_skipped = SecondaryMap::<Slot, bool>::new();
    for &block in &function.layout {
        for &inst in function.insts(block) {
            match function.ops[inst] {
                Op::Unset(slot) | Op::Store(Place::Slot(slot), _) => {
                    _ = declared[slot].get_or_insert(block)
                }
                Op::Load(_, Place::Slot(slot)) if cfg.is_reachable(block) => {
                    let is_passed = |at| cfg.is_reachable(at) && dominators.dominates(at, block);
                    is_skipped[slot] |= !declared[slot].is_some_and(is_passed);
                }
                _ => {}
            }
        }
    }
    let locals = function.slots.iter().skip(function.param_count as usize);
    let skipped = locals.filter(|&(slot, variable)| is_skipped[slot] && variable.name.is_some());
    let skipped: Vec<_> = skipped.map(|(slot, variable)| (slot, variable.span)).collect();
    let mut insts: Vec<_> =
        skipped.into_iter().map(|(slot, span)| function.add(Op::Unset(slot), span)).collect();
    insts.extend(function.insts(function.entry()));
    function.set_insts(function.entry(), &insts);
}
