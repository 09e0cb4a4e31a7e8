//! The dominator tree, by the Semi-NCA algorithm.
//!
//! The simpler iterative algorithm is quadratic on a loop with many `break`s.

use cranelift_entity::EntityRef;

use super::{Block, Cfg};

/// A block dominates another if every path from the entry to the other passes through it.
#[derive(Debug, Clone)]
pub struct Dominators {
    nodes: Vec<Subtree>,
    preorder: Vec<Block>,
}

/// A subtree is a run of `size` blocks of the preorder, from `first`.
#[derive(Debug, Clone, Copy, Default)]
struct Subtree {
    parent: Option<Block>,
    first: u32,
    size: u32,
}

impl Dominators {
    /// Takes time that is nearly linear in the size of the graph.
    pub fn new(cfg: &Cfg) -> Self {
        let mut nodes = vec![Subtree::default(); cfg.block_count()];
        for (index, parent) in immediate_dominators(cfg).into_iter().enumerate().skip(1) {
            nodes[cfg.tree[index].0.index()].parent = Some(cfg.tree[parent as usize].0);
        }
        for block in cfg.order().iter().rev() {
            nodes[block.index()].size += 1;
            let Subtree { parent, size, .. } = nodes[block.index()];
            if let Some(parent) = parent {
                nodes[parent.index()].size += size;
            }
        }
        let mut preorder = cfg.order().to_vec();
        let mut placed = vec![1; nodes.len()];
        for &block in cfg.order() {
            let Subtree { parent: Some(parent), size, .. } = nodes[block.index()] else { continue };
            let first = nodes[parent.index()].first + placed[parent.index()];
            placed[parent.index()] += size;
            nodes[block.index()].first = first;
            preorder[first as usize] = block;
        }
        Dominators { nodes, preorder }
    }

    /// The nearest other block that dominates this one; none for the entry or a dead block.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes[block.index()].parent
    }

    /// A reachable block dominates itself. A dead block neither dominates nor is dominated.
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let (above, below) = (self.nodes[above.index()], self.nodes[below.index()]);
        below.size > 0 && below.first.wrapping_sub(above.first) < above.size
    }

    /// Whether an edge leads to a block that dominates its source, and so closes a natural loop.
    pub fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.dominates(to, from)
    }

    /// The reachable blocks, each followed by those that it dominates, and each after
    /// its predecessors except for back edges.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }
}

/// Each block's immediate dominator, both as places in the search's preorder.
fn immediate_dominators(cfg: &Cfg) -> Vec<u32> {
    let mut number = vec![0; cfg.block_count()];
    for (index, (block, _)) in cfg.tree.iter().enumerate() {
        number[block.index()] = index as u32;
    }
    let mut parent: Vec<u32> = cfg.tree.iter().map(|(_, parent)| number[parent.index()]).collect();
    let mut ancestor = parent.clone();
    let mut semi: Vec<u32> = (0..parent.len() as u32).collect();
    // The least semidominator on the compressed path from each block up to its ancestor.
    let mut least = semi.clone();
    let mut path = Vec::new();
    for index in (1..parent.len()).rev() {
        for predecessor in cfg.predecessors(cfg.tree[index].0) {
            let from = number[predecessor.index()] as usize;
            let mut at = from;
            while at > index && ancestor[at] as usize > index {
                path.push(at);
                at = ancestor[at] as usize;
            }
            while let Some(below) = path.pop() {
                let above = ancestor[below] as usize;
                least[below] = least[below].min(least[above]);
                ancestor[below] = ancestor[above];
            }
            semi[index] = semi[index].min(least[from]);
        }
        least[index] = semi[index];
    }
    for index in 1..parent.len() {
        while parent[index] > semi[index] {
            parent[index] = parent[parent[index] as usize];
        }
    }
    parent
}
