//! Errors and warnings as data. Nothing here prints.

mod code;
mod render;

pub use code::Code;

use crate::source::Span;

/// What was found, where the other party is, and what to do about it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Diagnostic {
    /// How grave it is.
    pub severity: Severity,
    /// What kind of thing it is.
    pub code: Code,
    /// The first line of the report.
    pub message: String,
    /// Where the trouble is.
    pub primary: Label,
    /// The word that starts the construct at fault, such as a call's name for a wrong
    /// argument. For most diagnostics, it is the primary span.
    pub construct: Span,
    /// The other parties.
    pub related: Vec<Label>,
    /// The lines under the source, such as `help`.
    pub notes: Vec<Note>,
}

/// How grave a [`Diagnostic`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The program is refused.
    Error,
    /// The program is accepted all the same.
    Warning,
    /// An error of the running program.
    Fault,
}

/// A span and the words shown under it, which may be none.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Label {
    /// The text that is marked.
    pub span: Span,
    /// The words under it.
    pub text: String,
}

/// Shown as `= title: text`.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Note {
    /// Such as `help` or `note`.
    pub title: &'static str,
    /// It may have several lines.
    pub text: String,
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, span: Span, message: impl Into<String>) -> Self {
        let primary = Label { span, text: String::new() };
        let code = if severity == Severity::Fault { Code::Fault } else { Code::Failure };
        let (message, related, notes) = (message.into(), Vec::new(), Vec::new());
        Diagnostic { severity, code, message, primary, construct: span, related, notes }
    }

    pub(crate) fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    pub(crate) fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, span, message)
    }

    pub(crate) fn code(self, code: Code) -> Self {
        Diagnostic { code, ..self }
    }

    /// Says which construct the primary span is a part of.
    pub(crate) fn within(self, construct: Span) -> Self {
        Diagnostic { construct, ..self }
    }

    /// Puts words under the primary span.
    pub(crate) fn label(mut self, text: impl Into<String>) -> Self {
        self.primary.text = text.into();
        self
    }

    /// Points at another party.
    pub(crate) fn related(mut self, span: Span, text: impl Into<String>) -> Self {
        self.related.push(Label { span, text: text.into() });
        self
    }

    pub(crate) fn note(mut self, title: &'static str, text: impl Into<String>) -> Self {
        self.notes.push(Note { title, text: text.into() });
        self
    }

    pub(crate) fn help(self, text: impl Into<String>) -> Self {
        self.note("help", text)
    }

    /// Whether this is an error or a fault, and no mere warning.
    pub fn is_error(&self) -> bool {
        self.severity != Severity::Warning
    }
}

/// Such as `1 argument` or `2 arguments`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The candidate that `name` is most likely a misspelling of.
pub(crate) fn closest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    /// Edit distance is quadratic, and nobody misspells a name that was too long to type.
    const LONGEST: usize = 64;
    if name.len() > LONGEST {
        return None;
    }
    let allowed = (name.len() + 1) / 3;
    let lower = name.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}
