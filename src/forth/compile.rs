//! Definitions as written: one call for each word, and a push for each number.

use super::dictionary::Behavior;
use super::lower::Unnamed;
use super::memory::Variable;
use super::primitives::ControlWord;
use super::{Forth, Throw, Xt, throw};
use crate::control::{Depth, Kind, Local, Site};
use crate::diagnostic::Diagnostic;
use crate::ir::{self, Builder, Callee, Const, Func, Op, Place, Slot, Terminator, Type, Value};
use crate::source::{Span, Symbol};

const MOST_LOCALS: usize = 1024;

/// The definition being compiled.
#[derive(Debug, Clone, Copy)]
pub(super) struct Definition {
    pub func: Func,
    /// The word that `;` reveals.
    pub named: Option<Xt>,
}

impl Forth {
    /// Adds a hidden word, with a function that has no body yet.
    pub(super) fn add_colon_word(&mut self, name: &str) -> Result<(Xt, Func), Throw> {
        let xt = self.add_word(name, Behavior::Constant(0))?;
        let func = self.code.declare(self.dictionary[xt].name, self.span)?;
        self.dictionary[xt].behavior = Behavior::Colon(func);
        Ok((xt, func))
    }

    /// `( -- defstart )`
    pub(super) fn open_definition(&mut self, definition: Definition) -> Result<(), Throw> {
        let ir::Function { name, span, .. } = self.code.module.functions[definition.func];
        self.builder.restart(name, span, None);
        (self.definition, self.uncertain) = (Some(definition), false);
        let site =
            Site { builder: &mut self.builder, span: self.span, word: self.word, label: None };
        let depth = self.warnings.is_some().then(Depth::default);
        let defstart = self.control.start(&site, name, depth);
        self.code.started.extend(depth.map(|_| definition.func));
        self.push(defstart)?;
        self.observe(":");
        self.set(Variable::State, -1);
        Ok(())
    }

    /// `( defstart -- )`
    pub(super) fn close_definition(&mut self) -> Result<Definition, Throw> {
        let definition = self.definition()?;
        self.control_word(ControlWord::Finish, ";", None)?;
        if self.builder.current().is_some() {
            self.builder.terminate(Terminator::Return(None), self.span);
        }
        self.code.define(definition.func, self.builder.finish());
        self.definition = None;
        self.control.abandon();
        self.set(Variable::State, 0);
        Ok(definition)
    }

    pub(super) fn definition(&self) -> Result<Definition, Throw> {
        self.definition.ok_or_else(|| {
            let message =
                format!("`{}` compiles Forth, but no definition is open", self.name(self.word));
            let help =
                "use it between `:` and `;`. A SysY statement can postpone only the control words";
            Throw::with(throw::COMPILE_ONLY, Diagnostic::error(self.span, message).help(help))
        })
    }

    /// Makes way for a new definition. One that an exception cut short is dropped.
    pub(super) fn expect_no_nesting(&self) -> Result<(), Throw> {
        let on_stack = || self.cells().iter().any(|&cell| self.control.entry(cell).is_some());
        if self.control.is_open() && on_stack() { Err(Throw::new(throw::NESTING)) } else { Ok(()) }
    }

    pub(super) fn expect_no_definition(&self) -> Result<(), Throw> {
        let (Some(definition), Err(_)) = (self.definition, self.expect_no_nesting()) else {
            return Ok(());
        };
        let function = &self.code.module.functions[definition.func];
        let message = format!("the definition of `{}` never ends", self.name(function.name));
        let diagnostic = Diagnostic::error(function.span, message)
            .label("the file ends inside this definition")
            .note("control-flow stack", self.open_structures().unwrap_or_default())
            .help("end it with `;`, with a space before it");
        Err(Throw::with(throw::END_OF_FILE, diagnostic))
    }

    /// `COMPILE,`
    pub(super) fn compile(&mut self, xt: Xt) -> Result<(), Throw> {
        let (literal, callee) = parts(self.dictionary[xt].behavior);
        literal.map_or(Ok(()), |cell| self.compile_literal(cell))?;
        callee.map_or(Ok(()), |callee| self.compile_call(callee))
    }

    pub(super) fn compile_call(&mut self, callee: Callee) -> Result<(), Throw> {
        self.make_room()?;
        self.builder.call(callee, &[], None, self.span);
        if self.control.depth.is_some() {
            let summary = self.code.summary_of(callee);
            self.follow(summary.data.map(|it| it.gain()), summary.returns.map(|it| it.gain()));
        }
        Ok(())
    }

    pub(super) fn compile_literal(&mut self, cell: i64) -> Result<(), Throw> {
        self.make_room()?;
        let value = self.builder.constant(Const::Cell(cell));
        self.compile_push(value);
        Ok(())
    }

