//! The body of a vector loop: each instruction once, for four turns side by side.
//!
//! There are no branches. Each block has a *mask* of the lanes that would reach it, and a phi or
//! a store takes only those lanes (if-conversion). All vectors are kept as four ints, floats too.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, Endianness, InstBuilder, MemFlagsData, types};
use rustc_hash::FxHashMap;

use super::guard::{Path, Paths};
use super::plan::VectorPlan;
use super::{LANES, Vectors};
use crate::analysis::Growth;
use crate::ir::{BinOp, Block, Op, Place, Terminator, Type, UnOp, Value};
use crate::threaded::dynamic::translate::{IN_BOUNDS, Translator};

/// The same bits as a vector of another type.
fn as_type(t: &mut Translator, vector: clif::Value, ty: clif::Type) -> clif::Value {
    t.b.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), vector)
}

/// A vector of four ints.
pub fn constant(t: &mut Translator, lanes: [i32; 4]) -> clif::Value {
    let bytes = t.b.func.dfg.constants.insert(lanes.map(i32::to_le_bytes).as_flattened().into());
    t.b.ins().vconst(types::I32X4, bytes)
}

/// Picks four of the eight ints of two vectors.
pub fn shuffle(t: &mut Translator, vectors: [clif::Value; 2], lanes: [u8; 4]) -> clif::Value {
    let bytes = lanes.map(|lane| [0, 1, 2, 3].map(|byte| 4 * lane + byte));
    let picks = t.b.func.dfg.immediates.push(bytes.as_flattened().into());
    let [a, b] = vectors.map(|vector| as_type(t, vector, types::I8X16));
    let picked = t.b.ins().shuffle(a, b, picks);
    as_type(t, picked, types::I32X4)
}

#[derive(Clone, Copy)]
enum Lanes {
    Numbers(clif::Value),
    /// The result of a comparison: -1 where it holds, and else 0.
    Mask(clif::Value),
}

struct Body<'a, 'b> {
    t: &'a mut Translator<'b>,
    plan: &'a VectorPlan<'a>,
    /// The address that each pointer has in the first lane, and its step.
    addresses: &'a Paths,
    lanes: FxHashMap<Value, Lanes>,
    /// The lanes that take each edge and that reach this block; none stands for all.
    edges: FxHashMap<(Block, Block), Option<clif::Value>>,
    mask: Option<clif::Value>,
}

/// Writes four turns. `vectors` has what is known before them, and is given the reductions after
/// them.
pub fn write(t: &mut Translator, plan: &VectorPlan, addresses: &Paths, vectors: &mut Vectors) {
    let function = t.function;
    let lanes = vectors.iter().map(|(&value, &vector)| (value, Lanes::Numbers(vector))).collect();
    let mut body = Body { t, plan, addresses, lanes, edges: FxHashMap::default(), mask: None };
    for &block in &plan.a_loop.blocks {
        body.enter(block);
        for &value in function.insts(block) {
            match function.ops[value] {
                _ if vectors.contains_key(&value) || !plan.in_lanes.contains(&value) => {}
                Op::Store(Place::Element(pointer), stored) => body.store(pointer, stored, vectors),
                op => {
                    let result = body.compute(op, block);
                    body.lanes.insert(value, result);
                }
            }
        }
        body.leave(block);
    }
    for reduction in &plan.reductions {
        if let Op::Phi(..) = function.ops[reduction.before] {
            vectors.insert(reduction.before, body.numbers(reduction.after));
        }
    }
}

impl Body<'_, '_> {
    fn enter(&mut self, block: Block) {
        let loops = self.t.loops;
        self.mask = None;
        if !loops.dominators.dominates(block, self.plan.inductions.latch) {
            let edges =
                loops.cfg.predecessors(block).iter().map(|&from| self.edges[&(from, block)]);
            let masks: Option<Vec<clif::Value>> = edges.collect();
            self.mask =
                masks.and_then(|masks| masks.into_iter().reduce(|a, b| self.t.b.ins().bor(a, b)));
        }
    }

    fn leave(&mut self, block: Block) {
        let terminator = self.t.function.terminator(block);
        let mut masks = [self.mask; 2];
        // No lane leaves the loop, so a branch that could is as good as a jump.
        if let Terminator::Branch(test, ..) = terminator
            && terminator.successors().all(|to| self.t.loops.contains(self.plan.a_loop, to))
        {
            let holds = self.mask_of(test);
            let fails = self.t.b.ins().bnot(holds);
            masks = [holds, fails]
                .map(|arm| Some(self.mask.map_or(arm, |mask| self.t.b.ins().band(mask, arm))));
        }
        for (to, mask) in terminator.successors().zip(masks) {
            self.edges.insert((block, to), mask);
        }
    }

