//! The grammar of declarations.

use super::actions::{Actions, nested};
use super::expression::{constant, expression};
use super::parser::{Parser, Stuck};
use super::terms::Declarator;
use super::token::{Kind, Name, known};
use crate::diagnostic::Code;
use crate::source::Span;
use crate::sysy::dialect::Feature;
use crate::sysy::scalar::Scalar;

/// declaration = "static"? "const"? type variable ("," variable)* ";"
///
/// This is one inside a function.
pub(super) fn declaration<'s, A: Actions<'s>>(a: &mut A) {
    let parser = a.parser();
    let Some(opening) = parser.opening() else { return };
    if parser.at(Kind::OpenParen) {
        return parser.inner_function(opening.first, opening.name);
    }
    variables(a, opening);
}

/// A declaration or a function up to its first name. So far the two are alike.
#[derive(Clone, Copy)]
pub(super) struct Opening {
    pub first: Span,
    pub is_static: bool,
    pub constant: bool,
    /// None for `void`.
    pub ty: Option<Scalar>,
    type_word: Span,
    pub name: Name,
}

/// The rest of a declaration.
pub(super) fn variables<'s, A: Actions<'s>>(a: &mut A, opening: Opening) {
    let Opening { mut first, is_static, constant, ty, type_word, mut name } = opening;
    let element = ty.unwrap_or_else(|| {
        let error = Code::BadDeclaration.error(type_word, "a variable cannot be `void`");
        a.parser().remark(error.help("use `int` or `float`"));
        Scalar::Int
    });
    loop {
        variable(a, first, Declarator { name, element, constant, is_static });
        if !a.parser().accept(Kind::Comma) {
            return a.parser().expect(Kind::Semicolon);
        }
        let Some(next) = a.parser().name() else { return };
        (first, name) = (next.span, next);
    }
}

/// variable = name dimensions ("=" initialiser)?
fn variable<'s, A: Actions<'s>>(a: &mut A, first: Span, head: Declarator) {
    dimensions(a, 0);
    let initialised = a.parser().accept(Kind::Assign);
    a.begin_variable(head, initialised);
    if initialised {
        initialiser(a);
    }
    let span = a.parser().since(first);
    a.end_variable(span);
}

/// dimensions = ("[" constant "]")*
///
/// `rank` counts those that were read before. Returns how many there are in all.
pub(super) fn dimensions<'s, A: Actions<'s>>(a: &mut A, mut rank: usize) -> usize {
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

impl Parser<'_> {
    /// Whether a declaration comes next. `char` and `static` may be names too, but a name is
    /// never followed by another word.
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

    /// opening = "static"? "const"? (type | "void") name
    pub(super) fn opening(&mut self) -> Option<Opening> {
        let first = self.token.span;
        let mut is_static = self.accept_static();
        let constant = self.accept(Kind::Const);
        if constant && (is_static || self.accept_static()) {
            is_static = true;
            self.require(Feature::StaticConstant, self.since(first));
        }
        let type_word = self.token.span;
        let ty = if self.accept(Kind::Void) { None } else { Some(self.element_type()) };
        Some(Opening { first, is_static, constant, ty, type_word, name: self.name()? })
    }

    fn accept_static(&mut self) -> bool {
        let found = self.accept_symbol(known::static_());
        if found {
            self.require(Feature::Static, self.previous);
        }
        found
    }

    /// type = "int" | "float" | "char"
    pub(super) fn element_type(&mut self) -> Scalar {
        let Some(scalar) = self.token.scalar() else {
            self.unexpected("a type");
            return Scalar::Int;
        };
        let word = self.advance();
        match scalar {
            Scalar::Int => {}
            Scalar::Float => self.require(Feature::Float, word),
            Scalar::Char => self.require(Feature::Char, word),
        }
        scalar
    }

    /// Reads a name, which must come next.
    pub fn name(&mut self) -> Option<Name> {
        let name = self.accept_name();
        if name.is_none() {
            self.unexpected("a name");
        }
        name
    }

    /// At the start of a line, this is surely the next function, after a lost `}`.
    #[cold]
    fn inner_function(&mut self, first: Span, name: Name) {
        let function = self.text(name.span);
        if self.line_ends_between(first.start - 1, first.start) {
            let error =
                Code::MissingBrace.error(first, format!("expected `}}` before `{function}`"));
            let error = self.with_open_brace(error, first.start);
            self.fail(error.help("the function above lacks a closing brace"));
            self.stick(Stuck::Function(first.start));
        } else {
            let message = format!("`{function}` cannot be declared inside another function");
            let error = Code::MisplacedDeclaration.error(name.span, message);
            self.fail(error.help("move it to the top level"));
        }
    }
}
