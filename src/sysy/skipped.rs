//! A `switch` or a user's word can branch into a scope, past a declaration.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::ir::{Block, Cfg, Dominators, Function, Op, Place, Slot};

/// The locals that may be read with their declaration skipped. A declaration always writes, so
/// these are the ones whose first write does not dominate every read.
pub fn skipped_variables(function: &Function, cfg: &Cfg) -> EntitySet<Slot> {
    let dominators = Dominators::new(cfg);
    let mut first_write = SecondaryMap::<Slot, Option<Block>>::new();
    for param in function.params() {
        first_write[param] = Some(function.entry());
    }
    let mut skipped = EntitySet::new();
    for &block in cfg.order() {
        for &inst in function.insts(block) {
            let mut read = |slot| {
                if !first_write[slot].is_some_and(|write| dominators.dominates(write, block)) {
                    skipped.insert(slot);
                }
            };
            function.each_operand(inst, |operand| {
                if let Op::LocalArray(array) = function.ops[operand] {
                    read(array);
                }
            });
            match function.ops[inst] {
                Op::Load(_, Place::Slot(slot)) => read(slot),
                Op::Store(Place::Slot(slot), _)
                | Op::Unset(slot)
                | Op::Zero(slot)
                | Op::Init { array: slot, .. } => _ = first_write[slot].get_or_insert(block),
                _ => {}
            }
        }
    }
    skipped
}

/// Unsets each such scalar on entry, so that it holds 0 and not what its frame last held.
pub fn unset_skipped_variables(function: &mut Function) {
    let mut insts = Vec::new();
    for slot in skipped_variables(function, &Cfg::new(function)).iter() {
        let variable = &function.slots[slot];
        if variable.name.is_some() && !variable.is_array() {
            insts.push(function.add(Op::Unset(slot), variable.span));
        }
    }
    insts.extend(function.insts(function.entry()));
    function.set_insts(function.entry(), &insts);
}
