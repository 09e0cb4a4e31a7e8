//! A diagnostic as a page shows it.

use serde::Serialize;

use super::Extent;
use crate::diagnostic::{Diagnostic, Label, Severity};
use crate::source::Sources;

/// An error, a fault or a warning, with its places as lines and columns.
#[derive(Serialize)]
pub struct Remark {
    severity: Severity,
    message: String,
    /// All that the terminal shows.
    text: String,
    /// The primary one first, if it stands in a file.
    places: Vec<Place>,
}

/// A labelled part of the source.
#[derive(Serialize)]
struct Place {
    file: String,
    #[serde(flatten)]
    extent: Extent,
    label: String,
}

impl Remark {
    /// `sources` are those that the diagnostic points into.
    pub fn new(diagnostic: &Diagnostic, sources: &Sources) -> Remark {
        let place = |Label { span, text }: &Label| {
            let file = sources.file(*span)?;
            Some(Place {
                file: file.name().to_owned(),
                extent: Extent { start: file.position(*span), end: file.position(span.after()) },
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
