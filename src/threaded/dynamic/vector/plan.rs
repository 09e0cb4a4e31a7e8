//! Decides whether a loop can run several turns at once, and lists what must be tested first.
//!
//! A turn may depend on the turns before it only through a counter or a *reduction*: a sum, a
//! minimum or a maximum of ints, whose order does not matter. A sum of floats is none.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Counter, Growth, Homes, Inductions, Loop, Loops};
use crate::ir::{BinOp, Block, Function, Op, Place, Relation, Terminator, Type, UnOp, Value};

/// Every instruction runs on every turn, so a long loop with branches may lose.
const MAX_INSTRUCTIONS: usize = 120;
/// Each pair of accesses may need a test.
const MAX_ACCESSES: usize = 24;
/// With longer rows, the arithmetic of the range test could wrap.
const MAX_STRIDE: u32 = 1 << 24;

pub struct VectorPlan<'a> {
    pub a_loop: &'a Loop,
    pub inductions: Inductions<'a>,
    /// Every way out of the loop.
    pub exits: Vec<Exit>,
    /// The loads and stores, in the order of the loop's blocks.
    pub accesses: Vec<Access>,
    pub reductions: Vec<Reduction>,
    /// The instructions that the vector loop must compute: not those that only make addresses.
    pub in_lanes: FxHashSet<Value>,
}

/// The loop stays while `counter relation bound` holds.
#[derive(Clone, Copy)]
pub struct Exit {
    pub counter: Value,
    pub step: i32,
    pub relation: Relation,
    pub bound: Value,
}

#[derive(Clone, Copy)]
pub struct Access {
    pub pointer: Value,
    pub step: Growth,
    pub is_store: bool,
}

#[derive(Clone, Copy)]
pub struct Reduction {
    /// A phi of the header; or the load of an element that is the same on every turn.
    pub before: Value,
    /// What a turn makes of that.
    pub after: Value,
    pub combine: Combine,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Combine {
    Sum,
    Minimum,
    Maximum,
}

impl<'a> VectorPlan<'a> {
    pub fn new(
        function: &Function,
        loops: &'a Loops,
        homes: &'a Homes,
        a_loop: &'a Loop,
    ) -> Option<VectorPlan<'a>> {
        if !a_loop.is_innermost || a_loop.insts(function).count() > MAX_INSTRUCTIONS {
            return None;
        }
        let inductions = Inductions::new(function, loops, homes, a_loop)?;
        let (exits, accesses, reductions, in_lanes) = Default::default();
        let mut plan = VectorPlan { a_loop, inductions, exits, accesses, reductions, in_lanes };
        for &block in &a_loop.blocks {
            for &value in function.insts(block) {
                plan.admit(function, loops, value, block)?;
            }
            plan.admit_terminator(function, loops, block)?;
        }
        if plan.exits.is_empty() || plan.accesses.len() > MAX_ACCESSES {
            return None;
        }
        plan.check_sums(function)?;
        plan.find_lanes(function, loops);
        Some(plan)
    }

    pub fn counters_in_lanes(&self) -> Vec<&Counter> {
        self.inductions.counters.iter().filter(|it| self.in_lanes.contains(&it.phi)).collect()
    }

    /// Marks the stores, the reductions and the branches inside the loop, and all that they need.
    fn find_lanes(&mut self, function: &Function, loops: &Loops) {
        let mut work: Vec<Value> = self.reductions.iter().map(|it| it.after).collect();
        work.extend(self.a_loop.insts(function).filter(|&it| function.ops[it].has_effect()));
        for &block in &self.a_loop.blocks {
            let terminator = function.terminator(block);
            if terminator.successors().all(|to| loops.contains(self.a_loop, to)) {
                work.extend(terminator.operand());
            }
        }
        while let Some(value) = work.pop() {
            let is_pointer = matches!(function.ops[value], Op::Element { .. });
            if !is_pointer && !self.inductions.is_invariant(value) && self.in_lanes.insert(value) {
                function.each_operand(value, |operand| work.push(operand));
            }
        }
    }

