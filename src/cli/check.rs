//! `syforth check`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueHint;
use serde_json::json;

use super::options::{CompileOptions, FormatOption, Language, LanguageOption};
use super::program::SysyFile;
use super::{Failure, Outcome, forth, input, output};
use crate::analysis;
use crate::diagnostic::Diagnostic;
use crate::source::Sources;

#[derive(clap::Args)]
pub struct Args {
    /// SysY or Forth programs. Checking a Forth file runs it
    #[arg(required = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    compile: CompileOptions,
    #[command(flatten)]
    language: LanguageOption,
    #[command(flatten)]
    format: FormatOption,
}

pub fn main(args: Args) -> Outcome {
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
        if args.format.is_json() {
            documents.extend(diagnostics.iter().map(|found| found.to_json(&sources)));
        } else if !diagnostics.is_empty() {
            if std::mem::replace(&mut shown, true) {
                output::remark("");
            }
            output::diagnostics(&diagnostics, &sources);
        }
    }
    let printed =
        args.format.is_json().then(|| output::print_json(&json!({ "diagnostics": documents })));
    match printed.unwrap_or(Ok(())) {
        Ok(()) | Err(Failure::ClosedPipe) if refused => Err(Failure::Reported),
        printed => printed.map(|()| ExitCode::SUCCESS),
    }
}

fn check(path: &Path, args: &Args) -> Outcome<(Vec<Diagnostic>, Sources)> {
    match args.language.of(path) {
        Language::Sysy => {
            let mut source = SysyFile::read(path, &args.compile)?;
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
        Language::Forth => {
            let mut sources = Sources::default();
            let file = input::read(&mut sources, path)?;
            Ok((forth::check(&mut sources, &file), sources))
        }
    }
}
