//! Where the boxes and arrows go. Only this file knows dugong, a port of the layout
//! library dagre.

use std::collections::BTreeMap;

use dugong::graphlib::{self, GraphOptions};
use dugong::{EdgeLabel, GraphLabel, NodeLabel};

use super::{Edge, Graph};
use crate::inspect::TooLarge;
use crate::inspect::text::{clip, count};

/// Layout takes more than linear time, and nobody reads a larger picture.
const MAX_BLOCKS: usize = 300;
/// An edge is a chain of hidden nodes, one for each row that it passes, and they cost as well.
const MAX_EDGE_ROWS: usize = 4000;

/// A few seconds of layout, whose time is roughly quadratic in blocks and edge rows.
const TOTAL_COST: usize = 6_000_000;

const MARGIN: f64 = 20.0;
/// How far an edge from a block to itself stands out.
const LOOP_REACH: f64 = 20.0;

/// A place or a size, in pixels.
#[derive(Debug, Clone, Copy, Default)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// One graph's picture.
pub struct Layout {
    pub size: Point,
    /// The top left corner of each node.
    pub corners: Vec<Point>,
    /// The legs of each edge, from its source to its target.
    pub routes: Vec<Vec<Leg>>,
}

/// A vertical stretch of an edge. Edges bend only between rows, so none crosses a box.
#[derive(Debug, Clone, Copy)]
pub struct Leg {
    pub x: f64,
    pub from: f64,
    pub to: f64,
    /// 1 going down and -1 going up, even if the leg has no length.
    pub heading: f64,
}

/// How much more may be laid out for one command.
pub struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Budget(TOTAL_COST)
    }
}

