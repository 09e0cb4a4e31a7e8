//! What to optimise, for what, and what is known of the rest of the program.

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;

use super::points_to::ArrayArguments;
use crate::ir::{Callee, Func, Function, Global, Op, Place, Value};

pub struct Plan<'a> {
    /// The functions whose code is wanted.
    pub roots: &'a [Func],
    /// Callees that have never run, and so are not worth inlining.
    pub cold: &'a [Func],
    pub summary: &'a Summary,
    /// How many elements the constant tables that the optimiser adds may have in all.
    pub table_room: u32,
    pub target: Target,
}

/// What will be made of the optimised IR.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target {
    /// Threaded code, for the inner interpreter.
    Threaded,
    /// Machine code.
    Machine,
}

/// What the optimiser must know of every function of a program, hot or not.
#[derive(Default)]
pub struct Summary {
    written: FixedBitSet,
    pub arguments: ArrayArguments,
}

impl Summary {
    /// Adds `function`, which is `func`.
    pub fn note(&mut self, func: Func, function: &Function) {
        for op in function.ops.values() {
            match *op {
                Op::Store(Place::Global(global), _) => self.written.grow_and_insert(global.index()),
                Op::Store(Place::Element(pointer), _) => self.note_array(function, pointer),
                Op::Store(Place::Slot(slot), pointer) if function.slots[slot].ty.is_pointer() => {
                    self.note_array(function, pointer);
                    if function.is_param(slot) {
                        self.arguments.note_store(func, slot);
                    }
                }
                Op::Call { callee, args, .. } => {
                    let args = function.args(args);
                    for &arg in args {
                        self.note_array(function, arg);
                    }
                    if let Callee::Func(callee) = callee {
                        self.arguments.note(func, function, callee, args);
                    }
                }
                _ => {}
            }
        }
    }

    /// An array counts as written once it is passed on.
    fn note_array(&mut self, function: &Function, pointer: Value) {
        if let Op::GlobalArray(_, global) = function.root(pointer) {
            self.written.grow_and_insert(global.index());
        }
    }

    /// False if the global always has its first value.
    pub fn is_written(&self, global: Global) -> bool {
        self.written.contains(global.index())
    }
}
