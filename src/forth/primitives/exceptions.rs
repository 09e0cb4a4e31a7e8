//! The words for exceptions, and the primitives that lowering calls by number.

use super::table::{Primitive, fixed, host, special};
use crate::diagnostic::Diagnostic;
use crate::forth::lower::{Lowering, Prototype};
use crate::forth::system::Forth;
use crate::forth::throw::{self, Throw};
use crate::forth::unwind::FIRST_EXCEPTION;
use crate::ir::Type;
use crate::source::Span;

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
    host("resume-point", |forth| {
        let point = forth.isolation()?.resume_point;
        forth.push(point)
    }),
    host("local@", |forth| {
        let number = forth.pop()?;
        let cell = *kept_local(forth, number)?;
        forth.push(cell)
    }),
    host("local!", |forth| {
        let [cell, number] = forth.pop_array()?;
        *kept_local(forth, number)? = cell;
        Ok(())
    }),
];

pub const WORDS: &[Primitive] = &[
    host("catch", Forth::catch),
    host("(try)", Forth::open_try).lowered(Lowering::Try).private(),
    fixed("(endtry)", 0, 0, |forth| {
        forth.isolation()?.handlers.pop();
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

/// A local of the running word, which has a `TRY`.
fn kept_local(forth: &mut Forth, number: i64) -> Result<&mut i64, Throw> {
    let (locals, number) = (&mut forth.isolation()?.locals, number as usize);
    locals.resize(locals.len().max(number + 1), 0);
    Ok(&mut locals[number])
}

/// `(MESSAGE) ( c-addr u n -- )` sets what the coming `THROW` of this code says.
fn message(forth: &mut Forth) -> Result<(), Throw> {
    let (code, text) = (forth.pop()?, forth.string()?);
    forth.caught =
        Some(Throw::with(code, Diagnostic::new(throw::severity(code), Span::NONE, text)));
    Ok(())
}
