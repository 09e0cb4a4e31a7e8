//! Every view as data, for the page of `explain` and for the playground.
//!
//! The scripts in `web/views` draw it, and `records.js` there declares the same types as the
//! records here.

mod code;
mod html;
mod remark;
mod run;
mod steps;

use serde::Serialize;

pub use remark::Remark;
pub use run::{Recording, USUAL_STEPS};

use super::flow::Problem;
use super::text::{count, printable};
use super::trace::TraceView;
use super::traced::ByLanguage;
use super::types::{Document, Proofs};
use super::{TooLarge, Traced};
use crate::control::Step;
use crate::source::{Position, SourceFile, Span};

/// What a browser shows without delay.
const MAX_LINES: usize = 10_000;
const MAX_BYTES: usize = 400_000;
const MAX_STEPS: usize = 20_000;
/// The room for the subject of a judgment.
const SUBJECT_COLUMNS: usize = 44;

const NOT_UTF8: &str = "This file is not UTF-8, so some of its characters show as \u{FFFD}. \
    Save it as UTF-8 to see them.";

/// What one compilation left to show.
pub struct Page<'a> {
    traced: &'a Traced,
    file: &'a SourceFile,
    /// The page has a part for each of this trace's definitions.
    trace: TraceView<'a>,
    /// Whether only their lines are shown, and not the whole file.
    is_excerpt: bool,
    proofs: Option<Proofs<'a>>,
}

/// Which graphs to lay out, as that takes most of the time. A number is a function's place
/// on the page.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pictures {
    /// Every function's, for `explain`.
    All,
    /// No graph.
    None,
    /// That of one function's Graph view.
    GraphOf(usize),
    /// That of one function's Analysis view, with its tables.
    AnalysesOf(usize),
}

/// The whole of the page's JSON.
#[derive(Serialize)]
struct Data<'a> {
    language: &'static str,
    file: &'a str,
    /// The number of the first line of `source`.
    first: u32,
    source: String,
    functions: Vec<Func<'a>>,
    problems: Vec<ProblemRecord>,
    types: Option<Document<'a>>,
    run: Option<&'a Recording>,
    /// The Forth source of the SysY statements that ran, by name.
    words: Vec<(&'a str, String)>,
    diagnostics: Vec<Remark>,
    notes: Vec<&'a str>,
}

/// A function or a Forth word, with its first and last line.
#[derive(Default, Serialize)]
struct Func<'a> {
    name: &'a str,
    first: u32,
    last: u32,
    #[serde(flatten)]
    steps: steps::Steps<'a>,
    /// Whether the first error comes after these steps.
    fails: bool,
    blocks: Vec<code::Block>,
    code: Option<code::Listings>,
}

/// Where a span starts and ends.
#[derive(Serialize)]
struct Extent {
    start: Position,
    end: Position,
}

/// An analysis that the page offers.
#[derive(Serialize)]
struct ProblemRecord {
    name: Problem,
    title: &'static str,
    character: &'static str,
}

impl<'a> Page<'a> {
    /// A page of the function with this name, or of the whole program.
    pub fn new(traced: &'a Traced, function: Option<&str>) -> Self {
        let mut proofs = match &traced.by_language {
            ByLanguage::Sysy { derivations, .. } => Some(Proofs::new(derivations, &traced.file)),
            ByLanguage::Forth { .. } => None,
        };
        if let (Some(proofs), Some(name)) = (&mut proofs, function) {
            proofs.keep_function(name);
        }
        let (trace, is_excerpt) = (traced.view(function), function.is_some());
        Page { traced, file: &traced.file, trace, is_excerpt, proofs }
    }

    /// Whether there is neither a definition nor an error to show.
    pub fn is_empty(&self) -> bool {
        self.trace.is_empty() && self.traced.first_error().is_none()
    }

    /// One self-contained document.
    pub fn to_html(&self, run: Option<&Recording>) -> Result<String, TooLarge> {
        Ok(html::document(self.file.name(), &self.to_json(Pictures::All, run)?))
    }

