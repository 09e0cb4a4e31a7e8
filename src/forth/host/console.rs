//! The program's standard input and output.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use web_time::{Duration, Instant};

use crate::forth::options::{Keyboard, Options};
use crate::forth::throw::{self, Ending, Throw};
use crate::source::MAX_SOURCE_BYTES;

/// How long a wait goes on between looks at the interrupt.
const POLL: Duration = Duration::from_millis(50);

/// More than the buffer of standard input, so that reads pass that by, and what has been read
/// ahead is all here.
const INPUT_BUFFER: usize = 32 << 10;

/// What `TYPE`, `KEY` and `MS` use. Any wait ends when the interrupt is set.
pub struct Console {
    output: Box<dyn Write>,
    mid_line: bool,
    input: BufReader<Box<dyn BufRead>>,
    keyboard: Option<Box<dyn Keyboard>>,
    interrupt: Option<Arc<AtomicBool>>,
    /// Whether `MS` takes any time.
    waits: bool,
}

impl Console {
    pub fn new(Options { output, input, keyboard, interrupt, acts, .. }: Options) -> Self {
        let input =
            BufReader::with_capacity(if keyboard.is_some() { INPUT_BUFFER } else { 64 }, input);
        Console {
            output,
            mid_line: false,
            input,
            keyboard,
            interrupt,
            waits: acts && !cfg!(target_family = "wasm"),
        }
    }

    #[inline]
    pub fn print(&mut self, bytes: &[u8]) -> Result<(), Throw> {
        self.mid_line = bytes.last().map_or(self.mid_line, |&last| last != b'\n');
        self.output.write_all(bytes).map_err(unwritable)
    }

    pub fn end_line(&mut self) -> Result<(), Throw> {
        if self.mid_line { self.print(b"\n") } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<(), Throw> {
        self.output.flush().map_err(unwritable)
    }

    /// Flushes, and leaves the terminal as other programs expect it.
    pub fn release(&mut self) -> Result<(), Throw> {
        self.pass_keys(false);
        self.flush()
    }

    fn pass_keys(&mut self, singly: bool) {
        if let Some(keyboard) = &mut self.keyboard {
            keyboard.pass_keys(singly);
        }
    }

    /// Whether a read would return at once, after waiting at most this long for that.
    fn is_ready(&mut self, time: Duration) -> bool {
        !self.input.buffer().is_empty() || self.keyboard.as_mut().is_none_or(|it| it.wait(time))
    }

    /// The input, once it has something to read or has ended.
    pub fn await_input(&mut self, single_keys: bool) -> Result<&mut dyn BufRead, Throw> {
        if self.input.buffer().is_empty() {
            self.pass_keys(single_keys);
            self.flush()?;
            while self.interrupt.is_some() && !self.is_ready(POLL) {
                self.poll_interrupt()?;
            }
        }
        Ok(&mut self.input)
    }

    /// `KEY` gives None at the end of the input.
    pub fn key(&mut self) -> Result<Option<u8>, Throw> {
        self.await_input(true)?.bytes().next().transpose().map_err(unreadable)
    }

    /// `KEY?`
    pub fn has_key(&mut self) -> Result<bool, Throw> {
        self.pass_keys(true);
        self.flush()?;
        Ok(self.is_ready(Duration::ZERO) && !self.input.fill_buf().map_err(unreadable)?.is_empty())
    }

    /// A line without its ending. None at the end of the input.
    pub fn read_line(&mut self) -> Result<Option<Vec<u8>>, Throw> {
        self.release()?;
        let mut line = Vec::new();
        let mut input = self.input.by_ref().take(MAX_SOURCE_BYTES as u64);
        let length = input.read_until(b'\n', &mut line).map_err(unreadable)?;
        line.pop_if(|last| *last == b'\n');
        line.pop_if(|last| *last == b'\r');
        Ok(if length > 0 { Some(line) } else { None })
    }

    /// `MS`
    pub fn sleep(&mut self, time: Duration) -> Result<(), Throw> {
        let start = Instant::now();
        self.flush()?;
        while self.waits
            && let Some(left) = time.checked_sub(start.elapsed())
        {
            std::thread::sleep(left.min(POLL));
            self.poll_interrupt()?;
        }
        Ok(())
    }

    /// Running words poll for themselves; this is for the time spent in Rust.
    #[inline]
    pub fn poll_interrupt(&self) -> Result<(), Throw> {
        match &self.interrupt {
            Some(flag) if flag.load(Ordering::Relaxed) => {
                flag.store(false, Ordering::Relaxed);
                Err(Throw::new(throw::INTERRUPTED))
            }
            _ => Ok(()),
        }
    }
}

fn unwritable(error: io::Error) -> Throw {
    Throw::leaving(Ending::Output(error))
}

fn unreadable(error: io::Error) -> Throw {
    Throw::fault(throw::FILE_IO, format!("cannot read the input: {error}"))
}
