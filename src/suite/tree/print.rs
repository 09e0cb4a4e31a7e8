//! From a [`Node`] to text, with one statement to a line.

use std::fmt::{self, Display, Formatter};

use super::node::{Kind, Node};

/// How tightly a prefix operator binds: more than any binary one.
const PREFIX: u8 = 7;

/// Deeper statements are indented no further, which keeps the text linear in the tree.
const MAX_INDENT: usize = 20;

impl Display for Node {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Node { text, children, .. } = self;
        match self.kind {
            Kind::Program => children.iter().try_for_each(|item| line(out, item, 0)),
            Kind::Type | Kind::Name | Kind::Literal | Kind::Empty => out.write_str(text),
            Kind::Parameters | Kind::Clauses => commas(out, children),
            Kind::Declaration => {
                // A prototype's parameter may have no name.
                let is_named = children.first().is_some_and(|first| !first.text.is_empty());
                write!(out, "{text}{}", if is_named { " " } else { "" })?;
                commas(out, children)
            }
            Kind::Variable => {
                write!(out, "{text}{}", children[0])?;
                children[1..].iter().try_for_each(|value| write!(out, " = {value}"))
            }
            Kind::Dimensions => children.iter().try_for_each(|length| write!(out, "[{length}]")),
            Kind::List => enclosed(out, "{", children, "}"),
            Kind::Parenthesised => enclosed(out, "(", children, ")"),
            Kind::Call => enclosed(out, &format!("{text}("), children, ")"),
            Kind::Index => write!(out, "{}[{}]", children[0], children[1]),
            Kind::Postfix => write!(out, "{}{text}", children[0]),
            Kind::Assign => write!(out, "{} {text} {}", children[0], children[1]),
            Kind::Prefix => {
                // C would read `- -x`, with no space, as `--x`.
                let inner = &children[0];
                let doubles = inner.kind == Kind::Prefix && text.ends_with(&inner.text[..1]);
                write!(out, "{text}{}", if doubles && text != "!" { " " } else { "" })?;
                operand(out, inner, PREFIX)
            }
            Kind::Binary => {
                let level = precedence(self);
                operand(out, &children[0], level)?;
                write!(out, " {text} ")?;
                operand(out, &children[1], level + 1)
            }
            _ => statement(out, self, 0),
        }
    }
}

/// How tightly an expression's outermost operator binds, from 1 up.
fn precedence(node: &Node) -> u8 {
    match node.text.as_str() {
        _ if node.kind != Kind::Binary => PREFIX,
        "||" => 1,
        "&&" => 2,
        "==" | "!=" => 3,
        "<" | ">" | "<=" | ">=" => 4,
        "+" | "-" => 5,
        // `*`, `/` and `%`.
        _ => 6,
    }
}

/// An operand, in parentheses if it binds less tightly than `least`.
fn operand(out: &mut Formatter, node: &Node, least: u8) -> fmt::Result {
    if precedence(node) < least { write!(out, "({node})") } else { node.fmt(out) }
}

fn commas(out: &mut Formatter, nodes: &[Node]) -> fmt::Result {
    for (at, node) in nodes.iter().enumerate() {
        write!(out, "{}{node}", if at > 0 { ", " } else { "" })?;
    }
    Ok(())
}

fn enclosed(out: &mut Formatter, open: &str, nodes: &[Node], close: &str) -> fmt::Result {
    out.write_str(open)?;
    commas(out, nodes)?;
    out.write_str(close)
}

fn indent(out: &mut Formatter, depth: usize) -> fmt::Result {
    write!(out, "{:1$}", "", 2 * depth.min(MAX_INDENT))
}

fn line(out: &mut Formatter, node: &Node, depth: usize) -> fmt::Result {
    indent(out, depth)?;
    statement(out, node, depth)?;
    writeln!(out)
}

/// Starts on a line that is indented already, and leaves its last line open.
fn statement(out: &mut Formatter, node: &Node, depth: usize) -> fmt::Result {
    let Node { text, children, .. } = node;
    match (node.kind, &children[..]) {
        (Kind::Verbatim, _) => out.write_str(text),
        (Kind::Function, [ty, parameters]) => write!(out, "{ty} {text}({parameters});"),
        (Kind::Function, [ty, parameters, block]) => {
            write!(out, "{ty} {text}({parameters})")?;
            body(out, block, depth)
        }
        (Kind::Block, []) => out.write_str("{}"),
        (Kind::Block, _) => {
            writeln!(out, "{{")?;
            children.iter().try_for_each(|child| line(out, child, depth + 1))?;
            indent(out, depth)?;
            out.write_str("}")
        }
        (Kind::If, [condition, then, otherwise @ ..]) => {
            write!(out, "if ({condition})")?;
            body(out, then, depth)?;
            let [otherwise] = otherwise else { return Ok(()) };
            word_after(out, then, depth, "else")?;
            if otherwise.kind != Kind::If {
                return body(out, otherwise, depth);
            }
            out.write_str(" ")?;
            statement(out, otherwise, depth)
        }
        (Kind::Headed, [condition, inner]) => {
            write!(out, "{text} ({condition})")?;
            body(out, inner, depth)
        }
        (Kind::Do, [inner, condition]) => {
            out.write_str("do")?;
            body(out, inner, depth)?;
            word_after(out, inner, depth, "while")?;
            write!(out, " ({condition});")
        }
        (Kind::For, [first, condition, step, inner]) => {
            write!(out, "for ({first}; {condition}; {step})")?;
            body(out, inner, depth)
        }
        (Kind::Label, [value]) => write!(out, "{text} {value}:"),
        (Kind::Label, _) => write!(out, "{text}:"),
        (Kind::Jump, [value]) => write!(out, "{text} {value};"),
        (Kind::Jump, _) => write!(out, "{text};"),
        (Kind::Simple, _) => enclosed(out, "", children, ";"),
        _ => write!(out, "{node};"),
    }
}

/// A block opens on the line of its head, and any other statement has a line of its own.
fn body(out: &mut Formatter, node: &Node, depth: usize) -> fmt::Result {
    if node.kind == Kind::Block {
        out.write_str(" ")?;
        return statement(out, node, depth);
    }
    writeln!(out)?;
    indent(out, depth + 1)?;
    statement(out, node, depth + 1)
}

/// The `else` or `while` after a body: beside its brace, or on a new line.
fn word_after(out: &mut Formatter, body: &Node, depth: usize, word: &str) -> fmt::Result {
    if body.kind == Kind::Block {
        return write!(out, " {word}");
    }
    writeln!(out)?;
    indent(out, depth)?;
    out.write_str(word)
}
