//! The outer interpreter.

use std::sync::Arc;

use super::dictionary::Xt;
use super::host::STDOUT;
use super::memory::{ArenaStr, Variable};
use super::number::{self, Number};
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
        self.run_task()?;
        self.expect_no_definition()
    }

    /// Interprets what was typed at the prompt. A definition may stay open.
    pub fn interpret_line(&mut self, line: String) -> Result<(), Throw> {
        let file = self.add_prompt_line(line)?;
        self.enter_lines(&file, 0)?;
        self.run_task()
    }

    /// Returns to interpreting after an exception or `QUIT`, which keeps the data stack.
    pub fn recover(&mut self, keep_data: bool) {
        let [data, _, floats] = self.depths();
        let keeps = keep_data && self.definition.is_none();
        self.set_depths(if keeps { [data, 0, floats] } else { [0; 3] });
        self.definition = None;
        self.suspended.clear();
        self.host.output = STDOUT;
        self.control.abandon();
        self.set(Variable::State, 0);
    }

    /// Interprets or compiles the next word of the input, or ends the input.
    #[inline(never)]
    pub(super) fn interpret_word(&mut self) -> Result<(), Throw> {
        self.host.console.poll_interrupt()?;
        let name = self.next_name();
        if name.length == 0 {
            if !self.next_line()? {
                if self.own_returns() != 0 {
                    return Err(Throw::new(throw::RETURNS_UNBALANCED));
                }
                self.tasks.pop();
                self.leave_input();
            }
            return Ok(());
        }
        self.span = self.span_of(name);
        let compiling = self.get(Variable::State) != 0;
        if compiling && let Some(slot) = self.find_local(name)? {
            return self.compile_local(slot);
        }
        if let Some(xt) = self.find_name(name, None)? {
            return self.interpret_found(xt, name, compiling);
        }
        let Some(number) = number::parse(name.bytes(&self.machine)?, self.get(Variable::Base))
        else {
            return Err(self.undefined(name));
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
    pub(super) fn find_local(&self, name: ArenaStr) -> Result<Option<Slot>, Throw> {
        // Most definitions have no locals, and then the name need not be hashed.
        if self.control.visible().next().is_none() {
            return Ok(None);
        }
        let key = self.key(name.bytes(&self.machine)?);
        Ok(self.control.visible().find(|local| Some(local.name) == key).and_then(|it| it.slot))
    }

    /// Runs or compiles a word, which was found under the name `written`.
    fn interpret_found(
        &mut self,
        name: Xt,
        written: ArenaStr,
        compiling: bool,
    ) -> Result<(), Throw> {
        let word = self.dictionary[name];
        let xt = match word.compiler() {
            _ if !compiling => word.xt,
            Some(compiler) => compiler,
            None => return self.compile(word.xt),
        };
        // Messages and the trace spell a word as its user did.
        let (written, names) = (written.bytes(&self.machine)?, &mut self.code.module.names);
        self.word = word.name;
        if names[word.name].as_bytes() != written {
            self.word = names.intern(&String::from_utf8_lossy(written));
        }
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
        if word.is_system && word.compiler().is_none() {
            let func = self.function_of(xt)?;
            if let [_, Some(returns), _] = self.code.effects_of(Callee::Func(func))
                && returns.takes as usize <= self.own_returns()
            {
                return self.activate(func);
            }
        }
        let message = format!("`{}` is a compile-only word", self.name(self.word));
        let diagnostic = Diagnostic::error(self.span, message)
            .label("interpreted here")
            .help("use it inside a definition, between `:` and `;`");
        Err(Throw::with(throw::COMPILE_ONLY, diagnostic))
    }

    /// How many cells the current input has left on the return stack.
    fn own_returns(&self) -> usize {
        let outer = self.host.inputs.last().map_or(0, |input| input.returns);
        self.machine.cells(Stack::Return).len().saturating_sub(outer)
    }

    /// The error for a name that is no word and no number.
    #[cold]
    pub(super) fn undefined(&mut self, name: ArenaStr) -> Throw {
        /// No word has a name this long, so more of it tells nothing.
        const SHOWN: i64 = 300;
        if let Err(throw) = self.expect_utf8(name) {
            return throw;
        }
        // Looking for a near name is slow, and a program may catch this error in a loop.
        let suggests = !self.tasks.iter().any(|task| matches!(task, Task::Catch(_)));
        if suggests {
            // Only the suggestion is lost if this fails.
            _ = self.load_word_sets();
        }
        let shown = ArenaStr { length: name.length.min(SHOWN), ..name };
        let text = self.text(shown).unwrap_or_default();
        let evaluated = self.host.inputs.last().is_some_and(|input| input.lines.is_none());
        let span = if evaluated { Span::NONE } else { self.span_of(name) };
        let mut diagnostic = Diagnostic::error(span, format!("undefined word `{text}`"))
            .label(if evaluated { "in the text that this interprets" } else { "" });
        if let Some(help) = self.usual_mistake(&text, name.address) {
            diagnostic = diagnostic.help(help);
        } else if suggests {
            diagnostic = match diagnostic::closest(&text, self.visible_names()) {
                Some(near) => diagnostic.help(format!("did you mean `{near}`?")),
                None => diagnostic.help("define a word before its use, with spaces around it"),
            };
        }
        Throw::with(throw::UNDEFINED, diagnostic)
    }

    /// Why a name at this address in the line is undefined, unless it is just misspelt.
    fn usual_mistake(&self, name: &str, address: i64) -> Option<&'static str> {
        let key = self.key(name.as_bytes());
        let declares = |control: &Control| key.is_some_and(|key| control.declares(key));
        let own_name = self.definition.map(|it| self.name(self.dictionary[it.xt].name));
        let line = self.source().address;
        let before = self.machine.bytes(line, address - line).unwrap_or_default();
        let previous = before.split(u8::is_ascii_whitespace).rfind(|word| !word.is_empty());
        if declares(&self.control) {
            Some("this local is not visible here: not every path passes its definition")
        } else if self.suspended.iter().any(|outer| declares(&outer.control)) {
            Some("a quotation cannot see the locals around it")
        } else if own_name.is_some_and(|own| own.eq_ignore_ascii_case(name)) {
            Some("a word calls itself with `RECURSE`")
        } else if self.definition.is_some() && previous == Some(b":") {
            Some("the definition before this one lacks its `;`")
        } else if let Some(Number::Float(_)) = number::parse(name.as_bytes(), 10) {
            Some("a float is read only while `BASE` is decimal")
        } else if name.chars().any(char::is_whitespace) {
            Some("it holds a no-break or full-width space: retype that")
        } else {
            None
        }
    }
}
