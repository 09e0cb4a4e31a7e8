//! The words that are not written in Forth. Each file has a table of them.

mod compiler;
mod console;
mod control;
mod data;
mod defining;
mod exceptions;
mod files;
mod float;
mod heap;
mod inline;
mod locals;
mod names;
mod parsing;
mod script;
mod see;
mod table;

pub(super) use table::Primitive;

/// What it takes to compile `words/sysy.fs`.
pub(super) const KERNEL: &[&[Primitive]] =
    &[inline::KERNEL, control::WORDS, defining::KERNEL, compiler::KERNEL, parsing::KERNEL];

/// What a standard Forth has beyond those.
pub(super) const STANDARD: &[&[Primitive]] = &[
    inline::WORDS,
    defining::WORDS,
    compiler::WORDS,
    parsing::WORDS,
    locals::WORDS,
    exceptions::WORDS,
    names::WORDS,
    see::WORDS,
    data::WORDS,
    float::WORDS,
    console::WORDS,
    heap::WORDS,
    files::WORDS,
    script::WORDS,
];
