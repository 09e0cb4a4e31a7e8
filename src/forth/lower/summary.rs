//! What a word does to the stacks, worked out from the words in it.
//!
//! Return addresses are not kept on the return stack, but old programs take them from there:
//!
//! ```forth
//! : ?return ( flag -- )   if  r> drop  then ;    \ leaves its caller too
//! : index   ( -- n )      r> r@ swap >r ;        \ reads under its address
//! ```
//!
//! So this also finds the words that reach below their own cells, and follows the address
//! through them. `flatten` gives those words an address, and no others.

use super::code::Definitions;
use super::flat::{Exit, Flat};
use super::flatten::{Purpose, flatten};
use super::instruction::{DATA, Effect, Effects, FLOATS, RETURNS, ReturnAddress};
use super::instruction::{Instruction, StackOp, Summary};
use crate::ir::{Callee, Func, Stack};

/// A larger effect counts as unknown.
const LARGEST_EFFECT: i32 = 32;

/// How often the effect of a recursive word is guessed at.
const MAX_GUESSES: usize = 4;

impl Definitions {
    /// What a call in a definition as written does.
    pub fn effects_of(&mut self, callee: Callee) -> Effects {
        match callee {
            Callee::Func(func) => self.summary(func).effects,
            Callee::Import(import) => self.lowerings[import].instruction(import).effects(),
        }
    }

    /// Also summarises all that the function calls, each word before its callers.
    pub(super) fn summary(&mut self, func: Func) -> Summary {
        if let Some(summary) = self.bodies[func].summary {
            return summary;
        }
        let mut work = vec![(func, false)];
        while let Some((func, has_callees)) = work.pop() {
            if has_callees {
                self.bodies[func].summary = Some(self.summarize(func));
            } else if self.bodies[func].summary.is_none() {
                // This stands in while the callees are visited, in case one calls back.
                self.bodies[func].summary = Some(Summary::UNKNOWN);
                work.push((func, true));
                for callee in self.bodies[func].written.iter().flat_map(|it| it.callees()) {
                    if let Callee::Func(callee) = callee
                        && self.bodies[callee].summary.is_none()
                    {
                        work.push((callee, false));
                    }
                }
            }
        }
        self.bodies[func].summary.unwrap_or(Summary::UNKNOWN)
    }

    /// Most words need one walk. One that reaches under its own part of the return stack gets
    /// another, which follows its return address.
    fn summarize(&self, func: Func) -> Summary {
        let flat = flatten(self, func, Purpose::Effects);
        let mut summary = Walk::new(&flat, func, None).summary();
        // A recursive call has the summary that stands in, and so has no size.
        if summary.size == u32::MAX {
            summary = settle_recursion(&flat, func, summary);
        }
        if self.bodies[func].is_system || summary.is_ordinary() {
            return summary;
        }
        let flat = flatten(self, func, Purpose::Address);
        Walk::new(&flat, func, Some(Summary::UNKNOWN)).summary_with_address()
    }
}

/// A recursive word gets the effect of its paths that do not recurse, if assuming that for
/// the recursive calls gives the same effect again.
fn settle_recursion(flat: &Flat, func: Func, mut assumed: Summary) -> Summary {
    for guess in 0..2 * MAX_GUESSES {
        let mut found = Walk::new(flat, func, Some(assumed)).summary();
        // If the guesses do not settle, the effect on the return stack still may.
        if guess >= MAX_GUESSES {
            (found.effects[DATA], found.effects[FLOATS]) = (None, None);
        }
        if found == assumed {
            return found;
        }
        assumed = found;
    }
    Summary::UNKNOWN
}

/// How many steps a word has with all that it calls inlined.
fn size(flat: &Flat) -> u32 {
    let steps = flat.blocks.iter().flat_map(|block| &block.steps);
    let sizes = steps.map(|step| match step.instruction {
        Instruction::Call(_, callee) => callee.size.saturating_add(1),
        _ => 1,
    });
    sizes.fold(0, u32::saturating_add)
}

/// What is known at one point, on every path to it. Positions count from the word's entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct State {
    depths: [Option<i32>; 3],
    /// For the data stack and the return stack, the positions that hold the return address.
    address: [Positions; 2],
    /// The return stack under this position is as the caller left it.
    untouched: i32,
}

/// A set of positions near 0.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
struct Positions(u64);

impl Positions {
    fn bit(position: i32) -> u64 {
        1u64.unbounded_shl((position + 32) as u32)
    }

