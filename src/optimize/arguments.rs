//! Puts into a function the number or the global array that every call passes it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::Replacements;
use crate::analysis::{Flat, Lattice};
use crate::ir::{Callee, Func, Function, Module, Op, Place, Slot, Value};
use crate::source::Span;

/// `chosen` are the functions whose parameters were promoted, callees first.
pub fn run(module: &mut Module, chosen: &[Func]) {
    let is_chosen: FxHashSet<Func> = chosen.iter().copied().collect();
    let mut calls = FxHashMap::<Func, Vec<(Func, Value)>>::default();
    for (func, function) in module.functions.iter().filter(|(_, function)| function.makes_calls()) {
        for value in function.all_insts() {
            if let Op::Call { callee: Callee::Func(callee), .. } = function.ops[value]
                && is_chosen.contains(&callee)
            {
                calls.entry(callee).or_default().push((func, value));
            }
        }
    }
    for &func in chosen.iter().rev() {
        let Some(calls) = calls.get(&func) else { continue };
        let mut passed = vec![Flat::Bottom; module.functions[func].params().len()];
        for &(caller, call) in calls {
            let function = &module.functions[caller];
            let Op::Call { args, .. } = function.ops[call] else { continue };
            for ((&arg, fact), param) in function.args(args).iter().zip(&mut passed).zip(0..) {
                fact.join(&match function.ops[arg] {
                    op @ (Op::Const(_) | Op::GlobalArray(..)) => Flat::Just(op),
                    Op::Load(_, Place::Slot(slot))
                        if (caller, slot) == (func, Slot::from_u32(param)) =>
                    {
                        Flat::Bottom
                    }
                    _ => Flat::Top,
                });
            }
        }
        substitute(&mut module.functions[func], &passed);
    }
}

fn substitute(function: &mut Function, passed: &[Flat<Op>]) {
    let mut replacements = Replacements::default();
    for value in function.insts(function.entry()).to_vec() {
        if let Op::Load(_, Place::Slot(slot)) = function.ops[value]
            && let Some(&Flat::Just(op)) = passed.get(slot.as_u32() as usize)
        {
            replacements.insert(value, function.add(op, Span::NONE));
        }
    }
    replacements.apply(function);
}
