//! Starting a Forth, and loading its word sets.

use super::dictionary::{Context, Wordlist};
use super::memory::{self, Variable};
use super::options::Options;
use super::primitives::{self, Primitive};
use super::system::Forth;
use super::throw::Throw;
use super::word_sets::{CORE, WordSet};
use crate::control::Lot;
use crate::source::Sources;

/// Room for these is made at once, since a growing table leaves a trail of touched pages.
const USUAL_DEFINITIONS: usize = 512;

impl Forth {
    /// The compiling words and `control.fs`, which start in microseconds.
    pub fn kernel(sources: Sources) -> Result<Forth, Throw> {
        // The kernel's words do little but call the host, so no optimiser would help them.
        let options = Options { optimize: false, ..Options::default() };
        let mut forth = Forth::new(sources, options, memory::SMALL)?;
        forth.start_up(&[], &CORE[..1])?;
        Ok(forth)
    }

    /// Forth-2012, with many of gforth's words.
    pub fn standard(sources: Sources, options: Options) -> Result<Forth, Throw> {
        let optimize = options.optimize;
        let mut forth = Forth::new(sources, options, memory::LARGE)?;
        forth.code.module.functions.reserve(USUAL_DEFINITIONS);
        forth.start_up(primitives::STANDARD, CORE)?;
        forth.word_sets.offer_others();
        // What has run so far was lowered plainly, since it ran once or twice.
        forth.code.optimizes = optimize;
        Ok(forth)
    }

    /// Every system has the kernel's primitives, and those of `tables` after them.
    fn start_up(&mut self, tables: &[&[Primitive]], core: &[WordSet]) -> Result<(), Throw> {
        self.add_unnamed_primitives();
        for primitive in primitives::KERNEL.iter().chain(tables).copied().flatten() {
            self.add_primitive(primitive)?;
        }
        self.add_variables()?;
        self.set(Variable::Base, 10);
        self.set(Variable::Here, self.layout.system.start);
        for &set in core {
            self.interpret_word_set(set)?;
        }
        self.layout.system.start = self.get(Variable::Here);
        self.set(Variable::Here, self.layout.data.start);
        self.dictionary.context = Context::new(false);
        Ok(())
    }

    fn add_variables(&mut self) -> Result<(), Throw> {
        for (name, variable) in [
            ("state", Variable::State),
            ("base", Variable::Base),
            (">in", Variable::Position),
            ("blk", Variable::Block),
            ("dp", Variable::Here),
            ("dpl", Variable::Decimals),
        ] {
            self.constant(name, variable.address())?;
        }
        self.constant("data-end", self.layout.data.end)?;
        self.constant("heap-end", self.layout.heap.end)?;
        self.constant("stack-cells", memory::STACK_CELLS as i64)?;
        self.constant("forth-wordlist", Wordlist::FORTH.cell())?;
        self.constant("breaks", Lot::Breaks as i64)?;
        self.constant("continues", Lot::Continues as i64)
    }

    fn interpret_word_set(&mut self, set: WordSet) -> Result<(), Throw> {
        let file = self.add_source(set.name, set.text.to_owned())?;
        self.word_sets.add_span(file.span());
        self.enter_file(&file)?;
        self.run_task()
    }

    /// Loads every word set now, and not when one of its words is first looked up.
    pub fn load_word_sets(&mut self) -> Result<(), Throw> {
        while let Some(number) = self.word_sets.first_waiting() {
            self.load_word_set(number)?;
        }
        Ok(())
    }

    /// The program may be in the middle of anything, and must not notice. So the word set gets
    /// its own compiler, search order, base and data space.
    pub(super) fn load_word_set(&mut self, number: usize) -> Result<(), Throw> {
        // Forgotten words can be freed only while they are the newest.
        self.free_forgotten();
        self.suspend_definition()?;
        let suspended = std::mem::take(&mut self.suspended);
        let control = std::mem::take(&mut self.control);
        let context = std::mem::replace(&mut self.dictionary.context, Context::new(true));
        let (warnings, caught) = (self.warnings.take(), self.host.caught.take());
        let variables = [Variable::Base, Variable::Decimals, Variable::Here];
        let (values, depths) = (variables.map(|variable| self.get(variable)), self.depths());
        self.set(Variable::State, 0);
        self.set(Variable::Base, 10);
        // A word set that another one needs goes on in the same data space.
        if !context.is_system {
            self.set(Variable::Here, self.layout.system.start);
        }

        let set = self.word_sets.take(number);
        let loaded = self.interpret_word_set(set);
        if loaded.is_err() {
            self.word_sets.put_back(number);
        }

        let here = self.get(Variable::Here);
        for (variable, value) in variables.into_iter().zip(values) {
            self.set(variable, value);
        }
        if context.is_system {
            self.set(Variable::Here, here);
        } else {
            self.layout.system.start = here;
        }
        self.set_depths(depths);
        (self.warnings, self.host.caught, self.dictionary.context) = (warnings, caught, context);
        (self.suspended, self.control) = (suspended, control);
        self.resume_definition();
        loaded
    }
}
