//! Makes an executable of one of our own programs.

use std::fs;
use std::path::{Path, PathBuf};

use super::clang::{self, BuildError};
use super::function::Bounds;
use super::library;
use super::module::executable_text;
use crate::ir::{Function, Module};
use crate::source::Sources;

const START: &str = include_str!("start.c");

/// On x86-64, code reaches 2 GB around itself unless it is told of more.
const NEAR_GLOBAL_BYTES: u64 = 1 << 30;

/// LLVM's search for neighbouring stores to join is quadratic in the length of a block.
const LONG_BLOCK: usize = 4000;

/// How to build.
pub struct Build<'a> {
    pub clang: &'a Path,
    /// Chooses between clang's `-O2` and its `-O0`.
    pub optimize: bool,
    pub bounds: Bounds,
    /// An empty folder to work in.
    pub scratch: &'a Path,
}

impl Build<'_> {
    /// Builds `module`, which must not be optimised. The executable is in the scratch folder.
    pub fn run(&self, module: &Module, sources: &Sources) -> Result<PathBuf, BuildError> {
        let [start, object, ir, exe] =
            ["start.c", "start.o", "program.ll", "program"].map(|name| self.scratch.join(name));
        for (name, text) in library::files(false) {
            fs::write(self.scratch.join(name), text)?;
        }
        fs::write(&start, START)?;
        fs::write(&ir, executable_text(module, sources, self.bounds)?)?;
        clang::compile(self.clang, &start, &object)?;

        let mut flags = vec!["-pthread"];
        let lengths = module.globals.values().map(|global| u64::from(global.variable.length()));
        if cfg!(target_arch = "x86_64") && lengths.sum::<u64>() * 4 > NEAR_GLOBAL_BYTES {
            flags.push("-mcmodel=medium");
        }
        if module.functions.values().any(has_long_block) {
            flags.push("-fno-slp-vectorize");
        }
        clang::link(self.clang, self.optimize, &flags, &object, &ir, &exe)?;
        Ok(exe)
    }
}

fn has_long_block(function: &Function) -> bool {
    function.layout.iter().any(|&block| function.insts(block).len() > LONG_BLOCK)
}
