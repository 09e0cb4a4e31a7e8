//! Finds the signatures of the functions that the single pass has not reached yet.

use super::parser::Parser;
use super::terms::Parameter;
use super::token::{Kind, Name, Token, known};
use crate::sysy::scalar::Scalar;

/// Shows `found` the name, result and parameters of each function that is defined after the
/// one whose name is at `from`. Mistakes are passed over: the parser will get to them.
pub fn skim(
    parser: &mut Parser,
    from: u32,
    mut found: impl FnMut(Name, Option<Scalar>, &[Parameter]),
) {
    // The tokens since the last declaration or function ended.
    let mut header: Vec<Token> = Vec::new();
    let mut parameters = Vec::new();
    parser.lexer.aside(|lexer| {
        lexer.seek(from);
        loop {
            let token = lexer.next();
            match token.kind {
                Kind::End => break,
                Kind::Directive => {}
                Kind::Name if header.is_empty() && token.symbol == known::static_() => {}
                Kind::Semicolon | Kind::CloseBrace => header.clear(),
                Kind::OpenBrace => {
                    if let [result, name, open, list @ .., close] = &header[..]
                        && (result.kind.starts_declaration() || result.symbol == known::char())
                        && let [Kind::Name, Kind::OpenParen, Kind::CloseParen] =
                            [name.kind, open.kind, close.kind]
                        && read_parameters(list, &mut parameters).is_some()
                    {
                        found(name.name(), result.scalar(), &parameters);
                    }
                    header.clear();
                    lexer.skip_braces();
                }
                _ => header.push(token),
            }
        }
    });
}

impl Parser<'_> {
    /// Whether the file may have a `switch` statement. Most have no such word at all, and a
    /// function of that name may be called before its definition.
    pub fn may_have_switch(&mut self) -> bool {
        if memchr::memmem::find(self.file.text().as_bytes(), b"switch").is_none() {
            return false;
        }
        let mut is_function = false;
        skim(self, self.file.span().start, |name, _, _| {
            is_function |= name.symbol == known::switch();
        });
        !is_function
    }
}

/// A parameter's dimensions may name constants that are not declared yet, so only their
/// number is taken.
fn read_parameters(list: &[Token], parameters: &mut Vec<Parameter>) -> Option<()> {
    parameters.clear();
    if matches!(list, [] | [Token { kind: Kind::Void, .. }]) {
        return Some(());
    }
    for tokens in list.split(|token| token.kind == Kind::Comma) {
        let (mut depth, mut rank) = (0, 0);
        for token in tokens {
            rank += usize::from(token.kind == Kind::OpenBracket && depth == 0);
            depth += i32::from(token.kind == Kind::OpenBracket);
            depth -= i32::from(token.kind == Kind::CloseBracket);
        }
        let span = tokens.first()?.span.to(tokens.last()?.span);
        parameters.push(Parameter { name: None, element: tokens[0].scalar()?, rank, span });
    }
    Some(())
}
