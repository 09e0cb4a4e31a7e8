//! Data-flow analyses as tables of IN and OUT, in the source's own names.

mod chains;
mod loops;
mod report;

use std::io::{self, Write};

use rustc_hash::FxHashMap;

pub use chains::ChainTable;
pub use loops::{LoopTable, RangeTable};

use super::graph::Graph;
use super::positions::positions;
use super::spelling::Spelling;
use super::text::{Tone, clip, count};
use super::{Terminal, TooLarge};
use crate::analysis::{Analysis, Available, Constants, Direction, Dominance, Flat, Lattice};
use crate::analysis::{Liveness, Must, Reaching, Rounds, Set};
use crate::ir::{Cfg, Dominators, Func, Function, Module};
use crate::source::Sources;

/// An analysis that has a fact at each end of each block.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Problem {
    Liveness,
    Reaching,
    Available,
    Constants,
    Dominators,
}

impl Problem {
    pub const ALL: [Problem; 5] =
        [Self::Liveness, Self::Reaching, Self::Available, Self::Constants, Self::Dominators];

    pub fn title(self) -> &'static str {
        match self {
            Problem::Liveness => "live variables",
            Problem::Reaching => "reaching definitions",
            Problem::Available => "available expressions",
            Problem::Constants => "constants",
            Problem::Dominators => "dominators",
        }
    }

    /// Its direction, and how facts meet.
    pub fn character(self) -> &'static str {
        match self {
            Problem::Liveness => "backward, may",
            Problem::Reaching => "forward, may",
            Problem::Available | Problem::Dominators => "forward, must",
            Problem::Constants => "forward, conditional",
        }
    }
}

/// One analysis of one function. Its rows are those of the [`Listing`].
#[derive(Debug, serde::Serialize)]
pub struct Table {
    pub problem: Problem,
    /// Each fact's text, such as `x`, `a + b` or `n = 3`.
    pub facts: Vec<String>,
    /// The rows in the order that a round visits them.
    pub order: Vec<usize>,
    /// What each block starts from, before the first round.
    pub bottom: Vec<u32>,
    /// Every round if they were asked for, and else only the last: the fixed point.
    pub rounds: Vec<Vec<Row>>,
    pub round_count: usize,
    /// Of the lattice.
    pub height: usize,
    /// The most rounds that there could have been.
    pub bound: usize,
    /// Whether every round was asked for.
    #[serde(skip)]
    steps: bool,
}

/// IN and OUT, as indices into [`Table::facts`].
#[derive(Debug, PartialEq, Eq, serde::Serialize)]
pub struct Row(pub Vec<u32>, pub Vec<u32>);

/// A function's reachable blocks in layout order, with their statements.
pub struct Listing<'a> {
    pub graph: Graph,
    /// The row of each block's immediate dominator.
    parents: Vec<Option<usize>>,
    module: &'a Module,
    function: &'a Function,
    sources: &'a Sources,
    cfg: Cfg,
    spelling: Spelling<'a>,
}

/// The only fact at a block that constant propagation never gets to.
const NOT_REACHED: &str = "not reached";

/// The most blocks times lattice height, which bounds the memory. A constant counts 16 times.
const MAX_CELLS: usize = 1 << 26;
/// The most cells and instructions that all rounds together may visit, 64 cells to a step.
const MAX_STEPS: usize = 1 << 25;

impl<'a> Listing<'a> {
    pub fn new(module: &'a Module, func: Func, sources: &'a Sources) -> Self {
        let function = &module.functions[func];
        let (cfg, spelling) = (Cfg::new(function), Spelling::new(module, function));
        let blocks = function.layout.iter().copied().filter(|&block| cfg.is_reachable(block));
        let graph = Graph::new(module, function, &cfg, blocks, |it| spelling.statements(it));
        let rows = positions(graph.nodes.iter().map(|node| node.block));
        let dominators = Dominators::new(&cfg);
        let parent = |block| dominators.parent(block).and_then(|parent| rows[parent]);
        let parents = graph.nodes.iter().map(|node| parent(node.block)).collect();
        Listing { graph, parents, module, function, sources, cfg, spelling }
    }

    /// Solves `problem` by rounds, and keeps each of them if `steps` is set.
    /// The rounds that are kept may list `most_facts` in all.
    pub fn table(
        &self,
        problem: Problem,
        steps: bool,
        most_facts: usize,
    ) -> Result<Table, TooLarge> {
        let Listing { function, cfg, spelling, .. } = self;
        let printer = &spelling.printer;
        let solver = Solver { listing: self, problem, steps, most_facts };
        match problem {
            Problem::Liveness => {
                let liveness = Liveness::new(function);
                let names = liveness.variables.slots().iter().map(|&slot| printer.slot(slot));
                solver.over_sets(&liveness, names.collect(), |set| set)
            }
            Problem::Reaching => {
                let reaching = Reaching::new(function);
                solver.over_sets(&reaching, self.definition_names(&reaching), |set| set)
            }
            Problem::Available => {
                let available = Available::new(function);
                let names = available.expressions().iter().map(|&inst| spelling.expression(inst));
                solver.over_sets(&available, names.collect(), |Must(set)| set)
            }
            Problem::Dominators => {
                let names = cfg.order().iter().map(|&block| printer.block(block));
                solver.over_sets(&Dominance(cfg), names.collect(), |Must(set)| set)
            }
            Problem::Constants => solver.constants(),
        }
    }

