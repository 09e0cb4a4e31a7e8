//! Gives each slot and each temporary a place in the frame.

use super::Encoder;
use crate::ir::{Function, Slot, Type};
use crate::threaded::assembly::{HEADER_BYTES, NUMBER_BYTES, POINTER_BYTES};

/// No stack holds a larger frame, so a function that needs one only faults.
const MAX_FRAME_BYTES: u64 = 1 << 31;

/// The places that values use while they stay within a statement, reused by the next.
#[derive(Default)]
pub struct Temporaries {
    /// For numbers and for pointers: the places, and how many are taken.
    pools: [(Vec<u32>, usize); 2],
    /// The bytes of the largest call's header and arguments.
    outgoing: u32,
    /// The place of each local array's pointer, in rising order.
    arrays: Vec<(u32, Slot)>,
}

impl Temporaries {
    #[inline]
    pub fn release(&mut self) {
        (self.pools[0].1, self.pools[1].1) = (0, 0);
    }

    /// The local array that the pointer in this place always points at.
    pub fn array_before(&self, pointer: u32) -> Option<Slot> {
        let index = self.arrays.binary_search_by_key(&pointer, |array| array.0).ok()?;
        Some(self.arrays[index].1)
    }

    pub fn note_argument(&mut self, offset: u32) {
        self.outgoing = self.outgoing.max(offset + POINTER_BYTES);
    }
}

impl Encoder {
    /// Places the parameters, then the scalars, then the arrays. False if they cannot fit.
    pub(super) fn lay_out_frame(&mut self, function: &Function) -> bool {
        self.temporaries.pools.iter_mut().for_each(|pool| pool.0.clear());
        self.temporaries.release();
        self.temporaries.arrays.clear();
        self.temporaries.outgoing = HEADER_BYTES;
        let frame = &mut self.assembly.frame;
        frame.size = HEADER_BYTES;
        frame.pointers.clear();
        frame.slots.clear();
        for (slot, scalar) in function.slots.iter().filter(|(_, slot)| !slot.is_array()) {
            self.assembly.frame.slots[slot] = self.new_place(scalar.ty);
        }
        self.assembly.frame.scratch = self.new_place(Type::Cell);
        for (slot, array) in function.slots.iter().filter(|(_, slot)| slot.is_array()) {
            let frame = &mut self.assembly.frame;
            if u64::from(frame.size) + 4 * u64::from(array.length()) > MAX_FRAME_BYTES {
                self.temporaries.outgoing = u32::MAX;
                return false;
            }
            frame.slots[slot] = frame.size;
            frame.size = frame.array_pointer(slot, array);
            let pointer = self.new_place(array.ty.pointer());
            self.temporaries.arrays.push((pointer, slot));
        }
        true
    }

    pub(super) fn close_frame(&mut self) {
        let frame = &mut self.assembly.frame;
        frame.extent = frame.size.saturating_add(self.temporaries.outgoing);
    }

    /// A place that nothing else ever uses.
    #[inline]
    pub(super) fn new_place(&mut self, ty: Type) -> u32 {
        let frame = &mut self.assembly.frame;
        let offset = frame.size;
        if ty.is_pointer() {
            frame.pointers.push(offset);
        }
        frame.size += if ty.is_pointer() { POINTER_BYTES } else { NUMBER_BYTES };
        offset
    }

    #[inline]
    pub(super) fn temporary(&mut self, ty: Type) -> u32 {
        let kind = usize::from(ty.is_pointer());
        let (places, taken) = &mut self.temporaries.pools[kind];
        *taken += 1;
        places.get(*taken - 1).copied().unwrap_or_else(|| {
            let place = self.new_place(ty);
            self.temporaries.pools[kind].0.push(place);
            place
        })
    }
}
