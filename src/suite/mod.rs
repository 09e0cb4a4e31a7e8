//! Test cases: finding them, running them, generating them and making them small.
//!
//! `case` finds cases. `syforth` or a user's `compiler` makes an `attempt` at one, and `verdict`
//! judges what came of it. `runner` joins these for `syforth test`. `reduce` and `hunt` judge
//! programs that have no `.out`, against a `reference` run in this process.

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
pub mod syforth;
pub mod template;
pub mod timing;
pub mod transcript;
pub mod tree;
pub mod verdict;
