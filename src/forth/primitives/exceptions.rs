//! The words for exceptions, and the primitives that lowering calls by number.

use super::table::{Primitive, fixed, host};
use crate::forth::lower::{Lowering, Routine};
use crate::forth::system::{Action, Forth};
use crate::forth::throw::{self, Throw};
use crate::forth::unwind::FIRST_EXCEPTION;
use crate::ir::Type;

const fn operand(name: &'static str, params: &'static [Type], result: Option<Type>) -> Primitive {
    Primitive::new(name, Action::Lowered).lowered(Lowering::Operand(Routine { params, result }))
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
        let cell = *kept_local(forth)?;
        forth.push(cell)
    }),
    host("local!", |forth| {
        let [cell, number] = forth.take()?;
        forth.push(number)?;
        *kept_local(forth)? = cell;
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

/// Pops the number of a local of the running word, which has a `TRY`.
fn kept_local(forth: &mut Forth) -> Result<&mut i64, Throw> {
    let number = forth.pop()? as usize;
    let locals = &mut forth.isolation()?.locals;
    locals.resize(locals.len().max(number + 1), 0);
    Ok(&mut locals[number])
}

/// `(MESSAGE) ( c-addr u n -- )` sets what the coming `THROW` of this code says.
fn message(forth: &mut Forth) -> Result<(), Throw> {
    let (code, text) = (forth.pop()?, forth.string()?);
    let in_source = throw::is_source_mistake(code);
    forth.caught =
        Some(if in_source { Throw::error(code, text) } else { Throw::fault(code, text) });
    Ok(())
}
