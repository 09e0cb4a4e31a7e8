//! A variable may be read before it is set exactly when it is live at its declaration.

use std::collections::VecDeque;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use crate::analysis::{Access, Liveness, Set, Solution, solve};
use crate::diagnostic::Diagnostic;
use crate::ir::{Block, Cfg, Function, Module, Op, Slot, Value};

/// The most blocks times variables in one run of liveness. More variables take more runs.
const MOST_BITS: usize = 1 << 29;
/// The most variables that are reported in one function. Each costs a search.
const MOST_WARNINGS: usize = 100;

/// A scalar's declaration with no initialiser.
#[derive(Clone, Copy)]
struct Declaration {
    slot: Slot,
    block: Block,
    /// The first read after it in its own block, if that comes before any write.
    read: Option<Value>,
}

pub fn warnings(module: &Module, function: &Function, cfg: &Cfg) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let declarations = left_unset(function, cfg);
    for batch in declarations.chunks((MOST_BITS / function.blocks.len()).max(1)) {
        let liveness = Liveness { variables: batch.iter().map(|declared| declared.slot).collect() };
        let live = solve(&liveness, function, cfg);
        let found = batch.iter().enumerate().filter_map(|(number, declared)| {
            let read = declared.read.or_else(|| nearest_read(function, &live, number, declared))?;
            Some(warning(module, function, declared.slot, read))
        });
        let room = MOST_WARNINGS - warnings.len();
        warnings.extend(found.take(room));
    }
    warnings
}

/// The declarations whose own block does not set the variable before anything reads it.
fn left_unset(function: &Function, cfg: &Cfg) -> Vec<Declaration> {
    let mut declarations: SecondaryMap<Slot, Option<Declaration>> = SecondaryMap::new();
    for &block in cfg.order() {
        for &inst in function.insts(block) {
            let Some(Access { slot, reads, .. }) = Access::of(&function.ops[inst]) else {
                continue;
            };
            match (function.ops[inst], &mut declarations[slot]) {
                (Op::Unset(_), declared) => {
                    *declared = Some(Declaration { slot, block, read: None })
                }
                (_, Some(declared)) if declared.block != block || declared.read.is_some() => {}
                (_, Some(declared)) if reads => declared.read = Some(inst),
                (_, declared) => *declared = None,
            }
        }
    }
    let is_scalar = |declared: &Declaration| !function.slots[declared.slot].is_array();
    declarations.values().flatten().copied().filter(is_scalar).collect()
}

/// Searches breadth first through the blocks where variable `number` is live.
fn nearest_read(
    function: &Function,
    live: &Solution<Set>,
    number: usize,
    declared: &Declaration,
) -> Option<Value> {
    let reads_it = |inst: &&Value| {
        Access::of(&function.ops[**inst]).is_some_and(|access| access.slot == declared.slot)
    };
    let mut seen = FxHashSet::default();
    let mut queue: VecDeque<Block> = function.terminator(declared.block).successors().collect();
    while let Some(block) = queue.pop_front() {
        if live.at_start(block)[number] && seen.insert(block) {
            if let Some(&read) = function.insts(block).iter().find(reads_it) {
                return Some(read);
            }
            queue.extend(function.terminator(block).successors());
        }
    }
    None
}

fn warning(module: &Module, function: &Function, slot: Slot, read: Value) -> Diagnostic {
    let variable = &function.slots[slot];
    let name = variable.name.map_or("", |name| &module.names[name]);
    Diagnostic::warning(function.span_of(read), format!("`{name}` may be read before it is set"))
        .label("read here")
        .related(variable.span, "declared here with no value")
        .help("give it a value; syforth reads 0 here, but other compilers need not")
}
