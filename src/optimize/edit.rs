//! Small changes to a function, which the passes share.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

use crate::analysis::Homes;
use crate::ir::{Block, Cfg, Const, Function, Op, Place, Slot, Terminator, Type, Value};
use crate::ir::{Variable, eval};
use crate::source::Span;

/// How many instructions back [`evaluate`] looks.
const MAX_STEPS: u32 = 4;

/// The value that takes the place of each of some others.
#[derive(Default)]
pub struct Replacements(SecondaryMap<Value, PackedOption<Value>>);

impl Replacements {
    pub fn insert(&mut self, old: Value, new: Value) {
        self.0[old] = new.into();
    }

    pub fn get(&self, mut value: Value) -> Value {
        while let Some(next) = self.0[value].expand() {
            value = next;
        }
        value
    }

    /// Rewrites every use, and removes the replaced instructions.
    pub fn apply(&self, function: &mut Function) {
        if self.0.is_empty() {
            return;
        }
        retain(function, |_, value| self.0[value].is_none());
        for index in 0..function.layout.len() {
            let block = function.layout[index];
            for at in 0..function.insts(block).len() {
                function.map_operands(function.insts(block)[at], |operand| self.get(operand));
            }
            if let Some(operand) = function.blocks[block].terminator.operand_mut() {
                *operand = self.get(*operand);
            }
        }
    }
}

/// Keeps only the instructions that pass.
pub fn retain(function: &mut Function, keep: impl Fn(&Function, Value) -> bool) {
    let mut kept = Vec::new();
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        kept.clear();
        kept.extend(function.insts(block).iter().filter(|&&value| keep(function, value)));
        function.set_insts(block, &kept);
    }
}

/// Drops the blocks that nothing reaches, and gives the graph of the rest.
pub fn drop_unreachable(function: &mut Function) -> Cfg {
    let cfg = Cfg::new(function);
    function.layout.retain(|&block| cfg.is_reachable(block));
    cfg
}

/// A new instruction with the place in the source, and the inlined call, of `origin`.
pub fn add_like(function: &mut Function, op: Op, origin: Value) -> Value {
    let value = function.add(op, function.span_of(origin));
    if function.inlined_from[origin].is_some() {
        function.inlined_from[value] = function.inlined_from[origin];
    }
    value
}

pub fn constant(function: &mut Function, number: Const) -> Value {
    function.add(Op::Const(number), Span::NONE)
}

/// An int or a cell.
pub fn integer(function: &mut Function, ty: Type, number: i64) -> Value {
    let number = if ty == Type::Int { Const::Int(number as i32) } else { Const::Cell(number) };
    constant(function, number)
}

/// Phis whose values are known numbers.
pub type Numbers = FxHashMap<Value, Const>;

/// The phis of `to` that are numbers when control comes from `from`, given those that are `known`.
pub fn phis_on_edge(function: &Function, from: Block, to: Block, known: &Numbers) -> Numbers {
    let arriving =
        |(value, phi)| Some((value, evaluate(function, known, function.incoming(phi, from)?)?));
    function.phis(to).filter_map(arriving).collect()
}

/// Folds `value` to a number, given those phis.
pub fn evaluate(function: &Function, known: &Numbers, value: Value) -> Option<Const> {
    evaluate_within(MAX_STEPS, function, known, value)
}

fn evaluate_within(
    steps: u32,
    function: &Function,
    known: &Numbers,
    value: Value,
) -> Option<Const> {
    if let Some(&number) = known.get(&value) {
        return Some(number);
    }
    let operand = |operand| evaluate_within(steps.checked_sub(1)?, function, known, operand);
    eval::fold(function.ops[value], operand)
}

pub fn new_slot(function: &mut Function, ty: Type) -> Slot {
    function.slots.push(Variable::scalar(None, ty, Span::NONE))
}

pub fn append(function: &mut Function, block: Block, op: Op, span: Span) -> Value {
    let value = function.add(op, span);
    function.append(block, value);
    value
}

