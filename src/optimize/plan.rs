//! What to optimise, for what, and what is known of the rest of the program.

use cranelift_entity::EntityRef;
use fixedbitset::FixedBitSet;

use crate::ir::{Func, Function, Global, Op, Place, Value};

pub struct Plan<'a> {
    /// The functions whose code is wanted.
    pub roots: &'a [Func],
    /// Callees that have never run, and so are not worth inlining.
    pub cold: &'a [Func],
    pub written: &'a Written,
    /// How many elements the constant tables that the optimiser adds may have in all.
    pub table_room: u32,
    pub target: Target,
}

/// What will be made of the optimised IR.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Threaded,
    Machine,
}

/// The globals that any function of the program may write. The others keep their first values.
#[derive(Default)]
pub struct Written(FixedBitSet);

impl Written {
    /// Adds what a function may write. An array counts as written once it is passed on.
    pub fn note(&mut self, function: &Function) {
        for op in function.ops.values() {
            match *op {
                Op::Store(Place::Global(global), _) => self.0.grow_and_insert(global.index()),
                Op::Store(Place::Element(pointer), _) | Op::Store(Place::Slot(_), pointer) => {
                    self.note_array(function, pointer);
                }
                Op::Call { args, .. } => {
                    function.args(args).iter().for_each(|&arg| self.note_array(function, arg));
                }
                _ => {}
            }
        }
    }

    #[inline]
    fn note_array(&mut self, function: &Function, mut pointer: Value) {
        while let Op::Element { base, .. } = function.ops[pointer] {
            pointer = base;
        }
        if let Op::GlobalArray(_, global) = function.ops[pointer] {
            self.0.grow_and_insert(global.index());
        }
    }

    pub fn contains(&self, global: Global) -> bool {
        self.0.contains(global.index())
    }
}
