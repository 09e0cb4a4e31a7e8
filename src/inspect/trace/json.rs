//! A trace as JSON, written a step at a time.

use std::io::{self, Write};

use serde::Serialize;

use super::{Definition, TraceView, depth, list};
use crate::control::Step;
use crate::inspect::TooLarge;
use crate::inspect::text::count;
use crate::source::Position;

/// Every step lists the whole stack, so deep nesting makes the document quadratic.
const MAX_ITEMS: usize = 3_000_000;

/// A step that stands alone, with its whole stack. The page's records hold only what changed.
#[derive(Serialize)]
struct StepRecord<'a> {
    function: &'a str,
    word: &'a str,
    #[serde(flatten)]
    at: Position,
    primitive: &'static str,
    action: &'static str,
    entry: EntryRecord<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    depth: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    list: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<usize>,
    stack: Vec<EntryRecord<'a>>,
}

#[derive(Serialize)]
struct EntryRecord<'a> {
    id: usize,
    kind: &'static str,
    word: &'a str,
    #[serde(flatten)]
    at: Position,
    block: Option<usize>,
    #[serde(flatten)]
    fields: Option<Fields<'a>>,
}

/// What `--fields` adds to an entry.
#[derive(Serialize)]
struct Fields<'a> {
    locals: Vec<&'a str>,
    stack_depth: Option<i32>,
}

impl TraceView<'_> {
    /// Refuses at once a trace whose JSON would be too large.
    pub fn check_json(&self, fields: bool) -> Result<(), TooLarge> {
        let mut items = 0;
        for entry in self.steps().flat_map(|step| self.trace.stack(step)) {
            items += if fields { 1 + self.trace.locals(entry).count() } else { 1 };
            if items > MAX_ITEMS {
                let most = count(MAX_ITEMS, "item");
                let message =
                    format!("the trace is too large for JSON: its stacks hold over {most}");
                let help = "pick one function with `--function`, or use the text format";
                return Err(TooLarge::new(message, help));
            }
        }
        Ok(())
    }

    /// `{"steps": [...]}`, a step to a line. `fields` adds each entry's locals and stack state.
    pub fn write_json(&self, out: &mut dyn Write, fields: bool) -> io::Result<()> {
        write!(out, "{{\"steps\": [")?;
        let mut separator = "";
        for definition in &self.definitions {
            for step in definition.steps {
                write!(out, "{separator}\n  ")?;
                separator = ",";
                serde_json::to_writer(&mut *out, &definition.step_record(step, fields))?;
            }
        }
        writeln!(out, "\n]}}")
    }
}

impl<'a> Definition<'a> {
    fn step_record(&self, step: &Step, fields: bool) -> StepRecord<'a> {
        let record = |id| self.entry_record(id, fields);
        let mut stack: Vec<EntryRecord> = self.trace.stack(step).map(record).collect();
        stack.reverse();
        StepRecord {
            function: self.name,
            word: &self.trace.names[step.word],
            at: self.sources.position(step.span),
            primitive: step.primitive,
            action: step.action.name(),
            entry: record(step.entry),
            depth: depth(step.action),
            list: list(step.action),
            target: self.target(step),
            stack,
        }
    }

    fn entry_record(&self, id: usize, fields: bool) -> EntryRecord<'a> {
        let entry = self.entry(id);
        let all_fields = || Fields {
            locals: self.trace.locals(id).collect(),
            stack_depth: self.stack_depth(id),
        };
        EntryRecord {
            id,
            kind: entry.kind.name(),
            word: &self.trace.names[entry.word],
            at: self.sources.position(entry.span),
            block: self.block_of(id),
            fields: if fields { Some(all_fields()) } else { None },
        }
    }
}
