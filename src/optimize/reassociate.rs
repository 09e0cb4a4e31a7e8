//! Reassociation: rewrites a sum of multiples in fewer instructions. Like terms are collected, and
//! those that do not change in the loop are added first, so that `licm` can move them out.
//!
//! ```c
//! int f(int a, int b) { return a + b + a - b + a; }
//! ```
//! ```text
//! before             │ after
//! entry:             │ entry:
//!   %0 = load a      │   %0 = load a
//!   %1 = load b      │   %1 = mul %0, 3
//!   %2 = add %0, %1  │   return %1
//!   %3 = add %2, %0  │
//!   %4 = sub %3, %1  │
//!   %5 = add %4, %0  │
//!   return %5        │
//! ```
//!
//! Ints wrap on overflow, so any order of additions gives the same result. Floats are left alone,
//! because they round.

use cranelift_entity::SecondaryMap;

use super::dce;
use super::edit::{self, Replacements};
use crate::analysis::Loops;
use crate::ir::{BinOp, Function, Op, Type, Value};

/// These keep the work for each instruction small.
const MAX_TERMS: usize = 6;
const MAX_DYING: usize = 32;

/// `constant + Σ factor × value`, with the values in the order first met.
#[derive(Clone, Default)]
struct Sum {
    terms: Vec<Term>,
    constant: i64,
}

#[derive(Clone, Copy)]
struct Term {
    value: Value,
    factor: i64,
}

impl Sum {
    fn has(&self, value: Value) -> bool {
        self.terms.iter().any(|term| term.value == value)
    }

    /// Adds `factor × other`.
    fn add(&mut self, other: &Sum, factor: i64, ty: Type) {
        let add_to = |total: &mut i64, number: i64| {
            let sum = total.wrapping_add(number.wrapping_mul(factor));
            *total = if ty == Type::Int { i64::from(sum as i32) } else { sum };
        };
        add_to(&mut self.constant, other.constant);
        for term in &other.terms {
            if !self.has(term.value) {
                self.terms.push(Term { value: term.value, factor: 0 });
            }
            for like in self.terms.iter_mut().filter(|like| like.value == term.value) {
                add_to(&mut like.factor, term.factor);
            }
        }
        self.terms.retain(|term| term.factor != 0);
    }
}

pub fn run(function: &mut Function) {
    let loops = Loops::new(function);
    let (uses, depths, sums) =
        (edit::use_counts(function), SecondaryMap::new(), SecondaryMap::new());
    let mut pass = Pass { function, uses, depths, sums, insts: Vec::new(), depth: 0 };
    let mut replacements = Replacements::default();
    for &block in loops.cfg.order() {
        pass.depth = loops.depth(block);
        for value in pass.function.insts(block).to_vec() {
            pass.depths[value] = pass.depth;
            pass.function.map_operands(value, |operand| replacements.get(operand));
            match pass.improve(value) {
                Some(better) => replacements.insert(value, better),
                None => pass.insts.push(value),
            }
        }
        pass.function.set_insts(block, &pass.insts);
        // Later blocks do not expand these sums: the terms would have to stay live as well.
        for value in pass.insts.drain(..) {
            pass.sums[value] = None;
        }
    }
    replacements.apply(function);
    dce::run(function);
}

struct Pass<'a> {
    function: &'a mut Function,
    /// Only a guide to what pays: no result depends on them. New constants are not counted, so a
    /// count may wrap below 0.
    uses: SecondaryMap<Value, u32>,
    /// The number of loops around each value, once `licm` has moved it.
    depths: SecondaryMap<Value, u32>,
    /// Of the block being rewritten: its depth, its new instructions, and those that are sums.
    depth: u32,
    insts: Vec<Value>,
    sums: SecondaryMap<Value, Option<Sum>>,
}

