//! The control-flow stack step by step, for SysY and Forth alike.

mod json;
mod table;

use cranelift_entity::{EntityRef, SecondaryMap};

use super::positions::positions;
use crate::control::{Action, Address, Entry, Kind, Lot, Parking, Step, Trace};
use crate::ir::{Block, Func, Module};
use crate::source::Sources;

/// A trace, divided by definition.
pub struct TraceView<'a> {
    trace: &'a Trace,
    pub(super) definitions: Vec<Definition<'a>>,
}

/// The steps of one function or Forth word. They name an entry by its place in the whole trace.
pub(super) struct Definition<'a> {
    pub trace: &'a Trace,
    sources: &'a Sources,
    pub name: &'a str,
    pub steps: &'a [Step],
    /// None in a SysY program with an error.
    pub func: Option<Func>,
    /// The blocks' numbers in the printed IR.
    numbers: SecondaryMap<Block, Option<usize>>,
}

impl<'a> TraceView<'a> {
    /// `made` is the module, if the compilation got that far, and each definition's function.
    pub fn new(trace: &'a Trace, sources: &'a Sources, made: Option<(&Module, &[Func])>) -> Self {
        let index_of = |step: &Step| trace.entries[step.entry].definition;
        let definitions = trace.steps.chunk_by(|a, b| index_of(a) == index_of(b)).map(|steps| {
            let index = index_of(&steps[0]);
            let made = made.and_then(|(module, functions)| Some((module, *functions.get(index)?)));
            let mut numbers = SecondaryMap::new();
            if let Some((module, func)) = made {
                numbers = positions(module.functions[func].layout.iter().copied());
            }
            let name = &trace.names[trace.definitions[index].name];
            Definition { trace, sources, name, steps, func: made.map(|(_, func)| func), numbers }
        });
        TraceView { trace, definitions: definitions.collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.definitions.is_empty()
    }

    /// The names of the definitions.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.definitions.iter().map(|definition| definition.name)
    }

    /// The steps of all the definitions.
    pub(super) fn steps(&self) -> impl Iterator<Item = &'a Step> {
        self.definitions.iter().flat_map(|definition| definition.steps)
    }

    /// Drops the steps that the compiler took after it had passed `position` in the source.
    pub fn stop_after(&mut self, position: u32) {
        self.definitions.retain_mut(|definition| {
            let steps = definition.steps;
            let count = steps.iter().take_while(|step| step.span.start <= position).count();
            definition.steps = &steps[..count];
            count > 0
        });
    }
}

impl<'a> Definition<'a> {
    /// Whether a step pops the defstart.
    pub fn is_ended_by(&self, step: &Step) -> bool {
        step.action == Action::Drop && self.entry(step.entry).kind == Kind::Defstart
    }

    /// False if an error cut the definition short.
    pub fn is_finished(&self) -> bool {
        self.steps.last().is_some_and(|step| self.is_ended_by(step))
    }

    pub fn entry(&self, index: usize) -> &'a Entry {
        &self.trace.entries[index].entry
    }

    /// The depth of Forth's data stack that an entry remembers, if that is known.
    pub fn stack_depth(&self, entry: usize) -> Option<i32> {
        self.entry(entry).depth?.known()
    }

    /// The block that an entry's address is in, by number.
    pub fn block_of(&self, entry: usize) -> Option<usize> {
        match self.entry(entry).address {
            Address::None => None,
            Address::Hole(hole) => Some(self.number(hole.block)),
            Address::Block(block) => Some(self.number(block)),
        }
    }

    /// A block's number in the printed IR.
    fn number(&self, block: Block) -> usize {
        self.numbers[block].unwrap_or(block.index())
    }

    /// The block that a step sends a branch to, by number.
    pub fn target(&self, step: &Step) -> Option<usize> {
        match step.action {
            Action::Resolve(target) | Action::BranchBack(target) => Some(self.number(target)),
            _ => None,
        }
    }
}

/// How far below the top a pick or a roll reached.
pub(super) fn depth(action: Action) -> Option<u32> {
    match action {
        Action::Pick(depth) | Action::Roll(depth) => Some(depth),
        _ => None,
    }
}

/// The name of the list that an orig was parked in.
pub(super) fn list(action: Action) -> Option<&'static str> {
    let Action::Park(parking) = action else { return None };
    Some(match parking {
        Parking::Lot(Lot::Breaks) => "breaks",
        Parking::Lot(Lot::Continues) => "continues",
        Parking::Condition(true) => "true-list",
        Parking::Condition(false) => "false-list",
    })
}
