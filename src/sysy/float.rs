//! The value of a float's numeral, for literals and for `getfloat` alike.

/// Rounds an unsigned C99 numeral, decimal or hex, once to the nearest float.
/// None if it is malformed, as a hex one is without its exponent.
pub fn parse(numeral: &str) -> Option<f32> {
    match numeral.as_bytes() {
        [b'0', b'x' | b'X', ..] => parse_hex(&numeral[2..]),
        [b'0'..=b'9' | b'.', ..] => numeral.parse().ok(),
        _ => None,
    }
}

/// The leading digits go into a double exactly, and its last bit records whether any of the
/// others was not zero. That is all that rounding to the far shorter float needs of them.
fn parse_hex(numeral: &str) -> Option<f32> {
    let (digits, exponent) = numeral.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = parse_exponent(exponent)? - 4 * fraction.len() as i64;
    let mut mantissa = 0u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if mantissa < 1 << 48 {
            mantissa = mantissa << 4 | digit;
        } else {
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    // Beyond these powers, the float is 0 or infinite whatever the mantissa.
    let scale = f64::from_bits(((exponent.clamp(-500, 500) + 1023) as u64) << 52);
    Some((mantissa as f64 * scale) as f32)
}

/// One too long for an int stands for the greatest or the least.
fn parse_exponent(text: &str) -> Option<i64> {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    match text.parse::<i32>().map_err(|error| *error.kind()) {
        Ok(exponent) => Some(exponent.into()),
        Err(PosOverflow) => Some(i32::MAX.into()),
        Err(NegOverflow) => Some(i32::MIN.into()),
        Err(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_numeral_is_rounded_once_with_ties_to_even() {
        for (numeral, bits) in [
            ("03.5", 3.5f32.to_bits()),
            ("0x1.000001p0", 0x3F80_0000),
            ("0x1.000003p0", 0x3F80_0002),
            ("0x1.00000100000000000000000001p0", 0x3F80_0001),
            ("0x0.00000000000000000001p80", 0x3F80_0000),
            ("0x1p-149", 1),
            ("0x1p-150", 0),
            ("0x1.00000000000000001p-150", 1),
            ("0x1.ffffffp127", f32::INFINITY.to_bits()),
            ("0x1p99999999999", f32::INFINITY.to_bits()),
            ("0x0p99999999999", 0),
        ] {
            assert_eq!(parse(numeral).map(f32::to_bits), Some(bits), "{numeral}");
        }
    }

    #[test]
    fn a_malformed_numeral_has_no_value() {
        for numeral in ["0x1.8", "0x.p1", "0x1p", "0x1.2.3p0", "1e", ".", "inf", "-1"] {
            assert_eq!(parse(numeral), None, "{numeral}");
        }
    }
}
