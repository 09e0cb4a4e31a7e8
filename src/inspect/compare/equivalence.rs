//! Whether two functions are the same except for their names and their layout.
//!
//! Each is walked from its entry, so unreachable blocks never come up. Empty blocks are
//! stepped over, and a block that only one jump leads to counts as the rest of the block before
//! it. Blocks, results and variables are numbered as the walk meets them, and two equivalent
//! functions then read alike.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Both;
use crate::ir::{Block, Func, Function, Module, Op, Place, Printer, Slot, Terminator};
use crate::ir::{Type, Value};
use crate::source::{Sources, Span};

/// The first block in which two functions differ.
#[derive(Debug, Serialize)]
pub struct Difference {
    /// `FILE:LINE:COLUMN` of the first thing in it that differs.
    pub location: Option<String>,
    /// The block's label, instructions and terminator, under the names that `emit ir` shows.
    /// If a wrong branch led to it, that comes first.
    #[serde(flatten)]
    pub block: Both<Vec<String>>,
}

/// The functions of one name in both modules, in the order of the source.
pub fn paired_functions(modules: Both<&Module>) -> Vec<Both<Func>> {
    fn names(module: &Module) -> impl Iterator<Item = (&str, Func)> {
        module.functions.iter().map(|(func, function)| (&module.names[function.name], func))
    }
    let others: FxHashMap<&str, Func> = names(modules.ast).collect();
    let pair = |(name, single_pass)| Some(Both { single_pass, ast: *others.get(name)? });
    let mut pairs: Vec<Both<Func>> = names(modules.single_pass).filter_map(pair).collect();
    pairs.sort_by_key(|pair| modules.single_pass.functions[pair.single_pass].span);
    pairs
}

/// None if the two functions are equivalent.
pub fn first_difference(
    sides: Both<(&Module, &Function)>,
    sources: &Sources,
) -> Option<Difference> {
    let mut walks = sides.map(|(module, function)| Walk::new(module, function));
    // While the blocks agree so do their targets, and so the walks end together.
    while let (Some(single_pass), Some(ast)) = (walks.single_pass.next(), walks.ast.next()) {
        if single_pass.lines != ast.lines {
            let same = single_pass.lines.iter().zip(&ast.lines).take_while(|(a, b)| a == b).count();
            let runs = walks.as_ref().zip(Both { single_pass: &single_pass, ast: &ast });
            // Runs that start at different places are the fault of the branch that led to them.
            let starts = runs.map(|(walk, run)| walk.span(run, 0));
            let astray = starts.single_pass != starts.ast;
            let sides = runs.map(|(walk, run)| (walk, run, if astray { run.from } else { None }));
            let spans = sides.map(|(walk, run, from)| {
                from.map_or(walk.span(run, same), |from| walk.function.blocks[from].span)
            });
            let location = sources.describe(spans.single_pass).or(sources.describe(spans.ast));
            let block = sides.map(|(walk, run, from)| walk.show(from, run));
            return Some(Difference { location, block });
        }
    }
    None
}

/// Blocks that always run one after another, as one.
struct Run {
    /// The block whose branch first led here.
    from: Option<Block>,
    first: Block,
    last: Block,
    insts: Vec<Value>,
    terminator: Terminator,
    /// Each instruction, and then the terminator.
    lines: Vec<Vec<Token>>,
}

/// A part of an instruction, with nothing in it that depends on the order of lowering.
#[derive(PartialEq)]
enum Token {
    /// With its operands and its slot blanked; they follow it.
    Op(Op),
    /// With its operand blanked and its targets renumbered.
    End(Terminator),
    Result(Option<u32>),
    Variable(u32, Type, Box<[u32]>),
    Callee(String),
    Text(Vec<u8>),
}

/// Reads one function a run at a time.
struct Walk<'a> {
    module: &'a Module,
    function: &'a Function,
    /// The block that a branch to each block really leads to.
    landings: SecondaryMap<Block, Option<Block>>,
    /// How many ways lead into each block, once empty ones are stepped over.
    ways_in: SecondaryMap<Block, u32>,
    /// The first block of each run met so far with the block that led to it, and how many
    /// have been read.
    queue: Vec<(Block, Option<Block>)>,
    read: usize,
    runs: FxHashMap<Block, u32>,
    results: FxHashMap<Value, u32>,
    slots: FxHashMap<Slot, u32>,
}

impl<'a> Walk<'a> {
    fn new(module: &'a Module, function: &'a Function) -> Self {
        let mut walk = Walk {
            module,
            function,
            landings: SecondaryMap::new(),
            ways_in: SecondaryMap::new(),
            queue: Vec::new(),
            read: 0,
            runs: FxHashMap::default(),
            results: FxHashMap::default(),
            slots: function.params().zip(0..).collect(),
        };
        let start = walk.landing(function.entry());
        let mut edges = vec![start];
        while let Some(block) = edges.pop() {
            walk.ways_in[block] += 1;
            if walk.ways_in[block] == 1 {
                edges.extend(walk.terminator(block).successors());
            }
        }
        walk.meet(start, None);
        walk
    }

