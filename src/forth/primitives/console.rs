//! The words for the terminal, the clock and leaving.

use std::io::{self, BufRead, Read, Write};
use std::sync::atomic::Ordering;

use web_time::{Duration, Instant, SystemTime};

use super::{Primitive, Resources, fixed, host};
use crate::forth::{Ending, Forth, Throw, throw};
use crate::source::{self, MAX_SOURCE_BYTES};

pub const WORDS: &[Primitive] = &[
    fixed("emit", 1, 0, |forth| forth.pop().and_then(|byte| forth.print(&[byte as u8]))),
    fixed("type", 2, 0, |forth| {
        let [address, length] = forth.take()?;
        forth.host.print(forth.machine.bytes(address, length)?)
    }),
    fixed("key", 0, 1, |forth| {
        forth.flush()?;
        let byte = forth.host.input.by_ref().bytes().next().transpose().map_err(unreadable)?;
        forth.push(byte.map_or(-1, i64::from))
    }),
    fixed("key?", 0, 1, |forth| {
        forth.flush()?;
        let ready = !forth.host.input.fill_buf().map_err(unreadable)?.is_empty();
        forth.push_flag(ready)
    }),
    fixed("accept", 2, 1, |forth| {
        let [address, room] = forth.take()?;
        let mut line = forth.read_line()?.unwrap_or_default();
        line.truncate(room.max(0) as usize);
        forth.write(address, &line)?;
        forth.push(line.len() as i64)
    }),
    fixed("ms", 1, 0, wait),
    fixed("utime", 0, 2, |forth| {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        forth.give([now.as_micros() as i64, 0])
    }),
    host("(bye)", |forth| Err(Throw::leaving(Ending::Bye(forth.pop()? as u8)))),
    host("quit", |_| Err(Throw::leaving(Ending::Quit))),
];

impl Resources {
    pub(super) fn print(&mut self, bytes: &[u8]) -> Result<(), Throw> {
        self.mid_line = bytes.last().map_or(self.mid_line, |&last| last != b'\n');
        self.output.write_all(bytes).map_err(unwritable)
    }
}

impl Forth {
    /// Writes to the program's output.
    pub fn print(&mut self, bytes: &[u8]) -> Result<(), Throw> {
        self.host.print(bytes)
    }

    /// Starts a new line of output, unless it is at the start of one.
    pub fn end_line(&mut self) -> Result<(), Throw> {
        if self.host.mid_line { self.print(b"\n") } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<(), Throw> {
        self.host.output.flush().map_err(unwritable)
    }

    /// The next line of the program's input, as source text.
    pub fn read_prompt_line(&mut self) -> Result<Option<String>, Throw> {
        Ok(self.read_line()?.map(|line| source::decode(&line)))
    }

    fn read_line(&mut self) -> Result<Option<Vec<u8>>, Throw> {
        self.flush()?;
        let mut line = Vec::new();
        let mut input = self.host.input.by_ref().take(MAX_SOURCE_BYTES as u64);
        let length = input.read_until(b'\n', &mut line).map_err(unreadable)?;
        line.pop_if(|last| *last == b'\n');
        line.pop_if(|last| *last == b'\r');
        Ok((length > 0).then_some(line))
    }

    /// Running words poll for themselves; this is for the time spent in Rust.
    pub(in crate::forth) fn poll_interrupt(&self) -> Result<(), Throw> {
        match &self.host.interrupt {
            Some(flag) if flag.swap(false, Ordering::Relaxed) => {
                Err(Throw::new(throw::INTERRUPTED))
            }
            _ => Ok(()),
        }
    }
}

/// `MS ( u -- )`
fn wait(forth: &mut Forth) -> Result<(), Throw> {
    const POLL: Duration = Duration::from_millis(50);
    let (start, time) = (Instant::now(), Duration::from_millis(forth.pop()?.max(0) as u64));
    forth.flush()?;
    while let Some(left) = time.checked_sub(start.elapsed())
        && forth.host.files.allowed
    {
        std::thread::sleep(left.min(POLL));
        forth.poll_interrupt()?;
    }
    Ok(())
}

fn unwritable(error: io::Error) -> Throw {
    Throw::leaving(Ending::Output(error))
}

fn unreadable(error: io::Error) -> Throw {
    Throw::fault(throw::FILE_IO, format!("cannot read the input: {error}"))
}
