//! Removes the instructions that nothing observable depends on.

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;

use super::edit;
use crate::ir::{Function, Value};

pub fn run(function: &mut Function) {
    let needed = |&value: &Value| function.ops[value].has_effect() || function.may_fault(value);
    let mut work: Vec<Value> = function.all_insts().filter(needed).collect();
    work.extend(function.layout.iter().filter_map(|&block| function.terminator(block).operand()));
    let mut live = FixedBitSet::with_capacity(function.ops.len());
    while let Some(value) = work.pop() {
        if !live.put(value.index()) {
            function.each_operand(value, |operand| work.push(operand));
        }
    }
    edit::retain(function, |_, value| live.contains(value.index()));
}
