//! A graph as SVG. The template escapes all text.

use askama::Template;

use super::layout::{self, Budget, Leg, Point};
use super::{Edge, Graph, Node};
use crate::inspect::TooLarge;
use crate::inspect::text::{clip, count, width};

/// The advance of the 13-pixel monospace font, and the distance between its lines.
const COLUMN: f64 = 7.85;
const LINE: i32 = 18;
const PADDING: i32 = 10;
/// The height of a block's name, and of the room for IN or OUT.
const BAND: i32 = 24;
/// The height of a function's name.
const TITLE: i32 = 36;

/// The length of an arrow's head, and how far a curve keeps its heading.
const HEAD: f64 = 8.0;
const BEND: f64 = 20.0;

/// A box shows at most this much of its block.
const MAX_COLUMNS: usize = 64;
const MAX_LINES: usize = 40;

/// One SVG document, with the graphs one under another. A `titled` one stands alone: it has its
/// styles and the functions' names. If any graph is too large, none is laid out.
pub fn svg(graphs: &[Graph], titled: bool, budget: &mut Budget) -> Result<String, TooLarge> {
    for graph in graphs {
        budget.spend(graph)?;
    }
    let drawings: Vec<Drawing> = graphs.iter().map(Drawing::new).collect();
    let title = if titled { TITLE } else { 0 };
    let mut height = 0;
    let mut placed = Vec::new();
    for drawing in &drawings {
        placed.push((height + title, drawing));
        height += title + drawing.height;
    }
    let needs = |it: &Drawing| it.width.max((width(&it.name) as f64 * COLUMN * 1.3) as i32 + 32);
    let width = drawings.iter().map(needs).max().unwrap_or(0);
    Ok(Document { width, height, titled, placed }.to_string())
}

#[derive(Template)]
#[template(path = "graph.svg")]
struct Document<'a> {
    width: i32,
    height: i32,
    titled: bool,
    /// Each with the height at which it starts.
    placed: Vec<(i32, &'a Drawing)>,
}

/// One function's graph, laid out.
struct Drawing {
    name: String,
    width: i32,
    height: i32,
    boxes: Vec<Frame>,
    arrows: Vec<Arrow>,
}

/// The box of one block.
struct Frame {
    name: String,
    is_dead: bool,
    x: i32,
    y: i32,
    width: i32,
    height: i32,
    /// Each with its baseline.
    lines: Vec<(i32, String)>,
    has_facts: bool,
}

/// An edge: the SVG path of its line, and the corners of its head.
struct Arrow {
    class: &'static str,
    path: String,
    head: String,
    /// `T` or `F`, and where it stands.
    label: Option<(char, i32, i32)>,
}

impl Drawing {
    fn new(graph: &Graph) -> Drawing {
        let mut boxes: Vec<_> =
            graph.nodes.iter().map(|it| frame(it, graph.fact_columns)).collect();
        let size = |frame: &Frame| Point { x: frame.width.into(), y: frame.height.into() };
        let layout = layout::layout(graph, &boxes.iter().map(size).collect::<Vec<_>>());
        for (frame, corner) in boxes.iter_mut().zip(&layout.corners) {
            (frame.x, frame.y) = (corner.x.round() as i32, corner.y.round() as i32);
        }
        let arrows =
            graph.edges.iter().zip(&layout.routes).filter_map(|(it, route)| arrow(it, route));
        let (width, height) = (layout.size.x.ceil() as i32, layout.size.y.ceil() as i32);
        let name = clip(&graph.name, MAX_COLUMNS);
        Drawing { name, width, height, boxes, arrows: arrows.collect() }
    }
}

/// Measures a block's box. The layout then gives it a place.
fn frame(node: &Node, fact_columns: Option<usize>) -> Frame {
    let clipped = |line: &String| clip(line, MAX_COLUMNS);
    let lines: Vec<String> = if node.lines.len() <= MAX_LINES {
        node.lines.iter().map(clipped).collect()
    } else {
        let (head, tail) = (&node.lines[..MAX_LINES - 6], &node.lines[node.lines.len() - 5..]);
        let gap = format!("… {}", count(node.lines.len() - MAX_LINES + 1, "more line"));
        head.iter().chain([&gap]).chain(tail).map(clipped).collect()
    };
    let name = clipped(&node.name);
    let columns = lines.iter().chain([&name]).map(|line| width(line)).chain(fact_columns).max();
    let facts = if fact_columns.is_some() { BAND } else { 0 };
    let text = if lines.is_empty() { 0 } else { lines.len() as i32 * LINE + PADDING };
    let baselines = (1..).map(|line| BAND + facts + line * LINE);
    Frame {
        name,
        is_dead: node.is_dead,
        x: 0,
        y: 0,
        width: (columns.unwrap_or(0) as f64 * COLUMN).ceil() as i32 + 2 * PADDING,
        height: BAND + text + 2 * facts,
        lines: baselines.zip(lines).collect(),
        has_facts: fact_columns.is_some(),
    }
}

/// The legs, joined by curves. The head points along the last.
fn arrow(edge: &Edge, legs: &[Leg]) -> Option<Arrow> {
    let (first, last) = (legs.first()?, legs.last()?);
    let base = last.to - HEAD * last.heading;
    let mut path = format!("M{:.0} {:.0}", first.x, first.from);
    for (index, [leg, next]) in legs.array_windows().enumerate() {
        let end = if index + 2 == legs.len() && next.from == next.to { base } else { next.from };
        let (out, back) = (leg.to + BEND * leg.heading, end - BEND * next.heading);
        let (x, y, next_x) = (leg.x, leg.to, next.x);
        path += &format!("V{y:.0}C{x:.0} {out:.0} {next_x:.0} {back:.0} {next_x:.0} {end:.0}");
    }
    path += &format!("V{base:.0}");
    let (x, tip) = (last.x, last.to);
    let head = format!("{x:.0},{tip:.0} {:.0},{base:.0} {:.0},{base:.0}", x - 4.0, x + 4.0);
    let label = edge.outcome.map(|outcome| {
        let aside = if legs[1].x < first.x - 4.0 { 9.0 } else { -9.0 };
        let baseline = first.from + 4.0 + 9.0 * first.heading;
        (if outcome { 'T' } else { 'F' }, (first.x + aside) as i32, baseline as i32)
    });
    let class = match (edge.outcome, edge.is_back) {
        (_, true) => "back",
        (Some(true), _) => "true",
        (Some(false), _) => "false",
        (None, _) => "jump",
    };
    Some(Arrow { class, path, head, label })
}
