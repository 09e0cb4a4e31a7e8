//! What must be known about the whole program before any check is written.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::ir::{Block, Callee, Cfg, Dominators, Func, Function, Module, Op, Place, Slot};
use crate::ir::{Terminator, Value};
use crate::source::Span;

pub struct Survey {
    pub functions: SecondaryMap<Func, Facts>,
    /// The calls whose result is used and which change something, in the order of the source.
    /// An expression with none gives the same in every order of evaluation.
    pub effectful_calls: Vec<Span>,
}

#[derive(Default, Clone)]
pub struct Facts {
    /// The reachable blocks, each after those that dominate it.
    pub blocks: Vec<Block>,
    /// The instructions whose results are used.
    pub used: EntitySet<Value>,
    /// The locals that may be read before they are set.
    pub maybe_unset: EntitySet<Slot>,
    /// The text of each local array's initialiser, from its name to its last computed item.
    initialisers: SecondaryMap<Slot, Span>,
    /// Where a function that has a result may end without one.
    pub falls_off: Option<Span>,
}

impl Survey {
    pub fn of(module: &Module) -> Survey {
        let mut functions = SecondaryMap::new();
        for (func, function) in &module.functions {
            functions[func] = Facts::of(function);
        }
        let effectful = effectful_functions(module);
        let mut effectful_calls = Vec::new();
        for (func, function) in &module.functions {
            let is_effectful_call = |&value: &Value| match function.ops[value] {
                Op::Call { callee: Callee::Func(callee), .. } => effectful.contains(callee),
                op => matches!(op, Op::Call { .. }),
            };
            let calls = functions[func].used.iter().filter(is_effectful_call);
            effectful_calls.extend(calls.map(|call| function.span_of(call)));
        }
        effectful_calls.sort();
        Survey { functions, effectful_calls }
    }
}

impl Facts {
    fn of(function: &Function) -> Facts {
        let cfg = Cfg::new(function);
        let mut facts = Facts { blocks: cfg.order().to_vec(), ..Facts::default() };
        for &block in cfg.order() {
            let mut note_use = |operand| _ = facts.used.insert(operand);
            function
                .insts(block)
                .iter()
                .for_each(|&inst| function.each_operand(inst, &mut note_use));
            function.terminator(block).operand().map(note_use);
            if function.result.is_some() && function.terminator(block) == Terminator::Return(None) {
                facts.falls_off = Some(function.blocks[block].span);
            }
        }
        for inst in function.all_insts() {
            if let Op::Init { array, .. } = function.ops[inst] {
                facts.initialisers[array] = function.slots[array].span.to(function.span_of(inst));
            }
        }
        facts.maybe_unset = maybe_unset(function, &cfg);
        for inst in function.all_insts() {
            function.each_operand(inst, |operand| {
                if let Op::LocalArray(array) = function.ops[operand]
                    && facts.is_in_initialiser(function.span_of(inst), array)
                {
                    facts.maybe_unset.insert(array);
                }
            });
        }
        facts
    }

    pub fn is_in_initialiser(&self, span: Span, array: Slot) -> bool {
        let Span { start, end } = self.initialisers[array];
        (start..end).contains(&span.start)
    }
}

/// A local is always set if it has an initialiser, and no jump past that reaches a use.
fn maybe_unset(function: &Function, cfg: &Cfg) -> EntitySet<Slot> {
    let dominators = Dominators::new(cfg);
    let mut first_set = SecondaryMap::<Slot, Option<Block>>::new();
    function.params().for_each(|param| first_set[param] = Some(function.entry()));
    let mut unset = EntitySet::new();
    for &block in cfg.order() {
        for &inst in function.insts(block) {
            let mut read = |slot| {
                if !first_set[slot].is_some_and(|set| dominators.dominates(set, block)) {
                    unset.insert(slot);
                }
            };
            function.each_operand(inst, |operand| {
                if let Op::LocalArray(array) = function.ops[operand] {
                    read(array);
                }
            });
            match function.ops[inst] {
                Op::Load(_, Place::Slot(slot)) => read(slot),
                Op::Unset(slot) => _ = unset.insert(slot),
                Op::Store(Place::Slot(slot), _) | Op::Zero(slot) | Op::Init { array: slot, .. } => {
                    first_set[slot].get_or_insert(block);
                }
                _ => {}
            }
        }
    }
    unset
}

/// Those that store outside their frame or call the library, and those that call them.
fn effectful_functions(module: &Module) -> EntitySet<Func> {
    let mut callers = SecondaryMap::<Func, Vec<Func>>::new();
    let mut work = Vec::new();
    for (func, function) in &module.functions {
        let mut has_effect = false;
        for inst in function.all_insts() {
            match function.ops[inst] {
                Op::Call { callee: Callee::Func(callee), .. } => callers[callee].push(func),
                Op::Call { .. } | Op::Store(Place::Global(_), _) => has_effect = true,
                Op::Store(Place::Element(mut pointer), _) => {
                    while let Op::Element { base, .. } = function.ops[pointer] {
                        pointer = base;
                    }
                    has_effect |= !matches!(function.ops[pointer], Op::LocalArray(_));
                }
                _ => {}
            }
        }
        if has_effect {
            work.push(func);
        }
    }
    let mut effectful = EntitySet::new();
    while let Some(func) = work.pop() {
        if effectful.insert(func) {
            work.append(&mut callers[func]);
        }
    }
    effectful
}
