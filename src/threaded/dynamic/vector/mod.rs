//! Loop vectorisation: an innermost counted loop makes eight turns at a time, with no checks.
//!
//! ```text
//!                                  if (there are 8 turns, all in range, with no overlap)
//! do {                               for (; 8 turns are left; j += 8)
//!   c[j] = c[j] + x * b[j];   →        c[j..j+8] += x * b[j..j+8];
//! } while (++j < n);               do { c[j] = c[j] + x * b[j]; } while (++j < n);
//! ```
//!
//! The plain loop stays. It makes the last turns, so every value that leaves the loop comes from
//! it; and it makes all of them if a test fails, so it faults where it always would have.
//! `plan` says whether a loop qualifies, `guard` writes the tests, and `body` the turns.

mod body;
mod guard;
mod plan;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, types};
use rustc_hash::FxHashMap;

pub use body::{constant, shuffle};
pub use plan::VectorPlan;

use super::translate::{IN_BOUNDS, Translator};
use crate::analysis::{Counter, Growth};
use crate::ir::{Op, Place, Value};
use guard::Guarded;
use plan::{Combine, Reduction};

/// Cranelift's vectors have 128 bits. The body is written twice, to test for the end less often.
const LANES: i64 = 4;
const TURNS_AT_ONCE: i64 = 2 * LANES;

/// The vector of each counter, reduction and invariant load.
type Vectors = FxHashMap<Value, clif::Value>;

