//! From the compiler's syntax tree to a [`Node`]. Spans give back the spelling of each part.

use bumpalo::Bump;

use super::node::{Kind, Node};
use crate::source::{SourceFile, Sources, Span};
use crate::sysy;
use crate::sysy::syntax_tree::{self, Binary, Body, Control, Declarator, Expr, ExprKind, Function};
use crate::sysy::syntax_tree::{Initialiser, Stmt, StmtKind, TokenKind, Variable, spelling};

/// The deepest tree. A chain of operators is as deep as it is long.
const MAX_DEPTH: u32 = 12_000;

/// The stack that a thread needs to work on such a tree.
pub const STACK_BYTES: usize = 128 << 20;

/// The tree of a program, with its comments moved to the top. None if it has a syntax error or is
/// too deep. `sources` holds the words files of `options`.
pub fn parse(text: &str, sources: &Sources, options: &sysy::Options) -> Option<Node> {
    let (arena, mut sources) = (Bump::new(), sources.clone());
    let file = sources.add("case", text.to_owned()).ok()?;
    let program = syntax_tree::parse(&arena, &mut sources, &file, options)?;
    let mut items = passed_over(&file);
    items.extend(Reader { file: &file, depth: 0 }.statements(program)?);
    Some(Node::of(Kind::Program, items))
}

/// The lines of comments and directives, which the parser passes over.
fn passed_over(file: &SourceFile) -> Vec<Node> {
    let (mut nodes, mut start) = (Vec::new(), file.span().start);
    for token in syntax_tree::tokens(file) {
        if token.kind == TokenKind::Directive {
            continue;
        }
        let gap = Span { start, end: token.span.start };
        for (at, text) in file.slice(gap).lines().enumerate() {
            if !text.trim().is_empty() {
                let line = file.line(gap) + at as u32;
                nodes.push(Node { line, ..Node::leaf(Kind::Verbatim, text.trim()) });
            }
        }
        start = token.span.end;
    }
    nodes
}

/// Each method gives None if the tree is too deep.
#[derive(Clone, Copy)]
struct Reader<'s> {
    file: &'s SourceFile,
    depth: u32,
}

