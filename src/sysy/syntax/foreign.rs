//! Explains a syntax error whose cause is known: C that SysY lacks, or a misspelt keyword.
//!
//! `++` and `+=` cannot be tokens, as `a++b` is SysY. So they are recognised here, from the
//! text around the token at which the parser failed.

use super::parser::Parser;
use super::token::{self, Kind};
use crate::diagnostic::{Diagnostic, closest};
use crate::source::Span;

const POINTERS: &str = "pass an array, as in `int a[]`, or use a global";

/// C's words that SysY lacks, and what to write instead.
const WORDS: &[(&[&str], &str)] = &[
    (&["char"], "use `int`: `getch` and `putch` take characters as their codes"),
    (&["double"], "use `float`"),
    (&["long", "short", "unsigned", "signed", "bool", "size_t"], "use `int`, which has 32 bits"),
    (&["struct", "union", "class"], "use a variable or an array for each member"),
    (&["enum"], "declare a `const int` for each value"),
    (&["static"], "delete it; a variable that must keep its value can be a global"),
    (&["extern", "inline", "register", "volatile", "auto"], "delete it"),
    (&["typedef"], "write the type itself: `int` or `float`"),
    (&["using", "namespace"], "delete the line"),
    (&["and", "or", "not"], "write `&&`, `||` or `!`"),
    (&["elif", "elseif"], "write `else if`"),
    (&["goto"], "use a loop with `break` or `continue`"),
    (&["sizeof"], "keep the length in a constant"),
];

impl Parser<'_> {
    pub(super) fn known_cause(&self) -> Option<Diagnostic> {
        self.foreign_word().or_else(|| self.unknown_statement()).or_else(|| self.foreign_operator())
    }

    fn foreign_word(&self) -> Option<Diagnostic> {
        let opener = self.opener.map(|name| name.span).filter(|span| span.start == self.clause);
        let before = self.file.slice(Span { start: self.clause, end: self.previous.start });
        // In `(char) x` and `sizeof(int)`, the word is further back.
        let earlier = before.trim_end().rsplit(|c: char| !c.is_ascii_alphanumeric()).next();
        let earlier = earlier.filter(|_| matches!(self.file.slice(self.previous), "(" | ")"));
        let earlier = earlier.map(|word| {
            let end = self.clause + before.trim_end().len() as u32;
            Span { start: end - word.len() as u32, end }
        });
        let suspects = [opener, earlier, Some(self.previous), Some(self.token.span)];
        suspects.into_iter().flatten().filter(|span| span.start >= self.clause).find_map(|span| {
            let word = self.file.slice(span);
            let (_, help) = WORDS.iter().find(|(words, _)| words.contains(&word))?;
            Some(lacks(span, &format!("`{word}`"), help))
        })
    }

    /// A statement that starts with an undeclared name, and goes on as no expression does.
    pub(super) fn unknown_statement(&self) -> Option<Diagnostic> {
        let span = self.opener.filter(|name| name.span.start == self.clause)?.span;
        let word = self.file.slice(span);
        let alone = self.previous == span;
        let like_header = self.file.slice(self.previous) == ")";
        let keyword = closest(word, token::keywords());
        match keyword {
            Some(keyword) if alone || like_header || matches!(keyword, "for" | "return") => Some(
                Diagnostic::error(span, format!("unknown word `{word}`"))
                    .help(format!("did you mean `{keyword}`?")),
            ),
            _ if self.nesting > 0 && like_header && self.at(Kind::OpenBrace) => Some(
                Diagnostic::error(span, format!("SysY has no `{word}` statement"))
                    .help("use `if` and `while`, or load a Forth file that adds it with `--words`"),
            ),
            _ if alone && self.at(Kind::Name) => Some(
                Diagnostic::error(span, format!("unknown type `{word}`"))
                    .help("SysY's types are `int` and `float`"),
            ),
            _ => None,
        }
    }

    fn foreign_operator(&self) -> Option<Diagnostic> {
        let here = self.token.span;
        let before = self.file.slice(Span { start: self.clause.min(here.start), end: here.start });
        let after = self.file.slice(Span { start: here.start, end: self.file.span().end });
        // The operator, if the failing token lies in it or comes straight after it.
        let find = |operator: &str| {
            let length = operator.len() as u32;
            let inside = (0..operator.len()).find(|&cut| {
                before.ends_with(&operator[..cut]) && after.starts_with(&operator[cut..])
            });
            let start = inside.map(|cut| here.start - cut as u32).or_else(|| {
                let before = before.trim_end().strip_suffix(operator)?;
                Some(self.clause + before.len() as u32)
            })?;
            Some(Span { start, end: start + length })
        };
        let any = |operators: &[&str]| operators.iter().find_map(|operator| find(operator));
        let spelt = |span| format!("`{}`", self.file.slice(span));
        let previous = self.file.slice(self.previous);
        let after_operand =
            previous.ends_with(|c: char| c.is_ascii_alphanumeric() || "_)]".contains(c));

        Some(if let Some(span) = any(&["++", "--"]) {
            let sign = &self.file.slice(span)[..1];
            lacks(span, &spelt(span), &format!("write `x = x {sign} 1;` as a statement"))
        } else if let Some(span) = any(&["+=", "-=", "*=", "/=", "%="]) {
            let sign = &self.file.slice(span)[..1];
            lacks(span, &spelt(span), &format!("write `x = x {sign} y`"))
        } else if let Some(span) = any(&["<<", ">>"]) {
            lacks(span, "shifts", "multiply or divide by a power of two")
        } else if let Some(span) = find("->").or(after.starts_with('.').then_some(here)) {
            lacks(span, "structures", "use a variable or an array for each member")
        } else {
            match self.file.slice(here) {
                "?" => lacks(here, "`?:`", "use `if` and `else`"),
                "&" if before.contains("scanf") => lacks(here, "`scanf`", "write `x = getint();`"),
                "&" if !after_operand || matches!(previous, "int" | "float") => {
                    lacks(here, "pointers or references", POINTERS)
                }
                "&" => lacks(here, "bitwise `&`", "use `&&` for logic, and `%` and `/` for bits"),
                "|" => lacks(here, "bitwise `|`", "use `||` for logic, and `%` and `/` for bits"),
                "^" | "~" => lacks(here, "bitwise operators", "use `%` and `/` to get at bits"),
                "*" if !before.trim_end().ends_with(['+', '-', '*', '/', '%']) => {
                    lacks(here, "pointers", POINTERS)
                }
                "int" | "float" if previous == "(" && after_type(after).starts_with(')') => {
                    let help = "`int` and `float` convert by themselves: assign to a variable \
                                of that type, or multiply by `1.0`";
                    lacks(here, "casts", help)
                }
                "=" if after_operand && before.contains(['(', '=', '[']) => {
                    Diagnostic::error(here, "an assignment is a statement, and has no value")
                        .help("write `==` to compare, or assign in a statement of its own")
                }
                _ => return None,
            }
        })
    }
}

fn after_type(text: &str) -> &str {
    text.trim_start_matches(char::is_alphabetic).trim_start_matches([' ', '*'])
}

fn lacks(span: Span, what: &str, instead: &str) -> Diagnostic {
    Diagnostic::error(span, format!("SysY has no {what}")).label("this is C").help(instead)
}
