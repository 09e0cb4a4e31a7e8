//! A record of what the control-flow stack did, step by step.

use cranelift_entity::EntityRef;

use super::entry::Id;
use super::locals::Tree;
use super::{Control, Cursor, Entry, Lot};
use crate::ir::Block;
use crate::source::{Interner, Span, Symbol};

/// What the control-flow stack did in a whole program.
///
/// Its size is linear in the steps: each step's stack shares its bottom with the one before.
#[derive(Debug, Default, Clone)]
pub struct Trace {
    /// Those of each definition together, in the order taken.
    pub steps: Vec<Step>,
    /// Every entry: those of each definition together, in the order pushed.
    pub entries: Vec<TracedEntry>,
    /// In the order started. After an error the last may be unfinished.
    pub definitions: Vec<TracedDefinition>,
    /// The names of the words, definitions and locals here. These are not the module's.
    pub names: Interner,
    nodes: Vec<Node>,
}

/// One action on one entry.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    /// Where `word` stands.
    pub span: Span,
    /// The word in the source, such as `while`.
    pub word: Symbol,
    /// The kernel word that it ran, such as `cs-roll`.
    pub primitive: &'static str,
    /// What that did to the entry.
    pub action: Action,
    /// The entry acted on, in [`Trace::entries`].
    pub entry: usize,
    /// The IR after the step.
    pub extent: Extent,
    /// The top node of the stack after the step.
    top: Option<u32>,
}

/// What a step does to an entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// Made, and put on top.
    Push,
    /// Copied from this far below the top.
    Pick(u32),
    /// Moved from this far below the top.
    Roll(u32),
    /// Dropped by `CS-DROP`, or a scope or definition ended.
    Drop,
    /// An orig left the stack, to wait.
    Park(Parking),
    /// An orig's hole, which is its address, got this target.
    Resolve(Block),
    /// A dest was consumed by a branch to it.
    BranchBack(Block),
}

impl Action {
    /// The name in a trace.
    pub fn name(self) -> &'static str {
        match self {
            Action::Push => "push",
            Action::Pick(_) => "pick",
            Action::Roll(_) => "roll",
            Action::Drop => "drop",
            Action::Park(_) => "park",
            Action::Resolve(_) => "resolve",
            Action::BranchBack(_) => "branch",
        }
    }
}

/// Where a parked orig waits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Parking {
    /// In the innermost gathering of a lot.
    Lot(Lot),
    /// Among the pending condition's true or false origs.
    Condition(bool),
}

/// How much of a function existed. Values and the layout only grow while it is built.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Extent {
    /// The values numbered below this.
    pub values: u32,
    /// This many blocks of the layout.
    pub blocks: u32,
    /// Whether the last of them had no terminator yet.
    pub open: bool,
}

/// An entry in a trace.
#[derive(Debug, Clone, Copy)]
pub struct TracedEntry {
    /// As it was pushed.
    pub entry: Entry,
    /// Its definition, in [`Trace::definitions`].
    pub definition: usize,
}

/// A function or a colon definition in a trace.
#[derive(Debug, Clone)]
pub struct TracedDefinition {
    /// In [`Trace::names`].
    pub name: Symbol,
    /// Where it starts.
    pub span: Span,
    locals: Tree,
}

/// An entry on a stack, which is a linked list so that steps can share it.
#[derive(Debug, Clone, Copy)]
struct Node {
    entry: u32,
    below: Option<u32>,
    height: u32,
}

impl Trace {
    /// Brings the steps and the entries of each definition together, which a quotation splits.
    fn grouped(mut self) -> Trace {
        let mut order: Vec<usize> = (0..self.entries.len()).collect();
        order.sort_by_key(|&entry| self.entries[entry].definition);
        let mut places = vec![0; order.len()];
        for (place, &entry) in order.iter().enumerate() {
            places[entry] = place;
        }
        self.entries = order.iter().map(|&entry| self.entries[entry]).collect();
        for node in &mut self.nodes {
            node.entry = places[node.entry as usize] as u32;
        }
        for step in &mut self.steps {
            step.entry = places[step.entry];
        }
        self.steps.sort_by_key(|step| self.entries[step.entry].definition);
        self
    }

    /// The stack after a step, from the top down, as places in [`entries`](Self::entries).
    pub fn stack(&self, step: &Step) -> impl Iterator<Item = usize> {
        let node = |at: u32| self.nodes[at as usize];
        let nodes = std::iter::successors(step.top.map(node), move |it| it.below.map(node));
        nodes.map(|node| node.entry as usize)
    }

    /// How many entries are on the stack after a step.
    pub fn height(&self, step: &Step) -> usize {
        step.top.map_or(0, |top| self.nodes[top as usize].height as usize)
    }

