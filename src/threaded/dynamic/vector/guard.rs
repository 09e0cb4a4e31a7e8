//! The tests before a vector loop: that it has enough turns, that every element is inside its
//! array, and that no turn reads or writes what a turn just before it writes.
//!
//! A pointer that moves by the same step on each turn is inside its array on all turns, if it is
//! on the first and the last. The tests compute in 64 bits, where no int wraps.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::{Access, Exit, VectorPlan};
use super::{LANES, TURNS_AT_ONCE};
use crate::analysis::Growth;
use crate::ir::{Op, Relation, Value};
use crate::optimize::may_alias;
use crate::threaded::dynamic::memory::Pointer;
use crate::threaded::dynamic::translate::{Translated, Translator};

/// What is known once the tests have passed.
pub struct Guarded {
    /// How many turns the vector loop makes. It is a multiple of [`TURNS_AT_ONCE`].
    pub turns: clif::Value,
    pub paths: Paths,
}

pub type Paths = FxHashMap<Value, Path>;

/// The addresses that a pointer has on the first turn and the last, and its step in bytes.
#[derive(Clone, Copy)]
pub struct Path {
    pub first: clif::Value,
    last: clif::Value,
    pub step: clif::Value,
}

/// The induction variables, and the invariant values that they are made of, on one turn.
type Turn = FxHashMap<Value, Translated>;

struct GuardWriter<'a, 'b> {
    t: &'a mut Translator<'b>,
    plan: &'a VectorPlan<'a>,
    /// Where to go if a test fails.
    plain: clif::Block,
}

/// Writes the tests. If one fails, control goes to `plain`.
pub fn test(t: &mut Translator, plan: &VectorPlan, plain: clif::Block) -> Guarded {
    let mut guard = GuardWriter { t, plan, plain };
    let [zero, one] = [0, 1].map(|turn| guard.t.wide(turn));
    let first = guard.turn(zero);
    let turns = guard.count_turns(&first);
    let steps = guard.t.b.ins().iadd_imm_s(turns, -1);
    let (second, last) = (guard.turn(one), guard.turn(steps));
    guard.test_wrapping([&first, &second, &last], steps);
    let mut paths = FxHashMap::default();
    for access in &plan.accesses {
        let test_range = || guard.test_range(access, [&first, &second, &last]);
        paths.entry(access.pointer).or_insert_with(test_range);
    }
    guard.test_overlaps(&paths);
    Guarded { turns, paths }
}

impl GuardWriter<'_, '_> {
    fn fail_if(&mut self, relation: IntCC, a: clif::Value, b: clif::Value) {
        let (fails, next) = (self.t.b.ins().icmp(relation, a, b), self.t.b.create_block());
        self.t.b.ins().brif(fails, self.plain, &[], next, &[]);
        self.t.b.seal_block(next);
        self.t.b.switch_to_block(next);
    }

    /// Translates the loop's induction variables once more, for the turn with this number.
    /// Cranelift drops those that nothing uses.
    fn turn(&mut self, number: clif::Value) -> Turn {
        let (inductions, function) = (&self.plan.inductions, self.t.function);
        let header_params: Vec<_> =
            inductions.counters.iter().map(|it| self.t.values[it.phi]).collect();
        for counter in &inductions.counters {
            self.t.values[counter.phi] =
                Some(Translated::Number(self.t.counter_at(counter, number)));
        }
        let mut turn = Turn::default();
        for value in self.plan.a_loop.insts(function) {
            if inductions.step(value).is_some() {
                self.t.instruction(value);
                turn.insert(value, self.t.operand(value));
            }
        }
        for (counter, param) in inductions.counters.iter().zip(header_params) {
            self.t.values[counter.phi] = param;
        }
        turn
    }

    /// An int on a turn, in 64 bits.
    fn int_on(&mut self, turn: &Turn, value: Value) -> clif::Value {
        let int = match turn.get(&value) {
            Some(&Translated::Number(int)) => int,
            _ => self.t.number(value),
        };
        self.t.b.ins().sextend(types::I64, int)
    }

    fn pointer(&mut self, turn: &Turn, value: Value) -> Pointer {
        match turn.get(&value) {
            Some(&Translated::Pointer(pointer)) => pointer,
            _ => self.t.pointer(value),
        }
    }

