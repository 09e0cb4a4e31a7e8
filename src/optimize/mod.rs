//! IR to IR, a pass per file.
//!
//! No pass changes a result, or which fault comes first, or the line and calls that it is
//! reported with; only the depth at which the stack fills may differ.
//!
//! From `promote` on, the IR is in static single assignment form (SSA): scalars are values,
//! joined by phis. Machine code is made from that. For threaded code, `demote` leaves SSA again.

mod algebra;
mod calls;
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
mod memory;
mod narrow;
mod outline;
mod plan;
mod points_to;
mod preheaders;
mod promote;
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

pub use outline::{Outlined, Outliner};
pub use plan::{Plan, Summary, Target};
pub use points_to::PointsTo;

use crate::ir::{Func, Function, Module, Printer, verify_function};
use calls::CallGraph;
use effects::Effects;

/// What a pass may know beyond the function that it rewrites.
struct Context<'a> {
    /// The function itself is only a stand-in here.
    module: &'a Module,
    func: Func,
    effects: &'a Effects,
    calls: &'a CallGraph,
    plan: &'a Plan<'a>,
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
];

/// These make the inner interpreter dispatch fewer instructions.
const FOR_THREADED_CODE: &[Pass] = &[
    ("recompute", recompute::run),
    ("schedule", schedule::run),
    ("demote", demote::run),
    ("lay out", layout::run),
    ("duplicate tails", duplicate::run),
];

/// The tests of a vector loop go in its preheader.
const FOR_MACHINE_CODE: &[Pass] =
    &[("add preheaders", |function, _| drop(preheaders::add(function)))];

type Watcher<'a> = &'a mut dyn FnMut(&str, &Module);

/// Optimises every function of a whole program. `watch` sees the module after each pass, with
/// the pass's name.
pub fn optimize(module: &mut Module, target: Target, watch: Option<Watcher>) {
    let mut summary = Summary::default();
    module.functions.iter().for_each(|(func, function)| summary.note(func, function));
    let points_to = summary.arguments.solve(module);
    module.functions.iter_mut().for_each(|(func, function)| points_to.apply(func, function));
    let roots: Vec<Func> = module.functions.keys().collect();
    let plan = Plan { roots: &roots, cold: &[], summary: &summary, table_room: u32::MAX, target };
    run_plan(&plan, module, watch);
}

/// Optimises the roots of a plan. What they call is read and changed too, if it has a body.
pub fn run_plan(plan: &Plan, module: &mut Module, mut watch: Option<Watcher>) {
    let mut show = |name: &str, module: &Module| {
        if let Some(watch) = &mut watch {
            watch(name, module);
        }
    };
    let calls = CallGraph::new(module, plan);
    let run =
        |module: &mut Module, funcs: &[Func], passes: &[Pass], effects: &Effects, show: Watcher| {
            for &(name, pass) in passes {
                for &func in funcs {
                    let stand_in = module.functions[func].header();
                    let mut function = std::mem::replace(&mut module.functions[func], stand_in);
                    pass(&mut function, &Context { module, func, effects, calls: &calls, plan });
                    module.functions[func] = function;
                    debug_verify(module, func, name);
                }
                show(name, module);
            }
        };
    run(module, &calls.tractable, FIRST, &Effects::default(), &mut show);
    let effects = Effects::of(module, &calls.postorder);
    run(module, &calls.warm, &[("inline", inline::run)], &effects, &mut show);
    run(module, &calls.roots, EARLY, &effects, &mut show);
    let mut room = plan.table_room;
    calls.roots.iter().for_each(|&func| tables::run(module, func, &effects, &mut room));
    show("constant tables", module);
    run(module, &calls.roots, LATE, &effects, &mut show);
    let last = match plan.target {
        Target::Threaded => FOR_THREADED_CODE,
        Target::Machine => FOR_MACHINE_CODE,
    };
    run(module, &calls.roots, last, &effects, &mut show);
}

fn debug_verify(module: &Module, func: Func, pass: &str) {
    let function = &module.functions[func];
    if cfg!(debug_assertions)
        && let Err(invalid) = verify_function(module, function)
    {
        panic!("after {pass}: {invalid}\n{}", Printer::new(module, function));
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
