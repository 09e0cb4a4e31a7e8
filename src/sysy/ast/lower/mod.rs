//! Walks the tree: definitions and statements here, the rest in the files beside.

mod expression;
mod switch;

use cranelift_entity::SecondaryMap;
use web_time::Instant;

use super::tree::{Body, Control, Expr, For, Function, Initialiser, Stmt, StmtKind, Variable};
use crate::ir::{Block, Func, Terminator};
use crate::source::Span;
use crate::sysy::check::{Checker, Labels, Operand};
use crate::sysy::compilation::Statistics;
use crate::sysy::limits;
use crate::sysy::options::Options;
use crate::sysy::syntax::{Name, Parser, Update};
use crate::threaded::Code;

/// Returns each function's statistics, if they were asked for.
pub fn lower<'s>(
    program: Body,
    checker: &mut Checker<'s>,
    parser: &mut Parser<'s>,
    options: &Options,
    code: Option<&mut Code>,
) -> SecondaryMap<Func, Statistics> {
    // A tree with mistakes may lack functions. The checker then looks for them as it does in
    // the single pass, so that both lowerings report the same.
    if !parser.has_mistakes() && checker.begin_look_ahead() {
        for definition in program {
            if let StmtKind::Function(function @ Function { body: Some(_), .. }) = definition.kind {
                checker.announce(function.name, function.result, function.parameters);
            }
        }
    }
    let (mirrored, statistics) = (options.mirrored.unwrap_or(Span::NONE), SecondaryMap::new());
    let mut lowerer = Lowerer {
        checker,
        parser,
        code,
        mirrored,
        statistics,
        depth: 0,
        spine: Vec::new(),
        items: Vec::new(),
        switches: Vec::new(),
    };
    lowerer.statements(program, Exits::default());
    lowerer.statistics
}

/// Gives the checker each construct in the order of evaluation, and makes the branches.
struct Lowerer<'a, 's, 't> {
    checker: &'a mut Checker<'s>,
    parser: &'a mut Parser<'s>,
    /// What takes each function as it ends, if not the module.
    code: Option<&'a mut Code>,
    /// See [`Options::mirrored`].
    mirrored: Span,
    statistics: SecondaryMap<Func, Statistics>,
    depth: u32,
    /// The operators above the leftmost operand of each chain being lowered.
    spine: Vec<&'t Expr<'t>>,
    /// The items of a mirrored initialiser, evaluated already, with the first on top.
    items: Vec<Operand>,
    /// The labels of each open `switch`, with the innermost last.
    switches: Vec<Labels<Block>>,
}

/// Where `break` and `continue` go.
#[derive(Default, Clone, Copy)]
struct Exits {
    end: Option<Block>,
    next: Option<Block>,
}

impl Exits {
    fn of_loop(end: Block, next: Block) -> Self {
        Exits { end: Some(end), next: Some(next) }
    }
}

impl<'t> Lowerer<'_, '_, 't> {
    fn statements(&mut self, statements: Body<'t>, exits: Exits) {
        for statement in statements {
            self.descend(statement.span, |this| this.statement(statement, exits));
        }
    }

    fn statement(&mut self, statement: &Stmt<'t>, exits: Exits) {
        let span = statement.span;
        match statement.kind {
            StmtKind::Function(function) => self.function(function, span),
            StmtKind::Variable(variable) => self.variable(variable, span),
            StmtKind::Assign(target, value) => {
                let (target, value) = if self.mirrors(span) {
                    let value = self.evaluated(value);
                    (self.value(target), value)
                } else {
                    (self.value(target), self.value(value))
                };
                self.checker.assign(target, value, span);
            }
            StmtKind::Update(update) => self.update(update, span),
            StmtKind::Discard(value) => {
                let value = self.value(value);
                self.checker.discard(value, span);
            }
            StmtKind::Empty => self.checker.rule_empty(span),
            StmtKind::Word(word, control) => {
                self.control(word, control, exits);
                self.checker.rule_statement(word.symbol, span);
            }
        }
    }

    fn update(&mut self, &Update { op, target, value }: &Update<&'t Expr<'t>>, span: Span) {
        let mut early = None;
        if self.mirrors(span) {
            early = value.map(|value| self.evaluated(value));
        }
        let target = self.value(target);
        let old = self.checker.read(target);
        let value = early.or_else(|| value.map(|value| self.value(value)));
        self.checker.update(Update { op, target, value }, old, span);
    }

    fn control(&mut self, word: Name, control: &Control<'t>, exits: Exits) {
        let at = word.span;
        match *control {
            Control::Block(items) => {
                self.checker.enter_scope();
                self.statements(items, exits);
                self.checker.leave_scope();
            }
            Control::If(condition, yes, no) => {
                let then = self.block("if.then");
                let no = no.map(|no| (self.block("if.else"), no));
                let end = self.block("if.end");
                self.branch(condition, then, no.map_or(end, |no| no.0), at);
                self.enter(then, at);
                self.statements(yes, exits);
                if let Some((otherwise, no)) = no {
                    self.leave_for(end, at);
                    self.enter(otherwise, at);
                    self.statements(no, exits);
                }
                self.enter(end, at);
            }
            Control::While(condition, statements) => {
                let [next, body, end] =
                    ["while.cond", "while.body", "while.end"].map(|it| self.block(it));
                self.enter(next, at);
                self.branch(condition, body, end, at);
                self.enter(body, at);
                self.statements(statements, Exits::of_loop(end, next));
                self.leave_for(next, at);
                self.enter(end, at);
            }
            Control::Do(statements, condition) => {
                let [body, next, end] = ["do.body", "do.cond", "do.end"].map(|it| self.block(it));
                self.enter(body, at);
                self.statements(statements, Exits::of_loop(end, next));
                self.enter(next, at);
                self.branch(condition, body, end, at);
                self.enter(end, at);
            }
            Control::For(parts) => self.for_(parts, at),
            Control::Switch(selector, body) => self.switch(selector, body, exits, at),
            Control::Label(value, statement) => {
                self.label(value, at);
                self.statements(statement, exits);
            }
            Control::Break => self.jump_out(exits.end, at),
            Control::Continue => self.jump_out(exits.next, at),
            Control::Return(value) => {
                let value = value.map(|value| self.value(value));
                self.checker.return_(value, at);
            }
        }
    }

