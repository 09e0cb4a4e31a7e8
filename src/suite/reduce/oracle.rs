//! Gives a program to the user's compiler, and says how it fails.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::printer::Printer;
use crate::source::{self, Sources};
use crate::suite::attempt::{Attempt, Bench, Broken, Outcome, tells_of_trouble};
use crate::suite::case::Case;
use crate::suite::compiler::{Compiler, Conventions};
use crate::suite::process::Ending;
use crate::suite::reference::{Behaviour, Reference};
use crate::suite::runner::keep;
use crate::suite::tree::Node;
use crate::suite::verdict::{Expected, Verdict};
use crate::sysy::Dialect;
use crate::sysy::syntax_tree::{TokenKind, tokens};

/// A program with its input, and what it must do.
#[derive(Debug, Clone)]
pub struct Specimen {
    pub source: Vec<u8>,
    pub input: Vec<u8>,
    pub behaviour: Behaviour,
}

impl Specimen {
    pub fn lines(&self) -> usize {
        self.source.split_inclusive(|&byte| byte == b'\n').count()
    }

    /// What it expects as this case, whose name says whether the status counts.
    pub fn expected_in(&self, case: &Case) -> Expected {
        let blank = Expected { lacks_status: case.is_beihang(), ..Expected::default() };
        let transcript = Some(blank.transcript_of(&self.behaviour.output, self.behaviour.status));
        Expected { transcript, ..blank }
    }
}

pub struct Oracle<'a> {
    pub compiler: &'a Compiler<'a>,
    pub reference: Reference,
    /// The name that each program's file gets.
    pub file_name: OsString,
    pub scratch: &'a Path,
    /// The user's limit, for each step.
    pub time_limit: Duration,
    /// How many programs the compiler has been given.
    pub runs: AtomicUsize,
}

/// The time limits of one attempt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TimeLimits {
    pub compile: Duration,
    pub run: Duration,
}

#[derive(Debug)]
pub struct Judged {
    pub verdict: Verdict,
    pub reason: String,
    pub attempt: Attempt,
}

/// A program, and how the compiler fails on it.
#[derive(Debug)]
pub struct Failure {
    pub specimen: Specimen,
    pub judged: Judged,
}

impl Failure {
    pub fn text(&self) -> String {
        source::decode(&self.specimen.source)
    }

    pub fn signature(&self) -> Signature {
        Signature::of(&self.judged, &names_in(&self.text()))
    }
}

impl Oracle<'_> {
    pub(super) fn printer_for(&self, program: &Node) -> Printer {
        Printer::for_program(program, self.reference.dialect() == Dialect::Beihang2026)
    }

    pub fn full_limits(&self) -> TimeLimits {
        TimeLimits { compile: self.time_limit, run: self.time_limit }
    }

    pub fn judge(&self, specimen: &Specimen, limits: TimeLimits) -> Result<Judged, Broken> {
        self.on_bench(specimen, limits, |_, judged| Ok(judged))
    }

    /// Makes one more attempt, and keeps its files in a folder in `folder`.
    pub fn keep(&self, specimen: &Specimen, name: &Path, folder: &Path) -> Result<PathBuf, Broken> {
        self.on_bench(specimen, self.full_limits(), |bench, judged| {
            keep(folder, &Case { source: name.to_owned() }, bench, &judged.attempt)
        })
    }

    fn on_bench<T>(
        &self,
        specimen: &Specimen,
        limits: TimeLimits,
        then: impl FnOnce(&Bench, Judged) -> Result<T, Broken>,
    ) -> Result<T, Broken> {
        let folder = tempfile::tempdir_in(self.scratch)?;
        let (source, scratch) =
            (folder.path().join(&self.file_name), folder.path().join("scratch"));
        let input = scratch.join("input");
        fs::create_dir(&scratch)?;
        fs::write(&source, &specimen.source)?;
        fs::write(&input, &specimen.input)?;
        let Behaviour { output, discards_lines, .. } = &specimen.behaviour;
        let bench = Bench {
            source: &source,
            input: &input,
            scratch: &scratch,
            compile_limit: limits.compile,
            run_limit: limits.run,
            output_limit: Bench::room_for(output),
        };
        let expected = specimen.expected_in(&Case { source: source.clone() });
        let is_beihang = expected.lacks_status;
        self.runs.fetch_add(1, Ordering::Relaxed);
        let attempt = self
            .compiler
            .attempt(&bench, Conventions { is_beihang, discards_lines: *discards_lines })?;
        let (verdict, reason) = expected.assess(&attempt, &bench, false);
        // The temporary folder has another name each time, and means nothing to the reader.
        let reason = reason
            .replace(&format!("{}{}", folder.path().display(), std::path::MAIN_SEPARATOR), "");
        then(&bench, Judged { verdict, reason, attempt })
    }
}

