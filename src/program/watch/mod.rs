//! `--trace` and `--profile`: a run that reports each statement.
//!
//! As with `--checked`, the reports are more IR: calls of an import, put in before the
//! optimiser sees the program. So a normal run knows nothing of them. `statements` says
//! which statement an instruction is part of, `probes` adds the calls, and `trace` and
//! `profile` print what the calls report.

mod probes;
mod profile;
mod statements;
mod trace;

use std::io::{self, Write};

use crate::ir::Import;
use crate::threaded::Machine;
pub use probes::Probes;
use trace::Tracer;

/// What a run reports.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Watch {
    /// Each statement as it runs, with the values that it sets.
    pub trace: bool,
    /// At the end, how often each line ran.
    pub profile: bool,
}

impl Watch {
    pub(crate) fn is_on(self) -> bool {
        self.trace || self.profile
    }
}

/// Serves the probes of one run.
pub struct Watcher<'a> {
    probes: &'a Probes,
    tracer: Tracer<'a>,
    /// How often each probe was reached.
    counts: Vec<u64>,
}

impl<'a> Watcher<'a> {
    pub fn new(probes: &'a Probes, log: &'a mut dyn Write) -> Self {
        Watcher {
            probes,
            tracer: Tracer::new(&probes.statements, log),
            counts: vec![0; probes.list.len()],
        }
    }

    /// Whether `import` is one that the probes call.
    pub fn serves(&self, import: Import) -> bool {
        self.probes.reports.contains(import)
    }

    /// Takes the report of the probe that `machine` is calling.
    pub fn serve(&mut self, machine: &mut Machine) -> io::Result<()> {
        let number = machine.int_argument(0) as usize;
        self.counts[number] += 1;
        if !self.probes.watch.trace {
            return Ok(());
        }
        self.tracer.report(&self.probes.list[number], machine)
    }

    /// Prints what is left, however the run ended.
    pub fn finish(self) -> io::Result<()> {
        let log = self.tracer.finish()?;
        if self.probes.watch.profile {
            profile::write(log, self.probes, &self.counts)?;
        }
        log.flush()
    }
}
