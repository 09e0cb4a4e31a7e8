//! Register coalescing, with slots for registers: chooses a slot for each value that needs one.
//!
//! Two values *interfere* if one is live where the other is computed. Values that do not may
//! share a slot. Those joined by a phi are tried first, since a shared slot saves their copy.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

use crate::analysis::{Analysis, Direction, Homes, Loops, Set, solve};
use crate::ir::{Block, Function, Op, Place, Slot, Type, Value, Variable};
use crate::optimize::edit;

/// The table of interference is square, so past this many values each gets a slot of its own.
const MAX_VALUES: usize = 5000;

pub fn assign_slots(function: &mut Function) -> SecondaryMap<Value, PackedOption<Slot>> {
    let stored = SlotValues::new(function);
    let count = stored.values.len();
    let may_share = count <= MAX_VALUES;
    let mut classes =
        Classes { leaders: (0..count).collect(), members: Vec::new(), interference: Vec::new() };
    if may_share {
        let loops = Loops::new(function);
        classes.find_interference(function, &loops, &stored);
        classes.join_phis(function, &loops, &stored);
    }

    // The slot of each class, by its leader.
    let mut slots = named_slots(function, &stored, &classes);
    // The classes with no name share slots too, which keeps frames small.
    let mut nameless: Vec<(usize, Slot)> = Vec::new();
    let mut assigned = SecondaryMap::new();
    for (number, &value) in stored.values.iter().enumerate() {
        let (leader, ty) = (classes.leader(number), function.type_of(value).unwrap_or(Type::Int));
        for &(other, slot) in &nameless {
            if slots[leader].is_some() {
                break;
            }
            if function.slots[slot].ty == ty && classes.try_join(other, leader) {
                slots[leader] = Some(slot);
            }
        }
        if slots[leader].is_none() {
            let slot = edit::new_slot(function, ty);
            slots[leader] = Some(slot);
            if may_share {
                nameless.push((leader, slot));
            }
        }
        assigned[value] = slots[leader].into();
    }
    assigned
}

/// A parameter's class keeps its slot. A phi's gets one with the name of its variable, which is
/// found by the span that both have.
fn named_slots(
    function: &mut Function,
    stored: &SlotValues,
    classes: &Classes,
) -> Vec<Option<Slot>> {
    let mut slots = vec![None; stored.values.len()];
    for (number, &value) in stored.values.iter().enumerate() {
        if let Op::Load(_, Place::Slot(param)) = function.ops[value] {
            slots[classes.leader(number)] = Some(param);
        }
    }
    let named = function.slots.values().filter(|slot| slot.name.is_some());
    let names: FxHashMap<_, _> = named.map(|slot| (slot.span, slot.name)).collect();
    for (number, &value) in stored.values.iter().enumerate() {
        let (slot, span) = (&mut slots[classes.leader(number)], function.span_of(value));
        if let Op::Phi(ty, _) = function.ops[value]
            && let Some(&name) = names.get(&span)
            && slot.is_none()
        {
            *slot = Some(function.slots.push(Variable::scalar(name, ty, span)));
        }
    }
    slots
}

/// Whether a value is there when its block starts: a phi, or a parameter.
pub fn is_phi_or_param(function: &Function, value: Value) -> bool {
    matches!(function.ops[value], Op::Phi(..) | Op::Load(_, Place::Slot(_)))
}

/// The values that need slots: phis and parameters, the operands of phis, and what another block
/// uses. They are numbered from 0. As an analysis, this is their liveness.
struct SlotValues {
    values: Vec<Value>,
    numbers: SecondaryMap<Value, Option<u32>>,
}

impl SlotValues {
    fn new(function: &Function) -> Self {
        let homes = Homes::new(function);
        let mut stored = SlotValues { values: Vec::new(), numbers: SecondaryMap::new() };
        for &block in &function.layout {
            for &value in function.insts(block).iter().filter(|&&it| is_phi_or_param(function, it))
            {
                stored.add(value);
                function.each_operand(value, |operand| {
                    if homes[operand].is_some() {
                        stored.add(operand);
                    }
                });
            }
            function.each_use_in(block, |operand| {
                if homes[operand].is_some_and(|home| home != block) {
                    stored.add(operand);
                }
            });
        }
        stored
    }

    fn add(&mut self, value: Value) {
        if self.numbers[value].is_none() {
            self.numbers[value] = Some(self.values.len() as u32);
            self.values.push(value);
        }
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
        let is_phi_or_param = |value: &&Value| is_phi_or_param(function, **value);
        for &value in function.insts(block).iter().rev().filter(|value| !is_phi_or_param(value)) {
            if let Some(number) = self.number(value) {
                live.remove(number);
                define(number, live);
            }
            function.each_operand(value, |operand| live.extend(self.number(operand)));
        }
        // Phis and parameters are all there at once when the block starts.
        let given = || {
            function
                .insts(block)
                .iter()
                .filter(is_phi_or_param)
                .filter_map(|&value| self.number(value))
        };
        live.extend(given());
        for number in given() {
            define(number, live);
        }
        for number in given() {
            live.remove(number);
        }
    }
}

impl Analysis for SlotValues {
    type Fact = Set;

    const DIRECTION: Direction = Direction::Backward;

    fn bottom(&self) -> Set {
        Set::with_capacity(self.values.len())
    }

    fn transfer(&self, function: &Function, block: Block, live: &mut Set) {
        self.walk(function, block, live, |_, _| {});
    }
}

/// Values that share a slot, as a union-find structure. The sets are those of each class's leader.
struct Classes {
    leaders: Vec<usize>,
    members: Vec<Set>,
    /// What is live where some member is computed.
    interference: Vec<Set>,
}

impl Classes {
    fn find_interference(&mut self, function: &Function, loops: &Loops, stored: &SlotValues) {
        self.interference = vec![stored.bottom(); self.leaders.len()];
        self.members = self.interference.clone();
        for (number, members) in self.members.iter_mut().enumerate() {
            members.insert(number);
        }
        let liveness = solve(stored, function, &loops.cfg);
        for &block in loops.cfg.order() {
            let mut live = liveness.at_end(block).clone();
            stored.walk(function, block, &mut live, |number, live| {
                self.interference[number].union_with(live)
            });
        }
    }

    fn join_phis(&mut self, function: &Function, loops: &Loops, stored: &SlotValues) {
        let mut copies = Vec::new();
        for (value, phi) in loops.cfg.order().iter().flat_map(|&block| function.phis(block)) {
            for &(from, operand) in &function.phis[phi] {
                let pair = stored.number(value).zip(stored.number(operand));
                copies.extend(pair.map(|pair| (std::cmp::Reverse(loops.depth(from)), pair)));
            }
        }
        // The copies in the deepest loops cost most.
        copies.sort_by_key(|copy| copy.0);
        for (_, (a, b)) in copies {
            self.try_join(a, b);
        }
    }

    fn leader(&self, mut number: usize) -> usize {
        while self.leaders[number] != number {
            number = self.leaders[number];
        }
        number
    }

    /// Joins the second class to the first, unless they interfere.
    fn try_join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.leader(a), self.leader(b));
        let is_apart = |x: usize, y: usize| self.interference[x].is_disjoint(&self.members[y]);
        let joins = a != b && is_apart(a, b) && is_apart(b, a);
        if joins {
            self.leaders[b] = a;
            for sets in [&mut self.members, &mut self.interference] {
                let taken = std::mem::take(&mut sets[b]);
                sets[a].union_with(&taken);
            }
        }
        joins
    }
}
