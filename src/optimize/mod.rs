//! IR to IR.

use crate::ir::{Func, Module};

/// Optimises a whole program. `watch` sees the module after each pass, with the pass's name.
pub fn optimize(_module: &mut Module, _watch: Option<&mut dyn FnMut(&str, &Module)>) {}

/// Optimises one function of a program that is still growing, as Forth's is.
/// Its callees may be inlined, so optimise them first.
pub fn optimize_function(_module: &mut Module, _func: Func) {}
