//! `syforth trace`.

use std::path::PathBuf;

use clap::ValueHint;

use super::options::{DialectOptions, FormatOption, FunctionOption, LanguageOption};
use super::view::{self, WidthOption};
use super::{Outcome, output};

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
    let traced = view::trace(&args.file, args.language.of(&args.file), &args.dialect)?;
    let view = traced.view(view::function_name(&traced, &args.function)?);
    if args.format.is_json() {
        view.check_json(args.fields)?;
        output::print(|out| view.write_json(out, args.fields))?;
    } else if view.names().next().is_none() && traced.first_error().is_none() {
        output::remark("The file compiles no definition, so there is nothing to trace.");
    } else {
        output::print(|out| view.write(out, args.fields, args.width.terminal()))?;
    }
    view::finish(&traced.diagnostics, &traced.sources)
}
