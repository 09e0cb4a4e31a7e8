//! Beginners' mistakes that show in the text: in its tokens, or in its indentation.

use super::parser::Parser;
use super::token::{Kind, Token, known};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;

impl Parser<'_> {
    /// In `0 < x < 10`, the second operator comes next.
    #[cold]
    pub(super) fn warn_of_chained_comparison(&mut self, first: Span) {
        let second = self.token.span;
        let (first_text, second_text) = (self.text(first), self.text(second));
        // Nobody takes `a < b > c` or `a != b == c` for a chain. And one warning does for a line.
        let is_chain = first_text[..1] == second_text[..1] && first_text != "!=";
        let is_repeated = self.remarks.last().is_some_and(|last| {
            last.code == Code::ChainedComparison
                && self.file.line(last.primary.span) == self.file.line(second)
        });
        if !is_chain || is_repeated {
            return;
        }
        let warning = Code::ChainedComparison
            .warning(second, "comparisons do not chain")
            .label("this compares that 0 or 1")
            .related(first, "this gives 0 or 1")
            .help(format!("write `a {first_text} b && b {second_text} c`"));
        self.remark(warning);
    }

    /// An empty statement was just read, and `before` is the token in front of it.
    #[cold]
    pub(super) fn warn_of_empty_body(&mut self, before: Span) {
        let (word, semicolon, next) = (self.word, self.previous, self.token);
        let is_while = word.symbol == Kind::While.symbol();
        let has_body = is_while || word.symbol == known::for_() || word.symbol == Kind::If.symbol();
        // A `;` on a line of its own, or before `else`, is meant to be empty.
        if !has_body
            || self.text(before) != ")"
            || self.file.line(before) != self.file.line(semicolon)
            || next.kind == Kind::Else
        {
            return;
        }
        let looks_like_body = next.kind == Kind::OpenBrace
            || !matches!(next.kind, Kind::CloseBrace | Kind::End)
                && self.indentation(next.span) > self.indentation(word.span);
        let is_futile = is_while && self.waits_for_variable(word.span.end, before.start);
        if looks_like_body || is_futile {
            let message = format!("this `;` is the whole body of the `{}`", self.text(word.span));
            let mut warning = Code::EmptyBody.warning(semicolon, message);
            if looks_like_body {
                warning = warning.related(next.span, "this is not a part of it");
            }
            self.remark(warning.help("delete the `;`, or write `{}` if the body is to be empty"));
        }
    }

    /// Adds the `{` that has most likely lost its `}`, in the function that runs up to `end`.
    /// That is the first one whose `}` stands further left than its own line does.
    #[cold]
    pub(super) fn with_open_brace(&mut self, error: Diagnostic, end: u32) -> Diagnostic {
        let mut open = Vec::new();
        for token in self.tokens_between(self.body, end) {
            if token.kind == Kind::OpenBrace {
                open.push(token.span);
            } else if token.kind == Kind::CloseBrace
                && let Some(brace) = open.pop()
                && self.indentation(token.span) < self.indentation(brace)
            {
                return error.related(brace, "by the indentation, this `{` is never closed");
            }
        }
        error
    }

    /// Whether a condition tests a variable, and has no call that could change it. With an empty
    /// body, its loop never runs or never ends. `while (1);` is taken to mean that.
    fn waits_for_variable(&mut self, start: u32, end: u32) -> bool {
        let kinds: Vec<_> =
            self.tokens_between(start, end).iter().map(|token| token.kind).collect();
        kinds.contains(&Kind::Name)
            && !kinds.windows(2).any(|pair| pair == [Kind::Name, Kind::OpenParen])
    }

    fn tokens_between(&mut self, start: u32, end: u32) -> Vec<Token> {
        self.lexer.aside(|lexer| {
            lexer.seek(start);
            let tokens = std::iter::repeat_with(|| lexer.next());
            tokens.take_while(|token| token.span.start < end).collect()
        })
    }

    /// The columns of white space that the line of `span` starts with.
    fn indentation(&self, span: Span) -> usize {
        let line = self.file.line_text(self.file.line(span)).bytes();
        let blanks = line.take_while(|byte| matches!(byte, b' ' | b'\t'));
        blanks.map(|byte| if byte == b'\t' { 4 } else { 1 }).sum()
    }
}
