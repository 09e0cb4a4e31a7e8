//! Global value numbering (GVN): an instruction whose value is known already is replaced by that
//! value.
//!
//! ```c
//! int f(int a, int b) { return (a * b + 0) / (b * a); }
//! ```
//! ```text
//! before             │ after
//! entry:             │ entry:
//!   %0 = load a      │   %0 = load a
//!   %1 = load b      │   %1 = load b
//!   %2 = mul %0, %1  │   %2 = mul %0, %1
//!   %3 = add %2, 0   │   %3 = div %2, %2
//!   %4 = mul %1, %0  │   return %3
//!   %5 = div %3, %4  │
//!   return %5        │
//! ```
//!
//! A value is known if a dominator has made the same computation, if `algebra` can fold it, if an
//! earlier branch has decided the test, or if `known_loads` has what the memory holds.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::algebra::{self, Rewriter, Simpler};
use super::context::Context;
use super::edit::{self, Replacements};
use super::effects::Places;
use super::known_loads::{self, KnownLoads};
use crate::analysis::{Homes, Loops};
use crate::ir::{
    BinOp, Block, Const, Function, Op, Phi, Place, Relation, Terminator, Type, Value, Width,
};

/// Says whether the test of any branch became a constant, so that the branch can be removed.
pub fn run(function: &mut Function, context: &Context) -> bool {
    let loops = Loops::new(function);
    let size = edit::size(function, &function.layout);
    let mut walk = Walk {
        block: function.entry(),
        origin: None,
        table: FxHashMap::with_capacity_and_hasher(size, Default::default()),
        function,
        context,
        loops: &loops,
        replacements: Replacements::default(),
        insts: Vec::new(),
        known: KnownLoads::default(),
        homes: Homes::default(),
    };
    let mut at_ends = SecondaryMap::<Block, Option<KnownLoads>>::new();
    let mut decided = false;
    // In this order, a block comes after every block that dominates it.
    for &block in loops.dominators.preorder() {
        walk.block = block;
        walk.known = walk.known_at_start(&at_ends);
        for known_test in [Walk::branch_test, Walk::loop_test] {
            if let Some((test, holds)) = known_test(&mut walk) {
                walk.assume(test, holds);
            }
        }
        let phis = walk.visit_phis();
        for at in phis..walk.function.insts(block).len() {
            walk.visit(walk.function.insts(block)[at]);
        }
        decided |= walk.terminator();
        walk.function.set_insts(block, &walk.insts);
        for &value in &walk.insts {
            walk.homes.set(value, block);
        }
        walk.insts.clear();
        at_ends[block] = Some(std::mem::take(&mut walk.known));
    }
    walk.replacements.apply(walk.function);
    decided
}

struct Walk<'a> {
    function: &'a mut Function,
    context: &'a Context<'a>,
    loops: &'a Loops,
    /// Each computation's value, and the block in whose subtree it holds.
    table: FxHashMap<Op, (Value, Block)>,
    replacements: Replacements,
    block: Block,
    /// The new instructions of the block, and what memory holds after them.
    insts: Vec<Value>,
    known: KnownLoads,
    /// The block of each instruction passed so far.
    homes: Homes,
    /// The instruction being rewritten.
    origin: Option<Value>,
}