    /// The next run, breadth first, which reaches a value's definition before its uses.
    fn next(&mut self) -> Option<Run> {
        let (first, from) = *self.queue.get(self.read)?;
        self.read += 1;
        let (mut last, mut insts) = (first, self.function.insts(first).to_vec());
        while let Terminator::Jump(next) = self.terminator(last)
            && self.ways_in[next] == 1
        {
            insts.extend(self.function.insts(next));
            last = next;
        }
        let mut lines: Vec<Vec<Token>> = insts.iter().map(|&inst| self.inst(inst)).collect();
        let terminator = self.terminator(last);
        let (mut end, mut line) = (terminator, Vec::new());
        end.map_successors(|target| self.meet(target, Some(last)));
        if let Some(operand) = end.operand_mut() {
            self.operand(std::mem::replace(operand, Value::from_u32(0)), &mut line);
        }
        line.push(Token::End(end));
        lines.push(line);
        Some(Run { from, first, last, insts, terminator, lines })
    }

    /// The number of the run that starts at `block`.
    fn meet(&mut self, block: Block, from: Option<Block>) -> Block {
        Block::from_u32(*self.runs.entry(block).or_insert_with(|| {
            self.queue.push((block, from));
            self.queue.len() as u32 - 1
        }))
    }

    /// A block's terminator, with its targets past any empty blocks.
    fn terminator(&mut self, block: Block) -> Terminator {
        let mut terminator = self.function.decided_terminator(block);
        terminator.map_successors(|target| self.landing(target));
        terminator
    }

    /// Each empty block is marked as it is passed, so a loop of them lands on one of its own.
    fn landing(&mut self, mut block: Block) -> Block {
        let mut passed = Vec::new();
        while self.landings[block].is_none()
            && self.function.insts(block).is_empty()
            && let Terminator::Jump(next) = self.function.decided_terminator(block)
        {
            self.landings[block] = Some(block);
            passed.push(block);
            block = next;
        }
        let landing = self.landings[block].unwrap_or(block);
        for block in passed {
            self.landings[block] = Some(landing);
        }
        landing
    }

    fn inst(&mut self, inst: Value) -> Vec<Token> {
        let (function, mut line) = (self.function, Vec::new());
        self.op(function.ops[inst], &mut line);
        function.each_operand(inst, |operand| self.operand(operand, &mut line));
        self.results.insert(inst, self.results.len() as u32);
        line
    }

    fn operand(&mut self, value: Value, line: &mut Vec<Token>) {
        match self.function.ops[value] {
            constant if constant.is_constant() => self.op(constant, line),
            _ => line.push(Token::Result(self.results.get(&value).copied())),
        }
    }

    /// Adds the tokens of an operation, without its operands.
    fn op(&mut self, mut op: Op, line: &mut Vec<Token>) {
        match &mut op {
            Op::Call { callee, .. } => {
                line.push(Token::Callee(self.module.callee_name(*callee).to_owned()));
                return;
            }
            Op::Text(text) => {
                line.push(Token::Text(self.module.texts[*text].clone()));
                return;
            }
            Op::Load(_, Place::Slot(slot))
            | Op::Store(Place::Slot(slot), _)
            | Op::LocalArray(slot)
            | Op::Unset(slot)
            | Op::Zero(slot)
            | Op::Init { array: slot, .. } => {
                let (variable, next) = (&self.function.slots[*slot], self.slots.len() as u32);
                let number = *self.slots.entry(*slot).or_insert(next);
                line.push(Token::Variable(number, variable.ty, variable.dims.clone()));
                *slot = Slot::from_u32(0);
            }
            _ => {}
        }
        op.each_operand_mut(|operand| *operand = Value::from_u32(0));
        line.push(Token::Op(op));
    }

    /// The source of one line of a run.
    fn span(&self, run: &Run, line: usize) -> Span {
        let end = self.function.blocks[run.last].span;
        run.insts.get(line).map_or(end, |&inst| self.function.span_of(inst))
    }

    /// A run as text, after the branch of `from` if that is given.
    fn show(&self, from: Option<Block>, run: &Run) -> Vec<String> {
        let printer = Printer::new(self.module, self.function);
        let label = |block| format!("{}:", printer.block(block));
        let end = |terminator| format!("  {}", printer.terminator(terminator));
        let mut lines = Vec::new();
        if let Some(from) = from {
            lines.extend([label(from), "  ...".to_owned(), end(self.function.terminator(from))]);
        }
        lines.push(label(run.first));
        lines.extend(run.insts.iter().map(|&inst| format!("  {}", printer.inst(inst))));
        lines.push(end(run.terminator));
        lines
    }
}
