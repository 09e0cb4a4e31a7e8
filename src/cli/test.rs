//! `syforth test`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, mpsc};

use clap::builder::styling::{AnsiColor, Style};
use clap::{ValueEnum, ValueHint};

use super::failure::reason;
use super::harness::{self, CompilerOptions, Scratch, USUAL_TIMEOUT};
use super::options::{CheckedOptions, CompileOptions, DynamicOption};
use super::options::{FormatOption, OptimizeOption};
use super::output::OutputFile;
use super::{Failure, Outcome, output, signals};
use crate::source::{self, Sources};
use crate::suite::case::{self, Case, Found, Part};
use crate::suite::linker::Linker;
use crate::suite::process;
use crate::suite::reference::Reference;
use crate::suite::report::{Report, Summary};
use crate::suite::runner::{Bless, Runner};
use crate::suite::syforth::Syforth;
use crate::suite::template::Template;
use crate::suite::timing::Baseline;
use crate::suite::verdict::Verdict;
use crate::sysy::Lowering;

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
    #[arg(long, value_enum, default_value = "threaded", conflicts_with = "with")]
    via: Via,
    #[command(flatten)]
    compiler: CompilerOptions,
    /// Expect every program to be refused
    #[arg(long)]
    reject: bool,
    /// Write each missing .out file from a checked run
    #[arg(long, conflicts_with_all = ["with", "reject"])]
    bless: bool,
    /// With --bless, also replace the .out files that differ
    #[arg(long, requires = "bless")]
    overwrite: bool,
    /// Compare each case's time with this compiler's, which is run as that of --with is
    #[arg(long, value_name = "COMMAND", value_parser = Template::parse)]
    against: Option<Template>,
    /// Compare each case's time with an earlier `--format json`
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with = "against")]
    baseline: Option<PathBuf>,
    /// Run each program this many times [default: 1, or 5 when times are compared]
    #[arg(long, value_name = "N")]
    repeat: Option<NonZeroUsize>,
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

impl Args {
    fn compares_times(&self) -> bool {
        self.against.is_some() || self.baseline.is_some()
    }

    fn lowers_ast(&self) -> bool {
        self.via == Via::Ast || self.compile.lowering == Lowering::Ast
    }

    /// The options that decide a verdict, as they would be typed again.
    fn words(&self) -> Vec<String> {
        let dynamic = self.dynamic.argument();
        let flags = [
            (self.via == Via::Llvm, "--via=llvm"),
            (self.lowers_ast(), "--lowering=ast"),
            (!self.optimize.is_on(), "-O0"),
            (!dynamic.ends_with("=auto"), &dynamic),
            (self.reject, "--reject"),
            (self.checked.overflow, "--overflow"),
            (!self.checked.overflow && (self.checked.is_on() || self.bless), "--checked"),
        ];
        let mut words = [self.compiler.words(), self.compile.dialect.words_to_repeat()].concat();
        words.extend(flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag.to_string()));
        words.extend(self.repeat.map(|count| format!("--repeat={count}")));
        words
    }
}

