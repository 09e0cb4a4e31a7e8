//! The words on ranges of memory, on the whole stack, and on double cells.

use super::{Primitive, fixed, host};
use crate::forth::{Forth, Throw, throw};
use crate::ir::Stack;

pub const WORDS: &[Primitive] = &[
    host("pick", |forth| reach(forth).map(|cells| cells[0]).and_then(|cell| forth.push(cell))),
    host("roll", |forth| reach(forth).map(|cells| cells.rotate_left(1))),
    fixed("allot", 1, 0, |forth| forth.pop().and_then(|bytes| forth.allot(bytes)).map(drop)),
    fixed("fill", 3, 0, |forth| {
        let [address, length, byte] = forth.take()?;
        forth.machine.bytes_mut(address, length)?.fill(byte as u8);
        Ok(())
    }),
    fixed("move", 3, 0, |forth| {
        let [from, to, length] = forth.take()?;
        forth.copy(from, to, length)
    }),
    fixed("compare", 4, 1, |forth| {
        let [a, a_length, b, b_length] = forth.take()?;
        let order = forth.machine.bytes(a, a_length)?.cmp(forth.machine.bytes(b, b_length)?);
        forth.push(order as i64)
    }),
    fixed("search", 4, 3, |forth| {
        let [text, length, part, part_length] = forth.take()?;
        let part = forth.machine.bytes(part, part_length)?;
        match memchr::memmem::find(forth.machine.bytes(text, length)?, part) {
            Some(at) => forth.give([text + at as i64, length - at as i64, -1]),
            None => forth.give([text, length, 0]),
        }
    }),
    fixed("um/mod", 3, 2, |forth| {
        let (dividend, divisor) = division(forth)?;
        let (dividend, divisor) = (dividend as u128, u128::from(divisor as u64));
        let quotient = u64::try_from(dividend / divisor).map_err(out_of_range)?;
        forth.give([(dividend % divisor) as i64, quotient as i64])
    }),
    fixed("sm/rem", 3, 2, |forth| divide(forth, false)),
    fixed("fm/mod", 3, 2, |forth| divide(forth, true)),
];

impl Forth {
    pub(super) fn copy(&mut self, from: i64, to: i64, length: i64) -> Result<(), Throw> {
        self.machine.bytes(from, length)?;
        self.machine.bytes(to, length)?;
        if length != 0 {
            let start = from.min(to);
            let both = self.machine.bytes_mut(start, from.max(to) + length - start)?;
            let from = (from - start) as usize;
            both.copy_within(from..from + length as usize, (to - start) as usize);
        }
        Ok(())
    }
}

/// Pops a depth, and returns the cell that far down with those above it.
fn reach(forth: &mut Forth) -> Result<&mut [i64], Throw> {
    let count = (forth.pop()? as usize).saturating_add(1);
    let cells = forth.machine.cells_mut(Stack::Data);
    let at = cells.len().checked_sub(count).ok_or_else(|| Throw::new(throw::STACK_EMPTY))?;
    Ok(&mut cells[at..])
}

/// Pops `( d n -- )`.
fn division(forth: &mut Forth) -> Result<(i128, i64), Throw> {
    match forth.take()? {
        [_, _, 0] => Err(Throw::new(throw::BY_ZERO)),
        [low, high, divisor] => Ok((i128::from(high) << 64 | i128::from(low as u64), divisor)),
    }
}

/// `( d n -- remainder quotient )`
fn divide(forth: &mut Forth, floored: bool) -> Result<(), Throw> {
    let (dividend, divisor) = division(forth)?;
    let mut quotient = dividend.wrapping_div(divisor.into());
    let mut remainder = dividend.wrapping_rem(divisor.into()) as i64;
    if floored && remainder != 0 && (remainder < 0) != (divisor < 0) {
        (quotient, remainder) = (quotient - 1, remainder + divisor);
    }
    forth.give([remainder, i64::try_from(quotient).map_err(out_of_range)?])
}

fn out_of_range<E>(_: E) -> Throw {
    Throw::new(throw::OUT_OF_RANGE)
}
