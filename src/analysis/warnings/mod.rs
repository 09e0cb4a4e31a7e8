//! The warnings that come from following control flow through a SysY program.

mod feasible;
mod unreachable;
mod unset;

use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Cfg, Function, Module, Terminator};

/// Finds reads of unset variables, unreachable code, and paths with no `return`, in the
/// order of the source. `module` must not be optimised.
pub fn warnings(module: &Module) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for function in module.functions.values() {
        warnings.extend(unreachable::warnings(module, function));
        let function = feasible::paths(function);
        let cfg = Cfg::new(&function);
        warnings.extend(unset::warnings(module, &function, &cfg));
        warnings.extend(missing_return(module, &function, &cfg));
    }
    warnings.sort_by_key(|warning| warning.primary.span);
    warnings
}

fn missing_return(module: &Module, function: &Function, cfg: &Cfg) -> Option<Diagnostic> {
    let result = function.result?;
    let end =
        cfg.order().iter().find(|&&end| function.terminator(end) == Terminator::Return(None))?;
    let name = &module.names[function.name];
    let message = format!("`{name}` may end without a `return`");
    let warning = Code::MissingReturn
        .warning(function.blocks[*end].span, message)
        .label("control can get here")
        .related(function.span, format!("`{name}` returns `{result}`"))
        .help("add a `return` with a value; syforth returns 0 here, but other compilers need not");
    Some(warning)
}
