//! The functions that a SysY program may call without declaring them.
//!
//! A [`Builtin`] is what the program writes, and a [`Library`] function is what runs. The
//! courses have several names for one function.

use super::dialect::Dialect::{self, *};
use super::scalar::Scalar::{self, Char, Float, Int};
use super::scalar::signature_text;
use crate::ir::{ImportData, Type};

/// A function that the host serves.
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
    /// Its other arguments match the conversions of its format, none of which is `%s`.
    PutF,
    /// The compiler passes the line of the call.
    StartTime,
    StopTime,
    /// Beihang's `getint`, which discards the rest of the line.
    GetIntLine,
    /// `(array, room)`, as C's `fgets`.
    GetString,
    /// `(array, is_left_aligned, width, precision)`, as C's `%*.*s`.
    PutString,
    /// `(message, line)` stops the program, for a statement such as `assert`.
    Fault,
}

impl Library {
    pub const ALL: [Library; 17] = {
        use Library::*;
        [
            GetInt, GetCh, GetFloat, GetArray, GetFArray, PutInt, PutCh, PutFloat, PutArray,
            PutFArray, PutF, StartTime, StopTime, GetIntLine, GetString, PutString, Fault,
        ]
    };

    /// The function that links under this [`ImportData::name`].
    pub fn linked_as(name: &str) -> Option<Library> {
        Self::ALL.into_iter().find(|function| function.import().name == name)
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
            Library::GetIntLine => ("_sysy_getint_line", &[], Some(Int)),
            Library::GetString => ("_sysy_getstring", &[IntPointer, Int], None),
            Library::PutString => ("_sysy_putstring", &[IntPointer, Int, Int, Int], None),
            Library::Fault => ("_sysy_fault", &[Text, Int], None),
        };
        ImportData { name, params, variadic: self == Library::PutF, result }
    }
}

/// A function of the library, as a program sees it.
#[derive(Debug)]
pub(super) struct Builtin {
    pub name: &'static str,
    pub function: Library,
    pub parameters: &'static [Wanted],
    pub result: Option<Scalar>,
    pub dialects: &'static [Dialect],
}

/// What a parameter of the library takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Number(Scalar),
    /// An array of any rank.
    Array(Scalar),
    /// A string literal, and then the arguments of its conversions.
    Format,
}

/// The library of every dialect. The lexer numbers their names in this order.
#[rustfmt::skip]
pub(super) static BUILTINS: [Builtin; 21] = {
    use {Library::*, Wanted::*};
    const SYSY: &[Dialect] = &[Full, Sysy2022];
    const OF_2026: &[Dialect] = &[Beihang2026];
    const fn builtin(
        name: &'static str,
        function: Library,
        parameters: &'static [Wanted],
        result: Option<Scalar>,
        dialects: &'static [Dialect],
    ) -> Builtin {
        Builtin { name, function, parameters, result, dialects }
    }
    [
        builtin("getint", GetInt, &[], Some(Int), &[Full, Sysy2022, Beihang2023, Beihang2024, Beihang2025]),
        builtin("getch", GetCh, &[], Some(Int), SYSY),
        builtin("getfloat", GetFloat, &[], Some(Float), SYSY),
        builtin("getarray", GetArray, &[Array(Int)], Some(Int), SYSY),
        builtin("getfarray", GetFArray, &[Array(Float)], Some(Int), SYSY),
        builtin("putint", PutInt, &[Number(Int)], None, SYSY),
        builtin("putch", PutCh, &[Number(Int)], None, SYSY),
        builtin("putfloat", PutFloat, &[Number(Float)], None, SYSY),
        builtin("putarray", PutArray, &[Number(Int), Array(Int)], None, SYSY),
        builtin("putfarray", PutFArray, &[Number(Int), Array(Float)], None, SYSY),
        builtin("putf", PutF, &[Format], None, SYSY),
        builtin("starttime", StartTime, &[], None, SYSY),
        builtin("stoptime", StopTime, &[], None, SYSY),
        builtin("printf", PutF, &[Format], None, &[Full, Beihang2023, Beihang2024, Beihang2025, Beihang2026]),
        builtin("getchar", GetCh, &[], Some(Int), &[Full, Beihang2024]),
        builtin("get_int", GetInt, &[], Some(Int), OF_2026),
        builtin("get_char", GetCh, &[], Some(Char), OF_2026),
        builtin("get_string", GetString, &[Array(Char), Number(Int)], None, OF_2026),
        builtin("put_int", PutInt, &[Number(Int)], None, OF_2026),
        builtin("put_char", PutCh, &[Number(Char)], None, OF_2026),
        builtin("put_string", PutString, &[Array(Char)], None, OF_2026),
    ]
};

impl Builtin {
    pub fn is_in(&self, dialect: Dialect) -> bool {
        self.dialects.contains(&dialect)
    }

    /// Such as `(int, float[]) → void`.
    pub fn signature(&self) -> String {
        let name = |wanted: &Wanted| match wanted {
            Wanted::Number(scalar) => scalar.name().to_owned(),
            Wanted::Array(scalar) => format!("{}[]", scalar.name()),
            Wanted::Format => "string, …".to_owned(),
        };
        signature_text(self.parameters.iter().map(name), self.result)
    }
}
