//! The safe face of the interpreter: load code, run it, and serve it when it suspends.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use super::code::Code;
use super::memory::Memory;
use super::registers::{Activation, Address, Header, Pointer, Saved, read, resume};
use crate::ir::{Const, Func, Import, Module, Stack, Text};
use crate::threaded::arena::{self, Arena, Routine};
use crate::threaded::backtrace::Backtrace;
use crate::threaded::frame::{HEADER_BYTES, host_argument};
use crate::threaded::{ARENA_START, Config, Event, Fault, Frame, LoadError};

/// Memory, loaded code, and a stack of activations.
///
/// [`start`](Self::start) pushes an activation, also while others are suspended, and
/// [`run`](Self::run) continues the innermost.
pub struct Machine {
    memory: Memory,
    code: Code,
    /// What each activation found in the core when it started. The innermost one's own
    /// state is there now, so that running it copies nothing.
    displaced: Vec<Activation>,
    tokens: Vec<Address>,
    routines: SecondaryMap<Import, Option<Routine>>,
}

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
struct HostCall {
    count: u32,
    pointers: u32,
    frame_size: u32,
    result: u32,
}

impl Machine {
    /// A machine with the globals of `module` initialised, and no code yet.
    pub fn new(module: &Module, config: Config) -> Result<Machine, LoadError> {
        Machine::with_code(module, Code::new(config))
    }

    /// The same, with the code that was made while `module` was compiled.
    pub fn with_code(module: &Module, mut code: Code) -> Result<Machine, LoadError> {
        code.globals.place(module);
        let memory = Memory::new(module, &code.config, &code.globals)?;
        let (displaced, tokens, routines) = Default::default();
        Ok(Machine { memory, code, displaced, tokens, routines })
    }

    /// Encodes and verifies `func` and each function that it calls, unless already loaded.
    /// A loaded function must stay as it is in the module.
    pub fn load(&mut self, module: &Module, func: Func) -> Result<(), LoadError> {
        self.code.load(module, func)
    }

    pub fn is_loaded(&self, func: Func) -> bool {
        self.code.linked.is_loaded(func)
    }

    /// Makes a small, positive execution token call a loaded function with no parameters,
    /// or nothing.
    pub fn bind(&mut self, token: u32, func: Option<Func>) {
        let token = token as usize;
        self.tokens.resize(self.tokens.len().max(token + 1), std::ptr::null());
        self.tokens[token] = func.and_then(|func| self.code.linked.entry(func)).unwrap_or_default();
        self.memory.core_mut().tokens = self.tokens.as_slice();
    }

    /// Pushes an activation of a loaded function with no parameters.
    #[inline]
    pub fn start(&mut self, func: Func) -> Result<(), Fault> {
        let ip = self.code.linked.entry(func).ok_or(Fault::Unreachable)?;
        // The result goes in a word of its own, which stands in for a caller's frame.
        let caller = self.free_frames();
        let fp = caller.wrapping_add(HEADER_BYTES as usize);
        if fp.addr() > self.memory.core().frame_limit {
            return Err(Fault::CallsTooDeep);
        }
        // SAFETY: Frame: there is room, and no live frame reaches this far.
        unsafe { fp.cast::<Header>().write(Header { return_to: self.code.linked.halt, caller }) };
        let saved = Saved { at: ip, sites: 0, ip, fp, acc: 0, facc: 0.0 };
        let active = &mut self.memory.core_mut().active;
        self.displaced.push(std::mem::replace(active, Activation { saved, event: None }));
        Ok(())
    }

    /// The first byte past the innermost frame and the arguments of its call.
    #[inline]
    fn free_frames(&self) -> *mut u8 {
        let Some(Activation { saved, .. }) = self.innermost() else {
            return self.memory.frames;
        };
        let bytes = match self.host_call() {
            Some((_, call)) => call.frame_size + host_argument(call.count),
            None => self.code.linked.extent(saved.at),
        };
        saved.fp.wrapping_add(bytes as usize)
    }

    #[inline]
    pub fn run(&mut self) -> Event {
        let Some(activation) = self.innermost() else { return Event::Returned(0) };
        if let Some(Event::Fault(fault)) = activation.event {
            return Event::Fault(fault);
        }
        loop {
            // SAFETY: `start` set these registers, or a handler that did not fault saved them.
            let event = unsafe { resume(self.memory.core_pointer()) };
            match event {
                Event::Host(import) if let Some(routine) = self.routines[import] => {
                    let Err(fault) = self.call_routine(routine) else { continue };
                    self.memory.core_mut().active.event = Some(Event::Fault(fault));
                    return Event::Fault(fault);
                }
                Event::Returned(_) => self.abandon(),
                _ => {}
            }
            return event;
        }
    }

    /// Drops the innermost activation.
    #[inline]
    pub fn abandon(&mut self) {
        if let [rest @ .., outer] = &self.displaced[..] {
            self.memory.core_mut().active = *outer;
            self.displaced.truncate(rest.len());
        }
    }

    #[inline]
    fn innermost(&self) -> Option<&Activation> {
        (!self.displaced.is_empty()).then(|| &self.memory.core().active)
    }

