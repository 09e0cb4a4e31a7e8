//! The program text in a judgment, short enough to stand in a tree.

use super::Proofs;
use crate::inspect::text::{clip, width};
use crate::source::Span;
use crate::sysy::derivation::{Judgment, JudgmentData, Rule};

/// No more than this is read of one subject, since subjects nest and would be read again and again.
const MAX_BYTES: u32 = 1024;

impl Proofs<'_> {
    /// The subject on one line. Inner statements become `…`, and so do long operands if need be.
    pub(super) fn subject(&self, judgment: Judgment, columns: usize) -> String {
        let data = self.data(judgment);
        if data.rule == Rule::Seq && !data.premises.is_empty() {
            return "{ … }".to_owned();
        }
        let without = |longest_operand: u32| {
            let mut text = String::new();
            let mut from = data.subject.start;
            for premise in data.premises.iter().take(columns).map(|&premise| self.data(premise)) {
                let Span { start, end } = self.with_semicolon(premise);
                // A clause of `for` is a statement too, but stays in the subject.
                let is_body = match premise.rule {
                    Rule::Decl | Rule::Assign | Rule::Update if data.rule == Rule::For => {
                        end >= data.subject.end
                    }
                    rule => rule.is_statement(),
                };
                let is_part = start >= from && premise.subject != data.subject;
                if is_part && (is_body || end - start > longest_operand) {
                    text += &self.squeezed(Span { start: from, end: start }, columns);
                    text += if premise.rule == Rule::Seq { "{ … }" } else { "…" };
                    from = end;
                }
            }
            let end = self.with_semicolon(data).end.max(from);
            text + &self.squeezed(Span { start: from, end }, columns)
        };
        let whole = without(u32::MAX);
        let shortened = if width(&whole) <= columns { whole } else { without(columns as u32 / 2) };
        clip(shortened.trim(), columns)
    }

    /// An assignment is also a clause of `for`, so its own span stops before its semicolon.
    fn with_semicolon(&self, data: &JudgmentData) -> Span {
        let Span { start, end } = data.subject;
        let is_open = matches!(data.rule, Rule::Assign | Rule::Update | Rule::Discard | Rule::Decl);
        let has_one = is_open && self.file.slice(Span { start: end, end: end + 1 }) == ";";
        Span { start, end: end + u32::from(has_one) }
    }

    /// The text under `span`, with each run of white space and comments as one space.
    /// It stops soon after it has filled `columns`.
    fn squeezed(&self, span: Span, columns: usize) -> String {
        let end = span.end.min(span.start + MAX_BYTES);
        let mut rest = self.file.slice(Span { start: span.start, end });
        let mut text = String::new();
        let (mut in_string, mut escaped) = (false, false);
        while text.len() <= 2 * columns
            && let Some(character) = rest.chars().next()
        {
            // What follows the space or the comment that starts here, if one does.
            let after = match rest.get(..2) {
                _ if in_string => None,
                Some("//") => Some(rest.split_once('\n').map_or("", |(_, after)| after)),
                Some("/*") => Some(rest[2..].split_once("*/").map_or("", |(_, after)| after)),
                _ if character.is_whitespace() => Some(rest.trim_start()),
                _ => None,
            };
            match after {
                Some(_) if text.ends_with(' ') => {}
                Some(_) => text.push(' '),
                None => text.push(character),
            }
            in_string ^= character == '"' && !escaped;
            escaped = character == '\\' && !escaped;
            rest = after.unwrap_or(&rest[character.len_utf8()..]);
        }
        if end < span.end || !rest.is_empty() { text + "…" } else { text }
    }
}
