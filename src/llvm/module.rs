//! A whole module: its globals, its functions, and what they need.

use std::collections::BTreeSet;

use super::extensions::extension;
use super::function::{self, Bounds, OUTSIDE, Unsupported, checked_declaration};
use super::globals;
use super::names::Symbols;
use super::output::Output;
use super::support::{FAULT, Support};
use super::syntax::{c_string, param_types, result_type, string};
use crate::ir::{Callee, Func, ImportData, Module};
use crate::source::Sources;

/// A SysY program, optimised or not, as a plain LLVM module that defines `@main`.
pub fn text(module: &Module, sources: &Sources) -> Result<String, Unsupported> {
    write(&plain_symbols(module), sources, "@main", Bounds::Unchecked)
}

/// One definition, as it stands in the module's [`text`].
pub fn function_text(
    module: &Module,
    sources: &Sources,
    func: Func,
) -> Result<String, Unsupported> {
    let mut out = Output::default();
    function::define(&mut out, &plain_symbols(module), sources, func, Bounds::Unchecked)?;
    Ok(out.text)
}

/// A SysY program that is not optimised, as a module for `start.c` to call.
pub fn executable_text(
    module: &Module,
    sources: &Sources,
    bounds: Bounds,
) -> Result<String, Unsupported> {
    let text = write(&Symbols::new(module, true), sources, "@_syforth_main", bounds)?;
    let file = c_string(file_name(module, sources).as_bytes());
    let checked = i32::from(bounds == Bounds::Checked);
    Ok(format!(
        "{text}\n@_syforth_source = constant {file}\n@_syforth_checked = constant i32 {checked}\n"
    ))
}

fn plain_symbols(module: &Module) -> Symbols<'_> {
    Symbols::new(module, globals::need_filling(module))
}

fn file_name<'a>(module: &Module, sources: &'a Sources) -> &'a str {
    let file = module.main.and_then(|main| sources.file(module.functions[main].span));
    file.map_or("", |file| file.name())
}

/// `entry` is the name of the function that calls the user's `main`, if one does.
fn write(
    symbols: &Symbols,
    sources: &Sources,
    entry: &str,
    bounds: Bounds,
) -> Result<String, Unsupported> {
    let module = symbols.module;
    let file = file_name(module, sources);
    let mut out = Output::default();

    out.line(format_args!("source_filename = {}", string(file.as_bytes())));
    out.section(globals::definitions(symbols));
    for func in module.functions.keys() {
        out.line("");
        function::define(&mut out, symbols, sources, func, bounds)?;
    }
    if let Some(main) = module.main
        && !symbols.is_entry(main)
    {
        out.line(format_args!("\ndefine i32 {entry}() {{\nentry:"));
        globals::fill(&mut out, symbols);
        out.line(format_args!("  %status = call i32 {}()", symbols.callee(Callee::Func(main))));
        out.line("  ret i32 %status\n}");
    }
    let tables = std::mem::take(&mut out.tables);
    out.section(tables);
    declare_imports(&mut out, module, bounds);
    for support in std::mem::take(&mut out.needs) {
        out.section([support.definition(file)]);
    }
    Ok(out.text)
}

/// Declares each import that the library has, and defines the others.
fn declare_imports(out: &mut Output, module: &Module, bounds: Bounds) {
    let mut imports = BTreeSet::new();
    for import in module.imports.values() {
        if let Some(extension) = extension(import.name) {
            out.section([extension.definition]);
            imports.extend(extension.needs.iter().map(|&needed| needed.to_owned()));
        } else if import.name == FAULT {
            out.needs.insert(Support::Fault);
        } else {
            imports.insert(declaration(import));
        }
    }
    if bounds == Bounds::Checked {
        imports.extend(module.imports.values().filter_map(checked_declaration));
        imports.insert(OUTSIDE.to_owned());
    }
    out.section(imports);
}

fn declaration(import: &ImportData) -> String {
    format!("declare {} @{}({})", result_type(import.result), import.name, param_types(import))
}
