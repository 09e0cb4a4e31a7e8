//! A trace as a table that fits a terminal.

use std::io::{self, Write};

use super::{Definition, TraceView, list};
use crate::control::{Action, Address, Kind, Step};
use crate::inspect::Terminal;
use crate::inspect::text::{self, Tone, clip, width};

const HEADS: [&str; 5] = ["at", "word", "runs", "action", "stack, top on the right"];
/// A deeper stack loses its bottom entries, and says how many.
const MAX_STACK_LINES: usize = 2;
const MAX_FIELD_ROWS: usize = 8;
const NARROWEST_STACK: usize = 30;
const WORD_COLUMNS: usize = 12;

impl TraceView<'_> {
    /// A table for each definition. `fields` adds each entry's four fields under every step.
    pub fn write(&self, out: &mut dyn Write, fields: bool, terminal: Terminal) -> io::Result<()> {
        for (index, definition) in self.definitions.iter().enumerate() {
            if index > 0 {
                writeln!(out)?;
            }
            definition.write(out, fields, terminal)?;
        }
        Ok(())
    }
}

impl Definition<'_> {
    fn write(&self, out: &mut dyn Write, fields: bool, terminal: Terminal) -> io::Result<()> {
        let file = self.sources.file(self.steps[0].span).map_or("", |file| file.name());
        let name = terminal.paint(Tone::Strong, &clip(self.name, terminal.width / 2));
        let file = clip(file, terminal.width.saturating_sub(width(&name) + 3));
        writeln!(out, "{name} ({file})")?;

        let cells = |step| self.cells(step, terminal);
        let mut widths = [0, 1, 2, 3].map(|column| HEADS[column].len());
        for row in self.steps.iter().map(cells) {
            for (most, cell) in widths.iter_mut().zip(row) {
                *most = width(&cell).max(*most);
            }
        }
        let room = text::room_after(&widths, terminal);
        // In a narrow terminal the stack goes under its step.
        let is_beside = !fields && room >= NARROWEST_STACK;
        let heads = HEADS.map(|head| vec![terminal.paint(Tone::Faint, head)]);
        text::row(out, &widths, &heads[..if is_beside { 5 } else { 4 }])?;
        for step in self.steps {
            let mut row = cells(step).map(|cell| vec![cell]).to_vec();
            if is_beside {
                row.push(self.stack(step, room, terminal));
            }
            text::row(out, &widths, &row)?;
            if fields {
                self.write_fields(out, step, terminal)?;
            } else if !is_beside {
                let stack = self.stack(step, terminal.width - widths[0] - 4, terminal);
                text::row(out, &[widths[0] + 2], &[Vec::new(), stack])?;
            }
        }
        Ok(())
    }

    /// The first four columns of a step's row.
    fn cells(&self, step: &Step, terminal: Terminal) -> [String; 4] {
        let at = self.sources.position(step.span);
        let address = self.block_of(step.entry);
        let (tone, action) = match (step.action, address, self.target(step)) {
            (Action::Push, ..) => (None, format!("push {}", self.address(step.entry))),
            (Action::Pick(depth), ..) => (None, format!("pick {depth}")),
            (Action::Roll(depth), ..) => (None, format!("roll {depth}")),
            (Action::Park(_), ..) => {
                (Some(Tone::Yellow), format!("park in {}", list(step.action).unwrap_or_default()))
            }
            (Action::Resolve(_), Some(hole), Some(target)) => {
                (Some(Tone::Green), format!("resolve b{hole} → b{target}"))
            }
            (Action::Resolve(_), ..) => (Some(Tone::Green), "resolve nothing".to_owned()),
            (Action::BranchBack(_), _, Some(target)) => {
                (Some(Tone::Blue), format!("branch to b{target}"))
            }
            (action, ..) => (None, action.name().to_owned()),
        };
        let action = action.trim_end();
        [
            terminal.paint(Tone::Faint, &format!("{}:{}", at.line, at.column)),
            clip(&self.trace.names[step.word], WORD_COLUMNS),
            step.primitive.to_owned(),
            tone.map_or(action.to_owned(), |tone| terminal.paint(tone, action)),
        ]
    }

    /// `hole in b1` or `target b1`; empty for an entry with no address.
    fn address(&self, entry: usize) -> String {
        match self.entry(entry).address {
            Address::None => String::new(),
            Address::Hole(hole) => format!("hole in b{}", self.number(hole.block)),
            Address::Block(block) => format!("target b{}", self.number(block)),
        }
    }

    /// As many of the top entries as fit in the lines allowed.
    fn stack(&self, step: &Step, columns: usize, terminal: Terminal) -> Vec<String> {
        let height = self.trace.height(step);
        if height == 0 {
            return vec![terminal.paint(Tone::Faint, "empty")];
        }
        let most = columns * MAX_STACK_LINES / "orig(if:1) ".len() + 1;
        let top: Vec<usize> = self.trace.stack(step).take(most).collect();
        let mut top_down: Vec<String> =
            top.iter().map(|&it| self.short_entry(it, &top, terminal)).collect();
        loop {
            let hidden = height - top_down.len();
            let mut entries = top_down.clone();
            if hidden > 0 {
                entries.push(terminal.paint(Tone::Faint, &format!("[{hidden} more]")));
            }
            entries.reverse();
            let mut lines = text::wrap(entries, " ", columns.saturating_sub(2));
            if lines.len() <= MAX_STACK_LINES || top_down.len() == 1 {
                for line in &mut lines[1..] {
                    line.insert_str(0, "  ");
                }
                return lines;
            }
            top_down.pop();
        }
    }

    /// `orig(if:4)`: the kind, and the word and line that pushed it. An entry that would
    /// read like one of its `neighbours` also names its block.
    fn short_entry(&self, index: usize, neighbours: &[usize], terminal: Terminal) -> String {
        let looks = |index: usize| {
            let entry = self.entry(index);
            (entry.kind, entry.word, self.line(index))
        };
        let (kind, word, line) = looks(index);
        let is_alike = |&other: &usize| {
            other != index && self.entry(other).word == word && looks(other) == looks(index)
        };
        let block = match self.block_of(index) {
            Some(block) if neighbours.iter().any(is_alike) => format!(",b{block}"),
            _ => String::new(),
        };
        let origin = format!("({}:{line}{block})", clip(&self.trace.names[word], WORD_COLUMNS));
        let text = match kind {
            Kind::Defstart => kind.name().to_owned(),
            Kind::Scopestart => format!("scope{origin}"),
            Kind::LiveOrig => format!("orig{origin}"),
            _ => format!("{kind}{origin}"),
        };
        terminal.paint(tone(kind), &text)
    }

    /// The line on which an entry was pushed.
    fn line(&self, index: usize) -> u32 {
        self.sources.line(self.entry(index).span)
    }

    /// The stack from the top down, an entry to a line.
    fn write_fields(&self, out: &mut dyn Write, step: &Step, terminal: Terminal) -> io::Result<()> {
        let widths = [3, 10, 18, 12, 8];
        let room = text::room_after(&widths, terminal).max(12);
        let bar = terminal.paint(Tone::Faint, "  │");
        for index in self.trace.stack(step).take(MAX_FIELD_ROWS) {
            let entry = self.entry(index);
            let depth = match self.stack_depth(index) {
                Some(depth) => format!("{depth:+}"),
                None if entry.depth.is_some() => "?".to_owned(),
                None => String::new(),
            };
            let locals: Vec<String> =
                self.trace.locals(index).take(room).map(|it| clip(it, room)).collect();
            let cells = [
                bar.clone(),
                terminal.paint(tone(entry.kind), entry.kind.name()),
                format!("{} on line {}", clip(&self.trace.names[entry.word], 8), self.line(index)),
                or_dash(self.address(index)),
                format!("depth {}", or_dash(depth)),
                clip(&format!("locals {}", or_dash(locals.join(" "))), room),
            ];
            text::row(out, &widths, &cells.map(|cell| vec![cell]))?;
        }
        match self.trace.height(step) {
            0 => writeln!(out, "{bar}  empty"),
            1..=MAX_FIELD_ROWS => Ok(()),
            height => writeln!(out, "{bar}  [{} more]", height - MAX_FIELD_ROWS),
        }
    }
}

fn or_dash(text: String) -> String {
    if text.is_empty() { "-".to_owned() } else { text }
}

fn tone(kind: Kind) -> Tone {
    match kind {
        Kind::LiveOrig => Tone::Yellow,
        Kind::Dest | Kind::DoDest => Tone::Blue,
        Kind::DeadOrig | Kind::Defstart | Kind::Scopestart => Tone::Faint,
    }
}
