//! `syforth build`.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueHint;

use super::options::{CompileOptions, LanguageOption, OptimizeOption};
use super::output::OutputFile;
use super::program::SysyFile;
use super::{Failure, Outcome, input, signals};
use crate::llvm::{Bounds, Build, BuildError, DEFAULT_CLANG};

#[derive(clap::Args)]
pub struct Args {
    /// A SysY program
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// The executable to write
    #[arg(short, long, value_name = "EXE", value_hint = ValueHint::FilePath)]
    #[arg(default_value = "a.out")]
    output: PathBuf,
    /// The clang to use
    #[arg(long, value_name = "PROGRAM", default_value = DEFAULT_CLANG)]
    #[arg(value_hint = ValueHint::CommandName)]
    cc: PathBuf,
    /// Leave out the bounds checks
    #[arg(long)]
    unchecked: bool,
    #[command(flatten)]
    compile: CompileOptions,
    #[command(flatten)]
    optimize: OptimizeOption<true>,
    #[command(flatten)]
    language: LanguageOption,
}

pub fn main(args: Args) -> Outcome {
    if args.language.is_forth(&args.file) {
        return Err(Failure::usage("only SysY can be built").help("try `syforth run`"));
    }
    if input::is_standard(&args.output) {
        return Err(Failure::usage("an executable cannot go to standard output"));
    }
    let mut source = SysyFile::read(&args.file, &args.compile)?;
    let module = source.compile()?.into_module();
    let output = OutputFile::new(&args.output, &source.sources)?.executable();
    let (scratch, _guard) = signals::temporary(tempfile::tempdir).map_err(BuildError::Scratch)?;
    let build = Build {
        clang: &args.cc,
        optimize: args.optimize.is_on(),
        bounds: if args.unchecked { Bounds::Unchecked } else { Bounds::Checked },
        scratch: scratch.path(),
    };
    let Ok(mut executable) = File::open(build.run(&module, &source.sources)?) else {
        return Err(Failure::error(format!("`{}` made no executable", args.cc.display())));
    };
    output.write(|out| io::copy(&mut executable, out).map(drop))?;
    Ok(ExitCode::SUCCESS)
}

impl From<BuildError> for Failure {
    fn from(error: BuildError) -> Failure {
        match error.help() {
            Some(help) => Failure::error(error).help(help),
            None => Failure::error(error),
        }
    }
}
