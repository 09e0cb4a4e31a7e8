//! Keeps a global, or one element of an array, in a slot for the length of a loop that
//! assigns it, if nothing else in the loop can see it. A fault in between does no harm,
//! since nothing runs after one.

use super::effects::{Effect, Places};
use super::{Context, edit, preheaders, rebuild};
use crate::analysis::{Homes, Loop, Loops, Ranges};
use crate::ir::{Block, Function, Op, Place, Value};

/// Each place costs a load before the loop and a store on each way out.
const MAX_PLACES: usize = 16;

pub fn run(function: &mut Function, context: &Context) {
    let loops = preheaders::add(function);
    if loops.all.is_empty() {
        return;
    }
    let survey = Survey {
        ranges: Ranges::new(function, &loops),
        homes: Homes::new(function),
        loops: &loops,
        context,
    };
    let mut changed = false;
    // Outer loops go first. A place that one keeps is a slot in the loops within it.
    for each in loops.all.iter().rev() {
        let kept = survey.candidates(function, each);
        if kept.is_empty() {
            continue;
        }
        changed = true;
        let mut exits = Vec::new();
        for &block in &each.blocks {
            for to in
                function.terminator(block).successors().filter(|&to| !loops.contains(each, to))
            {
                exits.push(edit::split_edge(function, block, to));
            }
        }
        for first in kept {
            keep_in_slot(function, context, first, each, loops.preheader(each), &exits);
        }
    }
    if changed {
        rebuild(function, context);
    }
}

struct Survey<'a> {
    context: &'a Context<'a>,
    loops: &'a Loops,
    ranges: Ranges,
    homes: Homes,
}

fn place(function: &Function, value: Value) -> Option<Place> {
    match function.ops[value] {
        Op::Load(_, place) | Op::Store(place, _) if !matches!(place, Place::Slot(_)) => Some(place),
        _ => None,
    }
}

impl Survey<'_> {
    /// The first load of each place that the loop can keep.
    fn candidates(&self, function: &Function, each: &Loop) -> Vec<Value> {
        let insts = || each.blocks.iter().flat_map(|&block| function.insts(block)).copied();
        let is_outside =
            |value: Value| self.homes[value].is_none_or(|home| !self.loops.contains(each, home));
        let mut places = Vec::new();
        for stored in insts()
            .filter(|&value| function.ops[value].has_effect())
            .filter_map(|value| place(function, value))
        {
            let is_fixed = !matches!(stored, Place::Element(pointer) if !is_outside(pointer));
            if is_fixed && places.len() < MAX_PLACES && !places.contains(&stored) {
                places.push(stored);
            }
        }
        let mut kept: Vec<Value> = Vec::new();
        for stored in places {
            let own = |&value: &Value| place(function, value) == Some(stored);
            let Some(first) = insts().filter(own).find(|&value| !function.ops[value].has_effect())
            else {
                continue;
            };
            let mut others = Effect::default();
            for value in insts().filter(|value| !own(value)) {
                // Only a call can reach a global scalar but by its name.
                if matches!(stored, Place::Element(_)) || place(function, value).is_none() {
                    others |= self.context.effects.of_inst(function, value);
                }
            }
            let name = Places::of(function, stored);
            let is_shared =
                others.writes.meets(name) || others.reads.meets(name.with_aliases(function));
            if !is_shared && self.can_load_early(function, each, first, &kept) {
                kept.push(first);
            }
        }
        kept
    }

    /// Whether this load would fault before the loop only if it is what the loop would have
    /// faulted on first.
    fn can_load_early(
        &self,
        function: &Function,
        each: &Loop,
        load: Value,
        kept: &[Value],
    ) -> bool {
        let preheader = self.loops.preheader(each);
        let is_safe =
            |value, block| self.ranges.is_safe(function, self.context.module, value, block);
        let can_be_seen = |&&value: &&Value| {
            function.ops[value].has_effect()
                || !is_safe(value, each.header) && !kept.contains(&value)
        };
        let mut above =
            std::iter::successors(Some(preheader), |&block| self.loops.dominators.parent(block))
                .take(4);
        is_safe(load, preheader)
            || function.insts(each.header).iter().find(can_be_seen) == Some(&load)
            || above.any(|block| {
                function
                    .insts(block)
                    .iter()
                    .any(|&value| place(function, value) == place(function, load))
            })
    }
}

fn keep_in_slot(
    function: &mut Function,
    context: &Context,
    first: Value,
    each: &Loop,
    preheader: Block,
    exits: &[Block],
) {
    let Op::Load(ty, home) = function.ops[first] else { return };
    let slot = Place::Slot(match home {
        Place::Global(global) => {
            function.slots.push(context.module.globals[global].variable.clone())
        }
        _ => edit::new_slot(function, ty),
    });
    for &block in &each.blocks {
        for at in 0..function.insts(block).len() {
            let value = function.insts(block)[at];
            match &mut function.ops[value] {
                Op::Load(_, place) | Op::Store(place, _) if *place == home => *place = slot,
                _ => {}
            }
        }
    }
    let moves = exits.iter().map(|&exit| (exit, slot, home));
    for (block, from, to) in moves.chain([(preheader, home, slot)]) {
        let load = edit::add_like(function, Op::Load(ty, from), first);
        let store = edit::add_like(function, Op::Store(to, load), first);
        [load, store].into_iter().for_each(|value| function.append(block, value));
    }
}
