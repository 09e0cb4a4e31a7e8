//! Global variables and string literals. Every array is flat, in row-major order.
//!
//! An array that is mostly zeros would make both the text and the executable as large as
//! itself. It is defined as all zeros, and its other items are copied in before `main` runs.

use std::ops::Range;

use super::names::{Symbols, c_string, element_of};
use super::{Output, Support, number, type_name};
use crate::ir::{Callee, Const, GlobalData, Module, Text, Variable};

/// The most zeros that are written out for each item that is not zero, and for each array.
const ZEROS_PER_ITEM: u32 = 16;
const ZEROS_PER_ARRAY: u32 = 256;

pub fn define(out: &mut Output, symbols: &Symbols) {
    for (global, data) in &symbols.module.globals {
        let GlobalData { variable, init } = data;
        let value = match init.first() {
            _ if !variable.is_array() => items(variable, init, 0..1),
            Some(_) if !is_sparse(data) => array(variable, init, 0..variable.length()),
            _ => format!("{} zeroinitializer", storage_type(variable)),
        };
        out.line(format_args!("{} = internal global {value}", symbols.global(global)));
    }
    for (text, bytes) in &symbols.module.texts {
        out.line(format_args!("{} = private constant {}", text_name(text), c_string(bytes)));
    }
}

pub fn text_name(text: Text) -> String {
    format!("@.{text}")
}

pub fn storage_type(variable: &Variable) -> String {
    match variable.is_array() {
        true => format!("[{} x {}]", variable.length(), type_name(variable.ty)),
        false => type_name(variable.ty).to_owned(),
    }
}

pub fn need_filling(module: &Module) -> bool {
    module.globals.values().any(is_sparse)
}

/// Writes a `@main` that fills the sparse arrays, if there are any.
pub fn fill_then_run(out: &mut Output, symbols: &Symbols) {
    let module = symbols.module;
    let Some(main) = module.main.filter(|&main| !symbols.is_entry(main)) else { return };
    let mut copies = Vec::new();
    for (global, data) in module.globals.iter().filter(|(_, data)| is_sparse(data)) {
        let (name, variable) = (symbols.global(global), &data.variable);
        let element = type_name(variable.ty);
        for run in data.init.chunk_by(|left, right| right.0 - left.0 <= ZEROS_PER_ITEM) {
            let indices = run[0].0..run[run.len() - 1].0 + 1;
            let (start, length) = (indices.start, indices.len());
            out.line(format_args!(
                "{name}.from.{start} = private constant {}",
                array(variable, run, indices)
            ));
            let to = element_of(&name, element, variable.length() as usize, start);
            copies.push(format!(
                "  call void @llvm.memcpy.p0i8.p0i8.i64(i8* bitcast ({element}* {to} to i8*), \
                 i8* bitcast ([{length} x {element}]* {name}.from.{start} to i8*), i64 {}, i1 false)",
                length * 4
            ));
        }
    }
    out.needs.insert(Support::Memcpy);
    out.line("\ndefine i32 @main() {\nentry:");
    copies.iter().for_each(|copy| out.line(copy));
    out.line(format_args!("  %status = call i32 {}()", symbols.callee(Callee::Func(main))));
    out.line("  ret i32 %status\n}");
}

fn is_sparse(GlobalData { variable, init }: &GlobalData) -> bool {
    let written = (init.len() as u64) * u64::from(ZEROS_PER_ITEM) + u64::from(ZEROS_PER_ARRAY);
    !init.is_empty() && u64::from(variable.length()) > written
}

/// The type and value of an array of the items at `indices`.
fn array(variable: &Variable, init: &[(u32, Const)], indices: Range<u32>) -> String {
    format!("[{} x {}] [{}]", indices.len(), type_name(variable.ty), items(variable, init, indices))
}

fn items(variable: &Variable, init: &[(u32, Const)], indices: Range<u32>) -> String {
    let mut given = init.iter().peekable();
    let item = |index| {
        let value = given.next_if(|item| item.0 == index).map(|item| item.1);
        format!("{} {}", type_name(variable.ty), number(value.unwrap_or(Const::zero(variable.ty))))
    };
    indices.map(item).collect::<Vec<_>>().join(", ")
}