pub fn main(args: Args) -> Outcome {
    let scratch = Scratch::new()?;
    let linker = args.compiler.linker(&scratch)?;
    let runner = runner(&args, &linker)?;
    let Found { cases, orphans } = cases(&args)?;
    let inputs = || {
        let named = args.compile.dialect.words.iter().chain(&args.baseline).cloned();
        cases.iter().flat_map(Case::files).chain(named)
    };
    let junit =
        args.junit.as_deref().map(|path| OutputFile::sparing(path, inputs())).transpose()?;
    if args.via == Via::Llvm {
        // A missing clang is one error, and not a failure of each case.
        linker.check_tools()?;
    }

    let mut summary = Summary::default();
    let shown = run(&args, &runner, &cases, scratch.path(), &mut summary).and_then(|()| {
        for orphan in &orphans {
            let reason = "there is no source for this result\n\
                          help: restore the source, delete this, or leave it out with `--skip`";
            record(&args, Report::new(orphan, (Verdict::BadCase, reason.into())), &mut summary)?;
        }
        if let Some(junit) = junit {
            junit.write(|out| out.write_all(summary.to_junit().as_bytes()))?;
        }
        if args.format.is_json() {
            return output::print_json(&summary.to_json());
        }
        output::print(|out| writeln!(out, "{summary}"))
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

fn runner(args: &Args, linker: &Arc<Linker>) -> Outcome<Runner> {
    if args.bless && args.via == Via::Llvm {
        return Err(Failure::usage("`--bless` takes its results from the interpreter")
            .help("drop `--via llvm`"));
    }
    // An unreadable words file is one error, and not one for each case.
    let mut sources = Sources::default();
    let front_end = args.compile.read(&mut sources)?;
    let mut options = vec![OsString::from(if args.optimize.is_on() { "-O1" } else { "-O0" })];
    if args.lowers_ast() {
        options.push("--lowering=ast".into());
    }
    options.push(format!("--dialect={}", args.compile.dialect.dialect().name()).into());
    for words in &args.compile.dialect.words {
        options.push(OsString::from_iter(["--words=".as_ref(), words.as_os_str()]));
    }
    let path = std::env::current_exe().map_err(|error| {
        Failure::error(format!("cannot find syforth itself: {}", reason(&error)))
    })?;
    let checks = if args.checked.overflow { "--overflow" } else { "--checked" };
    let (dynamic, cc) = (args.dynamic.argument(), args.compiler.cc.clone());
    let compiler = |command| args.compiler.compiler(command, linker);
    Ok(Runner {
        syforth: Syforth { path, options, dynamic, checks, cc },
        reference: Reference::new(sources, front_end),
        compiler: args.compiler.with.as_ref().map(compiler),
        builds: args.via == Via::Llvm,
        rival: args.against.as_ref().map(compiler),
        baseline: args.baseline.as_deref().map(read_baseline).transpose()?,
        repeats: args.repeat.map_or(if args.compares_times() { 5 } else { 1 }, NonZeroUsize::get),
        time_limit: args.compiler.timeout.unwrap_or(USUAL_TIMEOUT),
        keep: args.compiler.keep.clone(),
        checked: args.checked.is_on(),
        reject: args.reject,
        bless: match (args.bless, args.overwrite) {
            (false, _) => Bless::None,
            (true, false) => Bless::Missing,
            (true, true) => Bless::All,
        },
    })
}

fn read_baseline(path: &Path) -> Outcome<Baseline> {
    Baseline::parse(&source::decode(&case::read(path)?)).map_err(|error| {
        Failure::error(format!("cannot read `{}`: {error}", path.display()))
            .help("a baseline is what `syforth test --format json` prints")
    })
}

/// The cases under the paths that the filters leave.
fn cases(args: &Args) -> Outcome<Found> {
    let mut found = case::discover(&args.paths).map_err(Failure::error)?;
    let is_chosen = |path: &Path| {
        let path = path.to_string_lossy();
        let holds_any = |texts: &[String]| texts.iter().any(|text| path.contains(text));
        (args.filter.is_empty() || holds_any(&args.filter)) && !holds_any(&args.skip)
    };
    let count = found.cases.len() + found.orphans.len();
    found.cases.retain(|case| is_chosen(&case.source));
    found.orphans.retain(|path| is_chosen(path));
    match (count, found.cases.len() + found.orphans.len()) {
        (0, _) => Err(Failure::error("found no test case")
            .help("a case is NAME.sy, with its input in NAME.in and its result in NAME.out")),
        (_, 0) => Err(Failure::error(format!("the filters leave none of the {count} cases"))),
        _ => Ok(found),
    }
}

/// Judges the cases in parallel, and shows their reports in order.
fn run(
    args: &Args,
    runner: &Runner,
    cases: &[Case],
    scratch: &Path,
    summary: &mut Summary,
) -> Outcome<()> {
    // Programs that run side by side disturb each other's times.
    let is_serial = args.compares_times() && args.compiler.jobs.is_none();
    let pool = args.compiler.pool(if is_serial { 1 } else { cases.len() })?;
    let words = args.words();
    let bar = harness::progress_bar(cases.len() as u64);
    pool.in_place_scope_fifo(|scope| {
        let start = |case| {
            let (sender, receiver) = mpsc::channel();
            let bar = &bar;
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
            let mut report = judged.map_err(Failure::error)??;
            if let Some(transcript) = report.transcript.take() {
                OutputFile::sparing(&case.path(Part::Output), [&case.source])?
                    .write(|out| out.write_all(&transcript))?;
            }
            if report.verdict.is_failure() {
                report.repeat = Some(harness::repeat_command(case, &words));
            }
            bar.suspend(|| record(args, report, summary))
        });
        shown.inspect_err(|_| process::end_all())
    })
}

/// Shows a report, unless it tells nothing, and adds it to the summary.
fn record(args: &Args, report: Report, summary: &mut Summary) -> Outcome<()> {
    let is_listed = args.timings || args.compares_times() || report.verdict != Verdict::Passed;
    let shown = if is_listed && !args.format.is_json() {
        output::print(|out| show(out, &report, args.timings))
    } else {
        Ok(())
    };
    summary.reports.push(report);
    // The status and the JUnit file need every case, whether or not anyone reads on.
    output::ignore_closed_pipe(shown)
}

fn show(out: &mut dyn Write, report: &Report, timings: bool) -> io::Result<()> {
    let style = match report.verdict {
        _ if !output::stdout_has_colour() => Style::new(),
        Verdict::Passed | Verdict::Blessed => AnsiColor::Green.on_default(),
        Verdict::Skipped => AnsiColor::Yellow.on_default(),
        _ => AnsiColor::Red.on_default().bold(),
    };
    write!(out, "{}: {style}{}{style:#}", report.name, report.verdict.name())?;
    if let Some(comparison) = report.comparison {
        write!(out, ", {comparison}")?;
    }
    match report.timings() {
        times if timings && !times.is_empty() => writeln!(out, " ({times})")?,
        _ => writeln!(out)?,
    }
    out.write_all(harness::indented(&report.explanation()).as_bytes())
}
