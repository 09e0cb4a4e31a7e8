//! Takes out of a small loop a test that is the same on every turn, and makes a copy of the
//! loop for each answer.

use super::{Context, edit, preheaders, rebuild};
use crate::analysis::{Homes, Loop};
use crate::ir::{Block, Function, Op, Terminator, Value};

/// The largest loop to copy, and the most that a function may gain.
const MAX_SIZE: usize = 120;
const MAX_GROWTH: usize = 800;
/// Each round takes one test out of each loop.
const ROUNDS: usize = 5;

pub fn run(function: &mut Function, context: &Context) {
    let mut room = MAX_GROWTH;
    for _ in 0..ROUNDS {
        let loops = preheaders::add(function);
        let homes = Homes::new(function);
        let mut innermost: Vec<&Loop> = loops.all.iter().filter(|each| each.is_innermost).collect();
        innermost.sort_by_key(|each| std::cmp::Reverse(each.depth));
        let mut chosen: Vec<(&Loop, Block, Value)> = Vec::new();
        for each in innermost {
            let is_invariant =
                |value: Value| homes[value].is_none_or(|home| !loops.contains(each, home));
            let found = each.blocks.iter().find_map(|&block| match function.terminator(block) {
                Terminator::Branch(test, ..)
                    if let Op::Compare(_, _, a, b) = function.ops[test] =>
                {
                    (is_invariant(a) && is_invariant(b)).then_some((each, block, test))
                }
                _ => None,
            });
            let size = edit::size(function, &each.blocks);
            if let Some(found) = found.filter(|_| size <= MAX_SIZE.min(room)) {
                room -= size;
                chosen.push(found);
            }
        }
        if chosen.is_empty() {
            return;
        }
        // Each test is copied to its preheader before its operands can be moved to slots.
        for (each, _, test) in &mut chosen {
            *test = edit::copy_inst(function, *test, |operand| operand);
            function.append(loops.preheader(each), *test);
        }
        edit::isolate(function, chosen.iter().map(|(each, ..)| each.blocks.as_slice()));
        for (each, block, test) in chosen {
            let copies = edit::copy_blocks(function, &each.blocks);
            for (block, arm) in [(block, 0), (copies[&block], 1)] {
                let only = function.terminator(block).successors().nth(arm);
                function.blocks[block].terminator =
                    only.map_or(Terminator::Unreachable, Terminator::Jump);
            }
            let choice = Terminator::Branch(test, each.header, copies[&each.header]);
            function.blocks[loops.preheader(each)].terminator = choice;
        }
        rebuild(function, context);
    }
}
