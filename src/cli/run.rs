//! `syforth run`.

use std::path::PathBuf;

use clap::ValueHint;

use super::options::{CompileOptions, Language, LanguageOption, OptimizeOption};
use super::program::Program;
use super::{Failure, Outcome, forth, input};
use crate::source::Sources;

#[derive(clap::Args)]
pub struct Args {
    /// A SysY or Forth program
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    #[command(flatten)]
    compile: CompileOptions,
    #[command(flatten)]
    optimize: OptimizeOption<true>,
    #[command(flatten)]
    language: LanguageOption,
}

pub fn main(args: Args) -> Outcome {
    match args.language.of(&args.file) {
        Language::Sysy => sysy(&args),
        Language::Forth => {
            let mut sources = Sources::default();
            let file = input::read(&mut sources, &args.file)?;
            forth::run(sources, &file, args.optimize.is_on())
        }
    }
}

fn sysy(args: &Args) -> Outcome {
    Program::read(&args.file, &args.compile)?.module()?;
    Err(Failure::Faulted)
}
