//! Enters machine code, and serves it when it calls out.
//!
//! Machine code runs as a coroutine, on a stack of its own that is as large as the frames. So it
//! makes native calls to any depth, and yet suspends as the handlers do: to ask the host for
//! something is to switch stacks, and to give up after a fault is to drop the stack's frames.
//! Threaded code that it calls runs on that stack too, and may enter machine code again.

use std::cell::Cell;
use std::ops::Range;

use corosensei::stack::{DefaultStack, Stack as _};
use corosensei::{Coroutine, Yielder};

use super::frames::{LiveFrame, Visitor};
use super::host::HostCall;
use super::link::{Faster, Linked};
use super::mapping::Mapping;
use super::registers::{Activation, Address, CodeAndSite, Core, Crossing, Header, NativeState};
use super::registers::{Saved, Stop, read, resume};
use super::{ForthMemory, Interpreter, loops};
use crate::ir::{Func, Function, Import, Type};
use crate::threaded::dynamic::runtime::{
    Compiled, Helpers, KnownCallee, MAX_FRAME_BYTES, Runtime, StackAddresses,
};
use crate::threaded::frame::{HEADER_BYTES, POINTER_BYTES, host_argument};
use crate::threaded::unit::Transfer;
use crate::threaded::{Direct, Event, Fault, Routine};

/// A call is made only with this much of the stack left: for the callee's frame, and for a
/// helper and the handlers that it runs.
const SPARE_STACK_BYTES: usize = 8 * MAX_FRAME_BYTES as usize;
/// One activation in machine code may wait for another, as at a `CATCH`. Each needs a stack, and
/// past this many the threaded code runs instead.
const MAX_STACKS: usize = 32;
/// Under a memory cap, a stack is taken only if it leaves this much for compiling.
const SPARE_HEAP_BYTES: usize = 64 << 20;

/// Machine code that is installed.
pub struct Native {
    compiled: Compiled,
    /// The bytes of the threaded frame that holds its arguments.
    argument_bytes: usize,
}

/// An activation's native frames.
pub struct Running(Coroutine<(), (), ()>);

/// The native stacks that are not in use.
pub struct Stacks {
    bytes: usize,
    idle: Vec<DefaultStack>,
    /// How many more may be made.
    left: usize,
}

impl Native {
    pub fn addresses(&self) -> Range<usize> {
        self.compiled.body.clone()
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        if let Some(memory) = self.compiled.memory.take() {
            // SAFETY: Code: nothing leads into it any more.
            unsafe { memory.free_memory() }
        }
    }
}

impl Running {
    /// True if the machine code has stopped, for the reason in the core. False once it has
    /// returned to threaded code.
    #[inline]
    pub fn resume(&mut self) -> bool {
        self.0.resume(()).as_yield().is_some()
    }
}

impl Stacks {
    pub fn new(frame_bytes: usize) -> Self {
        Stacks { bytes: frame_bytes + 2 * SPARE_STACK_BYTES, idle: Vec::new(), left: MAX_STACKS }
    }

    /// Whether a stack is idle, after making one if need be.
    fn has_idle(&mut self) -> bool {
        if self.idle.is_empty() && self.left > 0 {
            let spare = Mapping::new(SPARE_HEAP_BYTES);
            self.idle.extend(spare.as_ref().and_then(|_| DefaultStack::new(self.bytes).ok()));
            self.left = if self.idle.is_empty() { 0 } else { self.left - 1 };
        }
        !self.idle.is_empty()
    }

    /// Prepares to run the machine code of the `Enter` that stopped. With no stack for that, the
    /// threaded code goes on.
    ///
    /// # Safety
    /// The saved registers are those of an `Enter`, and the result lives no longer than `core`.
    pub unsafe fn enter(&mut self, core: *mut Core) -> Option<Running> {
        if !self.has_idle() {
            unsafe { loops::stay(core) };
        }
        let stack = self.idle.pop()?;
        unsafe { (*core).native.stack_limit = stack.limit().get() + SPARE_STACK_BYTES };
        let run = move |way_out: &Yielder<(), ()>, ()| unsafe { cross(core, way_out) };
        Some(Running(Coroutine::with_stack(stack, run)))
    }

