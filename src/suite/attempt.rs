//! One attempt at a case: running syforth or a program on it, and what came of that.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::process::{self, Ending, Finished, Limits};

/// The most that a program prints when no `.out` says how much to expect, or a compiler ever.
pub const MAX_OUTPUT_BYTES: usize = 256 << 20;

/// A case, ready to be attempted.
#[derive(Clone, Copy)]
pub struct Bench<'a> {
    pub source: &'a Path,
    /// A file that holds the program's input.
    pub input: &'a Path,
    /// An empty folder.
    pub scratch: &'a Path,
    pub compile_limit: Duration,
    pub run_limit: Duration,
    pub output_limit: usize,
}

#[derive(Debug)]
pub struct Attempt {
    pub outcome: Outcome,
    /// The program's output.
    pub output: Vec<u8>,
    /// What the last step said on stderr.
    pub remarks: String,
    /// What the compiler said, if a later step was the last.
    pub compiler_remarks: String,
    /// The `error.txt` of a Beihang compiler that refused the program.
    pub codes: Option<Vec<u8>>,
    /// The time of a compiler that is a step of its own.
    pub compile_time: Option<Duration>,
    pub run_time: Option<Duration>,
    /// The program that ran and its arguments, to run it again.
    pub command: Vec<OsString>,
    /// Whether that command prints a newline of its own at the end.
    pub adds_newline: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    /// The compiler said that the program is wrong.
    Refused,
    /// The compiler neither refused the program nor made one, for this reason.
    NotCompiled(String),
    CompilerTimedOut,
    /// The interpreter stopped the program.
    Faulted,
    /// The runner ended with this status for a reason of its own.
    RunnerFailed(u8),
    Ran(Ending),
}

/// Trouble that is no verdict on a case, and that every other case would meet too.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Broken {
    #[error("cannot run `{0}`: {1}")]
    Command(String, String),
    /// A tool that we chose is missing or does not work.
    #[error("{problem}")]
    Tool { problem: String, help: String },
    #[error("cannot use a temporary file: {0}")]
    Scratch(String),
    #[error("interrupted")]
    Interrupted,
}

impl From<io::Error> for Broken {
    fn from(error: io::Error) -> Broken {
        Broken::Scratch(error.to_string())
    }
}

/// The `syforth` binary, as a program to test.
pub struct Syforth {
    pub path: PathBuf,
    /// The options of `syforth run` and `syforth build` for SysY.
    pub options: Vec<OsString>,
    /// The clang of `syforth build`.
    pub cc: PathBuf,
}

impl Syforth {
    /// `syforth run`, with these options.
    pub fn interpret(&self, bench: &Bench, options: &[OsString]) -> Result<Attempt, Broken> {
        let mut attempt = bench.run(self.command(bench, "run", options))?;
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
    pub fn build(&self, bench: &Bench) -> Result<Attempt, Broken> {
        let executable = bench.scratch.join("program");
        let mut build = self.command(bench, "build", &self.options);
        build.arg("-o").arg(&executable).arg("--cc").arg(&self.cc).env("TMPDIR", bench.scratch);
        let built = bench.compile(&mut build, None)?;
        match compile_failure(&built) {
            Some(outcome) => Ok(Attempt::not_run(outcome, built)),
            None => Ok(bench.run(Command::new(executable))?.after(built)),
        }
    }

    /// `syforth check --format codes`, which stands for a Beihang compiler's `error.txt`.
    pub fn list_codes(&self, bench: &Bench) -> Result<Attempt, Broken> {
        let is_dialect = |option: &&OsString| option.as_encoded_bytes().starts_with(b"--dialect");
        let mut check = self.command(bench, "check", &["--format=codes".into()]);
        let checked = bench.compile(check.args(self.options.iter().filter(is_dialect)), None)?;
        let codes = Some(checked.stdout.clone());
        let outcome = compile_failure(&checked).unwrap_or(Outcome::Refused);
        Ok(Attempt { codes, ..Attempt::not_run(outcome, checked) })
    }

    fn command(&self, bench: &Bench, command: &str, options: &[OsString]) -> Command {
        let mut syforth = Command::new(&self.path);
        syforth.env("NO_COLOR", "1").arg(command).args(options).arg(bench.source);
        syforth
    }
}

impl Bench<'_> {
    /// The most that a program may print when this much is expected. Twice leaves room for a CR
    /// before each newline.
    pub fn room_for(expected: &[u8]) -> usize {
        2 * expected.len() + (1 << 20)
    }

    /// Runs a step that comes before the program.
    pub fn compile(&self, command: &mut Command, input: Option<&Path>) -> Result<Finished, Broken> {
        execute(command, input, Limits { time: self.compile_limit, output: MAX_OUTPUT_BYTES })
    }

    /// Runs the program on its input.
    pub fn run(&self, mut command: Command) -> Result<Attempt, Broken> {
        let limits = Limits { time: self.run_limit, output: self.output_limit };
        let Finished { ending, stdout, stderr, elapsed } =
            execute(&mut command, Some(self.input), limits)?;
        let words = [command.get_program()].into_iter().chain(command.get_args());
        Ok(Attempt {
            outcome: Outcome::Ran(ending),
            output: stdout,
            remarks: stderr,
            compiler_remarks: String::new(),
            codes: None,
            compile_time: None,
            run_time: Some(elapsed),
            command: words.map(OsString::from).collect(),
            adds_newline: false,
        })
    }

