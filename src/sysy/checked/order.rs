//! Finds out whether a run's result depends on the order of evaluation.
//!
//! The program is compiled again with its expressions mirrored, and run on the same input.
//! If the result changes, bisection finds the shortest start of the file that must be mirrored
//! to change it. The last call in that start is part of the expression at fault.

use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use super::Checked;
use crate::diagnostic::{Diagnostic, Severity};
use crate::ir::Module;
use crate::optimize::optimize;
use crate::source::Span;
use crate::sysy::runtime::{self, Console, STACK_BYTES, Stop};
use crate::sysy::{self, Options};
use crate::threaded::Config;

/// A run that has ended, ready to be repeated.
pub struct Rerun<'a, 'io> {
    program: &'a Checked<'a>,
    tape: Tape<'io>,
    output: Digest,
    status: u8,
    /// How long a mirrored run may take before it counts as endless.
    patience: Duration,
}

/// What the two orders do differently, each as the end of a sentence.
type Difference = [String; 2];

impl<'a, 'io> Rerun<'a, 'io> {
    pub fn new(
        program: &'a Checked,
        tape: Tape<'io>,
        (output, status): (Digest, u8),
        took: Duration,
    ) -> Self {
        Rerun { program, tape, output, status, patience: 10 * took + Duration::from_secs(5) }
    }

    /// `calls` are those that the order may matter to, sorted.
    pub fn check(mut self, calls: &[Span]) -> Result<(), Stop> {
        let Some(&last) = calls.last() else { return Ok(()) };
        let Some(mut difference) = self.mirror_up_to(last)? else { return Ok(()) };
        // Mirroring up to the last suspect changes the result, and stopping before the first
        // does not.
        let mut suspects = calls;
        while suspects.len() > 1 {
            let (earlier, later) = suspects.split_at(suspects.len() / 2);
            match self.mirror_up_to(earlier[earlier.len() - 1])? {
                Some(found) => (suspects, difference) = (earlier, found),
                None => suspects = later,
            }
        }
        let [ours, mirrored] = difference;
        let message = "the result depends on the order of evaluation";
        let fault = Diagnostic::new(Severity::Fault, suspects[0], message)
            .label("it matters whether this call comes before or after the rest of its expression")
            .note("left to right", format!("the program {ours}"))
            .note("right to left", format!("the program {mirrored}"))
            .help("make the call in a statement of its own, and keep its result in a variable");
        Err(Stop::Fault(Box::new(fault)))
    }

    /// Runs the program with every expression mirrored that starts no later than `call`.
    fn mirror_up_to(&mut self, call: Span) -> Result<Option<Difference>, Stop> {
        let Checked { sources, file, options, .. } = *self.program;
        let mirrored = Some(Span { start: file.span().start, end: call.start + 1 });
        let options = Options { mirrored, ..options.clone() };
        let compiled = sysy::compile(&mut sources.clone(), file, &options).module;
        let mut module = compiled.expect("both lowerings accept the same programs");
        if self.program.optimize {
            optimize(&mut module, None);
        }
        let (output, ending, in_time) = self.run(&module);
        let ends = format!("exits with status {}", self.status);
        Ok(match ending {
            Err(stop @ (Stop::Input(_) | Stop::Load(_))) => return Err(stop),
            Err(Stop::Fault(_)) if !in_time => {
                Some([ends, format!("is still running after {} s", self.patience.as_secs())])
            }
            Err(Stop::Fault(fault)) => Some([ends, format!("faults: {fault}")]),
            Ok(status) if output.is_same(&self.output) => {
                (status != self.status).then(|| [ends, format!("exits with status {status}")])
            }
            _ => Some(self.output.difference(&output)),
        })
    }

    /// Also returns whether the run ended before our patience did.
    fn run(&mut self, module: &Module) -> (Digest, Result<u8, Stop>, bool) {
        let interrupt = Arc::new(AtomicBool::new(false));
        let config = Config {
            frame_bytes: 2 * STACK_BYTES,
            interrupt: Some(Arc::clone(&interrupt)),
            ..Config::default()
        };
        let (running, ended) = mpsc::channel::<()>();
        let patience = self.patience;
        // Where the system grants no thread, the run has no time limit.
        let watchdog = thread::Builder::new().spawn(move || {
            let late = ended.recv_timeout(patience) == Err(mpsc::RecvTimeoutError::Timeout);
            interrupt.store(late, Ordering::Relaxed);
            late
        });
        self.tape.position = 0;
        let mut room = Room(self.output.length);
        let mut printed = Printed::copying_to(&mut room);
        let console = Console::new(&mut self.tape, &mut printed);
        let run = runtime::run_with(module, self.program.sources, console, config, |_, _| Ok(()));
        drop(running);
        let late = watchdog.is_ok_and(|watchdog| watchdog.join().is_ok_and(|late| late));
        (printed.into_digest(), run.ending, !late)
    }
}

/// Input that is recorded as it is read, so that it can be read again.
pub struct Tape<'io> {
    source: &'io mut dyn Read,
    source_ended: bool,
    recorded: Vec<u8>,
    position: usize,
}

impl<'io> Tape<'io> {
    pub fn new(source: &'io mut dyn Read) -> Self {
        Tape { source, source_ended: false, recorded: Vec::new(), position: 0 }
    }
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

/// Takes this many bytes and then fails, which stops a mirrored run that prints without end.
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

    fn is_same(&self, other: &Digest) -> bool {
        self.start == other.start && self.rest.finish() == other.rest.finish()
    }

    fn difference(&self, other: &Digest) -> Difference {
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
            format!(
                "prints {:?} on line {line}",
                String::from_utf8_lossy(&rest[..length.min(SHOWN)])
            )
        })
    }
}
