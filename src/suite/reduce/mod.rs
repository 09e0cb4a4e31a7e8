//! Shrinks a program that a compiler fails on, for as long as it fails in the same way.
//!
//! `passes` proposes edits and `edit` makes them. `guard` lets through only the programs that are
//! defined, inside this process, and `oracle` gives those to the compiler. `probe` finds the first
//! value that the compiler gets wrong, which is a short cut to the end.

mod edit;
mod functions;
mod guard;
pub mod oracle;
mod passes;
mod printer;
pub mod probe;
pub mod scope;
mod search;
mod sweep;

use std::time::Duration;

use guard::Guard;
use oracle::{Judged, Oracle, Patience, Signature, Specimen, names_in};
use printer::Printer;
use probe::{Divergence, Focus, Probed, Symptom};
use search::Search;

use super::attempt::Broken;
use super::tree::{self, Node};
use super::verdict::Verdict;
use crate::program::Checking;
use crate::source;
use crate::sysy::Dialect;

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

    /// What the compiler first gets wrong, if that can be found. It takes two runs.
    pub fn symptom(&self, oracle: &Oracle) -> Result<Option<Symptom>, Broken> {
        let Some(program) = tree::parse(&self.text()) else { return Ok(None) };
        let divergence = first_wrong(oracle, &program, self)?;
        Ok(divergence.and_then(|divergence| Symptom::at(divergence.site, &program)))
    }
}

/// Gives the smallest failure that it finds, also if it is interrupted. `progress` sees each one.
pub fn reduce(
    oracle: &Oracle,
    original: Failure,
    progress: &dyn Fn(&Specimen),
) -> Result<Failure, Broken> {
    let full = oracle.full_patience();
    let patience = match short_patience(oracle, &original) {
        Err(Broken::Interrupted) => return Ok(original),
        patience => patience?,
    };
    if original.judged.verdict != Verdict::TimeOut || patience == full {
        return search(oracle, original, patience, progress);
    }
    // Under the short limit, a program that is only slow passes for one that never ends.
    let (specimen, signature) = (original.specimen.clone(), original.signature());
    let smallest = search(oracle, original, patience, progress)?;
    match oracle.judge(&smallest.specimen, full) {
        Ok(judged) if judged.verdict == signature.verdict => Ok(Failure { judged, ..smallest }),
        Ok(_) => search(oracle, Failure { specimen, ..smallest }, full, progress),
        Err(Broken::Interrupted) => Ok(smallest),
        Err(broken) => Err(broken),
    }
}

fn search(
    oracle: &Oracle,
    original: Failure,
    patience: Patience,
    progress: &dyn Fn(&Specimen),
) -> Result<Failure, Broken> {
    let guard = Guard::for_original(&oracle.reference, &original.text(), &original.specimen);
    let mut search = Search::new(oracle, guard, original, patience, progress);
    match search.run() {
        Ok(()) | Err(Broken::Interrupted) => Ok(search.into_best()),
        Err(broken) => Err(broken),
    }
}

/// A smaller program may hang where the original did not, and a hang is all waiting. So each step
/// gets ten times what it is known to take: in the original, or else in the smallest program.
fn short_patience(oracle: &Oracle, original: &Failure) -> Result<Patience, Broken> {
    const LEAST: Duration = Duration::from_millis(500);
    let smallest;
    let mut attempt = &original.judged.attempt;
    if original.judged.verdict == Verdict::TimeOut || attempt.run_time.is_none() {
        let text = "int main() {\n  return 0;\n}\n";
        let Some(behaviour) = oracle.reference.run_beside(oracle.time_limit, text, &[]) else {
            return Ok(oracle.full_patience());
        };
        smallest = oracle.judge(
            &Specimen { source: text.into(), input: Vec::new(), behaviour },
            oracle.full_patience(),
        )?;
        attempt = &smallest.attempt;
    }
    let allow =
        |known: Option<Duration>| (10 * known.unwrap_or_default() + LEAST).min(oracle.time_limit);
    let mut compile_time = attempt.compile_time;
    if original.judged.attempt.outcome != super::attempt::Outcome::CompilerTimedOut {
        compile_time = compile_time.max(original.judged.attempt.compile_time);
    }
    let run_time = attempt.run_time.unwrap_or_default() + original.specimen.behaviour.took;
    Ok(Patience { compile: allow(compile_time), run: allow(Some(run_time)) })
}

fn printer_for(oracle: &Oracle, program: &Node) -> Printer {
    Printer::for_program(program, oracle.reference.dialect() == Dialect::Beihang2026)
}

/// The first place in `program` at which the compiler's result goes wrong.
fn first_wrong(
    oracle: &Oracle,
    program: &Node,
    failure: &Failure,
) -> Result<Option<Divergence>, Broken> {
    /// A program that runs for longer would print too much.
    const LONGEST: Duration = Duration::from_millis(300);
    let Specimen { input, behaviour, .. } = &failure.specimen;
    if !matches!(failure.judged.verdict, Verdict::WrongOutput | Verdict::WrongStatus)
        || behaviour.took > LONGEST
    {
        return Ok(None);
    }
    let reference = oracle.reference.with(|options| options.checking = Checking::Undefined);
    let locate = |focus: Focus| -> Result<Option<Divergence>, Broken> {
        let probed = Probed::new(program, printer_for(oracle, program), focus);
        let text = probed.program.to_string();
        let Some(behaviour) = reference.run_beside(LONGEST, &text, input) else { return Ok(None) };
        let specimen = Specimen { source: text.into(), input: input.clone(), behaviour };
        let judged = oracle.judge(&specimen, oracle.full_patience())?;
        if judged.verdict != Verdict::WrongOutput {
            return Ok(None);
        }
        Ok(probed.first_difference(&specimen.behaviour.output, &judged.attempt.output))
    };
    match locate(Focus::Statements)? {
        Some(whole) if whole.site.expression.is_some() => {
            let part =
                locate(Focus::Parts(whole.site))?.filter(|part| part.site.expression.is_some());
            Ok(part.or(Some(whole)))
        }
        other => Ok(other),
    }
}
