//! Reads of a variable that some path reaches from its declaration with no write between.

use cranelift_entity::SecondaryMap;

use crate::analysis::{Access, Analysis, Direction, Set, Variables, solve};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Block, Cfg, Function, Module, Op, Slot, Terminator, Value};

/// The most blocks times variables in one run of the analysis. More variables take more runs.
const MAX_BITS: usize = 1 << 29;
/// The most variables that are reported in one function.
const MAX_WARNINGS: usize = 100;

/// One warning for each such variable, at its first such read.
pub fn warnings(module: &Module, function: &Function, cfg: &Cfg) -> Vec<Diagnostic> {
    let mut first_reads: SecondaryMap<Slot, Option<Value>> = SecondaryMap::new();
    for batch in suspects(function).chunks((MAX_BITS / function.blocks.len()).max(1)) {
        let analysis = MayBeUnset { variables: batch.iter().copied().collect(), cfg };
        let solution = solve(&analysis, function, cfg);
        for &block in cfg.order() {
            analysis.walk(function, block, &mut solution.at_start(block).clone(), |slot, read| {
                first_reads[slot] = Some(first_reads[slot].map_or(read, |other| other.min(read)));
            });
        }
    }
    let found = first_reads.iter().filter_map(|(slot, &read)| Some((slot, read?)));
    found.take(MAX_WARNINGS).map(|(slot, read)| warning(module, function, slot, read)).collect()
}

/// The scalars that are read somewhere, and whose declaration is not followed at once by a write.
fn suspects(function: &Function) -> Vec<Slot> {
    // The block of each declaration that nothing has written after.
    let mut unset_in: SecondaryMap<Slot, Option<Block>> = SecondaryMap::new();
    let mut is_read: SecondaryMap<Slot, bool> = SecondaryMap::new();
    for &block in &function.layout {
        for op in function.insts(block).iter().map(|&inst| &function.ops[inst]) {
            let Some(Access { slot, reads, .. }) = Access::of(op) else { continue };
            match op {
                Op::Unset(_) => unset_in[slot] = Some(block),
                _ if reads => is_read[slot] = true,
                _ if unset_in[slot] == Some(block) && !is_read[slot] => unset_in[slot] = None,
                _ => {}
            }
        }
    }
    function.slots.keys().filter(|&slot| unset_in[slot].is_some() && is_read[slot]).collect()
}

/// Forward, may. A fact is the set of the variables that may have no value yet.
struct MayBeUnset<'a> {
    variables: Variables,
    cfg: &'a Cfg,
}

impl MayBeUnset<'_> {
    fn walk(
        &self,
        function: &Function,
        block: Block,
        unset: &mut Set,
        mut on_read: impl FnMut(Slot, Value),
    ) {
        for &inst in function.insts(block) {
            let op = &function.ops[inst];
            let Some(Access { slot, writes, .. }) = Access::of(op) else { continue };
            match self.variables.number(slot) {
                Some(number) if writes => unset.set(number, matches!(op, Op::Unset(_))),
                Some(number) if unset[number] => on_read(slot, inst),
                _ => {}
            }
        }
    }
}

impl Analysis for MayBeUnset<'_> {
    type Fact = Set;

    const DIRECTION: Direction = Direction::Forward;

    fn bottom(&self) -> Set {
        Set::with_capacity(self.variables.slots().len())
    }

    fn transfer(&self, function: &Function, block: Block, unset: &mut Set) {
        self.walk(function, block, unset, |_, _| {});
    }

    /// Leaves out back edges, so one sweep is enough however deep the loops nest. They bring
    /// nothing new: a variable from outside a loop cannot become unset in it, and one from
    /// inside is declared again before it is read.
    fn exit(&self, function: &Function, block: Block, _: &Set) -> Terminator {
        let terminator = function.terminator(block);
        let mut onward = terminator.successors().filter(|&to| !self.cfg.goes_back(block, to));
        match (onward.next(), onward.next()) {
            (None, _) => Terminator::Unreachable,
            (Some(only), None) => Terminator::Jump(only),
            _ => terminator,
        }
    }
}

fn warning(module: &Module, function: &Function, slot: Slot, read: Value) -> Diagnostic {
    let variable = &function.slots[slot];
    let name = variable.name.map_or("", |name| &module.names[name]);
    Code::ReadBeforeSet
        .warning(function.span_of(read), format!("`{name}` may be read before it is set"))
        .label("read here")
        .related(variable.span, "declared here with no value")
        .help("give it a value; syforth reads 0 here, but other compilers need not")
}
