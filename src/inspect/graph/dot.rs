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
            write!(out, "    f{number}b{index} [label=\"{}:\\l", quote(&node.name))?;
            for (at, line) in node.lines.iter().enumerate() {
                // Graphviz reads at most 16 KB between two quotes.
                let seam = if at % 50 == 49 { "\" + \"" } else { "" };
                write!(out, "  {}\\l{seam}", quote(line))?;
            }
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

/// Graphviz reads backslash escapes and HTML entities in a quoted string.
fn quote(text: &str) -> String {
    let text: String = text.chars().map(printable).collect();
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
