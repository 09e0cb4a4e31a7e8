//! The front door: compile a SysY program, and run it.
//!
//! This is the one place that joins the stages: front end, checks, optimiser and machine.
//! `order` runs a checked program again, from right to left, and `watch` reports each statement.

mod order;
mod watch;

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use web_time::Instant;

use crate::diagnostic::Diagnostic;
use crate::ir::Module;
use crate::optimize::{Target, optimize};
use crate::source::{SourceFile, Sources};
use crate::sysy::checked::{self, Checks};
use crate::sysy::runtime::replay::{Printed, Tape};
use crate::sysy::runtime::{self, Console, Run, STACK_BYTES, Stop};
use crate::sysy::{self, Compilation};
use crate::threaded::{Code, Config, Dynamic};
use order::Rerun;
pub use watch::Watch;
use watch::{Probes, Watcher};

/// Compiles `file`, which is one of `sources`. The Forth words that it loads are added to them.
///
/// A program that is refused gives its errors and warnings, in the order of the source.
pub fn compile(
    sources: &mut Sources,
    file: &Arc<SourceFile>,
    options: &Options,
) -> Result<Program, Vec<Diagnostic>> {
    let mut front_end =
        sysy::Options { unlabelled: !options.readable, ..options.front_end.clone() };
    front_end.derivations |= options.watch.is_on();
    // If nothing will read the IR or add to it, each function becomes threaded code at once.
    let is_ir_needed = options.readable
        || options.watch.is_on()
        || options.checking != Checking::Usual
        || front_end.mirrored.is_some();
    let streams = options.optimize && !is_ir_needed && options.front_end.words.is_empty();
    let mut code = streams.then(|| Code::new(Config { optimize: true, ..Config::default() }));
    let compilation = sysy::compile_into(sources, file, &front_end, code.as_mut());
    let Compilation { module, diagnostics, failed, derivations, .. } = compilation;
    let Some(mut module) = module else { return Err(diagnostics) };

    // The checks go in first, so that the optimiser treats them as part of the program.
    let (mut checks, mut failed_constant) = (None, None);
    if options.checking != Checking::Usual {
        let overflow = options.checking == Checking::Overflow;
        failed_constant = checked::first_failure(&failed, overflow, &module);
        checks = Some(Checks::insert(&mut module, overflow));
    }
    let mut probes = None;
    if options.watch.is_on() {
        probes = Some(Probes::insert(&mut module, file, &derivations, options.watch));
    }
    // Otherwise, only what proves hot is optimised, while the program runs.
    if options.optimize && options.readable {
        optimize(&mut module, Target::Threaded, None);
    }
    Ok(Program {
        sources: sources.clone(),
        file: Arc::clone(file),
        options: options.clone(),
        warnings: diagnostics,
        module,
        streams,
        code,
        checks,
        probes,
        failed_constant,
    })
}

/// How to compile. The default is that of `syforth run`.
#[derive(Debug, Clone)]
pub struct Options {
    /// The lowering, the words files, and which SysY is accepted.
    pub front_end: sysy::Options,
    /// `-O1` or `-O0`.
    pub optimize: bool,
    /// What stops the program when it runs.
    pub checking: Checking,
    /// What [`Program::run_watched`] reports.
    pub watch: Watch,
    /// Whether [`Program::module`] will be read. Then every function keeps its IR, and every
    /// block has a name, which takes longer. With `optimize`, every function is optimised
    /// beforehand, and runs as threaded code.
    pub readable: bool,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            front_end: sysy::Options::default(),
            optimize: true,
            checking: Checking::Usual,
            watch: Watch::default(),
            readable: false,
        }
    }
}

impl Options {
    /// Whether a checked run also checks the order of evaluation. That takes the AST lowering,
    /// which knows nothing of a user's words.
    pub(crate) fn can_check_order(&self) -> bool {
        self.front_end.words.is_empty()
    }
}

/// What stops a running program.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Checking {
    /// An element outside its array, a division by 0, and a full stack.
    Usual,
    /// Any undefined behaviour, as `--checked` does.
    Undefined,
    /// An int that wraps as well, as `--overflow` does.
    Overflow,
}

/// How to run. The default is that of `syforth run` into a file.
#[derive(Debug, Clone)]
pub struct RunOptions {
    /// Which threaded code becomes machine code. None does if the program is not optimised.
    pub dynamic: Dynamic,
    /// Whether to fill [`Run::promotions`].
    pub lists_promotions: bool,
    /// Whether to pass on each line of output at once, as someone at a terminal expects.
    pub flushes_lines: bool,
    /// Whether to gather the output into large writes. Turn it off if the output does that itself.
    pub buffers: bool,
    /// The room for call frames and local arrays. A checked run takes twice as much.
    pub stack_bytes: usize,
    /// If given, the program polls this at each call and loop, and faults when it is set.
    pub interrupt: Option<Arc<AtomicBool>>,
    /// Whether the process ends with this run, so that its memory need not be freed.
    pub ends_process: bool,
}