    /// The data alone, as the playground takes it.
    pub fn to_json(&self, pictures: Pictures, run: Option<&Recording>) -> Result<String, TooLarge> {
        let (first, last) = self.lines();
        self.check_size()?;
        let keep_tabs =
            |character| if character == '\t' { character } else { printable(character) };
        let lines =
            (first..=last).map(|line| self.file.line_text(line).chars().map(keep_tabs).collect());

        let Traced { diagnostics, sources, .. } = self.traced;
        let shown = diagnostics.iter().filter(|found| {
            let is_in_sight = (first..=last).contains(&self.line(found.primary.span));
            found.is_error() || is_in_sight || !self.is_excerpt
        });
        let problem = |&name: &Problem| ProblemRecord {
            name,
            title: name.title(),
            character: name.character(),
        };
        let (language, problems) = if self.traced.is_forth() {
            ("forth", Vec::new())
        } else {
            ("sysy", Problem::ALL.iter().map(problem).collect())
        };
        let is_garbled = self.file.text().contains(char::REPLACEMENT_CHARACTER);
        let data = Data {
            language,
            file: self.file.name(),
            first,
            source: lines.collect::<Vec<String>>().join("\n"),
            functions: self.functions(pictures),
            problems,
            types: self.proofs.as_ref().map(|proofs| proofs.to_json(SUBJECT_COLUMNS)),
            run,
            words: steps::statement_words(self),
            diagnostics: shown.map(|found| Remark::new(found, sources)).collect(),
            notes: if is_garbled { vec![NOT_UTF8] } else { Vec::new() },
        };
        Ok(serde_json::to_string(&data).expect("the records have no map with odd keys"))
    }

    fn functions(&self, pictures: Pictures) -> Vec<Func<'a>> {
        let module = self.traced.module.as_ref();
        let mut views = module.map(|module| code::CodeViews::new(self, module, pictures));
        let mut functions = Vec::new();
        for (place, definition) in self.trace.definitions.iter().enumerate() {
            let (first, last) = self.lines_of(definition.steps);
            let steps = steps::record(self, definition);
            let mut function =
                Func { name: definition.name, first, last, steps, ..Func::default() };
            if let (Some(views), Some(func)) = (&mut views, definition.func) {
                function.blocks = views.blocks(func);
                if definition.is_finished() && !function.blocks.is_empty() {
                    function.code = Some(views.code(func, place));
                }
            }
            functions.push(function);
        }

        let Some(error) = self.traced.first_error() else { return functions };
        let line = self.line(error.primary.span);
        // The error is in the last definition that is still open. Only a quotation inside it can
        // have ended since.
        let definitions = &self.trace.definitions;
        let failing = match definitions.iter().rposition(|it| !it.is_finished() || it.name != "[:")
        {
            Some(place) if !definitions[place].is_finished() => &mut functions[place],
            _ => functions.push_mut(Func { name: "(top level)", first: line, ..Func::default() }),
        };
        failing.fails = true;
        failing.last = failing.last.max(line);
        functions
    }

    /// The first and last line to show.
    fn lines(&self) -> (u32, u32) {
        let parts = self.trace.definitions.iter().map(|definition| self.lines_of(definition.steps));
        if self.is_excerpt
            && let Some(all) = parts.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        {
            return all;
        }
        (1, self.file.last_line())
    }

    /// The first and last line on which these steps were taken.
    fn lines_of(&self, steps: &[Step]) -> (u32, u32) {
        let lines = || steps.iter().map(|step| self.line(step.span)).filter(|&line| line > 0);
        (lines().min().unwrap_or(1), lines().max().unwrap_or(1))
    }

    /// 0 for a span outside the file.
    fn line(&self, span: Span) -> u32 {
        if self.file.contains(span) { self.file.line(span) } else { 0 }
    }

    /// Line 0 for a span outside the file.
    fn position(&self, span: Span) -> Position {
        self.traced.sources.position(if self.file.contains(span) { span } else { Span::NONE })
    }

    fn extent(&self, span: Span) -> Extent {
        Extent { start: self.position(span), end: self.position(span.after()) }
    }

    /// Refuses at once a page that would be too large.
    pub fn check_size(&self) -> Result<(), TooLarge> {
        let (first, last) = self.lines();
        let bytes = self.file.line_range(last).end - self.file.line_range(first).start;
        let sizes = [
            ((last - first + 1) as usize, MAX_LINES, "line"),
            (bytes, MAX_BYTES, "byte"),
            (self.trace.steps().count(), MAX_STEPS, "step"),
        ];
        let Some((size, most, unit)) = sizes.into_iter().find(|(size, most, _)| size > most) else {
            return Ok(());
        };
        let (subject, help) = if self.is_excerpt {
            ("function", "pick a smaller function, or use `trace`, `types` and `analyze`")
        } else {
            ("program", "pick one function with `--function NAME`")
        };
        let (size, most) = (count(size, unit), count(most, unit));
        let message = format!(
            "the {subject} is too large for a page: it has {size}, and the limit is {most}"
        );
        Err(TooLarge::new(message, help))
    }
}
