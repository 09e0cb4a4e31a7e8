//! `syforth check`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ValueEnum, ValueHint};
use serde_json::json;

use super::options::{CompileOptions, LanguageOption};
use super::program::SysyFile;
use super::{Failure, Outcome, input, output};
use crate::analysis;
use crate::diagnostic::Diagnostic;
use crate::forth;
use crate::source::Sources;
use crate::sysy::error_list;

#[derive(clap::Args)]
pub struct Args {
    /// SysY or Forth programs. Checking a Forth file runs it
    #[arg(required = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    compile: CompileOptions,
    #[command(flatten)]
    language: LanguageOption,
    /// How to print what is found
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// For people
    #[default]
    Text,
    /// One JSON document
    Json,
    /// Beihang's error.txt: a line number and a letter for each error
    Codes,
}

pub fn main(args: Args) -> Outcome {
    if args.format == Format::Codes {
        return list_errors(&args);
    }
    let is_json = args.format == Format::Json;
    let mut refused = false;
    let mut shown = false;
    let mut documents = Vec::new();
    for path in &args.files {
        let (diagnostics, sources) = match check(path, &args) {
            // One unreadable file does not keep the others from being checked.
            Err(Failure::Error(error)) => (vec![*error], Sources::default()),
            outcome => outcome?,
        };
        refused |= diagnostics.iter().any(Diagnostic::is_error);
        if is_json {
            documents.extend(diagnostics.iter().map(|found| found.to_json(&sources)));
        } else if !diagnostics.is_empty() {
            if shown {
                output::remark("");
            }
            shown = true;
            output::diagnostics(&diagnostics, &sources);
        }
    }
    if is_json {
        output::ignore_closed_pipe(output::print_json(&json!({ "diagnostics": documents })))?;
    }
    if refused { Err(Failure::Reported) } else { Ok(ExitCode::SUCCESS) }
}

/// Prints the `error.txt` of one file. An error that has no letter goes to standard error.
fn list_errors(args: &Args) -> Outcome {
    let dialect = args.compile.dialect.dialect();
    if !dialect.is_beihang() {
        return Err(Failure::usage("`--format codes` needs the year of Beihang's course")
            .help("add `--dialect beihang2024`, or another from `beihang2023` to `beihang2026`"));
    }
    let [path] = &args.files[..] else {
        return Err(Failure::usage("`--format codes` takes one file, as its lines name none"));
    };
    let mut source = SysyFile::read(path, &args.compile)?;
    let Err(diagnostics) = source.compile_quietly() else { return Ok(ExitCode::SUCCESS) };
    let is_unlisted =
        |found: &&Diagnostic| found.is_error() && error_list::letter(found, dialect).is_none();
    output::diagnostics(diagnostics.iter().filter(is_unlisted), &source.sources);
    let list = error_list::text(&diagnostics, &source.file, dialect);
    output::ignore_closed_pipe(output::print(|out| out.write_all(list.as_bytes())))?;
    Err(Failure::Reported)
}

/// Every error and warning of one file, and the sources that they point into.
fn check(path: &Path, args: &Args) -> Outcome<(Vec<Diagnostic>, Sources)> {
    if args.language.is_forth(path) {
        let mut sources = Sources::default();
        let file = input::read(&mut sources, path)?;
        return Ok((forth::check(&mut sources, &file), sources));
    }
    let mut source = SysyFile::read(path, &args.compile)?;
    source.options.front_end.lints = true;
    let diagnostics = match source.compile_quietly() {
        Ok(program) => {
            let mut warnings = program.warnings().to_vec();
            warnings.extend(analysis::warnings(program.module()));
            warnings.sort_by_key(|warning| warning.primary.span);
            warnings
        }
        Err(diagnostics) => diagnostics,
    };
    Ok((diagnostics, source.sources))
}
