//! Induction variables: the values that grow by the same amount on every turn of a loop.
//!
//! In `while (i < n) { s = s + a[2 * i + k]; i = i + 1; }` they are `i`, which is a *basic* one,
//! and `2 * i`, `2 * i + k` and the pointer to the element, which are derived from it.

use rustc_hash::FxHashMap;

use super::{Homes, Loop, Loops};
use crate::ir::{BinOp, Block, Function, Op, Type, Value};

/// The induction variables of one loop of a function in SSA form.
pub struct Inductions<'a> {
    loops: &'a Loops,
    a_loop: &'a Loop,
    homes: &'a Homes,
    /// The one block that leads into the loop, and the one that leads back to its header.
    pub preheader: Block,
    pub latch: Block,
    pub counters: Vec<Counter>,
    steps: FxHashMap<Value, Growth>,
}

/// A basic induction variable: `phi` is `start` on the first turn, and `next = phi + step`.
#[derive(Clone, Copy)]
pub struct Counter {
    pub ty: Type,
    pub phi: Value,
    pub start: Value,
    pub step: Value,
    pub next: Value,
}

/// How much a value grows on each turn. An int wraps, and a pointer counts elements.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Growth {
    Known(i32),
    /// It does not change while the loop runs, but only then is it known.
    Unknown,
}

impl Growth {
    pub const NONE: Growth = Growth::Known(0);

    fn with(self, other: Growth, combine: fn(i32, i32) -> Option<i32>) -> Growth {
        match (self, other) {
            (Growth::Known(a), Growth::Known(b)) => {
                combine(a, b).map_or(Growth::Unknown, Growth::Known)
            }
            _ => Growth::Unknown,
        }
    }

    fn times(self, factor: Growth) -> Growth {
        if self == Growth::NONE { self } else { self.with(factor, i32::checked_mul) }
    }
}

impl<'a> Inductions<'a> {
    /// None for a loop with more than one way in or back.
    pub fn new(
        function: &Function,
        loops: &'a Loops,
        homes: &'a Homes,
        a_loop: &'a Loop,
    ) -> Option<Self> {
        let &[preheader, latch] = loops.cfg.predecessors(a_loop.header) else { return None };
        let (counters, steps) = Default::default();
        let mut found = Inductions { loops, a_loop, homes, preheader, latch, counters, steps };
        for (value, _) in function.phis(a_loop.header) {
            if let Some(counter) = found.counter(function, value) {
                found.steps.insert(value, amount(function, counter.step));
                found.counters.push(counter);
            }
        }
        for value in a_loop.insts(function) {
            if let Some(step) = found.derived_step(function, value) {
                found.steps.insert(value, step);
            }
        }
        Some(found)
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        self.homes.is_invariant(self.loops, self.a_loop, value)
    }

    /// None for a value that changes in any other way.
    pub fn step(&self, value: Value) -> Option<Growth> {
        if self.is_invariant(value) { Some(Growth::NONE) } else { self.steps.get(&value).copied() }
    }

    fn counter(&self, function: &Function, value: Value) -> Option<Counter> {
        let Op::Phi(ty @ (Type::Int | Type::Cell), phi) = function.ops[value] else { return None };
        let start = function.incoming(phi, self.preheader)?;
        let next = function.incoming(phi, self.latch)?;
        let step = match function.ops[next] {
            Op::Binary(BinOp::Add, _, old, step) if old == value => step,
            Op::Binary(BinOp::Add, _, step, old) if old == value => step,
            _ => return None,
        };
        let counter = Counter { ty, phi: value, start, step, next };
        if self.is_invariant(step) { Some(counter) } else { None }
    }

    fn derived_step(&self, function: &Function, value: Value) -> Option<Growth> {
        match function.ops[value] {
            Op::Binary(op, Type::Int | Type::Cell, a, b) => {
                match (op, self.step(a)?, self.step(b)?) {
                    (BinOp::Add, of_a, of_b) => Some(of_a.with(of_b, i32::checked_add)),
                    (BinOp::Sub, of_a, of_b) => Some(of_a.with(of_b, i32::checked_sub)),
                    (BinOp::Mul, of_a, Growth::NONE) => Some(of_a.times(amount(function, b))),
                    (BinOp::Mul, Growth::NONE, of_b) => Some(of_b.times(amount(function, a))),
                    _ => None,
                }
            }
            Op::Element { base, index, stride, .. } => {
                let stride = Growth::Known(stride.try_into().ok()?);
                Some(self.step(base)?.with(self.step(index)?.times(stride), i32::checked_add))
            }
            _ => None,
        }
    }
}

/// An invariant value as a step.
fn amount(function: &Function, value: Value) -> Growth {
    let known = function.as_integer(value).and_then(|number| number.try_into().ok());
    known.map_or(Growth::Unknown, Growth::Known)
}
