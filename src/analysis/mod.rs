//! Data-flow analysis over the IR: lattices, one solver, and the analyses on them.
//!
//! An analysis names a [`Lattice`], a [`Direction`] and a transfer function. This one finds
//! the variables that are assigned on every path to each block:
//!
//! ```
//! use syforth::analysis::{Analysis, Direction, Must, Set, solve};
//! use syforth::ir::{Block, Cfg, Function, Op, Place};
//! use syforth::{source::Sources, sysy};
//!
//! struct Assigned {
//!     slots: usize,
//! }
//!
//! impl Analysis for Assigned {
//!     type Fact = Must;
//!     const DIRECTION: Direction = Direction::Forward;
//!
//!     fn bottom(&self) -> Must {
//!         Must::all(self.slots)
//!     }
//!
//!     fn boundary(&self, _: &Function) -> Must {
//!         Must(Set::with_capacity(self.slots))
//!     }
//!
//!     fn transfer(&self, function: &Function, block: Block, Must(assigned): &mut Must) {
//!         for &inst in function.insts(block) {
//!             if let Op::Store(Place::Slot(slot), _) = function.ops[inst] {
//!                 assigned.insert(slot.as_u32() as usize);
//!             }
//!         }
//!     }
//! }
//!
//! let text = "int main() { int a, b; if (getint()) { a = 1; b = 2; } else b = 3; return b; }";
//! let mut sources = Sources::default();
//! let file = sources.add("prog.sy", text.to_owned()).unwrap();
//! let module = sysy::compile(&mut sources, &file, &Default::default()).module.unwrap();
//! let main = &module.functions[module.main.unwrap()];
//!
//! let cfg = Cfg::new(main);
//! let solution = solve(&Assigned { slots: main.slots.len() }, main, &cfg);
//! let Must(at_return) = solution.at_start(*cfg.order().last().unwrap());
//! assert_eq!(at_return.ones().collect::<Vec<_>>(), [1], "only b is assigned on both paths");
//! ```

mod available;
mod chains;
mod constants;
mod dominance;
mod homes;
mod induction;
mod lattice;
mod liveness;
mod loops;
mod ranges;
mod reaching;
mod solver;
mod variables;
mod warnings;

pub use available::Available;
pub use chains::Chains;
pub use constants::{Constants, Known};
pub use dominance::Dominance;
pub(crate) use homes::Homes;
pub(crate) use induction::{Counter, Growth, Inductions};
pub use lattice::{Flat, Lattice, Map, Must, Set};
pub use liveness::Liveness;
pub use loops::{Loop, Loops};
pub use ranges::{Interval, Ranges};
pub use reaching::{Definition, Reaching};
pub use solver::{Analysis, Direction, Rounds, Solution, solve};
pub use variables::{Access, Variables};
pub use warnings::warnings;
