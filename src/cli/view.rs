//! What `trace`, `types`, `analyze` and `explain` share.

use std::process::ExitCode;

use super::options::FunctionOption;
use super::program::refuse;
use super::{Failure, Outcome, output};
use crate::diagnostic::{Code, Diagnostic};
use crate::inspect::{Terminal, TooLarge, Traced};
use crate::source::Sources;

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

/// The name after `--function`. It must be a definition's, unless an error came before that.
pub fn function_name<'a>(traced: &Traced, option: &'a FunctionOption) -> Outcome<Option<&'a str>> {
    let name = option.name.as_deref();
    if name.is_some() && traced.first_error().is_none() && traced.view(name).is_empty() {
        return Err(option.unknown(traced.view(None).names()));
    }
    Ok(name)
}

/// Ends a command that shows what it can even of a program that is refused.
pub fn finish(diagnostics: &[Diagnostic], sources: &Sources) -> Outcome {
    if diagnostics.iter().any(Diagnostic::is_error) {
        return Err(refuse(diagnostics, sources));
    }
    output::diagnostics(diagnostics.iter().filter(|it| it.code == Code::Discarded), sources);
    Ok(ExitCode::SUCCESS)
}
