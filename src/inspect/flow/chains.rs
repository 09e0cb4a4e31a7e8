//! Use-def and def-use chains, and the names of definitions.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Listing, MAX_CELLS, heading};
use crate::analysis::{Access, Chains, Definition, Reaching};
use crate::inspect::text::{self, Tone, clip, count, width};
use crate::inspect::{Terminal, TooLarge};
use crate::ir::{Function, Op, Value};
use crate::source::{Position, Span};

/// The chains of one function, both ways.
#[derive(Debug, Serialize)]
pub struct ChainTable {
    name: String,
    uses: Vec<End>,
    definitions: Vec<End>,
}

/// A use or a definition.
#[derive(Debug, Serialize)]
struct End {
    /// `x@3` for a definition, `x@5:9` for a use.
    name: String,
    variable: String,
    #[serde(flatten)]
    at: Position,
    /// `read`, `parameter`, `assignment`, or `unset` for a declaration with no initialiser.
    kind: &'static str,
    /// The names of the other ends.
    chain: Vec<String>,
}

impl Listing<'_> {
    /// Reads the chains off the reaching definitions. They may have `most_links` in all.
    pub fn chains(&self, most_links: usize) -> Result<ChainTable, TooLarge> {
        let Listing { function, cfg, spelling, graph, .. } = self;
        let reaching = Reaching::new(function);
        let refusal = || {
            let definitions = count(reaching.definitions().len(), "definition");
            let size = format!("{definitions} in {}", count(graph.nodes.len(), "block"));
            self.too_large("use-def chains", &size)
        };
        if function.blocks.len() * reaching.definitions().len() > MAX_CELLS {
            return Err(refusal());
        }
        let chains = Chains::new(&reaching, function, cfg, most_links).ok_or_else(refusal)?;

        let names = self.definition_names(&reaching);
        let read = |inst: Value| {
            let slot = Access::of(&function.ops[inst]).map(|access| access.slot);
            let variable = slot.map_or(String::new(), |slot| spelling.printer.slot(slot));
            let at = self.sources.position(function.span_of(inst));
            let name = format!("{variable}@{}:{}", at.line, at.column);
            End { name, variable, at, kind: "read", chain: Vec::new() }
        };
        let uses = chains.use_def.iter().map(|(inst, seen)| End {
            chain: seen.iter().map(|&definition| names[definition].clone()).collect(),
            ..read(*inst)
        });
        let definitions = reaching.definitions().iter().zip(&names).zip(&chains.def_use);
        let definitions = definitions.map(|((&definition, name), reads)| End {
            name: name.clone(),
            variable: spelling.printer.slot(definition.slot),
            at: self.sources.position(span(function, definition)),
            kind: match definition.inst.map(|inst| function.ops[inst]) {
                None => "parameter",
                Some(Op::Unset(_)) => "unset",
                Some(_) => "assignment",
            },
            chain: reads.iter().map(|&inst| read(inst).name).collect(),
        });
        let mut definitions: Vec<End> = definitions.collect();
        definitions.sort_by_key(|end| (end.at.line, end.at.column));
        Ok(ChainTable { name: graph.name.clone(), uses: uses.collect(), definitions })
    }

    /// `x@3` for the definition of `x` on line 3, with a column if that line has several.
    pub(super) fn definition_names(&self, reaching: &Reaching) -> Vec<String> {
        let locate = |&it: &Definition| (it.slot, self.sources.position(span(self.function, it)));
        let places: Vec<_> = reaching.definitions().iter().map(locate).collect();
        let mut on_line: FxHashMap<_, u32> = FxHashMap::default();
        for &(slot, at) in &places {
            *on_line.entry((slot, at.line)).or_default() += 1;
        }
        let name = |&(slot, Position { line, column }): &(_, Position)| {
            let variable = self.spelling.printer.slot(slot);
            match on_line[&(slot, line)] {
                1 => format!("{variable}@{line}"),
                _ => format!("{variable}@{line}:{column}"),
            }
        };
        places.iter().map(name).collect()
    }
}

/// A parameter is defined where it is declared.
fn span(function: &Function, definition: Definition) -> Span {
    definition.inst.map_or(function.slots[definition.slot].span, |inst| function.span_of(inst))
}

impl ChainTable {
    pub fn write(&self, out: &mut dyn Write, terminal: Terminal) -> io::Result<()> {
        heading(out, terminal, &self.name, "use-def and def-use chains")?;
        if self.definitions.is_empty() {
            return writeln!(out, "\nIt has no scalar variables.");
        }
        let label = |end: &End| match end.kind {
            "read" | "assignment" => clip(&end.name, 40),
            kind => format!("{} ({kind})", clip(&end.name, 40)),
        };
        let labels = self.uses.iter().chain(&self.definitions).map(|end| width(&label(end)));
        let column = labels.fold("definition".len(), usize::max);
        let sections = [
            (["use", "definitions that it may see"], &self.uses, "none"),
            (["definition", "uses that it may reach"], &self.definitions, "never read"),
        ];
        for (heads, ends, none) in sections {
            writeln!(out)?;
            text::row(out, &[column], &heads.map(|head| vec![terminal.paint(Tone::Faint, head)]))?;
            for end in ends {
                let mut chain: Vec<String> = end.chain.iter().map(|it| clip(it, 40)).collect();
                if chain.is_empty() {
                    chain.push(terminal.paint(Tone::Yellow, none));
                }
                let chain = text::list(chain, ["", ""], terminal.width.saturating_sub(column + 2));
                text::row(out, &[column], &[vec![label(end)], chain])?;
            }
        }
        Ok(())
    }
}
