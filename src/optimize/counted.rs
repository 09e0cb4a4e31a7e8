//! Removes a loop that is sure to end and does nothing but count. What it would have
//! counted up to is computed from the number of turns.

use super::edit::{self, Replacements};
use super::{Context, preheaders, simplify};
use crate::analysis::{Homes, Loop, Loops};
use crate::ir::{BinOp, Block, Function, Op, Relation, Terminator, Type, Value};

/// A loop becomes innermost when those within it are gone.
const ROUNDS: usize = 3;

pub fn run(function: &mut Function, context: &Context) {
    for _ in 0..ROUNDS {
        let loops = preheaders::add(function);
        let is_quiet =
            |&value: &Value| !function.ops[value].has_effect() && !function.may_fault(value);
        let quiet = |each: &&Loop| {
            each.is_innermost
                && each.blocks.iter().all(|&block| function.insts(block).iter().all(is_quiet))
        };
        let quiet: Vec<&Loop> = loops.all.iter().filter(quiet).collect();
        if quiet.is_empty() {
            return;
        }
        let homes = Homes::new(function);
        let escaping = escaping_values(function, &loops, &homes);
        let mut replacements = Replacements::default();
        let mut changed = false;
        for each in quiet {
            let idle = Idle { loops: &loops, each, homes: &homes };
            let results: Vec<Value> =
                escaping.iter().copied().filter(|&value| !idle.is_invariant(value)).collect();
            changed |= idle.remove(function, &results, &mut replacements).is_some();
        }
        if !changed {
            return;
        }
        replacements.apply(function);
        simplify(function, context);
    }
}

/// The values that are used outside their innermost loop.
fn escaping_values(function: &Function, loops: &Loops, homes: &Homes) -> Vec<Value> {
    let mut escaping = Vec::new();
    for &block in loops.cfg.order() {
        let mut note = |value: Value| {
            let each = homes[value].and_then(|home| loops.around(home));
            escaping.extend(each.filter(|each| !loops.contains(each, block)).map(|_| value));
        };
        function.insts(block).iter().for_each(|&value| function.each_operand(value, &mut note));
        function.terminator(block).operand().into_iter().for_each(note);
    }
    escaping.sort_unstable();
    escaping.dedup();
    escaping
}

struct Idle<'a> {
    loops: &'a Loops,
    each: &'a Loop,
    homes: &'a Homes,
}

/// A value that is `start + step` on the first turn, and grows by `step` on each.
#[derive(Clone, Copy)]
struct Counter {
    ty: Type,
    start: Value,
    step: Value,
}

impl Idle<'_> {
    fn is_invariant(&self, value: Value) -> bool {
        self.homes[value].is_none_or(|home| !self.loops.contains(self.each, home))
    }

    fn remove(
        &self,
        function: &mut Function,
        results: &[Value],
        replacements: &mut Replacements,
    ) -> Option<()> {
        let &[preheader, latch] = self.loops.cfg.predecessors(self.each.header) else {
            return None;
        };
        let Terminator::Branch(test, yes, no) = function.terminator(latch) else { return None };
        let Op::Compare(by, _, next, bound) = function.ops[test] else { return None };
        let (by, exit) = if yes == self.each.header { (by, no) } else { (by.negated(), yes) };
        let counter = self.counter(function, next, latch).filter(|_| self.is_invariant(bound))?;
        let step = function.as_integer(counter.step)?;
        if !matches!((by, step), (Relation::Lt, 1) | (Relation::Gt, -1) | (Relation::Ne, 1 | -1)) {
            return None;
        }

        // Another way out is harmless only if it cannot be told from this one.
        let mut exits = self
            .each
            .blocks
            .iter()
            .flat_map(|&from| function.terminator(from).successors().map(move |to| (from, to)));
        let is_alike = |from| {
            function
                .phis(exit)
                .all(|(_, phi)| function.incoming(phi, from) == function.incoming(phi, latch))
        };
        let leaves_alike = |(from, to)| {
            self.loops.contains(self.each, to)
                || from == latch
                || results.is_empty() && to == exit && is_alike(from)
        };
        if self.loops.contains(self.each, exit) || !exits.all(leaves_alike) {
            return None;
        }
        drop(exits);
        let of_one_type = |&result| {
            self.counter(function, result, latch).filter(|result| result.ty == counter.ty)
        };
        let counters: Vec<Counter> = results.iter().map(of_one_type).collect::<Option<_>>()?;

        let Counter { ty, start, .. } = counter;
        let (one, span) = (edit::integer(function, ty, 1), function.span_of(test));
        let mut emit = |op| edit::append(function, preheader, op, span);
        let first = emit(Op::Binary(BinOp::Add, ty, start, counter.step));
        let repeats = emit(Op::Compare(by, ty, first, bound));
        let distance = emit(Op::Binary(BinOp::Sub, ty, bound, start));
        let turns = emit(Op::Binary(BinOp::Mul, ty, distance, counter.step));
        let turns = emit(Op::Select(ty, repeats, turns, one));
        for (&result, Counter { start, step, .. }) in results.iter().zip(counters) {
            let growth = emit(Op::Binary(BinOp::Mul, ty, turns, step));
            replacements.insert(result, emit(Op::Binary(BinOp::Add, ty, start, growth)));
        }
        function.blocks[preheader].terminator = Terminator::Jump(exit);
        edit::rename_predecessor(function, exit, latch, preheader);
        Some(())
    }

    fn counter(&self, function: &Function, next: Value, latch: Block) -> Option<Counter> {
        let Op::Binary(BinOp::Add, ty @ (Type::Int | Type::Cell), a, b) = function.ops[next] else {
            return None;
        };
        let (old, step) = if self.is_invariant(b) { (a, b) } else { (b, a) };
        let (_, phi) = function.phis(self.each.header).find(|phi| phi.0 == old)?;
        let start = function.incoming(phi, self.loops.preheader(self.each))?;
        (self.is_invariant(step) && function.incoming(phi, latch) == Some(next))
            .then_some(Counter { ty, start, step })
    }
}
