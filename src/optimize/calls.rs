//! The call graph under the roots of a plan, and which passes each function in it gets.

use rustc_hash::FxHashSet;

use super::plan::Plan;
use crate::analysis::Loops;
use crate::ir::{Func, Function, Module};

/// Some passes take time in the product of a function's blocks and slots, or of its size and
/// the depth of its loops. A function past one of these is left as it is.
pub const MAX_BLOCKS_BY_SLOTS: usize = 1 << 24;
pub const MAX_LOOP_DEPTH: u32 = 24;

/// Each list has callees before their callers, and is part of the list above it.
pub struct CallGraph {
    /// Every function with a body that a root may call.
    pub postorder: Vec<Func>,
    /// Those that the passes can take.
    pub tractable: Vec<Func>,
    /// Those that have run.
    pub warm: Vec<Func>,
    pub roots: Vec<Func>,
    is_warm: FxHashSet<Func>,
    /// The functions under which there is sure to be no recursion.
    is_bounded: FxHashSet<Func>,
}

impl CallGraph {
    pub fn new(module: &Module, plan: &Plan) -> Self {
        let postorder = postorder(module, plan.roots);
        let mut is_bounded = FxHashSet::default();
        for &func in &postorder {
            // A callee that comes later closes a cycle. One with no body may do anything.
            if module.functions[func].callees().all(|callee| is_bounded.contains(&callee)) {
                is_bounded.insert(func);
            }
        }
        let those = |all: &[Func], passes: &dyn Fn(&Func) -> bool| -> Vec<Func> {
            all.iter().copied().filter(passes).collect()
        };
        let is_root: FxHashSet<Func> = plan.roots.iter().copied().collect();
        let tractable = those(&postorder, &|&func| is_tractable(&module.functions[func]));
        let warm = those(&tractable, &|func| !plan.cold.contains(func));
        let roots = those(&warm, &|func| is_root.contains(func));
        let is_warm = warm.iter().copied().collect();
        CallGraph { postorder, tractable, warm, roots, is_warm, is_bounded }
    }

    pub fn may_inline(&self, func: Func) -> bool {
        self.is_warm.contains(&func)
    }

    /// False only if the function is never on the stack twice.
    pub fn may_recurse(&self, func: Func) -> bool {
        !self.is_bounded.contains(&func)
    }
}

/// A depth-first search, with a stack of its own since calls may nest to any depth.
fn postorder(module: &Module, roots: &[Func]) -> Vec<Func> {
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    for &root in roots {
        let (mut path, mut next) = (Vec::new(), Some(root));
        loop {
            if let Some(func) = next
                && module.functions[func].has_body()
                && seen.insert(func)
            {
                path.push((func, module.functions[func].callees()));
            }
            let Some((func, callees)) = path.last_mut() else { break };
            next = callees.next();
            if next.is_none() {
                order.push(*func);
                path.pop();
            }
        }
    }
    order
}

/// Whether the passes can take a function in reasonable time.
pub fn is_tractable(function: &Function) -> bool {
    function.layout.len().saturating_mul(function.slots.len()) <= MAX_BLOCKS_BY_SLOTS
        && Loops::nested_at_most(function, MAX_LOOP_DEPTH).is_some()
}