    fn has(self, position: i32) -> bool {
        self.0 & Positions::bit(position) != 0
    }

    fn set(&mut self, position: i32, member: bool) {
        self.0 &= !Positions::bit(position);
        if member {
            self.0 |= Positions::bit(position);
        }
    }
}

impl State {
    fn entry() -> State {
        let address = [Positions::default(), Positions(Positions::bit(-1))];
        State { depths: [Some(0); 3], address, untouched: 0 }
    }

    fn join(mut self, other: State) -> State {
        for (depth, other) in self.depths.iter_mut().zip(other.depths) {
            if *depth != other {
                *depth = None;
            }
        }
        for (address, other) in self.address.iter_mut().zip(other.address) {
            address.0 &= other.0;
        }
        self.untouched = self.untouched.min(other.untouched);
        self
    }

    /// Undoes what `apply` assumes of the return stack: that each cell taken is changed.
    fn keep_returns(&mut self, before: &State) {
        (self.address[RETURNS], self.untouched) = (before.address[RETURNS], before.untouched);
    }

    /// Whether the cell this far below the top is the return address.
    fn holds_address(&self, stack: usize, depth: i32) -> bool {
        self.depths[stack].is_some_and(|top| self.address[stack].has(top - 1 - depth))
    }

    /// Notes whether the cell this far below the top, which has just been written, is the address.
    fn write(&mut self, stack: usize, depth: i32, is_address: bool) {
        if let Some(top) = self.depths[stack] {
            self.address[stack].set(top - 1 - depth, is_address);
        }
    }
}

/// A forward data-flow analysis of one word.
#[derive(Default)]
struct Walk {
    /// The lowest position that is read on each stack.
    lowest: [i32; 3],
    /// Whether some path, even one that throws, loses track of the return stack.
    loses_returns: bool,
    throws: bool,
    size: u32,
    /// The state at each way out.
    exits: Vec<State>,
}

