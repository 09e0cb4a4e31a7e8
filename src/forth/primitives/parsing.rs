//! The words that read and change the input source.

use super::table::{Primitive, fixed, host};
use crate::forth::dictionary::Xt;
use crate::forth::memory::{ArenaStr, Variable};
use crate::forth::number::{self, Number};
use crate::forth::system::{Forth, Task};
use crate::forth::throw::Throw;
use crate::source::Span;

pub const KERNEL: &[Primitive] =
    &[fixed("(", 0, 0, parenthesis).immediate(), fixed("\\", 0, 0, backslash).immediate()];

pub const WORDS: &[Primitive] = &[
    fixed("source", 0, 2, |forth| forth.push_str(forth.source())),
    fixed("source-id", 0, 1, |forth| {
        let id = forth.lines().map_or(-1, |lines| lines.id);
        forth.push(id)
    }),
    fixed("parse", 1, 2, |forth| {
        let delimiter = forth.pop()?;
        let (text, _) = forth.parse(delimiter as u8);
        forth.expect_utf8(text)?;
        forth.push_str(text)
    }),
    fixed("parse-name", 0, 2, |forth| {
        let name = forth.next_name();
        forth.push_str(name)
    }),
    fixed("expect-utf8", 2, 0, |forth| forth.pop_str().and_then(|text| forth.expect_utf8(text)))
        .private(),
    fixed("(number)", 2, 3, integer).private(),
    fixed("next-line", 0, 1, |forth| forth.refill().and_then(|more| forth.push_flag(more)))
        .private(),
    host("evaluate", evaluate),
    host("execute-parsing", |forth| forth.pop_xt().and_then(|xt| execute_parsing(forth, xt))),
    host("(load)", load).private(),
    fixed("source!", 2, 0, |forth| forth.pop_bytes().and_then(|text| forth.replace_source(&text)))
        .private(),
    fixed("line@", 0, 1, |forth| {
        let line = forth.lines().map_or(0, |lines| lines.place());
        forth.push(line as i64)
    })
    .private(),
    fixed("line!", 1, 1, return_to_line).private(),
    fixed("sourcefilename", 0, 2, |forth| {
        let name = forth.innermost_file().map_or("", |(_, lines)| lines.file.name()).to_owned();
        forth.push_transient(name.as_bytes())
    }),
    fixed("sourceline#", 0, 1, |forth| {
        let file = forth.innermost_file();
        let line = file.map_or(0, |(_, it)| it.file.line(it.file.span_of(it.line..it.line)));
        forth.push(line.into())
    }),
    fixed("transient", 2, 2, |forth| forth.pop_bytes().and_then(|it| forth.push_transient(&it)))
        .private(),
];

/// `(` goes on over lines in a file.
fn parenthesis(forth: &mut Forth) -> Result<(), Throw> {
    loop {
        let (_, is_closed) = forth.parse(b')');
        if is_closed || !forth.next_line()? {
            return Ok(());
        }
    }
}

/// `\` skips the rest of the input source, or in a block the rest of a line of 64 characters.
fn backslash(forth: &mut Forth) -> Result<(), Throw> {
    if forth.get(Variable::Block) == 0 {
        forth.set(Variable::Position, forth.source().length);
    } else {
        // `>IN` has passed the backslash and a blank, and so may be in the next line already.
        let backslash = forth.get(Variable::Position).wrapping_sub(2).max(0);
        forth.set(Variable::Position, (backslash | 63).saturating_add(1));
    }
    Ok(())
}

/// `(NUMBER) ( c-addr u -- d flag )` reads an integer as the interpreter does, and sets `DPL`.
fn integer(forth: &mut Forth) -> Result<(), Throw> {
    let number = number::integer(&forth.pop_bytes()?, forth.get(Variable::Base));
    forth.set(Variable::Decimals, number.map_or(-1, Number::decimals));
    let value = match number {
        Some(Number::Single(cell)) => cell.into(),
        Some(Number::Double { value, .. }) => value,
        _ => 0,
    };
    forth.push_array([value as i64, (value >> 64) as i64, -i64::from(number.is_some())])
}

/// `LINE! ( x -- flag )` goes back to what `LINE@` gave. The prompt has only its last line.
fn return_to_line(forth: &mut Forth) -> Result<(), Throw> {
    let place = forth.pop()?;
    let Some(lines) = forth.lines() else { return forth.push_flag(true) };
    let Span { start, end } = lines.file.span();
    if !(i64::from(start)..i64::from(end)).contains(&place) {
        return forth.push_flag(false);
    }
    lines.next = place as usize - start as usize;
    forth.next_line().and_then(|found| forth.push_flag(found))
}

fn evaluate(forth: &mut Forth) -> Result<(), Throw> {
    let text = forth.pop_str()?;
    forth.enter(None, text)
}

/// `EXECUTE-PARSING ( i*x c-addr u xt -- j*x )` runs a word with the string as its input.
fn execute_parsing(forth: &mut Forth, xt: Xt) -> Result<(), Throw> {
    evaluate(forth)?;
    // What the word leaves of the string is not interpreted.
    forth.tasks.pop();
    forth.tasks.extend([Task::Parse, Task::Start(xt)]);
    Ok(())
}

/// `(LOAD) ( i*x c-addr u block -- j*x )` interprets a copy of a block's text.
fn load(forth: &mut Forth) -> Result<(), Throw> {
    let (block, text) = (forth.pop()?, forth.pop_bytes()?);
    forth.enter(None, ArenaStr::default())?;
    forth.set(Variable::Block, block);
    forth.replace_source(&text)
}
