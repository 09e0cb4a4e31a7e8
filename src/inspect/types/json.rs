//! Derivations as flat lists, which any JSON reader can take however deep the trees are.

use std::collections::BTreeSet;

use serde::Serialize;

use super::Proofs;
use super::contexts::mentioned_by;
use crate::inspect::positions::positions;
use crate::source::Position;

/// Judgments and assumptions refer to one another by their places in these lists.
#[derive(Serialize)]
pub struct Document<'a> {
    roots: Vec<usize>,
    judgments: Vec<Judgment<'a>>,
    assumptions: Vec<Assumption<'a>>,
}

/// `docs/typing.md` describes the fields.
#[derive(Serialize)]
struct Judgment<'a> {
    rule: String,
    statement: bool,
    context: Option<usize>,
    subject: String,
    #[serde(rename = "type")]
    ty: Option<&'a str>,
    #[serde(flatten)]
    start: Position,
    end: Position,
    premises: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    condition: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extends: Option<usize>,
}

/// `name : ty`, and the rest of its context.
#[derive(Serialize)]
struct Assumption<'a> {
    name: &'a str,
    #[serde(rename = "type")]
    ty: &'a str,
    older: Option<usize>,
}

impl<'a> Proofs<'a> {
    /// Subjects are cut to `columns`, since in full they would repeat at every level.
    pub fn to_json(&self, columns: usize) -> Document<'a> {
        let shown = self.judgments(|judgment| self.data(judgment).premises.iter().copied());
        let places = positions(shown.iter().copied());
        let numbered = |list: &[_]| list.iter().filter_map(|&judgment| places[judgment]).collect();

        let mut needed = BTreeSet::new();
        for newest in shown.iter().flat_map(|&judgment| mentioned_by(self.data(judgment))) {
            for assumption in self.derivations.context(Some(newest)) {
                // Contexts share their older parts, so the rest of this one is there too.
                if !needed.insert(assumption) {
                    break;
                }
            }
        }
        let assumption_places = positions(needed.iter().copied());
        let place = |newest: Option<_>| assumption_places[newest?];

        let judgments = shown.iter().map(|&judgment| {
            let data = self.data(judgment);
            Judgment {
                rule: data.rule.name(),
                statement: data.rule.is_statement(),
                context: place(data.context),
                subject: self.subject(judgment, columns),
                ty: data.ty.as_deref(),
                start: self.file.position(data.subject),
                end: self.file.position(data.subject.after()),
                premises: numbered(&data.premises),
                condition: data.condition.as_deref(),
                failure: data.failure.as_ref().map(|failure| failure.reason.as_str()),
                extends: place(data.extends),
            }
        });
        let assumptions = needed.iter().map(|&assumption| {
            let data = &self.derivations.assumptions[assumption];
            Assumption { name: &data.name, ty: &data.ty, older: place(data.older) }
        });
        Document {
            roots: numbered(&self.roots),
            judgments: judgments.collect(),
            assumptions: assumptions.collect(),
        }
    }
}
