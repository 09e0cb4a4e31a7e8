//! What a sound case asks of a compiler beyond plain SysY, and where C would read it differently.

use std::time::Duration;

use super::reference::Reference;
use super::tree::{Kind, Node, is_float};
use crate::sysy::{Dialect, float};
use crate::threaded::Fault;

/// The stack that a process has on Linux, unless it asks for more.
const USUAL_STACK_BYTES: usize = 8 << 20;

/// The extensions that a program uses, each with the line of its first use.
pub fn extensions(reference: &Reference, text: &str) -> Vec<(String, u32)> {
    let mut found: Vec<(String, u32)> = Vec::new();
    for (error, line) in reference.errors_in(Dialect::Sysy2022, text) {
        let Some((what, _)) = error.message.split_once(" is an extension") else { continue };
        if found.iter().all(|(known, _)| known != what) {
            found.push((what.to_owned(), line));
        }
    }
    found
}

/// Whether a program's calls and local arrays take more than the usual stack, unoptimised.
pub fn needs_a_large_stack(
    reference: &Reference,
    text: &str,
    input: &[u8],
    limit: Duration,
) -> bool {
    let mut cramped = reference.plain();
    cramped.run_options.stack_bytes = USUAL_STACK_BYTES;
    let stop = cramped.run("case", text, input, limit).err();
    stop.is_some_and(|stop| stop.diagnostic.message == Fault::CallsTooDeep.to_string())
}

/// A way in which C reads the same text differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InC {
    Double,
    Unsigned,
    DoubledSign,
    ContinuedComment,
}

impl InC {
    pub fn describe(self, spelling: &str) -> String {
        match self {
            InC::Double => format!("`{spelling}` is a double in C, and a float in SysY"),
            InC::Unsigned => format!("`{spelling}` is unsigned in C, and a negative int in SysY"),
            InC::DoubledSign => {
                format!("`{spelling}` changes its operand in C, and is two signs in SysY")
            }
            InC::ContinuedComment => {
                "a comment that ends in a backslash goes on to the next line in C".into()
            }
        }
    }
}

/// The first place of each kind where C may give another result, with its spelling and line.
pub fn differences_in_c(reference: &Reference, text: &str) -> Vec<(InC, String, u32)> {
    let mut found = Vec::new();
    let mut note = |kind: InC, spelling: &str, line: u32| {
        if found.iter().all(|(known, _, _)| *known != kind) {
            found.push((kind, spelling.to_owned(), line));
        }
    };
    if let Some(program) = reference.parse(text) {
        look_under(&program, Operators::default(), &mut note);
    }
    found
}

/// The operators that a value passes through before it is stored, passed or returned.
#[derive(Default, Clone, Copy)]
struct Operators {
    count: u32,
    /// Whether one of them gives another result for unsigned operands.
    minds_sign: bool,
}

fn look_under(node: &Node, above: Operators, note: &mut impl FnMut(InC, &str, u32)) {
    let text = node.text.as_str();
    let operators = match node.kind {
        Kind::Parenthesised | Kind::Prefix => above,
        Kind::Binary | Kind::Assign if !matches!(text, "&&" | "||" | "=") => {
            let minds_sign = text.starts_with(['/', '%', '<', '>']);
            Operators { count: above.count + 1, minds_sign: above.minds_sign || minds_sign }
        }
        _ => Operators::default(),
    };
    if node.kind == Kind::Verbatim && text.contains("//") && text.ends_with('\\') {
        note(InC::ContinuedComment, "", node.line);
    }
    if node.kind == Kind::Literal {
        if above.minds_sign && is_unsigned(text) {
            note(InC::Unsigned, text, node.line);
        }
        // One operation on doubles, rounded to a float, is the same operation on floats.
        if is_float(text) && above.count > u32::from(is_exact(text)) {
            note(InC::Double, text, node.line);
        }
    }
    for child in &node.children {
        let is_statement = matches!(node.kind, Kind::Simple | Kind::Clauses);
        if !is_statement && child.kind == Kind::Prefix && child.target().is_some() {
            note(InC::DoubledSign, &child.text, child.line);
        }
        look_under(child, operators, note);
    }
}

fn is_unsigned(literal: &str) -> bool {
    let value = match literal.to_ascii_lowercase().strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None if literal.starts_with('0') => u32::from_str_radix(literal, 8),
        None => return false,
    };
    value.is_ok_and(|value| i32::try_from(value).is_err())
}

/// Whether a float and a double hold the same value for this literal.
fn is_exact(literal: &str) -> bool {
    match literal.parse::<f64>() {
        Ok(double) => float::parse(literal).is_some_and(|float| f64::from(float) == double),
        Err(_) => {
            let digits = literal[2..].split(['p', 'P']).next().unwrap_or_default().replace('.', "");
            u64::from_str_radix(digits.trim_end_matches('0'), 16).map_or(true, |bits| {
                u64::BITS - bits.leading_zeros() - bits.trailing_zeros() <= f32::MANTISSA_DIGITS
            })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_extension_is_found_after_many_uses_of_another() {
        let reference = Reference::new(Default::default(), Default::default());
        let text = format!("int main() {{\n{}do; while (0);\n}}", "for (; 0; );\n".repeat(200));
        assert_eq!(extensions(&reference, &text), [("`for`".into(), 2), ("`do`".into(), 202)]);
    }

    #[test]
    fn only_what_can_change_a_result_is_a_difference() {
        let reference = Reference::new(Default::default(), Default::default());
        for (code, expected) in [
            ("if (x == 0.7);", Some(InC::Double)),
            ("x = x * 0.5 + y;", Some(InC::Double)),
            ("x = x * 0x1.0000001p0;", Some(InC::Double)),
            ("x = 0.7; f(-0.7); x = x * 0.5; if (x < 0x1.8p1 && y > 2.25);", None),
            ("x = (0xF0000000 + 1) / 16;", Some(InC::Unsigned)),
            ("x = 0xF0000000 + 1; x = 0x7FFFFFFF / 0xe;", None),
            ("x = --y;", Some(InC::DoubledSign)),
            ("x = - -y; --y; for (;; ++y);", None),
            ("// a path, C:\\\n", Some(InC::ContinuedComment)),
            ("f(\"// \\\\\");", None),
        ] {
            let found = differences_in_c(&reference, &format!("int main() {{ {code} }}"));
            assert_eq!(found.first().map(|first| first.0), expected, "{code}");
        }
    }
}
