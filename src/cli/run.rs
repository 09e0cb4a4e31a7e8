//! `syforth run`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueHint;

use super::options::{CheckedOptions, CompileOptions, Language, LanguageOption, OptimizeOption};
use super::program::Program;
use super::{Failure, Outcome, forth, input, output};
use crate::source::Sources;
use crate::sysy::checked::Checked;
use crate::sysy::runtime::{self, Console, Run, Stop};

#[derive(clap::Args)]
pub struct Args {
    /// A SysY or Forth program
    #[arg(value_hint = ValueHint::FilePath, required_unless_present = "code")]
    file: Option<PathBuf>,
    /// Run this Forth, after FILE if there is one; may be repeated
    #[arg(short = 'e', long = "evaluate", allow_hyphen_values = true)]
    code: Vec<String>,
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
    match &args.file {
        Some(file) if args.code.is_empty() && args.language.of(file) == Language::Sysy => {
            sysy(&args, file)
        }
        _ if args.checked.is_on() => {
            Err(Failure::usage("`--checked` is for SysY").help("Forth checks every access anyway"))
        }
        file => {
            let mut sources = Sources::default();
            let mut files = Vec::new();
            if let Some(file) = file {
                files.push(input::read(&mut sources, file)?);
            }
            for code in args.code {
                files.push(sources.add("<command line>", code)?);
            }
            forth::run(sources, &files, args.optimize.is_on())
        }
    }
}

fn sysy(args: &Args, file: &Path) -> Outcome {
    let mut program = Program::read(file, &args.compile)?;
    program.options.unlabelled = true;
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    let flushes_lines = output.is_terminal();
    if args.checked.is_on() {
        let mut compilation = program.compile();
        let failed = std::mem::take(&mut compilation.failed);
        let module = program.accept(compilation)?;
        let Program { sources, file, options } = &program;
        let (optimize, overflow) = (args.optimize.is_on(), args.checked.overflow);
        let checked = Checked { sources, file, options, optimize, overflow, flushes_lines };
        if !checked.checks_order() {
            output::remark("note: with `--words`, the order of evaluation is not checked");
        }
        return finish(checked.run(module, &failed, &mut input, &mut output), sources);
    }
    let (module, code) = program.runnable(args.optimize.is_on())?;
    let console = Console::new(&mut input, &mut output).flushing_lines(flushes_lines);
    let run = runtime::run_code(&module, &program.sources, console, code);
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
