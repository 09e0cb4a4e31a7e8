//! Value range analysis: the least and the greatest that each int of a function in SSA form can
//! be, given the branches that lead to it. In the body of `for (i = 0; i < 9; i++)`, `i` is 0 to 8.

use cranelift_entity::SecondaryMap;

use super::{Lattice, Loops};
use crate::ir::{BinOp, Block, Cfg, Const, Function, Module, Op, Passed, Place, Relation};
use crate::ir::{Comparison, Type, Value};

/// How many dominating branches a question looks at.
const MAX_GUARDS: usize = 12;
/// How many operations deep a subscript is computed again.
const MAX_RECOMPUTED: u32 = 3;
const MAX_SWEEPS: usize = 10;
/// After this many, widening no longer stops at a loop's test.
const CAREFUL_SWEEPS: usize = 6;

/// Both ends are included. It is empty if `low` is above `high`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Interval {
    /// The least number.
    pub low: i64,
    /// The greatest number.
    pub high: i64,
}

impl Interval {
    /// Every int.
    pub const ANY: Interval = Interval { low: i32::MIN as i64, high: i32::MAX as i64 };
    const EMPTY: Interval = Interval { low: Self::ANY.high, high: Self::ANY.low };

    /// Anything at all if the ends may have wrapped.
    fn new(low: i64, high: i64) -> Interval {
        let has_wrapped = low < Self::ANY.low || high > Self::ANY.high;
        if has_wrapped { Self::ANY } else { Interval { low, high } }
    }

    /// Whether it holds no number, as for a value that is never computed.
    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    /// The part of this that stands in a relation to some number of `other`.
    pub fn such_that(self, by: Relation, other: Interval) -> Interval {
        let (Interval { low, high }, is_one) = (self, other.low == other.high);
        let (low, high) = match by {
            Relation::Eq => (low.max(other.low), high.min(other.high)),
            Relation::Ne if is_one => {
                (low + i64::from(low == other.low), high - i64::from(high == other.low))
            }
            Relation::Lt => (low, high.min(other.high - 1)),
            Relation::Le => (low, high.min(other.high)),
            Relation::Gt => (low.max(other.low + 1), high),
            Relation::Ge => (low.max(other.low), high),
            _ => (low, high),
        };
        if low > high { Self::EMPTY } else { Interval { low, high } }
    }

    /// Moves out to `limit` each end that has passed the end of `old`.
    fn widen(&mut self, old: Interval, limit: Interval) {
        if !self.is_empty() {
            self.low = if self.low < old.low { limit.low } else { self.low };
            self.high = if self.high > old.high { limit.high } else { self.high };
        }
    }

    fn apply(self, op: BinOp, other: Interval) -> Interval {
        // Each of these operations has its least and its greatest at some pair of ends.
        let corners = |f: fn(i64, i64) -> i64| {
            let [a, b] = [self.low, self.high].map(|end| f(end, other.low));
            let [c, d] = [self.low, self.high].map(|end| f(end, other.high));
            Interval::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
        };
        match op {
            _ if self.is_empty() || other.is_empty() => Self::EMPTY,
            BinOp::Add => corners(|a, b| a + b),
            BinOp::Sub => corners(|a, b| a - b),
            BinOp::Mul => corners(|a, b| a * b),
            BinOp::Div if other.low > 0 => corners(|a, b| a / b),
            BinOp::Shr if other.low >= 0 && other.high < 32 => corners(|a, b| a >> b),
            BinOp::Rem => {
                let greatest = (other.high.max(-other.low) - 1).max(0);
                Interval::new(self.low.clamp(-greatest, 0), self.high.clamp(0, greatest))
            }
            BinOp::And if other.low >= 0 => Interval::new(0, other.high),
            _ => Self::ANY,
        }
    }
}

impl Default for Interval {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Lattice for Interval {
    fn join(&mut self, other: &Self) -> bool {
        let joined = Interval { low: self.low.min(other.low), high: self.high.max(other.high) };
        std::mem::replace(self, joined) != joined
    }

    /// That is too high to climb step by step, which is why intervals are widened.
    fn height(&self) -> usize {
        u32::MAX as usize
    }
}

/// The interval of each int of one function.
pub struct Ranges {
    intervals: SecondaryMap<Value, Interval>,
    /// For each block, the nearest *guard* over it, which is a comparison that must have held,
    /// and the block to ask for the next.
    guards: SecondaryMap<Block, Option<(Comparison, Block)>>,
    is_tested: SecondaryMap<Value, bool>,
    /// How many values were analysed. One with a higher number was made later, and may be anything.
    analysed: usize,
}

impl Ranges {
    /// Analyses a function that is in SSA form.
    pub fn new(function: &Function, loops: &Loops) -> Self {
        let mut ranges = Ranges {
            intervals: SecondaryMap::new(),
            guards: SecondaryMap::new(),
            is_tested: SecondaryMap::new(),
            analysed: function.ops.len(),
        };
        for &block in loops.cfg.order() {
            let Some(parent) = loops.dominators.parent(block) else { continue };
            let own = loops
                .only_way_in(block)
                .and_then(|from| function.relation_on_edge(from, block, Type::Int));
            if let Some((a, _, b)) = own {
                (ranges.is_tested[a], ranges.is_tested[b]) = (true, true);
            }
            ranges.guards[block] = own.map(|guard| (guard, parent)).or(ranges.guards[parent]);
        }
        for sweep in 0..MAX_SWEEPS {
            if !ranges.sweep(function, &loops.cfg, sweep < CAREFUL_SWEEPS) {
                return ranges;
            }
        }
        // The intervals are still growing, so none can be trusted.
        Ranges { analysed: 0, ..ranges }
    }

