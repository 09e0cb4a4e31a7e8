//! Judges an attempt: what a case expects, against what came of it.

use std::time::Duration;

use super::attempt::{Attempt, Outcome};
use super::case::{Case, Part, without_mark};
use super::process::Ending;
use super::syforth::line_of_error;
use super::transcript::{self, Difference};

/// What became of a case. `docs/testing.md` explains each.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Verdict {
    #[default]
    Passed,
    Blessed,
    Skipped,
    WrongOutput,
    WrongStatus,
    CompileFailure,
    Crash,
    TimeOut,
    /// The interpreter stopped the program, as `--checked` does at undefined behaviour.
    Fault,
    /// The error that the case asks for did not come, or came on another line.
    WrongError,
    /// One of the case's files is missing, unreadable or malformed.
    BadCase,
}

impl Verdict {
    pub fn is_failure(self) -> bool {
        !matches!(self, Verdict::Passed | Verdict::Blessed | Verdict::Skipped)
    }

    pub fn name(self) -> &'static str {
        match self {
            Verdict::Passed => "passed",
            Verdict::Blessed => "blessed",
            Verdict::Skipped => "skipped",
            Verdict::WrongOutput => "wrong output",
            Verdict::WrongStatus => "wrong status",
            Verdict::CompileFailure => "compile failure",
            Verdict::Crash => "crash",
            Verdict::TimeOut => "time-out",
            Verdict::Fault => "fault",
            Verdict::WrongError => "wrong error",
            Verdict::BadCase => "bad case",
        }
    }
}

/// A verdict and its reason.
pub type Finding = (Verdict, String);

/// What a case's files ask for.
#[derive(Debug, Default)]
pub struct Expected {
    /// The bytes of the `.out` file.
    pub transcript: Option<Vec<u8>>,
    /// Whether that file holds only the output, as Beihang's do.
    pub lacks_status: bool,
    /// Whether the program must be refused or, given a transcript, stopped.
    pub error: bool,
    /// The line of that error.
    pub line: Option<u32>,
    /// The lines and letters of all its errors, in Beihang's error task.
    pub codes: Option<Vec<u8>>,
    /// Forth is compiled as it runs, so either way of stopping is the error of its `.err`.
    pub is_forth: bool,
}

impl Expected {
    /// Fails with the reason if a file is unreadable or malformed.
    pub fn read(case: &Case) -> Result<Expected, String> {
        let read = |part| case.read(part).map_err(|error| error.to_string());
        let error = read(Part::Error)?.as_deref().map(without_mark);
        let line = match error.as_deref().map(<[u8]>::trim_ascii) {
            None | Some([]) => None,
            Some(text) => Some(String::from_utf8_lossy(text).parse().map_err(|_| {
                "the .err file must be empty, or hold the line of the first error".to_owned()
            })?),
        };
        let codes = read(Part::Codes)?.as_deref().map(without_mark);
        Ok(Expected {
            transcript: read(Part::Output)?,
            lacks_status: case.is_beihang(),
            error: error.is_some() || codes.is_some(),
            line,
            codes,
            is_forth: case.is_forth(),
        })
    }

    /// What a case would expect whose `.out` was written from a run with this output and status.
    pub fn of_run(case: &Case, output: &[u8], status: u8) -> Expected {
        let lacks_status = case.is_beihang();
        let file = if lacks_status { output.to_vec() } else { transcript::write(output, status) };
        let is_forth = case.is_forth();
        Expected { transcript: Some(file), lacks_status, is_forth, ..Expected::default() }
    }

    /// The verdict on an attempt, and its reason.
    pub fn assess(&self, attempt: &Attempt) -> Finding {
        let may_fault = self.transcript.is_some() || self.is_forth;
        let may_refuse = self.transcript.is_none() || self.is_forth;
        let said = |reason: &str| with_remarks(reason, &attempt.complaint());
        let stopped = |what: &str, limit: &Duration| {
            format!("the {what} was stopped after {} s", limit.as_secs_f64())
        };
        let cut_short =
            |how: String| evidence(&format!("{how}\n{}", output_so_far(&attempt.output)), attempt);
        match &attempt.outcome {
            Outcome::Refused if self.error && may_refuse => self.assess_error(attempt, 1),
            Outcome::Faulted if self.error && may_fault => self.assess_error(attempt, 70),
            Outcome::Refused if attempt.complaint().is_empty() => {
                let reason = "the compiler refused the program, and said nothing";
                (Verdict::CompileFailure, reason.into())
            }
            Outcome::Refused => (Verdict::CompileFailure, said("")),
            Outcome::NotCompiled(reason) => (Verdict::CompileFailure, said(reason)),
            Outcome::CompilerTimedOut(limit) => {
                (Verdict::TimeOut, said(&stopped("compiler", limit)))
            }
            _ if self.error && !may_fault => {
                (Verdict::WrongError, "the program must be refused, but it was compiled".into())
            }
            Outcome::Faulted => (Verdict::Fault, said("")),
            Outcome::RunnerFailed(status) => {
                let reason = format!("the runner failed, with status {status}");
                (Verdict::Crash, evidence(&reason, attempt))
            }
            Outcome::Ran(Ending::TimedOut(limit)) => {
                (Verdict::TimeOut, cut_short(stopped("program", limit)))
            }
            Outcome::Ran(Ending::Killed(signal)) => {
                (Verdict::Crash, cut_short(format!("the program was ended by {signal}")))
            }
            Outcome::Ran(Ending::Flooded) => {
                let stopped =
                    format!("the program was stopped after {} bytes", attempt.output.len());
                let (_, difference) = self.assess_output(attempt, 0);
                (Verdict::WrongOutput, with_remarks(&stopped, &difference))
            }
            Outcome::Ran(Ending::Exited(_)) if self.error => {
                (Verdict::WrongError, "the program must be stopped, but it ran to its end".into())
            }
            &Outcome::Ran(Ending::Exited(status)) => self.assess_output(attempt, status),
        }
    }