    fn compute(&mut self, op: Op, block: Block) -> Lanes {
        let function = self.t.function;
        Lanes::Numbers(match op {
            Op::Unary(op, operand) => {
                let a = self.typed(operand, op.types().0);
                let result = match op {
                    UnOp::IntToFloat => self.t.b.ins().fcvt_from_sint(types::F32X4, a),
                    UnOp::FloatToInt => self.t.b.ins().fcvt_to_sint_sat(types::I32X4, a),
                    _ => self.t.b.ins().fneg(a),
                };
                as_type(self.t, result, types::I32X4)
            }
            Op::Binary(op, ty, left, right) => {
                let a = self.typed(left, ty);
                let result = match (op, function.as_integer(right)) {
                    (BinOp::Div | BinOp::Rem, Some(by)) => {
                        self.t.divide_by_constant(op, a, by as u32, true)
                    }
                    (BinOp::Shl | BinOp::Shr, Some(by)) => self.t.shift_by(op, a, by as u32),
                    _ => {
                        let b = self.typed(right, ty);
                        self.t.apply(op, ty, a, b)
                    }
                };
                as_type(self.t, result, types::I32X4)
            }
            Op::Compare(relation, ty, left, right) => {
                let (a, b) = (self.typed(left, ty), self.typed(right, ty));
                return Lanes::Mask(self.t.compare(relation, ty, a, b));
            }
            Op::Select(_, test, yes, no) => {
                let (mask, yes, no) = (self.mask_of(test), self.numbers(yes), self.numbers(no));
                self.blend(Some(mask), yes, no)
            }
            Op::Phi(_, phi) => {
                let mut merged = self.numbers(function.phis[phi][0].1);
                for &(from, incoming) in &function.phis[phi][1..] {
                    let incoming = self.numbers(incoming);
                    merged = self.blend(self.edges[&(from, block)], incoming, merged);
                }
                merged
            }
            Op::Load(_, Place::Element(pointer)) => self.load(pointer),
            _ => unreachable!("the plan admits no {op:?}"),
        })
    }

    fn load(&mut self, pointer: Value) -> clif::Value {
        let Path { first: mut address, step, .. } = self.addresses[&pointer];
        let b = &mut self.t.b;
        match self.plan.inductions.step(pointer) {
            Some(Growth::Known(1)) => b.ins().load(types::I32X4, IN_BOUNDS, address, 0),
            Some(Growth::Known(-1)) => {
                let backwards = b.ins().load(types::I32X4, IN_BOUNDS, address, -12);
                shuffle(self.t, [backwards; 2], [3, 2, 1, 0])
            }
            _ => {
                let element = b.ins().load(types::I32, IN_BOUNDS, address, 0);
                let mut vector = b.ins().scalar_to_vector(types::I32X4, element);
                for lane in 1..LANES as u8 {
                    address = b.ins().iadd(address, step);
                    let element = b.ins().load(types::I32, IN_BOUNDS, address, 0);
                    vector = b.ins().insertlane(vector, element, lane);
                }
                vector
            }
        }
    }

    fn store(&mut self, pointer: Value, stored: Value, vectors: &mut Vectors) {
        let mut vector = self.numbers(stored);
        let load = Op::Load(Type::Int, Place::Element(pointer));
        // A reduction in memory stays in its vector until the loop ends.
        if let Some(sum) =
            self.plan.reductions.iter().find(|it| self.t.function.ops[it.before] == load)
        {
            vectors.insert(sum.before, self.blend(self.mask, vector, vectors[&sum.before]));
            return;
        }
        if self.mask.is_some() {
            // The other lanes get back what they had.
            let old = self.load(pointer);
            vector = self.blend(self.mask, vector, old);
        }
        let mut address = self.addresses[&pointer].first;
        if self.plan.inductions.step(pointer) == Some(Growth::Known(-1)) {
            vector = shuffle(self.t, [vector; 2], [3, 2, 1, 0]);
            address = self.t.b.ins().iadd_imm_s(address, -12);
        }
        self.t.b.ins().store(IN_BOUNDS, vector, address, 0);
    }

    fn blend(
        &mut self,
        mask: Option<clif::Value>,
        yes: clif::Value,
        no: clif::Value,
    ) -> clif::Value {
        mask.map_or(yes, |mask| self.t.b.ins().bitselect(mask, yes, no))
    }

    fn numbers(&mut self, value: Value) -> clif::Value {
        match self.lanes.get(&value) {
            Some(&Lanes::Numbers(vector)) => vector,
            Some(&Lanes::Mask(mask)) => self.t.b.ins().ineg(mask),
            None => {
                let invariant = self.t.number(value);
                let ty =
                    self.t.b.func.dfg.value_type(invariant).by(4).expect("it is an int or a float");
                let vector = self.t.b.ins().splat(ty, invariant);
                as_type(self.t, vector, types::I32X4)
            }
        }
    }

    fn typed(&mut self, value: Value, ty: Type) -> clif::Value {
        let vector = self.numbers(value);
        if ty == Type::Float { as_type(self.t, vector, types::F32X4) } else { vector }
    }

    fn mask_of(&mut self, test: Value) -> clif::Value {
        if let Some(&Lanes::Mask(mask)) = self.lanes.get(&test) {
            return mask;
        }
        let (numbers, zeros) = (self.numbers(test), constant(self.t, [0; 4]));
        self.t.b.ins().icmp(IntCC::NotEqual, numbers, zeros)
    }
}
