//! `syforth test` on one case: the attempts to make, and whose fault a failure is.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::attempt::{Attempt, Bench, Broken, MAX_OUTPUT_BYTES, Outcome, Syforth};
use super::case::{Case, Part, without_mark};
use super::compiler::{Compiler, Conventions};
use super::portability;
use super::process::Ending;
use super::reference::Reference;
use super::report::{Blame, Report};
use super::timing::{Baseline, Comparison, Times};
use super::verdict::{Expected, Verdict};
use crate::source;
use crate::sysy::Dialect;

/// The longest that a failed case is run again, only to say more of its failure.
const SECOND_LOOK: Duration = Duration::from_secs(5);

/// What is being tested.
pub enum Subject<'a> {
    /// `syforth run`.
    Interpreter,
    /// `syforth build`.
    Native,
    Compiler(&'a Compiler<'a>),
}

/// How the cases of one run are judged.
pub struct Runner<'a> {
    pub syforth: Syforth,
    pub reference: Reference,
    pub subject: Subject<'a>,
    /// A compiler to compare times with.
    pub rival: Option<&'a Compiler<'a>>,
    /// Or else, earlier times to compare with.
    pub baseline: Option<Baseline>,
    /// How many times a program that passes is run.
    pub repeats: usize,
    /// For each step.
    pub time_limit: Duration,
    /// Whether a case fails if a checked run stops.
    pub checked: bool,
    /// The options that make a run a checked one.
    pub checks: Vec<OsString>,
    /// `--dynamic`, which `run` takes and `build` does not.
    pub dynamic: OsString,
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
    bench: Bench<'a>,
    expected: Expected,
    text: String,
    input: Vec<u8>,
}

