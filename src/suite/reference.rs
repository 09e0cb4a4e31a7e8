//! What a program means: syforth's own run of it, inside this process and within a time limit.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;

use super::attempt::{Broken, MAX_OUTPUT_BYTES};
use super::generate::{self, Generated};
use super::process;
use super::tree::{self, Node};
use crate::diagnostic::Diagnostic;
use crate::program::{self, Checking, Options, Program, RunOptions};
use crate::source::{self, Sources, Span};
use crate::sysy::runtime::Stop;
use crate::sysy::{self, Dialect};

/// What a program imports whose `getint` discards the rest of the line.
pub const GETINT_OF_LINE: &str = "_sysy_getint_line";

/// A way to compile and run programs.
#[derive(Clone)]
pub struct Reference {
    /// The words files, if there are any.
    pub sources: Sources,
    pub options: Options,
    pub run_options: RunOptions,
}

/// A program that ran to its end, with its input and what it did.
#[derive(Debug, Clone)]
pub struct Specimen {
    pub source: Vec<u8>,
    pub input: Vec<u8>,
    pub output: Vec<u8>,
    pub status: u8,
    /// How long it ran.
    pub took: Duration,
    /// Whether its `getint` discards the rest of the line.
    pub discards_lines: bool,
    /// How many warnings the compiler gave.
    pub warnings: usize,
}

impl Specimen {
    pub fn text(&self) -> String {
        source::decode(&self.source)
    }

    pub fn lines(&self) -> usize {
        self.source.split_inclusive(|&byte| byte == b'\n').count()
    }
}

/// Why a program did not run to its end.
pub struct Stopped {
    /// The first error, or the fault.
    pub diagnostic: Box<Diagnostic>,
    pub sources: Sources,
    /// Whether the fault is only that its time ran out.
    pub is_late: bool,
}

impl Stopped {
    pub fn render(&self) -> String {
        self.diagnostic.render(&self.sources)
    }
}

impl Reference {
    /// A checked run.
    pub fn new(sources: Sources, front_end: sysy::Options) -> Reference {
        let options = Options { front_end, checking: Checking::Undefined, ..Options::default() };
        Reference { sources, options, run_options: RunOptions::default() }
    }

    /// A checked run of what the generator writes with these options.
    pub fn for_generated(options: generate::Options) -> Reference {
        let front_end = sysy::Options { dialect: options.accepted_by(), ..Default::default() };
        Reference::new(Sources::default(), front_end)
    }

    /// A run that is neither checked nor optimised.
    pub fn plain(&self) -> Reference {
        self.with(|options| (options.checking, options.optimize) = (Checking::Usual, false))
    }

    /// The same, with other options.
    pub fn with(&self, change: impl FnOnce(&mut Options)) -> Reference {
        let mut changed = self.clone();
        change(&mut changed.options);
        changed
    }

    pub fn dialect(&self) -> Dialect {
        self.options.front_end.dialect
    }

    pub fn parse(&self, text: &str) -> Option<Node> {
        tree::parse(text, &self.sources, &self.options.front_end)
    }

    /// The errors that a program has in a dialect, each with its line.
    pub fn errors_in(&self, dialect: Dialect, text: &str) -> Vec<(Diagnostic, u32)> {
        let mut sources = self.sources.clone();
        let Ok(file) = sources.add("case", text.to_owned()) else { return Vec::new() };
        let front_end = self.options.front_end.clone();
        let options = sysy::Options { dialect, unlabelled: true, many_errors: true, ..front_end };
        let mut errors = Vec::new();
        for found in sysy::compile(&mut sources, &file, &options).diagnostics {
            let span = found.primary.span;
            if found.is_error() && file.contains(span) {
                errors.push((found, file.line(span)));
            }
        }
        errors
    }

    /// Whether a program's `getint` discards the rest of the line, as Beihang's does from 2024.
    pub fn discards_lines(&self, text: &str) -> bool {
        // Most programs need not be compiled to tell.
        let may = self.dialect().is_beihang() || text.contains("getchar");
        may && self.plain().compile("case", text).is_ok_and(|(program, _)| discards_lines(&program))
    }

    /// A short run owes nothing to the optimiser or to machine code, and is quicker without them.
    /// A long one starts again with both, if the options allow that.
    pub fn run(
        &self,
        name: &str,
        text: &str,
        input: &[u8],
        limit: Duration,
    ) -> Result<Specimen, Stopped> {
        const SHORT: Duration = Duration::from_millis(100);
        let unoptimised = self.with(|options| options.optimize = false);
        if !self.options.optimize || limit <= SHORT {
            return unoptimised.run_once(name, text, input, limit);
        }
        match unoptimised.run_once(name, text, input, SHORT) {
            Err(stop) if stop.is_late => {
                let long = self.run_once(name, text, input, limit)?;
                Ok(Specimen { took: SHORT + long.took, ..long })
            }
            short => short,
        }
    }

