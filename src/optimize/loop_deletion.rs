//! Loop deletion, with final value replacement: removes a loop that is sure to end and does nothing
//! but count. What it would have counted up to is computed from the number of turns.
//!
//! ```c
//! int f(int n) { int i = 0, s = 0; do { s = s + 7; i = i + 1; } while (i < n); return s; }
//! ```
//! ```text
//! before                              │ after
//! entry:                              │ entry:
//!   %0 = load n                       │   %0 = load n
//!   jump do.body.1                    │   %1 = gt %0, 1
//! do.body.1:                          │   %2 = select %1, %0, 1
//!   %1 = phi entry: 0, do.body.1: %3  │   %3 = mul %2, 7
//!   %2 = phi entry: 0, do.body.1: %4  │   return %3
//!   %3 = add %1, 7                    │
//!   %4 = add %2, 1                    │
//!   %5 = lt %4, %0                    │
//!   branch %5, do.body.1, do.end.2    │
//! do.end.2:                           │
//!   return %3                         │
//! ```

use super::context::Context;
use super::edit::{self, Replacements};
use super::{preheaders, simplify};
use crate::analysis::{Counter, Homes, Inductions, Loop, Loops};
use crate::ir::{BinOp, Block, Function, Op, Relation, Terminator, Type, Value};

/// A loop becomes innermost when those within it are gone.
const ROUNDS: usize = 3;

pub fn run(function: &mut Function, context: &Context) {
    for _ in 0..ROUNDS {
        let loops = preheaders::add(function);
        let only_computes = |a_loop: &&Loop| {
            a_loop.is_innermost && a_loop.insts(function).all(|value| function.is_removable(value))
        };
        let candidates: Vec<&Loop> = loops.all.iter().filter(only_computes).collect();
        if candidates.is_empty() {
            return;
        }
        let homes = Homes::new(function);
        let escaping = escaping_values(function, &loops, &homes);
        let mut replacements = Replacements::default();
        let mut changed = false;
        for a_loop in candidates {
            if let Some(inductions) = Inductions::new(function, &loops, &homes, a_loop)
                && let Some(idle) = Idle::new(function, &loops, a_loop, &inductions, &escaping)
            {
                idle.delete(function, &inductions, &mut replacements);
                changed = true;
            }
        }
        if !changed {
            return;
        }
        replacements.apply(function);
        simplify::run(function, context);
    }
}

/// The values that are used outside their innermost loop.
fn escaping_values(function: &Function, loops: &Loops, homes: &Homes) -> Vec<Value> {
    let mut escaping = Vec::new();
    for &block in loops.cfg.order() {
        function.each_use_in(block, |value| {
            let a_loop = homes[value].and_then(|home| loops.around(home));
            if a_loop.is_some_and(|a_loop| !loops.contains(a_loop, block)) {
                escaping.push(value);
            }
        });
    }
    escaping.sort_unstable();
    escaping.dedup();
    escaping
}

/// A loop that repeats while `counter.next relation bound`, and then goes to `exit`.
struct Idle {
    counter: Counter,
    relation: Relation,
    bound: Value,
    exit: Block,
    /// The counters whose last values are used after it.
    results: Vec<Counter>,
}

impl Idle {
    fn new(
        function: &Function,
        loops: &Loops,
        a_loop: &Loop,
        inductions: &Inductions,
        escaping: &[Value],
    ) -> Option<Idle> {
        let latch = inductions.latch;
        let exit = function.terminator(latch).successors().find(|&to| to != a_loop.header)?;
        let repeats_while = |ty| function.relation_on_edge(latch, a_loop.header, ty);
        let (next, relation, bound) = repeats_while(Type::Int).or(repeats_while(Type::Cell))?;
        let counter_of = |next| inductions.counters.iter().find(|it| it.next == next).copied();
        let counter = counter_of(next)?;
        let is_sure_to_end = matches!(
            (relation, function.as_integer(counter.step)?),
            (Relation::Lt, 1) | (Relation::Gt, -1) | (Relation::Ne, 1 | -1)
        );
        if !is_sure_to_end || !inductions.is_invariant(bound) || loops.contains(a_loop, exit) {
            return None;
        }
        let mut results = Vec::new();
        for &value in escaping.iter().filter(|&&value| !inductions.is_invariant(value)) {
            results.push(counter_of(value).filter(|result| result.ty == counter.ty)?);
        }

        // Another way out is harmless only if it cannot be told from this one.
        for (from, to) in loops.exits(function, a_loop).filter(|&(from, _)| from != latch) {
            let is_alike = |phi| function.incoming(phi, from) == function.incoming(phi, latch);
            let is_same_way = to == exit && function.phis(exit).all(|(_, phi)| is_alike(phi));
            if !results.is_empty() || !is_same_way {
                return None;
            }
        }
        Some(Idle { counter, relation, bound, exit, results })
    }

    fn delete(
        &self,
        function: &mut Function,
        inductions: &Inductions,
        replacements: &mut Replacements,
    ) {
        let (Counter { ty, start, step, next, .. }, preheader) =
            (self.counter, inductions.preheader);
        let (one, span) = (edit::integer(function, ty, 1), function.span_of(next));
        let mut emit = |op| edit::append(function, preheader, op, span);
        // The test is at the end, so there is one turn even if it fails at once.
        let first = emit(Op::Binary(BinOp::Add, ty, start, step));
        let repeats = emit(Op::Compare(self.relation, ty, first, self.bound));
        let distance = emit(Op::Binary(BinOp::Sub, ty, self.bound, start));
        // To multiply by a step of 1 or -1 is to divide by it.
        let turns = emit(Op::Binary(BinOp::Mul, ty, distance, step));
        let turns = emit(Op::Select(ty, repeats, turns, one));
        for result in &self.results {
            let growth = emit(Op::Binary(BinOp::Mul, ty, turns, result.step));
            replacements
                .insert(result.next, emit(Op::Binary(BinOp::Add, ty, result.start, growth)));
        }
        function.blocks[preheader].terminator = Terminator::Jump(self.exit);
        edit::rename_predecessor(function, self.exit, inductions.latch, preheader);
    }
}
