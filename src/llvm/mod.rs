//! LLVM IR as text, and native executables made from it by clang.
//!
//! The text has typed pointers, the one syntax that LLVM 14 and 19 both read with no flag.
//! The plain [`text`] asks of its surroundings only the SysY library and libc.

mod extensions;
mod function;
mod globals;
mod module;
mod names;
mod output;
mod support;
mod syntax;

#[cfg(feature = "cli")]
mod clang;
#[cfg(feature = "cli")]
mod executable;
#[cfg(feature = "cli")]
pub(crate) mod library;

#[cfg(feature = "cli")]
pub(crate) use clang::{BuildError, DEFAULT_CLANG};
#[cfg(feature = "cli")]
pub(crate) use executable::Build;
pub use module::text;
#[cfg(feature = "cli")]
pub(crate) use {function::Bounds, module::function_text};
