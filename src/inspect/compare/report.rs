//! Comparisons as text, and the sum of many.

use std::io::{self, Write};
use std::time::Duration;

use indicatif::HumanCount;
use serde::Serialize;

use super::listing::aligned;
use super::{Both, Change, Comparison, Figures, NAMES, Refusal, Row};
use crate::inspect::Terminal;
use crate::inspect::text::{Tone, clip, count, pad, width};

/// What came of comparing some files. As JSON it is the command's whole document.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    /// Whether the lowerings agree on every file.
    pub agree: bool,
    pub files: Vec<Comparison>,
    pub refused: Vec<Refusal>,
    /// Over `files`. The stack and the memory are the most that any one needs.
    pub total: Both<Figures>,
}

impl Report {
    pub fn new(outcomes: Vec<Result<Comparison, Box<Refusal>>>) -> Report {
        let mut report = Report { agree: true, ..Report::default() };
        for outcome in outcomes {
            match outcome {
                Ok(comparison) => {
                    report.agree &= comparison.agrees();
                    report.total += comparison.total;
                    report.files.push(comparison);
                }
                Err(refusal) => {
                    report.agree &= refusal.is_by_both();
                    report.refused.push(*refusal);
                }
            }
        }
        report
    }

    /// What differs in each file, then the totals and a count.
    pub fn write(&self, out: &mut dyn Write, terminal: Terminal) -> io::Result<()> {
        for file in &self.files {
            file.write_listings(out, terminal)?;
            if !file.agrees() {
                file.write_verdict(out, terminal)?;
                writeln!(out)?;
            }
        }
        let refused_by_one: Vec<_> = self.refused.iter().filter(|it| !it.is_by_both()).collect();
        for Refusal { file, errors, .. } in &refused_by_one {
            writeln!(out, "{file}: {}", terminal.paint(Tone::Red, "only one lowering accepts it"))?;
            for (name, errors) in errors.as_ref().named() {
                let verdict = errors.first().map_or("accepted".to_owned(), ToString::to_string);
                writeln!(out, "  {name}: {verdict}")?;
            }
            writeln!(out)?;
        }
        if !self.files.is_empty() {
            table(out, terminal, "", &[], self.total)?;
        }
        let agreeing = self.files.iter().filter(|file| file.agrees()).count();
        let differing = self.files.len() - agreeing + refused_by_one.len();
        let ran = self.files.iter().any(|file| file.behaviour.is_some());
        let mut counts = format!("{} equivalent", HumanCount(agreeing as u64));
        counts += if ran { " and alike when run" } else { "" };
        counts += &format!(", {} different", HumanCount(differing as u64));
        let by_both = self.refused.len() - refused_by_one.len();
        if by_both > 0 {
            counts += &format!(", {} refused by both", HumanCount(by_both as u64));
        }
        let counts = terminal.paint(tone(self.agree), &counts);
        writeln!(out, "{}: {counts}", count(self.files.len() + self.refused.len(), "file"))
    }
}

impl Comparison {
    /// The listings, a table of the functions, and the verdict.
    pub fn write(&self, out: &mut dyn Write, terminal: Terminal) -> io::Result<()> {
        self.write_listings(out, terminal)?;
        let functions = self.functions.iter().map(|function| (&*function.name, function.figures));
        table(out, terminal, "function", &functions.collect::<Vec<_>>(), self.total)?;
        self.write_verdict(out, terminal)
    }

    fn write_listings(&self, out: &mut dyn Write, terminal: Terminal) -> io::Result<()> {
        for function in self.functions.iter().filter(|function| !function.diff.is_empty()) {
            columns(out, terminal, &function.diff)?;
            writeln!(out)?;
        }
        Ok(())
    }

