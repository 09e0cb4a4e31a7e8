//! A diagnostic as text for people and as JSON for programs.

use std::sync::Arc;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use serde_json::{Value, json};

use super::{Diagnostic, Label, Severity};
use crate::source::{SourceFile, Sources};

impl Diagnostic {
    /// Plain text with the source lines, and no final newline.
    pub fn render(&self, sources: &Sources) -> String {
        self.render_with(&Renderer::plain(), sources)
    }

    /// The same text with ANSI colours.
    pub fn render_styled(&self, sources: &Sources) -> String {
        self.render_with(&Renderer::styled(), sources)
    }

    /// The object that `--format json` prints, as `docs/diagnostics.md` describes it.
    pub fn to_json(&self, sources: &Sources) -> Value {
        let locate = |label: &Label| {
            let file = sources.file(label.span);
            let position = file.map(|file| file.position(label.span));
            json!({
                "file": file.map(|file| file.name()),
                "line": position.map(|at| at.line),
                "column": position.map(|at| at.column),
                "label": label.text,
            })
        };
        let mut document = locate(&self.primary);
        document["severity"] = json!(self.severity);
        document["code"] = json!(self.code);
        document["message"] = json!(self.message);
        document["related"] = self.related.iter().map(locate).collect();
        document["notes"] = json!(self.notes);
        document
    }

    fn render_with(&self, renderer: &Renderer, sources: &Sources) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Fault => Level::ERROR.with_name("fault"),
        };
        let mut by_file: Vec<(&Arc<SourceFile>, Vec<Marked>)> = Vec::new();
        let related = self.related.iter().map(|label| (AnnotationKind::Context, label));
        for (kind, label) in [(AnnotationKind::Primary, &self.primary)].into_iter().chain(related) {
            let Some(file) = sources.file(label.span) else { continue };
            match by_file.iter_mut().find(|(seen, _)| Arc::ptr_eq(seen, file)) {
                Some((_, labels)) => labels.push((kind, label)),
                None => by_file.push((file, vec![(kind, label)])),
            }
        }
        let notes = self.notes.iter();
        let group = Group::with_title(level.primary_title(self.message.as_str()))
            .elements(by_file.iter().map(|(file, labels)| snippet(file, labels)))
            .elements(notes.map(|note| Level::NOTE.with_name(note.title).message(&note.text)));
        renderer.render(&[group])
    }
}

/// A label, and whether it is the primary one.
type Marked<'a> = (AnnotationKind, &'a Label);

/// Only the lines from the first label to the last, so the cost does not grow with the file.
fn snippet<'a>(file: &'a SourceFile, labels: &[Marked<'a>]) -> Snippet<'a, Annotation<'a>> {
    let lines = || labels.iter().map(|(_, label)| file.line(label.span));
    let first = lines().min().unwrap_or(1);
    let start = file.line_range(first).start;
    let end = file.line_range(lines().max().unwrap_or(1)).end;
    let annotations = labels.iter().map(|&(kind, label)| {
        // A span of several lines is marked on its first.
        let range = file.range_of(label.span);
        let line = file.line(label.span);
        let line_end = file.line_range(line).start + file.line_text(line).len();
        let marked = range.start.min(line_end) - start..range.end.min(line_end) - start;
        kind.span(marked).label((!label.text.is_empty()).then_some(label.text.as_str()))
    });
    Snippet::source(&file.text()[start..end])
        .line_start(first as usize)
        .path(file.name())
        .annotations(annotations)
}
