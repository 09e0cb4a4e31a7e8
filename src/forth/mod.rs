//! Forth: the dictionary, the outer interpreter and the primitives.
//!
//! A definition is compiled to IR *as written*, a call for each word, with its branches
//! made by [`crate::control`]. When it first runs, `lower` turns that into IR that keeps
//! stack cells in values and slots. Most words are Forth, in `words/`.
//!
//! Another compiler can run Forth words that emit into its own IR: see [`Client`].

mod client;
mod compile;
mod dictionary;
mod examine;
mod input;
mod interpret;
mod lower;
mod memory;
mod number;
mod primitives;
mod run;
mod throw;

use std::io::{self, BufRead, Write};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use client::{Client, Workbench};
pub use dictionary::{Wordlist, Xt};
pub use examine::{Examination, check, examine};
pub use throw::{Ending, Throw};

use crate::control::Control;
use crate::diagnostic::Diagnostic;
use crate::ir::{Builder, Stack};
use crate::source::{SourceFile, Sources, Span, Symbol};
use crate::threaded::{Dynamic, Machine};
use dictionary::Dictionary;
use lower::{Code, Level};
use memory::Layout;

macro_rules! words {
    ($($name:literal)*) => {
        &[$((concat!("words/", $name), include_str!(concat!("../../words/", $name)))),*]
    };
}

/// The word sets, in the order loaded. The first is all that SysY needs.
const LIBRARY: &[(&str, &str)] = words!(
    "control.fs" "core.fs" "loops.fs" "text.fs" "exception.fs" "double.fs" "locals.fs" "search.fs"
    "string.fs" "file.fs" "block.fs" "facility.fs" "tools.fs"
);

/// Room for these is made at once, since a growing table leaves a trail of touched pages.
const USUAL_DEFINITIONS: usize = 1024;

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
/// # Ok(())
/// # }
/// ```
pub struct Forth {
    machine: Machine,
    layout: Layout,
    dictionary: Dictionary,
    code: Code,
    control: Control,
    builder: Builder,
    definition: Option<compile::Definition>,
    /// What is running, innermost last.
    tasks: Vec<run::Task>,
    inputs: Vec<input::Input>,
    /// The word in the source that is being run or compiled, and where it stands.
    word: Symbol,
    span: Span,
    /// The exception last caught, whose message is kept in case it is thrown again.
    caught: Option<Throw>,
    sources: Sources,
    /// Where the word sets lie in `sources`.
    library: std::ops::Range<u32>,
    /// Whether a word of unknown effect was compiled since the last branch.
    uncertain: bool,
    /// Kept only when someone will read them.
    warnings: Option<Vec<Diagnostic>>,
    host: primitives::Resources,
}

/// How a standard Forth meets the world.
pub struct Options {
    /// Where `TYPE` writes. It is flushed before each read.
    pub output: Box<dyn Write>,
    /// What `KEY` and `ACCEPT` read.
    pub input: Box<dyn BufRead>,
    /// If false, every file and block word fails, and `MS` does not wait.
    pub files: bool,
    pub optimize: bool,
    /// Which threaded code becomes machine code. None does without `optimize`.
    pub dynamic: Dynamic,
    /// Setting this makes the running word throw -28.
    pub interrupt: Option<Arc<AtomicBool>>,
}

/// No input, output discarded, files within reach.
impl Default for Options {
    fn default() -> Self {
        let (output, input) = (Box::new(io::sink()), Box::new(io::empty()));
        Options {
            output,
            input,
            files: true,
            optimize: true,
            dynamic: Dynamic::Auto,
            interrupt: None,
        }
    }
}

impl Forth {
    /// The compiling words and `control.fs`, which start in microseconds.
    pub fn kernel(sources: Sources) -> Result<Forth, Throw> {
        let options = Options { optimize: false, ..Options::default() };
        let mut forth = Forth::new(sources, options, memory::SMALL)?;
        forth.load(primitives::KERNEL, &LIBRARY[..1], Level::Plain)?;
        Ok(forth)
    }

    /// Forth-2012.
    pub fn standard(sources: Sources, options: Options) -> Result<Forth, Throw> {
        let level = if options.optimize { Level::Optimized } else { Level::Plain };
        let mut forth = Forth::new(sources, options, memory::LARGE)?;
        forth.code.module.functions.reserve(USUAL_DEFINITIONS);
        forth.load(primitives::STANDARD, LIBRARY, level)?;
        Ok(forth)
    }

    fn new(sources: Sources, options: Options, arena: usize) -> Result<Self, Throw> {
        let mut code = Code::new();
        let machine = memory::reserve(&code.module, arena, &options)?;
        let word = code.module.names.intern("");
        Ok(Forth {
            layout: Layout::new(machine.arena()),
            machine,
            dictionary: Dictionary::new(),
            code,
            control: Control::default(),
            builder: Builder::new(word, Span::NONE, None),
            definition: None,
            tasks: Vec::new(),
            inputs: Vec::new(),
            word,
            span: Span::NONE,
            caught: None,
            sources,
            library: 0..0,
            uncertain: false,
            warnings: None,
            host: primitives::Resources::new(options),
        })
    }

    fn load(
        &mut self,
        primitives: &[&[primitives::Primitive]],
        library: &[(&str, &str)],
        level: Level,
    ) -> Result<(), Throw> {
        primitives.iter().copied().flatten().try_for_each(|word| self.add_primitive(word))?;
        self.add_variables()?;
        for &(name, text) in library {
            let file = self.add_source(name, text.to_owned())?;
            let Span { start, end } = file.span();
            self.library = if self.library.is_empty() { start } else { self.library.start }..end;
            self.interpret(&file)?;
        }
        self.dictionary.seal();
        self.code.seal(level);
        Ok(())
    }

    /// Every text that has been read, for showing diagnostics.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Adds a text to interpret. `INCLUDED` looks beside `name` first.
    pub fn add_source(&mut self, name: &str, text: String) -> Result<Arc<SourceFile>, Throw> {
        let added = self.sources.add(name, text);
        added.map_err(|error| Throw::error(throw::FILE_IO, error.to_string()))
    }

    /// The data stack, from the bottom.
    pub fn cells(&self) -> &[i64] {
        self.machine.cells(Stack::Data)
    }

    #[inline]
    pub fn push(&mut self, cell: i64) -> Result<(), Throw> {
        Ok(self.machine.push(Stack::Data, cell)?)
    }

    #[inline]
    pub fn pop(&mut self) -> Result<i64, Throw> {
        Ok(self.machine.pop(Stack::Data)?)
    }

    /// Pushes true as -1.
    #[inline]
    pub fn push_flag(&mut self, flag: bool) -> Result<(), Throw> {
        self.push(-i64::from(flag))
    }

    /// Pops `( c-addr u -- )` as text.
    pub fn string(&mut self) -> Result<String, Throw> {
        let [address, length] = self.take()?;
        Ok(String::from_utf8_lossy(self.machine.bytes(address, length)?).into_owned())
    }

    /// Pops cells, and returns them in the order of a stack comment.
    fn take<const N: usize>(&mut self) -> Result<[i64; N], Throw> {
        let mut cells = [0; N];
        for cell in cells.iter_mut().rev() {
            *cell = self.pop()?;
        }
        Ok(cells)
    }

    fn give<const N: usize>(&mut self, cells: [i64; N]) -> Result<(), Throw> {
        cells.into_iter().try_for_each(|cell| self.push(cell))
    }

    fn name(&self, symbol: Symbol) -> &str {
        &self.code.module.names[symbol]
    }
}
