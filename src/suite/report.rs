//! The verdicts of a run of cases, as text, JSON and JUnit XML.

use std::fmt::{self, Display, Formatter};
use std::path::Path;
use std::time::Duration;

use askama::Template;
use serde_json::{Value, json};

use super::attempt::Attempt;
use super::case::Case;
use super::timing::{Comparison, Times, geometric_mean};
use super::verdict::{Expected, Finding, Verdict};
use crate::diagnostic::counted;

/// What came of one case.
#[derive(Debug, Default)]
pub struct Report {
    /// The path of the source.
    pub name: String,
    pub verdict: Verdict,
    /// The lines that explain the verdict.
    pub reason: String,
    /// For a compiler's failure, what the checked run says of the case.
    pub blame: Option<Blame>,
    /// What else there is to know of it.
    pub notes: Vec<String>,
    /// For a failure, the command that tests only this case.
    pub repeat: Option<String>,
    pub compile_time: Option<Duration>,
    pub run_time: Option<Duration>,
    /// Of every run, if it passed.
    pub times: Times,
    /// With another compiler, or with an earlier run.
    pub comparison: Option<Comparison>,
    /// The `.out` file that a blessed case is to get.
    pub transcript: Option<Vec<u8>>,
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

impl Report {
    pub fn new(path: &Path, (verdict, reason): Finding) -> Report {
        Report { name: path.display().to_string(), verdict, reason, ..Report::default() }
    }

    pub fn skipped(case: &Case, reason: impl Into<String>) -> Report {
        Report::new(&case.source, (Verdict::Skipped, reason.into()))
    }

    /// Judges an attempt, and takes its times.
    pub fn of(case: &Case, expected: &Expected, attempt: &Attempt) -> Report {
        let Attempt { compile_time, run_time, .. } = *attempt;
        Report { compile_time, run_time, ..Report::new(&case.source, expected.assess(attempt)) }
    }

    /// The reason, whose fault it is, the notes, and how to repeat it.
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
        let repeat = self.repeat.as_ref().map(|command| format!("repeat: {command}"));
        let parts = [&self.reason, &blame].into_iter().chain(&self.notes).chain(&repeat);
        parts.flat_map(|part| part.lines()).collect::<Vec<_>>().join("\n")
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
            "run_times": self.times.wall,
            "timer_times": self.times.timers,
            "ratio": self.comparison.map(Comparison::ratio),
            "within_noise": self.comparison.map(|comparison| comparison.is_noise),
            "repeat": self.repeat,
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

    fn comparisons(&self) -> Vec<Comparison> {
        self.reports.iter().filter_map(|report| report.comparison).collect()
    }

    pub fn to_json(&self) -> Value {
        json!({
            "geometric_mean": geometric_mean(&self.comparisons()),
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
        let comparisons = self.comparisons();
        if let Some(mean) = geometric_mean(&comparisons) {
            let ratios = counted(comparisons.len(), "ratio");
            let noisy = comparisons.iter().filter(|one| one.is_noise).count();
            writeln!(out, "geometric mean of {ratios}: {mean:.3} ({noisy} within the noise)")?;
        }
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
