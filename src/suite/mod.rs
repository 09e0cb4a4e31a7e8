//! Test cases: finding them, running them and generating them.

pub mod attempt;
pub mod case;
pub mod generate;
pub mod process;
pub mod report;
pub mod runner;
pub mod template;
pub mod transcript;
