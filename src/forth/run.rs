//! The loop that runs words and serves primitives.
//!
//! `CATCH`, `EVALUATE` and `INCLUDED` push a task and return, so no Forth program makes
//! Rust recurse. Only the loading of a word set does, once for each.

use web_time::Instant;

use super::dictionary::{Behavior, Xt};
use super::memory::Variable;
use super::structures::ClientCode;
use super::system::{Forth, Runner, Task};
use super::throw::{Ending, Throw};
use crate::ir::{Callee, Func, Import};
use crate::threaded::Event;

impl Forth {
    /// Ends the program: saves its updated blocks, and writes its pending output.
    pub fn finish(&mut self) -> Result<(), Throw> {
        let mut saved = Ok(());
        if let Some(xt) = self.at_exit {
            self.recover(false);
            self.tasks.push(Task::Start(xt));
            saved = self.run_task();
        }
        let flushed = self.flush();
        saved.and(flushed)
    }

    /// Runs the task that has just been pushed to its end, with no client.
    pub(super) fn run_task(&mut self) -> Result<(), Throw> {
        self.resume(self.tasks.len() - 1, Ok(()), None, |_| true).map(drop)
    }

    /// Runs the tasks above `floor` until none is left, or one needs a client's word, whose
    /// number is returned. `served` is the outcome of the last such word.
    ///
    /// `observe` sees each pause of a machine that is stepping. If it says no, the program quits.
    #[inline(always)]
    pub(super) fn resume(
        &mut self,
        floor: usize,
        served: Result<(), Throw>,
        mut client: Option<&mut ClientCode>,
        mut observe: impl FnMut(&Forth) -> bool,
    ) -> Result<Option<u32>, Throw> {
        let mut outcome = served;
        loop {
            if self.host.has_discarded {
                self.first_discarded.get_or_insert(self.span);
            }
            if let Err(throw) = outcome {
                self.unwind(floor, throw, client.as_deref())?;
            }
            if self.tasks.len() <= floor {
                return Ok(None);
            }
            outcome = match self.advance(&mut observe) {
                Ok(Some(import)) => match self.runners[import] {
                    Runner::Client(word) => return Ok(Some(word)),
                    Runner::Host(serve) => serve(self),
                    Runner::Direct(serve) => serve(&mut self.host, &mut self.machine),
                    Runner::Vector(vector) => self.perform(vector),
                    Runner::Control(word) => {
                        let name = self.code.module.imports[import].name;
                        self.control_word(word, name, client.as_deref_mut())
                    }
                    Runner::Lowered | Runner::Routine(_) => unreachable!("the machine runs these"),
                },
                other => other.map(drop),
            };
        }
    }

    /// Continues the innermost task, up to the next primitive that it needs served.
    #[inline(always)]
    fn advance(
        &mut self,
        mut observe: impl FnMut(&Forth) -> bool,
    ) -> Result<Option<Import>, Throw> {
        match self.tasks.last() {
            Some(Task::Run) | None => match self.step()? {
                Some(Event::Host(import)) => return Ok(Some(import)),
                Some(Event::Returned(_)) => drop(self.tasks.pop()),
                Some(Event::Fault(fault)) => return Err(fault.into()),
                Some(Event::Unbound(token)) => self.bind(token)?,
                None if observe(self) => {}
                None => return Err(Throw::leaving(Ending::Quit)),
            },
            Some(Task::Catch(_)) => {
                self.tasks.pop();
                self.push(0)?;
            }
            Some(&Task::Start(xt)) => {
                self.tasks.pop();
                return self.start(xt);
            }
            Some(Task::Parse) => {
                self.tasks.pop();
                self.leave_input();
            }
            Some(Task::Isolated) => self.end_isolation()?,
            Some(Task::Interpret) => self.interpret_word()?,
        }
        Ok(None)
    }

    /// Runs the machine until it is suspended. The direct primitives that machine code calls are
    /// served on the spot, which spares two switches of stacks.
    #[inline(always)]
    fn step(&mut self) -> Result<Option<Event>, Throw> {
        let mut failure = None;
        let event = self.machine.step(&self.code.module, &mut |mut import, _, memory| {
            if let Runner::Vector(vector) = self.runners[import] {
                let xt = self.dictionary.xt(memory.get(vector)).ok()?;
                let Behavior::Primitive(target) = self.dictionary[xt].behavior else { return None };
                import = target;
            }
            let Runner::Direct(serve) = self.runners[import] else { return None };
            // A failure suspends the machine at the call, where a backtrace will find it.
            failure = serve(&mut self.host, memory).err();
            if failure.is_none() { Some(0) } else { None }
        });
        failure.map_or(Ok(event), Err)
    }

    /// Starts the word whose token is in a variable.
    fn perform(&mut self, vector: Variable) -> Result<(), Throw> {
        self.host.console.poll_interrupt()?;
        self.tasks.push(Task::Start(self.dictionary.xt(self.get(vector))?));
        Ok(())
    }

    /// Tells the machine what `EXECUTE` runs for a token that it meets for the first time.
    #[inline(never)]
    fn bind(&mut self, token: i64) -> Result<(), Throw> {
        let xt = self.dictionary.xt(token.wrapping_add(Xt::BIAS))?;
        let func = self.function_of(xt)?;
        let entry = self.load_entry(func)?;
        self.machine.bind(xt.token(), Some(entry));
        Ok(())
    }

    /// Starts a word. A primitive that the machine cannot run is returned, to be served.
    #[inline(never)]
    fn start(&mut self, xt: Xt) -> Result<Option<Import>, Throw> {
        let (number, callee) = self.dictionary[xt].behavior.parts();
        if let Some(number) = number {
            self.push_number(number)?;
        }
        let func = match callee {
            None => return Ok(None),
            Some(Callee::Func(func)) => func,
            Some(Callee::Import(import)) => match self.runners[import] {
                Runner::Lowered | Runner::Routine(_) => self.function_of(xt)?,
                _ => return Ok(Some(import)),
            },
        };
        let entry = self.load_entry(func)?;
        self.activate(entry)?;
        Ok(None)
    }

    /// Makes a call of the function the innermost task.
    #[inline]
    pub(super) fn activate(&mut self, func: Func) -> Result<(), Throw> {
        self.load_function(func)?;
        self.machine.start(func)?;
        self.tasks.push(Task::Run);
        Ok(())
    }

    /// Loads what runs for a word. That takes long only the first time, which is measured.
    #[inline]
    fn load_entry(&mut self, func: Func) -> Result<Func, Throw> {
        let started = if self.machine.is_loaded(func) { None } else { Some(Instant::now()) };
        let entry = self.code.entry(func);
        self.load_function(entry)?;
        if let Some(started) = started {
            self.loading_time += started.elapsed();
        }
        Ok(entry)
    }

    #[inline]
    fn load_function(&mut self, func: Func) -> Result<(), Throw> {
        if !self.machine.is_loaded(func) {
            self.code.load(&mut self.machine, func)?;
        }
        Ok(())
    }
}
