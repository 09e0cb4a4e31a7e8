//! Turns a proposal into a smaller program, unless that is not worth a run of the compiler.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::edit::Edit;
use super::guard::Guard;
use super::passes::Proposal;
use super::printer::Printer;
use super::probe::{Focus, Point, Probed};
use super::sweep::{dead_code, sweep};
use crate::suite::reference::{Reference, Specimen};
use crate::suite::tree::{Id, Kind, Node, ids};

/// A program that the guard has let through.
pub struct Candidate {
    pub program: Node,
    pub specimen: Specimen,
    pub size: Size,
    /// Its dead code, once that is asked for.
    dead: OnceLock<FxHashSet<Id>>,
}

impl Candidate {
    pub fn new(program: Node, specimen: Specimen) -> Candidate {
        let size = Size::of(&program, specimen.source.len() + specimen.input.len());
        Candidate { program, specimen, size, dead: OnceLock::new() }
    }
}

/// Compared in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    pub statements: usize,
    /// Of all nodes. A number, even with a sign, weighs less than a name, and 0 the least.
    weight: usize,
    /// Of the text and the input.
    bytes: usize,
}

impl Size {
    fn of(program: &Node, bytes: usize) -> Size {
        let weight = |node: &Node| match node.kind {
            Kind::Literal if node.text == "0" => 0,
            Kind::Literal | Kind::Prefix => 1,
            _ => 3,
        };
        let weight = program.walk().map(weight).sum();
        Size { statements: statements(program).count(), weight, bytes }
    }
}

fn statements(program: &Node) -> impl Iterator<Item = &Node> {
    let is_item = |kind| matches!(kind, Kind::Function | Kind::Verbatim);
    program.walk().filter(move |node| node.kind.is_statement() || is_item(node.kind))
}

/// Makes candidates, and remembers those that were of no use.
pub struct Candidates<'a> {
    reference: &'a Reference,
    guard: Guard,
    printer: Printer,
    /// Whether the code that an edit leaves dead goes with it.
    sweeps: bool,
    /// The useless programs, by the hash of their text and input.
    rejected: FxHashSet<u64>,
    /// The useless proposals within a statement, each with the hash that the statement had. They
    /// are tried again only when it has changed.
    tried: FxHashMap<Proposal, u64>,
    /// Sets of statements without which the failure went away. The guess is that one of each set
    /// must stay. None while we do not guess.
    needed: Option<Vec<FxHashSet<Id>>>,
}

impl<'a> Candidates<'a> {
    pub fn new(reference: &'a Reference, guard: Guard, printer: Printer) -> Self {
        let (rejected, tried) = Default::default();
        Candidates { reference, guard, printer, sweeps: false, rejected, tried, needed: None }
    }

    /// From now on, skips what is unlikely to work. `sweeps` is whether dead code goes with an edit.
    pub fn start_guessing(&mut self, sweeps: bool) {
        (self.needed, self.sweeps) = (Some(Vec::new()), sweeps);
    }

    pub fn stop_guessing(&mut self) {
        (self.needed, self.sweeps) = (None, false);
    }

    /// The same program as a tree, and as the text that the tree gives.
    pub fn reread(&self, base: &Candidate, keeps_comments: bool) -> Option<Candidate> {
        let Specimen { input, took, .. } = &base.specimen;
        let mut program = self.reference.parse(&base.specimen.text())?;
        if !keeps_comments {
            let is_directive = |item: &Node| item.text.starts_with("#include");
            program.children.retain(|item| item.kind != Kind::Verbatim || is_directive(item));
        }
        let specimen = self.guard.admit(&program.to_string(), input, 4 * *took)?;
        Some(Candidate::new(program, specimen))
    }