impl Reader<'_> {
    fn deeper(self) -> Option<Self> {
        if self.depth < MAX_DEPTH { Some(Reader { depth: self.depth + 1, ..self }) } else { None }
    }

    fn statements(self, body: Body) -> Option<Vec<Node>> {
        let (inner, mut nodes) = (self.deeper()?, Vec::<Node>::new());
        for &Stmt { kind, span } in body {
            let node = match kind {
                StmtKind::Function(function) => inner.function(function, span)?,
                // In `int a, b;` the span of `a` starts at the type, and that of `b` at its name.
                StmtKind::Variable(variable) if span.start == variable.head.name.span.start => {
                    nodes.last_mut()?.children.push(inner.variable(variable)?);
                    continue;
                }
                StmtKind::Variable(variable) => {
                    let declarator = inner.variable(variable)?;
                    Node::new(Kind::Declaration, specifiers(variable.head), vec![declarator])
                }
                // A label stands before its statement, so that either can be removed alone.
                StmtKind::Word(word, &Control::Label(value, labelled)) => {
                    nodes.push(self.node(Kind::Label, word.span, inner.expressions(value)?));
                    nodes.extend(inner.statements(labelled)?);
                    continue;
                }
                StmtKind::Word(word, control) => inner.control(word.span, control)?,
                StmtKind::Empty => Node::leaf(Kind::Simple, ""),
                _ => Node::of(Kind::Simple, vec![inner.simple(kind, span)?]),
            };
            nodes.push(node);
        }
        Some(nodes)
    }

    /// The body of a branch or a loop.
    fn statement(self, body: Body) -> Option<Node> {
        let mut nodes = self.statements(body)?;
        if nodes.len() == 1 { nodes.pop() } else { Some(Node::of(Kind::Block, nodes)) }
    }

    fn control(self, word: Span, control: &Control) -> Option<Node> {
        Some(match *control {
            Control::Block(items) => Node::of(Kind::Block, self.statements(items)?),
            Control::If(condition, then, otherwise) => {
                let mut children = vec![self.expression(condition)?, self.statement(then)?];
                if let Some(otherwise) = otherwise {
                    children.push(self.statement(otherwise)?);
                }
                Node::of(Kind::If, children)
            }
            Control::While(head, body) | Control::Switch(head, body) => {
                self.node(Kind::Headed, word, vec![self.expression(head)?, self.statement(body)?])
            }
            Control::Do(body, condition) => {
                Node::of(Kind::Do, vec![self.statement(body)?, self.expression(condition)?])
            }
            Control::For(parts) => {
                let first = match parts.init {
                    [Stmt { kind: StmtKind::Variable(_), .. }, ..] => self.statement(parts.init)?,
                    clauses => self.clauses(clauses)?,
                };
                let condition = match parts.condition {
                    Some(condition) => self.expression(condition)?,
                    None => Node::leaf(Kind::Empty, ""),
                };
                let (step, body) = (self.clauses(parts.step)?, self.statement(parts.body)?);
                Node::of(Kind::For, vec![first, condition, step, body])
            }
            Control::Return(value) => self.node(Kind::Jump, word, self.expressions(value)?),
            Control::Break | Control::Continue => self.node(Kind::Jump, word, Vec::new()),
            Control::Label(..) => unreachable!("`statements` takes the labels"),
        })
    }

    fn clauses(self, clauses: Body) -> Option<Node> {
        let nodes = clauses.iter().map(|clause| self.simple(clause.kind, clause.span));
        Some(Node::of(Kind::Clauses, nodes.collect::<Option<_>>()?))
    }

    /// An assignment, an update, or an expression that stands as a statement.
    fn simple(self, statement: StmtKind, span: Span) -> Option<Node> {
        match statement {
            StmtKind::Assign(target, value) => {
                Some(Node::new(Kind::Assign, "=", self.expressions([target, value])?))
            }
            StmtKind::Update(update) => {
                let operator = spelling(Binary::Arithmetic(update.op));
                let (kind, text) = match update.value {
                    Some(_) => (Kind::Assign, format!("{operator}=")),
                    None if span.start < update.target.span.start => {
                        (Kind::Prefix, operator.repeat(2))
                    }
                    None => (Kind::Postfix, operator.repeat(2)),
                };
                let operands = [update.target].into_iter().chain(update.value);
                Some(Node::new(kind, text, self.expressions(operands)?))
            }
            StmtKind::Discard(value) => self.expression(value),
            _ => unreachable!("the grammar has no other clause"),
        }
    }

    fn function(self, function: &Function, span: Span) -> Option<Node> {
        let mut parameters = Vec::new();
        for (parameter, &lengths) in function.parameters.iter().zip(function.dimensions) {
            let mut dimensions = self.expressions(lengths.iter().copied())?;
            if parameter.rank > 0 {
                dimensions.insert(0, Node::leaf(Kind::Empty, ""));
            }
            let name = parameter.name.map_or("", |name| self.file.slice(name.span));
            let dimensions = Node::of(Kind::Dimensions, dimensions);
            let variable = Node::new(Kind::Variable, name, vec![dimensions]);
            parameters.push(Node::new(Kind::Declaration, parameter.element.name(), vec![variable]));
        }
        let storage = if self.file.slice(span).starts_with("static") { "static " } else { "" };
        let result = function.result.map_or("void", |result| result.name());
        let ty = Node::leaf(Kind::Type, format!("{storage}{result}"));
        let mut children = vec![ty, Node::of(Kind::Parameters, parameters)];
        if let Some((body, _)) = function.body {
            children.push(Node::of(Kind::Block, self.statements(body)?));
        }
        Some(self.node(Kind::Function, function.name.span, children))
    }

    fn variable(self, variable: &Variable) -> Option<Node> {
        let dimensions = self.expressions(variable.dimensions.iter().copied())?;
        let mut children = vec![Node::of(Kind::Dimensions, dimensions)];
        if let Some(initialiser) = &variable.initialiser {
            children.push(self.initialiser(initialiser)?);
        }
        Some(self.node(Kind::Variable, variable.head.name.span, children))
    }

    fn initialiser(self, initialiser: &Initialiser) -> Option<Node> {
        match initialiser {
            Initialiser::Item(value) => self.expression(value),
            Initialiser::List(items, _) => {
                let inner = self.deeper()?;
                let items = items.iter().map(|item| inner.initialiser(item));
                Some(Node::of(Kind::List, items.collect::<Option<_>>()?))
            }
        }
    }

    fn expressions<'t>(self, all: impl IntoIterator<Item = &'t Expr<'t>>) -> Option<Vec<Node>> {
        let inner = self.deeper()?;
        all.into_iter().map(|expression| inner.expression(expression)).collect()
    }

    fn expression(self, &Expr { kind, span }: &Expr) -> Option<Node> {
        let text = self.file.slice(span);
        let (kind, text, operands) = match kind {
            ExprKind::Missing => return None,
            ExprKind::Number(_) | ExprKind::Character(_) | ExprKind::String(_) => {
                (Kind::Literal, text.into(), vec![])
            }
            ExprKind::Variable(_) => (Kind::Name, text.into(), vec![]),
            ExprKind::Index(array, index) => (Kind::Index, String::new(), vec![array, index]),
            ExprKind::Call(&(callee, arguments)) => {
                (Kind::Call, self.file.slice(callee.span).into(), arguments.to_vec())
            }
            ExprKind::Parenthesised(inner) => (Kind::Parenthesised, String::new(), vec![inner]),
            // `--x` is two signs. It stays as it is written, for a compiler may read it as C does.
            ExprKind::Unary(_, &Expr { kind: ExprKind::Unary(_, operand), .. })
                if text.starts_with("--") || text.starts_with("++") =>
            {
                (Kind::Prefix, text[..2].into(), vec![operand])
            }
            ExprKind::Unary(_, operand) => (Kind::Prefix, text[..1].into(), vec![operand]),
            ExprKind::Cast(to, operand) => {
                (Kind::Prefix, format!("({})", to.name()), vec![operand])
            }
            ExprKind::Binary(op, left, right) => {
                (Kind::Binary, spelling(op).into(), vec![left, right])
            }
            ExprKind::Logic(op, left, right) => {
                (Kind::Binary, op.token().spelling().into(), vec![left, right])
            }
        };
        let node = Node::new(kind, text, self.expressions(operands)?);
        Some(Node { line: self.file.line(span), ..node })
    }

    /// A node whose text is the source at `text`.
    fn node(self, kind: Kind, text: Span, children: Vec<Node>) -> Node {
        Node::new(kind, self.file.slice(text), children)
    }
}

/// Such as `static const int`.
fn specifiers(head: Declarator) -> String {
    let storage = if head.is_static { "static " } else { "" };
    let constant = if head.constant { "const " } else { "" };
    format!("{storage}{constant}{}", head.element.name())
}
