//! The SysY compiler.
//!
//! `syntax` reads the text and `check` types it and emits what does not branch. Two
//! lowerings join them and add the branches: `single_pass` with Forth words, and `ast`
//! with a tree.

mod ast;
mod check;
pub(crate) mod checked;
mod compilation;
pub mod derivation;
mod dialect;
pub(crate) mod error_list;
pub(crate) mod float;
mod format;
pub(crate) mod library;
pub(crate) mod limits;
mod options;
pub(crate) mod runtime;
mod scalar;
mod scopes;
mod single_pass;
mod skipped;
mod syntax;
#[cfg(feature = "cli")]
pub(crate) mod syntax_tree;
mod undefined;

use std::sync::Arc;

pub use compilation::{Compilation, Statistics};
pub use dialect::Dialect;
pub use options::{Lowering, Options};

use crate::ir;
use crate::source::{SourceFile, Sources};
use crate::threaded::Code;

/// Compiles `file`, which is one of `sources`. The Forth words that it loads are added to them.
pub fn compile(sources: &mut Sources, file: &Arc<SourceFile>, options: &Options) -> Compilation {
    compile_into(sources, file, options, None)
}

/// The same, and adds each function to `code` as soon as it is lowered. The
/// module then has no body for that function, which saves the time and the memory of keeping it.
pub(crate) fn compile_into(
    sources: &mut Sources,
    file: &Arc<SourceFile>,
    options: &Options,
    code: Option<&mut Code>,
) -> Compilation {
    if limits::lacks_memory(file.text().len()) {
        return Compilation::refused(limits::out_of_memory(file.span_of(0..0)));
    }
    let compilation = if options.lowering == Lowering::SinglePass && options.mirrored.is_none() {
        single_pass::compile(sources, file, options, code)
    } else {
        match single_pass::statement_names(sources, file, options) {
            Ok(names) => ast::compile(file, options, &names, code),
            Err(error) => Compilation::refused(*error),
        }
    };
    debug_assert_eq!(compilation.module.as_ref().map_or(Ok(()), ir::verify), Ok(()));
    compilation
}
