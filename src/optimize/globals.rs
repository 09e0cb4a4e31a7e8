//! Keeps a global scalar in a slot for the length of a loop that assigns it, if no call in
//! the loop can see it. A fault in between does no harm, since nothing runs after one.

use std::collections::BTreeSet;

use super::effects::Places;
use super::loops::{Loop, Loops};
use super::{Context, edit, rebuild};
use crate::ir::{Block, Function, Global, Op, Place, Variable};

/// Each global costs a load before the loop and a store on each way out.
const MAX_GLOBALS: usize = 16;

pub fn run(function: &mut Function, context: &Context) {
    if !function
        .all_insts()
        .any(|value| matches!(function.ops[value], Op::Store(Place::Global(_), _)))
    {
        return;
    }
    let loops = Loops::with_preheaders(function);
    let mut changed = false;
    let mut exits_added: Vec<Block> = Vec::new();
    // Outer loops go first. A global that one keeps is a slot in the loops within it.
    for each in loops.all.iter().rev() {
        let globals = candidates(function, context, each);
        if globals.is_empty() {
            continue;
        }
        changed = true;
        exits_added.clear();
        for &block in &each.blocks {
            for to in
                function.terminator(block).successors().filter(|&to| !loops.contains(each, to))
            {
                exits_added.push(edit::split_edge(function, block, to));
            }
        }
        for global in globals.into_iter().take(MAX_GLOBALS) {
            let variable = context.module.globals[global].variable.clone();
            keep_in_slot(function, global, variable, each, loops.preheader(each), &exits_added);
        }
    }
    if changed {
        rebuild(function, context);
    }
}

fn candidates(function: &Function, context: &Context, each: &Loop) -> BTreeSet<Global> {
    let (mut assigned, mut seen_by_calls) = (BTreeSet::new(), Places::NONE);
    for &value in each.blocks.iter().flat_map(|&block| function.insts(block)) {
        match function.ops[value] {
            Op::Store(Place::Global(global), _) => drop(assigned.insert(global)),
            Op::Call { .. } | Op::Execute(_) => {
                let effect = context.effect(function, value);
                seen_by_calls |= effect.reads | effect.writes;
            }
            _ => {}
        }
    }
    assigned.retain(|&global| !Places::global(global).meets(seen_by_calls));
    assigned
}

fn keep_in_slot(
    function: &mut Function,
    global: Global,
    variable: Variable,
    each: &Loop,
    preheader: Block,
    exits: &[Block],
) {
    let (ty, span) = (variable.ty, variable.span);
    let (home, slot) = (Place::Global(global), Place::Slot(function.slots.push(variable)));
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
        let value = edit::append(function, block, Op::Load(ty, from), span);
        edit::append(function, block, Op::Store(to, value), span);
    }
}
