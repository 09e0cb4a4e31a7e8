//! The natural loops of a function. An edge to a block that dominates its source is a back edge.
//! Its loop is all that reaches that source without passing the block, which is the header.

use cranelift_entity::SecondaryMap;

use crate::ir::{Block, Cfg, Dominators, Function, Value};

/// All the loops of a function, with what was needed to find them.
pub struct Loops {
    /// The function's control-flow graph.
    pub cfg: Cfg,
    /// Its dominator tree.
    pub dominators: Dominators,
    /// Each comes before the loops around it.
    pub all: Vec<Loop>,
    /// The innermost loop of each block.
    innermost: SecondaryMap<Block, Option<u32>>,
}

/// One natural loop.
pub struct Loop {
    /// The only block at which control enters it.
    pub header: Block,
    /// In reverse postorder, with those of inner loops.
    pub blocks: Vec<Block>,
    /// 1 for a loop that no other surrounds.
    pub depth: u32,
    /// Whether it holds no other loop.
    pub is_innermost: bool,
    parent: Option<u32>,
}

impl Loop {
    /// Its instructions, with those of inner loops.
    pub fn insts<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|&block| function.insts(block)).copied()
    }
}

impl Loops {
    /// Takes time in the product of the function's size and the depth of its loops.
    pub fn new(function: &Function) -> Self {
        Loops::nested_at_most(function, u32::MAX).expect("no loops nest deeper than that")
    }

    /// The same, but gives up as soon as it finds loops that nest deeper than `limit`.
    pub fn nested_at_most(function: &Function, limit: u32) -> Option<Self> {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(&cfg);
        let mut all: Vec<Loop> = Vec::new();
        let mut innermost = SecondaryMap::<Block, Option<u32>>::new();
        // For each block, the last loop that was found around it, and how many were.
        let mut latest = SecondaryMap::<Block, Option<u32>>::new();
        let mut depths = SecondaryMap::<Block, u32>::new();
        // In postorder, an inner loop's header comes before an outer one's.
        for &header in cfg.order().iter().rev() {
            let predecessors = cfg.predecessors(header).iter().copied();
            let mut work: Vec<Block> =
                predecessors.filter(|&from| dominators.is_back_edge(from, header)).collect();
            if work.is_empty() {
                continue;
            }
            let number = Some(all.len() as u32);
            let mut found =
                Loop { header, blocks: Vec::new(), depth: 1, is_innermost: true, parent: None };
            while let Some(block) = work.pop() {
                let inner = std::mem::replace(&mut latest[block], number);
                if inner == number {
                    continue;
                }
                if let Some(inner) = inner {
                    all[inner as usize].parent = number;
                    found.is_innermost = false;
                }
                depths[block] += 1;
                if depths[block] > limit {
                    return None;
                }
                innermost[block] = innermost[block].or(number);
                found.blocks.push(block);
                if block != header {
                    work.extend(cfg.predecessors(block));
                }
            }
            found.blocks.sort_unstable_by_key(|&block| cfg.rank(block));
            all.push(found);
        }
        for a_loop in &mut all {
            a_loop.depth = depths[a_loop.header];
        }
        Some(Loops { cfg, dominators, all, innermost })
    }

    /// The one block outside a loop that leads into it, once the optimiser has made one. It is the
    /// first predecessor, as those are in reverse postorder.
    pub(crate) fn preheader(&self, a_loop: &Loop) -> Block {
        self.cfg.predecessors(a_loop.header)[0]
    }

    /// The blocks that lead to this one other than by a back edge: for a header, from outside.
    pub fn entries(&self, block: Block) -> impl Iterator<Item = Block> {
        let all = self.cfg.predecessors(block).iter().copied();
        all.filter(move |&from| !self.dominators.is_back_edge(from, block))
    }

    /// The blocks inside a loop that lead back to its header.
    pub fn latches(&self, header: Block) -> impl Iterator<Item = Block> {
        let all = self.cfg.predecessors(header).iter().copied();
        all.filter(move |&from| self.dominators.is_back_edge(from, header))
    }

    /// The edges that leave a loop.
    pub fn exits<'a>(
        &'a self,
        function: &'a Function,
        a_loop: &'a Loop,
    ) -> impl Iterator<Item = (Block, Block)> {
        let edges =
            |&from: &Block| function.terminator(from).successors().map(move |to| (from, to));
        a_loop.blocks.iter().flat_map(edges).filter(|&(_, to)| !self.contains(a_loop, to))
    }

    /// The loop whose header a block is.
    pub fn headed_by(&self, block: Block) -> Option<&Loop> {
        self.around(block).filter(|a_loop| a_loop.header == block)
    }

    /// The block that control comes from whenever it does not come around a loop.
    pub fn only_way_in(&self, block: Block) -> Option<Block> {
        let mut entries = self.entries(block);
        let first = entries.next();
        if entries.next().is_none() { first } else { None }
    }

    /// The innermost loop that holds a block.
    pub fn around(&self, block: Block) -> Option<&Loop> {
        self.innermost[block].map(|number| &self.all[number as usize])
    }

    /// How many loops hold a block.
    pub fn depth(&self, block: Block) -> u32 {
        self.around(block).map_or(0, |a_loop| a_loop.depth)
    }

    /// Whether a loop, or one within it, holds a block.
    pub fn contains(&self, a_loop: &Loop, block: Block) -> bool {
        let outwards = |inner: &&Loop| inner.parent.map(|parent| &self.all[parent as usize]);
        std::iter::successors(self.around(block), outwards)
            .any(|outer| outer.header == a_loop.header)
    }
}
