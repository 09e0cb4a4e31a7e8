//! What the primitives keep outside the arena.

mod console;
mod disk;
mod files;
mod heap;
mod script;

pub use console::Console;
pub use files::{Files, OpenFile, READ, STDERR, STDIN, STDOUT, WRITE, os_string, path_of};
pub use heap::Heap;
pub use script::Script;
