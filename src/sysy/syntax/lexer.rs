//! Cuts text into tokens, one at a time. What is malformed becomes a token too, so the
//! lexer reports nothing and the skim can use it freely.

use super::number::{self, Number};
use super::token::{Kind, Token};
use crate::source::{Interner, SourceFile, Span, Symbol};

/// A place in the text, and the names seen so far.
pub struct Lexer<'s> {
    pub names: Interner,
    /// Whether `\"` ends a string, as it does in a language with no such escape.
    pub plain_strings: bool,
    text: &'s str,
    /// The span position of the text's first byte.
    base: u32,
    at: usize,
    /// The short words seen lately, by their bytes. Most words are found here unhashed.
    recent: Box<[(u64, Symbol, Kind); RECENT]>,
}

const RECENT: usize = 512;

/// How far the quick path looks for the start of a token, and then for its end.
const WINDOW: usize = 32;

impl<'s> Lexer<'s> {
    pub fn new(file: &'s SourceFile, names: Interner) -> Self {
        let recent = Box::new([(0, Kind::Const.symbol(), Kind::Const); RECENT]);
        let (text, base) = (file.text(), file.span().start);
        Lexer { names, plain_strings: false, text, base, at: 0, recent }
    }

    /// Continues from a position of a [`Span`].
    pub fn seek(&mut self, position: u32) {
        self.at = (position - self.base) as usize;
    }

    /// The next token, if it is of the few simple kinds that make up most of a program.
    /// This makes no call, and changes nothing if it gives up.
    #[inline(always)]
    pub fn next_if_simple(&mut self) -> Option<Token> {
        let ahead: &[u8; 2 * WINDOW] = self.text.as_bytes().get(self.at..)?.first_chunk()?;
        // Before the token there may be one space, or a line ending and an indentation.
        let mut gap = usize::from(ahead[0] == b' ');
        if ahead[gap] <= b' ' {
            gap = line_break(ahead)?;
        }
        let (start, window) = (self.at + gap, ahead[gap..].first_chunk::<WINDOW>()?);
        let kind = FIRST_BYTES[usize::from(window[0])];
        if kind == Kind::Name {
            // A word of up to 8 bytes that was seen lately.
            let length = (1..9).find(|&at| CLASSES[usize::from(window[at])] & WORD == 0)?;
            let (key, place) = recent_key(*window.first_chunk()?, length);
            let (found, symbol, kind) = self.recent[place];
            (found == key).then(|| Token { symbol, ..self.token(kind, start, length) })
        } else if kind == Kind::IntLiteral {
            // A decimal number that fits in an int.
            let (mut length, mut number) = (0, 0);
            while let digit @ b'0'..=b'9' = *window[..=10].get(length)? {
                (length, number) = (length + 1, number * 10 + u64::from(digit - b'0'));
            }
            let is_decimal =
                !continues_number(window[length]) && (length == 1 || window[0] != b'0');
            let bits = i32::try_from(number).ok()? as u32;
            is_decimal.then(|| Token { bits, ..self.token(kind, start, length) })
        } else {
            // A mark that cannot be the start of a longer one, or of a comment.
            let may_be_longer = kind >= Kind::Assign && matches!(window[1], b'=' | b'/' | b'*');
            (kind != Kind::Stray && !may_be_longer).then(|| self.token(kind, start, 1))
        }
    }

    /// The next token, of any kind. At the end of the file, that is `End` again and again.
    pub fn next(&mut self) -> Token {
        let bytes = self.text.as_bytes();
        loop {
            let start = self.at;
            let Some(&byte) = bytes.get(start) else { return self.token(Kind::End, start, 0) };
            let then = |next: u8| bytes.get(start + 1) == Some(&next);
            let (kind, length) = match byte {
                b' ' | b'\t'..=b'\r' => {
                    self.at = self.run(start + 1, SPACE);
                    continue;
                }
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => return self.word(start),
                b'0'..=b'9' => return self.number(start),
                b'=' if then(b'=') => (Kind::Equal, 2),
                b'!' if then(b'=') => (Kind::NotEqual, 2),
                b'<' if then(b'=') => (Kind::LessOrEqual, 2),
                b'>' if then(b'=') => (Kind::GreaterOrEqual, 2),
                b'+' if then(b'=') => (Kind::PlusAssign, 2),
                b'-' if then(b'=') => (Kind::MinusAssign, 2),
                b'*' if then(b'=') => (Kind::StarAssign, 2),
                b'/' if then(b'=') => (Kind::SlashAssign, 2),
                b'%' if then(b'=') => (Kind::PercentAssign, 2),
                b'&' if then(b'&') => (Kind::And, 2),
                b'|' if then(b'|') => (Kind::Or, 2),
                b'/' if then(b'/') || then(b'*') => match self.comment_end(start) {
                    Some(end) => {
                        self.at = end;
                        continue;
                    }
                    None => (Kind::OpenComment, bytes.len() - start),
                },
                _ => match FIRST_BYTES[usize::from(byte)] {
                    Kind::Stray => return self.rare(start),
                    kind => (kind, 1),
                },
            };
            return self.token(kind, start, length);
        }
    }

