//! The grammar of the top level, of declarations and of function headers.

use super::parser::{Parser, Stuck, nested};
use super::recovery::Resume;
use super::token::{Kind, known};
use super::{Actions, Declarator, Name, Parameter, block_items, constant, expression};
use crate::diagnostic::Code;
use crate::source::Span;
use crate::sysy::dialect::Feature;
use crate::sysy::scalar::Scalar;

/// program = (declaration | function)*
pub fn program<'s, A: Actions<'s>>(a: &mut A) {
    if !a.parser().is_stuck() {
        a.parser().advance();
    }
    loop {
        a.parser().edge(Resume::TopLevel);
        let first = a.parser().token;
        match first.kind {
            Kind::End | Kind::Stuck => return,
            kind if kind.starts_declaration() => definition(a, true),
            _ if [known::char(), known::static_()].contains(&first.symbol) => definition(a, true),
            _ => a.parser().no_definition(),
        }
    }
}

/// declaration = "static"? "const"? type variable ("," variable)* ";"
pub fn declaration<'s, A: Actions<'s>>(a: &mut A) {
    definition(a, false);
}

/// A declaration or a function, which start alike.
fn definition<'s, A: Actions<'s>>(a: &mut A, top_level: bool) {
    let parser = a.parser();
    let mut first = parser.token.span;
    let mut is_static = parser.accept_static();
    let constant = parser.accept(Kind::Const);
    if constant && (is_static || parser.accept_static()) {
        is_static = true;
        parser.require(Feature::StaticConstant, parser.since(first));
    }
    let keyword = parser.token.span;
    let result = if parser.accept(Kind::Void) { None } else { Some(parser.element_type()) };
    let Some(mut name) = parser.name() else { return };
    if parser.at(Kind::OpenParen) {
        if !top_level {
            return parser.inner_function(first, name);
        }
        if constant {
            let error = Code::BadDeclaration.error(first, "a function cannot be `const`");
            parser.remark(error.help("delete `const`"));
        }
        if is_static {
            parser.require(Feature::StaticFunction, first);
        }
        return function(a, first, name, result);
    }
    if top_level && parser.course.has_function {
        parser.require(Feature::LateGlobal, name.span);
    }
    let element = result.unwrap_or_else(|| {
        let error = Code::BadDeclaration.error(keyword, "a variable cannot be `void`");
        parser.remark(error.help("use `int` or `float`"));
        Scalar::Int
    });
    loop {
        let head = Declarator { name, element, constant, is_static };
        variable(a, first, head, top_level || constant || is_static);
        if !a.parser().accept(Kind::Comma) {
            return a.parser().expect(Kind::Semicolon);
        }
        let Some(next) = a.parser().name() else { return };
        (first, name) = (next.span, next);
    }
}

/// variable = name dimensions ("=" initialiser)?
fn variable<'s, A: Actions<'s>>(a: &mut A, first: Span, head: Declarator, is_constant: bool) {
    dimensions(a, 0);
    let initialised = a.parser().accept(Kind::Assign);
    a.begin_variable(head, initialised);
    if initialised {
        a.require_constant(is_constant);
        initialiser(a);
        a.require_constant(false);
    }
    let span = a.parser().since(first);
    a.end_variable(span);
}

/// dimensions = ("[" constant "]")*
#[inline]
fn dimensions<'s, A: Actions<'s>>(a: &mut A, mut rank: usize) -> usize {
    while a.parser().accept_bracket(&mut rank) {
        let bracket = a.parser().previous;
        match rank {
            2 => a.parser().require(Feature::SecondDimension, bracket),
            3 => a.parser().require(Feature::ThirdDimension, bracket),
            _ => {}
        }
        if a.parser().at(Kind::CloseBracket) {
            let brackets = a.parser().previous.to(a.parser().token.span);
            let error = Code::BadDimension.error(brackets, "this dimension needs a length");
            a.parser().fail(error.help("only a parameter's first dimension is left empty"));
        }
        let length = constant(a);
        a.dimension(length);
        a.parser().expect(Kind::CloseBracket);
    }
    rank
}

/// initialiser = expression | "{" (initialiser ("," initialiser)*)? "}"
fn initialiser<'s, A: Actions<'s>>(a: &mut A) {
    if !a.parser().at(Kind::OpenBrace) {
        let item = expression(a);
        return a.item(item);
    }
    let open = a.parser().advance();
    a.begin_list(open);
    let mut more = !a.parser().at(Kind::CloseBrace);
    while more {
        nested(a, initialiser);
        more = a.parser().accept(Kind::Comma);
        if more && a.parser().at(Kind::CloseBrace) {
            let error = Code::UnexpectedToken
                .error(a.parser().previous, "SysY has no comma after the last item");
            a.parser().remark(error.help("delete it"));
            break;
        }
    }
    a.parser().end_list(Kind::CloseBrace);
    let list = a.parser().since(open);
    a.end_list(list);
}

/// function = type name parameters (";" | "{" block-items)
fn function<'s, A: Actions<'s>>(a: &mut A, first: Span, name: Name, result: Option<Scalar>) {
    a.begin_function(name, result);
    parameters(a);
    let parser = a.parser();
    let header = parser.since(first);
    if parser.accept(Kind::Semicolon) {
        parser.require(Feature::Prototype, header);
        return a.prototype(header, true);
    }
    if !parser.at(Kind::OpenBrace) {
        parser.unexpected("`{`");
    }
    let intact = !parser.is_stuck();
    parser.edge(Resume::Body);
    if !parser.at(Kind::OpenBrace) {
        return a.prototype(header, false);
    }
    let open = parser.advance();
    parser.body = open.start;
    parser.enter_function(name, result);
    a.begin_body(intact);
    block_items(a);
    a.parser().check_last_item(name);
    let (definition, body) = (a.parser().since(first), a.parser().since(open));
    a.end_body(definition, body);
}

