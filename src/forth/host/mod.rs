//! What the primitives keep outside the arena.

mod buffer;
mod console;
mod disk;
mod files;
mod heap;

use std::io::{self, Write};

use console::Console;
pub use disk::{READ, WRITE};
pub use files::{Files, OpenFile, STDERR, STDIN, STDOUT, failure, ior, os_string, path_of};
use heap::Heap;

use super::input_source::Input;
use super::memory::{Depths, Layout};
use super::options::Options;
use super::throw::{self, Throw};
use crate::ir::Func;
use crate::threaded::ForthMemory;

/// The part of a Forth that a primitive can use while the machine is still running.
pub struct Host {
    pub console: Console,
    pub files: Files,
    /// The file that `TYPE` writes to.
    pub output: i64,
    pub heap: Heap,
    /// What is being interpreted, innermost last.
    pub inputs: Vec<Input>,
    /// One for each task that is isolated, innermost last.
    pub isolations: Vec<Isolation>,
    /// The exception last caught, whose message is kept in case it is thrown again.
    pub caught: Option<Throw>,
    /// Whether the program may change anything outside the process.
    pub acts: bool,
    /// Whether it may not, and has tried to.
    pub has_discarded: bool,
}

/// A word with `TRY`, or one that reaches for its return address when its caller is unknown.
#[derive(Debug)]
pub struct Isolation {
    pub func: Func,
    /// The return stack of its callers.
    pub outer_returns: Vec<i64>,
    /// For each open `TRY`, its number in the word and the depths to return to.
    pub handlers: Vec<(i64, Depths)>,
    /// The `TRY` that the last exception went to, or 0.
    pub resume_point: i64,
    /// The word's locals, which must outlive the frame that an exception drops.
    pub locals: Vec<i64>,
}

impl Host {
    pub fn new(options: Options, layout: &Layout) -> Self {
        Host {
            files: Files::new(&options),
            output: STDOUT,
            heap: Heap::new(&layout.heap),
            inputs: Vec::new(),
            isolations: Vec::new(),
            caught: None,
            acts: options.acts,
            has_discarded: false,
            console: Console::new(options),
        }
    }

    /// Writes where `TYPE` does.
    #[inline]
    pub fn emit(&mut self, bytes: &[u8]) -> Result<(), Throw> {
        if self.output == STDOUT {
            return self.console.print(bytes);
        }
        self.write_file(self.output, bytes)?.map_err(|error| failure(&error))
    }

    /// A failure of standard output ends the program. Any other is the inner result.
    pub fn write_file(&mut self, id: i64, bytes: &[u8]) -> Result<io::Result<()>, Throw> {
        Ok(match id {
            STDOUT => Ok(self.console.print(bytes)?),
            STDERR if !self.acts => Ok(()),
            STDERR => {
                self.console.flush()?;
                io::stderr().write_all(bytes)
            }
            _ => self.files.write(id, bytes).map(|()| self.note_change()),
        })
    }

    /// The program has changed something outside the process, if it may.
    pub fn note_change(&mut self) {
        self.has_discarded |= !self.acts;
    }

    /// Takes a large block from the heap. A clear cell before it tells it from a small one.
    pub fn allocate(&mut self, memory: &mut ForthMemory, size: i64) -> Option<i64> {
        let address = self.heap.allocate(size)?;
        memory.write(address - 8, &[0; 8]).ok()?;
        Some(address)
    }

    /// The isolation of the word that is running.
    pub fn isolation(&mut self) -> Result<&mut Isolation, Throw> {
        let no_try = || Throw::error(throw::MISMATCH, "no `TRY` is open");
        self.isolations.last_mut().ok_or_else(no_try)
    }
}