impl Pass<'_> {
    /// Writes a cheaper form of an instruction, if it has one.
    fn improve(&mut self, value: Value) -> Option<Value> {
        // An operand with other users is better left whole, unless that hides a cancellation.
        // So there are two candidates: with all operands expanded, and with only the unshared.
        let full = self.expand(value, |_| true)?;
        let partial = self.expand(value, |operand| self.uses[operand] == 1)?;
        let ty = self.function.type_of(value)?;
        let (full_gain, partial_gain) = (self.gain(value, &full), self.gain(value, &partial));
        let first_new = self.insts.len();
        let mut better = None;
        if full_gain.max(partial_gain) > 0 {
            let built =
                self.build(value, ty, if full_gain > partial_gain { &full } else { &partial });
            self.uses[built] += std::mem::take(&mut self.uses[value]);
            self.release_operands(value, &Sum::default());
            better = Some(built);
        }
        // A sum may come down to one of its terms, which is then no new instruction.
        let is_instruction = better.is_none() || self.insts.len() > first_new;
        if is_instruction {
            let result = better.unwrap_or(value);
            // A long sum starts afresh from its two operands. One has all its invariant terms.
            let is_long = full.terms.len() > MAX_TERMS;
            self.sums[result] = if is_long { self.expand(result, |_| false) } else { Some(full) };
        }
        better
    }

    /// An instruction as a sum, if it is one. An operand that `expands` gives its own terms.
    fn expand(&self, value: Value, expands: impl Fn(Value) -> bool) -> Option<Sum> {
        let Op::Binary(op, ty @ (Type::Int | Type::Cell), a, b) = self.function.ops[value] else {
            return None;
        };
        let factors = match (op, self.function.as_integer(b)) {
            (BinOp::Add, _) => [1, 1],
            (BinOp::Sub, _) => [1, -1],
            (BinOp::Mul, Some(factor)) => [factor, 0],
            _ => return None,
        };
        let mut total = Sum::default();
        for (value, factor) in [a, b].into_iter().zip(factors) {
            let operand = match (&self.sums[value], self.function.as_integer(value)) {
                (Some(sum), _) if expands(value) => sum.clone(),
                (_, Some(constant)) => Sum { terms: Vec::new(), constant },
                _ => Sum { terms: vec![Term { value, factor: 1 }], constant: 0 },
            };
            total.add(&operand, factor, ty);
        }
        Some(total)
    }

    /// If `value` were built from `sum`: the instructions that become unused, minus the new ones
    /// that run on every turn of the loop around it, if there is one.
    fn gain(&mut self, value: Value, sum: &Sum) -> i64 {
        // To count what would die, let it die, and then undo that.
        let operands = self.release_operands(value, sum);
        for &operand in &operands {
            self.uses[operand] = self.uses[operand].wrapping_add(1);
        }
        // Each instruction that died had two operands.
        let dying = operands.len() / 2;

        let varying: Vec<&Term> = sum.terms.iter().filter(|term| self.varies(term)).collect();
        let products = varying.iter().filter(|term| term.factor.unsigned_abs() != 1).count();
        // The invariant terms and the constant count as one operand, as `licm` will move their sum
        // out. If every varying term is subtracted, it is needed even when it is 0: `0 - x - y`.
        let has_rest = sum.constant != 0
            || varying.len() < sum.terms.len()
            || varying.iter().all(|term| term.factor == -1);
        let additions = (varying.len() + usize::from(has_rest)).saturating_sub(1);
        dying as i64 - (additions + products) as i64
    }

    fn varies(&self, term: &Term) -> bool {
        self.depths[term.value] >= self.depth
    }

    /// Lowers the use counts of the operands of `value`. A sum whose count reaches 0 is treated in
    /// the same way, unless it is a term of `kept`. Gives every operand whose count was lowered.
    fn release_operands(&mut self, value: Value, kept: &Sum) -> Vec<Value> {
        let (mut operands, mut dying) = (Vec::new(), vec![value]);
        while operands.len() < 2 * MAX_DYING
            && let Some(dead) = dying.pop()
            && let Op::Binary(_, _, a, b) = self.function.ops[dead]
        {
            for operand in [a, b] {
                self.uses[operand] = self.uses[operand].wrapping_sub(1);
                operands.push(operand);
                if self.uses[operand] == 0 && self.sums[operand].is_some() && !kept.has(operand) {
                    dying.push(operand);
                }
            }
        }
        operands
    }

    /// Writes a sum: first the terms that the loop does not change, and then the others.
    fn build(&mut self, origin: Value, ty: Type, sum: &Sum) -> Value {
        let (mut varying, mut terms): (Vec<Term>, Vec<Term>) =
            sum.terms.iter().partition(|term| self.varies(term));
        let constant = Term { value: edit::integer(self.function, ty, sum.constant), factor: 1 };
        // To start with a term that is subtracted would take a 0 to subtract it from.
        if terms.is_empty()
            && let Some(first) = varying.iter().position(|term| term.factor != -1)
        {
            // `x + 5`: nothing is invariant, so the constant goes last.
            terms.push(varying.remove(first));
            if sum.constant != 0 {
                varying.push(constant);
            }
        } else if terms.is_empty() || terms[0].factor == -1 {
            // `5 - n + x`, or `0 - x`.
            terms.insert(0, constant);
        } else if sum.constant != 0 {
            // `n + 5 + x`, of which `licm` moves `n + 5`.
            terms.push(constant);
        }
        terms.extend(varying);

        let mut total = self.multiple(origin, ty, terms[0]);
        for &term in &terms[1..] {
            let op = if term.factor == -1 { BinOp::Sub } else { BinOp::Add };
            let multiple = self.multiple(origin, ty, term);
            total = self.emit(origin, Op::Binary(op, ty, total, multiple));
        }
        total
    }

    /// Writes `factor × value`. For 1 or -1 this is the value itself, which the caller subtracts.
    fn multiple(&mut self, origin: Value, ty: Type, term: Term) -> Value {
        if term.factor.unsigned_abs() == 1 {
            return term.value;
        }
        let factor = edit::integer(self.function, ty, term.factor);
        self.emit(origin, Op::Binary(BinOp::Mul, ty, term.value, factor))
    }

    fn emit(&mut self, origin: Value, op: Op) -> Value {
        let value = edit::add_like(self.function, op, origin);
        self.function.each_operand(value, |operand| {
            self.uses[operand] = self.uses[operand].wrapping_add(1);
            self.depths[value] = self.depths[value].max(self.depths[operand]);
        });
        self.insts.push(value);
        value
    }
}
