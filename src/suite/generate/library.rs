//! Reading and printing, with the functions that the dialect has.

use std::fmt::Write;

use super::generator::Generator;
use super::options::Feature;
use super::range::Range;
use super::scope::Variable;
use super::value::{Expr, Type};
use crate::sysy::Dialect;

impl Generator {
    /// Prints the checksum, and then a space or a newline.
    pub fn print_checksum(&mut self, end: char) {
        if !self.has(Feature::Output) {
            return;
        }
        let escaped = end.escape_default();
        match self.options.dialect {
            Dialect::Beihang2026 if self.has(Feature::Char) && self.random.chance(50) => {
                self.line("put_int(checksum);");
                self.line(format_args!("put_char('{escaped}');"));
            }
            Dialect::Full if self.random.chance(50) => {
                let format = self.random.pick(&["%d", "%8d", "%-8d", "%08d", "%x", "%+d"]);
                self.line(format_args!("printf(\"{format}{escaped}\", checksum);"));
            }
            Dialect::Sysy2022 | Dialect::Full => {
                self.line("putint(checksum);");
                self.line(format_args!("putch({});", end as u8));
            }
            _ => self.line(format_args!("printf(\"%d{escaped}\", checksum);")),
        }
    }

    /// Prints a word, one letter of which depends on the checksum.
    pub fn print_word(&mut self) {
        if !self.has(Feature::Output) || !self.has(Feature::Char) || !self.has(Feature::Arrays) {
            return;
        }
        let letter = Variable::checksum().value().modulo(26).apply('+', Expr::int(97));
        self.line("char word[6] = \"sum \";");
        self.line(format_args!("word[1] = {};", letter.fit(self.char_type(), self.char_range())));
        match self.options.dialect {
            Dialect::Beihang2024 => self.line(r#"printf("%c%c ", word[0], word[1]);"#),
            Dialect::Beihang2026 if self.random.chance(50) => self.line("put_string(word);"),
            _ => self.line(r#"printf("%c %s", word[1], word);"#),
        }
    }

    /// Reads into some of `variables`, and writes the input to match. Each number has a line of
    /// its own, and the characters come first, for libraries differ in what `getint` leaves.
    pub fn read_into(&mut self, variables: &[Variable]) {
        self.read_characters();
        let get_int =
            if self.options.dialect == Dialect::Beihang2026 { "get_int" } else { "getint" };
        for Variable { name, ty, range, dims, .. } in variables {
            let (get_one, get_many) = match ty {
                Type::Int => (get_int, "getarray"),
                Type::Float => ("getfloat", "getfarray"),
                Type::Char | Type::StrictChar => continue,
            };
            let mut count = 1;
            match dims[..] {
                [] => self.line(format_args!("{name} = {get_one}();")),
                [length] if !self.options.dialect.is_beihang() => {
                    self.line(format_args!("{get_many}({name});"));
                    count = self.random.between(1, length);
                    self.input_line(count);
                }
                _ => continue,
            }
            for _ in 0..count {
                let value = self.random.between(range.low, range.high);
                match ty {
                    Type::Float => self.input_line(value as f64 / 8.0),
                    _ => self.input_line(value),
                }
            }
        }
    }

    fn read_characters(&mut self) {
        let (ty, function) = match self.options.dialect {
            Dialect::Beihang2026 if self.has(Feature::Char) => (self.char_type(), "get_char"),
            _ if self.has(Feature::Char) => (self.char_type(), "getchar"),
            Dialect::Sysy2022 | Dialect::Full => (Type::Int, "getch"),
            _ => return,
        };
        let name = self.name("c");
        self.line(format_args!("{ty} {name};"));
        self.line(format_args!("{name} = {function}();"));
        self.mix(Expr::primary(name, ty, Range::natural(128)));
        let letter = char::from(self.random.between(97, 122) as u8);
        self.input.push(letter);
        if function == "get_char" && self.has(Feature::Arrays) {
            let name = self.name("s");
            self.line(format_args!("char {name}[8];"));
            self.line(format_args!("get_string({name}, 8);"));
            self.mix(Expr::primary(format!("{name}[2]"), ty, Range::natural(128)));
            self.input.push_str("a b");
        }
        self.input.push('\n');
    }

    fn input_line(&mut self, value: impl std::fmt::Display) {
        writeln!(self.input, "{value}").expect("a string takes any text");
    }
}
