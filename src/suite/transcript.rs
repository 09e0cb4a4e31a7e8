//! The format of a `.out` file: the output, a newline if it lacks one, and the exit status.

/// The `.out` file of a run.
pub fn write(output: &[u8], status: u8) -> Vec<u8> {
    let gap = if output.last().is_some_and(|&last| last != b'\n') { "\n" } else { "" };
    [output, format!("{gap}{status}\n").as_bytes()].concat()
}

/// The first way in which a run differs from a `.out` file. Both may end their lines with
/// CRLF, and the file may end with any white space.
pub fn compare(expected: &[u8], output: &[u8], status: u8) -> Option<Difference> {
    let expected = expected.trim_ascii_end();
    if lines(expected).eq(lines(&write(output, status))) {
        return None;
    }
    if lines(expected).eq(lines(&[output, status.to_string().as_bytes()].concat())) {
        return Some(Difference::StatusJoined);
    }
    let last_line = memchr::memrchr(b'\n', expected).map_or(0, |newline| newline + 1);
    let (wanted_output, wanted_status) = expected.split_at(last_line);
    let wanted_status = str::from_utf8(wanted_status).ok().and_then(|text| text.parse::<u8>().ok());
    let Some(wanted_status) = wanted_status else { return Some(Difference::NoStatus) };
    match first_difference(wanted_output, output) {
        Some(difference) => Some(difference),
        None if wanted_status == status => None,
        None => Some(Difference::Status { expected: wanted_status, found: status }),
    }
}

/// The first line in which an output differs from a file that has no status, as Beihang's
/// graders see it: spaces at the end of a line and empty lines at the end do not count.
pub fn compare_loosely(expected: &[u8], output: &[u8]) -> Option<Difference> {
    let tidy = |text: &[u8]| {
        let lines: Vec<_> = lines(text.trim_ascii_end()).map(<[u8]>::trim_ascii_end).collect();
        lines.join(&b'\n')
    };
    first_difference(&tidy(expected), &tidy(output))
}

/// Why a run does not match a file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Difference {
    /// Each side is an excerpt around the first byte that differs.
    #[error(
        "the first difference is at line {line}, column {column}\n\
         expected {expected}\n   found {found}"
    )]
    Output { line: usize, column: usize, expected: String, found: String },
    #[error("expected exit status {expected}, found {found}")]
    Status { expected: u8, found: u8 },
    #[error(
        "the .out file has the exit status straight after the output, with no newline\n\
         help: put the status on a line of its own, or use `--bless --overwrite`"
    )]
    StatusJoined,
    #[error(
        "the last line of the .out file is not an exit status from 0 to 255\n\
         help: add the status on a line of its own, or use `--bless --overwrite`"
    )]
    NoStatus,
}

/// The lines of a text, without the CRs and the LF that end them.
fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').map(|line| {
        let length = line.iter().rposition(|byte| !matches!(byte, b'\r' | b'\n'));
        &line[..length.map_or(0, |last| last + 1)]
    })
}

fn first_difference(expected: &[u8], found: &[u8]) -> Option<Difference> {
    let (mut expected, mut found) = (lines(expected), lines(found));
    let pairs = std::iter::repeat_with(|| (expected.next(), found.next()));
    let mut pairs = pairs.take_while(|pair| *pair != (None, None)).zip(1..);
    let ((expected, found), line) = pairs.find(|((expected, found), _)| expected != found)?;
    let (left, right) = (expected.unwrap_or_default(), found.unwrap_or_default());
    let same = left.iter().zip(right).take_while(|(left, right)| left == right).count();
    let [expected, found] = [expected, found]
        .map(|side| side.map_or("the end of the output".into(), |text| excerpt(text, same)));
    Some(Difference::Output { line, column: same + 1, expected, found })
}

/// The text around `at`, in quotes and with escapes, so that every byte can be seen.
fn excerpt(line: &[u8], at: usize) -> String {
    const REACH: usize = 36;
    // A cut moves back to the start of its UTF-8 character, which has up to three more bytes.
    let continues = |at: &usize| line.get(*at).is_some_and(|byte| byte & 0xC0 == 0x80);
    let boundary = |at: usize| at - (1..=at).rev().take(3).take_while(continues).count();
    let start = boundary(at.saturating_sub(REACH));
    let end = boundary(line.len().min(start + 2 * REACH));
    let escape = |chunk: std::str::Utf8Chunk| {
        format!("{}{}", chunk.valid().escape_debug(), chunk.invalid().escape_ascii())
    };
    let text: String = line[start..end].utf8_chunks().map(escape).collect();
    let dots = |cut| if cut { "..." } else { "" };
    format!("{}\"{text}\"{}", dots(start > 0), dots(end < line.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_status_stands_on_a_line_of_its_own() {
        assert_eq!(write(b"", 3), b"3\n");
        assert_eq!(write(b"a", 0), b"a\n0\n");
        assert_eq!(write(b"a\n", 255), b"a\n255\n");
    }

    #[test]
    fn line_endings_do_not_count_on_either_side() {
        assert_eq!(compare(b"a\r\nb\r\n7", b"a\nb", 7), None);
        assert_eq!(compare(b"a\nb\n7\n\n", b"a\r\nb\r", 7), None);
        assert_eq!(compare(b"a\r\r\n7\r\n", b"a\r\n", 7), None);
    }

    #[test]
    fn every_other_byte_counts() {
        for (expected, output) in [
            (&b"a \n0"[..], &b"a"[..]),
            (b"\n0", b""),
            (b"0", b"\n"),
            (b"\xFE\n0", b"\xFF"),
            (b"ab\n0", b"a\rb"),
        ] {
            assert!(matches!(compare(expected, output, 0), Some(Difference::Output { .. })));
        }
        assert_eq!(compare(b"a\n1", b"a", 2), Some(Difference::Status { expected: 1, found: 2 }));
    }

    #[test]
    fn a_malformed_file_is_named_as_the_cause() {
        assert_eq!(compare(b"10\n", b"1", 0), Some(Difference::StatusJoined));
        assert_eq!(compare(b"hello\n", b"hello\n", 0), Some(Difference::NoStatus));
        assert_eq!(compare(b"", b"", 0), Some(Difference::NoStatus));
    }

    #[test]
    fn a_long_line_is_cut_around_the_difference() {
        let line = |middle: &str| format!("{0}{middle}{0}\n", "好".repeat(100));
        let difference = compare(format!("{}0", line("\t")).as_bytes(), line(" ").as_bytes(), 0);
        let Some(Difference::Output { expected, .. }) = difference else { panic!() };
        assert_eq!(expected, format!("...\"{}\\t{}\"...", "好".repeat(12), "好".repeat(11)));
    }
}
