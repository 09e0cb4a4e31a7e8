//! Walks the frames of a suspended interpreter, threaded and native alike.

use super::link::Unit;
use super::registers::{Activation, Address, Crossing, Header, Pointer};
use super::{Interpreter, loops, native};
use crate::ir::{Const, Func, Module, Type, Variable};
use crate::threaded::Frame;
use crate::threaded::backtrace::Backtrace;
use crate::threaded::frame::{NUMBER_BYTES, POINTER_BYTES};
use crate::threaded::object::Site;
use crate::threaded::unit::HiddenCalls;

/// One frame of a call that has not returned.
#[derive(Clone, Copy)]
pub struct LiveFrame<'a> {
    pub func: Func,
    /// In threaded code, the byte of its instruction: the next to run, or the one that stopped.
    /// For a caller it is the last word of the call.
    pub position: u32,
    pub(super) site: Option<Site>,
    pub(super) hidden_calls: Option<&'a HiddenCalls>,
    pub(super) fp: *const u8,
    /// None for a native frame.
    pub(super) unit: Option<&'a Unit>,
}

/// What a variable holds.
#[derive(Debug, PartialEq)]
pub enum Contents<'a> {
    Number(Const),
    /// The bits of ints or floats: an array's, or those from where a parameter points.
    Elements(&'a [u32]),
}

/// Is given each frame, and says whether to go on.
pub(super) type Visitor<'v, 'a> = &'v mut dyn FnMut(LiveFrame<'a>) -> bool;

impl Interpreter {
    /// The running functions of every activation, innermost first, and at most `limit`.
    /// Calls that the optimiser inlined are among them.
    pub fn backtrace(&self, module: &Module, limit: usize) -> Vec<Frame> {
        let mut trace = Backtrace::new(module, limit);
        self.walk_frames(&mut |frame| {
            let count = |offset: i32| match frame.site {
                // SAFETY: Frame and Native: a counter is a verified place of this live frame.
                Some(_) => unsafe { frame.fp.offset(offset as isize).cast::<u32>().read() },
                // It may have stopped before its frame was reserved.
                None => 0,
            };
            trace.push(frame.func, frame.site, frame.hidden_calls, count);
            !trace.is_full()
        });
        trace.finish()
    }

    /// Visits the frames of every activation, innermost first, for as long as `visit` says.
    pub fn walk_frames<'a>(&'a self, visit: &mut dyn FnMut(LiveFrame<'a>) -> bool) {
        let innermost = self.innermost().map(|it| (it, self.memory.core().native.crossing));
        let outer =
            self.displaced.iter().skip(1).rev().map(|it| (&it.activation, it.native.crossing));
        for (activation, crossing) in innermost.into_iter().chain(outer) {
            // SAFETY: this is the state of a suspended activation.
            if unsafe { self.walk_activation(activation, crossing, visit) }.is_none() {
                return;
            }
        }
    }

    /// Threaded frames and native ones alternate, in runs that meet at the crossings.
    unsafe fn walk_activation<'a>(
        &'a self,
        Activation { saved, .. }: &Activation,
        mut crossing: *const Crossing,
        visit: Visitor<'_, 'a>,
    ) -> Option<()> {
        unsafe {
            self.walk_threaded((saved.at, Some(saved.sites)), saved.fp, visit)?;
            while let Some(Crossing { threaded, called_out, outer, .. }) = crossing.as_ref() {
                native::walk(&self.linked, called_out.get(), visit)?;
                // The machine code stood in for that threaded frame.
                let Header { return_to, caller } = threaded.cast::<Header>().read();
                self.walk_threaded((return_to.wrapping_sub(1), None), caller, visit)?;
                crossing = *outer;
            }
        }
        Some(())
    }

    /// Starts at an instruction that has passed so many of its sites, or else is calling. Ends
    /// at a return address that no function holds.
    unsafe fn walk_threaded<'a>(
        &'a self,
        (mut at, mut passed): (Address, Option<u32>),
        mut fp: *mut u8,
        visit: Visitor<'_, 'a>,
    ) -> Option<()> {
        let mut found = self.linked.holder(at);
        while let Some((part, unit, position)) = found {
            let frame = LiveFrame {
                func: part.func,
                position: 4 * position,
                site: unit.site(position, passed),
                hidden_calls: unit.description.hidden_calls.as_deref(),
                fp,
                unit: Some(unit),
            };
            if !visit(frame) {
                return None;
            }
            let is_loop = self.linked.promoted(part).is_some_and(|it| it.transfer.is_some());
            // SAFETY: Frame. A loop stands in for the frame that entered it.
            let Header { return_to, caller } = unsafe {
                if is_loop { loops::outer_frame(fp) } else { fp }.cast::<Header>().read()
            };
            let call = return_to.wrapping_sub(1);
            // A recursion has the same return address many times.
            if call != at {
                found = self.linked.holder(call);
            }
            (at, passed, fp) = (call, None, caller);
        }
        Some(())
    }

    /// What the variable at byte `offset` of a threaded frame holds. None if the frame has no
    /// such place, or no room yet.
    pub fn variable(
        &self,
        frame: &LiveFrame,
        offset: u32,
        variable: &Variable,
    ) -> Option<Contents<'_>> {
        let bytes = match variable.ty {
            _ if variable.is_array() => 4 * u64::from(variable.length()),
            Type::IntPointer | Type::FloatPointer => POINTER_BYTES.into(),
            _ => NUMBER_BYTES.into(),
        };
        let (start, size) = (frame.fp.addr() as u64, u64::from(frame.unit?.description.size));
        let first_frame = self.memory.frames.addr() as u64;
        let memory_end = first_frame + self.memory.frame_bytes as u64;
        let is_in_frame = offset.is_multiple_of(NUMBER_BYTES) && u64::from(offset) + bytes <= size;
        if !is_in_frame || start < first_frame || start + size > memory_end {
            return None;
        }
        let place = frame.fp.wrapping_add(offset as usize);
        // SAFETY: the place lies in the frame, which lies in memory, and any bits are a number.
        Some(unsafe {
            match variable.ty {
                _ if variable.is_array() => Contents::Elements(std::slice::from_raw_parts(
                    place.cast(),
                    variable.length() as usize,
                )),
                Type::Int | Type::Text => Contents::Number(Const::Int(place.cast::<i32>().read())),
                Type::Float => Contents::Number(Const::Float(place.cast::<f32>().read())),
                Type::Cell => Contents::Number(Const::Cell(place.cast::<i64>().read())),
                Type::Double => Contents::Number(Const::Double(place.cast::<f64>().read())),
                Type::IntPointer | Type::FloatPointer => {
                    let Pointer { offset, base, length } = place.cast::<Pointer>().read();
                    // A slot that is no parameter may hold anything until it is set.
                    let first = self.memory.core_pointer().addr() as u64 + 4 * u64::from(base);
                    if first + 4 * u64::from(length) > memory_end {
                        return None;
                    }
                    let all = &*self.memory.words(base, length as usize);
                    let rest = usize::try_from(offset).ok().and_then(|offset| all.get(offset..));
                    Contents::Elements(rest.unwrap_or_default())
                }
            }
        })
    }

    /// The accumulator that holds numbers of this type.
    pub fn accumulator(&self, ty: Type) -> Const {
        let saved = &self.memory.core().active.saved;
        match ty {
            Type::Float => Const::Float(saved.facc),
            Type::Cell => Const::Cell(saved.acc),
            Type::Double => Const::Double(f64::from_bits(saved.acc.cast_unsigned())),
            _ => Const::Int(saved.acc as i32),
        }
    }
}
