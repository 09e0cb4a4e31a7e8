//! Measuring, cutting and colouring text for a terminal.

use std::io::{self, Write};

pub use console::measure_text_width as width;

/// Where text will be shown.
#[derive(Debug, Clone, Copy)]
pub struct Terminal {
    /// In columns.
    pub width: usize,
    pub colour: bool,
}

/// Each is its ANSI code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Strong = 1,
    Faint = 2,
    Red = 31,
    Green = 32,
    Yellow = 33,
    Blue = 36,
}

impl Terminal {
    pub(super) fn paint(self, tone: Tone, text: &str) -> String {
        if !self.colour || text.is_empty() {
            return text.to_owned();
        }
        format!("\x1b[{}m{text}\x1b[0m", tone as u8)
    }
}

const COLUMN_GAP: usize = 2;

/// What a table with these columns leaves of the terminal's width, for its last one.
pub fn room_after(widths: &[usize], terminal: Terminal) -> usize {
    terminal.width.saturating_sub(widths.iter().map(|width| width + COLUMN_GAP).sum())
}

/// Writes one row of a table. Each cell is some lines, and each column but the last has a width.
pub fn row(out: &mut dyn Write, widths: &[usize], cells: &[Vec<String>]) -> io::Result<()> {
    for index in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
        let mut line = String::new();
        for (column, cell) in cells.iter().enumerate() {
            let room = widths.get(column).map_or(0, |width| width + COLUMN_GAP);
            line += &pad(cell.get(index).map_or("", String::as_str), room);
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

pub fn pad(text: &str, columns: usize) -> String {
    format!("{text}{}", " ".repeat(columns.saturating_sub(width(text))))
}

/// Fills lines of `columns` with `words`, which are never split.
pub fn wrap(words: impl IntoIterator<Item = String>, gap: &str, columns: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let mut used = 0;
    for word in words {
        let length = width(&word);
        match lines.last_mut() {
            Some(line) if used + gap.len() + length <= columns => {
                line.extend([gap, &word]);
                used += gap.len() + length;
            }
            _ => {
                lines.push(word);
                used = length;
            }
        }
    }
    lines
}

/// `a, b, c` between brackets, over as many lines as it takes.
pub fn list(items: Vec<String>, [open, close]: [&str; 2], columns: usize) -> Vec<String> {
    let Some(last) = items.len().checked_sub(1) else { return vec![format!("{open}{close}")] };
    let words =
        items.into_iter().enumerate().map(|(at, it)| it + if at < last { "," } else { close });
    let lines = wrap(words, " ", columns.saturating_sub(open.len())).into_iter().enumerate();
    let indent = " ".repeat(open.len());
    lines.map(|(at, line)| format!("{}{line}", if at == 0 { open } else { &indent })).collect()
}

/// The user's text on one line of at most `columns`, with no control character in it.
pub fn clip(text: &str, columns: usize) -> String {
    let mut characters = text.chars().map(printable);
    let head: String = characters.by_ref().take(columns).collect();
    if characters.next().is_none() && width(&head) <= columns {
        return head;
    }
    format!("{}…", console::truncate_str(&head, columns.saturating_sub(1), ""))
}

/// Terminals obey control characters and XML forbids them.
pub fn printable(character: char) -> char {
    match character {
        _ if character.is_whitespace() => ' ',
        '\u{FFFE}' | '\u{FFFF}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

/// `1 block`, `12,000 blocks`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(number as u64), if number == 1 { "" } else { "s" })
}
