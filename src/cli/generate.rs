//! `syforth gen`.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::ValueHint;
use rayon::prelude::*;

use super::Outcome;
use super::case_files::{files_of, make_folder, write_new};
use super::output::{self, OutputOption};
use crate::diagnostic::counted;
use crate::source::Sources;
use crate::suite::case::Case;
use crate::suite::generate::{self, Dialect, Feature};
use crate::suite::reference::Reference;

/// With this many lines, a program is well inside the limit on source text.
const MAX_LINES: i64 = 5_000_000;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    programs: ProgramOptions,
    /// Write about a hundred lines, and not several hundred
    #[arg(long, conflicts_with = "lines")]
    small: bool,
    /// Write about this many lines and call each function once, to time a compiler
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_LINES))]
    lines: Option<u32>,
    /// Let a few subscripts leave their arrays, and a few divisors be zero
    #[arg(long, conflicts_with = "dir")]
    faults: bool,
    /// Add loops over long rows that may overlap, for a compiler that makes vector code
    #[arg(long, requires = "wrapping", conflicts_with_all = ["without", "dialect"])]
    rows: bool,
    /// Write test cases into this folder, each a .sy and a .out file
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, conflicts_with = "output")]
    dir: Option<PathBuf>,
    /// With --dir: write this many cases, counting up from the seed
    #[arg(long, value_name = "N", default_value_t = 1, requires = "dir")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    #[command(flatten)]
    output: OutputOption,
}

// What `gen` and `hunt` put into their programs.
#[derive(clap::Args)]
pub struct ProgramOptions {
    /// The same seed gives the same program [default: any; the first line names it]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The language to write
    #[arg(long, value_name = "NAME", env = "SYFORTH_DIALECT")]
    #[arg(value_enum, default_value = "sysy2022")]
    dialect: Dialect,
    /// Leave these out
    #[arg(long, value_name = "FEATURE", value_enum, value_delimiter = ',')]
    without: Vec<Feature>,
    /// Also use `for`, `do`, and comparisons and logic as values
    #[arg(long)]
    extensions: bool,
    /// Let integers overflow, which C defines only under -fwrapv
    #[arg(long)]
    wrapping: bool,
    /// Read input, which --dir writes to a .in file
    #[arg(long)]
    input: bool,
}

impl ProgramOptions {
    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000)
    }

    pub fn get(&self) -> generate::Options {
        let ProgramOptions { dialect, extensions, wrapping, input, .. } = *self;
        let without = self.without.iter().copied().collect();
        generate::Options { dialect, extensions, wrapping, input, without, ..Default::default() }
    }
}

pub fn main(args: Args) -> Outcome {
    let Args { small, faults, rows, .. } = args;
    let (seed, lines) = (args.programs.seed(), args.lines.map(|lines| lines as usize));
    let options = generate::Options { small, lines, faults, rows, ..args.programs.get() };
    let Some(folder) = &args.dir else {
        let text = generate::program(seed, options);
        args.output.write(&Sources::default(), |out| out.write_all(text.as_bytes()))?;
        if options.input {
            output::remark("note: the program reads input; `--dir` writes that too");
        }
        return Ok(ExitCode::SUCCESS);
    };
    make_folder(folder)?;
    let seeds = (0..args.count).into_par_iter().map(|offset| seed.wrapping_add(offset.into()));
    // The expected output comes from a run that is not optimised.
    let reference = Reference::for_generated(options).plain();
    seeds.try_for_each(|seed| {
        let case = Case { source: folder.join(format!("gen_{seed:05}.sy")) };
        let specimen = reference.run_generated(seed, options, Duration::MAX)?;
        write_new(&files_of(&case, specimen, options.input))
    })?;
    let cases = counted(args.count as usize, "case");
    output::remark(&format!("wrote {cases} to `{}`", folder.display()));
    Ok(ExitCode::SUCCESS)
}
