//! Code sinking and instruction scheduling: moves each pure computation to where it is needed.
//!
//! ```c
//! int f(int a) { int b = a * 3; if (a > 0) return b; return 0; }
//! ```
//! ```text
//! before                            │ after
//! entry:                            │ entry:
//!   %0 = load a                     │   %0 = load a
//!   %1 = mul %0, 3                  │   %1 = gt %0, 0
//!   %2 = gt %0, 0                   │   branch %1, if.then.1, if.end.2
//!   branch %2, if.then.1, if.end.2  │ if.then.1:
//! if.then.1:                        │   %2 = mul %0, 3
//!   return %1                       │   return %2
//! if.end.2:                         │ if.end.2:
//!   return 0                        │   return 0
//! ```
//!
//! A value computed late is not computed on paths that do not need it, can overwrite the variable
//! that it replaces, and stands beside its user, with which it may share a handler.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::edit;
use crate::analysis::Loops;
use crate::ir::{Block, Function, Op, Value};

pub fn run(function: &mut Function) {
    let loops = Loops::new(function);
    sink(function, &loops);
    let mut order = Order {
        uses: edit::use_counts(function),
        users: SecondaryMap::new(),
        states: SecondaryMap::new(),
        insts: Vec::new(),
    };
    for &block in loops.cfg.order() {
        order.block(function, block);
    }
}

fn is_pure(function: &Function, value: Value) -> bool {
    match function.ops[value] {
        Op::Binary(..) => !function.may_fault(value),
        op => matches!(op, Op::Unary(..) | Op::Compare(..) | Op::Select(..) | Op::Element { .. }),
    }
}

/// Moves each value down to the last block that dominates its uses, within its own loop.
fn sink(function: &mut Function, loops: &Loops) {
    let dominators = &loops.dominators;
    let mut needed = SecondaryMap::<Value, PackedOption<Block>>::new();
    let need =
        |needed: &mut SecondaryMap<Value, PackedOption<Block>>, value: Value, user: Block| {
            let mut above =
                std::iter::successors(needed[value].expand(), |&block| dominators.parent(block));
            needed[value] =
                above.find(|&block| dominators.dominates(block, user)).unwrap_or(user).into();
        };
    for (_, phi) in loops.cfg.order().iter().flat_map(|&block| function.phis(block)) {
        function.phis[phi].iter().for_each(|&(from, value)| need(&mut needed, value, from));
    }
    // Each block's instructions, last first.
    let mut placed = SecondaryMap::<Block, Vec<Value>>::new();
    let uses = edit::use_counts(function);
    for &block in loops.cfg.order().iter().rev() {
        function
            .terminator(block)
            .operand()
            .into_iter()
            .for_each(|test| need(&mut needed, test, block));
        let innermost = |block| loops.around(block).map(|each| each.header);
        for &value in function
            .insts(block)
            .iter()
            .rev()
            .filter(|&&value| !matches!(function.ops[value], Op::Phi(..)))
        {
            // Parting it from a load that only it uses would cost a dispatch.
            let mut stays = !is_pure(function, value);
            function.each_operand(value, |operand| {
                stays |= uses[operand] == 1 && function.may_fault(operand)
            });
            let mut above =
                std::iter::successors(needed[value].expand().filter(|_| !stays), |&to| {
                    dominators.parent(to)
                });
            let home = above.find(|&to| innermost(to) == innermost(block)).unwrap_or(block);
            placed[home].push(value);
            function.each_operand(value, |operand| {
                if !function.ops[operand].is_constant() {
                    need(&mut needed, operand, home);
                }
            });
        }
    }
    for &block in loops.cfg.order() {
        let phis = function.phis(block).map(|phi| phi.0);
        let insts: Vec<Value> = phis.chain(placed[block].drain(..).rev()).collect();
        function.set_insts(block, &insts);
    }
}

#[derive(Default, Clone, Copy, PartialEq)]
enum State {
    /// In another block, or placed in this one.
    #[default]
    Placed,
    /// Pure, and with nothing before it left to wait for.
    Ready,
    /// It comes after a load or an effect that is not placed yet.
    Blocked,
}

struct Order {
    uses: SecondaryMap<Value, u32>,
    /// A user of each value, in its own block.
    users: SecondaryMap<Value, PackedOption<Value>>,
    states: SecondaryMap<Value, State>,
    insts: Vec<Value>,
}

impl Order {
    /// Keeps the order of all that is not pure, and places the rest on demand.
    fn block(&mut self, function: &mut Function, block: Block) {
        let insts = function.insts(block);
        for &value in insts {
            self.states[value] =
                if is_pure(function, value) { State::Ready } else { State::Blocked };
            function.each_operand(value, |operand| self.users[operand] = value.into());
        }
        for &value in insts.iter().filter(|&&value| !is_pure(function, value)) {
            if let Op::Phi(..) = function.ops[value] {
                self.states[value] = State::Placed;
                self.insts.push(value);
                continue;
            }
            self.place(function, value);
            // Checks must run in order, so what follows from this one goes before the next.
            let mut last = value;
            while let Some(user) = self.users[last]
                .expand()
                .filter(|_| self.uses[last] == 1 && function.may_fault(value))
                && self.states[user] == State::Ready
                && self.is_computable(function, user, 8)
            {
                self.place(function, user);
                last = user;
            }
        }
        // The test comes last, after the counter that it tests, so that the two can be fused.
        let test = function.terminator(block).operand();
        let mut tested = Vec::new();
        test.into_iter()
            .for_each(|test| function.each_operand(test, |operand| tested.push(operand)));
        let is_root = |value: &&Value| {
            self.uses[**value] > 1
                || self.users[**value].expand().is_none_or(|user| !is_pure(function, user))
        };
        let is_last = |value: &&Value| tested.contains(value) || test == Some(**value);
        let rest: Vec<Value> = insts
            .iter()
            .filter(|value| !is_last(value))
            .filter(is_root)
            .chain(insts)
            .copied()
            .collect();
        rest.into_iter().for_each(|value| self.place(function, value));
        function.set_insts(block, &self.insts);
        self.insts.clear();
    }

    fn is_computable(&self, function: &Function, value: Value, steps: u32) -> bool {
        let mut all = self.states[value] != State::Blocked;
        if self.states[value] == State::Ready {
            function.each_operand(value, |operand| {
                all = all && steps > 0 && self.is_computable(function, operand, steps - 1)
            });
        }
        all
    }

    /// Places a value after those of its operands that are not placed yet.
    fn place(&mut self, function: &Function, root: Value) {
        let mut path = vec![(root, false)];
        while let Some((value, has_operands)) = path.pop() {
            if self.states[value] == State::Placed {
                continue;
            }
            if has_operands {
                self.states[value] = State::Placed;
                self.insts.push(value);
            } else {
                path.push((value, true));
                let first = path.len();
                function.each_operand(value, |operand| path.push((operand, false)));
                path[first..].reverse();
            }
        }
    }
}
