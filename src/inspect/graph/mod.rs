//! The control-flow graph as a picture: DOT for Graphviz, or SVG laid out here.

mod dot;
mod layout;
mod svg;

pub use dot::write_dot;
pub use layout::Budget;
pub use svg::svg;

use super::positions::positions;
use crate::ir::{Block, Cfg, Function, Module, Printer, Terminator};

/// The blocks of one function, as boxes of text.
pub struct Graph {
    pub name: String,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// How many columns to keep free above and below each block's text, for IN and OUT.
    pub fact_columns: Option<usize>,
}

/// One block. It is dead if nothing reaches it.
pub struct Node {
    pub block: Block,
    pub name: String,
    pub lines: Vec<String>,
    pub is_dead: bool,
}

/// A way between two nodes, each by its place in [`Graph::nodes`].
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// Which way the test went; none for a jump.
    pub outcome: Option<bool>,
    /// Whether it closes a loop.
    pub is_back: bool,
}

impl Graph {
    /// The blocks with their instructions. An unreachable block is left out if it is empty.
    pub fn of_ir(module: &Module, function: &Function) -> Graph {
        let printer = Printer::new(module, function);
        let cfg = Cfg::new(function);
        let shown = function.layout.iter().copied();
        let shown = shown.filter(|&it| cfg.is_reachable(it) || !function.insts(it).is_empty());
        Graph::new(module, function, &cfg, shown, |block| {
            let insts = function.insts(block).iter().map(|&inst| printer.inst(inst));
            insts.chain([printer.terminator(function.terminator(block))]).collect()
        })
    }

    /// The graph of these `blocks`, each showing its `lines`.
    pub(super) fn new(
        module: &Module,
        function: &Function,
        cfg: &Cfg,
        blocks: impl Iterator<Item = Block>,
        lines: impl Fn(Block) -> Vec<String>,
    ) -> Graph {
        let printer = Printer::new(module, function);
        let node = |block| {
            let is_dead = !cfg.is_reachable(block);
            Node { block, name: printer.block(block), lines: lines(block), is_dead }
        };
        let nodes: Vec<Node> = blocks.map(node).collect();
        let places = positions(nodes.iter().map(|node| node.block));

        let mut edges = Vec::new();
        for (from, node) in nodes.iter().enumerate() {
            let terminator = function.terminator(node.block);
            for (arm, target) in terminator.successors().enumerate() {
                let Some(to) = places[target] else { continue };
                let is_test = matches!(terminator, Terminator::Branch(..));
                let outcome = if is_test { Some(arm == 0) } else { None };
                let is_back = !node.is_dead && cfg.rank(target) <= cfg.rank(node.block);
                edges.push(Edge { from, to, outcome, is_back });
            }
        }
        Graph { name: module.names[function.name].to_owned(), nodes, edges, fact_columns: None }
    }
}
