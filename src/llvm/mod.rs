//! LLVM IR as text, and native executables made from it by clang.
//!
//! The text has typed pointers, the one syntax that LLVM 14 and 19 both read with no flag.
//! It asks of its surroundings only the SysY library and libc.

#[cfg(feature = "cli")]
mod clang;
mod function;
mod globals;
mod names;
mod support;

use std::collections::BTreeSet;
use std::fmt::Display;

#[cfg(feature = "cli")]
pub use clang::{BuildError, Clang};

use crate::ir::{Const, Func, ImportData, Module, Type};
use crate::source::Sources;
use names::{Symbols, string};
use support::Support;

/// The IR holds something that only the inner interpreter can run, such as Forth's stacks.
#[derive(Debug, thiserror::Error)]
#[error("`{0}` has no form in LLVM IR")]
pub struct Unsupported(String);

/// A SysY program, optimised or not, as an LLVM module.
pub fn text(module: &Module, sources: &Sources) -> Result<String, Unsupported> {
    let main = module.main.and_then(|main| sources.file(module.functions[main].span));
    let file = main.map_or("", |file| file.name());
    let symbols = Symbols::new(module);
    let mut out = Output::default();

    out.line(format_args!("source_filename = {}", string(file.as_bytes())));
    out.section(|out| globals::define(out, &symbols));
    for func in module.functions.keys() {
        out.line("");
        function::define(&mut out, &symbols, sources, func)?;
    }
    out.section(|out| globals::fill_then_run(out, &symbols));
    let imports: BTreeSet<String> = module.imports.values().map(declaration).collect();
    out.section(|out| imports.iter().for_each(|import| out.line(import)));
    for support in std::mem::take(&mut out.needs) {
        out.section(|out| out.line(support.definition(file)));
    }
    Ok(out.text)
}

/// One definition, as it stands in the module's [`text`].
pub fn function_text(
    module: &Module,
    sources: &Sources,
    func: Func,
) -> Result<String, Unsupported> {
    let mut out = Output::default();
    function::define(&mut out, &Symbols::new(module), sources, func)?;
    Ok(out.text)
}

/// The text so far, and what it refers to.
#[derive(Default)]
struct Output {
    text: String,
    needs: BTreeSet<Support>,
}

impl Output {
    fn line(&mut self, line: impl Display) {
        use std::fmt::Write;
        writeln!(self.text, "{line}").expect("a string takes any text");
    }

    /// Sets what `write` adds, if anything, apart by an empty line.
    fn section(&mut self, write: impl FnOnce(&mut Output)) {
        self.line("");
        let start = self.text.len();
        write(self);
        if self.text.len() == start {
            self.text.pop();
        }
    }
}

fn declaration(import: &ImportData) -> String {
    format!("declare {} @{}({})", result_type(import.result), import.name, param_types(import))
}

fn param_types(import: &ImportData) -> String {
    let params = import.params.iter().map(|&param| type_name(param));
    params.chain(import.variadic.then_some("...")).collect::<Vec<_>>().join(", ")
}

fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Int => "i32",
        Type::Float => "float",
        Type::Cell => "i64",
        Type::Double => "double",
        Type::IntPointer => "i32*",
        Type::FloatPointer => "float*",
        Type::Text => "i8*",
    }
}

fn result_type(result: Option<Type>) -> &'static str {
    result.map_or("void", type_name)
}

/// LLVM reads a float as a double, and refuses one that a float does not hold exactly.
fn number(number: Const) -> String {
    let Const::Float(float) = number else { return number.to_string() };
    let decimal = format!("{float:?}");
    if decimal.contains('.') && decimal.parse() == Ok(f64::from(float)) {
        return decimal;
    }
    let bits = u64::from(float.to_bits());
    // A cast does not promise to keep the sign and payload of a NaN.
    let nan = (bits >> 31) << 63 | 0x7FF << 52 | (bits & 0x7F_FFFF) << 29;
    format!("0x{:016X}", if float.is_nan() { nan } else { f64::from(float).to_bits() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_float_is_decimal_only_if_that_is_exact() {
        let float = |float| number(Const::Float(float));
        assert_eq!(float(1.5), "1.5");
        assert_eq!(float(-0.0), "-0.0");
        assert_eq!(float(0.1), "0x3FB99999A0000000");
        assert_eq!(float(f32::INFINITY), "0x7FF0000000000000");
        assert_eq!(float(f32::from_bits(1)), "0x36A0000000000000");
        assert_eq!(float(f32::from_bits(0xFFC0_0001)), "0xFFF8000020000000");
    }
}
