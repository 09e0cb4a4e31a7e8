//! The values of C's numeric literals.

use crate::sysy::float;

/// A literal's value. An int keeps all 32 bits, so `0x80000000` is the least one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Number {
    Int(u32),
    Float(f32),
}

/// Why some text that starts like a number is none.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Malformed {
    TooLarge,
    OctalDigit,
    /// A good literal with C's `f`, `u` or `l` after it.
    Suffix,
    Other,
}

/// Reads a whole literal, which has no sign.
pub fn parse(text: &str) -> Result<Number, Malformed> {
    unsuffixed(text).map_err(|fault| {
        let bare = text.trim_end_matches(['f', 'F', 'u', 'U', 'l', 'L']);
        if fault == Malformed::Other && unsuffixed(bare).is_ok() {
            Malformed::Suffix
        } else {
            fault
        }
    })
}

fn unsuffixed(text: &str) -> Result<Number, Malformed> {
    let is_integer = |digits: &str, radix| {
        !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix))
    };
    let integer = |digits, radix| {
        u32::from_str_radix(digits, radix).map(Number::Int).map_err(|_| Malformed::TooLarge)
    };
    match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some(digits) if is_integer(digits, 16) => integer(digits, 16),
        _ if !is_integer(text, 10) => float::parse(text).map(Number::Float).ok_or(Malformed::Other),
        _ if !text.starts_with('0') => integer(text, 10),
        _ if is_integer(text, 8) => integer(text, 8),
        _ => Err(Malformed::OctalDigit),
    }
}

#[cfg(test)]
mod tests {
    use super::Number::{Float, Int};
    use super::*;

    #[test]
    fn literals_have_their_c_values() {
        assert_eq!(parse("017"), Ok(Int(15)));
        assert_eq!(parse("0x80000000"), Ok(Int(1 << 31)));
        assert_eq!(parse("09.5"), Ok(Float(9.5)));
        assert_eq!(parse("2."), Ok(Float(2.0)));
        assert_eq!(parse("0x.Cp-3"), Ok(Float(0.09375)));
    }

    #[test]
    fn each_fault_is_named() {
        assert_eq!(parse("089"), Err(Malformed::OctalDigit));
        assert_eq!(parse("4294967296"), Err(Malformed::TooLarge));
        assert_eq!(parse("1.5f"), Err(Malformed::Suffix));
        for text in ["0x", "1e", "0x1.8", "0x1p", "1.2.3", "3rd"] {
            assert_eq!(parse(text), Err(Malformed::Other), "{text}");
        }
    }
}
