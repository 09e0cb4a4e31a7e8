//! `syforth run`.

use std::ffi::OsString;
use std::io::{self, BufWriter, IsTerminal, LineWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueHint;

use super::options::{CheckedOptions, CompileOptions, DynamicOption};
use super::options::{LanguageOption, OptimizeOption};
use super::program::SysyFile;
use super::stdout::ProgramOutput;
use super::{Failure, Outcome, forth, input, output};
use crate::forth::Options;
use crate::program::{RunOptions, Watch};
use crate::source::Sources;
use crate::sysy::runtime::{Run, Stop};

#[derive(clap::Args)]
pub struct Args {
    /// A SysY or Forth program
    #[arg(value_hint = ValueHint::FilePath, required_unless_present = "code")]
    file: Option<PathBuf>,
    /// Arguments for a Forth script
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<OsString>,
    /// Run this Forth, after FILE if there is one; may be repeated
    #[arg(short = 'e', long = "evaluate", allow_hyphen_values = true)]
    code: Vec<String>,
    /// Print each SysY statement as it runs, with the values that it sets, to stderr
    #[arg(long)]
    trace: bool,
    /// Print how often each line of SysY ran, to stderr
    #[arg(long)]
    profile: bool,
    /// List what proved hot and was optimised, to stderr
    #[arg(long, value_name = "WHAT", num_args = 0..=1, require_equals = true, default_missing_value = "list")]
    promotions: Option<Listed>,
    #[command(flatten)]
    checked: CheckedOptions,
    #[command(flatten)]
    compile: CompileOptions,
    #[command(flatten)]
    optimize: OptimizeOption<true>,
    #[command(flatten)]
    dynamic: DynamicOption,
    #[command(flatten)]
    language: LanguageOption,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Listed {
    /// A line for each loop or function
    List,
    /// Its new code as well
    Code,
}

pub fn main(args: Args) -> Outcome {
    match &args.file {
        Some(file) if args.code.is_empty() && !args.language.is_forth(file) => {
            run_sysy(&args, file)
        }
        _ => run_forth(args),
    }
}

fn run_forth(args: Args) -> Outcome {
    if args.checked.is_on() {
        return Err(
            Failure::usage("`--checked` is for SysY").help("Forth checks every access anyway")
        );
    }
    if args.trace || args.profile {
        let failure = Failure::usage("`--trace` and `--profile` are for SysY");
        return Err(failure.help("the Run view of `syforth explain` steps through Forth too"));
    }
    let mut sources = Sources::default();
    let mut files = Vec::new();
    if let Some(file) = &args.file {
        files.push(input::read(&mut sources, file)?);
    }
    for code in args.code {
        files.push(sources.add("<command line>", code)?);
    }
    // As in C, argument 0 is the program's name.
    let name = args.file.map_or("syforth".into(), PathBuf::into_os_string);
    let options = Options {
        arguments: [name]
            .into_iter()
            .chain(args.arguments)
            .map(OsString::into_encoded_bytes)
            .collect(),
        optimize: args.optimize.is_on(),
        dynamic: args.dynamic.get(),
        lists_promotions: args.promotions.is_some(),
        ..forth::console()
    };
    forth::run(sources, &files, options, args.promotions == Some(Listed::Code))
}

fn run_sysy(args: &Args, file: &Path) -> Outcome {
    if !args.arguments.is_empty() {
        let failure = Failure::usage("a SysY program takes no arguments");
        return Err(failure.help("to give options, write `syforth run FILE OPTIONS`"));
    }
    let mut source = SysyFile::read(file, &args.compile)?;
    source.options.readable = false;
    source.options.optimize = args.optimize.is_on();
    source.options.checking = args.checked.checking();
    source.options.watch = Watch { trace: args.trace, profile: args.profile };
    let mut program = source.compile()?;
    if args.checked.is_on() && !source.options.can_check_order() {
        output::remark("note: with `--words`, the order of evaluation is not checked");
    }
    let (mut input, mut output) = (io::stdin().lock(), ProgramOutput::buffered());
    let options = RunOptions {
        dynamic: args.dynamic.get(),
        lists_promotions: args.promotions.is_some(),
        flushes_lines: io::stdout().is_terminal(),
        // Only what has reached `output` is safe from a signal.
        buffers: false,
        ends_process: true,
        ..RunOptions::default()
    };
    let mut log: Box<dyn Write> = match io::stderr() {
        _ if !source.options.watch.is_on() => Box::new(io::sink()),
        terminal if terminal.is_terminal() => Box::new(LineWriter::new(terminal)),
        other => Box::new(BufWriter::new(other)),
    };
    let run = program.run_watched(&mut input, &mut output, &mut log, &options);
    // The process is about to end, which frees the program faster than dropping it would.
    std::mem::forget(program);
    output::promotions(&run.promotions, &source.sources, args.promotions == Some(Listed::Code));
    finish(run, &source.sources)
}

/// Says how a run ended, and gives its exit status.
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