impl Runner<'_> {
    /// `scratch` is a folder for temporary files.
    pub fn judge(&self, case: &Case, scratch: &Path) -> Result<Report, Broken> {
        let files = Expected::read(case).and_then(|expected| {
            let source = fs::read(&case.source)
                .map_err(|error| format!("cannot read the source: {error}"))?;
            Ok((
                expected,
                source::decode(&source),
                case.input().map_err(|error| error.to_string())?,
            ))
        });
        let (mut expected, text, input) = match files {
            Ok(files) => files,
            Err(reason) => return Ok(Report::new(&case.source, (Verdict::BadCase, reason))),
        };
        if self.reject {
            (expected.transcript, expected.error) = (None, true);
        }
        let scratch = tempfile::tempdir_in(scratch)?;
        let input_file = scratch.path().join("input");
        fs::write(&input_file, &input)?;
        let output_limit = match &expected.transcript {
            Some(transcript) if self.bless != Bless::All => Bench::room_for(transcript),
            _ => MAX_OUTPUT_BYTES,
        };
        // A name that starts with a dash must not be taken for an option.
        let has_dash = case.source.as_os_str().as_encoded_bytes().starts_with(b"-");
        let bench = Bench {
            source: &Path::new(if has_dash { "." } else { "" }).join(&case.source),
            input: &input_file,
            scratch: scratch.path(),
            compile_limit: self.time_limit,
            run_limit: self.time_limit,
            output_limit,
        };
        let mut trial = Trial { case, bench, expected, text, input };
        if let Some(task) = self.recognise_task(&mut trial)? {
            return Ok(Report::skipped(
                &case.source,
                &format!("it is a case of Beihang's {task} task"),
            ));
        }
        match self.subject {
            Subject::Interpreter => self.judge_interpreter(&trial),
            _ => self.judge_compiler(&mut trial),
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
        let reference = self.checked_run(trial)?;
        if trial.expected.assess(&reference, &trial.bench, true).0 == Verdict::Passed {
            return Ok(None);
        }
        if task.is_none() {
            trial.expected = Expected { codes: Some(answer), error: true, ..Expected::default() };
        }
        Ok(task)
    }

    fn judge_interpreter(&self, trial: &Trial) -> Result<Report, Broken> {
        let Trial { case, bench, expected, .. } = trial;
        let blesses = self.bless != Bless::None && !expected.error;
        if expected.transcript.is_none() && !expected.error && !blesses {
            let reason = "it has no .out or .err; `--bless` writes a .out";
            return Ok(Report::skipped(&case.source, reason));
        }
        if expected.codes.is_some() && !self.reference.dialect().is_beihang() {
            let reason = "its errors depend on the year: name one, as in `--dialect beihang2024`";
            return Ok(Report::skipped(&case.source, reason));
        }
        let attempt = if expected.codes.is_some() {
            self.syforth.list_codes(bench)?
        } else if self.checked || blesses {
            self.checked_run(trial)?
        } else {
            self.plain_run(trial)?
        };
        let mut report = Report::of(case, expected.assess(&attempt, bench, true), &attempt);
        if blesses && let Outcome::Ran(Ending::Exited(status)) = attempt.outcome {
            let differs = report.verdict != Verdict::Passed;
            if expected.transcript.is_none() || differs && self.bless == Bless::All {
                self.bless(trial, &attempt.output, status, &mut report)?;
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
    fn bless(
        &self,
        trial: &Trial,
        output: &[u8],
        status: u8,
        report: &mut Report,
    ) -> Result<(), Broken> {
        let transcript = Some(trial.expected.transcript_of(output, status));
        let blessed = Expected { transcript, ..trial.expected.clone() };
        let (verdict, reason) = blessed.assess(&self.plain_run(trial)?, &trial.bench, true);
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
    fn judge_compiler(&self, trial: &mut Trial) -> Result<Report, Broken> {
        let (case, bench) = (trial.case, trial.bench);
        if case.is_forth() {
            return Ok(Report::skipped(&case.source, "only the interpreter runs Forth"));
        }
        if trial.expected.error && trial.expected.transcript.is_some() {
            return Ok(Report::skipped(&case.source, "only the interpreter reports faults"));
        }
        let is_unknown = trial.expected.transcript.is_none();
        let mut reference = None;
        if !trial.expected.error && (self.checked || is_unknown) {
            let run = reference.insert(self.checked_run(trial)?);
            let Outcome::Ran(Ending::Exited(status)) = run.outcome else {
                let (verdict, reason) = trial.expected.assess(run, &bench, true);
                if self.checked {
                    return Ok(Report::new(
                        &case.source,
                        (verdict, format!("in the checked run:\n{reason}")),
                    ));
                }
                let reason =
                    format!("it has no .out, and no checked run to take one from:\n{reason}");
                return Ok(Report::skipped(&case.source, &reason));
            };
            if is_unknown {
                trial.expected.transcript = Some(trial.expected.transcript_of(&run.output, status));
            }
        }
        let (attempt, is_syforth) = match self.subject {
            Subject::Compiler(compiler) => {
                (compiler.attempt(&bench, self.conventions(trial))?, false)
            }
            _ => (self.syforth.build(&bench)?, true),
        };
        let expected = &trial.expected;
        let mut report = Report::of(case, expected.assess(&attempt, &bench, is_syforth), &attempt);
        if report.verdict.is_failure() && report.verdict != Verdict::BadCase && !expected.error {
            let reference = reference.map_or_else(|| self.checked_run(trial), Ok)?;
            report.blame = Some(match expected.assess(&reference, &bench, true) {
                (Verdict::Passed, _) => Blame::Compiler,
                (Verdict::TimeOut | Verdict::Crash, reason) => Blame::Unknown(reason),
                (_, reason) => Blame::Case(reason),
            });
            if !is_syforth {
                report.notes = self.portability_notes(trial, &attempt);
            }
        }
        self.conclude(trial, &attempt, report)
    }

    fn conventions(&self, trial: &Trial) -> Conventions {
        Conventions {
            is_beihang: trial.case.is_beihang() || trial.expected.codes.is_some(),
            discards_lines: self.reference.discards_lines(&trial.text),
        }
    }

    /// What else may explain a failure of a compiler that is right.
    fn portability_notes(&self, trial: &Trial, attempt: &Attempt) -> Vec<String> {
        let mut notes = Vec::new();
        // A course's own cases are all in its dialect, whatever SysY 2022 says of them.
        if self.reference.dialect() == Dialect::Full && !trial.case.is_beihang() {
            for (what, line) in portability::extensions(&self.reference, &trial.text) {
                notes.push(format!(
                    "note: the case uses an extension of SysY 2022 on line {line}: {what}"
                ));
            }
        }
        let limit = self.time_limit.min(SECOND_LOOK);
        if attempt.run_time.is_some()
            && portability::needs_a_large_stack(&self.reference, &trial.text, &trial.input, limit)
        {
            notes.push(
                "note: the case needs more than the usual 8 MB of stack; `ulimit -s` sets that"
                    .into(),
            );
        }
        for (kind, spelling, line) in portability::differences_in_c(&self.reference, &trial.text) {
            let how = kind.describe(&spelling);
            notes.push(format!(
                "note: read as C, the case may give another result: on line {line}, {how}"
            ));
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
            let kept = keep(folder, trial.case, &trial.bench, attempt)?;
            report.notes.push(format!("its files are in `{}`", kept.display()));
        }
        Ok(report)
    }

    /// The two programs take turns, so that a change in the machine's load meets both.
    fn time(&self, trial: &Trial, first: &Attempt, report: &mut Report) -> Result<(), Broken> {
        let Trial { bench, expected, .. } = trial;
        let (mut rival, mut rival_times) = (None, Times::default());
        let scratch = bench.scratch.join("rival");
        if let Some(compiler) = self.rival {
            fs::create_dir(&scratch)?;
            let bench = Bench { scratch: &scratch, ..*bench };
            let attempt = compiler.attempt(&bench, self.conventions(trial))?;
            match expected.assess(&attempt, &bench, false) {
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
            let (verdict, reason) = expected.assess(&again, bench, false);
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

    fn plain_run(&self, trial: &Trial) -> Result<Attempt, Broken> {
        self.interpret(trial, &[])
    }

    fn checked_run(&self, trial: &Trial) -> Result<Attempt, Broken> {
        self.interpret(trial, &self.checks)
    }

    fn interpret(&self, trial: &Trial, checks: &[OsString]) -> Result<Attempt, Broken> {
        let mut options = [&self.syforth.options[..], checks].concat();
        if trial.case.is_forth() {
            options.retain(|option| option.as_encoded_bytes().starts_with(b"-O"));
        }
        options.push(self.dynamic.clone());
        self.syforth.interpret(&trial.bench, &options)
    }
}

/// Copies a failed case's source, and all that was made of it, to a folder of its own in `folder`.
pub fn keep(
    folder: &Path,
    case: &Case,
    bench: &Bench,
    attempt: &Attempt,
) -> Result<PathBuf, Broken> {
    let names = case.source.iter().map(|name| name.to_string_lossy());
    let names: Vec<_> = names.filter(|name| name.contains(char::is_alphanumeric)).collect();
    let kept = folder.join(names.join("-") + ".kept");
    let copy_all = || {
        fs::create_dir_all(&kept)?;
        // Under these names, a later run does not take the copies for cases.
        fs::write(kept.join("source"), fs::read(bench.source)?)?;
        if let Ok(expected) = fs::read(case.path(Part::Output)) {
            fs::write(kept.join("expected"), expected)?;
        }
        for entry in fs::read_dir(bench.scratch)? {
            let entry = entry?;
            if entry.path().is_file()
                && !(Case { source: entry.path() }).is_beihang()
                && entry.path() != bench.source
            {
                fs::copy(entry.path(), kept.join(entry.file_name()))?;
            }
        }
        fs::write(kept.join("stdout"), &attempt.output)?;
        fs::write(kept.join("stderr"), format!("{}{}", attempt.compiler_remarks, attempt.remarks))
    };
    copy_all().map_err(|error| Broken::Tool {
        problem: format!("cannot keep the files in `{}`: {error}", kept.display()),
        help: "name another folder with `--keep`".into(),
    })?;
    Ok(kept)
}
