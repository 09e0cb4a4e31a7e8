//! The words that are not written in Forth. Each file has a table of them.

mod compiler;
mod console;
mod control;
mod data;
mod files;
mod heap;
mod inline;
mod names;
mod parsing;

use std::io::{BufRead, Write};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub(super) use control::{ControlWord, Target};
pub(super) use inline::Inline;

use super::dictionary::Behavior;
use super::lower::Effect;
use super::{Forth, Options, Throw};

pub(super) const KERNEL: &[&[Primitive]] = &[inline::KERNEL, control::WORDS, compiler::KERNEL];

pub(super) const STANDARD: &[&[Primitive]] = &[
    inline::KERNEL,
    control::WORDS,
    compiler::KERNEL,
    inline::WORDS,
    compiler::WORDS,
    parsing::WORDS,
    names::WORDS,
    data::WORDS,
    console::WORDS,
    heap::WORDS,
    files::WORDS,
];

#[derive(Debug, Clone, Copy)]
pub(super) struct Primitive {
    name: &'static str,
    action: Action,
    immediate: bool,
    compile_only: bool,
    private: bool,
}

type Serve = fn(&mut Forth) -> Result<(), Throw>;

#[derive(Debug, Clone, Copy)]
pub(super) enum Action {
    /// Becomes IR in the word that uses it.
    Inline(Inline),
    /// Suspends the machine. Given an effect, it may see no cells but its own.
    Host(Serve, Option<Effect>),
    /// Works on the control-flow stack, for Forth or for its client.
    Control(ControlWord),
    Client(u32),
    /// Stands only in a definition as written.
    Operand,
}

impl Primitive {
    pub const fn new(name: &'static str, action: Action) -> Self {
        Primitive { name, action, immediate: false, compile_only: false, private: false }
    }

    const fn immediate(self) -> Self {
        Primitive { immediate: true, ..self }
    }

    const fn compile_only(self) -> Self {
        Primitive { compile_only: true, ..self }
    }

    /// Only the word sets can use it.
    const fn private(self) -> Self {
        Primitive { private: true, ..self }
    }

    /// Runs while a definition is being compiled, and only then.
    const fn compiling(self) -> Self {
        self.immediate().compile_only()
    }
}

/// A word that takes and gives fixed numbers of cells.
const fn fixed(name: &'static str, takes: i32, gives: i32, serve: Serve) -> Primitive {
    Primitive::new(name, Action::Host(serve, Some(Effect::new(takes, gives))))
}

/// A word that needs the whole stack.
const fn host(name: &'static str, serve: Serve) -> Primitive {
    Primitive::new(name, Action::Host(serve, None))
}

/// What the primitives keep outside the arena.
pub(super) struct Resources {
    output: Box<dyn Write>,
    mid_line: bool,
    input: Box<dyn BufRead>,
    interrupt: Option<Arc<AtomicBool>>,
    /// How many lines the prompt has read.
    pub prompt_lines: usize,
    pub files: files::Files,
    heap: heap::Heap,
    labels: control::Labels,
}

impl Resources {
    pub fn new(Options { output, input, files, interrupt, .. }: Options) -> Self {
        let (files, heap, labels) =
            (files::Files::new(files), Default::default(), Default::default());
        Resources {
            output,
            mid_line: false,
            input,
            interrupt,
            prompt_lines: 0,
            files,
            heap,
            labels,
        }
    }
}

impl Forth {
    pub(super) fn add_primitive(&mut self, primitive: &Primitive) -> Result<(), Throw> {
        let import = self.code.add_import(primitive.name, &[], None, primitive.action);
        let xt = self.define(primitive.name, Behavior::Primitive(import))?;
        let word = &mut self.dictionary[xt];
        (word.immediate, word.compile_only) = (primitive.immediate, primitive.compile_only);
        word.private = primitive.private;
        Ok(())
    }

    /// Compiles a primitive, whatever has since taken its name.
    fn compile_primitive(&mut self, name: &str) -> Result<(), Throw> {
        let found = self.code.module.imports.iter().find(|(_, import)| import.name == name);
        found.map(|it| it.0).map_or(Ok(()), |it| self.compile_call(crate::ir::Callee::Import(it)))
    }
}
