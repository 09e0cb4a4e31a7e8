//! The words for a script's arguments, environment and commands.

use std::process::{Command, ExitStatus};

use super::table::{Primitive, fixed};
use crate::forth::host::{failure, os_string};
use crate::forth::system::Forth;
use crate::forth::throw::{self, Throw};

pub const WORDS: &[Primitive] = &[
    fixed("#arguments", 0, 1, |forth| forth.push(forth.arguments.len() as i64)).private(),
    // `( n -- c-addr u )` copies an argument to the heap.
    fixed("argument", 1, 2, |forth| {
        let index = forth.pop()? as usize;
        push_on_heap(forth, &forth.arguments[index].clone())
    })
    .private(),
    // `( c-addr u -- c-addr' u' | 0 0 )` copies the value to the heap.
    fixed("(getenv)", 2, 2, |forth| match std::env::var_os(os_string(forth.pop_bytes()?)) {
        Some(value) => push_on_heap(forth, value.as_encoded_bytes()),
        None => forth.push_array([0, 0]),
    })
    .private(),
    fixed("(system)", 2, 1, system).private(),
];

/// Pushes a copy of a string, with a zero byte after it.
fn push_on_heap(forth: &mut Forth, bytes: &[u8]) -> Result<(), Throw> {
    let length = bytes.len() as i64;
    let address = forth
        .host
        .allocate(&mut forth.machine, length + 1)
        .ok_or_else(|| Throw::new(throw::ALLOCATE))?;
    forth.machine.write(address, bytes)?;
    forth.machine.write(address + length, &[0])?;
    forth.push_array([address, length])
}

/// `(SYSTEM) ( c-addr u -- status )` runs a command in the shell.
fn system(forth: &mut Forth) -> Result<(), Throw> {
    let command = os_string(forth.pop_bytes()?);
    if !forth.host.acts {
        forth.host.note_change();
        return forth.push(0);
    }
    forth.flush()?;
    let (shell, option) = if cfg!(windows) { ("cmd", "/C") } else { ("/bin/sh", "-c") };
    let ended = Command::new(shell).arg(option).arg(command).status();
    forth.push(wait_status(ended.map_err(|error| failure(&error))?))
}

/// A status as C's `system` gives it on Unix.
fn wait_status(status: ExitStatus) -> i64 {
    #[cfg(unix)]
    return std::os::unix::process::ExitStatusExt::into_raw(status).into();
    #[cfg(not(unix))]
    return i64::from(status.code().unwrap_or(1)) << 8;
}
