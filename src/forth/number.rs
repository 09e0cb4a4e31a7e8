//! Numbers in source text.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Number {
    Single(i64),
    Double(i128),
}

/// Reads `'c'`, or digits after an optional `#`, `$`, `%` or `0x` and a sign. A point among
/// or after the digits makes a double. Too many digits wrap.
pub fn parse(text: &[u8], base: i64) -> Option<Number> {
    if let [b'\'', inner @ .., b'\''] = text {
        let mut characters = str::from_utf8(inner).ok()?.chars();
        let only = characters.next().filter(|_| characters.next().is_none())?;
        return Some(Number::Single(u32::from(only).into()));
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
    Some(if digits.contains(&b'.') { Number::Double(value) } else { Number::Single(value as i64) })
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
        assert_eq!(parse(b"-12.", 10), Some(Double(-12)));
        assert_eq!(parse(b"18446744073709551615", 10), Some(Single(-1)));
    }

    #[test]
    fn what_has_no_digits_or_no_base_is_no_number() {
        for text in ["", "-", "$", ".", "--1", "1a", "''"] {
            assert_eq!(parse(text.as_bytes(), 10), None, "{text}");
        }
        assert_eq!(parse(b"0", 0), None);
    }
}
