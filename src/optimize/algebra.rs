//! Algebraic simplification, which `gvn` applies to each instruction: `x * 1` is `x`, and
//! `x + 1 + 2` is `x + 3`. Each identity holds for every operand, with wrapping.

use super::edit;
use crate::ir::{BinOp, Const, Function, Op, Relation, Type, UnOp, Value, eval};

/// What an instruction can be written as.
pub enum Simpler {
    Value(Value),
    Op(Op),
}

/// Where the rules put the instructions that they need.
pub trait Rewriter {
    fn function(&mut self) -> &mut Function;
    /// Simplifies and places an instruction.
    fn emit(&mut self, op: Op) -> Value;
    /// Whether an instruction stands in the block being rewritten. Looking through one that
    /// does not would keep its operand alive beside it.
    fn is_near(&self, value: Value) -> bool;

    /// Whether the branches that lead here have shown that `value & mask` is 0.
    fn has_no_bits(&mut self, value: Value, mask: i64) -> bool;

    fn integer(&mut self, ty: Type, number: i64) -> Value {
        edit::integer(self.function(), ty, number)
    }
}

pub fn simplify(r: &mut impl Rewriter, op: Op) -> Option<Simpler> {
    let f = r.function();
    if !op.is_constant()
        && let Some(number) = eval::fold(op, |value| f.as_const(value))
    {
        return Some(Simpler::Op(Op::Const(number)));
    }
    let is_number = |value| f.as_const(value).is_some();
    match op {
        Op::Binary(by, ty, a, b) if by.is_commutative() && is_number(a) => {
            Some(Simpler::Op(Op::Binary(by, ty, b, a)))
        }
        Op::Compare(by, ty, a, b) if is_number(a) => {
            Some(Simpler::Op(Op::Compare(by.swapped(), ty, b, a)))
        }
        Op::Binary(BinOp::Div, Type::Float, a, b) => {
            // Dividing by a power of two rounds just as multiplying by its reciprocal does.
            let Const::Float(divisor) = f.as_const(b)? else { return None };
            let exact =
                divisor.to_bits() << 9 == 0 && divisor.is_normal() && divisor.recip().is_normal();
            if !exact {
                return None;
            }
            let reciprocal = edit::constant(f, Const::Float(divisor.recip()));
            Some(Simpler::Op(Op::Binary(BinOp::Mul, Type::Float, a, reciprocal)))
        }
        Op::Binary(BinOp::Mul, Type::Float, a, b) if f.as_const(b) == Some(Const::Float(1.0)) => {
            Some(Simpler::Value(a))
        }
        Op::Binary(_, ty, ..) | Op::Compare(_, ty, ..) if ty.is_floating() => None,
        Op::Unary(outer, a) => match (outer, f.ops[a]) {
            (UnOp::FromBits, Op::Unary(UnOp::ToBits, x))
            | (UnOp::ToBits, Op::Unary(UnOp::FromBits, x)) => Some(Simpler::Value(x)),
            _ => None,
        },
        Op::Binary(by, ty, a, b) => match f.as_integer(b) {
            Some(number) => with_number(r, by, ty, a, number),
            None => with_value(f, by, ty, a, b),
        },
        Op::Compare(by, ty, a, b) => comparison(r, by, ty, a, b),
        Op::Select(ty, test, yes, no) => {
            match (f.as_integer(test), f.as_integer(yes), f.as_integer(no)) {
                (Some(test), ..) => Some(Simpler::Value(if test != 0 { yes } else { no })),
                _ if yes == no => Some(Simpler::Value(yes)),
                (_, Some(yes), Some(no)) if ty == Type::Int && (yes | no, yes & no) == (1, 0) => {
                    let by = if yes == 1 { Relation::Ne } else { Relation::Eq };
                    Some(Simpler::Op(Op::Compare(by, ty, test, r.integer(ty, 0))))
                }
                _ => None,
            }
        }
        Op::Element { ty, base, index, stride } => {
            let Op::Element { base: array, index: row, stride: width, .. } = f.ops[base] else {
                return None;
            };
            let (row, index) = (f.as_integer(row)?, f.as_integer(index)?);
            let flat = (row * i64::from(width)).checked_add(index * i64::from(stride))?;
            let index = r.integer(Type::Int, i32::try_from(flat).ok()?.into());
            Some(Simpler::Op(Op::Element { ty, base: array, index, stride: 1 }))
        }
        _ => None,
    }
}

