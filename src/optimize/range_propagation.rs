//! Value range propagation (VRP): uses the least and the greatest that each int can be. It decides
//! comparisons, and divides by shifting where the dividend cannot be negative.
//!
//! ```c
//! int f(int a) { if (a < 0) return 0; return a / 8; }
//! ```
//! ```text
//! before                            │ after
//! entry:                            │ entry:
//!   %0 = load a                     │   %0 = load a
//!   %1 = lt %0, 0                   │   %1 = lt %0, 0
//!   branch %1, if.then.1, if.end.2  │   branch %1, if.then.1, if.end.2
//! if.then.1:                        │ if.then.1:
//!   return 0                        │   return 0
//! if.end.2:                         │ if.end.2:
//!   %2 = div %0, 8                  │   %2 = shr %0, 3
//!   return %2                       │   return %2
//! ```
//!
//! What it writes equals the original only under the branches above it, but is as safe to compute
//! anywhere.

use super::context::Context;
use super::edit::{self, Replacements};
use super::simplify;
use crate::analysis::{Loops, Ranges};
use crate::ir::{BinOp, Function, Op, Type};

pub fn run(function: &mut Function, context: &Context) {
    let loops = Loops::new(function);
    let ranges = Ranges::new(function, &loops);
    let mut replacements = Replacements::default();
    let mut changed = false;
    for &block in loops.cfg.order() {
        for value in function.insts(block).to_vec() {
            let at = |operand| {
                let range = ranges.at(function, operand, block);
                if range.is_empty() { None } else { Some(range) }
            };
            match function.ops[value] {
                Op::Compare(by, Type::Int, a, b) if let (Some(a), Some(b)) = (at(a), at(b)) => {
                    let (can, can_fail) =
                        (!a.such_that(by, b).is_empty(), !a.such_that(by.negated(), b).is_empty());
                    if can != can_fail {
                        replacements.insert(value, edit::integer(function, Type::Int, can.into()));
                        changed = true;
                    }
                }
                Op::Binary(op @ (BinOp::Div | BinOp::Rem), Type::Int, a, b)
                    if let (Some(range), Some(divisor @ 1..)) = (at(a), function.as_integer(b)) =>
                {
                    let is_less = -divisor < range.low && range.high < divisor;
                    let (op, operand) = match op {
                        BinOp::Div if is_less => (BinOp::And, 0),
                        BinOp::Rem if is_less => (BinOp::Add, 0),
                        _ if range.low < 0 || divisor.count_ones() != 1 => continue,
                        BinOp::Div => (BinOp::Shr, divisor.ilog2().into()),
                        _ => (BinOp::And, divisor - 1),
                    };
                    function.ops[value] =
                        Op::Binary(op, Type::Int, a, edit::integer(function, Type::Int, operand));
                    changed = true;
                }
                _ => {}
            }
        }
    }
    if changed {
        replacements.apply(function);
        simplify::run(function, context);
    }
}
