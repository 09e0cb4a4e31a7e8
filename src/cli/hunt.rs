//! `syforth hunt`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::ValueHint;
use rayon::prelude::*;

use super::case_files::{make_folder, write_case};
use super::generate::ProgramOptions;
use super::harness::{self, CompilerOptions, Scratch};
use super::{Failure, Outcome, output, signals};
use crate::diagnostic::counted;
use crate::suite::attempt::Broken;
use crate::suite::case::Case;
use crate::suite::hunt::{self, Bug, Hunt};
use crate::suite::process;
use crate::suite::reduce::oracle::Oracle;
use crate::suite::reference::{Reference, Specimen};

/// A generated program runs in a few milliseconds.
const USUAL_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Args {
    /// Leave a small case for each bug in this folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    dir: PathBuf,
    /// How many programs to try, counting up from the seed
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    #[command(flatten)]
    compiler: CompilerOptions,
    #[command(flatten)]
    programs: ProgramOptions,
}

pub fn main(args: Args) -> Outcome {
    let (reference, scratch) = (Reference::for_generated(args.programs.get()), Scratch::new()?);
    let oracle = args.compiler.oracle(reference, "case.sy".as_ref(), USUAL_TIMEOUT, &scratch)?;
    make_folder(&args.dir)?;
    harness::wind_up_on_interrupt()?;
    args.compiler.pool(usize::MAX)?.install(|| run(&args, &oracle))
}

/// Tests a batch of programs in parallel, looks into their failures in order, and so on.
fn run(args: &Args, oracle: &Oracle) -> Outcome {
    let (first, options) = (args.programs.seed(), args.programs.get());
    let test = |offset: u32| hunt::test(oracle, first.wrapping_add(offset.into()), options);
    let bar = harness::progress_bar(args.count.into());
    let progress = |it: &Specimen| bar.set_message(format!("reducing: {} lines", it.lines()));
    // Each bug has a case, at the same index.
    let (mut hunt, mut cases) = (Hunt::default(), Vec::new());
    let batch = 4 * rayon::current_num_threads();
    for start in (0..args.count).step_by(batch) {
        let tested = (start..args.count).into_par_iter().take(batch).map(test);
        let catches = match tested.collect::<Result<Vec<_>, _>>() {
            Err(Broken::Interrupted) => break,
            catches => catches?,
        };
        for catch in catches {
            if let Some(index) = hunt.add(oracle, catch, &progress)? {
                let bug = &hunt.bugs[index];
                if index == cases.len() {
                    cases.push(new_case(&args.dir, bug));
                    let found = format!("found `{}`", cases[index].source.display());
                    bar.suspend(|| output::remark(&found));
                }
                // It is written at once, so that nothing is lost however we end.
                write_case(&cases[index], &bug.smallest.specimen)?;
            }
            bar.inc(1);
            bar.set_message(format!("{} found", cases.len()));
        }
    }
    drop(bar);
    signals::give_way();
    match report(args, oracle, &hunt, &cases) {
        Ok(()) | Err(Failure::ClosedPipe) if !hunt.bugs.is_empty() => Err(Failure::Reported),
        shown => shown.map(|()| ExitCode::SUCCESS),
    }
}

/// A case named for its verdict and seed, which replaces no other that is in the folder.
fn new_case(folder: &Path, bug: &Bug) -> Case {
    let verdict = bug.smallest.judged.verdict.name().replace([' ', '-'], "_");
    let named = |number: u32| {
        let suffix = if number > 1 { format!("_{number}") } else { String::new() };
        Case { source: folder.join(format!("{verdict}_{:05}{suffix}.sy", bug.seed)) }
    };
    let is_free = |case: &Case| {
        let is_same = fs::read(&case.source).is_ok_and(|it| it == bug.smallest.specimen.source);
        is_same || case.files().all(|file| !file.exists())
    };
    (1..).map(named).find(is_free).expect("the numbers never run out")
}

/// Prints each bug, and then the counts.
fn report(args: &Args, oracle: &Oracle, hunt: &Hunt, cases: &[Case]) -> Outcome<()> {
    let is_interrupted = process::all_are_ended();
    let mut options = args.compiler.words();
    let dialect = oracle.reference.dialect();
    if dialect.getint_discards_line() {
        options.push(format!("--dialect={}", dialect.name()));
    }
    let mut text = String::new();
    for (bug, case) in hunt.bugs.iter().zip(cases) {
        let (specimen, judged) = (&bug.smallest.specimen, &bug.smallest.judged);
        let met = format!("first met by: {}", bug.command);
        let mut details = vec![specimen.text(), judged.reason.clone(), met];
        if !is_interrupted && let Some(folder) = &args.compiler.keep {
            details.push(oracle.keep(specimen, case, folder)?);
        }
        details.push(format!("repeat: {}", harness::repeat_command(case, &options)));
        let (verdict, programs) = (judged.verdict.name(), counted(bug.failures, "program"));
        text += &format!("{}: {verdict}, in {programs}\n", case.source.display());
        text += &harness::indented(&details.join("\n"));
    }
    let failures: usize = hunt.bugs.iter().map(|bug| bug.failures).sum();
    text += &format!(
        "{}{} tested, {failures} failed, {} reduced: {}, from {} of the compiler\n",
        if is_interrupted { "interrupted: " } else { "" },
        counted(hunt.tested, "program"),
        hunt.reductions,
        counted(hunt.bugs.len(), "report"),
        counted(oracle.runs(), "run"),
    );
    output::print(|out| out.write_all(text.as_bytes()))
}
