//! Conditional constant propagation over values (Wegman and Zadeck).
//!
//! It assumes the best of each loop until shown otherwise, and so finds constants that
//! folding one instruction at a time cannot.

use cranelift_entity::SecondaryMap;

use super::edit::{self, Replacements};
use super::{Context, algebra};
use crate::analysis::{Flat, Lattice};
use crate::ir::{Block, Cfg, Const, Function, Op, Terminator, Value};

/// Facts only rise, so the sweeps end; but a long chain of loops could take many.
const MAX_SWEEPS: usize = 12;

type Facts = SecondaryMap<Value, Flat<Const>>;

pub fn run(function: &mut Function, _: &Context) {
    let cfg = Cfg::new(function);
    let mut facts = Facts::new();
    let mut is_reached = SecondaryMap::<Block, bool>::new();
    is_reached[function.entry()] = true;
    let settles = (0..MAX_SWEEPS).any(|_| {
        let mut rose = false;
        for &block in cfg.order() {
            if !is_reached[block] {
                continue;
            }
            for &value in function.insts(block) {
                let fact = transfer(function, &facts, value, |from| {
                    is_reached[from] && exits(function, &facts, from).any(|to| to == block)
                });
                rose |= facts[value].join(&fact);
            }
            exits(function, &facts, block).for_each(|to| rose |= is_reached[to].join(&true));
        }
        !rose
    });
    if settles {
        let mut replacements = Replacements::default();
        for (value, fact) in facts.iter() {
            if let &Flat::Just(number) = fact {
                replacements.insert(value, edit::constant(function, number));
            }
        }
        replacements.apply(function);
    }
}

fn fact(function: &Function, facts: &Facts, value: Value) -> Flat<Const> {
    match function.ops[value] {
        Op::Const(number) => Flat::Just(number),
        op if op.is_constant() => Flat::Top,
        _ => facts[value],
    }
}

fn transfer(
    function: &Function,
    facts: &Facts,
    value: Value,
    is_taken: impl Fn(Block) -> bool,
) -> Flat<Const> {
    if let Op::Phi(_, phi) = function.ops[value] {
        let mut joined = Flat::Bottom;
        for &(_, incoming) in function.phis[phi].iter().filter(|edge| is_taken(edge.0)) {
            joined.join(&fact(function, facts, incoming));
        }
        return joined;
    }
    let number = |operand| match fact(function, facts, operand) {
        Flat::Just(number) => Some(number),
        _ => None,
    };
    algebra::evaluate(function.ops[value], number).map_or(Flat::Top, Flat::Just)
}

/// The successors that a block may pass to, on what is known so far.
fn exits(function: &Function, facts: &Facts, block: Block) -> impl Iterator<Item = Block> + use<> {
    match function.terminator(block) {
        Terminator::Branch(test, yes, no)
            if let Flat::Just(number) = fact(function, facts, test) =>
        {
            Terminator::Jump(if number.is_true() { yes } else { no })
        }
        other => other,
    }
    .successors()
}
