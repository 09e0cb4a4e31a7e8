//! How a Forth meets the world.

use std::any::Any;
use std::io::{self, BufRead, Write};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::threaded::Dynamic;

/// How a standard Forth meets the world.
pub struct Options {
    /// Where `TYPE` writes. It is flushed before each read.
    pub output: Box<dyn Write>,
    /// What `KEY` and `ACCEPT` read.
    pub input: Box<dyn BufRead>,
    /// The device behind `input`. With none, `KEY?` waits for the input as `KEY` does.
    pub keyboard: Option<Box<dyn Keyboard>>,
    /// With none, each write to a file goes straight out, so that a signal loses nothing.
    pub on_signal: Option<OnSignal>,
    /// What `ARG` gives, from the name of the script on.
    pub arguments: Vec<Vec<u8>>,
    /// If false, every file and block word fails, and the program does not act either.
    pub files: bool,
    /// If false, the program changes nothing outside the process. What it writes to files
    /// lasts only while it runs, `SYSTEM` runs no command, and `MS` does not wait.
    pub acts: bool,
    /// Whether small words are inlined, and cells stay out of memory across branches and calls.
    pub optimize: bool,
    /// Which threaded code becomes machine code. None does without `optimize`.
    pub dynamic: Dynamic,
    /// Whether to keep a list of what proves hot.
    pub lists_promotions: bool,
    /// Setting this makes the running word throw -28.
    pub interrupt: Option<Arc<AtomicBool>>,
    /// Whether the machine pauses before each instruction, for a page that shows a run.
    pub stepping: bool,
}

/// No input, output discarded, files within reach.
impl Default for Options {
    fn default() -> Self {
        Options {
            output: Box::new(io::sink()),
            input: Box::new(io::empty()),
            keyboard: None,
            on_signal: None,
            arguments: Vec::new(),
            files: true,
            acts: true,
            optimize: true,
            dynamic: Dynamic::Auto,
            lists_promotions: false,
            interrupt: None,
            stepping: false,
        }
    }
}

/// Has an action run if a signal ends the process while the result lives.
pub type OnSignal = fn(Box<dyn FnOnce() + Send>) -> Box<dyn Any>;

/// A terminal or a pipe, which may have nothing to read yet.
pub trait Keyboard {
    /// Whether a read would return at once, after waiting at most this long for that.
    fn wait(&mut self, time: Duration) -> bool;

    /// Makes a terminal pass each key on as it is pressed, with no echo; or whole lines again.
    fn pass_keys(&mut self, singly: bool);
}