    pub fn give_back(&mut self, Running(mut coroutine): Running) {
        // SAFETY: no frame of machine code, of a handler or of a helper owns anything.
        unsafe { coroutine.force_reset() };
        self.idle.push(coroutine.into_stack());
    }
}

/// Runs the machine code of the `Enter` that stopped, and sets the registers to go on after it.
unsafe fn cross(core: *mut Core, way_out: &Yielder<(), ()>) {
    // SAFETY: Native, and the invariants of the threaded code that stopped.
    unsafe {
        let (promoted, threaded, outer) =
            (loops::entered(core), (*core).active.saved.fp, (*core).native);
        let Faster::Native(native) = &promoted.code else { return loops::stay(core) };
        let arguments = match &promoted.transfer {
            Some(transfer) => loops::make_frame(core, promoted, transfer),
            None => Some(threaded),
        };
        let Some(arguments) = arguments else { return loops::stay(core) };
        let way_out = std::ptr::from_ref(way_out).cast();
        let crossing =
            Crossing { threaded, called_out: Cell::default(), outer: outer.crossing, way_out };
        let free = arguments.add(native.argument_bytes);
        (*core).native = NativeState { crossing: &crossing, free, ..outer };
        let code: unsafe extern "C" fn(*mut u8) -> i64 =
            std::mem::transmute(native.compiled.from_frame);
        let result = code(arguments);
        (*core).native = outer;
        match promoted.transfer {
            Some(_) => loops::leave(core, promoted, threaded, free),
            None => return_from(core, threaded, promoted.result, result),
        }
    }
}

/// Does what a `Return` handler would, for the threaded frame that machine code stood in for.
unsafe fn return_from(core: *mut Core, fp: *mut u8, ty: Option<Type>, bits: i64) {
    // SAFETY: Frame: a return address follows the result operand of a call.
    unsafe {
        let Header { return_to, caller } = fp.cast::<Header>().read();
        let place = caller.add(read::<u32>(return_to.sub(1)) as usize);
        match ty {
            None => {}
            Some(Type::Cell | Type::Double) => place.cast::<i64>().write_unaligned(bits),
            Some(_) => place.cast::<u32>().write(bits as u32),
        }
        let facc = f32::from_bits(bits as u32);
        (*core).active.saved =
            Saved { at: return_to, sites: 0, ip: return_to, fp: caller, acc: bits, facc };
    }
}

/// Where machine code calls out from. It passes these first to each helper.
struct Caller {
    core: *mut Core,
    frame: *const usize,
    site: CodeAndSite,
}

impl Caller {
    #[inline(always)]
    fn new(core: *mut Core, frame: *const usize, code: usize, number: u32) -> Self {
        Caller { core, frame, site: CodeAndSite { code, number } }
    }

    /// Notes this place for a backtrace, and gives the way to the host.
    #[inline(always)]
    unsafe fn call_out(&self) -> &Yielder<(), ()> {
        // SAFETY: Native: machine code runs only under `cross`.
        unsafe {
            let crossing = &*(*self.core).native.crossing;
            crossing.called_out.set((self.frame, self.site));
            &*crossing.way_out.cast()
        }
    }

    /// Suspends, as if from an instruction that ends at `ip` and has an empty frame.
    #[inline(always)]
    unsafe fn suspend(&self, stop: Stop, ip: Address) {
        unsafe {
            let Activation { stop: reason, saved } = &mut (*self.core).active;
            (*reason, saved.at, saved.ip) = (Some(stop), std::ptr::null(), ip);
            saved.fp = (*self.core).native.free;
            self.call_out().suspend(());
        }
    }

    unsafe fn fault(&self, stop: Stop) -> ! {
        unsafe { self.suspend(stop, std::ptr::null()) };
        unreachable!("nothing resumes after a fault")
    }

    /// Runs threaded code whose arguments are in place, and gives the bits of its result.
    unsafe fn call_threaded(&self, entry: Address) -> i64 {
        // SAFETY: Frame: as in `Interpreter::start`. Machine code has checked the room.
        unsafe {
            let (core, way_out) = (self.core, self.call_out());
            let caller = (*core).native.free;
            let fp = caller.add(HEADER_BYTES as usize);
            fp.cast::<Header>().write(Header { return_to: (*core).halt, caller });
            (*core).active.saved = Saved { at: entry, sites: 0, ip: entry, fp, acc: 0, facc: 0.0 };
            loop {
                resume(core);
                match (*core).active.stop {
                    Some(Stop::Event(Event::Returned(_))) => return caller.cast::<i64>().read(),
                    Some(Stop::Enter) if loops::entered(core).code.as_unit().is_none() => {
                        cross(core, way_out)
                    }
                    _ => way_out.suspend(()),
                }
            }
        }
    }
}

