//! Makes an executable through clang: the program's LLVM IR, linked with `start.c`, which
//! includes our own SysY library.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::function::{Bounds, Unsupported};
use super::library;
use super::module::executable_text;
use crate::ir::{Function, Module};
use crate::source::Sources;

const START: &str = include_str!("start.c");

/// On x86-64, code reaches 2 GB around itself unless it is told of more.
const NEAR_GLOBAL_BYTES: u64 = 1 << 30;

/// LLVM's search for neighbouring stores to join is quadratic in the length of a block.
const LONG_BLOCK: usize = 4000;

/// The program to use when none is named.
pub const DEFAULT_CLANG: &str = "clang";

/// Why no executable was made.
#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    #[error("cannot find `{}`, which turns LLVM IR into an executable", .0.display())]
    Missing(PathBuf),
    #[error("cannot run `{}`: {}", .0.display(), .1.kind())]
    Start(PathBuf, io::Error),
    #[error("`{}` failed:\n{messages}", program.display())]
    Failed { program: PathBuf, messages: String },
    #[error("cannot write a temporary file: {0}")]
    Scratch(#[from] io::Error),
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
}

impl BuildError {
    /// What to do about it.
    pub fn help(&self) -> Option<&'static str> {
        match self {
            BuildError::Missing(_) => Some(
                "install clang (`sudo apt install clang` on Debian and Ubuntu, \
                 `xcode-select --install` on macOS), or name yours with `--cc`",
            ),
            BuildError::Start(..) | BuildError::Failed { .. } => {
                Some("`--cc` must name a clang, of version 14 or later")
            }
            _ => None,
        }
    }
}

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
        self.run_clang(Command::new(self.clang).args(["-O2", "-c"]).arg(&start), &object)?;

        let mut link = Command::new(self.clang);
        link.args([
            if self.optimize { "-O2" } else { "-O0" },
            "-ffp-contract=off",
            "-w",
            "-pthread",
        ]);
        let lengths = module.globals.values().map(|global| u64::from(global.variable.length()));
        if cfg!(target_arch = "x86_64") && lengths.sum::<u64>() * 4 > NEAR_GLOBAL_BYTES {
            link.arg("-mcmodel=medium");
        }
        if module.functions.values().any(has_long_block) {
            link.arg("-fno-slp-vectorize");
        }
        // The library comes first, which keeps its variables within reach of its code.
        self.run_clang(link.arg(&object).args(["-x", "ir"]).arg(&ir), &exe)?;
        Ok(exe)
    }

    fn run_clang(&self, command: &mut Command, output: &Path) -> Result<(), BuildError> {
        let program = self.clang.to_owned();
        match command.arg("-o").arg(output).stdin(Stdio::null()).output() {
            Ok(ended) if ended.status.success() => Ok(()),
            Ok(ended) => {
                let said = String::from_utf8_lossy(&ended.stderr).trim_end().to_owned();
                let messages = if said.is_empty() { ended.status.to_string() } else { said };
                Err(BuildError::Failed { program, messages })
            }
            Err(error) if error.kind() == ErrorKind::NotFound => Err(BuildError::Missing(program)),
            Err(error) => Err(BuildError::Start(program, error)),
        }
    }
}

fn has_long_block(function: &Function) -> bool {
    function.layout.iter().any(|&block| function.insts(block).len() > LONG_BLOCK)
}
