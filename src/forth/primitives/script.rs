//! The words for a script's arguments, environment and commands.

use super::table::{Primitive, fixed};
use crate::forth::host::{Script, failure, os_string};
use crate::forth::system::Forth;
use crate::forth::throw::Throw;

pub const WORDS: &[Primitive] = &[
    fixed("#arguments", 0, 1, |forth| forth.push(forth.script.arguments.len() as i64)).private(),
    // `( n -- c-addr u )` copies an argument to the heap.
    fixed("argument", 1, 2, |forth| {
        let index = forth.pop()? as usize;
        forth.push_allocated(&forth.script.arguments[index].clone())
    })
    .private(),
    // `( c-addr u -- c-addr' u' | 0 0 )` copies the value to the heap.
    fixed("(getenv)", 2, 2, |forth| match std::env::var_os(os_string(forth.pop_bytes()?)) {
        Some(value) => forth.push_allocated(value.as_encoded_bytes()),
        None => forth.give([0, 0]),
    })
    .private(),
    fixed("(system)", 2, 1, system).private(),
];

/// `(SYSTEM) ( c-addr u -- status )`
fn system(forth: &mut Forth) -> Result<(), Throw> {
    let command = os_string(forth.pop_bytes()?);
    if !forth.script.acts {
        forth.note_change();
        return forth.push(0);
    }
    forth.flush()?;
    let status = Script::run(&command).map_err(|error| failure(&error))?;
    forth.push(status)
}
