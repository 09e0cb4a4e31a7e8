//! A function that ran: its threaded code, its variables, and where its branches came from.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use crate::inspect::page::{Extent, Page};
use crate::inspect::traced::ByLanguage;
use crate::ir::{Block, Func, Function, Module, Printer, Slot, Variable};
use crate::source::{Sources, Span};
use crate::sysy::derivation::{Derivations, Rule};
use crate::threaded::{Edge, Input, disassemble_stepped};

/// A frame shows only its first variables, and so do the globals.
pub const MAX_VARIABLES: usize = 40;

/// A function as the Run view lists it.
#[derive(Serialize)]
pub struct Routine {
    name: String,
    /// Its place among the page's functions.
    func: usize,
    listing: String,
    pub instructions: Vec<Instruction>,
    pub variables: Vec<Local>,
}

/// One instruction of threaded code, at its position in bytes.
#[derive(Serialize)]
pub struct Instruction {
    pub position: u32,
    #[serde(skip)]
    pub span: Span,
    #[serde(flatten)]
    extent: Extent,
    text: String,
    branch: Option<Branch>,
    #[serde(serialize_with = "names")]
    pub inputs: Vec<Input>,
}

fn names<S: Serializer>(inputs: &[Input], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(inputs.iter().map(|input| &input.name))
}

/// A way to another position.
#[derive(Serialize)]
struct Branch {
    to: u32,
    /// The block in the Compile view, by number, and the arm of its exit that this stands for.
    arm: Option<(usize, usize)>,
}

/// A named variable of a frame.
#[derive(Serialize)]
pub struct Local {
    #[serde(flatten)]
    shown: Shown,
    #[serde(skip)]
    pub slot: Slot,
    /// Its place in the frame.
    #[serde(skip)]
    pub offset: u32,
    /// The part of the source that can name it.
    #[serde(skip)]
    pub scope: Range<u32>,
}

/// What a page needs to show a variable's value.
#[derive(Serialize)]
pub struct Shown {
    pub name: String,
    pub dims: Box<[u32]>,
}

/// Makes the [`Routine`] of each function of a page.
pub struct Routines<'a> {
    page: &'a Page<'a>,
    /// The IR that the Compile view shows. Forth runs a lowered form of it.
    written: &'a Module,
    /// The scope of each declared variable, by its name in the declaration.
    scopes: FxHashMap<Span, Range<u32>>,
    /// The place on the page of each function, by its name in the definition.
    places: FxHashMap<Span, (usize, Func)>,
}

impl<'a> Routines<'a> {
    pub fn of(page: &'a Page<'a>, written: &'a Module) -> Self {
        let scopes = match &page.traced.by_language {
            ByLanguage::Sysy { derivations, .. } => scopes(derivations),
            ByLanguage::Forth { .. } => FxHashMap::default(),
        };
        let mut places = FxHashMap::default();
        for (place, definition) in page.trace.definitions.iter().enumerate() {
            if let Some(func) = definition.func
                && page.file.contains(written.functions[func].span)
            {
                places.insert(written.functions[func].span, (place, func));
            }
        }
        Routines { page, written, scopes, places }
    }

    pub fn is_forth(&self) -> bool {
        self.page.traced.is_forth()
    }

    /// None for a function that is not on the page, such as a word of the Forth system.
    pub fn routine(&self, module: &Module, func: Func, sources: &Sources) -> Option<Routine> {
        let function = &module.functions[func];
        let &(place, written) = self.places.get(&function.span)?;
        let code = disassemble_stepped(module, func, sources)?;
        let mut listed = Vec::new();
        for found in code.instructions {
            // An instruction that stands for no text, such as setting up a frame, is its function's.
            let span = if self.page.file.contains(found.span) { found.span } else { function.span };
            let branch = |edge: Edge| Branch {
                to: edge.position,
                arm: self.written_arm(written, (module, function), edge),
            };
            listed.push(Instruction {
                position: found.position,
                span,
                extent: self.page.extent(span),
                branch: found.edge.map(branch),
                inputs: found.inputs,
                text: found.text,
            });
        }

        let printer = Printer::new(module, function);
        let local = |(slot, variable): (Slot, &Variable)| Local {
            shown: Shown { name: printer.slot(slot), dims: variable.dims.clone() },
            slot,
            offset: code.offsets[slot],
            scope: self.scopes.get(&variable.span).cloned().unwrap_or(0..u32::MAX),
        };
        let named = function.slots.iter().filter(|(_, variable)| variable.name.is_some());
        Some(Routine {
            name: module.names[function.name].to_owned(),
            func: place,
            listing: code.text,
            instructions: listed,
            variables: named.take(MAX_VARIABLES).map(local).collect(),
        })
    }

    /// The block, by number, and the arm in `written` that an edge of a running function is.
    fn written_arm(
        &self,
        written: Func,
        (module, running): (&Module, &Function),
        Edge { from, to, .. }: Edge,
    ) -> Option<(usize, usize)> {
        let written = &self.written.functions[written];
        let arm = running.terminator(from).successors().position(|target| target == to)?;
        // SysY runs the very blocks that were written.
        if !self.is_forth() {
            return Some((written.layout.iter().position(|&block| block == from)?, arm));
        }
        // Lowering renumbers Forth's blocks, but keeps their labels, and the spans of their exits.
        let wanted = running.blocks[to].label.expand().map(|label| &module.names[label]);
        let is_same = |&block: &Block| {
            let Some(target) = written.terminator(block).successors().nth(arm) else {
                return false;
            };
            let label = written.blocks.get(target).and_then(|data| data.label.expand());
            written.blocks[block].span == running.blocks[from].span
                && label.map(|label| &self.written.names[label]) == wanted
        };
        Some((written.layout.iter().position(is_same)?, arm))
    }
}

/// A variable is in scope from the end of its declaration to the end of what holds that.
fn scopes(derivations: &Derivations) -> FxHashMap<Span, Range<u32>> {
    let mut scopes = FxHashMap::default();
    for holder in derivations.judgments.values() {
        for premise in holder.premises.iter().map(|&premise| &derivations.judgments[premise]) {
            if let (Rule::Decl, Some(declared)) = (premise.rule, premise.extends) {
                let name = derivations.assumptions[declared].span;
                scopes.insert(name, premise.subject.end..holder.subject.end);
            }
        }
    }
    scopes
}
