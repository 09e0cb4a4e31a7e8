//! The words that define and compile other words.

use super::{Primitive, fixed, host};
use crate::forth::compile::Definition;
use crate::forth::dictionary::{Behavior, Word};
use crate::forth::memory::Variable;
use crate::forth::{Forth, Throw, Xt, throw};
use crate::ir::Callee;

pub const KERNEL: &[Primitive] = &[
    host(":", colon),
    host(";", semicolon).compiling(),
    fixed("immediate", 0, 0, |forth| latest(forth).map(|word| word.immediate = true)),
    fixed("compile-only", 0, 0, |forth| latest(forth).map(|word| word.compile_only = true)),
    fixed("[", 0, 0, |forth| set_state(forth, 0)).immediate(),
    fixed("]", 0, 0, |forth| set_state(forth, -1)),
    fixed("literal", 1, 0, |forth| forth.pop().and_then(|it| forth.compile_literal(it)))
        .compiling(),
    fixed("compile,", 1, 0, |forth| forth.pop_xt().and_then(|xt| forth.compile(xt))),
    fixed("postpone", 0, 0, postpone).compiling(),
    fixed("'", 0, 1, |forth| tick(forth).and_then(|xt| forth.push(xt.cell()))),
    fixed("[']", 0, 0, |forth| tick(forth).and_then(|xt| forth.compile_literal(xt.cell())))
        .compiling(),
    host("exit", Forth::compile_exit).compiling(),
    fixed("recurse", 0, 0, |forth| forth.compile_call(Callee::Func(forth.definition()?.func)))
        .compiling(),
    fixed("constant", 1, 0, |forth| {
        forth.pop().and_then(|it| define(forth, Behavior::Constant(it)))
    }),
    fixed("create", 0, 0, create),
    fixed("variable", 0, 0, |forth| create(forth).and_then(|()| comma(forth, 0))),
    fixed(",", 1, 0, |forth| forth.pop().and_then(|cell| comma(forth, cell))),
    fixed("(", 0, 0, parenthesis).immediate(),
    fixed("\\", 0, 0, backslash).immediate(),
    host("s\"", string).immediate(),
    fixed("set-current", 1, 0, |forth| {
        forth.pop_wordlist().map(|list| forth.dictionary.current = list)
    }),
];

pub const WORDS: &[Primitive] = &[
    host(":noname", noname),
    fixed("private", 0, 0, |forth| latest(forth).map(|word| word.private = true)).private(),
    host("does>", does).compiling(),
    fixed("(does>)", 1, 0, set_does).private(),
    fixed("sliteral", 2, 0, |forth| {
        let [address, length] = forth.take()?;
        compile_string(forth, address, length)
    })
    .compiling(),
    fixed("synonym", 0, 0, synonym),
    fixed("(local)", 2, 0, |forth| match forth.string()?.as_str() {
        "" => Ok(()),
        name => forth.compile_new_local(name),
    }),
    fixed("(to-local)", 2, 1, to_local).private(),
    host("catch", Forth::catch),
    fixed("(message)", 3, 0, message).private(),
];

/// `: ( "name" -- defstart )`
fn colon(forth: &mut Forth) -> Result<(), Throw> {
    forth.expect_no_nesting()?;
    let (xt, func) = named(forth, Forth::add_colon_word)?;
    forth.open_definition(Definition { func, named: Some(xt) })
}

/// `:NONAME ( -- xt defstart )`
fn noname(forth: &mut Forth) -> Result<(), Throw> {
    forth.expect_no_nesting()?;
    let (xt, func) = forth.add_colon_word(":noname")?;
    forth.push(xt.cell())?;
    forth.open_definition(Definition { func, named: None })
}

/// `; ( defstart -- )`
fn semicolon(forth: &mut Forth) -> Result<(), Throw> {
    if let Some(xt) = forth.close_definition()?.named {
        forth.dictionary.reveal(xt);
    }
    Ok(())
}

/// `DOES> ( defstart -- defstart )` ends one function and starts another.
fn does(forth: &mut Forth) -> Result<(), Throw> {
    let (Definition { func, named }, latest) = (forth.definition()?, forth.dictionary.latest);
    let defining = forth.name(forth.code.module.functions[func].name);
    let (xt, func) = forth.add_colon_word(&format!("{defining:.60} does>"))?;
    forth.dictionary.latest = latest;
    forth.compile_literal(xt.cell())?;
    forth.compile_primitive("(does>)")?;
    forth.close_definition()?;
    forth.open_definition(Definition { func, named })
}

/// `(DOES>) ( xt -- )` makes the latest word run this after it pushes its address.
fn set_does(forth: &mut Forth) -> Result<(), Throw> {
    let xt = forth.pop_xt()?;
    let func = forth.function_of(xt)?;
    let word = latest(forth)?;
    let Behavior::Created { does, .. } = &mut word.behavior else {
        return Err(Throw::new(throw::NOT_CREATED));
    };
    *does = Some(func);
    if let (Some(_), Some(xt)) = (word.stub.take(), forth.dictionary.latest) {
        forth.machine.bind(xt.token(), None);
    }
    Ok(())
}

