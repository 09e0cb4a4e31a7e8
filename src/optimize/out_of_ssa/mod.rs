//! SSA destruction: each phi, and each value that another block uses, gets a slot. A phi becomes a
//! store at the end of each predecessor.
//!
//! ```c
//! int f(int a) { int x = 1; if (a) x = getint(); return x; }
//! ```
//! ```text
//! before                              │ after
//! entry:                              │ entry:
//!   %0 = load a                       │   %0 = load a
//!   %1 = ne %0, 0                     │   %1 = ne %0, 0
//!   branch %1, if.then.1, if.end.2    │   branch %1, if.then.1, b3
//! if.then.1:                          │ if.then.1:
//!   %2 = call getint()                │   %2 = call getint()
//!   jump if.end.2                     │   store x, %2
//! if.end.2:                           │   jump if.end.2
//!   %3 = phi entry: 1, if.then.1: %2  │ if.end.2:
//!   return %3                         │   %3 = load x
//!                                     │   return %3
//!                                     │ b3:
//!                                     │   store x, 1
//!                                     │   jump if.end.2
//! ```
//!
//! `coalesce` lets a phi share its slot with its operands, so that most of those stores go.
//! `copies` puts the others in a safe order.

mod coalesce;
mod copies;

use cranelift_entity::{PrimaryMap, SecondaryMap};

use super::{edit, simplify_cfg};
use crate::ir::{Function, Op, Place, Slot, Terminator, Value};

pub fn run(function: &mut Function) {
    // Split the critical edges: copies go at the end of a predecessor, which must then lead nowhere else.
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

    let edges = copies::of_phis(function, slot_of);
    edit::retain(function, |function, value| !coalesce::is_phi_or_param(function, value));
    for block in function.layout.clone() {
        edit::replace_uses(function, block, |function, value, user| {
            let load = Op::Load(function.type_of(value)?, Place::Slot(slot_of(value)?));
            let span = user.map_or(function.blocks[block].span, |user| function.span_of(user));
            Some(function.add(load, span))
        });
    }
    edit::store_results(function, slot_of);
    copies::emit(function, edges);
    drop_unused_slots(function);
    simplify_cfg::run(function);
    copies::hoist_from_back_edges(function);
    simplify_cfg::run(function);
}

fn drop_unused_slots(function: &mut Function) {
    let mut is_used = SecondaryMap::<Slot, bool>::new();
    for slot in function.params().chain(function.tail_call_slots()) {
        is_used[slot] = true;
    }
    for value in function.all_insts() {
        let mut note = |value: Value| {
            if let Some(slot) = function.ops[value].slot() {
                is_used[slot] = true;
            }
        };
        note(value);
        function.each_operand(value, note);
    }
    let mut kept = PrimaryMap::<Slot, _>::new();
    let mut numbers = SecondaryMap::<Slot, u32>::new();
    for (slot, variable) in std::mem::take(&mut function.slots) {
        if is_used[slot] {
            numbers[slot] = kept.push(variable).as_u32();
        }
    }
    function.slots = kept;
    let inlined = function.inlines.values_mut().filter_map(|call| call.tail_calls.as_mut());
    let counters = inlined.chain(&mut function.tail_calls);
    for slot in function.ops.values_mut().filter_map(Op::slot_mut).chain(counters) {
        *slot = Slot::from_u32(numbers[*slot]);
    }
}
