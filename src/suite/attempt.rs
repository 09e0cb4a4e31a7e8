//! One attempt at a case: compiling it by some path, and running it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::process::{self, Ending, Finished, Limits};
use super::template::{OUTPUT, SOURCE, Template};
use crate::llvm::{BuildError, Clang};

/// The most that a program prints when no `.out` says how much to expect, or a compiler ever.
pub const MAX_OUTPUT_BYTES: usize = 256 << 20;

/// What is being tested.
#[derive(Debug, Clone)]
pub enum Subject {
    /// `syforth run`.
    Interpreter,
    /// `syforth build`.
    Native,
    /// A user's compiler, and what runs its executables.
    Compiler { compiler: Template, runner: Option<Template> },
}

/// The programs that attempts are made with.
pub struct Tools {
    pub syforth: PathBuf,
    /// The options of `syforth run` and `syforth build` for SysY.
    pub options: Vec<OsString>,
    /// The clang that links LLVM IR.
    pub cc: PathBuf,
    /// For each step.
    pub time_limit: Duration,
    clang: OnceLock<Result<Clang, Arc<BuildError>>>,
}

impl Tools {
    pub fn new(
        syforth: PathBuf,
        options: Vec<OsString>,
        cc: PathBuf,
        time_limit: Duration,
    ) -> Self {
        Tools { syforth, options, cc, time_limit, clang: OnceLock::new() }
    }

    /// Found at the first need, since a compiler that makes executables has none. It does not
    /// optimise, so that what is tested is the IR as its compiler wrote it.
    fn clang(&self) -> Result<&Clang, Broken> {
        let clang = self.clang.get_or_init(|| Clang::new(&self.cc, false).map_err(Arc::new));
        clang.as_ref().map_err(|error| Broken::Clang(Arc::clone(error)))
    }
}

/// A case, ready to be attempted.
pub struct Bench<'a> {
    pub tools: &'a Tools,
    pub source: &'a Path,
    /// A file that holds the program's input.
    pub input: &'a Path,
    /// An empty folder.
    pub scratch: &'a Path,
    pub output_limit: usize,
}

#[derive(Debug)]
pub struct Attempt {
    pub outcome: Outcome,
    /// The program's output.
    pub output: Vec<u8>,
    /// What the last step said on stderr.
    pub remarks: String,
    /// The time of a compiler that is a step of its own.
    pub compile_time: Option<Duration>,
    pub run_time: Option<Duration>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    /// The compiler ended with a status that is not 0.
    Refused,
    /// The compiler neither refused the program nor made one, for this reason.
    NotCompiled(String),
    CompilerTimedOut,
    /// The interpreter stopped the program.
    Faulted,
    Ran(Ending),
}

/// Trouble that is no verdict on a case, and that every other case would meet too.
#[derive(Debug, thiserror::Error)]
pub enum Broken {
    #[error("cannot run `{0}`: {1}")]
    Command(String, io::Error),
    #[error(transparent)]
    Clang(Arc<BuildError>),
    #[error("cannot use a temporary file: {0}")]
    Scratch(#[from] io::Error),
}

impl Bench<'_> {
    /// `syforth run`, with these options.
    pub fn interpret(&self, options: &[OsString]) -> Result<Attempt, Broken> {
        let mut attempt = self.run(self.syforth("run", options))?;
        // A program may end with any status, but only syforth writes diagnostics.
        let complains = attempt.remarks.lines().any(is_headline);
        match attempt.outcome {
            Outcome::Ran(Ending::Exited(1)) if complains => attempt.outcome = Outcome::Refused,
            Outcome::Ran(Ending::Exited(70)) if complains => attempt.outcome = Outcome::Faulted,
            _ => {}
        }
        Ok(attempt)
    }

    /// `syforth build`, and then its executable.
    pub fn build(&self) -> Result<Attempt, Broken> {
        // A missing clang is one error, and not a failure of each case.
        self.tools.clang()?;
        let executable = self.scratch.join("program");
        let mut build = self.syforth("build", &self.tools.options);
        build.arg("-o").arg(&executable).arg("--cc").arg(&self.tools.cc);
        let built = self.execute(&mut build, None, MAX_OUTPUT_BYTES)?;
        match compile_failure(&built) {
            Some(outcome) => Ok(Attempt::not_run(outcome, built)),
            None => Ok(self.run(Command::new(executable))?.compiled_in(built.elapsed)),
        }
    }

