//! Explains a syntax error whose cause is known: a habit from another language, or a misspelt
//! keyword.
//!
//! `++` cannot be a token, as `a++b` is SysY. So it is recognised here, with other operators,
//! from the text around the token at which the parser failed.

use super::parser::Parser;
use super::token::{self, Kind};
use crate::diagnostic::{Code, Diagnostic, closest};
use crate::source::Span;

const POINTERS: &str = "pass an array, as in `int a[]`, or use a global";

/// C's words that SysY lacks, and what to write instead.
const WORDS: &[(&[&str], &str)] = &[
    (&["double"], "use `float`"),
    (&["long", "short", "unsigned", "signed", "bool", "size_t"], "use `int`, which has 32 bits"),
    (&["struct", "union", "class"], "use a variable or an array for each member"),
    (&["enum"], "declare a `const int` for each value"),
    (&["extern", "inline", "register", "volatile", "auto"], "delete it"),
    (&["typedef"], "write the type itself: `int` or `float`"),
    (&["using", "namespace"], "delete the line"),
    (&["elseif"], "write `else if`"),
    (&["goto"], "use a loop with `break` or `continue`"),
    (&["sizeof"], "keep the length in a constant"),
];

/// The same for Python's words.
const PYTHON_WORDS: &[(&str, &str)] = &[
    ("and", "write `&&`"),
    ("or", "write `||`"),
    ("not", "write `!`"),
    ("elif", "write `else if`"),
    ("def", "start a function with its result type, as in `int f(int n) { … }`"),
];

