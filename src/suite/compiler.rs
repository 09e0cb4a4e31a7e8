//! A user's compiler: starting it, finding what it made, and running that.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};

use super::attempt::{Attempt, Bench, Broken, Outcome, compile_failure, tells_of_trouble};
use super::linker::{Form, Linker};
use super::process::{Ending, Finished};
use super::reference::GETINT_OF_LINE;
use super::template::{OUTPUT, SOURCE, Template};

/// What a Beihang compiler reads and writes in its working folder.
const FIXED_SOURCE: &str = "testfile.txt";
const FIXED_LLVM: &str = "llvm_ir.txt";
const FIXED_MIPS: &str = "mips.txt";
const FIXED_ERRORS: &str = "error.txt";

/// What any compiler can compile.
pub const SMALLEST_PROGRAM: &str = "int main() {\n  return 0;\n}\n";

/// The command of `--with` or `--against`, and what trials have shown of it.
pub struct Compiler {
    command: Template,
    runner: Option<Template>,
    linker: Arc<Linker>,
    /// Whether it writes its results under Beihang's fixed names.
    has_fixed_names: OnceLock<Result<bool, Broken>>,
    runner_failure: OnceLock<Result<Option<RunnerFailure>, Broken>>,
}

/// How the runner ends when it cannot run what it is given.
#[derive(Clone, Copy)]
struct RunnerFailure {
    status: u8,
    /// Whether it ends that way on a good program too.
    is_constant: bool,
}

/// What a course's conventions ask of an attempt.
#[derive(Debug, Default, Clone, Copy)]
pub struct Conventions {
    /// The case is one of Beihang's, so a compiler that is given no path has fixed names.
    pub is_beihang: bool,
    /// The library's `getint` discards the rest of its line.
    pub discards_lines: bool,
}

impl Compiler {
    pub fn new(command: Template, runner: Option<Template>, linker: Arc<Linker>) -> Self {
        let (has_fixed_names, runner_failure) = Default::default();
        Compiler { command, runner, linker, has_fixed_names, runner_failure }
    }

    /// Compiles the case, and runs what was made.
    pub fn attempt(&self, bench: &Bench, conventions: Conventions) -> Result<Attempt, Broken> {
        let mut attempt = self.compile_and_run(bench, conventions)?;
        if let Outcome::Ran(Ending::Exited(status @ 1..)) = attempt.outcome
            && self.is_runners_own(bench, status, &attempt)?
        {
            attempt.outcome = Outcome::RunnerFailed(status);
        }
        Ok(attempt)
    }

    fn compile_and_run(&self, bench: &Bench, conventions: Conventions) -> Result<Attempt, Broken> {
        let in_folder = self.works_in_folder(bench, conventions)?;
        let mut compiled = self.compile(bench, in_folder)?;
        let codes = fs::read(bench.scratch.join(FIXED_ERRORS)).unwrap_or_default();
        let failure = compile_failure(&compiled);
        if !codes.trim_ascii().is_empty() && matches!(failure, None | Some(Outcome::Refused)) {
            let remarks = format!("{FIXED_ERRORS} holds:\n{}", String::from_utf8_lossy(&codes));
            let refusal = Attempt::not_run(Outcome::Refused, compiled);
            return Ok(Attempt { codes: Some(codes), remarks, ..refusal });
        }
        if let Some(outcome) = failure {
            return Ok(Attempt::not_run(outcome, compiled));
        }
        // A compiler that is given no path, and writes no file, prints what it makes.
        if !self.command.mentions(OUTPUT) && self.product(bench).is_none() {
            fs::write(bench.scratch.join("output"), std::mem::take(&mut compiled.stdout))?;
        }
        let Some(mut product) = self.product(bench) else {
            let reason = "the compiler ended with status 0, but made nothing".into();
            return Ok(Attempt::not_run(Outcome::NotCompiled(reason), compiled));
        };
        let form = self.linker.form_of(&product)?;
        if let Some(form) = form {
            let executable = bench.scratch.join("program");
            // The LLVM IR of syforth itself has the code that discards a line.
            let discards_lines = conventions.discards_lines
                && memchr::memmem::find(&fs::read(&product)?, GETINT_OF_LINE.as_bytes()).is_none();
            if let Some(said) =
                self.linker.link(bench, form, &product, &executable, discards_lines)?
            {
                let outcome =
                    Outcome::NotCompiled(format!("the compiler's {form} cannot be linked"));
                let remarks = said.replace(&*product.to_string_lossy(), OUTPUT);
                return Ok(Attempt { remarks, ..Attempt::not_run(outcome, compiled) });
            }
            product = executable;
        }
        match self.run(bench, &product, form) {
            Err(Broken::Command(_, cause)) if self.runner.is_none() => {
                let reason = format!(
                    "the compiler made neither LLVM IR nor a program that runs here: {cause}\n\
                     help: name its assembly's processor with `--target`, or what runs it with `--runner`"
                );
                Ok(Attempt::not_run(Outcome::NotCompiled(reason), compiled))
            }
            attempt => Ok(attempt?.after(compiled)),
        }
    }

