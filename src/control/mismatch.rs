//! Control structures that do not fit together, and how to say so.

use super::{Control, Entry, Kind, Lot};
use crate::diagnostic::{Diagnostic, Note};
use crate::source::{Interner, Span};

/// Why a control word refuses the stack.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mismatch {
    /// The top of the stack is not of this kind.
    Expected(Kind),
    /// `CS-PICK`, `CS-ROLL` or `CS-DROP` reached something else than an entry.
    NoEntry,
    ResolvedTwice(Entry),
    /// The definition ended, and this orig had left the stack with its hole open.
    Unresolved(Entry),
    /// No gathering is open.
    NoLoop(Lot),
    /// `IF` or `UNTIL` ran in SysY with no condition compiled.
    NoCondition,
}

/// Legal Forth that is probably a mistake.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Warning {
    /// The path that reaches `span` holds `excess` more cells than the one through `other`.
    Unequal { span: Span, other: Entry, excess: i32 },
    /// A branch back lacks a local that was taken to be visible at its dest.
    Optimistic { span: Span, dest: Entry },
}

/// A longer stack is shown by its top.
const SHOWN_ENTRIES: usize = 12;

impl Control {
    /// Shows both parties, the stack and the fix. `cells` is the data stack, and `word` the word
    /// at `span` that ran into the mismatch.
    pub fn explain(
        &self,
        mismatch: Mismatch,
        cells: &[i64],
        word: &str,
        span: Span,
        names: &Interner,
    ) -> Diagnostic {
        let error = |message: &str| Diagnostic::error(span, message);
        // What the word itself has pushed so far is no part of what its user wrote.
        let own = |entry: Entry| entry.span == span && names[entry.word] == *word;
        let mut cells = cells.to_vec();
        cells.retain(|&cell| {
            self.entry(cell).is_none_or(|it| it.kind == Kind::Defstart || !own(it))
        });
        let mut diagnostic = match mismatch {
            Mismatch::Expected(wanted) => self.expected(wanted, &cells, word, span, names),
            Mismatch::NoEntry => error("expected a control-flow stack entry")
                .label(format!("{word} reaches past the entries"))
                .help("entries are counted from 0, which is the top"),
            Mismatch::ResolvedTwice(orig) => error("the orig is resolved twice")
                .label(format!("{word} resolves it again"))
                .related(orig.span, "this branch already has its target")
                .help("a forward branch has one target: copy only dests with `CS-PICK`"),
            Mismatch::Unresolved(orig) => {
                let message = "Control structure mismatch: an orig is never resolved";
                Diagnostic::error(orig.span, message)
                    .label(format!("`{}` branches forward, to nowhere", &names[orig.word]))
                    .related(span, "the definition ends here")
                    .help("resolve every orig with `THEN`; only a dest may be dropped")
            }
            Mismatch::NoLoop(Lot::Continues) => error("expected dest, found no open CASE or loop")
                .label(format!("{word} belongs inside one"))
                .help(
                    "open one first with `CASE`, or in a word of your own with `continues gather`",
                ),
            Mismatch::NoLoop(Lot::Breaks) => error("expected do-dest, found no open loop")
                .label(format!("{word} belongs inside a loop"))
                .help("only a counted loop can be left this way; leave `BEGIN` with `WHILE`"),
            Mismatch::NoCondition => error("there is no condition to branch on")
                .label(format!("`{word}` tests one here"))
                .help("compile a condition before each `IF` and `UNTIL`"),
        };
        let text = self.describe(&cells, names);
        diagnostic.notes.insert(0, Note { title: "control-flow stack", text });
        diagnostic
    }

