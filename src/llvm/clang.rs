//! Turns LLVM IR into an executable, linked with our own SysY library.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::function::Unsupported;

/// The program to use when none is named.
pub const DEFAULT_CLANG: &str = "clang";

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

/// Compiles a file of C to an object, with the clang that `program` names.
pub fn compile(program: &Path, source: &Path, object: &Path) -> Result<(), BuildError> {
    run(program, &["-O2", "-c"], &[source.as_ref()], object)
}

/// Makes an executable of an object and a file of LLVM IR.
pub fn link(
    program: &Path,
    optimize: bool,
    more_flags: &[&str],
    library: &Path,
    ir: &Path,
    exe: &Path,
) -> Result<(), BuildError> {
    let level = if optimize { "-O2" } else { "-O0" };
    let flags = [&[level, "-ffp-contract=off", "-w"], more_flags].concat();
    // The library comes first, which keeps its variables within reach of its code.
    run(program, &flags, &[library.as_ref(), "-x".as_ref(), "ir".as_ref(), ir.as_ref()], exe)
}

fn run(program: &Path, flags: &[&str], inputs: &[&OsStr], output: &Path) -> Result<(), BuildError> {
    let program = program.to_owned();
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
