//! The functions that every SysY program may call without declaring them.

use crate::ir::{ImportData, Type};

/// A function of the SysY library.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Library {
    GetInt,
    GetCh,
    GetFloat,
    GetArray,
    GetFArray,
    PutInt,
    PutCh,
    PutFloat,
    PutArray,
    PutFArray,
    /// Its other arguments match the [`pieces`] of its format, in number and type.
    PutF,
    /// The compiler passes the line of the call.
    StartTime,
    StopTime,
}

impl Library {
    pub const ALL: [Library; 13] = {
        use Library::*;
        [
            GetInt, GetCh, GetFloat, GetArray, GetFArray, PutInt, PutCh, PutFloat, PutArray,
            PutFArray, PutF, StartTime, StopTime,
        ]
    };

    /// The function that links under this [`ImportData::name`].
    pub fn linked_as(name: &str) -> Option<Library> {
        Self::ALL.into_iter().find(|function| function.import().name == name)
    }

    /// The name that programs call it by.
    pub fn name(self) -> &'static str {
        self.import().name.trim_start_matches("_sysy_")
    }

    pub fn import(self) -> ImportData {
        use Type::{Float, FloatPointer, Int, IntPointer, Text};
        let (name, params, result): (_, &[Type], _) = match self {
            Library::GetInt => ("getint", &[], Some(Int)),
            Library::GetCh => ("getch", &[], Some(Int)),
            Library::GetFloat => ("getfloat", &[], Some(Float)),
            Library::GetArray => ("getarray", &[IntPointer], Some(Int)),
            Library::GetFArray => ("getfarray", &[FloatPointer], Some(Int)),
            Library::PutInt => ("putint", &[Int], None),
            Library::PutCh => ("putch", &[Int], None),
            Library::PutFloat => ("putfloat", &[Float], None),
            Library::PutArray => ("putarray", &[Int, IntPointer], None),
            Library::PutFArray => ("putfarray", &[Int, FloatPointer], None),
            Library::PutF => ("putf", &[Text], None),
            Library::StartTime => ("_sysy_starttime", &[Int], None),
            Library::StopTime => ("_sysy_stoptime", &[Int], None),
        };
        ImportData { name, params, variadic: self == Library::PutF, result }
    }
}

/// A part of `putf`'s format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Piece<'a> {
    /// Bytes to print as they are. `%%` is one `%`.
    Literal(&'a [u8]),
    /// `%d`, which takes an int.
    Decimal,
    /// `%c`, which takes an int.
    Character,
    /// `%f`, which takes a float.
    Float,
    /// Any other `%`, which the compiler refuses.
    Unknown,
}

/// Splits a format, which ends at its first NUL as in C.
pub fn pieces(format: &[u8]) -> impl Iterator<Item = Piece<'_>> {
    let mut rest = &format[..memchr::memchr(0, format).unwrap_or(format.len())];
    std::iter::from_fn(move || {
        let (piece, length) = match rest {
            [] => return None,
            [b'%', b'd', ..] => (Piece::Decimal, 2),
            [b'%', b'c', ..] => (Piece::Character, 2),
            [b'%', b'f', ..] => (Piece::Float, 2),
            [b'%', b'%', ..] => (Piece::Literal(b"%"), 2),
            [b'%', ..] => (Piece::Unknown, 1),
            _ => {
                let length = memchr::memchr(b'%', rest).unwrap_or(rest.len());
                (Piece::Literal(&rest[..length]), length)
            }
        };
        rest = &rest[length..];
        Some(piece)
    })
}
