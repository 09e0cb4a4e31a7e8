//! One attempt at a case: the bench that it is made on, and what came of it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::case::{Case, Part};
use super::process::{self, Ending, Finished, Limits};

/// The most that a program prints when no `.out` says how much to expect, or a compiler ever.
pub const MAX_OUTPUT_BYTES: usize = 256 << 20;

/// A case, ready to be attempted.
#[derive(Clone)]
pub struct Bench {
    pub source: PathBuf,
    /// A folder for all that is made of the source.
    pub scratch: PathBuf,
    /// A file that holds the program's input.
    input: PathBuf,
    limits: TimeLimits,
    output_limit: usize,
}

/// How long each step of an attempt may take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TimeLimits {
    pub compile: Duration,
    pub run: Duration,
}

impl TimeLimits {
    pub fn both(limit: Duration) -> TimeLimits {
        TimeLimits { compile: limit, run: limit }
    }
}

/// What came of compiling a case, and of running it if it got that far.
#[derive(Debug, Default)]
pub struct Attempt {
    pub outcome: Outcome,
    /// The program's output.
    pub output: Vec<u8>,
    /// What the last step said on stderr.
    pub remarks: String,
    /// Whether those are syforth's diagnostics, in which we can find the line of an error.
    pub is_syforth: bool,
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

/// How the last step of an attempt ended.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub enum Outcome {
    /// The compiler said that the program is wrong.
    #[default]
    Refused,
    /// The compiler neither refused the program nor made one, for this reason.
    NotCompiled(String),
    /// The compiler was stopped at this limit.
    CompilerTimedOut(Duration),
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

impl Bench {
    /// Writes `input` into `scratch`, an empty folder. `expected` is about what the program should
    /// print, if that is known.
    pub fn new(
        source: PathBuf,
        scratch: PathBuf,
        input: &[u8],
        expected: Option<&[u8]>,
        limits: TimeLimits,
    ) -> io::Result<Bench> {
        let input_file = scratch.join("input");
        fs::write(&input_file, input)?;
        // Twice leaves room for a CR before each newline.
        let output_limit = expected.map_or(MAX_OUTPUT_BYTES, |bytes| 2 * bytes.len() + (1 << 20));
        Ok(Bench { source, scratch, input: input_file, limits, output_limit })
    }

    /// A bench with the same input and limits, for an attempt beside this one's.
    pub fn beside(&self, source: &Path, scratch: &Path) -> Bench {
        Bench { source: source.to_owned(), scratch: scratch.to_owned(), ..self.clone() }
    }

    /// Runs a step that comes before the program.
    pub fn compile(&self, command: &mut Command, input: Option<&Path>) -> Result<Finished, Broken> {
        execute(command, input, Limits { time: self.limits.compile, output: MAX_OUTPUT_BYTES })
    }

    /// Runs the program on its input.
    pub fn run(&self, mut command: Command) -> Result<Attempt, Broken> {
        let limits = Limits { time: self.limits.run, output: self.output_limit };
        let finished = execute(&mut command, Some(&self.input), limits)?;
        let words = [command.get_program()].into_iter().chain(command.get_args());
        Ok(Attempt {
            outcome: Outcome::Ran(finished.ending),
            output: finished.stdout,
            remarks: finished.stderr,
            run_time: Some(finished.elapsed),
            command: words.map(OsString::from).collect(),
            ..Attempt::default()
        })
    }

    /// Runs the program of an earlier attempt once more.
    pub fn run_again(&self, earlier: &Attempt) -> Result<Attempt, Broken> {
        let mut command = Command::new(&earlier.command[0]);
        command.args(&earlier.command[1..]);
        let again = self.run(command)?;
        Ok(if earlier.adds_newline { again.less_last_newline() } else { again })
    }

    /// Copies a failed case's source, and all that was made of it, to a folder of its own in
    /// `folder`. Gives a note that says where.
    pub fn keep(&self, case: &Case, attempt: &Attempt, folder: &Path) -> Result<String, Broken> {
        let names = case.source.iter().map(|name| name.to_string_lossy());
        let names: Vec<_> = names.filter(|name| name.contains(char::is_alphanumeric)).collect();
        let kept = folder.join(names.join("-") + ".kept");
        self.copy_files(case, attempt, &kept).map_err(|error| Broken::Tool {
            problem: format!("cannot keep the files in `{}`: {error}", kept.display()),
            help: "name another folder with `--keep`".into(),
        })?;
        Ok(format!("its files are in `{}`", kept.display()))
    }

    /// No copy has a name that a later run would take for a case's.
    fn copy_files(&self, case: &Case, attempt: &Attempt, kept: &Path) -> io::Result<()> {
        fs::create_dir_all(kept)?;
        fs::write(kept.join("source"), fs::read(&self.source)?)?;
        if let Ok(expected) = fs::read(case.path(Part::Output)) {
            fs::write(kept.join("expected"), expected)?;
        }
        for entry in fs::read_dir(&self.scratch)? {
            let entry = entry?;
            if entry.path().is_file() && !(Case { source: entry.path() }).is_beihang() {
                fs::copy(entry.path(), kept.join(entry.file_name()))?;
            }
        }
        fs::write(kept.join("stdout"), &attempt.output)?;
        fs::write(kept.join("stderr"), format!("{}{}", attempt.compiler_remarks, attempt.remarks))
    }
}

/// [`process::execute`], with its input from a file and its errors as [`Broken`].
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
        Ending::TimedOut(limit) => Outcome::CompilerTimedOut(*limit),
        Ending::Killed(signal) => crash(format!("was ended by {signal}")),
        Ending::Flooded => crash(format!("printed more than {} MB", MAX_OUTPUT_BYTES >> 20)),
    })
}

impl Attempt {
    /// An attempt that ended with `step`, before any program ran.
    /// Many compilers print their errors on stdout, which counts if stderr is empty.
    pub fn not_run(outcome: Outcome, step: Finished) -> Attempt {
        let start = &step.stdout[..step.stdout.len().min(1 << 16)];
        let remarks = if step.stderr.trim().is_empty() && !start.contains(&0) {
            String::from_utf8_lossy(start).into_owned()
        } else {
            step.stderr
        };
        Attempt { outcome, remarks, compile_time: Some(step.elapsed), ..Attempt::default() }
    }

    /// Adds what is known of the compiler to the run of what it made.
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
