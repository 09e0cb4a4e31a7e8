//! Removes the paths that constants rule out, so that no warning is about one of them.

use cranelift_entity::SecondaryMap;

use crate::analysis::{Analysis, Constants, Variables, solve};
use crate::ir::{Block, Cfg, Function, Op, Place, Slot, Terminator, Value};

/// The most variables that are followed. Each can cost two more sweeps of the function.
const MAX_VARIABLES: usize = 64;
/// The most blocks times variables, which bounds the memory.
const MAX_FACTS: usize = 1 << 20;
/// The most instructions in a block that is copied for one of its predecessors.
const LONGEST_TEST: usize = 16;

/// A copy of `function` to analyse, never to run, in which decided branches are jumps.
///
/// A branch may be decided for one predecessor only, as a loop's first test often is, or a
/// test of a flag that was just set. That predecessor then gets its own copy of the test.
pub fn paths(function: &Function) -> Function {
    let cfg = Cfg::new(function);
    let constants = Constants { variables: deciding_variables(function) };
    let solution = solve(&constants, function, &cfg);
    let mut feasible = function.clone();
    for &block in cfg.order() {
        let mut exit = constants.exit(function, block, solution.at_start(block));
        exit.map_successors(|next| {
            let is_short_test = matches!(function.terminator(next), Terminator::Branch(..))
                && function.insts(next).len() <= LONGEST_TEST;
            if !is_short_test || cfg.predecessors(next).len() == 1 {
                return next;
            }
            match constants.exit(function, next, solution.at_end(block)) {
                Terminator::Jump(target) => add_jump(&mut feasible, function.insts(next), target),
                _ => next,
            }
        });
        feasible.blocks[block].terminator = exit;
    }
    feasible
}

fn add_jump(function: &mut Function, insts: &[Value], target: Block) -> Block {
    let block = function.add_block(None);
    function.set_insts(block, insts);
    function.blocks[block].terminator = Terminator::Jump(target);
    block
}

/// The variables that a branch tests and that are somewhere given a number.
fn deciding_variables(function: &Function) -> Variables {
    let mut is_tested: SecondaryMap<Slot, bool> = SecondaryMap::new();
    let mut feeds_test: SecondaryMap<Value, bool> = SecondaryMap::new();
    let mut gets_number: SecondaryMap<Slot, bool> = SecondaryMap::new();
    for &block in &function.layout {
        if let Terminator::Branch(test, ..) = function.terminator(block) {
            feeds_test[test] = true;
        }
        for &inst in function.insts(block).iter().rev() {
            match function.ops[inst] {
                Op::Store(Place::Slot(slot), value) => {
                    gets_number[slot] |= function.as_const(value).is_some();
                }
                Op::Load(_, Place::Slot(slot)) => is_tested[slot] |= feeds_test[inst],
                _ if feeds_test[inst] => {
                    function.each_operand(inst, |from| feeds_test[from] = true)
                }
                _ => {}
            }
        }
    }
    let most = MAX_VARIABLES.min(MAX_FACTS / function.blocks.len());
    function.slots.keys().filter(|&slot| is_tested[slot] && gets_number[slot]).take(most).collect()
}
