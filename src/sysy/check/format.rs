//! Matches the arguments of `putf` or `printf` to its format, and compiles the call.
//!
//! An array of chars holds ints, so C's `%s` could not print it. The call is cut there:
//! `putf("a%sb", s)` prints `a`, then the string, and then `b`. All of its arguments have been
//! evaluated before the first part is printed.

use super::checker::Checker;
use super::operand::{Form, Operand};
use super::types::Ty;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::Value;
use crate::source::Span;
use crate::sysy::dialect::Dialect;
use crate::sysy::format::{Conversion, Count, Piece, pieces};
use crate::sysy::library::Library;
use crate::sysy::scalar::Scalar;
use crate::sysy::syntax::{Name, foreign_escape};

/// The part of a call that has not been emitted yet.
#[derive(Default)]
struct Pending {
    format: Vec<u8>,
    values: Vec<Value>,
}

impl Checker<'_> {
    /// The first of `arguments` is the format.
    pub(super) fn print_formatted(&mut self, callee: Name, arguments: &[Operand], span: Span) {
        let (string, arguments) = (&arguments[0], &arguments[1..]);
        let Form::String(number) = string.form else { return };
        let mut format = self.format_in_dialect(number, string.span);
        let fits = |format: &[u8]| wrong_format_count(format, string.span, arguments).is_none();
        let mut has_text_percent = pieces(&format).any(|piece| piece == Piece::Unknown);
        // Beihang's programs run with no option, and to their `printf` the `% d` of "100% done"
        // is text. The number of arguments tells which reading was meant.
        let is_printf = self.text(callee.span) == "printf";
        if is_printf && self.dialect == Dialect::Full && !fits(&format) {
            let as_at_beihang = with_conversions(&format, b"dc");
            if fits(&as_at_beihang) {
                (format, has_text_percent) = (as_at_beihang, true);
            }
        }
        if has_text_percent {
            if !is_printf || !fits(&format) {
                return self.error(unknown_conversion(string.span));
            }
            let message = "a `%` in this format has no argument, and is printed as it is";
            let help = "pass a value for it, or write `%%` for a `%`";
            self.warning(Code::FormatConversion.warning(string.span, message).help(help));
        }
        if let Some(error) = wrong_format_count(&format, string.span, arguments) {
            return self.error(error.within(callee.span));
        }
        self.print_pieces(&format, string.span, arguments, span);
    }

    /// Emits the calls that print `format`, which has the right number of arguments.
    fn print_pieces(&mut self, format: &[u8], string: Span, arguments: &[Operand], span: Span) {
        let mut arguments = arguments.iter();
        let mut pending = Pending::default();
        for piece in pieces(format) {
            match piece {
                Piece::Literal(b"%") | Piece::Unknown => pending.format.extend(b"%%"),
                Piece::Literal(bytes) => pending.format.extend(bytes),
                Piece::Conversion(conversion, written) => {
                    self.require_conversion(written, string);
                    let mut values = Vec::new();
                    let types = self.wanted_types(&conversion);
                    for (wanted, argument) in types.into_iter().zip(&mut arguments) {
                        values.push(self.format_argument(argument, wanted, written));
                    }
                    if conversion.letter == b's' {
                        self.print_pending(std::mem::take(&mut pending), span);
                        self.print_string(&conversion, values, span);
                    } else {
                        pending.format.extend(written);
                        pending.values.extend(values);
                    }
                }
            }
        }
        self.print_pending(pending, span);
    }

    /// At Beihang, a `%` that starts none of the year's conversions is ordinary text.
    fn format_in_dialect(&mut self, string: u32, span: Span) -> Vec<u8> {
        let written = self.calls.strings[string as usize].clone();
        let letters: &[u8] = match self.dialect {
            Dialect::Full | Dialect::Sysy2022 => return written,
            Dialect::Beihang2023 => b"d",
            Dialect::Beihang2024 | Dialect::Beihang2025 => b"dc",
            Dialect::Beihang2026 => b"dcs",
        };
        if self.dialect == Dialect::Beihang2024 && foreign_escape(self.text(span), "n").is_some() {
            let what = "an escape other than `\\n` in a format";
            self.report(self.dialect.lacks(span, what, "print that character with `%c`"));
        }
        with_conversions(&written, letters)
    }

    /// Refuses a conversion that the dialect lacks.
    fn require_conversion(&mut self, written: &[u8], format: Span) {
        let instead = match self.dialect {
            Dialect::Sysy2022 if !matches!(written, b"%d" | b"%c" | b"%f") => {
                "there are `%d`, `%c` and `%f`, with no flag, width or precision"
            }
            Dialect::Beihang2025 if written != b"%d" => "there is only `%d`",
            _ => return,
        };
        let what = format!("`{}`", written.escape_ascii());
        self.report(self.dialect.lacks(format, &what, instead));
    }

    /// An int for each `*`, and then what is printed.
    fn wanted_types(&mut self, conversion: &Conversion) -> Vec<Ty> {
        let mut types = vec![Ty::Int; conversion.argument_count() - 1];
        types.push(match conversion.letter {
            b's' => self.types.array(Scalar::Char, &[None]),
            b'c' if self.dialect.has_strict_types() => Ty::Char,
            _ if conversion.takes_float() => Ty::Float,
            _ => Ty::Int,
        });
        types
    }

    /// As in C, a char widens to an int here, and nothing else converts.
    fn format_argument(&mut self, argument: &Operand, wanted: Ty, conversion: &[u8]) -> Value {
        let argument = self.string_as(argument, wanted);
        let fits = match (argument.ty, wanted) {
            (Ty::Char, Ty::Int) => self.rule_argument(&argument, wanted),
            _ => self.types.fits(argument.ty, wanted),
        };
        if !fits {
            let (wanted, found) = (self.types.name(wanted), self.types.name(argument.ty));
            let message =
                format!("`{}` takes `{wanted}`, but this is `{found}`", conversion.escape_ascii());
            let help = match argument.ty {
                Ty::Int => "print it with `%d`",
                Ty::Float => "print it with `%f`",
                Ty::Char => "print it with `%c`",
                _ => "a conversion prints one number, or with `%s` one row of chars",
            };
            self.error(Code::FormatType.error(argument.span, message).help(help));
        }
        self.value(&argument)
    }

    fn print_pending(&mut self, Pending { format, mut values }: Pending, span: Span) {
        if !format.is_empty() {
            values.insert(0, self.text_value(format, span));
            self.call_library(Library::PutF, &values, span);
        }
    }

    /// `values` has what each `*` gives, and then the array.
    fn print_string(&mut self, conversion: &Conversion, values: Vec<Value>, span: Span) {
        let array = values[values.len() - 1];
        let mut stars = values.into_iter();
        let mut value_of = |count| match count {
            Count::Given(number) => self.int(number),
            Count::Argument => stars.next().expect("each `*` has its argument"),
        };
        let (width, precision) = (value_of(conversion.width), value_of(conversion.precision));
        let is_left_aligned = self.int(conversion.flags.left.into());
        self.call_library(Library::PutString, &[array, is_left_aligned, width, precision], span);
    }
}

