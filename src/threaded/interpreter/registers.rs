//! The registers, dispatch, and every raw access that a handler makes.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicBool, Ordering};

use super::statement::{Continuation, Statement};
use crate::ir::{Import, Stack};
use crate::threaded::object::ADDRESS_WORDS;
use crate::threaded::{ARENA_START, Event, Fault};

/// The address of a word of threaded code.
pub type Address = *const u32;

/// What the handlers share with the machine. It stands at the start of memory, so its
/// address is also the base of the globals and of the arena.
pub struct Core {
    pub active: Activation,
    /// The highest address at which a small frame may start.
    pub frame_limit: usize,
    /// How many tail calls in a row would have filled the frames.
    pub tail_call_limit: i32,
    pub arena_bytes: u64,
    pub stacks: [StackBounds; 3],
    pub tokens: *const Token,
    pub token_count: usize,
    pub interrupt: *const AtomicBool,
    /// What an activation's first frame returns to.
    pub halt: Address,
    pub native: NativeState,
    /// The index or address, and the length, of the last check that failed in machine code.
    pub failed_numbers: [i64; 2],
    /// While anything runs, where the host's [`Direct`](crate::threaded::Direct) is.
    pub direct: *mut (),
    /// The address of this core, for machine code to load.
    pub itself: *mut u8,
}

/// What an execution token calls: threaded code or null, and machine code or 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Token {
    pub threaded: Address,
    pub native: usize,
}

/// The part of an activation's state that only machine code uses.
#[derive(Clone, Copy)]
pub struct NativeState {
    /// The innermost time that threaded code entered machine code; null if it has not.
    pub crossing: *const Crossing,
    /// The first free byte of the frames, where arrays and arguments go.
    pub free: *mut u8,
    /// No call is made with the native stack below this.
    pub stack_limit: usize,
}

/// Threaded code has entered machine code, which has not returned yet.
pub struct Crossing {
    /// The threaded frame that the machine code stands in for.
    pub threaded: *mut u8,
    /// Where the machine code last called out: its native frame, and its site.
    pub called_out: Cell<(*const usize, CodeAndSite)>,
    pub outer: *const Crossing,
    /// How to leave the native stack for the host's.
    pub way_out: *const (),
}

/// One site of some machine code, as that code passes it to a helper.
#[derive(Clone, Copy, Default)]
pub struct CodeAndSite {
    /// Any address in the code.
    pub code: usize,
    pub number: u32,
}

/// Why the handlers returned.
#[derive(Clone, Copy)]
pub enum Stop {
    Event(Event),
    /// A counter ran out.
    Hot,
    /// An `Enter` instruction was reached.
    Enter,
    /// A check in machine code failed.
    #[cfg(feature = "dynamic")]
    CheckFailed,
    /// A machine that is stepped has reached its next instruction.
    Paused,
}

/// Why the handlers returned, and the registers then. There is no reason before they first
/// run, or when the portable loop returns between instructions.
#[derive(Clone, Copy)]
pub struct Activation {
    pub stop: Option<Stop>,
    pub saved: Saved,
}

#[derive(Clone, Copy)]
pub struct Saved {
    /// The instruction that stopped, and how many of its sites it had passed.
    pub at: Address,
    pub sites: u32,
    pub ip: Address,
    pub fp: *mut u8,
    pub acc: i64,
    pub facc: f32,
}

/// `top` is one past the top cell.
pub struct StackBounds {
    pub top: *mut i64,
    pub bottom: *mut i64,
    pub limit: *mut i64,
}

impl StackBounds {
    /// The cells that it holds.
    #[inline(always)]
    pub fn depth(&self) -> usize {
        (self.top.addr() - self.bottom.addr()) / 8
    }
}

/// The start of a frame.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Header {
    /// The operand just before this says where the result goes.
    pub return_to: Address,
    pub caller: *mut u8,
}

/// A place in an array, which may be outside it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Pointer {
    pub offset: i64,
    /// The array's first element, in words from the start of memory.
    pub base: u32,
    pub length: u32,
}

/// Shows that the registers were saved in the [`Core`].
pub struct Stopped(());

pub type OrStopped<T> = Result<T, Stopped>;

/// The state within one handler. After inlining, `cursor` and `sites` are constants and
/// the rest are machine registers.
pub struct Registers {
    ip: Address,
    fp: *mut u8,
    core: *mut Core,
    /// The loop head last repeated to: see [`Registers::repeat`].
    head: Address,
    pub acc: i64,
    pub facc: f32,
    /// The last result that was computed from [`Registers::carried`].
    pub carried: f32,
    /// Words of the instruction read so far.
    cursor: usize,
    /// Checks and calls of the instruction passed so far.
    sites: u32,
}

