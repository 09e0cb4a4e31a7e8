//! The copies that stand for phis on the edges.

use cranelift_entity::SecondaryMap;

use crate::analysis::{Access, Liveness, solve};
use crate::ir::{Block, Cfg, Function, Op, Place, Slot, Terminator, Value};
use crate::optimize::edit;

/// Copies that all happen at once, at the end of each block.
pub type Edges = SecondaryMap<Block, Vec<(Slot, CopySource)>>;

#[derive(Clone, Copy, PartialEq)]
pub enum CopySource {
    Slot(Slot),
    /// A constant, or a slot's value saved beforehand.
    Value(Value),
}

impl CopySource {
    fn slot(self) -> Option<Slot> {
        if let CopySource::Slot(slot) = self { Some(slot) } else { None }
    }
}

pub fn of_phis(function: &Function, slot_of: impl Fn(Value) -> Option<Slot>) -> Edges {
    let mut edges = Edges::new();
    for (value, phi) in function.layout.iter().flat_map(|&block| function.phis(block)) {
        let Some(target) = slot_of(value) else { continue };
        for &(from, operand) in &function.phis[phi] {
            let source = slot_of(operand).map_or(CopySource::Value(operand), CopySource::Slot);
            if source != CopySource::Slot(target) {
                edges[from].push((target, source));
            }
        }
    }
    edges
}

/// Puts each block's parallel copy in a sequence: a copy comes after those that read its target.
/// In a cycle such as `a, b = b, a` (the swap problem), one value is saved first.
pub fn emit(function: &mut Function, mut edges: Edges) {
    let mut readers = SecondaryMap::<Slot, u32>::new();
    for (block, copies) in edges.iter_mut() {
        for slot in copies.iter().filter_map(|copy| copy.1.slot()) {
            readers[slot] += 1;
        }
        let span = function.blocks[block].span;
        let load = |function: &mut Function, source| match source {
            CopySource::Slot(slot) => {
                let load = Op::Load(function.slots[slot].ty, Place::Slot(slot));
                edit::append(function, block, load, span)
            }
            CopySource::Value(value) => value,
        };
        while let Some(&(first, _)) = copies.first() {
            if let Some(ready) = copies.iter().position(|copy| readers[copy.0] == 0) {
                let (target, source) = copies.remove(ready);
                if let CopySource::Slot(slot) = source {
                    readers[slot] -= 1;
                }
                let store = Op::Store(Place::Slot(target), load(function, source));
                edit::append(function, block, store, span);
            } else {
                let saved = CopySource::Value(load(function, CopySource::Slot(first)));
                readers[first] = 0;
                for copy in copies.iter_mut().filter(|copy| copy.1 == CopySource::Slot(first)) {
                    copy.1 = saved;
                }
            }
        }
    }
}

/// Moves the copies of a loop's back edge to before its branch, where they do no harm to the
/// way out. The branch then leads straight to the header.
pub fn hoist_from_back_edges(function: &mut Function) {
    let cfg = Cfg::new(function);
    let is_copy = |op: Op| matches!(op, Op::Load(_, Place::Slot(_)) | Op::Store(Place::Slot(_), _));
    let mut edges = Vec::new();
    for &edge in cfg.order() {
        if let (&[from], Terminator::Jump(to)) = (cfg.predecessors(edge), function.terminator(edge))
            && cfg.goes_back(from, to)
            && function.insts(edge).iter().all(|&value| is_copy(function.ops[value]))
        {
            edges.push((from, edge));
        }
    }
    let targets = |function: &Function, edge| -> Vec<Slot> {
        let accesses =
            function.insts(edge).iter().filter_map(|&value| Access::of(&function.ops[value]));
        accesses.filter(|access| access.writes).map(|access| access.slot).collect()
    };
    let mut all: Vec<Slot> = edges.iter().flat_map(|&(_, edge)| targets(function, edge)).collect();
    if all.is_empty() {
        return;
    }
    all.sort_unstable();
    all.dedup();
    let liveness = Liveness { variables: all.into_iter().collect() };
    let solution = solve(&liveness, function, &cfg);
    for (from, edge) in edges {
        let Terminator::Branch(test, yes, no) = function.terminator(from) else { continue };
        let live = solution.at_start(if yes == edge { no } else { yes });
        // The branch reads its operands after the copies, which so must not overwrite them.
        let mut tested = Vec::new();
        function.each_operand(test, |operand| {
            tested.extend(Access::of(&function.ops[operand]).map(|access| access.slot))
        });
        let is_needed = |slot| {
            tested.contains(&slot)
                || liveness.variables.number(slot).is_some_and(|number| live[number])
        };
        let counts_calls = |slot| function.tail_call_slots().any(|other| other == slot);
        if !targets(function, edge).into_iter().any(|slot| is_needed(slot) || counts_calls(slot)) {
            let mut insts = function.insts(from).to_vec();
            let at = before_step(function, &insts, function.insts(edge));
            insts.splice(at..at, function.insts(edge).iter().copied());
            function.set_insts(from, &insts);
            function.set_insts(edge, &[]);
        }
    }
}

/// Where in a latch its copies go: before the step of the loop's counter if they do not meet it, so that
/// the step stays beside the test.
fn before_step(function: &Function, latch: &[Value], copies: &[Value]) -> usize {
    let slot = |value: &Value| Access::of(&function.ops[*value]).map(|access| access.slot);
    let copied: Vec<Slot> = copies.iter().filter_map(slot).collect();
    let mut effects = (0..latch.len()).rev().filter(|&at| function.ops[latch[at]].has_effect());
    // The last effect is the step's store, so the step starts just after the effect before it.
    let start = effects.nth(1).map_or(0, |before| before + 1);
    let is_apart = latch[start..].iter().filter_map(slot).all(|slot| !copied.contains(&slot));
    if is_apart { start } else { latch.len() }
}
