//! Reaching definitions: the writes whose value a variable may still hold.

use std::ops::Range;

use super::{Access, Analysis, Direction, Set};
use crate::ir::{Block, Function, Slot, Value};

/// Forward, may. A fact is a set of indices into [`Reaching::definitions`].
///
/// ```text
/// IN[b] = ∪ OUT[p] for each predecessor p        OUT[b] = gen[b] ∪ (IN[b] − kill[b])
/// ```
#[derive(Debug, Clone)]
pub struct Reaching {
    /// Sorted, so that one variable's definitions are a range, and are killed together.
    definitions: Vec<Definition>,
}

/// A place where a scalar gets a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Definition {
    /// The variable.
    pub slot: Slot,
    /// A store, or a declaration with no initialiser. None for the argument of a parameter.
    pub inst: Option<Value>,
}

impl Reaching {
    /// Lists the definitions of `function`.
    pub fn new(function: &Function) -> Self {
        let arguments = function.params().map(|slot| Definition { slot, inst: None });
        let writes = function.all_insts().filter_map(|inst| Definition::by(function, inst));
        let mut definitions: Vec<Definition> = arguments.chain(writes).collect();
        definitions.sort_unstable();
        Reaching { definitions }
    }

    /// Every definition, by the number that it has in a fact.
    pub fn definitions(&self) -> &[Definition] {
        &self.definitions
    }

    /// The indices of a variable's definitions.
    pub fn of_slot(&self, slot: Slot) -> Range<usize> {
        let start = self.definitions.partition_point(|definition| definition.slot < slot);
        start..self.definitions.partition_point(|definition| definition.slot <= slot)
    }

    /// The variable that an instruction defines, and the index of that definition.
    pub fn made_by(&self, function: &Function, inst: Value) -> Option<(Slot, usize)> {
        let definition = Definition::by(function, inst)?;
        Some((definition.slot, self.definitions.binary_search(&definition).ok()?))
    }
}

impl Definition {
    fn by(function: &Function, inst: Value) -> Option<Definition> {
        let Access { slot, writes, .. } = Access::of(&function.ops[inst])?;
        let defines = writes && !function.slots[slot].is_array();
        if defines { Some(Definition { slot, inst: Some(inst) }) } else { None }
    }
}

impl Analysis for Reaching {
    type Fact = Set;

    const DIRECTION: Direction = Direction::Forward;

    fn bottom(&self) -> Set {
        Set::with_capacity(self.definitions.len())
    }

    fn boundary(&self, _: &Function) -> Set {
        let mut arguments = self.bottom();
        for (index, definition) in self.definitions.iter().enumerate() {
            arguments.set(index, definition.inst.is_none());
        }
        arguments
    }

    fn transfer(&self, function: &Function, block: Block, reaching: &mut Set) {
        for &inst in function.insts(block) {
            if let Some((slot, definition)) = self.made_by(function, inst) {
                reaching.remove_range(self.of_slot(slot));
                reaching.insert(definition);
            }
        }
    }
}
