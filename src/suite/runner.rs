//! `syforth test` on one case: the attempts to make, and whose fault a failure is.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::attempt::{Attempt, Bench, Broken, Outcome, TimeLimits};
use super::case::{Case, without_mark};
use super::compiler::{Compiler, Conventions};
use super::portability::{differences_in_c, extensions, needs_a_large_stack};
use super::process::Ending;
use super::reference::Reference;
use super::report::{Blame, Report};
use super::syforth::Syforth;
use super::timing::{Baseline, Comparison, Times};
use super::verdict::{Expected, Verdict};
use crate::source;
use crate::sysy::Dialect;

/// The longest that a failed case is run again, only to say more of its failure.
const SECOND_LOOK: Duration = Duration::from_secs(5);

/// How the cases of one run are judged.
pub struct Runner {
    pub syforth: Syforth,
    pub reference: Reference,
    /// The user's compiler. Without one, syforth itself is tested.
    pub compiler: Option<Compiler>,
    /// Whether that is `syforth build`, and not `syforth run`.
    pub builds: bool,
    /// A compiler to compare times with.
    pub rival: Option<Compiler>,
    /// Or else, earlier times to compare with.
    pub baseline: Option<Baseline>,
    /// How many times a program that passes is run.
    pub repeats: usize,
    /// For each step.
    pub time_limit: Duration,
    /// Whether a case fails if a checked run stops.
    pub checked: bool,
    /// Whether a case with no `.err` must be refused too.
    pub reject: bool,
    pub bless: Bless,
    /// The folder for the files of failed cases.
    pub keep: Option<PathBuf>,
}

/// Which `.out` files to write.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bless {
    None,
    Missing,
    /// Those that differ as well.
    All,
}

/// One case while it is judged.
struct Trial<'a> {
    case: &'a Case,
    bench: Bench,
    expected: Expected,
    text: String,
    input: Vec<u8>,
}

impl Runner {
    /// `scratch` is a folder for temporary files.
    pub fn judge(&self, case: &Case, scratch: &Path) -> Result<Report, Broken> {
        let (mut expected, text, input) = match read_files(case) {
            Ok(files) => files,
            Err(reason) => return Ok(Report::new(&case.source, (Verdict::BadCase, reason))),
        };
        if self.reject {
            (expected.transcript, expected.error) = (None, true);
        }
        // A `.out` that may be replaced says nothing of how much the program prints.
        let printed = if self.bless == Bless::All { None } else { expected.transcript.as_deref() };
        let (scratch, limits) = (tempfile::tempdir_in(scratch)?, TimeLimits::both(self.time_limit));
        let bench = Bench::new(case.argument(), scratch.path().into(), &input, printed, limits)?;
        let mut trial = Trial { case, bench, expected, text, input };
        if let Some(task) = self.recognise_task(&mut trial)? {
            Ok(Report::skipped(case, format!("it is a case of Beihang's {task} task")))
        } else if self.compiler.is_some() || self.builds {
            self.judge_compiler(trial)
        } else {
            self.judge_interpreter(&trial)
        }
    }