    /// Runs the program of an earlier attempt once more.
    pub fn run_again(&self, earlier: &Attempt) -> Result<Attempt, Broken> {
        let mut command = Command::new(&earlier.command[0]);
        command.args(&earlier.command[1..]);
        let again = self.run(command)?;
        Ok(if earlier.adds_newline { again.less_last_newline() } else { again })
    }
}

pub fn execute(
    command: &mut Command,
    input: Option<&Path>,
    limits: Limits,
) -> Result<Finished, Broken> {
    let input = input.map(File::open).transpose()?;
    process::execute(command, input, limits).map_err(|cause| {
        if process::all_are_ended() {
            return Broken::Interrupted;
        }
        let reason = cause.to_string();
        let reason = reason.split(" (os error").next().unwrap_or_default();
        Broken::Command(command.get_program().display().to_string(), reason.to_owned())
    })
}

/// What a compiler's ending means, unless it is success.
pub fn compile_failure(compiled: &Finished) -> Option<Outcome> {
    let crash = |how: String| Outcome::NotCompiled(format!("the compiler {how}"));
    Some(match &compiled.ending {
        Ending::Exited(0) => return None,
        // A shell that waits for a program gives these statuses for what happened to it.
        Ending::Exited(status @ 129..=159) => crash(format!(
            "ended with status {status}, which is a shell's for signal {}",
            status - 128
        )),
        Ending::Exited(status @ (126 | 127)) => crash(format!(
            "ended with status {status}, which is a shell's for a command that cannot run"
        )),
        Ending::Exited(101) if compiled.stderr.contains("panicked at") => crash("panicked".into()),
        Ending::Exited(_) => Outcome::Refused,
        Ending::TimedOut => Outcome::CompilerTimedOut,
        Ending::Killed(signal) => crash(format!("was ended by {signal}")),
        Ending::Flooded => crash(format!("printed more than {} MB", MAX_OUTPUT_BYTES >> 20)),
    })
}

/// The first line of one of syforth's errors or faults, which may have a code after its kind.
fn is_headline(line: &str) -> bool {
    let rest = line.strip_prefix("error").or(line.strip_prefix("fault"));
    rest.is_some_and(|rest| rest.starts_with(": ") || rest.starts_with('['))
}

impl Attempt {
    /// Many compilers print their errors on stdout, which counts if stderr is empty.
    pub fn not_run(outcome: Outcome, step: Finished) -> Attempt {
        let start = &step.stdout[..step.stdout.len().min(1 << 16)];
        let remarks = if step.stderr.trim().is_empty() && !start.contains(&0) {
            String::from_utf8_lossy(start).into_owned()
        } else {
            step.stderr
        };
        Attempt {
            outcome,
            output: Vec::new(),
            remarks,
            compiler_remarks: String::new(),
            codes: None,
            compile_time: Some(step.elapsed),
            run_time: None,
            command: Vec::new(),
            adds_newline: false,
        }
    }

    pub fn after(self, compiled: Finished) -> Attempt {
        Attempt { compile_time: Some(compiled.elapsed), compiler_remarks: compiled.stderr, ..self }
    }

    /// For a runner that prints a newline of its own at the end, as the MARS simulator does.
    pub fn less_last_newline(mut self) -> Attempt {
        if self.output.pop_if(|last| *last == b'\n').is_some() {
            self.output.pop_if(|last| *last == b'\r');
        }
        Attempt { adds_newline: true, ..self }
    }

    /// What the last step said, less the lines of the library's timers.
    pub fn complaint(&self) -> String {
        let is_timer = |line: &str| line.starts_with("Timer") || line.starts_with("TOTAL:");
        let lines: Vec<_> = self.remarks.lines().filter(|line| !is_timer(line)).collect();
        lines.join("\n").trim_end().to_owned()
    }

    /// The line of syforth's first error or fault, from its `--> FILE:LINE:COLUMN`.
    pub fn line_of_error(&self) -> Option<u32> {
        let mut lines = self.remarks.lines().skip_while(|line| !is_headline(line));
        let place = lines.nth(1)?.trim_start().strip_prefix("--> ")?;
        place.rsplit(':').nth(1)?.parse().ok()
    }
}

/// Whether a line that some program wrote on stderr tells of trouble.
pub fn tells_of_trouble(line: &str) -> bool {
    const SIGNS: [&str; 11] = [
        "error",
        "panic",
        "assert",
        "fault",
        "abort",
        "fail",
        "cannot",
        "not found",
        "invalid",
        "illegal",
        "undefined",
    ];
    let line = line.to_ascii_lowercase();
    // A sign starts a word, so `default` is none. An exception ends its own name.
    let starts_word = |(at, _)| !line[..at].ends_with(|before: char| before.is_alphabetic());
    line.contains("exception") || SIGNS.iter().any(|sign| line.match_indices(sign).any(starts_word))
}
