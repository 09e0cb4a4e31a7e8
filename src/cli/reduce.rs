//! `syforth reduce`.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf, absolute};
use std::process::ExitCode;
use std::time::Duration;

use clap::ValueHint;
use indicatif::{ProgressBar, ProgressFinish};

use super::case_files::{write_case, write_file};
use super::harness::{self, CompilerOptions, Scratch, USUAL_TIMEOUT};
use super::options::DialectOptions;
use super::output::{self, OutputFile, OutputOption};
use super::{Failure, Outcome, signals};
use crate::source::{self, Sources};
use crate::suite::case::{self, Case, Part};
use crate::suite::process;
use crate::suite::reduce::oracle::{self, Oracle};
use crate::suite::reduce::reduce;
use crate::suite::reference::{Reference, Specimen};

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
    let case = Case { source: args.file.clone() };
    if case.is_forth() {
        return Err(Failure::usage("`reduce` is for SysY"));
    }
    let destination =
        args.output.path().map(|path| Destination::new(path, &case, &args)).transpose()?;
    let mut sources = Sources::default();
    let front_end = args.dialect.read(&mut sources)?;
    let (reference, scratch) = (Reference::new(sources, front_end), Scratch::new()?);
    let file_name = args.file.file_name().unwrap_or_default();
    let oracle = args.compiler.oracle(reference, file_name, USUAL_TIMEOUT, &scratch)?;
    args.compiler.pool(usize::MAX)?.install(|| {
        let original = original_failure(&oracle, &case)?;
        let (lines, verdict) = (original.specimen.lines(), original.judged.verdict.name());
        output::remark(&format!("{}: {verdict}; reducing {lines} lines", args.file.display()));
        harness::wind_up_on_interrupt()?;
        let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(200));
        let shown = Cell::new(lines);
        let smallest = reduce(&oracle, original, &|specimen| {
            let state = format!("{} lines after {} runs", specimen.lines(), oracle.runs());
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
        let specimen = &smallest.specimen;
        match &destination {
            Some(destination) => destination.write(specimen)?,
            None => output::print(|out| out.write_all(&specimen.source))?,
        }
        let how = if process::all_are_ended() { "interrupted: reduced" } else { "reduced" };
        let (left, runs) = (specimen.lines(), oracle.runs());
        let summary = format!("{how} from {lines} lines to {left}, in {runs} runs of the compiler");
        output::remark(&summary);
        explain(&args, &oracle, &smallest, destination.and_then(|found| found.case))
    })
}

/// Runs the case with syforth and with the compiler. It must be sound, and the compiler must fail.
fn original_failure(oracle: &Oracle, case: &Case) -> Outcome<oracle::Failure> {
    let name = case.source.display().to_string();
    let (source, input) = (case::read(&case.source)?, case.input().map_err(Failure::error)?);
    // The user's limit may be short, to catch a compiler's slow code.
    let limit = oracle.time_limit.max(USUAL_TIMEOUT);
    let run = oracle.reference.run(&name, &source::decode(&source), &input, limit);
    let run = run.map_err(|mut stop| {
        if stop.is_late {
            let seconds = limit.as_secs();
            stop.diagnostic.message = format!("the program is still running after {seconds} s");
        }
        output::diagnostics([&*stop.diagnostic], &stop.sources);
        Failure::error("the case does not pass `--checked`, so no compiler can be blamed for it")
    })?;
    // The compiler gets the bytes of the file, for it may fail on their encoding.
    oracle.failure_on(Specimen { source, ..run })?.ok_or_else(|| {
        let help = "it gives the result of `syforth run --checked`; \
                    if `syforth test` disagrees, the .out file is wrong";
        Failure::error(format!("the compiler does not fail `{name}`")).help(help)
    })
}

/// Says how the smallest program fails. `saved` is the case that it was written as, if it was.
fn explain(
    args: &Args,
    oracle: &Oracle,
    smallest: &oracle::Failure,
    saved: Option<Case>,
) -> Outcome {
    let oracle::Failure { specimen, judged } = smallest;
    let mut details = vec![judged.reason.clone()];
    if !specimen.input.is_empty() {
        details.push(format!("its input is \"{}\"", specimen.input.escape_ascii()));
    }
    // After an interrupt the compiler cannot be started again.
    if !process::all_are_ended()
        && let Some(folder) = &args.compiler.keep
    {
        details.push(oracle.keep(specimen, &Case { source: args.file.clone() }, folder)?);
    }
    if let Some(case) = saved {
        let options = [args.compiler.words(), args.dialect.words_to_repeat()].concat();
        details.push(format!("repeat: {}", harness::repeat_command(&case, &options)));
    }
    let details = harness::indented(&details.join("\n"));
    output::remark(&format!("{}\n{}", judged.verdict.name(), details.trim_end()));
    Ok(ExitCode::SUCCESS)
}

/// The file of `-o`. If that is a plain file it becomes a case, with its input and result beside it.
struct Destination<'a> {
    path: &'a Path,
    /// Whether it can be written again and again, as a pipe cannot.
    is_plain: bool,
    case: Option<Case>,
}

impl<'a> Destination<'a> {
    /// Refuses a path that would replace, or add to, the files of the original.
    fn new(path: &'a Path, original: &Case, args: &Args) -> Outcome<Self> {
        let is_plain = fs::symlink_metadata(path).map_or(true, |found| found.is_file());
        let case = Case { source: path.to_owned() };
        let beside = [case.path(Part::Input), case.path(Part::Output)];
        let is_case = is_plain && !beside.contains(&case.source);
        let beside = if is_case { &beside[..] } else { &[] };
        for path in beside.iter().chain([&case.source]) {
            OutputFile::sparing(path, original.files().chain(args.dialect.words.clone()))?;
            // `-o sort.c` would give `sort.sy` a result that is not its own, if it has none yet.
            if original.files().any(|file| absolute(file).ok() == absolute(path).ok()) {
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
