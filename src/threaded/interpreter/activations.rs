//! Starts activations, runs the innermost until it needs something, and ends them.

use std::ops::Range;

use super::link::{Faster, Linked};
use super::memory::Memory;
use super::native::{Running, Stacks};
use super::registers::{Activation, Header, NativeState, Saved, Stop, Token, resume, resume_with};
use super::{Interpreter, loops};
use crate::ir::{Func, Import};
use crate::threaded::frame::{HEADER_BYTES, host_argument};
use crate::threaded::{Config, Direct, Event, Fault, LoadError, Service};

/// An activation under the innermost.
pub(super) struct Displaced {
    pub activation: Activation,
    pub native: NativeState,
    running: Option<Running>,
}

/// Why [`Interpreter::resume`] returned.
pub enum Suspension {
    Event(Event),
    /// The counter at this position of a function's first code ran out.
    Hot(Func, u32),
    /// The interpreter is stepped, and is about to run an instruction.
    Paused,
}

impl Interpreter {
    /// `globals` are the words that globals may take.
    pub(in crate::threaded) fn new(
        config: &Config,
        globals: Range<u64>,
        linked: Linked,
    ) -> Result<Self, LoadError> {
        let memory = Memory::new(config, globals, linked.halt())?;
        let (displaced, running, tokens, bindings, services) = Default::default();
        let stacks = Stacks::new(memory.frame_bytes);
        Ok(Interpreter { displaced, running, stacks, memory, linked, tokens, bindings, services })
    }

    pub fn is_loaded(&self, func: Func) -> bool {
        self.linked.get(func).is_some()
    }

    /// Makes a small, positive execution token call a loaded function with no parameters,
    /// or nothing.
    pub fn bind(&mut self, token: u32, func: Option<Func>) {
        const UNBOUND: Token = Token { threaded: std::ptr::null(), native: 0 };
        let (token, count) = (token as usize, self.tokens.len().max(token as usize + 1));
        self.tokens.resize(count, UNBOUND);
        self.bindings.resize(count, None);
        self.bindings[token] = func;
        self.tokens[token] = match func.and_then(|func| self.linked.callable(func)) {
            // Machine code for a token returns nothing.
            Some(loaded) if loaded.first.description.result.is_none() => {
                Token { threaded: loaded.entry, native: loaded.native.get() }
            }
            Some(loaded) => Token { threaded: loaded.entry, native: 0 },
            None => UNBOUND,
        };
        let core = self.memory.core_mut();
        (core.tokens, core.token_count) = (self.tokens.as_ptr(), count);
    }

    /// Binds again the tokens of the functions whose code has changed.
    pub(in crate::threaded) fn rebind(&mut self, has_changed: impl Fn(Func) -> bool) {
        for token in 0..self.bindings.len() {
            if let Some(func) = self.bindings[token].filter(|&func| has_changed(func)) {
                self.bind(token as u32, if self.is_loaded(func) { Some(func) } else { None });
            }
        }
    }

    /// Frees the code of these functions. False, with nothing done, if one of them is running
    /// or another function calls it.
    pub(in crate::threaded) fn forget(&mut self, funcs: &[Func]) -> bool {
        let forgotten: rustc_hash::FxHashSet<Func> = funcs.iter().copied().collect();
        let mut is_running = false;
        self.walk_frames(&mut |frame| {
            is_running |= forgotten.contains(&frame.func);
            !is_running
        });
        // SAFETY: none has a frame, and their tokens are unbound before anything runs.
        let is_freed = !is_running && unsafe { self.linked.forget(funcs) };
        if is_freed {
            self.rebind(|func| forgotten.contains(&func));
        }
        is_freed
    }