unsafe extern "C" fn check_failed(
    core: *mut Core,
    frame: *const usize,
    code: usize,
    site: u32,
) -> ! {
    unsafe { Caller::new(core, frame, code, site).fault(Stop::CheckFailed) }
}

/// `form` has the count of the arguments, and above that a bit for each pointer. If `OFFERS`,
/// the host's [`Direct`] is asked first.
unsafe extern "C" fn host<const OFFERS: bool>(
    core: *mut Core,
    frame: *const usize,
    code: usize,
    site: u32,
    import: u32,
    form: u64,
) -> i64 {
    let import = Import::from_bits(import);
    // SAFETY: `direct` points into the frame of the `resume` that is running. The first
    // argument has been written, if there is one.
    unsafe {
        if OFFERS && form <= 1 {
            let direct = &mut *(*core).direct.cast::<Direct>();
            let argument = (*core).native.free.add(host_argument(0) as usize).cast::<u32>().read();
            if let Some(result) = direct(import, argument, &mut ForthMemory(core)) {
                return result.into();
            }
        }
    }
    // The host finds the arguments, and replies, as it does for a `Host` instruction.
    let call =
        HostCall { count: form as u32, pointers: (form >> 32) as u32, frame_size: 0, result: 0 };
    let after = std::ptr::from_ref(&call).wrapping_add(1).cast();
    unsafe {
        Caller::new(core, frame, code, site).suspend(Stop::Event(Event::Host(import)), after);
        (*core).active.saved.acc
    }
}

unsafe extern "C" fn call(
    core: *mut Core,
    frame: *const usize,
    code: usize,
    site: u32,
    entry: Address,
) -> i64 {
    unsafe { Caller::new(core, frame, code, site).call_threaded(entry) }
}

unsafe extern "C" fn execute(
    core: *mut Core,
    frame: *const usize,
    code: usize,
    site: u32,
    token: i64,
) -> i64 {
    let caller = Caller::new(core, frame, code, site);
    loop {
        match unsafe { &*core }.bound(token) {
            Some(entry) => return unsafe { caller.call_threaded(entry) },
            None => unsafe { caller.suspend(Stop::Event(Event::Unbound(token)), std::ptr::null()) },
        }
    }
}

unsafe extern "C" fn routine(
    core: *mut Core,
    frame: *const usize,
    code: usize,
    site: u32,
    routine: usize,
    arguments: &[i64; 4],
) -> i64 {
    // SAFETY: machine code passes a routine's address.
    unsafe {
        let routine: Routine = std::mem::transmute(routine);
        match routine(&mut ForthMemory(core), arguments) {
            Ok(result) => result,
            Err(fault) => {
                Caller::new(core, frame, code, site).fault(Stop::Event(Event::Fault(fault)))
            }
        }
    }
}

unsafe extern "C" fn zero(first: *mut u32, length: usize) -> i64 {
    // SAFETY: Native: these are the elements of a local array.
    unsafe { first.write_bytes(0, length) };
    0
}

/// The machine code that holds an address.
fn holder(linked: &Linked, address: usize) -> Option<(Func, &Compiled)> {
    let part = linked.find(address)?;
    match &linked.promoted(part)?.code {
        Faster::Native(native) => Some((part.func, &native.compiled)),
        Faster::Threaded(_) => None,
    }
}

