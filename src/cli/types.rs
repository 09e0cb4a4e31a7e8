//! `syforth types`.

use std::path::PathBuf;

use clap::{ValueEnum, ValueHint};

use super::options::{CompileOptions, FunctionOption, LanguageOption};
use super::output::OutputOption;
use super::program::SysyFile;
use super::view::{self, WidthOption};
use super::{Failure, Outcome};
use crate::inspect::Terminal;
use crate::inspect::types::Proofs;

/// How much of each subject the JSON holds. Its positions give the rest.
const JSON_SUBJECT_COLUMNS: usize = 120;

#[derive(clap::Args)]
pub struct Args {
    /// A SysY program
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// Show only the statement on this line
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    line: Option<u32>,
    #[command(flatten)]
    function: FunctionOption,
    /// How to write the trees
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    output: OutputOption,
    #[command(flatten)]
    width: WidthOption,
    #[command(flatten)]
    compile: CompileOptions,
    #[command(flatten)]
    language: LanguageOption,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Drawn with characters
    Text,
    /// One JSON document
    Json,
    /// A document that uses the bussproofs package
    Latex,
}

pub fn main(args: Args) -> Outcome {
    if args.language.is_forth(&args.file) {
        return Err(Failure::usage("Forth has no types to derive").help("try `syforth trace`"));
    }
    let mut source = SysyFile::read(&args.file, &args.compile)?;
    source.options.front_end.derivations = true;
    let compilation = source.observe();
    let is_accepted = compilation.module.is_some();
    let mut proofs = Proofs::new(&compilation.derivations, &source.file);
    if let Some(name) = &args.function.name {
        if is_accepted && !proofs.functions().any(|function| function == name) {
            return Err(args.function.unknown(proofs.functions()));
        }
        proofs.keep_function(name);
    }
    if let Some(line) = args.line {
        proofs.keep_line(line);
        if is_accepted && proofs.is_empty() {
            let place = args.function.name.as_deref().unwrap_or(source.file.name());
            let failure = Failure::usage(format!("`{place}` has no statement on line {line}"));
            return Err(failure.help("give the line of a statement or a definition"));
        }
    }
    proofs.keep_failures();

    let terminal = args.width.terminal();
    let terminal = Terminal { colour: terminal.colour && args.output.path().is_none(), ..terminal };
    args.output.write(&source.sources, |out| match args.format {
        Format::Text => proofs.write(out, terminal),
        Format::Latex => proofs.write_latex(out),
        Format::Json => {
            serde_json::to_writer(&mut *out, &proofs.to_json(JSON_SUBJECT_COLUMNS))?;
            writeln!(out)
        }
    })?;
    view::finish(&compilation.diagnostics, &source.sources)
}
