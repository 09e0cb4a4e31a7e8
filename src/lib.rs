//! A Forth-style threaded-code compiler for SysY, and a standard Forth.
//!
//! [`compile`] turns SysY text into diagnostics or a [`Program`], which runs on any input and
//! output. [`forth::Forth`] is the Forth.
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

pub mod diagnostic;
pub mod source;

pub mod ir;

pub mod analysis;
pub mod control;

pub mod llvm;
pub mod optimize;
pub mod threaded;

pub mod forth;

pub mod sysy;

mod program;

pub mod inspect;
#[cfg(feature = "cli")]
pub mod suite;

#[cfg(feature = "cli")]
pub mod cli;

pub use program::{Checking, Options, Program, RunOptions, Watch, compile};
pub use threaded::Dynamic;
