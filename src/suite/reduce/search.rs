//! The search: tries edits in turn, and keeps each one after which the compiler still fails.
//!
//! It ends because every edit that is kept makes the program's [`Size`] smaller.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::time::Duration;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::edit::Edit;
use super::guard::Guard;
use super::oracle::{Oracle, Patience, Signature, Specimen, names_in};
use super::passes::{self, Step};
use super::printer::Printer;
use super::probe::{Divergence, Focus, Probed, Site};
use super::sweep::sweep;
use super::{Failure, first_wrong, printer_for};
use crate::program::Checking;
use crate::suite::attempt::Broken;
use crate::suite::process;
use crate::suite::tree::{self, Id, Kind, Node};
use crate::suite::verdict::Verdict;

pub struct Search<'a> {
    oracle: &'a Oracle<'a>,
    guard: Guard,
    patience: Patience,
    progress: &'a dyn Fn(&Specimen),
    /// How the original fails, and the names in it.
    signature: Signature,
    names: FxHashSet<String>,
    printer: Printer,
    /// How long our own run of the original took. No candidate may take much longer.
    took: Duration,

    runs: usize,
    best: Failure,
    program: Node,
    size: Size,
    /// Whether dead code goes with every edit, which saves runs unless the bug needs some.
    sweeps: bool,
    /// The programs that are known not to do, by the hash of their text and input.
    rejected: FxHashSet<u64>,
    /// The steps within a statement that did not do, each with the hash that the statement had.
    /// They are tried again only when it has changed.
    tried: FxHashMap<Step, u64>,
}

/// Compared in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Size {
    statements: usize,
    /// Of all nodes. A number, even with a sign, weighs less than a name.
    weight: usize,
    bytes: usize,
}

impl Size {
    fn of(program: &Node, text: &str, input: &[u8]) -> Size {
        let is_statement = |node: &&Node| {
            node.kind.is_statement() || matches!(node.kind, Kind::Function | Kind::Verbatim)
        };
        let weight =
            |node: &Node| if matches!(node.kind, Kind::Literal | Kind::Prefix) { 1 } else { 3 };
        let statements = program.walk().filter(is_statement).count();
        Size {
            statements,
            weight: program.walk().map(weight).sum(),
            bytes: text.len() + input.len(),
        }
    }
}

/// A smaller program that the guard has let through.
struct Candidate {
    program: Node,
    specimen: Specimen,
    size: Size,
}

impl<'a> Search<'a> {
    pub fn new(
        oracle: &'a Oracle,
        guard: Guard,
        original: Failure,
        patience: Patience,
        progress: &'a dyn Fn(&Specimen),
    ) -> Self {
        // Until its tree is known to fail too, the program is a list of lines.
        let text = original.text();
        let lines = text.split_terminator('\n').map(|line| Node::leaf(Kind::Verbatim, line));
        let program = Node::of(Kind::Program, lines.collect());
        Search {
            oracle,
            guard,
            patience,
            progress,
            signature: original.signature(),
            names: names_in(&text),
            printer: printer_for(oracle, tree::parse(&text).as_ref().unwrap_or(&program)),
            size: Size::of(&program, &text, &original.specimen.input),
            took: original.specimen.behaviour.took,
            runs: 0,
            best: original,
            program,
            sweeps: false,
            rejected: FxHashSet::default(),
            tried: FxHashMap::default(),
        }
    }

    pub fn into_best(self) -> Failure {
        self.best
    }