impl Walk<'_> {
    /// What every path into the block knows of memory, less what a loop that it heads may change.
    fn known_at_start(&self, at_ends: &SecondaryMap<Block, Option<KnownLoads>>) -> KnownLoads {
        let mut paths = self.loops.entries(self.block).map(|from| at_ends[from].as_ref());
        let mut known = paths.next().flatten().cloned().unwrap_or_default();
        for path in paths {
            known.meet(path.unwrap_or(&KnownLoads::default()));
        }
        if let Some(a_loop) = self.loops.headed_by(self.block) {
            known.forget(self.context.effects.writes(self.function, &a_loop.blocks));
        }
        known
    }

    /// In a block that one arm of a branch alone leads to, the test has a known result.
    fn branch_test(&mut self) -> Option<(Op, bool)> {
        self.test_on_edge(self.loops.only_way_in(self.block)?)
    }

    /// A test of a counter that held before its loop, and holds on each way back, holds
    /// at the head of the loop. If `0 < n` was true before it, and it repeats only while
    /// `i + 1 < n`, then `i < n` is true at its head.
    fn loop_test(&mut self) -> Option<(Op, bool)> {
        let entry = self.loops.only_way_in(self.block)?;
        let (test, holds) = self.test_on_edge(self.loops.latches(self.block).next()?)?;
        let Op::Compare(by, ty, next, bound) = test else { return None };
        // No block of the loop has been visited yet, so a bound that has a block is outside it.
        let function = &*self.function;
        if !function.ops[bound].is_constant() && self.homes[bound].is_none() {
            return None;
        }
        let is_counter =
            |&(_, phi): &(Value, Phi)| function.phis[phi].iter().any(|it| it.1 == next);
        let (counter, phi) = function.phis(self.block).find(is_counter)?;
        for (from, incoming) in self.function.phis[phi].clone() {
            let test = Op::Compare(by, ty, self.canonical(incoming), bound);
            let result = self.find(test).and_then(|result| self.function.as_integer(result));
            let held_before = from == entry && result == Some(holds.into());
            let was_just_tested = self.test_on_edge(from) == Some((test, holds));
            if !held_before && !was_just_tested {
                return None;
            }
        }
        Some((Op::Compare(by, ty, counter, bound), holds))
    }

    /// The comparison that `from` branches on, and its result when control comes here.
    fn test_on_edge(&mut self, from: Block) -> Option<(Op, bool)> {
        let (mut test, holds) = self.function.test_on_edge(from, self.block)?;
        test.each_operand_mut(|operand| *operand = self.canonical(*operand));
        Some((test, holds))
    }

    /// From here on, in the blocks that this one dominates, the test has this result.
    fn assume(&mut self, test: Op, holds: bool) {
        let [result, opposite] =
            [holds, !holds].map(|it| self.emit(Op::Const(Const::Int(it.into()))));
        self.table.insert(key(test), (result, self.block));
        // With a NaN, a comparison and its opposite both fail.
        if let Op::Compare(by, ty, a, b) = test
            && !ty.is_floating()
        {
            self.table.insert(key(Op::Compare(by.negated(), ty, a, b)), (opposite, self.block));
        }
    }

    /// If every input of a phi is the same addition, as when both arms of an `if` end in
    /// `i = i + 1`, replaces the phi with that addition. Then `i` is seen to be an induction
    /// variable. Only additions are merged, as only they make those. Gives the block's number of phis.
    fn visit_phis(&mut self) -> usize {
        let phis: Vec<_> = self.function.phis(self.block).collect();
        let mut replaced = Vec::new();
        for &(value, phi) in &phis {
            let edges = &self.function.phis[phi];
            let mut ops = edges.iter().map(|edge| self.function.ops[self.replacements.get(edge.1)]);
            // On a way back, the same operands would have the values of another turn.
            let goes_back = edges.iter().any(|edge| self.loops.cfg.goes_back(edge.0, self.block));
            match ops.next() {
                Some(op @ Op::Binary(BinOp::Add, ..)) if !goes_back && ops.all(|it| it == op) => {
                    replaced.push((value, op));
                }
                _ => self.insts.push(value),
            }
        }
        for (value, op) in replaced {
            self.origin = Some(value);
            let result = self.emit(op);
            self.replacements.insert(value, result);
        }
        phis.len()
    }

    fn visit(&mut self, value: Value) {
        self.origin = Some(value);
        let mut op = self.function.ops[value];
        op.each_operand_mut(|operand| *operand = self.canonical(*operand));
        if let Op::Call { args, .. } = &mut op {
            let old = self.function.args(*args).to_vec();
            let new: Vec<Value> = old.iter().map(|&arg| self.canonical(arg)).collect();
            if new != old {
                *args = self.function.add_args(&new);
            }
        }
        self.function.ops[value] = op;
        let result = match op {
            Op::Unary(..)
            | Op::Binary(..)
            | Op::Compare(..)
            | Op::Select(..)
            | Op::Element { .. } => self.compute(op, Some(value)),
            _ => self.access(value, op),
        };
        if result != value {
            self.replacements.insert(value, result);
        }
    }

    /// An operand's replacement, with equal constants as one value.
    fn canonical(&mut self, value: Value) -> Value {
        let value = self.replacements.get(value);
        match self.function.ops[value] {
            op if op.is_constant() => {
                self.table.entry(op).or_insert((value, self.function.entry())).0
            }
            _ => value,
        }
    }

    /// The value of a computation that was made, or a test that was decided, on the way here.
    fn find(&self, op: Op) -> Option<Value> {
        let &(value, home) = self.table.get(&key(op))?;
        if self.loops.dominators.dominates(home, self.block) { Some(value) } else { None }
    }

    /// The value of a computation. The `original` instruction is used again if no equal value exists.
    fn compute(&mut self, mut op: Op, original: Option<Value>) -> Value {
        while let Some(simpler) = algebra::simplify(self, op) {
            match simpler {
                Simpler::Value(value) => return self.canonical(value),
                Simpler::Op(next) => op = next,
            }
            op.each_operand_mut(|operand| *operand = self.canonical(*operand));
        }
        if let Some(value) = self.find(op) {
            return value;
        }
        let value = match (original, self.origin) {
            (Some(original), _) if !op.is_constant() => original,
            (_, Some(origin)) => edit::add_like(self.function, op, origin),
            (_, None) => self.function.add(op, self.function.blocks[self.block].span),
        };
        self.function.ops[value] = op;
        let home = if op.is_constant() { self.function.entry() } else { self.block };
        self.table.insert(key(op), (value, home));
        if !op.is_constant() {
            self.insts.push(value);
            self.homes.set(value, home);
        }
        value
    }

    /// An instruction that reads or writes memory.
    fn access(&mut self, value: Value, op: Op) -> Value {
        if let Op::Load(_, place) = op
            && let Some(number) = known_loads::initial_value(self.function, self.context, place)
        {
            return self.emit(Op::Const(number));
        }
        let effect = self.context.effects.of_inst(self.function, value);
        let is_read = match op {
            Op::Load(_, place) => !matches!(place, Place::Slot(_)),
            _ => effect.writes.is_empty() && self.function.type_of(value).is_some(),
        };
        // A read, or a call that changes nothing, may have been made already.
        if is_read && let Some(known) = self.known.find(self.function, op) {
            return known;
        }
        // After a store, a load of the same place would give what was stored.
        let stored = match op {
            Op::Store(Place::Slot(_), _) => None,
            Op::Store(place, stored) => Some((place, stored)),
            Op::Init { array, index, value: stored } => {
                let ty = self.function.slots[array].ty.pointer();
                let base = self.emit(Op::LocalArray(array));
                let index = self.emit(Op::Const(Const::Int(index as i32)));
                let element = self.emit(Op::Element { ty, base, index, stride: 1 });
                Some((Place::Element(element), stored))
            }
            _ => None,
        };
        match stored {
            Some((Place::Element(pointer), _)) => {
                self.known.forget_element(self.function, pointer, effect.writes)
            }
            _ => self.known.forget(effect.writes),
        }
        if is_read {
            self.known.learn(op, value, effect.reads);
        } else if let Some((place, stored)) = stored
            && let Some(ty) = self.function.type_of(stored)
        {
            self.known.learn(Op::Load(ty, place), stored, Places::of(self.function, place));
        } else if let Op::Put(Width::Cell, address, cell) = op {
            self.known.learn(Op::Fetch(Width::Cell, address), cell, effect.writes);
        }
        self.insts.push(value);
        value
    }

    /// Makes the test of a branch a comparison, and says whether that is a constant.
    fn terminator(&mut self) -> bool {
        self.origin = None;
        let Terminator::Branch(test, yes, no) = self.function.terminator(self.block) else {
            return false;
        };
        let test = self.canonical(test);
        let ty = self.function.type_of(test).unwrap_or(Type::Int);
        let zero = self.emit(Op::Const(Const::zero(ty)));
        // If the test is a comparison already, `algebra` folds `(a < b) != 0` back to `a < b`.
        let test = self.emit(Op::Compare(Relation::Ne, ty, test, zero));
        self.function.blocks[self.block].terminator = Terminator::Branch(test, yes, no);
        self.function.as_const(test).is_some()
    }
}

impl Rewriter for Walk<'_> {
    fn function(&mut self) -> &mut Function {
        self.function
    }

    fn emit(&mut self, mut op: Op) -> Value {
        op.each_operand_mut(|operand| *operand = self.canonical(*operand));
        self.compute(op, None)
    }

    fn has_no_bits(&mut self, value: Value, mask: i64) -> bool {
        let [mask, zero] = [mask, 0].map(|int| self.emit(Op::Const(Const::Int(int as i32))));
        let bits = self.find(Op::Binary(BinOp::And, Type::Int, value, mask));
        let test =
            bits.and_then(|bits| self.find(Op::Compare(Relation::Eq, Type::Int, bits, zero)));
        test.is_some_and(|test| self.function.as_integer(test) == Some(1))
    }

    fn is_near(&self, value: Value) -> bool {
        self.homes[value] == self.block.into()
    }
}

/// One spelling for the two orders of a symmetric computation.
fn key(op: Op) -> Op {
    match op {
        Op::Binary(by, ty, a, b) if by.is_commutative() && b < a => Op::Binary(by, ty, b, a),
        Op::Compare(by, ty, a, b) if b < a => Op::Compare(by.swapped(), ty, b, a),
        other => other,
    }
}
