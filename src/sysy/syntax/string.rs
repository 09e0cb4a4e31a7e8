//! The bytes of a string literal.

use std::ops::Range;

use super::parser::Parser;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

impl Parser<'_> {
    /// Reads the string that comes next.
    #[inline(never)]
    pub(super) fn string(&mut self) -> Vec<u8> {
        let span = self.token.span;
        let inner = Span { start: span.start + 1, end: span.end - 1 };
        let text = self.file.slice(inner);
        if text.contains(char::REPLACEMENT_CHARACTER) {
            let warning = Diagnostic::warning(span, "this string is not UTF-8");
            self.remark(warning.help("it will print as U+FFFD; save the file as UTF-8"));
        }
        let bytes = unescape(text).unwrap_or_else(|Range { start, end }| {
            let escape = Span { start: inner.start + start as u32, end: inner.start + end as u32 };
            let error = Diagnostic::error(escape, "this is not one of C's escapes");
            self.remark(error.help("write `\\\\` for a backslash"));
            text.into()
        });
        self.advance();
        bytes
    }
}

/// Replaces C's escapes, or finds the first that is malformed.
pub(super) fn unescape(text: &str) -> Result<Vec<u8>, Range<usize>> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let code = |from: usize, most: usize, radix: u32| {
            let digits = escape[from..].chars().take(most).take_while(|c| c.is_digit(radix));
            let end = from + digits.count();
            (u8::from_str_radix(&escape[from..end], radix).ok(), end)
        };
        let (byte, length) = match escape.bytes().next() {
            Some(b'0'..=b'7') => code(0, 3, 8),
            Some(b'x') => code(1, usize::MAX, 16),
            Some(same @ (b'\\' | b'\'' | b'"' | b'?')) => (Some(same), 1),
            // These seven are the codes from 7 up.
            Some(letter) => (memchr::memchr(letter, b"abtnvfr").map(|place| 7 + place as u8), 1),
            None => (None, 0),
        };
        let start = text.len() - escape.len();
        bytes.push(byte.ok_or(start - 1..start + length)?);
        rest = &escape[length..];
    }
    bytes.extend(rest.bytes());
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::unescape;

    #[test]
    fn escapes_are_those_of_c() {
        assert_eq!(unescape(r#"a\n\t\\\"\1012\x41\0"#).unwrap(), b"a\n\t\\\"A2A\0");
        assert_eq!(unescape(r"ab\q"), Err(2..4));
        assert_eq!(unescape(r"\x100"), Err(0..5));
    }
}
