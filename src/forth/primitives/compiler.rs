//! The words that compile into the open definition.

use super::table::{Primitive, fixed, host};
use crate::forth::dictionary::Xt;
use crate::forth::memory::Variable;
use crate::forth::system::Forth;
use crate::forth::throw::Throw;
use crate::ir::Callee;

pub const KERNEL: &[Primitive] = &[
    fixed("[", 0, 0, |forth| set_state(forth, 0)).immediate(),
    fixed("]", 0, 0, |forth| set_state(forth, -1)),
    fixed("literal", 1, 0, |forth| forth.pop().and_then(|it| forth.compile_literal(it)))
        .compiling(),
    fixed("compile,", 1, 0, |forth| forth.pop_xt().and_then(|xt| forth.compile(xt))),
    fixed("postpone", 0, 0, |forth| forth.parse_word().and_then(|name| postpone(forth, name)))
        .compiling(),
    fixed("'", 0, 1, |forth| tick(forth).and_then(|xt| forth.push(xt))),
    fixed("[']", 0, 0, |forth| tick(forth).and_then(|xt| forth.compile_literal(xt))).compiling(),
    host("exit", Forth::compile_exit).compiling(),
    fixed("recurse", 0, 0, |forth| forth.compile_call(Callee::Func(forth.definition()?.func)))
        .compiling(),
    fixed("s\"", 0, 2, |forth| quoted(forth).and_then(|text| forth.push_parsed(&text)))
        .compiled_by(|forth| quoted(forth).and_then(|text| compile_string(forth, &text))),
];

pub const WORDS: &[Primitive] = &[
    fixed("sliteral", 2, 0, |forth| forth.pop_bytes().and_then(|it| compile_string(forth, &it)))
        .compiling(),
    fixed("keep-parsed", 2, 2, |forth| forth.pop_bytes().and_then(|it| forth.push_parsed(&it)))
        .private(),
    fixed("parse-nt", 0, 1, |forth| forth.parse_word().and_then(|name| forth.push(name.cell())))
        .private(),
    fixed("postpone-name", 1, 0, |forth| forth.pop_xt().and_then(|name| postpone(forth, name)))
        .private(),
];

fn set_state(forth: &mut Forth, state: i64) -> Result<(), Throw> {
    forth.set(Variable::State, state);
    Ok(())
}

/// Parses a name, and returns its execution token.
fn tick(forth: &mut Forth) -> Result<i64, Throw> {
    forth.parse_word().map(|name| forth.dictionary[name].xt.cell())
}

/// Compiles what compiling the name would do.
fn postpone(forth: &mut Forth, name: Xt) -> Result<(), Throw> {
    let word = forth.dictionary[name];
    if let Some(compiler) = word.compiler() {
        return forth.compile(compiler);
    }
    forth.compile_literal(word.xt.cell())?;
    forth.compile_primitive("compile,")
}

/// Parses up to a double quote.
fn quoted(forth: &mut Forth) -> Result<Vec<u8>, Throw> {
    let (text, _) = forth.parse(b'"');
    forth.expect_utf8(text)?;
    Ok(text.bytes(&forth.machine)?.to_vec())
}

/// Copies text to data space, and compiles its address and length.
fn compile_string(forth: &mut Forth, text: &[u8]) -> Result<(), Throw> {
    forth.definition()?;
    let copy = forth.lay_down(text)?;
    forth.align()?;
    forth.compile_literal(copy)?;
    forth.compile_literal(text.len() as i64)
}
