//! Statements that print a value, with the functions that the program itself prints with.

use super::scope::is_truth;
use crate::suite::tree::{Kind, Node};
use crate::sysy::Dialect;

#[derive(Debug, Clone, Copy)]
pub struct Printer {
    /// `putint`, `printf` or `putf`.
    function: &'static str,
    /// Whether a char must be cast to be printed as a number.
    casts_chars: bool,
}

impl Printer {
    pub fn new(program: &Node, dialect: Dialect) -> Printer {
        let calls = |name: &str| {
            program.function(name).is_none() && program.walk().any(|node| node.is(Kind::Call, name))
        };
        // Beihang's library of 2026 has `printf` beside these.
        let function = match ["putint", "printf", "putf", "put_int", "put_char", "put_string"]
            .into_iter()
            .find(|name| calls(name))
        {
            None | Some("putint") => "putint",
            Some("putf") => "putf",
            Some(_) => "printf",
        };
        Printer { function, casts_chars: dialect == Dialect::Beihang2026 }
    }

    /// Prints a value of type `ty`. A condition prints 1 if it holds.
    pub fn print(self, value: Node, ty: &str) -> Node {
        match ty {
            _ if is_truth(&value) => {
                Node::of(Kind::If, vec![value, self.print(Node::leaf(Kind::Literal, "1"), "int")])
            }
            "float" => call("putfloat", vec![value]),
            "char" if self.casts_chars => {
                self.print(Node::new(Kind::Prefix, "(int)", vec![value]), "int")
            }
            _ if self.function == "putint" => call("putint", vec![value]),
            _ => call(self.function, vec![Node::leaf(Kind::Literal, "\"%d\""), value]),
        }
    }

    /// Prints `~NUMBER `.
    pub fn label(self, number: usize) -> Vec<Node> {
        if self.function != "putint" {
            return vec![call(
                self.function,
                vec![Node::leaf(Kind::Literal, format!("\"~{number} \""))],
            )];
        }
        let literal = |number: usize| vec![Node::leaf(Kind::Literal, number.to_string())];
        vec![
            call("putch", literal(126)),
            call("putint", literal(number)),
            call("putch", literal(32)),
        ]
    }

    pub fn newline(self) -> Node {
        match self.function {
            "putint" => call("putch", vec![Node::leaf(Kind::Literal, "10")]),
            formatted => call(formatted, vec![Node::leaf(Kind::Literal, r#""\n""#)]),
        }
    }
}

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
