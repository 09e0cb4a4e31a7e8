//! The arguments and the result of the import that the host is serving.

use super::Interpreter;
use super::registers::{Activation, Pointer, Stop, read};
use crate::ir::{Const, Text};
use crate::threaded::frame::host_argument;
use crate::threaded::{Event, Fault, Routine};

/// An array passed to the host: the whole of it, and where in it the argument points.
pub struct ArrayArgument<'a> {
    /// The bits of ints or floats.
    pub elements: &'a mut [u32],
    /// This may lie outside `elements`.
    pub offset: i64,
}

/// The last four operands of a `Host` instruction.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct HostCall {
    pub count: u32,
    pub pointers: u32,
    pub frame_size: u32,
    pub result: u32,
}

impl Interpreter {
    /// The frame and the instruction of the import being served.
    #[inline]
    pub(super) fn host_call(&self) -> Option<(*mut u8, HostCall)> {
        let Activation { saved, stop: Some(Stop::Event(Event::Host(_))) } = self.innermost()?
        else {
            return None;
        };
        // SAFETY: Code: `ip` is just past a `Host` instruction, or past what machine code
        // made to look like one.
        Some((saved.fp, unsafe { read(saved.ip.wrapping_sub(4)) }))
    }

    /// An argument of the import being served, if it has one of this kind there.
    #[inline]
    fn argument<T: Copy>(&self, index: usize, is_pointer: bool) -> Option<T> {
        let (fp, call) = self.host_call()?;
        let index = u32::try_from(index).ok()?;
        if index >= call.count || (call.pointers.unbounded_shr(index) & 1 == 1) != is_pointer {
            return None;
        }
        let offset = (call.frame_size + host_argument(index)) as usize;
        // SAFETY: Frame: the verifier checked that the call wrote this argument.
        Some(unsafe { fp.add(offset).cast::<T>().read() })
    }

    /// Arguments of the import being served, by position.
    #[inline]
    pub fn int_argument(&self, index: usize) -> i32 {
        self.argument(index, false).unwrap_or_default()
    }

    #[inline]
    pub fn float_argument(&self, index: usize) -> f32 {
        self.argument(index, false).unwrap_or_default()
    }

    #[inline]
    pub fn cell_argument(&self, index: usize) -> i64 {
        self.argument(index, false).unwrap_or_default()
    }

    pub fn text_argument(&self, index: usize) -> Text {
        Text::from_bits(self.int_argument(index) as u32)
    }

    pub fn array_argument(&mut self, index: usize) -> ArrayArgument<'_> {
        let nothing = Pointer { offset: 0, base: 0, length: 0 };
        let Pointer { offset, base, length } = self.argument(index, true).unwrap_or(nothing);
        // SAFETY: Pointer.
        let elements = unsafe { &mut *self.memory.words(base, length as usize) };
        ArrayArgument { elements, offset }
    }

    /// Sets the result of the import being served.
    #[inline]
    pub fn reply(&mut self, result: Const) {
        let Some((fp, call)) = self.host_call() else { return };
        let saved = &mut self.memory.core_mut().active.saved;
        let place = fp.wrapping_add(call.result as usize);
        (saved.acc, saved.facc) = (result.bits(), f32::from_bits(result.bits() as u32));
        // SAFETY: Frame: the verifier checked that any number fits at the result operand.
        match result {
            Const::Cell(cell) => unsafe { place.cast::<i64>().write_unaligned(cell) },
            Const::Double(double) => unsafe { place.cast::<f64>().write_unaligned(double) },
            word => unsafe { place.cast::<u32>().write(word.bits() as u32) },
        }
    }

    pub(super) fn call_routine(&mut self, routine: Routine) -> Result<(), Fault> {
        let arguments = std::array::from_fn(|index| self.cell_argument(index));
        let result = routine(self, &arguments)?;
        self.reply(Const::Cell(result));
        Ok(())
    }
}
