//! What an uncaught exception says of its place.

use super::system::Forth;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::threaded::Frame;

/// A longer list of running words is cut.
const SHOWN_WORDS: usize = 10;

impl Forth {
    /// Gives a report its place, and the words that were running. `frames` are those called
    /// from the source at `source`, innermost first.
    pub(super) fn locate(
        &self,
        code: i64,
        mut report: Diagnostic,
        frames: &[Frame],
        source: Span,
    ) -> Diagnostic {
        let frames = self.written_frames(frames);
        let innermost = frames.first().map(|frame| frame.span);
        if report.primary.span == Span::NONE {
            // With no Forth source being read, the word was run by a client.
            let (span, text) = if self.host.inputs.is_empty() {
                (source, format!("while the word `{}` compiled this", self.name(self.word)))
            } else {
                (innermost.unwrap_or(source), format!("throws {code}"))
            };
            report.primary.span = span;
            if report.primary.text.is_empty() {
                report.primary.text = text;
            }
        }
        if let Some(span) = innermost
            && span != report.primary.span
        {
            report = report.related(span, "this was running");
        }
        let place = |span| self.sources.describe(span).unwrap_or_default();
        // The list of words comes before the help.
        let help = std::mem::take(&mut report.notes);
        for frame in frames.iter().take(SHOWN_WORDS) {
            let name = self.name(self.code.module.functions[frame.func].name);
            let times = match frame.recursions {
                0 => String::new(),
                more => format!(", {} calls deep", more + 1),
            };
            report = report.note("in", format!("{name} at {}{times}", place(frame.span)));
        }
        if frames.len() > SHOWN_WORDS {
            report = report.note("in", "…");
        }
        if source != report.primary.span && !frames.is_empty() {
            report = report.note("run from", place(source));
        }
        report.notes.extend(help);
        report
    }

    /// The frames of the program's own words. The versions of a word count as one.
    fn written_frames(&self, frames: &[Frame]) -> Vec<Frame> {
        let word = |frame: &Frame| {
            let function = &self.code.module.functions[frame.func];
            (function.name, function.span)
        };
        let mut written: Vec<Frame> = Vec::new();
        for frame in frames {
            let is_system = frame.span == Span::NONE || self.word_sets.holds(frame.span);
            if is_system || self.code.is_wrapper(frame.func) {
                continue;
            }
            match written.last_mut() {
                Some(inner) if word(inner) == word(frame) => {
                    inner.recursions += 1 + frame.recursions
                }
                _ => written.push(*frame),
            }
        }
        written
    }
}
