//! Judges a case: what is expected of it, against what an attempt gave.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use super::attempt::{Attempt, Bench, Broken, MAX_OUTPUT_BYTES, Outcome, Subject, Tools};
use super::case::{Case, Unreadable};
use super::process::Ending;
use super::report::{Blame, Report, Verdict};
use super::transcript::{self, Difference};

/// How the cases of one run are judged.
pub struct Runner {
    pub tools: Tools,
    pub subject: Subject,
    /// Whether a case fails if a checked run stops.
    pub checked: bool,
    /// The options that make a run a checked one.
    pub checks: Vec<OsString>,
    /// `--dynamic`, which `run` takes and `build` does not.
    pub dynamic: OsString,
    /// Whether a case with no `.err` must be refused too.
    pub reject: bool,
    pub bless: Bless,
}

/// Which `.out` files to write.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bless {
    None,
    Missing,
    /// Those that differ as well.
    All,
}

/// What a case's files ask for.
struct Expected {
    transcript: Option<Vec<u8>>,
    /// Whether syforth must refuse the program or, given a transcript, stop it.
    error: bool,
    line: Option<u32>,
}

/// A verdict and its reason.
type Finding = (Verdict, String);

impl Runner {
    /// `scratch` is a folder for temporary files.
    pub fn judge(&self, case: &Case, scratch: &Path) -> Result<Report, Broken> {
        let (expected, input) = match self.read(case) {
            Ok(files) => files,
            Err(reason) => return Ok(Report::new(case, (Verdict::BadCase, reason))),
        };
        let scratch = tempfile::tempdir_in(scratch)?;
        let input_file = scratch.path().join("input");
        fs::write(&input_file, input)?;
        // Twice leaves room for a CR before each newline.
        let room = |transcript: &Vec<u8>| 2 * transcript.len() + (1 << 20);
        let trusted = expected.transcript.as_ref().filter(|_| self.bless != Bless::All);
        // A name that starts with a dash must not be taken for an option.
        let has_dash = case.source.as_os_str().as_encoded_bytes().starts_with(b"-");
        let bench = Bench {
            tools: &self.tools,
            source: &Path::new(if has_dash { "." } else { "" }).join(&case.source),
            input: &input_file,
            scratch: scratch.path(),
            output_limit: trusted.map_or(MAX_OUTPUT_BYTES, room),
        };
        match self.subject {
            Subject::Interpreter => self.judge_interpreter(case, &bench, &expected),
            _ => self.judge_compiler(case, &bench, expected),
        }
    }

    fn read(&self, case: &Case) -> Result<(Expected, Vec<u8>), String> {
        let files = || Ok((case.read("out")?, case.read("err")?, case.input()?));
        let (transcript, error, input) = files().map_err(|error: Unreadable| error.to_string())?;
        let line = match error.as_deref().map(<[u8]>::trim_ascii) {
            None | Some([]) => None,
            Some(text) => Some(String::from_utf8_lossy(text).parse().map_err(|_| {
                "the .err file must be empty, or hold the line of the first error".to_owned()
            })?),
        };
        let transcript = transcript.filter(|_| !self.reject);
        Ok((Expected { transcript, error: error.is_some() || self.reject, line }, input))
    }

    fn judge_interpreter(
        &self,
        case: &Case,
        bench: &Bench,
        expected: &Expected,
    ) -> Result<Report, Broken> {
        let blesses = self.bless != Bless::None && !expected.error;
        if expected.transcript.is_none() && !expected.error && !blesses {
            return Ok(Report::skipped(case, "it has no .out or .err; `--bless` writes a .out"));
        }
        let attempt = if case.is_forth() {
            let is_level = |option: &&OsString| option.as_encoded_bytes().starts_with(b"-O");
            self.interpret(bench, self.tools.options.iter().filter(is_level))?
        } else if self.checked || blesses {
            self.checked_run(bench)?
        } else {
            self.interpret(bench, &self.tools.options)?
        };
        let mut report = Report::of(case, self.assess(case, &attempt, expected), &attempt);
        if let (true, Outcome::Ran(Ending::Exited(status))) = (blesses, &attempt.outcome) {
            let differs = report.verdict != Verdict::Passed;
            if expected.transcript.is_none() || differs && self.bless == Bless::All {
                (report.verdict, report.reason) = (Verdict::Blessed, String::new());
                report.transcript = Some(transcript::write(&attempt.output, *status));
            } else if differs && report.verdict != Verdict::BadCase {
                report.reason += "\nhelp: `--bless --overwrite` replaces the .out file";
            }
        }
        Ok(report)
    }

