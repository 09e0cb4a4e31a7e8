//! Reports a syntax error, and finds the place to go on from.

use super::parser::{Mistake, Parser, Stuck};
use super::token::{Kind, Token};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Span, Symbol};
use crate::sysy::limits::{self, MAX_DIAGNOSTICS, MAX_NESTING};

fn code_for_missing(token: Symbol) -> Code {
    match token {
        _ if token == Kind::Semicolon.symbol() => Code::MissingSemicolon,
        _ if token == Kind::CloseParen.symbol() => Code::MissingParenthesis,
        _ if token == Kind::CloseBracket.symbol() => Code::MissingBracket,
        _ => Code::UnexpectedToken,
    }
}

/// What the parser wants next when it recovers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Resume {
    /// The body of the statement or function whose header is broken.
    Body,
    NextStatement,
    TopLevel,
}

impl Parser<'_> {
    /// Reports a syntax error and gets stuck, unless the parser already is.
    #[cold]
    pub fn fail(&mut self, diagnostic: Diagnostic) {
        if !self.is_stuck() {
            let extent = Span { start: self.clause, end: self.token.span.end };
            self.mistakes.push(Mistake { diagnostic, extent, names: Vec::new() });
            self.stick(Stuck::Statement);
            if self.mistakes.len() > MAX_DIAGNOSTICS {
                self.give_up();
            }
        }
    }

    /// Reports a mistake that needs no recovery.
    pub(super) fn note_mistake(&mut self, mistake: Mistake) {
        if self.mistakes.len() <= MAX_DIAGNOSTICS {
            self.mistakes.push(mistake);
        }
    }

    /// Reports an error after which nothing more is read.
    #[cold]
    pub fn halt(&mut self, diagnostic: Diagnostic) {
        self.fail(diagnostic);
        self.give_up();
    }

    /// Whether the parser stopped before the end of the file.
    pub fn has_halted(&self) -> bool {
        self.stuck == Some(Stuck::File)
    }

    /// Whether the text before the next token was skipped, with whatever it should have held.
    pub(super) fn just_recovered(&self) -> bool {
        self.mistakes.last().is_some_and(|last| last.extent.end >= self.previous.end)
    }

    /// Reads no more.
    pub fn give_up(&mut self) {
        self.stick(Stuck::File);
        if let Some(last) = self.mistakes.last_mut() {
            last.extent.end = u32::MAX;
        }
    }

    pub(super) fn stick(&mut self, how_far: Stuck) {
        if !self.has_halted() {
            self.stuck = Some(how_far);
        }
        (self.token.kind, self.token.symbol) = (Kind::Stuck, Kind::Stuck.symbol());
    }

    #[cold]
    pub(super) fn too_deep(&mut self) {
        let message = format!("this is nested too deeply: the limit is {MAX_NESTING} levels");
        let help = "move the inner parts into variables or functions";
        self.halt(Code::Limit.error(self.token.span, message).help(help));
    }

    #[cold]
    pub(super) fn out_of_stack(&mut self) {
        self.halt(limits::out_of_memory(self.token.span));
    }

    /// Fails because the next token is not `wanted`, such as "an expression".
    #[cold]
    pub(super) fn unexpected(&mut self, wanted: &str) {
        if !self.is_stuck() {
            let diagnostic = self.known_cause().unwrap_or_else(|| self.found_instead(wanted));
            self.fail(diagnostic);
        }
    }

    #[cold]
    pub(super) fn missing_token(&mut self, spelling: Symbol) {
        if self.is_stuck() {
            return;
        }
        let wanted = format!("`{}`", &self.lexer.names[spelling]);
        let code = code_for_missing(spelling);
        let line_ended = self.line_ends_between(self.previous.end, self.token.span.start);
        let statement_follows = self.token.kind.is_keyword()
            || matches!(self.token.kind, Kind::Name | Kind::CloseBrace | Kind::End);
        // A `;` that is missing at the end of a line is no reason to skip what follows.
        let only_forgotten = spelling == Kind::Semicolon.symbol()
            && (line_ended && statement_follows || self.at(Kind::CloseBrace));
        if self.supplies(code) || only_forgotten && self.unknown_statement().is_none() {
            self.supply(code, &wanted);
        } else {
            let diagnostic =
                self.known_cause().unwrap_or_else(|| self.found_instead(&wanted).code(code));
            self.fail(diagnostic);
        }
    }

    /// A list with commas in it goes on with neither a comma nor its closing bracket.
    #[cold]
    pub(super) fn unclosed_list(&mut self, close: Kind) {
        let code = code_for_missing(close.symbol());
        if self.supplies(code) {
            self.supply(code, &format!("`{}`", close.spelling()));
        } else {
            self.unexpected(&format!("`,` or `{}`", close.spelling()));
        }
    }

    /// Reports a missing token, and goes on as if it were there.
    fn supply(&mut self, code: Code, wanted: &str) {
        let error = code.error(self.previous.after(), format!("expected {wanted}"));
        self.remark(error.label(format!("add {wanted} here")));
    }

    pub(super) fn found_instead(&self, wanted: &str) -> Diagnostic {
        let Token { kind, span, .. } = self.token;
        let found = match kind {
            Kind::String | Kind::End => kind.spelling().to_owned(),
            _ => format!("`{}`", self.text(span)),
        };
        let span = if kind == Kind::End { self.previous.after() } else { span };
        Code::UnexpectedToken
            .error(span, format!("expected {wanted}, found {found}"))
            .label(format!("expected {wanted}"))
    }

    /// Marks the edge of a statement. If the parser is stuck, it first skips the rest of the
    /// broken clause, and returns true if that was more than a header.
    pub(super) fn edge(&mut self, resume: Resume) -> bool {
        let skipped_all = self.is_stuck() && self.recover(resume);
        self.clause = self.token.span.start;
        skipped_all
    }

    #[cold]
    fn recover(&mut self, resume: Resume) -> bool {
        let (restart, skipped_all) = match self.stuck {
            Some(Stuck::Statement) => self.skip_clause(resume),
            Some(Stuck::Function(start)) if resume == Resume::TopLevel => (start, true),
            _ => return true,
        };
        if let Some(mistake) = self.mistakes.last_mut() {
            mistake.extent.end = restart;
        }
        self.stuck = None;
        self.lexer.seek(restart);
        self.token.span = Span { start: self.previous.start, end: restart };
        self.advance();
        skipped_all
    }

    /// Finds where the broken clause ends. It is scanned from its start, to count its brackets.
    /// Returns that position, and whether more than a header is skipped.
    fn skip_clause(&mut self, resume: Resume) -> (u32, bool) {
        let error = self.token.span.start;
        let (mut parens, mut braces) = (0u32, 0u32);
        // An initialiser's braces end at a `;`, and a block's do not.
        let mut in_list = false;
        let mut last = Token { kind: Kind::Semicolon, ..self.token };
        let mut names = Vec::new();
        self.lexer.seek(self.clause);
        let end = loop {
            let token = self.lexer.next();
            let Span { start, end } = token.span;
            let past = start >= error;
            let outside = past && braces == 0;
            let starts_line = || self.line_ends_between(last.span.end, start);
            if last.kind == Kind::Semicolon && start > error && braces == 0 && starts_line() {
                break (last.span.end, true);
            }
            match token.kind {
                Kind::End | Kind::OpenComment => break (start, true),
                Kind::Name => names.push(token.symbol),
                Kind::OpenParen => parens += 1,
                Kind::CloseParen => parens = parens.saturating_sub(1),
                Kind::Semicolon if past && (in_list || braces + parens == 0) => break (end, true),
                Kind::OpenBrace if braces == 0 && last.kind == Kind::Assign => {
                    (in_list, braces) = (true, 1);
                }
                Kind::OpenBrace if outside && resume == Resume::Body => break (start, false),
                Kind::OpenBrace => braces += 1,
                Kind::CloseBrace if outside && resume != Resume::TopLevel => break (start, true),
                Kind::CloseBrace if past && braces <= 1 && !in_list => break (end, true),
                Kind::CloseBrace => braces = braces.saturating_sub(1),
                kind if kind.is_keyword() && outside && start > self.clause => {
                    let starts_clause = match resume {
                        _ if kind.starts_declaration() => parens == 0 && starts_line(),
                        Resume::Body => true,
                        Resume::NextStatement => starts_line(),
                        Resume::TopLevel => false,
                    };
                    if starts_clause {
                        break (start, kind == Kind::Else || kind.starts_declaration());
                    }
                }
                _ => {}
            }
            last = token;
        };
        if let Some(mistake) = self.mistakes.last_mut() {
            mistake.names = names;
        }
        end
    }
}
