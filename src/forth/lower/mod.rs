//! From definitions as written to IR that runs fast. A word is lowered when it first runs.
//! Until then it is kept as `written`.
//!
//! 1. `summary` works out what each word that it calls does to the stacks.
//! 2. `flatten` lists its steps, with small words inlined.
//! 3. `regions` finds where the depths of the stacks are the same on every path.
//! 4. `emit` simulates the stacks, so that their cells are values and slots.

mod code;
mod emit;
mod flat;
mod flatten;
mod instruction;
mod regions;
mod simulation;
mod summary;
mod written;

pub use code::Definitions;
pub use instruction::{
    ANY_EFFECTS, Lowering, Prototype, StackOp, Unnamed, effects, on_data, stack_of,
};
pub use written::Written;

use crate::ir::{Callee, Func};
use crate::source::Span;
use crate::threaded::{LoadError, Machine};
use flatten::Purpose;
use instruction::{Instruction, Signature};

impl Definitions {
    /// Gives the machine the threaded code of a function, and of all that it calls. Their IR is
    /// then freed, since what proves hot is lifted from that code.
    #[inline(never)]
    pub fn load(&mut self, machine: &mut Machine, func: Func) -> Result<(), LoadError> {
        let lowered = self.lower_unless(func, |func| machine.is_loaded(func));
        machine.load(&self.module, func)?;
        if !self.keeps_lowered {
            for func in lowered {
                let function = &mut self.module.functions[func];
                *function = function.header();
            }
        }
        Ok(())
    }

    /// Gives a function its IR, and all that it calls, to be looked at.
    pub fn lower(&mut self, func: Func) {
        self.lower_unless(func, |_| false);
    }

    /// Lowers a function and its callees. Returns those that had no IR, and now have.
    fn lower_unless(&mut self, func: Func, is_loaded: impl Fn(Func) -> bool) -> Vec<Func> {
        let (mut work, mut lowered) = (vec![(func, None)], Vec::new());
        while let Some((func, direct)) = work.pop() {
            let target = if direct.is_some() { self.direct(func) } else { func };
            if !is_loaded(target) && !self.module.functions[target].has_body() {
                self.lower_as(func, target, direct, &mut work);
                lowered.push(target);
            }
        }
        lowered
    }

    /// Lowers a finished definition, and returns each function made of it.
    pub fn versions(&mut self, func: Func) -> Vec<Func> {
        if self.bodies[func].written.is_none() {
            return Vec::new();
        }
        let func = self.bodies[func].isolates.unwrap_or(func);
        self.lower(func);
        [func].into_iter().chain(self.bodies[func].direct).collect()
    }

    /// What `EXECUTE` and the interpreter run for a function. Their callers know nothing of
    /// it, so one that reaches into the return stack gets an empty one, and faults there.
    pub fn entry(&mut self, func: Func) -> Func {
        let body = &self.bodies[func];
        match body.guarded {
            Some(guarded) => guarded,
            None if body.summary.as_ref().is_some_and(|it| it.is_ordinary()) => func,
            None => self.first_entry(func),
        }
    }

    #[inline(never)]
    fn first_entry(&mut self, func: Func) -> Func {
        if self.summary(func).is_ordinary() {
            return func;
        }
        // `guarded` isolates `caller`, whose call gives the word an address to return to.
        let (guarded, caller) = (self.add_version(func), self.add_version(func));
        self.module.functions[caller].span = Span::NONE;
        self.define(caller, Written::short(None, Some(Callee::Func(func))));
        self.bodies[guarded].isolates = Some(caller);
        self.bodies[func].guarded = Some(guarded);
        guarded
    }

    /// With `direct`, `target` is the version of a closed word that takes its cells as
    /// parameters. The functions that it calls are added to `work`.
    fn lower_as(
        &mut self,
        func: Func,
        target: Func,
        direct: Option<Signature>,
        work: &mut Vec<(Func, Option<Signature>)>,
    ) {
        // Flattening needs the summaries of the callees.
        self.summary(func);
        let mut flat = flatten::flatten(self, func, Purpose::Lowering);
        let arguments = direct.unwrap_or_default();
        let regions = regions::find(&mut flat, arguments, self.optimizes);
        let reachable = flat.blocks.iter_mut().zip(&regions).filter(|it| it.1.is_some());
        for step in reachable.flat_map(|(block, _)| &mut block.steps) {
            match &mut step.instruction {
                Instruction::Call(callee, _) => work.push((*callee, None)),
                Instruction::Direct(callee, signature) => {
                    work.push((*callee, Some(*signature)));
                    *callee = self.direct(*callee);
                }
                _ => {}
            }
        }
        let header = &self.module.functions[target];
        self.module.functions[target] = emit::emit(header, flat, &regions, arguments);
    }

    /// The version of a closed word that takes its cells as parameters. It may have no IR yet.
    fn direct(&mut self, func: Func) -> Func {
        if let Some(version) = self.bodies[func].direct {
            return version;
        }
        let version = self.add_version(func);
        *self.bodies[func].direct.insert(version)
    }
}