impl Budget {
    /// Refuses at once a graph that would take too long, alone or after the others.
    pub(super) fn spend(&mut self, graph: &Graph) -> Result<(), TooLarge> {
        let (name, blocks, rows) = (clip(&graph.name, 40), graph.nodes.len(), edge_rows(graph));
        if blocks > MAX_BLOCKS || rows > MAX_EDGE_ROWS {
            let size = count(blocks, "block");
            let reason = if blocks > MAX_BLOCKS {
                format!("it has {size}, and the limit is {MAX_BLOCKS}")
            } else {
                format!("too many long edges pass its {size}")
            };
            let help = "pick another with `--function`, or give the DOT of `emit cfg` to Graphviz";
            return Err(TooLarge::new(format!("`{name}` is too large to draw: {reason}"), help));
        }
        let Some(left) = self.0.checked_sub((100 + blocks + rows / 4) * (rows + 1)) else {
            let message = format!("there is too much to draw from `{name}` on");
            return Err(TooLarge::new(message, "pick one function with `--function`"));
        };
        self.0 = left;
        Ok(())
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

/// `sizes` are those of the nodes' boxes.
pub fn layout(graph: &Graph, sizes: &[Point]) -> Layout {
    let (centres, bends) = arrange(graph, sizes);
    // Each row's top and bottom, by its middle.
    let mut rows: BTreeMap<i64, (f64, f64)> = BTreeMap::new();
    for (centre, size) in centres.iter().zip(sizes) {
        let (top, bottom) = rows.entry(centre.y as i64).or_insert((centre.y, centre.y));
        (*top, *bottom) = (top.min(centre.y - size.y / 2.0), bottom.max(centre.y + size.y / 2.0));
    }
    let row = |node: usize| rows[&(centres[node].y as i64)];
    let corner = |node: usize| Point { x: centres[node].x - sizes[node].x / 2.0, y: row(node).0 };

    let down = |x, (from, to)| Leg { x, from, to, heading: 1.0 };
    let route = |(edge, bends): (&Edge, &Vec<Point>)| {
        let (upper, lower) = ends(edge);
        let (top, bottom) = (row(upper).0, row(upper).0 + sizes[upper].y);
        if upper == lower {
            let side = corner(upper).x + sizes[upper].x;
            let up = Leg { x: side + LOOP_REACH, from: bottom, to: top, heading: -1.0 };
            return vec![down(side - 12.0, (bottom, bottom)), up, down(side - 12.0, (top, top))];
        }
        let passed =
            bends.iter().filter_map(|bend| Some(down(bend.x, *rows.get(&(bend.y as i64))?)));
        let first = down(centres[upper].x, (bottom, row(upper).1));
        let last = down(centres[lower].x, (row(lower).0, row(lower).0));
        [first].into_iter().chain(passed).chain([last]).collect()
    };
    let mut routes: Vec<Vec<Leg>> = graph.edges.iter().zip(&bends).map(route).collect();
    spread_ends(graph, sizes, &mut routes);
    // Every route was made from the top down, but one that closes a loop runs upwards.
    for (edge, legs) in graph.edges.iter().zip(&mut routes) {
        if edge.is_back && edge.from != edge.to {
            legs.reverse();
            for leg in legs {
                *leg = Leg { x: leg.x, from: leg.to, to: leg.from, heading: -1.0 };
            }
        }
    }
    framed((0..sizes.len()).map(corner).collect(), sizes, routes)
}

/// The upper and the lower node. A loop's head always stands above its body.
fn ends(edge: &Edge) -> (usize, usize) {
    if edge.is_back { (edge.to, edge.from) } else { (edge.from, edge.to) }
}

/// Asks dugong for the middle of each node, and the bends of each edge from the top down.
fn arrange(graph: &Graph, sizes: &[Point]) -> (Vec<Point>, Vec<Vec<Point>>) {
    let key = |index: usize| format!("n{index:04}");
    let options = GraphOptions { directed: true, multigraph: true, compound: false };
    let mut placed = graphlib::Graph::new(options);
    let gaps = GraphLabel { nodesep: 24.0, ranksep: 40.0, edgesep: 16.0, ..Default::default() };
    placed.set_graph(gaps);
    for (node, size) in sizes.iter().enumerate() {
        let has_loop = graph.edges.iter().any(|edge| ends(edge) == (node, node));
        let width = size.x + if has_loop { 2.0 * LOOP_REACH } else { 0.0 };
        placed.set_node(key(node), NodeLabel { width, height: size.y, ..Default::default() });
    }
    // The first order of each row follows the edges as they were added. With the short ones
    // first, the long ones start at the side, and cross half as often.
    let mut edges: Vec<_> =
        graph.edges.iter().enumerate().filter(|(_, it)| it.from != it.to).collect();
    edges.sort_by_key(|(_, edge)| edge.from.abs_diff(edge.to));
    for (index, edge) in edges {
        let (upper, lower) = ends(edge);
        placed.set_edge_named(key(upper), key(lower), Some(key(index)), Some(EdgeLabel::default()));
    }
    dugong::layout(&mut placed).expect("every box has a size, and every edge a length");

    let centre = |node| {
        let (x, y) = placed.node(&key(node)).and_then(|it| it.x.zip(it.y)).unwrap_or_default();
        Point { x, y }
    };
    let bends = |(index, edge): (usize, &Edge)| {
        let (upper, lower) = ends(edge);
        let label = placed.edge(&key(upper), &key(lower), Some(&key(index)));
        match label.map(|label| label.points.as_slice()) {
            Some([_, bends @ .., _]) => bends.iter().map(|it| Point { x: it.x, y: it.y }).collect(),
            _ => Vec::new(),
        }
    };
    ((0..sizes.len()).map(centre).collect(), graph.edges.iter().enumerate().map(bends).collect())
}

/// Gives the edges at one side of a node their own places, in the order of where they lead.
fn spread_ends(graph: &Graph, sizes: &[Point], routes: &mut [Vec<Leg>]) {
    let mut sides: BTreeMap<_, Vec<(f64, usize, usize)>> = BTreeMap::new();
    for (index, edge) in graph.edges.iter().enumerate().filter(|(_, it)| it.from != it.to) {
        let ((upper, lower), legs) = (ends(edge), &routes[index]);
        let last = legs.len() - 1;
        sides.entry((upper, "bottom")).or_default().push((legs[1].x, index, 0));
        sides.entry((lower, "top")).or_default().push((legs[last - 1].x, index, last));
    }
    for ((node, _), mut edges) in sides {
        edges.sort_by(|a, b| a.0.total_cmp(&b.0));
        let pitch = sizes[node].x / (edges.len() + 1) as f64;
        for (place, (_, edge, leg)) in edges.into_iter().enumerate() {
            routes[edge][leg].x += pitch * (place + 1) as f64 - sizes[node].x / 2.0;
        }
    }
}

/// Moves everything inside a margin. Edges may stand out further than any box.
fn framed(mut corners: Vec<Point>, sizes: &[Point], mut routes: Vec<Vec<Leg>>) -> Layout {
    let xs = corners.iter().map(|corner| corner.x).chain(routes.iter().flatten().map(|leg| leg.x));
    let shift = MARGIN - xs.fold(f64::MAX, f64::min);
    let mut size = Point::default();
    for (corner, node) in corners.iter_mut().zip(sizes) {
        *corner = Point { x: corner.x + shift, y: corner.y + MARGIN };
        size = Point { x: size.x.max(corner.x + node.x), y: size.y.max(corner.y + node.y) };
    }
    for leg in routes.iter_mut().flatten() {
        (leg.x, leg.from, leg.to) = (leg.x + shift, leg.from + MARGIN, leg.to + MARGIN);
        size.x = size.x.max(leg.x);
    }
    Layout { size: Point { x: size.x + MARGIN, y: size.y + MARGIN }, corners, routes }
}
