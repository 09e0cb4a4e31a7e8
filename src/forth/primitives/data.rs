//! The words on ranges of memory, on the whole stack, and on double cells.

use super::table::{Primitive, fixed, routine};
use crate::forth::lower::Lowering;
use crate::forth::structures;
use crate::forth::system::{Runner, ServeDirectly};
use crate::forth::throw::Throw;
use crate::ir::Stack;
use crate::ir::Type::Cell;
use crate::ir::eval::DivisionError;
use crate::threaded::{Fault, ForthMemory};

pub const WORDS: &[Primitive] = &[
    reaching("pick", Lowering::Pick(Stack::Data), |_, memory| pick(memory, Stack::Data)),
    reaching("fpick", Lowering::Pick(Stack::Float), |_, memory| pick(memory, Stack::Float)),
    reaching("roll", Lowering::Roll, |_, memory| {
        reach(memory, Stack::Data).map(|cells| cells.rotate_left(1))
    }),
    fixed("allot", 1, 0, |forth| forth.pop().and_then(|bytes| forth.allot(bytes)).map(drop)),
    routine("fill", &[Cell; 3], None, |arena, &[address, length, byte, _]| {
        arena.bytes_mut(address, length)?.fill(byte as u8);
        Ok(0)
    }),
    routine("move", &[Cell; 3], None, |arena, &[from, to, length, _]| {
        arena.copy(from, to, length)?;
        Ok(0)
    }),
    routine("compare", &[Cell; 4], Some(Cell), |arena, &[a, a_length, b, b_length]| {
        Ok(arena.bytes(a, a_length)?.cmp(arena.bytes(b, b_length)?) as i64)
    }),
    // `( c-addr1 u1 c-addr2 u2 -- offset | -1 )`
    routine("(search)", &[Cell; 4], Some(Cell), |arena, &[text, length, part, part_length]| {
        let part = arena.bytes(part, part_length)?;
        Ok(memchr::memmem::find(arena.bytes(text, length)?, part).map_or(-1, |at| at as i64))
    })
    .private(),
    // These three are `( d n -- quotient )`. The remainder follows from it.
    routine("um/", &[Cell; 3], Some(Cell), |_, &operands| {
        let (dividend, divisor) = division(operands)?;
        let quotient = dividend as u128 / u128::from(divisor as u64);
        Ok(u64::try_from(quotient).map_err(overflow)? as i64)
    })
    .private(),
    routine("sm/", &[Cell; 3], Some(Cell), |_, &operands| divide(operands, false)).private(),
    routine("fm/", &[Cell; 3], Some(Cell), |_, &operands| divide(operands, true)).private(),
];

/// A word that reaches down a stack. It is served only if the depth is not a small literal.
const fn reaching(name: &'static str, lowering: Lowering, serve: ServeDirectly) -> Primitive {
    Primitive::new(name, Runner::Direct(serve)).lowered(lowering)
}

fn pick(memory: &mut ForthMemory, stack: Stack) -> Result<(), Throw> {
    let cell = reach(memory, stack)?[0];
    Ok(memory.push(stack, cell)?)
}

/// Pops a depth, and returns the cell that far down a stack with those above it.
fn reach(memory: &mut ForthMemory, stack: Stack) -> Result<&mut [i64], Throw> {
    let [depth] = memory.pop_array()?;
    Ok(structures::reach(memory, stack, depth).ok_or(Fault::StackEmpty(stack))?)
}

/// The number that two cells hold.
pub fn double(low: i64, high: i64) -> i128 {
    i128::from(high) << 64 | i128::from(low as u64)
}

/// The dividend and the divisor.
fn division([low, high, divisor, _]: [i64; 4]) -> Result<(i128, i64), Fault> {
    if divisor == 0 {
        return Err(Fault::Division(DivisionError::ByZero));
    }
    Ok((double(low, high), divisor))
}

/// Rounds towards zero, or if `floored` towards negative infinity.
fn divide(operands: [i64; 4], floored: bool) -> Result<i64, Fault> {
    let (dividend, divisor) = division(operands)?;
    let mut quotient = dividend.wrapping_div(divisor.into());
    let remainder = (dividend as i64).wrapping_sub((quotient as i64).wrapping_mul(divisor));
    if floored && remainder != 0 && (remainder < 0) != (divisor < 0) {
        quotient -= 1;
    }
    i64::try_from(quotient).map_err(overflow)
}

fn overflow<E>(_: E) -> Fault {
    Fault::Division(DivisionError::Overflow)
}