    pub fn run(&mut self) -> Result<(), Broken> {
        // The failure may need a comment or a line break, which a tree does not keep.
        while !self.adopt_tree()? {
            let before = self.size;
            self.pass(passes::statements(&self.program))?;
            self.shrink_input()?;
            if self.size == before {
                return Ok(());
            }
        }
        let is_running = self.best.judged.attempt.run_time.is_some();
        let is_of_output = self.signature.verdict == Verdict::WrongOutput;
        if is_of_output
            && let Some(Divergence { site, values }) =
                first_wrong(self.oracle, &self.program, &self.best)?
            && let Some(operation) = site.expression.and_then(|id| self.program.find(id))
        {
            let operands =
                operation.children.iter().map(|operand| values.get(&operand.bare().id).cloned());
            let isolate = Edit::Isolate(operation.id, operands.collect());
            if !self.attempt(isolate)? {
                self.attempt(Edit::PrintOnly(site))?;
            }
        }
        self.attempt(Edit::Unparenthesise)?;
        self.attempt(Edit::Sweep)?;
        self.sweeps = is_running && self.is_swept();
        loop {
            let before = self.size;
            self.pass(passes::statements(&self.program))?;
            if is_of_output {
                self.pass(passes::prints(&self.program))?;
            }
            self.pass(passes::structure(&self.program))?;
            self.pass(passes::expressions(&self.program, is_running))?;
            self.shrink_input()?;
            self.attempt(Edit::Sweep)?;
            // A sweep may have hidden that an edit would do.
            let swept = std::mem::take(&mut self.sweeps);
            if self.size == before && !swept {
                // Smaller numbers seldom let anything else go, so they come last.
                self.pass(passes::spelling(&self.program))?;
                break;
            }
        }
        self.attempt(Edit::Rename).map(drop)
    }

    /// Whether the program is so short, and has cost so much, that more is not worth the wait.
    fn is_good_enough(&self) -> bool {
        const SHORT: usize = 15;
        const MANY_RUNS: usize = 250;
        self.best.specimen.lines() <= SHORT && self.runs >= MANY_RUNS
    }

    fn is_swept(&self) -> bool {
        let mut swept = self.program.clone();
        sweep(&mut swept);
        swept.size() == self.program.size()
    }

    /// Goes on from the tree of the best program, if that fails too when it is written out.
    fn adopt_tree(&mut self) -> Result<bool, Broken> {
        let Some(program) = tree::parse(&self.best.text()) else { return Ok(false) };
        let (text, Specimen { input, behaviour, .. }) = (program.to_string(), &self.best.specimen);
        let Some(specimen) = self.guard.admit(&text, input, 4 * behaviour.took) else {
            return Ok(false);
        };
        let judged = self.oracle.judge(&specimen, self.patience)?;
        if Signature::of(&judged, &self.names) != self.signature {
            return Ok(false);
        }
        (self.size, self.program) = (Size::of(&program, &text, input), program);
        self.best = Failure { specimen, judged };
        Ok(true)
    }

    fn shrink_input(&mut self) -> Result<(), Broken> {
        while self.pass(passes::input(&self.best.specimen.input))? {}
        Ok(())
    }

    fn attempt(&mut self, edit: Edit) -> Result<bool, Broken> {
        self.pass(vec![Step::Edit(edit)])
    }

    /// Tries steps, and those that their failures lead to. Returns whether one was kept.
    ///
    /// Several candidates are tried at once, but only one of them can be kept. The run of any
    /// other that would have done is lost, so the batches grow only while nothing succeeds.
    fn pass(&mut self, steps: Vec<Step>) -> Result<bool, Broken> {
        let (mut queue, mut width, before) = (VecDeque::from(steps), 1, self.size);
        while !queue.is_empty() && (!self.is_good_enough() || queue[0] == Step::Edit(Edit::Rename))
        {
            let mut batch = Vec::new();
            while batch.len() < width
                && let Some(step) = queue.pop_front()
            {
                if process::all_are_ended() {
                    return Err(Broken::Interrupted);
                }
                match self.candidate(&step) {
                    Some(candidate) => batch.push((step, candidate)),
                    None => self.follow_up(&step, &mut queue),
                }
            }
            let (oracle, patience) = (self.oracle, self.patience);
            let verdicts =
                batch.par_iter().map(|(_, candidate)| oracle.judge(&candidate.specimen, patience));
            let verdicts: Vec<_> = verdicts.collect::<Result<_, _>>()?;
            self.runs += batch.len();
            let mut winner: Option<(Step, Candidate, _)> = None;
            for ((step, candidate), judged) in batch.into_iter().zip(verdicts).rev() {
                if Signature::of(&judged, &self.names) != self.signature {
                    let Specimen { source, input, .. } = &candidate.specimen;
                    self.rejected.insert(FxBuildHasher.hash_one((source, input)));
                    self.follow_up(&step, &mut queue);
                    self.tried.extend(self.context(&step).map(|context| (step, context)));
                } else if let Some((later, ..)) = winner.replace((step, candidate, judged)) {
                    queue.push_front(later);
                }
            }
            width = if winner.is_some() { 1 } else { rayon::current_num_threads().min(width + 1) };
            if let Some((step, Candidate { program, specimen, size }, judged)) = winner {
                (self.progress)(&specimen);
                (self.program, self.size, self.best) =
                    (program, size, Failure { specimen, judged });
                // A removal spares what is still needed, and there may be more to do inside that.
                self.follow_up(&step, &mut queue);
            }
        }
        Ok(self.size < before)
    }

