//! Source text, the spans that point into it, and interned names.

mod symbol;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use encoding_rs::UTF_8;

pub use symbol::{Interner, Symbol};

/// The most source text that one compilation reads, in bytes.
pub const MAX_SOURCE_BYTES: usize = 256 << 20;

/// Every file of one compilation, laid end to end so that a [`Span`] needs no file number.
#[derive(Debug, Default, Clone)]
pub struct Sources {
    files: Vec<Arc<SourceFile>>,
}

/// The file of this name took the source text past [`MAX_SOURCE_BYTES`].
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is too large: the limit is {limit} MB of source", limit = MAX_SOURCE_BYTES >> 20)]
pub struct TooLarge(pub String);

impl Sources {
    /// Adds a file's text under the name that diagnostics will show.
    pub fn add(&mut self, name: &str, text: String) -> Result<Arc<SourceFile>, TooLarge> {
        // The gap of one byte gives the end of each file a position of its own.
        let base = self.files.last().map_or(1, |last| last.span().end + 1);
        if base as usize + text.len() > MAX_SOURCE_BYTES {
            return Err(TooLarge(name.to_owned()));
        }
        let name = name.to_owned();
        let (line_starts, milestones) = (OnceLock::new(), OnceLock::new());
        let file = Arc::new(SourceFile { name, text, base, line_starts, milestones });
        self.files.push(Arc::clone(&file));
        Ok(file)
    }

    /// Every file, in the order that they were added.
    pub fn files(&self) -> &[Arc<SourceFile>] {
        &self.files
    }

    /// The file that holds `span`; none for [`Span::NONE`].
    pub fn file(&self, span: Span) -> Option<&Arc<SourceFile>> {
        let after = self.files.partition_point(|file| file.base <= span.start);
        self.files[..after].last().filter(|file| file.contains(span))
    }

    /// The text under `span`.
    pub fn text(&self, span: Span) -> &str {
        self.file(span).map_or("", |file| file.slice(span))
    }

    /// The line on which `span` starts; 0 if it stands in no file.
    pub(crate) fn line(&self, span: Span) -> u32 {
        self.file(span).map_or(0, |file| file.line(span))
    }

    /// Where `span` starts; line 0 if it stands in no file.
    pub(crate) fn position(&self, span: Span) -> Position {
        self.file(span).map_or(Position { line: 0, column: 0 }, |file| file.position(span))
    }

    /// `FILE:LINE:COLUMN` of the start of `span`.
    pub fn describe(&self, span: Span) -> Option<String> {
        let file = self.file(span)?;
        let Position { line, column } = file.position(span);
        Some(format!("{}:{line}:{column}", file.name))
    }
}

/// Turns a file's bytes into text. A byte-order mark selects UTF-16 and is dropped.
pub fn decode(bytes: &[u8]) -> String {
    UTF_8.decode(bytes).0.into_owned()
}

/// The same, and plain UTF-8 is not copied.
#[cfg(any(feature = "cli", test))]
pub(crate) fn into_text(bytes: Vec<u8>) -> String {
    match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{FEFF}') => text,
        Ok(marked) => decode(marked.as_bytes()),
        Err(other) => decode(other.as_bytes()),
    }
}

/// One file's name and text.
#[derive(Debug)]
pub struct SourceFile {
    name: String,
    text: String,
    /// The position of its first byte, in a [`Span`].
    base: u32,
    line_starts: OnceLock<Vec<u32>>,
    /// The number of characters before each [`STRIDE`]th byte.
    milestones: OnceLock<Vec<u32>>,
}

const STRIDE: usize = 128;

impl SourceFile {
    /// The name that diagnostics show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The span of the whole text.
    pub fn span(&self) -> Span {
        self.span_of(0..self.text.len())
    }

    /// The span of a range of bytes of the text.
    pub fn span_of(&self, range: Range<usize>) -> Span {
        Span { start: self.base + range.start as u32, end: self.base + range.end as u32 }
    }

    /// Whether `span` starts in this file, or at its end.
    pub fn contains(&self, span: Span) -> bool {
        (self.base..=self.span().end).contains(&span.start)
    }

    /// The bytes of the text under `span`, widened to whole characters and cut to this file.
    pub fn range_of(&self, span: Span) -> Range<usize> {
        let offset = |at: u32| at.saturating_sub(self.base) as usize;
        let start = self.text.floor_char_boundary(offset(span.start));
        start..self.text.ceil_char_boundary(offset(span.end).clamp(start, self.text.len()))
    }

    /// The text under `span`.
    pub fn slice(&self, span: Span) -> &str {
        &self.text[self.range_of(span)]
    }

