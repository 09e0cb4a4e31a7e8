//! Two functions' IR, line against line.

use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};
use web_time::{Duration, Instant};

use super::Both;
use crate::ir::{Function, Module, Printer};

/// After this long, the rest of a huge function is lined up coarsely.
const TIME_LIMIT: Duration = Duration::from_secs(2);

/// A line of either side, or of both.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Row {
    pub change: Change,
    #[serde(flatten)]
    pub lines: Both<Option<String>>,
}

/// How the two sides of a row differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// The same except for the numbers of results and blocks.
    Same,
    Changed,
    OnlySinglePass,
    OnlyAst,
}

/// Each function as it was lowered, with its empty and unreachable blocks.
pub fn side_by_side(sides: Both<(&Module, &Function)>) -> Vec<Row> {
    let texts = sides.map(|(module, function)| Printer::new(module, function).to_string());
    aligned(texts.map(|text| text.lines().map(str::to_owned).collect()))
}

/// Lines up two listings, as `diff` does.
pub(super) fn aligned(lines: Both<Vec<String>>) -> Vec<Row> {
    let keys = lines.as_ref().map(|lines| lines.iter().map(|line| key(line)).collect::<Vec<_>>());
    let deadline = Some(Instant::now() + TIME_LIMIT);
    let mut rows = Vec::new();
    for op in capture_diff_slices_deadline(Algorithm::Myers, &keys.single_pass, &keys.ast, deadline)
    {
        let (tag, left, right) = op.as_tag_tuple();
        let (left, right) = (&lines.single_pass[left], &lines.ast[right]);
        for at in 0..left.len().max(right.len()) {
            let lines = Both { single_pass: left.get(at).cloned(), ast: right.get(at).cloned() };
            let change = match lines {
                _ if tag == DiffTag::Equal => Change::Same,
                Both { ast: None, .. } => Change::OnlySinglePass,
                Both { single_pass: None, .. } => Change::OnlyAst,
                _ => Change::Changed,
            };
            rows.push(Row { change, lines });
        }
    }
    rows
}

/// A line without what one more block or instruction before it would change.
fn key(line: &str) -> String {
    let names_blocks =
        line.ends_with(':') || line.starts_with("  jump") || line.starts_with("  branch");
    if names_blocks {
        return line.replace(char::is_numeric, "");
    }
    line.split('%').map(|part| part.trim_start_matches(char::is_numeric)).collect()
}
