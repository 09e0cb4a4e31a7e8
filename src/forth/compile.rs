//! Definitions as written: one call for each word, and a push for each number.

use cranelift_entity::EntityRef;

use super::dictionary::{Behavior, Xt};
use super::lower::{Unnamed, Written};
use super::memory::Variable;
use super::structures::{self, ClientCode, ControlWord, Failure};
use super::system::{Definition, Forth, Suspended};
use super::throw::{self, Throw};
use crate::control::{Condition, Cursor, Depth, Kind, Local, Test};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    self, Builder, Callee, Const, Func, Op, Place, Slot, Stack, Terminator, Type, Value,
};
use crate::source::Span;

const MAX_LOCALS: usize = 1024;
const MAX_NESTED_QUOTATIONS: usize = 1000;

/// What a local holds. A double-cell number has a second slot, with no name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum LocalKind {
    Cell = 1,
    Double = 2,
    Float = 3,
}

impl Forth {
    /// Adds a hidden word, with a function that has no body yet.
    pub(super) fn add_colon_word(&mut self, name: &str) -> Result<(Xt, Func), Throw> {
        let xt = self.add_word(name, Behavior::UNSET)?;
        let word = &mut self.dictionary[xt];
        let func = self.code.declare(word.name, self.span, word.is_system)?;
        word.behavior = Behavior::Colon(func);
        Ok((xt, func))
    }

    /// `( -- defstart )`
    pub(super) fn open_definition(&mut self, definition: Definition) -> Result<(), Throw> {
        let ir::Function { name, span, .. } = self.code.module.functions[definition.func];
        self.builder.restart(name, span, None);
        self.definition = Some(definition);
        let cursor =
            Cursor { builder: &mut self.builder, span: self.span, word: self.word, label: None };
        let depth = if self.warnings.is_some() { Some(Depth::default()) } else { None };
        let defstart = self.control.start(&cursor, name, depth);
        if self.control.is_tracing() {
            self.started.push(definition.func);
        }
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
        self.code.define(definition.func, Written::new(self.builder.function()));
        if self.control.is_tracing() {
            self.finished.push((definition.func, self.builder.finish()));
        }
        // This word may call those that were made while it was open, so no marker may free them.
        for inner in definition.xt.index() + 1..self.dictionary.len() {
            self.dictionary[Xt::new(inner)].is_nested = true;
        }
        self.definition = None;
        self.control.abandon();
        self.set(Variable::State, 0);
        Ok(definition)
    }

    /// Sets the open definition aside, so that a quotation can be compiled.
    pub(super) fn suspend_definition(&mut self) -> Result<(), Throw> {
        if self.suspended.len() >= MAX_NESTED_QUOTATIONS {
            let message = format!("quotations nest more than {MAX_NESTED_QUOTATIONS} deep");
            return Err(Throw::error(throw::NESTING, message));
        }
        let suspended = Suspended {
            definition: self.definition.take(),
            builder: std::mem::replace(
                &mut self.builder,
                Builder::new(self.word, Span::NONE, None),
            ),
            control: self.control.suspend(),
            latest: self.dictionary.context.latest,
            state: self.get(Variable::State),
        };
        self.suspended.push(suspended);
        Ok(())
    }

    pub(super) fn resume_definition(&mut self) {
        let Some(outer) = self.suspended.pop() else { return };
        (self.definition, self.builder) = (outer.definition, outer.builder);
        self.dictionary.context.latest = outer.latest;
        self.control.resume(outer.control);
        self.set(Variable::State, outer.state);
    }

    /// The open definition, which the running word needs.
    pub(super) fn definition(&self) -> Result<Definition, Throw> {
        self.definition.ok_or_else(|| {
            let message =
                format!("`{}` compiles Forth, but no definition is open", self.name(self.word));
            let help =
                "use it between `:` and `;`. A SysY statement can postpone only the control words";
            Throw::with(throw::COMPILE_ONLY, Diagnostic::error(self.span, message).help(help))
        })
    }

    /// Whether a definition is open. One that an exception cut short has left the stack.
    pub(super) fn is_defining(&self) -> bool {
        let on_stack = || self.cells().iter().rev().any(|&cell| self.control.entry(cell).is_some());
        self.control.is_open() && on_stack()
    }