    /// Judges an error that the case asks for. `status` is syforth's for that kind of error.
    fn assess_error(&self, attempt: &Attempt, status: u8) -> Finding {
        // A compiler that writes no `error.txt` is not asked for one.
        if let (Some(expected), Some(codes)) = (&self.codes, &attempt.codes) {
            return match transcript::compare_loosely(expected, codes) {
                Some(difference) => (Verdict::WrongError, format!("in error.txt, {difference}")),
                None => (Verdict::Passed, String::new()),
            };
        }
        // Another compiler has its own way of naming a line, so only syforth's counts.
        let found = line_of_error(&attempt.remarks);
        let is_in_place = found.is_some() && (self.line.is_none() || found == self.line);
        if attempt.is_syforth && !is_in_place {
            let place = self.line.map_or("in the source".into(), |line| format!("on line {line}"));
            let reason = format!("expected the first error {place}, but found:");
            return (Verdict::WrongError, with_remarks(&reason, &attempt.remarks));
        }
        self.assess_output(attempt, status)
    }

    fn assess_output(&self, attempt: &Attempt, status: u8) -> Finding {
        let compare = |expected: &[u8]| {
            if self.lacks_status {
                transcript::compare_loosely(expected, &attempt.output)
            } else {
                transcript::compare(expected, &attempt.output, status)
            }
        };
        // What looks like a byte-order mark may be the first bytes that the program prints.
        let difference = match &self.transcript {
            Some(expected) if compare(expected).is_some() => compare(&without_mark(expected)),
            _ => None,
        };
        let Some(difference) = difference else { return (Verdict::Passed, String::new()) };
        let verdict = match difference {
            Difference::Output { .. } => Verdict::WrongOutput,
            Difference::Status { .. } => Verdict::WrongStatus,
            Difference::StatusJoined | Difference::NoStatus => Verdict::BadCase,
        };
        (verdict, evidence(&difference.to_string(), attempt))
    }
}

/// The last lines that a program printed before it was stopped.
fn output_so_far(output: &[u8]) -> String {
    const LINES: usize = 5;
    const BYTES: usize = 300;
    if output.is_empty() {
        return "none of its output had arrived".into();
    }
    let end = String::from_utf8_lossy(&output[output.len().saturating_sub(BYTES)..]);
    let lines: Vec<_> = end.lines().map(|line| format!("  \"{}\"", line.escape_debug())).collect();
    let last = lines[lines.len().saturating_sub(LINES)..].join("\n");
    format!("it had printed {} bytes, which end:\n{last}", output.len())
}

/// A reason, and under it what the program or its runner said, and what the compiler did.
fn evidence(reason: &str, attempt: &Attempt) -> String {
    let mut text = reason.to_owned();
    let sayings = [("the run", &attempt.complaint()), ("the compiler", &attempt.compiler_remarks)];
    for (who, said) in sayings {
        if !said.trim().is_empty() {
            let indented = with_remarks("", said).replace('\n', "\n  ");
            text += &format!("\n{who} said on stderr:\n  {indented}");
        }
    }
    text
}

/// A reason, and under it the start of what a program said, fit to print on a terminal.
fn with_remarks(reason: &str, remarks: &str) -> String {
    const LINES: usize = 20;
    const COLUMNS: usize = 300;
    let remarks = anstream::adapter::strip_str(remarks.trim_end()).to_string();
    let cut = |line: &str| line.chars().take(COLUMNS).collect();
    let mut lines: Vec<String> =
        reason.lines().chain(remarks.lines().take(LINES)).map(cut).collect();
    if remarks.lines().count() > LINES {
        lines.push("...".into());
    }
    lines.join("\n")
}
