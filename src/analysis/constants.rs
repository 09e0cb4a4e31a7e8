//! Conditional constant propagation: a branch on a constant passes facts to one side only.

use rustc_hash::FxHashMap;

use super::{Analysis, Direction, Flat, Map, Variables};
use crate::ir::{Block, Const, Function, Op, Place, Terminator, Value, eval};

/// Forward. A fact says whether control gets here, and what each variable holds by number.
///
/// Parameters, globals, array elements, results of calls and variables that are declared
/// but not set may hold anything.
#[derive(Debug, Clone)]
pub struct Constants {
    /// The variables that are followed.
    pub variables: Variables,
}

type Held = Map<Flat<Const>>;

impl Constants {
    /// Follows every scalar of `function`.
    pub fn new(function: &Function) -> Self {
        Constants { variables: Variables::scalars(function) }
    }

    /// Runs a block on what the variables hold, and returns what is known of its results.
    pub fn evaluate<'a>(&self, function: &'a Function, block: Block, held: &mut Held) -> Known<'a> {
        let mut known = Known { function, results: FxHashMap::default() };
        for &inst in function.insts(block) {
            let (slot, content) = match function.ops[inst] {
                Op::Store(Place::Slot(slot), value) => (slot, known.get(value)),
                Op::Unset(slot) | Op::Deepen(slot) => (slot, Flat::Top),
                Op::Load(_, Place::Slot(slot)) => {
                    known.set(inst, self.variables.number(slot).map_or(Flat::Top, |at| held.0[at]));
                    continue;
                }
                op => {
                    known.set(inst, known.compute(op));
                    continue;
                }
            };
            if let Some(number) = self.variables.number(slot) {
                held.0[number] = content;
            }
        }
        known
    }
}

impl Analysis for Constants {
    type Fact = (bool, Held);

    const DIRECTION: Direction = Direction::Forward;

    fn bottom(&self) -> Self::Fact {
        (false, Map::filled(self.variables.slots().len(), Flat::Bottom))
    }

    fn boundary(&self, function: &Function) -> Self::Fact {
        let (_, mut held) = self.bottom();
        for number in function.params().filter_map(|slot| self.variables.number(slot)) {
            held.0[number] = Flat::Top;
        }
        (true, held)
    }

    fn transfer(&self, function: &Function, block: Block, (reached, held): &mut Self::Fact) {
        if *reached {
            self.evaluate(function, block, held);
        }
    }

    fn exit(&self, function: &Function, block: Block, (reached, held): &Self::Fact) -> Terminator {
        let terminator = function.terminator(block);
        match terminator {
            _ if !reached => Terminator::Unreachable,
            Terminator::Branch(test, ..) => {
                match self.evaluate(function, block, &mut held.clone()).get(test) {
                    Flat::Bottom => Terminator::Unreachable,
                    known => terminator.decided(|_| known.value()),
                }
            }
            _ => terminator,
        }
    }
}

/// What is known of the results of one block. Another block's may be anything.
pub struct Known<'a> {
    function: &'a Function,
    results: FxHashMap<Value, Flat<Const>>,
}

impl Known<'_> {
    /// What is known of one value.
    pub fn get(&self, value: Value) -> Flat<Const> {
        match self.function.as_const(value) {
            Some(number) => Flat::Just(number),
            None => self.results.get(&value).copied().unwrap_or(Flat::Top),
        }
    }

    fn set(&mut self, value: Value, result: Flat<Const>) {
        if result != Flat::Top {
            self.results.insert(value, result);
        }
    }

    fn compute(&self, mut op: Op) -> Flat<Const> {
        if let Some(number) = eval::fold(op, |operand| self.get(operand).value()) {
            return Flat::Just(number);
        }
        // An operand with no value yet may still turn out to be a number.
        let mut waits = false;
        if let Op::Unary(..) | Op::Binary(..) | Op::Compare(..) | Op::Select(..) = op {
            op.each_operand_mut(|operand| waits |= self.get(*operand) == Flat::Bottom);
        }
        if waits { Flat::Bottom } else { Flat::Top }
    }
}