/// Visits native frames from one that called out, down to where threaded code entered.
///
/// # Safety
/// That frame is still suspended.
pub unsafe fn walk<'a>(
    linked: &'a Linked,
    (mut frame, site): (*const usize, CodeAndSite),
    visit: Visitor<'_, 'a>,
) -> Option<()> {
    let mut found = holder(linked, site.code).map(|(func, code)| (func, code, site.number));
    let mut last_return = 0;
    while let Some((func, code, number)) = found {
        let (site, hidden_calls) =
            (code.sites[number as usize].source, code.hidden_calls.as_deref());
        if !visit(LiveFrame { func, position: 0, site, hidden_calls, fp: frame.cast(), unit: None })
        {
            return None;
        }
        // SAFETY: Native: a frame starts with its caller's frame pointer and its return address.
        let [caller, return_to] = unsafe { frame.cast::<[usize; 2]>().read() };
        // AArch64 may sign a return address in its upper bits.
        #[cfg(target_arch = "aarch64")]
        let return_to = return_to & ((1 << 47) - 1);
        if return_to != last_return {
            let caller = holder(linked, return_to - 1);
            found =
                caller.and_then(|(func, code)| Some((func, code, code.site_of_call(return_to)?)));
        }
        (frame, last_return) = (std::ptr::with_exposed_provenance(caller), return_to);
    }
    Some(())
}

impl Interpreter {
    /// Whether machine code could be entered, as far as its stack goes.
    pub(in crate::threaded) fn has_native_stack(&mut self) -> bool {
        self.stacks.has_idle()
    }

    /// The addresses and limits that machine code is made with.
    pub(in crate::threaded) fn runtime(&self) -> Runtime {
        let core = self.memory.core();
        let address = |helper: *const ()| helper.expose_provenance();
        let stack = |bounds: &super::registers::StackBounds| StackAddresses {
            top: (&raw const bounds.top).addr(),
            bottom: bounds.bottom.addr(),
            limit: bounds.limit.addr(),
        };
        Runtime {
            core: self.memory.core_pointer().expose_provenance(),
            core_at: (&raw const core.itself).addr(),
            free: (&raw const core.native.free).addr(),
            stack_limit: (&raw const core.native.stack_limit).addr(),
            tokens: (&raw const core.tokens).addr(),
            token_count: (&raw const core.token_count).addr(),
            interrupt: core.interrupt.expose_provenance(),
            failed_numbers: core.failed_numbers.each_ref().map(|it| std::ptr::from_ref(it).addr()),
            stacks: core.stacks.each_ref().map(stack),
            frame_limit: core.frame_limit,
            tail_call_limit: core.tail_call_limit,
            arena_bytes: core.arena_bytes,
            helpers: Helpers {
                check_failed: address(check_failed as _),
                host: address(host::<false> as _),
                offer: address(host::<true> as _),
                call: address(call as _),
                execute: address(execute as _),
                routine: address(routine as _),
                zero: address(zero as _),
            },
        }
    }

    /// What machine code needs to call a function.
    pub(in crate::threaded) fn known_callee(&self, func: Func) -> Option<KnownCallee<'_>> {
        let loaded = self.linked.get(func)?;
        Some(KnownCallee {
            description: &loaded.first.description,
            threaded: loaded.first.start().expose_provenance(),
            native: loaded.native.get(),
            native_at: loaded.native.as_ptr().expose_provenance(),
        })
    }

    /// Makes a counter lead into the machine code that was made of `function`.
    pub(in crate::threaded) fn promote_to_native(
        &mut self,
        func: Func,
        counter: usize,
        (function, compiled): (&Function, Compiled),
        transfer: Option<Transfer>,
    ) -> Option<()> {
        let argument_bytes = (HEADER_BYTES + function.param_count * POINTER_BYTES) as usize;
        let (native, part) = (Native { compiled, argument_bytes }, self.linked.next_part(func)?);
        self.linked.can_enter(func, counter, function, transfer.as_ref())?;
        if transfer.is_none() {
            self.linked.get(func)?.native.set(native.addresses().start);
        }
        self.linked.install(part, counter, Faster::Native(Box::new(native)), transfer)
    }

    /// The fault of the check that machine code has just failed.
    pub(super) fn failed_check(&self) -> Option<Fault> {
        let [number, length] = self.memory.core().failed_numbers;
        // SAFETY: Native: it is suspended under its crossing.
        let (_, site) = unsafe { self.memory.core().native.crossing.as_ref() }?.called_out.get();
        Some(match holder(&self.linked, site.code)?.1.sites[site.number as usize].fault {
            Fault::OutOfBounds { .. } => {
                Fault::OutOfBounds { index: number, length: length as u32 }
            }
            Fault::WildAddress(_) => Fault::WildAddress(number),
            // This clears the flag, so that it stops the program once.
            Fault::Interrupted if self.memory.core().interrupted() => Fault::Interrupted,
            fault => fault,
        })
    }
}