    fn write_verdict(&self, out: &mut dyn Write, terminal: Terminal) -> io::Result<()> {
        let verdict = |good, text| terminal.paint(tone(good), text);
        let mut differing =
            self.functions.iter().filter_map(|it| Some((&it.name, it.difference.as_ref()?)));
        let (file, differ) = (&self.file, verdict(false, "differ"));
        if let Some((name, difference)) = differing.next() {
            let place = difference.location.as_ref().unwrap_or(file);
            writeln!(out, "{place}: the lowerings {differ}, first in this block of `{name}`:\n")?;
            columns(out, terminal, &aligned(difference.block.clone()))?;
            let others = differing.count();
            if others > 0 {
                writeln!(out, "\nand in {}", count(others, "other function"))?;
            }
        } else if self.equivalent {
            writeln!(out, "{file}: the lowerings are {}", verdict(true, "equivalent"))?;
        } else {
            writeln!(out, "{file}: the lowerings {differ} in a part not shown")?;
        }
        let Some(run) = &self.behaviour else { return Ok(()) };
        if run.same {
            let same = verdict(true, "the same");
            return writeln!(out, "when run, each prints {same} and {}", run.of.ast);
        }
        let words = if run.finished { "do not end alike" } else { "do not both finish" };
        writeln!(out, "when run, they {}:", verdict(false, words))?;
        for (name, ending) in run.of.as_ref().named() {
            writeln!(out, "  the {name}'s program {ending}")?;
        }
        Ok(())
    }
}

fn tone(is_good: bool) -> Tone {
    if is_good { Tone::Green } else { Tone::Red }
}

/// Two lines of figures for each function and for the total, and then the start-up.
fn table(
    out: &mut dyn Write,
    terminal: Terminal,
    heading: &str,
    functions: &[(&str, Both<Figures>)],
    total: Both<Figures>,
) -> io::Result<()> {
    let heads = format!(
        "{heading},lowering,blocks,insts,branches,backpatches,stack,code B,time µs,memory B"
    );
    let mut lines: Vec<Vec<String>> = vec![heads.split(',').map(String::from).collect()];
    for &(subject, both) in functions.iter().chain(&[("total", total)]) {
        for ((lowering, it), subject) in both.named().into_iter().zip([subject, ""]) {
            let time = microseconds(it.compile_time);
            let shape = [it.blocks, it.instructions, it.branches, it.backpatches, it.deepest_stack];
            let figures = shape.into_iter().chain([it.code_bytes, time, it.memory_bytes]);
            let figures = figures.map(|figure| HumanCount(figure as u64).to_string());
            let names = [clip(subject, 24), lowering.to_owned()];
            lines.push(names.into_iter().chain(figures).collect());
        }
    }
    let widest = |column: usize| lines.iter().map(|line| width(&line[column])).max().unwrap_or(0);
    let widths: Vec<usize> = (0..lines[0].len()).map(widest).collect();
    for (index, line) in lines.iter().enumerate() {
        let cell = |(column, (text, &room)): (usize, (&String, &usize))| match column {
            // Names stand to the left, and figures to the right.
            0 | 1 => pad(text, room),
            _ => format!("{text:>room$}"),
        };
        let line = line.iter().zip(&widths).enumerate().map(cell).collect::<Vec<_>>().join("  ");
        writeln!(out, "{}", if index == 0 { terminal.paint(Tone::Strong, &line) } else { line })?;
    }
    let startup = HumanCount(microseconds(total.single_pass.startup_time) as u64);
    writeln!(out, "\nstarting Forth costs the single pass {startup} µs more")
}

fn microseconds(time: Duration) -> usize {
    time.as_nanos().div_ceil(1000) as usize
}

/// Rows in two columns, with a mark between those that differ, as `diff -y` has.
fn columns(out: &mut dyn Write, terminal: Terminal, rows: &[Row]) -> io::Result<()> {
    let half = (terminal.width - 3) / 2;
    let cell = |line: &Option<String>| clip(line.as_deref().unwrap_or(""), half);
    let Both { single_pass, ast } = NAMES;
    let room = rows.iter().map(|row| width(&cell(&row.lines.single_pass)));
    let room = room.fold(width(single_pass), usize::max);
    let heads = format!("{}   {ast}", pad(single_pass, room));
    writeln!(out, "{}", terminal.paint(Tone::Strong, &heads))?;
    for Row { change, lines } in rows {
        let (mark, tone) = match change {
            Change::Same => (' ', None),
            Change::Changed => ('|', Some(Tone::Yellow)),
            Change::OnlySinglePass => ('<', Some(Tone::Red)),
            Change::OnlyAst => ('>', Some(Tone::Green)),
        };
        let line = format!("{} {mark} {}", pad(&cell(&lines.single_pass), room), cell(&lines.ast));
        let line = line.trim_end();
        writeln!(out, "{}", tone.map_or(line.to_owned(), |tone| terminal.paint(tone, line)))?;
    }
    Ok(())
}
