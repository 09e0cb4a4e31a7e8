//! Tokens, and the symbols that every compilation starts with.

use cranelift_entity::EntityRef;

use crate::source::{Interner, Span, Symbol};
use crate::sysy::library::{BUILTINS, Builtin};
use crate::sysy::scalar::Scalar;

/// A word, a number, a string or a punctuation mark.
#[derive(Debug, Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    /// The spelling of a name, keyword or punctuation mark; for the rest, that of the kind.
    pub symbol: Symbol,
    /// The bits of a number.
    pub bits: u32,
    pub span: Span,
}

impl Token {
    /// A token with no spelling or value of its own.
    #[inline(always)]
    pub fn new(kind: Kind, span: Span) -> Token {
        Token { kind, symbol: kind.symbol(), bits: 0, span }
    }

    pub fn name(self) -> Name {
        Name { symbol: self.symbol, span: self.span }
    }

    /// The type that this token spells, if it is `int`, `float` or `char`.
    pub fn scalar(self) -> Option<Scalar> {
        match self.kind {
            Kind::Int => Some(Scalar::Int),
            Kind::Float => Some(Scalar::Float),
            Kind::Name if self.symbol == known::char() => Some(Scalar::Char),
            _ => None,
        }
    }
}

/// One mention of a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

/// Defines [`Kind`], and the table of its spellings in the same order.
macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident $spelling:literal)*) => {
        /// What a token is. Related kinds stand together, so that a range tests for them.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Kind { $($(#[$doc])* $kind),* }

        const KINDS: &[(Kind, &str)] = &[$((Kind::$kind, $spelling)),*];
    };
}

kinds! {
    Const "const"  Int "int"  Float "float"  Void "void"
    If "if"  Else "else"  While "while"  Break "break"  Continue "continue"  Return "return"

    OpenParen "("  CloseParen ")"  OpenBracket "["  CloseBracket "]"  OpenBrace "{"  CloseBrace "}"
    Comma ","  Semicolon ";"  Assign "="  Not "!"
    Plus "+"  Minus "-"  Star "*"  Slash "/"  Percent "%"
    Less "<"  LessOrEqual "<="  Greater ">"  GreaterOrEqual ">="  Equal "=="  NotEqual "!="
    And "&&"  Or "||"
    PlusAssign "+="  MinusAssign "-="  StarAssign "*="  SlashAssign "/="  PercentAssign "%="
    /// ASCII punctuation that only a words file can give a use, such as `:`.
    Mark "a mark"

    Name "a name"  IntLiteral "an integer"  FloatLiteral "a float"  CharLiteral "a character"
    String "a string"
    End "the end of the file"
    /// Stands in for the next token after a syntax error, so that every production returns.
    Stuck "a mistake"

    /// From here on, the parser looks closer before the grammar sees anything.
    Directive "a directive"
    OddNumber "an odd number"  Character "a character constant"  Stray "a stray character"
    OpenComment "an open comment"  OpenString "an open string"
}

impl Kind {
    /// The spellings are the first names that are interned, so a kind's number is its symbol's.
    pub fn symbol(self) -> Symbol {
        Symbol::new(self as usize)
    }

    pub fn spelling(self) -> &'static str {
        KINDS[self as usize].1
    }

    /// The kind of a word: a keyword's own, or `Name`.
    pub fn of_word(word: Symbol) -> Kind {
        KINDS[..=Kind::Return as usize].get(word.index()).map_or(Kind::Name, |&(kind, _)| kind)
    }

    /// The kind that is spelt with this one byte, or `Stray`.
    pub const fn of_mark(mark: u8) -> Kind {
        let mut rest = KINDS;
        while let [(kind, spelling), others @ ..] = rest {
            if matches!(spelling.as_bytes(), [only] if *only == mark) {
                return *kind;
            }
            rest = others;
        }
        Kind::Stray
    }

    pub fn starts_declaration(self) -> bool {
        self <= Kind::Void
    }

    pub fn starts_expression(self) -> bool {
        use Kind::*;
        matches!(self, OpenParen | Not | Plus | Minus) || (Name..=String).contains(&self)
    }

    /// Whether this is `+=` or the like.
    pub fn is_compound_assignment(self) -> bool {
        (Kind::PlusAssign..=Kind::PercentAssign).contains(&self)
    }

    pub fn is_keyword(self) -> bool {
        self <= Kind::Return
    }
}

/// Whether the symbol of this number stands for a whole kind, and is no token's spelling.
pub fn is_placeholder(symbol: usize) -> bool {
    (Kind::Mark as usize..KINDS.len()).contains(&symbol)
}

/// The words that are no keywords of SysY 2022, so that a program may use them as names.
const EXTENSIONS: [&str; 7] = ["char", "static", "for", "do", "switch", "case", "default"];

/// The words that a name may be a misspelling of.
pub fn keywords() -> impl Iterator<Item = &'static str> {
    KINDS[..=Kind::Return as usize].iter().map(|&(_, spelling)| spelling).chain(EXTENSIONS)
}

/// The names that the compiler knows by number, in the order of [`predefined`].
pub mod known {
    use super::{BUILTINS, Builtin, EntityRef, KINDS, Symbol};

    macro_rules! symbols {
        ($($name:ident $place:literal)*) => {$(
            pub fn $name() -> Symbol {
                Symbol::new(KINDS.len() + $place)
            }
        )*};
    }

    symbols! { char 0  static_ 1  for_ 2  do_ 3  switch 4  case 5  default 6  main 7  colon 8 }

    /// The function of some dialect's library that has this name.
    pub(in crate::sysy) fn builtin(name: Symbol) -> Option<&'static Builtin> {
        BUILTINS.get(name.index().checked_sub(colon().index() + 1)?)
    }
}

/// An interner in which [`Kind::symbol`] and [`known`] hold.
pub fn predefined() -> Interner {
    let mut names = Interner::default();
    let spellings = KINDS.iter().map(|&(_, spelling)| spelling).chain(EXTENSIONS);
    for name in spellings.chain(["main", ":"]).chain(BUILTINS.iter().map(|it| it.name)) {
        names.intern(name);
    }
    names
}
