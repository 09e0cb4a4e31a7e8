//! Results go to stdout or to the file of `-o`, and diagnostics to stderr.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use clap::{Args, ValueHint};
use same_file::Handle;
use tempfile::NamedTempFile;

use super::failure::{Failure, Outcome, reason};
use super::input::{STDIN, is_standard};
use crate::diagnostic::Diagnostic;
use crate::source::Sources;

/// Writes results to stdout, buffered. A closed pipe ends the command quietly.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    write(&mut out)?;
    Ok(out.flush()?)
}

/// Prints one JSON document.
pub fn print_json(document: &impl serde::Serialize) -> Outcome<()> {
    print(|out| {
        serde_json::to_writer_pretty(&mut *out, document)?;
        writeln!(out)
    })
}

/// Whether stdout wants ANSI colours, going by the terminal and `NO_COLOR`.
pub fn stdout_has_colour() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

/// Prints diagnostics to stderr, in colour on a terminal.
pub fn diagnostics<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>, sources: &Sources) {
    for (index, diagnostic) in diagnostics.into_iter().enumerate() {
        let text = match AutoStream::choice(&io::stderr()) {
            ColorChoice::Never => diagnostic.render(sources),
            _ => diagnostic.render_styled(sources),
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

/// A file that is replaced whole or not at all.
pub struct OutputFile<'a> {
    path: &'a Path,
}

impl<'a> OutputFile<'a> {
    /// Refuses a path that leads, by any name, to one of `sources`.
    pub fn new(path: &'a Path, sources: &Sources) -> Outcome<Self> {
        Self::sparing(path, sources.files().iter().map(|file| file.name()))
    }

    /// Refuses a path that leads, by any name, to one of `inputs`.
    pub fn sparing(path: &'a Path, inputs: impl IntoIterator<Item: AsRef<Path>>) -> Outcome<Self> {
        // Opening anything but a plain file, such as a named pipe, could block.
        let open = |path: &Path| match path.as_os_str() == STDIN {
            true => Handle::stdin().ok(),
            false => path.is_file().then(|| Handle::from_path(path).ok())?,
        };
        let output = open(path);
        if output.is_some() && inputs.into_iter().any(|input| open(input.as_ref()) == output) {
            let message = format!("`{}` is an input, so it is not overwritten", path.display());
            return Err(Failure::usage(message).help("give the output another name"));
        }
        Ok(OutputFile { path })
    }

    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome<()> {
        self.make(|path| {
            let written = fs::File::create(path).map(BufWriter::new).and_then(|mut out| {
                write(&mut out)?;
                out.flush()
            });
            written.map_err(|error| self.cannot_write(error))
        })
    }

    /// Has `make` write a temporary file, which takes the real one's place if it succeeds.
    pub fn make(&self, make: impl FnOnce(&Path) -> Outcome<()>) -> Outcome<()> {
        // Renaming would replace a link, or a device such as `/dev/null`, with a plain file.
        let target = fs::canonicalize(self.path).unwrap_or_else(|_| self.path.to_owned());
        if target.exists() && !target.is_file() {
            return make(&target);
        }
        let draft = draft_beside(&target).map_err(|error| self.cannot_write(error))?;
        let draft = draft.into_temp_path();
        make(&draft)?;
        draft.persist(&target).map_err(|error| self.cannot_write(error.error))
    }

    fn cannot_write(&self, error: io::Error) -> Failure {
        if error.kind() == io::ErrorKind::BrokenPipe {
            return Failure::ClosedPipe;
        }
        Failure::error(format!("cannot write `{}`: {}", self.path.display(), reason(&error)))
    }
}

/// An empty file in the same folder, with the permissions that any new file gets.
fn draft_beside(target: &Path) -> io::Result<NamedTempFile> {
    let folder = target.parent().unwrap_or(Path::new(""));
    let create = |path: &Path| fs::File::create_new(path);
    tempfile::Builder::new().prefix(".syforth").make_in(folder, create)
}
