//! `syforth hunt`.

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::Ordering;
use std::time::Duration;

use clap::ValueHint;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::generate::{ProgramOptions, make_folder};
use super::harness::{self, CompilerOptions, Scratch};
use super::reduce::write_case;
use super::{Failure, Outcome, output, signals};
use crate::source::Sources;
use crate::suite::attempt::Broken;
use crate::suite::case::Case;
use crate::suite::hunt::{Bug, Event, Hunt};
use crate::suite::reduce::oracle::Oracle;
use crate::suite::reference::Reference;
use crate::suite::{generate, process};
use crate::sysy::{self, Dialect};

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
    let command = args.compiler.required()?;
    let options = args.programs.get();
    let scratch = Scratch::new()?;
    let linker = args.compiler.linker(&scratch)?;
    let front_end = sysy::Options { dialect: options.accepted_by(), ..sysy::Options::default() };
    let oracle = Oracle {
        compiler: &args.compiler.compiler(command, &linker),
        reference: Reference::new(Sources::default(), front_end),
        file_name: "case.sy".into(),
        scratch: scratch.path(),
        time_limit: args.compiler.timeout.unwrap_or(USUAL_TIMEOUT),
        runs: Default::default(),
    };
    make_folder(&args.dir)?;
    harness::wind_up_on_interrupt()?;
    args.compiler.pool(usize::MAX)?.install(|| hunt(&args, &oracle, options))
}

fn hunt(args: &Args, oracle: &Oracle, options: generate::Options) -> Outcome {
    let style =
        ProgressStyle::with_template("{bar:40} {pos}/{len} {wide_msg}").expect("it is well formed");
    let bar =
        ProgressBar::new(args.count.into()).with_style(style).with_finish(ProgressFinish::AndClear);
    // Each bug is written as soon as it is found, so that nothing is lost however we end.
    let cases = RefCell::new(Vec::new());
    let mut written = RefCell::new(Ok(()));
    let mut hunt = Hunt::new(oracle, options);
    let first = args.programs.seed();
    let batch = 4 * rayon::current_num_threads();
    for start in (0..args.count).step_by(batch) {
        let seeds: Vec<u64> = (start..args.count)
            .take(batch)
            .map(|offset| first.wrapping_add(offset.into()))
            .collect();
        let ran = hunt.run(&seeds, &|event| match event {
            Event::Tested => {
                bar.inc(1);
                bar.set_message(format!("{} found", cases.borrow().len()));
            }
            Event::Reducing(specimen) => {
                bar.set_message(format!("reducing: {} lines", specimen.lines()))
            }
            Event::Found { index, bug } => {
                let mut cases = cases.borrow_mut();
                if index == cases.len() {
                    cases.push(new_case(&args.dir, bug));
                    bar.suspend(|| {
                        output::remark(&format!("found `{}`", cases[index].source.display()))
                    });
                }
                if let Err(failure) = write_case(&cases[index], &bug.smallest.specimen) {
                    *written.borrow_mut() = Err(failure);
                }
            }
        });
        std::mem::replace(written.get_mut(), Ok(()))?;
        match ran {
            Err(Broken::Interrupted) => break,
            ran => ran?,
        }
    }
    drop(bar);
    signals::give_way();
    let shown = report(args, oracle, &hunt, &cases.borrow());
    match shown {
        Ok(()) | Err(Failure::ClosedPipe) if !hunt.bugs.is_empty() => Err(Failure::Reported),
        shown => shown.map(|()| ExitCode::SUCCESS),
    }
}

/// A case named for its verdict and seed, which replaces no other that is in the folder.
fn new_case(folder: &Path, bug: &Bug) -> Case {
    let stem =
        format!("{}_{:05}", bug.smallest.judged.verdict.name().replace([' ', '-'], "_"), bug.seed);
    let named = |number: u32| {
        let suffix = if number > 1 { format!("_{number}") } else { String::new() };
        Case { source: folder.join(format!("{stem}{suffix}.sy")) }
    };
    let is_free = |case: &Case| {
        let is_same =
            fs::read(&case.source).is_ok_and(|present| present == bug.smallest.specimen.source);
        is_same || case.files().all(|file| !file.exists())
    };
    (1..).map(named).find(is_free).expect("the numbers never run out")
}

fn report(args: &Args, oracle: &Oracle, hunt: &Hunt, cases: &[Case]) -> Outcome<()> {
    let is_interrupted = process::all_are_ended();
    let mut options = args.compiler.words();
    let dialect = oracle.reference.dialect();
    if dialect.is_beihang() && dialect != Dialect::Beihang2023 {
        options.push(format!("--dialect={}", dialect.name()));
    }
    let mut text = String::new();
    for (bug, case) in hunt.bugs.iter().zip(cases) {
        let (name, smallest) = (case.source.display().to_string(), &bug.smallest);
        let mut details = format!("{}\n{}\n", smallest.text(), smallest.judged.reason);
        details += &format!("first met by: {}\n", bug.command);
        if !is_interrupted && let Some(folder) = &args.compiler.keep {
            details += &format!(
                "its files are in `{}`\n",
                oracle.keep(&smallest.specimen, &case.source, folder)?.display()
            );
        }
        details += &format!("repeat: {}", harness::repeat_command(&name, &options));
        text += &format!(
            "{name}: {}, in {}\n",
            smallest.judged.verdict.name(),
            counted(bug.failures, "program")
        );
        text.extend(details.lines().map(|line| format!("{}\n", format!("    {line}").trim_end())));
    }
    let failures: usize = hunt.bugs.iter().map(|bug| bug.failures).sum();
    text += &format!(
        "{}{} tested, {failures} failed, {} reduced: {}, from {} of the compiler\n",
        if is_interrupted { "interrupted: " } else { "" },
        counted(hunt.tested, "program"),
        hunt.reductions,
        counted(hunt.bugs.len(), "report"),
        counted(oracle.runs.load(Ordering::Relaxed), "run"),
    );
    output::print(|out| out.write_all(text.as_bytes()))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