    /// The next tokens, which stay unread.
    pub fn peek<const N: usize>(&mut self) -> [Token; N] {
        self.aside(|lexer| std::array::from_fn(|_| lexer.next()))
    }

    /// Lets `read` move anywhere in the text, and then comes back to this place.
    pub fn aside<R>(&mut self, read: impl FnOnce(&mut Self) -> R) -> R {
        let at = self.at;
        let result = read(self);
        self.at = at;
        result
    }

    /// Whether this byte comes straight after the last token.
    pub fn is_next(&self, byte: u8) -> bool {
        self.text.as_bytes().get(self.at) == Some(&byte)
    }

    /// Passes the `}` that matches a `{` just read, much faster than token by token.
    pub fn skip_braces(&mut self) {
        let bytes = self.text.as_bytes();
        let mut depth = 1;
        while depth > 0 {
            let start = self.run(self.at, PLAIN);
            self.at = match bytes[start..] {
                [] => return self.at = start,
                [b'/', b'/' | b'*', ..] => self.comment_end(start).unwrap_or(bytes.len()),
                [b'"' | b'\'', ..] => self.quotation_end(start).0,
                [b'#', ..] => self.line_end(start),
                [byte, ..] => {
                    depth += i32::from(byte == b'{') - i32::from(byte == b'}');
                    start + 1
                }
            };
        }
    }

    #[inline(always)]
    fn token(&mut self, kind: Kind, start: usize, length: usize) -> Token {
        self.at = start + length;
        let span = Span { start: self.base + start as u32, end: self.base + self.at as u32 };
        Token::new(kind, span)
    }

    /// The end of the run of bytes of a class.
    #[inline(always)]
    fn run(&self, mut at: usize, class: u8) -> usize {
        let bytes = self.text.as_bytes();
        while at < bytes.len() && CLASSES[usize::from(bytes[at])] & class != 0 {
            at += 1;
        }
        at
    }

    fn word(&mut self, start: usize) -> Token {
        let length = self.run(start + 1, WORD) - start;
        let symbol = self.intern(start, length);
        let kind = Kind::of_word(symbol);
        if length <= 8
            && let Some(&chunk) = self.text.as_bytes()[start..].first_chunk()
        {
            let (key, place) = recent_key(chunk, length);
            self.recent[place] = (key, symbol, kind);
        }
        Token { symbol, ..self.token(kind, start, length) }
    }

    fn intern(&mut self, start: usize, length: usize) -> Symbol {
        self.names.intern(&self.text[start..start + length])
    }

    fn number(&mut self, start: usize) -> Token {
        let bytes = &self.text.as_bytes()[start..];
        let is_hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
        let exponent = if is_hex { b'p' } else { b'e' };
        // As in C, the token takes every letter and digit, even if it is then no number.
        let goes_on = |pair: &&[u8]| {
            continues_number(pair[1])
                || matches!(pair[1], b'+' | b'-') && pair[0].eq_ignore_ascii_case(&exponent)
        };
        let length = 1 + bytes.windows(2).take_while(goes_on).count();
        let (kind, bits) = match number::parse(&self.text[start..start + length]) {
            Ok(Number::Int(bits)) if bits < 1 << 31 || bytes[0] == b'0' => (Kind::IntLiteral, bits),
            Ok(Number::Float(float)) if float.is_finite() => (Kind::FloatLiteral, float.to_bits()),
            _ => (Kind::OddNumber, 0),
        };
        Token { bits, ..self.token(kind, start, length) }
    }

