//! A diagnostic as a page shows it.

use serde::Serialize;

use crate::diagnostic::{Diagnostic, Label, Severity};
use crate::source::{Position, Sources, Span};

#[derive(Serialize)]
pub struct Remark {
    severity: Severity,
    message: String,
    /// All that the terminal shows.
    text: String,
    /// The primary one first, if it stands in a file.
    places: Vec<Place>,
}

#[derive(Serialize)]
struct Place {
    file: String,
    start: Position,
    end: Position,
    label: String,
}

impl Remark {
    pub fn new(diagnostic: &Diagnostic, sources: &Sources) -> Remark {
        let place = |Label { span, text }: &Label| {
            let file = sources.file(*span)?;
            Some(Place {
                file: file.name().to_owned(),
                start: file.position(*span),
                end: file.position(Span { start: span.end, end: span.end }),
                label: text.clone(),
            })
        };
        let labels = std::iter::once(&diagnostic.primary).chain(&diagnostic.related);
        Remark {
            severity: diagnostic.severity,
            message: diagnostic.message.clone(),
            text: diagnostic.render(sources),
            places: labels.filter_map(place).collect(),
        }
    }
}