    fn follow_up(&self, step: &Step, queue: &mut VecDeque<Step>) {
        for next in passes::after_failure(step, &self.program).into_iter().rev() {
            queue.push_front(next);
        }
    }

    /// The hash of the statement around a step's expression. None for any other step.
    fn context(&self, step: &Step) -> Option<u64> {
        let id: Id = match *step {
            Step::FirstValue(site) | Step::LastValue(site) => site.expression?,
            Step::Edit(Edit::Constant(id, _) | Edit::Hoist { whole: id, .. }) => id,
            _ => return None,
        };
        let path = self.program.ancestry(id);
        let outermost = path.iter().take_while(|node| !node.kind.is_statement()).last()?;
        Some(FxBuildHasher.hash_one(outermost.to_string()))
    }

    /// None if the step does not apply, is known not to do, or gives no smaller, defined program.
    fn candidate(&mut self, step: &Step) -> Option<Candidate> {
        if self.tried.get(step).is_some_and(|&context| Some(context) == self.context(step)) {
            return None;
        }
        let mut input = self.best.specimen.input.clone();
        let edited = |edit: &Edit| {
            let mut program = edit.apply(&self.program, self.printer)?;
            if self.sweeps || edit.needs_sweep() {
                sweep(&mut program);
            }
            Some(program)
        };
        let program = match step {
            Step::Edit(edit) => edited(edit)?,
            Step::FirstValue(site) | Step::LastValue(site) => {
                self.program.find(site.expression?)?;
                let value = self.value(*site, matches!(step, Step::FirstValue(_)));
                edited(&Edit::Constant(site.expression?, value.unwrap_or("1".into())))?
            }
            Step::Input { length, cut, new } if *length == input.len() => {
                input.splice(cut.clone(), new.bytes());
                self.program.clone()
            }
            Step::Input { .. } => return None,
        };
        let text = program.to_string();
        let size = Size::of(&program, &text, &input);
        let hash = FxBuildHasher.hash_one((text.as_bytes().to_vec(), &input));
        if size >= self.size || self.rejected.contains(&hash) {
            return None;
        }
        let Some(specimen) =
            self.guard.admit(&text, &input, self.took.min(self.best.specimen.behaviour.took))
        else {
            self.rejected.insert(hash);
            return None;
        };
        Some(Candidate { program, specimen, size })
    }

    /// The first or the last value that an expression has in our own run.
    fn value(&self, site: Site, first: bool) -> Option<String> {
        let probed = Probed::new(&self.program, self.printer, Focus::Value(site));
        let Specimen { input, behaviour, .. } = &self.best.specimen;
        let plain = self.oracle.reference.with(|options| options.checking = Checking::Usual);
        let output = plain.run_beside(behaviour.took, &probed.program.to_string(), input)?.output;
        let mut values = Probed::values(&output);
        if first { values.next() } else { values.next_back() }
    }
}
