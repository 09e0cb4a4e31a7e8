//! `--checked`: a run that stops at undefined behaviour.
//!
//! The checks are more IR, written into a copy of each function before the optimiser sees
//! it. So they run on the same interpreter, and a normal run knows nothing of them.
//! `instrument` copies the code and checks scalars, `arrays` checks elements, `report`
//! words what was found, and `order` runs the program again from right to left.

mod arrays;
mod instrument;
mod order;
mod report;
mod survey;
mod vocabulary;

use std::io::{Read, Write};
use std::sync::Arc;
use std::time::Instant;

use cranelift_entity::PrimaryMap;

use super::Options;
use super::runtime::replay::{Printed, Tape};
use super::runtime::{self, Console, Process, Run, STACK_BYTES, Stop};
use crate::ir::{Const, Global, GlobalData, Import, ImportData, Module, Type, Variable};
use crate::optimize::optimize;
use crate::source::{SourceFile, Sources, Span};
use crate::threaded::{ArrayArgument, Code, Config};
use order::Rerun;
pub use report::{Check, Failed, Named};
use survey::Survey;

/// A program to run with checks, and how it was compiled.
pub struct Checked<'a> {
    pub sources: &'a Sources,
    pub file: &'a Arc<SourceFile>,
    pub options: &'a Options,
    pub optimize: bool,
    /// Whether an int's overflow stops the program too.
    pub overflow: bool,
    /// See [`Console::flushing_lines`].
    pub flushes_lines: bool,
}

impl Checked<'_> {
    /// Whether the order of evaluation can be checked. That takes the AST lowering, which
    /// knows nothing of a user's words.
    pub fn checks_order(&self) -> bool {
        self.options.words.is_empty()
    }

    /// Runs `module`, which is the file as it was lowered, with no optimisation. `failed` is
    /// from the same compilation.
    pub fn run(
        &self,
        mut module: Module,
        failed: &[Failed],
        input: &mut dyn Read,
        output: &mut dyn Write,
    ) -> Run {
        let counts = |failed: &&Failed| self.overflow || !failed.check.is_of_wrapping();
        if let Some(first) = failed.iter().filter(counts).min_by_key(|failed| failed.span.end) {
            let fault = first.check.report(first.span, |at| first.values[at], &module.names, &[]);
            let fault = fault.note("note", "this is a constant expression, so nothing has run");
            return Run { ending: Err(Stop::Fault(Box::new(fault))), timers: Default::default() };
        }
        let started = Instant::now();
        let survey = Survey::of(&module);
        let checks = Checks::insert(&mut module, &survey, self.overflow);
        if self.optimize {
            optimize(&mut module, None);
        }
        let (mut tape, mut printed) = (Tape::new(input), Printed::copying_to(output));
        let console = Console::new(&mut tape, &mut printed).flushing_lines(self.flushes_lines);
        // The shadows of local arrays take as much room again.
        let code = Code::new(Config { frame_bytes: 2 * STACK_BYTES, ..Config::default() });
        let mut run = runtime::run_with(&module, self.sources, console, code, |process, import| {
            checks.serve(process, import, &module)
        });
        if let (Ok(status), true) = (&run.ending, self.checks_order()) {
            let first = (printed.into_digest(), *status);
            let rerun = Rerun::new(self, tape, first, started.elapsed());
            run.ending = rerun.check(&survey.effectful_calls).and(run.ending);
        }
        run
    }
}

/// The checks of one module, and what its code needs to make them.
struct Checks {
    overflow: bool,
    /// Each check and its place. The code reports one by its index.
    sites: Vec<(Check, Span)>,
    /// The `const` arrays that are passed as arguments; see [`arrays`].
    constants: Vec<Named>,
    /// Whether the function that returned last did so with no result.
    fell_off: Global,
    /// The stamp that was given out last.
    last_stamp: Global,
    /// What is passed as the shadow of an array that needs none.
    no_shadow: Global,
    /// `report(site, values...)`, which does not return.
    report: Import,
    /// `elements_read()`: how many the last `getarray` or `getfarray` stored.
    elements_read: Import,
    /// `stamp_all(count, stamp, shadow)`.
    stamp_all: Import,
    /// `first_unstamped(count, stamp, shadow)`, or -1.
    first_unstamped: Import,
}

impl Checks {
    fn insert(module: &mut Module, survey: &Survey, overflow: bool) -> Checks {
        let mut global = |dims: &[u32]| {
            let variable =
                Variable { dims: dims.into(), ..Variable::scalar(None, Type::Int, Span::NONE) };
            module.globals.push(GlobalData { variable, init: Vec::new() })
        };
        let mut import = |name, params, variadic, result| {
            module.imports.push(ImportData { name, params, variadic, result })
        };
        let on_shadow = &[Type::Int, Type::Int, Type::IntPointer];
        let mut checks = Checks {
            overflow,
            sites: Vec::new(),
            constants: Vec::new(),
            fell_off: global(&[]),
            last_stamp: global(&[]),
            no_shadow: global(&[1]),
            report: import("checked.report", &[Type::Int], true, None),
            elements_read: import("checked.elements_read", &[], false, Some(Type::Int)),
            stamp_all: import("checked.stamp_all", on_shadow, false, None),
            first_unstamped: import("checked.first_unstamped", on_shadow, false, Some(Type::Int)),
        };
        let copy = |func| instrument::copy(module, func, survey, &mut checks);
        module.functions = module.functions.keys().map(copy).collect::<PrimaryMap<_, _>>();
        checks
    }

    fn serve(&self, process: &mut Process, import: Import, module: &Module) -> Result<(), Stop> {
        let machine = &mut process.machine;
        if import == self.report {
            let (check, span) = self.sites[machine.int_argument(0) as usize];
            let diagnostic = check.report(
                span,
                |at| machine.int_argument(at + 1),
                &module.names,
                &self.constants,
            );
            return Err(process.stop(diagnostic));
        }
        if import == self.elements_read {
            machine.reply(Const::Int(process.elements_read as i32));
            return Ok(());
        }
        let (count, stamp) = (machine.int_argument(0).max(0), machine.int_argument(1) as u32);
        let ArrayArgument { elements, offset } = machine.array_argument(2);
        // The code has already checked the count and every subscript.
        let shadow = &mut elements[offset as usize..][..count as usize];
        if import == self.stamp_all {
            shadow.fill(stamp);
        } else {
            debug_assert_eq!(import, self.first_unstamped);
            let first = shadow.iter().position(|&found| found != stamp);
            machine.reply(Const::Int(first.map_or(-1, |index| index as i32)));
        }
        Ok(())
    }
}