impl Default for RunOptions {
    fn default() -> Self {
        RunOptions {
            dynamic: Dynamic::default(),
            lists_promotions: false,
            flushes_lines: false,
            buffers: true,
            stack_bytes: STACK_BYTES,
            interrupt: None,
            ends_process: false,
        }
    }
}

impl RunOptions {
    fn console<'io>(&self, input: &'io mut dyn Read, output: &'io mut dyn Write) -> Console<'io> {
        Console::new(input, output).flushing_lines(self.flushes_lines).buffering(self.buffers)
    }
}

/// A SysY program that was accepted.
pub struct Program {
    sources: Sources,
    file: Arc<SourceFile>,
    options: Options,
    warnings: Vec<Diagnostic>,
    module: Module,
    /// Whether the functions may have no IR, but only `code`.
    streams: bool,
    /// The threaded code that was made while compiling, until a run takes it.
    code: Option<Code>,
    checks: Option<Checks>,
    probes: Option<Probes>,
    /// The fault of a checked program that has undefined behaviour in a constant expression.
    failed_constant: Option<Diagnostic>,
}

impl Program {
    /// The compiler's own warnings. [`crate::analysis::warnings`] finds more.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The IR. It is whole only if the program was compiled as [`Options::readable`].
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The same as [`Program::module`], for a caller that will change it.
    pub fn into_module(self) -> Module {
        self.module
    }

    /// Runs the program from its start to its end. All of its output is flushed.
    pub fn run(
        &mut self,
        input: &mut dyn Read,
        output: &mut dyn Write,
        options: &RunOptions,
    ) -> Run {
        self.run_watched(input, output, &mut io::sink(), options)
    }

    /// The same, and writes to `log` what [`Options::watch`] asked for.
    pub fn run_watched(
        &mut self,
        input: &mut dyn Read,
        output: &mut dyn Write,
        log: &mut dyn Write,
        options: &RunOptions,
    ) -> Run {
        if let Some(fault) = &self.failed_constant {
            return Run::stopped(Stop::Fault(Box::new(fault.clone())));
        }
        if self.streams && self.code.is_none() {
            // An earlier run took the code, and there is no IR to make it from.
            *self = self.compile_again(&self.options);
        }
        let config = self.config(options);
        let code = match self.code.take() {
            Some(code) => code.configured(config.clone()),
            None => Code::new(config.clone()),
        };
        let Some(checks) = &self.checks else {
            return self.run_serving(options.console(input, output), code, log);
        };

        // A checked run keeps its input and a digest of its output, to be run again from right to left.
        let started = Instant::now();
        let (mut tape, mut printed) = (Tape::new(input), Printed::copying_to(output));
        let console = options.console(&mut tape, &mut printed).needing_numbers();
        let mut run = self.run_serving(console, code, log);
        if let Ok(status) = run.ending
            && self.options.can_check_order()
        {
            let (output, took) = (printed.into_digest(), started.elapsed());
            let rerun = Rerun { program: self, config, tape, output, status, took };
            run.ending = rerun.check(&checks.effectful_calls).and(run.ending);
        }
        run
    }

    /// Runs `code`, and serves the imports that the checks and the probes have added.
    fn run_serving(&self, console: Console, code: Code, log: &mut dyn Write) -> Run {
        let module = &self.module;
        let mut watcher = self.probes.as_ref().map(|probes| Watcher::new(probes, log));
        let mut run =
            runtime::run(module, &self.sources, console, code, |process, import| {
                match (&mut watcher, &self.checks) {
                    (Some(watcher), _) if watcher.serves(import) => {
                        watcher.serve(&mut process.machine).map_err(Stop::Output)
                    }
                    (_, Some(checks)) => checks.serve(process, import, module),
                    _ => unreachable!("the compiler imports only the library, not {import}"),
                }
            });
        if let Some(watcher) = watcher
            && let Err(error) = watcher.finish()
            && run.ending.is_ok()
        {
            run.ending = Err(Stop::Output(error));
        }
        run
    }

    /// The machine to run on.
    fn config(&self, options: &RunOptions) -> Config {
        // The shadows of a checked run's local arrays take as much room again.
        let copies = if self.checks.is_some() { 2 } else { 1 };
        Config {
            frame_bytes: options.stack_bytes.saturating_mul(copies),
            interrupt: options.interrupt.clone(),
            optimize: self.options.optimize && !self.options.readable,
            dynamic: options.dynamic,
            lists_promotions: options.lists_promotions,
            // A checked program runs again.
            ends_process: options.ends_process && self.checks.is_none(),
            ..Config::default()
        }
    }

    /// Compiles the same source with other options, which must not change what is accepted.
    fn compile_again(&self, options: &Options) -> Program {
        let compiled = compile(&mut self.sources.clone(), &self.file, options);
        compiled.expect("what was accepted once is accepted again, by either lowering")
    }
}
