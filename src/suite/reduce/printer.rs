//! Statements that print a value, with the functions that the program itself prints with.

use super::scope::is_truth;
use crate::suite::tree::{Kind, Node};
use crate::sysy::Dialect;

/// How a program prints. A compiler that is being tested may know no other way.
#[derive(Debug, Clone, Copy)]
pub struct Printer {
    /// `putint`, `printf` or `putf`.
    function: &'static str,
    /// Whether a char must be cast to be printed as a number.
    casts_chars: bool,
}

impl Printer {
    pub fn new(program: &Node, dialect: Dialect) -> Printer {
        let calls = |name: &str| program.function(name).is_none() && program.has(Kind::Call, name);
        let in_use = ["putint", "printf", "putf"].into_iter().find(|name| calls(name));
        // Beihang's library of 2026 has `printf` beside these.
        let is_of_2026 = ["put_int", "put_char", "put_string"].into_iter().any(calls);
        let function = in_use.unwrap_or(if is_of_2026 { "printf" } else { "putint" });
        Printer { function, casts_chars: dialect == Dialect::Beihang2026 }
    }

    /// Prints a value of type `ty`. A condition prints 1 if it holds.
    pub fn print(self, value: Node, ty: &str) -> Node {
        match ty {
            _ if is_truth(&value) => {
                Node::of(Kind::If, vec![value, self.print(Node::literal(1), "int")])
            }
            "float" => call("putfloat", vec![value]),
            "char" if self.casts_chars => {
                self.print(Node::new(Kind::Prefix, "(int)", vec![value]), "int")
            }
            _ if self.function == "putint" => call("putint", vec![value]),
            _ => call(self.function, vec![Node::literal("\"%d\""), value]),
        }
    }

    /// Prints `~NUMBER `.
    pub fn label(self, number: usize) -> Vec<Node> {
        if self.function != "putint" {
            return vec![call(self.function, vec![Node::literal(format!("\"~{number} \""))])];
        }
        let put_char = |code: u8| call("putch", vec![Node::literal(code)]);
        vec![put_char(b'~'), call("putint", vec![Node::literal(number)]), put_char(b' ')]
    }

    pub fn newline(self) -> Node {
        match self.function {
            "putint" => call("putch", vec![Node::literal(b'\n')]),
            formatted => call(formatted, vec![Node::literal(r#""\n""#)]),
        }
    }
}

/// A call, as a statement.
fn call(function: &str, arguments: Vec<Node>) -> Node {
    Node::of(Kind::Simple, vec![Node::new(Kind::Call, function, arguments)])
}

/// Whether a statement is a call of one of the library's functions that print.
pub fn prints(program: &Node, statement: &Node) -> bool {
    let [call] = &statement.children[..] else { return false };
    let is_output = call.text.starts_with("put") || call.text == "printf";
    statement.kind == Kind::Simple
        && call.kind == Kind::Call
        && is_output
        && program.function(&call.text).is_none()
}
