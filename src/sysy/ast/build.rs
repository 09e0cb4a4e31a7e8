//! Builds the tree from what the grammar reads.

use bumpalo::Bump;
use web_time::Instant;

use super::tree::{Body, Expr, ExprKind, Function, Initialiser, Stmt, StmtKind, Variable};
use crate::ir::Const;
use crate::source::{Span, Symbol};
use crate::sysy::compilation::Statistics;
use crate::sysy::scalar::Scalar;
use crate::sysy::scopes::Scopes;
use crate::sysy::syntax::{
    self, Actions, Binary, Declarator, Logic, Name, Parameter, Parser, Unary, Update,
};

/// The statements that only a words file defines.
pub struct Foreign<'a> {
    pub names: &'a [String],
    /// Whether to read them as `word (condition) statement`, rather than refuse them.
    pub are_like_while: bool,
}

/// Reads the whole file into a tree. If `measured`, each function notes what its tree took.
pub fn build<'s, 't>(
    arena: &'t Bump,
    mut parser: Parser<'s>,
    foreign: Foreign,
    measured: bool,
) -> (Parser<'s>, Body<'t>) {
    let names = foreign.names.iter().map(|name| parser.names().intern(name)).collect();
    let mut builder = TreeBuilder {
        arena,
        has_switch: parser.may_have_switch(),
        parser,
        foreign: names,
        foreign_are_like_while: foreign.are_like_while,
        declared: Scopes::new(),
        statements: Vec::new(),
        arguments: Vec::new(),
        dimensions: Vec::new(),
        items: Vec::new(),
        lists: Vec::new(),
        variable: None,
        function: None,
        parameters: Vec::new(),
        first_statement: 0,
        started: measured.then(|| (Instant::now(), 0)),
    };
    let program = builder.collect(syntax::program);
    (builder.parser, program)
}

/// Finished nodes wait on stacks until their parent moves them into the arena.
pub struct TreeBuilder<'s, 't> {
    pub arena: &'t Bump,
    pub parser: Parser<'s>,
    pub foreign: Vec<Symbol>,
    pub foreign_are_like_while: bool,
    /// Whether `switch`, `case` and `default` start statements in this file.
    pub has_switch: bool,
    /// Even a parser needs scopes, as a variable named `for` hides the statement.
    pub declared: Scopes<()>,
    statements: Vec<Stmt<'t>>,
    arguments: Vec<&'t Expr<'t>>,
    dimensions: Vec<&'t Expr<'t>>,
    items: Vec<Initialiser<'t>>,
    /// Where each open list starts among the items.
    lists: Vec<usize>,
    variable: Option<Variable<'t>>,
    function: Option<Function<'t>>,
    parameters: Vec<(Parameter, &'t [&'t Expr<'t>])>,
    /// Where the open function's body starts among the statements.
    first_statement: usize,
    /// The time and the bytes used when it started, if functions are measured.
    started: Option<(Instant, usize)>,
}

impl<'t> TreeBuilder<'_, 't> {
    /// The statements that a production reads.
    pub fn collect(&mut self, production: impl FnOnce(&mut Self)) -> Body<'t> {
        let first = self.statements.len();
        production(self);
        take(self.arena, &mut self.statements, first)
    }

    pub fn push(&mut self, kind: StmtKind<'t>, span: Span) {
        self.statements.push(Stmt { kind, span });
    }

    fn node(&self, kind: ExprKind<'t>, span: Span) -> &'t Expr<'t> {
        self.arena.alloc(Expr { kind, span })
    }

    fn bytes_used(&self) -> usize {
        self.arena.allocated_bytes() - self.arena.chunk_capacity()
    }

    fn end_function(&mut self, span: Span, body: Option<(Body<'t>, Span)>) {
        self.declared.leave();
        let Some(function) = self.function.take() else { return };
        let parameters = self.arena.alloc_slice_fill_iter(self.parameters.iter().map(|it| it.0));
        let dimensions = self.arena.alloc_slice_fill_iter(self.parameters.drain(..).map(|it| it.1));
        let parsing = self.started.map(|(time, bytes)| Statistics {
            time: time.elapsed(),
            working_bytes: self.bytes_used() - bytes,
            ..Statistics::default()
        });
        let function =
            self.arena.alloc(Function { parameters, dimensions, body, parsing, ..function });
        self.push(StmtKind::Function(function), span);
    }
}

/// Moves the top of a stack into the arena.
fn take<'t, T: Copy>(arena: &'t Bump, stack: &mut Vec<T>, first: usize) -> &'t [T] {
    let taken = arena.alloc_slice_copy(&stack[first..]);
    stack.truncate(first);
    taken
}

