//! `syforth analyze`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ValueEnum, ValueHint};
use serde_json::{Value, json};

use super::options::{CompileOptions, FormatOption, FunctionOption};
use super::options::{Language, LanguageOption, OptimizeOption};
use super::program::{SysyFile, refuse};
use super::view::WidthOption;
use super::{Failure, Outcome, output};
use crate::inspect::Terminal;
use crate::inspect::flow::{Analyzer, ChainTable, Listing, LoopTable, Problem, RangeTable, Table};

/// The most facts that are listed for one function.
const MOST_FACTS: usize = 2_000_000;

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

#[derive(Clone, Copy, ValueEnum, serde::Serialize)]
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

enum Report<'a> {
    Table(Table, Box<Listing<'a>>),
    Chains(ChainTable),
    Loops(LoopTable),
    Ranges(RangeTable),
}

pub fn main(args: Args) -> Outcome {
    if args.language.of(&args.file) == Language::Forth {
        let failure = Failure::usage("the analyses follow SysY's variables, not Forth's stacks");
        return Err(failure.help("try `syforth trace` or `syforth emit cfg`"));
    }
    let problem = match args.analysis {
        Name::Liveness => Some(Problem::Liveness),
        Name::Reaching => Some(Problem::Reaching),
        Name::Available => Some(Problem::Available),
        Name::Constants => Some(Problem::Constants),
        Name::Dominators => Some(Problem::Dominators),
        Name::UseDef if args.steps => {
            let failure = Failure::usage("chains have no rounds of their own");
            return Err(failure.help("they are read off `syforth analyze reaching --steps`"));
        }
        Name::Loops | Name::Ranges if args.steps => {
            return Err(Failure::usage("only the analyses with IN and OUT have rounds to show"));
        }
        Name::UseDef | Name::Loops | Name::Ranges => None,
    };
    let mut source = SysyFile::read(&args.file, &args.compile)?;
    source.options.optimize = args.optimize.is_on();
    let compiled = source.compile_quietly();
    if let Err(diagnostics) = &compiled
        && args.format.is_json()
    {
        let errors: Value =
            diagnostics.iter().map(|found| found.to_json(&source.sources)).collect();
        output::print_json(
            &json!({ "analysis": args.analysis, "functions": [], "diagnostics": errors }),
        )?;
    }
    let module = compiled.map_err(|found| refuse(&found, &source.sources))?.into_module();
    let functions = args.function.select(&module)?;

    // Every table is made before any is printed, so that a refusal comes with no output.
    let analyzer = Analyzer::new(&module, &source.sources);
    let reports = functions.into_iter().map(|func| {
        let listing = analyzer.listing(&module.functions[func]);
        Ok(match (problem, args.analysis) {
            (Some(problem), _) => {
                let table = analyzer.table(&listing, problem, args.steps, MOST_FACTS)?;
                Report::Table(table, Box::new(listing))
            }
            (_, Name::Loops) => Report::Loops(analyzer.loops(&listing)?),
            (_, Name::Ranges) => Report::Ranges(analyzer.ranges(&listing)?),
            _ => Report::Chains(analyzer.chains(&listing, MOST_FACTS)?),
        })
    });
    let reports: Vec<Report> = reports.collect::<Outcome<_>>()?;
    if args.format.is_json() {
        let mut document = json!({ "analysis": args.analysis });
        document["functions"] = reports.iter().map(|report| report.to_json(args.steps)).collect();
        output::print_json(&document)?;
    } else {
        output::print(|out| write(out, &reports, args.steps, args.width.terminal()))?;
    }
    Ok(ExitCode::SUCCESS)
}

impl Report<'_> {
    fn to_json(&self, steps: bool) -> Value {
        match self {
            Report::Table(table, listing) => table.to_json(listing, steps),
            Report::Chains(chains) => json!(chains),
            Report::Loops(loops) => json!(loops),
            Report::Ranges(ranges) => json!(ranges),
        }
    }
}

fn write(
    out: &mut dyn Write,
    reports: &[Report],
    steps: bool,
    terminal: Terminal,
) -> io::Result<()> {
    reports.iter().enumerate().try_for_each(|(index, report)| {
        out.write_all(if index > 0 { b"\n" } else { b"" })?;
        match report {
            Report::Table(table, listing) => table.write(out, listing, steps, terminal),
            Report::Chains(chains) => chains.write(out, terminal),
            Report::Loops(loops) => loops.write(out, terminal),
            Report::Ranges(ranges) => ranges.write(out, terminal),
        }
    })
}