    fn run_once(
        &self,
        name: &str,
        text: &str,
        input: &[u8],
        limit: Duration,
    ) -> Result<Specimen, Stopped> {
        let (mut program, sources) = self.compile(name, text)?;
        let mut output = Bounded(Vec::new());
        let stopwatch = Stopwatch::start();
        let (ending, is_late) = within(limit, |interrupt| {
            let options = RunOptions { interrupt: Some(interrupt), ..self.run_options.clone() };
            program.run(&mut &*input, &mut output, &options).ending
        });
        match ending {
            Ok(status) => Ok(Specimen {
                source: text.into(),
                input: input.into(),
                output: output.0,
                status,
                took: stopwatch.elapsed(),
                discards_lines: discards_lines(&program),
                warnings: program.warnings().len(),
            }),
            Err(Stop::Fault(diagnostic)) => Err(Stopped { diagnostic, sources, is_late }),
            Err(other) => Err(unlocated(other, sources)),
        }
    }

    /// Runs a variant of a program that ran for `took`. None if it is refused, faults, or takes so
    /// much longer that it is likely to be endless.
    pub fn run_beside(&self, took: Duration, text: &str, input: &[u8]) -> Option<Specimen> {
        const LEAST: Duration = Duration::from_millis(30);
        self.run("case", text, input, took.saturating_mul(10).saturating_add(LEAST)).ok()
    }

    /// Generates the program of a seed, and runs it. Only a bug of ours can make that fail.
    pub fn run_generated(
        &self,
        seed: u64,
        options: generate::Options,
        limit: Duration,
    ) -> Result<Specimen, Broken> {
        let Generated { source, input } = generate::with_input(seed, options);
        self.run("generated", &source, input.as_bytes(), limit).map_err(|stop| {
            if process::all_are_ended() {
                return Broken::Interrupted;
            }
            let why = stop.render();
            let problem = format!("syforth cannot run its own program of seed {seed}:\n{why}");
            Broken::Tool { problem, help: "this is a bug in syforth; please report it".into() }
        })
    }

    fn compile(&self, name: &str, text: &str) -> Result<(Program, Sources), Stopped> {
        let mut sources = self.sources.clone();
        let file = match sources.add(name, text.to_owned()) {
            Ok(file) => file,
            Err(too_large) => return Err(unlocated(too_large, sources)),
        };
        match program::compile(&mut sources, &file, &self.options) {
            Ok(program) => Ok((program, sources)),
            Err(found) => {
                let first =
                    found.into_iter().find(Diagnostic::is_error).expect("a refusal has an error");
                Err(Stopped { diagnostic: Box::new(first), sources, is_late: false })
            }
        }
    }
}

/// A stop that has no place in the source.
fn unlocated(error: impl ToString, sources: Sources) -> Stopped {
    let diagnostic = Box::new(Diagnostic::error(Span::NONE, error.to_string()));
    Stopped { diagnostic, sources, is_late: false }
}

fn discards_lines(program: &Program) -> bool {
    program.module().imports.values().any(|import| import.name == GETINT_OF_LINE)
}

/// Leaves out the time in which this process waits for a processor, so that a busy machine does
/// not make a program look endless.
#[derive(Clone, Copy)]
struct Stopwatch(Instant, ProcessTime);

impl Stopwatch {
    fn start() -> Stopwatch {
        Stopwatch(Instant::now(), ProcessTime::now())
    }

    /// With several threads at work, the process's time passes faster than the clock's.
    fn elapsed(self) -> Duration {
        self.0.elapsed().min(self.1.elapsed())
    }
}

/// Gives `work` a flag, which is set after `limit` or when every program is to end.
/// Also tells whether it was set.
fn within<T>(limit: Duration, work: impl FnOnce(Arc<AtomicBool>) -> T) -> (T, bool) {
    const LOOK_EVERY: Duration = Duration::from_millis(10);
    let (flag, started) = (Arc::new(AtomicBool::new(false)), Stopwatch::start());
    let (working, ended) = mpsc::channel::<()>();
    let interrupt = Arc::clone(&flag);
    let watchdog = thread::spawn(move || {
        while ended.recv_timeout(limit.min(LOOK_EVERY)) == Err(mpsc::RecvTimeoutError::Timeout) {
            if started.elapsed() >= limit || process::all_are_ended() {
                interrupt.store(true, Ordering::Relaxed);
                return true;
            }
        }
        false
    });
    let result = work(flag);
    drop(working);
    (result, watchdog.join().is_ok_and(|is_late| is_late))
}

/// Output that fails when there is too much of it.
struct Bounded(Vec<u8>);

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_OUTPUT_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