    /// The line on which `span` starts, from 1.
    pub fn line(&self, span: Span) -> u32 {
        let offset = span.start.saturating_sub(self.base);
        self.line_starts().partition_point(|&start| start <= offset) as u32
    }

    /// Where `span` starts.
    pub fn position(&self, span: Span) -> Position {
        let line = self.line(span);
        let before_line = self.characters_before(self.line_range(line).start);
        Position {
            line,
            column: self.characters_before(self.range_of(span).start) - before_line + 1,
        }
    }

    /// Counts from the nearest milestone. Counting from the start of the line would be quadratic
    /// over all the tokens of one very long line.
    fn characters_before(&self, offset: usize) -> u32 {
        let text = self.text.as_bytes();
        // In UTF-8, a byte 10xxxxxx goes on with a character, and any other starts one.
        let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count() as u32;
        let milestones = self.milestones.get_or_init(|| {
            let mut milestones = vec![0];
            for (index, chunk) in text.chunks(STRIDE).enumerate() {
                milestones.push(milestones[index] + count(chunk));
            }
            milestones
        });
        milestones[offset / STRIDE] + count(&text[offset / STRIDE * STRIDE..offset])
    }

    /// The last line that is not blank, or else line 1.
    pub(crate) fn last_line(&self) -> u32 {
        self.line(self.span_of(0..self.text.trim_end().len()).after())
    }

    /// How many lines there are. A final line ending starts one more, which is empty.
    pub fn line_count(&self) -> u32 {
        self.line_starts().len() as u32
    }

    /// The bytes of a line with its line ending; empty past the last line.
    pub fn line_range(&self, line: u32) -> Range<usize> {
        let start = |index: u32| {
            self.line_starts().get(index as usize).map_or(self.text.len(), |&at| at as usize)
        };
        start(line.saturating_sub(1))..start(line)
    }

    /// The text of a line without its line ending.
    pub fn line_text(&self, line: u32) -> &str {
        self.text[self.line_range(line)].trim_end_matches(['\r', '\n'])
    }

    /// Worked out when a line is first asked for, as most compilations never ask.
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let text = self.text.as_bytes();
            let breaks = memchr::memchr2_iter(b'\n', b'\r', text)
                .filter(|&at| !text[at..].starts_with(b"\r\n"));
            std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect()
        })
    }
}

/// A range of bytes in [`Sources`].
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The position of the first byte.
    pub start: u32,
    /// The position after the last byte.
    pub end: u32,
}

impl Span {
    /// The span of what stands in no file.
    pub const NONE: Span = Span { start: 0, end: 0 };

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end.max(self.end) }
    }

    /// Whether `other` starts inside this span.
    pub(crate) fn contains(self, other: Span) -> bool {
        (self.start..self.end).contains(&other.start)
    }

    /// The empty span just after this one.
    pub(crate) fn after(self) -> Span {
        Span { start: self.end, ..self }
    }
}

/// A line and a column in characters, both from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub struct Position {
    /// The first line is 1.
    pub line: u32,
    /// The first character of a line is 1.
    pub column: u32,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_counts_the_characters_from_the_start_of_a_long_line() {
        let line = "a 你好 ".repeat(50);
        let file = Sources::default().add("a.sy", format!("{line}\r\n{line}")).unwrap();
        for (number, start) in [(1, 0), (2, line.len() + 2)] {
            for ((at, _), column) in line.char_indices().zip(1..) {
                let span = file.span_of(start + at..start + at);
                assert_eq!(file.position(span), Position { line: number, column });
            }
        }
    }

    #[test]
    fn a_span_finds_its_file_line_and_column() {
        let mut sources = Sources::default();
        let first = sources.add("a.sy", "one".into()).unwrap();
        let second = sources.add("b.sy", "x\r\n你好 y".into()).unwrap();
        assert_eq!(sources.describe(first.span_of(3..3)).unwrap(), "a.sy:1:4");
        assert_eq!(sources.describe(second.span_of(10..11)).unwrap(), "b.sy:2:4");
        assert_eq!(second.line_text(1), "x");
        assert_eq!(sources.add("c.sy", "x\ry".into()).unwrap().line_text(2), "y");
        assert_eq!(sources.describe(Span::NONE), None);
    }

    #[test]
    fn a_byte_order_mark_is_dropped() {
        let files: [(&[u8], &str); 5] = [
            (b"\xEF\xBB\xBFint", "int"),
            (b"\xFF\xFEi\0f\0", "if"),
            (b"\xFE\xFF\0i\0f", "if"),
            (b"\xEF\xBB\xBF//\xC4", "//\u{FFFD}"),
            (b"1", "1"),
        ];
        for (bytes, text) in files {
            assert_eq!(decode(bytes), text);
            assert_eq!(into_text(bytes.to_vec()), text);
        }
    }
}
