//! Forth: the dictionary, the outer interpreter and the primitives.
//!
//! A definition is compiled to IR *as written*, a call for each word, with its branches
//! made by [`crate::control`]. When it first runs, `lower` turns that into IR that keeps
//! stack cells in values and slots. Most words are Forth, in `words/`.
//!
//! Another compiler can run Forth words that emit into its own IR: see [`Client`].
//!
//! A file imports only from the groups above its own.

// The parts, none of which knows of the whole.
mod dictionary;
mod float_text;
mod host;
mod input_source;
mod lower;
mod memory;
mod number;
mod options;
mod structures;
mod throw;
mod word_sets;

// `Forth`, which holds them.
mod system;

// What it does, a job to a file.
mod compile;
mod input;
mod interpret;
mod names;
mod report;
mod run;
mod unwind;

// Its words, and the ways in.
mod client;
mod examine;
mod primitives;
mod start;

pub use client::{Client, Workbench};
pub use dictionary::{Wordlist, Xt};
pub use examine::{Examination, examine};
pub(crate) use examine::{check, step_through};
pub use options::{Keyboard, OnSignal, Options};
pub use system::Forth;
pub use throw::{Ending, Throw};
