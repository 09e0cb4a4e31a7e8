//! Chooses which functions are worth optimising, so that a huge file still starts at once.
//!
//! Optimising an instruction costs about as much as running it a thousand times. A function
//! that is called from a loop may repay that whatever its size. One that runs only once can
//! repay it only in its own loops, so those share a small budget: first a `main` with a loop,
//! then the deepest loops.

use std::ops::Range;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};

use crate::ir::{Block, Callee, Func, Function, Op};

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
    pub(super) whole: Option<Vec<Func>>,
    /// The ones to optimise, callees first.
    pub(super) chosen: Vec<Func>,
    /// The ones that may be called again and again, chosen or not.
    repeated: Vec<Func>,
}

impl Plan {
    /// The functions that it reads, and those that repay good code even so. Some come twice.
    pub fn wanted(&self) -> Vec<Func> {
        [self.whole.as_deref().unwrap_or(&self.repeated), &self.chosen].concat()
    }
}

/// What a plan needs to know of each function, which can be gathered as they are compiled.
#[derive(Default)]
pub struct Planner {
    summaries: PrimaryMap<Func, Summary>,
    /// Each call, with the number of loops around it.
    calls: Vec<(Func, u32)>,
    nesting: Nesting,
}

struct Summary {
    size: usize,
    blocks: usize,
    deepest: u32,
    is_tractable: bool,
    calls: Range<usize>,
}

impl Planner {
    /// Takes the module's next function.
    pub fn add(&mut self, function: &Function) {
        let (first, mut deepest) = (self.calls.len(), 0);
        for (block, depth) in self.nesting.of(function) {
            deepest = deepest.max(depth);
            for &value in function.insts(block).iter().filter(|_| function.makes_calls()) {
                if let Op::Call { callee: Callee::Func(callee), .. } = function.ops[value] {
                    self.calls.push((callee, depth));
                }
            }
        }
        self.summaries.push(Summary {
            size: function.ops.len(),
            blocks: function.layout.len(),
            deepest,
            is_tractable: has_tractable_size(function) && deepest <= MAX_LOOP_DEPTH,
            calls: first..self.calls.len(),
        });
    }

    pub fn plan(&self, main: Option<Func>) -> Plan {
        let summaries = &self.summaries;
        let (reached, visits) = self.search(main);
        // How many loops surround the calls of each function. Recursion counts as one.
        let mut around = SecondaryMap::<Func, u32>::new();
        for &func in reached.iter().rev() {
            around[func] += u32::from(visits[func].is_recursive);
            for &(callee, depth) in &self.calls[summaries[func].calls.clone()] {
                around[callee] = around[callee].max(around[func] + depth);
            }
        }
        let total: usize = summaries.values().map(|summary| summary.size).sum();
        let mut budgets =
            [ONCE_BUDGET.saturating_sub(total).max(LEAST_ONCE_BUDGET), REPEATED_BUDGET];
        // A function that nothing calls is optimised only so that it can be looked at.
        let mut chosen = reached.clone();
        chosen.extend(summaries.keys().filter(|&func| !visits[func].is_seen));
        let mut ranked = chosen.clone();
        ranked.sort_by_key(|&func| {
            let depth = around[func] + summaries[func].deepest;
            std::cmp::Reverse((Some(func) == main && depth > 0, depth))
        });
        let mut is_chosen = SecondaryMap::<Func, bool>::new();
        for func in ranked {
            let (summary, is_repeated) = (&summaries[func], around[func] > 0);
            let overhead = BLOCK_COST * summary.blocks + FUNCTION_COST;
            let cost = summary.size + if is_repeated { overhead } else { 0 };
            let budget = &mut budgets[usize::from(is_repeated)];
            if cost <= *budget && summary.is_tractable {
                *budget -= cost;
                is_chosen[func] = true;
            }
        }
        chosen.retain(|&func| is_chosen[func]);
        let chosen_size: usize = chosen.iter().map(|&func| summaries[func].size).sum();
        let repeated = reached.iter().copied().filter(|&func| around[func] > 0).collect();
        Plan {
            whole: (total <= ONCE_BUDGET + 4 * chosen_size).then_some(reached),
            chosen,
            repeated,
        }
    }

    /// The functions that `main` may call, in postorder.
    fn search(&self, main: Option<Func>) -> (Vec<Func>, SecondaryMap<Func, Visit>) {
        let (mut order, mut visits) = (Vec::new(), SecondaryMap::<Func, Visit>::new());
        let mut path: Vec<(Func, Range<usize>)> = Vec::new();
        let mut next = main;
        loop {
            match next {
                Some(func) if !visits[func].is_seen => {
                    path.push((func, self.summaries[func].calls.clone()));
                    visits[func] = Visit { is_seen: true, is_open: true, is_recursive: false };
                }
                Some(func) => visits[func].is_recursive |= visits[func].is_open,
                None => {}
            }
            let Some((func, calls)) = path.last_mut() else { return (order, visits) };
            next = calls.next().map(|call| self.calls[call].0);
            if next.is_none() {
                visits[*func].is_open = false;
                order.push(*func);
                path.pop();
            }
        }
    }
}

#[derive(Default, Clone)]
struct Visit {
    is_seen: bool,
    is_open: bool,
    is_recursive: bool,
}

pub fn is_tractable(function: &Function) -> bool {
    has_tractable_size(function)
        && Nesting::default().of(function).all(|(_, depth)| depth <= MAX_LOOP_DEPTH)
}

fn has_tractable_size(function: &Function) -> bool {
    let blocks = function.layout.len();
    (1..=MAX_BLOCKS).contains(&blocks)
        && blocks * function.slots.len() <= MAX_BLOCKS_BY_SLOTS
        && (blocks == 1 || function.slots.len() <= MAX_SLOTS_WITH_BRANCHES)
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
