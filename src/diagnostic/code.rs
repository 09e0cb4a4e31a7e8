//! The kinds of diagnostic, under names that scripts can rely on.

use super::{Diagnostic, Severity};
use crate::source::Span;

/// What kind of thing a diagnostic reports. A message may be reworded, but its code stays.
/// JSON has it in kebab case, and `docs/diagnostics.md` lists them all.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    // Characters and tokens.
    StrayCharacter,
    NotUtf8,
    BadNumber,
    BadCharacter,
    BadEscape,
    BadName,
    UnclosedComment,
    UnclosedString,
    SingleLogicOperator,
    FormatCharacter,

    // Grammar.
    UnexpectedToken,
    MissingSemicolon,
    MissingParenthesis,
    MissingBracket,
    MissingBrace,
    MisplacedDeclaration,
    BadDeclaration,
    StrayElse,
    ForeignSyntax,
    NotInDialect,

    // Names.
    DeclaredTwice,
    UnknownName,
    UnknownFunction,
    FunctionAsVariable,
    VariableAsFunction,
    PrototypeMismatch,
    BadMain,

    // Types.
    NotANumber,
    NotAnInt,
    NotAnArray,
    MixedTypes,
    ArgumentCount,
    ArgumentType,
    FormatConversion,
    FormatCount,
    FormatType,
    AssignsConstant,
    NotAssignable,
    VoidReturnsValue,
    ReturnNeedsValue,
    LastItemNotReturn,

    // Constants and initialisers.
    NotConstant,
    OutOfRange,
    DivisionByZero,
    BadDimension,
    BadInitialiser,

    // Statements.
    OutsideLoop,
    OutsideSwitch,
    RepeatedLabel,
    RefusedByWord,
    FaultyWord,
    WrongWordList,

    // What is valid, but is likely to be a mistake.
    DoubledSign,
    EmptyBody,
    ChainedComparison,
    UnusedComparison,
    SubscriptOutside,
    LostFraction,
    ReadBeforeSet,
    UnreachableCode,
    MissingReturn,

    // Running.
    Fault,
    UndefinedBehaviour,
    /// A Forth program that is only being looked at wrote a file, or ran a command.
    Discarded,

    /// A program is past one of the stated limits.
    Limit,
    /// Anything else that stops a command, such as a file that cannot be read.
    Failure,
}

impl Code {
    pub fn error(self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, span, message).code(self)
    }

    pub fn warning(self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Warning, span, message).code(self)
    }
}
