//! `syforth run`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueHint;

use super::options::{CheckedOptions, CompileOptions, Language, LanguageOption, OptimizeOption};
use super::program::Program;
use super::{Failure, Outcome, forth, input, output};
use crate::optimize::optimize;
use crate::source::Sources;
use crate::sysy::checked::Checked;
use crate::sysy::runtime::{self, Console, Run, Stop};

#[derive(clap::Args)]
pub struct Args {
    /// A SysY or Forth program
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    #[command(flatten)]
    checked: CheckedOptions,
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
        Language::Forth if args.checked.is_on() => {
            Err(Failure::usage("`--checked` is for SysY").help("Forth checks every access anyway"))
        }
        Language::Forth => {
            let mut sources = Sources::default();
            let file = input::read(&mut sources, &args.file)?;
            forth::run(sources, &file, args.optimize.is_on())
        }
    }
}

fn sysy(args: &Args) -> Outcome {
    let mut program = Program::read(&args.file, &args.compile)?;
    let mut module = program.module()?;
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    let flushes_lines = output.is_terminal();
    if args.checked.is_on() {
        let Program { sources, file, options } = &program;
        let (optimize, overflow) = (args.optimize.is_on(), args.checked.overflow);
        let checked = Checked { sources, file, options, optimize, overflow, flushes_lines };
        if !checked.checks_order() {
            output::remark("note: with `--words`, the order of evaluation is not checked");
        }
        return finish(checked.run(module, &mut input, &mut output), sources);
    }
    if args.optimize.is_on() {
        optimize(&mut module, None);
    }
    let console = Console::new(&mut input, &mut output).flushing_lines(flushes_lines);
    let run = runtime::run(&module, &program.sources, console);
    // The process is about to end, which frees the module faster than dropping it would.
    std::mem::forget(module);
    finish(run, &program.sources)
}

fn finish(run: Run, sources: &Sources) -> Outcome {
    match run.ending {
        Ok(status) => {
            run.timers.to_string().lines().for_each(output::remark);
            Ok(ExitCode::from(status))
        }
        Err(Stop::Fault(fault)) => {
            output::diagnostics([&*fault], sources);
            Err(Failure::Faulted)
        }
        Err(Stop::Output(error)) => Err(error.into()),
        Err(stop @ Stop::Input(_)) => Err(Failure::error(stop)),
        Err(Stop::Load(error)) => Err(Failure::error(error)),
    }
}
