//! From definitions as written to IR that runs fast. A word is lowered when it first runs.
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

pub use code::{Code, Level};
pub use instruction::{ANY_EFFECTS, Effects, Inline, Lowering, Routine, Unnamed, effects, on_data};

use crate::ir::{Callee, Func};
use crate::source::Span;
use flatten::Purpose;
use instruction::{Instruction, Signature};

impl Code {
    /// Makes a function ready to load, with all that it calls.
    pub fn lower(&mut self, func: Func) {
        let mut work = vec![(func, None)];
        while let Some((func, direct)) = work.pop() {
            let target = direct.map_or(func, |signature| self.direct(func, signature));
            if !std::mem::replace(&mut self.bodies[target].is_lowered, true) {
                self.lower_as(func, target, direct, &mut work);
            }
        }
    }

    /// Lowers a finished definition, and returns each function made of it.
    pub fn versions(&mut self, func: Func) -> Vec<Func> {
        if !self.is_finished(func) {
            return Vec::new();
        }
        let func = self.bodies[func].isolates.unwrap_or(func);
        self.lower(func);
        [func].into_iter().chain(self.bodies[func].direct).collect()
    }

    /// What `EXECUTE` and the interpreter run for a function. Their callers know nothing of
    /// it, so one that reaches into the return stack gets an empty one, and faults there.
    pub fn entry(&mut self, func: Func) -> Func {
        if let Some(guarded) = self.bodies[func].guarded {
            return guarded;
        }
        if self.summary(func).is_ordinary() {
            return func;
        }
        let (guarded, caller) = (self.add_version(func), self.add_version(func));
        self.module.functions[caller].span = Span::NONE;
        self.define_short(caller, None, Some(Callee::Func(func)));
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
        self.summary(func);
        let mut flat = flatten::flatten(self, func, Purpose::Lowering);
        let arguments = direct.unwrap_or_default();
        let regions = regions::find(&mut flat, arguments, self.level == Level::Optimized);
        let reachable = flat.blocks.iter_mut().zip(&regions).filter(|it| it.1.is_some());
        for step in reachable.flat_map(|(block, _)| &mut block.steps) {
            match &mut step.instruction {
                Instruction::Call(callee, _) => work.push((*callee, None)),
                Instruction::Direct(callee, signature) => {
                    work.push((*callee, Some(*signature)));
                    *callee = self.direct(*callee, *signature);
                }
                _ => {}
            }
        }
        let header = &self.module.functions[target];
        self.module.functions[target] = emit::emit(header, flat, &regions, arguments);
    }

    fn direct(&mut self, func: Func, signature: Signature) -> Func {
        if let Some(version) = self.bodies[func].direct {
            return version;
        }
        let version = self.add_version(func);
        // Its callers are checked against its parameters, before it has a body.
        emit::declare(&mut self.module.functions[version], signature);
        *self.bodies[func].direct.insert(version)
    }
}
