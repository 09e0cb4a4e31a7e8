//! The parser's state: one token of lookahead, and the mistakes found so far.

use super::lexer::Lexer;
use super::token::{self, Kind, Name, Token};
use crate::diagnostic::Diagnostic;
use crate::source::{Interner, SourceFile, Span, Symbol};
use crate::sysy::dialect::{Dialect, Feature};
use crate::sysy::limits;
use crate::sysy::options::Options;

/// After a syntax error the parser is *stuck*: the next token matches nothing, so every
/// production returns at once with what it has, until a statement's edge recovers.
/// That spares the grammar, and the Forth words that drive it, from handling errors.
pub struct Parser<'s> {
    pub(super) file: &'s SourceFile,
    pub(super) lexer: Lexer<'s>,
    /// The next token.
    pub(super) token: Token,
    /// The last token read.
    pub(super) previous: Span,
    pub(super) dialect: Dialect,
    pub(super) course: Course,
    /// Whether to warn of beginners' mistakes.
    pub(super) lints: bool,
    /// Whether SysY 2022 allows comparisons and logic here.
    pub(super) in_condition: bool,
    /// The start of the statement being read, or of its part after an inner statement.
    pub(super) clause: u32,
    /// The undeclared name that a statement last started with.
    pub(super) opener: Option<Span>,
    /// The word that a statement last started with.
    pub(super) word: Name,
    /// Where the body of the function being read starts.
    pub(super) body: u32,
    pub(super) stuck: Option<Stuck>,
    pub(super) mistakes: Vec<Mistake>,
    /// Diagnostics after which the text's meaning is still clear.
    pub(super) remarks: Vec<Diagnostic>,
    /// How many of them are warnings.
    pub(super) warnings: usize,
    /// The limit on the errors, and on the warnings.
    pub most_diagnostics: usize,
    /// How many productions are open inside one another.
    pub(super) nesting: u32,
}

/// What the parser has seen that only the rules in `course` depend on.
#[derive(Debug, Default)]
pub struct Course {
    pub has_function: bool,
    pub has_main: bool,
    /// Whether the function being read is `void`.
    pub is_void: bool,
    /// Whether the block that ended last has a `return` as its last item.
    pub ends_in_return: bool,
    /// Whether this is inside a condition, at any depth.
    pub under_condition: bool,
    /// Where the value of the last assignment starts.
    pub assigned: u32,
    /// Where the body of the last `switch` starts.
    pub arms: u32,
}

/// A syntax error, and the text around it about which nothing more is reported.
#[derive(Debug)]
pub struct Mistake {
    pub diagnostic: Diagnostic,
    pub extent: Span,
    /// The names in that text, any of which it may have meant to declare.
    pub names: Vec<Symbol>,
}

/// How far the productions must return.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stuck {
    Statement,
    /// To the top level, to read the function that starts at this position.
    Function(u32),
    File,
}

impl<'s> Parser<'s> {
    /// A parser that has read nothing yet: [`advance`](Self::advance) gets the first token.
    pub fn new(file: &'s SourceFile, options: &Options) -> Self {
        let span = file.span_of(0..0);
        let mut lexer = Lexer::new(file, token::predefined());
        lexer.plain_strings = options.dialect == Dialect::Beihang2023;
        Parser {
            file,
            lexer,
            token: Token::new(Kind::End, span),
            previous: span,
            dialect: options.dialect,
            course: Course::default(),
            lints: options.lints,
            in_condition: false,
            clause: span.start,
            opener: None,
            word: Name { symbol: Kind::End.symbol(), span },
            body: span.start,
            stuck: None,
            mistakes: Vec::new(),
            remarks: Vec::new(),
            warnings: 0,
            most_diagnostics: limits::most_diagnostics(options),
            nesting: 0,
        }
    }

    /// The names read, the syntax errors, and the other diagnostics.
    pub fn finish(self) -> (Interner, Vec<Mistake>, Vec<Diagnostic>) {
        (self.lexer.names, self.mistakes, self.remarks)
    }

    pub fn names(&mut self) -> &mut Interner {
        &mut self.lexer.names
    }

    pub fn text(&self, span: Span) -> &'s str {
        self.file.slice(span)
    }

    /// Whether a line ends between two positions.
    pub(super) fn line_ends_between(&self, start: u32, end: u32) -> bool {
        self.text(Span { start, end }).contains(['\n', '\r'])
    }

    /// The next token.
    pub fn peek(&self) -> Token {
        self.token
    }

    /// The span of the last token read.
    pub fn previous(&self) -> Span {
        self.previous
    }

    /// From `first` to the last token read.
    pub fn since(&self, first: Span) -> Span {
        first.to(self.previous)
    }

    pub fn has_mistakes(&self) -> bool {
        !self.mistakes.is_empty()
    }

    pub fn is_stuck(&self) -> bool {
        self.stuck.is_some()
    }

    /// Reads the next token, which the caller has matched, and returns its span.
    #[inline(never)]
    pub fn advance(&mut self) -> Span {
        self.previous = self.token.span;
        match self.lexer.next_if_simple() {
            Some(token) => self.token = token,
            None => return self.advance_slowly(),
        }
        self.previous
    }

    #[inline(never)]
    fn advance_slowly(&mut self) -> Span {
        self.token = self.lexer.next();
        if self.token.kind >= Kind::Directive {
            self.repair_token();
        }
        if self.dialect.is_beihang() {
            self.check_token();
        }
        self.previous
    }

    pub fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    /// Reads the next token if it is of this kind, and says whether it was.
    pub fn accept(&mut self, kind: Kind) -> bool {
        self.accept_symbol(kind.symbol())
    }

    pub fn accept_symbol(&mut self, spelling: Symbol) -> bool {
        let found = self.token.symbol == spelling;
        if found {
            self.advance();
        }
        found
    }

    /// Reads a token that must come next.
    pub fn expect(&mut self, kind: Kind) {
        self.expect_symbol(kind.symbol());
    }

    pub fn expect_symbol(&mut self, spelling: Symbol) {
        if !self.accept_symbol(spelling) {
            self.missing_token(spelling);
        }
    }

    /// Reads the bracket that closes a list with commas in it.
    pub(super) fn end_list(&mut self, close: Kind) {
        if !self.accept(close) {
            self.unclosed_list(close);
        }
    }

    pub(super) fn accept_name(&mut self) -> Option<Name> {
        if !self.at(Kind::Name) {
            return None;
        }
        Some(Name { symbol: self.token.symbol, span: self.advance() })
    }

    /// Reports something that does not stop the parser.
    #[cold]
    pub fn remark(&mut self, diagnostic: Diagnostic) {
        let is_warning = !diagnostic.is_error();
        let alike = if is_warning { self.warnings } else { self.remarks.len() - self.warnings };
        // One more is kept than is shown, so that the report can say that it was cut.
        if alike <= self.most_diagnostics {
            self.warnings += usize::from(is_warning);
            self.remarks.push(diagnostic);
        }
    }

    /// Refuses a use of a feature, if the dialect lacks it.
    pub(super) fn require(&mut self, feature: Feature, span: Span) {
        if let Some(refusal) = self.dialect.refusal(feature, span) {
            self.remark(refusal);
        }
    }
}
