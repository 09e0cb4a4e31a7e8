//! From a file on the command line to a compiled SysY program.

use std::path::Path;
use std::sync::Arc;

use super::failure::{Failure, Outcome};
use super::options::{CompileOptions, DialectOptions};
use super::{input, output};
use crate::diagnostic::Diagnostic;
use crate::program::{Options, Program, compile};
use crate::source::{SourceFile, Sources};
use crate::sysy::{self, Compilation};

/// A SysY file and its `--words` files, read and ready to compile.
pub struct SysyFile {
    pub sources: Sources,
    pub file: Arc<SourceFile>,
    /// At first these make IR to read, as it was lowered.
    pub options: Options,
}

impl SysyFile {
    pub fn read(path: &Path, options: &CompileOptions) -> Outcome<SysyFile> {
        let mut sources = Sources::default();
        let front_end = options.read(&mut sources)?;
        let options = Options { front_end, optimize: false, readable: true, ..Options::default() };
        let file = input::read(&mut sources, path)?;
        Ok(SysyFile { sources, file, options })
    }

    /// Compiles, and prints nothing.
    pub fn compile_quietly(&mut self) -> Result<Program, Vec<Diagnostic>> {
        compile(&mut self.sources, &self.file, &self.options)
    }

    /// Compiles, and prints the errors of a program that is refused, or else the compiler's
    /// own warnings. Those that need an analysis are left to `check`.
    pub fn compile(&mut self) -> Outcome<Program> {
        let program = self.compile_quietly().map_err(|found| refuse(&found, &self.sources))?;
        output::diagnostics(program.warnings(), &self.sources);
        Ok(program)
    }

    /// Runs the front end alone, for a view of what it records. Prints nothing.
    pub fn observe(&mut self) -> Compilation {
        sysy::compile(&mut self.sources, &self.file, &self.options.front_end)
    }
}

/// Prints the errors among `diagnostics`.
pub fn refuse(diagnostics: &[Diagnostic], sources: &Sources) -> Failure {
    output::diagnostics(diagnostics.iter().filter(|found| found.is_error()), sources);
    Failure::Reported
}

impl CompileOptions {
    /// The compiler's options, with the words files read into `sources`.
    pub fn read(&self, sources: &mut Sources) -> Outcome<sysy::Options> {
        Ok(sysy::Options { lowering: self.lowering, ..self.dialect.read(sources)? })
    }
}

impl DialectOptions {
    /// The compiler's options, with the words files read into `sources`.
    pub fn read(&self, sources: &mut Sources) -> Outcome<sysy::Options> {
        let words = self.words.iter().map(|path| input::read(sources, path));
        let words = words.collect::<Outcome<_>>()?;
        Ok(sysy::Options { words, dialect: self.dialect(), ..sysy::Options::default() })
    }
}
