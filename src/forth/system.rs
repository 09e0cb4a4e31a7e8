//! The state of one Forth system, and plain access to its stacks and memory.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::dictionary::{Dictionary, Xt};
use super::host::{Host, failure};
use super::lower::{Definitions, stack_of};
use super::memory::{self, ArenaStr, Depths, Layout, Variable};
use super::options::Options;
use super::structures::{ControlWord, Labels};
use super::throw::{self, Throw};
use super::word_sets::WordSets;
use crate::control::Control;
use crate::diagnostic::{self, Diagnostic};
use crate::ir::{Builder, Const, Func, Function, Import, Stack};
use crate::source::{SourceFile, Sources, Span, Symbol};
use crate::threaded::{ForthMemory, Machine, Routine};

/// One Forth system: its words, its memory and the machine that runs them.
///
/// ```
/// use syforth::forth::{Forth, Options};
///
/// # fn main() -> Result<(), syforth::forth::Throw> {
/// let mut forth = Forth::standard(Default::default(), Options::default())?;
/// let file = forth.add_source("square.fs", ": square dup * ;  7 square".into())?;
/// forth.interpret(&file)?;
/// assert_eq!(forth.cells(), [49]);
/// forth.finish()
/// # }
/// ```
pub struct Forth {
    // Running.
    pub(super) machine: Machine,
    pub(super) layout: Layout,
    /// What runs each primitive.
    pub(super) runners: PrimaryMap<Import, Runner>,
    /// What is running, innermost last.
    pub(super) tasks: Vec<Task>,
    /// The messages given to `EXCEPTION`.
    pub(super) exceptions: Vec<String>,
    /// What [`Forth::finish`] runs.
    pub(super) at_exit: Option<Xt>,

    // Words.
    pub(super) dictionary: Dictionary,
    pub(super) code: Definitions,
    pub(super) word_sets: WordSets,
    /// The first word that a marker has hidden, and that has not been freed yet.
    pub(super) forgotten: Option<usize>,
    /// See [`Forth::loading_time`].
    pub(super) loading_time: Duration,

    // Reading.
    pub(super) sources: Sources,
    /// The word in the source that is being run or compiled, and where it stands.
    pub(super) word: Symbol,
    pub(super) span: Span,
    /// Where each string that was interpreted in a file is kept, by its line, `>IN` and length.
    pub(super) strings: FxHashMap<(usize, i64, usize), i64>,
    /// How many lines the prompt has read.
    pub(super) prompt_lines: usize,

    // Compiling.
    pub(super) definition: Option<Definition>,
    pub(super) builder: Builder,
    pub(super) control: Control,
    pub(super) labels: Labels,
    /// The definitions around the open quotation.
    pub(super) suspended: Vec<Suspended>,
    /// Kept only when someone will read them.
    pub(super) warnings: Option<Vec<Diagnostic>>,
    /// The definitions started while the control-flow stack is being traced, and the IR of those
    /// that were finished.
    pub(super) started: Vec<Func>,
    pub(super) finished: Vec<(Func, Function)>,

    // The world outside the arena.
    pub(super) host: Host,
    /// What `ARG` gives.
    pub(super) arguments: Vec<Vec<u8>>,
    /// Where the program first did something that was discarded.
    pub(super) first_discarded: Option<Span>,
}

/// The Rust function of a primitive that suspends the machine.
pub(super) type Serve = fn(&mut Forth) -> Result<(), Throw>;

/// That of one which needs no more than this, so that machine code can call it on the spot.
pub(super) type ServeDirectly = fn(&mut Host, &mut ForthMemory) -> Result<(), Throw>;

/// What runs a primitive.
#[derive(Debug, Clone, Copy)]
pub(super) enum Runner {
    /// The IR that it is lowered to.
    Lowered,
    /// The machine calls it, without suspending.
    Routine(Routine),
    Host(Serve),
    Direct(ServeDirectly),
    /// Runs the token in a variable. Unlike a deferred word it has a fixed effect, and so have
    /// the words that print.
    Vector(Variable),
    /// Works on the control-flow stack, for Forth or for its client.
    Control(ControlWord),
    /// The client's word of this number.
    Client(u32),
}

/// Something that has been started and has not ended. These stand in for Rust's own stack.
#[derive(Debug, Clone, Copy)]
pub(super) enum Task {
    /// A word that is about to run.
    Start(Xt),
    /// An activation of the machine.
    Run,
    /// The outer interpreter, on one of the inputs.
    Interpret,
    /// One of the inputs, which ends when the word that parses it returns.
    Parse,
    /// A `CATCH`, with the depths to return to.
    Catch(Depths),
    /// A function on a return stack of its own.
    Isolated,
}

