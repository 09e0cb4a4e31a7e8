//! From a file on the command line to a compiled SysY program.

use std::path::Path;
use std::sync::Arc;

use super::failure::{Failure, Outcome};
use super::options::{CompileOptions, DialectOptions, Lowering};
use super::{input, output};
use crate::diagnostic::Diagnostic;
use crate::ir::Module;
use crate::optimize::optimize;
use crate::source::{SourceFile, Sources};
use crate::sysy::{self, Compilation, runtime, stream};
use crate::threaded::Code;

/// A SysY file and its `--words` files, read and ready to compile.
pub struct Program {
    pub sources: Sources,
    pub file: Arc<SourceFile>,
    /// Set what to observe here, before compiling.
    pub options: sysy::Options,
}

impl Program {
    pub fn read(path: &Path, options: &CompileOptions) -> Outcome<Program> {
        let mut sources = Sources::default();
        let options = options.read(&mut sources)?;
        let file = input::read(&mut sources, path)?;
        Ok(Program { sources, file, options })
    }

    /// Compiles, and prints nothing.
    pub fn compile(&mut self) -> Compilation {
        sysy::compile(&mut self.sources, &self.file, &self.options)
    }

    /// Compiles, and prints the errors of a program that is refused, or else the compiler's
    /// own warnings. Those that need an analysis are left to `check`.
    pub fn module(&mut self) -> Outcome<Module> {
        let compilation = self.compile();
        self.accept(compilation)
    }

    /// The same, for a program that will only be run, and with any code that is made already.
    pub fn runnable(&mut self, optimizes: bool) -> Outcome<(Module, Code)> {
        if optimizes && stream::suits(&self.file, &self.options) {
            let (compilation, code) = stream::compile(&mut self.sources, &self.file, &self.options);
            return Ok((self.accept(compilation)?, code));
        }
        let mut module = self.module()?;
        if optimizes {
            optimize(&mut module, None);
        }
        Ok((module, runtime::no_code()))
    }

    /// The module of a compilation, whose diagnostics this prints.
    pub fn accept(&self, Compilation { module, diagnostics, .. }: Compilation) -> Outcome<Module> {
        let module = module.ok_or_else(|| refuse(&diagnostics, &self.sources))?;
        output::diagnostics(&diagnostics, &self.sources);
        Ok(module)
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
        let lowering = match self.lowering {
            Lowering::SinglePass => sysy::Lowering::SinglePass,
            Lowering::Ast => sysy::Lowering::Ast,
        };
        Ok(sysy::Options { lowering, ..self.dialect.read(sources)? })
    }
}

impl DialectOptions {
    /// The compiler's options, with the words files read into `sources`.
    pub fn read(&self, sources: &mut Sources) -> Outcome<sysy::Options> {
        let words = self.words.iter().map(|path| input::read(sources, path));
        let words = words.collect::<Outcome<_>>()?;
        Ok(sysy::Options { words, strict: self.strict, ..sysy::Options::default() })
    }
}
