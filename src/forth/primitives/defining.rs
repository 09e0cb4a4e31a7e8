//! The words that define other words.

use super::table::{Primitive, fixed, host, with_float};
use crate::diagnostic::Diagnostic;
use crate::forth::dictionary::{Behavior, Word, Xt};
use crate::forth::memory::Variable;
use crate::forth::system::{Definition, DefinitionKind, Forth};
use crate::forth::throw::{self, Throw};
use crate::ir::Const;

pub const KERNEL: &[Primitive] = &[
    host(":", colon),
    host(";", semicolon).compiling(),
    fixed("immediate", 0, 0, |forth| latest(forth).map(|word| word.immediate = true)),
    fixed("compile-only", 0, 0, |forth| latest(forth).map(|word| word.compile_only = true)),
    fixed("constant", 1, 0, |forth| {
        forth.pop().and_then(|cell| define(forth, Behavior::Constant(Const::Cell(cell))))
    }),
    fixed("create", 0, 0, create),
    fixed("variable", 0, 0, |forth| create(forth).and_then(|()| comma(forth, 0))),
    fixed(",", 1, 0, |forth| forth.pop().and_then(|cell| comma(forth, cell))),
    fixed("set-current", 1, 0, |forth| {
        forth.pop_wordlist().map(|list| forth.dictionary.context.current = list)
    }),
];

pub const WORDS: &[Primitive] = &[
    host(":noname", |forth| {
        forth.expect_no_nesting()?;
        open_nameless(forth, DefinitionKind::Nameless)
    }),
    host("[:", open_quotation).immediate(),
    host(";]", close_quotation).compiling(),
    host("does>", |forth| does(forth, false)).compiled_by(|forth| does(forth, true)),
    fixed("(does>)", 1, 0, |forth| forth.pop_xt().and_then(|xt| set_does(forth, xt))).private(),
    with_float("fconstant", 0, 0, |forth| {
        forth.pop_float().and_then(|float| define(forth, Behavior::Constant(Const::Double(float))))
    }),
    fixed("alias", 1, 0, |forth| forth.pop_xt().and_then(|xt| alias(forth, xt)).map(drop)),
    fixed("interpret/compile:", 2, 0, |forth| {
        let (compilation, interpretation) = (forth.pop_xt()?, forth.pop_xt()?);
        alias(forth, interpretation).map(|word| word.compilation = compilation.into())
    }),
    fixed("synonym", 0, 0, synonym),
    fixed("private", 0, 0, |forth| latest(forth).map(|word| word.private = true)).private(),
    fixed("stored-by", 1, 0, |forth| {
        let storer = forth.pop_xt()?;
        latest(forth).map(|word| word.storer = storer.into())
    })
    .private(),
    fixed("nextname", 2, 0, |forth| {
        forth.string().map(|name| forth.dictionary.context.next_name = Some(name))
    }),
    fixed("reveal", 0, 0, |forth| latest_name(forth).map(|xt| forth.reveal(xt))),
    fixed("latest", 0, 1, |forth| forth.push(forth.dictionary.context.latest.map_or(0, Xt::cell))),
];

/// `: ( "name" -- defstart )`
fn colon(forth: &mut Forth) -> Result<(), Throw> {
    forth.expect_no_nesting()?;
    let (xt, func) = named(forth, Forth::add_colon_word)?;
    forth.dictionary[xt].source = forth.span;
    forth.open_definition(Definition { func, xt, kind: DefinitionKind::Named })
}

/// `( -- xt defstart )`
fn open_nameless(forth: &mut Forth, kind: DefinitionKind) -> Result<(), Throw> {
    let name = if kind == DefinitionKind::Quotation { "[:" } else { ":noname" };
    let (xt, func) = forth.add_colon_word(name)?;
    forth.dictionary[xt].source = forth.span;
    forth.push(xt.cell())?;
    forth.open_definition(Definition { func, xt, kind })
}

/// `; ( defstart -- )`
fn semicolon(forth: &mut Forth) -> Result<(), Throw> {
    let Definition { xt, kind, .. } = close(forth, ";")?;
    if kind == DefinitionKind::Named {
        forth.reveal(xt);
    }
    Ok(())
}

/// Ends the open definition, which must be one that `ending` ends.
fn close(forth: &mut Forth, ending: &str) -> Result<Definition, Throw> {
    let open = forth.definition()?;
    let source = forth.dictionary[open.xt].source;
    if open.ending() != ending {
        let (found, help) = match open.kind {
            DefinitionKind::Quotation => ("an open quotation", "close `[:` with `;]` first"),
            _ => ("no quotation", "no `[:` is open here"),
        };
        let diagnostic =
            Diagnostic::error(forth.span, format!("Control structure mismatch, found {found}"))
                .label(format!("{ending} does not end this"))
                .related(source, "this defstart is open")
                .note("control-flow stack", forth.open_structures().unwrap_or_default())
                .help(help);
        return Err(Throw::with(throw::MISMATCH, diagnostic));
    }
    forth.dictionary[open.xt].source = source.to(forth.span);
    forth.close_definition()
}

