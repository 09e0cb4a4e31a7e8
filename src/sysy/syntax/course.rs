//! What Beihang's courses ask of the text, beyond the features that they have or lack.
//!
//! Their error task wants every error of a file in one run. So under these dialects the
//! parser supplies a missing `;`, `)` or `]` and goes on, where it would else skip the statement.

use super::parser::Parser;
use super::token::{Kind, Name, known};
use crate::diagnostic::Code;
use crate::source::Span;
use crate::sysy::dialect::{Dialect, Feature};
use crate::sysy::library::Library;
use crate::sysy::scalar::Scalar;

impl Parser<'_> {
    /// Looks at a token that the lexer's quick path has left, as it leaves all of these.
    pub(super) fn check_token(&mut self) {
        let span = self.token.span;
        match (self.token.kind, self.text(span).as_bytes()) {
            (Kind::FloatLiteral, _) => self.require(Feature::Float, span),
            (Kind::IntLiteral, [b'0', _, ..]) => self.require(Feature::OctalOrHex, span),
            (Kind::Mark, b"&") => self.single_logic_operator(Kind::And),
            (Kind::Mark, b"|") => self.single_logic_operator(Kind::Or),
            _ => {}
        }
    }

    fn single_logic_operator(&mut self, meant: Kind) {
        let (span, spelling) = (self.token.span, meant.spelling());
        let message = format!("a single `{}` is no operator", self.text(span));
        let error = Code::SingleLogicOperator.error(span, message);
        self.remark(error.help(format!("write `{spelling}`")));
        (self.token.kind, self.token.symbol) = (meant, meant.symbol());
    }

    /// Up to 2023, a format has only some characters. `inner` is the text between its quotes.
    pub(super) fn check_format_characters(&mut self, inner: Span) {
        let text = self.text(inner);
        let is_wrong = |&(at, character): &(usize, char)| match character {
            '\\' => !text[at..].starts_with("\\n"),
            '%' => !text[at..].starts_with("%d"),
            ' ' | '!' | '('..='~' => false,
            _ => true,
        };
        if let Some((at, character)) = text.char_indices().find(is_wrong) {
            let start = inner.start + at as u32;
            let span = Span { start, end: start + character.len_utf8() as u32 };
            let message = "a format of `beihang2023` cannot hold this character";
            let help = "it may hold `%d`, `\\n`, spaces, `!`, and ASCII from `(` to `~` but `\\`";
            self.remark(Code::FormatCharacter.error(span, message).help(help));
        }
    }

    /// Whether to go on as if the missing token that has this code were there.
    pub(super) fn supplies(&self, missing: Code) -> bool {
        let may_follow = match missing {
            Code::MissingBracket => true,
            // `if (x = 1)` and `a = b = 0` are other mistakes.
            Code::MissingSemicolon | Code::MissingParenthesis => !self.at(Kind::Assign),
            _ => false,
        };
        // A mark such as `?` belongs to a construct of C, which is better named as that.
        let is_foreign = self.at(Kind::Mark) && self.token.symbol != known::colon()
            || self.starts_with_foreign_word();
        self.dialect.is_beihang() && !self.is_stuck() && may_follow && !is_foreign
    }

    /// A list may be cut off at once, as in `f(;`.
    pub(super) fn at_end_of_arguments(&self) -> bool {
        self.at(Kind::CloseParen)
            || self.dialect.is_beihang() && !self.token.kind.starts_expression()
    }

    /// Likewise `void f({`.
    pub(super) fn at_end_of_parameters(&self) -> bool {
        self.at(Kind::CloseParen) || self.dialect.is_beihang() && self.at(Kind::OpenBrace)
    }

    /// Whether a header is followed by no statement. Its body is then a `;` that is missing.
    pub(super) fn lacks_empty_body(&mut self) -> bool {
        self.dialect.is_beihang()
            && (matches!(self.token.kind, Kind::Else | Kind::CloseBrace) || self.at_declaration())
            && matches!(self.text(self.previous), ")" | "else")
    }

    /// Whether the `return` just read has lost its `;`, and what follows is the next statement.
    pub(super) fn return_is_bare(&self) -> bool {
        if !self.dialect.is_beihang() {
            return false;
        }
        let starts_line = || self.file.line(self.token.span) > self.file.line(self.previous);
        !self.token.kind.starts_expression()
            || self.course.is_void && self.at(Kind::Name) && starts_line()
    }

    /// The body of this function comes next.
    pub(super) fn enter_function(&mut self, name: Name, result: Option<Scalar>) {
        if self.course.has_main {
            self.require(Feature::AfterMain, name.span);
        }
        self.course.has_function = true;
        self.course.has_main |= name.symbol == known::main();
        self.course.is_void = result.is_none();
    }

    /// The course follows no paths: a function with a result must end in `return` itself.
    pub(super) fn check_last_item(&mut self, function: Name) {
        if self.dialect.is_beihang()
            && !self.is_stuck()
            && !self.course.is_void
            && !self.course.ends_in_return
        {
            let message = format!("`{}` does not end with a `return`", self.text(function.span));
            let help = "the course wants `return` as the last item, even if no path gets there";
            let error = Code::LastItemNotReturn.error(self.previous, message);
            self.remark(error.related(function.span, "this has a result").help(help));
        }
    }

    /// Up to 2024, input is a statement: `x = getint();`. `call` was just read.
    pub(super) fn check_input(&mut self, callee: Name, call: Span) {
        let is_input = known::builtin(callee.symbol).is_some_and(|builtin| {
            matches!(builtin.function, Library::GetInt | Library::GetCh)
                && builtin.is_in(self.dialect)
        });
        let goes_on = (Kind::Plus..=Kind::Or).contains(&self.token.kind);
        if is_input && (self.course.assigned != call.start || goes_on) {
            self.require(Feature::InputInExpression, call);
        }
    }

    /// In 2026, the body of a `switch`, which comes next, is a block that starts with a label.
    pub(super) fn check_arms(&mut self) {
        if self.dialect != Dialect::Beihang2026 || self.is_stuck() {
            return;
        }
        self.course.arms = self.token.span.start;
        let [first] = self.lexer.peek();
        // A declaration is refused when it is reached.
        let starts = [known::case(), known::default(), Kind::CloseBrace.symbol()];
        let is_declaration = first.kind.starts_declaration() || first.symbol == known::char();
        if !self.at(Kind::OpenBrace) || !starts.contains(&first.symbol) && !is_declaration {
            self.require(Feature::LooseSwitch, self.token.span);
        }
    }
}
