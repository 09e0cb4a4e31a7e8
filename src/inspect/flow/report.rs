//! A table of IN and OUT as text and as JSON.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{Listing, NOT_REACHED, Problem, Row, Table, heading};
use crate::inspect::Terminal;
use crate::inspect::text::{self, Tone, clip, count, width};

impl Table {
    /// The rounds, if they were kept, and then each block between its IN and its OUT.
    pub fn write(
        &self,
        out: &mut dyn Write,
        listing: &Listing,
        terminal: Terminal,
    ) -> io::Result<()> {
        let title = format!("{} ({})", self.problem.title(), self.problem.character());
        heading(out, terminal, &listing.graph.name, &title)?;
        if self.steps {
            for round in 0..self.rounds.len() {
                self.write_round(out, listing, round, terminal)?;
            }
            let (rounds, bound) = (count(self.round_count, "round"), count(self.bound, "round"));
            let blocks = count(self.order.len(), "block");
            writeln!(out, "\nFixed point after {rounds}, the last of which changes nothing.")?;
            writeln!(out, "The bound is {bound}: lattice height {} × {blocks} + 2.", self.height)?;
        }
        let successors = successors(listing);
        for (index, (node, row)) in listing.graph.nodes.iter().zip(self.fixed_point()).enumerate() {
            let mut notes = String::new();
            if !successors[index].is_empty() {
                notes += &format!(" → {}", successors[index].join(", "));
            }
            if let Some(parent) = self.immediate_dominator(listing, index) {
                notes += &format!("  (immediate dominator: {parent})");
            }
            let name = terminal.paint(Tone::Strong, &clip(&node.name, 40));
            writeln!(out, "\n{name}{}", terminal.paint(Tone::Faint, &clip(&notes, 120)))?;
            let columns = terminal.width.saturating_sub(7);
            let end = |out: &mut dyn Write, label, facts| {
                let cells = [vec![terminal.paint(Tone::Blue, label)], self.set(facts, columns)];
                text::row(out, &[5], &cells)
            };
            end(out, "  IN", &row.0)?;
            for line in &node.lines {
                writeln!(out, "     | {}", clip(line, columns))?;
            }
            end(out, "  OUT", &row.1)?;
        }
        Ok(())
    }

    /// The blocks in the order visited, with a star on each whose facts changed.
    fn write_round(
        &self,
        out: &mut dyn Write,
        listing: &Listing,
        round: usize,
        terminal: Terminal,
    ) -> io::Result<()> {
        let (rows, nodes) = (&self.rounds[round], &listing.graph.nodes);
        let title = format!("round {}", round + 1);
        let names =
            nodes.iter().map(|it| width(&it.name).min(24) + 2).fold(title.len(), usize::max);
        let half = terminal.width.saturating_sub(names + 4) / 2;
        let ins: Vec<Vec<String>> = rows.iter().map(|row| self.set(&row.0, half)).collect();
        let widths = [names, ins.iter().flatten().map(|line| width(line)).fold(2, usize::max)];
        writeln!(out)?;
        let heads = [(Tone::Strong, title.as_str()), (Tone::Blue, "IN"), (Tone::Blue, "OUT")];
        text::row(out, &widths, &heads.map(|(tone, head)| vec![terminal.paint(tone, head)]))?;
        for &index in &self.order {
            let changed = match round.checked_sub(1) {
                Some(before) => self.rounds[before][index] != rows[index],
                None => rows[index].0 != self.bottom || rows[index].1 != self.bottom,
            };
            let name = clip(&nodes[index].name, 24);
            let name = if changed {
                terminal.paint(Tone::Yellow, &format!("* {name}"))
            } else {
                format!("  {name}")
            };
            let cells = [vec![name], ins[index].clone(), self.set(&rows[index].1, half)];
            text::row(out, &widths, &cells)?;
        }
        Ok(())
    }

    /// `{a, b}`, over as many lines of `columns` as it takes.
    fn set(&self, facts: &[u32], columns: usize) -> Vec<String> {
        if self.names(facts) == [NOT_REACHED] {
            return vec![NOT_REACHED.to_owned()];
        }
        let names =
            self.names(facts).into_iter().map(|it| clip(it, columns.saturating_sub(2).max(8)));
        text::list(names.collect(), ["{", "}"], columns)
    }

    pub fn to_json(&self, listing: &Listing) -> Value {
        let nodes = &listing.graph.nodes;
        let ends = |index: usize, Row(start, end): &Row| {
            let (start, end) = (self.names(start), self.names(end));
            json!({ "name": nodes[index].name, "in": start, "out": end })
        };
        let blocks = successors(listing).into_iter().enumerate().map(|(index, successors)| {
            let mut block = ends(index, &self.fixed_point()[index]);
            block["statements"] = json!(nodes[index].lines);
            block["successors"] = json!(successors);
            if self.problem == Problem::Dominators {
                block["immediate_dominator"] = json!(self.immediate_dominator(listing, index));
            }
            block
        });
        let mut document = json!({
            "name": listing.graph.name,
            "rounds": self.round_count,
            "height": self.height,
            "bound": self.bound,
        });
        document["blocks"] = blocks.collect();
        if self.steps {
            let round = |rows: &Vec<Row>| -> Value {
                self.order.iter().map(|&index| ends(index, &rows[index])).collect()
            };
            document["steps"] = self.rounds.iter().map(round).collect();
        }
        document
    }

    fn fixed_point(&self) -> &[Row] {
        self.rounds.last().map_or(&[], |rows| rows)
    }

    fn names(&self, facts: &[u32]) -> Vec<&str> {
        facts.iter().map(|&fact| self.facts[fact as usize].as_str()).collect()
    }

    fn immediate_dominator<'a>(&self, listing: &'a Listing, row: usize) -> Option<&'a str> {
        if self.problem != Problem::Dominators {
            return None;
        }
        Some(&listing.graph.nodes[listing.parents[row]?].name)
    }
}

/// The names of each block's successors, the true one first.
fn successors<'a>(listing: &'a Listing) -> Vec<Vec<&'a str>> {
    let nodes = &listing.graph.nodes;
    let mut successors = vec![Vec::new(); nodes.len()];
    for edge in &listing.graph.edges {
        successors[edge.from].push(nodes[edge.to].name.as_str());
    }
    successors
}
