//! Chooses the values' slots. Two values may share one unless one is live where the other
//! is computed; those joined by a phi are tried first, from the deepest loops outwards.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

use crate::analysis::{Analysis, Direction, Homes, Loops, Set, solve};
use crate::ir::{Block, Function, Op, Place, Slot, Type, Value, Variable};
use crate::optimize::edit;

/// The table of conflicts is square, so past this many values each gets a slot of its own.
const MAX_VALUES: usize = 5000;

pub fn assign_slots(function: &mut Function) -> SecondaryMap<Value, PackedOption<Slot>> {
    let stored = Stored::new(function);
    let count = stored.values.len();
    let mut classes =
        Classes { leaders: (0..count).collect(), members: Vec::new(), conflicts: Vec::new() };
    if count <= MAX_VALUES {
        let loops = Loops::new(function);
        classes.find_conflicts(function, &loops, &stored);
        classes.join_phis(function, &loops, &stored);
    }

    let named = function.slots.values().filter(|slot| slot.name.is_some());
    let names: FxHashMap<_, _> = named.map(|slot| (slot.span, slot.name)).collect();
    let mut variables: Vec<Option<Variable>> = vec![None; count];
    let mut slots: Vec<Option<Slot>> = vec![None; count];
    for (number, &value) in stored.values.iter().enumerate() {
        let (leader, span) = (classes.leader(number), function.span_of(value));
        match function.ops[value] {
            Op::Load(_, Place::Slot(param)) => slots[leader] = Some(param),
            Op::Phi(ty, _) if let Some(&name) = names.get(&span) => {
                variables[leader] = Some(Variable::scalar(name, ty, span));
            }
            _ => {}
        }
    }
    // The rest share slots too, which keeps frames small.
    let mut nameless: Vec<(usize, Type, Slot)> = Vec::new();
    let mut assigned = SecondaryMap::new();
    for (number, &value) in stored.values.iter().enumerate() {
        let (leader, ty) = (classes.leader(number), function.type_of(value).unwrap_or(Type::Int));
        let slot = slots[leader]
            .or_else(|| variables[leader].take().map(|named| function.slots.push(named)));
        let slot = slot.unwrap_or_else(|| {
            let shared =
                nameless.iter().find(|&&(other, its, _)| its == ty && classes.join(other, leader));
            shared.map(|shared| shared.2).unwrap_or_else(|| {
                let slot = edit::new_slot(function, ty);
                nameless.extend((count <= MAX_VALUES).then_some((leader, ty, slot)));
                slot
            })
        });
        slots[leader] = Some(slot);
        assigned[value] = slot.into();
    }
    assigned
}

/// The values that need slots, and their liveness.
struct Stored {
    values: Vec<Value>,
    numbers: SecondaryMap<Value, Option<u32>>,
}

impl Stored {
    fn new(function: &Function) -> Self {
        let homes = Homes::new(function);
        let mut stored = Stored { values: Vec::new(), numbers: SecondaryMap::new() };
        let mut add = |value: Value, user: Option<Block>| {
            if homes[value].is_some() && homes[value] != user && stored.numbers[value].is_none() {
                stored.numbers[value] = Some(stored.values.len() as u32);
                stored.values.push(value);
            }
        };
        for &block in &function.layout {
            for &value in function.insts(block) {
                let is_given =
                    matches!(function.ops[value], Op::Phi(..) | Op::Load(_, Place::Slot(_)));
                if is_given {
                    add(value, None);
                }
                function.each_operand(value, |operand| add(operand, (!is_given).then_some(block)));
            }
            function
                .terminator(block)
                .operand()
                .into_iter()
                .for_each(|operand| add(operand, Some(block)));
        }
        stored
    }

    fn number(&self, value: Value) -> Option<usize> {
        self.numbers[value].map(|number| number as usize)
    }

    /// Walks a block backwards. `define` sees each value with what is live after it.
    fn walk(
        &self,
        function: &Function,
        block: Block,
        live: &mut Set,
        mut define: impl FnMut(usize, &Set),
    ) {
        let terminator = function.terminator(block);
        let phis = terminator.successors().flat_map(|to| function.phis(to));
        let passed = phis.filter_map(|(_, phi)| function.incoming(phi, block));
        live.extend(passed.chain(terminator.operand()).filter_map(|value| self.number(value)));
        let is_given = |value: &&Value| {
            matches!(function.ops[**value], Op::Phi(..) | Op::Load(_, Place::Slot(_)))
        };
        for &value in function.insts(block).iter().rev().filter(|value| !is_given(value)) {
            if let Some(number) = self.number(value) {
                live.remove(number);
                define(number, live);
            }
            function.each_operand(value, |operand| live.extend(self.number(operand)));
        }
        // Phis and parameters are all there at once when the block starts.
        let given = || {
            function.insts(block).iter().filter(is_given).filter_map(|&value| self.number(value))
        };
        live.extend(given());
        given().for_each(|number| define(number, live));
        given().for_each(|number| live.remove(number));
    }
}

impl Analysis for Stored {
    type Fact = Set;

    const DIRECTION: Direction = Direction::Backward;

    fn bottom(&self) -> Set {
        Set::with_capacity(self.values.len())
    }

    fn transfer(&self, function: &Function, block: Block, live: &mut Set) {
        self.walk(function, block, live, |_, _| {});
    }
}

/// Values that share a slot. The sets are those of each class's leader.
struct Classes {
    leaders: Vec<usize>,
    members: Vec<Set>,
    /// What is live where some member is computed.
    conflicts: Vec<Set>,
}

impl Classes {
    fn find_conflicts(&mut self, function: &Function, loops: &Loops, stored: &Stored) {
        self.conflicts = vec![stored.bottom(); self.leaders.len()];
        self.members = self.conflicts.clone();
        self.members.iter_mut().enumerate().for_each(|(number, members)| members.insert(number));
        let liveness = solve(stored, function, &loops.cfg);
        for &block in loops.cfg.order() {
            let mut live = liveness.at_end(block).clone();
            stored.walk(function, block, &mut live, |number, live| {
                self.conflicts[number].union_with(live)
            });
        }
    }

    fn join_phis(&mut self, function: &Function, loops: &Loops, stored: &Stored) {
        let mut copies = Vec::new();
        for (value, phi) in loops.cfg.order().iter().flat_map(|&block| function.phis(block)) {
            for &(from, operand) in &function.phis[phi] {
                let pair = stored.number(value).zip(stored.number(operand));
                copies.extend(pair.map(|pair| (std::cmp::Reverse(loops.depth(from)), pair)));
            }
        }
        copies.sort_by_key(|copy| copy.0);
        for (_, (a, b)) in copies {
            self.join(a, b);
        }
    }

    fn leader(&self, mut number: usize) -> usize {
        while self.leaders[number] != number {
            number = self.leaders[number];
        }
        number
    }

    /// Joins the second class to the first, unless they conflict.
    fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.leader(a), self.leader(b));
        let is_apart = |x: usize, y: usize| self.conflicts[x].is_disjoint(&self.members[y]);
        let joins = a != b && is_apart(a, b) && is_apart(b, a);
        if joins {
            self.leaders[b] = a;
            for sets in [&mut self.members, &mut self.conflicts] {
                let taken = std::mem::take(&mut sets[b]);
                sets[a].union_with(&taken);
            }
        }
        joins
    }
}
