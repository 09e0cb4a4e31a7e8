//! `syforth explain`.

use std::io::{self, Cursor, IsTerminal};
use std::path::PathBuf;

use clap::ValueHint;

use super::options::{DialectOptions, FunctionOption, LanguageOption};
use super::output::{self, OutputOption};
use super::{Failure, Outcome, input, view};
use crate::forth;
use crate::inspect::Traced;
use crate::inspect::page::{Page, Recording, USUAL_STEPS};
use crate::source::Sources;

#[derive(clap::Args)]
pub struct Args {
    /// A SysY program, or a Forth one, which is run
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    #[command(flatten)]
    output: OutputOption,
    /// What the program reads when it runs [default: nothing]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    input: Option<PathBuf>,
    /// Record at most this many instructions for the Run view
    #[arg(long, value_name = "N", default_value_t = USUAL_STEPS as u32, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    steps: u32,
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
    let input = match &args.input {
        Some(path) => input::read_data(&mut sources, path)?,
        None => Vec::new(),
    };
    let traced = if args.language.is_forth(&args.file) {
        let input = Box::new(Cursor::new(input.clone()));
        Traced::forth(sources, file, forth::Options { input, ..Default::default() })
    } else {
        Traced::sysy_in_full(sources, file, &options)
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
    // A page that is too large is refused before its program runs.
    page.check_size()?;
    let recording = Recording::new(&page, &input, args.steps as usize);
    let html = page.to_html(recording.as_ref())?;
    args.output.write(&traced.sources, |out| writeln!(out, "{html}"))?;
    if let Some(reason) = recording.as_ref().and_then(Recording::cut_short) {
        output::remark(&format!("note: {reason}"));
    }
    view::finish(&traced.diagnostics, &traced.sources)
}
