//! `syforth trace`.

use std::path::PathBuf;

use clap::ValueHint;

use super::options::{DialectOptions, FormatOption, FunctionOption, LanguageOption};
use super::view::{self, WidthOption};
use super::{Outcome, input, output};
use crate::inspect::Traced;
use crate::source::Sources;

#[derive(clap::Args)]
pub struct Args {
    /// A SysY program, or a Forth one, which is run
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// Show all four fields of each entry: kind, address, stack state and locals
    #[arg(long)]
    fields: bool,
    #[command(flatten)]
    function: FunctionOption,
    #[command(flatten)]
    format: FormatOption,
    #[command(flatten)]
    width: WidthOption,
    #[command(flatten)]
    dialect: DialectOptions,
    #[command(flatten)]
    language: LanguageOption,
}

pub fn main(args: Args) -> Outcome {
    let mut sources = Sources::default();
    let options = args.dialect.read(&mut sources)?;
    let file = input::read(&mut sources, &args.file)?;
    let traced = if args.language.is_forth(&args.file) {
        Traced::forth(sources, file, Default::default())
    } else {
        Traced::sysy(sources, file, &options)
    };
    let view = traced.view(view::function_name(&traced, &args.function)?);
    if args.format.is_json() {
        view.check_json(args.fields)?;
        output::print(|out| view.write_json(out, args.fields))?;
    } else if view.is_empty() && traced.first_error().is_none() {
        output::remark("The file compiles no definition, so there is nothing to trace.");
    } else {
        output::print(|out| view.write(out, args.fields, args.width.terminal()))?;
    }
    view::finish(&traced.diagnostics, &traced.sources)
}
