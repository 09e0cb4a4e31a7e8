//! The grammar of statements, but for those that start with a word of their own.

use super::parser::{Parser, nested};
use super::recovery::Resume;
use super::token::Kind;
use super::{Actions, Name, declaration, expression};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// statement = word … | simple? ";"
pub fn statement<'s, A: Actions<'s>>(a: &mut A) {
    if !a.parser().edge(Resume::Body) {
        nested(a, unnested);
        a.parser().edge(Resume::NextStatement);
    }
}

#[inline]
fn unnested<'s, A: Actions<'s>>(a: &mut A) {
    let first = a.parser().token;
    let is_name = first.kind == Kind::Name;
    if !(is_name && a.is_declared(first.symbol)) {
        if a.word_statement() {
            return;
        }
        a.parser().opener = is_name.then_some(Name { symbol: first.symbol, span: first.span });
    }
    match first.kind {
        Kind::Semicolon => {
            a.parser().advance();
            a.empty(first.span);
        }
        Kind::Else | Kind::CloseBrace => a.parser().no_statement(),
        kind if kind.starts_declaration() => {
            let error = Diagnostic::error(first.span, "a declaration cannot stand here");
            a.parser().remark(error.help("put it in a block, between `{` and `}`"));
            declaration(a);
        }
        _ => {
            simple(a);
            a.parser().expect(Kind::Semicolon);
        }
    }
}

/// simple = variable "=" expression | expression
///
/// A target is read as an expression, so the two need no telling apart in advance.
#[inline]
fn simple<'s, A: Actions<'s>>(a: &mut A) {
    let first = a.parser().token.span;
    let left = expression(a);
    if a.parser().accept(Kind::Assign) {
        let value = expression(a);
        let span = a.parser().since(first);
        a.assign(left, value, span);
    } else {
        let span = a.parser().since(first);
        a.discard(left, span);
    }
}

/// clauses = (simple ("," simple)*)?
pub fn clauses<'s, A: Actions<'s>>(a: &mut A) {
    let mut more = !matches!(a.parser().token.kind, Kind::Semicolon | Kind::CloseParen);
    while more {
        a.parser().refuse_increment();
        simple(a);
        more = a.parser().accept(Kind::Comma);
    }
}

/// loop-setup = declaration | clauses ";"
pub fn loop_setup<'s, A: Actions<'s>>(a: &mut A) {
    if a.parser().token.kind.starts_declaration() {
        declaration(a);
    } else {
        clauses(a);
        a.parser().expect(Kind::Semicolon);
    }
}

/// result = expression?
pub fn result<'s, A: Actions<'s>>(a: &mut A) -> Option<A::Expr> {
    (!matches!(a.parser().token.kind, Kind::Semicolon | Kind::CloseBrace)).then(|| expression(a))
}

/// block-items = (declaration | statement)* "}"
///
/// The `{` was just read.
pub fn block_items<'s, A: Actions<'s>>(a: &mut A) {
    let open = a.parser().previous;
    a.parser().clause = open.end;
    loop {
        a.parser().edge(Resume::NextStatement);
        match a.parser().token.kind {
            Kind::CloseBrace => return a.parser().expect(Kind::CloseBrace),
            Kind::End => return a.parser().unclosed(open),
            Kind::Stuck => return,
            kind if kind.starts_declaration() => declaration(a),
            _ => statement(a),
        }
    }
}

impl Parser<'_> {
    /// Reads the word that starts a statement.
    #[inline]
    pub fn statement_word(&mut self) -> Name {
        let first = self.token;
        if self.strict && first.kind == Kind::Name {
            let what = format!("`{}`", self.file.slice(first.span));
            self.extension(first.span, &what, "write it with `while` and `if`");
        }
        Name { symbol: first.symbol, span: self.advance() }
    }

    /// A step of `++i` would be two signs, and its loop would never end.
    fn refuse_increment(&mut self) {
        let first = self.token.span;
        if matches!(self.token.kind, Kind::Plus | Kind::Minus)
            && matches!(self.file.slice(Span { end: first.start + 2, ..first }), "++" | "--")
        {
            self.unexpected("an assignment");
        }
    }

    #[cold]
    fn no_statement(&mut self) {
        if self.at(Kind::Else) {
            let error = Diagnostic::error(self.token.span, "this `else` has no `if`");
            let help = "an `if` takes one statement: look for a stray `;`, or add braces";
            if !self.just_recovered() {
                self.remark(error.help(help));
            }
            self.advance();
        } else {
            self.unexpected("a statement");
        }
    }

    #[cold]
    fn unclosed(&mut self, open: Span) {
        if self.just_recovered() {
            return self.give_up();
        }
        let end = Span { start: self.previous.end, end: self.previous.end };
        let error = Diagnostic::error(end, "expected `}`, found the end of the file");
        self.halt(error.label("expected `}`").related(open, "this `{` is never closed"));
    }
}
