//! `syforth explain`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::ValueHint;

use super::options::{DialectOptions, FunctionOption, LanguageOption};
use super::output::{self, OutputOption};
use super::view::{Particulars, Traced};
use super::{Failure, Outcome};
use crate::inspect::page::{Language, Page};
use crate::inspect::types::Proofs;
use crate::sysy;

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
    let mut traced = Traced::new(&args.file, args.language.of(&args.file), &args.dialect, true)?;
    let mut from_tree = None;
    if let Particulars::Sysy { options, .. } = &traced.particulars {
        let options = sysy::Options { lowering: sysy::Lowering::Ast, ..options.clone() };
        from_tree = sysy::compile(&mut traced.sources, &traced.file, &options).module;
    }
    let Traced { sources, file, diagnostics, .. } = &traced;
    let language = match &traced.particulars {
        Particulars::Forth { lowered } => Language::Forth { lowered },
        Particulars::Sysy { derivations, .. } => {
            let mut proofs = Proofs::new(derivations, sources, file);
            args.function.name.iter().for_each(|name| proofs.keep_function(name));
            Language::Sysy { proofs, from_tree: from_tree.as_ref() }
        }
    };
    let trace = traced.view(&args.function)?;
    let has_proofs = matches!(&language, Language::Sysy { proofs, .. } if !proofs.is_empty());
    if trace.names().next().is_none() && !has_proofs {
        traced.finish()?;
        return Err(Failure::error("the file compiles no definition, so there is nothing to show"));
    }
    if let Some(path) = args.output.path().filter(|path| traced.module.is_none() && path.is_file())
    {
        let refused = traced.finish();
        output::remark(&format!(
            "note: `{}` is left as it was; name a new file for a page of the errors",
            path.display()
        ));
        return refused;
    }
    let (module, is_excerpt) = (traced.module.as_ref(), args.function.name.is_some());
    let page = Page { sources, file, trace, is_excerpt, module, diagnostics, language }.render()?;
    args.output.write(sources, |out| writeln!(out, "{page}"))?;
    traced.finish()
}