    /// All of Beihang's tasks keep their answers under one name. Takes those of the error task as
    /// codes, and names any other task that does not run the program.
    fn recognise_task(&self, trial: &mut Trial) -> Result<Option<&'static str>, Broken> {
        let Some(answer) = &trial.expected.transcript else { return Ok(None) };
        if !trial.case.is_beihang() {
            return Ok(None);
        }
        let answer = without_mark(answer);
        let text = String::from_utf8_lossy(&answer);
        let first: Vec<&str> = text.lines().next().unwrap_or_default().split_whitespace().collect();
        let is_number = |word: &str| word.parse::<u32>().is_ok();
        let task = match first[..] {
            [line, letter] if is_number(line) && letter.len() == 1 && !is_number(letter) => None,
            [token, _] if token.ends_with("TK") => Some("lexer or parser"),
            [scope, _, ty] if is_number(scope) && ty.starts_with(char::is_uppercase) => {
                Some("symbol table")
            }
            _ => return Ok(None),
        };
        // A program may print such lines too.
        if trial.expected.assess(&self.syforth.checked_run(&trial.bench)?).0 == Verdict::Passed {
            return Ok(None);
        }
        if task.is_none() {
            trial.expected = Expected { codes: Some(answer), error: true, ..Expected::default() };
        }
        Ok(task)
    }

    /// Judges `syforth run`, and writes the case's result into the report if it is to be blessed.
    fn judge_interpreter(&self, trial: &Trial) -> Result<Report, Broken> {
        let Trial { case, bench, expected, .. } = trial;
        let blesses = self.bless != Bless::None && !expected.error;
        if expected.transcript.is_none() && !expected.error && !blesses {
            let reason = "it has no .out or .err; `--bless` writes a .out";
            return Ok(Report::skipped(case, reason));
        }
        if expected.codes.is_some() && !self.reference.dialect().is_beihang() {
            let reason = "its errors depend on the year: name one, as in `--dialect beihang2024`";
            return Ok(Report::skipped(case, reason));
        }
        let attempt = if expected.codes.is_some() {
            self.syforth.list_codes(bench)?
        } else if self.checked || blesses {
            self.syforth.checked_run(bench)?
        } else {
            self.syforth.plain_run(bench)?
        };
        let mut report = Report::of(case, expected, &attempt);
        if blesses && let Outcome::Ran(Ending::Exited(status)) = attempt.outcome {
            let differs = report.verdict != Verdict::Passed;
            if expected.transcript.is_none() || differs && self.bless == Bless::All {
                self.bless(bench, Expected::of_run(case, &attempt.output, status), &mut report)?;
            } else if differs && report.verdict != Verdict::BadCase {
                report.reason += "\nhelp: `--bless --overwrite` replaces the .out file";
            }
        }
        if report.verdict == Verdict::TimeOut && !case.is_forth() {
            report.notes.extend(self.where_it_runs(trial));
        }
        self.conclude(trial, &attempt, report)
    }

    /// A `.out` is written only if the case then passes, which a plain run shows.
    fn bless(&self, bench: &Bench, blessed: Expected, report: &mut Report) -> Result<(), Broken> {
        let (verdict, reason) = blessed.assess(&self.syforth.plain_run(bench)?);
        if verdict == Verdict::Passed {
            (report.verdict, report.reason) = (Verdict::Blessed, String::new());
            report.transcript = blessed.transcript;
        } else {
            report.verdict = verdict;
            report.reason =
                format!("no .out was written, for a second run would fail it:\n{reason}");
        }
        Ok(())
    }

    /// Runs a program that was out of time once more, in this process, where it can be stopped at
    /// a line. The run that is tested has no such polls, as a user's has none.
    fn where_it_runs(&self, trial: &Trial) -> Option<String> {
        let limit = self.time_limit.min(SECOND_LOOK);
        let plain = self.reference.plain();
        let name = trial.case.source.display().to_string();
        let mut stop = plain.run(&name, &trial.text, &trial.input, limit).err()?;
        if !stop.is_late {
            return None;
        }
        stop.diagnostic.message = format!("a second run was here after {} s", limit.as_secs_f64());
        Some(stop.render().split_once(": ")?.1.to_owned())
    }

    /// A compiler is judged against the checked run where there is no `.out`, and that run
    /// says whether a failure may be the case's fault.
    fn judge_compiler(&self, mut trial: Trial) -> Result<Report, Broken> {
        let Trial { case, bench, expected, .. } = &mut trial;
        if case.is_forth() {
            return Ok(Report::skipped(case, "only the interpreter runs Forth"));
        }
        if expected.error && expected.transcript.is_some() {
            return Ok(Report::skipped(case, "only the interpreter reports faults"));
        }
        let mut checked_run = None;
        if !expected.error && (self.checked || expected.transcript.is_none()) {
            let run = checked_run.insert(self.syforth.checked_run(bench)?);
            let Outcome::Ran(Ending::Exited(status)) = run.outcome else {
                let (verdict, reason) = expected.assess(run);
                if self.checked {
                    let reason = format!("in the checked run:\n{reason}");
                    return Ok(Report::new(&case.source, (verdict, reason)));
                }
                let why = "it has no .out, and no checked run to take one from";
                return Ok(Report::skipped(case, format!("{why}:\n{reason}")));
            };
            if expected.transcript.is_none() {
                *expected = Expected::of_run(case, &run.output, status);
            }
        }
        let Trial { case, bench, expected, .. } = &trial;
        let attempt = match &self.compiler {
            Some(compiler) => compiler.attempt(bench, self.conventions(&trial))?,
            None => self.syforth.build(bench)?,
        };
        let mut report = Report::of(case, expected, &attempt);
        if report.verdict.is_failure() && report.verdict != Verdict::BadCase && !expected.error {
            let checked_run = checked_run.map_or_else(|| self.syforth.checked_run(bench), Ok)?;
            report.blame = Some(match expected.assess(&checked_run) {
                (Verdict::Passed, _) => Blame::Compiler,
                (Verdict::TimeOut | Verdict::Crash, reason) => Blame::Unknown(reason),
                (_, reason) => Blame::Case(reason),
            });
            if self.compiler.is_some() {
                report.notes = self.portability_notes(&trial, &attempt);
            }
        }
        self.conclude(&trial, &attempt, report)
    }

    fn conventions(&self, trial: &Trial) -> Conventions {
        Conventions {
            is_beihang: trial.case.is_beihang() || trial.expected.codes.is_some(),
            discards_lines: self.reference.discards_lines(&trial.text),
        }
    }

    /// What else may explain a failure of a compiler that is right.
    fn portability_notes(&self, trial: &Trial, attempt: &Attempt) -> Vec<String> {
        let (Trial { case, text, input, .. }, reference) = (trial, &self.reference);
        let mut notes = Vec::new();
        let mut note = |what: String| notes.push(format!("note: {what}"));
        // A course's own cases are all in its dialect, whatever SysY 2022 says of them.
        if reference.dialect() == Dialect::Full && !case.is_beihang() {
            for (what, line) in extensions(reference, text) {
                note(format!("the case uses an extension of SysY 2022 on line {line}: {what}"));
            }
        }
        let limit = self.time_limit.min(SECOND_LOOK);
        if attempt.run_time.is_some() && needs_a_large_stack(reference, text, input, limit) {
            note("the case needs more than the usual 8 MB of stack; `ulimit -s` sets that".into());
        }
        for (kind, spelling, line) in differences_in_c(reference, text) {
            let how = kind.describe(&spelling);
            note(format!("read as C, the case may give another result: on line {line}, {how}"));
        }
        notes
    }

    /// Times a case that passed, and keeps the files of one that failed.
    fn conclude(
        &self,
        trial: &Trial,
        attempt: &Attempt,
        mut report: Report,
    ) -> Result<Report, Broken> {
        if report.verdict == Verdict::Passed && !trial.expected.error {
            self.time(trial, attempt, &mut report)?;
        }
        if report.verdict.is_failure()
            && let Some(folder) = &self.keep
        {
            report.notes.push(trial.bench.keep(trial.case, attempt, folder)?);
        }
        Ok(report)
    }

    /// The two programs take turns, so that a change in the machine's load meets both.
    fn time(&self, trial: &Trial, first: &Attempt, report: &mut Report) -> Result<(), Broken> {
        let Trial { bench, expected, .. } = trial;
        let (mut rival, mut rival_times) = (None, Times::default());
        if let Some(compiler) = &self.rival {
            let bench = bench.beside(&bench.source, &bench.scratch.join("rival"));
            fs::create_dir(&bench.scratch)?;
            let attempt = compiler.attempt(&bench, self.conventions(trial))?;
            match expected.assess(&attempt) {
                (Verdict::Passed, _) => rival_times.add(rival.insert(attempt)),
                (verdict, reason) => report.notes.push(format!(
                    "no ratio: the other compiler gives {}\n{reason}",
                    verdict.name()
                )),
            }
        }
        report.times.add(first);
        for _ in 1..self.repeats {
            let again = bench.run_again(first)?;
            let (verdict, reason) = expected.assess(&again);
            if verdict != Verdict::Passed {
                report.verdict = verdict;
                report.reason = format!("it passed once, and then failed:\n{reason}");
                return Ok(());
            }
            report.times.add(&again);
            if let Some(rival) = &rival {
                rival_times.add(&bench.run_again(rival)?);
            }
        }
        if let Some(baseline) = &self.baseline {
            match baseline.times_of(&trial.case.source) {
                Some(times) => rival_times = times.clone(),
                None => report.notes.push("no ratio: it did not pass in the baseline".into()),
            }
        }
        report.comparison = Comparison::of(&report.times, &rival_times);
        Ok(())
    }
}

/// What a case expects, its text and its input. Fails with the reason why it is a bad case.
fn read_files(case: &Case) -> Result<(Expected, String, Vec<u8>), String> {
    let expected = Expected::read(case)?;
    let bytes =
        fs::read(&case.source).map_err(|error| format!("cannot read the source: {error}"))?;
    let input = case.input().map_err(|error| error.to_string())?;
    Ok((expected, source::decode(&bytes), input))
}
