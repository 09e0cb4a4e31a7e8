//! The formats of `putf` and `printf`, which are C's.

/// A part of a format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Piece<'a> {
    /// Bytes to print as they are. `%%` is one `%`.
    Literal(&'a [u8]),
    /// A conversion, and how it is written.
    Conversion(Conversion, &'a [u8]),
    /// A `%` that starts no conversion. The compiler lets none through to the library.
    Unknown,
}

/// conversion = "%" flag* count? ("." count?)? letter
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Conversion {
    pub flags: Flags,
    /// 0 if none is written.
    pub width: Count,
    /// -1 if none is written. To C, any negative precision is none.
    pub precision: Count,
    pub letter: u8,
}

/// The flags of a conversion.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Flags {
    /// `-`: pad on the right.
    pub left: bool,
    /// `+`: give a positive number a sign.
    pub plus: bool,
    /// A space: give it a space instead.
    pub space: bool,
    /// `#`: print `0x`, a leading 0, or a point with no digits after it.
    pub alternate: bool,
    /// `0`: pad with zeros.
    pub zero: bool,
}

/// A width or a precision.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Count {
    Given(i32),
    /// `*`: the next argument gives it.
    Argument,
}

impl Conversion {
    /// One for each `*`, and one to print.
    pub fn argument_count(&self) -> usize {
        1 + [self.width, self.precision].iter().filter(|&&count| count == Count::Argument).count()
    }

    pub fn takes_float(&self) -> bool {
        b"aAeEfFgG".contains(&self.letter)
    }
}

/// Splits a format, which ends at its first NUL as in C.
pub fn pieces(format: &[u8]) -> impl Iterator<Item = Piece<'_>> {
    let mut rest = &format[..memchr::memchr(0, format).unwrap_or(format.len())];
    std::iter::from_fn(move || {
        let (piece, length) = match rest {
            [] => return None,
            [b'%', b'%', ..] => (Piece::Literal(b"%"), 2),
            [b'%', after @ ..] => match conversion(after) {
                Some((conversion, unread)) => {
                    let length = rest.len() - unread.len();
                    (Piece::Conversion(conversion, &rest[..length]), length)
                }
                None => (Piece::Unknown, 1),
            },
            _ => {
                let length = memchr::memchr(b'%', rest).unwrap_or(rest.len());
                (Piece::Literal(&rest[..length]), length)
            }
        };
        rest = &rest[length..];
        Some(piece)
    })
}

/// Reads what follows a `%`, and gives the text after that too.
fn conversion(mut text: &[u8]) -> Option<(Conversion, &[u8])> {
    let mut flags = Flags::default();
    loop {
        match text.first()? {
            b'-' => flags.left = true,
            b'+' => flags.plus = true,
            b' ' => flags.space = true,
            b'#' => flags.alternate = true,
            b'0' => flags.zero = true,
            _ => break,
        }
        text = &text[1..];
    }
    let (width, mut precision) = (count(&mut text)?, Count::Given(-1));
    if let [b'.', rest @ ..] = text {
        text = rest;
        precision = count(&mut text)?;
    }
    // `%lf` is `%f`. But `%ld` would take a `long`, which SysY lacks.
    let is_long = text.first() == Some(&b'l');
    let (&letter, rest) = text[usize::from(is_long)..].split_first()?;
    let found = Conversion { flags, width, precision, letter };
    if found.takes_float() || !is_long && b"diuoxXcs".contains(&letter) {
        return Some((found, rest));
    }
    None
}

/// Reads `*` or digits, where no digits mean 0. None if the number is more than an int holds.
fn count(text: &mut &[u8]) -> Option<Count> {
    if let [b'*', rest @ ..] = text {
        *text = rest;
        return Some(Count::Argument);
    }
    let mut number = 0i32;
    while let [digit @ b'0'..=b'9', rest @ ..] = text {
        number = number.checked_mul(10)?.checked_add(i32::from(digit - b'0'))?;
        *text = rest;
    }
    Some(Count::Given(number))
}
