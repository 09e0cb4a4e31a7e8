//! How LLVM spells types, numbers and strings.

use crate::ir::{Const, ImportData, Relation, Type, Variable};

/// An import's parameters as a declaration lists them: `i8*, ...`.
pub fn param_types(import: &ImportData) -> String {
    let mut params: Vec<_> = import.params.iter().map(|&param| type_name(param)).collect();
    if import.variadic {
        params.push("...");
    }
    params.join(", ")
}

pub fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Int => "i32",
        Type::Float => "float",
        Type::Cell => "i64",
        Type::Double => "double",
        Type::IntPointer => "i32*",
        Type::FloatPointer => "float*",
        Type::Text => "i8*",
    }
}

pub fn result_type(result: Option<Type>) -> &'static str {
    result.map_or("void", type_name)
}

/// LLVM reads a float as a double, and refuses one that a float does not hold exactly.
pub fn number(number: Const) -> String {
    let Const::Float(float) = number else { return number.to_string() };
    let decimal = format!("{float:?}");
    if decimal.contains('.') && decimal.parse() == Ok(f64::from(float)) {
        return decimal;
    }
    let bits = u64::from(float.to_bits());
    // A cast does not promise to keep the sign and payload of a NaN.
    let nan = (bits >> 31) << 63 | 0x7FF << 52 | (bits & 0x7F_FFFF) << 29;
    format!("0x{:016X}", if float.is_nan() { nan } else { f64::from(float).to_bits() })
}

/// What a variable holds. An array is flat: `int a[2][3]` is `[6 x i32]`.
pub fn storage_type(variable: &Variable) -> String {
    let element = type_name(variable.ty);
    if variable.is_array() {
        format!("[{} x {element}]", variable.length())
    } else {
        element.into()
    }
}

/// Any bytes, in quotes.
pub fn string(bytes: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", bytes.iter().map(escape).collect::<String>())
}

/// The type and value of a C string.
pub fn c_string(bytes: &[u8]) -> String {
    format!("[{} x i8] c{}", bytes.len() + 1, string(&[bytes, b"\0"].concat()))
}

/// A constant pointer to the first element of a global array.
pub fn first_element(array: &str, element: &str, length: usize) -> String {
    let ty = format!("[{length} x {element}]");
    format!("getelementptr ({ty}, {ty}* {array}, i64 0, i64 0)")
}

/// Zero with its type: `i32 0`.
pub fn zero(ty: Type) -> String {
    format!("{} {}", type_name(ty), number(Const::zero(ty)))
}

/// The opcode and condition of a comparison. As in C, only `!=` holds of a NaN.
pub fn predicate(relation: Relation, ty: Type) -> String {
    match relation {
        Relation::Ne if ty == Type::Float => "fcmp une".into(),
        _ if ty == Type::Float => format!("fcmp o{relation}"),
        Relation::Lt | Relation::Le | Relation::Gt | Relation::Ge => format!("icmp s{relation}"),
        _ => format!("icmp {relation}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_float_is_decimal_only_if_that_is_exact() {
        let float = |float| number(Const::Float(float));
        assert_eq!(float(1.5), "1.5");
        assert_eq!(float(-0.0), "-0.0");
        assert_eq!(float(0.1), "0x3FB99999A0000000");
        assert_eq!(float(f32::INFINITY), "0x7FF0000000000000");
        assert_eq!(float(f32::from_bits(1)), "0x36A0000000000000");
        assert_eq!(float(f32::from_bits(0xFFC0_0001)), "0xFFF8000020000000");
    }

    #[test]
    fn text_cannot_leave_its_quotes() {
        assert_eq!(c_string("\"\\\né".as_bytes()), r#"[6 x i8] c"\22\5C\0A\C3\A9\00""#);
    }
}
