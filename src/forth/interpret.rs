//! The outer interpreter.

use std::sync::Arc;

use super::dictionary::Xt;
use super::host::STDOUT;
use super::memory::Variable;
use super::number::{self, Number};
use super::origin::Origin;
use super::system::{Forth, Task};
use super::throw::{self, Throw};
use crate::control::Control;
use crate::diagnostic::{self, Diagnostic};
use crate::ir::{Callee, Const, Slot, Stack};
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

    /// Returns to interpreting after an exception or `QUIT`, which keeps the data stack.
    pub fn recover(&mut self, keep_data: bool) {
        let [data, _, floats] = self.depths();
        let keeps = keep_data && self.definition.is_none();
        self.set_depths(if keeps { [data, 0, floats] } else { [0; 3] });
        self.definition = None;
        self.suspended.clear();
        self.output = STDOUT;
        self.control.abandon();
        self.set(Variable::State, 0);
    }

    /// Interprets or compiles the next word of the input, or ends the input.
    #[inline(never)]
    pub(super) fn interpret_word(&mut self) -> Result<(), Throw> {
        self.console.poll_interrupt()?;
        let (address, length) = self.next_name();
        if length == 0 {
            if !self.next_line()? {
                if self.own_returns() != 0 {
                    return Err(Throw::new(throw::RETURNS_UNBALANCED));
                }
                self.tasks.pop();
                self.leave_input();
            }
            return Ok(());
        }
        self.span = self.span_of(address, length);
        let compiling = self.get(Variable::State) != 0;
        if compiling && let Some(slot) = self.local_at(address, length)? {
            return self.compile_local(slot);
        }
        if let Some(xt) = self.find_name(address, length, None)? {
            return self.interpret_found(xt, compiling, address, length);
        }
        let text = self.machine.bytes(address, length)?;
        let Some(number) = number::parse(text, self.get(Variable::Base)) else {
            return Err(self.undefined(address, length));
        };
        let use_number = if compiling { Forth::compile_number } else { Forth::push_number };
        self.set(Variable::Decimals, number.decimals());
        match number {
            Number::Single(cell) => use_number(self, Const::Cell(cell)),
            Number::Double { value, .. } => {
                use_number(self, Const::Cell(value as i64))?;
                use_number(self, Const::Cell((value >> 64) as i64))
            }
            Number::Float(float) => use_number(self, Const::Double(float)),
        }
    }

    /// The visible local that this text names.
    pub(super) fn local_at(&self, address: i64, length: i64) -> Result<Option<Slot>, Throw> {
        if self.control.visible().next().is_none() {
            return Ok(None);
        }
        Ok(self.key(self.machine.bytes(address, length)?).and_then(|key| self.local(key)))
    }

    fn interpret_found(
        &mut self,
        name: Xt,
        compiling: bool,
        address: i64,
        length: i64,
    ) -> Result<(), Throw> {
        let word = self.dictionary[name];
        let xt = match word.compiler() {
            _ if !compiling => word.xt,
            Some(compiler) => compiler,
            None => return self.compile(word.xt),
        };
        // Messages and the trace spell a word as its user did.
        let (written, names) = (self.machine.bytes(address, length)?, &mut self.code.module.names);
        self.word = match names[word.name].as_bytes() == written {
            true => word.name,
            false => names.intern(&String::from_utf8_lossy(written)),
        };
        if !compiling && word.compile_only {
            return self.interpret_compile_only(xt);
        }
        self.tasks.push(Task::Start(xt));
        Ok(())
    }

    /// As in gforth, the system's words for the return stack can be interpreted, on the cells
    /// that the input has put there itself.
    fn interpret_compile_only(&mut self, xt: Xt) -> Result<(), Throw> {
        let word = self.dictionary[xt];
        if word.is_system() && word.compiler().is_none() {
            let func = self.function_of(xt)?;
            if let [_, Some(returns), _] = self.code.effects_of(Callee::Func(func))
                && returns.takes as usize <= self.own_returns()
            {
                return self.activate(func);
            }
        }
        Err(self.outside_definition())
    }

    /// How many cells the current input has left on the return stack.
    fn own_returns(&self) -> usize {
        let outer = self.inputs.last().map_or(0, |input| input.returns);
        self.machine.cells(Stack::Return).len().saturating_sub(outer)
    }

    fn outside_definition(&self) -> Throw {
        let message = format!("`{}` is a compile-only word", self.name(self.word));
        let diagnostic = Diagnostic::error(self.span, message)
            .label("interpreted here")
            .help("use it inside a definition, between `:` and `;`");
        Throw::with(throw::COMPILE_ONLY, diagnostic)
    }

    #[cold]
    pub(super) fn undefined(&mut self, address: i64, length: i64) -> Throw {
        /// No word has a name this long, so more of it tells nothing.
        const SHOWN: i64 = 300;
        if let Err(throw) = self.expect_utf8(address, length) {
            return throw;
        }
        let is_caught = self.tasks.iter().any(|task| matches!(task, Task::Catch(_)));
        if !is_caught {
            // Only the suggestion of a near name is lost if this fails.
            _ = self.load_word_sets();
        }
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
        let is_float = number::parse(bytes, 10).is_some_and(|it| matches!(it, Number::Float(_)));
        let own_name = self.definition.map(|it| self.dictionary[it.xt].name);
        let declares = |control: &Control| key.is_some_and(|key| control.declares(key));
        if declares(&self.control) {
            diagnostic = diagnostic
                .help("this local is not visible here: not every path passes its definition");
        } else if self.suspended.iter().any(|outer| declares(&outer.control)) {
            diagnostic = diagnostic.help("a quotation cannot see the locals around it");
        } else if own_name.is_some_and(|own| self.name(own).eq_ignore_ascii_case(&name)) {
            diagnostic = diagnostic.help("a word calls itself with `RECURSE`");
        } else if self.definition.is_some() && follows_colon {
            diagnostic = diagnostic.help("the definition before this one lacks its `;`");
        } else if is_float {
            diagnostic = diagnostic.help("a float is read only while `BASE` is decimal");
        } else if name.chars().any(char::is_whitespace) {
            diagnostic = diagnostic.help("it holds a no-break or full-width space: retype that");
        } else if !is_caught {
            diagnostic = match diagnostic::closest(&name, self.visible_names()) {
                Some(near) => diagnostic.help(format!("did you mean `{near}`?")),
                None => diagnostic.help("define a word before its use, with spaces around it"),
            };
        }
        Throw::with(throw::UNDEFINED, diagnostic)
    }
}
