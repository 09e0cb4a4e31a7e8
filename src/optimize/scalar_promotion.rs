//! Scalar promotion: keeps a global, or one element of an array, in a variable while a loop assigns
//! it, if nothing else in the loop can see it.
//!
//! ```c
//! int total;
//! void f(int n) { do { total = total + n; n = n / 2; } while (n); }
//! ```
//! ```text
//! before                               │ after
//! entry:                               │ entry:
//!   %0 = load n                        │   %0 = load n
//!   jump do.body.1                     │   %1 = load @total
//! do.body.1:                           │   jump do.body.1
//!   %1 = phi entry: %0, do.body.1: %4  │ do.body.1:
//!   %2 = load @total                   │   %2 = phi entry: %1, do.body.1: %4
//!   %3 = add %2, %1                    │   %3 = phi entry: %0, do.body.1: %5
//!   store @total, %3                   │   %4 = add %2, %3
//!   %4 = div %1, 2                     │   %5 = div %3, 2
//!   %5 = ne %4, 0                      │   %6 = ne %5, 0
//!   branch %5, do.body.1, do.end.2     │   branch %6, do.body.1, do.body.2
//! do.end.2:                            │ do.body.2:
//!   return                             │   store @total, %4
//!                                      │   return
//! ```
//!
//! `do.body.2` is a new block on the way out, which `do.end.2` has joined.
//! A fault before the last store does no harm, since nothing runs after a fault.

use super::context::Context;
use super::effects::{Effect, Places};
use super::{edit, preheaders, simplify};
use crate::analysis::{Homes, Loop, Loops, Ranges};
use crate::ir::{Block, Function, Op, Place, Value};

/// Each place costs a load before the loop and a store on each way out.
const MAX_PLACES: usize = 16;
/// How many blocks before a loop are searched for an earlier access.
const MAX_DOMINATORS: usize = 4;

pub fn run(function: &mut Function, context: &Context) {
    let loops = preheaders::add(function);
    if loops.all.is_empty() {
        return;
    }
    let (ranges, homes) = (Ranges::new(function, &loops), Homes::new(function));
    let survey = Survey { context, loops: &loops, ranges, homes };
    let mut changed = false;
    // Outer loops go first. A place that one keeps is a slot in the loops within it.
    for a_loop in loops.all.iter().rev() {
        let kept = survey.candidates(function, a_loop);
        if kept.is_empty() {
            continue;
        }
        changed = true;
        let edges: Vec<(Block, Block)> = loops.exits(function, a_loop).collect();
        let exits: Vec<Block> =
            edges.into_iter().map(|(from, to)| edit::split_edge(function, from, to)).collect();
        for first in kept {
            keep_in_slot(function, context, first, a_loop, loops.preheader(a_loop), &exits);
        }
    }
    if changed {
        simplify::back_into_ssa(function, context);
    }
}

struct Survey<'a> {
    context: &'a Context<'a>,
    loops: &'a Loops,
    ranges: Ranges,
    homes: Homes,
}

/// The global or the element that an instruction loads or stores.
fn place(function: &Function, value: Value) -> Option<Place> {
    match function.ops[value] {
        Op::Load(_, place) | Op::Store(place, _) if !matches!(place, Place::Slot(_)) => Some(place),
        _ => None,
    }
}

impl Survey<'_> {
    /// The first load of each place that the loop can keep.
    fn candidates(&self, function: &Function, a_loop: &Loop) -> Vec<Value> {
        let insts = || a_loop.insts(function);
        let is_store = |&value: &Value| matches!(function.ops[value], Op::Store(..));
        let mut places = Vec::new();
        for stored in insts().filter(is_store).filter_map(|value| place(function, value)) {
            let is_fixed = match stored {
                Place::Element(pointer) => self.homes.is_invariant(self.loops, a_loop, pointer),
                _ => true,
            };
            if is_fixed && places.len() < MAX_PLACES && !places.contains(&stored) {
                places.push(stored);
            }
        }
        let mut kept: Vec<Value> = Vec::new();
        for stored in places {
            let own = |&value: &Value| place(function, value) == Some(stored);
            let Some(first) = insts().filter(own).find(|it| !is_store(it)) else { continue };
            let mut others = Effect::default();
            for value in insts().filter(|value| !own(value)) {
                // A global scalar has no alias, so for one of those only the calls matter.
                if matches!(stored, Place::Element(_)) || place(function, value).is_none() {
                    others |= self.context.effects.of_inst(function, value);
                }
            }
            let name = Places::of(function, stored);
            let is_shared = others.writes.intersects(name)
                || others.reads.intersects(name.with_aliases(function));
            if !is_shared && self.can_load_early(function, a_loop, first, &kept) {
                kept.push(first);
            }
        }
        kept
    }

    /// Whether moving this load to the preheader adds no fault, and changes the order of none.
    /// The loads in `kept` have moved there before it.
    fn can_load_early(
        &self,
        function: &Function,
        a_loop: &Loop,
        load: Value,
        kept: &[Value],
    ) -> bool {
        let preheader = self.loops.preheader(a_loop);
        let is_safe =
            |value, block| self.ranges.is_safe(function, self.context.module, value, block);
        let cannot_fault = is_safe(load, preheader);

        // If nothing that can be seen comes before it in the loop, it would fault first anyway.
        let can_be_seen = |&&value: &&Value| {
            function.ops[value].has_effect()
                || !is_safe(value, a_loop.header) && !kept.contains(&value)
        };
        let is_first = function.insts(a_loop.header).iter().find(can_be_seen) == Some(&load);

        // An access to the same place on the way to the loop has passed the same check.
        let above = std::iter::successors(Some(preheader), |&it| self.loops.dominators.parent(it));
        let mut before = above.take(MAX_DOMINATORS).flat_map(|block| function.insts(block));
        cannot_fault || is_first || before.any(|&it| place(function, it) == place(function, load))
    }
}

fn keep_in_slot(
    function: &mut Function,
    context: &Context,
    first: Value,
    a_loop: &Loop,
    preheader: Block,
    exits: &[Block],
) {
    let Op::Load(ty, original) = function.ops[first] else { return };
    let slot = Place::Slot(match original {
        Place::Global(global) => {
            function.slots.push(context.module.globals[global].variable.clone())
        }
        _ => edit::new_slot(function, ty),
    });
    for value in a_loop.insts(function).collect::<Vec<_>>() {
        match &mut function.ops[value] {
            Op::Load(_, place) | Op::Store(place, _) if *place == original => *place = slot,
            _ => {}
        }
    }
    let moves = exits.iter().map(|&exit| (exit, slot, original));
    for (block, from, to) in moves.chain([(preheader, original, slot)]) {
        let load = edit::add_like(function, Op::Load(ty, from), first);
        let store = edit::add_like(function, Op::Store(to, load), first);
        function.append(block, load);
        function.append(block, store);
    }
}
