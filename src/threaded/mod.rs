//! Direct threaded code, and the inner interpreter that runs it.
#![allow(unused_variables)]

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::ir::eval::DivisionError;
use crate::ir::{Const, Func, Import, Module, Stack, Text};
use crate::source::{Sources, Span};

/// The lowest address of Forth's arena. Everything below it is wild, so `0 @` faults.
pub const ARENA_START: i64 = 0x1_0000;

/// The sizes of a machine's memories. Pages cost nothing until they are touched.
#[derive(Debug, Clone, Default)]
pub struct Config {
    /// Bytes for call frames and local arrays. Less is taken if the system refuses this much.
    pub frame_bytes: usize,
    /// Cells in each of Forth's two stacks.
    pub stack_cells: usize,
    /// Bytes of Forth's arena.
    pub arena_bytes: usize,
    /// If given, code polls this at each call and loop, and faults once when it is set.
    pub interrupt: Option<Arc<AtomicBool>>,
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

/// An array passed to the host: the whole of it, and where in it the argument points.
pub struct ArrayArgument<'a> {
    /// The bits of ints or floats.
    pub elements: &'a mut [u32],
    /// This may lie outside `elements`.
    pub offset: i64,
}

/// Memory, loaded code, and a stack of activations.
///
/// [`start`](Self::start) pushes an activation, also while others are suspended, and
/// [`run`](Self::run) continues the innermost.
pub struct Machine {}

impl Machine {
    /// A machine with the globals of `module` initialised, and no code yet.
    pub fn new(module: &Module, config: Config) -> Result<Machine, LoadError> {
        todo!()
    }
    /// Encodes and verifies `func` and each function that it calls, unless already loaded.
    /// A loaded function must stay as it is in the module.
    pub fn load(&mut self, module: &Module, func: Func) -> Result<(), LoadError> {
        todo!()
    }
    pub fn is_loaded(&self, func: Func) -> bool {
        todo!()
    }
    /// Makes a small, positive execution token call a loaded function with no parameters,
    /// or nothing.
    pub fn bind(&mut self, token: u32, func: Option<Func>) {
        todo!()
    }
    /// Pushes an activation of a loaded function with no parameters.
    pub fn start(&mut self, func: Func) -> Result<(), Fault> {
        todo!()
    }
    pub fn run(&mut self) -> Event {
        todo!()
    }
    /// Drops the innermost activation.
    pub fn abandon(&mut self) {
        todo!()
    }
    /// The running functions of every activation, innermost first, and at most `limit`.
    /// Calls that the optimiser inlined are among them.
    pub fn backtrace(&self, module: &Module, limit: usize) -> Vec<Frame> {
        todo!()
    }

    /// Arguments of the import being served, by position.
    pub fn int_argument(&self, index: usize) -> i32 {
        todo!()
    }
    pub fn float_argument(&self, index: usize) -> f32 {
        todo!()
    }
    pub fn cell_argument(&self, index: usize) -> i64 {
        todo!()
    }
    pub fn text_argument(&self, index: usize) -> Text {
        todo!()
    }
    pub fn array_argument(&mut self, index: usize) -> ArrayArgument<'_> {
        todo!()
    }
    /// Sets the result of the import being served.
    pub fn reply(&mut self, result: Const) {
        todo!()
    }

    /// A stack's cells, from the bottom.
    pub fn cells(&self, stack: Stack) -> &[i64] {
        todo!()
    }
    pub fn cells_mut(&mut self, stack: Stack) -> &mut [i64] {
        todo!()
    }
    pub fn push(&mut self, stack: Stack, cell: i64) -> Result<(), Fault> {
        todo!()
    }
    pub fn pop(&mut self, stack: Stack) -> Result<i64, Fault> {
        todo!()
    }
    /// Sets a stack's depth, as `THROW` does. Uncovered cells hold what they last held.
    pub fn set_depth(&mut self, stack: Stack, depth: usize) -> Result<(), Fault> {
        todo!()
    }
    /// The valid addresses.
    pub fn arena(&self) -> Range<i64> {
        todo!()
    }
    /// Bytes of the arena. No address is wild when `length` is 0.
    pub fn bytes(&self, address: i64, length: i64) -> Result<&[u8], Fault> {
        todo!()
    }
    pub fn bytes_mut(&mut self, address: i64, length: i64) -> Result<&mut [u8], Fault> {
        todo!()
    }
}

/// A function's threaded code as text, under the source lines that it came from.
pub fn disassemble(module: &Module, func: Func, sources: &Sources) -> String {
    todo!()
}

/// The size of a function's threaded code in bytes.
pub fn code_size(module: &Module, func: Func) -> usize {
    todo!()
}
