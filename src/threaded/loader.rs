//! Encodes functions, has them verified, and hands them to the linker.

use super::encode::Encoder;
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
    pub fn new(config: Config) -> Code {
        let arena_end = (ARENA_START as u64).saturating_add(config.arena_bytes as u64);
        let loader = Loader {
            globals: Globals::starting_at(arena_end.div_ceil(64) * 16),
            summary: Summary::default(),
            points_to: None,
            counts: config.counts(),
            encoder: encoder_for(&config),
            first_encoder: Encoder::counting(),
            quick: QuickEncoder::default(),
            object: Object::default(),
            verifier: Verifier::default(),
        };
        Code { loader, linked: Linked::new(config.stepping), config }
    }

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
        self.loader.add(&mut self.linked, module, func, function)
    }

    /// The same code, to be run under `config`. That must agree with the first on the arena,
    /// and on whether to optimise and to step.
    pub fn configured(mut self, config: Config) -> Code {
        let settled = |config: &Config| (config.arena_bytes, config.optimize, config.stepping);
        assert_eq!(settled(&config), settled(&self.config), "the code was made for those");
        self.loader.encoder = encoder_for(&config);
        Code { config, ..self }
    }
}

fn encoder_for(config: &Config) -> Encoder {
    if config.stepping { Encoder::stepping() } else { Encoder::new(config.interrupt.is_some()) }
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
    encoder: Encoder,
    /// For the first code that the quick encoder cannot make.
    first_encoder: Encoder,
    quick: QuickEncoder,
    object: Object,
    verifier: Verifier,
}

impl Loader {
    /// Loads a function and all that any new code calls, or else none of them. Gives those.
    pub fn load(
        &mut self,
        linked: &mut Linked,
        module: &Module,
        func: Func,
    ) -> Result<Vec<Func>, LoadError> {
        let loaded = self.load_from(linked, module, func);
        if loaded.is_err() {
            linked.take_back_open();
        }
        loaded
    }

    fn load_from(
        &mut self,
        linked: &mut Linked,
        module: &Module,
        func: Func,
    ) -> Result<Vec<Func>, LoadError> {
        let (mut wanted, mut searched, mut added) = (Some(func), 0, Vec::new());
        while let Some(func) = wanted {
            if linked.get(func).is_none() {
                let function = module.functions.get(func);
                self.add(
                    linked,
                    module,
                    func,
                    function.ok_or(LoadError::Invalid("an unknown callee"))?,
                )?;
                added.push(func);
            }
            wanted = linked.open_callee(searched);
            searched += 1;
        }
        linked.close_calls().map_err(LoadError::Invalid)?;
        Ok(added)
    }

    fn add(
        &mut self,
        linked: &mut Linked,
        module: &Module,
        func: Func,
        function: &Function,
    ) -> Result<(), LoadError> {
        if self.counts {
            let known = self.summary.arguments.len();
            self.summary.note(func, function);
            if self.points_to.is_some() && self.summary.arguments.len() > known {
                return Err(LoadError::Invalid("an array is passed by code that came too late"));
            }
            if let Some(object) = self.quick.encode(function, &self.globals) {
                let verified = self.verifier.verify(function, object, &self.globals);
                linked.add(func, function, &verified.map_err(LoadError::Invalid)?);
                return Ok(());
            }
        }
        let verified = self.encode_with(self.counts, module, function);
        linked.add(func, function, &verified.map_err(LoadError::Invalid)?);
        Ok(())
    }

    /// Tells a hot function what its array parameters are.
    pub fn describe_arrays(&mut self, module: &Module, func: Func, function: &mut Function) {
        self.points_to
            .get_or_insert_with(|| self.summary.arguments.solve(module))
            .apply(func, function);
    }

    /// The fastest threaded code of a function, with no counters.
    pub fn encode(&mut self, module: &Module, function: &Function) -> Option<Verified<'_>> {
        self.encode_with(false, module, function).ok()
    }

    fn encode_with(
        &mut self,
        counters: bool,
        module: &Module,
        function: &Function,
    ) -> Result<Verified<'_>, &'static str> {
        let encoder = if counters { &mut self.first_encoder } else { &mut self.encoder };
        encoder.encode(module, function)?.assemble(function, &self.globals, &mut self.object)?;
        self.verifier.verify(function, &self.object, &self.globals)
    }
}
