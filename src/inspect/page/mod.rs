//! Every view on one self-contained HTML page.
//!
//! The page holds the views' data as JSON. The scripts in `templates/explain` draw it, and
//! `data.js` there declares the same types as the records here.

mod code;
mod steps;

use askama::Template;
use serde::Serialize;

use super::TooLarge;
use super::flow::Problem;
use super::text::{count, printable};
use super::trace::TraceView;
use super::types::{Document, Proofs};
use crate::analysis;
use crate::control::Step;
use crate::diagnostic::{Diagnostic, Severity};
use crate::ir::Module;
use crate::source::{SourceFile, Sources, Span};

/// What a browser shows without delay.
const MOST_LINES: usize = 10_000;
const MOST_BYTES: usize = 400_000;
const MOST_STEPS: usize = 20_000;
const SUBJECT_COLUMNS: usize = 44;

const STYLE: &str = concat!(
    include_str!("../../../templates/graph.css"),
    include_str!("../../../templates/explain/page.css"),
);

const SCRIPT: &str = concat!(
    include_str!("../../../templates/explain/data.js"),
    include_str!("../../../templates/explain/source.js"),
    include_str!("../../../templates/explain/compile.js"),
    include_str!("../../../templates/explain/graphs.js"),
    include_str!("../../../templates/explain/listings.js"),
    include_str!("../../../templates/explain/types.js"),
    include_str!("../../../templates/explain/main.js"),
);

/// What one compilation left to show.
pub struct Page<'a> {
    pub sources: &'a Sources,
    pub file: &'a SourceFile,
    /// The page has a part for each of this trace's definitions.
    pub trace: TraceView<'a>,
    /// Whether only their lines are shown, and not the whole file.
    pub is_excerpt: bool,
    /// None if the program was refused.
    pub module: Option<&'a Module>,
    pub diagnostics: &'a [Diagnostic],
    pub language: Language<'a>,
}

/// What only one language has.
pub enum Language<'a> {
    Sysy {
        proofs: Proofs<'a>,
        /// What the AST lowering made, if it accepts the program.
        from_tree: Option<&'a Module>,
    },
    Forth {
        /// The words as they run, with the stacks simulated.
        lowered: &'a Module,
    },
}

#[derive(Template)]
#[template(path = "explain/page.html")]
struct Html<'a> {
    file: &'a str,
    data: String,
}

#[derive(Serialize)]
struct Data<'a> {
    language: &'static str,
    /// The number of the first line of `source`.
    first: u32,
    source: String,
    functions: Vec<Func<'a>>,
    problems: Vec<ProblemRecord>,
    types: Option<Document<'a>>,
    /// The Forth source of the SysY statements that ran, by name.
    words: Vec<(&'a str, String)>,
    diagnostics: Vec<Remark<'a>>,
}

#[derive(Serialize)]
struct Func<'a> {
    name: &'a str,
    first: u32,
    last: u32,
    #[serde(flatten)]
    steps: steps::Steps<'a>,
    code: Option<code::Code>,
}

#[derive(Serialize)]
struct ProblemRecord {
    name: Problem,
    title: &'static str,
    character: &'static str,
}

#[derive(Serialize)]
struct Remark<'a> {
    severity: Severity,
    message: &'a str,
    line: u32,
}

impl Page<'_> {
    pub fn render(&self) -> Result<String, TooLarge> {
        let (first, last) = self.lines();
        self.check_size(first, last)?;
        let keep_tabs =
            |character| if character == '\t' { character } else { printable(character) };
        let lines =
            (first..=last).map(|line| self.file.line_text(line).chars().map(keep_tabs).collect());

        let mut coder = self.module.map(|module| code::Coder::new(self, module));
        let functions = self.trace.chapters.iter().map(|chapter| {
            let (first, last) = self.lines_of(chapter.steps);
            let code = coder.as_mut().zip(chapter.func).map(|(coder, func)| coder.code(func));
            Func { name: chapter.name, first, last, steps: steps::record(self, chapter), code }
        });
        let (language, problems, types) = match &self.language {
            Language::Sysy { proofs, .. } => {
                ("sysy", &Problem::ALL[..], Some(proofs.to_json(SUBJECT_COLUMNS)))
            }
            Language::Forth { .. } => ("forth", &[][..], None),
        };
        let sysy_module = self.module.filter(|_| matches!(self.language, Language::Sysy { .. }));
        let warnings = sysy_module.map(analysis::warnings).unwrap_or_default();
        let remarks = self.diagnostics.iter().chain(&warnings).map(|found| Remark {
            severity: found.severity,
            message: &found.message,
            line: self.line(found.primary.span),
        });
        let data = Data {
            language,
            first,
            source: lines.collect::<Vec<String>>().join("\n"),
            functions: functions.collect(),
            problems: problems
                .iter()
                .map(|&name| ProblemRecord {
                    name,
                    title: name.title(),
                    character: name.character(),
                })
                .collect(),
            types,
            words: steps::definitions(self),
            diagnostics: remarks
                .filter(|remark| (first..=last).contains(&remark.line) || !self.is_excerpt)
                .collect(),
        };
        // With no `<` in it, nothing in the JSON can end its script element.
        let data = serde_json::to_string(&data).expect("the records have no map with odd keys");
        let data = data.replace('<', "\\u003c");
        Ok(Html { file: self.file.name(), data }.to_string())
    }

    /// The first and last line to show.
    fn lines(&self) -> (u32, u32) {
        let parts = self.trace.chapters.iter().map(|chapter| self.lines_of(chapter.steps));
        let excerpt = parts.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).filter(|_| self.is_excerpt);
        let end = self.file.text().trim_end().len();
        excerpt.unwrap_or((1, self.file.line(self.file.span_of(end..end))))
    }

    fn lines_of(&self, steps: &[Step]) -> (u32, u32) {
        let lines = || steps.iter().map(|step| self.line(step.span)).filter(|&line| line > 0);
        (lines().min().unwrap_or(1), lines().max().unwrap_or(1))
    }

    /// 0 for a span outside the file.
    fn line(&self, span: Span) -> u32 {
        if self.file.contains(span) { self.file.line(span) } else { 0 }
    }

    fn check_size(&self, first: u32, last: u32) -> Result<(), TooLarge> {
        let sizes = [
            ((last - first + 1) as usize, MOST_LINES, "line"),
            (
                self.file.line_range(last).end - self.file.line_range(first).start,
                MOST_BYTES,
                "byte",
            ),
            (
                self.trace.chapters.iter().map(|chapter| chapter.steps.len()).sum(),
                MOST_STEPS,
                "step",
            ),
        ];
        let Some((size, most, unit)) = sizes.into_iter().find(|(size, most, _)| size > most) else {
            return Ok(());
        };
        let (subject, help) = match self.is_excerpt {
            true => ("function", "pick a smaller function, or use `trace`, `types` and `analyze`"),
            false => ("program", "pick one function with `--function NAME`"),
        };
        let (size, most) = (count(size, unit), count(most, unit));
        let message = format!(
            "the {subject} is too large for a page: it has {size}, and the limit is {most}"
        );
        Err(TooLarge { message, help: help.to_owned() })
    }
}
