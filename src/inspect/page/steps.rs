//! One definition's trace, with each stack as a change from the one before.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;

use super::{Extent, Page};
use crate::control::{Action, Address, Kind, Step};
use crate::inspect::text::clip;
use crate::inspect::trace::{Definition, depth, list};
use crate::source::{Position, SourceFile};

/// An entry lists only its newest locals.
const MAX_LOCALS: usize = 12;
const MAX_DEFINITION_LINES: usize = 30;

/// The steps of one definition, and the entries that they name by number.
#[derive(Default, Serialize)]
pub struct Steps<'a> {
    entries: Vec<EntryRecord<'a>>,
    steps: Vec<StepRecord<'a>>,
}

#[derive(Serialize)]
struct EntryRecord<'a> {
    kind: &'static str,
    word: &'a str,
    #[serde(flatten)]
    at: Position,
    block: Option<usize>,
    /// Which target of the block's terminator an orig's hole is.
    arm: Option<u8>,
    locals: Vec<&'a str>,
    depth: Option<i32>,
}

#[derive(Serialize)]
struct StepRecord<'a> {
    #[serde(flatten)]
    extent: Extent,
    word: &'a str,
    primitive: &'static str,
    action: &'static str,
    entry: usize,
    depth: Option<u32>,
    list: Option<&'static str>,
    target: Option<usize>,
    /// The stack is this many entries of the one before, and then those of `push`.
    keep: usize,
    push: Vec<usize>,
    /// How much of the IR existed.
    values: u32,
    blocks: u32,
    open: bool,
}

pub fn record<'a>(page: &Page, definition: &Definition<'a>) -> Steps<'a> {
    let trace = definition.trace;
    // The page numbers the entries of each definition from 0, its defstart.
    let first = definition.steps[0].entry;
    let pushes = definition.steps.iter().filter(|step| step.action == Action::Push);
    let entries = pushes.map(|step| {
        let entry = definition.entry(step.entry);
        EntryRecord {
            kind: entry.kind.name(),
            word: &trace.names[entry.word],
            at: page.position(entry.span),
            block: definition.block_of(step.entry),
            arm: match entry.address {
                Address::Hole(hole) => Some(hole.arm as u8),
                _ => None,
            },
            locals: trace.locals(step.entry).take(MAX_LOCALS).collect(),
            depth: definition.stack_depth(step.entry),
        }
    });

    let mut before: Vec<usize> = Vec::new();
    let steps = definition.steps.iter().map(|step| {
        let mut stack: Vec<usize> = trace.stack(step).map(|entry| entry - first).collect();
        stack.reverse();
        let keep = before.iter().zip(&stack).take_while(|(old, new)| old == new).count();
        before = stack;
        StepRecord {
            extent: page.extent(step.span),
            word: &trace.names[step.word],
            primitive: step.primitive,
            action: step.action.name(),
            entry: step.entry - first,
            depth: depth(step.action),
            list: list(step.action),
            target: definition.target(step),
            keep,
            push: before[keep..].to_vec(),
            values: step.extent.values,
            blocks: step.extent.blocks,
            // SysY adds the `return` at a function's end just after the function's last step.
            open: step.extent.open && !definition.is_ended_by(step),
        }
    });
    Steps { entries: entries.collect(), steps: steps.collect() }
}

/// Finds the definitions of SysY's statement words in the Forth files that were loaded:
/// the last line that starts `: NAME`, and the indented lines after it.
pub fn statement_words<'a>(page: &Page<'a>) -> Vec<(&'a str, String)> {
    let mut words = BTreeSet::new();
    for definition in &page.trace.definitions {
        let is_statement = |step: &&Step| definition.entry(step.entry).kind != Kind::Defstart;
        words.extend(
            definition
                .steps
                .iter()
                .filter(is_statement)
                .map(|step| &definition.trace.names[step.word]),
        );
    }
    let is_forth_of_sysy =
        |file: &&Arc<SourceFile>| !page.traced.is_forth() && file.span() != page.file.span();
    // The user's words files are read first, but loaded last.
    let mut files: Vec<_> = page.traced.sources.files().iter().filter(is_forth_of_sysy).collect();
    files.sort_by_key(|file| file.span() < page.file.span());
    let lines: Vec<&str> = files.iter().flat_map(|file| file.text().lines()).collect();
    let source = |word: &'a str| {
        let start =
            lines.iter().rposition(|line| line.split_whitespace().take(2).eq([":", word]))?;
        let rest = lines[start + 1..].iter().take_while(|line| line.starts_with([' ', '\t']));
        let shown = [&lines[start]].into_iter().chain(rest).take(MAX_DEFINITION_LINES);
        // Comments are lined up far to the right, which the page has no room for.
        let squeeze = |line: &&str| {
            let parts = line.trim().split("  ").map(str::trim).filter(|part| !part.is_empty());
            let indent = &line[..line.len() - line.trim_start().len()];
            clip(&format!("{indent}{}", parts.collect::<Vec<_>>().join("  ")), 120)
        };
        Some((word, shown.map(squeeze).collect::<Vec<_>>().join("\n")))
    };
    words.into_iter().filter_map(source).collect()
}
