//! Test cases: finding them, running them and generating them.

pub mod case;
pub mod generate;
pub mod transcript;