/// The format in which each `%` is text, unless one of `letters` comes straight after it.
fn with_conversions(written: &[u8], letters: &[u8]) -> Vec<u8> {
    let mut format = Vec::new();
    for (at, &byte) in written.iter().enumerate() {
        format.push(byte);
        if byte == b'%' && !written.get(at + 1).is_some_and(|next| letters.contains(next)) {
            format.push(b'%');
        }
    }
    format
}

fn unknown_conversion(format: Span) -> Diagnostic {
    Code::FormatConversion
        .error(format, "this format has an unknown conversion")
        .help("a conversion ends in one of `d i u o x X c s f e g a`; write `%%` for a `%`")
}

/// The error if the format wants another number of arguments.
fn wrong_format_count(format: &[u8], span: Span, arguments: &[Operand]) -> Option<Diagnostic> {
    let mut wanted = 0;
    for piece in pieces(format) {
        let Piece::Conversion(conversion, written) = piece else { continue };
        wanted += conversion.argument_count();
        if wanted > arguments.len() {
            let message = format!("a `{}` in this format has no argument", written.escape_ascii());
            let error = Code::FormatCount.error(span, message);
            return Some(error.help("pass one value for each conversion"));
        }
    }
    let surplus = arguments.get(wanted)?.span;
    let error = Code::FormatCount.error(surplus, "the format has no conversion for this argument");
    Some(error.help("add one to it, such as `%d`"))
}