    /// The running functions of every activation, innermost first, and at most `limit`.
    /// Calls that the optimiser inlined are among them.
    pub fn backtrace(&self, module: &Module, limit: usize) -> Vec<Frame> {
        let mut trace = Backtrace::new(module, limit);
        let outer = self.displaced.iter().skip(1).rev();
        for Activation { saved, .. } in self.innermost().into_iter().chain(outer) {
            let (mut at, mut fp) = (saved.at, saved.fp);
            let mut found = self.code.linked.locate(at, Some(saved.sites));
            while let Some((func, site)) = found.filter(|_| !trace.is_full()) {
                // A frame with no site may have stopped before it was reserved.
                let counter =
                    |slot| self.code.linked.counter(func, slot).filter(|_| site.is_some());
                // SAFETY: Frame: a counter is a slot of this live frame.
                let count = |offset| unsafe { fp.add(offset as usize).cast::<u32>().read() };
                trace.push(func, site, |slot| counter(slot).map_or(0, count));
                // SAFETY: Frame.
                let Header { return_to, caller } = unsafe { fp.cast::<Header>().read() };
                let call = return_to.wrapping_sub(1);
                if call != at {
                    found = self.code.linked.locate(call, None);
                }
                (at, fp) = (call, caller);
            }
        }
        trace.finish()
    }

    /// The frame and the instruction of the import being served.
    #[inline]
    fn host_call(&self) -> Option<(*mut u8, HostCall)> {
        let Activation { saved, event: Some(Event::Host(_)) } = self.innermost()? else {
            return None;
        };
        // SAFETY: Code: `ip` is just past a `Host` instruction.
        Some((saved.fp, unsafe { read(saved.ip.wrapping_sub(4)) }))
    }

    /// An argument of the import being served, if it has one of this kind there.
    #[inline]
    fn argument<T: Copy>(&self, index: usize, is_pointer: bool) -> Option<T> {
        let (fp, call) = self.host_call()?;
        let index = u32::try_from(index).ok().filter(|&index| index < call.count)?;
        let fits = (call.pointers.unbounded_shr(index) & 1 == 1) == is_pointer;
        let offset = (call.frame_size + host_argument(index)) as usize;
        // SAFETY: Frame: the verifier checked that the call wrote this argument.
        fits.then(|| unsafe { fp.add(offset).cast::<T>().read() })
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

    #[inline]
    pub fn double_argument(&self, index: usize) -> f64 {
        self.argument(index, false).unwrap_or_default()
    }

    pub fn text_argument(&self, index: usize) -> Text {
        Text::from_bits(self.int_argument(index) as u32)
    }

    pub fn array_argument(&mut self, index: usize) -> ArrayArgument<'_> {
        let nothing = Pointer { offset: 0, base: 0, length: 0 };
        let Pointer { offset, base, length } = self.argument(index, true).unwrap_or(nothing);
        // SAFETY: Pointer.
        ArrayArgument { elements: unsafe { self.memory.words(base, length as usize) }, offset }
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

    #[inline]
    fn stack(&self, stack: Stack) -> *mut [i64] {
        let bounds = &self.memory.core().stacks[stack as usize];
        let depth = (bounds.top.addr() - bounds.bottom.addr()) / 8;
        std::ptr::slice_from_raw_parts_mut(bounds.bottom, depth)
    }

    /// A stack's cells, from the bottom.
    #[inline]
    pub fn cells(&self, stack: Stack) -> &[i64] {
        // SAFETY: Stack.
        unsafe { &*self.stack(stack) }
    }

    #[inline]
    pub fn cells_mut(&mut self, stack: Stack) -> &mut [i64] {
        // SAFETY: Stack.
        unsafe { &mut *self.stack(stack) }
    }

    #[inline]
    pub fn push(&mut self, stack: Stack, cell: i64) -> Result<(), Fault> {
        let depth = self.cells(stack).len();
        self.set_depth(stack, depth + 1)?;
        self.cells_mut(stack)[depth] = cell;
        Ok(())
    }

    #[inline]
    pub fn pop(&mut self, stack: Stack) -> Result<i64, Fault> {
        let (&top, rest) = self.cells(stack).split_last().ok_or(Fault::StackEmpty(stack))?;
        self.set_depth(stack, rest.len())?;
        Ok(top)
    }

    /// Sets a stack's depth, as `THROW` does. Uncovered cells hold what they last held.
    #[inline]
    pub fn set_depth(&mut self, stack: Stack, depth: usize) -> Result<(), Fault> {
        let bounds = &mut self.memory.core_mut().stacks[stack as usize];
        if depth > (bounds.limit.addr() - bounds.bottom.addr()) / 8 {
            return Err(Fault::StackFull(stack));
        }
        bounds.top = bounds.bottom.wrapping_add(depth);
        Ok(())
    }

    /// The valid addresses.
    pub fn arena(&self) -> Range<i64> {
        ARENA_START..ARENA_START + self.memory.core().arena_bytes as i64
    }

    /// Bytes of the arena. No address is wild when `length` is 0.
    #[inline]
    pub fn bytes(&self, address: i64, length: i64) -> Result<&[u8], Fault> {
        // SAFETY: the arena lies in the mapping, and nothing runs while it is borrowed.
        let all = unsafe { &*self.memory.arena() };
        Ok(&all[arena::range(all.len(), address, length)?])
    }

    #[inline]
    pub fn bytes_mut(&mut self, address: i64, length: i64) -> Result<&mut [u8], Fault> {
        // SAFETY: as for `bytes`.
        let all = unsafe { &mut *self.memory.arena() };
        let range = arena::range(all.len(), address, length)?;
        Ok(&mut all[range])
    }

    /// From now on, calls of `import` are served by `routine`, and do not suspend.
    pub fn set_routine(&mut self, import: Import, routine: Routine) {
        self.routines[import] = Some(routine);
    }

    fn call_routine(&mut self, routine: Routine) -> Result<(), Fault> {
        let arguments = std::array::from_fn(|index| self.cell_argument(index));
        // SAFETY: as for `bytes`.
        let result = routine(&mut Arena(unsafe { &mut *self.memory.arena() }), arguments)?;
        self.reply(Const::Cell(result));
        Ok(())
    }
}