fn create(forth: &mut Forth) -> Result<(), Throw> {
    let body = forth.align()?;
    define(forth, Behavior::Created { body, does: None })
}

fn comma(forth: &mut Forth, cell: i64) -> Result<(), Throw> {
    let address = forth.allot(8)?;
    forth.write(address, &cell.to_le_bytes())
}

/// `SYNONYM ( "new" "old" -- )`
fn synonym(forth: &mut Forth) -> Result<(), Throw> {
    let new = named(forth, |forth, name| forth.add_word(name, Behavior::Constant(0)))?;
    let old = tick(forth)?;
    let Word { behavior, immediate, compile_only, .. } = forth.dictionary[old];
    let word = &mut forth.dictionary[new];
    (word.behavior, word.immediate, word.compile_only) = (behavior, immediate, compile_only);
    forth.dictionary.reveal(new);
    Ok(())
}

fn define(forth: &mut Forth, behavior: Behavior) -> Result<(), Throw> {
    named(forth, |forth, name| forth.define(name, behavior)).map(drop)
}

/// Parses a name, and makes something under it that is placed there.
fn named<T>(
    forth: &mut Forth,
    make: impl FnOnce(&mut Forth, &str) -> Result<T, Throw>,
) -> Result<T, Throw> {
    let (address, length) = forth.expect_name()?;
    let name = String::from_utf8_lossy(forth.machine.bytes(address, length)?).into_owned();
    let span = forth.span_of(address, length);
    let outer = std::mem::replace(&mut forth.span, span);
    let made = make(forth, &name);
    forth.span = outer;
    made
}

fn latest(forth: &mut Forth) -> Result<&mut Word, Throw> {
    let none = || Throw::error(throw::BAD_NAME, "no word has been defined yet");
    let xt = forth.dictionary.latest.ok_or_else(none)?;
    Ok(&mut forth.dictionary[xt])
}

fn set_state(forth: &mut Forth, state: i64) -> Result<(), Throw> {
    forth.set(Variable::State, state);
    Ok(())
}

fn tick(forth: &mut Forth) -> Result<Xt, Throw> {
    let (address, length) = forth.expect_name()?;
    let key = forth.key(forth.machine.bytes(address, length)?);
    key.and_then(|key| forth.dictionary.find(key)).ok_or_else(|| forth.undefined(address, length))
}

fn postpone(forth: &mut Forth) -> Result<(), Throw> {
    let xt = tick(forth)?;
    if forth.dictionary[xt].immediate {
        return forth.compile(xt);
    }
    forth.compile_literal(xt.cell())?;
    forth.compile_primitive("compile,")
}

/// `(TO-LOCAL) ( c-addr u -- flag )` compiles a store to the local of this name, if any.
fn to_local(forth: &mut Forth) -> Result<(), Throw> {
    let [address, length] = forth.take()?;
    let slot = forth.key(forth.machine.bytes(address, length)?).and_then(|key| forth.local(key));
    slot.map_or(Ok(()), |slot| forth.compile_to_local(slot))?;
    forth.push_flag(slot.is_some())
}

/// `(MESSAGE) ( c-addr u n -- )` sets what the coming `THROW` of this code says.
fn message(forth: &mut Forth) -> Result<(), Throw> {
    let code = forth.pop()?;
    forth.caught = Some(Throw::fault(code, forth.string()?));
    Ok(())
}

/// `(` goes on over lines in a file.
fn parenthesis(forth: &mut Forth) -> Result<(), Throw> {
    while !forth.parse(b')').2 && forth.next_line()? {}
    Ok(())
}

/// `\` skips the rest of a line, which in a block has 64 characters.
fn backslash(forth: &mut Forth) -> Result<(), Throw> {
    if forth.get(Variable::Block) == 0 {
        let (address, area) = forth.parse_area();
        let after_break = forth.machine.bytes(address - 1, 1).is_ok_and(|it| it == b"\n");
        let rest = memchr::memchr(b'\n', area).unwrap_or(area.len());
        forth.parse_from(address + if after_break { 0 } else { rest as i64 });
    } else {
        let backslash = forth.get(Variable::Position).wrapping_sub(2).max(0);
        forth.set(Variable::Position, (backslash | 63).saturating_add(1));
    }
    Ok(())
}

/// `S" ( "text" -- c-addr u )`
fn string(forth: &mut Forth) -> Result<(), Throw> {
    let (address, length, _) = forth.parse(b'"');
    if forth.get(Variable::State) != 0 {
        return compile_string(forth, address, length);
    }
    let text = forth.machine.bytes(address, length)?.to_vec();
    forth.push_transient(&text)
}

fn compile_string(forth: &mut Forth, address: i64, length: i64) -> Result<(), Throw> {
    let text = forth.machine.bytes(address, length)?.to_vec();
    let copy = forth.lay_down(&text)?;
    forth.compile_literal(copy)?;
    forth.compile_literal(length)
}
