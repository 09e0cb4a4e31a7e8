//! The tree as text: a line for each statement, with its expressions in prefix form.

use super::tree::{Body, Control, Expr, ExprKind, Function, Initialiser, StmtKind, Variable};
use crate::ir::BinOp;
use crate::source::{SourceFile, Span};
use crate::sysy::limits;
use crate::sysy::scalar::Scalar;
use crate::sysy::syntax::{Binary, Unary, Update, spelling};

/// Deeper statements are indented no further, so that the text stays linear in the program.
const DEEPEST_INDENT: u32 = 40;

pub fn print(program: Body, file: &SourceFile) -> String {
    let mut printer = Printer { file, text: String::new(), indent: 0, depth: 0 };
    for definition in program {
        printer.statement(definition.kind);
    }
    format!("{}\n", printer.text.trim_start())
}

struct Printer<'s> {
    file: &'s SourceFile,
    text: String,
    indent: u32,
    depth: u32,
}

impl Printer<'_> {
    fn statement(&mut self, statement: StmtKind) {
        match statement {
            StmtKind::Function(function) => self.function(function),
            StmtKind::Variable(variable) => self.variable(variable),
            StmtKind::Assign(target, value) => self.line("assign", [target, value]),
            StmtKind::Update(&Update { op, target, value }) => match value {
                Some(value) => {
                    let head = format!("assign{}", spelling(Binary::Arithmetic(op)));
                    self.line(&head, [target, value]);
                }
                None if op == BinOp::Add => self.line("increment", [target]),
                None => self.line("decrement", [target]),
            },
            StmtKind::Discard(value) => self.line("discard", [value]),
            StmtKind::Empty => self.line("empty", []),
            StmtKind::Word(_, control) => self.control(control),
        }
    }

    fn control(&mut self, control: &Control) {
        match *control {
            Control::Block(items) => self.section("block", None, items),
            Control::If(condition, yes, no) => {
                self.section("if", Some(condition), yes);
                if let Some(no) = no {
                    self.section("else", None, no);
                }
            }
            Control::While(condition, body) => self.section("while", Some(condition), body),
            Control::Do(body, condition) => self.section("do-while", Some(condition), body),
            Control::For(parts) => {
                self.line("for", parts.condition);
                self.indent += 1;
                self.section("init", None, parts.init);
                self.section("step", None, parts.step);
                self.section("body", None, parts.body);
                self.indent -= 1;
            }
            Control::Switch(selector, body) => self.section("switch", Some(selector), body),
            Control::Label(None, body) => self.section("default", None, body),
            Control::Label(value, body) => self.section("case", value, body),
            Control::Break => self.line("break", []),
            Control::Continue => self.line("continue", []),
            Control::Return(value) => self.line("return", value),
        }
    }

    fn function(&mut self, function: &Function) {
        self.line(if function.body.is_some() { "function" } else { "prototype" }, []);
        self.declarator(function.result, Some(function.name.span));
        self.indent += 1;
        for (parameter, dimensions) in function.parameters.iter().zip(function.dimensions) {
            self.line("parameter", []);
            self.declarator(Some(parameter.element), parameter.name.map(|name| name.span));
            self.text.push_str(if parameter.rank > 0 { "[]" } else { "" });
            self.dimensions(dimensions);
        }
        self.indent -= 1;
        self.body(function.body.map_or(&[], |body| body.0));
    }

    fn variable(&mut self, variable: &Variable) {
        self.line(if variable.head.constant { "constant" } else { "variable" }, []);
        self.text.push_str(if variable.head.is_static { " static" } else { "" });
        self.declarator(Some(variable.head.element), Some(variable.head.name.span));
        self.dimensions(variable.dimensions);
        if let Some(initialiser) = variable.initialiser {
            self.text.push_str(" = ");
            self.initialiser(initialiser);
        }
    }

    fn declarator(&mut self, ty: Option<Scalar>, name: Option<Span>) {
        let ty = ty.map_or("void", Scalar::name);
        self.text.extend([" ", ty, " ", name.map_or("_", |name| self.file.slice(name))]);
    }

    fn dimensions(&mut self, dimensions: &[&Expr]) {
        for dimension in dimensions {
            self.text.push('[');
            self.expression(dimension);
            self.text.push(']');
        }
    }

    fn initialiser(&mut self, initialiser: Initialiser) {
        match initialiser {
            Initialiser::Item(item) => self.expression(item),
            Initialiser::List(items, _) => {
                self.text.push('{');
                for (place, &item) in items.iter().enumerate() {
                    self.text.push_str(if place > 0 { " " } else { "" });
                    self.descend(|this| this.initialiser(item));
                }
                self.text.push('}');
            }
        }
    }

    /// The left operands of a chain are opened in a loop, however many there are.
    fn expression(&mut self, mut expr: &Expr) {
        let mut rests: Vec<&[&Expr]> = Vec::new();
        loop {
            let (head, first, rest): (&str, &Expr, &[&Expr]) = match &expr.kind {
                ExprKind::Parenthesised(inner) => {
                    expr = inner;
                    continue;
                }
                ExprKind::Unary(Unary::Plus, operand) => ("+", operand, &[]),
                ExprKind::Unary(Unary::Minus, operand) => ("-", operand, &[]),
                ExprKind::Unary(Unary::Not, operand) => ("!", operand, &[]),
                ExprKind::Cast(to, operand) => (to.name(), operand, &[]),
                ExprKind::Index(array, index) => ("index", array, std::slice::from_ref(index)),
                ExprKind::Binary(op, left, right) => {
                    (spelling(*op), left, std::slice::from_ref(right))
                }
                ExprKind::Logic(op, left, right) => {
                    (op.token().spelling(), left, std::slice::from_ref(right))
                }
                ExprKind::Call((callee, arguments)) => {
                    self.text.extend(["(call ", self.file.slice(callee.span)]);
                    break rests.push(arguments);
                }
                _ => break self.text.push_str(self.file.slice(expr.span)),
            };
            self.text.extend(["(", head, " "]);
            rests.push(rest);
            expr = first;
        }
        for rest in rests.into_iter().rev() {
            self.operands(rest.iter().copied());
            self.text.push(')');
        }
    }

    fn operands<'t>(&mut self, operands: impl IntoIterator<Item = &'t Expr<'t>>) {
        for operand in operands {
            self.text.push(' ');
            self.descend(|this| this.expression(operand));
        }
    }

    fn line<'t>(&mut self, head: &str, operands: impl IntoIterator<Item = &'t Expr<'t>>) {
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n("  ", self.indent.min(DEEPEST_INDENT) as usize));
        self.text.push_str(head);
        self.operands(operands);
    }

    fn section<'t>(&mut self, head: &str, operand: Option<&'t Expr<'t>>, body: Body) {
        self.line(head, operand);
        self.body(body);
    }

    fn body(&mut self, body: Body) {
        self.indent += 1;
        self.descend(|this| body.iter().for_each(|statement| this.statement(statement.kind)));
        self.indent -= 1;
    }

    fn descend(&mut self, level: impl FnOnce(&mut Self)) {
        self.depth += 1;
        if limits::descend(self.depth, || level(self)).is_none() {
            self.text.push_str(" …");
        }
        self.depth -= 1;
    }
}
