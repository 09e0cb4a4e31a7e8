//! Runs a program that may hang, flood its output or leave children behind.

use std::fs::File;
use std::io::{self, Read};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use process_control::{ChildExt, Control};

/// How much of a program's stderr is kept. The rest is read and dropped.
const STDERR_BYTES: usize = 1 << 16;

/// How long a program that is out of time has to pass on what it printed.
const GRACE: Duration = Duration::from_millis(250);

/// What a program may take before it is stopped.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    /// The most bytes of stdout.
    pub output: usize,
}

/// A program that has ended, and what it wrote.
#[derive(Debug)]
pub struct Finished {
    pub ending: Ending,
    pub stdout: Vec<u8>,
    pub stderr: String,
    pub elapsed: Duration,
}

/// How a program ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    Exited(u8),
    /// The system's words for it, such as `signal: 11 (SIGSEGV)`.
    Killed(String),
    /// It was stopped at this limit.
    TimedOut(Duration),
    /// It was stopped for printing too much.
    Flooded,
}

/// Runs `command` in a process group of its own, all of which ends when it does.
pub fn execute(command: &mut Command, input: Option<File>, limits: Limits) -> io::Result<Finished> {
    command.stdin(input.map_or_else(Stdio::null, Stdio::from));
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let started = Instant::now();
    let (mut child, group) = Group::spawn(command)?;
    let id = child.id();
    // One byte more than the limit shows that it was passed.
    let end = move |_: &mut _| end_group(id, End::AtOnce);
    let stdout = Capture::start(child.stdout.take(), limits.output + 1, end)?;
    let stderr = Capture::start(child.stderr.take(), STDERR_BYTES, |rest| {
        let _ = io::copy(rest, &mut io::sink());
    })?;
    let status = child.controlled().time_limit(limits.time).wait()?;
    let elapsed = started.elapsed();
    if status.is_none() {
        end_group(id, End::Gently);
        child.controlled().time_limit(GRACE).terminate_for_timeout().wait()?;
    }
    drop(group);
    if all_are_ended() {
        return Err(io::ErrorKind::Interrupted.into());
    }
    let (stdout, stderr) = (stdout.finish(), String::from_utf8_lossy(&stderr.finish()).into());
    let ending = match status {
        _ if stdout.len() > limits.output => Ending::Flooded,
        None => Ending::TimedOut(limits.time),
        Some(status) => match status.code() {
            // Windows has no signals, and tells of a crash by a status in this range.
            Some(code) if code as u32 >> 24 == 0xC0 => {
                Ending::Killed(format!("exception {:#X}", code as u32))
            }
            Some(code) => Ending::Exited(code as u8),
            None => Ending::Killed(status.into_std_lossy().to_string()),
        },
    };
    Ok(Finished { ending, stdout, stderr, elapsed })
}

/// Ends every program that [`execute`] is running, and lets it start no more.
/// Being in groups of their own, they do not get the terminal's Ctrl-C.
pub fn end_all() {
    for id in lock(&GROUPS).take().unwrap_or_default() {
        end_group(id, End::AtOnce);
    }
}

/// Whether [`end_all`] was called.
pub fn all_are_ended() -> bool {
    lock(&GROUPS).is_none()
}

/// The groups that are running; none after [`end_all`].
static GROUPS: Mutex<Option<Vec<u32>>> = Mutex::new(Some(Vec::new()));

/// A process group, which ends when this is dropped.
struct Group(u32);

impl Group {
    fn spawn(command: &mut Command) -> io::Result<(Child, Group)> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let mut groups = lock(&GROUPS);
        let groups = groups.as_mut().ok_or(io::ErrorKind::Interrupted)?;
        let child = command.spawn()?;
        let id = child.id();
        groups.push(id);
        Ok((child, Group(id)))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        end_group(self.0, End::AtOnce);
        if let Some(groups) = &mut *lock(&GROUPS) {
            groups.retain(|&id| id != self.0);
        }
    }
}

/// How a process group is told to end.
#[derive(Clone, Copy)]
enum End {
    /// Its programs may first pass on what they printed.
    Gently,
    AtOnce,
}

#[cfg(unix)]
fn end_group(id: u32, how: End) {
    use rustix::process::{Pid, Signal, kill_process_group};
    let signal = if let End::Gently = how { Signal::TERM } else { Signal::KILL };
    if let Some(group) = Pid::from_raw(id as i32) {
        // This fails if the group has already ended, as it mostly has.
        let _ = kill_process_group(group, signal);
    }
}

/// Elsewhere there are no groups, and only the program itself is ended.
#[cfg(not(unix))]
fn end_group(_id: u32, _how: End) {}

/// A pipe that a thread is reading.
struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    /// Disconnects when the thread is done.
    reading: mpsc::Receiver<()>,
}

impl Capture {
    /// Keeps up to `limit` bytes. If that many arrive, `when_full` gets the pipe.
    fn start<Pipe: Read + Send + 'static>(
        pipe: Option<Pipe>,
        limit: usize,
        when_full: impl FnOnce(&mut Pipe) + Send + 'static,
    ) -> io::Result<Capture> {
        let mut pipe = pipe.expect("the stream was piped").take(limit as u64);
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let (done, reading) = mpsc::channel();
        let kept = Arc::clone(&bytes);
        thread::Builder::new().spawn(move || {
            let mut buffer = [0; 1 << 16];
            while let Ok(length @ 1..) = pipe.read(&mut buffer) {
                lock(&kept).extend_from_slice(&buffer[..length]);
            }
            if pipe.limit() == 0 {
                when_full(pipe.get_mut());
            }
            drop(done);
        })?;
        Ok(Capture { bytes, reading })
    }

    /// A child that left the group may hold the pipe open for ever, so the wait is bounded.
    fn finish(self) -> Vec<u8> {
        let _ = self.reading.recv_timeout(Duration::from_secs(2));
        std::mem::take(&mut lock(&self.bytes))
    }
}

/// A panic in another thread must not keep programs from being ended.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
