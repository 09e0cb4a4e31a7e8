//! Interval arithmetic, by which a program is known not to overflow.

use super::random::Random;

/// The values from `low` to `high`. For a float they are bounds, rounded outwards.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

/// Powers of two, primes and round numbers, rising. Twice the last, less one, is still an int.
pub const MODULI: [i64; 13] =
    [2, 3, 8, 10, 97, 256, 1000, 10007, 32768, 65537, 1000003, 998244353, 1 << 30];

impl Range {
    pub const INT: Range = Range { low: i32::MIN as i64, high: i32::MAX as i64 };
    /// What a float variable holds.
    pub const FLOAT: Range = Range::signed(1001);

    pub const fn point(value: i64) -> Range {
        Range { low: value, high: value }
    }

    /// The remainders of any int by `modulus`.
    pub const fn signed(modulus: i64) -> Range {
        Range { low: 1 - modulus, high: modulus - 1 }
    }

    /// From 0 up to `count`, which is left out.
    pub const fn natural(count: i64) -> Range {
        Range { low: 0, high: count - 1 }
    }

    /// A range for an int variable. It always holds 0.
    pub fn of_a_variable(random: &mut Random, wrapping: bool) -> Range {
        let modulus = random.pick(&MODULI[4..]);
        match random.percent() {
            _ if wrapping && random.chance(60) => Range::INT,
            0..15 => Range::INT,
            15..45 => Range::natural(modulus),
            _ => Range::signed(modulus),
        }
    }

    pub fn holds(self, other: Range) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn magnitude(self) -> i64 {
        self.low.saturating_abs().max(self.high.saturating_abs())
    }

    pub fn hull(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The results of an operator. The range of a divisor must not hold 0.
    pub fn apply(self, operator: char, other: Range) -> Range {
        let operation = match operator {
            '+' => i64::saturating_add,
            '-' => i64::saturating_sub,
            '*' => i64::saturating_mul,
            '/' => i64::saturating_div,
            _ => {
                let most = other.magnitude() - 1;
                return Range { low: self.low.clamp(-most, 0), high: self.high.clamp(0, most) };
            }
        };
        let with = |left| {
            Range::point(operation(left, other.low)).hull(Range::point(operation(left, other.high)))
        };
        with(self.low).hull(with(self.high))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_holds_every_result() {
        let ranges = || (-4..=4).flat_map(|low| (low..=4).map(move |high| Range { low, high }));
        for (left, right) in ranges().flat_map(|left| ranges().map(move |right| (left, right))) {
            let values = |range: Range| range.low..=range.high;
            for (a, b) in values(left).flat_map(|a| values(right).map(move |b| (a, b))) {
                let mut results = vec![('+', a + b), ('-', a - b), ('*', a * b)];
                if !right.holds(Range::point(0)) {
                    results.extend([('/', a / b), ('%', a % b)]);
                }
                for (operator, result) in results {
                    let range = left.apply(operator, right);
                    assert!(range.holds(Range::point(result)), "{a} {operator} {b} in {range:?}");
                }
            }
        }
    }
}
