//! What each instruction may read and write, calls included.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

use super::Context;
use crate::ir::{Callee, Func, Function, Global, Module, Op, Place, Slot, Value};

/// A set of variables. Several may share a bit, which only makes the answers more cautious.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Places(u128);

impl Places {
    pub const NONE: Places = Places(0);
    const ALL: Places = Places(u128::MAX);
    const GLOBAL_BITS: usize = 94;
    const GLOBALS: Places = Places((1 << Self::GLOBAL_BITS) - 1);
    /// Forth's arena and stacks, and the world that the host sees.
    pub const OUTSIDE: Places = Places(1 << 94);
    /// In a summary: whatever the function was passed.
    const PASSED: Places = Places(1 << 95);
    /// Sixteen bits are for the callers' arrays, and the last sixteen for the function's own.
    const CALLERS: u32 = 96;
    const OWN: u32 = 112;

    pub fn global(global: Global) -> Places {
        Places(1 << (global.index() % Self::GLOBAL_BITS))
    }

    fn local(slot: Slot) -> Places {
        Places(1 << (Self::OWN + slot.as_u32() % 16))
    }

    /// The same arrays, as a callee sees them.
    fn passed_on(self) -> Places {
        Places(self.0 & ((1 << Self::OWN) - 1) | self.0 >> Self::OWN << Self::CALLERS)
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

/// A summary of each function, and what each array parameter may point at.
pub struct Effects {
    summaries: SecondaryMap<Func, Option<Effect>>,
    targets: FxHashMap<(Func, Slot), Places>,
    /// The globals that anything writes.
    pub written: Places,
}

const MAX_SWEEPS: usize = 16;

impl Effects {
    pub fn unknown() -> Self {
        Effects {
            summaries: SecondaryMap::new(),
            targets: FxHashMap::default(),
            written: Places::ALL,
        }
    }

    /// `funcs` are all that can run, callees first. The sets only grow, so the sweeps end.
    pub fn of(module: &Module, funcs: &[Func]) -> Self {
        let mut effects = Effects { written: Places::NONE, ..Effects::unknown() };
        for &func in funcs {
            effects.summaries[func] = Some(Effect::default());
            let function = &module.functions[func];
            let pointers = function.params().filter(|&param| function.slots[param].ty.is_pointer());
            effects.targets.extend(pointers.map(|param| ((func, param), Places::NONE)));
        }
        let mut settle = |step: fn(&mut Effects, &Module, Func) -> bool, funcs: &[Func]| {
            (0..MAX_SWEEPS).any(|_| {
                !funcs.iter().fold(false, |grew, &func| step(&mut effects, module, func) | grew)
            })
        };
        let callers_first: Vec<Func> = funcs.iter().rev().copied().collect();
        let settles =
            settle(Effects::pass_arrays, &callers_first) && settle(Effects::summarise, funcs);
        if settles && !funcs.is_empty() { effects } else { Effects::unknown() }
    }

    fn pass_arrays(&mut self, module: &Module, func: Func) -> bool {
        let function = &module.functions[func];
        let mut grew = false;
        for value in function.all_insts() {
            let Op::Call { callee: Callee::Func(callee), args, .. } = function.ops[value] else {
                continue;
            };
            for (param, &arg) in module.functions[callee].params().zip(function.args(args)) {
                let passed =
                    Context { module, func, effects: self }.targets(function, arg).passed_on();
                if let Some(targets) = self.targets.get_mut(&(callee, param)) {
                    grew |= *targets | passed != *targets;
                    *targets |= passed;
                }
            }
        }
        grew
    }

    fn summarise(&mut self, module: &Module, func: Func) -> bool {
        let function = &module.functions[func];
        let context = Context { module, func, effects: self };
        let mut all = Effect::default();
        function.all_insts().for_each(|value| all |= context.effect(function, value));
        let visible = |places: Places| {
            let callers = places.meets(Places(0xffff << Places::CALLERS));
            places & (Places::GLOBALS | Places::OUTSIDE)
                | if callers { Places::PASSED } else { Places::NONE }
        };
        let summary = Effect { reads: visible(all.reads), writes: visible(all.writes) };
        self.written |= summary.writes;
        self.summaries[func].replace(summary) != Some(summary)
    }
}

impl Context<'_> {
    /// The arrays that a value may point into; none if it is not a pointer.
    pub fn targets(&self, function: &Function, mut pointer: Value) -> Places {
        loop {
            return match function.ops[pointer] {
                Op::Element { base, .. } => {
                    pointer = base;
                    continue;
                }
                Op::GlobalArray(_, global) => Places::global(global),
                Op::LocalArray(slot) => Places::local(slot),
                _ if !function.type_of(pointer).is_some_and(|ty| ty.is_pointer()) => Places::NONE,
                Op::Load(_, Place::Slot(slot)) => {
                    self.effects.targets.get(&(self.func, slot)).copied().unwrap_or(Places::ALL)
                }
                _ => Places::ALL,
            };
        }
    }

    pub fn effect(&self, function: &Function, value: Value) -> Effect {
        let reading = |reads| Effect { reads, writes: Places::NONE };
        let writing = |writes| Effect { reads: Places::NONE, writes };
        let place = |place| match place {
            Place::Slot(_) => Places::NONE,
            Place::Global(global) => Places::global(global),
            Place::Element(pointer) => self.targets(function, pointer),
        };
        match function.ops[value] {
            Op::Load(_, from) => reading(place(from)),
            Op::Store(to, _) => writing(place(to)),
            Op::Zero(array) | Op::Init { array, .. } => writing(Places::local(array)),
            Op::Fetch(..) | Op::Peek(..) | Op::Depth(_) | Op::Require(..) => {
                reading(Places::OUTSIDE)
            }
            Op::Put(..) | Op::Poke(..) | Op::Shift(..) => writing(Places::OUTSIDE),
            Op::Execute(_) => Effect::ANY,
            Op::Call { callee, args, .. } => {
                let host = Places::PASSED | Places::OUTSIDE;
                let summary = match callee {
                    Callee::Func(func) => self.effects.summaries[func].unwrap_or(Effect::ANY),
                    Callee::Import(_) => Effect { reads: host, writes: host },
                };
                let passed = function
                    .args(args)
                    .iter()
                    .fold(Places::NONE, |all, &arg| all | self.targets(function, arg));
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
    pub fn effect_of_blocks(&self, function: &Function, blocks: &[crate::ir::Block]) -> Effect {
        let mut all = Effect::default();
        for &value in blocks.iter().flat_map(|&block| function.insts(block)) {
            all |= self.effect(function, value);
        }
        all
    }
}
