//! Code after a `return`, `break`, `continue` or endless loop.
//!
//! Code that a constant condition switches off, as `if (DEBUG)` does, is meant to be dead
//! and is not reported. Nor is a last `return 0;` that only follows an endless loop.

use cranelift_entity::SecondaryMap;

use crate::diagnostic::Diagnostic;
use crate::ir::{Block, Cfg, Function, Terminator};
use crate::source::Span;

/// One warning for each stretch of dead code.
pub fn warnings(function: &Function) -> Vec<Diagnostic> {
    let cfg = Cfg::new(function);
    let mut is_live = SecondaryMap::new();
    flood(function, &cfg, function.entry(), &mut is_live);
    let mut is_explained = is_live.clone();
    let mut warnings = Vec::new();
    // The last live block, until the dead code after it has been reported.
    let mut cause = None;
    for &block in &function.layout {
        if is_live[block] {
            cause = Some(block);
        } else if !is_explained[block]
            && let Some(span) = first_code(function, &cfg, block)
        {
            flood(function, &cfg, block, &mut is_explained);
            warnings.extend(cause.take().map(|cause| warning(function, &cfg, cause, block, span)));
        }
    }
    warnings
}

/// Marks the blocks that `start` leads to, except by the exit of an endless loop.
fn flood(function: &Function, cfg: &Cfg, start: Block, marked: &mut SecondaryMap<Block, bool>) {
    let mut waiting = vec![start];
    while let Some(block) = waiting.pop() {
        if !std::mem::replace(&mut marked[block], true) {
            let arms = if is_endless_test(function, cfg, block) { 1 } else { 2 };
            waiting.extend(function.terminator(block).successors().take(arms));
        }
    }
}

/// Whether a block tests a true constant at the head or the foot of a loop.
fn is_endless_test(function: &Function, cfg: &Cfg, block: Block) -> bool {
    let Terminator::Branch(test, yes, _) = function.terminator(block) else { return false };
    let is_back_edge = |from, to| cfg.is_reachable(from) && cfg.rank(from) >= cfg.rank(to);
    function.as_const(test).is_some_and(|test| test.is_true())
        && (is_back_edge(block, yes)
            || cfg.predecessors(block).iter().any(|&from| is_back_edge(from, block)))
}

/// Where a dead block's first statement is. None if the compiler alone put the block there.
fn first_code(function: &Function, cfg: &Cfg, block: Block) -> Option<Span> {
    let spans = function.insts(block).iter().map(|&inst| function.span_of(inst));
    let follows_endless_loop = cfg.is_reachable(block);
    let returns = match function.terminator(block) {
        Terminator::Return(Some(value)) => {
            function.as_const(value).is_none() || !follows_endless_loop
        }
        _ => false,
    };
    let spans = spans.chain(returns.then_some(function.blocks[block].span));
    spans.filter(|&span| span != Span::NONE).min()
}

fn warning(function: &Function, cfg: &Cfg, cause: Block, dead: Block, span: Span) -> Diagnostic {
    let warning = Diagnostic::warning(span, "unreachable code").label("this never runs");
    if cfg.is_reachable(dead) {
        return warning.help("it follows a loop that never ends; remove it, or add a `break`");
    }
    let warning = warning.help("remove it, or move it to where control can get");
    match function.blocks[cause].span {
        leaves if leaves.start < span.start => warning.related(leaves, "control leaves here"),
        _ => warning,
    }
}