/// `read_unaligned` would do, but its debug checks keep a call from being a sibling call.
#[repr(C, packed)]
struct Unaligned<T>(T);

/// An argument that nothing reads. It keeps free the register that x86 shifts by.
type Spare = MaybeUninit<usize>;

macro_rules! handlers {
    ($abi:literal) => {
        pub type Handler =
            unsafe extern $abi fn(Address, *mut u8, *mut Core, Spare, i64, Address, f32, f32);

        /// # Safety
        /// The module's invariants hold, and `ip` is an instruction of shape `S::SHAPE`.
        pub unsafe extern $abi fn handler<S: Statement>(
            ip: Address,
            fp: *mut u8,
            core: *mut Core,
            _: Spare,
            acc: i64,
            head: Address,
            facc: f32,
            carried: f32,
        ) {
            let cursor = ADDRESS_WORDS as usize;
            let _ = S::run::<Next>(&mut Registers { ip, fp, core, head, acc, facc, carried, cursor, sites: 0 });
        }
    };
}

#[cfg(target_arch = "x86_64")]
handlers!("sysv64");
#[cfg(not(target_arch = "x86_64"))]
handlers!("C");

/// Runs from the saved registers until a handler stops, and leaves its reason in the core.
///
/// # Safety
/// The module's invariants hold for `core` and the registers saved in it.
#[inline]
pub unsafe fn resume(core: *mut Core) {
    // SAFETY: the caller's promise.
    unsafe { resume_with(core, read((*core).active.saved.ip)) }
}

/// The same, with `first` as the handler of the first instruction.
///
/// # Safety
/// As for [`resume`], and `first` has that instruction's shape.
#[inline]
pub unsafe fn resume_with(core: *mut Core, first: Handler) {
    let mut handler = first;
    loop {
        // SAFETY: the caller's promise, which every handler keeps.
        unsafe {
            (*core).active.stop = None;
            let Saved { ip, fp, acc, facc, .. } = (*core).active.saved;
            handler(ip, fp, core, Spare::uninit(), acc, ip, facc, 0.0);
            if (*core).active.stop.is_some() {
                return;
            }
            handler = read((*core).active.saved.ip);
        }
    }
}

/// # Safety
/// `at` is followed by a `T` in linked code.
#[cfg_attr(sibling_calls, inline(always))]
pub unsafe fn read<T: Copy>(at: Address) -> T {
    unsafe { (*at.cast::<Unaligned<T>>()).0 }
}

/// The end of a handler: goes on to the next instruction.
struct Next;

impl Continuation for Next {
    #[cfg_attr(sibling_calls, inline(always))]
    fn run(r: &mut Registers) -> OrStopped<Stopped> {
        Ok(r.jump(r.after()))
    }
}

impl Registers {
    /// The next operand.
    #[cfg_attr(sibling_calls, inline(always))]
    pub fn operand<T: Copy>(&mut self) -> T {
        // SAFETY: Code.
        let operand = unsafe { read(self.after()) };
        self.cursor += size_of::<T>().div_ceil(4);
        operand
    }

    #[cfg_attr(sibling_calls, inline(always))]
    pub fn address(&mut self) -> Address {
        // SAFETY: Code.
        let address = unsafe { read(self.after()) };
        self.cursor += ADDRESS_WORDS as usize;
        address
    }

    /// The address after the operands read so far.
    #[cfg_attr(sibling_calls, inline(always))]
    fn after(&self) -> Address {
        self.ip.wrapping_add(self.cursor)
    }

    #[cfg_attr(sibling_calls, inline(always))]
    pub fn jump(&self, ip: Address) -> Stopped {
        let Registers { fp, core, head, acc, facc, carried, .. } = *self;
        if cfg!(sibling_calls) {
            // SAFETY: Code: the verifier checked every target, and that none falls off the end.
            unsafe { read::<Handler>(ip)(ip, fp, core, Spare::uninit(), acc, head, facc, carried) }
        } else {
            // SAFETY: the core outlives the run.
            unsafe { (*core).active.saved = Saved { at: ip, sites: 0, ip, fp, acc, facc } }
        }
        Stopped(())
    }

    /// Jumps to the head of a loop.
    ///
    /// Each jump loads its target through `ip`, so the loads form a chain that would bound
    /// a short loop at about seven cycles a turn. Going by the remembered head instead, when
    /// it is the target, breaks the chain: the processor predicts the comparison.
    #[cfg_attr(sibling_calls, inline(always))]
    pub fn repeat(&mut self, target: Address) -> Stopped {
        if self.head.addr() == opaque(target.addr()) {
            return self.jump(self.head);
        }
        std::hint::cold_path();
        self.head = target;
        self.jump(target)
    }

