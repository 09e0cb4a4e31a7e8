//! Test cases: finding them, running them, generating them and making them small.
//!
//! `case` finds cases, `attempt` and `compiler` run one, `verdict` judges what came of it, and
//! `runner` joins these for `syforth test`. `reduce` and `hunt` make attempts of their own.

pub mod attempt;
pub mod case;
pub mod compiler;
pub mod generate;
pub mod hunt;
pub mod linker;
mod portability;
pub mod process;
pub mod reduce;
pub mod reference;
pub mod report;
pub mod runner;
pub mod template;
pub mod timing;
pub mod transcript;
pub mod tree;
pub mod verdict;
