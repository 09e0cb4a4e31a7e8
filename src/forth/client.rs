//! Forth inside another compiler.

use std::sync::Arc;
use std::time::Duration;

use super::dictionary::{Wordlist, Xt};
use super::memory::Depths;
use super::primitives::Primitive;
use super::structures::{ClientCode, ControlWord};
use super::system::{Forth, Runner, Task};
use super::throw::{self, Throw};
use crate::control::{Condition, Cursor, Local, Statistics, Trace};
use crate::ir::{Builder, Stack};
use crate::source::{Interner, SourceFile, Span};

/// A compiler that owns a [`Forth`], and runs its words to compile control structures.
///
/// `IF`, `THEN` and the other control words emit into the client's function. The client's
/// own words, added with [`Forth::client_word`], come back to it through
/// [`serve`](Self::serve), which may [`execute`](Self::execute) more Forth. The client
/// keeps that recursion within its native stack.
pub trait Client: Sized {
    /// Lends Forth the parts of the client that the control words use.
    fn workbench(&mut self) -> Workbench<'_>;

    /// Runs the word that was added under this number.
    fn serve(&mut self, word: u32) -> Result<(), Throw>;

    /// Interprets a file of Forth, in which the client's words may run.
    fn include(&mut self, file: &Arc<SourceFile>) -> Result<(), Throw> {
        let forth = self.workbench().forth;
        let floor = forth.tasks.len();
        forth.enter_file(file)?;
        drive(self, floor)?;
        self.workbench().forth.expect_no_definition()
    }

    /// Runs a word, which must leave the stacks as it found them. They are put back if it
    /// does not, or throws.
    fn execute(&mut self, xt: Xt) -> Result<(), Throw> {
        let Workbench { forth, span, .. } = self.workbench();
        let (floor, depths, mark) = (forth.tasks.len(), forth.depths(), forth.control.mark());
        let outer = std::mem::replace(&mut forth.word, forth.dictionary[xt].name);
        forth.tasks.push(Task::Start(xt));
        let mut result = drive(self, floor);
        let forth = self.workbench().forth;
        if result.is_ok() && (forth.depths() != depths || !forth.control.gathers_as_at(mark)) {
            result = Err(forth.unbalanced(xt, depths, span));
        }
        if result.is_err() {
            forth.set_depths(depths);
            forth.control.rewind(mark);
        }
        forth.word = outer;
        result
    }

    /// Pushes the defstart of the function that the builder has just started.
    fn begin_function(&mut self, name: &str) -> Result<(), Throw> {
        let Workbench { forth, builder, span, .. } = self.workbench();
        if forth.control.is_tracing() {
            forth.word = forth.code.module.names.intern(name);
        }
        let cursor = Cursor { builder, span, word: forth.word, label: None };
        let defstart = forth.control.start(&cursor, forth.word, None);
        forth.set_depths([0; 3]);
        forth.push(defstart)?;
        forth.observe(":");
        Ok(())
    }

    /// Takes the defstart, and fails if an orig was left unresolved.
    fn end_function(&mut self) -> Result<Statistics, Throw> {
        let Workbench { forth, builder, names, span, condition } = self.workbench();
        let target = &mut ClientCode { builder, names, span, condition };
        let result = forth.control_word(ControlWord::Finish, ";", Some(target));
        let statistics = forth.control.statistics();
        forth.control.abandon();
        result.map(|()| statistics)
    }
}

/// What Forth may use of its client.
pub struct Workbench<'a> {
    /// The system that the client owns.
    pub forth: &'a mut Forth,
    /// The function being compiled.
    pub builder: &'a mut Builder,
    /// Takes the labels of blocks. It must be the same every time.
    pub names: &'a mut Interner,
    /// The place in the client's source.
    pub span: Span,
    /// The condition just compiled, which `IF` and `UNTIL` take.
    pub condition: &'a mut Option<Condition>,
}

/// Runs the tasks above `floor` to their end, serving the client's words.
fn drive(client: &mut impl Client, floor: usize) -> Result<(), Throw> {
    let mut served = Ok(());
    loop {
        let Workbench { forth, builder, names, span, condition } = client.workbench();
        let mut target = ClientCode { builder, names, span, condition };
        match forth.resume(floor, served, Some(&mut target), |_| true)? {
            Some(word) => served = client.serve(word),
            None => return Ok(()),
        }
    }
}

impl Forth {
    /// Defines a word that [`Client::serve`] runs.
    pub fn client_word(&mut self, name: &'static str, number: u32) -> Result<(), Throw> {
        self.add_primitive(&Primitive::new(name, Runner::Client(number)))
    }

    /// Makes a word list, and a constant that stands for it.
    pub fn wordlist(&mut self, name: &str) -> Result<Wordlist, Throw> {
        let list = self.dictionary.add_wordlist();
        self.constant(name, list.cell())?;
        Ok(list)
    }

    /// The words of a list, oldest first, with their names as they were written.
    pub fn words_in(&self, list: Wordlist) -> impl Iterator<Item = (&str, Xt)> {
        self.dictionary.words_in(list).map(|xt| (self.name(self.dictionary[xt].name), xt))
    }

    /// The time spent so far on making words threaded code, each when it first ran.
    pub(crate) fn loading_time(&self) -> Duration {
        self.loading_time
    }

    /// Whether the control-flow stack is being recorded.
    #[inline]
    pub fn is_tracing(&self) -> bool {
        self.control.is_tracing()
    }

    /// Shows one of the client's variables among the visible locals of the trace.
    #[inline]
    pub fn declare_local(&mut self, name: &str) {
        if self.control.is_tracing() {
            let name = self.code.module.names.intern(name);
            self.control.declare(Local { name, slot: None });
        }
    }

    /// Marks the code that follows as dead, as after a `return`.
    #[inline]
    pub fn unreachable(&mut self) {
        self.control.unreachable();
    }

    /// Records the control-flow stack of the definitions started from now on.
    pub fn start_trace(&mut self) {
        self.control.start_trace();
    }

    /// Stops recording, and returns the trace if there was one.
    pub fn take_trace(&mut self) -> Option<Trace> {
        self.control.take_trace(&self.code.module.names)
    }

    /// The error for a word that has changed the depths which it found.
    #[cold]
    fn unbalanced(&self, xt: Xt, [data, returns, floats]: Depths, span: Span) -> Throw {
        let word = &self.dictionary[xt];
        let name = self.name(word.name);
        let gain = self.cells().len() as i64 - data as i64;
        let label = match gain {
            0 if self.machine.cells(Stack::Return).len() != returns => {
                "it changes the depth of the return stack".to_owned()
            }
            0 if self.floats().len() != floats => {
                "it changes the depth of the floating-point stack".to_owned()
            }
            0 => "its `gather` and `land` do not pair up".to_owned(),
            1 => "it leaves 1 cell behind".to_owned(),
            -1 => "it takes 1 cell too many".to_owned(),
            2.. => format!("it leaves {gain} cells behind"),
            _ => format!("it takes {} cells too many", -gain),
        };
        let message = format!("the word `{name}` leaves the stack unbalanced");
        let stack = self.control.describe(self.cells(), &self.code.module.names);
        let diagnostic = crate::diagnostic::Diagnostic::error(span, message)
            .label(label)
            .related(word.span, "defined here")
            .note("control-flow stack", stack)
            .help("a statement must resolve every orig and use up every dest that it pushes");
        Throw::with(throw::MISMATCH, diagnostic)
    }
}