    #[cfg_attr(sibling_calls, inline(always))]
    pub fn core(&mut self) -> &mut Core {
        // SAFETY: the core outlives the run, and nothing else points into it.
        unsafe { &mut *self.core }
    }

    /// Suspends, to go on after this instruction.
    #[cfg_attr(sibling_calls, inline(always))]
    pub fn host(&mut self, import: Import) -> Stopped {
        self.stop(self.after(), Stop::Event(Event::Host(import)))
    }

    /// Suspends, to run this instruction again.
    #[cfg_attr(sibling_calls, inline(always))]
    pub fn retry(&mut self, stop: Stop) -> Stopped {
        self.stop(self.ip, stop)
    }

    #[cfg_attr(sibling_calls, inline(always))]
    fn stop(&mut self, ip: Address, stop: Stop) -> Stopped {
        let Registers { ip: at, fp, acc, facc, sites, .. } = *self;
        let saved = Saved { at, sites, ip, fp, acc, facc };
        self.core().active = Activation { stop: Some(stop), saved };
        Stopped(())
    }

    /// One of the instruction's sites: a check that faults unless it holds.
    #[cfg_attr(sibling_calls, inline(always))]
    pub fn check(&mut self, holds: bool, fault: Fault) -> OrStopped<()> {
        if !holds {
            return Err(self.fault(fault));
        }
        self.sites += 1;
        Ok(())
    }

    #[cfg_attr(sibling_calls, inline(always))]
    pub fn fault(&mut self, fault: Fault) -> Stopped {
        std::hint::cold_path();
        let Registers { ip, fp, sites, .. } = *self;
        let Activation { stop, saved } = &mut self.core().active;
        (saved.at, saved.sites, saved.fp) = (ip, sites, fp);
        *stop = Some(Stop::Event(Event::Fault(fault)));
        Stopped(())
    }

    /// The place in the frame that the next operand names.
    #[cfg_attr(sibling_calls, inline(always))]
    pub fn slot<T>(&mut self) -> Place<T> {
        let offset = self.operand::<u32>();
        Place(self.fp.wrapping_add(offset as usize).cast())
    }

    /// The float in the slot that the next operand names, taken from a register if that has
    /// the same bits. As in [`repeat`](Self::repeat), the comparison is predicted, so a sum
    /// does not wait each turn for its own last store.
    #[cfg_attr(sibling_calls, inline(always))]
    pub fn carried(&mut self) -> f32 {
        let stored = self.slot::<u32>().get();
        if self.carried.to_bits() == opaque(stored as usize) as u32 {
            return self.carried;
        }
        taken();
        f32::from_bits(stored)
    }

    /// The global that the next operand names.
    #[cfg_attr(sibling_calls, inline(always))]
    pub fn global<T>(&mut self) -> Place<T> {
        let word = self.operand::<u32>();
        Place(self.core.cast::<u32>().wrapping_add(word as usize).cast())
    }

    /// The local array that the next operand names.
    #[cfg_attr(sibling_calls, inline(always))]
    pub fn local_array(&mut self) -> Pointer {
        let base = (self.slot::<u32>().0.addr() - self.core.addr()) / 4;
        Pointer { offset: 0, base: base as u32, length: self.operand() }
    }

    /// Sets to zero the local array that the next operand names.
    #[cfg_attr(sibling_calls, inline(always))]
    pub fn zero_local_array(&mut self) {
        let first = self.slot::<u32>().0;
        // SAFETY: Frame: the verifier checked the whole array.
        unsafe { first.write_bytes(0, self.operand::<u32>() as usize) }
    }

    /// The element that a pointer points at: a site.
    #[cfg_attr(sibling_calls, inline(always))]
    pub fn element<T>(&mut self, Pointer { offset, base, length }: Pointer) -> OrStopped<Place<T>> {
        // A negative offset is a huge unsigned one, so one comparison checks both ends.
        let is_inside = (offset as u64) < u64::from(length);
        self.check(is_inside, Fault::OutOfBounds { index: offset, length })?;
        Ok(Place(self.core.cast::<u32>().wrapping_add(base as usize + offset as usize).cast()))
    }

    /// Bytes of the arena: a site.
    #[cfg_attr(sibling_calls, inline(always))]
    pub fn arena<T>(&mut self, address: i64) -> OrStopped<Place<T>> {
        let starts = self.core().arena_bytes.saturating_sub(size_of::<T>() as u64 - 1);
        let is_inside = (address.wrapping_sub(ARENA_START) as u64) < starts;
        self.check(is_inside, Fault::WildAddress(address))?;
        Ok(Place(self.core.wrapping_byte_add(address as usize).cast()))
    }