    /// None for an instruction that has no vector form.
    fn admit(
        &mut self,
        function: &Function,
        loops: &Loops,
        value: Value,
        block: Block,
    ) -> Option<()> {
        let is_admitted = match function.ops[value] {
            Op::Phi(Type::Int, phi) if block == self.a_loop.header => {
                if self.inductions.step(value).is_none() {
                    let after = function.incoming(phi, self.inductions.latch)?;
                    let combine = self.extreme(function, value, after).unwrap_or(Combine::Sum);
                    self.reductions.push(Reduction { before: value, after, combine });
                }
                true
            }
            Op::Phi(ty, _) => is_lane(ty) && block != self.a_loop.header,
            Op::Unary(op, _) => matches!(op, UnOp::Negate | UnOp::IntToFloat | UnOp::FloatToInt),
            Op::Binary(BinOp::Div | BinOp::Rem, Type::Int, _, divisor) => {
                function.as_integer(divisor)? >= 2
            }
            Op::Binary(BinOp::Shl | BinOp::Shr, Type::Int, _, by) => {
                function.as_const(by).is_some()
            }
            Op::Binary(_, ty, ..) | Op::Compare(_, ty, ..) | Op::Select(ty, ..) => is_lane(ty),
            Op::Element { stride, .. } => stride <= MAX_STRIDE,
            Op::Load(_, Place::Element(pointer)) => {
                let step = self.inductions.step(pointer)?;
                self.accesses.push(Access { pointer, step, is_store: false });
                true
            }
            Op::Store(Place::Element(pointer), stored) => {
                let step = self.inductions.step(pointer)?;
                self.accesses.push(Access { pointer, step, is_store: true });
                if step == Growth::NONE {
                    let before = self.only_load(function, pointer)?;
                    let extreme = self.stored_extreme(function, loops, before, stored, block);
                    let combine = extreme.unwrap_or(Combine::Sum);
                    self.reductions.push(Reduction { before, after: stored, combine });
                }
                // Stores to scattered elements are no quicker from a vector.
                matches!(step, Growth::Known(-1..=1))
            }
            _ => false,
        };
        if is_admitted { Some(()) } else { None }
    }

    /// The load of an int, if the loop loads it once and stores it once, as in `c[i] = c[i] + x`.
    fn only_load(&self, function: &Function, pointer: Value) -> Option<Value> {
        let place = Place::Element(pointer);
        let uses = |&value: &Value| match function.ops[value] {
            Op::Load(_, other) | Op::Store(other, _) => other == place,
            _ => false,
        };
        match self.a_loop.insts(function).filter(uses).collect::<Vec<_>>()[..] {
            [load, _] if function.ops[load] == Op::Load(Type::Int, place) => Some(load),
            _ => None,
        }
    }

    fn admit_terminator(&mut self, function: &Function, loops: &Loops, block: Block) -> Option<()> {
        let terminator = function.terminator(block);
        // A `switch` can make a cycle that is no loop, since it has two ways in.
        let goes_back = |to| to != self.a_loop.header && loops.cfg.goes_back(block, to);
        if terminator.successors().any(|to| loops.contains(self.a_loop, to) && goes_back(to)) {
            return None;
        }
        let Terminator::Branch(test, yes, no) = terminator else { return Some(()) };
        let [stays_if_true, stays_if_false] = [yes, no].map(|to| loops.contains(self.a_loop, to));
        if stays_if_true && stays_if_false {
            return if is_lane(function.type_of(test)?) && yes != no { Some(()) } else { None };
        }
        let stays_in = if stays_if_true { yes } else { no };
        let (a, relation, b) = function.relation_on_edge(block, stays_in, Type::Int)?;
        let (counter, relation, bound) = match self.inductions.step(b)? {
            Growth::NONE => (a, relation, b),
            _ if self.inductions.step(a)? == Growth::NONE => (b, relation.swapped(), a),
            _ => return None,
        };
        let Growth::Known(step) = self.inductions.step(counter)? else { return None };
        match (relation, step.signum()) {
            (Relation::Lt | Relation::Le | Relation::Ne, 1)
            | (Relation::Gt | Relation::Ge | Relation::Ne, -1) => {
                self.exits.push(Exit { counter, step, relation, bound });
                Some(())
            }
            _ => None,
        }
    }

