//! Beihang's error task: the `error.txt` that a student's compiler must write.
//!
//! Nothing is checked here. Each letter of the course stands for some of the compiler's codes.

use std::collections::BTreeMap;

use super::dialect::Dialect;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::SourceFile;

/// The letter under which a year's course lists this error; none if the task leaves it out.
pub fn letter(error: &Diagnostic, dialect: Dialect) -> Option<char> {
    use Code::*;
    let strict_types = dialect.has_strict_types();
    Some(match error.code {
        FormatCharacter => 'a',
        SingleLogicOperator if dialect != Dialect::Beihang2023 => 'a',
        DeclaredTwice => 'b',
        FunctionAsVariable | VariableAsFunction if strict_types => 'e',
        UnknownName | UnknownFunction | FunctionAsVariable | VariableAsFunction => 'c',
        ArgumentCount => 'd',
        ArgumentType => 'e',
        MixedTypes | NotANumber | NotAnInt | NotAnArray | NotAssignable | FormatType
            if strict_types =>
        {
            'e'
        }
        VoidReturnsValue => 'f',
        LastItemNotReturn => 'g',
        AssignsConstant => 'h',
        MissingSemicolon => 'i',
        MissingParenthesis => 'j',
        MissingBracket => 'k',
        FormatCount => 'l',
        OutsideLoop => 'm',
        RepeatedLabel if dialect == Dialect::Beihang2026 => 'n',
        _ => return None,
    })
}

/// A line `LINE LETTER` for each line of `file` that has an error of the task.
pub fn text(diagnostics: &[Diagnostic], file: &SourceFile, dialect: Dialect) -> String {
    // The course promises one error on a line. If we find more, then the others come of our
    // guess at what a missing token meant, so an error of spelling or grammar wins.
    let is_of_syntax = |letter| matches!(letter, 'a' | 'i' | 'j' | 'k');
    let mut letters = BTreeMap::new();
    for error in diagnostics {
        let Some(letter) = letter(error, dialect) else { continue };
        let listed = letters.entry(file.line(error.construct)).or_insert(letter);
        if is_of_syntax(letter) && !is_of_syntax(*listed) {
            *listed = letter;
        }
    }
    letters.iter().map(|(line, letter)| format!("{line} {letter}\n")).collect()
}
