//! Data-flow analysis over the IR: lattices, one solver, and the analyses on them.

mod lattice;
mod liveness;
mod solver;
mod variables;

pub use lattice::{Flat, Lattice, Map, Must, Set};
pub use liveness::Liveness;
pub use solver::{Analysis, Direction, Rounds, Solution, solve};
pub use variables::{Access, Variables};
