//! Gives a program to the user's compiler, and says how it fails.

use std::ffi::OsString;
use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use rustc_hash::FxHashSet;

use crate::source::Sources;
use crate::suite::attempt::{Attempt, Bench, Broken, Outcome, TimeLimits, tells_of_trouble};
use crate::suite::case::Case;
use crate::suite::compiler::{Compiler, Conventions};
use crate::suite::process::Ending;
use crate::suite::reference::{Reference, Specimen};
use crate::suite::verdict::{Expected, Verdict};
use crate::sysy::syntax_tree::{TokenKind, tokens};

/// The user's compiler, and the run of ours that it is judged against.
pub struct Oracle {
    pub compiler: Compiler,
    pub reference: Reference,
    /// The name that each program's file gets.
    pub file_name: OsString,
    pub scratch: PathBuf,
    /// The user's limit, for each step.
    pub time_limit: Duration,
    /// How many programs the compiler has been given.
    pub runs: AtomicUsize,
}

/// An attempt, with its verdict.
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
    pub fn signature(&self) -> Signature {
        Signature::of(&self.judged, &names_in(&self.specimen.text()))
    }
}

impl Oracle {
    pub fn runs(&self) -> usize {
        self.runs.load(Ordering::Relaxed)
    }

    pub fn full_limits(&self) -> TimeLimits {
        TimeLimits::both(self.time_limit)
    }

    /// None if the compiler gets this program right.
    pub fn failure_on(&self, specimen: Specimen) -> Result<Option<Failure>, Broken> {
        let judged = self.judge(&specimen, self.full_limits())?;
        Ok(if judged.verdict.is_failure() { Some(Failure { specimen, judged }) } else { None })
    }

    pub fn judge(&self, specimen: &Specimen, limits: TimeLimits) -> Result<Judged, Broken> {
        let folder = tempfile::tempdir_in(&self.scratch)?;
        let (bench, attempt) = self.attempt(specimen, limits, folder.path())?;
        let case = Case { source: bench.source };
        let expected = Expected::of_run(&case, &specimen.output, specimen.status);
        let (verdict, reason) = expected.assess(&attempt);
        // The temporary folder has another name each time, and means nothing to the reader.
        let reason = reason.replace(&format!("{}{MAIN_SEPARATOR}", folder.path().display()), "");
        Ok(Judged { verdict, reason, attempt })
    }

    /// Makes one more attempt, and keeps its files as [`Bench::keep`] does those of `case`.
    pub fn keep(&self, specimen: &Specimen, case: &Case, kept: &Path) -> Result<String, Broken> {
        let folder = tempfile::tempdir_in(&self.scratch)?;
        let (bench, attempt) = self.attempt(specimen, self.full_limits(), folder.path())?;
        bench.keep(case, &attempt, kept)
    }

    /// Writes a program into an empty folder, and gives it to the compiler.
    fn attempt(
        &self,
        specimen: &Specimen,
        limits: TimeLimits,
        folder: &Path,
    ) -> Result<(Bench, Attempt), Broken> {
        let (case, scratch) =
            (Case { source: folder.join(&self.file_name) }, folder.join("scratch"));
        fs::create_dir(&scratch)?;
        fs::write(&case.source, &specimen.source)?;
        let conventions =
            Conventions { is_beihang: case.is_beihang(), discards_lines: specimen.discards_lines };
        let bench =
            Bench::new(case.source, scratch, &specimen.input, Some(&specimen.output), limits)?;
        self.runs.fetch_add(1, Ordering::Relaxed);
        let attempt = self.compiler.attempt(&bench, conventions)?;
        Ok((bench, attempt))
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
            Outcome::CompilerTimedOut(_) => "compiling",
            Outcome::RunnerFailed(_) => "runner",
            Outcome::NotCompiled(how) | Outcome::Ran(Ending::Killed(how)) => how,
            Outcome::Faulted | Outcome::Ran(_) => "",
        };
        // The message is the first line that tells of trouble or, from a compiler, any first line.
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
