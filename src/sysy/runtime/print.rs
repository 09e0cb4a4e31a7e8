//! Numbers printed as glibc's `printf` prints them, but that a NaN has no sign.

/// `%d`.
#[inline]
pub fn decimal(out: &mut Vec<u8>, int: i32) {
    out.extend_from_slice(itoa::Buffer::new().format(int).as_bytes());
}

/// `%a` of the float widened to a double, where even its subnormals are normal.
pub fn hex(out: &mut Vec<u8>, float: f32) {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    let Some(magnitude) = sign_or_name(out, float) else { return };
    if magnitude == 0.0 {
        return out.extend_from_slice(b"0x0p+0");
    }
    let bits = magnitude.to_bits();
    let mut fraction = bits << (u64::BITS - FRACTION_BITS);
    out.extend_from_slice(if fraction == 0 { b"0x1" } else { b"0x1." });
    while fraction != 0 {
        out.push(b"0123456789abcdef"[(fraction >> 60) as usize]);
        fraction <<= 4;
    }
    let exponent = (bits >> FRACTION_BITS) as i32 - (f64::MAX_EXP - 1);
    out.extend_from_slice(if exponent < 0 { b"p" } else { b"p+" });
    decimal(out, exponent);
}

/// Prints the sign, and `inf` or `nan`. Returns the magnitude that is left to print.
fn sign_or_name(out: &mut Vec<u8>, float: f32) -> Option<f64> {
    // The sign of a NaN depends on the processor and the optimiser.
    if float.is_sign_negative() && !float.is_nan() {
        out.push(b'-');
    }
    if !float.is_finite() {
        out.extend_from_slice(if float.is_nan() { b"nan" } else { b"inf" });
        return None;
    }
    Some(float.abs().into())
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