    /// The cell of a Forth stack that the next operand names.
    #[cfg_attr(sibling_calls, inline(always))]
    pub fn stack_cell(&mut self, stack: Stack) -> Place<i64> {
        let depth = self.operand::<i32>() as isize;
        Place(self.core().stacks[stack as usize].top.wrapping_offset(-1 - depth))
    }

    /// Whether a frame of this many bytes fits at the frame pointer.
    #[cfg_attr(sibling_calls, inline(always))]
    pub fn has_room(&mut self, bytes: u32) -> bool {
        self.fp.addr().saturating_add(bytes as usize) <= self.core().frame_limit
    }

    /// Pushes a frame, whose size is the next operand, and jumps: a site.
    #[cfg_attr(sibling_calls, inline(always))]
    pub fn call(&mut self, entry: Address) -> OrStopped<Stopped> {
        let frame = self.slot::<Header>();
        let _result: u32 = self.operand();
        let fits = frame.0.addr() <= self.core().frame_limit;
        self.check(fits, Fault::CallsTooDeep)?;
        frame.set(Header { return_to: self.after(), caller: self.fp });
        self.fp = frame.0.cast();
        Ok(self.jump(entry))
    }

    /// Pops the frame. Gives the return address and the caller's place for the result.
    #[cfg_attr(sibling_calls, inline(always))]
    pub fn leave<T>(&mut self) -> (Address, Place<T>) {
        let Header { return_to, caller } = Place(self.fp.cast()).get();
        self.fp = caller;
        // SAFETY: Frame: a return address follows the result operand of a call.
        let result: u32 = unsafe { read(return_to.wrapping_sub(1)) };
        (return_to, Place(caller.wrapping_add(result as usize).cast()))
    }

    /// The turns that a `Count` has left, which are its first operand.
    #[cfg_attr(sibling_calls, inline(always))]
    pub fn turns_left(&mut self) -> Place<u32> {
        let operand = self.after().cast_mut();
        self.cursor += ADDRESS_WORDS as usize;
        Place(operand)
    }

    /// Faults once if the interrupt flag is set: a site.
    #[cfg_attr(sibling_calls, inline(always))]
    pub fn poll(&mut self) -> OrStopped<()> {
        let interrupted = self.core().interrupted();
        self.check(!interrupted, Fault::Interrupted)
    }
}

impl Core {
    /// The threaded code bound to an execution token.
    #[inline(always)]
    pub fn bound(&self, token: i64) -> Option<Address> {
        if token as u64 >= self.token_count as u64 {
            return None;
        }
        // SAFETY: the machine updates these two whenever its table changes.
        let entry = unsafe { (*self.tokens.wrapping_add(token as usize)).threaded };
        if entry.is_null() { None } else { Some(entry) }
    }

    /// Whether the interrupt flag was set. Clears it.
    #[inline(always)]
    pub fn interrupted(&self) -> bool {
        // SAFETY: the machine keeps the flag alive.
        let flag = unsafe { &*self.interrupt };
        flag.load(Ordering::Relaxed) && flag.swap(false, Ordering::Relaxed)
    }
}

/// Memory that one of the invariants vouches for. Only [`Registers`] makes one.
pub struct Place<T>(*mut T);

impl<T: Copy> Place<T> {
    #[cfg_attr(sibling_calls, inline(always))]
    pub fn get(&self) -> T {
        // SAFETY: Frame, Pointer or Stack, or the check that made this place.
        unsafe { (*self.0.cast::<Unaligned<T>>()).0 }
    }

    #[cfg_attr(sibling_calls, inline(always))]
    pub fn set(&self, value: T) {
        // SAFETY: as for `get`.
        unsafe { (*self.0.cast::<Unaligned<T>>()).0 = value }
    }
}

/// Keeps a taken branch a real branch. As a conditional move of `ip`, it would make every
/// later instruction wait for the comparison.
#[cfg_attr(sibling_calls, inline(always))]
pub fn taken() {
    // SAFETY: there is no instruction.
    #[cfg(sibling_calls)]
    unsafe {
        std::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
}

/// The same number, which the compiler no longer knows to be the same.
#[cfg_attr(sibling_calls, inline(always))]
fn opaque(number: usize) -> usize {
    #[cfg(sibling_calls)]
    let mut number = number;
    // SAFETY: there is no instruction.
    #[cfg(sibling_calls)]
    unsafe {
        std::arch::asm!("/* {0} */", inout(reg) number, options(pure, nomem, nostack, preserves_flags));
    }
    number
}
