//! Finds where a stack's cells can stay out of memory.
//!
//! A *region* of a stack starts where all of it is in memory, and goes on for as long as
//! its depth is the same on every path. Within a region the stack pointer stands still, and
//! each position has a slot. Position 0 is the first cell above the pointer.

use super::flat::{Exit, Flat, Located};
use super::instruction::{DATA, Effect, FLOATS, Instruction, RETURNS, Signature, StackOp};
use crate::ir::Stack;

/// How far the top may move from the pointer, which keeps it well inside [`Stack::REACH`].
const FARTHEST: i32 = 128;

/// Each round finds the loops, one level further out, whose depths disagree.
const MAX_ROUNDS: usize = 8;

/// One stack on entry to a block.
#[derive(Debug, Default, Clone, Copy)]
pub struct EntryState {
    /// Whether a region starts here, so that each edge to here writes the stack to memory.
    pub flushed: bool,
    /// The positions from `bottom` up to `top` are in their slots.
    pub bottom: i32,
    pub top: i32,
    /// How many cells are known to lie under the pointer.
    pub proven: i32,
}

/// The stacks on entry to each block. None if it cannot be reached.
pub type Regions = Vec<Option<[EntryState; 3]>>;

/// Also marks in `flat` where a stack is flushed, and which calls are direct. If not
/// `across_blocks`, each block starts new regions.
pub fn find(flat: &mut Flat, arguments: Signature, across_blocks: bool) -> Regions {
    let order = flat.reverse_postorder();
    let uses_floats = flat.uses_floats || arguments.floats != Effect::NONE;
    let mut finder = Finder {
        stacks: if uses_floats { 3 } else { 2 },
        entries: Vec::new(),
        restarts: vec![[Restart::No; 3]; flat.blocks.len()],
        bottoms: Vec::new(),
        across_blocks,
    };
    for round in 0.. {
        // With a new region at each block, no loop can disagree.
        if round == MAX_ROUNDS {
            finder.restarts[1..].fill([Restart::Blind; 3]);
        }
        if let Some(rewritten) = finder.round(flat, &order, arguments) {
            for (&block, steps) in order.iter().zip(rewritten) {
                flat.blocks[block].steps = steps;
            }
            break;
        }
    }
    let state = |Position { region, top, proven }, restart| {
        let flushed = restart != Restart::No;
        let bottom = if flushed { 0 } else { finder.bottoms[region] };
        EntryState { flushed, bottom, top, proven }
    };
    let blocks = finder.entries.iter().zip(&finder.restarts);
    blocks
        .map(|(entry, restarts)| entry.map(|at| [0, 1, 2].map(|s| state(at[s], restarts[s]))))
        .collect()
}

/// Where the top of one stack is. `top` and `proven` are as in [`EntryState`].
#[derive(Debug, Clone, Copy)]
struct Position {
    region: usize,
    top: i32,
    proven: i32,
}

impl Position {
    /// How many cells the stack is known to hold.
    fn cells(self) -> i32 {
        self.proven + self.top
    }
}

/// Whether a block starts a new region of a stack, and why.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Restart {
    No,
    /// Paths meet with different depths.
    Join,
    /// One of them comes around a loop, so nothing is known of the depth.
    Blind,
}

/// Walks the blocks in reverse postorder, in rounds, with the three tops in hand.
struct Finder {
    /// How many of the stacks are followed. A word with no floats leaves out the last.
    stacks: usize,
    entries: Vec<Option<[Position; 3]>>,
    restarts: Vec<[Restart; 3]>,
    /// The lowest position that each region touches.
    bottoms: Vec<i32>,
    across_blocks: bool,
}

