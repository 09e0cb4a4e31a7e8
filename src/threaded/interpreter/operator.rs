//! Arithmetic, as types. Each agrees with [`crate::ir::eval`].

use super::registers::{OrStopped, Registers, taken};
use crate::ir::eval::DivisionError;
use crate::threaded::Fault;
use crate::threaded::shape::Node;

pub trait Operator<L, R> {
    type Result: Copy;
    const NODE: Node;
    fn apply(left: L, right: R, r: &mut Registers) -> OrStopped<Self::Result>;
}

pub trait Conversion {
    type From;
    type To: Copy;
    const NODE: Node;
    fn convert(from: Self::From) -> Self::To;
}

/// A constant divisor above 1: the quotient is the top of a product.
#[derive(Clone, Copy)]
pub struct Reciprocal {
    pub divisor: i32,
    pub multiplier: u32,
    pub shift: u32,
}

/// A large constant divisor of a sum, as in modular addition.
#[derive(Clone, Copy)]
pub struct Modulus(pub Reciprocal);

/// The constant divisor `mask + 1`, which is `1 << shift`.
#[derive(Clone, Copy)]
pub struct PowerOfTwo {
    pub mask: i32,
    pub shift: u32,
}

macro_rules! operators {
    ($($name:ident { $(|$a:ident: $left:ty, $b:ident: $right:ty $(, $r:ident)?| -> $result:ty $body:block)* })*) => {$(
        pub struct $name;
        $(impl Operator<$left, $right> for $name {
            type Result = $result;
            const NODE: Node = Node::$name;
            #[cfg_attr(sibling_calls, inline(always))]
            fn apply($a: $left, $b: $right, _registers: &mut Registers) -> OrStopped<$result> {
                $(let $r = _registers;)?
                Ok($body)
            }
        })*
    )*};
}

operators! {
    Add {
        |a: i32, b: i32| -> i32 { a.wrapping_add(b) }
        |a: i64, b: i64| -> i64 { a.wrapping_add(b) }
        |a: f32, b: f32| -> f32 { a + b }
        |a: f64, b: f64| -> f64 { a + b }
    }
    Sub {
        |a: i32, b: i32| -> i32 { a.wrapping_sub(b) }
        |a: i64, b: i64| -> i64 { a.wrapping_sub(b) }
        |a: f32, b: f32| -> f32 { a - b }
        |a: f64, b: f64| -> f64 { a - b }
    }
    Mul {
        |a: i32, b: i32| -> i32 { a.wrapping_mul(b) }
        |a: i64, b: i64| -> i64 { a.wrapping_mul(b) }
        |a: f32, b: f32| -> f32 { a * b }
        |a: f64, b: f64| -> f64 { a * b }
    }
    Div {
        |a: i32, b: i32, r| -> i32 { r.check(b != 0, BY_ZERO)?; a.wrapping_div(b) }
        |a: i32, b: Reciprocal| -> i32 { b.divide(a) }
        |a: i32, b: PowerOfTwo| -> i32 { b.bias(a).wrapping_shr(b.shift) }
        |a: i64, b: i64, r| -> i64 { quotient(a, b, r)? }
        |a: f32, b: f32| -> f32 { a / b }
        |a: f64, b: f64| -> f64 { a / b }
    }
    Rem {
        |a: i32, b: i32, r| -> i32 { r.check(b != 0, BY_ZERO)?; a.wrapping_rem(b) }
        |a: i32, b: Reciprocal| -> i32 { b.remainder(a) }
        |a: i32, b: Modulus| -> i32 { b.reduce(a) }
        |a: i32, b: PowerOfTwo| -> i32 { a.wrapping_sub(b.bias(a) & !b.mask) }
        |a: i64, b: i64, r| -> i64 { r.check(b != 0, BY_ZERO)?; a.wrapping_rem(b) }
    }
    DivFloor {
        |a: i64, b: i64, r| -> i64 { quotient(a, b, r)? - i64::from(rounds_up(a.wrapping_rem(b), b)) }
    }
    ModFloor {
        |a: i64, b: i64, r| -> i64 {
            r.check(b != 0, BY_ZERO)?;
            let rest = a.wrapping_rem(b);
            if rounds_up(rest, b) { rest + b } else { rest }
        }
    }
    And { |a: i32, b: i32| -> i32 { a & b }  |a: i64, b: i64| -> i64 { a & b } }
    Or { |a: i32, b: i32| -> i32 { a | b }  |a: i64, b: i64| -> i64 { a | b } }
    Xor { |a: i32, b: i32| -> i32 { a ^ b }  |a: i64, b: i64| -> i64 { a ^ b } }
    Shl {
        |a: i32, b: i32| -> i32 { a.wrapping_shl(b as u32) }
        |a: i64, b: i64| -> i64 { a.wrapping_shl(b as u32) }
    }
    Shr {
        |a: i32, b: i32| -> i32 { a.wrapping_shr(b as u32) }
        |a: i64, b: i64| -> i64 { a.wrapping_shr(b as u32) }
    }
    ShrUnsigned { |a: i64, b: i64| -> i64 { (a as u64).wrapping_shr(b as u32) as i64 } }
    MulHigh { |a: i64, b: i64| -> i64 { ((u128::from(a as u64) * u128::from(b as u64)) >> 64) as i64 } }
}

