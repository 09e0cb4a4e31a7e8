//! Numbers printed as glibc's `printf` prints them, but that a NaN has no sign.

/// `%d`.
#[inline]
pub fn decimal(out: &mut Vec<u8>, int: i32) {
    out.extend_from_slice(itoa::Buffer::new().format(int).as_bytes());
}

/// `%a`, as `putfloat` prints. The float is widened to a double, where even its subnormals are
/// normal.
pub fn hex(out: &mut Vec<u8>, float: f32) {
    if has_minus(float) {
        out.push(b'-');
    }
    if !float.is_finite() {
        return out.extend_from_slice(name(float));
    }
    out.extend_from_slice(b"0x");
    let (_, power) = hex_digits(out, float.abs().into(), usize::MAX);
    out.extend_from_slice(if power < 0 { b"p" } else { b"p+" });
    decimal(out, power);
}

/// The digits of `%a`: as many after the point as it takes to be exact, but rounded to at most
/// `precision`. Returns how many those are, and the power of two.
#[inline]
pub fn hex_digits(out: &mut Vec<u8>, magnitude: f64, precision: usize) -> (usize, i32) {
    const FRACTION_DIGITS: usize = 13;
    // A double has 52 bits of fraction after a 1 that is not stored, and above them its power.
    let (mantissa, power) = match magnitude.to_bits() {
        0 => (0, 0),
        bits => (1 << 52 | bits & ((1 << 52) - 1), (bits >> 52) as i32 - 1023),
    };
    let exact = FRACTION_DIGITS.saturating_sub(mantissa.trailing_zeros() as usize / 4);
    let shown = exact.min(precision);
    let dropped_bits = 4 * (FRACTION_DIGITS - shown);
    let mut kept = mantissa >> dropped_bits;
    if shown < exact {
        kept = (mantissa as f64 / (1u64 << dropped_bits) as f64).round_ties_even() as u64;
    }
    let digit = |place: usize| b"0123456789abcdef"[(kept >> (4 * place)) as usize % 16];
    out.push(digit(shown));
    if shown > 0 {
        out.push(b'.');
        out.extend((0..shown).rev().map(digit));
    }
    (shown, power)
}

/// The sign of a NaN depends on the processor and the optimiser, so it is never shown.
pub fn has_minus(float: f32) -> bool {
    float.is_sign_negative() && !float.is_nan()
}

/// What stands for a float that is not finite.
pub fn name(float: f32) -> &'static [u8] {
    if float.is_nan() { b"nan" } else { b"inf" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_printed_as_printf_prints_them() {
        for (float, as_hex) in [
            (1.0, "0x1p+0"),
            (-0.0, "-0x0p+0"),
            (0.1, "0x1.99999ap-4"),
            (0.0078125, "0x1p-7"),
            (0.0234375, "0x1.8p-6"),
            (f32::from_bits(1), "0x1p-149"),
            (f32::MAX, "0x1.fffffep+127"),
            (f32::NEG_INFINITY, "-inf"),
            (f32::NAN.copysign(1.0), "nan"),
            (f32::NAN.copysign(-1.0), "nan"),
        ] {
            let mut printed = Vec::new();
            hex(&mut printed, float);
            assert_eq!(printed, as_hex.as_bytes());
        }
    }
}
