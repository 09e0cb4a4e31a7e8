//! The views of one compiled function: its IR, graph, threaded code, lowerings and analyses.

use serde::Serialize;

use super::{Page, Pictures};
use crate::inspect::TooLarge;
use crate::inspect::compare::{self, Both, first_difference, side_by_side};
use crate::inspect::flow::{Listing, Problem, Row, Table};
use crate::inspect::graph::{Budget, Graph, svg};
use crate::inspect::positions::positions;
use crate::inspect::text::width;
use crate::inspect::traced::ByLanguage;
use crate::ir::{self, Func, Function, Module, Printer, Terminator};
use crate::optimize::{Target, optimize};
use crate::source::Span;
use crate::threaded::disassemble;

/// The most facts in one table, for each instruction and block of its function. This keeps
/// the page in step with the program.
const FACTS_PER_INSTRUCTION: usize = 120;
/// The room for IN or OUT on a block. The table beside the graph has the rest.
const FACT_COLUMNS: usize = 30;

/// The views of a finished function. One that was not asked for, or that Forth lacks, is none.
#[derive(Serialize)]
pub struct Listings {
    graph: Option<Result<String, TooLarge>>,
    /// As lowered and, for SysY, optimised.
    threaded: Vec<String>,
    lowerings: Option<Lowerings>,
    flow: Option<Flow>,
}

/// A block of the Compile view.
#[derive(Serialize)]
pub struct Block {
    name: String,
    insts: Vec<Inst>,
    /// The terminator up to its targets, which the page fills in as they are resolved.
    exit: String,
    targets: Vec<usize>,
    line: u32,
}

/// `value` tells at which step the instruction came to be.
#[derive(Serialize)]
struct Inst {
    text: String,
    line: u32,
    value: u32,
}

/// The Lowerings view. `blocks` counts those of each side.
#[derive(Serialize)]
struct Lowerings {
    equivalent: bool,
    blocks: Both<usize>,
    rows: Vec<Pair>,
}

/// A line of each lowering's IR, and the source line that they came from.
#[derive(Serialize)]
struct Pair {
    #[serde(flatten)]
    row: compare::Row,
    line: u32,
}

/// The Analysis view: the blocks' names, their graph, and each analysis of them.
#[derive(Serialize)]
struct Flow {
    blocks: Vec<String>,
    svg: Result<String, TooLarge>,
    /// In the order of [`Problem::ALL`].
    tables: Vec<Result<Table, TooLarge>>,
}

/// What the functions of one page share.
pub struct CodeViews<'a> {
    page: &'a Page<'a>,
    module: &'a Module,
    optimized: Option<Module>,
    pictures: Pictures,
    budget: Budget,
}

impl<'a> CodeViews<'a> {
    pub fn new(page: &'a Page<'a>, module: &'a Module, pictures: Pictures) -> Self {
        let mut optimized = None;
        if !page.traced.is_forth() {
            optimize(optimized.insert(module.clone()), Target::Threaded, None);
        }
        CodeViews { page, module, optimized, pictures, budget: Budget::default() }
    }

    /// `place` is the function's on the page.
    pub fn code(&mut self, func: Func, place: usize) -> Listings {
        let (function, traced) = (&self.module.functions[func], self.page.traced);
        let mut code = Listings { graph: None, threaded: Vec::new(), lowerings: None, flow: None };
        if [Pictures::All, Pictures::GraphOf(place)].contains(&self.pictures) {
            code.graph = Some(svg(&[Graph::of_ir(self.module, function)], false, &mut self.budget));
        }
        let lowered = match &traced.by_language {
            ByLanguage::Forth { lowered } => lowered,
            ByLanguage::Sysy { from_tree, .. } => {
                code.lowerings = self.lowerings(function, from_tree.as_ref());
                if [Pictures::All, Pictures::AnalysesOf(place)].contains(&self.pictures) {
                    code.flow = Some(self.flow(func));
                }
                self.module
            }
        };
        let modules = std::iter::once(lowered).chain(&self.optimized);
        code.threaded = modules.map(|module| disassemble(module, func, &traced.sources)).collect();
        code
    }