    /// Makes way for a new definition.
    pub(super) fn expect_no_nesting(&mut self) -> Result<(), Throw> {
        if self.is_defining() {
            return Err(Throw::new(throw::NESTING));
        }
        self.definition = None;
        self.suspended.clear();
        Ok(())
    }

    /// The control-flow stack as text, while a definition is open.
    pub fn open_structures(&self) -> Option<String> {
        self.definition?;
        Some(self.control.describe(self.cells(), &self.code.module.names))
    }

    /// At the end of a file, fails if a definition is still open.
    pub(super) fn expect_no_definition(&self) -> Result<(), Throw> {
        let Some(definition) = self.definition else { return Ok(()) };
        if !self.is_defining() {
            return Ok(());
        }
        let function = &self.code.module.functions[definition.func];
        let message = format!("the definition of `{}` never ends", self.name(function.name));
        let diagnostic = Diagnostic::error(function.span, message)
            .label("the file ends inside this definition")
            .note("control-flow stack", self.open_structures().unwrap_or_default())
            .help(format!("end it with `{}`, with a space before it", definition.ending()));
        Err(Throw::with(throw::END_OF_FILE, diagnostic))
    }

    /// `COMPILE,`
    pub(super) fn compile(&mut self, xt: Xt) -> Result<(), Throw> {
        let (literal, callee) = self.dictionary[xt].behavior.parts();
        if let Some(number) = literal {
            self.compile_number(number)?;
        }
        if let Some(callee) = callee {
            self.compile_call(callee)?;
        }
        Ok(())
    }

    /// Compiles a primitive, whatever has since taken its name.
    pub(super) fn compile_primitive(&mut self, name: &str) -> Result<(), Throw> {
        let found = self.code.module.imports.iter().find(|(_, import)| import.name == name);
        let (import, _) = found.expect("the kernel has this primitive");
        self.compile_call(Callee::Import(import))
    }

    pub(super) fn compile_call(&mut self, callee: Callee) -> Result<(), Throw> {
        self.make_room()?;
        self.builder.call(callee, &[], None, self.span);
        if self.control.depth.is_some() {
            let [data, returns, _] = self.code.effects_of(callee);
            self.control.follow(data.map(|it| it.gain()), returns.map_or(0, |it| it.gain()));
        }
        Ok(())
    }

    pub(super) fn compile_literal(&mut self, cell: i64) -> Result<(), Throw> {
        self.compile_number(Const::Cell(cell))
    }

