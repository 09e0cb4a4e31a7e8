//! The slots that an analysis follows, and the instructions that touch them.

use cranelift_entity::SecondaryMap;

use crate::ir::{Function, Op, Place, Slot};

/// A choice of slots, numbered from 0 so that they can index a set or a map.
///
/// Facts take room in step with blocks times variables, so on a large function it pays
/// to follow only the slots in question.
#[derive(Debug, Clone)]
pub struct Variables {
    slots: Vec<Slot>,
    numbers: SecondaryMap<Slot, Option<u32>>,
}

impl Variables {
    /// Every slot but the local arrays, whose elements are not followed.
    pub fn scalars(function: &Function) -> Self {
        function.slots.keys().filter(|&slot| !function.slots[slot].is_array()).collect()
    }

    /// The slots, by number.
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// A slot's number, if it is followed.
    pub fn number(&self, slot: Slot) -> Option<usize> {
        self.numbers[slot].map(|number| number as usize)
    }
}

/// Numbers distinct slots in the order given.
impl FromIterator<Slot> for Variables {
    fn from_iter<I: IntoIterator<Item = Slot>>(slots: I) -> Self {
        let slots: Vec<Slot> = slots.into_iter().collect();
        let mut numbers = SecondaryMap::new();
        for (&slot, number) in slots.iter().zip(0..) {
            numbers[slot] = Some(number);
        }
        Variables { slots, numbers }
    }
}

/// What one instruction does to a slot.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Access {
    /// The variable.
    pub slot: Slot,
    /// Whether it needs the old value.
    pub reads: bool,
    /// Whether it replaces the value.
    pub writes: bool,
}

impl Access {
    /// None for an instruction that touches no scalar slot.
    pub fn of(op: &Op) -> Option<Access> {
        let (slot, reads, writes) = match *op {
            Op::Load(_, Place::Slot(slot)) => (slot, true, false),
            Op::Store(Place::Slot(slot), _) | Op::Unset(slot) => (slot, false, true),
            Op::Deepen(slot) => (slot, true, true),
            _ => return None,
        };
        Some(Access { slot, reads, writes })
    }
}
