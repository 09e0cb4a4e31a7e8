//! Direct threaded code, and the inner interpreter that runs it.
//!
//! `encode` turns a function's IR into an `assembly` of handlers and operands, and that
//! becomes an `object`; `quick` goes straight there, and makes slower code. `verify` checks
//! an object, and the `interpreter` links and runs it. None of them knows of Forth or SysY:
//! for anything else, the [`Machine`] suspends and its caller serves it.

mod arena;
mod assembly;
mod backtrace;
mod disassemble;
mod dispatches;
mod encode;
mod frame;
mod globals;
mod interpreter;
mod object;
mod quick;
mod shape;
#[cfg(test)]
mod tests;
mod verify;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use arena::{Arena, Routine};
pub use disassemble::{code_size, disassemble};
pub use dispatches::{Dispatch, dispatches};
pub use interpreter::{ArrayArgument, Code, Machine};

use crate::ir::eval::DivisionError;
use crate::ir::{Func, Import, Stack};
use crate::source::Span;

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
    pub dynamic: Dynamic,
}

/// Which threaded code becomes machine code while the program runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Dynamic {
    /// That which proves hot.
    #[default]
    Auto,
    Always,
    Never,
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("cannot reserve {} MB of memory for the program", .0.div_ceil(1 << 20))]
    OutOfMemory(usize),
    #[error("invalid threaded code: {0}")]
    Invalid(&'static str),
}

/// Why [`Machine::run`] stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// The innermost activation returned, and is gone. The number is its result, if an int.
    Returned(i32),
    /// The host is to serve this import, then run again.
    Host(Import),
    /// This execution token is not bound. The host may bind it and run again.
    Unbound(i64),
    /// The activation cannot go on. It stays, for [`Machine::backtrace`], until abandoned.
    Fault(Fault),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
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
