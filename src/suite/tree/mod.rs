//! A SysY program as a tree that can be edited and written out again.
//!
//! The compiler's own tree holds values and symbols, and cannot change. This one keeps the
//! spelling of everything and knows no types, so it serves every dialect. Whether an edited tree
//! is still a program is for the compiler to say.

mod parse;
mod print;
pub mod token;

use std::sync::atomic::{AtomicU32, Ordering};

pub use parse::parse;

/// The stack that a thread needs to work on the deepest tree that [`parse`] gives.
pub const STACK_BYTES: usize = 128 << 20;

#[derive(Debug, Clone)]
pub struct Node {
    pub id: Id,
    pub kind: Kind,
    pub text: String,
    pub children: Vec<Node>,
    /// Where it was read, or 0.
    pub line: u32,
}

/// Names a node, however the tree around it changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Id(u32);

/// Each kind is shown with its `text` and its `[children]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// `[function | declaration | verbatim ...]`
    Program,
    /// A line that is not taken apart, such as `#include <stdio.h>`.
    Verbatim,
    /// `name [type, parameters, block?]`
    Function,
    /// `int`
    Type,
    /// `[declaration ...]`, each of one variable.
    Parameters,
    /// `const int [variable ...]`
    Declaration,
    /// `name [dimensions, initialiser?]`
    Variable,
    /// `[expression | empty ...]`
    Dimensions,
    /// `[initialiser ...]`
    List,

    /// `[statement ...]`
    Block,
    /// `[condition, statement, statement?]`
    If,
    /// `while [condition, statement]`, and any other word in that form, such as `switch`.
    Headed,
    /// `[statement, condition]`
    Do,
    /// `[declaration | clauses, condition | empty, clauses, statement]`
    For,
    /// `[expression ...]`
    Clauses,
    /// `case [expression]` or `default []`
    Label,
    /// `return [expression?]`, `break []` or `continue []`
    Jump,
    /// `[expression?]`, and then a semicolon.
    Simple,

    /// An expression that is left out.
    Empty,
    Name,
    /// A number, a character or a string.
    Literal,
    /// `[array, subscript]`
    Index,
    /// `name [argument ...]`
    Call,
    /// `[expression]`
    Parenthesised,
    /// `- [operand]`, or a cast such as `(char) [operand]`
    Prefix,
    /// `++ [place]`
    Postfix,
    /// `+ [left, right]`
    Binary,
    /// `= [place, value]`, or `+=` and its kin.
    Assign,
}

impl Kind {
    pub fn is_expression(self) -> bool {
        use Kind::*;
        matches!(self, Name | Literal | Index | Call | Parenthesised | Prefix | Binary)
    }

    pub fn is_statement(self) -> bool {
        use Kind::*;
        matches!(self, Declaration | Block | If | Headed | Do | For | Label | Jump | Simple)
    }
}

impl Node {
    pub fn new(kind: Kind, text: impl Into<String>, children: Vec<Node>) -> Node {
        static LAST: AtomicU32 = AtomicU32::new(0);
        let id = Id(LAST.fetch_add(1, Ordering::Relaxed));
        Node { id, kind, text: text.into(), children, line: 0 }
    }

    pub fn leaf(kind: Kind, text: impl Into<String>) -> Node {
        Node::new(kind, text, Vec::new())
    }

    /// A node that has no text.
    pub fn of(kind: Kind, children: Vec<Node>) -> Node {
        Node::new(kind, "", children)
    }

    /// `ty name = value;`
    pub fn declaration(ty: &str, name: &str, value: Node) -> Node {
        let dimensions = Node::leaf(Kind::Dimensions, "");
        Node::new(
            Kind::Declaration,
            ty,
            vec![Node::new(Kind::Variable, name, vec![dimensions, value])],
        )
    }

    /// A copy that can stand in the same tree as this.
    pub fn duplicate(&self) -> Node {
        Node::new(self.kind, &self.text, self.children.iter().map(Node::duplicate).collect())
    }

    pub fn is(&self, kind: Kind, text: &str) -> bool {
        self.kind == kind && self.text == text
    }

