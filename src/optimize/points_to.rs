//! Interprocedural points-to analysis: finds which arrays each array parameter may be given. One
//! that always gets the same global becomes that global.
//!
//! ```c
//! int x[9];
//! void f(int a[]) { a[2] = 7; }
//! int main() { f(x); return 0; }
//! ```
//! ```text
//! before                │ after
//! entry:                │ entry:
//!   %0 = load a         │   %0 = element @x, 2
//!   %1 = element %0, 2  │   store [%0], 7
//!   store [%1], 7       │   return
//!   return              │
//! ```
//!
//! Where the calls are `g(x, y)` and `g(y, x)`, it still finds that the two parameters are never
//! one array. A store through one then leaves a load through the other alone. The analysis is flow-
//! insensitive: it looks only at the arguments of the calls.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::edit;
use crate::analysis::{Flat, Lattice};
use crate::ir::{Func, Function, Global, Module, Op, Passed, Place, Slot, Value};

/// Facts only rise, so the sweeps end; but a long chain of calls could take many.
const MAX_SWEEPS: usize = 16;
/// Each pair of a call's arrays is compared.
const MAX_ARRAYS: usize = 64;

/// The arrays that the calls of a program pass.
#[derive(Default)]
pub struct ArrayArguments {
    /// Those of one call stand together, and have its number.
    all: Vec<Argument>,
    calls: u32,
}

#[derive(Clone, Copy)]
struct Argument {
    call: u32,
    caller: Func,
    callee: Func,
    param: Slot,
    source: ArraySource,
    /// Whether it has no subscript.
    is_whole: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum ArraySource {
    Global(Global),
    /// An array of the caller's, and its length.
    Local(Slot, u32),
    Param(Slot),
    Unknown,
}

/// What one parameter has been seen to get.
#[derive(Clone, Default, PartialEq)]
struct Fact {
    /// As in [`Passed`].
    globals: u64,
    params: u64,
    has_offset: bool,
    length: Flat<u32>,
    only: Flat<Global>,
}

pub struct PointsTo(FxHashMap<(Func, Slot), Fact>);

impl ArrayArguments {
    /// Adds a call that `caller`, which is `function`, makes.
    pub fn note(&mut self, caller: Func, function: &Function, callee: Func, args: &[Value]) {
        self.calls += 1;
        for (&arg, position) in args.iter().zip(0..) {
            if !function.is_pointer(arg) {
                continue;
            }
            let source = match function.root(arg) {
                Op::GlobalArray(_, global) => ArraySource::Global(global),
                Op::LocalArray(slot) => ArraySource::Local(slot, function.slots[slot].length()),
                Op::Load(_, Place::Slot(slot)) if function.is_param(slot) => {
                    ArraySource::Param(slot)
                }
                _ => ArraySource::Unknown,
            };
            let is_whole = !matches!(function.ops[arg], Op::Element { .. });
            let (call, param) = (self.calls, Slot::from_u32(position));
            self.all.push(Argument { call, caller, callee, param, source, is_whole });
        }
    }

    /// Adds a store to a parameter, after which it may be any array.
    pub fn note_store(&mut self, func: Func, param: Slot) {
        self.calls += 1;
        let (call, source, is_whole) = (self.calls, ArraySource::Unknown, false);
        self.all.push(Argument { call, caller: func, callee: func, param, source, is_whole });
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// These must be all the calls of the program.
    pub fn solve(&self, module: &Module) -> PointsTo {
        let mut solution = PointsTo(FxHashMap::default());
        for _ in 0..MAX_SWEEPS {
            let mut rose = false;
            // A caller is usually defined after its callees, so the last calls go first.
            for call in self.all.chunk_by(|a, b| a.call == b.call).rev() {
                for argument in call {
                    let fact = solution.of_argument(argument, call, module);
                    let param = (argument.callee, argument.param);
                    rose |= solution.0.entry(param).or_default().join(&fact);
                }
            }
            if !rose {
                return solution;
            }
        }
        PointsTo(FxHashMap::default())
    }
}

impl Fact {
    const ANY: Fact = Fact {
        globals: u64::MAX,
        params: u64::MAX,
        has_offset: true,
        length: Flat::Top,
        only: Flat::Top,
    };

    fn join(&mut self, other: &Fact) -> bool {
        let old = self.clone();
        self.globals |= other.globals;
        self.params |= other.params;
        self.has_offset |= other.has_offset;
        self.length.join(&other.length);
        self.only.join(&other.only);
        *self != old
    }
}

impl PointsTo {
    fn of_param(&self, func: Func, param: Slot) -> Fact {
        self.0.get(&(func, param)).cloned().unwrap_or_default()
    }

    fn of_argument(&self, argument: &Argument, call: &[Argument], module: &Module) -> Fact {
        let mut fact = match argument.source {
            _ if call.len() > MAX_ARRAYS => return Fact::ANY,
            ArraySource::Unknown => return Fact::ANY,
            ArraySource::Param(param) => self.of_param(argument.caller, param),
            ArraySource::Local(_, length) => {
                Fact { length: Flat::Just(length), only: Flat::Top, ..Fact::default() }
            }
            ArraySource::Global(global) => Fact {
                globals: Passed::global_bit(global),
                length: Flat::Just(module.globals[global].variable.length()),
                only: Flat::Just(global),
                ..Fact::default()
            },
        };
        fact.has_offset |= !argument.is_whole;
        fact.params = 0;
        for other in call {
            if self.may_be_one_array(argument.caller, argument.source, other.source) {
                fact.params |= Passed::param_bit(other.param);
            }
        }
        fact
    }

    fn may_be_one_array(&self, caller: Func, a: ArraySource, b: ArraySource) -> bool {
        match (a, b) {
            (ArraySource::Unknown, _) | (_, ArraySource::Unknown) => true,
            (ArraySource::Param(a), ArraySource::Param(b)) => {
                self.of_param(caller, a).params & Passed::param_bit(b) != 0
                    || self.of_param(caller, b).params & Passed::param_bit(a) != 0
            }
            (ArraySource::Param(param), ArraySource::Global(global))
            | (ArraySource::Global(global), ArraySource::Param(param)) => {
                self.of_param(caller, param).globals & Passed::global_bit(global) != 0
            }
            // A parameter was made before the caller's own arrays were.
            _ => a == b,
        }
    }

    /// Tells `function`, which is `func`, what its array parameters are.
    pub fn apply(&self, func: Func, function: &mut Function) {
        let mut constants = Vec::new();
        for param in function.params() {
            let Some(fact) = self.0.get(&(func, param)) else { continue };
            let length = match fact.length {
                Flat::Bottom => continue,
                Flat::Just(length) => Some(length),
                Flat::Top => None,
            };
            let (own, is_whole) = (Passed::param_bit(param), !fact.has_offset);
            function.passed[param] =
                Some(Passed { own, params: fact.params, globals: fact.globals, is_whole, length });
            if is_whole && let Flat::Just(global) = fact.only {
                constants.resize(param.index(), None);
                constants.push(Some(global));
            }
        }
        for op in function.ops.values_mut() {
            if let Op::Load(ty, Place::Slot(slot)) = *op
                && let Some(&Some(global)) = constants.get(slot.index())
            {
                *op = Op::GlobalArray(ty.element(), global);
            }
        }
        // A constant stands in no block.
        edit::retain(function, |function, value| !function.ops[value].is_constant());
    }
}
