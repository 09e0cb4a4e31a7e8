//! What must be known about the whole program before any check is written.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::ir::{Block, Callee, Cfg, Func, Function, Module, Op, Place, Slot};
use crate::ir::{Terminator, Value};
use crate::source::Span;
use crate::sysy::skipped::skipped_variables;

pub type Survey = SecondaryMap<Func, Facts>;

/// What is known of one function.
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

pub fn survey(module: &Module) -> Survey {
    module.functions.iter().map(|(func, function)| (func, Facts::of(function))).collect()
}

/// The calls whose result is used and which change something, in the order of the source.
/// An expression with none gives the same in every order of evaluation.
pub fn effectful_calls(module: &Module, survey: &Survey) -> Vec<Span> {
    let effectful = effectful_functions(module);
    let mut spans = Vec::new();
    for (func, function) in &module.functions {
        let is_effectful_call = |&value: &Value| match function.ops[value] {
            Op::Call { callee: Callee::Func(callee), .. } => effectful.contains(callee),
            op => matches!(op, Op::Call { .. }),
        };
        let calls = survey[func].used.iter().filter(is_effectful_call);
        spans.extend(calls.map(|call| function.span_of(call)));
    }
    spans.sort();
    spans
}

impl Facts {
    fn of(function: &Function) -> Facts {
        let cfg = Cfg::new(function);
        let mut facts = Facts { blocks: cfg.order().to_vec(), ..Facts::default() };
        for &block in cfg.order() {
            function.each_use_in(block, |operand| _ = facts.used.insert(operand));
            if function.result.is_some() && function.terminator(block) == Terminator::Return(None) {
                facts.falls_off = Some(function.blocks[block].span);
            }
        }
        // A local is always set if it has an initialiser, and no jump past that reaches a use.
        facts.maybe_unset = skipped_variables(function, &cfg);
        for inst in function.all_insts() {
            match function.ops[inst] {
                Op::Unset(slot) => _ = facts.maybe_unset.insert(slot),
                Op::Init { array, .. } => {
                    let name = function.slots[array].span;
                    facts.initialisers[array] = name.to(function.span_of(inst));
                }
                _ => {}
            }
        }
        // An array that its own initialiser uses is not set yet at that point.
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
        self.initialisers[array].contains(span)
    }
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
                Op::Store(Place::Element(pointer), _) => {
                    has_effect |= !matches!(function.root(pointer), Op::LocalArray(_));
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
