//! What is known of each input source that is being interpreted.

use std::sync::Arc;

use crate::source::{SourceFile, Span, Symbol};

#[derive(Debug)]
pub(super) struct Input {
    pub origin: Origin,
    /// `SOURCE`
    pub address: i64,
    pub length: i64,
    /// Where this input's copy of its line goes.
    pub buffer: i64,
    /// The depth of the return stack when it was entered.
    pub returns: usize,
    pub task: usize,
    pub outer: Outer,
}

#[derive(Debug)]
pub(super) enum Origin {
    /// A string or a block. What it holds is placed at the word that evaluates it.
    Text,
    Lines(Lines),
}

#[derive(Debug)]
pub(super) struct Lines {
    pub file: Arc<SourceFile>,
    /// `SOURCE-ID`, which is 0 at the prompt.
    pub id: i64,
    /// Where in the text the current line starts, and the next.
    pub line: usize,
    pub next: usize,
}

/// What an input restores when it ends.
#[derive(Debug)]
pub(super) struct Outer {
    pub position: i64,
    pub block: i64,
    pub word: Symbol,
    pub span: Span,
}
