//! Conditional constant propagation: a branch on a constant passes facts to one side only.

use rustc_hash::FxHashMap;

use super::{Analysis, Direction, Flat, Lattice, Map, Variables};
use crate::ir::{Block, Const, Function, Op, Place, Terminator, Value, eval};

/// Forward. A fact says whether control gets here, and what each variable holds by number.
///
/// Parameters, globals, array elements, results of calls and variables that are declared
/// but not set may hold anything.
#[derive(Debug, Clone)]
pub struct Constants {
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
        match function.terminator(block) {
            _ if !reached => Terminator::Unreachable,
            branch @ Terminator::Branch(test, yes, no) => {
                match self.evaluate(function, block, &mut held.clone()).get(test) {
                    Flat::Bottom => Terminator::Unreachable,
                    Flat::Just(test) => Terminator::Jump(if test.is_true() { yes } else { no }),
                    Flat::Top => branch,
                }
            }
            other => other,
        }
    }
}

/// What is known of the results of one block. Another block's may be anything.
pub struct Known<'a> {
    function: &'a Function,
    results: FxHashMap<Value, Flat<Const>>,
}

impl Known<'_> {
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

    fn compute(&self, op: Op) -> Flat<Const> {
        match op {
            Op::Unary(op, a) => self.fold(a, a, |a, _| Some(eval::unary(op, a))),
            Op::Binary(op, _, a, b) => self.fold(a, b, |a, b| eval::binary(op, a, b).ok()),
            Op::Compare(relation, _, a, b) => {
                self.fold(a, b, |a, b| Some(Const::Int(eval::compare(relation, a, b).into())))
            }
            Op::Select(_, test, a, b) => match self.get(test) {
                Flat::Bottom => Flat::Bottom,
                Flat::Just(test) => self.get(if test.is_true() { a } else { b }),
                Flat::Top => {
                    let mut either = self.get(a);
                    either.join(&self.get(b));
                    either
                }
            },
            _ => Flat::Top,
        }
    }

    fn fold(&self, a: Value, b: Value, op: impl Fn(Const, Const) -> Option<Const>) -> Flat<Const> {
        match (self.get(a), self.get(b)) {
            (Flat::Just(a), Flat::Just(b)) => op(a, b).map_or(Flat::Top, Flat::Just),
            (Flat::Bottom, _) | (_, Flat::Bottom) => Flat::Bottom,
            _ => Flat::Top,
        }
    }
}
