//! Leaves single-assignment form: each phi, and each value that another block uses, gets
//! a slot. A phi shares its slot with its operands where it can, so that no copy is left.

mod coalesce;
mod copies;

use cranelift_entity::{PrimaryMap, SecondaryMap};

use super::{Context, clean, edit};
use crate::ir::{Function, Op, Place, Slot, Terminator, Value};

pub fn run(function: &mut Function, context: &Context) {
    // Copies go at the end of a predecessor, which must then lead nowhere else.
    for block in function.layout.clone() {
        if let branch @ Terminator::Branch(..) = function.terminator(block) {
            for to in branch.successors() {
                if function.phis(to).next().is_some() {
                    edit::split_edge(function, block, to);
                }
            }
        }
    }
    let slots = coalesce::assign_slots(function);
    let slot_of = |value: Value| slots[value].expand();
    let is_given = |function: &Function, value| {
        matches!(function.ops[value], Op::Phi(..) | Op::Load(_, Place::Slot(_)))
    };

    let edges = copies::of_phis(function, slot_of);
    let given: SecondaryMap<Value, bool> =
        function.all_insts().map(|value| (value, is_given(function, value))).collect();
    edit::retain(function, |_, value| !given[value]);
    for block in function.layout.clone() {
        edit::replace_uses(function, block, |function, value, user| {
            let load = Op::Load(function.type_of(value)?, Place::Slot(slot_of(value)?));
            Some(
                function.add(
                    load,
                    user.map_or(function.blocks[block].span, |user| function.span_of(user)),
                ),
            )
        });
    }
    edit::store_results(function, slot_of);
    copies::emit(function, edges);
    drop_unused_slots(function);
    clean::run(function, context);
    copies::lift(function);
    clean::run(function, context);
}

fn drop_unused_slots(function: &mut Function) {
    let mut is_used = SecondaryMap::<Slot, bool>::new();
    function.params().chain(function.counters()).for_each(|slot| is_used[slot] = true);
    for value in function.all_insts() {
        let mut note = |value: Value| {
            function.ops[value]
                .clone()
                .slot_mut()
                .into_iter()
                .for_each(|slot| is_used[*slot] = true)
        };
        note(value);
        function.each_operand(value, note);
    }
    let mut kept = PrimaryMap::new();
    let mut numbers = SecondaryMap::<Slot, u32>::new();
    for (slot, variable) in
        std::mem::take(&mut function.slots).into_iter().filter(|(slot, _)| is_used[*slot])
    {
        let new: Slot = kept.push(variable);
        numbers[slot] = new.as_u32();
    }
    function.slots = kept;
    let counters = function
        .inlines
        .values_mut()
        .map(|call| &mut call.tail_calls)
        .chain([&mut function.tail_calls]);
    for slot in function.ops.values_mut().filter_map(Op::slot_mut).chain(counters.flatten()) {
        *slot = Slot::from_u32(numbers[*slot]);
    }
}