/// Reads for the second time a function that had no error.
pub fn function_again<'s, A: Actions<'s>>(a: &mut A, name: Name, result: Option<Scalar>) {
    let parser = a.parser();
    let remarks = (parser.remarks.len(), parser.warnings);
    parser.course = Default::default();
    if !parser.is_stuck() {
        parser.lexer.seek(name.span.end);
        parser.advance();
        function(a, name.span, name, result);
        a.parser().remarks.truncate(remarks.0);
        a.parser().warnings = remarks.1;
    }
}

/// parameters = "(" (parameter ("," parameter)* | "void")? ")"
/// parameter = type name? ("[" "]" dimensions)?
fn parameters<'s, A: Actions<'s>>(a: &mut A) {
    let parser = a.parser();
    parser.advance();
    let mut more = !parser.at_end_of_parameters();
    if parser.accept(Kind::Void) {
        parser.require(Feature::VoidParameters, parser.previous);
        more = false;
    }
    while more {
        let parser = a.parser();
        let first = parser.token.span;
        if parser.accept(Kind::Const) {
            let error = Code::BadDeclaration.error(first, "a parameter cannot be `const`");
            parser
                .remark(error.help("delete `const`; a constant array can be passed all the same"));
        }
        parser.refuse_untyped_parameter();
        let element = parser.element_type();
        let name = parser.accept_name();
        let mut rank = 0;
        if parser.accept(Kind::OpenBracket) {
            if matches!(parser.token.kind, Kind::IntLiteral | Kind::Name) {
                let error = Code::BadDimension
                    .error(parser.token.span, "a parameter's first dimension has no length");
                parser.fail(error.help("leave it empty, as in `int a[]` or `int a[][3]`"));
            }
            parser.expect(Kind::CloseBracket);
            rank = dimensions(a, 1);
        }
        let span = a.parser().since(first);
        a.parameter(Parameter { name, element, rank, span });
        more = a.parser().accept(Kind::Comma);
    }
    a.parser().end_list(Kind::CloseParen);
}

impl Parser<'_> {
    /// Whether a declaration comes next. `char` and `static` may be names too, but a name is
    /// never followed by another word.
    #[inline]
    pub fn at_declaration(&mut self) -> bool {
        let symbol = self.token.symbol;
        self.token.kind.starts_declaration()
            || (symbol == known::char() || symbol == known::static_()) && self.word_follows()
    }

    #[cold]
    fn word_follows(&mut self) -> bool {
        let [next] = self.lexer.peek();
        next.kind == Kind::Name || next.kind.starts_declaration()
    }

    #[inline]
    fn accept_static(&mut self) -> bool {
        let found = self.accept_symbol(known::static_());
        if found {
            self.require(Feature::Static, self.previous);
        }
        found
    }

    /// type = "int" | "float" | "char"
    #[inline]
    pub(super) fn element_type(&mut self) -> Scalar {
        if self.accept(Kind::Int) { Scalar::Int } else { self.other_type() }
    }

    fn other_type(&mut self) -> Scalar {
        if self.accept(Kind::Float) {
            self.require(Feature::Float, self.previous);
            return Scalar::Float;
        }
        if self.accept_symbol(known::char()) {
            self.require(Feature::Char, self.previous);
            return Scalar::Char;
        }
        self.unexpected("a type");
        Scalar::Int
    }

    #[inline]
    fn refuse_untyped_parameter(&mut self) {
        if self.at(Kind::Name) && self.token.symbol != known::char() {
            let name = self.file.slice(self.token.span);
            let error = self.known_cause().unwrap_or_else(|| {
                let help = format!("each parameter has a type of its own, as in `int {name}`");
                self.found_instead("a type").help(help)
            });
            self.fail(error);
        }
    }

    #[inline]
    pub fn name(&mut self) -> Option<Name> {
        let name = self.accept_name();
        if name.is_none() {
            self.unexpected("a name");
        }
        name
    }

    #[cold]
    fn no_definition(&mut self) {
        let first = self.token;
        if self.just_recovered() && self.accept(Kind::Semicolon) {
            return;
        }
        self.opener = self.accept_name();
        if let Some(cause) = self.known_cause() {
            return self.fail(cause);
        }
        let help = match first.kind {
            Kind::CloseBrace => "this `}` closes nothing: look above for one too many",
            Kind::Semicolon => "delete this `;`",
            Kind::Name if self.at(Kind::OpenParen) => {
                "a function starts with `int`, `float` or `void`, and a call stands inside one"
            }
            _ => "statements stand inside a function",
        };
        let found = self.file.slice(first.span);
        let message = format!("expected a declaration or a function, found `{found}`");
        self.fail(Code::UnexpectedToken.error(first.span, message).help(help));
    }

    /// At the start of a line, this is surely the next function, after a lost `}`.
    #[cold]
    fn inner_function(&mut self, first: Span, name: Name) {
        let before = self.file.slice(Span { start: first.start - 1, end: first.start });
        let function = self.file.slice(name.span);
        if before == "\n" {
            let error =
                Code::MissingBrace.error(first, format!("expected `}}` before `{function}`"));
            let error = self.with_open_brace(error, first.start);
            self.fail(error.help("the function above lacks a closing brace"));
            self.stick(Stuck::Function(first.start));
        } else {
            let message = format!("`{function}` cannot be declared inside another function");
            self.fail(
                Code::MisplacedDeclaration
                    .error(name.span, message)
                    .help("move it to the top level"),
            );
        }
    }
}
