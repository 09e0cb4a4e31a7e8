//! The control-flow graph of a function.

use cranelift_entity::EntityRef;

use super::{Block, Function};

/// Which blocks the entry reaches, in what order, and from where.
/// Unreachable blocks and unresolved holes are left out.
#[derive(Debug, Clone)]
pub struct Cfg {
    /// Reverse postorder: each block comes before its successors, except for back edges.
    order: Vec<Block>,
    /// Each block's place in `order`.
    rank: Vec<u32>,
    /// Preorder of the same search, each block with its parent.
    pub(super) tree: Vec<(Block, Block)>,
    /// Where each block's run of `predecessors` starts.
    starts: Vec<u32>,
    predecessors: Vec<Block>,
}

const UNREACHED: u32 = u32::MAX;

impl Cfg {
    /// Searches depth first from the entry.
    pub fn new(function: &Function) -> Self {
        let count = function.blocks.len();
        let successors =
            |block| function.terminator(block).successors().filter(|&to| to != Block::HOLE);

        // The false arm is searched first, so that the true arm comes first in the order.
        let entry = function.entry();
        let mut rank = vec![UNREACHED; count];
        let mut order = Vec::with_capacity(function.layout.len());
        let mut tree = Vec::with_capacity(function.layout.len());
        let mut path = vec![entry];
        tree.push((entry, entry));
        rank[entry.index()] = 0;
        while let Some(&block) = path.last() {
            if let Some(next) = successors(block).rfind(|to| rank[to.index()] == UNREACHED) {
                rank[next.index()] = 0;
                tree.push((next, block));
                path.push(next);
            } else {
                order.extend(path.pop());
            }
        }
        order.reverse();

        let mut starts = vec![0; count + 1];
        for (place, &block) in order.iter().enumerate() {
            rank[block.index()] = place as u32;
            for to in successors(block) {
                starts[to.index()] += 1;
            }
        }
        for index in 1..=count {
            starts[index] += starts[index - 1];
        }
        let mut predecessors = vec![entry; starts[count] as usize];
        for &block in order.iter().rev() {
            for to in successors(block) {
                starts[to.index()] -= 1;
                predecessors[starts[to.index()] as usize] = block;
            }
        }
        Cfg { order, rank, tree, starts, predecessors }
    }

    /// The reachable blocks in reverse postorder.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// A reachable block's place in [`order`](Self::order).
    pub fn rank(&self, block: Block) -> usize {
        self.rank[block.index()] as usize
    }

    /// Whether an edge leads back in that order, as some edge of every cycle does.
    pub fn goes_back(&self, from: Block, to: Block) -> bool {
        self.rank(to) <= self.rank(from)
    }

    /// Whether some path from the entry leads here.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.rank[block.index()] != UNREACHED
    }

    /// The reachable blocks that branch here, once for each edge, in reverse postorder.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        let index = block.index();
        &self.predecessors[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    pub(super) fn block_count(&self) -> usize {
        self.rank.len()
    }
}
