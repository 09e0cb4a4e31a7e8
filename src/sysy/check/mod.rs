//! The checker: scopes, typing rules, and the emission of straight-line code.
//!
//! Both lowerings call it in the order of evaluation. It makes no branch. Start at `typing`.

// Its state, in parts that know nothing of the whole.
mod checker;
mod findings;
mod meaning;
mod operand;
mod pending;
mod recorder;
mod signatures;
mod types;

// A file for each kind of construct.
mod call;
mod constant;
mod declaration;
mod expression;
mod format;
mod function;
mod initialiser;
mod library;
mod switch;
mod synthesis;

// What those share: the rules, the emitting of operands, and what is reported.
mod emit;
mod lints;
mod messages;
mod report;
mod typing;

pub use checker::Checker;
pub use operand::Operand;
pub use switch::Labels;