/// A new block at the end of the layout, named as `like` is.
pub fn new_block(function: &mut Function, like: Block, terminator: Terminator) -> Block {
    let block = function.add_block(function.blocks[like].label.expand());
    function.set_terminator(block, terminator, function.blocks[like].span);
    function.layout.push(block);
    block
}

/// Tells the phis of `block` that `new` now stands for its predecessor `old`.
pub fn rename_predecessor(function: &mut Function, block: Block, old: Block, new: Block) {
    for at in 0..function.insts(block).len() {
        let Op::Phi(_, phi) = function.ops[function.insts(block)[at]] else { break };
        for edge in function.phis[phi].iter_mut().filter(|edge| edge.0 == old) {
            edge.0 = new;
        }
    }
}

/// Tells the phis after `new` that it has taken over the terminator of `old`.
pub fn hand_over_successors(function: &mut Function, old: Block, new: Block) {
    for to in function.terminator(new).successors() {
        rename_predecessor(function, to, old, new);
    }
}

/// Makes the edges from `block` to `old` lead to `new`.
pub fn retarget(function: &mut Function, block: Block, old: Block, new: Block) {
    function.blocks[block].terminator.map_successors(|to| if to == old { new } else { to });
}

/// Puts an empty block on an edge.
pub fn split_edge(function: &mut Function, from: Block, to: Block) -> Block {
    let middle = new_block(function, from, Terminator::Jump(to));
    retarget(function, from, to, middle);
    rename_predecessor(function, to, from, middle);
    middle
}

pub fn use_counts(function: &Function) -> SecondaryMap<Value, u32> {
    let mut uses = SecondaryMap::with_capacity(function.ops.len());
    for &block in &function.layout {
        function.each_use_in(block, |operand| uses[operand] += 1);
    }
    uses
}

pub fn size(function: &Function, blocks: &[Block]) -> usize {
    blocks.iter().map(|&block| function.insts(block).len() + 1).sum()
}

/// A copy of an instruction that is not a phi, with its operands mapped.
pub fn copy_inst(function: &mut Function, value: Value, map: impl FnMut(Value) -> Value) -> Value {
    let mut op = function.ops[value];
    if let Op::Call { args, .. } = &mut op {
        let values = function.args(*args).to_vec();
        *args = function.add_args(&values);
    }
    let copy = add_like(function, op, value);
    function.map_operands(copy, map);
    copy
}

/// Copies a region that [`isolate`] prepared, in which each block comes after those that
/// dominate it. The copies branch as the originals do, but to each other within the region.
pub fn copy_blocks(function: &mut Function, blocks: &[Block]) -> FxHashMap<Block, Block> {
    let copy = |&block: &Block| (block, new_block(function, block, Terminator::Unreachable));
    let copies: FxHashMap<Block, Block> = blocks.iter().map(copy).collect();
    let mut values = FxHashMap::default();
    for &block in blocks {
        append_copy(function, block, copies[&block], &mut values);
        let terminator = &mut function.blocks[copies[&block]].terminator;
        terminator.map_successors(|to| copies.get(&to).copied().unwrap_or(to));
    }
    copies
}

/// Ends `to` with a copy of the instructions and the terminator of `from`.
pub fn append_copy(
    function: &mut Function,
    from: Block,
    to: Block,
    values: &mut FxHashMap<Value, Value>,
) {
    let map =
        |values: &FxHashMap<Value, Value>, value| values.get(&value).copied().unwrap_or(value);
    for at in 0..function.insts(from).len() {
        let value = function.insts(from)[at];
        let copy = copy_inst(function, value, |operand| map(values, operand));
        values.insert(value, copy);
        function.append(to, copy);
    }
    let mut terminator = function.terminator(from);
    if let Some(operand) = terminator.operand_mut() {
        *operand = map(values, *operand);
    }
    function.set_terminator(to, terminator, function.blocks[from].span);
}

