//! The listing of `--profile`.

use std::io::{self, Write};

use super::probes::{Probe, Probes};

/// How often the statements that start on one line ran.
#[derive(Clone, Copy)]
struct Line {
    least: u64,
    most: u64,
}

/// `counts` says how often each of `probes` was reached.
pub fn write(log: &mut dyn Write, probes: &Probes, counts: &[u64]) -> io::Result<()> {
    let statements = &probes.statements;
    let file = &statements.file;
    let mut lines: Vec<Option<Line>> = vec![None; file.line_count() as usize + 1];
    for (probe, &count) in probes.list.iter().zip(counts) {
        if let &Probe::Start(statement) = probe {
            let line = &mut lines[statements.list[statement].line as usize];
            let Line { least, most } = line.unwrap_or(Line { least: count, most: count });
            *line = Some(Line { least: least.min(count), most: most.max(count) });
        }
    }

    let hottest = lines.iter().flatten().map(|line| line.most).max().unwrap_or(0);
    let width = hottest.to_string().len().max("never".len());
    writeln!(log, "{:>width$}  line", "times")?;
    let mut never = Vec::new();
    for number in 1..=file.last_line() {
        let (times, mark) = match lines[number as usize] {
            None => (String::new(), ' '),
            Some(Line { most: 0, .. }) => {
                never.push(number);
                ("never".to_owned(), ' ')
            }
            Some(Line { least, most }) => (most.to_string(), if least == 0 { '*' } else { ' ' }),
        };
        let text = file.line_text(number).replace(|it: char| it.is_control() && it != '\t', " ");
        writeln!(log, "{}", format!("{times:>width$}{mark} {number:>4}  {text}").trim_end())?;
    }

    let with_code = lines.iter().flatten().count();
    write!(log, "Lines that ran: {} of {with_code}.", with_code - never.len())?;
    if !never.is_empty() {
        write!(log, " Never reached: {}.", ranges(&never))?;
    }
    if lines.iter().flatten().any(|line| line.least == 0 && line.most > 0) {
        write!(log, " A line with * has a statement that never ran.")?;
    }
    writeln!(log)
}

/// `3, 7-9`.
fn ranges(numbers: &[u32]) -> String {
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(", ")
}