macro_rules! relations {
    (signed: $($name:ident $symbol:tt),*; unsigned: $($unsigned:ident $order:tt),*) => {
        operators! {
            $($name {
                |a: i32, b: i32| -> i32 { (a $symbol b).into() }
                |a: i64, b: i64| -> i32 { (a $symbol b).into() }
                |a: f32, b: f32| -> i32 { (a $symbol b).into() }
                |a: f64, b: f64| -> i32 { (a $symbol b).into() }
            })*
            $($unsigned {
                |a: i32, b: i32| -> i32 { ((a as u32) $order (b as u32)).into() }
                |a: i64, b: i64| -> i32 { ((a as u64) $order (b as u64)).into() }
            })*
        }
    };
}

relations! {
    signed: Eq ==, Ne !=, Lt <, Le <=, Gt >, Ge >=;
    unsigned: Below <, BelowOrEq <=, Above >, AboveOrEq >=
}

macro_rules! conversions {
    ($($name:ident |$a:ident: $from:ty| -> $to:ty $body:block)*) => {$(
        pub struct $name;
        impl Conversion for $name {
            type From = $from;
            type To = $to;
            const NODE: Node = Node::$name;
            #[inline(always)]
            fn convert($a: $from) -> $to $body
        }
    )*};
}

conversions! {
    Negate |a: f32| -> f32 { -a }
    ToFloat |a: i32| -> f32 { a as f32 }
    ToInt |a: f32| -> i32 { a as i32 }
    Flag |a: i32| -> i64 { -i64::from(a != 0) }
    ToDouble |a: i64| -> f64 { a as f64 }
    ToCell |a: f64| -> i64 { a as i64 }
    FromBits |a: i64| -> f64 { f64::from_bits(a as u64) }
    ToBits |a: f64| -> i64 { a.to_bits() as i64 }
    NegateDouble |a: f64| -> f64 { -a }
    Absolute |a: f64| -> f64 { a.abs() }
    SquareRoot |a: f64| -> f64 { a.sqrt() }
}

const BY_ZERO: Fault = Fault::Division(DivisionError::ByZero);

#[inline(always)]
fn quotient(a: i64, b: i64, r: &mut Registers) -> OrStopped<i64> {
    let overflows = a == i64::MIN && b == -1;
    let error = if b == 0 { DivisionError::ByZero } else { DivisionError::Overflow };
    r.check(b != 0 && !overflows, Fault::Division(error))?;
    Ok(a.wrapping_div(b))
}

/// Whether a truncated quotient that left this remainder is above the floor.
#[inline(always)]
fn rounds_up(remainder: i64, divisor: i64) -> bool {
    remainder != 0 && (remainder ^ divisor) < 0
}

impl Reciprocal {
    #[inline(always)]
    fn divide(self, a: i32) -> i32 {
        let floor = (i64::from(a) * i64::from(self.multiplier)).wrapping_shr(self.shift) as i32;
        floor.wrapping_sub(a >> 31)
    }

    #[inline(always)]
    fn remainder(self, a: i32) -> i32 {
        a.wrapping_sub(self.divide(a).wrapping_mul(self.divisor))
    }
}

impl Modulus {
    /// At most one subtraction is usually enough, and is a quarter as slow as dividing.
    #[inline(always)]
    fn reduce(self, a: i32) -> i32 {
        let reduced = (a as u32).min(a.wrapping_sub(self.0.divisor) as u32);
        if a >= 0 && reduced < self.0.divisor as u32 {
            return reduced as i32;
        }
        taken();
        self.0.remainder(a)
    }
}

impl PowerOfTwo {
    /// Moves a negative number up so that rounding it down rounds towards zero.
    #[inline(always)]
    fn bias(self, a: i32) -> i32 {
        a.wrapping_add(a >> 31 & self.mask)
    }
}
