//! `syforth compare`.

use std::io::{self, Read};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::ValueHint;
use indicatif::{ProgressBar, ProgressFinish};
use rayon::prelude::*;

use super::failure::reason;
use super::options::{DialectOptions, FormatOption, FunctionOption};
use super::view::WidthOption;
use super::{Failure, Outcome, input, output};
use crate::inspect::compare::report::Report;
use crate::inspect::compare::{Comparison, Refusal, Request, compare};
use crate::source::Sources;
use crate::suite::case::{self, Case, Unreadable};
use crate::sysy;

#[derive(clap::Args)]
pub struct Args {
    /// SysY programs, or folders to search for them
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Show the two IRs side by side
    #[arg(long)]
    diff: bool,
    /// Also run both, on NAME.in; a lone file without one reads standard input
    #[arg(long)]
    run: bool,
    /// With --run: the time limit for each run
    #[arg(long, value_name = "SECONDS", default_value = "60", requires = "run")]
    #[arg(value_parser = super::harness::seconds)]
    timeout: Duration,
    /// Compile this many times, and report the least time
    #[arg(long, value_name = "N", default_value_t = 3)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    #[command(flatten)]
    function: FunctionOption,
    #[command(flatten)]
    dialect: DialectOptions,
    #[command(flatten)]
    format: FormatOption,
    #[command(flatten)]
    width: WidthOption,
}

/// What came of one file.
type Compared = Result<Comparison, Box<Refusal>>;

pub fn main(args: Args) -> Outcome {
    if args.paths.iter().any(|path| case::is_forth(path) && !path.is_dir()) {
        return Err(Failure::usage("only SysY has two lowerings to compare"));
    }
    let mut sources = Sources::default();
    let options = args.dialect.read(&mut sources)?;
    let lone = matches!(&args.paths[..], [path] if !path.is_dir());
    let outcomes = if lone {
        vec![lone_file(&args, &sources, &options)?]
    } else {
        many_files(&args, &sources, &options)?
    };

    let (report, terminal) = (Report::new(outcomes), args.width.terminal());
    let mut has_failed = !report.agree;
    for refusal in &report.refused {
        // Under a folder a program may be meant to be refused, and then the lowerings agree on it.
        if refusal.is_by_both() && args.paths.iter().any(|path| input::name(path) == refusal.file) {
            output::diagnostics(&refusal.errors.single_pass, &refusal.sources);
            has_failed = true;
        }
    }
    match &report.files[..] {
        _ if args.format.is_json() => output::print_json(&report)?,
        [] if lone && report.agree => {}
        [file] if lone => output::print(|out| file.write(out, terminal))?,
        _ => output::print(|out| report.write(out, terminal))?,
    }
    if has_failed { Err(Failure::Reported) } else { Ok(ExitCode::SUCCESS) }
}

fn lone_file(args: &Args, sources: &Sources, options: &sysy::Options) -> Outcome<Compared> {
    let case = Case { source: args.paths[0].clone() };
    let mut compared = compare_case(args, sources, options, &case, &mut io::stdin())?;
    if let (Ok(comparison), Some(name)) = (&mut compared, &args.function.name) {
        if !comparison.functions.iter().any(|function| &function.name == name) {
            return Err(args.function.unknown(comparison.functions.iter().map(|it| &*it.name)));
        }
        comparison.functions.retain(|function| &function.name == name);
    }
    Ok(compared)
}

fn many_files(args: &Args, sources: &Sources, options: &sysy::Options) -> Outcome<Vec<Compared>> {
    if args.function.name.is_some() {
        return Err(Failure::usage("`--function` goes only with one file"));
    }
    let mut cases = case::discover(&args.paths)?.cases;
    cases.retain(|case| !case.is_forth());
    if cases.is_empty() {
        let failure = Failure::error("found no program to compare");
        return Err(failure.help("a program's name ends in `.sy`"));
    }
    let progress = ProgressBar::new(cases.len() as u64).with_finish(ProgressFinish::AndClear);
    let outcomes =
        cases.par_iter().map(|case| compare_case(args, sources, options, case, &mut io::empty()));
    outcomes.inspect(|_| progress.inc(1)).collect()
}

/// `fallback` is the input of a program that has no `.in`.
fn compare_case(
    args: &Args,
    sources: &Sources,
    options: &sysy::Options,
    case: &Case,
    fallback: &mut dyn Read,
) -> Outcome<Compared> {
    let mut sources = sources.clone();
    let file = input::read(&mut sources, &case.source)?;
    let mut given = if args.run { case.given_input()?.map(io::Cursor::new) } else { None };
    let input: &mut dyn Read = if let Some(given) = &mut given { given } else { fallback };
    let run = if args.run { Some((input, args.timeout)) } else { None };
    let request = Request { repeats: args.repeat, listings: args.diff, run };
    Ok(compare(&sources, &file, options, request))
}

impl From<Unreadable> for Failure {
    fn from(Unreadable { path, cause }: Unreadable) -> Failure {
        Failure::error(format!("cannot read `{}`: {}", path.display(), reason(&cause)))
    }
}
