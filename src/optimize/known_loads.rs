//! What memory is known to hold at a point: the loads that need not be made again.

use super::context::Context;
use super::effects::Places;
use crate::ir::{BinOp, Const, Function, Op, Place, Value};

/// Older facts are forgotten, which keeps each step short.
const MAX_FACTS: usize = 24;

#[derive(Default, Clone)]
pub struct KnownLoads(Vec<Fact>);

#[derive(Clone, Copy, PartialEq)]
struct Fact {
    /// A load, or a call that writes nothing.
    read: Op,
    result: Value,
    reads: Places,
}

impl KnownLoads {
    /// The result that this read had, if it would have the same now.
    pub fn find(&self, function: &Function, read: Op) -> Option<Value> {
        let same = |fact: &&Fact| match (fact.read, read) {
            (Op::Call { callee: a, args: x, .. }, Op::Call { callee: b, args: y, .. }) => {
                a == b && function.args(x) == function.args(y)
            }
            (known, _) => known == read,
        };
        self.0.iter().find(same).map(|fact| fact.result)
    }

    pub fn learn(&mut self, read: Op, result: Value, reads: Places) {
        if self.0.len() == MAX_FACTS {
            self.0.remove(0);
        }
        self.0.push(Fact { read, result, reads });
    }

    pub fn forget(&mut self, writes: Places) {
        self.0.retain(|fact| !fact.reads.intersects(writes));
    }

    /// Forgets what a store through `pointer` may change.
    pub fn forget_element(&mut self, function: &Function, pointer: Value, writes: Places) {
        self.0.retain(|fact| match fact.read {
            Op::Load(_, Place::Global(_)) => true,
            Op::Load(_, Place::Element(other)) if differ(function, pointer, other) => true,
            _ => !fact.reads.intersects(writes),
        });
    }

    /// Keeps what is also known on another path.
    pub fn meet(&mut self, other: &KnownLoads) {
        self.0.retain(|fact| other.0.contains(fact));
    }
}

/// Whether two pointers are the same subscript of one base, except for different constants.
fn differ(function: &Function, a: Value, b: Value) -> bool {
    let split = |pointer| {
        let Op::Element { base, index, stride, .. } = function.ops[pointer] else { return None };
        Some(match function.ops[index] {
            Op::Const(number) => ((base, stride, None), number.bits()),
            Op::Binary(BinOp::Add, _, x, k) if let Some(k) = function.as_integer(k) => {
                ((base, stride, Some(x)), k)
            }
            _ => ((base, stride, Some(index)), 0),
        })
    };
    matches!((split(a), split(b)), (Some(a), Some(b)) if a.0 == b.0 && a.1 != b.1)
}

/// The value of a load from a global that nothing ever writes.
pub fn initial_value(function: &Function, context: &Context, place: Place) -> Option<Const> {
    let (global, index) = match place {
        Place::Global(global) => (global, 0),
        Place::Element(pointer) => match function.ops[pointer] {
            Op::Element { base, index, stride: 1, .. }
                if let Op::GlobalArray(_, global) = function.ops[base] =>
            {
                (global, u32::try_from(function.as_integer(index)?).ok()?)
            }
            _ => return None,
        },
        Place::Slot(_) => return None,
    };
    let data = &context.module.globals[global];
    if context.plan.summary.is_written(global) || index >= data.variable.length() {
        return None;
    }
    let item = data.init.binary_search_by_key(&index, |item| item.0);
    Some(item.map_or(Const::zero(data.variable.ty), |item| data.init[item].1))
}
