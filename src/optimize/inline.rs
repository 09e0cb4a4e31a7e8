//! Inlining: replaces calls with the bodies of their callees, the calls in the deepest loops first.
//!
//! ```c
//! int square(int x) { return x * x; }
//! int f(int a) { return square(a + 1); }
//! ```
//! ```text
//! before                  │ after
//! entry:                  │ entry:
//!   %0 = load a           │   %0 = load a
//!   %1 = add %0, 1        │   %1 = add %0, 1
//!   %2 = call square(%1)  │   %2 = mul %1, %1
//!   return %2             │   return %2
//! ```
//!
//! Callees are optimised before their callers. A small recursive function is also inlined into
//! itself, which leaves fewer calls to make.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::context::Context;
use super::{edit, simplify};
use crate::analysis::Loops;
use crate::ir::{Block, Callee, Const, Func, Function, Inline, InlinedCall, Op, Place, Slot};
use crate::ir::{Terminator, Value};

/// The largest callee to inline anywhere, and in a loop or a recursive function.
const SMALL: usize = 30;
const LARGE: usize = 400;
/// How much a function may grow by inlining others, and by inlining itself.
const MAX_GROWTH: usize = 1500;
const MAX_SELF_GROWTH: usize = 150;
/// Each further level saves fewer calls, and takes as long to compile.
const MAX_SELF_DEPTH: usize = 2;
/// The most elements of a callee's arrays that its caller's frame takes on.
const MAX_ELEMENTS: u32 = 256;

pub fn run(function: &mut Function, context: &Context) {
    let is_recursive = calls(function).any(|call| call.callee == context.func);
    let mut sites: Vec<CallSite> =
        calls(function).filter(|call| call.callee != context.func).collect();
    if !sites.is_empty() {
        let loops = Loops::new(function);
        sites.sort_by_key(|site| std::cmp::Reverse(loops.depth(site.block)));
        let mut room = MAX_GROWTH;
        sites.retain(|site| {
            let callee = &context.module.functions[site.callee];
            let limit = if is_recursive || loops.depth(site.block) > 0 { LARGE } else { SMALL };
            match cost(callee, site.callee, context) {
                Some(size) if size <= limit.min(room) => {
                    room -= size;
                    true
                }
                _ => false,
            }
        });
        expand(function, context, sites, |callee| &context.module.functions[callee]);
    }
    if is_recursive && !function.has_arrays() {
        let (itself, mut room) = (function.clone(), MAX_SELF_GROWTH);
        for _ in 0..MAX_SELF_DEPTH {
            let sites: Vec<CallSite> =
                calls(function).filter(|call| call.callee == context.func).collect();
            let growth = sites.len() * edit::size(&itself, &itself.layout);
            if growth > room || sites.is_empty() {
                break;
            }
            room -= growth;
            expand(function, context, sites, |_| &itself);
        }
    }
}

#[derive(Clone, Copy)]
struct CallSite {
    block: Block,
    call: Value,
    callee: Func,
}

fn calls(function: &Function) -> impl Iterator<Item = CallSite> {
    function.layout.iter().flat_map(move |&block| {
        function.insts(block).iter().filter_map(move |&call| match function.ops[call] {
            Op::Call { callee: Callee::Func(callee), .. } => Some(CallSite { block, call, callee }),
            _ => None,
        })
    })
}

/// The size of a callee; none if it should stay a call.
fn cost(callee: &Function, func: Func, context: &Context) -> Option<usize> {
    if !context.calls.may_inline(func) || callee.layout.len() > LARGE {
        return None;
    }
    let size = edit::size(callee, &callee.layout);
    let lengths = callee.arrays().map(|(_, array)| array.length());
    // In a frame that may be on the stack many times, the arrays would be there as often.
    let most_elements = if context.calls.may_recurse(context.func) { 0 } else { MAX_ELEMENTS };
    let fits = size <= LARGE && lengths.fold(0, u32::saturating_add) <= most_elements;
    if fits && calls(callee).all(|call| call.callee != func) { Some(size) } else { None }
}

fn expand<'a>(
    function: &mut Function,
    context: &Context,
    mut sites: Vec<CallSite>,
    body: impl Fn(Func) -> &'a Function,
) {
    if sites.is_empty() {
        return;
    }
    // The last call of a block goes first, so that the others stay in that block.
    let place =
        |site: &CallSite| function.insts(site.block).iter().position(|&inst| inst == site.call);
    sites.sort_by_cached_key(|site| std::cmp::Reverse(place(site)));
    for site in sites {
        splice(function, site, body(site.callee));
    }
    simplify::back_into_ssa(function, context);
}

