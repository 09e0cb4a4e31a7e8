//! `char`, in the ways that give the same result as C's `unsigned char`.

use super::expression::Reads;
use super::generator::Generator;
use super::range::Range;
use super::value::{Expr, Type};
use crate::sysy::Dialect;

impl Generator {
    pub fn char_type(&self) -> Type {
        if self.options.dialect == Dialect::Beihang2026 { Type::StrictChar } else { Type::Char }
    }

    /// The course of 2024 asks programs to store no more than 127.
    pub fn char_range(&self) -> Range {
        Range::natural(if self.options.dialect == Dialect::Beihang2024 { 128 } else { 256 })
    }

    /// Arithmetic on strict chars. It wraps after each operator, and in C only when it is stored
    /// or cast. For `+`, `-` and `*` that comes to the same, so only a dividend needs a cast.
    pub fn char_arithmetic(&mut self, depth: i64, reads: Reads) -> Expr {
        if depth == 0 {
            return self.leaf(Type::StrictChar, reads);
        }
        let left = self.char_arithmetic(depth - 1, reads);
        let right = self.leaf(Type::StrictChar, reads);
        match self.random.percent() {
            0..20 => left.wrapped().apply_to_chars(self.random.pick(&['/', '%']), self.letter()),
            20..45 => left.wrapped().apply_to_chars('*', right),
            _ => left.apply_to_chars(self.random.pick(&['+', '-']), right),
        }
    }

    pub fn char_literal(&mut self) -> Expr {
        const ESCAPES: [(&str, i64); 5] =
            [(r"'\n'", 10), (r"'\t'", 9), (r"'\0'", 0), (r"'\\'", 92), (r"'\''", 39)];
        if self.random.chance(80) {
            return self.letter();
        }
        let (text, code) = self.random.pick(&ESCAPES);
        Expr::primary(text.into(), self.char_type(), Range::point(code))
    }

    fn letter(&mut self) -> Expr {
        let code = self.random.pick(b"09AZaemz ~");
        let text = format!("'{}'", char::from(code));
        Expr::primary(text, self.char_type(), Range::point(code.into()))
    }

    /// A string that leaves room for its final 0 in an array of `length`.
    pub fn string(&mut self, length: i64) -> String {
        let count = self.random.between(0, length - 1);
        let pieces = (0..count).map(|_| self.random.pick(&["a", "Z", "7", " ", r"\n", r"\\", "~"]));
        format!("\"{}\"", pieces.collect::<String>())
    }
}
