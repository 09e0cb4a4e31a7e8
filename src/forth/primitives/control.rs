//! The words of the control-flow stack. They emit into the open Forth definition, or
//! else into the client's function, and never look at `STATE`.

use super::table::{Primitive, host};
use crate::control::Kind;
use crate::forth::structures::ControlWord::{self, *};
use crate::forth::system::{Forth, Runner};
use crate::forth::throw::Throw;

const fn word(name: &'static str, word: ControlWord) -> Primitive {
    Primitive::new(name, Runner::Control(word))
}

pub const WORDS: &[Primitive] = &[
    word("if", If).compiling(),
    word("ahead", Ahead).compiling(),
    word("then", Then).compiling(),
    word("begin", Begin(Kind::Dest)).compiling(),
    word("again", Again).compiling(),
    word("until", Until(Kind::Dest)).compiling(),
    word("(do)", Begin(Kind::DoDest)),
    word("(loop)", Until(Kind::DoDest)),
    word("cs-pick", Pick),
    word("cs-roll", Roll),
    word("cs-drop", Drop),
    word("scope", Scope).compiling(),
    word("endscope", EndScope).compiling(),
    word("unreachable", Unreachable).immediate(),
    word("assume-live", AssumeLive).immediate(),
    word("gather", Gather),
    word("gather-at", GatherAt),
    word("gathering?", IsGathering),
    word("park", Park),
    word("land", Land),
    word("opposite", Opposite),
    word("when-true", When(true)),
    word("when-false", When(false)),
    word("(label)", Label),
    host("label", label).compiling(),
];

/// `LABEL ( "name" -- )` compiles code that names the block just opened.
fn label(forth: &mut Forth) -> Result<(), Throw> {
    let name = forth.parse_name()?;
    let (name, _) = forth.intern_name(&name)?;
    forth.compile_literal(forth.labels.names.len() as i64)?;
    forth.labels.names.push(name);
    forth.compile_primitive("(label)")
}
