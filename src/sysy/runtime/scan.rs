//! Numbers read as glibc's `scanf` reads them.

use super::{Console, Stop};
use crate::diagnostic::Code;
use crate::source::Span;
use crate::sysy::float;

impl Console<'_> {
    /// `%d`. None if the input ends or holds no number there.
    #[inline]
    pub(super) fn scan_int(&mut self) -> Result<Option<i32>, Stop> {
        let negative = self.scan_sign()?;
        if !self.peek()?.is_some_and(|byte| byte.is_ascii_digit()) {
            self.refuse_byte_order_mark()?;
            return self.no_number();
        }
        let mut magnitude = 0u64;
        self.read_while(|byte| {
            let digit = byte.wrapping_sub(b'0');
            if digit < 10 {
                magnitude = magnitude.saturating_mul(10).saturating_add(digit.into());
            }
            digit < 10
        })?;
        // `scanf` saturates to a long, and keeps the low half of that.
        let long = if negative {
            0i64.saturating_sub_unsigned(magnitude)
        } else {
            0i64.saturating_add_unsigned(magnitude)
        };
        Ok(Some(long as i32))
    }

    /// `%a`, which takes decimal and hex alike.
    pub(super) fn scan_float(&mut self) -> Result<Option<f32>, Stop> {
        let negative = self.scan_sign()?;
        self.refuse_byte_order_mark()?;
        let magnitude = match self.peek()?.map(|byte| byte.to_ascii_lowercase()) {
            Some(b'n') => self.scan_word("nan")?.then_some(f32::NAN),
            Some(b'i') => {
                let found = self.scan_word("inf")?
                    && (!matches!(self.peek()?, Some(b'i' | b'I')) || self.scan_word("inity")?);
                found.then_some(f32::INFINITY)
            }
            _ => self.scan_numeral()?,
        };
        let Some(magnitude) = magnitude else { return self.no_number() };
        Ok(Some(if negative { -magnitude } else { magnitude }))
    }

    /// The input has no number where the program reads one. A C library gives any value then.
    #[cold]
    fn no_number<T>(&mut self) -> Result<Option<T>, Stop> {
        if !self.needs_numbers {
            return Ok(None);
        }
        let message = match self.peek()? {
            Some(byte) => format!("a number is read, but the input has `{}`", byte.escape_ascii()),
            None => "a number is read past the end of the input".to_owned(),
        };
        let fault = Code::UndefinedBehaviour.fault(Span::NONE, message);
        Err(fault.help("give the program all the numbers that it reads").into())
    }

    /// Copies a numeral from the input to `self.numeral`, and gives its value.
    fn scan_numeral(&mut self) -> Result<Option<f32>, Stop> {
        self.numeral.clear();
        let is_hex = self.copy_if(b"0")? && self.copy_if(b"xX")?;
        let (radix, marker) = if is_hex { (16, "p") } else { (10, "e") };
        let mut has_digits = self.copy_digits(radix)? || self.numeral == "0";
        if self.copy_if(b".")? {
            has_digits |= self.copy_digits(radix)?;
        }
        if !has_digits {
            return Ok(None);
        }
        // An exponent with no digits is consumed, and counts for nothing.
        self.numeral.push_str(marker);
        let mut has_exponent = self.scan_word(marker)?;
        if has_exponent {
            self.copy_if(b"+-")?;
            has_exponent = self.copy_digits(10)?;
        }
        if !has_exponent {
            self.numeral.push('0');
        }
        Ok(float::parse(&self.numeral))
    }

    /// Skips white space and reads a sign, if there is one. Returns whether it was a minus.
    #[inline]
    fn scan_sign(&mut self) -> Result<bool, Stop> {
        self.read_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r'))?;
        Ok(self.next_if(|byte| matches!(byte, b'+' | b'-'))? == Some(b'-'))
    }

    /// Reads as much of `word` as is there, in either case. Returns whether all of it was.
    fn scan_word(&mut self, word: &str) -> Result<bool, Stop> {
        for letter in word.bytes() {
            if self.next_if(|byte| byte.to_ascii_lowercase() == letter)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Copies the next byte to the numeral, if it is one of `choices`.
    fn copy_if(&mut self, choices: &[u8]) -> Result<bool, Stop> {
        let byte = self.next_if(|byte| choices.contains(&byte))?;
        self.numeral.extend(byte.map(char::from));
        Ok(byte.is_some())
    }

    /// Copies digits to the numeral, and returns whether there were any.
    fn copy_digits(&mut self, radix: u32) -> Result<bool, Stop> {
        let before = self.numeral.len();
        while let Some(digit) = self.next_if(|byte| char::from(byte).is_digit(radix))? {
            self.numeral.push(digit.into());
        }
        Ok(self.numeral.len() > before)
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, sink};

    use super::*;

    /// What is scanned, and the next byte. Each read yields one byte, as a slow pipe may.
    fn scan<T>(input: &str, scan: impl Fn(&mut Console) -> Result<T, Stop>) -> (T, Option<char>) {
        struct Drip<'a>(&'a [u8]);
        impl Read for Drip<'_> {
            fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
                self.0.read(&mut buffer[..1])
            }
        }
        let (mut input, mut output) = (Drip(input.as_bytes()), sink());
        let mut console = Console::new(&mut input, &mut output);
        (scan(&mut console).unwrap(), console.peek().unwrap().map(char::from))
    }

    #[test]
    fn ints_are_read_as_scanf_reads_them() {
        for (input, int, next) in [
            (" \r\n\t\x0B42\r\n", Some(42), Some('\r')),
            ("+007x", Some(7), Some('x')),
            ("-2147483648", Some(i32::MIN), None),
            ("4294967297", Some(1), None),
            ("99999999999999999999999", Some(-1), None),
            ("-99999999999999999999999", Some(0), None),
            ("- 1", None, Some(' ')),
            ("x", None, Some('x')),
            ("  ", None, None),
        ] {
            assert_eq!(scan(input, |console| console.scan_int()), (int, next), "{input:?}");
        }
    }

    #[test]
    fn floats_are_read_as_scanf_reads_them() {
        for (input, float, next) in [
            ("0 ", Some(0.0), Some(' ')),
            ("-.5e1,", Some(-5.0), Some(',')),
            ("010", Some(10.0), None),
            ("2.\n", Some(2.0), Some('\n')),
            ("1.5.5", Some(1.5), Some('.')),
            ("1e+ ", Some(1.0), Some(' ')),
            ("0x1.8p+1", Some(3.0), None),
            ("0X.AP-3", Some(0.078125), None),
            ("0x1e", Some(30.0), None),
            ("0x1.000001p0", Some(1.0), None),
            ("0x1.0000010000000000000001p0", Some(1.0 + f32::EPSILON), None),
            ("1e39", Some(f32::INFINITY), None),
            ("-Infinity!", Some(f32::NEG_INFINITY), Some('!')),
            ("inf ", Some(f32::INFINITY), Some(' ')),
            (".x", None, Some('x')),
            ("", None, None),
        ] {
            let scanned = scan(input, |console| console.scan_float());
            assert_eq!(scanned, (float, next), "{input:?}");
        }
        assert!(scan("NaN", |console| console.scan_float()).0.unwrap().is_nan());
    }
}
