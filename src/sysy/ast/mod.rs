//! The textbook way: build a tree, collect the signatures, then walk the bodies.
//!
//! Branch targets are passed down the tree, so nothing here is ever backpatched.

mod build;
mod lower;
mod print;
mod statements;
pub(super) mod tree;

use bumpalo::Bump;

use super::check::Checker;
use super::compilation::Compilation;
use super::options::Options;
use super::syntax::Parser;
use crate::source::SourceFile;
use crate::threaded::Code;
pub(super) use build::{Foreign, build};

/// `foreign` names the statements that only a words file defines, which are refused.
pub fn compile(
    file: &SourceFile,
    options: &Options,
    foreign: &[String],
    code: Option<&mut Code>,
) -> Compilation {
    let arena = Bump::new();
    let foreign = Foreign { names: foreign, are_like_while: false };
    let (mut parser, program) =
        build(&arena, Parser::new(file, options), foreign, options.statistics);
    let mut checker = Checker::new(file, options);
    let statistics = lower::lower(program, &mut checker, &mut parser, options, code);
    let mut compilation = Compilation { statistics, ..checker.finish(parser) };
    if options.tree && compilation.module.is_some() {
        compilation.tree = print::print(program, file);
    }
    compilation
}
