//! Running several versions of a program on one input, to see whether they behave alike.

use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use super::{Console, Stop, run};
use crate::ir::Module;
use crate::source::Sources;
use crate::threaded::{Code, Config};

/// Input that is recorded as it is read, so that it can be read again.
pub struct Tape<'io> {
    source: &'io mut dyn Read,
    source_ended: bool,
    recorded: Vec<u8>,
    position: usize,
}

impl<'io> Tape<'io> {
    /// A tape on which nothing is recorded yet.
    pub fn new(source: &'io mut dyn Read) -> Self {
        Tape { source, source_ended: false, recorded: Vec::new(), position: 0 }
    }

    /// Runs `module` from the start of the input, for at most `time_limit` and `room` bytes
    /// of output.
    pub fn replay(
        &mut self,
        module: &Module,
        sources: &Sources,
        config: Config,
        time_limit: Duration,
        room: usize,
    ) -> Replay {
        let interrupt = Arc::new(AtomicBool::new(false));
        let config = Config { interrupt: Some(Arc::clone(&interrupt)), ..config };
        let (running, ended) = mpsc::channel::<()>();
        // The watchdog waits until `running` is dropped, or until the time is up. Where the
        // system grants no thread, the run has no time limit.
        let watchdog = thread::Builder::new().spawn(move || {
            let late = ended.recv_timeout(time_limit) == Err(mpsc::RecvTimeoutError::Timeout);
            interrupt.store(late, Ordering::Relaxed);
            late
        });
        self.position = 0;
        let mut room = Room(room);
        let mut printed = Printed::copying_to(&mut room);
        let console = Console::new(self, &mut printed);
        let ending = run(module, sources, console, Code::new(config), |_, _| Ok(())).ending;
        drop(running);
        let late = watchdog.is_ok_and(|watchdog| watchdog.join().is_ok_and(|late| late));
        Replay { output: printed.into_digest(), ending, in_time: !late }
    }
}

/// What came of a [`Tape::replay`].
pub struct Replay {
    pub output: Digest,
    pub ending: Result<u8, Stop>,
    /// Whether the run ended within the time limit.
    pub in_time: bool,
}

impl Read for Tape<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut length = (&self.recorded[self.position..]).read(buffer)?;
        if length == 0 && !self.source_ended {
            length = self.source.read(buffer)?;
            self.source_ended = length == 0;
            self.recorded.try_reserve(length)?;
            self.recorded.extend_from_slice(&buffer[..length]);
        }
        self.position += length;
        Ok(length)
    }
}

/// Output that is digested as it is passed on.
pub struct Printed<'io> {
    target: &'io mut dyn Write,
    digest: Digest,
}

impl<'io> Printed<'io> {
    pub fn copying_to(target: &'io mut dyn Write) -> Self {
        Printed { target, digest: Digest::default() }
    }

    pub fn into_digest(self) -> Digest {
        self.digest
    }
}

impl Write for Printed<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.digest.add(bytes);
        self.target.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.target.flush()
    }
}

/// Takes this many bytes and then fails, which stops a run that prints without end.
struct Room(usize);

impl Write for Room {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Enough of an output of any length to compare it with another: its start, and a hash of the rest.
#[derive(Default)]
pub struct Digest {
    start: Vec<u8>,
    rest: DefaultHasher,
    length: usize,
}

impl Digest {
    const KEPT: usize = 1 << 20;

    fn add(&mut self, bytes: &[u8]) {
        let (kept, rest) = bytes.split_at(bytes.len().min(Self::KEPT - self.start.len()));
        self.start.extend_from_slice(kept);
        self.rest.write(rest);
        self.length += bytes.len();
    }

    pub fn length(&self) -> usize {
        self.length
    }

    pub fn is_same(&self, other: &Digest) -> bool {
        self.start == other.start && self.rest.finish() == other.rest.finish()
    }

    /// What each prints where they first differ, as the end of a sentence.
    pub fn difference(&self, other: &Digest) -> [String; 2] {
        const SHOWN: usize = 40;
        let same = self.start.iter().zip(&other.start).take_while(|(a, b)| a == b).count();
        if same == Self::KEPT {
            let later = format!("prints the same first {} MB, and then something else", same >> 20);
            return [format!("prints {} bytes", self.length), later];
        }
        let before = &self.start[..same];
        let line = memchr::memchr_iter(b'\n', before).count() + 1;
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        [self, other].map(|output| {
            let rest = &output.start[line_start.max(same.saturating_sub(SHOWN / 2))..];
            let length = memchr::memchr(b'\n', rest).map_or(rest.len(), |newline| newline + 1);
            let shown = String::from_utf8_lossy(&rest[..length.min(SHOWN)]);
            format!("prints {shown:?} on line {line}")
        })
    }
}
