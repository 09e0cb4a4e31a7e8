//! The words for the terminal, the clock and leaving.

use web_time::{Duration, SystemTime};

use super::table::{Primitive, direct, fixed, host, vectored};
use crate::forth::lower::Lowering;
use crate::forth::memory::Variable;
use crate::forth::throw::{Ending, Throw};

pub const WORDS: &[Primitive] = &[
    vectored("emit", 1, 0, Variable::Emit),
    vectored("type", 2, 0, Variable::Type),
    vectored("key", 0, 1, Variable::Key),
    direct("(emit)", 1, 0, |host, memory| {
        let [byte] = memory.pop_array()?;
        host.emit(&[byte as u8])
    }),
    direct("(type)", 2, 0, |host, memory| {
        let [address, length] = memory.pop_array()?;
        host.emit(memory.bytes(address, length)?)
    }),
    fixed("output@", 0, 1, |forth| forth.push(forth.host.output)).private(),
    fixed("output!", 1, 0, |forth| forth.pop().map(|id| forth.host.output = id)).private(),
    direct("(key)", 0, 1, |host, memory| {
        memory.push_array([host.console.key()?.map_or(-1, i64::from)])
    }),
    fixed("key?", 0, 1, |forth| {
        forth.host.console.has_key().and_then(|ready| forth.push_flag(ready))
    }),
    fixed("accept", 2, 1, |forth| {
        let [address, room] = forth.pop_array()?;
        forth.host.console.await_input(false)?;
        let mut line = forth.host.console.read_line()?.unwrap_or_default();
        line.truncate(room.max(0) as usize);
        forth.machine.write(address, &line)?;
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
        forth.host.console.sleep(time)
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