    /// A token that starts with none of the usual bytes.
    fn rare(&mut self, start: usize) -> Token {
        let (kind, end) = match self.text.as_bytes()[start..] {
            [b'.', b'0'..=b'9', ..] => return self.number(start),
            [b'#', ..] => (Kind::Directive, self.line_end(start)),
            [b'\'', ..] => (Kind::Character, self.quotation_end(start).0),
            [b'"', ..] => match self.quotation_end(start) {
                (end, true) => (Kind::String, end),
                (end, false) => (Kind::OpenString, end),
            },
            [mark, ..] if mark.is_ascii_punctuation() => {
                return Token { symbol: self.intern(start, 1), ..self.token(Kind::Mark, start, 1) };
            }
            _ => (Kind::Stray, self.text.ceil_char_boundary(start + 1)),
        };
        self.token(kind, start, end - start)
    }

    fn line_end(&self, from: usize) -> usize {
        let rest = &self.text.as_bytes()[from..];
        from + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
    }

    /// None if the comment is never closed.
    fn comment_end(&self, start: usize) -> Option<usize> {
        let bytes = self.text.as_bytes();
        if bytes[start + 1] == b'/' {
            return Some(self.line_end(start));
        }
        let body = bytes.get(start + 3..)?;
        let mut slashes = memchr::memchr_iter(b'/', body).map(|at| start + 3 + at);
        slashes.find(|&slash| bytes[slash - 1] == b'*').map(|slash| slash + 1)
    }

    /// Where a quotation ends, and whether it is closed before its line is.
    fn quotation_end(&self, start: usize) -> (usize, bool) {
        let bytes = self.text.as_bytes();
        let mut at = start + 1;
        loop {
            at += match bytes[at..] {
                [] | [b'\n' | b'\r', ..] => return (at, false),
                [quote, ..] if quote == bytes[start] => return (at + 1, true),
                [b'\\', b'\\' | b'"' | b'\'', ..] if !self.plain_strings => 2,
                _ => 1,
            };
        }
    }
}

/// The length of the line ending and the indentation that `ahead` starts with.
#[inline(always)]
fn line_break(ahead: &[u8; 2 * WINDOW]) -> Option<usize> {
    let ending = match ahead {
        [b'\n', ..] => 1,
        [b'\r', b'\n', ..] => 2,
        _ => return None,
    };
    // This compares 16 bytes at once with spaces or tabs, and finds the first that differs.
    let indent = u128::from_le_bytes(*ahead[ending..].first_chunk()?);
    let filler = if indent as u8 == b'\t' { [b'\t'; 16] } else { [b' '; 16] };
    Some(ending + (indent ^ u128::from_le_bytes(filler)).trailing_zeros() as usize / 8)
}

/// The first `length` bytes as one number, and its place among the recent words.
#[inline(always)]
fn recent_key(bytes: [u8; 8], length: usize) -> (u64, usize) {
    let key = (u64::from_le_bytes(bytes) << (64 - 8 * length)).swap_bytes();
    (key, (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - RECENT.ilog2())) as usize)
}

fn continues_number(byte: u8) -> bool {
    byte == b'.' || CLASSES[usize::from(byte)] & WORD != 0
}

// The classes of bytes, as bits.
const SPACE: u8 = 1;
const WORD: u8 = 2;
/// Neither a brace nor the start of something that may hide one.
const PLAIN: u8 = 4;

static CLASSES: [u8; 256] = {
    let mut classes = [PLAIN; 256];
    let mut byte = 0u8;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b' ' | b'\t'..=b'\r' => PLAIN | SPACE,
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => PLAIN | WORD,
            b'{' | b'}' | b'/' | b'"' | b'\'' | b'#' => 0,
            _ => PLAIN,
        };
        byte += 1;
    }
    classes
};

/// The kind of the token that a byte starts, unless the bytes after it say otherwise.
static FIRST_BYTES: [Kind; 256] = {
    let mut kinds = [Kind::Stray; 256];
    let mut byte = 0;
    while byte < 128 {
        kinds[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => Kind::Name,
            b'0'..=b'9' => Kind::IntLiteral,
            _ => Kind::of_mark(byte),
        };
        byte += 1;
    }
    kinds
};