impl Walk {
    /// `itself` is what a recursive call does. With none, it never returns.
    ///
    /// A block is visited again only when its state has lost something, so the walk ends.
    fn new(flat: &Flat, func: Func, itself: Option<Summary>) -> Walk {
        let mut walk = Walk { size: size(flat), ..Walk::default() };
        let mut entries = vec![None; flat.blocks.len()];
        entries[0] = Some(State::entry());
        let mut work = vec![0];
        'blocks: while let Some(index) = work.pop() {
            let (block, mut state) = (&flat.blocks[index], entries[index].expect("it was reached"));
            walk.loses_returns |= state.depths[RETURNS].is_none();
            for step in &block.steps {
                let Instruction::Call(callee, summary) = step.instruction else {
                    walk.step(&mut state, &step.instruction);
                    continue;
                };
                let summary = if callee == func { itself } else { Some(summary) };
                if !summary.is_some_and(|summary| walk.call(&mut state, summary)) {
                    continue 'blocks;
                }
            }
            match block.exit {
                Exit::Return => walk.exits.push(state),
                Exit::Branch(..) | Exit::Raise => {
                    walk.apply(&mut state, DATA, Some(Effect::new(1, 0)));
                }
                Exit::Jump(_) | Exit::Unreachable => {}
            }
            walk.throws |= matches!(block.exit, Exit::Raise | Exit::Unreachable);
            for next in block.exit.successors() {
                let joined = Some(entries[next].map_or(state, |earlier| earlier.join(state)));
                if joined != entries[next] {
                    work.push(next);
                    entries[next] = joined;
                }
            }
        }
        walk
    }

    /// Returns whether the callee can come back.
    fn call(&mut self, state: &mut State, callee: Summary) -> bool {
        self.throws |= callee.throws || !callee.comes_back;
        let before = *state;
        self.apply_all(state, callee.effects);
        let ReturnAddress::Used { changes, leaves } = callee.address else {
            return callee.comes_back;
        };
        let Some((top, effect)) = before.depths[RETURNS].zip(callee.effects[RETURNS]) else {
            return true;
        };
        // The cells that the callee only reads are as they were.
        state.keep_returns(&before);
        // Where the callee leaves this word too, that is a way out of this word.
        for dropped in (0..LARGEST_EFFECT).filter(|&count| leaves >> count & 1 == 1) {
            let mut exit = State { untouched: state.untouched.min(top - dropped), ..*state };
            exit.depths[RETURNS] = Some(top - dropped);
            self.exits.push(exit);
        }
        state.untouched = state.untouched.min(top - changes);
        for depth in 0..changes + effect.gain() {
            state.write(RETURNS, depth, false);
        }
        callee.comes_back
    }

    /// Applies an instruction that is no call, and follows the address where it moves.
    fn step(&mut self, state: &mut State, instruction: &Instruction) {
        let before = *state;
        self.apply_all(state, instruction.effects());
        let Instruction::Inline(op) = *instruction else { return };
        match op {
            StackOp::Move(from, to) => {
                state.write(to as usize, 0, before.holds_address(from as usize, 0));
            }
            StackOp::CopyReturn(depth) => {
                state.keep_returns(&before);
                state.write(DATA, 0, before.holds_address(RETURNS, depth));
            }
            StackOp::Shuffle(Stack::Data, takes, gives) if before.address[DATA].0 != 0 => {
                for (depth, &index) in (0..).zip(gives.iter().rev()) {
                    state.write(
                        DATA,
                        depth,
                        before.holds_address(DATA, (takes - 1 - index).into()),
                    );
                }
            }
            _ => {}
        }
    }

    fn apply_all(&mut self, state: &mut State, effects: Effects) {
        for (stack, effect) in effects.into_iter().enumerate() {
            if effect != Some(Effect::NONE) {
                self.apply(state, stack, effect);
            }
        }
    }

    /// The cells that an effect takes or gives count as changed, and so as no address.
    fn apply(&mut self, state: &mut State, stack: usize, effect: Option<Effect>) {
        let Some((top, effect)) = state.depths[stack].zip(effect) else {
            // If this path ends in a throw, the word still has an effect, but is not alone.
            self.throws = true;
            self.loses_returns |= stack == RETURNS;
            state.depths[stack] = None;
            return;
        };
        let lowest = top - effect.takes;
        self.lowest[stack] = self.lowest[stack].min(lowest);
        state.depths[stack] = Some(top + effect.gain());
        if stack == RETURNS {
            state.untouched = state.untouched.min(lowest);
        }
        if stack != FLOATS && state.address[stack].0 != 0 {
            for position in lowest..top.max(top + effect.gain()) {
                state.address[stack].set(position, false);
            }
        }
    }

    /// The effect on a stack whose top ends at position `end`.
    fn effect(&self, stack: usize, end: Option<i32>) -> Option<Effect> {
        let effect = Effect::new(-self.lowest[stack], end? - self.lowest[stack]);
        if effect.takes.max(effect.gives) > LARGEST_EFFECT { None } else { Some(effect) }
    }

    /// The summary of a word that has no return address.
    fn summary(&self) -> Summary {
        let end = self.exits.iter().copied().reduce(State::join);
        // What never returns leaves no data to speak of, and its `CATCH` resets the return stack.
        let mut depths = end.map_or([None, Some(0), None], |end| end.depths);
        if self.loses_returns {
            depths[RETURNS] = None;
        }
        Summary {
            effects: [DATA, RETURNS, FLOATS].map(|stack| self.effect(stack, depths[stack])),
            comes_back: end.is_some(),
            throws: self.throws,
            address: ReturnAddress::Unused,
            size: self.size,
        }
    }

    /// The summary of a word that finds its return address at position -1.
    fn summary_with_address(&self) -> Summary {
        let unknown = Summary { size: self.size, ..Summary::UNKNOWN };
        if self.loses_returns {
            return unknown;
        }
        let (mut gain, mut changes, mut leaves) = (None, 0, 0);
        let mut reach = -self.lowest[RETURNS];
        for exit in &self.exits {
            let Some(top) = exit.depths[RETURNS] else { return unknown };
            // A way out has the address on top, always at one depth, and so comes back. Or it
            // has only dropped cells, and so leaves its caller.
            if exit.holds_address(RETURNS, 0) && *gain.get_or_insert(top) == top {
                changes = changes.max(-exit.untouched - 1);
            } else if top == exit.untouched && (-LARGEST_EFFECT..0).contains(&top) {
                leaves |= 1 << (-top - 1);
            } else {
                return unknown;
            }
            // Its caller looks at the top, to see where it has returned to.
            reach = reach.max(1 - top);
        }
        let takes = (reach - 1).max(0);
        if takes > LARGEST_EFFECT {
            return unknown;
        }
        let mut summary = self.summary();
        summary.effects[RETURNS] = Some(Effect::new(takes, takes + gain.unwrap_or(0)));
        Summary {
            address: ReturnAddress::Used { changes, leaves },
            comes_back: gain.is_some(),
            ..summary
        }
    }
}
