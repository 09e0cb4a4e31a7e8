//! The grammar of statements, except for those that start with a word of their own.

use super::actions::{Actions, nested};
use super::declaration::declaration;
use super::expression::{constant, expression};
use super::parser::Parser;
use super::recovery::Resume;
use super::simple::simple;
use super::token::{Kind, Name, known};
use crate::diagnostic::Code;
use crate::source::Span;
use crate::sysy::dialect::{Dialect, Feature};

/// The statement that is the body of another.
pub fn statement<'s, A: Actions<'s>>(a: &mut A) {
    if a.parser().edge(Resume::Body) {
        return;
    }
    // Supplying a `;` reads nothing, so a block must not do this: its loop would never end.
    if a.parser().lacks_empty_body() {
        a.parser().expect(Kind::Semicolon);
    } else {
        nested(a, unnested);
    }
    a.parser().edge(Resume::NextStatement);
}

/// statement = word … | simple? ";"
fn unnested<'s, A: Actions<'s>>(a: &mut A) {
    let first = a.parser().token;
    let is_name = first.kind == Kind::Name;
    // A variable or a function hides a statement of the same name.
    if !(is_name && a.is_declared(first.symbol)) {
        if a.word_statement() {
            return;
        }
        a.parser().opener = if is_name { Some(first.span) } else { None };
    }
    match first.kind {
        Kind::Semicolon => {
            let before = a.parser().previous;
            a.parser().advance();
            if a.parser().lints {
                a.parser().warn_of_empty_body(before);
            }
            a.empty(first.span);
        }
        Kind::Else | Kind::CloseBrace => a.parser().no_statement(),
        _ if a.parser().at_declaration() => {
            let error =
                Code::MisplacedDeclaration.error(first.span, "a declaration cannot stand here");
            a.parser().remark(error.help("put it in a block, between `{` and `}`"));
            declaration(a);
        }
        _ => {
            simple(a);
            a.parser().expect(Kind::Semicolon);
        }
    }
}

/// clauses = (simple ("," simple)*)?
pub fn clauses<'s, A: Actions<'s>>(a: &mut A) {
    if a.parser().at(Kind::Semicolon) || a.parser().at_end_of_arguments() {
        return;
    }
    loop {
        let first = a.parser().token.span;
        let assigns = simple(a);
        let parser = a.parser();
        if !assigns {
            parser.require(Feature::ForExpression, parser.since(first));
        }
        if !parser.accept(Kind::Comma) {
            return;
        }
        parser.require(Feature::ForCommas, parser.previous);
    }
}

/// loop-setup = declaration | clauses ";"
pub fn loop_setup<'s, A: Actions<'s>>(a: &mut A) {
    let parser = a.parser();
    if parser.at_declaration() {
        parser.require(Feature::ForDeclaration, parser.token.span);
        declaration(a);
    } else {
        clauses(a);
        a.parser().expect(Kind::Semicolon);
    }
}

/// result = expression?
pub fn result<'s, A: Actions<'s>>(a: &mut A) -> Option<A::Expr> {
    let parser = a.parser();
    if matches!(parser.token.kind, Kind::Semicolon | Kind::CloseBrace) || parser.return_is_bare() {
        return None;
    }
    Some(expression(a))
}

/// selector = "(" expression ")"
pub fn selector<'s, A: Actions<'s>>(a: &mut A) -> A::Expr {
    a.parser().expect(Kind::OpenParen);
    let selector = expression(a);
    a.parser().expect(Kind::CloseParen);
    a.parser().check_arms();
    selector
}

/// case-value = constant
pub fn case_value<'s, A: Actions<'s>>(a: &mut A) -> A::Expr {
    let first = a.parser().token;
    let value = constant(a);
    let parser = a.parser();
    if !matches!(first.kind, Kind::IntLiteral | Kind::CharLiteral) || parser.previous != first.span
    {
        parser.require(Feature::LabelExpression, parser.since(first.span));
    }
    value
}

/// block-items = (declaration | statement)* "}"
///
/// The `{` was just read.
pub fn block_items<'s, A: Actions<'s>>(a: &mut A) {
    let open = a.parser().previous;
    a.parser().clause = open.end;
    let is_arms = a.parser().course.arms == open.start;
    let mut last = Kind::OpenBrace;
    loop {
        let parser = a.parser();
        parser.edge(Resume::NextStatement);
        let first = parser.token;
        match first.kind {
            Kind::CloseBrace => {
                parser.course.ends_in_return = last == Kind::Return;
                return parser.expect(Kind::CloseBrace);
            }
            Kind::End => return parser.unclosed(open),
            Kind::Stuck => return,
            _ if parser.at_declaration() => {
                if is_arms {
                    parser.require(Feature::LooseSwitch, first.span);
                }
                declaration(a);
            }
            _ => {
                nested(a, unnested);
                a.parser().edge(Resume::NextStatement);
            }
        }
        last = first.kind;
    }
}

impl Parser<'_> {
    /// Reads the word that starts a statement.
    pub fn statement_word(&mut self) -> Name {
        self.word = self.token.name();
        if self.dialect != Dialect::Full {
            self.require_statement();
        }
        self.advance();
        self.word
    }

    /// Refuses the statement that comes next, if the dialect lacks it.
    fn require_statement(&mut self) {
        let Name { symbol, span } = self.word;
        let feature = match self.token.kind {
            Kind::While => Feature::While,
            _ if symbol == known::for_() => Feature::For,
            _ if symbol == known::do_() => Feature::Do,
            _ if symbol == known::switch() => Feature::Switch,
            // A label is refused with its `switch`.
            Kind::Name if symbol != known::case() && symbol != known::default() => {
                let what = format!("`{}`", self.text(span));
                let instead = "write it with `if` and a loop";
                return self.remark(self.dialect.lacks(span, &what, instead));
            }
            _ => return,
        };
        self.require(feature, span);
    }

    /// Whether a statement comes next, and not a declaration or the end of a block.
    pub fn at_statement(&mut self) -> bool {
        !matches!(self.token.kind, Kind::CloseBrace | Kind::End | Kind::Stuck)
            && !self.at_declaration()
    }

    #[cold]
    fn no_statement(&mut self) {
        if self.at(Kind::Else) {
            let error = Code::StrayElse.error(self.token.span, "this `else` has no `if`");
            let help = "an `if` takes one statement: look for a stray `;`, or add braces";
            if !self.just_recovered() {
                self.remark(error.help(help));
            }
            self.advance();
        } else {
            self.unexpected("a statement");
        }
    }

    /// The file ends inside the block that starts at `open`.
    #[cold]
    fn unclosed(&mut self, open: Span) {
        if self.just_recovered() {
            return self.give_up();
        }
        let end = self.previous.after();
        let error = Code::MissingBrace.error(end, "expected `}`, found the end of the file");
        let mut error = self.with_open_brace(error.label("expected `}`"), self.token.span.start);
        if error.related.is_empty() {
            error = error.related(open, "this `{` is never closed");
        }
        self.halt(error);
    }
}
