//! The statements of a program, found by their place in the source.
//!
//! The IR has no statements, but each instruction has a span, and the typing derivations have
//! the span of each statement.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::source::{SourceFile, Span};
use crate::sysy::derivation::{Derivations, JudgmentData, Rule};

/// No more than this is quoted of one statement.
const QUOTED_BYTES: u32 = 400;
const QUOTED_CHARS: usize = 60;

/// In the order of the source. A statement is named by its place in `list`.
pub struct Statements {
    pub file: Arc<SourceFile>,
    pub list: Vec<Statement>,
}

/// One that holds others, such as an `if`, stands for its own test.
pub struct Statement {
    pub line: u32,
    /// On one line, and with no inner statement.
    pub text: String,
    pub span: Span,
    /// Whether all its code is one jump.
    pub is_jump: bool,
    /// The statement around it.
    parent: Option<usize>,
}

impl Statements {
    pub fn new(derivations: &Derivations, file: &Arc<SourceFile>) -> Self {
        let has_code = |data: &&JudgmentData| {
            data.rule.is_statement() && !matches!(data.rule, Rule::Seq | Rule::Fun | Rule::Proto)
        };
        let mut found: Vec<_> = derivations.judgments.values().filter(has_code).collect();
        found.sort_by_key(|data| (data.subject.start, Reverse(data.subject.end)));

        let mut statements = Statements { file: Arc::clone(file), list: Vec::new() };
        for data in found {
            let quoted = own_part(data, derivations);
            statements.list.push(Statement {
                line: file.line(quoted),
                text: quote(file, quoted),
                span: data.subject,
                is_jump: matches!(data.rule, Rule::Break | Rule::Continue),
                parent: statements.at(data.subject),
            });
        }
        statements
    }

    /// The innermost statement in which `span` starts.
    pub fn at(&self, span: Span) -> Option<usize> {
        let started = self.list.partition_point(|statement| statement.span.start <= span.start);
        let mut index = started.checked_sub(1)?;
        while self.list[index].span.end <= span.start {
            index = self.list[index].parent?;
        }
        Some(index)
    }
}

/// The part of a statement that its own instructions come from.
fn own_part(data: &JudgmentData, derivations: &Derivations) -> Span {
    let mut premises = data.premises.iter().map(|&premise| &derivations.judgments[premise]);
    // The test of these two comes after a clause, or after the body.
    let is_test_later = matches!(data.rule, Rule::For | Rule::Do);
    match premises.find(|premise| premise.rule.is_statement() != is_test_later) {
        Some(test) if is_test_later => test.subject,
        Some(body) => Span { end: body.subject.start, ..data.subject },
        None => data.subject,
    }
}

/// The text under `span` on one line, cut short if it is long.
fn quote(file: &SourceFile, span: Span) -> String {
    let start = Span { end: span.end.min(span.start + QUOTED_BYTES), ..span };
    let words = file.slice(start).split(|it: char| it.is_whitespace() || it.is_control());
    let text = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    match text.char_indices().nth(QUOTED_CHARS) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.trim_end_matches(';').to_owned(),
    }
}
