//! Rewrites a sum of multiples in fewer instructions: like terms are collected, and those
//! that do not change in the loop are added first, so that they can be hoisted.
//!
//! Wrapping arithmetic is a ring, so any order gives the same result.

use cranelift_entity::SecondaryMap;

use super::edit::{self, Replacements};
use super::{Context, dead};
use crate::analysis::Loops;
use crate::ir::{BinOp, Function, Op, Type, Value};

const MAX_TERMS: usize = 6;

/// `constant + Σ factor × value`, with the values in the order first met.
#[derive(Clone, Default)]
struct Sum {
    terms: Vec<(Value, i64)>,
    constant: i64,
}

pub fn run(function: &mut Function, _: &Context) {
    let loops = Loops::new(function);
    let mut pass = Pass {
        uses: edit::use_counts(function),
        depths: SecondaryMap::new(),
        sums: SecondaryMap::new(),
        insts: Vec::new(),
        function,
    };
    let mut replacements = Replacements::default();
    for &block in loops.cfg.order() {
        let depth = loops.depth(block);
        for value in pass.function.insts(block).to_vec() {
            pass.depths[value] = depth;
            pass.function.map_operands(value, |operand| replacements.get(operand));
            match pass.improve(value, depth) {
                Some(better) => replacements.insert(value, better),
                None => pass.insts.push(value),
            }
        }
        pass.function.set_insts(block, &pass.insts);
        pass.insts.clear();
        // Looking through a sum from another block would keep its terms alive beside it.
        pass.function.insts(block).iter().for_each(|&value| pass.sums[value] = None);
    }
    replacements.apply(function);
    dead::run(function);
}

struct Pass<'a> {
    function: &'a mut Function,
    uses: SecondaryMap<Value, u32>,
    /// The number of loops around each value, once it is hoisted.
    depths: SecondaryMap<Value, u32>,
    sums: SecondaryMap<Value, Option<Sum>>,
    insts: Vec<Value>,
}

