//! What is known of each input source that is being interpreted.

use std::sync::Arc;

use super::memory::ArenaStr;
use crate::source::{SourceFile, Span, Symbol};

/// One input source. They nest through `EVALUATE`, `INCLUDED` and `LOAD`.
#[derive(Debug)]
pub(super) struct Input {
    /// None for a string or a block. What those hold is placed at the word that evaluates them.
    pub lines: Option<Lines>,
    /// `SOURCE`
    pub source: ArenaStr,
    /// Where this input's copy of its line goes.
    pub buffer: i64,
    /// The depth of the return stack when it was entered.
    pub returns: usize,
    /// The place among the tasks of the one that reads it.
    pub task: usize,
    pub outer: Outer,
}

/// A file or the prompt, which is read a line at a time.
#[derive(Debug)]
pub(super) struct Lines {
    pub file: Arc<SourceFile>,
    /// `SOURCE-ID`, which is 0 at the prompt.
    pub id: i64,
    /// Where in the text the current line starts, and the next.
    pub line: usize,
    pub next: usize,
}

impl Lines {
    /// Where the current line starts among all the sources.
    pub fn place(&self) -> usize {
        self.file.span().start as usize + self.line
    }
}

/// What an input restores when it ends.
#[derive(Debug)]
pub(super) struct Outer {
    pub position: i64,
    pub block: i64,
    pub word: Symbol,
    pub span: Span,
}
