//! Graphviz's language.

use std::io::{self, Write};

use super::Graph;
use crate::inspect::text::printable;

/// One digraph, with a cluster for each function.
pub fn write_dot(out: &mut dyn Write, graphs: impl IntoIterator<Item = Graph>) -> io::Result<()> {
    writeln!(out, "digraph cfg {{")?;
    writeln!(out, "  graph [fontname=monospace, color=gray, labeljust=l];")?;
    writeln!(out, "  node [fontname=monospace, fontsize=11, shape=box, style=rounded];")?;
    writeln!(out, "  edge [fontname=monospace, fontsize=10];")?;
    for (number, graph) in graphs.into_iter().enumerate() {
        writeln!(out, "  subgraph cluster_{number} {{")?;
        writeln!(out, "    label=\"{}\";", quote(&graph.name))?;
        for (index, node) in graph.nodes.iter().enumerate() {
            let mut label = format!("{}:", node.name);
            for line in &node.lines {
                label += &format!("\n  {}", line.replace('\n', " "));
            }
            write!(out, "    f{number}b{index} [label=\"{}\\l", quote(&label))?;
            let style =
                if node.is_dead { ", style=\"rounded,dashed\", fontcolor=gray" } else { "" };
            writeln!(out, "\"{style}];")?;
        }
        for edge in &graph.edges {
            let label = edge.outcome.map_or(String::new(), |outcome| format!(" [label={outcome}]"));
            writeln!(out, "    f{number}b{} -> f{number}b{}{label};", edge.from, edge.to)?;
        }
        writeln!(out, "  }}")?;
    }
    writeln!(out, "}}")
}

/// A text as the inside of a quoted string, in which Graphviz reads backslash escapes and
/// HTML entities.
fn quote(text: &str) -> String {
    /// Graphviz reads at most 16 KB between two quotes, and refuses a box that is too wide.
    const PIECE: usize = 2000;
    const COLUMNS: usize = 200;
    let (mut quoted, mut column) = (String::new(), 0);
    for (at, character) in text.chars().enumerate() {
        if at % PIECE == PIECE - 1 {
            quoted += "\" + \"";
        }
        if character == '\n' || column == COLUMNS {
            quoted += "\\l";
            column = 0;
        }
        match character {
            '\n' => continue,
            '\\' => quoted += "\\\\",
            '"' => quoted += "\\\"",
            '&' => quoted += "&amp;",
            _ => quoted.push(printable(character)),
        }
        column += 1;
    }
    quoted
}
