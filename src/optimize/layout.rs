//! Orders the blocks so that each loop is in one piece and most branches fall through.

use cranelift_entity::SecondaryMap;

use super::Context;
use crate::analysis::Loops;
use crate::ir::{Block, Function};

/// Reverse postorder, from a search that takes the way out of a loop first, and otherwise
/// the false arm: what is searched first is placed last.
pub fn run(function: &mut Function, _: &Context) {
    let loops = Loops::new(function);
    let mut is_seen = SecondaryMap::<Block, bool>::new();
    let mut path = vec![function.entry()];
    function.layout.clear();
    while let Some(&block) = path.last() {
        let stays = |to: &Block| loops.around(block).is_some_and(|each| loops.contains(each, *to));
        // A loop's ways out are all searched from its header, so that they follow all of it.
        let own = loops.around(block).filter(|each| each.header == block);
        let exits = own.into_iter().flat_map(|each| {
            let successors =
                each.blocks.iter().flat_map(|&inside| function.terminator(inside).successors());
            successors.filter(|&to| !loops.contains(each, to))
        });
        let successors = function.terminator(block).successors().rev();
        let mut candidates =
            exits.chain(successors.clone().filter(|to| !stays(to))).chain(successors);
        if let Some(next) = candidates.find(|&to| !is_seen[to]) {
            is_seen[next] = true;
            path.push(next);
        } else {
            drop(candidates);
            function.layout.extend(path.pop());
        }
    }
    function.layout.reverse();
}