    fn for_(&mut self, parts: &For<'t>, at: Span) {
        let [test, body, next, end] =
            ["for.cond", "for.body", "for.step", "for.end"].map(|it| self.block(it));
        self.checker.enter_scope();
        self.statements(parts.init, Exits::default());
        self.enter(test, at);
        match parts.condition {
            Some(condition) => _ = self.branch(condition, body, end, at),
            None => self.leave_for(body, at),
        }

        // The step is checked where it is written, and then laid out after the body.
        let first = self.checker.builder.function().layout.len();
        self.enter(next, at);
        self.statements(parts.step, Exits::default());
        self.leave_for(test, at);
        let step = self.checker.builder.function_mut().layout.split_off(first);
        self.enter(body, at);
        self.statements(parts.body, Exits::of_loop(end, next));
        self.leave_for(next, at);
        self.checker.builder.function_mut().layout.extend(step);
        self.enter(end, at);
        self.checker.leave_scope();
    }

    fn jump_out(&mut self, target: Option<Block>, word: Span) {
        match target {
            Some(target) => _ = self.checker.builder.terminate(Terminator::Jump(target), word),
            None => self.checker.outside_loop(word),
        }
    }

    fn function(&mut self, function: &Function<'t>, span: Span) {
        let started = function.parsing.map(|parsing| (parsing, Instant::now()));
        self.checker.begin_function(function.name, function.result);
        for (&parameter, dimensions) in function.parameters.iter().zip(function.dimensions) {
            self.dimensions(dimensions);
            self.checker.parameter(parameter);
        }
        let Some((statements, body)) = function.body else {
            return self.checker.prototype(span, function.intact);
        };
        self.checker.begin_body(function.intact);
        self.statements(statements, Exits::default());
        let is_sound = !self.checker.has_errors() && !self.parser.has_mistakes();
        let func = self.checker.end_body(span, body, is_sound, self.code.as_deref_mut());
        if let Some((parsing, started)) = started {
            self.statistics[func] =
                Statistics { time: parsing.time + started.elapsed(), ..parsing };
        }
    }

    fn variable(&mut self, variable: &Variable<'t>, span: Span) {
        self.dimensions(variable.dimensions);
        self.checker.begin_variable(variable.head, variable.initialiser.is_some());
        if let Some(initialiser) = variable.initialiser {
            if self.mirrors(span) && !self.checker.requires_constant() {
                self.evaluate_backwards(initialiser);
            }
            self.initialiser(initialiser);
        }
        self.checker.end_variable(span);
    }

    fn dimensions(&mut self, dimensions: &[&'t Expr<'t>]) {
        for dimension in dimensions {
            let length = self.constant(dimension);
            self.checker.dimension(length);
        }
    }

    fn initialiser(&mut self, initialiser: Initialiser<'t>) {
        match initialiser {
            Initialiser::Item(item) => {
                let item = self.items.pop().unwrap_or_else(|| self.value(item));
                self.checker.item(item);
            }
            Initialiser::List(items, span) => {
                self.checker.begin_list(Span { end: span.start + 1, ..span });
                self.descend(span, |this| items.iter().for_each(|&item| this.initialiser(item)));
                self.checker.end_list(span);
            }
        }
    }

    /// Evaluates the items from the last to the first, onto `self.items`.
    fn evaluate_backwards(&mut self, initialiser: Initialiser<'t>) {
        match initialiser {
            Initialiser::Item(item) => {
                let item = self.evaluated(item);
                self.items.push(item);
            }
            Initialiser::List(items, span) => {
                self.descend(span, |this| {
                    items.iter().rev().for_each(|&item| this.evaluate_backwards(item))
                });
            }
        }
    }

    /// Whether the construct at `span` is evaluated from right to left.
    fn mirrors(&self, span: Span) -> bool {
        self.mirrored.contains(span)
    }

    fn block(&mut self, label: &str) -> Block {
        self.checker.builder.new_block(Some(self.parser.names().intern(label)))
    }

    fn enter(&mut self, block: Block, at: Span) {
        self.checker.builder.enter(block, at);
    }

    /// Jumps to `target`, unless the code has just jumped elsewhere.
    fn leave_for(&mut self, target: Block, at: Span) {
        if self.checker.builder.current().is_some() {
            self.checker.builder.terminate(Terminator::Jump(target), at);
        }
    }

    /// Lowers something one level down. This is none if there is no memory for that.
    fn descend<R>(&mut self, span: Span, level: impl FnOnce(&mut Self) -> R) -> Option<R> {
        self.depth += 1;
        let result = limits::descend(self.depth, || level(self));
        self.depth -= 1;
        if result.is_none() {
            self.checker.error(limits::out_of_memory(span));
        }
        result
    }
}
