//! Code after a `return`, `break`, `continue` or endless loop.
//!
//! Code that a constant condition switches off, as `if (DEBUG)` does, is meant to be dead
//! and is not reported. Nor is a last `return 0;` that only follows an endless loop.

use cranelift_entity::SecondaryMap;

use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Block, Function, Module, Terminator};
use crate::source::{Span, Symbol};

/// The labels that both lowerings give to the block after a loop.
const LOOP_ENDS: [&str; 3] = ["while.end", "for.end", "do.end"];

/// One warning for each stretch of dead code.
pub fn warnings(module: &Module, function: &Function) -> Vec<Diagnostic> {
    let flow = Flow { function, loop_ends: LOOP_ENDS.map(|label| module.names.find(label)) };
    let mut is_live = SecondaryMap::new();
    flow.flood(function.entry(), &mut is_live);
    let mut is_explained = is_live.clone();
    let mut warnings = Vec::new();
    // The last live block, until the dead code after it has been reported.
    let mut cause = None;
    for &block in &function.layout {
        if is_live[block] {
            cause = Some(block);
        } else if !is_explained[block]
            && let Some(span) = flow.first_code(block)
        {
            flow.flood(block, &mut is_explained);
            warnings.extend(cause.take().map(|cause| flow.warning(cause, block, span)));
        }
    }
    warnings
}

struct Flow<'a> {
    function: &'a Function,
    loop_ends: [Option<Symbol>; 3],
}

impl Flow<'_> {
    /// Marks the blocks that `start` leads to, except by the exit of an endless loop.
    fn flood(&self, start: Block, marked: &mut SecondaryMap<Block, bool>) {
        let always_holds = |test| self.function.as_const(test).is_some_and(|it| it.is_true());
        let is_endless = |test, end| always_holds(test) && self.ends_loop(end);
        let mut waiting = vec![start];
        while let Some(block) = waiting.pop() {
            match self.function.terminator(block) {
                _ if std::mem::replace(&mut marked[block], true) => {}
                Terminator::Branch(test, body, end) if is_endless(test, end) => waiting.push(body),
                other => waiting.extend(other.successors()),
            }
        }
    }

    fn ends_loop(&self, block: Block) -> bool {
        let label = self.function.blocks[block].label.expand();
        label.is_some() && self.loop_ends.contains(&label)
    }

    /// Where a dead block's first statement is. None if the compiler alone put the block there.
    fn first_code(&self, block: Block) -> Option<Span> {
        let function = self.function;
        let returns = match function.terminator(block) {
            Terminator::Return(Some(value)) => {
                function.as_const(value).is_none() || !self.ends_loop(block)
            }
            _ => false,
        };
        let end = if returns { function.blocks[block].span } else { Span::NONE };
        let spans = function.insts(block).iter().map(|&inst| function.span_of(inst));
        spans.chain([end]).filter(|&span| span != Span::NONE).min()
    }

    fn warning(&self, cause: Block, dead: Block, span: Span) -> Diagnostic {
        let warning =
            Code::UnreachableCode.warning(span, "unreachable code").label("this never runs");
        if self.ends_loop(dead) {
            warning.help("it follows a loop that never ends; remove it, or add a `break`")
        } else if self.function.blocks[dead].label.is_some() {
            warning.help("every way to it ends in `return`, `break` or `continue`; remove it")
        } else {
            let warning = warning.related(self.function.blocks[cause].span, "control leaves here");
            warning.help("remove it, or move it up")
        }
    }
}