fn with_number(r: &mut impl Rewriter, op: BinOp, ty: Type, a: Value, k: i64) -> Option<Simpler> {
    use BinOp::*;
    let is_near = r.is_near(a);
    let is_exact =
        (op, ty) == (Div, Type::Int) && k > 1 && k.count_ones() == 1 && r.has_no_bits(a, k - 1);
    let f = r.function();
    let inner = match f.ops[a] {
        Op::Binary(op, _, x, j) => f.as_integer(j).map(|j| (op, x, j)),
        _ => None,
    };
    let bits = if ty == Type::Int { 32 } else { 64 };
    let (op, a, k) = match (op, k, inner) {
        (Add | Sub | Or | Xor | Shl | Shr | ShrUnsigned, 0, _)
        | (Mul | Div | DivFloor, 1, _)
        | (And, -1, _) => {
            return Some(Simpler::Value(a));
        }
        (Mul | And, 0, _) | (Rem | ModFloor, 1 | -1, _) => {
            return Some(Simpler::Value(r.integer(ty, 0)));
        }
        (Rem, 1.., Some((Rem, _, j))) if (1..=k).contains(&j) => return Some(Simpler::Value(a)),
        (Mul, -1, _) => return Some(Simpler::Op(Op::Binary(Sub, ty, r.integer(ty, 0), a))),
        // With no remainder there is nothing to round.
        _ if is_exact => (Shr, a, k.ilog2().into()),
        (Sub, ..) => (Add, a, k.wrapping_neg()),
        (Shl, ..) if (0..bits).contains(&k) => (Mul, a, 1 << k),
        (DivFloor, 1.., _) if k.count_ones() == 1 => (Shr, a, k.ilog2().into()),
        (ModFloor, 1.., _) if k.count_ones() == 1 => (And, a, k - 1),
        (Add, _, Some((Add, x, j))) if is_near => (Add, x, j.wrapping_add(k)),
        (Mul, _, Some((Mul, x, j))) => (Mul, x, j.wrapping_mul(k)),
        (And, _, Some((And, x, j))) => (And, x, j & k),
        (Div, 1.., Some((Div, x, j @ 1..))) if is_near => {
            (Div, x, j.checked_mul(k).filter(|&by| by < 1 << 31)?)
        }
        _ => return None,
    };
    Some(Simpler::Op(Op::Binary(op, ty, a, r.integer(ty, k))))
}

fn with_value(f: &mut Function, op: BinOp, ty: Type, a: Value, b: Value) -> Option<Simpler> {
    match (op, f.ops[a], f.ops[b]) {
        (BinOp::Sub | BinOp::Xor, ..) if a == b => Some(Simpler::Op(Op::Const(Const::zero(ty)))),
        (BinOp::And | BinOp::Or, ..) if a == b => Some(Simpler::Value(a)),
        (BinOp::Sub, Op::Binary(BinOp::Add, _, x, y), _) if x == b || y == b => {
            Some(Simpler::Value(if x == b { y } else { x }))
        }
        (BinOp::Add | BinOp::Sub, _, Op::Binary(BinOp::Sub, _, zero, y))
            if f.as_integer(zero) == Some(0) =>
        {
            let opposite = if op == BinOp::Add { BinOp::Sub } else { BinOp::Add };
            Some(Simpler::Op(Op::Binary(opposite, ty, a, y)))
        }
        _ => None,
    }
}

fn comparison(
    r: &mut impl Rewriter,
    by: Relation,
    ty: Type,
    a: Value,
    b: Value,
) -> Option<Simpler> {
    let f = r.function();
    // Nothing is below zero, so for those two relations any operand is as good as zero.
    let against_least =
        matches!(by, Relation::Below | Relation::AboveOrEq) && f.as_integer(b) == Some(0);
    if a == b || against_least {
        let holds = eval::compare(by, Const::Int(0), Const::Int(0));
        return Some(Simpler::Op(Op::Const(Const::Int(holds.into()))));
    }
    let (Relation::Eq | Relation::Ne, Some(k)) = (by, f.as_integer(b)) else { return None };
    let op = match (f.ops[a], k) {
        (Op::Compare(..), 0 | 1) if (by == Relation::Ne) == (k == 0) => {
            return Some(Simpler::Value(a));
        }
        (Op::Compare(inner, ty, x, y), 0 | 1) if !ty.is_floating() => {
            Op::Compare(inner.negated(), ty, x, y)
        }
        (Op::Unary(UnOp::Flag, test), 0) => {
            Op::Compare(by, Type::Int, test, r.integer(Type::Int, 0))
        }
        (Op::Binary(BinOp::Sub | BinOp::Xor, _, x, y), 0) => Op::Compare(by, ty, x, y),
        (Op::Binary(BinOp::Rem, Type::Int, x, divisor), 0..) => {
            // A remainder above zero also needs a dividend above zero.
            let divisor = f.as_integer(divisor).filter(|&by| by > k && by.count_ones() == 1)?;
            let mask = r.integer(ty, (divisor - 1) | if k > 0 { 1 << 31 } else { 0 });
            Op::Compare(by, ty, r.emit(Op::Binary(BinOp::And, ty, x, mask)), b)
        }
        _ => return None,
    };
    Some(Simpler::Op(op))
}
