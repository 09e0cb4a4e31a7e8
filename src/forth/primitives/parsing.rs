//! The words that read and change the input source.

use super::{Primitive, fixed, host};
use crate::forth::input::Origin;
use crate::forth::memory::Variable;
use crate::forth::{Forth, Throw};

pub const WORDS: &[Primitive] = &[
    fixed("source", 0, 2, |forth| {
        forth.give(forth.inputs.last().map_or([0, 0], |input| [input.address, input.length]))
    }),
    fixed("source-id", 0, 1, |forth| {
        let id = forth.lines().map_or(-1, |lines| lines.id);
        forth.push(id)
    }),
    fixed("parse", 1, 2, |forth| {
        let delimiter = forth.pop()?;
        let (address, length, _) = forth.parse(delimiter as u8);
        forth.give([address, length])
    }),
    fixed("parse-name", 0, 2, |forth| {
        let (address, length) = forth.next_name();
        forth.give([address, length])
    }),
    fixed("refill", 0, 1, |forth| forth.refill().and_then(|more| forth.push_flag(more))),
    host("evaluate", |forth| {
        let [address, length] = forth.take()?;
        forth.enter(Origin::Text, address, length)
    }),
    host("(load)", load).private(),
    fixed("source!", 2, 0, replace_source).private(),
    fixed("line@", 0, 1, |forth| {
        let line = forth.lines().map_or(0, |lines| lines.line);
        forth.push(line as i64)
    })
    .private(),
    fixed("line!", 1, 0, |forth| {
        let line = forth.pop()? as usize;
        forth.lines().into_iter().for_each(|lines| lines.next = line);
        forth.next_line().map(drop)
    })
    .private(),
    fixed("transient", 2, 2, |forth| {
        let [address, length] = forth.take()?;
        let text = forth.machine.bytes(address, length)?.to_vec();
        forth.push_transient(&text)
    })
    .private(),
];

/// `(LOAD) ( i*x c-addr u block -- j*x )` interprets a copy of a block's text.
fn load(forth: &mut Forth) -> Result<(), Throw> {
    let block = forth.pop()?;
    forth.enter(Origin::Text, 0, 0)?;
    forth.set(Variable::Block, block);
    replace_source(forth)
}

/// `SOURCE! ( c-addr u -- )` makes a copy of the string the input.
fn replace_source(forth: &mut Forth) -> Result<(), Throw> {
    let [address, length] = forth.take()?;
    let text = forth.machine.bytes(address, length)?.to_vec();
    forth.replace_source(&text)
}
