//! What a word does to the stacks, worked out from the words in it.

use super::flatten::{Exit, Flat, Instruction};
use super::{Code, deep};
use crate::forth::primitives::{Action, Inline};
use crate::ir::{Callee, Func};

/// `( takes -- gives )`, in cells.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Effect {
    pub takes: i32,
    pub gives: i32,
}

impl Effect {
    pub const NONE: Effect = Effect::new(0, 0);

    /// A larger effect counts as unknown.
    const LARGEST: i32 = 32;

    pub const fn new(takes: i32, gives: i32) -> Self {
        Effect { takes, gives }
    }

    pub fn gain(self) -> i32 {
        self.gives - self.takes
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Summary {
    /// The effect on each stack, if it is the same on every path that returns.
    pub data: Option<Effect>,
    pub returns: Option<Effect>,
    /// Whether it may run a `THROW`, whose `CATCH` could see the whole stack.
    pub throws: bool,
    /// Its steps with all that it calls inlined. A recursive word has no size that fits.
    pub size: u32,
}

impl Summary {
    const UNKNOWN: Summary = Summary { data: None, returns: None, throws: true, size: u32::MAX };

    /// The effect of a *closed* word: one that can run with no other cells in memory.
    pub fn closed(self) -> Option<Effect> {
        self.data.filter(|_| !self.throws && self.returns == Some(Effect::NONE))
    }
}

impl Instruction {
    /// The effects on the data stack and the return stack. A token that is executed, or
    /// text that is evaluated, is taken to leave the return stack alone.
    pub fn effects(self) -> [Option<Effect>; 2] {
        let effect = |takes, gives| Some(Effect::new(takes, gives));
        let data = match self {
            Instruction::Literal(_) | Instruction::Local(_) => effect(0, 1),
            Instruction::ToLocal(_) => effect(1, 0),
            Instruction::Copy(depth) => effect(depth + 1, depth + 2),
            Instruction::Host(_, effect) => effect,
            Instruction::Direct(_, effect) => Some(effect),
            Instruction::Call(_, summary) => return [summary.data, summary.returns],
            Instruction::Flush(_) => effect(0, 0),
            Instruction::Inline(primitive) => match primitive {
                Inline::Shuffle(takes, gives) => effect(takes.into(), gives.len() as i32),
                Inline::Binary(_) | Inline::Compare(_) => effect(2, 1),
                Inline::Invert | Inline::IsZero | Inline::Fetch(_) => effect(1, 1),
                Inline::Put(_) => effect(2, 0),
                Inline::Throw => effect(1, 0),
                Inline::ToReturn => return [effect(1, 0), effect(0, 1)],
                Inline::FromReturn => return [effect(0, 1), effect(1, 0)],
                Inline::CopyReturn(depth) => {
                    return [effect(0, 1), effect(depth + 1, depth + 1)];
                }
                Inline::Depth | Inline::Execute | Inline::DupIfNonzero => None,
            },
        };
        [data, effect(0, 0)]
    }
}

impl Code {
    pub fn summary_of(&mut self, callee: Callee) -> Summary {
        let instruction = match callee {
            Callee::Func(func) => return self.summary(func),
            Callee::Import(import) => match self.actions[import] {
                // Whether it throws, and so whether it joins other paths, is not known here.
                Action::Inline(Inline::Throw) => Instruction::Host(import, None),
                Action::Inline(primitive) => Instruction::Inline(primitive),
                Action::Host(_, effect) => Instruction::Host(import, effect),
                _ => Instruction::Host(import, None),
            },
        };
        let [data, returns] = instruction.effects();
        Summary { data, returns, throws: false, size: 1 }
    }

    pub(super) fn summary(&mut self, func: Func) -> Summary {
        if let Some(summary) = self.bodies[func].summary {
            return summary;
        }
        self.bodies[func].summary = Some(Summary::UNKNOWN);
        let flat = deep(|| Flat::new(self, func, false));
        // A recursive word gets the effect of its paths that do not recurse, if assuming
        // that for the recursive calls gives the same effect again.
        let mut assumed = summarize(&flat, func, None);
        let mut rounds = 0..3;
        while assumed.size == u32::MAX {
            let found = summarize(&flat, func, Some(assumed));
            if found == assumed {
                break;
            }
            assumed = if rounds.next().is_some() { found } else { Summary::UNKNOWN };
            if assumed == Summary::UNKNOWN {
                break;
            }
        }
        *self.bodies[func].summary.insert(assumed)
    }
}

/// `itself` is what a recursive call does. With none, it never returns.
fn summarize(flat: &Flat, func: Func, itself: Option<Summary>) -> Summary {
    let mut stacks = [Walk::default(); 2];
    let (mut throws, mut size) = (false, 0u32);
    let mut entries = vec![None; flat.blocks.len()];
    let mut exit = None;
    entries[0] = Some([0; 2]);
    let mut work = vec![0];
    'blocks: while let Some(index) = work.pop() {
        let (block, mut depths) = (&flat.blocks[index], entries[index].unwrap_or_default());
        size = size.saturating_add(block.steps.len() as u32);
        for step in &block.steps {
            let mut instruction = step.instruction;
            if let Instruction::Call(callee, summary) = &mut instruction {
                size = size.saturating_add(summary.size);
                if *callee == func {
                    let Some(assumed) = itself else { continue 'blocks };
                    *summary = assumed;
                }
                throws |= summary.throws;
            }
            for (stack, effect) in instruction.effects().into_iter().enumerate() {
                stacks[stack].apply(&mut depths[stack], effect);
            }
        }
        if let Exit::Branch(..) | Exit::Raise = block.exit {
            stacks[0].apply(&mut depths[0], Some(Effect::new(1, 0)));
        }
        let mut meet = |entry: &mut Option<[i32; 2]>| {
            let (first, earlier) = (entry.is_none(), entry.get_or_insert(depths));
            (0..2).for_each(|stack| stacks[stack].unknown |= earlier[stack] != depths[stack]);
            first
        };
        match block.exit {
            Exit::Return => drop(meet(&mut exit)),
            Exit::Raise => throws = true,
            exit => work.extend(exit.successors().filter(|&next| meet(&mut entries[next]))),
        }
    }
    // What never returns leaves no data to speak of, and its `CATCH` resets the return stack.
    let data = exit.and_then(|[data, _]| stacks[0].effect(data));
    let returns = stacks[1].effect(exit.map_or(0, |[_, returns]| returns));
    Summary { data, returns, throws, size }
}

/// What has been seen of one stack.
#[derive(Debug, Default, Clone, Copy)]
struct Walk {
    lowest: i32,
    unknown: bool,
}

impl Walk {
    fn apply(&mut self, depth: &mut i32, effect: Option<Effect>) {
        self.unknown |= effect.is_none();
        let effect = effect.unwrap_or_default();
        self.lowest = self.lowest.min(*depth - effect.takes);
        *depth += effect.gain();
    }

    fn effect(self, end: i32) -> Option<Effect> {
        let effect = Effect::new(-self.lowest, end - self.lowest);
        (!self.unknown && effect.takes.max(effect.gives) <= Effect::LARGEST).then_some(effect)
    }
}
