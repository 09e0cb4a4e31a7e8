//! Random SysY programs that end, print checksums, and mean the same to every compiler.
//!
//! Three disciplines keep a program defined:
//!
//! - Every variable has a range that holds all its values, and so every expression has
//!   one. Operands are reduced until nothing overflows, no divisor can be zero and no
//!   subscript can leave its dimension.
//! - Between two sequence points there is at most one call with side effects, and beside it
//!   only operands that no call can change.
//! - Loops count to a bound, a recursion counts down, and other calls go to earlier functions.

mod characters;
mod condition;
mod declaration;
mod expression;
mod extensions;
mod function;
mod generator;
mod library;
mod loops;
mod options;
mod program;
mod random;
mod range;
mod rows;
mod scope;
mod statement;
mod value;

pub use crate::sysy::Dialect;
use generator::Generator;
pub use options::{Feature, Features, Options};

/// A program, and what it reads.
pub struct Generated {
    pub source: String,
    pub input: String,
}

/// The program for a seed. It is also a C program, once the library is declared.
pub fn program(seed: u64, options: Options) -> String {
    with_input(seed, options).source
}

/// The same, with its input, which is empty without [`Options::input`].
pub fn with_input(seed: u64, options: Options) -> Generated {
    let mut generator = Generator::new(seed, options);
    generator.line(format_args!("// syforth gen --seed {seed}{options}"));
    generator.program();
    Generated { source: generator.text, input: generator.input }
}
