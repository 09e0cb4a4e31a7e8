//! Looks closer at a rare token. If it is malformed, this reports it, and puts what was surely
//! meant in its place.

use super::number::{self, Malformed, Number};
use super::parser::{Mistake, Parser};
use super::string::not_utf8;
use super::token::{Kind, Token};
use crate::diagnostic::Code;
use crate::source::Span;
use crate::sysy::dialect::{Dialect, Feature};

impl Parser<'_> {
    /// Leaves a token that the grammar knows. Each method that it calls returns whether there is
    /// one now, or the next must be read in its place.
    #[cold]
    pub(super) fn repair_token(&mut self) {
        loop {
            let span = self.token.span;
            let keep = match self.token.kind {
                Kind::Directive => self.directive(span),
                Kind::OddNumber => self.odd_number(span),
                Kind::Character => self.character(span),
                Kind::Stray => self.stray(span),
                // In GBK, a character's second byte may be that of a backslash.
                Kind::OpenString if self.text(span).contains(char::REPLACEMENT_CHARACTER) => {
                    return self.fail(not_utf8(span));
                }
                Kind::OpenString => {
                    let error = Code::UnclosedString.error(span, "this string is never closed");
                    return self.fail(error.help("end it with `\"` on the same line"));
                }
                Kind::OpenComment => {
                    let start = Span { end: span.start + 2, ..span };
                    let error = Code::UnclosedComment.error(start, "this comment is never closed");
                    return self.halt(error.help("end it with `*/`"));
                }
                _ => true,
            };
            if keep {
                return;
            }
            self.token = self.lexer.next();
        }
    }

    fn replace(&mut self, kind: Kind, bits: u32) -> bool {
        self.token = Token { bits, ..Token::new(kind, self.token.span) };
        true
    }

    /// A line that starts with `#` is passed over.
    fn directive(&mut self, span: Span) -> bool {
        let line = self.text(span)[1..].trim_start();
        if line.starts_with("include") {
            self.require(Feature::Include, span);
            return false;
        }
        let mut words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
        let (help, names) = match (words.next(), words.find(|word| !word.is_empty())) {
            (Some("define"), Some(name)) => (
                format!("declare a constant, as in `const int {name} = 10;`, or a function"),
                vec![self.lexer.names.intern(name)],
            ),
            _ => ("delete the line".to_owned(), Vec::new()),
        };
        let diagnostic = Code::ForeignSyntax.error(span, "SysY has no preprocessor").help(help);
        self.note_mistake(Mistake { diagnostic, extent: span, names });
        false
    }

    /// A number that is malformed, or too large for its type.
    fn odd_number(&mut self, span: Span) -> bool {
        let text = self.text(span);
        let error = |message: &str| Code::BadNumber.error(span, message);
        let is_declared = matches!(self.text(self.previous), "int" | "float" | "char" | "void");
        let diagnostic = match number::parse(text) {
            Err(_) if is_declared => {
                let error = Code::BadName.error(span, "a name cannot start with a digit");
                self.remark(error.help("start it with a letter or `_`"));
                self.token =
                    Token { kind: Kind::Name, symbol: self.names().intern(text), ..self.token };
                return true;
            }
            Ok(Number::Int(bits)) => {
                // `-2147483648` is how the least int is written.
                if bits != 1 << 31 || self.text(self.previous) != "-" {
                    let message = format!("this number wraps to {} in an `int`", bits as i32);
                    self.outside_its_type(span, &message, "the greatest `int` is 2147483647");
                }
                return self.replace(Kind::IntLiteral, bits);
            }
            Ok(Number::Float(float)) => {
                let help = "the greatest `float` is about 3.4e38";
                self.outside_its_type(span, "this number is infinite as a `float`", help);
                return self.replace(Kind::FloatLiteral, float.to_bits());
            }
            Err(Malformed::TooLarge) => error("this integer does not fit in 32 bits")
                .help("the greatest `int` is 2147483647; add `.0` to make it a `float`"),
            Err(Malformed::OctalDigit) => error("an octal number has no digit 8 or 9")
                .help("a leading 0 makes an integer octal; delete it for a decimal one"),
            Err(Malformed::Suffix) => error("SysY numbers have no suffixes")
                .help("delete the suffix: every number is a 32-bit `int` or `float`"),
            Err(Malformed::Other) => error("this is not a number")
                .help("numbers look like `42`, `052`, `0x2A`, `4.2e1` and `0x1.5p5`"),
        };
        self.remark(diagnostic);
        self.replace(Kind::IntLiteral, 1)
    }

    fn outside_its_type(&mut self, span: Span, message: &str, help: &str) {
        self.remark(if self.dialect == Dialect::Sysy2022 {
            self.dialect.lacks(span, "a constant outside its type", help)
        } else {
            Code::OutOfRange.warning(span, message).help(help)
        });
    }

    fn character(&mut self, span: Span) -> bool {
        if !self.text(span)[1..].ends_with('\'') {
            let error = Code::BadCharacter.error(span, "this character constant is never closed");
            self.fail(error.help("end it with `'` on the same line"));
            return true;
        }
        if !self.dialect.has(Feature::Char) {
            let instead = "write a character as its code, such as 10 for a newline";
            self.remark(self.dialect.lacks(span, "a character constant", instead));
            return self.replace(Kind::CharLiteral, 1);
        }
        let code = match self.quoted_bytes(Span { start: span.start + 1, end: span.end - 1 }) {
            Some(bytes) if bytes.len() == 1 => bytes[0],
            Some(bytes) => {
                let message = format!("a character constant is one byte, not {}", bytes.len());
                let help = "write one ASCII character or one escape; a string has double quotes";
                self.remark(Code::BadCharacter.error(span, message).help(help));
                1
            }
            None => 1,
        };
        self.replace(Kind::CharLiteral, code.into())
    }

    /// A character that starts no token.
    fn stray(&mut self, span: Span) -> bool {
        let rest = self.text(Span { end: self.file.span().end, ..span });
        let Some(stray) = rest.chars().next() else { return false };
        let code = format!("U+{:04X}", u32::from(stray));
        let run = |belongs: &dyn Fn(char) -> bool| {
            let length = rest.find(|c| !belongs(c)).unwrap_or(rest.len());
            Span { end: span.start + length as u32, ..span }
        };
        if let Some(ascii) = ascii_twin(stray) {
            return self.full_width(span, stray, ascii);
        }
        if stray.is_whitespace() || matches!(stray, '\u{200B}'..='\u{200F}' | '\u{FEFF}') {
            let name = match stray {
                '\u{A0}' => "a no-break space",
                '\u{3000}' => "a full-width space",
                _ => "an invisible character",
            };
            let span = run(&|c| c == stray || c == ' ');
            let error =
                Code::StrayCharacter.error(span, format!("SysY cannot read {name} ({code})"));
            self.remark(error.help("replace it with an ordinary space"));
            self.lexer.seek(span.end);
            return false;
        }
        // A whole word in another alphabet is read as a name, so that its uses cause no more errors.
        if stray.is_alphabetic() && self.previous.end != span.start {
            let span = run(&|c| c.is_alphanumeric() || c == '_');
            let symbol = self.lexer.names.intern(self.text(span));
            self.token = Token { kind: Kind::Name, symbol, bits: 0, span };
            self.lexer.seek(span.end);
        }
        let error = match stray {
            '\0' => Code::StrayCharacter
                .error(span, "this file holds a NUL byte")
                .help("if it is text in UTF-16 with no byte-order mark, save it as UTF-8"),
            char::REPLACEMENT_CHARACTER => Code::NotUtf8
                .error(span, "these bytes are not UTF-8")
                .help("outside comments, write ASCII; look for full-width punctuation or spaces"),
            _ if stray.is_alphabetic() => Code::BadName
                .error(self.token.span, "a name has only ASCII letters, digits and `_`")
                .help("rename it, or start a comment with `//`"),
            _ => Code::StrayCharacter
                .error(span, format!("the character {code} has no meaning in SysY"))
                .help("delete it"),
        };
        match stray {
            '\0' => self.halt(error),
            _ if self.at(Kind::Name) => self.remark(error),
            _ => self.fail(error),
        }
        true
    }

    /// Punctuation typed with a Chinese or Japanese input method, or by a word processor.
    fn full_width(&mut self, span: Span, stray: char, ascii: char) -> bool {
        let message = format!("`{stray}` (U+{:04X}) is not the ASCII `{ascii}`", u32::from(stray));
        let help = format!("write `{ascii}`; an input method may be typing full-width punctuation");
        let error = Code::StrayCharacter.error(span, message).help(help);
        if !"()[]{},;+-*/%".contains(ascii) {
            self.fail(error);
            return true;
        }
        self.remark(error);
        self.replace(Kind::of_mark(ascii as u8), 0)
    }
}

/// The ASCII character that this one is mistaken for.
fn ascii_twin(stray: char) -> Option<char> {
    Some(match stray {
        '！'..='～' => char::from_u32(u32::from(stray) - 0xFEE0)?,
        '【' => '[',
        '】' => ']',
        '《' => '<',
        '》' => '>',
        '、' => ',',
        '。' => '.',
        '“' | '”' => '"',
        '‘' | '’' => '\'',
        '−' | '–' | '—' => '-',
        '×' => '*',
        '\u{37E}' => ';',
        _ => return None,
    })
}
