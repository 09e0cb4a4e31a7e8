//! The grammar of the top level and of functions.

use super::actions::Actions;
use super::declaration::{Opening, dimensions, variables};
use super::parser::Parser;
use super::recovery::Resume;
use super::statement::block_items;
use super::terms::Parameter;
use super::token::{Kind, Name, known};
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
            kind if kind.starts_declaration() => definition(a),
            _ if [known::char(), known::static_()].contains(&first.symbol) => definition(a),
            _ => a.parser().no_definition(),
        }
    }
}

/// A declaration or a function: the token after the first name tells which.
fn definition<'s, A: Actions<'s>>(a: &mut A) {
    let parser = a.parser();
    let Some(opening) = parser.opening() else { return };
    let Opening { first, name, .. } = opening;
    if !parser.at(Kind::OpenParen) {
        if parser.course.has_function {
            parser.require(Feature::LateGlobal, name.span);
        }
        return variables(a, opening);
    }
    if opening.constant {
        let error = Code::BadDeclaration.error(first, "a function cannot be `const`");
        parser.remark(error.help("delete `const`"));
    }
    if opening.is_static {
        parser.require(Feature::StaticFunction, first);
    }
    function(a, first, name, opening.ty);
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
            let help = "delete `const`; a constant array can be passed all the same";
            parser.remark(error.help(help));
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
    fn refuse_untyped_parameter(&mut self) {
        if self.at(Kind::Name) && self.token.symbol != known::char() {
            let name = self.text(self.token.span);
            let error = self.known_cause().unwrap_or_else(|| {
                let help = format!("each parameter has a type of its own, as in `int {name}`");
                self.found_instead("a type").help(help)
            });
            self.fail(error);
        }
    }

    #[cold]
    fn no_definition(&mut self) {
        let first = self.token;
        if self.just_recovered() && self.accept(Kind::Semicolon) {
            return;
        }
        self.opener = self.accept_name().map(|name| name.span);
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
        let found = self.text(first.span);
        let message = format!("expected a declaration or a function, found `{found}`");
        self.fail(Code::UnexpectedToken.error(first.span, message).help(help));
    }
}
