//! An expression as text, with its type and the range of its values.

use std::fmt::{self, Display, Formatter};

use super::range::Range;

/// The type of a scalar.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Int,
    Float,
    /// Converts to an int and back by itself, as in C.
    Char,
    /// Converts only by a cast, as in Beihang's course of 2026.
    StrictChar,
}

impl Type {
    pub fn is_char(self) -> bool {
        matches!(self, Type::Char | Type::StrictChar)
    }
}

impl Display for Type {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(match self {
            Type::Int => "int",
            Type::Float => "float",
            Type::Char | Type::StrictChar => "char",
        })
    }
}

/// An expression. `range` holds every value that it can have.
#[derive(Debug, Clone)]
pub struct Expr {
    pub text: String,
    pub ty: Type,
    pub range: Range,
    pub level: Level,
}

/// How tightly an expression's outermost operator binds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Sum,
    Product,
    Unary,
    Primary,
}

impl Expr {
    pub fn primary(text: String, ty: Type, range: Range) -> Expr {
        Expr { text, ty, range, level: Level::Primary }
    }

    pub fn int(value: i64) -> Expr {
        if value == Range::INT.low {
            return Expr::int(value + 1).apply('-', Expr::int(1));
        }
        let level = if value < 0 { Level::Unary } else { Level::Primary };
        Expr { text: value.to_string(), ty: Type::Int, range: Range::point(value), level }
    }

    /// Joins two operands as they are, but that a char becomes an int.
    pub fn apply(self, operator: char, right: Expr) -> Expr {
        self.promoted().join(operator, right.promoted())
    }

    /// The remainder by a number.
    pub fn modulo(self, modulus: i64) -> Expr {
        self.apply('%', Expr::int(modulus))
    }

    /// Joins two strict chars.
    pub fn apply_to_chars(self, operator: char, right: Expr) -> Expr {
        Expr { range: Range::natural(256), ..self.join(operator, right) }
    }

    /// Casts arithmetic on strict chars to `char`, so that it has the same value in C.
    pub fn wrapped(self) -> Expr {
        if self.ty != Type::StrictChar || self.level >= Level::Unary {
            return self;
        }
        self.cast(Type::StrictChar, Range::natural(256))
    }

    /// A char as an int, and anything else as it is.
    pub fn promoted(self) -> Expr {
        let range = self.range;
        match self.ty {
            Type::Char => Expr { ty: Type::Int, ..self },
            Type::StrictChar => self.wrapped().cast(Type::Int, range),
            _ => self,
        }
    }

    pub fn cast(self, ty: Type, range: Range) -> Expr {
        Expr { text: format!("({ty}){}", self.at(Level::Unary)), ty, range, level: Level::Unary }
    }

    fn join(self, operator: char, right: Expr) -> Expr {
        let (level, tighter) = match operator {
            '+' | '-' => (Level::Sum, Level::Product),
            _ => (Level::Product, Level::Unary),
        };
        let ty = if self.ty == Type::Float { Type::Float } else { right.ty };
        let mut range = self.range.apply(operator, right.range);
        if ty == Type::Float && operator == '/' {
            range = Range { low: range.low.saturating_sub(1), high: range.high.saturating_add(1) };
        }
        let text = format!("{} {operator} {}", self.at(level), right.at(tighter));
        Expr { text, ty, range, level }
    }

    /// The text as an operand of `!` or unary minus.
    pub fn as_operand(&self) -> String {
        self.at(Level::Primary)
    }

    /// The text, in parentheses if it binds less tightly than `level`.
    pub fn at(&self, level: Level) -> String {
        if self.level < level { format!("({self})") } else { self.text.clone() }
    }

    /// This, brought into the range of a variable of type `ty`. Nothing is evaluated twice.
    pub fn fit(self, ty: Type, range: Range) -> Expr {
        match (self.ty, ty) {
            (Type::StrictChar, Type::StrictChar) => self,
            (_, Type::StrictChar) => self.into_int().cast(ty, Range::natural(256)),
            // Storing an int into a char keeps its low byte.
            (_, Type::Char) if range == Range::natural(256) => self.into_int(),
            (Type::Char | Type::StrictChar, _) => self.promoted().fit(ty, range),
            _ if range.holds(self.range) => self,
            (Type::Int, _) => self.reduce(range),
            (_, Type::Int) if range.holds(Range::FLOAT) => self.tame(),
            (_, Type::Int) => self.into_int().reduce(range),
            _ => self.tame(),
        }
    }

    /// An int that depends on this value.
    pub fn into_int(self) -> Expr {
        if self.ty != Type::Float {
            return self.promoted();
        }
        let call = format!("millionths({})", self.fit(Type::Float, Range::FLOAT));
        Expr::primary(call, Type::Int, Range::FLOAT.apply('*', Range::point(1_000_001)))
    }

    /// An int, brought into `range` by remainders. That of a negative int is negative.
    fn reduce(self, range: Range) -> Expr {
        let count = range.high - range.low + 1;
        match range.low {
            low if low == -range.high || low == 0 && self.range.low >= 0 => {
                self.modulo(range.high + 1)
            }
            0 => self.modulo(count).apply('+', Expr::int(count)).modulo(count),
            low => self.fit(Type::Int, Range::natural(count)).apply('+', Expr::int(low)),
        }
    }

    /// A float, brought into [`Range::FLOAT`] by a division, or by the program's own `tame`.
    fn tame(self) -> Expr {
        match self.range.magnitude() / Range::FLOAT.high + 1 {
            divisor @ ..=20 => self.apply('/', Expr::int(divisor)),
            _ => Expr::primary(format!("tame({self})"), Type::Float, Range::FLOAT),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}
