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
use std::sync::Arc;

use crate::ir::{Import, Module};
use crate::source::SourceFile;
use crate::sysy::derivation::Derivations;
use crate::threaded::Machine;
use probes::{Probe, Reports};
use statements::Statements;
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
    pub fn is_on(self) -> bool {
        self.trace || self.profile
    }
}

/// The calls that were added to one module.
pub struct Probes {
    watch: Watch,
    statements: Statements,
    reports: Reports,
    list: Vec<Probe>,
}

impl Probes {
    /// `derivations` are from the compilation that made `module`, which is not yet optimised.
    pub fn insert(
        module: &mut Module,
        file: &Arc<SourceFile>,
        derivations: &Derivations,
        watch: Watch,
    ) -> Probes {
        let reports = Reports::declare(module);
        let statements = Statements::new(derivations, file);
        let list = probes::insert(module, &statements, reports, watch.trace);
        Probes { watch, statements, reports, list }
    }
}

/// Serves the probes of one run.
pub struct Watcher<'a> {
    probes: &'a Probes,
    log: &'a mut dyn Write,
    tracer: Tracer,
    /// How often each probe was reached.
    counts: Vec<u64>,
}

impl<'a> Watcher<'a> {
    pub fn new(probes: &'a Probes, log: &'a mut dyn Write) -> Self {
        Watcher { probes, log, tracer: Tracer::default(), counts: vec![0; probes.list.len()] }
    }

    pub fn serves(&self, import: Import) -> bool {
        self.probes.reports.contains(import)
    }

    pub fn serve(&mut self, machine: &mut Machine) -> io::Result<()> {
        let number = machine.int_argument(0) as usize;
        self.counts[number] += 1;
        if !self.probes.watch.trace {
            return Ok(());
        }
        self.tracer.report(&self.probes.list[number], &self.probes.statements, machine, self.log)
    }

    /// Prints what is left, however the run ended.
    pub fn finish(mut self) -> io::Result<()> {
        self.tracer.end_line(self.log)?;
        if self.probes.watch.profile {
            profile::write(self.log, &self.probes.statements, &self.probes.list, &self.counts)?;
        }
        self.log.flush()
    }
}
