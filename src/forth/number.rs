//! Numbers in source text.

use super::float_text;

/// What a word that is in no word list may stand for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Number {
    Single(i64),
    /// `decimals` digits followed its point.
    Double {
        value: i128,
        decimals: i64,
    },
    Float(f64),
}

impl Number {
    /// What `DPL` holds after it.
    pub fn decimals(self) -> i64 {
        if let Number::Double { decimals, .. } = self { decimals } else { -1 }
    }
}

/// Reads an integer or, in decimal, a float with an `e`.
pub fn parse(text: &[u8], base: i64) -> Option<Number> {
    match integer(text, base) {
        None if base == 10 && text.iter().any(|byte| matches!(byte, b'e' | b'E')) => {
            float_text::parse(text).map(Number::Float)
        }
        other => other,
    }
}

/// Reads `'c'` or `'c`, or digits after an optional `#`, `$`, `%` or `0x` and a sign. A point
/// among or after the digits makes a double. Too many digits wrap.
pub fn integer(text: &[u8], base: i64) -> Option<Number> {
    if let [b'\'', rest @ ..] = text {
        let mut characters = str::from_utf8(rest).ok()?.chars();
        let only = characters.next()?;
        let is_closed = matches!(characters.as_str(), "" | "'");
        return if is_closed { Some(Number::Single(u32::from(only).into())) } else { None };
    }
    let (minus_first, text) = sign(text);
    let (base, text) = match text {
        [b'#' | b'&', rest @ ..] => (10, rest),
        [b'$', rest @ ..] => (16, rest),
        [b'%', rest @ ..] => (2, rest),
        [b'0', b'x' | b'X', rest @ ..] if base < 34 => (16, rest),
        _ => (u32::try_from(base).ok().filter(|base| (2..=36).contains(base))?, text),
    };
    let (negative, digits) = if minus_first { (true, text) } else { sign(text) };
    char::from(*digits.first()?).to_digit(base)?;
    let mut value: i128 = 0;
    for &digit in digits.iter().filter(|&&digit| digit != b'.') {
        let digit = char::from(digit).to_digit(base)?;
        value = value.wrapping_mul(base.into()).wrapping_add(digit.into());
    }
    let value = if negative { value.wrapping_neg() } else { value };
    Some(match digits.iter().rev().position(|&digit| digit == b'.') {
        Some(decimals) => Number::Double { value, decimals: decimals as i64 },
        None => Number::Single(value as i64),
    })
}

fn sign(text: &[u8]) -> (bool, &[u8]) {
    text.strip_prefix(b"-").map_or((false, text), |rest| (true, rest))
}

#[cfg(test)]
mod tests {
    use super::Number::{Double, Single};
    use super::parse;

    #[test]
    fn prefixes_signs_and_points() {
        assert_eq!(parse(b"$-1f", 10), Some(Single(-31)));
        assert_eq!(parse(b"-#10", 16), Some(Single(-10)));
        assert_eq!(parse(b"'''", 10), Some(Single(39)));
        assert_eq!(parse(b"-12.", 10), Some(Double { value: -12, decimals: 0 }));
        assert_eq!(parse(b"18446744073709551615", 10), Some(Single(-1)));
    }

    #[test]
    fn what_has_no_digits_or_no_base_is_no_number() {
        for text in ["", "-", "$", ".", "--1", "1a", "'ab", "e", "1.5d0"] {
            assert_eq!(parse(text.as_bytes(), 10), None, "{text}");
        }
        assert_eq!(parse(b"0", 0), None);
    }
}
