//! Alias and side-effect analysis: what each instruction may read and write, calls included.
//!
//! One array may have two names: a global's and a parameter's, or those of two parameters. A read
//! lists only the name that it uses, and a write lists every name that its array may have. So an
//! instruction can change what another one reads only if the two lists meet.

use std::ops::BitOrAssign;

use bitflags::bitflags;
use rustc_hash::FxHashMap;

use crate::ir::{Block, Callee, Func, Function, Global, Module, Op, Passed, Place, Slot, Value};

bitflags! {
    /// A set of variables. Several may share a bit, which only makes the answers more cautious.
    #[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
    pub struct Places: u128 {
        const GLOBAL_ARRAYS = (1 << FIRST_PARAM) - 1;
        /// The arrays that the function was passed.
        const PARAMS = (1 << FIRST_SCALAR) - (1 << FIRST_PARAM);
        const GLOBAL_SCALARS = (1 << FIRST_LOCAL) - (1 << FIRST_SCALAR);
        const LOCAL_ARRAYS = (1 << FIRST_OUTSIDE) - (1 << FIRST_LOCAL);
        /// Forth's memory and its stacks.
        const ARENA = 1 << FIRST_OUTSIDE;
        const STACKS = 2 << FIRST_OUTSIDE;
        /// What the host may read and write besides the arrays that it is passed.
        const OUTSIDE = Self::ARENA.bits() | Self::STACKS.bits();
    }
}

/// Where each kind of variable starts among the bits. Global arrays have 0 to 47, parameters 48 to
/// 63, global scalars 64 to 109, and local arrays 110 to 125.
const FIRST_PARAM: u32 = Passed::GLOBAL_BITS;
const FIRST_SCALAR: u32 = FIRST_PARAM + Passed::PARAM_BITS;
const FIRST_LOCAL: u32 = 110;
const FIRST_OUTSIDE: u32 = 126;

impl Places {
    fn scalar(global: Global) -> Places {
        Places::from_bits_retain(
            1 << (FIRST_SCALAR + global.as_u32() % (FIRST_LOCAL - FIRST_SCALAR)),
        )
    }

    fn local(slot: Slot) -> Places {
        Places::from_bits_retain(1 << (FIRST_LOCAL + slot.as_u32() % (FIRST_OUTSIDE - FIRST_LOCAL)))
    }

    /// These two take the bits of a [`Passed`].
    fn arrays(bits: u64) -> Places {
        Places::from_bits_retain(bits.into()) & Places::GLOBAL_ARRAYS
    }

    fn params(bits: u64) -> Places {
        Places::from_bits_retain(u128::from(bits) << FIRST_PARAM) & Places::PARAMS
    }

    /// The name by which a load or a store reaches its place.
    pub fn of(function: &Function, place: Place) -> Places {
        match place {
            Place::Slot(_) => Places::empty(),
            Place::Global(global) => Places::scalar(global),
            Place::Element(pointer) => Places::of_pointer(function, pointer),
        }
    }

    /// Empty if the value is not a pointer.
    fn of_pointer(function: &Function, pointer: Value) -> Places {
        let outer = Places::PARAMS | Places::GLOBAL_ARRAYS;
        match function.root(pointer) {
            Op::GlobalArray(_, global) => Places::arrays(Passed::global_bit(global)),
            Op::LocalArray(slot) => Places::local(slot),
            _ if !function.is_pointer(pointer) => Places::empty(),
            Op::Load(_, Place::Slot(slot)) if function.is_param(slot) => {
                function.passed[slot].map_or(outer, |passed| Places::params(passed.own))
            }
            _ => outer | Places::LOCAL_ARRAYS,
        }
    }

    /// These, and every other name that they may have in a function.
    pub fn with_aliases(self, function: &Function) -> Places {
        let mut all = self;
        if self.intersects(Places::PARAMS | Places::GLOBAL_ARRAYS) {
            for passed in function.passed.values().flatten() {
                let own = Places::params(passed.own);
                let aliases = Places::params(passed.params) | Places::arrays(passed.globals);
                if self.intersects(own) {
                    all |= aliases;
                }
                if self.intersects(aliases) {
                    all |= own;
                }
            }
        }
        all
    }
}

