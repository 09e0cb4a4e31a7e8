//! The bytes of a string literal.

use std::ops::Range;

use super::parser::Parser;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::sysy::dialect::Dialect;

impl Parser<'_> {
    /// Reads the string that comes next.
    #[inline(never)]
    pub(super) fn string(&mut self) -> Vec<u8> {
        let span = self.token.span;
        let inner = Span { start: span.start + 1, end: span.end - 1 };
        let text = self.text(inner);
        let bytes = if self.dialect == Dialect::Beihang2023 {
            self.check_format_characters(inner);
            text.replace("\\n", "\n").into_bytes()
        } else {
            self.quoted_bytes(inner).unwrap_or_else(|| text.into())
        };
        self.advance();
        bytes
    }

    /// The bytes that the text between two quotes stands for; none if it has been reported.
    pub(super) fn quoted_bytes(&mut self, inner: Span) -> Option<Vec<u8>> {
        let text = self.text(inner);
        let part = |Range { start, end }| Span {
            start: inner.start + start as u32,
            end: inner.start + end as u32,
        };
        // Decoding has put this character in the place of each byte that it could not read.
        if text.contains(char::REPLACEMENT_CHARACTER) {
            self.remark(not_utf8(Span { start: inner.start - 1, end: inner.end + 1 }));
            return None;
        }
        let bytes = match unescape(text) {
            Ok(bytes) => bytes,
            Err(escape) => {
                let error = Code::BadEscape.error(part(escape), "this is not one of C's escapes");
                self.remark(error.help("write `\\\\` for a backslash"));
                return None;
            }
        };
        let escapes = match self.dialect {
            Dialect::Beihang2024 => r#"abtnvf"'\0"#,
            Dialect::Beihang2025 => "n",
            Dialect::Beihang2026 => r#"ntr0\'""#,
            _ => return Some(bytes),
        };
        if let Some(escape) = foreign_escape(text, escapes) {
            let what = format!("the escape `{}`", &text[escape.clone()]);
            let list: Vec<_> = escapes.chars().map(|letter| format!("`\\{letter}`")).collect();
            let instead = format!("it has only {}", list.join(", "));
            self.remark(self.dialect.lacks(part(escape), &what, &instead));
        }
        Some(bytes)
    }
}

pub(super) fn not_utf8(string: Span) -> Diagnostic {
    Code::NotUtf8.error(string, "this string is not UTF-8").help(
        "save the file as UTF-8; one in GBK converts with `iconv -f GBK -t UTF-8 old.sy > new.sy`",
    )
}

/// The first escape in a quotation whose letter is none of `letters`.
pub fn foreign_escape(text: &str, letters: &str) -> Option<Range<usize>> {
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        if character == '\\'
            && let Some((_, letter)) = characters.next()
            && !letters.contains(letter)
        {
            return Some(at..at + 1 + letter.len_utf8());
        }
    }
    None
}

/// Replaces C's escapes, or finds the first that is malformed.
fn unescape(text: &str) -> Result<Vec<u8>, Range<usize>> {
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
