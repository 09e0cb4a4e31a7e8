//! IR to IR, a pass per file. Each opens with an example, which `tests/main/passes.rs` runs.
//!
//! No pass changes a result, or which fault comes first, or the line and calls that it is
//! reported with; only the depth at which the stack fills may differ.
//!
//! From `mem2reg` on, the IR is in static single assignment form (SSA): scalars are values,
//! joined by phis. Machine code is made from that. For threaded code, `out_of_ssa` leaves it again.

mod algebra;
mod block_layout;
mod calls;
mod constant_tables;
mod context;
mod dce;
mod edit;
mod effects;
mod gvn;
mod if_conversion;
mod inline;
mod jump_threading;
mod known_loads;
mod licm;
mod loop_deletion;
mod loop_rotation;
mod mem2reg;
mod out_of_ssa;
mod outline;
mod plan;
mod points_to;
mod preheaders;
mod range_propagation;
mod reassociate;
mod rematerialize;
mod scalar_promotion;
mod simplify;
mod simplify_cfg;
mod tail_duplication;
mod tail_recursion;
mod unroll;
mod unswitch;

pub use calls::{MAX_LOOP_DEPTH, is_tractable};
pub use effects::may_alias;
pub use mem2reg::run as into_ssa;
pub use outline::{Outlined, Outliner};
pub use plan::{Plan, Summary, Target};
pub use points_to::PointsTo;

use crate::ir::{Func, Function, Module, Printer, verify_function};
use calls::CallGraph;
use context::Context;
use effects::Effects;

type Pass = (&'static str, fn(&mut Function, &Context));

/// These need to know nothing of other functions.
const INTO_SSA: &[Pass] = &[
    ("simplify cfg", |function, _| _ = simplify_cfg::run(function)),
    ("tail recursion", tail_recursion::run),
    ("loop rotation", |function, _| loop_rotation::run(function)),
    ("mem2reg", |function, _| mem2reg::run(function)),
    ("simplify cfg", |function, _| _ = simplify_cfg::run(function)),
];

/// A callee goes through these before its callers do.
const INLINING: &[Pass] = &[
    ("gvn", |function, context| _ = gvn::run(function, context)),
    ("dce", |function, _| dce::run(function)),
    ("simplify", simplify::run),
    ("inline", inline::run),
];

const EARLY: &[Pass] = &[
    ("jump threading", jump_threading::run),
    ("licm", licm::run),
    ("scalar promotion", scalar_promotion::run),
    ("unroll", unroll::run),
];

const LATE: &[Pass] = &[
    ("range propagation", range_propagation::run),
    ("licm", licm::run),
    ("unswitch", unswitch::run),
    ("reassociate", |function, _| reassociate::run(function)),
    ("licm", licm::run),
    // Only now is `s = s + a + b` one step, which makes `s` an induction variable.
    ("loop deletion", loop_deletion::run),
    ("simplify", simplify::run),
    ("if conversion", if_conversion::run),
];

/// These make the inner interpreter dispatch fewer instructions.
const FOR_THREADED_CODE: &[Pass] = &[
    ("rematerialize", |function, _| rematerialize::run(function)),
    ("out of ssa", |function, _| out_of_ssa::run(function)),
    ("block layout", |function, _| block_layout::run(function)),
    ("tail duplication", |function, _| tail_duplication::run(function)),
];

/// The tests of a vector loop go in its preheader.
const FOR_MACHINE_CODE: &[Pass] = &[("preheaders", |function, _| _ = preheaders::add(function))];

/// Sees the module after each pass, with the pass's name.
pub type Watcher<'a> = &'a mut dyn FnMut(&str, &Module);

/// Optimises every function of a whole program.
pub fn optimize(module: &mut Module, target: Target, watch: Option<Watcher>) {
    let mut ignore = |_: &str, _: &Module| {};
    let watch = watch.unwrap_or(&mut ignore);
    let mut summary = Summary::default();
    for (func, function) in &module.functions {
        summary.note(func, function);
    }
    let points_to = summary.arguments.solve(module);
    for (func, function) in &mut module.functions {
        points_to.apply(func, function);
    }
    watch("points to", module);
    let roots: Vec<Func> = module.functions.keys().collect();
    let plan = Plan { roots: &roots, cold: &[], summary: &summary, table_room: u32::MAX, target };
    run_plan(&plan, module, watch);
}

/// Optimises the roots of a plan. What they call is read and changed too, if it has a body.
pub fn run_plan(plan: &Plan, module: &mut Module, watch: Watcher) {
    let calls = &CallGraph::new(module, plan);
    let mut pipeline = Pipeline { module, plan, calls, effects: Effects::default(), watch };
    pipeline.run(INTO_SSA, &calls.tractable);
    pipeline.effects = Effects::of(pipeline.module, &calls.postorder);
    pipeline.run(INLINING, &calls.warm);
    pipeline.run(EARLY, &calls.roots);

    // This pass alone adds to the module.
    let mut room = plan.table_room;
    for &func in &calls.roots {
        constant_tables::run(pipeline.module, func, &pipeline.effects, &mut room);
    }
    (pipeline.watch)("constant tables", pipeline.module);

    pipeline.run(LATE, &calls.roots);
    match plan.target {
        Target::Threaded => pipeline.run(FOR_THREADED_CODE, &calls.roots),
        Target::Machine => pipeline.run(FOR_MACHINE_CODE, &calls.roots),
    }
}

struct Pipeline<'a> {
    module: &'a mut Module,
    plan: &'a Plan<'a>,
    calls: &'a CallGraph,
    effects: Effects,
    watch: Watcher<'a>,
}

impl Pipeline<'_> {
    fn run(&mut self, passes: &[Pass], funcs: &[Func]) {
        let Pipeline { module, plan, calls, effects, watch } = self;
        for &(name, pass) in passes {
            for &func in funcs {
                // The function is taken out, so that the pass can read the rest of the module.
                let stand_in = module.functions[func].header();
                let mut function = std::mem::replace(&mut module.functions[func], stand_in);
                pass(&mut function, &Context { module, func, effects, calls, plan });
                module.functions[func] = function;
                let function = &module.functions[func];
                if cfg!(debug_assertions)
                    && let Err(invalid) = verify_function(module, function)
                {
                    panic!("after {name}: {invalid}\n{}", Printer::new(module, function));
                }
            }
            watch(name, module);
        }
    }
}
