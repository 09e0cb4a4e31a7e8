//! Turns LLVM IR into an executable, linked with our own SysY library.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::Unsupported;
use crate::ir::Module;
use crate::source::Sources;

const LIBRARY: &str = include_str!("sylib.c");

/// On x86-64, code reaches 2 GB around itself unless it is told of more.
const NEAR_GLOBAL_BYTES: u64 = 1 << 30;

/// A clang that works, and the library compiled by it. One serves any number of programs.
pub struct Clang {
    program: PathBuf,
    optimize: bool,
    scratch: TempDir,
}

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

impl Clang {
    /// The program to use when none is named.
    pub const DEFAULT: &str = "clang";

    /// `optimize` chooses between clang's `-O2` and its `-O0`.
    pub fn new(program: &Path, optimize: bool) -> Result<Clang, BuildError> {
        let clang = Clang { program: program.to_owned(), optimize, scratch: TempDir::new()? };
        let source = clang.scratch.path().join("sylib.c");
        std::fs::write(&source, LIBRARY)?;
        clang.run(&["-O2", "-c"], &[source.as_ref()], &clang.library())?;
        Ok(clang)
    }

    /// Builds one of our own programs.
    pub fn build(&self, module: &Module, sources: &Sources, exe: &Path) -> Result<(), BuildError> {
        let ir = tempfile::Builder::new().suffix(".ll").tempfile_in(&self.scratch)?;
        std::fs::write(&ir, super::text(module, sources)?)?;
        let lengths = module.globals.values().map(|global| u64::from(global.variable.length()));
        let far = cfg!(target_arch = "x86_64") && lengths.sum::<u64>() * 4 > NEAR_GLOBAL_BYTES;
        self.link_with(far.then_some("-mcmodel=medium"), ir.path(), exe)
    }

    /// Builds from a file of LLVM IR that defines `main`, whoever wrote it.
    pub fn link(&self, ir: &Path, exe: &Path) -> Result<(), BuildError> {
        self.link_with(None, &std::path::absolute(ir)?, exe)
    }

    fn link_with(&self, model: Option<&str>, ir: &Path, exe: &Path) -> Result<(), BuildError> {
        let level = if self.optimize { "-O2" } else { "-O0" };
        let mut flags = vec![level, "-ffp-contract=off", "-pthread", "-w"];
        flags.extend(model);
        // The library comes first, which keeps its variables within reach of its code.
        let library = self.library();
        self.run(&flags, &[library.as_ref(), "-x".as_ref(), "ir".as_ref(), ir.as_ref()], exe)
    }

    fn library(&self) -> PathBuf {
        self.scratch.path().join("sylib.o")
    }

    fn run(&self, flags: &[&str], inputs: &[&OsStr], output: &Path) -> Result<(), BuildError> {
        let program = self.program.clone();
        let mut command = Command::new(&program);
        command.args(flags).args(inputs).arg("-o").arg(output).stdin(Stdio::null());
        match command.output() {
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
