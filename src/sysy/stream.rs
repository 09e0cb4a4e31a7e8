//! Gets a long file running sooner, by keeping no IR that nothing will read.
//!
//! Each function becomes threaded code as soon as its `}` is read, and leaves only a summary
//! for the optimiser's plan. The few functions that the plan then wants are read a second time.

use std::sync::Arc;

use super::{Compilation, Lowering, Options, refusal_for_size, runtime, single_pass};
use crate::ir::{Func, Function, Module};
use crate::optimize::{self, Plan, Planner};
use crate::source::{SourceFile, Sources};
use crate::threaded::Code;

/// In a shorter file, the optimiser wants most functions.
const LONG_FILE_BYTES: usize = 256 << 10;

/// Whether [`compile`] is possible and worth it. A user's words might not do the same twice.
pub fn suits(file: &SourceFile, options: &Options) -> bool {
    file.text().len() >= LONG_FILE_BYTES
        && options.lowering == Lowering::SinglePass
        && options.mirrored.is_none()
        && options.words.is_empty()
}

/// Compiles and optimises a program. The module has no body for a function that the code holds.
pub fn compile(
    sources: &mut Sources,
    file: &Arc<SourceFile>,
    options: &Options,
) -> (Compilation, Code) {
    let (planner, plan) = (Planner::default(), Plan::default());
    let mut stream = Stream { planner, plan, code: runtime::no_code() };
    let mut compilation = refusal_for_size(file)
        .unwrap_or_else(|| single_pass::compile(sources, file, options, Some(&mut stream)));
    if let Some(module) = &mut compilation.module {
        optimize::carry_out(&stream.plan, module, None);
    }
    (compilation, stream.code)
}

pub(super) struct Stream {
    planner: Planner,
    plan: Plan,
    code: Code,
}

impl Stream {
    /// Offers the next function of `module`. False if its IR must be kept.
    pub fn take(&mut self, module: &Module, function: &Function) -> bool {
        self.planner.add(function);
        self.code.add_quickly(module, module.functions.next_key(), function)
    }

    /// Makes the plan, and gives the functions whose IR it needs, from the last to the first.
    pub fn end(&mut self, main: Option<Func>) -> Vec<Func> {
        self.plan = self.planner.plan(main);
        let mut wanted = self.plan.wanted();
        wanted.sort_unstable_by(|a, b| b.cmp(a));
        wanted.dedup();
        wanted.iter().for_each(|&func| self.code.remove(func));
        wanted
    }
}
