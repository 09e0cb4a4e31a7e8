//! Where things are in a call's frame.

use cranelift_entity::SecondaryMap;

use crate::ir::{Function, Slot, Type, Variable};

/// A frame starts with its return address and its caller's frame pointer.
pub const HEADER_BYTES: u32 = 16;
pub const NUMBER_BYTES: u32 = 8;
pub const POINTER_BYTES: u32 = 16;
/// A call checks that this much room is left. A larger frame checks for itself.
pub const SMALL_FRAME_BYTES: u32 = 1 << 16;
/// No stack is larger, so the greatest extent never fits, and a function that needs more only faults.
pub const MAX_FRAME_BYTES: u32 = 1 << 31;

/// All in bytes.
#[derive(Debug, Default, Clone)]
pub struct FrameLayout {
    pub size: u32,
    /// `size`, and the header and arguments of the largest call.
    pub extent: u32,
    pub slots: SecondaryMap<Slot, u32>,
    /// Every place that holds a pointer, in rising order.
    pub pointers: Vec<u32>,
    /// Where a call puts a result that nothing reads.
    pub scratch: u32,
}

impl FrameLayout {
    /// Places the parameters, the other scalars, `scratch` and `spare` numbers after it, and
    /// then the arrays. False if they cannot fit.
    pub fn lay_out(&mut self, function: &Function, spare: u32) -> bool {
        self.size = HEADER_BYTES;
        self.pointers.clear();
        self.slots.clear();
        self.slots.resize(function.slots.len());
        for (slot, scalar) in function.slots.iter().filter(|(_, slot)| !slot.is_array()) {
            self.slots[slot] = self.new_place(scalar.ty);
        }
        self.scratch = self.new_place(Type::Cell);
        self.size += spare * NUMBER_BYTES;
        for (slot, array) in function.arrays() {
            if u64::from(self.size) + 4 * u64::from(array.length()) > u64::from(MAX_FRAME_BYTES) {
                return false;
            }
            self.slots[slot] = self.size;
            self.size = self.array_pointer(slot, array);
            self.new_place(array.ty.pointer());
        }
        true
    }

    /// A place that nothing else ever uses.
    pub fn new_place(&mut self, ty: Type) -> u32 {
        let offset = self.size;
        if ty.is_pointer() {
            self.pointers.push(offset);
        }
        self.size += place_bytes(ty.is_pointer());
        offset
    }

    /// A local array is followed by a pointer to it. The gap lets a cell be written at the
    /// last element, so that the verifier need not know how wide each number is.
    pub fn array_pointer(&self, slot: Slot, array: &Variable) -> u32 {
        (self.slots[slot] + 4 * array.length() + 4).next_multiple_of(NUMBER_BYTES)
    }
}

pub fn place_bytes(is_pointer: bool) -> u32 {
    if is_pointer { POINTER_BYTES } else { NUMBER_BYTES }
}

/// Hands out the places of a call's arguments in the callee's frame, from the first on.
pub struct ArgumentPlaces {
    next: u32,
}

impl ArgumentPlaces {
    pub const FIRST: Self = Self { next: HEADER_BYTES };

    pub fn take(&mut self, is_pointer: bool) -> u32 {
        let offset = self.next;
        self.next += place_bytes(is_pointer);
        offset
    }
}

/// Where a caller puts each parameter in the callee's frame, and whether it is a pointer.
pub fn parameters(callee: &Function) -> impl Iterator<Item = (u32, bool)> {
    let mut places = ArgumentPlaces::FIRST;
    callee.params().map(move |slot| {
        let is_pointer = callee.slots[slot].ty.is_pointer();
        (places.take(is_pointer), is_pointer)
    })
}

/// Where a caller puts an argument for the host.
pub fn host_argument(index: u32) -> u32 {
    HEADER_BYTES + index * POINTER_BYTES
}
