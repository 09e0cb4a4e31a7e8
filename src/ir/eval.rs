//! What each operation computes. All constant folding goes through here, and a test
//! checks every handler of the inner interpreter against it.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Sub};

use super::{BinOp, Const, Op, Relation, UnOp, Value};

/// A division with no result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum DivisionError {
    /// The divisor is 0.
    #[error("division by zero")]
    ByZero,
    /// The least cell over -1. An int wraps instead.
    #[error("the quotient is out of range")]
    Overflow,
}

/// The result of an instruction, if `number` knows the operands that it needs and it cannot fault.
#[inline(always)]
pub fn fold(op: Op, number: impl Fn(Value) -> Option<Const>) -> Option<Const> {
    match op {
        Op::Const(number) => Some(number),
        Op::Unary(op, a) => Some(unary(op, number(a)?)),
        Op::Binary(op, _, a, b) => binary(op, number(a)?, number(b)?).ok(),
        Op::Compare(relation, _, a, b) => {
            Some(Const::Int(compare(relation, number(a)?, number(b)?).into()))
        }
        Op::Select(_, test, yes, no) => number(if number(test)?.is_true() { yes } else { no }),
        _ => None,
    }
}

/// The operand must have the type that [`UnOp::types`] gives.
pub fn unary(op: UnOp, operand: Const) -> Const {
    match op {
        UnOp::Negate => Const::Float(-as_float(operand)),
        UnOp::IntToFloat => Const::Float(as_float(operand)),
        UnOp::FloatToInt => Const::Int(as_float(operand) as i32),
        UnOp::Flag => Const::Cell(-i64::from(operand.is_true())),
        UnOp::CellToDouble => Const::Double(operand.bits() as f64),
        UnOp::DoubleToCell => Const::Cell(as_double(operand) as i64),
        UnOp::FromBits => Const::Double(f64::from_bits(operand.bits().cast_unsigned())),
        UnOp::ToBits => Const::Cell(operand.bits()),
        UnOp::NegateDouble => Const::Double(-as_double(operand)),
        UnOp::Absolute => Const::Double(as_double(operand).abs()),
        UnOp::SquareRoot => Const::Double(as_double(operand).sqrt()),
    }
}

/// The result has the type of `left`, which `right` must share and `op` must apply to.
pub fn binary(op: BinOp, left: Const, right: Const) -> Result<Const, DivisionError> {
    Ok(match left {
        Const::Float(left) => Const::Float(float(op, left, as_float(right))),
        Const::Double(left) => Const::Double(float(op, left, as_double(right))),
        Const::Cell(left) => Const::Cell(cell(op, left, right.bits())?),
        Const::Int(left) => {
            let is_shift = matches!(op, BinOp::Shl | BinOp::Shr);
            let right = if is_shift { right.bits() & 31 } else { right.bits() };
            Const::Int(cell(op, left.into(), right)? as i32)
        }
    })
}

/// Whether the relation holds. Both numbers must have one type.
pub fn compare(relation: Relation, left: Const, right: Const) -> bool {
    let order = match left {
        Const::Float(left) => left.partial_cmp(&as_float(right)),
        Const::Double(left) => left.partial_cmp(&as_double(right)),
        _ if relation.is_unsigned() => Some((left.bits() as u64).cmp(&(right.bits() as u64))),
        _ => Some(left.bits().cmp(&right.bits())),
    };
    match relation {
        Relation::Eq => order.is_some_and(Ordering::is_eq),
        Relation::Ne => order.is_none_or(Ordering::is_ne),
        Relation::Lt | Relation::Below => order.is_some_and(Ordering::is_lt),
        Relation::Le | Relation::BelowOrEq => order.is_some_and(Ordering::is_le),
        Relation::Gt | Relation::Above => order.is_some_and(Ordering::is_gt),
        Relation::Ge | Relation::AboveOrEq => order.is_some_and(Ordering::is_ge),
    }
}

fn as_float(number: Const) -> f32 {
    match number {
        Const::Float(float) => float,
        other => other.bits() as f32,
    }
}

fn as_double(number: Const) -> f64 {
    f64::from_bits(number.bits().cast_unsigned())
}

fn float<F>(op: BinOp, left: F, right: F) -> F
where
    F: Add<Output = F> + Sub<Output = F> + Mul<Output = F> + Div<Output = F>,
{
    match op {
        BinOp::Add => left + right,
        BinOp::Sub => left - right,
        BinOp::Mul => left * right,
        _ => left / right,
    }
}

fn cell(op: BinOp, left: i64, right: i64) -> Result<i64, DivisionError> {
    if op.is_division() && right == 0 {
        return Err(DivisionError::ByZero);
    }
    let quotient = || left.checked_div(right).ok_or(DivisionError::Overflow);
    let rounds_up = || left.wrapping_rem(right) != 0 && (left < 0) != (right < 0);
    Ok(match op {
        BinOp::Add => left.wrapping_add(right),
        BinOp::Sub => left.wrapping_sub(right),
        BinOp::Mul => left.wrapping_mul(right),
        BinOp::Div => quotient()?,
        BinOp::Rem => left.wrapping_rem(right),
        BinOp::And => left & right,
        BinOp::Or => left | right,
        BinOp::Xor => left ^ right,
        BinOp::Shl => left.wrapping_shl(right as u32),
        BinOp::Shr => left.wrapping_shr(right as u32),
        BinOp::ShrUnsigned => (left as u64).wrapping_shr(right as u32) as i64,
        BinOp::DivFloor => quotient()? - i64::from(rounds_up()),
        BinOp::ModFloor => left.wrapping_rem(right) + if rounds_up() { right } else { 0 },
        BinOp::MulHigh => ((u128::from(left as u64) * u128::from(right as u64)) >> 64) as i64,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use Const::{Cell, Float, Int};

    #[test]
    fn ints_wrap() {
        assert_eq!(binary(BinOp::Div, Int(i32::MIN), Int(-1)), Ok(Int(i32::MIN)));
        assert_eq!(binary(BinOp::Rem, Int(i32::MIN), Int(-1)), Ok(Int(0)));
        assert_eq!(binary(BinOp::Mul, Int(65536), Int(65537)), Ok(Int(65536)));
        assert_eq!(binary(BinOp::Rem, Int(1), Int(0)), Err(DivisionError::ByZero));
    }

    #[test]
    fn floored_division_takes_the_divisors_sign() {
        assert_eq!(binary(BinOp::DivFloor, Cell(-7), Cell(2)), Ok(Cell(-4)));
        assert_eq!(binary(BinOp::ModFloor, Cell(7), Cell(-2)), Ok(Cell(-1)));
        assert_eq!(binary(BinOp::DivFloor, Cell(i64::MIN), Cell(-1)), Err(DivisionError::Overflow));
    }

    #[test]
    fn nan_is_only_unequal_and_converts_to_zero() {
        let nan = Float(f32::NAN);
        assert!(compare(Relation::Ne, nan, nan));
        assert!(!compare(Relation::Ge, nan, nan));
        assert_eq!(unary(UnOp::FloatToInt, nan), Int(0));
        assert_eq!(unary(UnOp::FloatToInt, Float(1e20)), Int(i32::MAX));
    }
}
