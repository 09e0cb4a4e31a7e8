//! The loop that runs words, serves primitives and unwinds exceptions.
//!
//! `CATCH`, `EVALUATE` and `INCLUDED` push a task and return, so no Forth program makes
//! Rust recurse.

use super::dictionary::Behavior;
use super::primitives::{Action, Target};
use super::{Forth, Throw, Xt, throw};
use crate::ir::{Func, Import, Stack};
use crate::threaded::Event;

#[derive(Debug, Clone, Copy)]
pub(super) enum Task {
    /// A word that is about to run.
    Start(Xt),
    /// An activation of the machine.
    Run,
    /// The outer interpreter, on one of the inputs.
    Interpret,
    /// A `CATCH`, with the depths to return to.
    Catch([usize; 2]),
}

/// Each open `CATCH` takes two tasks.
const MOST_TASKS: usize = 200_000;

/// How many running words are looked at for an uncaught exception.
const MOST_FRAMES: usize = 1000;

impl Forth {
    /// Runs the tasks above `floor` until none is left, or one needs a client's word.
    /// `served` is the outcome of the last such word.
    #[inline(always)]
    pub(super) fn resume(
        &mut self,
        floor: usize,
        served: Result<(), Throw>,
        mut client: Option<&mut Target>,
    ) -> Result<Option<u32>, Throw> {
        let mut outcome = served;
        loop {
            if let Err(throw) = outcome {
                self.unwind(floor, throw, client.as_deref())?;
            }
            if self.tasks.len() <= floor {
                return Ok(None);
            }
            outcome = match self.advance() {
                Ok(Some(import)) => match self.code.actions[import] {
                    Action::Client(word) => return Ok(Some(word)),
                    Action::Host(serve, _) => serve(self),
                    Action::Control(word) => {
                        let name = self.code.module.imports[import].name;
                        self.control_word(word, name, client.as_deref_mut())
                    }
                    Action::Inline(_) | Action::Operand => unreachable!("lowering removes these"),
                },
                other => other.map(drop),
            };
        }
    }

    /// Continues the innermost task, up to the next primitive that it needs served.
    #[inline(always)]
    fn advance(&mut self) -> Result<Option<Import>, Throw> {
        match self.tasks.last() {
            Some(Task::Run) | None => match self.machine.run() {
                Event::Host(import) => return Ok(Some(import)),
                Event::Returned(_) => drop(self.tasks.pop()),
                Event::Fault(fault) => return Err(fault.into()),
                Event::Unbound(token) => self.bind(token)?,
            },
            Some(&task) => return self.advance_outside_machine(task),
        }
        Ok(None)
    }

    #[inline(never)]
    fn advance_outside_machine(&mut self, task: Task) -> Result<Option<Import>, Throw> {
        match task {
            Task::Start(xt) => {
                self.tasks.pop();
                return self.start(xt);
            }
            Task::Catch(_) => {
                self.tasks.pop();
                self.push(0)?;
            }
            Task::Interpret | Task::Run => self.interpret_word()?,
        }
        Ok(None)
    }

    #[inline(never)]
    fn bind(&mut self, token: i64) -> Result<(), Throw> {
        let xt = self.dictionary.xt(token.wrapping_add(Xt::BIAS))?;
        let func = self.function_of(xt)?;
        self.load_function(func)?;
        self.machine.bind(xt.token(), Some(func));
        Ok(())
    }

    fn start(&mut self, xt: Xt) -> Result<Option<Import>, Throw> {
        match self.dictionary[xt].behavior {
            Behavior::Constant(cell) => self.push(cell)?,
            Behavior::Created { body, does } => {
                self.push(body)?;
                does.map_or(Ok(()), |func| self.activate(func))?;
            }
            Behavior::Primitive(import)
                if !matches!(self.code.actions[import], Action::Inline(_)) =>
            {
                return Ok(Some(import));
            }
            _ => {
                let func = self.function_of(xt)?;
                self.activate(func)?;
            }
        }
        Ok(None)
    }

    fn activate(&mut self, func: Func) -> Result<(), Throw> {
        self.load_function(func)?;
        self.machine.start(func)?;
        self.tasks.push(Task::Run);
        Ok(())
    }

    fn load_function(&mut self, func: Func) -> Result<(), Throw> {
        if !self.machine.is_loaded(func) {
            self.code.lower(func);
            self.machine.load(&self.code.module, func)?;
        }
        Ok(())
    }

    /// `CATCH ( i*x xt -- j*x 0 | i*x n )`
    pub(super) fn catch(&mut self) -> Result<(), Throw> {
        let cell = self.pop()?;
        if self.tasks.len() >= MOST_TASKS {
            return Err(Throw::fault(throw::RETURNS_FULL, "`CATCH` is nested too deeply"));
        }
        self.tasks.push(Task::Catch(self.depths()));
        self.tasks.push(Task::Start(self.dictionary.xt(cell)?));
        Ok(())
    }

    /// Throws the code on the stack, with its message if it is the one just caught.
    pub(super) fn raise(&mut self) -> Result<(), Throw> {
        let code = self.pop()?;
        let again = self.caught.take().filter(|caught| caught.code() == Some(code));
        Err(again.unwrap_or_else(|| Throw::new(code)))
    }

    /// Drops tasks down to the innermost `CATCH` above `floor`, or else all, and then fails.
    #[cold]
    fn unwind(
        &mut self,
        floor: usize,
        mut throw: Throw,
        client: Option<&Target>,
    ) -> Result<(), Throw> {
        let handler = self.tasks.iter().enumerate().skip(floor).rev().find_map(|(at, task)| {
            if let Task::Catch(depths) = *task { Some((at, depths, throw.code()?)) } else { None }
        });
        if let Some((at, depths, code)) = handler {
            self.drop_tasks(at);
            self.set_depths(depths);
            self.caught = Some(throw);
            let pushed = self.push(code);
            return pushed.or_else(|full| self.unwind(floor, full, client));
        }
        if throw.needs_place() {
            let mut frames = self.machine.backtrace(&self.code.module, MOST_FRAMES);
            let (called_from, source) = match (self.innermost_file_task(), client) {
                (None, Some(client)) => (floor, client.span),
                (task, _) => (task.map_or(floor, |task| floor.max(task + 1)), self.span),
            };
            self.drop_tasks(called_from);
            if frames.len() < MOST_FRAMES {
                let outer = self.machine.backtrace(&self.code.module, MOST_FRAMES);
                frames.truncate(frames.len().saturating_sub(outer.len()));
            }
            self.locate(&mut throw, &frames, source, self.inputs.is_empty());
        }
        self.drop_tasks(floor);
        Err(throw)
    }

    fn drop_tasks(&mut self, kept: usize) {
        while self.tasks.len() > kept {
            match self.tasks.pop() {
                Some(Task::Run) => self.machine.abandon(),
                Some(Task::Interpret) => self.leave_input(),
                _ => {}
            }
        }
    }

    /// The depths of the data stack and the return stack.
    #[inline]
    pub(super) fn depths(&self) -> [usize; 2] {
        [Stack::Data, Stack::Return].map(|stack| self.machine.cells(stack).len())
    }

    pub(super) fn set_depths(&mut self, depths: [usize; 2]) {
        for (stack, depth) in [Stack::Data, Stack::Return].into_iter().zip(depths) {
            let restored = self.machine.set_depth(stack, depth);
            debug_assert!(restored.is_ok(), "the stack has been this deep before");
        }
    }
}
