//! `--checked`: a run that stops at undefined behaviour.
//!
//! The checks are more IR, written into a copy of each function before the optimiser sees
//! it. So they run on the same interpreter, and a normal run knows nothing of them.
//! `instrument` copies the code and checks scalars, and `arrays` checks elements.
//! `program::order` runs the program again from right to left.

mod arrays;
mod checks;
mod copier;
mod instrument;
mod survey;

use super::runtime::{Process, Stop};
pub use super::undefined::Failed;
use crate::diagnostic::Diagnostic;
use crate::ir::{Const, GlobalData, Import, ImportData, Module, Type, Variable};
use crate::source::Span;
use crate::threaded::ArrayArgument;
pub use checks::Checks;
use survey::{effectful_calls, survey};

/// The fault of the first constant expression that fails a check. `overflow` is whether an
/// int that wraps counts.
pub fn first_failure(failed: &[Failed], overflow: bool, module: &Module) -> Option<Diagnostic> {
    let counts = |failed: &&Failed| overflow || !failed.check.is_of_wrapping();
    let first = failed.iter().filter(counts).min_by_key(|failed| failed.span.end)?;
    let fault = first.check.report(first.span, |at| first.values[at], &module.names, &[]);
    Some(fault.note("note", "this is a constant expression, so nothing has run"))
}

impl Checks {
    /// Writes the checks into `module`, which must not be optimised yet.
    pub fn insert(module: &mut Module, overflow: bool) -> Checks {
        let survey = survey(module);
        let effectful_calls = effectful_calls(module, &survey);
        let mut global = |dims: &[u32]| {
            let variable =
                Variable { dims: dims.into(), ..Variable::scalar(None, Type::Int, Span::NONE) };
            module.globals.push(GlobalData { variable, init: Vec::new() })
        };
        let mut import = |name, params, variadic, result| {
            module.imports.push(ImportData { name, params, variadic, result })
        };
        let on_shadow = &[Type::Int, Type::Int, Type::IntPointer];
        let on_string = &[Type::Int, Type::IntPointer];
        let mut checks = Checks {
            effectful_calls,
            overflow,
            sites: Vec::new(),
            constants: Vec::new(),
            fell_off: global(&[]),
            last_stamp: global(&[]),
            no_shadow: global(&[1]),
            report: import("checked.report", &[Type::Int], true, None),
            elements_read: import("checked.elements_read", &[], false, Some(Type::Int)),
            stamp_all: import("checked.stamp_all", on_shadow, false, None),
            first_unstamped: import("checked.first_unstamped", on_shadow, false, Some(Type::Int)),
            string_extent: import("checked.string_extent", on_string, false, Some(Type::Int)),
        };
        let copy = |func| instrument::copy(module, func, &survey, &mut checks);
        module.functions = module.functions.keys().map(copy).collect();
        checks
    }

    /// Serves one of the imports that the checks added.
    pub fn serve(
        &self,
        process: &mut Process,
        import: Import,
        module: &Module,
    ) -> Result<(), Stop> {
        let machine = &mut process.machine;
        if import == self.report {
            let (check, span) = self.sites[machine.int_argument(0) as usize];
            let value = |at| machine.int_argument(at + 1);
            return Err(check.report(span, value, &module.names, &self.constants).into());
        }
        if import == self.elements_read {
            machine.reply(Const::Int(process.elements_read as i32));
            return Ok(());
        }
        if import == self.string_extent {
            let most = usize::try_from(machine.int_argument(0)).unwrap_or(usize::MAX);
            let ArrayArgument { elements, offset } = machine.array_argument(1);
            // A string with no end faults when it is printed.
            let rest = &elements[offset as usize..];
            let extent = rest.iter().position(|&code| code == 0).map_or(rest.len(), |end| end + 1);
            machine.reply(Const::Int(extent.min(most) as i32));
            return Ok(());
        }
        let (count, stamp) = (machine.int_argument(0).max(0), machine.int_argument(1) as u32);
        let ArrayArgument { elements, offset } = machine.array_argument(2);
        // The code has already checked the count and every subscript.
        let shadow = &mut elements[offset as usize..][..count as usize];
        if import == self.stamp_all {
            shadow.fill(stamp);
        } else {
            debug_assert_eq!(import, self.first_unstamped);
            let first = shadow.iter().position(|&found| found != stamp);
            machine.reply(Const::Int(first.map_or(-1, |index| index as i32)));
        }
        Ok(())
    }
}
