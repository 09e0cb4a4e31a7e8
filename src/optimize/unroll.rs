//! Writes out in full a small loop whose number of turns is known.

use super::{Context, algebra, edit, rebuild};
use crate::analysis::{Loop, Loops};
use crate::ir::{Block, Const, Function, Op, Terminator, Value};

/// The most instructions that one loop may become, and that a function may gain.
const MAX_SIZE: usize = 400;
const MAX_GROWTH: usize = 2000;
const MAX_TURNS: usize = 32;
/// A loop becomes innermost when those within it are written out.
const ROUNDS: usize = 2;

pub fn run(function: &mut Function, context: &Context) {
    let mut room = MAX_GROWTH;
    for _ in 0..ROUNDS {
        let loops = Loops::new(function);
        // A loop that runs once would gain nothing that matters.
        let repeats = |each: &Loop| each.depth > 1 || context.module.main != Some(context.func);
        let mut chosen: Vec<(&Loop, Block, usize)> = Vec::new();
        for each in loops.all.iter().filter(|each| each.is_innermost && repeats(each)) {
            let (Some(entry), Some(latch)) = (only(loops.entries(each)), only(loops.latches(each)))
            else {
                continue;
            };
            let size = edit::size(function, &each.blocks);
            if let Some(turns) = turns(function, each, entry, latch)
                .filter(|turns| turns * size <= MAX_SIZE.min(room))
            {
                room -= turns * size;
                chosen.push((each, latch, turns));
            }
        }
        if chosen.is_empty() {
            return;
        }
        edit::isolate(function, chosen.iter().map(|(each, ..)| each.blocks.as_slice()));
        for (each, latch, turns) in chosen {
            let copies: Vec<_> =
                (1..turns).map(|_| edit::copy_blocks(function, &each.blocks)).collect();
            let Some(exit) = function.terminator(latch).successors().find(|&to| to != each.header)
            else {
                continue;
            };
            let latches = [latch].into_iter().chain(copies.iter().map(|copy| copy[&latch]));
            let next = copies.iter().map(|copy| copy[&each.header]).chain([exit]);
            latches.zip(next).for_each(|(latch, next)| {
                function.blocks[latch].terminator = Terminator::Jump(next)
            });
        }
        rebuild(function, context);
    }
}

fn only(mut blocks: impl Iterator<Item = Block>) -> Option<Block> {
    blocks.next().filter(|_| blocks.next().is_none())
}

/// Runs the loop's counters, and counts the turns until the latch's test leaves it.
fn turns(function: &Function, each: &Loop, entry: Block, latch: Block) -> Option<usize> {
    let Terminator::Branch(test, yes, _) = function.terminator(latch) else { return None };
    let arriving = |from, known: &[(Value, Const)]| -> Vec<(Value, Const)> {
        let start = |(value, phi)| {
            Some((value, number(function, known, function.incoming(phi, from)?, 4)?))
        };
        function.phis(each.header).filter_map(start).collect()
    };
    let mut known = arriving(entry, &[]);
    for turn in 1..=MAX_TURNS {
        if number(function, &known, test, 4)?.is_true() != (yes == each.header) {
            return Some(turn);
        }
        known = arriving(latch, &known);
    }
    None
}

fn number(
    function: &Function,
    known: &[(Value, Const)],
    value: Value,
    steps: u32,
) -> Option<Const> {
    match function.ops[value] {
        Op::Const(number) => Some(number),
        Op::Phi(..) => known.iter().find(|fact| fact.0 == value).map(|fact| fact.1),
        op => {
            algebra::evaluate(op, |operand| number(function, known, operand, steps.checked_sub(1)?))
        }
    }
}
