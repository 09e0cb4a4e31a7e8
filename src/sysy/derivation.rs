//! Typing derivations as plain data, recorded by the checker while it compiles.
//!
//! Judgments refer to their premises by handle, so a tree of any depth is safe to drop.
//! A premise's handle is always less than its conclusion's.

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::source::Span;

/// The proof trees of one file.
#[derive(Debug, Default, Clone)]
pub struct Derivations {
    /// One tree for each top-level definition, in the order of the source.
    pub roots: Vec<Judgment>,
    /// Every judgment of every tree.
    pub judgments: PrimaryMap<Judgment, JudgmentData>,
    /// Every assumption of every Γ.
    pub assumptions: PrimaryMap<Assumption, AssumptionData>,
}

/// The handle of a [`JudgmentData`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Judgment(u32);
entity_impl!(Judgment, "judgment");

/// The handle of an [`AssumptionData`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Assumption(u32);
entity_impl!(Assumption, "assumption");

/// `Γ ⊢ subject : ty`, and how it was concluded.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct JudgmentData {
    /// The rule that concludes it.
    pub rule: Rule,
    /// Γ, by its newest assumption; none where it holds only the library.
    pub context: Option<Assumption>,
    /// The expression, statement or definition.
    pub subject: Span,
    /// Such as `int`, `float[][3]` or, for a statement, `unit`. None if this rule or one
    /// above it failed, so these judgments are the path to each failure.
    pub ty: Option<String>,
    /// In the order of the source.
    pub premises: Vec<Judgment>,
    /// The premise that is no judgment, such as `x : int ∈ Γ`.
    pub condition: Option<String>,
    /// Why this very rule does not apply, in the words of the error.
    pub failure: Option<Failure>,
    /// What a declaration adds to Γ for the code after it.
    pub extends: Option<Assumption>,
}

/// The premise that does not hold.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    /// The subject of the premise at fault, or of the conclusion if a condition fails.
    pub span: Span,
    /// The message of the error.
    pub reason: String,
}

/// `name : ty`, on top of an older Γ. A function's result type is held under `return`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AssumptionData {
    /// A variable, a function or `return`.
    pub name: String,
    /// Such as `const int[4]` or `(int, float[]) → void`.
    pub ty: String,
    /// Where the name is declared.
    pub span: Span,
    /// The rest of Γ.
    pub older: Option<Assumption>,
}

impl Derivations {
    /// The assumptions of a Γ, newest first. A newer one hides an older one of the same name.
    pub fn context(&self, newest: Option<Assumption>) -> impl Iterator<Item = Assumption> {
        std::iter::successors(newest, |&assumption| self.assumptions[assumption].older)
    }
}

/// A typing rule. Each is a function of `typing`, under its statement.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Rule {
    /// `1`
    Int,
    /// `1.`
    Float,
    /// `'a'`
    Char,
    /// `"…"`
    String,
    /// A name.
    Var,
    /// `a[i]`
    Index,
    /// `f(…)`
    Call,
    /// `-e` or `+e`
    Sign,
    /// `!e`
    Not,
    /// `+`, `-`, `*` or `/`
    Arith,
    /// `%`
    Rem,
    /// `<`, `==` and the like.
    Compare,
    /// `&&` or `||`
    Logic,
    /// An implicit conversion to `float`.
    ToFloat,
    /// An implicit conversion to `int`.
    ToInt,
    /// An implicit conversion to `char`.
    ToChar,
    /// `(int) e` and the like.
    Cast,
    /// A braced initialiser.
    List,
    /// `x = e`. This and all after it are the rules of statements and definitions.
    Assign,
    /// A compound assignment, `++` or `--`.
    Update,
    /// An expression as a statement.
    Discard,
    /// A lone `;`.
    Empty,
    /// A block: a sequence of statements.
    Seq,
    /// The declaration of one variable.
    Decl,
    /// `if`, with or without `else`.
    If,
    /// A `while` loop.
    While,
    /// A `do` loop.
    Do,
    /// A `for` loop.
    For,
    /// A `switch` and its body.
    Switch,
    /// A statement under `case` or `default`.
    Label,
    /// `break;`
    Break,
    /// `continue;`
    Continue,
    /// `return`, with or without a value.
    Return,
    /// A statement that a words file adds.
    Word,
    /// A function's definition.
    Fun,
    /// A prototype.
    Proto,
}

impl Rule {
    /// The name beside the rule's line.
    pub fn name(self) -> String {
        format!("{self:?}")
    }

    /// Whether the subject is a statement or a definition, and not an expression.
    pub fn is_statement(self) -> bool {
        self as u8 >= Rule::Assign as u8
    }
}
