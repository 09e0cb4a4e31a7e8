//! The search: tries edits in turn, and keeps each one after which the compiler still fails.
//!
//! It ends because every edit that is kept makes the program's `Size` smaller.
//!
//! What it saves is runs of the user's compiler. It first goes in haste, on two guesses: that the
//! bug needs no code that an edit leaves dead, and that what it needed once it still needs. Then
//! it goes over the small program again with no guesses.

use std::collections::VecDeque;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::candidate::{Candidate, Candidates};
use super::edit::Edit;
use super::guard::Guard;
use super::locate::first_wrong;
use super::oracle::{Failure, Judged, Oracle, Signature, names_in};
use super::passes::{self, Proposal};
use super::printer::Printer;
use crate::suite::attempt::{Broken, TimeLimits};
use crate::suite::process;
use crate::suite::reference::Specimen;
use crate::suite::tree::{Kind, Node};
use crate::suite::verdict::Verdict;

type Queue = VecDeque<Proposal>;

/// The state of one search.
struct Search<'a> {
    oracle: &'a Oracle,
    limits: TimeLimits,
    progress: &'a dyn Fn(&Specimen),
    /// How the original fails, and the names in it.
    signature: Signature,
    names: FxHashSet<String>,
    /// The compiler's runs before this search.
    earlier_runs: usize,

    candidates: Candidates<'a>,
    /// The smallest program that fails, and how it does.
    best: Candidate,
    judged: Judged,
}

/// The smallest failure that is found with these limits, or the best so far at an interrupt.
pub fn search(
    oracle: &Oracle,
    original: Failure,
    limits: TimeLimits,
    progress: &dyn Fn(&Specimen),
) -> Result<Failure, Broken> {
    // Until its tree is known to fail too, the program is a list of lines.
    let (text, reference) = (original.specimen.text(), &oracle.reference);
    let lines = text.split_terminator('\n').map(|line| Node::leaf(Kind::Verbatim, line));
    let lines = Node::of(Kind::Program, lines.collect());
    let guard = Guard::for_original(reference, &original.specimen);
    let printer =
        Printer::new(reference.parse(&text).as_ref().unwrap_or(&lines), reference.dialect());
    let mut search = Search {
        oracle,
        limits,
        progress,
        signature: original.signature(),
        names: names_in(&text),
        earlier_runs: oracle.runs(),
        candidates: Candidates::new(reference, guard, printer),
        best: Candidate::new(lines, original.specimen),
        judged: original.judged,
    };
    match search.run() {
        Ok(()) | Err(Broken::Interrupted) => {
            Ok(Failure { specimen: search.best.specimen, judged: search.judged })
        }
        Err(broken) => Err(broken),
    }
}

