//! The verdicts of a run of cases, as text, JSON and JUnit XML.

use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use askama::Template;
use serde_json::{Value, json};

use super::attempt::Attempt;
use super::case::Case;

/// What came of one case.
#[derive(Debug)]
pub struct Report {
    /// The path of the source.
    pub name: String,
    pub verdict: Verdict,
    /// The lines that explain the verdict.
    pub reason: String,
    /// For a compiler's failure, what the checked run says of the case.
    pub blame: Option<Blame>,
    pub compile_time: Option<Duration>,
    pub run_time: Option<Duration>,
    /// The `.out` file that a blessed case is to get.
    pub transcript: Option<Vec<u8>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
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
    /// One of the case's files is unreadable or malformed.
    BadCase,
}

/// Whose fault a failure is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Blame {
    /// The checked run passes.
    Compiler,
    /// The checked run fails too, for this reason.
    Case(String),
    /// The checked run did not finish.
    Unknown(String),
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

impl Report {
    pub fn new(case: &Case, (verdict, reason): (Verdict, String)) -> Report {
        let name = case.source.display().to_string();
        Report {
            name,
            verdict,
            reason,
            blame: None,
            compile_time: None,
            run_time: None,
            transcript: None,
        }
    }

    pub fn skipped(case: &Case, reason: &str) -> Report {
        Report::new(case, (Verdict::Skipped, reason.to_owned()))
    }

    pub fn of(case: &Case, finding: (Verdict, String), attempt: &Attempt) -> Report {
        let Attempt { compile_time, run_time, .. } = *attempt;
        Report { compile_time, run_time, ..Report::new(case, finding) }
    }

    /// The reason, and then whose fault it is.
    pub fn explanation(&self) -> String {
        let blame = match &self.blame {
            None => String::new(),
            Some(Blame::Compiler) => "the case is sound: it passes under `--checked`".to_owned(),
            Some(Blame::Case(reason)) => {
                format!("the case itself is at fault under `--checked`:\n{reason}")
            }
            Some(Blame::Unknown(reason)) => {
                format!("`--checked` could not judge the case: {reason}")
            }
        };
        self.reason.lines().chain(blame.lines()).collect::<Vec<_>>().join("\n")
    }

    /// Such as `compile 0.012 s, run 0.340 s`.
    pub fn timings(&self) -> String {
        let steps = [("compile", self.compile_time), ("run", self.run_time)].into_iter();
        let timed =
            steps.filter_map(|(step, time)| Some(format!("{step} {:.3} s", time?.as_secs_f64())));
        timed.collect::<Vec<_>>().join(", ")
    }

    fn seconds(&self) -> f64 {
        self.compile_time.iter().chain(&self.run_time).sum::<Duration>().as_secs_f64()
    }

    fn to_json(&self) -> Value {
        json!({
            "name": self.name,
            "verdict": self.verdict.name(),
            "reason": self.explanation(),
            "case_at_fault": match self.blame {
                Some(Blame::Compiler) => Some(false),
                Some(Blame::Case(_)) => Some(true),
                _ => None,
            },
            "compile_seconds": self.compile_time.map(|time| time.as_secs_f64()),
            "run_seconds": self.run_time.map(|time| time.as_secs_f64()),
        })
    }
}

/// Every case of a run. It displays as the count.
#[derive(Debug, Default)]
pub struct Summary {
    pub reports: Vec<Report>,
}

impl Summary {
    pub fn count(&self, verdict: Verdict) -> usize {
        self.reports.iter().filter(|report| report.verdict == verdict).count()
    }

    pub fn failed(&self) -> usize {
        self.reports.iter().filter(|report| report.verdict.is_failure()).count()
    }

    pub fn to_json(&self) -> Value {
        json!({
            "passed": self.count(Verdict::Passed),
            "failed": self.failed(),
            "skipped": self.count(Verdict::Skipped),
            "blessed": self.count(Verdict::Blessed),
            "cases": self.reports.iter().map(Report::to_json).collect::<Value>(),
        })
    }

    pub fn to_junit(&self) -> String {
        // XML has no way to write these characters, escaped or not.
        let is_illegal =
            |c: char| c < ' ' && !"\t\n\r".contains(c) || "\u{FFFE}\u{FFFF}".contains(c);
        format!("{}\n", JUnit { summary: self }).replace(is_illegal, "\u{FFFD}")
    }
}

impl Display for Summary {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{} passed, {} failed", self.count(Verdict::Passed), self.failed())?;
        let is_unsound = |report: &&Report| matches!(report.blame, Some(Blame::Case(_)));
        if let unsound @ 1.. = self.reports.iter().filter(is_unsound).count() {
            write!(out, " ({unsound} by the case's own fault)")?;
        }
        for verdict in [Verdict::Skipped, Verdict::Blessed] {
            if let count @ 1.. = self.count(verdict) {
                write!(out, ", {count} {}", verdict.name())?;
            }
        }
        Ok(())
    }
}

#[derive(Template)]
#[template(
    ext = "xml",
    source = r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="syforth" tests="{{ summary.reports.len() }}" failures="{{ summary.failed() }}" errors="0" skipped="{{ summary.count(Verdict::Skipped) }}">
  {%- for report in summary.reports %}
    <testcase classname="syforth" name="{{ report.name }}" time="{{ "{:.3}"|format(report.seconds()) }}">
    {%- if report.verdict.is_failure() -%}
      <failure message="{{ report.verdict.name() }}">{{ report.explanation() }}</failure>
    {%- else if report.verdict == Verdict::Skipped -%}
      <skipped message="{{ report.reason }}"/>
    {%- endif -%}
    </testcase>
  {%- endfor %}
  </testsuite>
</testsuites>"#
)]
struct JUnit<'a> {
    summary: &'a Summary,
}
