//! What a lowering makes of a program, and what that costs it.

use std::ops::AddAssign;
use std::sync::Arc;
use std::time::Duration;

use serde::{Serialize, Serializer};
use web_time::Instant;

use super::Both;
use crate::ir::{Func, Terminator};
use crate::source::{SourceFile, Sources};
use crate::sysy::{self, Compilation, Lowering};
use crate::threaded::code_size;

/// The figures of one function, or of many together.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Figures {
    pub blocks: usize,
    /// Terminators are not among them.
    pub instructions: usize,
    /// Jumps, and branches with two targets.
    pub branches: usize,
    pub backpatches: usize,
    /// The most entries on the control-flow stack.
    pub deepest_stack: usize,
    /// Of threaded code, with no optimiser.
    pub code_bytes: usize,
    #[serde(rename = "compile_microseconds", serialize_with = "microseconds")]
    pub compile_time: Duration,
    /// What went on Forth itself, which is no part of `compile_time`. Only a file has any.
    #[serde(rename = "startup_microseconds", serialize_with = "microseconds")]
    pub startup_time: Duration,
    /// What the lowering holds on the way to the IR: control-flow entries, or a tree.
    pub memory_bytes: usize,
}

fn microseconds<S: Serializer>(time: &Duration, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_f64(time.as_nanos() as f64 / 1000.0)
}

/// The stack and the memory are used again, so of those the greater is kept.
impl AddAssign for Figures {
    fn add_assign(&mut self, other: Figures) {
        self.blocks += other.blocks;
        self.instructions += other.instructions;
        self.branches += other.branches;
        self.backpatches += other.backpatches;
        self.deepest_stack = self.deepest_stack.max(other.deepest_stack);
        self.code_bytes += other.code_bytes;
        self.compile_time += other.compile_time;
        self.startup_time += other.startup_time;
        self.memory_bytes = self.memory_bytes.max(other.memory_bytes);
    }
}

impl AddAssign for Both<Figures> {
    fn add_assign(&mut self, other: Self) {
        self.single_pass += other.single_pass;
        self.ast += other.ast;
    }
}

/// The quickest of several compilations by one lowering.
pub struct Measured {
    pub compilation: Compilation,
    pub sources: Sources,
    lowering: Lowering,
    time: Duration,
}

impl Measured {
    pub fn new(
        sources: &Sources,
        file: &Arc<SourceFile>,
        options: &sysy::Options,
        repeats: u32,
    ) -> Self {
        let once = |_| {
            let mut sources = sources.clone();
            let start = Instant::now();
            let compilation = sysy::compile(&mut sources, file, options);
            Measured { time: start.elapsed(), compilation, sources, lowering: options.lowering }
        };
        (0..repeats.max(1)).map(once).min_by_key(|run| run.time).expect("there is a run")
    }

    /// `func` is a function of the module, which there must be.
    pub fn figures(&self, func: Func) -> Figures {
        let module = self.compilation.module.as_ref().expect("a function is in a module");
        let (function, statistics) = (&module.functions[func], self.compilation.statistics[func]);
        let terminators = function.layout.iter().map(|&block| function.terminator(block));
        let branches =
            |end: &Terminator| matches!(end, Terminator::Jump(_) | Terminator::Branch(..));
        Figures {
            blocks: function.layout.len(),
            instructions: function.all_insts().count(),
            branches: terminators.filter(branches).count(),
            backpatches: statistics.backpatches as usize,
            deepest_stack: statistics.deepest_stack as usize,
            code_bytes: code_size(module, func),
            compile_time: statistics.time,
            startup_time: Duration::ZERO,
            memory_bytes: statistics.working_bytes,
        }
    }

    /// The figures of the file, given the sum of its functions'.
    pub fn total(&self, mut sum: Figures) -> Figures {
        if self.lowering == Lowering::Ast {
            // Each function starts with an empty stack, but the whole tree is kept to the end.
            sum.memory_bytes =
                self.compilation.statistics.values().map(|it| it.working_bytes).sum();
        }
        sum.startup_time = self.compilation.startup_time;
        sum.compile_time = self.time.saturating_sub(sum.startup_time);
        sum
    }
}