    /// The top of `cells` is not of the kind that `word` wants.
    fn expected(
        &self,
        wanted: Kind,
        cells: &[i64],
        word: &str,
        span: Span,
        names: &Interner,
    ) -> Diagnostic {
        let top = cells.last().map(|&cell| self.entry(cell).ok_or(cell));
        let found = match top {
            Some(Ok(entry)) => entry.kind.noun().to_owned(),
            Some(Err(number)) => format!("the number {number}"),
            None => "an empty stack".to_owned(),
        };
        let (heading, role, opener) = match wanted {
            Kind::Defstart => ("Control structure mismatch", "ends the definition", ":"),
            Kind::Dest => ("expected dest", "branches back to a dest", "BEGIN"),
            Kind::DoDest => ("expected do-dest", "ends a counted loop", "DO"),
            Kind::Scopestart => ("expected scope", "ends a scope", "SCOPE"),
            Kind::LiveOrig | Kind::DeadOrig => ("expected orig", "resolves an orig", "IF"),
        };
        let mut diagnostic = Diagnostic::error(span, format!("{heading}, found {found}"))
            .label(format!("{word} {role}"));
        let top = top.and_then(Result::ok);
        if let Some(entry) = top {
            diagnostic = diagnostic.related(entry.span, format!("this {found} is on top"));
        }
        let mut entries = cells.iter().rev().map(|&cell| self.entry(cell));
        // How far down the entry that is wanted lies, and what would close the one on top.
        let below = entries.position(|entry| entry.is_some_and(|it| it.kind.fits(wanted)));
        let closer = top
            .and_then(|entry| Some((&names[entry.word], closer(entry.kind, &names[entry.word])?)));
        let roll =
            |depth| format!("bring the {} to the top with `[ {depth} CS-ROLL ]`", wanted.noun());
        let help = match (below, closer) {
            (Some(depth), Some((open, closer))) if wanted != Kind::Defstart => {
                diagnostic = diagnostic.help(roll(depth));
                format!("or, if `{open}` was meant to nest, close it first with {closer}")
            }
            (Some(_), None) if top.is_none() => {
                "a number was left on the stack while compiling: drop it, or use `LITERAL`".into()
            }
            (Some(depth), None) => roll(depth),
            (Some(_), Some((open, closer))) => format!("close `{open}` with {closer} first"),
            (_, Some((open, closer))) => format!("`{open}` is closed by {closer}"),
            _ if wanted.is_orig() && word.eq_ignore_ascii_case("repeat") => {
                "this loop has no `WHILE`: add one, or end the loop with `AGAIN`".into()
            }
            _ => format!("no `{opener}` is open here"),
        };
        diagnostic.help(help)
    }

    /// The entries among `cells` from bottom to top, as in `defstart  dest(BEGIN)`.
    pub fn describe(&self, cells: &[i64], names: &Interner) -> String {
        let entries = cells.iter().rev().filter_map(|&cell| self.entry(cell));
        let mut shown: Vec<String> = (entries.take(SHOWN_ENTRIES + 1))
            .map(|entry| match entry.kind {
                Kind::Defstart => entry.kind.to_string(),
                kind => format!("{}({})", kind.noun(), &names[entry.word]),
            })
            .collect();
        if let Some(last) = shown.get_mut(SHOWN_ENTRIES) {
            *last = "…".into();
        }
        shown.reverse();
        if shown.is_empty() { "empty".into() } else { shown.join("  ") }
    }
}

/// The words that close what `opener` has left on the stack.
fn closer(kind: Kind, opener: &str) -> Option<&'static str> {
    let is = |word: &str| opener.eq_ignore_ascii_case(word);
    match kind {
        Kind::Defstart => None,
        _ if is("case") => Some("`ENDCASE`"),
        _ if is("of") || is("?of") => Some("`ENDOF`"),
        _ if is("for") => Some("`NEXT`"),
        _ if is("try") => Some("`IFERROR`, `RESTORE` or `ENDTRY-IFERROR`"),
        Kind::LiveOrig | Kind::DeadOrig => Some("`THEN`"),
        Kind::Dest => Some("`AGAIN`, `UNTIL` or `REPEAT`"),
        Kind::DoDest => Some("`LOOP` or `+LOOP`"),
        Kind::Scopestart => Some("`ENDSCOPE`"),
    }
}

impl Warning {
    pub fn to_diagnostic(self) -> Diagnostic {
        match self {
            Warning::Unequal { span, other, excess } => {
                let cells = if excess.abs() == 1 { "cell" } else { "cells" };
                let more = if excess > 0 { "more" } else { "fewer" };
                let (path, rival) = if other.kind.is_orig() {
                    ("the path that falls through", "than the one that branches from here")
                } else {
                    ("each turn of the loop", "than it found here")
                };
                Diagnostic::warning(span, "paths join with unequal stack depths")
                    .label(format!("{path} leaves {} {more} {cells}", excess.abs()))
                    .related(other.span, rival)
                    .help("this is legal; if it is not meant, drop or push cells on one path")
            }
            Warning::Optimistic { span, dest } => {
                Diagnostic::warning(span, "a local may be used before it is defined")
                    .label("this path lacks a local")
                    .related(dest.span, "that was taken to be visible here")
                    .help("define the local before the loop, or end its `SCOPE` before `BEGIN`")
            }
        }
    }
}