impl<'s, 't> Actions<'s> for TreeBuilder<'s, 't> {
    type Expr = &'t Expr<'t>;

    fn parser(&mut self) -> &mut Parser<'s> {
        &mut self.parser
    }

    fn is_declared(&self, name: Symbol) -> bool {
        self.declared.find(name).is_some()
    }

    fn missing(&mut self, span: Span) -> Self::Expr {
        self.node(ExprKind::Missing, span)
    }

    fn number(&mut self, number: Const, span: Span) -> Self::Expr {
        self.node(ExprKind::Number(number), span)
    }

    fn character(&mut self, code: u8, span: Span) -> Self::Expr {
        self.node(ExprKind::Character(code), span)
    }

    fn string(&mut self, bytes: Vec<u8>, span: Span) -> Self::Expr {
        self.node(ExprKind::String(self.arena.alloc_slice_copy(&bytes)), span)
    }

    fn variable(&mut self, name: Name) -> Self::Expr {
        self.node(ExprKind::Variable(name.symbol), name.span)
    }

    fn index(&mut self, array: Self::Expr, index: Self::Expr, span: Span) -> Self::Expr {
        self.node(ExprKind::Index(array, index), span)
    }

    fn argument(&mut self, argument: Self::Expr) {
        self.arguments.push(argument);
    }

    fn call(&mut self, callee: Name, count: usize, span: Span) -> Self::Expr {
        let first = self.arguments.len() - count;
        let arguments = take(self.arena, &mut self.arguments, first);
        self.node(ExprKind::Call(self.arena.alloc((callee, arguments))), span)
    }

    fn parenthesised(&mut self, inner: Self::Expr, span: Span) -> Self::Expr {
        self.node(ExprKind::Parenthesised(inner), span)
    }

    fn unary(&mut self, op: Unary, operand: Self::Expr, span: Span) -> Self::Expr {
        self.node(ExprKind::Unary(op, operand), span)
    }

    fn cast(&mut self, to: Scalar, operand: Self::Expr, span: Span) -> Self::Expr {
        self.node(ExprKind::Cast(to, operand), span)
    }

    fn left_operand(&mut self, _: &mut Self::Expr) {}

    fn binary(&mut self, op: Binary, left: &mut Self::Expr, right: &mut Self::Expr) {
        *left = self.node(ExprKind::Binary(op, left, right), left.span.to(right.span));
    }

    fn logic(&mut self, op: Logic, left: Self::Expr) -> Self::Expr {
        let right = syntax::right_operand(self, op);
        self.node(ExprKind::Logic(op, left, right), left.span.to(right.span))
    }

    /// The node's place in the tree says whether it must be constant.
    fn require_constant(&mut self, _: bool) {}

    fn dimension(&mut self, length: Self::Expr) {
        self.dimensions.push(length);
    }

    fn begin_variable(&mut self, head: Declarator, _: bool) {
        self.declared.bind(head.name, ());
        let dimensions = take(self.arena, &mut self.dimensions, 0);
        self.variable = Some(Variable { head, dimensions, initialiser: None });
    }

    fn item(&mut self, item: Self::Expr) {
        self.items.push(Initialiser::Item(item));
    }

    fn begin_list(&mut self, _: Span) {
        self.lists.push(self.items.len());
    }

    fn end_list(&mut self, list: Span) {
        let items = take(self.arena, &mut self.items, self.lists.pop().unwrap_or(0));
        self.items.push(Initialiser::List(items, list));
    }

    fn end_variable(&mut self, span: Span) {
        if let Some(variable) = self.variable.take() {
            let variable = Variable { initialiser: self.items.pop(), ..variable };
            self.push(StmtKind::Variable(self.arena.alloc(variable)), span);
        }
    }

    fn begin_function(&mut self, name: Name, result: Option<Scalar>) {
        self.started = self.started.map(|_| (Instant::now(), self.bytes_used()));
        self.declared.bind(name, ());
        self.declared.enter();
        let (parameters, dimensions) = (&[][..], &[][..]);
        self.function = Some(Function {
            name,
            result,
            parameters,
            dimensions,
            intact: true,
            body: None,
            parsing: None,
        });
    }

    fn parameter(&mut self, parameter: Parameter) {
        if let Some(name) = parameter.name {
            self.declared.bind(name, ());
        }
        self.parameters.push((parameter, take(self.arena, &mut self.dimensions, 0)));
    }

    fn prototype(&mut self, span: Span, intact: bool) {
        self.begin_body(intact);
        self.end_function(span, None);
    }

    fn begin_body(&mut self, intact: bool) {
        self.function = self.function.map(|function| Function { intact, ..function });
        self.first_statement = self.statements.len();
    }

    fn end_body(&mut self, definition: Span, body: Span) {
        let statements = take(self.arena, &mut self.statements, self.first_statement);
        self.end_function(definition, Some((statements, body)));
    }

    fn word_statement(&mut self) -> bool {
        self.control_statement()
    }

    fn assign(&mut self, target: Self::Expr, value: Self::Expr, span: Span) {
        self.push(StmtKind::Assign(target, value), span);
    }

    fn update(&mut self, update: Update<Self::Expr>, _: Self::Expr, span: Span) {
        self.push(StmtKind::Update(self.arena.alloc(update)), span);
    }

    fn discard(&mut self, value: Self::Expr, span: Span) {
        self.push(StmtKind::Discard(value), span);
    }

    fn empty(&mut self, span: Span) {
        self.push(StmtKind::Empty, span);
    }
}
