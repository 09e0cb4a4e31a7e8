//! Results go to stdout or to the file of `-o`, and diagnostics to stderr.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use clap::{Args, ValueHint};

pub use super::destination::OutputFile;
use super::destination::write_buffered;
use super::failure::{Failure, Outcome};
use super::input::is_standard;
use crate::diagnostic::Diagnostic;
use crate::source::Sources;
use crate::threaded::Promotion;

/// Writes results to stdout, buffered. A closed pipe ends the command quietly.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome<()> {
    Ok(write_buffered(io::stdout().lock(), write)?)
}

/// Prints one JSON document.
pub fn print_json(document: &impl serde::Serialize) -> Outcome<()> {
    print(|out| {
        serde_json::to_writer_pretty(&mut *out, document)?;
        writeln!(out)
    })
}

/// For a command whose status still matters when the reader of its output has seen enough.
pub fn ignore_closed_pipe(printed: Outcome<()>) -> Outcome<()> {
    match printed {
        Err(Failure::ClosedPipe) => Ok(()),
        other => other,
    }
}

/// Whether stdout wants ANSI colours, going by the terminal and `NO_COLOR`.
pub fn stdout_has_colour() -> bool {
    has_colour(io::stdout())
}

/// On Windows, making the stream also turns the console's ANSI codes on. A console too old to
/// have them gets no colour.
fn has_colour(stream: impl RawStream) -> bool {
    AutoStream::auto(stream).current_choice() == ColorChoice::AlwaysAnsi
}

/// Prints diagnostics to stderr, in colour on a terminal.
pub fn diagnostics<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>, sources: &Sources) {
    for (index, diagnostic) in diagnostics.into_iter().enumerate() {
        let text = if has_colour(io::stderr()) {
            diagnostic.render_styled(sources)
        } else {
            diagnostic.render(sources)
        };
        remark(&if index == 0 { text } else { format!("\n{text}") });
    }
}

/// Prints a line to stderr. If that fails there is nowhere left to say so.
pub fn remark(line: &str) {
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

// `-o`, for a command that otherwise writes to stdout.
#[derive(Debug, Clone, Args)]
pub struct OutputOption {
    /// Write to this file, and not to standard output
    #[arg(short, long = "output", value_name = "OUT", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
}

impl OutputOption {
    /// The file that was named, if one was.
    pub fn path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| !is_standard(path))
    }

    /// Writes the results. `sources` are the files that were read, which are never replaced.
    pub fn write(
        &self,
        sources: &Sources,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Outcome<()> {
        match self.path() {
            Some(path) => OutputFile::new(path, sources)?.write(write),
            None => print(write),
        }
    }
}

/// Lists on stderr what a run has promoted.
pub fn promotions(promotions: &[Promotion], sources: &Sources, with_code: bool) {
    for promotion in promotions {
        remark(&promotion.summary(sources));
        if with_code {
            promotion.code.listing.lines().for_each(remark);
        }
    }
}
