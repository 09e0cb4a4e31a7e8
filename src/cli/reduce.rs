//! `syforth reduce`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::Ordering;
use std::time::Duration;

use clap::ValueHint;
use indicatif::{ProgressBar, ProgressFinish};

use super::failure::reason;
use super::harness::{self, CompilerOptions, Scratch, USUAL_TIMEOUT};
use super::options::DialectOptions;
use super::output::{self, OutputFile, OutputOption};
use super::{Failure, Outcome, signals};
use crate::source::{self, Sources};
use crate::suite::case::{Case, Part};
use crate::suite::process;
use crate::suite::reduce::oracle::{self, Oracle, Specimen};
use crate::suite::reduce::reduce;
use crate::suite::reference::Reference;

#[derive(clap::Args)]
pub struct Args {
    /// A case that the compiler fails. Its input is found as `test` finds it
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    #[command(flatten)]
    compiler: CompilerOptions,
    #[command(flatten)]
    output: OutputOption,
    #[command(flatten)]
    dialect: DialectOptions,
}

pub fn main(args: Args) -> Outcome {
    let command = args.compiler.required()?;
    let case = Case { source: args.file.clone() };
    if case.is_forth() {
        return Err(Failure::usage("`reduce` is for SysY"));
    }
    let destination =
        args.output.path().map(|path| Destination::new(path, &case, &args)).transpose()?;
    let mut sources = Sources::default();
    let front_end = args.dialect.read(&mut sources)?;
    let scratch = Scratch::new()?;
    let linker = args.compiler.linker(&scratch)?;
    let oracle = Oracle {
        compiler: &args.compiler.compiler(command, &linker),
        reference: Reference::new(sources, front_end),
        file_name: args.file.file_name().unwrap_or_default().to_owned(),
        scratch: scratch.path(),
        time_limit: args.compiler.timeout.unwrap_or(USUAL_TIMEOUT),
        runs: Default::default(),
    };
    args.compiler.pool(usize::MAX)?.install(|| {
        let original = original_failure(&oracle, &case)?;
        let (lines, verdict) = (original.specimen.lines(), original.judged.verdict.name());
        output::remark(&format!("{}: {verdict}; reducing {lines} lines", args.file.display()));
        harness::wind_up_on_interrupt()?;
        let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(200));
        let shown = std::cell::Cell::new(lines);
        let smallest = reduce(&oracle, original, &|specimen| {
            let state = format!(
                "{} lines after {} runs",
                specimen.lines(),
                oracle.runs.load(Ordering::Relaxed)
            );
            // A log gets a line each time that the program has halved.
            if bar.is_hidden() && 2 * specimen.lines() <= shown.get() {
                shown.set(specimen.lines());
                output::remark(&state);
            }
            bar.set_message(state);
            // Whatever ends us, the file has the best so far. A failure to write it is met again.
            if let Some(destination) = destination.as_ref().filter(|found| found.is_plain) {
                _ = destination.write(specimen);
            }
        })?;
        drop(bar);
        signals::give_way();
        finish(&args, &oracle, &smallest, destination.as_ref(), lines)
    })
}

/// Runs the case with syforth and with the compiler. It must be sound, and the compiler must fail.
fn original_failure(oracle: &Oracle, case: &Case) -> Outcome<oracle::Failure> {
    let name = case.source.display().to_string();
    let source = fs::read(&case.source)
        .map_err(|error| Failure::error(format!("cannot read `{name}`: {}", reason(&error))))?;
    let input = case.input().map_err(Failure::error)?;
    // The user's limit may be short, to catch a compiler's slow code.
    let limit = oracle.time_limit.max(USUAL_TIMEOUT);
    let behaviour = oracle.reference.run(&name, &source::decode(&source), &input, limit).map_err(
        |mut stop| {
            if stop.is_late {
                stop.diagnostic.message =
                    format!("the program is still running after {} s", limit.as_secs());
            }
            output::diagnostics([&*stop.diagnostic], &stop.sources);
            Failure::error(
                "the case does not pass `--checked`, so no compiler can be blamed for it",
            )
        },
    )?;
    let specimen = Specimen { source, input, behaviour };
    let judged = oracle.judge(&specimen, oracle.full_limits())?;
    if !judged.verdict.is_failure() {
        let failure = Failure::error(format!("the compiler does not fail `{name}`"));
        return Err(failure.help("it gives the result of `syforth run --checked`; if `syforth test` disagrees, the .out file is wrong"));
    }
    Ok(oracle::Failure { specimen, judged })
}

