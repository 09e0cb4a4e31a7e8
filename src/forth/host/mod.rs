//! What the primitives keep outside the arena.

mod buffer;
mod console;
mod disk;
mod files;
mod heap;

pub use console::Console;
pub use disk::{READ, WRITE};
pub use files::{Files, OpenFile, STDERR, STDIN, STDOUT, failure, ior, os_string, path_of};
pub use heap::Heap;
