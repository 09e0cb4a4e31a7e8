//! The front of the engine: load functions, run them, and promote what proves hot.

use std::ops::{Deref, DerefMut};

use super::interpreter::{Interpreter, Suspension};
use super::loader::{Code, Loader};
use super::promotion::{NewCode, Promotion};
use super::tiers::{Promoter, TABLE_WORDS, Tiers};
use super::{Config, Direct, Dynamic, Event, LoadError};
use crate::ir::{Func, Global, Module};

/// An `Interpreter`, whose methods it has too, with what gives it its code.
///
/// `start` pushes an activation, and [`step`](Self::step) continues the
/// innermost.
pub struct Machine {
    interpreter: Interpreter,
    loader: Loader,
    tiers: Tiers,
}

impl Machine {
    /// A machine with the globals of `module` initialised, and no code yet.
    pub fn new(module: &Module, config: Config) -> Result<Machine, LoadError> {
        Machine::with_code(module, Code::new(config))
    }

    /// The same, with the code that was made while `module` was compiled.
    pub fn with_code(module: &Module, code: Code) -> Result<Machine, LoadError> {
        let Code { config, mut loader, linked } = code;
        loader.globals.place(module);
        let placed = &loader.globals.words;
        let words = placed.start..placed.end.saturating_add(TABLE_WORDS);
        let mut interpreter = Interpreter::new(&config, words.clone(), linked)?;
        for (global, data) in &module.globals {
            interpreter.memory.initialise(loader.globals.places[global].clone(), &data.init)?;
        }
        let mut tiers = Tiers::new(&config, words.end);
        tiers.set_first_counts(&mut interpreter.linked, module.functions.keys());
        Ok(Machine { interpreter, loader, tiers })
    }

    /// Encodes and verifies `func` and each function that it calls, unless already loaded; or
    /// else none of them. After that, only a function's name and span are needed of the module.
    pub fn load(&mut self, module: &Module, func: Func) -> Result<(), LoadError> {
        let linked = &mut self.interpreter.linked;
        let added = self.loader.load(linked, module, func).inspect_err(|_| linked.take_back_open());
        self.tiers.set_first_counts(linked, added.map_err(LoadError::Invalid)?);
        Ok(())
    }

    /// Frees the code of these functions, whose numbers may then be used again. False, with
    /// nothing done, if one of them is running or another function calls it.
    pub fn forget(&mut self, funcs: &[Func]) -> bool {
        let is_freed = self.interpreter.forget(funcs);
        if is_freed {
            self.tiers.forget(funcs);
        }
        is_freed
    }

    /// Continues the innermost activation until it needs the host, or ends.
    /// It gives none after a promotion, and with [`Config::stepping`] before each instruction.
    /// `direct` is a quicker way to serve the simplest imports.
    #[inline(always)]
    pub fn step(&mut self, module: &Module, direct: Direct) -> Option<Event> {
        match self.interpreter.resume(direct) {
            Suspension::Event(event) => return Some(event),
            Suspension::Hot(func, position) => {
                self.promoter(module).counter_ran_out(func, position)
            }
            Suspension::Paused => {}
        }
        None
    }

    fn promoter<'a>(&'a mut self, module: &'a Module) -> Promoter<'a> {
        let Machine { interpreter, loader, tiers } = self;
        Promoter { tiers, interpreter, loader, module }
    }

    /// The bits of a global's ints or floats.
    pub fn global(&self, global: Global) -> &[u32] {
        let words = self.loader.globals.places.get(global);
        words.map_or(&[], |words| self.interpreter.memory.read_global(words.clone()))
    }

    /// What has been promoted so far, in order, if [`Config::lists_promotions`] asked for that.
    pub fn promotions(&self) -> &[Promotion] {
        &self.tiers.promotions
    }
}

/// The machine code that each of `funcs` would get if it proved hot; none for one that would not.
pub fn machine_code(module: &Module, funcs: &[Func]) -> Result<Vec<Option<NewCode>>, LoadError> {
    // Nothing runs, so any sizes that a program might have will do. Only Forth has no `main`.
    let config = Config {
        frame_bytes: 1 << 20,
        stack_cells: 1 << 10,
        arena_bytes: if module.main.is_some() { 0 } else { 2 << 30 },
        optimize: true,
        dynamic: Dynamic::Always,
        lists_promotions: true,
        ..Config::default()
    };
    let mut machine = Machine::new(module, config)?;
    // What the optimiser may assume of a global depends on every function that can run.
    for &func in module.main.iter().chain(funcs) {
        machine.load(module, func)?;
    }
    Ok(funcs.iter().map(|&func| machine.promoter(module).promote_function(func)).collect())
}

impl Deref for Machine {
    type Target = Interpreter;

    #[inline]
    fn deref(&self) -> &Interpreter {
        &self.interpreter
    }
}

impl DerefMut for Machine {
    #[inline]
    fn deref_mut(&mut self) -> &mut Interpreter {
        &mut self.interpreter
    }
}