impl Pass<'_> {
    fn improve(&mut self, value: Value, depth: u32) -> Option<Value> {
        let Op::Binary(op, ty @ (Type::Int | Type::Cell), a, b) = self.function.ops[value] else {
            return None;
        };
        let parts = match (op, self.function.as_integer(b)) {
            (BinOp::Add, _) => [(a, 1), (b, 1)],
            (BinOp::Sub, _) => [(a, 1), (b, -1)],
            (BinOp::Mul, Some(factor)) => [(a, factor), (b, 0)],
            _ => return None,
        };
        // A part with other users is better left whole, unless that hides a cancellation.
        let (deep, shallow) = (self.combine(ty, parts, true), self.combine(ty, parts, false));
        let gain = |pass: &mut Self, sum: &Sum| {
            pass.freed(value, sum, depth) as i64 - pass.cost(sum, depth) as i64
        };
        let (deep_gain, shallow_gain) = (gain(self, &deep), gain(self, &shallow));
        let (best, gain) =
            if deep_gain > shallow_gain { (&deep, deep_gain) } else { (&shallow, shallow_gain) };
        let better = (gain > 0).then(|| self.build(value, ty, best, depth));
        if let Some(better) = better {
            self.uses[better] += std::mem::take(&mut self.uses[value]);
            self.release(value, &mut |_| false);
        }
        let named = better.unwrap_or(value);
        if deep.terms.len() <= MAX_TERMS
            && deep.terms.iter().all(|term| term.0 != named)
            && self.insts.last() == better.as_ref().or(self.insts.last())
        {
            self.sums[named] = Some(deep);
        }
        better
    }

    fn combine(&self, ty: Type, parts: [(Value, i64); 2], through_shared: bool) -> Sum {
        let wrap = |number: i64| if ty == Type::Int { i64::from(number as i32) } else { number };
        let mut sum = Sum::default();
        for (part, by) in parts {
            let inner = self.sums[part].clone().filter(|_| through_shared || self.uses[part] == 1);
            let inner = inner.unwrap_or_else(|| match self.function.as_integer(part) {
                Some(constant) => Sum { terms: Vec::new(), constant },
                None => Sum { terms: vec![(part, 1)], constant: 0 },
            });
            sum.constant = wrap(sum.constant.wrapping_add(inner.constant.wrapping_mul(by)));
            for (value, factor) in inner.terms {
                match sum.terms.iter_mut().find(|term| term.0 == value) {
                    Some(term) => term.1 = wrap(term.1.wrapping_add(factor.wrapping_mul(by))),
                    None => sum.terms.push((value, wrap(factor.wrapping_mul(by)))),
                }
            }
        }
        sum.terms.retain(|term| term.1 != 0);
        sum
    }

    /// The instructions that [`build`](Self::build) would leave in the loop.
    fn cost(&self, sum: &Sum, depth: u32) -> usize {
        let varying: Vec<i64> = sum
            .terms
            .iter()
            .filter(|term| self.depths[term.0] >= depth)
            .map(|term| term.1)
            .collect();
        let has_rest = sum.constant != 0
            || varying.len() < sum.terms.len()
            || !varying.iter().any(|&factor| factor != -1);
        let products = varying.iter().filter(|factor| factor.unsigned_abs() != 1).count();
        (varying.len() + products + usize::from(has_rest)).saturating_sub(1)
    }

    /// The instructions in the loop that would die if `value` were computed from these terms.
    fn freed(&mut self, value: Value, sum: &Sum, depth: u32) -> usize {
        let dropped =
            self.release(value, &mut |operand| sum.terms.iter().any(|term| term.0 == operand));
        dropped.iter().for_each(|&operand| self.uses[operand] += 1);
        dropped.len() / 2 * usize::from(self.depths[value] >= depth)
    }

    /// Takes away the uses that `value` makes, and those of the sums that this leaves
    /// unused, stopping at what `is_kept`. Lists them: two for each dead instruction.
    fn release(&mut self, value: Value, is_kept: &mut impl FnMut(Value) -> bool) -> Vec<Value> {
        const MAX_STEPS: usize = 64;
        let (mut dropped, mut work) = (Vec::new(), vec![value]);
        while let Some(Op::Binary(_, _, a, b)) =
            work.pop().map(|dead| self.function.ops[dead]).filter(|_| dropped.len() < MAX_STEPS)
        {
            for operand in [a, b] {
                self.uses[operand] = self.uses[operand].wrapping_sub(1);
                dropped.push(operand);
                if self.uses[operand] == 0 && self.sums[operand].is_some() && !is_kept(operand) {
                    work.push(operand);
                }
            }
        }
        dropped
    }

    fn build(&mut self, origin: Value, ty: Type, sum: &Sum, depth: u32) -> Value {
        let (fixed, mut varying): (Vec<_>, Vec<_>) =
            sum.terms.iter().partition(|term| self.depths[term.0] < depth);
        let constant = (sum.constant != 0 || sum.terms.is_empty())
            .then(|| (edit::integer(self.function, ty, sum.constant), 1));
        // With nothing to start from, a term to subtract must wait for one to add.
        let first = varying
            .iter()
            .position(|term: &(Value, i64)| term.1 != -1)
            .filter(|_| fixed.is_empty());
        varying[..first.map_or(0, |first| first + 1)].rotate_right(usize::from(first.is_some()));
        let (early, late) = if first.is_some() { (None, constant) } else { (constant, None) };
        let mut total = None;
        for (value, factor) in fixed.into_iter().chain(early).chain(varying).chain(late) {
            let mut term = value;
            if factor.unsigned_abs() != 1 {
                let factor = edit::integer(self.function, ty, factor);
                term = self.emit(origin, Op::Binary(BinOp::Mul, ty, value, factor));
            }
            let op = if factor == -1 { BinOp::Sub } else { BinOp::Add };
            let so_far =
                total.or_else(|| (factor == -1).then(|| edit::integer(self.function, ty, 0)));
            total = Some(
                so_far.map_or(term, |so_far| self.emit(origin, Op::Binary(op, ty, so_far, term))),
            );
        }
        total.unwrap_or(origin)
    }

    fn emit(&mut self, origin: Value, mut op: Op) -> Value {
        let value = edit::add_like(self.function, op, origin);
        op.each_operand_mut(|&mut operand| {
            self.uses[operand] = self.uses[operand].wrapping_add(1);
            self.depths[value] = self.depths[value].max(self.depths[operand]);
        });
        self.insts.push(value);
        value
    }
}