/// `[: ( -- xt defstart )` starts a definition, inside another if one is open.
fn open_quotation(forth: &mut Forth) -> Result<(), Throw> {
    if !forth.is_defining() {
        forth.expect_no_nesting()?;
    }
    forth.suspend_definition()?;
    open_nameless(forth, DefinitionKind::Quotation)
}

/// `;] ( xt defstart -- )` compiles the token, or leaves it if `[:` was interpreted.
fn close_quotation(forth: &mut Forth) -> Result<(), Throw> {
    close(forth, ";]")?;
    forth.resume_definition();
    if forth.get(Variable::State) == 0 {
        return Ok(());
    }
    forth.pop().and_then(|xt| forth.compile_literal(xt))
}

/// Compiled, `DOES> ( defstart -- defstart )` ends one function and starts another. Interpreted,
/// `( -- defstart )` starts the one that the latest word will run.
fn does(forth: &mut Forth, compiled: bool) -> Result<(), Throw> {
    if !compiled {
        forth.expect_no_nesting()?;
    }
    let defining = if compiled { forth.definition()?.xt } else { latest_name(forth)? };
    let name = format!("{:.60} does>", forth.name(forth.dictionary[defining].name));
    let latest = forth.dictionary.context.latest;
    let (xt, func) = forth.add_colon_word(&name)?;
    forth.dictionary.context.latest = latest;
    if !compiled {
        set_does(forth, xt)?;
        return forth.open_definition(Definition { func, xt, kind: DefinitionKind::Nameless });
    }
    forth.compile_literal(xt.cell())?;
    forth.compile_primitive("(does>)")?;
    // It may have been postponed, and be running between `[` and `]`.
    let state = forth.get(Variable::State);
    let first_part = forth.close_definition()?;
    forth.open_definition(Definition { func, ..first_part })?;
    forth.set(Variable::State, state);
    Ok(())
}

/// Makes the latest word run `xt` after it pushes its address.
fn set_does(forth: &mut Forth, xt: Xt) -> Result<(), Throw> {
    let (func, created) = (forth.function_of(xt)?, latest_name(forth)?);
    // In gforth every constant has a body, and some programs build on that.
    if let Behavior::Constant(number) = forth.dictionary[created].behavior {
        let body = forth.align()?;
        comma(forth, number.bits())?;
        forth.dictionary[created].behavior = Behavior::Created { body, does: None };
    }
    let word = &mut forth.dictionary[created];
    let Behavior::Created { does, .. } = &mut word.behavior else {
        return Err(Throw::new(throw::NOT_CREATED));
    };
    *does = Some(func);
    // If the word has been executed, the function made for that is out of date.
    if word.stub.take().is_some() {
        forth.machine.bind(created.token(), None);
    }
    Ok(())
}

fn create(forth: &mut Forth) -> Result<(), Throw> {
    let body = forth.align()?;
    define(forth, Behavior::Created { body, does: None })
}

fn comma(forth: &mut Forth, cell: i64) -> Result<(), Throw> {
    forth.lay_down(&cell.to_le_bytes()).map(drop)
}

/// `( "name" -- )` gives an execution token a further name.
fn alias(forth: &mut Forth, xt: Xt) -> Result<&mut Word, Throw> {
    let Word { behavior, xt, .. } = forth.dictionary[xt];
    let new = named(forth, |forth, name| forth.define(name, behavior))?;
    forth.dictionary[new].xt = xt;
    Ok(&mut forth.dictionary[new])
}

/// `SYNONYM ( "new" "old" -- )`
fn synonym(forth: &mut Forth) -> Result<(), Throw> {
    let (name, old) = (forth.parse_name()?, forth.parse_word()?);
    let Word { xt, compilation, immediate, compile_only, .. } = forth.dictionary[old];
    forth.dictionary.context.next_name = Some(name);
    let word = alias(forth, xt)?;
    (word.compilation, word.immediate, word.compile_only) = (compilation, immediate, compile_only);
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
    // In gforth the word's header follows, and programs count on the alignment that it brings.
    forth.align()?;
    if let Some(name) = forth.dictionary.context.next_name.take() {
        return make(forth, &name);
    }
    let written = forth.expect_name()?;
    let (name, span) = (forth.text(written)?, forth.span_of(written));
    let outer = std::mem::replace(&mut forth.span, span);
    let made = make(forth, &name);
    forth.span = outer;
    made
}

/// The word that `IMMEDIATE` and `DOES>` change.
fn latest_name(forth: &Forth) -> Result<Xt, Throw> {
    let none = || Throw::error(throw::BAD_NAME, "no word has been defined yet");
    forth.dictionary.context.latest.ok_or_else(none)
}

fn latest(forth: &mut Forth) -> Result<&mut Word, Throw> {
    latest_name(forth).map(|xt| &mut forth.dictionary[xt])
}