    /// None if the proposal does not apply, is known or guessed to be useless, or gives no smaller,
    /// defined program.
    pub fn make(&mut self, base: &Candidate, proposal: &Proposal) -> Option<Candidate> {
        if let Some(&hash) = self.tried.get(proposal)
            && Some(hash) == hash_around(proposal, &base.program)
        {
            return None;
        }
        let mut input = base.specimen.input.clone();
        let program = match proposal {
            Proposal::Edit(edit) => self.edited(base, edit)?,
            &Proposal::Value(point, nth) => {
                let expression = base.program.find(point.expression?)?.id;
                self.edited(base, &Edit::Constant(expression, self.value(base, point, nth)?))?
            }
            Proposal::Input { length, cut, new } if *length == input.len() => {
                input.splice(cut.clone(), new.bytes());
                base.program.clone()
            }
            Proposal::Input { .. } => return None,
        };
        let text = program.to_string();
        let size = Size::of(&program, text.len() + input.len());
        let hash = hash_of(text.as_bytes(), &input);
        if size >= base.size || self.rejected.contains(&hash) {
            return None;
        }
        if proposal.only_removes() && self.lacks_what_is_needed(&base.program, &program) {
            return None;
        }
        let Some(specimen) = self.guard.admit(&text, &input, base.specimen.took) else {
            self.rejected.insert(hash);
            return None;
        };
        Some(Candidate::new(program, specimen))
    }

    /// Takes note that the compiler does not fail `useless`, which `proposal` made of `base`.
    pub fn learn_from(&mut self, proposal: Proposal, base: &Candidate, useless: &Candidate) {
        self.rejected.insert(hash_of(&useless.specimen.source, &useless.specimen.input));
        if let Some(needed) = &mut self.needed
            && proposal.only_removes()
            && let lost = &statement_ids(&base.program) - &statement_ids(&useless.program)
            && !lost.is_empty()
        {
            needed.push(lost);
        } else if let Some(hash) = hash_around(&proposal, &base.program) {
            self.tried.insert(proposal, hash);
        }
    }

    /// Whether an edit takes away the last statements of a set that was needed.
    fn lacks_what_is_needed(&self, before: &Node, after: &Node) -> bool {
        let Some(needed) = &self.needed else { return false };
        let (before, after) = (statement_ids(before), statement_ids(after));
        needed.iter().any(|set| !set.is_disjoint(&before) && set.is_disjoint(&after))
    }

    fn edited(&self, base: &Candidate, edit: &Edit) -> Option<Node> {
        let mut program = edit.apply(&base.program, self.printer)?;
        if self.sweeps || edit.needs_sweep() {
            // What was dead before is still here because the bug may need it.
            sweep(&mut program, base.dead.get_or_init(|| dead_code(&base.program)));
        }
        Some(program)
    }

    /// One of the different values that an expression has in our own run: the first, the last, and
    /// then the rest in order. One that is never evaluated may as well be 1.
    fn value(&self, base: &Candidate, point: Point, nth: usize) -> Option<String> {
        let probed = Probed::new(&base.program, self.printer, Focus::Value(point));
        let Specimen { input, took, .. } = &base.specimen;
        let run = self.reference.run_beside(*took, &probed.program.to_string(), input);
        let output = run.map(|run| run.output).unwrap_or_default();
        let mut values = Probed::values(&output);
        let first_and_last = [values.next().or(Some("1".into())), values.next_back()];
        let mut seen = FxHashSet::default();
        let values = first_and_last.into_iter().flatten().chain(values);
        values.filter(|value| seen.insert(value.clone())).nth(nth)
    }
}

fn statement_ids(program: &Node) -> FxHashSet<Id> {
    ids(statements(program).filter(|node| node.kind != Kind::Block))
}

fn hash_of(source: &[u8], input: &[u8]) -> u64 {
    FxBuildHasher.hash_one((source, input))
}

/// The hash of the whole expression in which a proposal changes a part. None for any other.
fn hash_around(proposal: &Proposal, program: &Node) -> Option<u64> {
    let id = match *proposal {
        Proposal::Value(point, _) => point.expression?,
        Proposal::Edit(Edit::Constant(id, _) | Edit::Hoist { whole: id, .. }) => id,
        _ => return None,
    };
    let path = program.ancestry(id);
    let outermost = path.iter().take_while(|node| !node.kind.is_statement()).last()?;
    Some(FxBuildHasher.hash_one(outermost.to_string()))
}