    /// Recognises `after = x < before ? x : before` and its relatives, if nothing else in the
    /// loop reads what those compute.
    fn extreme(&self, function: &Function, before: Value, after: Value) -> Option<Combine> {
        let Op::Select(Type::Int, test, yes, no) = function.ops[after] else { return None };
        let uses = [before, test, after].map(|value| uses(function, self.a_loop, value));
        if (yes == before) == (no == before) || uses != [2, 1, 1] {
            return None;
        }
        choice(function, test, yes, no)
    }

    /// The same for `if (x < before) element = x;`, whose store is all of `block`.
    fn stored_extreme(
        &self,
        function: &Function,
        loops: &Loops,
        before: Value,
        stored: Value,
        block: Block,
    ) -> Option<Combine> {
        let &[top] = loops.cfg.predecessors(block) else { return None };
        let Terminator::Branch(test, yes, no) = function.terminator(top) else { return None };
        let join = if yes == block { no } else { yes };
        let only_stores = function.insts(block).len() == 1
            && function.terminator(block) == Terminator::Jump(join)
            && function.phis(join).next().is_none();
        if !only_stores || [before, test].map(|value| uses(function, self.a_loop, value)) != [1, 1]
        {
            return None;
        }
        let (if_true, if_false) = if yes == block { (stored, before) } else { (before, stored) };
        choice(function, test, if_true, if_false)
    }

    /// Each lane will hold only a part of a sum. So the loop may add to a sum, and choose between
    /// two versions of it, and do nothing else with it.
    fn check_sums(&self, function: &Function) -> Option<()> {
        let sums = self.reductions.iter().filter(|it| it.combine == Combine::Sum);
        // For each version of a sum, the sum as the turn found it.
        let mut sum_of: FxHashMap<Value, Value> =
            sums.clone().map(|sum| (sum.before, sum.before)).collect();
        // The phis of the header come first, and start the next turn.
        let phis = function.phis(self.a_loop.header).count();
        for value in self.a_loop.insts(function).skip(phis) {
            let mut operands = Vec::new();
            function.each_operand(value, |operand| operands.push(sum_of.get(&operand).copied()));
            let Some(&sum) = operands.iter().flatten().next() else { continue };
            let is_version = match (function.ops[value], &operands[..]) {
                (Op::Binary(BinOp::Add | BinOp::Sub, ..), [Some(_), None]) => true,
                (Op::Binary(BinOp::Add, ..), [None, Some(_)]) => true,
                (Op::Select(..), [None, choices @ ..]) | (Op::Phi(..), choices) => {
                    choices.iter().all(|&choice| choice == Some(sum))
                }
                (Op::Store(place, _), _) if function.ops[sum] == Op::Load(Type::Int, place) => {
                    continue;
                }
                _ => false,
            };
            if !is_version {
                return None;
            }
            sum_of.insert(value, sum);
        }
        let mut tests =
            self.a_loop.blocks.iter().filter_map(|&it| function.terminator(it).operand());
        let is_sound = !tests.any(|test| sum_of.contains_key(&test))
            && sums.into_iter().all(|sum| sum_of.get(&sum.after) == Some(&sum.before));
        if is_sound { Some(()) } else { None }
    }
}

/// What `test ? yes : no` is, if the test compares those two.
fn choice(function: &Function, test: Value, yes: Value, no: Value) -> Option<Combine> {
    let relation = match function.ops[test] {
        Op::Compare(relation, Type::Int, a, b) if (a, b) == (yes, no) => relation,
        Op::Compare(relation, Type::Int, a, b) if (a, b) == (no, yes) => relation.swapped(),
        _ => return None,
    };
    match relation {
        Relation::Lt | Relation::Le => Some(Combine::Minimum),
        Relation::Gt | Relation::Ge => Some(Combine::Maximum),
        _ => None,
    }
}

fn is_lane(ty: Type) -> bool {
    matches!(ty, Type::Int | Type::Float)
}

/// How often a loop reads a value.
fn uses(function: &Function, a_loop: &Loop, value: Value) -> usize {
    let mut count = 0;
    for &block in &a_loop.blocks {
        function.each_use_in(block, |operand| count += usize::from(operand == value));
    }
    count
}
