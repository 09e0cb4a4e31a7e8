//! Where the boxes and arrows go. Only this file knows dagre.

use dagre::graph::GraphOptions;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};

use super::Graph;
use crate::inspect::TooLarge;
use crate::inspect::text::{clip, count};

/// Layout takes more than linear time, and nobody reads a larger picture.
const MOST_BLOCKS: usize = 300;
/// An edge is a chain of hidden nodes, one for each row that it passes, and they cost as well.
const MOST_EDGE_ROWS: usize = 4000;

/// A few seconds of layout, whose time goes roughly with blocks times edge rows.
const TOTAL_COST: usize = 3_000_000;

const MARGIN: f64 = 16.0;
/// How far an edge from a block to itself stands out.
const LOOP_REACH: f64 = 26.0;

#[derive(Debug, Clone, Copy, Default)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

pub struct Layout {
    pub size: Point,
    /// The top left corner of each node.
    pub corners: Vec<Point>,
    /// The points of each edge, from its source to its target.
    pub routes: Vec<Vec<Point>>,
}

/// How much more may be laid out for one command.
pub struct Budget(usize);

/// A graph that is small enough to lay out.
pub struct Admitted<'a>(pub(super) &'a Graph);

impl Default for Budget {
    fn default() -> Self {
        Budget(TOTAL_COST)
    }
}

impl Budget {
    /// Refuses at once a graph that would take too long, alone or after the others.
    pub fn admit<'a>(&mut self, graph: &'a Graph) -> Result<Admitted<'a>, TooLarge> {
        let (name, blocks, rows) = (clip(&graph.name, 40), graph.nodes.len(), edge_rows(graph));
        let size = count(blocks, "block");
        let message = if blocks > MOST_BLOCKS {
            format!("`{name}` is too large to draw: it has {size}, and the limit is {MOST_BLOCKS}")
        } else if rows > MOST_EDGE_ROWS {
            format!("`{name}` is too large to draw: too many long edges pass its {size}")
        } else if let Some(left) = self.0.checked_sub((blocks + 100) * (rows + 1)) {
            self.0 = left;
            return Ok(Admitted(graph));
        } else {
            let message = format!("there is too much to draw from `{name}` on");
            return Err(TooLarge {
                message,
                help: "pick one function with `--function`".to_owned(),
            });
        };
        let help = "pick another with `--function`, or give the DOT of `emit cfg` to Graphviz";
        Err(TooLarge { message, help: help.to_owned() })
    }
}

/// The rows that all edges span, if each node stands as high as it can.
fn edge_rows(graph: &Graph) -> usize {
    let mut rows = vec![0; graph.nodes.len()];
    for edge in graph.edges.iter().filter(|edge| edge.from < edge.to) {
        rows[edge.to] = usize::max(rows[edge.to], rows[edge.from] + 1);
    }
    graph.edges.iter().map(|edge| rows[edge.from].abs_diff(rows[edge.to])).sum()
}

pub fn layout(graph: &Graph, sizes: &[Point]) -> Layout {
    let options = GraphOptions { directed: true, multigraph: true, compound: true };
    let mut placed = dagre::graph::Graph::with_options(options);
    let has_loop = |node| graph.edges.iter().any(|edge| edge.from == node && edge.to == node);
    for (node, size) in sizes.iter().enumerate() {
        let width = size.x + if has_loop(node) { 2.0 * LOOP_REACH } else { 0.0 };
        placed.set_node(key(node), Some(NodeLabel { width, height: size.y, ..Default::default() }));
    }
    // A back edge goes in reversed, so that a loop's head always stands above its body.
    let ends = |edge: &super::Edge| match edge.is_back {
        true => (key(edge.to), key(edge.from)),
        false => (key(edge.from), key(edge.to)),
    };
    for (index, edge) in graph.edges.iter().enumerate().filter(|(_, it)| it.from != it.to) {
        let (upper, lower) = ends(edge);
        let label = EdgeLabel { weight: if edge.is_back { 1 } else { 3 }, ..Default::default() };
        placed.set_edge(upper, lower, Some(label), Some(&key(index)));
    }
    let options =
        LayoutOptions { nodesep: 28.0, ranksep: 40.0, edgesep: 18.0, ..Default::default() };
    dagre::layout(&mut placed, Some(options));

    let corner = |(node, size): (usize, &Point)| {
        let centre = placed.node(&key(node)).and_then(|node| node.x.zip(node.y));
        let (x, y) = centre.unwrap_or_default();
        Point { x: x - size.x / 2.0, y: y - size.y / 2.0 }
    };
    let corners: Vec<Point> = sizes.iter().enumerate().map(corner).collect();
    let route = |(index, edge): (usize, &super::Edge)| {
        let (upper, lower) = ends(edge);
        let Some(label) = placed.edge(&upper, &lower, Some(&key(index))) else {
            return self_loop(corners[edge.from], sizes[edge.from]);
        };
        let points = label.points.iter().map(|point| Point { x: point.x, y: point.y });
        if edge.is_back { points.rev().collect() } else { points.collect() }
    };
    let routes = graph.edges.iter().enumerate().map(route).collect();
    framed(corners, sizes, routes)
}

fn key(index: usize) -> String {
    format!("n{index:04}")
}

fn self_loop(corner: Point, size: Point) -> Vec<Point> {
    let (side, middle) = (corner.x + size.x, corner.y + size.y / 2.0);
    let offsets = [(0.0, 12.0), (LOOP_REACH, 12.0), (LOOP_REACH, -12.0), (0.0, -12.0)];
    offsets.map(|(x, y)| Point { x: side + x, y: middle + y }).to_vec()
}

/// Moves everything inside a margin. Edges may stand out further than any box.
fn framed(mut corners: Vec<Point>, sizes: &[Point], mut routes: Vec<Vec<Point>>) -> Layout {
    let left =
        corners.iter().chain(routes.iter().flatten()).map(|it| it.x).fold(f64::MAX, f64::min);
    for point in corners.iter_mut().chain(routes.iter_mut().flatten()) {
        *point = Point { x: point.x - left + MARGIN, y: point.y + MARGIN };
    }
    let far =
        corners.iter().zip(sizes).map(|(at, size)| Point { x: at.x + size.x, y: at.y + size.y });
    let size = far.chain(routes.iter().flatten().copied()).fold(Point::default(), |size, point| {
        Point { x: size.x.max(point.x + MARGIN), y: size.y.max(point.y + MARGIN) }
    });
    Layout { size, corners, routes }
}
