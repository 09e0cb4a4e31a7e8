//! Derivations as flat lists, which any JSON reader can take however deep the trees are.

use cranelift_entity::SecondaryMap;
use serde::Serialize;

use super::Proofs;
use crate::inspect::locator::Locator;
use crate::source::{Position, Span};

/// Judgments and assumptions refer to one another by their places in these lists.
#[derive(Serialize)]
pub struct Document<'a> {
    roots: Vec<usize>,
    judgments: Vec<Judgment<'a>>,
    assumptions: Vec<Assumption<'a>>,
}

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
        let locator = Locator::new(self.sources);
        let shown = self.judgments(|judgment| self.data(judgment).premises.iter().copied());
        let mut places = SecondaryMap::new();
        shown.iter().enumerate().for_each(|(place, &judgment)| places[judgment] = place);

        let mut is_needed = SecondaryMap::new();
        for data in shown.iter().map(|&judgment| self.data(judgment)) {
            for newest in [data.context, data.extends] {
                let fresh = |&it: &_| !std::mem::replace(&mut is_needed[it], true);
                self.derivations.context(newest).take_while(fresh).for_each(drop);
            }
        }
        let needed: Vec<_> =
            self.derivations.assumptions.keys().filter(|&it| is_needed[it]).collect();
        let place = |newest: Option<_>| needed.binary_search(&newest?).ok();

        let judgments = shown.iter().map(|&judgment| {
            let data = self.data(judgment);
            Judgment {
                rule: data.rule.name(),
                statement: data.rule.is_statement(),
                context: place(data.context),
                subject: self.subject(judgment, columns),
                ty: data.ty.as_deref(),
                start: locator.position(data.subject),
                end: locator.position(Span { start: data.subject.end, ..data.subject }),
                premises: data.premises.iter().map(|&premise| places[premise]).collect(),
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
            roots: self.roots.iter().map(|&root| places[root]).collect(),
            judgments: judgments.collect(),
            assumptions: assumptions.collect(),
        }
    }
}
