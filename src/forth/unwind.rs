//! Where an exception goes: `CATCH`, `TRY`, or out of the system.
//!
//! A word with `TRY` runs *isolated*: as a task, on a return stack of its own. An exception
//! drops its frame like any other, and then starts it again at the `TRY`.

use super::dictionary::Behavior;
use super::host::Isolation;
use super::structures::ClientCode;
use super::system::{Forth, Task};
use super::throw::{self, Throw};
use crate::ir::{Func, Stack};

/// Each open `CATCH` takes two tasks.
pub(super) const MAX_TASKS: usize = 200_000;

/// How many running words are looked at for an uncaught exception.
const MAX_FRAMES: usize = 1000;

/// The code of the first `EXCEPTION`, as in gforth. The others count down from it.
pub(super) const FIRST_EXCEPTION: i64 = -2051;

impl Forth {
    /// `CATCH ( i*x xt -- j*x 0 | i*x n )`
    pub(super) fn catch(&mut self) -> Result<(), Throw> {
        let cell = self.pop()?;
        self.expect_room_for_task()?;
        self.tasks.push(Task::Catch(self.depths()));
        let xt = self.dictionary.xt(cell)?;
        // The usual case is started here, which saves a turn of the loop.
        if let Behavior::Colon(func) = self.dictionary[xt].behavior {
            let entry = self.code.entry(func);
            return self.activate(entry);
        }
        self.tasks.push(Task::Start(xt));
        Ok(())
    }

    fn expect_room_for_task(&self) -> Result<(), Throw> {
        if self.tasks.len() >= MAX_TASKS {
            return Err(Throw::fault(throw::RETURNS_FULL, "`CATCH` or `TRY` is nested too deeply"));
        }
        Ok(())
    }

    /// Throws the code on the stack, with its message if it is the one just caught.
    pub(super) fn raise(&mut self) -> Result<(), Throw> {
        let code = self.pop()?;
        if let Some(caught) = self.host.caught.take()
            && caught.code() == Some(code)
        {
            return Err(caught);
        }
        Err(match self.exceptions.get(FIRST_EXCEPTION.wrapping_sub(code) as usize) {
            Some(message) => Throw::fault(code, message),
            None => Throw::new(code),
        })
    }

    /// `( i*x func -- j*x )` starts a function on an empty return stack.
    pub(super) fn isolate(&mut self) -> Result<(), Throw> {
        let func = Func::from_u32(self.pop()? as u32);
        self.expect_room_for_task()?;
        let outer_returns = self.machine.cells(Stack::Return).to_vec();
        self.machine.set_depth(Stack::Return, 0)?;
        let (handlers, locals) = Default::default();
        self.host.isolations.push(Isolation {
            func,
            outer_returns,
            handlers,
            resume_point: 0,
            locals,
        });
        self.tasks.push(Task::Isolated);
        self.activate(func)
    }

    /// The isolated function has returned, and must have left its return stack empty.
    pub(super) fn end_isolation(&mut self) -> Result<(), Throw> {
        let is_balanced = self.machine.cells(Stack::Return).is_empty();
        self.drop_tasks(self.tasks.len() - 1);
        if is_balanced { Ok(()) } else { Err(Throw::new(throw::RETURNS_UNBALANCED)) }
    }

    /// Drops tasks down to the innermost handler above `floor`, or else all, and then fails.
    #[inline(never)]
    pub(super) fn unwind(
        &mut self,
        floor: usize,
        mut throw: Throw,
        client: Option<&ClientCode>,
    ) -> Result<(), Throw> {
        while let Some((code, at)) = throw.code().zip(self.innermost_handler(floor)) {
            self.host.caught = Some(throw);
            match self.hand_over(code, at) {
                Ok(()) => return Ok(()),
                Err(next) => throw = next,
            }
        }
        if throw.needs_place() {
            let mut frames = self.machine.backtrace(&self.code.module, MAX_FRAMES);
            // The report shows only the words that were called from the innermost file.
            let (called_from, source) = match self.innermost_file() {
                Some((input, _)) => (floor.max(input.task + 1), self.span),
                None => (floor, client.map_or(self.span, |client| client.span)),
            };
            self.drop_tasks(called_from);
            // The frames that are left now are the others, unless the list was cut before them.
            if frames.len() < MAX_FRAMES {
                let outer = self.machine.backtrace(&self.code.module, MAX_FRAMES);
                frames.truncate(frames.len().saturating_sub(outer.len()));
            }
            throw.locate(|code, report| self.locate(code, report, &frames, source));
        }
        self.drop_tasks(floor);
        Err(throw)
    }

    /// The place among the tasks of a `CATCH`, or of a word with an open `TRY`.
    fn innermost_handler(&self, floor: usize) -> Option<usize> {
        let mut isolations = self.host.isolations.iter().rev();
        (floor..self.tasks.len()).rev().find(|&at| match self.tasks[at] {
            Task::Catch(_) => true,
            Task::Isolated => isolations.next().is_some_and(|it| !it.handlers.is_empty()),
            _ => false,
        })
    }

    /// Goes on at a handler. If that fails, the handler is gone.
    fn hand_over(&mut self, code: i64, at: usize) -> Result<(), Throw> {
        if let Task::Catch(depths) = self.tasks[at] {
            self.drop_tasks(at);
            self.set_depths(depths);
            return self.push(code);
        }
        self.drop_tasks(at + 1);
        let isolation = self.host.isolation()?;
        let (point, depths) = isolation.handlers.pop().expect("it has an open `TRY`");
        isolation.resume_point = point;
        let func = isolation.func;
        self.set_depths(depths);
        self.push_array([code, 0])?;
        self.activate(func)?;
        // As in gforth, the handler is itself covered, up to the `ENDTRY`.
        self.host.isolation()?.handlers.push((point, depths));
        Ok(())
    }

    /// Ends all but the `kept` outermost tasks, and undoes what each had set up.
    fn drop_tasks(&mut self, kept: usize) {
        while self.tasks.len() > kept {
            match self.tasks.pop() {
                Some(Task::Run) => self.machine.abandon(),
                Some(Task::Interpret | Task::Parse) => self.leave_input(),
                Some(Task::Isolated) => {
                    let outer =
                        self.host.isolations.pop().expect("each has its task").outer_returns;
                    let [data, _, floats] = self.depths();
                    self.set_depths([data, outer.len(), floats]);
                    self.machine.cells_mut(Stack::Return).copy_from_slice(&outer);
                }
                _ => {}
            }
        }
    }
}