/// Arguments and the result pass through slots, which `mem2reg` then removes.
fn splice(function: &mut Function, site: CallSite, callee: &Function) {
    let Op::Call { args, result, .. } = function.ops[site.call] else { return };
    let insts = function.insts(site.block).to_vec();
    let at = insts.iter().position(|&inst| inst == site.call).unwrap_or_default();
    let after = edit::new_block(function, site.block, function.terminator(site.block));
    edit::hand_over_successors(function, site.block, after);
    function.set_insts(site.block, &insts[..at]);
    function.set_insts(after, &insts[at + usize::from(result.is_none())..]);

    let mut copy = CalleeCopier::new(function, site, callee);
    let span = function.span_of(site.call);
    for (param, arg) in callee.params().zip(function.args(args).to_vec()) {
        edit::append(function, site.block, Op::Store(Place::Slot(copy.slot(param)), arg), span);
    }
    function.blocks[site.block].terminator = Terminator::Jump(copy.block(callee.entry()));
    let result = result.map(|ty| (ty, Place::Slot(edit::new_slot(function, ty))));
    if let Some((ty, place)) = result {
        function.ops[site.call] = Op::Load(ty, place);
    }
    for &original in &callee.layout {
        let block = copy.block(original);
        let insts: Vec<Value> =
            callee.insts(original).iter().map(|&inst| copy.inst(function, inst)).collect();
        function.set_insts(block, &insts);
        let mut terminator = callee.terminator(original);
        terminator.map_successors(|to| copy.block(to));
        if let Some(operand) = terminator.operand_mut() {
            *operand = copy.value(function, *operand);
        }
        if let Terminator::Return(returned) = terminator {
            if let Some((ty, place)) = result {
                let returned =
                    returned.unwrap_or_else(|| edit::constant(function, Const::zero(ty)));
                edit::append(function, block, Op::Store(place, returned), span);
            }
            terminator = Terminator::Jump(after);
        }
        function.set_terminator(block, terminator, callee.blocks[original].span);
    }
}

/// What each handle of the callee is in the caller.
struct CalleeCopier<'a> {
    callee: &'a Function,
    first_slot: u32,
    first_block: u32,
    /// This call. The callee's own inlined calls follow it.
    call: Inline,
    values: SecondaryMap<Value, PackedOption<Value>>,
}

impl<'a> CalleeCopier<'a> {
    fn new(function: &mut Function, site: CallSite, callee: &'a Function) -> Self {
        let copy = CalleeCopier {
            callee,
            first_slot: function.slots.len() as u32,
            first_block: function.blocks.len() as u32,
            call: function.inlines.next_key(),
            values: SecondaryMap::new(),
        };
        function.slots.extend(callee.slots.values().cloned());
        for block in callee.blocks.values() {
            function.add_block(block.label.expand());
        }
        function.layout.extend(callee.layout.iter().map(|&block| copy.block(block)));
        function.inlines.push(InlinedCall {
            callee: site.callee,
            span: function.span_of(site.call),
            parent: function.inlined_from[site.call].expand(),
            tail_calls: callee.tail_calls.map(|slot| copy.slot(slot)),
        });
        for inner in callee.inlines.values() {
            let tail_calls = inner.tail_calls.map(|slot| copy.slot(slot));
            let parent = Some(copy.inline(inner.parent));
            function.inlines.push(InlinedCall { parent, tail_calls, ..*inner });
        }
        copy
    }

    fn slot(&self, slot: Slot) -> Slot {
        Slot::from_u32(self.first_slot + slot.as_u32())
    }

    fn block(&self, block: Block) -> Block {
        Block::from_u32(self.first_block + block.as_u32())
    }

    fn inline(&self, inner: Option<Inline>) -> Inline {
        inner.map_or(self.call, |inner| Inline::from_u32(self.call.as_u32() + 1 + inner.as_u32()))
    }

    /// Makes a value at its first mention, which may come before its block is copied.
    fn value(&mut self, function: &mut Function, original: Value) -> Value {
        self.values[original].expand().unwrap_or_else(|| {
            let mut op = self.callee.ops[original];
            if let Some(slot) = op.slot_mut() {
                *slot = self.slot(*slot);
            }
            let value = function.add(op, self.callee.span_of(original));
            function.inlined_from[value] =
                self.inline(self.callee.inlined_from[original].expand()).into();
            self.values[original] = value.into();
            value
        })
    }

    fn inst(&mut self, function: &mut Function, original: Value) -> Value {
        let (value, callee) = (self.value(function, original), self.callee);
        let mut op = function.ops[value];
        match &mut op {
            Op::Call { args, .. } => {
                let values: Vec<Value> =
                    callee.args(*args).iter().map(|&arg| self.value(function, arg)).collect();
                *args = function.add_args(&values);
            }
            Op::Phi(_, phi) => {
                let edge = |&(from, value)| (self.block(from), self.value(function, value));
                let edges = callee.phis[*phi].iter().map(edge).collect();
                *phi = function.phis.push(edges);
            }
            op => op.each_operand_mut(|operand| *operand = self.value(function, *operand)),
        }
        function.ops[value] = op;
        value
    }
}