    /// Pushes an activation of a loaded function with no parameters, also while others are
    /// suspended.
    #[inline]
    pub fn start(&mut self, func: Func) -> Result<(), Fault> {
        let ip = self.linked.callable(func).ok_or(Fault::Unreachable)?.entry_for_host();
        // The result goes in a word of its own, which stands in for a caller's frame.
        let caller = self.free_frames();
        let fp = caller.wrapping_add(HEADER_BYTES as usize);
        if fp.addr() > self.memory.core().frame_limit {
            return Err(Fault::CallsTooDeep);
        }
        // SAFETY: Frame: there is room, and no live frame reaches this far.
        unsafe { fp.cast::<Header>().write(Header { return_to: self.linked.halt(), caller }) };
        let saved = Saved { at: ip, sites: 0, ip, fp, acc: 0, facc: 0.0 };
        let core = self.memory.core_mut();
        // `push` would make the record on the stack and copy it, which stalls a `CATCH`.
        self.displaced.resize_with(self.displaced.len() + 1, || Displaced {
            activation: core.active,
            native: core.native,
            running: self.running.take(),
        });
        core.active = Activation { saved, stop: None };
        core.native.crossing = std::ptr::null();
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
            None => self.linked.holder(saved.at).map_or(0, |(_, unit, _)| unit.description.extent),
        };
        saved.fp.wrapping_add(bytes as usize)
    }

    /// Continues the innermost activation. Machine code offers its calls of the host to `direct`.
    #[inline(always)]
    pub(in crate::threaded) fn resume(&mut self, mut direct: Direct) -> Suspension {
        self.memory.core_mut().direct = (&raw mut direct).cast();
        let Some(activation) = self.innermost() else {
            return Suspension::Event(Event::Returned(0));
        };
        if let Some(Stop::Event(fault @ Event::Fault(_))) = activation.stop {
            return Suspension::Event(fault);
        }
        loop {
            self.run_until_stopped();
            // The usual reasons are read in place. A copy of the whole would have to wait for
            // the smaller stores that have just written it.
            match self.memory.core().active.stop {
                Some(Stop::Event(Event::Host(import)))
                    if import != Import::LEAVE
                        && !matches!(self.services[import], Service::Routine(_)) =>
                {
                    return Suspension::Event(Event::Host(import));
                }
                Some(Stop::Event(Event::Returned(result))) => {
                    self.abandon();
                    return Suspension::Event(Event::Returned(result));
                }
                Some(Stop::Enter) => self.enter_faster_code(),
                _ => {
                    if let Some(suspension) = self.serve() {
                        return suspension;
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn run_until_stopped(&mut self) {
        if let Some(running) = &mut self.running {
            if running.resume() {
                return;
            }
            self.end_native();
        }
        let core = self.memory.core_pointer();
        // SAFETY: `start` set the registers, or a handler that did not fault saved them.
        unsafe {
            match self.linked.pauses {
                true if let Some(opcode) = self.next_opcode() => {
                    resume_with(core, opcode.handler())
                }
                _ => resume(core),
            }
        }
    }

    /// The next instruction of a stepped interpreter, if that has had its pause.
    #[cold]
    fn next_opcode(&self) -> Option<super::Opcode> {
        let Activation { saved, stop } = self.memory.core().active;
        // An unbound token makes its instruction run again.
        if !matches!(stop, Some(Stop::Paused | Stop::Event(Event::Unbound(_)))) {
            return None;
        }
        let (_, unit, position) = self.linked.holder(saved.ip)?;
        unit.instructions().find(|found| found.0 == position).map(|found| found.1)
    }

    #[inline]
    fn enter_faster_code(&mut self) {
        let core = self.memory.core_pointer();
        // SAFETY: Code: the registers are those of an `Enter`.
        unsafe {
            let promoted = loops::entered(core);
            match &promoted.code {
                Faster::Threaded(unit) => loops::enter(core, promoted, unit),
                Faster::Native(_) => self.running = self.stacks.enter(core),
            }
        }
    }

    /// Does what any other stop asks for, if the interpreter can do that alone.
    fn serve(&mut self) -> Option<Suspension> {
        let (core, at) = (self.memory.core_pointer(), self.memory.core().active.saved.at);
        match self.memory.core().active.stop? {
            Stop::Event(Event::Host(Import::LEAVE)) => {
                let promoted = self.linked.find(at.addr()).and_then(|it| self.linked.promoted(it));
                match (promoted, self.host_call()) {
                    // SAFETY: Frame: only `loops::enter` starts the code of a loop.
                    (Some(promoted), Some((fp, call))) if promoted.transfer.is_some() => unsafe {
                        let arguments = fp.add(call.frame_size as usize);
                        loops::leave(core, promoted, loops::outer_frame(fp), arguments);
                    },
                    _ => return Some(self.fail(Fault::Unreachable)),
                }
            }
            Stop::Event(Event::Host(import)) => {
                if let Service::Routine(routine) = self.services[import]
                    && let Err(fault) = self.call_routine(routine)
                {
                    return Some(self.fail(fault));
                }
            }
            Stop::Event(event) => return Some(Suspension::Event(event)),
            Stop::Hot => {
                let (part, _, position) =
                    self.linked.holder(at).expect("a counter is in some code");
                return Some(Suspension::Hot(part.func, position));
            }
            Stop::Enter => self.enter_faster_code(),
            #[cfg(feature = "dynamic")]
            Stop::CheckFailed => {
                let fault = self.failed_check().expect("the check has a site");
                return Some(self.fail(fault));
            }
            Stop::Paused => return Some(Suspension::Paused),
        }
        None
    }

    fn fail(&mut self, fault: Fault) -> Suspension {
        self.memory.core_mut().active.stop = Some(Stop::Event(Event::Fault(fault)));
        Suspension::Event(Event::Fault(fault))
    }

    /// Drops the innermost activation.
    #[inline]
    pub fn abandon(&mut self) {
        self.end_native();
        if let Some(outer) = self.displaced.last_mut() {
            let core = self.memory.core_mut();
            core.active = outer.activation;
            core.native = outer.native;
            std::mem::swap(&mut self.running, &mut outer.running);
            self.displaced.truncate(self.displaced.len() - 1);
        }
    }

    /// Drops the native frames of the innermost activation, if it has any.
    #[inline]
    fn end_native(&mut self) {
        if let Some(running) = self.running.take() {
            self.stacks.give_back(running);
        }
    }

    #[inline]
    pub(super) fn innermost(&self) -> Option<&Activation> {
        if self.displaced.is_empty() { None } else { Some(&self.memory.core().active) }
    }
}

impl Drop for Interpreter {
    fn drop(&mut self) {
        while !self.displaced.is_empty() {
            self.abandon();
        }
    }
}
