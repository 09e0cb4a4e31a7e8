//! One conversion of `putf`, printed as glibc's `printf` prints it.

use super::{Console, Stop, print};
use crate::sysy::format::Flags;

/// A conversion, with what each `*` stands for filled in.
#[derive(Debug, Clone, Copy)]
pub struct Layout {
    flags: Flags,
    width: usize,
    precision: Option<usize>,
}

impl Layout {
    /// As in C, a negative width pads on the right, and a negative precision is none.
    pub fn new(flags: Flags, width: i32, precision: i32) -> Layout {
        let flags = Flags { left: flags.left || width < 0, ..flags };
        Layout { flags, width: width.unsigned_abs() as usize, precision: precision.try_into().ok() }
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match self.flags {
            _ if is_negative => "-",
            Flags { plus: true, .. } => "+",
            Flags { space: true, .. } => " ",
            _ => "",
        }
    }
}

/// What is printed, except for its padding. A precision may be huge, so zeros are only counted.
#[derive(Default)]
struct Field {
    /// The sign and any `0x`.
    prefix: String,
    leading_zeros: usize,
    digits: Vec<u8>,
    trailing_zeros: usize,
    exponent: String,
    /// Whether the flag `0` applies.
    pads_with_zeros: bool,
}

impl Field {
    fn of(digits: impl Into<Vec<u8>>) -> Field {
        Field { digits: digits.into(), ..Field::default() }
    }
}

/// No float has a digit but 0 this far after its first, or after its point.
const MAX_DIGITS: usize = 150;

impl Console<'_> {
    /// `%d`, `%i`, `%u`, `%o`, `%x` or `%X`.
    pub(super) fn print_int(&mut self, layout: Layout, letter: u8, int: i32) -> Result<(), Stop> {
        let (bits, has_mark) = (int.cast_unsigned(), layout.flags.alternate && int != 0);
        let (prefix, mut digits) = match letter {
            b'u' => ("", bits.to_string()),
            b'o' => ("", format!("{bits:o}")),
            b'x' => (if has_mark { "0x" } else { "" }, format!("{bits:x}")),
            b'X' => (if has_mark { "0X" } else { "" }, format!("{bits:X}")),
            _ => (layout.sign(int < 0), int.unsigned_abs().to_string()),
        };
        // The precision is the least number of digits, and 0 needs none of its own.
        if int == 0 {
            digits.clear();
        }
        let mut leading_zeros = layout.precision.unwrap_or(1).saturating_sub(digits.len());
        if letter == b'o' && layout.flags.alternate {
            leading_zeros = leading_zeros.max(1);
        }
        let (prefix, pads_with_zeros) = (prefix.to_owned(), layout.precision.is_none());
        let field = Field { prefix, leading_zeros, pads_with_zeros, ..Field::of(digits) };
        self.print_field(layout, field)
    }

    /// `%f`, `%e`, `%g` or `%a`, in either case.
    pub(super) fn print_float(
        &mut self,
        layout: Layout,
        letter: u8,
        float: f32,
    ) -> Result<(), Stop> {
        let (magnitude, keeps_point) = (f64::from(float.abs()), layout.flags.alternate);
        let precision = layout.precision.unwrap_or(6);
        let mut field = match letter.to_ascii_lowercase() {
            _ if !float.is_finite() => Field::of(print::name(float)),
            b'f' => fixed(magnitude, precision),
            b'e' => scientific(magnitude, precision).0,
            b'g' => general(magnitude, precision, keeps_point),
            _ => hex(magnitude, layout.precision),
        };
        field.pads_with_zeros = float.is_finite();
        if keeps_point && float.is_finite() && !field.digits.contains(&b'.') {
            field.digits.push(b'.');
        }
        field.prefix.insert_str(0, layout.sign(print::has_minus(float)));
        if letter.is_ascii_uppercase() {
            field.prefix.make_ascii_uppercase();
            field.digits.make_ascii_uppercase();
            field.exponent.make_ascii_uppercase();
        }
        self.print_field(layout, field)
    }

    /// `%c` or `%s`, whose precision has been applied.
    pub(super) fn print_bytes(&mut self, layout: Layout, bytes: Vec<u8>) -> Result<(), Stop> {
        self.print_field(layout, Field::of(bytes))
    }

    fn print_field(&mut self, layout: Layout, field: Field) -> Result<(), Stop> {
        let Field { prefix, leading_zeros, digits, trailing_zeros, exponent, pads_with_zeros } =
            field;
        let length = prefix.len() + leading_zeros + digits.len() + trailing_zeros + exponent.len();
        let padding = layout.width.saturating_sub(length);
        let (before, zeros, after) = match layout.flags {
            Flags { left: true, .. } => (0, 0, padding),
            Flags { zero: true, .. } if pads_with_zeros => (0, padding, 0),
            _ => (padding, 0, 0),
        };
        self.repeat(b' ', before)?;
        self.write(|out| out.extend(prefix.bytes()))?;
        self.repeat(b'0', zeros + leading_zeros)?;
        self.write(|out| out.extend(digits))?;
        self.repeat(b'0', trailing_zeros)?;
        self.write(|out| out.extend(exponent.bytes()))?;
        self.repeat(b' ', after)
    }

    /// In parts, so that a huge width takes no memory.
    fn repeat(&mut self, byte: u8, mut count: usize) -> Result<(), Stop> {
        while count > 0 {
            let part = count.min(4096);
            self.write(|out| out.resize(out.len() + part, byte))?;
            count -= part;
        }
        Ok(())
    }
}

/// `%f`.
fn fixed(magnitude: f64, precision: usize) -> Field {
    let shown = precision.min(MAX_DIGITS);
    Field { trailing_zeros: precision - shown, ..Field::of(format!("{magnitude:.shown$}")) }
}

/// `%e`. Also gives the power of ten, as it is after rounding.
fn scientific(magnitude: f64, precision: usize) -> (Field, i64) {
    let shown = precision.min(MAX_DIGITS);
    let text = format!("{magnitude:.shown$e}");
    let (digits, power) = text.split_once('e').expect("Rust writes an exponent");
    let power = power.parse().expect("an exponent is a number");
    let exponent = format!("e{power:+03}");
    (Field { trailing_zeros: precision - shown, exponent, ..Field::of(digits) }, power)
}

/// `%g`. The precision counts all digits here, and zeros at the end go unless they are to be kept.
fn general(magnitude: f64, precision: usize, keeps_zeros: bool) -> Field {
    let after_first = precision.saturating_sub(1);
    let (mut field, power) = scientific(magnitude, after_first);
    if (-4..=after_first as i64).contains(&power) {
        field = fixed(magnitude, (after_first as i64 - power) as usize);
    }
    if !keeps_zeros && field.digits.contains(&b'.') {
        field.trailing_zeros = 0;
        while field.digits.pop_if(|digit| *digit == b'0').is_some() {}
        field.digits.pop_if(|digit| *digit == b'.');
    }
    field
}

/// `%a`. With no precision, there are as many digits as it takes to be exact.
fn hex(magnitude: f64, precision: Option<usize>) -> Field {
    let mut digits = Vec::new();
    let (shown, power) = print::hex_digits(&mut digits, magnitude, precision.unwrap_or(usize::MAX));
    let trailing_zeros = precision.unwrap_or(shown) - shown;
    if shown == 0 && trailing_zeros > 0 {
        digits.push(b'.');
    }
    let (prefix, exponent) = ("0x".to_owned(), format!("p{power:+}"));
    Field { prefix, trailing_zeros, exponent, ..Field::of(digits) }
}
