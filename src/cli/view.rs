//! What `trace`, `types`, `analyze` and `explain` share.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use super::options::{DialectOptions, FunctionOption, Language};
use super::program::refuse;
use super::{Failure, Outcome, input, output};
use crate::control::Trace;
use crate::diagnostic::Diagnostic;
use crate::forth;
use crate::inspect::trace::TraceView;
use crate::inspect::{Terminal, TooLarge};
use crate::ir::{Func, Module};
use crate::source::{SourceFile, Sources};
use crate::sysy::{self, derivation::Derivations};

// `--width`.
#[derive(Debug, Clone, Copy, clap::Args)]
pub struct WidthOption {
    /// Fit text to this many columns [default: the terminal's, or 100]
    #[arg(long, value_name = "COLUMNS", value_parser = clap::value_parser!(u16).range(NARROWEST as i64..))]
    width: Option<u16>,
}

const NARROWEST: u16 = 60;

impl WidthOption {
    pub fn terminal(self) -> Terminal {
        let of_terminal = || Some(console::Term::stdout().size_checked()?.1);
        let of_environment = || std::env::var("COLUMNS").ok()?.parse().ok();
        let width = self.width.or_else(of_terminal).or_else(of_environment).unwrap_or(100);
        Terminal { width: width.max(NARROWEST).into(), colour: output::stdout_has_colour() }
    }
}

impl From<TooLarge> for Failure {
    fn from(TooLarge { message, help }: TooLarge) -> Failure {
        Failure::error(message).help(help)
    }
}

/// A compilation, of either language, that was traced.
pub struct Traced {
    pub sources: Sources,
    pub file: Arc<SourceFile>,
    pub trace: Trace,
    /// None if the program was refused.
    pub module: Option<Module>,
    pub diagnostics: Vec<Diagnostic>,
    /// The function of each of the trace's definitions.
    functions: Vec<Func>,
    pub particulars: Particulars,
}

/// What only one language has.
pub enum Particulars {
    Sysy {
        options: sysy::Options,
        derivations: Derivations,
    },
    /// The words as they run, where [`Traced::module`] has them as they were written.
    Forth {
        lowered: Box<Module>,
    },
}

impl Traced {
    pub fn new(
        path: &Path,
        language: Language,
        dialect: &DialectOptions,
        derivations: bool,
    ) -> Outcome<Traced> {
        let mut sources = Sources::default();
        let options = dialect.read(&mut sources)?;
        let file = input::read(&mut sources, path)?;
        if language == Language::Forth {
            let options = forth::Options { optimize: false, ..Default::default() };
            let forth::Examination { functions, written, lowered, trace, diagnostics, .. } =
                forth::examine(&mut sources, &file, options);
            let module = (!diagnostics.iter().any(Diagnostic::is_error)).then_some(written);
            let particulars = Particulars::Forth { lowered: Box::new(lowered) };
            return Ok(Traced {
                sources,
                file,
                trace,
                module,
                diagnostics,
                functions,
                particulars,
            });
        }
        let observing = sysy::Options { trace: true, derivations, ..options.clone() };
        let sysy::Compilation { module, diagnostics, trace, derivations, .. } =
            sysy::compile(&mut sources, &file, &observing);
        // A function that is called before its definition is numbered at the call.
        let mut functions: Vec<_> = module.iter().flat_map(|module| &module.functions).collect();
        functions.sort_by_key(|(_, function)| function.span);
        let functions = functions.into_iter().map(|(func, _)| func).collect();
        let particulars = Particulars::Sysy { options, derivations };
        Ok(Traced { sources, file, trace, module, diagnostics, functions, particulars })
    }

    /// The steps of the chosen function, or of all, up to the first error.
    pub fn view(&self, function: &FunctionOption) -> Outcome<TraceView<'_>> {
        let is_forth = matches!(self.particulars, Particulars::Forth { .. });
        let made = self.module.as_ref().map(|module| (module, self.functions.as_slice()));
        let mut view = TraceView::new(&self.trace, &self.sources, made);
        let error = self.diagnostics.iter().find(|found| found.is_error());
        if let Some(name) = &function.name {
            // Forth's names are the same in any letter case.
            let is_named = |it: &str| it == name || is_forth && it.eq_ignore_ascii_case(name);
            if error.is_none() && !view.names().any(is_named) {
                return Err(function.unknown(view.names()));
            }
            view.retain(is_named);
        }
        // The SysY compiler goes on after an error, to find the others. An error about the
        // whole file, such as having no `main`, stands at its very start.
        if let Some(error) = error.filter(|_| !is_forth)
            && self.file.contains(error.primary.span)
            && error.primary.span.end > self.file.span().start
        {
            view.stop_after(error.primary.span.start);
        }
        Ok(view)
    }

    /// Ends the command, with the errors if there were any.
    pub fn finish(&self) -> Outcome {
        finish(&self.diagnostics, &self.sources)
    }
}

/// Ends a command that shows what it can even of a program that is refused.
pub fn finish(diagnostics: &[Diagnostic], sources: &Sources) -> Outcome {
    match diagnostics.iter().any(Diagnostic::is_error) {
        true => Err(refuse(diagnostics, sources)),
        false => Ok(ExitCode::SUCCESS),
    }
}