    /// A user's compiler, and then what it made.
    pub fn compile(
        &self,
        compiler: &Template,
        runner: Option<&Template>,
    ) -> Result<Attempt, Broken> {
        let mut product = self.scratch.join("output");
        let source = (!compiler.mentions(SOURCE)).then_some(self.source);
        let compiled =
            self.execute(&mut compiler.command(self.source, &product), source, MAX_OUTPUT_BYTES)?;
        if let Some(outcome) = compile_failure(&compiled) {
            return Ok(Attempt::not_run(outcome, compiled));
        }
        if !compiler.mentions(OUTPUT) {
            fs::write(&product, &compiled.stdout)?;
        }
        let not_compiled = |reason: &str| Outcome::NotCompiled(reason.to_owned());
        let bytes = fs::read(&product).unwrap_or_default();
        if bytes.is_empty() {
            let reason = "the compiler ended with status 0, but made nothing";
            return Ok(Attempt::not_run(not_compiled(reason), compiled));
        }
        let compile_time = compiled.elapsed;
        if is_llvm_ir(&bytes) {
            let executable = self.scratch.join("program");
            if let Err(error) = self.tools.clang()?.link(&product, &executable) {
                let outcome = not_compiled("the compiler's LLVM IR cannot be linked");
                let remarks = error.to_string().replace(&*product.to_string_lossy(), OUTPUT);
                return Ok(Attempt { remarks, ..Attempt::not_run(outcome, compiled) });
            }
            product = executable;
        }
        let attempt = match runner {
            Some(runner) => {
                let mut command = runner.command(self.source, &product);
                command.args((!runner.mentions(OUTPUT)).then_some(&product));
                self.run(command)?
            }
            None => match self.run(Command::new(&product)) {
                Err(Broken::Command(_, cause)) => {
                    let reason = format!(
                        "the compiler made neither LLVM IR nor a program that runs here: {cause}\n\
                         help: assemble and link in a script, or name an emulator with `--runner`"
                    );
                    Attempt::not_run(not_compiled(&reason), compiled)
                }
                attempt => attempt?,
            },
        };
        Ok(attempt.compiled_in(compile_time))
    }

    fn syforth(&self, command: &str, options: &[OsString]) -> Command {
        let mut syforth = Command::new(&self.tools.syforth);
        syforth.env("NO_COLOR", "1").arg(command).args(options).arg(self.source);
        syforth
    }

    fn run(&self, mut command: Command) -> Result<Attempt, Broken> {
        let Finished { ending, stdout, stderr, elapsed } =
            self.execute(&mut command, Some(self.input), self.output_limit)?;
        let (outcome, run_time) = (Outcome::Ran(ending), Some(elapsed));
        Ok(Attempt { outcome, output: stdout, remarks: stderr, compile_time: None, run_time })
    }

    fn execute(
        &self,
        command: &mut Command,
        input: Option<&Path>,
        output: usize,
    ) -> Result<Finished, Broken> {
        let input = input.map(File::open).transpose()?;
        process::execute(command, input, Limits { time: self.tools.time_limit, output })
            .map_err(|cause| Broken::Command(command.get_program().display().to_string(), cause))
    }
}

fn compile_failure(compiled: &Finished) -> Option<Outcome> {
    Some(match &compiled.ending {
        Ending::Exited(0) => return None,
        Ending::Exited(_) => Outcome::Refused,
        Ending::TimedOut => Outcome::CompilerTimedOut,
        Ending::Killed(signal) => {
            Outcome::NotCompiled(format!("the compiler was ended by {signal}"))
        }
        Ending::Flooded => Outcome::NotCompiled(format!(
            "the compiler printed more than {} MB",
            MAX_OUTPUT_BYTES >> 20
        )),
    })
}

/// Bitcode, or text that defines a function.
fn is_llvm_ir(bytes: &[u8]) -> bool {
    let mut lines = bytes.split(|&byte| byte == b'\n');
    bytes.starts_with(b"BC\xC0\xDE")
        || !bytes.contains(&0) && lines.any(|line| line.trim_ascii_start().starts_with(b"define "))
}

fn is_headline(line: &str) -> bool {
    line.starts_with("error: ") || line.starts_with("fault: ")
}

impl Attempt {
    fn not_run(outcome: Outcome, step: Finished) -> Attempt {
        let (remarks, compile_time) = (step.stderr, Some(step.elapsed));
        Attempt { outcome, output: Vec::new(), remarks, compile_time, run_time: None }
    }

    fn compiled_in(self, time: Duration) -> Attempt {
        Attempt { compile_time: Some(time), ..self }
    }

    /// The line of syforth's first error or fault, from its `--> FILE:LINE:COLUMN`.
    pub fn line_of_error(&self) -> Option<u32> {
        let mut lines = self.remarks.lines().skip_while(|line| !is_headline(line));
        let place = lines.nth(1)?.trim_start().strip_prefix("--> ")?;
        place.rsplit(':').nth(1)?.parse().ok()
    }
}