/// Makes regions safe to copy: their phis, those of their successors, and the values that
/// leave them all go through new slots. `mem2reg` turns those into values again.
pub fn isolate<'a>(function: &mut Function, regions: impl IntoIterator<Item = &'a [Block]>) {
    // The regions are numbered from 1.
    let mut region = SecondaryMap::<Block, u32>::new();
    for (blocks, number) in regions.into_iter().zip(1..) {
        for &block in blocks {
            region[block] = number;
            lower_phis(function, block);
            for to in function.terminator(block).successors() {
                lower_phis(function, to);
            }
        }
    }
    let homes = Homes::new(function);
    let mut slots = FxHashMap::<Value, Slot>::default();
    let mut reload = |function: &mut Function, value: Value, user: Block| {
        let home = region[homes[value]?];
        if home == 0 || home == region[user] {
            return None;
        }
        let ty = function.type_of(value)?;
        let slot = *slots.entry(value).or_insert_with(|| slot_like(function, value, ty));
        Some(add_like(function, Op::Load(ty, Place::Slot(slot)), value))
    };
    for block in function.layout.clone() {
        for (_, phi) in function.phis(block).collect::<Vec<_>>() {
            for edge in 0..function.phis[phi].len() {
                let (from, value) = function.phis[phi][edge];
                if let Some(load) = reload(function, value, from) {
                    function.append(from, load);
                    function.phis[phi][edge].1 = load;
                }
            }
        }
        replace_uses(function, block, |function, value, _| reload(function, value, block));
    }
    store_results(function, |value| slots.get(&value).copied());
}

/// Offers `replace` each operand in a block, except those of phis, with its user, which is `None`
/// for the terminator. An instruction that it gives is put before the user, and used instead.
pub fn replace_uses(
    function: &mut Function,
    block: Block,
    mut replace: impl FnMut(&mut Function, Value, Option<Value>) -> Option<Value>,
) {
    let (mut insts, mut operands) = (Vec::new(), Vec::new());
    for at in 0..function.insts(block).len() {
        let user = function.insts(block)[at];
        if !matches!(function.ops[user], Op::Phi(..)) {
            operands.clear();
            function.each_operand(user, |operand| operands.push(operand));
            for operand in &mut operands {
                if let Some(new) = replace(function, *operand, Some(user)) {
                    insts.push(new);
                    *operand = new;
                }
            }
            let mut new = operands.iter().copied();
            function.map_operands(user, |old| new.next().unwrap_or(old));
        }
        insts.push(user);
    }
    let mut terminator = function.terminator(block);
    if let Some(operand) = terminator.operand_mut()
        && let Some(new) = replace(function, *operand, None)
    {
        insts.push(new);
        *operand = new;
        function.blocks[block].terminator = terminator;
    }
    function.set_insts(block, &insts);
}

/// Follows each instruction that has a slot with a store to it.
pub fn store_results(function: &mut Function, slot_of: impl Fn(Value) -> Option<Slot>) {
    let mut insts = Vec::new();
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        insts.clear();
        for at in 0..function.insts(block).len() {
            let value = function.insts(block)[at];
            insts.push(value);
            if let Some(slot) = slot_of(value) {
                insts.push(add_like(function, Op::Store(Place::Slot(slot), value), value));
            }
        }
        function.set_insts(block, &insts);
    }
}

/// Replaces each phi of a block with a load, and with a store in each predecessor.
fn lower_phis(function: &mut Function, block: Block) {
    for at in 0..function.insts(block).len() {
        let value = function.insts(block)[at];
        let Op::Phi(ty, phi) = function.ops[value] else { break };
        let slot = slot_like(function, value, ty);
        function.ops[value] = Op::Load(ty, Place::Slot(slot));
        for (from, incoming) in std::mem::take(&mut function.phis[phi]) {
            let store = Op::Store(Place::Slot(slot), incoming);
            append(function, from, store, function.blocks[from].span);
        }
    }
}

/// A phi has the span of its variable's declaration, by which `out_of_ssa` finds its name.
fn slot_like(function: &mut Function, value: Value, ty: Type) -> Slot {
    function.slots.push(Variable::scalar(None, ty, function.span_of(value)))
}
