//! The block in which each instruction stands, and so whether a loop can change its value.

use std::ops::Index;

use cranelift_entity::SecondaryMap;

use super::{Loop, Loops};
use crate::ir::{Block, Function, Value};

/// Indexed by a value, this gives its block; none for a constant.
#[derive(Default)]
pub struct Homes(SecondaryMap<Value, Option<Block>>);

impl Homes {
    pub fn new(function: &Function) -> Homes {
        let mut homes = Homes(SecondaryMap::with_capacity(function.ops.len()));
        for &block in &function.layout {
            for &value in function.insts(block) {
                homes.set(value, block);
            }
        }
        homes
    }

    pub fn set(&mut self, value: Value, block: Block) {
        self.0[value] = Some(block);
    }

    /// Whether a value is the same on every turn of a loop. In SSA form, it is if it is computed
    /// outside.
    pub fn is_invariant(&self, loops: &Loops, a_loop: &Loop, value: Value) -> bool {
        self.0[value].is_none_or(|home| !loops.contains(a_loop, home))
    }
}

impl Index<Value> for Homes {
    type Output = Option<Block>;

    fn index(&self, value: Value) -> &Option<Block> {
        &self.0[value]
    }
}
