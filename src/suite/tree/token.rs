//! Cuts a program into words and marks, as they are spelt.

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub line: u32,
    /// Whether no space stands between it and the token before.
    pub is_joined: bool,
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }

    pub fn is_literal(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_digit() || ".'\"".contains(first))
    }

    pub fn is_comment(&self) -> bool {
        self.text.starts_with("//") || self.text.starts_with("/*")
    }
}

/// Comments and directives are tokens too. `++` is two, as it is in an expression.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest, mut line) = (Vec::new(), text, 1);
    let newlines = |text: &str| text.matches('\n').count() as u32;
    loop {
        let (space, start) = rest.split_at(rest.len() - rest.trim_start().len());
        if start.is_empty() {
            return tokens;
        }
        let (text, after) = start.split_at(length(start));
        line += newlines(space);
        tokens.push(Token { text, line, is_joined: space.is_empty() });
        (rest, line) = (after, line + newlines(text));
    }
}

/// The length of the token that `text` starts with.
fn length(text: &str) -> usize {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let length = match text.as_bytes() {
        [b'/', b'/', ..] | [b'#', ..] => text.find(['\n', '\r']),
        [b'/', b'*', ..] => text[2..].find("*/").map(|end| end + 4),
        [b'"' | b'\'', ..] => quotation_length(text.as_bytes()),
        [b'0'..=b'9' | b'.', ..] => number_length(text.as_bytes()),
        [first, ..] if in_word(char::from(*first)) => text.find(|c| !in_word(c)),
        [b'&', b'&', ..] | [b'|', b'|', ..] => Some(2),
        [first, b'=', ..] if b"=!<>+-*/%".contains(first) => Some(2),
        _ => Some(text.ceil_char_boundary(1)),
    };
    length.unwrap_or(text.len())
}

fn quotation_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    while *bytes.get(at)? != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

fn number_length(bytes: &[u8]) -> Option<usize> {
    let exponent = if matches!(bytes, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    (1..bytes.len()).find(|&at| match bytes[at] {
        b'+' | b'-' => !bytes[at - 1].eq_ignore_ascii_case(&exponent),
        byte => !byte.is_ascii_alphanumeric() && byte != b'.',
    })
}
