//! Everything that reads text: the lexer, the parser's state, and the one grammar of
//! expressions and declarations.
//!
//! The grammar tells its [`Actions`] what it reads. The single pass checks and emits at
//! once; the AST lowering builds a node. No production fails: see [`Parser`].

mod actions;
mod course;
mod declaration;
mod expression;
mod foreign;
mod lexer;
mod lints;
mod number;
mod parser;
mod program;
mod recovery;
mod repair;
mod simple;
mod skim;
mod statement;
mod string;
mod terms;
mod token;

pub use actions::Actions;
pub use expression::{condition, constant, expression, operator, right_operand, spelling};
pub use foreign::outside_switch;
#[cfg(feature = "cli")]
pub use lexer::Lexer;
pub use parser::Parser;
pub use program::program;
pub use skim::skim;
pub use statement::{block_items, case_value, clauses, loop_setup, result, selector, statement};
pub use string::foreign_escape;
pub use terms::{Binary, Declarator, Logic, Parameter, Unary, Update};
pub use token::{Kind, Name, is_placeholder, keywords, known};
#[cfg(feature = "cli")]
pub use token::{Token, predefined};
