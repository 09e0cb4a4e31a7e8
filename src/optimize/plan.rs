//! Chooses which functions are worth optimising, so that a huge file still starts at once.
//!
//! Optimising an instruction costs about as much as running it a thousand times. A function
//! that is called from a loop may repay that whatever its size. One that runs only once can
//! repay it only in its own loops, so those share a small budget, deepest loops first.

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::ir::{Block, Callee, Func, Function, Module, Op};

/// Instructions, for the functions that are called again and again. Straight code is the
/// cheapest to optimise, so here a block and a function count as many.
const REPEATED_BUDGET: usize = 500_000;
const BLOCK_COST: usize = 30;
const FUNCTION_COST: usize = 200;
/// Instructions, for the rest. The program's own size comes out of this, down to the least.
const ONCE_BUDGET: usize = 60_000;
const LEAST_ONCE_BUDGET: usize = 500;

/// Some passes take time in the product of two of these, so a function past one is left alone.
const MAX_BLOCKS: usize = 4000;
const MAX_BLOCKS_BY_SLOTS: usize = 1 << 21;
const MAX_SLOTS_WITH_BRANCHES: usize = 4096;
const MAX_LOOP_DEPTH: u32 = 24;

#[derive(Default)]
pub struct Plan {
    /// The functions that `main` may call, callees first; none if they are too large to
    /// study together for the sake of the few that are chosen.
    pub whole: Option<Vec<Func>>,
    /// The ones to optimise, callees first.
    pub chosen: Vec<Func>,
}

pub fn choose(module: &Module) -> Plan {
    let graph = CallGraph::new(module);
    // How many loops surround the calls of each function. Recursion counts as one.
    let mut around = SecondaryMap::<Func, u32>::new();
    for &func in graph.order.iter().rev() {
        around[func] += u32::from(graph.nodes[func].is_recursive);
        for &(callee, depth) in graph.calls(func) {
            around[callee] = around[callee].max(around[func] + depth);
        }
    }
    let size = |func: Func| module.functions[func].ops.len();
    let total: usize = module.functions.keys().map(size).sum();
    let mut budgets = [ONCE_BUDGET.saturating_sub(total).max(LEAST_ONCE_BUDGET), REPEATED_BUDGET];
    // A function that nothing calls is optimised only so that it can be looked at.
    let mut order = graph.order.clone();
    order.extend(module.functions.keys().filter(|&func| !graph.nodes[func].is_seen));
    let mut ranked = order.clone();
    ranked.sort_by_cached_key(|&func| std::cmp::Reverse(around[func] + graph.nodes[func].deepest));
    let mut is_chosen = SecondaryMap::<Func, bool>::new();
    for func in ranked {
        let (function, is_repeated) = (&module.functions[func], around[func] > 0);
        let overhead = BLOCK_COST * function.layout.len() + FUNCTION_COST;
        let cost = size(func) + if is_repeated { overhead } else { 0 };
        let budget = &mut budgets[usize::from(is_repeated)];
        if cost <= *budget && is_tractable(function) {
            *budget -= cost;
            is_chosen[func] = true;
        }
    }
    order.retain(|&func| is_chosen[func]);
    let chosen_size: usize = order.iter().map(|&func| size(func)).sum();
    Plan { whole: (total <= ONCE_BUDGET + 4 * chosen_size).then_some(graph.order), chosen: order }
}

pub fn is_tractable(function: &Function) -> bool {
    let blocks = function.layout.len();
    (1..=MAX_BLOCKS).contains(&blocks)
        && blocks * function.slots.len() <= MAX_BLOCKS_BY_SLOTS
        && (blocks == 1 || function.slots.len() <= MAX_SLOTS_WITH_BRANCHES)
        && Nesting::default().of(function).all(|(_, depth)| depth <= MAX_LOOP_DEPTH)
}

#[derive(Default)]
struct CallGraph {
    /// The functions that `main` may call, in postorder.
    order: Vec<Func>,
    nodes: SecondaryMap<Func, Node>,
    /// Each call, with the number of loops around it.
    calls: Vec<(Func, u32)>,
}

#[derive(Default, Clone)]
struct Node {
    is_seen: bool,
    is_open: bool,
    is_recursive: bool,
    deepest: u32,
    calls: std::ops::Range<usize>,
}

impl CallGraph {
    fn new(module: &Module) -> Self {
        let mut graph = CallGraph::default();
        let mut nesting = Nesting::default();
        let mut path: Vec<(Func, usize)> = Vec::new();
        let mut next = module.main;
        loop {
            match next {
                Some(func) if !graph.nodes[func].is_seen => {
                    path.push((func, graph.calls.len()));
                    graph.open(func, &module.functions[func], &mut nesting);
                }
                Some(func) => graph.nodes[func].is_recursive |= graph.nodes[func].is_open,
                None => {}
            }
            let Some((func, call)) = path.last_mut() else { return graph };
            next = graph.nodes[*func].calls.contains(call).then(|| graph.calls[*call].0);
            *call += 1;
            if next.is_none() {
                graph.nodes[*func].is_open = false;
                graph.order.push(*func);
                path.pop();
            }
        }
    }

    fn open(&mut self, func: Func, function: &Function, nesting: &mut Nesting) {
        let (first, mut deepest) = (self.calls.len(), 0);
        for (block, depth) in nesting.of(function) {
            deepest = deepest.max(depth);
            for &value in function.insts(block).iter().filter(|_| function.makes_calls()) {
                if let Op::Call { callee: Callee::Func(callee), .. } = function.ops[value] {
                    self.calls.push((callee, depth));
                }
            }
        }
        let calls = first..self.calls.len();
        self.nodes[func] =
            Node { is_seen: true, is_open: true, is_recursive: false, deepest, calls };
    }

    fn calls(&self, func: Func) -> &[(Func, u32)] {
        &self.calls[self.nodes[func].calls.clone()]
    }
}

/// Estimates loops from the layout alone: one runs from a block to the last branch back to it.
#[derive(Default)]
struct Nesting {
    /// By block: whether it is passed, and the place of the last branch back to it.
    blocks: Vec<(bool, Option<usize>)>,
    /// Where each open loop ends.
    open: Vec<usize>,
}

impl Nesting {
    fn of<'a>(&'a mut self, function: &'a Function) -> impl Iterator<Item = (Block, u32)> {
        self.blocks.clear();
        self.blocks.resize(function.blocks.len(), (false, None));
        self.open.clear();
        for (place, &block) in function.layout.iter().enumerate() {
            self.blocks[block.index()].0 = true;
            for target in function.terminator(block).successors() {
                if let Some((true, end)) = self.blocks.get_mut(target.index()) {
                    *end = Some(place);
                }
            }
        }
        function.layout.iter().enumerate().map(|(place, &block)| {
            while self.open.pop_if(|end| *end < place).is_some() {}
            // The step of a `for` is branched back to, and is part of the loop before it.
            match (self.blocks[block.index()].1, self.open.last_mut()) {
                (Some(end), Some(outer)) if *outer < end => *outer = end,
                (end, _) => self.open.extend(end),
            }
            (block, self.open.len() as u32)
        })
    }
}