    /// The function may be unfinished, and have holes.
    pub fn blocks(&self, func: Func) -> Vec<Block> {
        let function = &self.module.functions[func];
        let printer = Printer::new(self.module, function);
        let numbers = positions(function.layout.iter().copied());
        // A hole has no target yet, and the page never shows this 0.
        let number = |block| numbers[block].unwrap_or(0);
        let inst = |&inst: &ir::Value| Inst {
            text: printer.inst(inst),
            line: self.page.line(function.span_of(inst)),
            value: inst.as_u32(),
        };
        let block = |&block: &ir::Block| Block {
            name: printer.block(block),
            insts: function.insts(block).iter().map(inst).collect(),
            exit: match function.terminator(block) {
                Terminator::Jump(_) => "jump ".to_owned(),
                Terminator::Branch(test, ..) => format!("branch {}, ", printer.value(test)),
                other => printer.terminator(other),
            },
            targets: function.terminator(block).successors().map(number).collect(),
            line: self.page.line(function.blocks[block].span),
        };
        function.layout.iter().map(block).collect()
    }

    /// None if the AST lowering refuses the program.
    fn lowerings(&self, function: &Function, from_tree: Option<&Module>) -> Option<Lowerings> {
        let from_tree = from_tree?;
        let twin =
            &from_tree.functions[from_tree.function_named(&self.module.names[function.name])?];
        let sides = Both { single_pass: (self.module, function), ast: (from_tree, twin) };
        let mut lines = sides.map(|(_, function)| self.listed_lines(function).into_iter());
        let pair = |row: compare::Row| {
            let left =
                if row.lines.single_pass.is_some() { lines.single_pass.next() } else { None };
            let right = if row.lines.ast.is_some() { lines.ast.next() } else { None };
            Pair { row, line: left.or(right).unwrap_or(0) }
        };
        Some(Lowerings {
            equivalent: first_difference(sides, &self.page.traced.sources).is_none(),
            blocks: sides.map(|(_, function)| function.layout.len()),
            rows: side_by_side(sides).into_iter().map(pair).collect(),
        })
    }

    /// The source line of each line that [`Printer`] writes for a function; 0 for a label.
    fn listed_lines(&self, function: &Function) -> Vec<u32> {
        let mut spans = vec![function.span];
        spans.extend(function.slots.values().skip(function.params().len()).map(|slot| slot.span));
        for &block in &function.layout {
            spans.push(Span::NONE);
            spans.extend(function.insts(block).iter().map(|&inst| function.span_of(inst)));
            spans.push(function.blocks[block].span);
        }
        spans.into_iter().map(|span| self.page.line(span)).collect()
    }

    fn flow(&mut self, func: Func) -> Flow {
        let function = &self.module.functions[func];
        let mut listing = Listing::new(self.module, func, &self.page.traced.sources);
        let most_facts = FACTS_PER_INSTRUCTION * (function.ops.len() + function.blocks.len());
        let tables =
            Vec::from(Problem::ALL.map(|problem| listing.table(problem, true, most_facts)));
        // Each box gets room for the longest IN or OUT of any round of any analysis.
        let longest = |table: &Table| {
            let length = |facts: &Vec<u32>| -> usize {
                facts.iter().map(|&fact| width(&table.facts[fact as usize]) + 2).sum()
            };
            let ends = table.rounds.iter().flatten().flat_map(|Row(start, end)| [start, end]);
            ends.map(length).max()
        };
        let longest = tables.iter().flatten().filter_map(longest).max().unwrap_or(0);
        let columns = (longest + "OUT ".len()).min(FACT_COLUMNS);
        listing.graph.fact_columns = Some(columns);
        let blocks = listing.graph.nodes.iter().map(|node| node.name.clone()).collect();
        Flow { blocks, svg: svg(&[listing.graph], false, &mut self.budget), tables }
    }
}
