//! The outer interpreter.

use std::sync::Arc;

use super::input::Origin;
use super::memory::Variable;
use super::number::{self, Number};
use super::run::Task;
use super::{Forth, Throw, Xt, throw};
use crate::diagnostic::{self, Diagnostic};
use crate::ir::Stack;
use crate::source::{SourceFile, Span};

impl Forth {
    /// Interprets a file, which must end every definition that it starts.
    pub fn interpret(&mut self, file: &Arc<SourceFile>) -> Result<(), Throw> {
        self.enter_file(file)?;
        self.resume(0, Ok(()), None)?;
        self.expect_no_definition()
    }

    /// Interprets what was typed at the prompt. A definition may stay open.
    pub fn interpret_line(&mut self, line: String) -> Result<(), Throw> {
        let file = self.add_prompt_line(line)?;
        self.enter_lines(&file, 0)?;
        self.resume(0, Ok(()), None).map(drop)
    }

    pub(super) fn add_prompt_line(&mut self, line: String) -> Result<Arc<SourceFile>, Throw> {
        self.host.prompt_lines += 1;
        self.add_source(&format!("<input {}>", self.host.prompt_lines), line + "\n")
    }

    /// Returns to interpreting after an exception or `QUIT`, which keeps the data stack.
    pub fn recover(&mut self, keep_data: bool) {
        let data = if keep_data && self.definition.is_none() { self.cells().len() } else { 0 };
        self.set_depths([data, 0]);
        self.definition = None;
        self.control.abandon();
        self.set(Variable::State, 0);
    }

    /// The control-flow stack as text, while a definition is open.
    pub fn open_structures(&self) -> Option<String> {
        self.definition?;
        Some(self.control.describe(self.cells(), &self.code.module.names))
    }

    /// Interprets or compiles the next word of the input, or ends the input.
    #[inline(never)]
    pub(super) fn interpret_word(&mut self) -> Result<(), Throw> {
        let returns = self.machine.cells(Stack::Return).len();
        if self.inputs.last().is_some_and(|input| input.returns != returns) {
            return Err(Throw::new(throw::RETURNS_UNBALANCED));
        }
        self.poll_interrupt()?;
        let (address, length) = self.next_name();
        if length == 0 {
            if !self.next_line()? {
                self.tasks.pop();
                self.leave_input();
            }
            return Ok(());
        }
        self.span = self.span_of(address, length);
        let compiling = self.get(Variable::State) != 0;
        let name = self.machine.bytes(address, length)?;
        if let Some(key) = self.key(name) {
            if let Some(slot) = self.local(key).filter(|_| compiling) {
                return self.compile_local(slot);
            }
            if let Some(xt) = self.dictionary.find(key) {
                return self.interpret_found(xt, compiling, address, length);
            }
        }
        let cells = match number::parse(name, self.get(Variable::Base)) {
            Some(Number::Single(cell)) => [Some(cell), None],
            Some(Number::Double(double)) => [Some(double as i64), Some((double >> 64) as i64)],
            None => return Err(self.undefined(address, length)),
        };
        let use_cell = if compiling { Forth::compile_literal } else { Forth::push };
        cells.into_iter().flatten().try_for_each(|cell| use_cell(self, cell))
    }

    fn interpret_found(
        &mut self,
        xt: Xt,
        compiling: bool,
        address: i64,
        length: i64,
    ) -> Result<(), Throw> {
        let word = self.dictionary[xt];
        if compiling && !word.immediate {
            return self.compile(xt);
        }
        // Messages and the trace spell a word as its user did.
        let (written, names) = (self.machine.bytes(address, length)?, &mut self.code.module.names);
        self.word = match names[word.name].as_bytes() == written {
            true => word.name,
            false => names.intern(&String::from_utf8_lossy(written)),
        };
        if !compiling && word.compile_only {
            return Err(self.outside_definition());
        }
        self.tasks.push(Task::Start(xt));
        Ok(())
    }

    fn outside_definition(&self) -> Throw {
        let message = format!("`{}` is a compile-only word", self.name(self.word));
        let diagnostic = Diagnostic::error(self.span, message)
            .label("interpreted here")
            .help("use it inside a definition, between `:` and `;`");
        Throw::with(throw::COMPILE_ONLY, diagnostic)
    }

    #[cold]
    pub(super) fn undefined(&self, address: i64, length: i64) -> Throw {
        /// No word has a name this long, so more of it tells nothing.
        const SHOWN: i64 = 300;
        let bytes = self.machine.bytes(address, length.min(SHOWN)).unwrap_or_default();
        let name = String::from_utf8_lossy(bytes);
        let evaluated = self.inputs.last().is_some_and(|it| matches!(it.origin, Origin::Text));
        let span = if evaluated { Span::NONE } else { self.span_of(address, length) };
        let mut diagnostic = Diagnostic::error(span, format!("undefined word `{name}`"))
            .label(if evaluated { "in the text that this interprets" } else { "" });
        let key = self.key(bytes);
        let line = self.inputs.last().map_or(address, |input| input.address);
        let before = self.machine.bytes(line, address - line).unwrap_or_default();
        let follows_colon =
            before.split(u8::is_ascii_whitespace).rfind(|word| !word.is_empty()) == Some(b":");
        let is_float = name.contains(['e', 'E']) && format!("{name}0").parse::<f64>().is_ok();
        let own_name = self.definition.and_then(|it| it.named).map(|xt| self.dictionary[xt].name);
        if self.control.declared().any(|local| Some(local.name) == key) {
            diagnostic = diagnostic
                .help("this local is not visible here: not every path passes its definition");
        } else if own_name.is_some_and(|own| self.name(own).eq_ignore_ascii_case(&name)) {
            diagnostic = diagnostic.help("a word calls itself with `RECURSE`");
        } else if self.definition.is_some() && follows_colon {
            diagnostic = diagnostic.help("the definition before this one lacks its `;`");
        } else if name.starts_with("#!") {
            diagnostic = diagnostic.help("`#!` is a word, so put a space after it");
        } else if is_float {
            diagnostic = diagnostic.help("this Forth has no floating-point word set");
        } else if name.chars().any(char::is_whitespace) {
            diagnostic = diagnostic.help("it holds a no-break or full-width space: retype that");
        } else if !self.tasks.iter().any(|task| matches!(task, Task::Catch(_))) {
            diagnostic = match diagnostic::closest(&name, self.visible_names()) {
                Some(near) => diagnostic.help(format!("did you mean `{near}`?")),
                None => diagnostic.help("define a word before its use, with spaces around it"),
            };
        }
        Throw::with(throw::UNDEFINED, diagnostic)
    }
}
