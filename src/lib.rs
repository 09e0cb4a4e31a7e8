//! A Forth-style threaded-code compiler for SysY, and a standard Forth.
//!
//! [`compile`] turns SysY text into diagnostics or a [`Program`], which runs on any input and
//! output. [`forth::Forth`] is the Forth. To study a program in place of running it, have
//! [`sysy::compile`] make its [`ir`], and write an [`analysis`] of that.
//!
//! ```
//! use syforth::source::Sources;
//! use syforth::{Options, RunOptions};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut sources = Sources::default();
//! let file = sources.add("double.sy", "int main() { putint(2 * getint()); return 7; }".into())?;
//! let mut program = syforth::compile(&mut sources, &file, &Options::default())
//!     .map_err(|diagnostics| diagnostics[0].render(&sources))?;
//!
//! let mut output = Vec::new();
//! let run = program.run(&mut "21".as_bytes(), &mut output, &RunOptions::default());
//! assert_eq!(output, b"42");
//! assert_eq!(run.ending?, 7);
//! # Ok(())
//! # }
//! ```
//!
//! The default feature `cli` adds the command line, the case runner and building through clang.
//! Without it the library starts no process. The default feature `dynamic` adds machine code.
//! Without both, the library compiles for WebAssembly.
//!
//! The modules stand in layers, and each imports only from the groups above it.
//! `docs/architecture.md` has the map and the invariants.

#![warn(missing_docs)]
// Much is there for the command line or for machine code alone.
#![cfg_attr(not(all(feature = "cli", feature = "dynamic")), allow(dead_code, unused_imports))]

pub mod source;

pub mod diagnostic;

pub mod ir;

pub mod analysis;
pub mod control;

mod llvm;
mod optimize;

mod threaded;

pub mod forth;

pub mod sysy;

mod program;

mod inspect;
#[cfg(feature = "cli")]
#[allow(missing_docs, reason = "only the tests see any of it")]
mod suite;

#[cfg(feature = "cli")]
mod cli;

#[doc(hidden)]
pub mod internal;

pub use optimize::Target;
pub use program::{Checking, Options, Program, RunOptions, Watch, compile};
pub use sysy::runtime::{Run, Stop, Timers};
pub use threaded::{Dynamic, LoadError, NewCode, Promotion};
