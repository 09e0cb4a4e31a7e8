//! What is kept about a piece of code besides its instructions. The IR may be long gone.

use cranelift_entity::PrimaryMap;

use super::frame::FrameLayout;
use crate::ir::{Func, Function, Inline, InlinedCall, Slot, Type, Variable};

/// The types and the frame of one function's threaded code.
pub struct Description {
    pub result: Option<Type>,
    pub params: Box<[Type]>,
    pub arrays: Box<[LocalArray]>,
    /// As in [`FrameLayout`].
    pub size: u32,
    pub extent: u32,
    pub hidden_calls: Option<Box<HiddenCalls>>,
}

#[derive(Clone, Copy)]
pub struct LocalArray {
    pub ty: Type,
    pub length: u32,
    /// The places of its first element, and of the pointer to it.
    pub place: u32,
    pub pointer: u32,
}

/// The calls that have no frame, as they were inlined or became jumps. A fault lists them too.
#[derive(Default)]
pub struct HiddenCalls {
    pub inlines: PrimaryMap<Inline, InlinedCall>,
    pub tail_calls: Option<Slot>,
    /// Where each slot that counts tail calls is, in bytes from the frame pointer.
    pub counters: Vec<(Slot, i32)>,
}

impl Description {
    pub fn new(function: &Function, frame: &FrameLayout) -> Self {
        let array = |(slot, array): (Slot, &Variable)| LocalArray {
            ty: array.ty,
            length: array.length(),
            place: frame.slots[slot],
            pointer: frame.array_pointer(slot, array),
        };
        // A frame that is too large for any stack has no places.
        let fits = frame.extent < u32::MAX;
        let arrays = if fits { function.arrays().map(array).collect() } else { Box::default() };
        Description {
            result: function.result,
            params: function.params().map(|slot| function.slots[slot].ty).collect(),
            arrays,
            size: frame.size,
            extent: frame.extent,
            hidden_calls: HiddenCalls::of(function, |slot| frame.slots[slot].cast_signed()),
        }
    }
}

impl HiddenCalls {
    pub fn of(function: &Function, place: impl Fn(Slot) -> i32) -> Option<Box<Self>> {
        if function.inlines.is_empty() && function.tail_calls.is_none() {
            return None;
        }
        Some(Box::new(HiddenCalls {
            inlines: function.inlines.clone(),
            tail_calls: function.tail_calls,
            counters: function.tail_call_slots().map(|slot| (slot, place(slot))).collect(),
        }))
    }
}

/// How a running call goes into an outlined loop, and comes out again. Every place here is one
/// that the verifier passed in the function's first code.
pub struct Transfer {
    pub inputs: Vec<Input>,
    /// For each way out: the position at which the first code goes on, and the places to fill.
    pub exits: Vec<(u32, Vec<u32>)>,
}

impl Transfer {
    /// For each input, whether it is passed as a pointer.
    pub fn passes_pointers(&self) -> impl Iterator<Item = bool> {
        self.inputs.iter().map(|input| !matches!(input, Input::Number(_)))
    }
}

#[derive(Clone, Copy)]
pub enum Input {
    Number(u32),
    /// A parameter.
    Pointer(u32),
    Array(LocalArray),
}

/// Which code of a function holds an address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Part {
    pub func: Func,
    /// The number of the promotion that made it; none for the function's first code.
    pub promotion: Option<u32>,
}
