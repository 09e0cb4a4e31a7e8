//! The nodes of the tree, and the ways to search and change them.

use std::sync::atomic::{AtomicU32, Ordering};

#[derive(Debug, Clone)]
pub struct Node {
    pub id: Id,
    pub kind: Kind,
    pub text: String,
    pub children: Vec<Node>,
    /// For an expression or a comment, the line where it was read. Otherwise 0.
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
    /// A line that is not taken apart, such as `#include <stdio.h>` or one of a comment.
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

/// Whether a literal with this spelling is a float.
pub fn is_float(literal: &str) -> bool {
    let is_hex = literal.starts_with("0x") || literal.starts_with("0X");
    let signs: &[char] = if is_hex { &['p', 'P'] } else { &['.', 'e', 'E'] };
    !literal.starts_with(['"', '\'']) && literal.contains(signs)
}

/// What kind of literal has this spelling, in words.
pub fn literal_class(text: &str) -> &'static str {
    let is_hex = text.starts_with("0x") || text.starts_with("0X");
    match text.as_bytes() {
        [b'"', ..] => "a string",
        [b'\'', ..] => "a character",
        _ if is_hex && is_float(text) => "a hexadecimal float",
        _ if is_float(text) => "a float",
        _ if is_hex => "a hexadecimal int",
        [b'0', _, ..] => "an octal int",
        _ => "an int",
    }
}