/// False only if two pointers cannot point into the same array.
pub fn may_alias(function: &Function, a: Value, b: Value) -> bool {
    let [of_a, of_b] = [a, b].map(|pointer| Places::of_pointer(function, pointer));
    function.type_of(a) == function.type_of(b) && of_a.with_aliases(function).intersects(of_b)
}

/// What an instruction, or a whole function, may read and write.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Effect {
    pub reads: Places,
    pub writes: Places,
}

impl Effect {
    const ANY: Effect = Effect { reads: Places::all(), writes: Places::all() };
}

impl BitOrAssign for Effect {
    fn bitor_assign(&mut self, other: Effect) {
        self.reads |= other.reads;
        self.writes |= other.writes;
    }
}

/// What each function may do, as its callers see it.
#[derive(Default)]
pub struct Effects {
    summaries: FxHashMap<Func, Effect>,
}

impl Effects {
    /// `funcs` have their callees first. Any other function may do anything.
    pub fn of(module: &Module, funcs: &[Func]) -> Self {
        let summaries = funcs.iter().map(|&func| (func, Effect::default())).collect();
        let mut effects = Effects { summaries };
        // The sets only grow, so this ends. Only recursion makes it take more than two sweeps.
        let mut grew = true;
        while grew {
            grew = false;
            for &func in funcs {
                let summary = effects.summary(&module.functions[func]);
                grew |= effects.summaries.insert(func, summary) != Some(summary);
            }
        }
        effects
    }

    fn summary(&self, function: &Function) -> Effect {
        let mut all = Effect::default();
        for value in function.all_insts() {
            all |= self.by_name(function, value);
        }
        Effect {
            reads: all.reads & !Places::LOCAL_ARRAYS,
            writes: all.writes & !Places::LOCAL_ARRAYS,
        }
    }

    pub fn of_inst(&self, function: &Function, value: Value) -> Effect {
        let Effect { reads, writes } = self.by_name(function, value);
        Effect { reads, writes: writes.with_aliases(function) }
    }

    /// What any instruction of these blocks may write.
    pub fn writes(&self, function: &Function, blocks: &[Block]) -> Places {
        let mut all = Places::empty();
        for &value in blocks.iter().flat_map(|&block| function.insts(block)) {
            all |= self.by_name(function, value).writes;
        }
        all.with_aliases(function)
    }

    /// An instruction's effect on the names that it uses itself.
    fn by_name(&self, function: &Function, value: Value) -> Effect {
        let reading = |reads| Effect { reads, writes: Places::empty() };
        let writing = |writes| Effect { reads: Places::empty(), writes };
        match function.ops[value] {
            Op::Load(_, from) => reading(Places::of(function, from)),
            Op::Store(to, _) => writing(Places::of(function, to)),
            Op::Zero(array) | Op::Init { array, .. } => writing(Places::local(array)),
            Op::Fetch(..) => reading(Places::ARENA),
            Op::Put(..) => writing(Places::ARENA),
            Op::Peek(..) | Op::Depth(_) | Op::Require(..) => reading(Places::STACKS),
            Op::Poke(..) | Op::Shift(..) => writing(Places::STACKS),
            Op::Execute(_) => Effect::ANY,
            Op::Call { callee, args, .. } => {
                let host = Places::PARAMS | Places::OUTSIDE;
                let summary = match callee {
                    Callee::Func(func) => self.summaries.get(&func).copied().unwrap_or(Effect::ANY),
                    Callee::Import(_) => Effect { reads: host, writes: host },
                };
                let mut arguments = Places::empty();
                for &arg in function.args(args) {
                    arguments |= Places::of_pointer(function, arg);
                }
                // The callee's parameters are the caller's arguments.
                let in_caller = |places: Places| {
                    let shared = places & !(Places::PARAMS | Places::LOCAL_ARRAYS);
                    if places.intersects(Places::PARAMS) { shared | arguments } else { shared }
                };
                Effect { reads: in_caller(summary.reads), writes: in_caller(summary.writes) }
            }
            _ => Effect::default(),
        }
    }
}
