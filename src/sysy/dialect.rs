//! The dialects of SysY, and what each of them lacks.
//!
//! There is one grammar and one checker, for the union of all dialects. Where they meet a
//! [`Feature`], they ask whether the dialect has it.

use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;

/// Which SysY is accepted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Dialect {
    /// SysY 2022 and every extension
    #[default]
    Full,
    /// SysY 2022 exactly
    Sysy2022,
    /// Beihang's course of 2021 to 2023
    Beihang2023,
    /// Beihang's course of 2024: `char`
    Beihang2024,
    /// Beihang's course of 2025: `static`
    Beihang2025,
    /// Beihang's course of 2026: strict types, casts, `switch` and a new library
    Beihang2026,
}

impl Dialect {
    /// The name that `--dialect` takes.
    pub fn name(self) -> &'static str {
        match self {
            Dialect::Full => "full",
            Dialect::Sysy2022 => "sysy2022",
            Dialect::Beihang2023 => "beihang2023",
            Dialect::Beihang2024 => "beihang2024",
            Dialect::Beihang2025 => "beihang2025",
            Dialect::Beihang2026 => "beihang2026",
        }
    }

    /// Whether this is one of Beihang's courses.
    pub fn is_beihang(self) -> bool {
        !matches!(self, Dialect::Full | Dialect::Sysy2022)
    }

    /// Whether every program's `getint` discards the rest of its line, as Beihang's does from 2024.
    pub fn getint_discards_line(self) -> bool {
        matches!(self, Dialect::Beihang2024 | Dialect::Beihang2025 | Dialect::Beihang2026)
    }

    /// Whether nothing converts implicitly, and arithmetic on chars gives a char.
    pub(super) fn has_strict_types(self) -> bool {
        self == Dialect::Beihang2026
    }

    pub(super) fn has(self, feature: Feature) -> bool {
        self == Dialect::Full || feature.row().dialects.contains(&self)
    }

    /// The error for the use of a feature at `span`; none if the dialect has it.
    pub(super) fn refusal(self, feature: Feature, span: Span) -> Option<Diagnostic> {
        if self.has(feature) {
            return None;
        }
        let Row { what, instead, .. } = feature.row();
        Some(self.lacks(span, what, instead))
    }

    /// The error for something that the dialect lacks, and what to write instead.
    #[cold]
    pub(super) fn lacks(self, span: Span, what: &str, instead: &str) -> Diagnostic {
        let (message, label) = if self == Dialect::Sysy2022 {
            (format!("{what} is an extension, which `--strict` refuses"), "not in SysY 2022")
        } else {
            (format!("{what} is not in the dialect `{}`", self.name()), "not in this course")
        };
        Code::NotInDialect.error(span, message).label(label).help(instead)
    }
}

/// Something that the full language has and some dialect lacks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Feature {
    Include,
    Float,
    OctalOrHex,
    Char,
    Static,
    StaticConstant,
    StaticFunction,
    SecondDimension,
    ThirdDimension,
    BracedScalar,
    FullString,
    RunTimeConstant,
    Prototype,
    VoidParameters,
    EarlyCall,
    LateGlobal,
    AfterMain,
    Cast,
    CompoundAssignment,
    Counting,
    ArrayAsStatement,
    StringArgument,
    InputInExpression,
    While,
    Do,
    For,
    ForDeclaration,
    ForCommas,
    ForExpression,
    Switch,
    LabelExpression,
    LooseSwitch,
}

/// What is known of a feature.
struct Row {
    /// Those that have it, besides the full language.
    dialects: &'static [Dialect],
    /// The feature, as a message names it.
    what: &'static str,
    /// What to write in a dialect that lacks it.
    instead: &'static str,
}

impl Feature {
    #[rustfmt::skip]
    fn row(self) -> Row {
        use Dialect::{Beihang2023 as B23, Beihang2024 as B24, Beihang2025 as B25};
        use Dialect::{Beihang2026 as B26, Sysy2022 as S22};
        use Feature::*;
        // A dialect that lacks `for`, `switch` or `char` is said to have their details, so
        // that one use gets one error.
        let (dialects, what, instead): (&[Dialect], _, _) = match self {
            Include => (&[], "`#include`", "delete the line: the library needs no header"),
            Float => (&[S22], "`float`", "use `int`"),
            OctalOrHex => (&[S22], "an octal or hex number", "write it in decimal, with no leading 0"),
            Char => (&[B24, B26], "`char`", "use `int`, and write a character as its code"),
            Static => (&[B25, B26], "`static`", "a variable that must keep its value can be a global"),
            StaticConstant => (&[S22, B23, B24], "a `static` constant", "delete `static`"),
            StaticFunction => (&[S22, B23, B24], "a `static` function", "delete `static`"),
            SecondDimension => (&[S22, B23], "an array of arrays", "use one dimension, and compute the subscript"),
            ThirdDimension => (&[S22, B24, B25, B26], "a third dimension", "use two, and compute a subscript"),
            BracedScalar => (&[], "a list for a variable that is no array", "delete the braces"),
            FullString => (&[S22, B23, B25, B26], "a string with no room for its final 0", "make the array longer"),
            RunTimeConstant => (&[], "a constant that is computed when the program runs", "delete `const`"),
            Prototype => (&[], "a prototype", "delete it, and define the function before its first call"),
            VoidParameters => (&[], "`(void)`", "write `()`"),
            EarlyCall => (&[], "a call before the definition", "move the definition up"),
            LateGlobal => (&[S22], "a global after a function", "move it above the first function"),
            AfterMain => (&[S22], "a function after `main`", "make `main` the last function"),
            Cast => (&[B26], "a cast", "assign the value to a variable of that type"),
            CompoundAssignment => (&[], "a compound assignment", "write it out, as in `x = x + y`"),
            Counting => (&[], "counting with `++` or `--`", "write `x = x + 1` or `x = x - 1`"),
            ArrayAsStatement => (&[B23, B24, B25, B26], "an array as a statement", "add its subscripts, or delete it"),
            StringArgument => (&[], "a string as an argument", "write its text in the format, or keep it in an array"),
            InputInExpression => (&[S22, B25, B26], "input inside an expression or a declaration", "read in a statement of its own, as in `x = getint();`"),
            While => (&[S22, B23, B26], "`while`", "write `for (; c; )`"),
            Do => (&[], "`do`", "write it with another loop"),
            For => (&[B23, B24, B25], "`for`", "write it with `while`"),
            ForDeclaration => (&[S22, B26], "a declaration in `for`", "declare the variable before the loop"),
            ForCommas => (&[S22, B25, B26], "a comma in `for`", "keep one assignment here, and move the others"),
            ForExpression => (&[S22, B26], "a clause of `for` that is no assignment", "make it a statement"),
            Switch => (&[B26], "`switch`", "write it with `if` and `else`"),
            LabelExpression => (&[S22, B23, B24, B25], "a label that is not one literal", "write a number or a character, with no sign"),
            LooseSwitch => (&[S22, B23, B24, B25], "a `switch` that is not a list of arms", "write `{ case 1: … }`, with each declaration and inner statement inside an arm's block"),
        };
        Row { dialects, what, instead }
    }
}
