//! Finds out whether a run's result depends on the order of evaluation.
//!
//! The program is compiled again with its expressions mirrored, and run on the same input.
//! If the result changes, bisection finds the shortest start of the file that must be mirrored
//! to change it. The last call in that start is part of the expression at fault.

use std::time::Duration;

use super::{Checking, Program, Watch};
use crate::diagnostic::Code;
use crate::source::Span;
use crate::sysy::runtime::Stop;
use crate::sysy::runtime::replay::{Digest, Replay, Tape};
use crate::threaded::Config;

/// A run that has ended, ready to be repeated.
pub struct Rerun<'a, 'io> {
    pub program: &'a Program,
    pub config: Config,
    /// What the run read, what it printed, how it ended, and how long it took.
    pub tape: Tape<'io>,
    pub output: Digest,
    pub status: u8,
    pub took: Duration,
}

/// What the two orders do differently, each as the end of a sentence.
type Difference = [String; 2];

impl Rerun<'_, '_> {
    /// `calls` are those that the order may matter to, sorted.
    pub fn check(mut self, calls: &[Span]) -> Result<(), Stop> {
        let Some(&last) = calls.last() else { return Ok(()) };
        let Some(mut difference) = self.mirror_up_to(last)? else { return Ok(()) };
        // Mirroring up to the last suspect changes the result, and stopping before the first
        // does not.
        let mut suspects = calls;
        while suspects.len() > 1 {
            let (earlier, later) = suspects.split_at(suspects.len() / 2);
            match self.mirror_up_to(earlier[earlier.len() - 1])? {
                Some(found) => (suspects, difference) = (earlier, found),
                None => suspects = later,
            }
        }
        let [ours, mirrored] = difference;
        let message = "the result depends on the order of evaluation";
        let fault = Code::UndefinedBehaviour
            .fault(suspects[0], message)
            .label("it matters whether this call comes before or after the rest of its expression")
            .note("left to right", format!("the program {ours}"))
            .note("right to left", format!("the program {mirrored}"))
            .help("make the call in a statement of its own, and keep its result in a variable");
        Err(fault.into())
    }

    /// Runs the program with every expression mirrored that starts no later than `call`.
    fn mirror_up_to(&mut self, call: Span) -> Result<Option<Difference>, Stop> {
        let Program { sources, file, options, .. } = self.program;
        let mut options = options.clone();
        (options.checking, options.watch) = (Checking::Usual, Watch::default());
        options.front_end.mirrored = Some(Span { start: file.span().start, end: call.start + 1 });
        let module = self.program.compile_again(&options).module;
        let (config, room) = (self.config.clone(), self.output.length());
        // A mirrored run that takes longer than this counts as endless.
        let limit = 10 * self.took + Duration::from_secs(5);
        let Replay { output, ending, in_time } =
            self.tape.replay(&module, sources, config, limit, room);
        let ends = format!("exits with status {}", self.status);
        Ok(match ending {
            Err(stop @ (Stop::Input(_) | Stop::Load(_))) => return Err(stop),
            Err(Stop::Fault(_)) if !in_time => {
                Some([ends, format!("is still running after {} s", limit.as_secs())])
            }
            Err(Stop::Fault(fault)) => Some([ends, format!("faults: {fault}")]),
            Ok(status) if output.is_same(&self.output) => {
                (status != self.status).then(|| [ends, format!("exits with status {status}")])
            }
            _ => Some(self.output.difference(&output)),
        })
    }
}