    /// This node and all under it, each before its children.
    pub fn walk(&self) -> impl Iterator<Item = &Node> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let node = stack.pop()?;
            stack.extend(node.children.iter().rev());
            Some(node)
        })
    }

    /// Changes every node, each after its children.
    pub fn edit_all(&mut self, edit: &mut impl FnMut(&mut Node)) {
        self.children.iter_mut().for_each(|child| child.edit_all(edit));
        edit(self);
    }

    /// Removes the nodes under this that are `unwanted`. Where the grammar needs a statement, an
    /// empty one is left.
    pub fn remove_all(&mut self, unwanted: &impl Fn(&Node) -> bool) {
        self.edit_all(&mut |parent| match parent.kind {
            Kind::If | Kind::Headed | Kind::Do | Kind::For => {
                let is_for = parent.kind == Kind::For;
                for (at, child) in parent.children.iter_mut().enumerate() {
                    if unwanted(child) {
                        let kind = if is_for && at == 0 { Kind::Clauses } else { Kind::Simple };
                        *child = Node::leaf(kind, "");
                    }
                }
            }
            _ => parent.children.retain(|child| !unwanted(child)),
        });
    }

    pub fn find(&self, id: Id) -> Option<&Node> {
        self.walk().find(|node| node.id == id)
    }

    pub fn find_mut(&mut self, id: Id) -> Option<&mut Node> {
        if self.id == id {
            return Some(self);
        }
        self.children.iter_mut().find_map(|child| child.find_mut(id))
    }

    /// The nodes from the one with this id up to this one. Empty if there is none.
    pub fn ancestry(&self, id: Id) -> Vec<&Node> {
        let mut paths = self.children.iter().map(|child| child.ancestry(id));
        let mut path = match paths.find(|path| !path.is_empty()) {
            Some(path) => path,
            None if self.id == id => Vec::new(),
            None => return Vec::new(),
        };
        path.push(self);
        path
    }

    /// Puts statements in the place of one.
    pub fn splice(&mut self, id: Id, statements: Vec<Node>) -> Option<()> {
        let parent = self.ancestry(id).get(1)?.id;
        let parent = self.find_mut(parent)?;
        let at = parent.children.iter().position(|child| child.id == id)?;
        match parent.kind {
            Kind::Block => drop(parent.children.splice(at..=at, statements)),
            _ => parent.children[at] = Node::of(Kind::Block, statements),
        }
        Some(())
    }

    pub fn size(&self) -> usize {
        self.walk().count()
    }

    pub fn has_call(&self) -> bool {
        self.walk().any(|node| node.kind == Kind::Call)
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.walk().any(|node| node.is(Kind::Name, name))
    }

    /// The name in `a[i][j]`, and any other node itself.
    pub fn base(&self) -> &Node {
        if self.kind == Kind::Index { self.children[0].base() } else { self }
    }

    /// An expression without the parentheses around it.
    pub fn bare(&self) -> &Node {
        if self.kind == Kind::Parenthesised { self.children[0].bare() } else { self }
    }

    /// The place that this expression stores into, as `x = 1` and `x++` do.
    pub fn target(&self) -> Option<&Node> {
        let steps = self.is(Kind::Prefix, "++") || self.is(Kind::Prefix, "--");
        if steps || matches!(self.kind, Kind::Assign | Kind::Postfix) {
            return Some(&self.children[0]);
        }
        None
    }

    pub fn is_string(&self) -> bool {
        self.kind == Kind::Literal && self.text.starts_with('"')
    }

    /// The definition of a function in this program.
    pub fn function(&self, name: &str) -> Option<&Node> {
        self.children.iter().find(|item| item.is(Kind::Function, name) && item.body().is_some())
    }

    /// The block of a function that is not a prototype.
    pub fn body(&self) -> Option<&Node> {
        if self.kind == Kind::Function { self.children.get(2) } else { None }
    }
}

/// How tightly a binary operator binds, from 1 up.
fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "&&" => 2,
        "==" | "!=" => 3,
        "<" | ">" | "<=" | ">=" => 4,
        "+" | "-" => 5,
        "*" | "/" | "%" => 6,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tidy_program_is_written_as_it_was_read() {
        let text = r#"#include "sylib.h"
const float K = -0x1.8p-3, L[2][1] = {{1e-2}, {}};
int odd(int, char[]);
void f(int a[][3], char c) {
  static char s[4] = "a\"b";
  for (int i = 0; ; i++, --a[0][i])
    if (c == '\'')
      continue;
    else if (!(c - -1)) {
      break;
    } else
      ;
  do {
    c *= (char)(c + 1) % - -2;
  } while (0);
  switch (c) {
    case 1:
    default:
    return;
  }
}
"#;
        assert_eq!(parse(text).unwrap().to_string(), text);
    }

    #[test]
    fn an_edited_tree_gets_the_parentheses_that_it_needs() {
        let mut tree = parse("int x = 1 - y * y;").unwrap();
        let sum = parse("int s = a + b;").unwrap().children[0].children[0].children[1].clone();
        tree.edit_all(&mut |node| {
            if node.is(Kind::Name, "y") {
                *node = sum.duplicate();
            }
        });
        assert_eq!(tree.to_string(), "int x = 1 - (a + b) * (a + b);\n");
    }

    #[test]
    fn what_is_no_program_gives_no_tree() {
        for text in ["int main() {", "int x = ;", "}", "int x = \"open;", "int f(int"] {
            assert!(parse(text).is_none(), "{text}");
        }
    }
}
