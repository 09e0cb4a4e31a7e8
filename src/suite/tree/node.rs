//! The nodes of the tree, and the ways to search and change them.

use std::sync::atomic::{AtomicU32, Ordering};

use rustc_hash::FxHashSet;

/// Any part of a program. Its [`Kind`] says what its text and its children are.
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
    /// Whether it has a value. An assignment or a step has none in SysY.
    pub fn is_expression(self) -> bool {
        use Kind::*;
        matches!(self, Name | Literal | Index | Call | Parenthesised | Prefix | Binary)
    }

    pub fn is_statement(self) -> bool {
        use Kind::*;
        matches!(self, Declaration | Block | If | Headed | Do | For | Label | Jump | Simple)
    }

    /// Whether it is a branch or a loop, which needs a statement for its body.
    pub fn has_body(self) -> bool {
        self == Kind::If || self.is_loop()
    }

    /// Whether it is a loop or, as a `switch` is, something else that a `break` leaves.
    pub fn is_loop(self) -> bool {
        matches!(self, Kind::Headed | Kind::Do | Kind::For)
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

    pub fn literal(spelling: impl ToString) -> Node {
        Node::leaf(Kind::Literal, spelling.to_string())
    }

    /// `ty name = value;`
    pub fn declaration(ty: &str, name: &str, value: Node) -> Node {
        let dimensions = Node::leaf(Kind::Dimensions, "");
        let variable = Node::new(Kind::Variable, name, vec![dimensions, value]);
        Node::new(Kind::Declaration, ty, vec![variable])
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

    /// The nodes of one kind, in the order of [`Node::walk`].
    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Node> {
        self.walk().filter(move |node| node.kind == kind)
    }

    /// Whether this node, or one under it, has this kind and text.
    pub fn has(&self, kind: Kind, text: &str) -> bool {
        self.walk().any(|node| node.is(kind, text))
    }

    /// Changes every node, each after its children.
    pub fn edit_all(&mut self, edit: &mut impl FnMut(&mut Node)) {
        self.children.iter_mut().for_each(|child| child.edit_all(edit));
        edit(self);
    }

    /// Puts a copy of `new` in the place of each node that is `old`.
    pub fn replace_all(&mut self, old: impl Fn(&Node) -> bool, new: &Node) {
        self.edit_all(&mut |node| {
            if old(node) {
                *node = new.duplicate();
            }
        });
    }

    /// Puts the first child of each node that is `wrapper` in that node's place.
    pub fn unwrap_all(&mut self, wrapper: impl Fn(&Node) -> bool) {
        self.edit_all(&mut |node| {
            if wrapper(node) {
                *node = node.children.remove(0);
            }
        });
    }

    /// Removes the nodes under this that are `unwanted`. Where the grammar needs a statement, an
    /// empty one is left.
    pub fn remove_all(&mut self, unwanted: &impl Fn(&Node) -> bool) {
        self.edit_all(&mut |parent| {
            if !parent.kind.has_body() {
                return parent.children.retain(|child| !unwanted(child));
            }
            for (at, child) in parent.children.iter_mut().enumerate() {
                if unwanted(child) {
                    let starts_for = parent.kind == Kind::For && at == 0;
                    *child = Node::leaf(if starts_for { Kind::Clauses } else { Kind::Simple }, "");
                }
            }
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
        if self.id == id {
            return vec![self];
        }
        for child in &self.children {
            let mut path = child.ancestry(id);
            if !path.is_empty() {
                path.push(self);
                return path;
            }
        }
        Vec::new()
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

    /// How many nodes it has.
    pub fn size(&self) -> usize {
        self.walk().count()
    }

    pub fn has_call(&self) -> bool {
        self.all(Kind::Call).next().is_some()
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

    /// Whether it is `&&` or `||`, whose right operand is not always evaluated.
    pub fn is_short_circuit(&self) -> bool {
        self.is(Kind::Binary, "&&") || self.is(Kind::Binary, "||")
    }

    /// The functions that this program defines.
    pub fn functions(&self) -> impl Iterator<Item = &Node> {
        self.children.iter().filter(|item| item.body().is_some())
    }

    /// The definition of a function in this program.
    pub fn function(&self, name: &str) -> Option<&Node> {
        self.functions().find(|function| function.text == name)
    }

    /// The type of a function's result, without any `static`. None if it is `void`.
    pub fn result_type(&self) -> Option<&str> {
        self.children[0].text.rsplit(' ').next().filter(|&ty| ty != "void")
    }

    /// The declarations of a function's parameters.
    pub fn parameters(&self) -> &[Node] {
        &self.children[1].children
    }

    /// How many dimensions a variable has.
    pub fn rank(&self) -> usize {
        self.children[0].children.len()
    }

    /// The block of a function that is not a prototype.
    pub fn body(&self) -> Option<&Node> {
        if self.kind == Kind::Function { self.children.get(2) } else { None }
    }
}

/// The ids of some nodes.
pub fn ids<'t>(nodes: impl IntoIterator<Item = &'t Node>) -> FxHashSet<Id> {
    nodes.into_iter().map(|node| node.id).collect()
}

/// Whether a literal with this spelling is a float.
pub fn is_float(literal: &str) -> bool {
    literal_class(literal).ends_with("float")
}

/// What kind of literal has this spelling, in words.
pub fn literal_class(text: &str) -> &'static str {
    match text.as_bytes() {
        [b'"', ..] => "a string",
        [b'\'', ..] => "a character",
        [b'0', b'x' | b'X', ..] if text.contains(['p', 'P']) => "a hexadecimal float",
        [b'0', b'x' | b'X', ..] => "a hexadecimal int",
        _ if text.contains(['.', 'e', 'E']) => "a float",
        [b'0', _, ..] => "an octal int",
        _ => "an int",
    }
}