impl Parser<'_> {
    /// A better error for the next token than that it is unexpected, if there is one.
    pub(super) fn known_cause(&self) -> Option<Diagnostic> {
        self.foreign_word()
            .or_else(|| self.unknown_statement())
            .or_else(|| self.wrong_subscript())
            .or_else(|| self.foreign_operator())
    }

    /// The clause up to the next token, and the file from that token on.
    fn text_around(&self) -> (&str, &str) {
        let here = self.token.span.start;
        let before = Span { start: self.clause.min(here), end: here };
        (self.text(before), self.text(Span { start: here, ..self.file.span() }))
    }

    /// A word of C or Python at the start of the clause, or near the next token.
    fn foreign_word(&self) -> Option<Diagnostic> {
        let opener = self.opener.filter(|span| span.start == self.clause);
        let before = self.text(Span { start: self.clause, end: self.previous.start });
        // In `(char) x` and `sizeof(int)`, the word is further back.
        let mut earlier = None;
        if matches!(self.text(self.previous), "(" | ")") {
            let end = self.clause + before.trim_end().len() as u32;
            let length =
                before.trim_end().bytes().rev().take_while(u8::is_ascii_alphanumeric).count();
            earlier = Some(Span { start: end - length as u32, end });
        }
        let suspects = [opener, earlier, Some(self.previous), Some(self.token.span)];
        suspects.into_iter().flatten().filter(|span| span.start >= self.clause).find_map(|span| {
            let word = self.text(span);
            if let Some((_, help)) = PYTHON_WORDS.iter().find(|row| row.0 == word) {
                return Some(lacks(span, &format!("`{word}`"), help).label("this is Python"));
            }
            let (_, help) = WORDS.iter().find(|(words, _)| words.contains(&word))?;
            Some(lacks(span, &format!("`{word}`"), help))
        })
    }

    /// Whether the statement starts with an undeclared name that is a word of another language.
    pub(super) fn starts_with_foreign_word(&self) -> bool {
        let Some(opener) = self.opener else { return false };
        let cause = self.foreign_word();
        cause.is_some_and(|cause| cause.primary.span == opener)
    }

    /// `a[]` or `a[i, j]`.
    fn wrong_subscript(&self) -> Option<Diagnostic> {
        let here = self.token.span;
        if self.at(Kind::CloseBracket) && self.text(self.previous) == "[" {
            let error = Code::UnexpectedToken
                .error(self.previous.to(here), "these brackets hold no subscript");
            return Some(error.help("to pass a whole array, write only its name, as in `f(a)`"));
        }
        let (before, after) = self.text_around();
        // A forgotten `]` may come before a comma too, but then no `]` is left over after it.
        let is_inside = before.matches('[').count() > before.matches(']').count();
        let next_bracket = after.find(['[', ']', ';']).map(|at| after.as_bytes()[at]);
        if self.at(Kind::Comma) && is_inside && next_bracket == Some(b']') {
            let error = Code::ForeignSyntax.error(here, "each dimension has brackets of its own");
            return Some(error.label("a comma cannot part them").help("write `a[i][j]`"));
        }
        None
    }

    /// A statement that starts with an undeclared name, and goes on as no expression does.
    pub(super) fn unknown_statement(&self) -> Option<Diagnostic> {
        let span = self.opener.filter(|span| span.start == self.clause)?;
        let word = self.text(span);
        let alone = self.previous == span;
        let like_header = self.text(self.previous) == ")";
        if alone && matches!(word, "case" | "default") {
            return Some(outside_switch(span));
        }
        if let Some(keyword) = closest(word, token::keywords())
            && (alone || like_header || matches!(keyword, "for" | "return"))
        {
            let error = Code::UnexpectedToken.error(span, format!("unknown word `{word}`"));
            return Some(error.help(format!("did you mean `{keyword}`?")));
        }
        if self.nesting > 0 && like_header && self.at(Kind::OpenBrace) {
            let error = Code::ForeignSyntax.error(span, format!("SysY has no `{word}` statement"));
            let help = "use `if` and `while`, or load a Forth file that adds it with `--words`";
            return Some(error.help(help));
        }
        if alone && self.at(Kind::Name) {
            let error = Code::UnexpectedToken.error(span, format!("unknown type `{word}`"));
            return Some(error.help("the types are `int`, `float` and `char`"));
        }
        None
    }

    /// An operator that C has and SysY lacks, or an assignment that is used as a value.
    fn foreign_operator(&self) -> Option<Diagnostic> {
        let here = self.token.span;
        let (before, after) = self.text_around();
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
        let spelt = |span| format!("`{}`", self.text(span));
        let previous = self.text(self.previous);
        let after_operand =
            previous.ends_with(|c: char| c.is_ascii_alphanumeric() || "_)]".contains(c));

        Some(if let Some(span) = any(&["++", "--"]) {
            let sign = &self.text(span)[..1];
            let message = format!("{} cannot stand inside an expression", spelt(span));
            Code::ForeignSyntax
                .error(span, message)
                .help(format!("count in a statement of its own, as in `x = x {sign} 1;`"))
        } else if self.token.kind.is_compound_assignment() {
            has_no_value(here).help("assign in a statement of its own")
        } else if let Some(span) = any(&["<<", ">>"]) {
            lacks(span, "shifts", "multiply or divide by a power of two")
        } else if find("->").is_some() || after.starts_with('.') {
            let span = find("->").unwrap_or(here);
            lacks(span, "structures", "use a variable or an array for each member")
        } else {
            match self.text(here) {
                "?" => lacks(here, "`?:`", "use `if` and `else`"),
                "&" if before.contains("scanf") => lacks(here, "`scanf`", "write `x = getint();`"),
                "&" if !after_operand || matches!(previous, "int" | "float" | "char") => {
                    lacks(here, "pointers or references", POINTERS)
                }
                "&" => lacks(here, "bitwise `&`", "use `&&` for logic, and `%` and `/` for bits"),
                "|" => lacks(here, "bitwise `|`", "use `||` for logic, and `%` and `/` for bits"),
                "^" | "~" => lacks(here, "bitwise operators", "use `%` and `/` to get at bits"),
                "*" if !before.trim_end().ends_with(['+', '-', '*', '/', '%']) => {
                    lacks(here, "pointers", POINTERS)
                }
                "=" if after_operand && before.contains('=') && !before.contains('(') => {
                    Code::ForeignSyntax
                        .error(here, "assignments cannot be chained")
                        .label("an assignment has no value to pass on")
                        .help("write one statement for each variable, as in `b = 0; a = b;`")
                }
                "=" if after_operand && before.contains(['(', '=', '[']) => has_no_value(here)
                    .help("write `==` to compare, or assign in a statement of its own"),
                _ => return None,
            }
        })
    }
}

pub fn outside_switch(label: Span) -> Diagnostic {
    Code::OutsideSwitch.error(label, "this label is outside any `switch`")
}

fn has_no_value(assignment: Span) -> Diagnostic {
    Code::ForeignSyntax.error(assignment, "an assignment is a statement, and has no value")
}

fn lacks(span: Span, what: &str, instead: &str) -> Diagnostic {
    Code::ForeignSyntax.error(span, format!("SysY has no {what}")).label("this is C").help(instead)
}
