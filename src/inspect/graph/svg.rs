//! A graph as SVG. The template escapes all text.

use std::fmt::Write;

use askama::Template;

use super::layout::{self, Admitted, Point};
use super::{Edge, Node};
use crate::inspect::text::{clip, count, width};

/// The advance of the 13-pixel monospace font, and the distance between its lines.
const COLUMN: f64 = 7.85;
const LINE: i32 = 18;
const PADDING: i32 = 10;
/// The height of a block's name, and of the room for IN or OUT.
const BAND: i32 = 24;
/// The height of a function's name.
const TITLE: i32 = 36;

/// A box shows at most this much of its block.
const MOST_COLUMNS: usize = 64;
const MOST_LINES: usize = 40;

/// One SVG document, with the drawings one under another.
pub fn svg(drawings: &[Drawing], titled: bool) -> String {
    let title = if titled { TITLE } else { 0 };
    let mut height = 0;
    let mut placed = Vec::new();
    for drawing in drawings {
        placed.push((height + title, drawing));
        height += title + drawing.height;
    }
    let needs = |it: &Drawing| it.width.max((width(&it.name) as f64 * COLUMN * 1.3) as i32 + 32);
    let width = drawings.iter().map(needs).max().unwrap_or(0);
    Document { width, height, titled, placed }.to_string()
}

#[derive(Template)]
#[template(path = "graph.svg")]
struct Document<'a> {
    width: i32,
    height: i32,
    titled: bool,
    placed: Vec<(i32, &'a Drawing)>,
}

/// One function's graph, laid out.
pub struct Drawing {
    name: String,
    width: i32,
    height: i32,
    boxes: Vec<Frame>,
    arrows: Vec<Arrow>,
}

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

struct Arrow {
    from: usize,
    to: usize,
    class: &'static str,
    path: String,
    head: String,
    /// `T` or `F`, and where it stands.
    label: Option<(char, i32, i32)>,
}

impl Drawing {
    pub fn new(Admitted(graph): Admitted) -> Drawing {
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
        let name = clip(&graph.name, MOST_COLUMNS);
        Drawing { name, width, height, boxes, arrows: arrows.collect() }
    }
}

fn frame(node: &Node, fact_columns: Option<usize>) -> Frame {
    let clipped = |line: &String| clip(line, MOST_COLUMNS);
    let lines: Vec<String> = if node.lines.len() <= MOST_LINES {
        node.lines.iter().map(clipped).collect()
    } else {
        let (head, tail) = (&node.lines[..MOST_LINES - 6], &node.lines[node.lines.len() - 5..]);
        let gap = format!("… {}", count(node.lines.len() - MOST_LINES + 1, "more line"));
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

/// A smooth curve that has the route's bends as its control points.
fn arrow(edge: &Edge, route: &[Point]) -> Option<Arrow> {
    let (&[start, second, ..], &[.., before, tip]) = (route, route) else { return None };
    let base = step(tip, before, 8.0, 0.0);
    let mut path = format!("M{:.0} {:.0}", start.x, start.y);
    for (index, pair) in route[1..].windows(2).enumerate() {
        let middle = Point { x: (pair[0].x + pair[1].x) / 2.0, y: (pair[0].y + pair[1].y) / 2.0 };
        let end = if index + 3 == route.len() { base } else { middle };
        write!(path, "Q{:.0} {:.0} {:.0} {:.0}", pair[0].x, pair[0].y, end.x, end.y).ok()?;
    }
    let corners = [tip, step(tip, before, 9.0, 4.0), step(tip, before, 9.0, -4.0)];
    let head = corners.map(|corner| format!("{:.1},{:.1}", corner.x, corner.y)).join(" ");
    let label = edge.outcome.map(|outcome| {
        let at = step(start, second, 14.0, 0.0);
        let aside = if second.x < start.x { -12.0 } else { 12.0 };
        (if outcome { 'T' } else { 'F' }, (at.x + aside) as i32, at.y as i32 + 3)
    });
    let class = match (edge.outcome, edge.is_back) {
        (Some(true), _) => "true",
        (Some(false), _) => "false",
        (None, true) => "back",
        (None, false) => "jump",
    };
    Some(Arrow { from: edge.from, to: edge.to, class, path, head, label })
}

/// The point `along` the way from one point to another, and `across` it.
fn step(from: Point, towards: Point, along: f64, across: f64) -> Point {
    let length = (towards.x - from.x).hypot(towards.y - from.y).max(0.01);
    let (x, y) = ((towards.x - from.x) / length, (towards.y - from.y) / length);
    Point { x: from.x + x * along - y * across, y: from.y + y * along + x * across }
}