    /// A compiler is judged against the checked run where there is no `.out`, and that run
    /// says whether a failure may be the case's fault.
    fn judge_compiler(
        &self,
        case: &Case,
        bench: &Bench,
        mut expected: Expected,
    ) -> Result<Report, Broken> {
        if case.is_forth() {
            return Ok(Report::skipped(case, "only the interpreter runs Forth"));
        }
        if expected.error && expected.transcript.is_some() {
            return Ok(Report::skipped(case, "only the interpreter reports faults"));
        }
        let needs_reference = !expected.error && (self.checked || expected.transcript.is_none());
        let reference = needs_reference.then(|| self.checked_run(bench)).transpose()?;
        match reference.as_ref().map(|reference| (reference, &reference.outcome)) {
            Some((reference, &Outcome::Ran(Ending::Exited(status)))) => {
                expected.transcript.get_or_insert(transcript::write(&reference.output, status));
            }
            Some((reference, _)) => {
                let (verdict, reason) = self.assess(case, reference, &expected);
                return Ok(match self.checked {
                    true => Report::new(case, (verdict, format!("in the checked run:\n{reason}"))),
                    false => Report::skipped(
                        case,
                        &format!("it has no .out, and no checked run to take one from:\n{reason}"),
                    ),
                });
            }
            None => {}
        }
        let attempt = match &self.subject {
            Subject::Compiler { compiler, runner } => bench.compile(compiler, runner.as_ref())?,
            _ => bench.build()?,
        };
        let mut report = Report::of(case, self.assess(case, &attempt, &expected), &attempt);
        if report.verdict.is_failure() && report.verdict != Verdict::BadCase && !expected.error {
            let reference = reference.map_or_else(|| self.checked_run(bench), Ok)?;
            let (verdict, reason) = self.assess(case, &reference, &expected);
            report.blame = Some(match verdict {
                Verdict::Passed => Blame::Compiler,
                Verdict::TimeOut | Verdict::Crash => Blame::Unknown(reason),
                _ => Blame::Case(reason),
            });
        }
        Ok(report)
    }

    fn checked_run(&self, bench: &Bench) -> Result<Attempt, Broken> {
        self.interpret(bench, self.tools.options.iter().chain(&self.checks))
    }

    fn interpret<'a>(
        &'a self,
        bench: &Bench,
        options: impl IntoIterator<Item = &'a OsString>,
    ) -> Result<Attempt, Broken> {
        bench.interpret(&options.into_iter().chain([&self.dynamic]).cloned().collect::<Vec<_>>())
    }

    fn assess(&self, case: &Case, attempt: &Attempt, expected: &Expected) -> Finding {
        let remarks = attempt.remarks.as_str();
        let seconds = self.tools.time_limit.as_secs_f64();
        // Forth is compiled as it runs, so either way of stopping is the error of its `.err`.
        let may_fault = expected.transcript.is_some() || case.is_forth();
        let may_refuse = expected.transcript.is_none() || case.is_forth();
        match &attempt.outcome {
            Outcome::Refused if expected.error && may_refuse => {
                self.assess_error(attempt, 1, expected)
            }
            Outcome::Faulted if expected.error && may_fault => {
                self.assess_error(attempt, 70, expected)
            }
            Outcome::Refused => (Verdict::CompileFailure, with_remarks("", remarks)),
            Outcome::NotCompiled(reason) => {
                (Verdict::CompileFailure, with_remarks(reason, remarks))
            }
            Outcome::CompilerTimedOut => {
                (Verdict::TimeOut, format!("the compiler was stopped after {seconds} s"))
            }
            _ if expected.error && !may_fault => {
                (Verdict::WrongError, "the program must be refused, but it was compiled".into())
            }
            Outcome::Faulted => (Verdict::Fault, with_remarks("", remarks)),
            Outcome::Ran(Ending::TimedOut) => {
                (Verdict::TimeOut, format!("the program was stopped after {seconds} s"))
            }
            Outcome::Ran(Ending::Killed(signal)) => (
                Verdict::Crash,
                with_remarks(&format!("the program was ended by {signal}"), remarks),
            ),
            Outcome::Ran(Ending::Flooded) => {
                let stopped =
                    format!("the program was stopped after {} bytes", attempt.output.len());
                let (_, difference) = assess_output(attempt, 0, expected);
                (Verdict::WrongOutput, with_remarks(&stopped, &difference))
            }
            Outcome::Ran(Ending::Exited(_)) if expected.error => {
                (Verdict::WrongError, "the program must be stopped, but it ran to its end".into())
            }
            &Outcome::Ran(Ending::Exited(status)) => assess_output(attempt, status, expected),
        }
    }

    /// Another compiler has its own way of naming a line, so only its refusal counts.
    fn assess_error(&self, attempt: &Attempt, status: u8, expected: &Expected) -> Finding {
        let found = attempt.line_of_error();
        let is_ours = !matches!(self.subject, Subject::Compiler { .. });
        if is_ours && (found.is_none() || expected.line.is_some_and(|line| found != Some(line))) {
            let place =
                expected.line.map_or("in the source".into(), |line| format!("on line {line}"));
            let reason = format!("expected the first error {place}, but found:");
            return (Verdict::WrongError, with_remarks(&reason, &attempt.remarks));
        }
        assess_output(attempt, status, expected)
    }
}

fn assess_output(attempt: &Attempt, status: u8, expected: &Expected) -> Finding {
    let compare = |expected| transcript::compare(expected, &attempt.output, status);
    let Some(difference) = expected.transcript.as_deref().and_then(compare) else {
        return (Verdict::Passed, String::new());
    };
    let verdict = match difference {
        Difference::Output(_) => Verdict::WrongOutput,
        Difference::Status { .. } => Verdict::WrongStatus,
        Difference::StatusJoined | Difference::NoStatus => Verdict::BadCase,
    };
    (verdict, difference.to_string())
}

/// A reason, and under it the start of what a program said, fit to print on a terminal.
fn with_remarks(reason: &str, remarks: &str) -> String {
    const LINES: usize = 20;
    const COLUMNS: usize = 300;
    let remarks = anstream::adapter::strip_str(remarks.trim_end()).to_string();
    let cut = |line: &str| line.chars().take(COLUMNS).collect();
    let mut lines: Vec<String> =
        reason.lines().chain(remarks.lines().take(LINES)).map(cut).collect();
    lines.extend(remarks.lines().nth(LINES).map(|_| "...".to_owned()));
    lines.join("\n")
}