fn finish(
    args: &Args,
    oracle: &Oracle,
    smallest: &oracle::Failure,
    destination: Option<&Destination>,
    lines: usize,
) -> Outcome {
    let oracle::Failure { specimen, judged } = smallest;
    match destination {
        Some(destination) => destination.write(specimen)?,
        None => output::print(|out| out.write_all(&specimen.source))?,
    }
    let is_interrupted = process::all_are_ended();
    let how = if is_interrupted { "interrupted: reduced" } else { "reduced" };
    let runs = oracle.runs.load(Ordering::Relaxed);
    output::remark(&format!(
        "{how} from {lines} lines to {}, in {runs} runs of the compiler",
        specimen.lines()
    ));
    let mut report = judged.reason.clone();
    if !specimen.input.is_empty() {
        report += &format!("\nits input is \"{}\"", specimen.input.escape_ascii());
    }
    if !is_interrupted && let Some(folder) = &args.compiler.keep {
        report += &format!(
            "\nits files are in `{}`",
            oracle.keep(specimen, &args.file, folder)?.display()
        );
    }
    if let Some(Destination { case: Some(case), .. }) = destination {
        let options = [args.compiler.words(), args.dialect.words_to_repeat()].concat();
        report += &format!(
            "\nrepeat: {}",
            harness::repeat_command(&case.source.display().to_string(), &options)
        );
    }
    output::remark(&format!("{}\n    {}", judged.verdict.name(), report.replace('\n', "\n    ")));
    Ok(ExitCode::SUCCESS)
}

/// The file of `-o`. If that is a plain file it becomes a case, with its input and result beside it.
struct Destination<'a> {
    path: &'a Path,
    is_plain: bool,
    case: Option<Case>,
}

impl<'a> Destination<'a> {
    fn new(path: &'a Path, original: &Case, args: &Args) -> Outcome<Self> {
        let is_plain = fs::symlink_metadata(path).map_or(true, |found| found.is_file());
        let case = Case { source: path.to_owned() };
        let beside = [case.path(Part::Input), case.path(Part::Output)];
        let is_case = is_plain && !beside.contains(&case.source);
        let beside = if is_case { &beside[..] } else { &[] };
        for path in beside.iter().chain([&case.source]) {
            OutputFile::sparing(path, original.files().chain(args.dialect.words.clone()))?;
            // `-o sort.c` would give `sort.sy` a result that is not its own, if it has none yet.
            if original
                .files()
                .any(|file| std::path::absolute(file).ok() == std::path::absolute(path).ok())
            {
                let message = format!("`{}` belongs to the original case", path.display());
                return Err(Failure::usage(message).help("give the output another name"));
            }
        }
        Ok(Destination { path, is_plain, case: if is_case { Some(case) } else { None } })
    }

    fn write(&self, specimen: &Specimen) -> Outcome<()> {
        match &self.case {
            Some(case) => write_case(case, specimen),
            None => write_file(self.path, &specimen.source),
        }
    }
}

/// Writes a program, what it must print, and its input if it has any or had some before.
pub fn write_case(case: &Case, specimen: &Specimen) -> Outcome<()> {
    write_file(&case.source, &specimen.source)?;
    let input = case.path(Part::Input);
    if !specimen.input.is_empty() || input.exists() {
        write_file(&input, &specimen.input)?;
    }
    write_file(&case.path(Part::Output), &specimen.expected_in(case).transcript.unwrap_or_default())
}

fn write_file(path: &Path, bytes: &[u8]) -> Outcome<()> {
    OutputFile::new(path, &Sources::default())?.write(|out| out.write_all(bytes))
}
