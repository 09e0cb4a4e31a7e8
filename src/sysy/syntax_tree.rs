//! A program's tokens and syntax tree, with no check of names or types, for the tools that read
//! and edit programs.

use std::sync::Arc;

use bumpalo::Bump;

pub use super::ast::tree::*;
use super::options::Options;
pub use super::syntax::{Binary, Declarator, Kind as TokenKind, spelling};
use super::syntax::{Lexer, Parser, Token, predefined};
use super::{ast, single_pass};
use crate::source::{SourceFile, Sources};

/// The tree of `file`, which is one of `sources`. None if it has a syntax error.
///
/// Only its Forth word knows the grammar of a statement from a words file. It is taken to have
/// the form of `while`, as `times (n) s` and `assert (c);` do.
pub fn parse<'t>(
    arena: &'t Bump,
    sources: &mut Sources,
    file: &Arc<SourceFile>,
    options: &Options,
) -> Option<Body<'t>> {
    let words = single_pass::statement_names(sources, file, options).ok()?;
    let foreign = ast::Foreign { names: &words, are_like_while: true };
    let (parser, program) = ast::build(arena, Parser::new(file, options), foreign, false);
    let (_, mistakes, _) = parser.finish();
    if mistakes.is_empty() { Some(program) } else { None }
}

/// Only white space and comments stand between them. The last is the end of the file.
pub fn tokens(file: &SourceFile) -> Vec<Token> {
    let mut lexer = Lexer::new(file, predefined());
    let mut tokens = vec![lexer.next()];
    while tokens[tokens.len() - 1].kind != TokenKind::End {
        tokens.push(lexer.next());
    }
    tokens
}
