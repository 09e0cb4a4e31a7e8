//! Proof trees drawn with characters.

use std::io::{self, Write};

use super::Proofs;
use super::contexts::Legend;
use super::pieces::{GAP, Pieces, Premise, Room, Tree};
use crate::inspect::Terminal;
use crate::inspect::text::{self, Tone, clip, pad, width};

impl Proofs<'_> {
    pub fn write(&self, out: &mut dyn Write, terminal: Terminal) -> io::Result<()> {
        let room = Room { columns: terminal.width.saturating_sub(2), premises: usize::MAX };
        for piece in Pieces::new(self, room) {
            let gap = if piece.number > 1 { "\n" } else { "" };
            let name = terminal.paint(Tone::Strong, &format!("D{}", piece.number));
            writeln!(out, "{gap}{name}, line {}", piece.line)?;
            for line in draw(&piece.tree, terminal).lines {
                writeln!(out, "  {}", line.trim_end())?;
            }
            for (index, legend) in piece.legends.iter().enumerate() {
                let lead = if index == 0 { "\n  where" } else { "       " };
                write_legend(out, lead, legend, terminal)?;
            }
        }
        Ok(())
    }
}

fn write_legend(
    out: &mut dyn Write,
    lead: &str,
    legend: &Legend,
    terminal: Terminal,
) -> io::Result<()> {
    let name = format!("Γ{} = ", legend.number);
    let columns = terminal.width.saturating_sub(8 + width(&name));
    let base = legend.base.map_or("…".to_owned(), |base| format!("Γ{base}"));
    let assumptions = legend.assumptions.iter();
    let assumptions = assumptions.map(|it| clip(&format!("{} : {}", it.name, it.ty), columns - 1));
    let lines = text::list([base].into_iter().chain(assumptions).collect(), ["", ""], columns);
    for (index, line) in lines.iter().enumerate() {
        let start = if index == 0 { format!("{lead} {name}") } else { pad("", 8 + width(&name)) };
        writeln!(out, "{start}{line}")?;
    }
    Ok(())
}

/// Lines of text that stand on a common baseline with their neighbours.
#[derive(Default)]
struct Picture {
    lines: Vec<String>,
    columns: usize,
    /// How many of them hold only rule names, at the right. A bar stops short of those.
    overhang: usize,
}

impl Picture {
    fn of(lines: Vec<String>) -> Picture {
        let columns = lines.iter().map(|line| width(line)).max().unwrap_or(0);
        Picture { lines, columns, overhang: 0 }
    }

    fn beside(self, right: Picture) -> Picture {
        let height = self.lines.len().max(right.lines.len());
        let rows =
            |lines: Vec<String>| vec![String::new(); height - lines.len()].into_iter().chain(lines);
        let join = |(left, right): (String, String)| pad(&left, self.columns + GAP) + &right;
        let lines = rows(self.lines).zip(rows(right.lines)).map(join).collect();
        Picture { lines, columns: self.columns + GAP + right.columns, overhang: right.overhang }
    }
}

/// The premises side by side, a bar with the rule's name, and the conclusion under it.
fn draw(tree: &Tree, terminal: Terminal) -> Picture {
    let premises = tree.premises.iter().map(|premise| draw_premise(premise, terminal));
    let above = premises.reduce(Picture::beside).unwrap_or_default();
    let below = tree.conclusion.to_string();
    let foot = above.columns - above.overhang;
    let bar = foot.max(width(&below));
    let centred = |line: &str, columns: usize| pad("", (bar - columns) / 2) + line;
    let mut lines: Vec<String> = above.lines.iter().map(|it| centred(it, foot)).collect();
    let (bar_tone, name_tone) = match tree.conclusion.ty {
        Some(_) => (Tone::Faint, Tone::Blue),
        None => (Tone::Red, Tone::Red),
    };
    let name = terminal.paint(name_tone, &tree.rule);
    lines.push(format!("{} {name}", terminal.paint(bar_tone, &"─".repeat(bar))));
    lines.push(centred(&below, width(&below)));
    let columns = (bar + 1 + tree.rule.len()).max((bar - foot) / 2 + above.columns);
    Picture { lines, columns, overhang: columns - bar }
}

fn draw_premise(premise: &Premise, terminal: Terminal) -> Picture {
    Picture::of(match premise {
        Premise::Tree(tree) => return draw(tree, terminal),
        Premise::Pieces(run) => {
            let name =
                |number: &Option<usize>| number.map_or("…".to_owned(), |it| format!("D{it}"));
            let names: Vec<String> = run.iter().map(name).collect();
            vec![terminal.paint(Tone::Strong, &names.join("  "))]
        }
        Premise::Condition(condition) => vec![condition.clone()],
        Premise::Failure(reason) => {
            let marks = std::iter::once('✗').chain(std::iter::repeat(' '));
            let line = |(mark, line)| terminal.paint(Tone::Red, &format!("{mark} {line}"));
            marks.zip(reason).map(line).collect()
        }
    })
}
