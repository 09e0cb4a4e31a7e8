//! Whether two programs do the same on one input.

use std::io::Read;
use std::time::Duration;

use serde::Serialize;

use super::Both;
use crate::ir::Module;
use crate::source::Sources;
use crate::sysy::runtime::replay::{Replay, Tape};
use crate::sysy::runtime::{STACK_BYTES, Stop};
use crate::threaded::{Config, Dynamic, LoadError};

/// What each program does, as the end of a sentence: where their outputs first differ, or
/// else how it ends.
#[derive(Debug, Serialize)]
pub struct Behaviour {
    /// Never true of a run that could not finish, as then nothing is known.
    pub same: bool,
    /// Whether both ran to their end or to a fault.
    #[serde(skip)]
    pub finished: bool,
    #[serde(flatten)]
    pub of: Both<String>,
}

impl Behaviour {
    /// Neither module is optimised.
    pub fn new(
        modules: Both<&Module>,
        sources: &Sources,
        input: &mut dyn Read,
        limit: Duration,
    ) -> Self {
        let mut tape = Tape::new(input);
        let config =
            Config { frame_bytes: STACK_BYTES, dynamic: Dynamic::Never, ..Config::default() };
        let runs =
            modules.map(|module| tape.replay(module, sources, config.clone(), limit, usize::MAX));
        // Under a memory cap one of them may happen to fit, which says nothing of its lowering.
        for run in [&runs.single_pass, &runs.ast] {
            if let Err(Stop::Load(error @ LoadError::OutOfMemory(_))) = &run.ending {
                let of = modules.map(|_| format!("is not judged: {error}"));
                return Behaviour { same: false, finished: false, of };
            }
        }
        let finished =
            |run: &Replay| run.in_time && matches!(run.ending, Ok(_) | Err(Stop::Fault(_)));
        let both_finished = finished(&runs.single_pass) && finished(&runs.ast);
        if both_finished && !runs.single_pass.output.is_same(&runs.ast.output) {
            let [single_pass, ast] = runs.single_pass.output.difference(&runs.ast.output);
            return Behaviour { same: false, finished: true, of: Both { single_pass, ast } };
        }
        let of = runs.map(|run| match run.ending {
            _ if !run.in_time => format!("is still running after {} s", limit.as_secs_f64()),
            Ok(status) => format!("exits with status {status}"),
            Err(Stop::Fault(fault)) => format!("faults: {fault}"),
            Err(stop) => format!("stops: {stop}"),
        });
        Behaviour { same: both_finished && of.single_pass == of.ast, finished: both_finished, of }
    }
}
