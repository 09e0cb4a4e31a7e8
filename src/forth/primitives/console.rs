//! The words for the terminal, the clock and leaving.

use web_time::{Duration, SystemTime};

use super::table::{Primitive, fixed, host};
use crate::forth::host::{STDOUT, failure};
use crate::forth::lower::Lowering;
use crate::forth::memory::Variable;
use crate::forth::system::{Forth, Task};
use crate::forth::throw::{Ending, Throw};

pub const WORDS: &[Primitive] = &[
    fixed("emit", 1, 0, |forth| perform(forth, Variable::Emit)).deferred_to(Variable::Emit),
    fixed("type", 2, 0, |forth| perform(forth, Variable::Type)).deferred_to(Variable::Type),
    fixed("key", 0, 1, |forth| perform(forth, Variable::Key)).deferred_to(Variable::Key),
    fixed("(emit)", 1, 0, |forth| forth.pop().and_then(|byte| forth.emit(&[byte as u8]))),
    fixed("(type)", 2, 0, |forth| {
        if forth.output != STDOUT {
            return forth.pop_bytes().and_then(|bytes| forth.emit(&bytes));
        }
        // The usual case makes no copy.
        let text = forth.pop_str()?;
        forth.console.print(text.bytes(&forth.machine)?)
    }),
    fixed("output@", 0, 1, |forth| forth.push(forth.output)).private(),
    fixed("output!", 1, 0, |forth| forth.pop().map(|id| forth.output = id)).private(),
    fixed("(key)", 0, 1, |forth| {
        let key = forth.console.key()?;
        forth.push(key.map_or(-1, i64::from))
    }),
    fixed("key?", 0, 1, |forth| forth.console.has_key().and_then(|ready| forth.push_flag(ready))),
    fixed("accept", 2, 1, |forth| {
        let [address, room] = forth.pop_array()?;
        forth.console.await_input(false)?;
        let mut line = forth.console.read_line()?.unwrap_or_default();
        line.truncate(room.max(0) as usize);
        forth.write(address, &line)?;
        forth.push(line.len() as i64)
    }),
    fixed("form", 0, 2, |forth| {
        let (rows, columns) = console::Term::stdout().size();
        forth.push_array([rows.into(), columns.into()])
    }),
    fixed("x-width", 2, 1, |forth| {
        let width = console::measure_text_width(&forth.string()?);
        forth.push(width as i64)
    }),
    fixed("ms", 1, 0, |forth| {
        let time = Duration::from_millis(forth.pop()?.max(0) as u64);
        forth.console.sleep(time)
    }),
    fixed("utime", 0, 2, |forth| {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        forth.push_array([now.as_micros() as i64, 0])
    }),
    fixed("cputime", 0, 4, |forth| forth.push_array([cpu_time().as_micros() as i64, 0, 0, 0])),
    fixed("at-exit", 1, 0, |forth| forth.pop_xt().map(|xt| forth.at_exit = Some(xt))).private(),
    host("(bye)", |forth| Err(Throw::leaving(Ending::Bye(forth.pop()? as u8))))
        .lowered(Lowering::Final),
    host("quit", |_| Err(Throw::leaving(Ending::Quit))).lowered(Lowering::Final),
];

/// Runs the token in a variable. Unlike a deferred word, the primitive keeps its fixed effect,
/// and so do the words that print.
fn perform(forth: &mut Forth, vector: Variable) -> Result<(), Throw> {
    forth.console.poll_interrupt()?;
    let xt = forth.dictionary.xt(forth.get(vector))?;
    forth.tasks.push(Task::Start(xt));
    Ok(())
}

impl Forth {
    /// Writes where `TYPE` does.
    #[inline]
    pub(super) fn emit(&mut self, bytes: &[u8]) -> Result<(), Throw> {
        if self.output == STDOUT {
            return self.console.print(bytes);
        }
        self.write_file(self.output, bytes)?.map_err(|error| failure(&error))
    }
}

#[cfg(any(unix, windows))]
fn cpu_time() -> Duration {
    cpu_time::ProcessTime::now().as_duration()
}

/// Without a clock of the process, the time since this was first asked stands in.
#[cfg(not(any(unix, windows)))]
fn cpu_time() -> Duration {
    static START: std::sync::OnceLock<web_time::Instant> = std::sync::OnceLock::new();
    START.get_or_init(web_time::Instant::now).elapsed()
}
