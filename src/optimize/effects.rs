//! What each instruction may read and write, calls included.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use crate::ir::{Block, Callee, Func, Function, Global, Module, Op, Place, Slot, Value};

/// A set of variables. Several may share a bit, which only makes the answers more cautious.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Places(u128);

impl Places {
    pub const NONE: Places = Places(0);
    const ALL: Places = Places(u128::MAX);
    /// The first 48 bits are for the global scalars, and the next 48 for the global arrays.
    const GLOBAL_BITS: usize = 48;
    const GLOBALS: Places = Places((1 << 96) - 1);
    const GLOBAL_ARRAYS: Places = Places(Self::GLOBALS.0 >> 48 << 48);
    /// Forth's arena, and the world that the host sees.
    const ARENA: Places = Places(1 << 96);
    const STACKS: Places = Places(1 << 97);
    pub const OUTSIDE: Places = Places(Self::ARENA.0 | Self::STACKS.0);
    /// Whatever the function was passed.
    const PASSED: Places = Places(1 << 98);
    /// The last sixteen bits are for the function's own arrays.
    const OWN: Places = Places(0xffff << 112);

    fn scalar(global: Global) -> Places {
        Places(1 << (global.index() % Self::GLOBAL_BITS))
    }

    fn array(global: Global) -> Places {
        Places(Places::scalar(global).0 << Self::GLOBAL_BITS)
    }

    fn local(slot: Slot) -> Places {
        Places(1 << (112 + slot.as_u32() % 16))
    }

    pub fn meets(self, other: Places) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Places {
    type Output = Places;

    fn bitor(self, other: Places) -> Places {
        Places(self.0 | other.0)
    }
}

impl BitAnd for Places {
    type Output = Places;

    fn bitand(self, other: Places) -> Places {
        Places(self.0 & other.0)
    }
}

impl Not for Places {
    type Output = Places;

    fn not(self) -> Places {
        Places(!self.0)
    }
}

impl BitOrAssign for Places {
    fn bitor_assign(&mut self, other: Places) {
        self.0 |= other.0;
    }
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Effect {
    pub reads: Places,
    pub writes: Places,
}

impl Effect {
    const ANY: Effect = Effect { reads: Places::ALL, writes: Places::ALL };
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
        let Effect { reads, writes } = self.of_blocks(function, &function.layout);
        Effect { reads: reads & !Places::OWN, writes: writes & !Places::OWN }
    }

    /// The arrays that a value may point into; none if it is not a pointer.
    fn targets(function: &Function, mut pointer: Value) -> Places {
        while let Op::Element { base, .. } = function.ops[pointer] {
            pointer = base;
        }
        let outer = Places::PASSED | Places::GLOBAL_ARRAYS;
        match function.ops[pointer] {
            Op::GlobalArray(_, global) => Places::array(global),
            Op::LocalArray(slot) => Places::local(slot),
            _ if !function.type_of(pointer).is_some_and(|ty| ty.is_pointer()) => Places::NONE,
            Op::Load(_, Place::Slot(slot)) if function.slots[slot].is_borrowed_array() => {
                Places::local(slot)
            }
            Op::Load(_, Place::Slot(slot)) if slot.as_u32() < function.param_count => outer,
            _ => outer | Places::OWN,
        }
    }

    pub fn of_inst(&self, function: &Function, value: Value) -> Effect {
        let reading = |reads| Effect { reads, writes: Places::NONE };
        let writing = |writes| Effect { reads: Places::NONE, writes };
        let place = |place| match place {
            Place::Slot(_) => Places::NONE,
            Place::Global(global) => Places::scalar(global),
            Place::Element(pointer) => Effects::targets(function, pointer),
        };
        match function.ops[value] {
            Op::Load(_, from) => reading(place(from)),
            Op::Store(to, _) => writing(place(to)),
            Op::Zero(array) | Op::Init { array, .. } => writing(Places::local(array)),
            Op::Fetch(..) => reading(Places::ARENA),
            Op::Put(..) => writing(Places::ARENA),
            Op::Peek(..) | Op::Depth(_) | Op::Require(..) => reading(Places::STACKS),
            Op::Poke(..) | Op::Shift(..) => writing(Places::STACKS),
            Op::Execute(_) => Effect::ANY,
            Op::Call { callee, args, .. } => {
                let host = Places::PASSED | Places::OUTSIDE;
                let summary = match callee {
                    Callee::Func(func) => self.summaries.get(&func).copied().unwrap_or(Effect::ANY),
                    Callee::Import(_) => Effect { reads: host, writes: host },
                };
                let passed = function
                    .args(args)
                    .iter()
                    .fold(Places::NONE, |all, &arg| all | Effects::targets(function, arg));
                let here = |places: Places| {
                    let shared = places & (Places::GLOBALS | Places::OUTSIDE);
                    if places.meets(Places::PASSED) { shared | passed } else { shared }
                };
                Effect { reads: here(summary.reads), writes: here(summary.writes) }
            }
            _ => Effect::default(),
        }
    }

    /// What any instruction of these blocks may do.
    pub fn of_blocks(&self, function: &Function, blocks: &[Block]) -> Effect {
        let mut all = Effect::default();
        for &value in blocks.iter().flat_map(|&block| function.insts(block)) {
            all |= self.of_inst(function, value);
        }
        all
    }
}