/// The definition being compiled.
#[derive(Debug, Clone, Copy)]
pub(super) struct Definition {
    pub func: Func,
    pub xt: Xt,
    pub kind: DefinitionKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum DefinitionKind {
    /// `;` reveals it.
    Named,
    Nameless,
    Quotation,
}

impl Definition {
    /// The word that ends it.
    pub fn ending(self) -> &'static str {
        if self.kind == DefinitionKind::Quotation { ";]" } else { ";" }
    }
}

/// What a quotation, or the loading of a word set, has interrupted.
pub(super) struct Suspended {
    pub definition: Option<Definition>,
    pub builder: Builder,
    pub control: Control,
    pub latest: Option<Xt>,
    pub state: i64,
}

impl Forth {
    /// A system with no words yet.
    pub(super) fn new(sources: Sources, mut options: Options, arena: usize) -> Result<Self, Throw> {
        let mut code = Definitions::default();
        code.keeps_lowered = options.stepping;
        let machine = memory::reserve(&code.module, arena, &options)?;
        let layout = Layout::new(machine.arena());
        let word = code.module.names.intern("");
        options.acts &= options.files;
        if options.arguments.is_empty() {
            options.arguments.push(b"syforth".to_vec());
        }
        Ok(Forth {
            machine,
            runners: PrimaryMap::new(),
            tasks: Vec::new(),
            exceptions: Vec::new(),
            at_exit: None,
            dictionary: Dictionary::new(),
            code,
            word_sets: WordSets::default(),
            forgotten: None,
            loading_time: Duration::ZERO,
            sources,
            word,
            span: Span::NONE,
            strings: FxHashMap::default(),
            prompt_lines: 0,
            definition: None,
            builder: Builder::new(word, Span::NONE, None),
            control: Control::default(),
            labels: Labels::default(),
            suspended: Vec::new(),
            warnings: None,
            started: Vec::new(),
            finished: Vec::new(),
            arguments: std::mem::take(&mut options.arguments),
            host: Host::new(options, &layout),
            first_discarded: None,
            layout,
        })
    }

    /// Every text that has been read, for showing diagnostics.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// What has proved hot, in order, if the options asked for the list.
    pub(crate) fn promotions(&self) -> &[crate::threaded::Promotion] {
        self.machine.promotions()
    }

    /// Adds a text to interpret. `INCLUDED` looks beside `name` first.
    pub fn add_source(&mut self, name: &str, text: String) -> Result<Arc<SourceFile>, Throw> {
        let added = self.sources.add(name, text);
        added.map_err(|error| Throw::error(throw::FILE_IO, error.to_string()))
    }

    /// Writes to the program's standard output.
    pub fn print(&mut self, bytes: &[u8]) -> Result<(), Throw> {
        self.host.console.print(bytes)
    }

    /// Starts a new line of output, unless it is at the start of one.
    pub fn end_line(&mut self) -> Result<(), Throw> {
        self.host.console.end_line()
    }

    /// Writes all that is pending, and lets a terminal pass whole lines again.
    pub fn flush(&mut self) -> Result<(), Throw> {
        let files = self.host.files.flush().map_err(|error| failure(&error));
        self.host.console.release().and(files)
    }

    /// A warning, if the program tried to change something outside the process and may not.
    pub(super) fn discarded(&self) -> Option<Diagnostic> {
        let warning = diagnostic::Code::Discarded
            .warning(self.first_discarded?, "nothing outside syforth was changed")
            .label("this writes a file or runs a command, which was discarded")
            .note("note", "only `run`, `repl` and `test` let a Forth program act");
        Some(warning)
    }

    /// The data stack, from the bottom.
    pub fn cells(&self) -> &[i64] {
        self.machine.cells(Stack::Data)
    }

    /// The floating-point stack, from the bottom.
    pub fn floats(&self) -> impl ExactSizeIterator<Item = f64> {
        self.machine.cells(Stack::Float).iter().map(|&bits| f64::from_bits(bits as u64))
    }

    /// Pushes a cell on the data stack.
    #[inline]
    pub fn push(&mut self, cell: i64) -> Result<(), Throw> {
        Ok(self.machine.push(Stack::Data, cell)?)
    }

    /// Pops a cell from the data stack.
    #[inline]
    pub fn pop(&mut self) -> Result<i64, Throw> {
        Ok(self.machine.pop(Stack::Data)?)
    }