    /// Runs the compiler: if `in_folder`, in the scratch folder and on a copy named `testfile.txt`.
    fn compile(&self, bench: &Bench, in_folder: bool) -> Result<Finished, Broken> {
        let output = bench.scratch.join("output");
        let input = if self.command.mentions(SOURCE) { None } else { Some(&*bench.source) };
        if !in_folder {
            return bench.compile(&mut self.command.command(&bench.source, &output), input);
        }
        let source = bench.scratch.join(FIXED_SOURCE);
        fs::write(&source, fs::read(&bench.source)?)?;
        let fixed = [FIXED_SOURCE, FIXED_LLVM, FIXED_MIPS, FIXED_ERRORS];
        let mut command = self.command.anchored(&fixed).command(&source, &output);
        bench.compile(command.current_dir(&bench.scratch), input)
    }

    /// Whether to start the compiler in the scratch folder, beside `testfile.txt`. Any other stays
    /// in our own folder, where its relative paths lead. One trial tells them apart.
    fn works_in_folder(&self, bench: &Bench, conventions: Conventions) -> Result<bool, Broken> {
        if self.command.mentions(OUTPUT) {
            return Ok(false);
        }
        if conventions.is_beihang && !self.command.mentions(SOURCE) {
            return Ok(true);
        }
        let trial = || {
            with_smallest_program(bench, |bench| {
                self.compile(bench, true)?;
                let fixed = [FIXED_LLVM, FIXED_MIPS, FIXED_ERRORS];
                Ok(fixed.iter().any(|name| bench.scratch.join(name).exists()))
            })
        };
        self.has_fixed_names.get_or_init(trial).clone()
    }

    /// The first file that the compiler may have made and that is not empty.
    fn product(&self, bench: &Bench) -> Option<PathBuf> {
        let suffixed = self.command.suffixes_of_output().map(|suffix| format!("output{suffix}"));
        let mut names: Vec<String> = ["output".into()].into_iter().chain(suffixed).collect();
        names.extend(["exe", "ll", "s", "S"].map(|extension| format!("output.{extension}")));
        // A compiler may write both. LLVM IR needs no runner, and MIPS does.
        let fixed =
            if self.runner.is_some() { [FIXED_MIPS, FIXED_LLVM] } else { [FIXED_LLVM, FIXED_MIPS] };
        names.extend(fixed.map(String::from));
        let mut paths = names.iter().map(|name| bench.scratch.join(name));
        paths.find(|path| path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0))
    }

    /// `linked` is the form that `program` was linked from, if it was.
    fn run(&self, bench: &Bench, program: &Path, linked: Option<Form>) -> Result<Attempt, Broken> {
        let Some(runner) = &self.runner else {
            return bench.run(self.linker.launcher(program, linked.is_some())?);
        };
        if !runner.names_file("mars") {
            return bench.run(runner_command(runner, bench, program));
        }
        // The MARS simulator ignores a file that has no extension.
        let mut named = program.to_owned();
        if program.extension().is_none() {
            named.set_extension("asm");
            fs::copy(program, &named)?;
        }
        Ok(bench.run(runner_command(runner, bench, &named))?.less_last_newline())
    }

    /// Whether a status is the runner's complaint, and not the program's result.
    fn is_runners_own(&self, bench: &Bench, status: u8, attempt: &Attempt) -> Result<bool, Broken> {
        let Some(runner) = &self.runner else { return Ok(false) };
        let complaint = attempt.complaint();
        let first_line = complaint.lines().next().unwrap_or_default();
        if tells_of_trouble(first_line) && !first_line.starts_with("warning") {
            return Ok(true);
        }
        if complaint.is_empty() && !attempt.output.is_empty() {
            return Ok(false);
        }
        let failure = self.runner_failure.get_or_init(|| self.make_runner_fail(runner, bench));
        let Some(failure) = failure.clone()? else { return Ok(false) };
        let complains = !complaint.is_empty() && !first_line.starts_with("warning");
        Ok(failure.status == status && (complains || failure.is_constant))
    }

    /// Gives the runner a file that does not exist, and then a program that ends with 0.
    fn make_runner_fail(
        &self,
        runner: &Template,
        bench: &Bench,
    ) -> Result<Option<RunnerFailure>, Broken> {
        let ending = with_smallest_program(bench, |bench| {
            let absent = bench.scratch.join("absent");
            Ok(bench.run(runner_command(runner, bench, &absent))?.outcome)
        })?;
        let Outcome::Ran(Ending::Exited(status @ 1..)) = ending else { return Ok(None) };
        let on_a_program = with_smallest_program(bench, |bench| {
            self.compile_and_run(bench, Conventions::default())
        })?;
        Ok(Some(RunnerFailure { status, is_constant: on_a_program.outcome == ending }))
    }
}

/// A runner that names `{out}.s` itself is given the path without that suffix.
fn runner_command(runner: &Template, bench: &Bench, program: &Path) -> Command {
    let is_suffixed = runner.suffixes_of_output().next().is_some();
    let path = if is_suffixed { &bench.scratch.join("output") } else { program };
    let mut command = runner.command(&bench.source, path);
    if !runner.mentions(OUTPUT) {
        command.arg(program);
    }
    command
}

/// Makes a trial beside a case, on a program that only returns 0.
fn with_smallest_program<T>(
    bench: &Bench,
    trial: impl FnOnce(&Bench) -> Result<T, Broken>,
) -> Result<T, Broken> {
    let scratch = tempfile::tempdir_in(&bench.scratch)?;
    let source = scratch.path().join("trial.sy");
    fs::write(&source, SMALLEST_PROGRAM)?;
    trial(&bench.beside(&source, scratch.path()))
}
