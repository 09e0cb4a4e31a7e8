//! `syforth test`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::Duration;

use clap::builder::styling::{AnsiColor, Style};
use clap::{ValueEnum, ValueHint};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::failure::reason;
use super::options::{CheckedOptions, CompileOptions, DynamicOption};
use super::options::{FormatOption, Lowering, OptimizeOption};
use super::output::OutputFile;
use super::{Failure, Outcome, output, signals};
use crate::llvm::Clang;
use crate::source::Sources;
use crate::suite::attempt::{Broken, Subject, Tools};
use crate::suite::case::{self, Case};
use crate::suite::process;
use crate::suite::report::{Report, Summary, Verdict};
use crate::suite::runner::{Bless, Runner};
use crate::suite::template::Template;

#[derive(clap::Args)]
pub struct Args {
    /// Cases, or folders to search for them
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Run only the cases whose path holds this text; may be repeated
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Leave out the cases whose path holds this text; may be repeated
    #[arg(long, value_name = "TEXT")]
    skip: Vec<String>,
    /// The path that syforth takes from source to result
    #[arg(long, value_enum, default_value = "threaded")]
    via: Via,
    /// Test this compiler, which makes LLVM IR or an executable: `mycc {src} -o {out}`
    #[arg(long, value_name = "COMMAND", value_parser = Template::parse, conflicts_with = "via")]
    with: Option<Template>,
    /// Run the executables of --with through this command, such as an emulator
    #[arg(long, value_name = "COMMAND", value_parser = Template::parse, requires = "with")]
    runner: Option<Template>,
    /// The clang that links LLVM IR
    #[arg(long, value_name = "PROGRAM", default_value = Clang::DEFAULT, value_hint = ValueHint::CommandName)]
    cc: PathBuf,
    /// Expect every program to be refused
    #[arg(long)]
    reject: bool,
    /// Write each missing .out file from a checked run
    #[arg(long, conflicts_with_all = ["with", "reject"])]
    bless: bool,
    /// With --bless, also replace the .out files that differ
    #[arg(long, requires = "bless")]
    overwrite: bool,
    /// The time limit for compiling a case, and for running it
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    /// How many cases run at once [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// List every case, with its times
    #[arg(long)]
    timings: bool,
    /// Also write the verdicts to this file as JUnit XML
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    junit: Option<PathBuf>,
    #[command(flatten)]
    format: FormatOption,
    #[command(flatten)]
    checked: CheckedOptions,
    #[command(flatten)]
    compile: CompileOptions,
    #[command(flatten)]
    optimize: OptimizeOption<true>,
    #[command(flatten)]
    dynamic: DynamicOption,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Via {
    /// The interpreter
    Threaded,
    /// The interpreter, after the AST lowering
    Ast,
    /// A native executable
    Llvm,
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a number of seconds above 0")
}

pub fn main(args: Args) -> Outcome {
    let runner = runner(&args)?;
    let cases = cases(&args)?;
    let files = |case: &Case| {
        [case.source.clone(), case.beside("in"), case.beside("out"), case.beside("err")]
    };
    let inputs = || cases.iter().flat_map(files).chain(args.compile.dialect.words.clone());
    let junit =
        args.junit.as_deref().map(|path| OutputFile::sparing(path, inputs())).transpose()?;

    let mut summary = Summary::default();
    let shown = run(&args, &runner, &cases, &mut summary).and_then(|()| {
        if let Some(junit) = junit {
            junit.write(|out| out.write_all(summary.to_junit().as_bytes()))?;
        }
        match args.format.is_json() {
            true => output::print_json(&summary.to_json()),
            false => output::print(|out| writeln!(out, "{summary}")),
        }
    });
    match shown {
        // A reader that has seen enough does not turn a failure into a success.
        Ok(()) | Err(Failure::ClosedPipe) if summary.failed() > 0 => Err(Failure::Reported),
        Ok(()) if summary.count(Verdict::Skipped) == cases.len() => {
            Err(Failure::error("every case was skipped, so nothing was tested"))
        }
        shown => shown.map(|()| ExitCode::SUCCESS),
    }
}

fn runner(args: &Args) -> Outcome<Runner> {
    if args.bless && args.via == Via::Llvm {
        return Err(Failure::usage("`--bless` takes its results from the interpreter")
            .help("drop `--via llvm`"));
    }
    // An unreadable words file is one error, and not one for each case.
    args.compile.read(&mut Sources::default())?;
    let mut options = vec![OsString::from(if args.optimize.is_on() { "-O1" } else { "-O0" })];
    if args.via == Via::Ast || args.compile.lowering == Lowering::Ast {
        options.push("--lowering=ast".into());
    }
    options.push(format!("--dialect={}", args.compile.dialect.dialect().name()).into());
    for words in &args.compile.dialect.words {
        options.push(OsString::from_iter(["--words=".as_ref(), words.as_os_str()]));
    }
    let syforth = std::env::current_exe().map_err(|error| {
        Failure::error(format!("cannot find syforth itself: {}", reason(&error)))
    })?;
    Ok(Runner {
        tools: Tools::new(syforth, options, args.cc.clone(), args.timeout),
        subject: match (&args.with, args.via) {
            (Some(compiler), _) => {
                Subject::Compiler { compiler: compiler.clone(), runner: args.runner.clone() }
            }
            (None, Via::Llvm) => Subject::Native,
            (None, _) => Subject::Interpreter,
        },
        checked: args.checked.is_on(),
        checks: vec![if args.checked.overflow { "--overflow" } else { "--checked" }.into()],
        dynamic: args.dynamic.argument().into(),
        reject: args.reject,
        bless: match (args.bless, args.overwrite) {
            (false, _) => Bless::None,
            (true, false) => Bless::Missing,
            (true, true) => Bless::All,
        },
    })
}

fn cases(args: &Args) -> Outcome<Vec<Case>> {
    let mut cases = case::discover(&args.paths).map_err(Failure::error)?;
    let found = cases.len();
    cases.retain(|case| {
        let path = case.source.to_string_lossy();
        let holds_any = |texts: &[String]| texts.iter().any(|text| path.contains(text));
        (args.filter.is_empty() || holds_any(&args.filter)) && !holds_any(&args.skip)
    });
    match (found, cases.len()) {
        (0, _) => Err(Failure::error("found no test case")
            .help("a case is NAME.sy, with its input in NAME.in and its result in NAME.out")),
        (_, 0) => Err(Failure::error(format!("the filters leave none of the {found} cases"))),
        _ => Ok(cases),
    }
}

/// Judges the cases in parallel, and shows their reports in order.
fn run(args: &Args, runner: &Runner, cases: &[Case], summary: &mut Summary) -> Outcome<()> {
    let scratch = signals::temporary(|| tempfile::Builder::new().prefix("syforth-test").tempdir());
    let (scratch, _removal) = scratch
        .map_err(|error| Failure::error(format!("cannot make a temporary folder: {error}")))?;
    let _ending = signals::before_ending(process::end_all);
    let jobs = args.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.min(cases.len())).build();
    let style =
        ProgressStyle::with_template("{bar:40} {pos}/{len} {wide_msg}").expect("it is well formed");
    let bar = ProgressBar::new(cases.len() as u64)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    pool.map_err(Failure::error)?.in_place_scope_fifo(|scope| {
        let start = |case| {
            let (sender, receiver) = mpsc::channel();
            let (bar, scratch) = (&bar, scratch.path());
            scope.spawn_fifo(move |_| {
                let _ = sender.send(runner.judge(case, scratch));
                bar.inc(1);
            });
            receiver
        };
        let pending: Vec<_> = cases.iter().map(start).collect();
        let shown = cases.iter().zip(pending).try_for_each(|(case, pending)| {
            bar.set_message(case.source.display().to_string());
            let judged = pending.recv();
            // A case that a signal cut short is not reported.
            signals::give_way();
            let mut report = judged.map_err(Failure::error)?.map_err(explain)?;
            if let Some(transcript) = report.transcript.take() {
                OutputFile::sparing(&case.beside("out"), [&case.source])?
                    .write(|out| out.write_all(&transcript))?;
            }
            let is_listed =
                !args.format.is_json() && (args.timings || report.verdict != Verdict::Passed);
            let shown = match is_listed {
                true => bar.suspend(|| output::print(|out| show(out, &report, args.timings))),
                false => Ok(()),
            };
            summary.reports.push(report);
            // The status and the JUnit file need every case, whether or not anyone reads on.
            if matches!(shown, Err(Failure::ClosedPipe)) { Ok(()) } else { shown }
        });
        shown.inspect_err(|_| process::end_all())
    })
}

fn explain(broken: Broken) -> Failure {
    match &broken {
        Broken::Command(program, cause) => {
            Failure::error(format!("cannot run `{program}`: {}", reason(cause)))
                .help("name a program on PATH, or give its path, such as `./mycc`")
        }
        Broken::Clang(error) => error.help().into_iter().fold(Failure::error(error), Failure::help),
        Broken::Scratch(_) => Failure::error(broken),
    }
}

fn show(out: &mut dyn Write, report: &Report, timings: bool) -> io::Result<()> {
    let style = match report.verdict {
        _ if !output::stdout_has_colour() => Style::new(),
        Verdict::Passed | Verdict::Blessed => AnsiColor::Green.on_default(),
        Verdict::Skipped => AnsiColor::Yellow.on_default(),
        _ => AnsiColor::Red.on_default().bold(),
    };
    write!(out, "{}: {style}{}{style:#}", report.name, report.verdict.name())?;
    match report.timings() {
        times if timings && !times.is_empty() => writeln!(out, " ({times})")?,
        _ => writeln!(out)?,
    }
    report
        .explanation()
        .lines()
        .try_for_each(|line| writeln!(out, "{}", format!("    {line}").trim_end()))
}
