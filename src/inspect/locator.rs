//! Lines and columns for many spans at once.

use crate::source::{Position, SourceFile, Sources, Span};

/// Finds a column without counting from the start of its line, which would be quadratic
/// over all the tokens of one very long line.
pub struct Locator<'a> {
    sources: &'a Sources,
    /// For each file, the characters before each [`STRIDE`]th byte.
    milestones: Vec<Vec<u32>>,
}

const STRIDE: usize = 128;

impl<'a> Locator<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        let milestones = |file: &SourceFile| {
            let counts = file.text().as_bytes().chunks(STRIDE).scan(0, |before, chunk| {
                *before += characters(chunk);
                Some(*before)
            });
            std::iter::once(0).chain(counts).collect()
        };
        Locator { sources, milestones: sources.files().iter().map(|it| milestones(it)).collect() }
    }

    /// Where `span` starts; line 0 if it stands in no file.
    pub fn position(&self, span: Span) -> Position {
        let files = self.sources.files();
        let Some(index) = files.iter().rposition(|file| file.contains(span)) else {
            return Position { line: 0, column: 0 };
        };
        let (file, milestones) = (&files[index], &self.milestones[index]);
        let before = |at: usize| {
            milestones[at / STRIDE] + characters(&file.text().as_bytes()[at / STRIDE * STRIDE..at])
        };
        let line = file.line(span);
        let column = before(file.range_of(span).start) - before(file.line_range(line).start) + 1;
        Position { line, column }
    }
}

/// The empty span just after `span`.
pub fn end_of(span: Span) -> Span {
    Span { start: span.end, ..span }
}

/// Counts the bytes of UTF-8 that start a character.
fn characters(bytes: &[u8]) -> u32 {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count() as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_counting_from_the_start_of_the_line() {
        let mut sources = Sources::default();
        sources.add("first", "x\n".into()).unwrap();
        let file = sources.add("second", format!("{0}\r\n{0}", "a 你好 ".repeat(50))).unwrap();
        let locator = Locator::new(&sources);
        for at in 0..=file.text().len() {
            let span = file.span_of(at..at);
            assert_eq!(locator.position(span), file.position(span));
        }
    }
}
