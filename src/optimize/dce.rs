//! Dead code elimination (DCE): keeps what has an effect or may fault, and all that this needs.
//!
//! ```c
//! int f(int a) { return (a + 5) * 0; }
//! ```
//! ```text
//! before            │ after
//! entry:            │ entry:
//!   %0 = load a     │   return 0
//!   %1 = add %0, 5  │
//!   return 0        │
//! ```
//!
//! Here `gvn` has folded the product, and left the sum unused.

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;

use super::edit;
use crate::ir::{Function, Value};

pub fn run(function: &mut Function) {
    let mut work: Vec<Value> =
        function.all_insts().filter(|&it| !function.is_removable(it)).collect();
    work.extend(function.layout.iter().filter_map(|&block| function.terminator(block).operand()));
    let mut live = FixedBitSet::with_capacity(function.ops.len());
    while let Some(value) = work.pop() {
        if !live.put(value.index()) {
            function.each_operand(value, |operand| work.push(operand));
        }
    }
    edit::retain(function, |_, value| live.contains(value.index()));
}