    /// `EXIT`
    pub(super) fn compile_exit(&mut self) -> Result<(), Throw> {
        self.make_room()?;
        self.builder.terminate(Terminator::Return(None), self.span);
        if self.control.depth.is_some_and(|depth| depth.returns > 0) && !self.control.is_dead() {
            self.warn_of_missing_unloop();
        }
        self.control.unreachable();
        Ok(())
    }

    fn warn_of_missing_unloop(&mut self) {
        let mut entries = self.cells().iter().rev().filter_map(|&cell| self.control.entry(cell));
        let Some(open) = entries.find(|entry| entry.kind == Kind::DoDest) else { return };
        let warning = Diagnostic::warning(self.span, "missing UNLOOP")
            .label("this leaves the word with a loop's index on the return stack")
            .related(open.span, "the loop starts here")
            .help("write `UNLOOP` before `EXIT`, once for each open counted loop");
        self.warnings.get_or_insert_default().push(warning);
    }

    /// Defines a local that takes the top of the stack.
    pub(super) fn compile_new_local(&mut self, name: &str) -> Result<(), Throw> {
        self.definition()?;
        if self.builder.function().slots.len() >= MOST_LOCALS {
            let message = format!("a definition may have at most {MOST_LOCALS} locals");
            return Err(Throw::error(throw::DICTIONARY_FULL, message));
        }
        let (written, key) = self.intern_name(name)?;
        let slot = self.builder.slot(ir::Variable::scalar(Some(written), Type::Cell, self.span));
        self.control.declare(Local { name: key, slot: Some(slot) });
        self.compile_to_local(slot)
    }

    pub(super) fn local(&self, key: Symbol) -> Option<Slot> {
        self.control.visible().find(|local| local.name == key)?.slot
    }

    pub(super) fn compile_local(&mut self, slot: Slot) -> Result<(), Throw> {
        self.make_room()?;
        let value = self.builder.emit(Op::Load(Type::Cell, Place::Slot(slot)), self.span);
        self.compile_push(value);
        Ok(())
    }

    pub(super) fn compile_to_local(&mut self, slot: Slot) -> Result<(), Throw> {
        self.make_room()?;
        let value = self.compile_pop();
        self.builder.emit(Op::Store(Place::Slot(slot), value), self.span);
        Ok(())
    }

    pub(super) fn compile_pop(&mut self) -> Value {
        self.follow(Some(-1), Some(0));
        self.builder.call(Unnamed::Pop.into(), &[], Some(Type::Cell), self.span)
    }

    fn compile_push(&mut self, value: Value) {
        self.follow(Some(1), Some(0));
        self.builder.call(Unnamed::Push.into(), &[value], None, self.span);
    }

    /// Moves the depths that entries record by what a word gains, if that is known.
    fn follow(&mut self, data: Option<i32>, returns: Option<i32>) {
        let Some(depth) = &mut self.control.depth else { return };
        depth.returns += returns.unwrap_or(0);
        match data {
            Some(gain) => depth.data += gain,
            None => {
                self.control.forget_depth();
                self.uncertain = true;
            }
        }
    }

    pub(super) fn make_room(&mut self) -> Result<(), Throw> {
        self.definition()?;
        self.code.spend(1)
    }

    /// The function that does what a word does. A word that has none is given one.
    pub(super) fn function_of(&mut self, xt: Xt) -> Result<Func, Throw> {
        let word = self.dictionary[xt];
        if let Some(func) = word.function() {
            return Ok(func);
        }
        let func = self.code.declare(word.name, word.span)?;
        let mut builder = Builder::new(word.name, word.span, None);
        let (literal, callee) = parts(word.behavior);
        if let Some(cell) = literal {
            let value = builder.constant(Const::Cell(cell));
            builder.call(Unnamed::Push.into(), &[value], None, Span::NONE);
        }
        if let Some(callee) = callee {
            builder.call(callee, &[], None, Span::NONE);
        }
        builder.terminate(Terminator::Return(None), Span::NONE);
        self.code.define(func, builder.finish());
        self.dictionary[xt].stub = func.into();
        Ok(func)
    }
}

/// Every word pushes a number, or makes a call, or does both.
fn parts(behavior: Behavior) -> (Option<i64>, Option<Callee>) {
    match behavior {
        Behavior::Primitive(import) => (None, Some(Callee::Import(import))),
        Behavior::Colon(func) => (None, Some(Callee::Func(func))),
        Behavior::Constant(cell) => (Some(cell), None),
        Behavior::Created { body, does } => (Some(body), does.map(Callee::Func)),
    }
}
