//! Runs a compiled SysY program, and serves its calls of the library.

mod console;
mod conversion;
mod fault;
mod print;
pub mod replay;
mod scan;
mod serve;
mod timers;

use std::io;

use cranelift_entity::PrimaryMap;

pub use console::Console;
pub use timers::Timers;

use super::library::Library;
use crate::diagnostic::Diagnostic;
use crate::ir::{Import, Module};
use crate::source::Sources;
use crate::threaded::{Code, Config, Event, Fault, LoadError, Machine, Promotion};

/// The room for call frames and local arrays, in bytes.
pub const STACK_BYTES: usize = if cfg!(target_family = "wasm") { 64 << 20 } else { 1 << 30 };

/// Runs `module`, which must have a `main`, to its end. All of its output is flushed.
///
/// `code` says how the machine is set up, and has any code that was made while `module` was
/// compiled. `foreign` serves the imports that are not the library's, and may stop the program.
pub fn run(
    module: &Module,
    sources: &Sources,
    console: Console,
    code: Code,
    foreign: impl FnMut(&mut Process, Import) -> Result<(), Stop>,
) -> Run {
    run_observed(module, sources, console, code, foreign, |_| true)
}

/// Runs `module` as it is, and shows `observe` the machine before each instruction, for as long
/// as it says.
pub fn run_stepped(
    module: &Module,
    sources: &Sources,
    console: Console,
    observe: &mut dyn FnMut(&Machine) -> bool,
) -> Run {
    let code = Code::new(Config { frame_bytes: STACK_BYTES, stepping: true, ..Config::default() });
    run_observed(module, sources, console, code, |_, _| Ok(()), observe)
}

fn run_observed(
    module: &Module,
    sources: &Sources,
    console: Console,
    code: Code,
    foreign: impl FnMut(&mut Process, Import) -> Result<(), Stop>,
    observe: impl FnMut(&Machine) -> bool,
) -> Run {
    let ends_process = code.config().ends_process;
    let machine = match load(module, code) {
        Ok(machine) => machine,
        Err(error) => return Run::stopped(Stop::Load(error)),
    };
    let mut process =
        Process { machine, elements_read: 0, module, console, timers: Timers::default() };
    let mut ending = process.run(foreign, observe);
    if let Err(Stop::Fault(fault)) = &mut ending {
        fault::locate(fault, &process.machine, module, sources);
    }
    let flushed = process.console.flush();
    let ending = ending.and_then(|status| flushed.map(|()| status));
    let promotions = process.machine.promotions().to_vec();
    if ends_process {
        std::mem::forget(process.machine);
    }
    Run { ending, timers: process.timers, promotions }
}

/// What came of running a program.
#[derive(Debug)]
pub struct Run {
    /// The exit status, or why there is none.
    pub ending: Result<u8, Stop>,
    /// What `starttime` and `stoptime` measured.
    pub timers: Timers,
    /// What proved hot, in order, if the list was asked for.
    pub promotions: Vec<Promotion>,
}

impl Run {
    /// A run that could not start.
    pub fn stopped(stop: Stop) -> Run {
        Run { ending: Err(stop), timers: Timers::default(), promotions: Vec::new() }
    }
}

/// Why a program did not reach its end.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    /// The program did something that it may not.
    #[error(transparent)]
    Fault(Box<Diagnostic>),
    /// It could not be started.
    #[error(transparent)]
    Load(LoadError),
    /// Reading its input failed.
    #[error("cannot read the input: {0}")]
    Input(io::Error),
    /// Writing its output failed.
    #[error("cannot write the output: {0}")]
    Output(io::Error),
}

/// A running program.
pub struct Process<'a, 'io> {
    pub machine: Machine,
    /// How many elements the last `getarray`, `getfarray` or `get_string` stored.
    pub elements_read: usize,
    module: &'a Module,
    console: Console<'io>,
    timers: Timers,
}

fn load(module: &Module, code: Code) -> Result<Machine, LoadError> {
    let main = module.main.ok_or(LoadError::Invalid("the program has no `main`"))?;
    let mut machine = Machine::with_code(module, code)?;
    machine.load(module, main)?;
    Ok(machine)
}

impl Process<'_, '_> {
    /// Resumes the machine and serves what it suspends for, until `main` returns its status.
    fn run(
        &mut self,
        mut foreign: impl FnMut(&mut Process, Import) -> Result<(), Stop>,
        mut observe: impl FnMut(&Machine) -> bool,
    ) -> Result<u8, Stop> {
        let library: PrimaryMap<Import, Option<Library>> =
            self.module.imports.values().map(|import| Library::linked_as(import.name)).collect();
        let main = self.module.main.expect("`load` found it");
        self.machine.start(main)?;
        loop {
            // Machine code calls the simplest functions directly, with no suspension. If one
            // fails, the machine suspends at that call after all.
            let mut failure = None;
            let event = self.machine.step(self.module, &mut |import, argument, _| {
                let result = self.console.serve(library[import]?, argument)?;
                result.map_err(|stop| failure = Some(stop)).ok()
            });
            if let Some(stop) = failure {
                return Err(stop);
            }
            let event = match event {
                Some(event) => event,
                None if observe(&self.machine) => continue,
                None => Event::Fault(Fault::Interrupted),
            };
            match event {
                Event::Host(import) => match library[import] {
                    Some(function) => self.serve(function)?,
                    None => foreign(self, import)?,
                },
                Event::Returned(result) => return Ok(result as u8),
                Event::Fault(fault) => return Err(fault.into()),
                // SysY has no execution tokens.
                Event::Unbound(_) => return Err(Fault::Unreachable.into()),
            }
        }
    }
}
