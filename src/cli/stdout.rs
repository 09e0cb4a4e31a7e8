//! The standard output of a running program, SysY or Forth. A signal loses none of it.
//!
//! The first few writes go straight out, so a short program leaves nothing to flush and starts
//! no thread. Later ones gather in a buffer that the thread of `signals` can read at any moment.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use encoding_rs::{Decoder, UTF_8};

use super::signals::{self, Cleanup};

/// This many system calls are still much quicker than starting the thread.
const DIRECT_WRITES: usize = 128;
const BUFFER_BYTES: usize = 1 << 16;
/// How long the end of the process waits for a reader that takes nothing.
const LAST_FLUSH: Duration = Duration::from_secs(1);

/// As a static, it costs only the pages that are used.
static BUFFER: Buffer = Buffer::new();

/// There is one at a time. While it lives, nobody may keep the lock of [`io::stdout`].
pub struct ProgramOutput {
    direct_writes_left: usize,
    /// Once the buffer is in use, what flushes it on a signal.
    guard: Option<Cleanup>,
}

impl ProgramOutput {
    pub fn buffered() -> Self {
        ProgramOutput { direct_writes_left: DIRECT_WRITES, guard: None }
    }

    pub fn unbuffered() -> Self {
        ProgramOutput { direct_writes_left: usize::MAX, guard: None }
    }

    #[cold]
    fn write_past_buffer(&mut self, bytes: &[u8]) -> io::Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        if self.direct_writes_left > 0 {
            self.direct_writes_left -= 1;
            return write_now(bytes);
        }
        self.guard.get_or_insert_with(|| signals::before_ending(last_flush));
        BUFFER.empty()?;
        if BUFFER.append(bytes) { Ok(()) } else { write_now(bytes) }
    }
}

impl Write for ProgramOutput {
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.guard.is_some() && BUFFER.append(bytes) {
            return Ok(());
        }
        self.write_past_buffer(bytes)
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        BUFFER.empty()
    }
}

impl Drop for ProgramOutput {
    fn drop(&mut self) {
        _ = self.flush();
    }
}

/// Bytes that one thread appends with no lock, and that any thread may pass on. Its atomic
/// loads and stores are plain ones on x86-64.
struct Buffer {
    bytes: [AtomicU8; BUFFER_BYTES],
    /// Stored after the bytes that it counts.
    length: AtomicUsize,
    /// How many of them are written already.
    written: Mutex<usize>,
}

impl Buffer {
    const fn new() -> Self {
        let bytes = [const { AtomicU8::new(0) }; BUFFER_BYTES];
        Buffer { bytes, length: AtomicUsize::new(0), written: Mutex::new(0) }
    }

    /// False if there is no room.
    fn append(&self, bytes: &[u8]) -> bool {
        let start = self.length.load(Ordering::Relaxed);
        let Some(room) = self.bytes.get(start..start + bytes.len()) else { return false };
        for (place, &byte) in room.iter().zip(bytes) {
            place.store(byte, Ordering::Relaxed);
        }
        self.length.store(start + bytes.len(), Ordering::Release);
        true
    }

    /// Writes what is not written yet, and starts again. Only the appending thread may do this.
    fn empty(&self) -> io::Result<()> {
        let mut written = self.written.lock().unwrap_or_else(PoisonError::into_inner);
        let passed_on = self.pass_on(&mut written);
        *written = 0;
        self.length.store(0, Ordering::Release);
        passed_on
    }

    fn pass_on(&self, written: &mut usize) -> io::Result<()> {
        let pending = &self.bytes[*written..self.length.load(Ordering::Acquire)];
        *written += pending.len();
        write_now(&pending.iter().map(|byte| byte.load(Ordering::Relaxed)).collect::<Vec<_>>())
    }
}

/// A write to a full pipe never returns, so it is left to a thread that nobody has to wait for.
fn last_flush() {
    let (done, wait) = mpsc::channel();
    let flush = move || {
        let mut written = BUFFER.written.lock().unwrap_or_else(PoisonError::into_inner);
        _ = done.send(BUFFER.pass_on(&mut written));
    };
    if thread::Builder::new().spawn(flush).is_ok() {
        _ = wait.recv_timeout(LAST_FLUSH);
    }
}

fn write_now(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    if cfg!(windows) && stdout.is_terminal() {
        // A Windows console takes only text, and refuses any other bytes.
        static DECODER: LazyLock<Mutex<Decoder>> = LazyLock::new(|| Mutex::new(text_decoder()));
        let mut decoder = DECODER.lock().unwrap_or_else(PoisonError::into_inner);
        stdout.write_all(as_text(&mut decoder, bytes).as_bytes())?;
    } else {
        stdout.write_all(bytes)?;
    }
    stdout.flush()
}

fn text_decoder() -> Decoder {
    UTF_8.new_decoder_without_bom_handling()
}

/// Puts U+FFFD for what is not UTF-8. The start of a character waits for its other bytes.
fn as_text(decoder: &mut Decoder, bytes: &[u8]) -> String {
    let room = decoder.max_utf8_buffer_length(bytes.len()).expect("the bytes are in memory");
    let mut text = String::with_capacity(room);
    _ = decoder.decode_to_string(bytes, &mut text, false);
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_console_gets_whole_characters_and_no_other_bytes() {
        let mut decoder = text_decoder();
        let pieces =
            [&b"a\xE5"[..], b"\xA5", b"\xBD\xFFb"].map(|bytes| as_text(&mut decoder, bytes));
        assert_eq!(pieces, ["a", "", "好\u{FFFD}b"]);
    }
}
