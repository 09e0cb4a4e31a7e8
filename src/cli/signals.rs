//! What is done when a signal asks the process to end.
//!
//! A handler may do almost nothing, and the program may be in a loop that looks at no flag. So
//! a thread waits for the signal, runs the actions that stand here, and then ends the process
//! by that signal. The thread starts with the first action: until then there is nothing to do.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, Once, PoisonError, mpsc};
use std::{fs, io, thread};

use signal_hook::consts::SIGINT;

/// What to do before ending, from the oldest to the newest. The key is that of its [`Cleanup`].
type Actions = BTreeMap<usize, Box<dyn FnOnce() + Send>>;

static ACTIONS: Mutex<Actions> = Mutex::new(BTreeMap::new());
/// The signal that is ending the process, or 0.
static CAUGHT: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static WATCHER: Once = Once::new();
/// Whether the command has its own use for Ctrl-C.
static KEEPS_INTERRUPT: AtomicBool = AtomicBool::new(false);

/// Withdraws its action when it is dropped.
#[must_use]
pub struct Cleanup(usize);

impl Drop for Cleanup {
    fn drop(&mut self) {
        actions().remove(&self.0);
    }
}

/// Has `action` run, on another thread, if a signal ends the process while the guard lives.
/// The newest action runs first. It must not wait for long, nor make or drop a guard.
pub fn before_ending(action: impl FnOnce() + Send + 'static) -> Cleanup {
    watch();
    add(&mut actions(), action)
}

/// Makes a temporary file or folder, which is removed if a signal ends the process.
pub fn temporary<T: AsRef<Path>>(make: impl FnOnce() -> io::Result<T>) -> io::Result<(T, Cleanup)> {
    watch();
    // While this is held, the actions cannot run and miss the new file.
    let mut actions = actions();
    let made = make()?;
    let path = made.as_ref().to_owned();
    let remove = move || _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
    Ok((made, add(&mut actions, remove)))
}

/// From now on Ctrl-C sets `flag`, and does not end the process.
pub fn interrupt_sets(flag: Arc<AtomicBool>) -> io::Result<()> {
    KEEPS_INTERRUPT.store(true, Ordering::SeqCst);
    signal_hook::flag::register(SIGINT, flag).map(drop)
}

/// Does not return if a signal is ending the process. Ctrl-C also stops the programs that we
/// started and those that read our output, and that is no failure to report.
pub fn give_way() {
    while WATCHER.is_completed() && is_ending(CAUGHT.load(Ordering::SeqCst) as c_int) {
        thread::park();
    }
}

fn is_ending(signal: c_int) -> bool {
    signal != 0 && !(signal == SIGINT && KEEPS_INTERRUPT.load(Ordering::SeqCst))
}

fn actions() -> MutexGuard<'static, Actions> {
    ACTIONS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn add(actions: &mut Actions, action: impl FnOnce() + Send + 'static) -> Cleanup {
    let key = actions.last_key_value().map_or(0, |(newest, _)| newest + 1);
    actions.insert(key, Box::new(action));
    Cleanup(key)
}

/// Starts the thread. If the system grants none, a signal ends the process at once.
fn watch() {
    WATCHER.call_once(|| {
        let (sender, receiver) = mpsc::sync_channel(1);
        let watcher = move || {
            if let Some(signal) = receiver.recv().ok().and_then(system::wait) {
                end(signal);
            }
        };
        // The thread comes first, because a signal that was caught once stays caught.
        if thread::Builder::new().spawn(watcher).is_ok()
            && let Ok(signals) = system::catch()
        {
            _ = sender.send(signals);
        }
    });
}

/// Runs the actions, and then lets `signal` do what it would have done.
fn end(signal: c_int) {
    CAUGHT.store(signal as usize, Ordering::SeqCst);
    // The lock is never released, so that no thread makes another temporary file.
    let mut actions = actions();
    while let Some((_, action)) = actions.pop_last() {
        action();
    }
    _ = signal_hook::low_level::emulate_default_handler(signal);
}

/// From now on the handler stores `signal` in [`CAUGHT`], even before the thread wakes.
fn record(signal: c_int) -> io::Result<()> {
    signal_hook::flag::register_usize(signal, Arc::clone(&CAUGHT), signal as usize).map(drop)
}

#[cfg(unix)]
mod system {
    use std::ffi::c_int;
    use std::{fs, io};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};
    use signal_hook::iterator::Signals;

    pub fn catch() -> io::Result<Signals> {
        // Where the system does not tell, `nohup` must still work.
        let ignored = ignored().unwrap_or(bit(SIGHUP));
        let mut wanted = vec![SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGXCPU, SIGXFSZ];
        wanted.retain(|&signal| ignored & bit(signal) == 0);
        let signals = Signals::new(&wanted)?;
        wanted.into_iter().try_for_each(super::record)?;
        Ok(signals)
    }

    pub fn wait(mut signals: Signals) -> Option<c_int> {
        signals.forever().find(|&signal| super::is_ending(signal))
    }

    /// The signals that our parent told us to ignore, as `nohup` does.
    fn ignored() -> Option<u64> {
        let status = fs::read_to_string("/proc/self/status").ok()?;
        let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
        u64::from_str_radix(mask.trim(), 16).ok()
    }

    fn bit(signal: c_int) -> u64 {
        1 << (signal - 1)
    }
}

/// Windows has only Ctrl-C, and no way to wait for it.
#[cfg(not(unix))]
mod system {
    use std::ffi::c_int;
    use std::sync::atomic::Ordering;
    use std::time::Duration;
    use std::{io, thread};

    pub fn catch() -> io::Result<()> {
        super::record(super::SIGINT)
    }

    pub fn wait((): ()) -> Option<c_int> {
        while !super::is_ending(super::CAUGHT.load(Ordering::SeqCst) as c_int) {
            thread::sleep(Duration::from_millis(20));
        }
        Some(super::SIGINT)
    }
}
