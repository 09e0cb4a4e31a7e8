//! The two analyses that the optimiser leans on: natural loops, and the ranges of ints.

use std::io::{self, Write};

use serde::Serialize;

use super::{Listing, heading};
use crate::analysis::{Interval, Loops, Ranges};
use crate::inspect::text::{Tone, count};
use crate::inspect::{Terminal, TooLarge};
use crate::ir::{Block, Op, Place, Printer, Type};
use crate::optimize::{into_ssa, is_tractable};

/// The natural loops of one function.
#[derive(Serialize)]
pub struct LoopTable {
    name: String,
    /// Each comes before the loops inside it.
    loops: Vec<LoopRow>,
}

/// One loop, with its blocks by name.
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

/// An instruction or a terminator.
#[derive(Serialize)]
struct RangeRow {
    text: String,
    /// The least and the greatest of an int, if not all are possible.
    range: Option<[i64; 2]>,
    /// Whether it is a load or a store whose check cannot fail.
    inside: bool,
}

impl Listing<'_> {
    pub fn loops(&self) -> Result<LoopTable, TooLarge> {
        self.refuse_if_large("loops")?;
        let (function, printer) = (self.function, &self.spelling.printer);
        let found = Loops::new(function);
        let names =
            |blocks: &mut dyn Iterator<Item = Block>| blocks.map(|it| printer.block(it)).collect();
        let rows = found.all.iter().rev().map(|a_loop| LoopRow {
            header: printer.block(a_loop.header),
            depth: a_loop.depth,
            blocks: names(&mut a_loop.blocks.iter().copied()),
            latches: names(&mut found.latches(a_loop.header)),
            exits: names(&mut found.exits(function, a_loop).map(|(_, to)| to)),
        });
        Ok(LoopTable { name: self.graph.name.clone(), loops: rows.collect() })
    }

    pub fn ranges(&self) -> Result<RangeTable, TooLarge> {
        self.refuse_if_large("ranges")?;
        let mut function = self.function.clone();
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
        Ok(RangeTable { name: self.graph.name.clone(), blocks })
    }

    /// These analyses take what the optimiser takes.
    fn refuse_if_large(&self, analysis: &str) -> Result<(), TooLarge> {
        if is_tractable(self.function) {
            return Ok(());
        }
        let blocks = count(self.graph.nodes.len(), "block");
        Err(self.too_large(analysis, &format!("{blocks}, with many variables or deep loops")))
    }
}

impl LoopTable {
    pub fn write(&self, out: &mut dyn Write, terminal: Terminal) -> io::Result<()> {
        heading(out, terminal, &self.name, &count(self.loops.len(), "natural loop"))?;
        for a_loop in &self.loops {
            writeln!(out, "\n{}, at depth {}", a_loop.header, a_loop.depth)?;
            for (label, blocks) in [
                ("blocks", &a_loop.blocks),
                ("back from", &a_loop.latches),
                ("out to", &a_loop.exits),
            ] {
                let label = terminal.paint(Tone::Faint, &format!("{label:9}"));
                let names = if blocks.is_empty() { "none".to_owned() } else { blocks.join(", ") };
                writeln!(out, "  {label}  {names}")?;
            }
        }
        Ok(())
    }
}

impl RangeTable {
    pub fn write(&self, out: &mut dyn Write, terminal: Terminal) -> io::Result<()> {
        heading(out, terminal, &self.name, "ranges of ints, in SSA form")?;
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