impl Finder {
    /// Returns each block's steps, unless a loop was found to need a new region. That only
    /// ever turns a restart to `Blind`, so the rounds end.
    fn round(
        &mut self,
        flat: &Flat,
        order: &[usize],
        arguments: Signature,
    ) -> Option<Vec<Vec<Located>>> {
        self.entries = vec![None; flat.blocks.len()];
        self.bottoms = vec![0; 3];
        let start = |region, top| Position { region, top, proven: 0 };
        self.entries[0] =
            Some([start(0, arguments.data.takes), start(1, 0), start(2, arguments.floats.takes)]);
        let mut visited = vec![false; flat.blocks.len()];
        let mut settled = true;
        let mut rewritten = Vec::with_capacity(order.len());
        for &index in order {
            visited[index] = true;
            let (block, mut at) = (&flat.blocks[index], self.entries[index]?);
            for (position, restart) in at.iter_mut().zip(self.restarts[index]) {
                match restart {
                    Restart::No => {}
                    Restart::Join => *position = self.new_region(position.cells()),
                    Restart::Blind => *position = self.new_region(0),
                }
            }
            self.entries[index] = Some(at);
            let mut steps = Vec::with_capacity(block.steps.len());
            for &step in &block.steps {
                self.step(step, &mut at, &mut steps);
            }
            rewritten.push(steps);
            if let Exit::Branch(..) = block.exit {
                self.apply(&mut at[DATA], Effect::new(1, 0));
            }
            for next in block.exit.successors() {
                let entry = self.entries[next].get_or_insert(at);
                for (s, restart) in self.restarts[next].iter_mut().enumerate().take(self.stacks) {
                    let (here, there) = (at[s], &mut entry[s]);
                    let agree = (here.region, here.top) == (there.region, there.top);
                    if visited[next] {
                        // A branch back must bring what the loop has already assumed.
                        let holds = *restart == Restart::No && agree && here.proven >= there.proven;
                        settled &= holds || *restart == Restart::Blind;
                        *restart = if holds { Restart::No } else { Restart::Blind };
                    } else {
                        // Only the cells that every path brings are known to exist.
                        there.proven = there.cells().min(here.cells()) - there.top;
                        if *restart == Restart::No && !(agree && self.across_blocks) {
                            *restart = Restart::Join;
                        }
                    }
                }
            }
        }
        if settled { Some(rewritten) } else { None }
    }

    /// Moves the tops over one step, and appends it to `steps` after the flushes that it needs.
    fn step(&mut self, mut step: Located, at: &mut [Position; 3], steps: &mut Vec<Located>) {
        let effects = step.instruction.effects();
        // Whether the instruction itself moves the pointer, or looks past its own cells.
        let mut in_memory = effects.map(|effect| effect.is_none());
        if let Instruction::Call(callee, summary) = step.instruction {
            // A cell that may be missing must fault where the callee uses it.
            let has_arguments = |it: Signature| {
                it.data.takes <= at[DATA].cells() && it.floats.takes <= at[FLOATS].cells()
            };
            match summary.signature() {
                Some(signature) if self.across_blocks && has_arguments(signature) => {
                    step.instruction = Instruction::Direct(callee, signature);
                }
                _ => in_memory = [true, effects[RETURNS] != Some(Effect::NONE), true],
            }
        }
        // These take their operands first, and then flush for themselves.
        let operands = match step.instruction {
            Instruction::Inline(StackOp::Execute) => [Some(1), None, None],
            Instruction::Direct(_, Signature { data, floats, throws: true }) => {
                [Some(data.takes), None, Some(floats.takes)]
            }
            _ => [None; 3],
        };
        for (s, position) in at.iter_mut().enumerate().take(self.stacks) {
            if (in_memory[s] && operands[s].is_none()) || position.top.abs() > FARTHEST {
                steps.push(Located { instruction: Instruction::Flush(Stack::ALL[s]), ..step });
                *position = self.new_region(position.cells());
            }
            let mut effect = effects[s];
            if let Some(count) = operands[s] {
                self.apply(position, Effect::new(count, 0));
                *position = self.new_region(position.cells());
                effect = effect.map(|effect| Effect::new(0, effect.gives));
            }
            match effect {
                Some(effect) if !in_memory[s] => self.apply(position, effect),
                Some(effect) => *position = self.new_region(position.cells() + effect.gain()),
                None => *position = self.new_region(0),
            }
        }
        steps.push(step);
    }

    /// Moves the top within its region. The cells that are taken have been checked from here on.
    fn apply(&mut self, position: &mut Position, effect: Effect) {
        let lowest = position.top - effect.takes;
        self.bottoms[position.region] = self.bottoms[position.region].min(lowest);
        position.proven = position.proven.max(-lowest);
        position.top += effect.gain();
    }

    fn new_region(&mut self, proven: i32) -> Position {
        self.bottoms.push(0);
        Position { region: self.bottoms.len() - 1, top: 0, proven: proven.max(0) }
    }
}