/// The kind of a failure: what two programs have in common that fail for one reason.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Signature {
    pub verdict: Verdict,
    /// Which step failed, and by which signal.
    stage: String,
    /// The words of its message that do not come from the program.
    message: Vec<String>,
}

impl Signature {
    /// `names` are those that the program has, or had.
    pub fn of(judged: &Judged, names: &FxHashSet<String>) -> Signature {
        let stage = match &judged.attempt.outcome {
            Outcome::Refused => "refused",
            Outcome::CompilerTimedOut => "compiling",
            Outcome::RunnerFailed(_) => "runner",
            Outcome::NotCompiled(how) | Outcome::Ran(Ending::Killed(how)) => how,
            Outcome::Faulted | Outcome::Ran(_) => "",
        };
        let complaint = judged.attempt.complaint();
        let mut lines = complaint.lines().filter(|line| !line.trim().is_empty());
        let first =
            if judged.verdict == Verdict::CompileFailure { lines.clone().next() } else { None };
        let headline = lines.find(|line| tells_of_trouble(line)).or(first).unwrap_or_default();
        let headline = anstream::adapter::strip_str(headline).to_string();
        Signature {
            verdict: judged.verdict,
            stage: stage.to_owned(),
            message: own_words(&headline, names),
        }
    }

    /// Whether it tells one bug from another by itself.
    pub fn has_message(&self) -> bool {
        !self.message.is_empty()
    }
}

/// A place in the compiler's own source is kept whole. Paths, numbers and names are left out.
fn own_words(line: &str, names: &FxHashSet<String>) -> Vec<String> {
    const SOURCES: [&str; 9] =
        [".rs:", ".cpp:", ".cc:", ".h:", ".hpp:", ".java:", ".kt:", ".go:", ".py:"];
    let mut words = Vec::new();
    for piece in line.split_whitespace() {
        if SOURCES.iter().any(|source| piece.contains(source)) {
            words.push(piece.to_owned());
        } else if !piece.contains(['/', '\\']) {
            let is_own = |word: &&str| {
                word.len() > 1
                    && !word.contains(|c: char| c.is_ascii_digit() || c == '_')
                    && !names.contains(*word)
            };
            let parts = piece.split(|c: char| !c.is_alphanumeric() && c != '_');
            words.extend(parts.filter(is_own).map(String::from));
        }
    }
    words
}

/// The words of a program. Its keywords count, for a message may quote any of its lines.
pub fn names_in(source: &str) -> FxHashSet<String> {
    const KEYWORDS: [&str; 12] = [
        "int", "float", "void", "const", "if", "else", "while", "break", "continue", "return",
        "putint", "putfloat",
    ];
    let mut names: FxHashSet<String> = KEYWORDS.into_iter().map(String::from).collect();
    if let Ok(file) = Sources::default().add("case", source.to_owned()) {
        let words = tokens(&file).into_iter().filter(|token| token.kind == TokenKind::Name);
        names.extend(words.map(|token| file.slice(token.span).to_owned()));
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_known_whatever_the_program_and_its_path() {
        let words = |line| own_words(line, &names_in("int total;"));
        assert_eq!(
            words("/tmp/x/a.sy:12:3: error: no register for 'total'"),
            words("b/a.sy:1:1: error: no register for 'v7'")
        );
        assert_ne!(words("error: no register for 'a'"), words("error: no type for 'a'"));
        assert_ne!(words("panicked at src/ir.rs:10:5:"), words("panicked at src/ir.rs:99:5:"));
    }
}