    /// Pushes true as -1.
    #[inline]
    pub fn push_flag(&mut self, flag: bool) -> Result<(), Throw> {
        self.push(-i64::from(flag))
    }

    pub(super) fn pop_float(&mut self) -> Result<f64, Throw> {
        Ok(f64::from_bits(self.machine.pop(Stack::Float)? as u64))
    }

    /// Pushes a cell or a float, each on its own stack.
    pub(super) fn push_number(&mut self, number: Const) -> Result<(), Throw> {
        Ok(self.machine.push(stack_of(number.ty()), number.bits())?)
    }

    pub(super) fn pop_str(&mut self) -> Result<ArenaStr, Throw> {
        let [address, length] = self.pop_array()?;
        Ok(ArenaStr { address, length })
    }

    pub(super) fn push_str(&mut self, string: ArenaStr) -> Result<(), Throw> {
        self.push_array([string.address, string.length])
    }

    /// Pops `( c-addr u -- )` as text.
    pub fn string(&mut self) -> Result<String, Throw> {
        let string = self.pop_str()?;
        self.text(string)
    }

    /// Pops `( c-addr u -- )` as a copy of its bytes.
    pub(super) fn pop_bytes(&mut self) -> Result<Vec<u8>, Throw> {
        Ok(self.pop_str()?.bytes(&self.machine)?.to_vec())
    }

    pub(super) fn text(&self, string: ArenaStr) -> Result<String, Throw> {
        Ok(String::from_utf8_lossy(string.bytes(&self.machine)?).into_owned())
    }

    /// Pops cells, and returns them in the order of a stack comment.
    pub(super) fn pop_array<const N: usize>(&mut self) -> Result<[i64; N], Throw> {
        self.machine.pop_array()
    }

    pub(super) fn push_array<const N: usize>(&mut self, cells: [i64; N]) -> Result<(), Throw> {
        self.machine.push_array(cells)
    }

    pub(super) fn depths(&self) -> Depths {
        self.machine.depths()
    }

    /// Takes the stacks back to depths that they have had.
    pub(super) fn set_depths(&mut self, depths: Depths) {
        for (stack, depth) in Stack::ALL.into_iter().zip(depths) {
            let restored = self.machine.set_depth(stack, depth);
            debug_assert!(restored.is_ok(), "the stack has been this deep before");
        }
    }

    pub(super) fn name(&self, symbol: Symbol) -> &str {
        &self.code.module.names[symbol]
    }

    #[inline]
    pub(super) fn get(&self, variable: Variable) -> i64 {
        self.machine.get(variable)
    }

    #[inline]
    pub(super) fn set(&mut self, variable: Variable, cell: i64) {
        self.machine
            .write(variable.address(), &cell.to_le_bytes())
            .expect("the variables lie in the arena");
    }

    /// Moves `HERE`, and returns where it was.
    pub(super) fn allot(&mut self, bytes: i64) -> Result<i64, Throw> {
        let here = self.get(Variable::Here);
        let is_system = self.dictionary.context.is_system;
        let &Range { start, end } = if is_system { &self.layout.system } else { &self.layout.data };
        match here.checked_add(bytes) {
            Some(next) if (start..=end).contains(&next) => self.set(Variable::Here, next),
            _ if bytes < 0 => return Err(Throw::fault(throw::WILD, "data space is empty")),
            _ => return Err(Throw::fault(throw::DICTIONARY_FULL, "data space is full")),
        }
        Ok(here)
    }

    /// Copies bytes to data space, and returns where they are.
    pub(super) fn lay_down(&mut self, bytes: &[u8]) -> Result<i64, Throw> {
        let address = self.allot(bytes.len() as i64)?;
        self.machine.write(address, bytes)?;
        Ok(address)
    }

    /// Pads data space with blanks, as gforth does, and returns `HERE`.
    pub(super) fn align(&mut self) -> Result<i64, Throw> {
        let padding = self.get(Variable::Here).wrapping_neg() & 7;
        self.lay_down(&[b' '; 8][..padding as usize])?;
        Ok(self.get(Variable::Here))
    }

    /// Pushes a copy of a string, in a ring that later copies will overwrite.
    pub(super) fn push_transient(&mut self, bytes: &[u8]) -> Result<(), Throw> {
        let address = self.layout.transient(bytes.len() as i64)?;
        self.machine.write(address, bytes)?;
        self.push_array([address, bytes.len() as i64])
    }
}
