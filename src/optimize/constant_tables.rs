//! Constant array promotion: a local array that is filled with the same numbers each time, and then
//! only read, becomes a constant global.
//!
//! ```c
//! int f(int m) { int days[3] = {31, 28, 31}; return days[m]; }
//! ```
//! ```text
//! before                   │ after
//! entry:                   │ entry:
//!   %0 = load m            │   %0 = load m
//!   zero days              │   %1 = element @0, %0
//!   init days[0], 31       │   %2 = load [%1]
//!   init days[1], 28       │   return %2
//!   init days[2], 31       │
//!   %1 = element days, %0  │
//!   %2 = load [%1]         │
//!   return %2              │
//! ```

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;

use super::dce;
use super::edit;
use super::effects::{Effects, Places};
use crate::ir::{
    Block, Cfg, Const, Dominators, Func, Function, GlobalData, Module, Op, Place, Slot, Value,
};

/// `room` is how many elements the new globals may still have.
pub fn run(module: &mut Module, func: Func, effects: &Effects, room: &mut u32) {
    let function = &module.functions[func];
    if !function.has_arrays() {
        return;
    }
    let tables = survey(function, effects);
    let mut is_filler = SecondaryMap::<Value, bool>::new();
    let mut globals = SecondaryMap::new();
    for (slot, table) in tables.iter().filter(|(_, it)| !it.is_changeable && it.block.is_some()) {
        let mut variable = module.functions[func].slots[slot].clone();
        let Some(left) = room.checked_sub(variable.length().max(1)) else { continue };
        *room = left;
        (variable.name, variable.constant) = (None, true);
        let (ty, init) = (variable.ty, table.items.clone().into_iter().collect());
        let global = module.globals.push(GlobalData { variable, init });
        globals[slot] = Some(Op::GlobalArray(ty, global));
        for &filler in &table.fillers {
            is_filler[filler] = true;
        }
    }
    let function = &mut module.functions[func];
    for op in function.ops.values_mut() {
        if let Op::LocalArray(slot) = *op {
            *op = globals[slot].unwrap_or(*op);
        }
    }
    edit::retain(function, |_, value| !is_filler[value]);
    dce::run(function);
}

#[derive(Default, Clone)]
struct Table {
    /// The one block that fills it, the instructions that do, and what they leave in it.
    block: Option<Block>,
    fillers: Vec<Value>,
    items: BTreeMap<u32, Const>,
    is_read: bool,
    is_changeable: bool,
}

fn survey(function: &Function, effects: &Effects) -> SecondaryMap<Slot, Table> {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let mut tables = SecondaryMap::<Slot, Table>::new();
    for &block in cfg.order() {
        for &value in function.insts(block) {
            if let Some((array, item)) = filler(function, value) {
                let table = &mut tables[array];
                table.is_changeable |= table.is_read || *table.block.get_or_insert(block) != block;
                table.fillers.push(value);
                match item {
                    Some((index, number)) => drop(table.items.insert(index, number)),
                    None => table.items.clear(),
                }
                continue;
            }
            let op = function.ops[value];
            // An array that goes into a phi may be written under that name.
            let writes = matches!(op, Op::Phi(..))
                || effects.of_inst(function, value).writes.intersects(!Places::OUTSIDE);
            let mut touch = |array: Slot| {
                let table = &mut tables[array];
                table.is_read = true;
                table.is_changeable |=
                    writes || table.block.is_none_or(|filled| !dominators.dominates(filled, block));
            };
            match op {
                Op::Init { array, .. } => touch(array),
                Op::Element { .. } => {}
                _ => function.each_operand(value, |operand| {
                    if let Op::LocalArray(array) = function.root(operand) {
                        touch(array);
                    }
                }),
            }
        }
    }
    tables
}

/// The array that an instruction stores a known number in, with the index and the number;
/// with neither if it zeroes the array.
fn filler(function: &Function, value: Value) -> Option<(Slot, Option<(u32, Const)>)> {
    let (array, index, stored) = match function.ops[value] {
        Op::Zero(array) => return Some((array, None)),
        Op::Init { array, index, value } => (array, index, value),
        Op::Store(Place::Element(pointer), stored) => {
            let Op::Element { base, index, stride: 1, .. } = function.ops[pointer] else {
                return None;
            };
            let Op::LocalArray(array) = function.ops[base] else { return None };
            (array, function.as_integer(index)?.try_into().ok()?, stored)
        }
        _ => return None,
    };
    if index >= function.slots[array].length() {
        return None;
    }
    Some((array, Some((index, function.as_const(stored)?))))
}
