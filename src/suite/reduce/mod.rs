//! Shrinks a program that a compiler fails on, for as long as it fails in the same way.
//!
//! `passes` proposes edits and `edit` makes them. `candidate` and `guard` let through only the
//! programs that are smaller and defined, inside this process, and `oracle` gives those to the
//! compiler. `locate` finds the first value that the compiler gets wrong, which is a short cut to
//! the end. `search` joins them.

mod candidate;
mod edit;
mod functions;
mod guard;
pub mod locate;
pub mod oracle;
mod passes;
mod printer;
mod probe;
pub mod scope;
mod search;
mod sweep;

use std::time::Duration;

use oracle::{Failure, Oracle};
use search::search;

use super::attempt::{Broken, Outcome, TimeLimits};
use super::compiler::SMALLEST_PROGRAM;
use super::reference::Specimen;
use super::verdict::Verdict;

/// Gives the smallest failure that it finds, also if it is interrupted. `progress` sees each one.
pub fn reduce(
    oracle: &Oracle,
    original: Failure,
    progress: &dyn Fn(&Specimen),
) -> Result<Failure, Broken> {
    let full = oracle.full_limits();
    let limits = match short_limits(oracle, &original) {
        Err(Broken::Interrupted) => return Ok(original),
        limits => limits?,
    };
    if original.judged.verdict != Verdict::TimeOut || limits == full {
        return search(oracle, original, limits, progress);
    }
    // Under the short limit, a program that is only slow passes for one that never ends.
    let specimen = original.specimen.clone();
    let smallest = search(oracle, original, limits, progress)?;
    match oracle.judge(&smallest.specimen, full) {
        Ok(judged) if judged.verdict == Verdict::TimeOut => Ok(Failure { judged, ..smallest }),
        Ok(_) => search(oracle, Failure { specimen, ..smallest }, full, progress),
        Err(Broken::Interrupted) => Ok(smallest),
        Err(broken) => Err(broken),
    }
}

/// A smaller program may hang where the original did not, and a hang is all waiting. So each step
/// gets ten times what it is known to take: in the original, or else in the smallest program.
fn short_limits(oracle: &Oracle, original: &Failure) -> Result<TimeLimits, Broken> {
    const LEAST: Duration = Duration::from_millis(500);
    let attempt = &original.judged.attempt;
    let (mut compile_time, mut run_time) = (attempt.compile_time, attempt.run_time);
    if original.judged.verdict == Verdict::TimeOut || run_time.is_none() {
        let run = oracle.reference.run_beside(oracle.time_limit, SMALLEST_PROGRAM, &[]);
        let Some(specimen) = run else { return Ok(oracle.full_limits()) };
        let smallest = oracle.judge(&specimen, oracle.full_limits())?.attempt;
        if matches!(attempt.outcome, Outcome::CompilerTimedOut(_)) {
            compile_time = None;
        }
        (compile_time, run_time) = (compile_time.max(smallest.compile_time), smallest.run_time);
    }
    let allow = |known: Duration| (10 * known + LEAST).min(oracle.time_limit);
    let run_time = run_time.unwrap_or_default() + original.specimen.took;
    Ok(TimeLimits { compile: allow(compile_time.unwrap_or_default()), run: allow(run_time) })
}
