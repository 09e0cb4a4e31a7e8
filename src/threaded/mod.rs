//! Direct threaded code, the inner interpreter that runs it, and the tiers above it.
//!
//! `encode` turns a function's IR into an `assembly` of handlers and operands, and that
//! becomes an `object`; `quick` goes straight there, and makes slower code. The `loader` has
//! `verify` check an object, and the `interpreter` links and runs it. `tiers` watches its
//! counters, and has what is hot optimised, and made machine code by `dynamic`. None of them
//! knows of Forth or SysY: for anything else, the [`Machine`] suspends and its caller serves it.

mod assembly;
mod backtrace;
mod disassemble;
mod dispatches;
#[cfg(feature = "dynamic")]
mod dynamic;
mod encode;
mod frame;
mod globals;
mod interpreter;
mod loader;
mod loops;
mod machine;
mod memory_cap;
mod object;
mod promotion;
mod quick;
mod shape;
#[cfg(test)]
mod tests;
mod tiers;
mod unit;
mod verify;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use disassemble::{
    Edge, Input, code_size, disassemble, disassemble_first, disassemble_stepped,
};
pub use dispatches::dispatches;
pub use interpreter::{ArrayArgument, Contents, ForthMemory, LiveFrame};
pub use loader::Code;
pub use machine::{Machine, machine_code};
pub(crate) use memory_cap::take_what_fits;
pub use promotion::{NewCode, Promotion};

use crate::ir::eval::DivisionError;
use crate::ir::{Func, Import, Stack};
use crate::source::Span;
use encode::Mode;

/// The lowest address of Forth's arena. Everything below it is wild, so `0 @` faults.
pub const ARENA_START: i64 = 0x1_0000;

/// The sizes of a machine's memories. Pages cost nothing until they are touched.
#[derive(Debug, Clone, Default)]
pub struct Config {
    /// Bytes for call frames and local arrays. Less is taken if the system refuses this much.
    pub frame_bytes: usize,
    /// Cells in each of Forth's stacks.
    pub stack_cells: usize,
    /// Bytes of Forth's arena.
    pub arena_bytes: usize,
    /// If given, code polls this at each call and loop, and faults once when it is set.
    pub interrupt: Option<Arc<AtomicBool>>,
    /// Whether to count what runs, and optimise what proves hot.
    pub optimize: bool,
    /// Which of that becomes machine code.
    pub dynamic: Dynamic,
    /// Whether to keep a list of what was optimised, with its code.
    pub lists_promotions: bool,
    /// Whether [`Machine::step`] runs one instruction at a time. Nothing is optimised, fused
    /// or polled then.
    pub stepping: bool,
    /// Whether the process ends with the run. That frees the machine faster than a drop would.
    pub ends_process: bool,
}

impl Config {
    fn counts(&self) -> bool {
        self.optimize && !self.stepping
    }

    /// How to encode code that has no counters.
    fn mode(&self) -> Mode {
        match self.interrupt {
            _ if self.stepping => Mode::Stepping,
            Some(_) => Mode::Polling,
            None => Mode::Fast,
        }
    }
}

/// Which threaded code becomes machine code while the program runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Dynamic {
    /// That which proves hot.
    #[default]
    Auto,
    /// All of it.
    Always,
    /// None.
    Never,
    /// For tests: counters run out after a few turns, and the code that they lead to is of
    /// either kind, as this seed decides.
    #[cfg_attr(feature = "cli", value(skip))]
    AtRandom {
        /// The same seed gives the same run.
        seed: u64,
    },
}

/// Why a program could not start.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The system refused this many bytes.
    #[error("cannot reserve {} MB of memory for the program", .0.div_ceil(1 << 20))]
    OutOfMemory(usize),
    /// The verifier refused the code, which shows a bug in syforth.
    #[error("invalid threaded code: {0}")]
    Invalid(&'static str),
}

/// How the calls of an import are served.
#[derive(Debug, Clone, Copy, Default)]
pub enum Service {
    /// By the host's [`Direct`] if that can, and else after an [`Event::Host`].
    #[default]
    Offer,
    /// Always after an [`Event::Host`].
    Suspend,
    /// With no suspension.
    Routine(Routine),
}

/// Serves an import that needs only its arguments and the arena, such as `MOVE` or `FSIN`.
/// Machine code calls it directly. The arguments and the result are cells, or the bits of
/// doubles; the arguments that the import does not have are 0. They are passed by reference, as
/// a copy in one piece would have to wait for the four stores. It must leave the stacks alone.
pub type Routine = fn(&mut ForthMemory, &[i64; 4]) -> Result<i64, Fault>;

/// Serves an import with no switch of stacks, which is several times quicker. It is offered the
/// calls that machine code makes with at most one int or float, and takes and gives their bits.
/// Forth's pass their cells on its stacks. If it gives none, the call becomes an
/// [`Event::Host`] as usual.
pub type Direct<'a> = &'a mut dyn FnMut(Import, u32, &mut ForthMemory) -> Option<u32>;

/// Why [`Machine::step`] stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// The innermost activation returned, and is gone. The number is its result, if an int.
    Returned(i32),
    /// The host is to serve this import, then run again.
    Host(Import),
    /// This execution token is not bound. The host may bind it and run again.
    Unbound(i64),
    /// The activation cannot go on. It stays, for a backtrace, until abandoned.
    Fault(Fault),
}

/// What stops a program that is running.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each has its message")]
pub enum Fault {
    /// `index` is row-major, from the start of the whole array.
    #[error("element {index} is outside an array of {length}")]
    OutOfBounds { index: i64, length: u32 },
    #[error(transparent)]
    Division(DivisionError),
    #[error("the call stack is full")]
    CallsTooDeep,
    #[error("the {0} stack is empty")]
    StackEmpty(Stack),
    #[error("the {0} stack is full")]
    StackFull(Stack),
    #[error("invalid memory address {0}")]
    WildAddress(i64),
    #[error("interrupted")]
    Interrupted,
    #[error("reached code that was marked unreachable")]
    Unreachable,
}

/// One running function. Direct recursion is one frame, however deep.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Frame {
    pub func: Func,
    /// Where it stopped, or the call that it is making.
    pub span: Span,
    /// How many calls of itself lie under it.
    pub recursions: u64,
}
