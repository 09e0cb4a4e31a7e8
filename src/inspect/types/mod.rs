//! Typing derivations as proof trees: for a terminal, for LaTeX, and as JSON.

mod contexts;
mod json;
mod latex;
mod pieces;
mod plain;
mod subject;

use cranelift_entity::SecondaryMap;

pub use json::Document;

use crate::source::SourceFile;
use crate::sysy::derivation::{Derivations, Judgment, JudgmentData, Rule};

/// The trees to show from one file.
pub struct Proofs<'a> {
    derivations: &'a Derivations,
    file: &'a SourceFile,
    roots: Vec<Judgment>,
}

impl<'a> Proofs<'a> {
    /// A tree for each top-level definition.
    pub fn new(derivations: &'a Derivations, file: &'a SourceFile) -> Self {
        Proofs { derivations, file, roots: derivations.roots.clone() }
    }

    pub fn is_empty(&self) -> bool {
        self.roots.is_empty()
    }

    /// The names of the functions that have a tree.
    pub fn functions(&self) -> impl Iterator<Item = &'a str> {
        self.roots.iter().filter_map(|&root| self.function_name(root))
    }

    pub fn keep_function(&mut self, name: &str) {
        let roots = self.roots.iter().filter(|&&root| self.function_name(root) == Some(name));
        self.roots = roots.copied().collect();
    }

    /// Keeps the trees that fail, if any does.
    pub fn keep_failures(&mut self) {
        let judgments = &self.derivations.judgments;
        if self.roots.iter().any(|&root| judgments[root].ty.is_none()) {
            self.roots.retain(|&root| judgments[root].ty.is_none());
        }
    }

    /// Keeps the outermost statements that start on `line`, or else the one that runs over it.
    pub fn keep_line(&mut self, line: u32) {
        let span = self.file.span_of(self.file.line_range(line));
        let mut waiting: Vec<Judgment> = self.roots.drain(..).rev().collect();
        let mut running_over = None;
        while let Some(judgment) = waiting.pop() {
            let JudgmentData { rule, subject, premises, .. } = self.data(judgment);
            if !rule.is_statement() || subject.end <= span.start || subject.start >= span.end {
                continue;
            }
            if subject.start >= span.start {
                self.roots.push(judgment);
            } else {
                // A line between the statements of a block has no tree.
                let is_block = matches!(rule, Rule::Seq | Rule::Fun);
                running_over = if is_block { None } else { Some(judgment) };
                waiting.extend(premises.iter().rev());
            }
        }
        if self.roots.is_empty() {
            self.roots.extend(running_over);
        }
    }

    fn data(&self, judgment: Judgment) -> &'a JudgmentData {
        &self.derivations.judgments[judgment]
    }

    fn function_name(&self, root: Judgment) -> Option<&'a str> {
        let data = self.data(root);
        if data.rule != Rule::Fun {
            return None;
        }
        Some(&self.derivations.assumptions[data.extends?].name)
    }

    /// The judgments of the trees, each after its premises. `premises` says which to follow.
    fn judgments<I>(&self, premises: impl Fn(Judgment) -> I) -> Vec<Judgment>
    where
        I: Iterator<Item = Judgment>,
    {
        let mut is_shown = SecondaryMap::new();
        for &root in &self.roots {
            is_shown[root] = true;
        }
        // A judgment is numbered after its premises, so one sweep backwards finds them all.
        for judgment in self.derivations.judgments.keys().rev() {
            if is_shown[judgment] {
                for premise in premises(judgment) {
                    is_shown[premise] = true;
                }
            }
        }
        self.derivations.judgments.keys().filter(|&judgment| is_shown[judgment]).collect()
    }
}