    pub(super) fn compile_number(&mut self, number: Const) -> Result<(), Throw> {
        self.make_room()?;
        let value = self.builder.constant(number);
        self.compile_push(number.ty(), value);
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

    /// Defines a local that takes the top of its stack.
    pub(super) fn compile_new_local(&mut self, name: &str, kind: LocalKind) -> Result<(), Throw> {
        self.definition()?;
        if self.builder.function().slots.len() >= MAX_LOCALS {
            let message = format!("a definition may have at most {MAX_LOCALS} locals");
            return Err(Throw::error(throw::DICTIONARY_FULL, message));
        }
        let (written, key) = self.intern_name(name)?;
        let ty = if kind == LocalKind::Float { Type::Double } else { Type::Cell };
        let slot = self.builder.slot(ir::Variable::scalar(Some(written), ty, self.span));
        if kind == LocalKind::Double {
            self.builder.slot(ir::Variable::scalar(None, ty, self.span));
        }
        self.control.declare(Local { name: key, slot: Some(slot) });
        self.compile_to_local(slot)
    }

    pub(super) fn local_kind(&self, slot: Slot) -> LocalKind {
        let slots = &self.builder.function().slots;
        match slots.get(next_slot(slot)) {
            Some(next) if next.name.is_none() => LocalKind::Double,
            _ if slots[slot].ty == Type::Double => LocalKind::Float,
            _ => LocalKind::Cell,
        }
    }

    /// Compiles a push of the local's value.
    pub(super) fn compile_local(&mut self, slot: Slot) -> Result<(), Throw> {
        self.make_room()?;
        let ty = self.builder.function().slots[slot].ty;
        let value = self.builder.emit(Op::Load(ty, Place::Slot(slot)), self.span);
        self.compile_push(ty, value);
        if self.local_kind(slot) == LocalKind::Double {
            self.compile_local(next_slot(slot))?;
        }
        Ok(())
    }

    /// Compiles a pop into the local. The second slot of a double is the cell on top.
    pub(super) fn compile_to_local(&mut self, slot: Slot) -> Result<(), Throw> {
        self.make_room()?;
        if self.local_kind(slot) == LocalKind::Double {
            self.compile_to_local(next_slot(slot))?;
        }
        let value = self.compile_pop(self.builder.function().slots[slot].ty);
        self.builder.emit(Op::Store(Place::Slot(slot), value), self.span);
        Ok(())
    }

    fn compile_pop(&mut self, ty: Type) -> Value {
        let pop = if ty == Type::Double { Unnamed::PopFloat } else { Unnamed::Pop };
        self.control.follow(Some(-i32::from(ty == Type::Cell)), 0);
        self.builder.call(pop.into(), &[], Some(ty), self.span)
    }

    fn compile_push(&mut self, ty: Type, value: Value) {
        let push = if ty == Type::Double { Unnamed::PushFloat } else { Unnamed::Push };
        self.control.follow(Some(i32::from(ty == Type::Cell)), 0);
        self.builder.call(push.into(), &[value], None, self.span);
    }

    /// Fails unless a definition is open, and one more word fits in the dictionary.
    fn make_room(&mut self) -> Result<(), Throw> {
        self.definition()?;
        self.code.spend(1)
    }

    /// The function that does what a word does. A word that has none is given one.
    pub(super) fn function_of(&mut self, xt: Xt) -> Result<Func, Throw> {
        let word = self.dictionary[xt];
        if let Some(func) = word.function() {
            return Ok(func);
        }
        // A primitive works on the return stack of the word that it stands in, as the system's
        // words do. What `DOES>` gave a word is called as any other.
        let is_system = matches!(word.behavior, Behavior::Primitive(_));
        let func = self.code.declare(word.name, word.span, is_system)?;
        let (literal, callee) = word.behavior.parts();
        self.code.define(func, Written::short(literal, callee));
        self.dictionary[xt].stub = func.into();
        Ok(func)
    }

    /// Runs the control word `name`, on the open definition or else on the client's function.
    pub(super) fn control_word(
        &mut self,
        word: ControlWord,
        name: &'static str,
        client: Option<&mut ClientCode>,
    ) -> Result<(), Throw> {
        // The client's function is the target only while it is open, and no Forth definition is.
        let is_for_client = self.definition.is_none() && self.control.is_open();
        let client = if is_for_client { client } else { None };
        // Forth's condition is the top of the stack at run time. A client has its own pending.
        let mut flag = None;
        if client.is_none() {
            self.make_room()?;
            if let ControlWord::If | ControlWord::Until(_) = word {
                flag = Some(Condition::new(Test::Value(self.compile_pop(Type::Cell))));
            }
        }
        let (builder, names, span, condition, label) = match client {
            Some(it) => (&mut *it.builder, Some(&mut *it.names), it.span, &mut *it.condition, None),
            None => (&mut self.builder, None, self.span, &mut flag, Some(self.word)),
        };
        let mut cursor = Cursor { builder, span, word: self.word, label };
        let label = |number| self.labels.find(number, &self.code.module.names, names);
        let outcome = structures::run(
            word,
            &mut self.control,
            &mut self.machine,
            &mut cursor,
            condition,
            label,
        );
        self.observe(name);
        outcome.map_err(|failure| match failure {
            Failure::Throw(throw) => throw,
            Failure::Mismatch(mismatch) => {
                let (word, names) = (self.name(self.word), &self.code.module.names);
                let diagnostic = self.control.explain(mismatch, self.cells(), word, span, names);
                Throw::with(throw::MISMATCH, diagnostic)
            }
        })
    }

    /// Hands the trace and the warnings what a primitive has just done.
    pub(super) fn observe(&mut self, primitive: &'static str) {
        if self.control.is_tracing() {
            self.control.observe(primitive, self.machine.cells(Stack::Data));
        }
        if let Some(warnings) = &mut self.warnings {
            warnings.extend(self.control.take_warnings());
        }
    }
}

fn next_slot(slot: Slot) -> Slot {
    Slot::from_u32(slot.as_u32() + 1)
}