impl Search<'_> {
    fn run(&mut self) -> Result<(), Broken> {
        // The failure may need the layout of the file, which a tree does not keep.
        while !self.adopt_tree()? {
            let has_fewer_lines = self.pass(passes::statements(&self.best.program))?;
            if !self.shrink_input()? && !has_fewer_lines {
                return Ok(());
            }
        }
        self.candidates.start_guessing(self.is_running());
        self.go_to_first_wrong_value()?;
        self.try_edit(Edit::Unparenthesise)?;
        while self.round(true)? {}
        self.candidates.stop_guessing();
        while self.round(false)? {}
        // Smaller numbers seldom let anything else go, so they come last.
        self.pass(passes::spelling(&self.best.program))?;
        // Names get short even in a program that is good enough, which `pass` would leave alone.
        self.try_side_by_side(&mut Queue::from([Proposal::Edit(Edit::Rename)]), 1).map(drop)
    }

    /// Tries each kind of edit on the whole program. Returns whether that made it smaller.
    fn round(&mut self, is_hasty: bool) -> Result<bool, Broken> {
        let before = self.best.size;
        self.try_edit(Edit::Sweep)?;
        let has_shrunk = self.pass(passes::statements(&self.best.program))?;
        if is_hasty && has_shrunk {
            self.go_to_first_wrong_value()?;
        } else if !is_hasty && self.signature.verdict == Verdict::WrongOutput {
            self.pass(passes::prints(&self.best.program))?;
        }
        self.try_edit(Edit::Sweep)?;
        self.pass(passes::structure(&self.best.program))?;
        let values = if is_hasty { 2 } else { 4 };
        let values = if self.is_running() { values } else { 0 };
        self.pass(passes::expressions(&self.best.program, values))?;
        self.shrink_input()?;
        Ok(self.best.size < before)
    }

    /// Values and dead code mean nothing to a failure that comes before the program runs.
    fn is_running(&self) -> bool {
        self.judged.attempt.run_time.is_some()
    }

    /// Tries the wrong operation alone, or else the program with only the wrong value printed.
    fn go_to_first_wrong_value(&mut self) -> Result<(), Broken> {
        let Candidate { program, specimen, .. } = &self.best;
        if self.signature.verdict != Verdict::WrongOutput || self.is_good_enough() {
            return Ok(());
        }
        let Some(wrong) = first_wrong(self.oracle, program, specimen)? else { return Ok(()) };
        let Some(operation) = wrong.point.expression.and_then(|id| program.find(id)) else {
            return Ok(());
        };
        let value_of = |operand: &Node| wrong.values.get(&operand.bare().id).cloned();
        let operands = operation.children.iter().map(value_of).collect();
        if !self.try_edit(Edit::Isolate(operation.id, operands))? {
            self.try_edit(Edit::PrintOnly(wrong.point))?;
        }
        Ok(())
    }

    /// Whether the program is so short, and has cost so much, that more is not worth the wait.
    fn is_good_enough(&self) -> bool {
        const SHORT: usize = 25;
        const MANY_RUNS: usize = 280;
        let runs = self.oracle.runs() - self.earlier_runs;
        self.best.specimen.lines() <= SHORT && runs >= MANY_RUNS
    }

    /// Goes on from the tree of the best program, if that fails too when it is written out.
    fn adopt_tree(&mut self) -> Result<bool, Broken> {
        for keeps_comments in [false, true] {
            if let Some(candidate) = self.candidates.reread(&self.best, keeps_comments)
                && self.try_alone(candidate)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn shrink_input(&mut self) -> Result<bool, Broken> {
        let before = self.best.size;
        while self.pass(passes::input(&self.best.specimen.input))? {}
        Ok(self.best.size < before)
    }

    fn try_edit(&mut self, edit: Edit) -> Result<bool, Broken> {
        self.pass(vec![Proposal::Edit(edit)])
    }

    /// Tries proposals, and those that they lead to. Returns whether one was kept.
    ///
    /// While they are kept, ever more go into one candidate. While they are not, ever more
    /// candidates are tried at once.
    fn pass(&mut self, proposals: Vec<Proposal>) -> Result<bool, Broken> {
        const LONG_STREAK: usize = 3;
        const MAX_AT_ONCE: usize = 16;
        let most_at_once = rayon::current_num_threads().min(MAX_AT_ONCE);
        let (mut queue, before) = (Queue::from(proposals), self.best.size);
        let (mut streak, mut width) = (0, 1);
        while !queue.is_empty() && !self.is_good_enough() {
            if streak >= LONG_STREAK {
                streak = if self.try_together(&mut queue, streak)? { 2 * streak } else { 0 };
            } else if self.try_side_by_side(&mut queue, width)? {
                (streak, width) = (streak + 1, 1);
            } else {
                (streak, width) = (0, most_at_once.min(width + 1));
            }
        }
        Ok(self.best.size < before)
    }

    /// Makes one candidate of up to `count` proposals, and returns whether it was kept. If it was
    /// not, they all stay in the queue.
    fn try_together(&mut self, queue: &mut Queue, count: usize) -> Result<bool, Broken> {
        let (mut rest, mut last) = (queue.clone(), None);
        for _ in 0..count {
            let base = last.as_ref().unwrap_or(&self.best);
            let next = next_candidate(&mut self.candidates, base, &mut rest)?;
            let Some((proposal, candidate)) = next else { break };
            // One that takes a quarter of the program is likely to take the bug, so it goes alone.
            if 4 * candidate.size.statements <= 3 * base.size.statements {
                rest.push_front(proposal);
                break;
            }
            follow_up(&proposal, &candidate.program, &mut rest);
            last = Some(candidate);
        }
        let Some(candidate) = last else { return Ok(false) };
        let is_kept = self.try_alone(candidate)?;
        if is_kept {
            *queue = rest;
        }
        Ok(is_kept)
    }

    fn try_alone(&mut self, candidate: Candidate) -> Result<bool, Broken> {
        let judged = self.oracle.judge(&candidate.specimen, self.limits)?;
        let still_fails = self.is_the_failure(&judged);
        if still_fails {
            self.keep(candidate, judged);
        }
        Ok(still_fails)
    }

    /// Tries the next `width` proposals that apply, each by itself and all in parallel. Only the
    /// first that works is kept. Any other that does is tried again, on top of that.
    fn try_side_by_side(&mut self, queue: &mut Queue, width: usize) -> Result<bool, Broken> {
        let mut batch = Vec::new();
        while batch.len() < width
            && let Some(next) = next_candidate(&mut self.candidates, &self.best, queue)?
        {
            batch.push(next);
        }
        let (oracle, limits) = (self.oracle, self.limits);
        let verdicts = batch.par_iter().map(|(_, it)| oracle.judge(&it.specimen, limits));
        let verdicts: Vec<_> = verdicts.collect::<Result<_, _>>()?;
        let mut winner = None;
        // From the last to the first, since each goes to the front of the queue.
        for ((proposal, candidate), judged) in batch.into_iter().zip(verdicts).rev() {
            if !self.is_the_failure(&judged) {
                follow_up(&proposal, &self.best.program, queue);
                self.candidates.learn_from(proposal, &self.best, &candidate);
            } else if let Some((later, ..)) = winner.replace((proposal, candidate, judged)) {
                queue.push_front(later);
            }
        }
        let Some((proposal, candidate, judged)) = winner else { return Ok(false) };
        // A removal spares what is still needed, and there may be more to do inside that.
        follow_up(&proposal, &candidate.program, queue);
        self.keep(candidate, judged);
        Ok(true)
    }

    fn is_the_failure(&self, judged: &Judged) -> bool {
        Signature::of(judged, &self.names) == self.signature
    }

    fn keep(&mut self, candidate: Candidate, judged: Judged) {
        (self.progress)(&candidate.specimen);
        (self.best, self.judged) = (candidate, judged);
    }
}

/// Takes proposals from the queue until one makes a candidate of `base`.
fn next_candidate(
    candidates: &mut Candidates,
    base: &Candidate,
    queue: &mut Queue,
) -> Result<Option<(Proposal, Candidate)>, Broken> {
    while let Some(proposal) = queue.pop_front() {
        if process::all_are_ended() {
            return Err(Broken::Interrupted);
        }
        match candidates.make(base, &proposal) {
            Some(candidate) => return Ok(Some((proposal, candidate))),
            None => follow_up(&proposal, &base.program, queue),
        }
    }
    Ok(None)
}

/// Puts the smaller proposals that one leads to at the front of the queue.
fn follow_up(proposal: &Proposal, program: &Node, queue: &mut Queue) {
    for next in passes::parts_of(proposal, program).into_iter().rev() {
        queue.push_front(next);
    }
}
