//! One definition's trace, with each stack as a change from the one before.

use serde::Serialize;

use super::Page;
use crate::control::{Action, Address};
use crate::inspect::trace::{Chapter, depth, list};
use crate::source::{Position, Span};

/// An entry lists only its newest locals.
const MOST_LOCALS: usize = 12;

#[derive(Serialize)]
pub struct Steps<'a> {
    entries: Vec<Entry<'a>>,
    steps: Vec<Step<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    kind: &'static str,
    word: &'a str,
    line: u32,
    block: Option<usize>,
    /// Which target of the block's terminator an orig's hole is.
    arm: Option<u8>,
    locals: Vec<&'a str>,
    depth: Option<i32>,
}

#[derive(Serialize)]
struct Step<'a> {
    start: Position,
    end: Position,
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

pub fn record<'a>(page: &Page<'a>, chapter: &Chapter<'a>) -> Steps<'a> {
    let (view, trace) = (&page.trace, page.trace.trace);
    let first = chapter.steps[0].entry;
    let pushes = chapter.steps.iter().filter(|step| step.action == Action::Push);
    let entries = pushes.map(|step| {
        let entry = view.entry(step.entry);
        Entry {
            kind: entry.kind.name(),
            word: &trace.names[entry.word],
            line: page.line(entry.span),
            block: view.block_of(chapter, step.entry),
            arm: match entry.address {
                Address::Hole(hole) => Some(hole.arm as u8),
                _ => None,
            },
            locals: trace.locals(step.entry).take(MOST_LOCALS).collect(),
            depth: entry.depth.and_then(|depth| depth.known()),
        }
    });

    let mut before: Vec<usize> = Vec::new();
    let steps = chapter.steps.iter().map(|step| {
        let mut stack: Vec<usize> = trace.stack(step).map(|entry| entry - first).collect();
        stack.reverse();
        let keep = before.iter().zip(&stack).take_while(|(old, new)| old == new).count();
        before = stack;
        let span = if page.file.contains(step.span) { step.span } else { Span::NONE };
        Step {
            start: view.locator.position(span),
            end: view.locator.position(Span { start: span.end, ..span }),
            word: &trace.names[step.word],
            primitive: step.primitive,
            action: step.action.name(),
            entry: step.entry - first,
            depth: depth(step.action),
            list: list(step.action),
            target: chapter.target(step),
            keep,
            push: before[keep..].to_vec(),
            values: step.extent.values,
            blocks: step.extent.blocks,
            open: step.extent.open,
        }
    });
    Steps { entries: entries.collect(), steps: steps.collect() }
}
