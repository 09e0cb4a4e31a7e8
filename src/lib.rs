//! A Forth-style threaded-code compiler for SysY, and a standard Forth.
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

pub mod inspect;
pub mod suite;

pub mod cli;
