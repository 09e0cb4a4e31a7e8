//! `syforth explain`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::ValueHint;

use super::options::{DialectOptions, FunctionOption, Language, LanguageOption};
use super::output::{self, OutputOption};
use super::{Failure, Outcome, input, view};
use crate::inspect::Traced;
use crate::inspect::page::Page;
use crate::source::Sources;

#[derive(clap::Args)]
pub struct Args {
    /// A SysY program, or a Forth one, which is run
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    #[command(flatten)]
    output: OutputOption,
    #[command(flatten)]
    function: FunctionOption,
    #[command(flatten)]
    dialect: DialectOptions,
    #[command(flatten)]
    language: LanguageOption,
}

pub fn main(args: Args) -> Outcome {
    if args.output.path().is_none() && io::stdout().is_terminal() {
        let failure = Failure::usage("the page is HTML, for a browser");
        return Err(failure.help("name a file for it, as in `-o page.html`"));
    }
    let mut sources = Sources::default();
    let options = args.dialect.read(&mut sources)?;
    let file = input::read(&mut sources, &args.file)?;
    let traced = match args.language.of(&args.file) {
        Language::Sysy => Traced::sysy_in_full(sources, file, &options),
        Language::Forth => Traced::forth(sources, file, Default::default()),
    };
    let page = Page::new(&traced, view::function_name(&traced, &args.function)?);
    if page.is_empty() {
        return Err(Failure::error("the file compiles no definition, so there is nothing to show"));
    }
    if let Some(path) = args.output.path()
        && traced.first_error().is_some()
        && path.is_file()
    {
        let refused = view::finish(&traced.diagnostics, &traced.sources);
        output::remark(&format!(
            "note: `{}` is left as it was; name a new file for a page of the errors",
            path.display()
        ));
        return refused;
    }
    let html = page.to_html()?;
    args.output.write(&traced.sources, |out| writeln!(out, "{html}"))?;
    view::finish(&traced.diagnostics, &traced.sources)
}