impl Translator<'_> {
    /// Ends a preheader: runs the vector loop if it can, and then jumps to the plain one.
    pub fn vector_loop(&mut self, plan: &VectorPlan, header: clif::Block) {
        let starts = self.phi_arguments(plan.a_loop.header);
        let plain = self.b.create_block();
        let guarded = guard::test(self, plan, plain);
        let mut vectors = self.first_vectors(plan, &guarded);
        self.vector_turns(plan, &guarded, &mut vectors);

        let mut after = FxHashMap::default();
        for counter in &plan.inductions.counters {
            after.insert(counter.phi, self.counter_at(counter, guarded.turns));
        }
        for reduction in &plan.reductions {
            let result = self.combine_lanes(reduction.combine, vectors[&reduction.before]);
            if let Op::Load(_, Place::Element(pointer)) = self.function.ops[reduction.before] {
                self.b.ins().store(IN_BOUNDS, result, guarded.paths[&pointer].first, 0);
            }
            after.insert(reduction.before, result);
        }
        let phis = self.function.phis(plan.a_loop.header);
        let arguments: Vec<BlockArg> = phis.map(|(value, _)| after[&value].into()).collect();
        self.b.ins().jump(header, &arguments);

        self.b.seal_block(plain);
        self.b.switch_to_block(plain);
        self.b.ins().jump(header, &starts);
    }

    /// A counter after a number of turns, which has 64 bits.
    fn counter_at(&mut self, counter: &Counter, turns: clif::Value) -> clif::Value {
        let (start, step) = (self.number(counter.start), self.number(counter.step));
        let turns = self.b.ins().ireduce(types::I32, turns);
        let growth = self.b.ins().imul(step, turns);
        self.b.ins().iadd(start, growth)
    }

    /// Loads the elements that are the same on every turn, and starts the reductions.
    fn first_vectors(&mut self, plan: &VectorPlan, guarded: &Guarded) -> Vectors {
        let (function, mut vectors) = (self.function, Vectors::default());
        let reduction = |value| plan.reductions.iter().find(|it| it.before == value);
        for value in plan.a_loop.insts(function) {
            let start = match function.ops[value] {
                Op::Load(_, Place::Element(pointer))
                    if plan.inductions.step(pointer) == Some(Growth::NONE) =>
                {
                    self.b.ins().load(types::I32, IN_BOUNDS, guarded.paths[&pointer].first, 0)
                }
                Op::Phi(_, phi) if reduction(value).is_some() => {
                    self.number(function.incoming(phi, self.block).expect("the IR was verified"))
                }
                _ => continue,
            };
            // A sum must count its start once, so the other lanes begin at 0.
            let vector = match reduction(value) {
                Some(Reduction { combine: Combine::Sum, .. }) => {
                    self.b.ins().scalar_to_vector(types::I32X4, start)
                }
                _ => self.b.ins().splat(types::I32X4, start),
            };
            vectors.insert(value, vector);
        }
        vectors
    }

    /// Writes the loop itself, and leaves the last version of each reduction in `vectors`.
    fn vector_turns(&mut self, plan: &VectorPlan, guarded: &Guarded, vectors: &mut Vectors) {
        let counters = plan.counters_in_lanes();
        for counter in &counters {
            vectors.insert(counter.phi, self.first_lanes(counter));
        }

        // All that changes from turn to turn is a parameter of the loop's one block.
        let mut carried: Vec<Value> = counters.iter().map(|counter| counter.phi).collect();
        carried.extend(plan.reductions.iter().map(|reduction| reduction.before));
        let arguments = |turn: clif::Value, vectors: &Vectors| {
            let mut all = vec![BlockArg::Value(turn)];
            all.extend(carried.iter().map(|value| BlockArg::Value(vectors[value])));
            all
        };
        let (head, done) = (self.b.create_block(), self.b.create_block());
        let zero = self.wide(0);
        self.b.ins().jump(head, &arguments(zero, vectors));
        self.b.switch_to_block(head);
        let turn = self.b.append_block_param(head, types::I64);
        for &value in &carried {
            vectors.insert(value, self.b.append_block_param(head, types::I32X4));
        }

        let mut addresses = guarded.paths.clone();
        for path in addresses.values_mut() {
            let distance = self.b.ins().imul(turn, path.step);
            path.first = self.b.ins().iadd(path.first, distance);
        }
        for _ in 0..TURNS_AT_ONCE / LANES {
            body::write(self, plan, &addresses, vectors);
            for path in addresses.values_mut() {
                let distance = self.b.ins().imul_imm_s(path.step, LANES);
                path.first = self.b.ins().iadd(path.first, distance);
            }
            for counter in &counters {
                let step = self.number(counter.step);
                let distance = self.b.ins().imul_imm_s(step, LANES);
                let distances = self.b.ins().splat(types::I32X4, distance);
                vectors.insert(counter.phi, self.b.ins().iadd(vectors[&counter.phi], distances));
            }
        }
        let next = self.b.ins().iadd_imm_s(turn, TURNS_AT_ONCE);
        let goes_on = self.b.ins().icmp(IntCC::SignedLessThan, next, guarded.turns);
        self.b.ins().brif(goes_on, head, &arguments(next, vectors), done, &[]);
        self.b.seal_block(head);
        self.b.seal_block(done);
        self.b.switch_to_block(done);
    }

    /// A counter on the first four turns.
    fn first_lanes(&mut self, counter: &Counter) -> clif::Value {
        let [start, step] = [counter.start, counter.step].map(|value| {
            let int = self.number(value);
            self.b.ins().splat(types::I32X4, int)
        });
        let turns = constant(self, [0, 1, 2, 3]);
        let growth = self.b.ins().imul(step, turns);
        self.b.ins().iadd(start, growth)
    }

    fn combine_lanes(&mut self, combine: Combine, mut vector: clif::Value) -> clif::Value {
        // Each half meets the other, and then each lane its neighbour.
        for lanes in [[2, 3, 0, 1], [1, 0, 3, 2]] {
            let other = shuffle(self, [vector; 2], lanes);
            vector = match combine {
                Combine::Sum => self.b.ins().iadd(vector, other),
                Combine::Minimum => self.b.ins().smin(vector, other),
                Combine::Maximum => self.b.ins().smax(vector, other),
            };
        }
        self.b.ins().extractlane(vector, 0)
    }
}