    /// The turns on which the loop is sure not to be left, rounded down to whole vectors.
    fn count_turns(&mut self, first: &Turn) -> clif::Value {
        let mut least = None;
        for &Exit { counter, step, relation, bound } in &self.plan.exits {
            let (start, bound) = (self.int_on(first, counter), self.int_on(first, bound));
            let (b, size) = (&mut self.t.b, i64::from(step).abs());
            let distance =
                if step > 0 { b.ins().isub(bound, start) } else { b.ins().isub(start, bound) };
            // The counter reaches `distance` numbers, or one more with `<=`. Divide, rounding up.
            let is_inclusive = matches!(relation, Relation::Le | Relation::Ge);
            let rounded = b.ins().iadd_imm_s(distance, i64::from(is_inclusive) + size - 1);
            let turns = b.ins().sdiv_imm_s(rounded, size);
            least = Some(least.map_or(turns, |least| b.ins().smin(least, turns)));
        }
        let turns = least.expect("a loop with no exit has no plan");
        let at_once = self.t.wide(TURNS_AT_ONCE);
        self.fail_if(IntCC::SignedLessThan, turns, at_once);
        self.t.b.ins().band_imm_s(turns, -TURNS_AT_ONCE)
    }

    /// Tests that no subscript wraps: the last is the first plus all the steps.
    fn test_wrapping(&mut self, [first, second, last]: [&Turn; 3], steps: clif::Value) {
        let (plan, function) = (self.plan, self.t.function);
        // A counter stays below its bound.
        let mut is_tested: FxHashSet<Value> = plan.exits.iter().map(|exit| exit.counter).collect();
        for value in plan.a_loop.insts(function) {
            let Op::Element { index, .. } = function.ops[value] else { continue };
            let Some(step) = plan.inductions.step(index) else { continue };
            if step == Growth::NONE || !is_tested.insert(index) {
                continue;
            }
            let (start, end) = (self.int_on(first, index), self.int_on(last, index));
            let step = match step {
                Growth::Known(step) => self.t.wide(step),
                Growth::Unknown => {
                    let next = self.int_on(second, index);
                    self.t.b.ins().isub(next, start)
                }
            };
            let growth = self.t.b.ins().imul(step, steps);
            let expected = self.t.b.ins().iadd(start, growth);
            self.fail_if(IntCC::NotEqual, expected, end);
        }
    }

    fn test_range(&mut self, access: &Access, turns: [&Turn; 3]) -> Path {
        let [first, second, last] = turns.map(|turn| self.pointer(turn, access.pointer));
        let ends = if access.step == Growth::NONE { &[first][..] } else { &[first, last] };
        for &end in ends {
            let (offset, length) = (self.t.offset(end), self.t.length(end));
            self.fail_if(IntCC::UnsignedGreaterThanOrEqual, offset, length);
        }
        let [first, second, last] = [first, second, last].map(|pointer| {
            let offset = self.t.offset(pointer);
            self.t.element_address(pointer, offset)
        });
        let step = match access.step {
            Growth::Known(step) => self.t.wide(4 * i64::from(step)),
            Growth::Unknown => self.t.b.ins().isub(second, first),
        };
        Path { first, last, step }
    }

    fn test_overlaps(&mut self, paths: &Paths) {
        let (accesses, function) = (&self.plan.accesses, self.t.function);
        let mut is_tested = FxHashSet::default();
        for (index, later) in accesses.iter().enumerate() {
            for earlier in &accesses[..index] {
                let pair = (earlier.pointer, later.pointer);
                if !earlier.is_store && !later.is_store
                    || pair.0 == pair.1
                    || !may_alias(function, pair.0, pair.1)
                    || !is_tested.insert(pair)
                {
                    continue;
                }
                let (a, b) = (paths[&pair.0], paths[&pair.1]);
                match earlier.step {
                    Growth::Known(step) if step != 0 && earlier.step == later.step => {
                        self.test_distance(a, b, step);
                    }
                    _ => self.test_apart(a, b),
                }
            }
        }
    }

    /// Two pointers that move together. A vector makes the earlier access for all its turns
    /// before the later one. That is wrong only if the later is ahead by less than a vector.
    fn test_distance(&mut self, earlier: Path, later: Path, step: i32) {
        let b = &mut self.t.b;
        let (front, back) = if step > 0 { (later, earlier) } else { (earlier, later) };
        let ahead = b.ins().isub(front.first, back.first);
        let ahead_by_more = b.ins().iadd_imm_s(ahead, -1);
        let reach = b.ins().iconst(types::I64, 4 * i64::from(step).abs() * (LANES - 1));
        self.fail_if(IntCC::UnsignedLessThan, ahead_by_more, reach);
    }

    /// Any other two must cover no common memory at all.
    fn test_apart(&mut self, a: Path, b: Path) {
        let builder = &mut self.t.b;
        let [low_a, low_b] = [a, b].map(|path| builder.ins().umin(path.first, path.last));
        let [high_a, high_b] = [a, b].map(|path| builder.ins().umax(path.first, path.last));
        let (low, high) = (builder.ins().umax(low_a, low_b), builder.ins().umin(high_a, high_b));
        self.fail_if(IntCC::UnsignedLessThanOrEqual, low, high);
    }
}
