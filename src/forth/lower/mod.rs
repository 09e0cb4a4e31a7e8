//! From definitions as written to IR that runs fast. A word is lowered when it first runs.
//!
//! 1. `flatten` lists its steps, with small words inlined.
//! 2. `regions` finds where the depths of the stacks are the same on every path.
//! 3. `emit` simulates the stacks, so that their cells are values and slots.
//!
//! `effect` tells all three what a call does to the stacks.

mod effect;
mod emit;
mod flatten;
mod regions;
mod simulation;

use std::rc::Rc;

use cranelift_entity::{PrimaryMap, SecondaryMap};

pub use effect::Effect;

use super::primitives::Action;
use super::{Forth, Throw, throw};
use crate::ir::{Callee, Func, Function, Import, ImportData, Module, Type};
use crate::optimize;
use crate::source::{Span, Symbol};
use effect::Summary;
use flatten::{Flat, Instruction};

/// The first three imports, which no word names.
#[derive(Debug, Clone, Copy)]
pub enum Unnamed {
    /// These two pass a value to and from the data stack in a definition as written.
    Push,
    Pop,
    /// Throws a code that is not zero.
    Raise,
}

impl From<Unnamed> for Callee {
    fn from(unnamed: Unnamed) -> Callee {
        Callee::Import(Import::from_u32(unnamed as u32))
    }
}

/// The most that may be compiled, in words. A definition itself counts as `DEFINITION`.
const CAPACITY: usize = 1 << 23;
const DEFINITION: usize = 16;

/// Every function, as written and as lowered.
pub struct Code {
    /// The lowered functions. The others have no blocks here.
    pub module: Module,
    pub actions: PrimaryMap<Import, Action>,
    /// The definitions started while the program is being examined.
    pub started: Vec<Func>,
    bodies: SecondaryMap<Func, Body>,
    level: Level,
    spent: usize,
    /// The functions before this one are the system's. None while it is loading.
    first_of_program: Option<Func>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// The stacks are simulated within each block, and the system's small words are inlined.
    Plain,
    /// All small words are inlined, cells stay in slots across blocks and calls, and the
    /// optimiser runs.
    Optimized,
}

#[derive(Debug, Default, Clone)]
struct Body {
    /// None until the definition ends.
    written: Option<Rc<Function>>,
    summary: Option<Summary>,
    /// The version that takes its arguments as parameters.
    direct: Option<Func>,
}

impl Code {
    /// The word sets are loaded at the plain level, since what runs then runs once or twice.
    pub fn new() -> Self {
        let (module, actions, bodies) = Default::default();
        let mut code = Code {
            module,
            actions,
            started: Vec::new(),
            bodies,
            level: Level::Plain,
            spent: 0,
            first_of_program: None,
        };

        code.add_import("push", &[Type::Cell], None, Action::Operand);
        code.add_import("pop", &[], Some(Type::Cell), Action::Operand);
        code.add_import("throw", &[], None, Action::Host(Forth::raise, None));
        code
    }

    pub fn add_import(
        &mut self,
        name: &'static str,
        params: &'static [Type],
        result: Option<Type>,
        action: Action,
    ) -> Import {
        self.actions.push(action);
        self.module.imports.push(ImportData { name, params, variadic: false, result })
    }

    /// Ends the loading of the word sets.
    pub fn seal(&mut self, level: Level) {
        self.level = level;
        self.first_of_program = Some(self.module.functions.next_key());
    }

    fn is_system(&self, func: Func) -> bool {
        self.first_of_program.is_none_or(|first| func < first)
    }

    /// Counts compiled words, so that a program that compiles for ever is stopped.
    pub fn spend(&mut self, words: usize) -> Result<(), Throw> {
        self.spent += words;
        if self.spent > CAPACITY { Err(Throw::new(throw::DICTIONARY_FULL)) } else { Ok(()) }
    }

    pub fn declare(&mut self, name: Symbol, span: Span) -> Result<Func, Throw> {
        self.spend(DEFINITION)?;
        Ok(self.module.functions.push(Function::new(name, span, None)))
    }

    pub fn define(&mut self, func: Func, written: Function) {
        let body = &mut self.bodies[func];
        (body.written, body.summary) = (Some(Rc::new(written)), None);
    }

    /// Makes a function ready to load, with all that it calls.
    pub fn lower(&mut self, func: Func) {
        if !self.is_lowered(func) {
            self.lower_as(func, func, None);
        }
    }

    /// Lowers a finished definition, and returns each function made of it.
    pub fn versions(&mut self, func: Func) -> Vec<Func> {
        if self.bodies[func].written.is_none() {
            return Vec::new();
        }
        self.lower(func);
        [func].into_iter().chain(self.bodies[func].direct).collect()
    }

    /// The module with each definition as written.
    pub fn written_module(&self) -> Module {
        let mut module = self.module.clone();
        for (func, function) in module.functions.iter_mut() {
            if let Some(written) = &self.bodies[func].written {
                function.clone_from(written);
            }
        }
        module
    }

    /// With `direct`, `target` is the version of a closed word that takes its cells as
    /// parameters.
    fn lower_as(&mut self, func: Func, target: Func, direct: Option<Effect>) {
        let mut flat = Flat::new(self, func, true);
        let arguments = direct.map_or(0, |effect| effect.takes);
        let regions = regions::find(&mut flat, arguments, self.level == Level::Optimized);
        let mut wanted = Vec::new();
        let reachable = flat.blocks.iter_mut().zip(&regions).filter(|it| it.1.is_some());
        for step in reachable.flat_map(|(block, _)| &mut block.steps) {
            match &mut step.instruction {
                &mut Instruction::Call(callee, _) => wanted.push((callee, callee, None)),
                Instruction::Direct(callee, effect) => {
                    let version = self.direct(*callee);
                    wanted.push((std::mem::replace(callee, version), version, Some(*effect)));
                }
                _ => {}
            }
        }
        let header = &self.module.functions[target];
        self.module.functions[target] = emit::emit(header, &flat, &regions, direct);
        for (callee, version, effect) in wanted {
            if !self.is_lowered(version) {
                deep(|| self.lower_as(callee, version, effect));
            }
        }
        // Straight code has little left to gain, and most of it runs once.
        if self.level == Level::Optimized && self.module.functions[target].layout.len() > 1 {
            optimize::optimize_function(&mut self.module, target);
        }
    }

    fn is_lowered(&self, func: Func) -> bool {
        !self.module.functions[func].layout.is_empty()
    }

    fn direct(&mut self, func: Func) -> Func {
        let Function { name, span, .. } = self.module.functions[func];
        let declare = || self.module.functions.push(Function::new(name, span, None));
        *self.bodies[func].direct.get_or_insert_with(declare)
    }
}

/// Runs a step of a walk down the calls, which may be any number deep. The first look at
/// the native stack reads the process's memory map, so a shallow walk takes none.
fn deep<T>(step: impl FnOnce() -> T) -> T {
    const SHALLOW: u32 = 12;
    thread_local!(static DEPTH: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
    let depth = DEPTH.replace(DEPTH.get() + 1);
    let result =
        if depth < SHALLOW { step() } else { stacker::maybe_grow(256 << 10, 4 << 20, step) };
    DEPTH.set(depth);
    result
}
