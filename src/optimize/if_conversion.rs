//! If-conversion: a short `if` that only chooses between values becomes selects, which the
//! processor cannot mispredict.
//!
//! ```c
//! int f(int a, int b) { int m = a; if (b > a) m = b; return m; }
//! ```
//! ```text
//! before                               │ after
//! entry:                               │ entry:
//!   %0 = load a                        │   %0 = load a
//!   %1 = load b                        │   %1 = load b
//!   %2 = gt %1, %0                     │   %2 = gt %1, %0
//!   branch %2, if.then.1, if.end.2     │   %3 = select %2, %1, %0
//! if.then.1:                           │   return %3
//!   jump if.end.2                      │
//! if.end.2:                            │
//!   %3 = phi entry: %0, if.then.1: %1  │
//!   return %3                          │
//! ```
//!
//! Both arms then always run, so they must have no effect and no possible fault.

use super::context::Context;
use super::{edit, simplify};
use crate::analysis::{Loops, Ranges};
use crate::ir::{BinOp, Block, Function, Op, Terminator, Type, Value};

/// The most instructions to compute on both paths, the selects included: for any test, and
/// for one that looks at data, which is likelier to be mispredicted.
const MAX_COST: usize = 2;
const MAX_COST_ON_DATA: usize = 6;
/// How many operations back from a test to look for data.
const MAX_STEPS: u32 = 3;
/// An `if` within an `if` goes first.
const ROUNDS: usize = 3;

pub fn run(function: &mut Function, context: &Context) {
    for _ in 0..ROUNDS {
        let loops = Loops::new(function);
        let blocks = loops.cfg.order().iter();
        let diamonds: Vec<_> =
            blocks.filter_map(|&top| Diamond::at(function, &loops, top)).collect();
        if diamonds.is_empty() {
            return;
        }
        let ranges = Ranges::new(function, &loops);
        let mut changed = false;
        for diamond in diamonds {
            let is_safe = |value| ranges.is_safe(function, context.module, value, diamond.top);
            if diamond.is_worth_it(function, is_safe) {
                diamond.flatten(function);
                changed = true;
            }
        }
        if !changed {
            return;
        }
        simplify::run(function, context);
    }
}

/// A branch whose two paths meet again at once. A path with no block of its own is `top`.
struct Diamond {
    top: Block,
    test: Value,
    arms: [Block; 2],
    join: Block,
}

impl Diamond {
    fn at(function: &Function, loops: &Loops, top: Block) -> Option<Diamond> {
        let Terminator::Branch(test, yes, no) = function.terminator(top) else { return None };
        let through = |arm: Block| match function.terminator(arm) {
            Terminator::Jump(to) if loops.cfg.predecessors(arm).len() == 1 => (arm, to),
            _ => (top, arm),
        };
        let ((yes, join), (no, other)) = (through(yes), through(no));
        if join != other || yes == no || function.type_of(test) != Some(Type::Int) {
            return None;
        }
        Some(Diamond { top, test, arms: [yes, no], join })
    }

    /// The instructions that only one of the paths runs.
    fn insts(&self, function: &Function) -> impl Iterator<Item = Value> {
        let arms = self.arms.into_iter().filter(|&arm| arm != self.top);
        arms.flat_map(|arm| function.insts(arm)).copied()
    }

    /// Each phi of the join, with its values on the two paths.
    fn choices(&self, function: &Function) -> Vec<(Value, [Value; 2])> {
        let both = |(value, phi)| {
            let [yes, no] = self.arms.map(|arm| function.incoming(phi, arm));
            Some((value, [yes?, no?]))
        };
        function.phis(self.join).filter_map(both).collect()
    }

    fn is_worth_it(&self, function: &Function, is_safe: impl Fn(Value) -> bool) -> bool {
        let mut cost = 0;
        for value in self.insts(function) {
            cost += match function.ops[value] {
                op if op.has_effect() || matches!(op, Op::Phi(..)) || !is_safe(value) => {
                    return false;
                }
                Op::Element { .. } | Op::Compare(..) => 0,
                Op::Binary(op, ..) if op.is_division() => 2,
                _ => 1,
            };
        }
        let tested = match function.ops[self.test] {
            Op::Compare(_, ty, ..) => ty,
            _ => Type::Int,
        };
        for (phi, _) in self.choices(function).into_iter().filter(|(_, [yes, no])| yes != no) {
            let ty = function.type_of(phi).unwrap_or(Type::Int);
            if ty.is_pointer() {
                return false;
            }
            // No single handler tests one type and chooses another.
            cost += if ty == tested { 1 } else { 2 };
        }
        let is_on_data = is_hard_to_predict(function, self.test, MAX_STEPS);
        let limit = if is_on_data { MAX_COST_ON_DATA } else { MAX_COST };
        cost <= limit
    }

    fn flatten(&self, function: &mut Function) {
        for value in self.insts(function).collect::<Vec<_>>() {
            function.append(self.top, value);
        }
        for (value, [yes, no]) in self.choices(function) {
            let Op::Phi(ty, phi) = function.ops[value] else { continue };
            let (select, span) = (Op::Select(ty, self.test, yes, no), function.span_of(self.test));
            let chosen =
                if yes == no { yes } else { edit::append(function, self.top, select, span) };
            function.phis[phi].retain(|edge| !self.arms.contains(&edge.0));
            function.phis[phi].push((self.top, chosen));
        }
        function.blocks[self.top].terminator = Terminator::Jump(self.join);
    }
}

/// Whether a value comes from an array or from the low digits of a number.
fn is_hard_to_predict(function: &Function, value: Value, steps: u32) -> bool {
    match function.ops[value] {
        Op::Binary(BinOp::Rem | BinOp::And, ..) => true,
        Op::Binary(_, _, a, b) | Op::Compare(_, _, a, b) if steps > 0 => {
            [a, b].into_iter().any(|operand| is_hard_to_predict(function, operand, steps - 1))
        }
        // This is a load from an array or from Forth's memory, or a division by a variable.
        _ => function.may_fault(value),
    }
}
