//! Gives each temporary a place in the frame.

use super::Encoder;
use crate::ir::{Function, Slot, Type};
use crate::threaded::frame::{HEADER_BYTES, POINTER_BYTES};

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
    /// False if the slots cannot fit.
    pub(super) fn lay_out_frame(&mut self, function: &Function) -> bool {
        let (frame, temporaries) = (&mut self.assembly.frame, &mut self.temporaries);
        for pool in &mut temporaries.pools {
            pool.0.clear();
        }
        temporaries.release();
        temporaries.arrays.clear();
        let fits = frame.lay_out(function, 0);
        temporaries.outgoing = if fits { HEADER_BYTES } else { u32::MAX };
        if fits {
            let pointer = |(slot, array)| (frame.array_pointer(slot, array), slot);
            temporaries.arrays.extend(function.arrays().map(pointer));
        }
        fits
    }

    pub(super) fn close_frame(&mut self) {
        let frame = &mut self.assembly.frame;
        frame.extent = frame.size.saturating_add(self.temporaries.outgoing);
    }

    pub(super) fn temporary(&mut self, ty: Type) -> u32 {
        let kind = usize::from(ty.is_pointer());
        let (places, taken) = &mut self.temporaries.pools[kind];
        *taken += 1;
        places.get(*taken - 1).copied().unwrap_or_else(|| {
            let place = self.assembly.frame.new_place(ty);
            self.temporaries.pools[kind].0.push(place);
            place
        })
    }
}
