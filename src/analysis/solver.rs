//! Finds the least fixed point of an analysis, by a worklist or by plain rounds.
//!
//! Both take the same step, [`Solver::visit`], and differ only in which blocks they skip.
//! They end because a block is only worth another visit when its input has risen, and
//! an input rises at most as often as the lattice is high.

use cranelift_entity::EntityRef;

use super::Lattice;
use crate::ir::{Block, Cfg, Function, Terminator};

/// A data-flow problem. Whether it asks what *may* or *must* hold lies in its lattice.
pub trait Analysis {
    /// What is known at one point of a function.
    type Fact: Lattice;

    /// Which way facts flow.
    const DIRECTION: Direction;

    /// The least fact, from which every block starts.
    fn bottom(&self) -> Self::Fact;

    /// What holds on entry to the function or, going backward, when it returns.
    fn boundary(&self, _function: &Function) -> Self::Fact {
        self.bottom()
    }

    /// Carries a fact through a block, in the analysis's direction. It must be monotone.
    fn transfer(&self, function: &Function, block: Block, fact: &mut Self::Fact);

    /// How a block ends when `input` holds at its start. A forward analysis that can
    /// decide a branch returns a jump here, and no fact flows along the other edge.
    fn exit(&self, function: &Function, block: Block, _input: &Self::Fact) -> Terminator {
        function.terminator(block)
    }
}

/// Which way the facts of an analysis flow.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    /// From the entry, along the edges.
    Forward,
    /// From the returns, against the edges.
    Backward,
}

/// The facts at both ends of every block. An unreachable block's are bottom.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Solution<F> {
    starts: Vec<F>,
    ends: Vec<F>,
}

impl<F> Solution<F> {
    /// IN: the fact before the block's first instruction.
    pub fn at_start(&self, block: Block) -> &F {
        &self.starts[block.index()]
    }

    /// OUT: the fact after its terminator.
    pub fn at_end(&self, block: Block) -> &F {
        &self.ends[block.index()]
    }

    fn new(direction: Direction, inputs: Vec<F>, outputs: Vec<F>) -> Self {
        match direction {
            Direction::Forward => Solution { starts: inputs, ends: outputs },
            Direction::Backward => Solution { starts: outputs, ends: inputs },
        }
    }
}

/// Solves an analysis with a worklist, swept in reverse postorder (postorder, going
/// backward). It keeps two facts for each block.
pub fn solve<A: Analysis>(analysis: &A, function: &Function, cfg: &Cfg) -> Solution<A::Fact> {
    let mut solver = Solver::new(analysis, function, cfg);
    let mut waiting = vec![true; cfg.order().len()];
    let mut sweep_from = Some(0);
    while let Some(first) = sweep_from.take() {
        for turn in first..waiting.len() {
            if !std::mem::take(&mut waiting[turn]) {
                continue;
            }
            solver.visit(cfg.order()[mirror::<A>(cfg, turn)], |risen| {
                let its_turn = mirror::<A>(cfg, cfg.rank(risen));
                waiting[its_turn] = true;
                if its_turn <= turn {
                    sweep_from = Some(its_turn.min(sweep_from.unwrap_or(turn)));
                }
            });
        }
    }
    Solution::new(A::DIRECTION, solver.inputs, solver.outputs)
}

/// The table after each round of visits to every block, as a course computes it by hand.
/// The last round is the one that changes nothing.
pub struct Rounds<'a, A: Analysis> {
    solver: Solver<'a, A>,
    /// The last round; none once the fixed point has been seen twice.
    last: Option<Solution<A::Fact>>,
}

impl<'a, A: Analysis> Rounds<'a, A> {
    /// Starts with every block at the bottom.
    pub fn new(analysis: &'a A, function: &'a Function, cfg: &'a Cfg) -> Self {
        let solver = Solver::new(analysis, function, cfg);
        let last = Some(Solution { starts: solver.outputs.clone(), ends: solver.outputs.clone() });
        Rounds { solver, last }
    }

    /// The most rounds that there can be. Each but the first and the last raises some
    /// block's input, which can rise as often as the lattice is high.
    pub fn bound(analysis: &A, cfg: &Cfg) -> usize {
        analysis.bottom().height() * cfg.order().len() + 2
    }
}

impl<A: Analysis> Iterator for Rounds<'_, A> {
    type Item = Solution<A::Fact>;

    fn next(&mut self) -> Option<Self::Item> {
        let last = self.last.take()?;
        let cfg = self.solver.cfg;
        // What comes around a loop after a block's visit belongs to the next round.
        let mut inputs = self.solver.inputs.clone();
        for turn in 0..cfg.order().len() {
            let block = cfg.order()[mirror::<A>(cfg, turn)];
            inputs[block.index()].clone_from(&self.solver.inputs[block.index()]);
            self.solver.visit(block, |_| {});
        }
        let round = Solution::new(A::DIRECTION, inputs, self.solver.outputs.clone());
        if round != last {
            self.last = Some(round.clone());
        }
        Some(round)
    }
}

/// Turns a place in reverse postorder into a turn in the order of visits, and back.
fn mirror<A: Analysis>(cfg: &Cfg, place: usize) -> usize {
    match A::DIRECTION {
        Direction::Forward => place,
        Direction::Backward => cfg.order().len() - 1 - place,
    }
}

/// Each block's fact before and after its transfer function.
struct Solver<'a, A: Analysis> {
    analysis: &'a A,
    function: &'a Function,
    cfg: &'a Cfg,
    inputs: Vec<A::Fact>,
    outputs: Vec<A::Fact>,
}

impl<'a, A: Analysis> Solver<'a, A> {
    fn new(analysis: &'a A, function: &'a Function, cfg: &'a Cfg) -> Self {
        let outputs = vec![analysis.bottom(); function.blocks.len()];
        let mut inputs = outputs.clone();
        for &block in cfg.order() {
            let is_boundary = match A::DIRECTION {
                Direction::Forward => block == function.entry(),
                Direction::Backward => matches!(function.terminator(block), Terminator::Return(_)),
            };
            if is_boundary {
                inputs[block.index()] = analysis.boundary(function);
            }
        }
        Solver { analysis, function, cfg, inputs, outputs }
    }

    /// Recomputes a block's output and joins it into its neighbours' inputs.
    fn visit(&mut self, block: Block, mut on_rise: impl FnMut(Block)) {
        let Solver { analysis, function, cfg, inputs, outputs } = self;
        let output = &mut outputs[block.index()];
        output.clone_from(&inputs[block.index()]);
        analysis.transfer(function, block, output);
        let exit = analysis.exit(function, block, &inputs[block.index()]);
        let flow = |to: Block| {
            if inputs[to.index()].join(output) {
                on_rise(to);
            }
        };
        match A::DIRECTION {
            Direction::Forward => exit.successors().for_each(flow),
            Direction::Backward => cfg.predecessors(block).iter().copied().for_each(flow),
        }
    }
}
