//! Global variables and string literals. Every array is flat, in row-major order.
//!
//! An array that is mostly zeros would make both the text and the executable as large as
//! itself. It is defined as all zeros, and its other items are stored before `main` runs.

use super::names::{Symbols, text_name};
use super::output::Output;
use super::syntax::{c_string, first_element, number, storage_type, type_name};
use crate::ir::{Const, GlobalData, Module, Variable};

/// The most zeros that are written out for each item that is not zero, and for each array.
const ZEROS_PER_ITEM: u32 = 16;
const ZEROS_PER_ARRAY: u32 = 256;

/// The definition of each global and each string.
pub fn definitions(symbols: &Symbols) -> Vec<String> {
    let mut lines = Vec::new();
    for (global, data) in &symbols.module.globals {
        let GlobalData { variable, init } = data;
        let value = match init.first() {
            _ if !variable.is_array() => items(variable, init),
            Some(_) if !is_sparse(data) => {
                format!("{} [{}]", storage_type(variable), items(variable, init))
            }
            _ => format!("{} zeroinitializer", storage_type(variable)),
        };
        lines.push(format!("{} = internal global {value}", symbols.global(global)));
    }
    for (text, bytes) in &symbols.module.texts {
        lines.push(format!("{} = private constant {}", text_name(text), c_string(bytes)));
    }
    lines
}

/// Whether [`fill`] has anything to write.
pub fn need_filling(module: &Module) -> bool {
    module.globals.values().any(is_sparse)
}

/// Writes the instructions that give the sparse arrays their items.
pub fn fill(out: &mut Output, symbols: &Symbols) {
    for (global, data) in symbols.module.globals.iter().filter(|(_, data)| is_sparse(data)) {
        let GlobalData { variable, init } = data;
        let (element, length) = (type_name(variable.ty), variable.length() as usize);
        let first = first_element(&symbols.global(global), element, length);
        out.store_items(&format!("bitcast ({element}* {first} to i32*)"), init);
    }
}

/// Whether an array has items, but too many zeros to write out.
fn is_sparse(GlobalData { variable, init }: &GlobalData) -> bool {
    let written = (init.len() as u64) * u64::from(ZEROS_PER_ITEM) + u64::from(ZEROS_PER_ARRAY);
    !init.is_empty() && u64::from(variable.length()) > written
}

/// Every element with its type, zeros included.
fn items(variable: &Variable, init: &[(u32, Const)]) -> String {
    let mut given = init.iter().peekable();
    let item = |index| {
        let value = given.next_if(|item| item.0 == index).map(|item| item.1);
        format!("{} {}", type_name(variable.ty), number(value.unwrap_or(Const::zero(variable.ty))))
    };
    (0..variable.length()).map(item).collect::<Vec<_>>().join(", ")
}
