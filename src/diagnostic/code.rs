//! The kinds of diagnostic, under names that scripts can rely on.

use super::{Diagnostic, Severity};
use crate::source::Span;

/// What kind of thing a diagnostic reports. A message may be reworded, but its code stays.
/// JSON has it in kebab case, and `docs/diagnostics.md` lists them all.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    // Characters and tokens.
    /// A character that starts no token, such as a full-width `；`.
    StrayCharacter,
    /// Bytes outside a comment that are not UTF-8.
    NotUtf8,
    /// `089`, `1.5f`, or an integer of more than 32 bits.
    BadNumber,
    /// A character constant that is not one byte, or is never closed.
    BadCharacter,
    /// An escape that C does not have.
    BadEscape,
    /// A name that starts with a digit, or is not ASCII.
    BadName,
    /// A `/*` with no end.
    UnclosedComment,
    /// A string that does not end on its line.
    UnclosedString,
    /// At Beihang, `&` or `|` where `&&` or `||` is meant.
    SingleLogicOperator,
    /// A character that a format of `beihang2023` cannot hold.
    FormatCharacter,

    // Grammar.
    /// A syntax error that has no code of its own.
    UnexpectedToken,
    /// A `;` was expected.
    MissingSemicolon,
    /// A `)` was expected.
    MissingParenthesis,
    /// A `]` was expected.
    MissingBracket,
    /// A block is never closed.
    MissingBrace,
    /// A declaration as the body of a statement, or a function inside another.
    MisplacedDeclaration,
    /// Such as a `void` variable, or a `const` parameter.
    BadDeclaration,
    /// An `else` with no `if`.
    StrayElse,
    /// Something of C or Python that SysY lacks.
    ForeignSyntax,
    /// Something that the full language has, and this dialect lacks.
    NotInDialect,

    // Names.
    /// One name, twice in one scope.
    DeclaredTwice,
    /// A variable that is not declared.
    UnknownName,
    /// A function that is not defined.
    UnknownFunction,
    /// A function's name with no call.
    FunctionAsVariable,
    /// A call of a variable.
    VariableAsFunction,
    /// A prototype whose type is not that of its function.
    PrototypeMismatch,
    /// There is no `int main()`.
    BadMain,

    // Types.
    /// An array, a string or a `void` call where a number is needed.
    NotANumber,
    /// A float where only an int will do.
    NotAnInt,
    /// A subscript too many.
    NotAnArray,
    /// Types that do not convert.
    MixedTypes,
    /// A call with too few or too many arguments.
    ArgumentCount,
    /// An argument that does not fit its parameter.
    ArgumentType,
    /// A `%` that starts no conversion, or is printed as text.
    FormatConversion,
    /// A format with too few or too many arguments.
    FormatCount,
    /// An argument that does not fit its conversion.
    FormatType,
    /// An assignment to a constant.
    AssignsConstant,
    /// An assignment to what is neither a variable nor an element.
    NotAssignable,
    /// `return e;` in a `void` function.
    VoidReturnsValue,
    /// `return;` in a function that has a result.
    ReturnNeedsValue,
    /// At Beihang, a function with a result that does not end in `return`.
    LastItemNotReturn,

    // Constants and initialisers.
    /// A variable or a call in a constant expression.
    NotConstant,
    /// A literal that its type cannot hold.
    OutOfRange,
    /// A divisor that is the constant 0.
    DivisionByZero,
    /// A length that is missing, negative or out of place.
    BadDimension,
    /// An initialiser that is missing, or has the wrong shape.
    BadInitialiser,

    // Statements.
    /// `break` or `continue` with nothing to leave.
    OutsideLoop,
    /// `case` or `default` with no `switch`.
    OutsideSwitch,
    /// One label, twice in one `switch`.
    RepeatedLabel,
    /// An error that a statement's word reports with `refuse`.
    RefusedByWord,
    /// A word that fails, or breaks the rules for words.
    FaultyWord,
    /// A word that is used as a statement, but is not in `statements`.
    WrongWordList,

    // What is valid, but is likely to be a mistake.
    /// `++x` inside an expression, where it is two signs.
    DoubledSign,
    /// `while (i < n);`
    EmptyBody,
    /// `0 < x < 10`
    ChainedComparison,
    /// `x == 5;`
    UnusedComparison,
    /// A constant subscript outside its dimension.
    SubscriptOutside,
    /// `float f = 1 / 2;`
    LostFraction,
    /// A variable that may be read before it is set.
    ReadBeforeSet,
    /// Code that no path leads to.
    UnreachableCode,
    /// A path to the end of a function that has a result.
    MissingReturn,

    // Running.
    /// The program cannot go on, as after a division by 0.
    Fault,
    /// What only a checked run stops at.
    UndefinedBehaviour,
    /// A Forth program that is only being looked at wrote a file, or ran a command.
    Discarded,

    /// A program is past one of the stated limits.
    Limit,
    /// Anything else that stops a command, such as a file that cannot be read.
    Failure,
}

impl Code {
    pub(crate) fn error(self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, span, message).code(self)
    }

    pub(crate) fn warning(self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Warning, span, message).code(self)
    }

    pub(crate) fn fault(self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Fault, span, message).code(self)
    }
}