    /// Says whether any interval grew. One that grows around a loop is *widened* at once, so that
    /// the sweeps end: if `is_careful`, to the test on the way back, and else to everything. With the
    /// test at the top of a loop, the phi so gets no bound, but its uses in the body have a guard.
    fn sweep(&mut self, function: &Function, cfg: &Cfg, is_careful: bool) -> bool {
        let mut grew = false;
        for &block in cfg.order() {
            for &value in function.insts(block) {
                if function.type_of(value) != Some(Type::Int) {
                    continue;
                }
                let at = |operand| self.at(function, operand, block);
                let mut interval = self.intervals[value];
                match function.ops[value] {
                    Op::Phi(_, phi) => {
                        for &(from, incoming) in &function.phis[phi] {
                            let test = function.relation_on_edge(from, block, Type::Int);
                            let on_edge = |whole| self.refine(function, incoming, whole, test);
                            let mut new = on_edge(self.at(function, incoming, from));
                            // This also catches a cycle with two ways in, which is no loop.
                            if cfg.goes_back(from, block) {
                                let any = Interval::ANY;
                                new.widen(interval, if is_careful { on_edge(any) } else { any });
                            }
                            interval.join(&new);
                        }
                    }
                    Op::Binary(op, _, a, b) => interval = at(a).apply(op, at(b)),
                    Op::Compare(..) => interval = Interval::new(0, 1),
                    Op::Select(_, _, yes, no) => {
                        interval = at(yes);
                        interval.join(&at(no));
                    }
                    _ => interval = Interval::ANY,
                }
                grew |= self.intervals[value].join(&interval);
            }
        }
        grew
    }

    fn anywhere(&self, function: &Function, value: Value) -> Interval {
        match function.ops[value] {
            Op::Const(Const::Int(number)) => Interval::new(number.into(), number.into()),
            _ if value.as_u32() as usize >= self.analysed => Interval::ANY,
            _ => self.intervals[value],
        }
    }

    /// What an int can be in a block.
    pub fn at(&self, function: &Function, value: Value, block: Block) -> Interval {
        let guards = std::iter::successors(self.guards[block], |&(_, above)| self.guards[above]);
        let guards = guards.take(if self.is_tested[value] { MAX_GUARDS } else { 0 });
        guards.fold(self.anywhere(function, value), |whole, (guard, _)| {
            self.refine(function, value, whole, Some(guard))
        })
    }

    fn refine(
        &self,
        function: &Function,
        value: Value,
        whole: Interval,
        guard: Option<Comparison>,
    ) -> Interval {
        match guard {
            Some((a, by, b)) if a == value => whole.such_that(by, self.anywhere(function, b)),
            Some((a, by, b)) if b == value => {
                whole.such_that(by.swapped(), self.anywhere(function, a))
            }
            _ => whole,
        }
    }

    /// Whether an instruction could not fault if it stood in `block`. The values that it
    /// depends on must stand where they did, or have moved only to where they were safe.
    pub fn is_safe(
        &self,
        function: &Function,
        module: &Module,
        value: Value,
        block: Block,
    ) -> bool {
        match function.ops[value] {
            Op::Load(_, Place::Element(pointer)) => {
                self.is_inside(function, module, pointer, block)
            }
            _ => !function.may_fault(value),
        }
    }

    /// Whether a pointer is sure to point at an element, in `block`.
    pub fn is_inside(
        &self,
        function: &Function,
        module: &Module,
        mut pointer: Value,
        block: Block,
    ) -> bool {
        let (mut low, mut high) = (0i128, 0i128);
        let length = loop {
            match function.ops[pointer] {
                Op::Element { base, index, stride, .. } => {
                    let index = self.recomputed(function, index, block, MAX_RECOMPUTED);
                    if index.is_empty() {
                        return false;
                    }
                    low += i128::from(index.low) * i128::from(stride);
                    high += i128::from(index.high) * i128::from(stride);
                    pointer = base;
                }
                Op::GlobalArray(_, global) => break module.globals[global].variable.length(),
                Op::LocalArray(slot) => break function.slots[slot].length(),
                Op::Load(_, Place::Slot(slot)) => match function.passed[slot] {
                    Some(Passed { is_whole: true, length: Some(length), .. }) => break length,
                    _ => return false,
                },
                _ => return false,
            }
        };
        low >= 0 && high < i128::from(length)
    }

    /// What an int would be if computed in `block`. Its own interval will not do, as that
    /// may rest on guards that it is being moved out from under.
    fn recomputed(&self, function: &Function, value: Value, block: Block, steps: u32) -> Interval {
        match function.ops[value] {
            Op::Binary(op, _, a, b) if steps > 0 => {
                let operand = |operand| self.recomputed(function, operand, block, steps - 1);
                operand(a).apply(op, operand(b))
            }
            Op::Binary(..) | Op::Select(..) => Interval::ANY,
            _ => self.at(function, value, block),
        }
    }
}