    /// The names of the locals visible at an entry, newest first.
    pub fn locals(&self, entry: usize) -> impl Iterator<Item = &str> {
        let TracedEntry { entry, definition } = self.entries[entry];
        self.definitions[definition].locals.iter(entry.locals).map(|local| &self.names[local.name])
    }
}

/// A trace that is being made.
#[derive(Debug, Default)]
pub(super) struct Recorder {
    trace: Trace,
    /// How many steps have their stack.
    settled: usize,
    /// The data stack when last seen, and the topmost node at or under each of its cells.
    cells: Vec<i64>,
    tops: Vec<Option<u32>>,
}

/// Where the open definition and each of its entries are in the trace.
#[derive(Debug, Default)]
pub(super) struct Chapter {
    definition: usize,
    entries: Vec<u32>,
}

impl Recorder {
    pub fn start(&mut self, name: Symbol, span: Span) -> Chapter {
        let definition = self.trace.definitions.len();
        self.trace.definitions.push(TracedDefinition { name, span, locals: Tree::default() });
        self.forget_stack();
        Chapter { definition, entries: Vec::new() }
    }

    /// In another definition, other cells are entries. So the whole stack must be read again.
    pub fn forget_stack(&mut self) {
        self.cells.clear();
    }
}

impl Control {
    /// Records the definitions started from now on.
    pub fn start_trace(&mut self) {
        self.abandon();
        self.recorder = Some(Box::default());
    }

    pub fn is_tracing(&self) -> bool {
        self.recorder.is_some()
    }

    /// Stops recording. `names` holds the symbols that were passed in.
    pub fn take_trace(&mut self, names: &Interner) -> Option<Trace> {
        self.keep_locals();
        Some(Trace { names: names.clone(), ..self.recorder.take()?.trace.grouped() })
    }

    /// Completes the steps of the primitive that just ran, given the data stack after it.
    /// Any Forth word may have moved the entries, so they are read from there.
    pub fn observe(&mut self, primitive: &'static str, cells: &[i64]) {
        let Some(mut recorder) = self.recorder.take() else { return };
        let Recorder { trace, settled, cells: seen, tops } = &mut *recorder;
        // The cells that have not changed keep their nodes.
        let kept = common_prefix(seen, cells);
        seen.truncate(kept);
        seen.extend_from_slice(&cells[kept..]);
        tops.truncate(kept);
        let mut top = tops.last().copied().flatten();
        for &cell in &cells[kept..] {
            if let Some(id) = self.id(cell) {
                let height = top.map_or(0, |top| trace.nodes[top as usize].height) + 1;
                let entry = self.chapter.entries[id.index()];
                let below = top.replace(trace.nodes.len() as u32);
                trace.nodes.push(Node { entry, below, height });
            }
            tops.push(top);
        }
        for step in &mut trace.steps[*settled..] {
            (step.primitive, step.top) = (primitive, top);
        }
        *settled = trace.steps.len();
        self.recorder = Some(recorder);
    }

    pub(super) fn record(&mut self, cursor: &Cursor, action: Action, id: Id) {
        if self.is_tracing() {
            self.add_step(cursor, action, id);
        }
    }

    /// `observe` fills in the step's primitive and stack.
    #[cold]
    fn add_step(&mut self, cursor: &Cursor, action: Action, id: Id) {
        let Some(Recorder { trace, .. }) = self.recorder.as_deref_mut() else { return };
        if action == Action::Push {
            self.chapter.entries.push(trace.entries.len() as u32);
            let (entry, definition) = (self.records[id].entry, self.chapter.definition);
            trace.entries.push(TracedEntry { entry, definition });
        }
        let function = cursor.builder.function();
        let extent = Extent {
            values: function.ops.len() as u32,
            blocks: function.layout.len() as u32,
            open: cursor.builder.current().is_some(),
        };
        let (span, word, entry) =
            (cursor.span, cursor.word, self.chapter.entries[id.index()] as usize);
        trace.steps.push(Step { span, word, primitive: "", action, entry, extent, top: None });
    }

    /// Hands the locals of the definition that is ending to the trace.
    pub(super) fn keep_locals(&mut self) {
        if let Some(recorder) = &mut self.recorder
            && !self.records.is_empty()
            && let Some(definition) = recorder.trace.definitions.get_mut(self.chapter.definition)
        {
            definition.locals = self.locals.clone();
        }
    }
}

/// How many cells two stacks share, from the bottom.
fn common_prefix(a: &[i64], b: &[i64]) -> usize {
    /// Whole chunks compare as memory, which keeps a deep stack cheap.
    const CHUNK: usize = 256;
    let chunks = a.chunks_exact(CHUNK).zip(b.chunks_exact(CHUNK));
    let start = chunks.take_while(|(a, b)| a == b).count() * CHUNK;
    start + a[start..].iter().zip(&b[start..]).take_while(|(a, b)| a == b).count()
}