    fn too_large(&self, title: &str, size: &str) -> TooLarge {
        let name = clip(&self.graph.name, 40);
        let message = format!("the table of {title} in `{name}` is too large: it has {size}");
        TooLarge::new(message, "pick a smaller function with `--function`")
    }
}

/// Runs an analysis round by round, and notes its facts in a [`Table`].
struct Solver<'a> {
    listing: &'a Listing<'a>,
    problem: Problem,
    steps: bool,
    most_facts: usize,
}

impl Solver<'_> {
    /// For an analysis whose facts are sets. `facts` has the text of each possible member.
    fn over_sets<A: Analysis>(
        &self,
        analysis: &A,
        facts: Vec<String>,
        set: impl Fn(&A::Fact) -> &Set,
    ) -> Result<Table, TooLarge> {
        let table = self.run(analysis, 1, |fact| set(fact).ones().map(|at| at as u32).collect())?;
        Ok(Table { facts, ..table })
    }

    /// A fact here is a variable with its value, and gets its number when it is first met.
    fn constants(&self) -> Result<Table, TooLarge> {
        let constants = Constants::new(self.listing.function);
        let mut facts = vec![NOT_REACHED.to_owned()];
        let mut known = FxHashMap::default();
        let table = self.run(&constants, 16, |(reached, held)| {
            if !reached {
                return vec![0];
            }
            let held = constants.variables.slots().iter().zip(&held.0);
            let named = held.filter_map(|(&slot, &content)| {
                let number = match content {
                    Flat::Bottom => return None,
                    Flat::Just(number) => Some(number),
                    Flat::Top => None,
                };
                Some(*known.entry((slot, number)).or_insert_with(|| {
                    let value = number.map_or("⊤".to_owned(), |number| number.to_string());
                    facts.push(format!("{} = {value}", self.listing.spelling.printer.slot(slot)));
                    facts.len() as u32 - 1
                }))
            });
            named.collect()
        })?;
        Ok(Table { facts, ..table })
    }

    /// The table without its facts' text. `weight` is the cost of a cell, against a bit's.
    fn run<A: Analysis>(
        &self,
        analysis: &A,
        weight: usize,
        mut list: impl FnMut(&A::Fact) -> Vec<u32>,
    ) -> Result<Table, TooLarge> {
        let Listing { function, cfg, graph, .. } = self.listing;
        let height = analysis.bottom().height();
        let cells = function.blocks.len() * height * weight;
        if cells > MAX_CELLS {
            let (blocks, levels) = (count(graph.nodes.len(), "block"), count(height, "level"));
            return Err(self.too_large(&format!("{blocks} and {levels} of lattice")));
        }
        let most_rounds = MAX_STEPS / (cells / 64 + function.ops.len() + function.blocks.len());
        let mut coming = Rounds::new(analysis, function, cfg).peekable();
        let (mut rounds, mut round_count, mut listed) = (Vec::new(), 0, 0);
        while let Some(round) = coming.next() {
            round_count += 1;
            if round_count > most_rounds.max(4) {
                let most = count(round_count - 1, "round");
                return Err(self.too_large(&format!("more than {most}")));
            }
            if self.steps || coming.peek().is_none() {
                let mut rows = Vec::new();
                for node in &graph.nodes {
                    let row = Row(list(round.at_start(node.block)), list(round.at_end(node.block)));
                    listed += row.0.len() + row.1.len() + 1;
                    if listed > self.most_facts {
                        let most = count(self.most_facts, "fact");
                        return Err(self.too_large(&format!("more than {most}")));
                    }
                    rows.push(row);
                }
                rounds.push(rows);
            }
        }
        let mut order: Vec<usize> = (0..graph.nodes.len()).collect();
        order.sort_by_key(|&row| cfg.rank(graph.nodes[row].block));
        if A::DIRECTION == Direction::Backward {
            order.reverse();
        }
        let (bottom, bound) = (list(&analysis.bottom()), Rounds::bound(analysis, cfg));
        let (problem, steps, facts) = (self.problem, self.steps, Vec::new());
        Ok(Table { problem, facts, order, bottom, rounds, round_count, height, bound, steps })
    }

    fn too_large(&self, size: &str) -> TooLarge {
        let mut error = self.listing.too_large(self.problem.title(), size);
        if self.steps {
            error.help += ", or leave out `--steps`";
        }
        error
    }
}

/// The first line of a function's report.
fn heading(out: &mut dyn Write, terminal: Terminal, name: &str, title: &str) -> io::Result<()> {
    writeln!(out, "{}: {title}", terminal.paint(Tone::Strong, &clip(name, 60)))
}
