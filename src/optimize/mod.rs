//! IR to IR, a pass per file.
//!
//! The measure is the number of instructions that the inner interpreter dispatches. No pass
//! changes a result, or which fault comes first, or the line and calls that it is reported
//! with; only the depth at which the stack fills may differ.
//!
//! Between `promote` and `demote`, scalars are single-assignment values joined by phis.

mod algebra;
mod arguments;
mod clean;
mod constants;
mod counted;
mod dead;
mod demote;
mod duplicate;
mod edit;
mod effects;
mod hoist;
mod inline;
mod layout;
mod linear;
mod loops;
mod memory;
mod narrow;
mod plan;
mod promote;
mod ranges;
mod recompute;
mod redundancy;
mod rotate;
mod scalars;
mod schedule;
mod select;
mod tables;
mod tail;
mod thread;
mod unroll;
mod unswitch;

pub use plan::{Plan, Planner};

use crate::ir::{Func, Function, Module};
use effects::Effects;

/// What a pass may know beyond the function that it rewrites.
struct Context<'a> {
    /// The function itself is only a stand-in here.
    module: &'a Module,
    func: Func,
    effects: &'a Effects,
}

type Pass = (&'static str, fn(&mut Function, &Context));

/// These need to know nothing of other functions.
const FIRST: &[Pass] = &[
    ("clean", clean::run),
    ("tail recursion", tail::run),
    ("rotate loops", rotate::run),
    ("promote", promote::run),
    ("clean", clean::run),
];

const EARLY: &[Pass] = &[
    ("constants", constants::run),
    ("simplify", simplify),
    ("thread jumps", thread::run),
    ("hoist", hoist::run),
    ("counted loops", counted::run),
    ("scalars in loops", scalars::run),
    ("unroll", unroll::run),
];

const LATE: &[Pass] = &[
    ("narrow", narrow::run),
    ("hoist", hoist::run),
    ("unswitch", unswitch::run),
    ("sums", linear::run),
    ("hoist", hoist::run),
    ("simplify", simplify),
    ("select", select::run),
    ("recompute", recompute::run),
    ("schedule", schedule::run),
    ("demote", demote::run),
    ("lay out", layout::run),
    ("duplicate tails", duplicate::run),
];

type Watcher<'a> = &'a mut dyn FnMut(&str, &Module);

/// Optimises a whole program. `watch` sees the module after each pass, with the pass's name.
pub fn optimize(module: &mut Module, watch: Option<Watcher>) {
    let mut planner = Planner::default();
    module.functions.values().for_each(|function| planner.add(function));
    carry_out(&planner.plan(module.main), module, watch);
}

/// Optimises by a plan. Only the functions that it wants need their bodies.
pub fn carry_out(plan: &Plan, module: &mut Module, mut watch: Option<Watcher>) {
    if plan.chosen.is_empty() {
        return;
    }
    let mut show =
        |name: &str, module: &Module| watch.iter_mut().for_each(|watch| watch(name, module));
    run(module, &plan.chosen, FIRST, &Effects::unknown(), &mut show);
    let effects =
        plan.whole.as_deref().map_or_else(Effects::unknown, |all| Effects::of(module, all));
    let inline = ("inline", inline::run as _);
    run(module, &plan.chosen, &[inline], &effects, &mut show);
    if plan.whole.is_some() {
        arguments::run(module, &plan.chosen);
        show("constant arguments", module);
    }
    run(module, &plan.chosen, EARLY, &effects, &mut show);
    plan.chosen.iter().for_each(|&func| tables::run(module, func, &effects));
    show("constant tables", module);
    run(module, &plan.chosen, LATE, &effects, &mut show);
}

/// Optimises one function of a program that is still growing, as Forth's is.
/// Its callees may be inlined, so optimise them first.
pub fn optimize_function(module: &mut Module, func: Func) {
    if plan::is_tractable(&module.functions[func]) {
        for passes in [FIRST, EARLY, LATE] {
            run(module, &[func], passes, &Effects::unknown(), &mut |_, _| {});
        }
    }
}

fn run(module: &mut Module, funcs: &[Func], passes: &[Pass], effects: &Effects, show: Watcher) {
    for &(name, pass) in passes {
        for &func in funcs {
            let Function { name, span, result, .. } = module.functions[func];
            let stand_in = Function::new(name, span, result);
            let mut function = std::mem::replace(&mut module.functions[func], stand_in);
            pass(&mut function, &Context { module, func, effects });
            module.functions[func] = function;
            #[cfg(debug_assertions)]
            if let Err(invalid) = crate::ir::verify_function(module, &module.functions[func]) {
                panic!(
                    "after {name}: {invalid}\n{}",
                    crate::ir::Printer::new(module, &module.functions[func])
                );
            }
        }
        show(name, module);
    }
}

/// Tidies up after a pass. Each step may make work for the others.
fn simplify(function: &mut Function, context: &Context) {
    const ROUNDS: usize = 4;
    clean::run(function, context);
    for _ in 0..ROUNDS {
        let decided = redundancy::run(function, context);
        dead::run(function);
        if !(clean::tidy(function) | decided) {
            break;
        }
    }
}

/// After a pass that moved values into slots, so that it could copy blocks.
fn rebuild(function: &mut Function, context: &Context) {
    clean::run(function, context);
    promote::run(function, context);
    simplify(function, context);
}
