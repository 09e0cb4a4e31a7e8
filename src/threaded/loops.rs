//! The loops of code that stands in a row, as threaded code does: each backward branch closes one.
//!
//! The optimiser has [natural loops](crate::analysis::Loops), which need dominators. A function's
//! first code is made in one sweep, and its IR is then dropped, so it can afford only these.

use cranelift_entity::EntityRef;

use crate::ir::{Block, Terminator};

/// The blocks that a branch leads back to. Every cycle passes one, so that is where the encoders
/// put their polls and counters.
#[derive(Default)]
pub struct LoopHeads(Vec<Mark>);

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Ahead,
    Passed,
    Head,
}

impl LoopHeads {
    /// `code` has the blocks in their order, of a function with `count` blocks in all.
    pub fn find(&mut self, count: usize, code: impl Iterator<Item = (Block, Terminator)>) {
        self.0.clear();
        self.0.resize(count, Mark::Ahead);
        for (block, terminator) in code {
            self.0[block.index()] = Mark::Passed;
            for target in terminator.successors() {
                if let Some(mark @ Mark::Passed) = self.0.get_mut(target.index()) {
                    *mark = Mark::Head;
                }
            }
        }
    }

    pub fn contains(&self, block: Block) -> bool {
        self.0[block.index()] == Mark::Head
    }
}

/// The code from the target of a backward branch to the last such branch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LoopRange {
    pub first: u32,
    pub last: u32,
    /// The index of the loop around it.
    pub parent: Option<usize>,
}

/// The loops among branches, each of which is the place where it stands and the place where
/// it leads. They are in the order of their first places, and nest properly.
pub fn loop_ranges(branches: impl Iterator<Item = (u32, u32)>) -> Vec<LoopRange> {
    let mut backward: Vec<(u32, u32)> = branches.filter(|(from, to)| to <= from).collect();
    backward.sort_unstable_by_key(|&(from, to)| (to, std::cmp::Reverse(from)));
    backward.dedup_by_key(|&mut (_, to)| to);

    let mut loops: Vec<LoopRange> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for (last, first) in backward {
        while open.pop_if(|&mut outer| loops[outer].last < first).is_some() {}
        let parent = open.last().copied();
        // The body of a `for` branches back to its step, which lies in the loop of its test.
        // Two ranges that overlap so are one loop.
        if parent.is_some_and(|outer| loops[outer].last < last) {
            for &outer in &open {
                loops[outer].last = last.max(loops[outer].last);
            }
        } else {
            open.push(loops.len());
            loops.push(LoopRange { first, last, parent });
        }
    }
    loops
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_ranges_are_one_loop_and_nested_ones_two() {
        let branches = [(0, 9), (2, 1), (6, 2), (5, 4), (8, 8)];
        let found = loop_ranges(branches.into_iter());
        let found: Vec<_> = found.iter().map(|it| (it.first, it.last, it.parent)).collect();
        assert_eq!(found, [(1, 6, None), (4, 5, Some(0)), (8, 8, None)]);
    }
}
