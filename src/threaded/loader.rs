//! Encodes functions, has them verified, and hands them to the linker.

use super::encode::{Encoder, Mode};
use super::globals::Globals;
use super::interpreter::Linked;
use super::object::Object;
use super::quick::QuickEncoder;
use super::verify::{Verified, Verifier};
use super::{ARENA_START, Config, LoadError};
use crate::ir::{Func, Function, Module};
use crate::optimize::{PointsTo, Summary};

/// The code of a machine that is yet to be made. It can be begun before the program is all
/// compiled, so that no function's IR need be kept.
pub struct Code {
    pub(super) config: Config,
    pub(super) loader: Loader,
    pub(super) linked: Linked,
}

impl Code {
    /// Code with no function yet.
    pub fn new(config: Config) -> Code {
        let arena_end = (ARENA_START as u64).saturating_add(config.arena_bytes as u64);
        let loader = Loader {
            globals: Globals::starting_at(arena_end.div_ceil(64) * 16),
            summary: Summary::default(),
            points_to: None,
            counts: config.counts(),
            mode: config.mode(),
            encoder: Encoder::default(),
            quick: QuickEncoder::default(),
            object: Object::default(),
            verifier: Verifier::default(),
        };
        Code { loader, linked: Linked::new(config.stepping), config }
    }

    /// The machine that it is for.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Adds `function` as `func`. The functions that it calls may come later.
    pub fn add(
        &mut self,
        module: &Module,
        func: Func,
        function: &Function,
    ) -> Result<(), LoadError> {
        self.loader.globals.place(module);
        self.loader.add(&mut self.linked, module, func, function).map_err(LoadError::Invalid)
    }

    /// The same code, to be run under `config`. That must agree with the first on the arena,
    /// and on whether to optimise and to step.
    pub fn configured(mut self, config: Config) -> Code {
        let settled = |config: &Config| (config.arena_bytes, config.optimize, config.stepping);
        assert_eq!(settled(&config), settled(&self.config), "the code was made for those");
        self.loader.mode = config.mode();
        Code { config, ..self }
    }
}

/// Keeps its buffers from one function to the next.
pub(super) struct Loader {
    pub globals: Globals,
    /// Of the functions so far.
    pub summary: Summary,
    /// Found when the first function is hot. No call that passes an array may be added then.
    points_to: Option<PointsTo>,
    /// Whether a function's first code has counters.
    counts: bool,
    /// That of all other code.
    mode: Mode,
    encoder: Encoder,
    quick: QuickEncoder,
    object: Object,
    verifier: Verifier,
}

impl Loader {
    /// Loads a function and all that any new code calls, and gives those. After an error, some
    /// of them are left open in `linked`.
    pub fn load(
        &mut self,
        linked: &mut Linked,
        module: &Module,
        func: Func,
    ) -> Result<Vec<Func>, &'static str> {
        let (mut wanted, mut searched, mut added) = (Some(func), 0, Vec::new());
        while let Some(func) = wanted {
            if linked.get(func).is_none() {
                let function = module.functions.get(func).ok_or("an unknown callee")?;
                self.add(linked, module, func, function)?;
                added.push(func);
            }
            wanted = linked.open_callee(searched);
            searched += 1;
        }
        linked.close_calls()?;
        Ok(added)
    }

    fn add(
        &mut self,
        linked: &mut Linked,
        module: &Module,
        func: Func,
        function: &Function,
    ) -> Result<(), &'static str> {
        if self.counts {
            let known = self.summary.arguments.len();
            self.summary.note(func, function);
            if self.points_to.is_some() && self.summary.arguments.len() > known {
                return Err("an array is passed by code that came too late");
            }
            if let Some(object) = self.quick.encode(function, &self.globals) {
                linked.add(func, function, &self.verifier.verify(function, object, &self.globals)?);
                return Ok(());
            }
        }
        let mode = if self.counts { Mode::Counting } else { self.mode };
        linked.add(func, function, &self.encode_as(mode, module, function)?);
        Ok(())
    }

    /// Tells a hot function what its array parameters are.
    pub fn describe_arrays(&mut self, module: &Module, func: Func, function: &mut Function) {
        let points_to = self.points_to.get_or_insert_with(|| self.summary.arguments.solve(module));
        points_to.apply(func, function);
    }

    /// The fastest threaded code of a function, with no counters.
    pub fn encode(&mut self, module: &Module, function: &Function) -> Option<Verified<'_>> {
        self.encode_as(self.mode, module, function).ok()
    }

    fn encode_as(
        &mut self,
        mode: Mode,
        module: &Module,
        function: &Function,
    ) -> Result<Verified<'_>, &'static str> {
        let assembly = self.encoder.encode(module, function, mode)?;
        assembly.assemble(function, &self.globals, &mut self.object)?;
        self.verifier.verify(function, &self.object, &self.globals)
    }
}
