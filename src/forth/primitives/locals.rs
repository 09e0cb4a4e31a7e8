//! The words that define locals and store to them.

use super::table::{Primitive, fixed};
use crate::forth::compile::LocalKind;
use crate::forth::system::Forth;
use crate::forth::throw::Throw;
use crate::ir::Slot;

pub const WORDS: &[Primitive] = &[
    fixed("(local)", 2, 0, |forth| new_local(forth, LocalKind::Cell)),
    fixed("(double-local)", 2, 0, |forth| new_local(forth, LocalKind::Double)).private(),
    fixed("(float-local)", 2, 0, |forth| new_local(forth, LocalKind::Float)).private(),
    // `( c-addr u -- 0 | 1 | 2 | 3 )`: no local, a cell, a double or a float.
    fixed("local-kind", 2, 1, |forth| {
        let slot = pop_local(forth)?;
        forth.push(slot.map_or(0, |slot| forth.local_kind(slot) as i64))
    })
    .private(),
    // `( c-addr u -- )`
    fixed("to-local,", 2, 0, |forth| match pop_local(forth)? {
        Some(slot) => forth.compile_to_local(slot),
        None => Ok(()),
    })
    .private(),
];

/// `( c-addr u -- )`. An empty name ends a declaration, which takes no work here.
fn new_local(forth: &mut Forth, kind: LocalKind) -> Result<(), Throw> {
    match forth.string()?.as_str() {
        "" => Ok(()),
        name => forth.compile_new_local(name, kind),
    }
}

fn pop_local(forth: &mut Forth) -> Result<Option<Slot>, Throw> {
    let name = forth.pop_str()?;
    forth.find_local(name)
}
