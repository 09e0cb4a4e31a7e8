//! The two analyses that the optimiser leans on: natural loops, and the ranges of ints.

use std::io::{self, Write};

use serde::Serialize;

use super::{Analyzer, Listing, too_large};
use crate::analysis::{Interval, Loops, Ranges};
use crate::inspect::text::{Tone, clip, count};
use crate::inspect::{Terminal, TooLarge};
use crate::ir::{Block, Op, Place, Printer, Type};
use crate::optimize::{into_ssa, is_tractable};

#[derive(Serialize)]
pub struct LoopTable {
    name: String,
    /// Each comes before the loops inside it.
    loops: Vec<LoopRow>,
}

#[derive(Serialize)]
struct LoopRow {
    header: String,
    depth: u32,
    blocks: Vec<String>,
    /// The blocks that lead back to the header, and those outside that the loop leads to.
    latches: Vec<String>,
    exits: Vec<String>,
}

/// A function in SSA form.
#[derive(Serialize)]
pub struct RangeTable {
    name: String,
    blocks: Vec<RangeBlock>,
}

#[derive(Serialize)]
struct RangeBlock {
    name: String,
    instructions: Vec<RangeRow>,
}

#[derive(Serialize)]
struct RangeRow {
    text: String,
    /// The least and the greatest of an int, if not all are possible.
    range: Option<[i64; 2]>,
    /// Whether it is a load or a store whose check cannot fail.
    inside: bool,
}

impl Analyzer<'_> {
    pub fn loops(&self, listing: &Listing) -> Result<LoopTable, TooLarge> {
        refuse_if_large(listing, "loops")?;
        let (function, printer) = (listing.function, &listing.spelling.printer);
        let found = Loops::new(function);
        let names =
            |blocks: &mut dyn Iterator<Item = Block>| blocks.map(|it| printer.block(it)).collect();
        let rows = found.all.iter().rev().map(|each| LoopRow {
            header: printer.block(each.header),
            depth: each.depth,
            blocks: names(&mut each.blocks.iter().copied()),
            latches: names(&mut found.latches(each)),
            exits: names(&mut found.exits(function, each).map(|(_, to)| to)),
        });
        Ok(LoopTable { name: listing.graph.name.clone(), loops: rows.collect() })
    }

    pub fn ranges(&self, listing: &Listing) -> Result<RangeTable, TooLarge> {
        refuse_if_large(listing, "ranges")?;
        let mut function = listing.function.clone();
        into_ssa(&mut function);
        let (ranges, printer) =
            (Ranges::new(&function, &Loops::new(&function)), Printer::new(self.module, &function));
        let mut blocks = Vec::new();
        for &block in &function.layout {
            let mut instructions = Vec::new();
            for &value in function.insts(block) {
                let mut row = RangeRow { text: printer.inst(value), range: None, inside: false };
                let range = ranges.at(&function, value, block);
                if function.type_of(value) == Some(Type::Int)
                    && range != Interval::ANY
                    && !range.is_empty()
                {
                    row.range = Some([range.low, range.high]);
                }
                if let Op::Load(_, Place::Element(pointer))
                | Op::Store(Place::Element(pointer), _) = function.ops[value]
                {
                    row.inside = ranges.is_inside(&function, self.module, pointer, block);
                }
                instructions.push(row);
            }
            let text = printer.terminator(function.terminator(block));
            instructions.push(RangeRow { text, range: None, inside: false });
            blocks.push(RangeBlock { name: printer.block(block), instructions });
        }
        Ok(RangeTable { name: listing.graph.name.clone(), blocks })
    }
}

fn refuse_if_large(listing: &Listing, analysis: &str) -> Result<(), TooLarge> {
    if is_tractable(listing.function) {
        return Ok(());
    }
    let blocks = count(listing.graph.nodes.len(), "block");
    Err(too_large(listing, analysis, &format!("{blocks}, with many variables or deep loops")))
}

impl LoopTable {
    pub fn write(&self, out: &mut dyn Write, terminal: Terminal) -> io::Result<()> {
        let name = terminal.paint(Tone::Strong, &clip(&self.name, 60));
        writeln!(out, "{name}: {}", count(self.loops.len(), "natural loop"))?;
        for each in &self.loops {
            writeln!(out, "\n{}, at depth {}", each.header, each.depth)?;
            for (label, blocks) in
                [("blocks", &each.blocks), ("back from", &each.latches), ("out to", &each.exits)]
            {
                let label = terminal.paint(Tone::Faint, &format!("{label:9}"));
                writeln!(
                    out,
                    "  {label}  {}",
                    if blocks.is_empty() { "none".to_owned() } else { blocks.join(", ") }
                )?;
            }
        }
        Ok(())
    }
}

impl RangeTable {
    pub fn write(&self, out: &mut dyn Write, terminal: Terminal) -> io::Result<()> {
        writeln!(
            out,
            "{}: ranges of ints, in SSA form",
            terminal.paint(Tone::Strong, &clip(&self.name, 60))
        )?;
        for block in &self.blocks {
            writeln!(out, "{}:", block.name)?;
            for RangeRow { text, range, inside } in &block.instructions {
                match range {
                    Some([low, high]) => writeln!(out, "  {text:40}  {low} to {high}")?,
                    None if *inside => writeln!(out, "  {text:40}  inside its array")?,
                    None => writeln!(out, "  {text}")?,
                }
            }
        }
        Ok(())
    }
}
