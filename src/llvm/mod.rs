//! LLVM IR as text, and native executables made from it by clang.
//!
//! The text has typed pointers, the one syntax that LLVM 14 and 19 both read with no flag.
//! The plain [`text`] asks of its surroundings only the SysY library and libc.

#[cfg(feature = "cli")]
mod executable;
mod extensions;
mod function;
mod globals;
pub mod library;
mod module;
mod names;
mod output;
mod support;
mod syntax;

#[cfg(feature = "cli")]
pub use executable::{Build, BuildError, DEFAULT_CLANG};
pub use function::Bounds;
pub use module::{function_text, text};
