//! What the primitives keep outside the arena.

mod buffer;
mod console;
mod disk;
mod files;
mod heap;
mod script;

pub use console::Console;
pub use files::{Files, OpenFile, READ, STDERR, STDIN, STDOUT, WRITE};
pub use files::{failure, ior, os_string, path_of};
pub use heap::Heap;
pub use script::Script;
