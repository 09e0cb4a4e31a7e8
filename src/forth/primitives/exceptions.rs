//! The words for exceptions, and the primitives that lowering calls by number.

use super::table::{Primitive, direct, fixed, host, special};
use crate::diagnostic::Diagnostic;
use crate::forth::host::Host;
use crate::forth::lower::{Lowering, Prototype};
use crate::forth::system::{Forth, Runner};
use crate::forth::throw::{self, Throw};
use crate::forth::unwind::{FIRST_EXCEPTION, MAX_TASKS};
use crate::ir::Type;
use crate::source::Span;
use crate::threaded::ForthMemory;

const fn operand(name: &'static str, params: &'static [Type], result: Option<Type>) -> Primitive {
    special(name, Lowering::Operand(Prototype { params, result }))
}

/// In the order of `lower::Unnamed`.
const UNNAMED: &[Primitive] = &[
    operand("push", &[Type::Cell], None),
    operand("pop", &[], Some(Type::Cell)),
    operand("fpush", &[Type::Double], None),
    operand("fpop", &[], Some(Type::Double)),
    host("throw", Forth::raise),
    host("isolate", Forth::isolate),
    direct("resume-point", 0, 1, |host, memory| {
        memory.push_array([host.isolation()?.resume_point])
    }),
    direct("local@", 1, 1, |host, memory| {
        let [number] = memory.pop_array()?;
        memory.push_array([*kept_local(host, number)?])
    }),
    direct("local!", 2, 0, |host, memory| {
        let [cell, number] = memory.pop_array()?;
        *kept_local(host, number)? = cell;
        Ok(())
    }),
];

pub const WORDS: &[Primitive] = &[
    host("catch", Forth::catch),
    Primitive::new("(try)", Runner::Direct(open_try)).lowered(Lowering::Try).private(),
    direct("(endtry)", 0, 0, |host, _| {
        host.isolation()?.handlers.pop();
        Ok(())
    })
    .private(),
    fixed("(message)", 3, 0, message).private(),
    fixed("exception", 2, 1, |forth| {
        let (message, code) = (forth.string()?, FIRST_EXCEPTION - forth.exceptions.len() as i64);
        forth.code.spend(1 + message.len() / 16)?;
        forth.exceptions.push(message);
        forth.push(code)
    }),
];

impl Forth {
    pub(in crate::forth) fn add_unnamed_primitives(&mut self) {
        for primitive in UNNAMED {
            self.add_import(primitive);
        }
    }
}

/// `(TRY) ( n -- true )` opens the nth `TRY` of the running word.
fn open_try(host: &mut Host, memory: &mut ForthMemory) -> Result<(), Throw> {
    let [number] = memory.pop_array()?;
    let handlers = &mut host.isolation()?.handlers;
    if handlers.len() >= MAX_TASKS {
        return Err(Throw::fault(throw::RETURNS_FULL, "`TRY` runs again without its `ENDTRY`"));
    }
    handlers.push((number, memory.depths()));
    memory.push_array([-1])
}

/// A local of the running word, which has a `TRY`.
fn kept_local(host: &mut Host, number: i64) -> Result<&mut i64, Throw> {
    let (locals, number) = (&mut host.isolation()?.locals, number as usize);
    locals.resize(locals.len().max(number + 1), 0);
    Ok(&mut locals[number])
}

/// `(MESSAGE) ( c-addr u n -- )` sets what the coming `THROW` of this code says.
fn message(forth: &mut Forth) -> Result<(), Throw> {
    let (code, text) = (forth.pop()?, forth.string()?);
    forth.host.caught =
        Some(Throw::with(code, Diagnostic::new(throw::severity(code), Span::NONE, text)));
    Ok(())
}
