//! What the translator and the interpreter agree on.

use std::ops::Range;

use cranelift_jit::JITModule;

use crate::threaded::Fault;
use crate::threaded::object::Site;
use crate::threaded::unit::{Description, HiddenCalls};

/// A function whose native frame is larger stays threaded code.
pub const MAX_FRAME_BYTES: u32 = 1 << 18;

/// A machine's memory never moves, so its addresses and limits are constants in the code.
pub struct Runtime {
    /// The start of memory, from which the globals and the arena are counted.
    pub core: usize,
    /// Where that address is kept.
    pub core_at: usize,
    /// Where these are kept: the first free byte of the frames, the least native stack pointer
    /// at which a call may be made, the table of tokens and its length, and the interrupt flag.
    pub free: usize,
    pub stack_limit: usize,
    pub tokens: usize,
    pub token_count: usize,
    pub interrupt: usize,
    /// Where a failed check leaves its index or address, and its length.
    pub failed_numbers: [usize; 2],
    pub stacks: [StackAddresses; 3],
    pub frame_limit: usize,
    pub tail_call_limit: i32,
    pub arena_bytes: u64,
    pub helpers: Helpers,
}

/// Where a Forth stack's top is kept, and the least and the greatest that it may be.
#[derive(Clone, Copy)]
pub struct StackAddresses {
    pub top: usize,
    pub bottom: usize,
    pub limit: usize,
}

/// Functions in `interpreter::native`. All but the last take first the core, the native frame,
/// an address in the code and the number of a site. Each gives the bits of a result.
pub struct Helpers {
    /// `(…)`, which does not return.
    pub check_failed: usize,
    /// `(…, import, form)`, with the arguments in the free frames.
    pub host: usize,
    /// The same, for a call that is first offered to the host's `Direct`.
    pub offer: usize,
    /// `(…, threaded code)`, with the arguments there too.
    pub call: usize,
    /// `(…, token)`
    pub execute: usize,
    /// `(…, routine, address of four arguments)`
    pub routine: usize,
    /// `(first element, length)`
    pub zero: usize,
}

pub struct KnownCallee<'a> {
    pub description: &'a Description,
    pub threaded: usize,
    /// Its machine code, or 0 if it has none yet; and where that address is kept.
    pub native: usize,
    pub native_at: usize,
}

/// One function's machine code.
pub struct Compiled {
    pub memory: Option<JITModule>,
    /// This takes its arguments in registers, as other machine code passes them.
    pub body: Range<usize>,
    /// This calls the body with the arguments in a threaded frame, and gives its result's bits.
    pub from_frame: usize,
    pub sites: Vec<NativeSite>,
    /// For each call, in the order of the code: where it ends in the body, and its site.
    pub calls: Vec<(u32, u32)>,
    pub hidden_calls: Option<Box<HiddenCalls>>,
}

/// A check or a call.
pub struct NativeSite {
    pub source: Option<Site>,
    /// What a failed check means, except for the numbers in it.
    pub fault: Fault,
}

impl Compiled {
    pub fn site_of_call(&self, return_address: usize) -> Option<u32> {
        let offset = (return_address - self.body.start) as u32;
        self.calls.get(self.calls.partition_point(|&(end, _)| end < offset)).map(|call| call.1)
    }
}
