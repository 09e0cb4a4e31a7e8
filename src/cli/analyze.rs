//! `syforth analyze`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ValueEnum, ValueHint};
use serde_json::{Value, json};

use super::options::{CompileOptions, FormatOption, FunctionOption};
use super::options::{LanguageOption, OptimizeOption};
use super::program::{SysyFile, refuse};
use super::view::WidthOption;
use super::{Failure, Outcome, output};
use crate::inspect::Terminal;
use crate::inspect::flow::{ChainTable, Listing, LoopTable, Problem, RangeTable, Table};

/// The most facts that are listed for one function.
const MAX_FACTS: usize = 2_000_000;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "NAME")]
    analysis: Name,
    /// A SysY program
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// Show each round up to the fixed point
    #[arg(long)]
    steps: bool,
    #[command(flatten)]
    function: FunctionOption,
    #[command(flatten)]
    format: FormatOption,
    #[command(flatten)]
    width: WidthOption,
    #[command(flatten)]
    compile: CompileOptions,
    #[command(flatten)]
    optimize: OptimizeOption<false>,
    #[command(flatten)]
    language: LanguageOption,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
enum Name {
    /// Variables that may be read before they are next written
    Liveness,
    /// Definitions whose value a variable may still hold
    Reaching,
    /// Expressions that every path has computed
    Available,
    /// Variables that hold one known number
    Constants,
    /// Chains from each use to its definitions, and back
    #[value(alias = "def-use")]
    UseDef,
    /// Blocks that every path from the entry passes
    Dominators,
    /// Natural loops, with their back edges and exits
    Loops,
    /// The least and the greatest that each int can be, in SSA form
    Ranges,
}

/// What one analysis says of one function.
enum Report<'a> {
    Table(Table, Box<Listing<'a>>),
    Chains(ChainTable),
    Loops(LoopTable),
    Ranges(RangeTable),
}

pub fn main(args: Args) -> Outcome {
    if args.language.is_forth(&args.file) {
        let failure = Failure::usage("the analyses follow SysY's variables, not Forth's stacks");
        return Err(failure.help("try `syforth trace` or `syforth emit cfg`"));
    }
    if args.steps && args.analysis == Name::UseDef {
        let failure = Failure::usage("chains have no rounds of their own");
        return Err(failure.help("they are read off `syforth analyze reaching --steps`"));
    }
    if args.steps && matches!(args.analysis, Name::Loops | Name::Ranges) {
        return Err(Failure::usage("only the analyses with IN and OUT have rounds to show"));
    }
    let mut source = SysyFile::read(&args.file, &args.compile)?;
    source.options.optimize = args.optimize.is_on();
    let compiled = source.compile_quietly();
    if let Err(diagnostics) = &compiled
        && args.format.is_json()
    {
        let mut document = json!({ "analysis": args.analysis, "functions": [] });
        document["diagnostics"] =
            diagnostics.iter().map(|it| it.to_json(&source.sources)).collect();
        output::print_json(&document)?;
    }
    let module = compiled.map_err(|found| refuse(&found, &source.sources))?.into_module();

    // Every report is made before any is printed, so that a refusal comes with no output.
    let mut reports = Vec::new();
    for func in args.function.select(&module)? {
        reports.push(Report::new(Listing::new(&module, func, &source.sources), &args)?);
    }
    if args.format.is_json() {
        let mut document = json!({ "analysis": args.analysis });
        document["functions"] = reports.iter().map(Report::to_json).collect();
        output::print_json(&document)?;
    } else {
        output::print(|out| write(out, &reports, args.width.terminal()))?;
    }
    Ok(ExitCode::SUCCESS)
}

impl<'a> Report<'a> {
    fn new(listing: Listing<'a>, args: &Args) -> Outcome<Self> {
        let problem = match args.analysis {
            Name::UseDef => return Ok(Report::Chains(listing.chains(MAX_FACTS)?)),
            Name::Loops => return Ok(Report::Loops(listing.loops()?)),
            Name::Ranges => return Ok(Report::Ranges(listing.ranges()?)),
            Name::Liveness => Problem::Liveness,
            Name::Reaching => Problem::Reaching,
            Name::Available => Problem::Available,
            Name::Constants => Problem::Constants,
            Name::Dominators => Problem::Dominators,
        };
        Ok(Report::Table(listing.table(problem, args.steps, MAX_FACTS)?, Box::new(listing)))
    }

    fn to_json(&self) -> Value {
        match self {
            Report::Table(table, listing) => table.to_json(listing),
            Report::Chains(chains) => json!(chains),
            Report::Loops(loops) => json!(loops),
            Report::Ranges(ranges) => json!(ranges),
        }
    }
}

fn write(out: &mut dyn Write, reports: &[Report], terminal: Terminal) -> io::Result<()> {
    for (index, report) in reports.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        match report {
            Report::Table(table, listing) => table.write(out, listing, terminal)?,
            Report::Chains(chains) => chains.write(out, terminal)?,
            Report::Loops(loops) => loops.write(out, terminal)?,
            Report::Ranges(ranges) => ranges.write(out, terminal)?,
        }
    }
    Ok(())
}
