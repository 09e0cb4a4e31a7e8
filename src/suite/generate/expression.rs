//! Arithmetic that cannot overflow, divide by zero or leave an array.

use super::generator::Generator;
use super::options::Feature;
use super::range::{MODULI, Range};
use super::scope::{Role, Variable};
use super::value::{Expr, Level, Type};

/// What an expression with no side effects may read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reads {
    Anything,
    /// Only what no call can change, because it stands beside a call with side effects.
    Locals,
}

impl Generator {
    /// An expression that stands between two sequence points, and so may have side effects.
    pub fn full_expression(&mut self, ty: Type) -> Expr {
        let depth = self.depth();
        let call = if self.random.chance(20) { self.call_with_effects(ty) } else { None };
        match call {
            None => self.expression(ty, depth, Reads::Anything),
            Some(call) if self.random.chance(50) => call,
            Some(call) => {
                let (operator, other) = (self.operator(), self.expression(ty, 1, Reads::Locals));
                if self.random.chance(50) {
                    self.combine(call, operator, other)
                } else {
                    self.combine(other, operator, call)
                }
            }
        }
    }

    /// How deep a statement's expression may be. Three levels of floats are still finite.
    pub fn depth(&mut self) -> i64 {
        if self.options.lines.is_some() {
            self.random.between(0, 1)
        } else {
            self.random.between(1, 3)
        }
    }

    /// An expression with no side effects.
    pub fn expression(&mut self, ty: Type, depth: i64, reads: Reads) -> Expr {
        match ty {
            Type::Char => return self.expression(Type::Int, depth, reads),
            Type::StrictChar => return self.char_arithmetic(depth, reads),
            _ if depth == 0 => return self.leaf(ty, reads),
            _ if self.has(Feature::Casts) && self.random.chance(8) => {
                return self.cast(ty, depth - 1, reads);
            }
            _ => {}
        }
        let calls = self.body.calls;
        let special = match self.random.percent() {
            _ if reads == Reads::Locals => None,
            0..12 if ty == Type::Int => self.repetition(ty),
            12..24 => self.pure_call(ty, depth - 1),
            24..32 if ty == Type::Int && self.has(Feature::Booleans) => Some(self.truth(depth - 1)),
            _ => None,
        };
        let expr = special.unwrap_or_else(|| self.operation(ty, depth, reads));
        if ty == Type::Int && self.body.calls == calls && expr.text.len() < 50 {
            self.scope.expressions().push(expr.clone());
        }
        expr
    }

    /// A cast to an int or a float, from any type.
    fn cast(&mut self, ty: Type, depth: i64, reads: Reads) -> Expr {
        let from = self.any_type();
        let operand = self.expression(from, depth, reads);
        if from.is_char() && ty == Type::Int {
            return operand.into_int().cast(from, Range::natural(256)).promoted();
        }
        let keeps_range = ty == Type::Int && from == Type::Int;
        let operand = if keeps_range { operand } else { operand.fit(Type::Float, Range::FLOAT) };
        let range = operand.range;
        operand.cast(ty, range)
    }

    /// An expression that was written before.
    fn repetition(&mut self, ty: Type) -> Option<Expr> {
        self.random.recent(self.scope.expressions().iter().filter(|expr| expr.ty == ty)).cloned()
    }

    fn operation(&mut self, ty: Type, depth: i64, reads: Reads) -> Expr {
        let left = self.expression(ty, depth - 1, reads);
        let depth = self.random.between(0, depth - 1);
        match self.random.percent() {
            0..6 => self.negate(left),
            6..18 if ty == Type::Float => {
                let divisor = self.leaf(Type::Float, reads);
                let mut square = divisor.clone().apply('*', divisor);
                square.range.low = 0;
                left.apply('/', square.apply('+', Expr::int(1)))
            }
            6..32 if ty == Type::Int => self.divide(left, depth, reads),
            32..50 => {
                let (operator, right) = (self.operator(), Expr::int(self.random.between(1, 9)));
                self.combine(left, operator, right)
            }
            50..60 if ty == Type::Float => {
                let right = self.expression(Type::Int, depth, reads).fit(Type::Float, Range::FLOAT);
                left.apply(self.operator(), right)
            }
            _ => {
                let (operator, right) = (self.operator(), self.expression(ty, depth, reads));
                self.combine(left, operator, right)
            }
        }
    }

    pub fn operator(&mut self) -> char {
        self.random.pick(&['+', '+', '-', '*'])
    }

    /// `+`, `-` or `*`, with the operands reduced as far as it takes not to overflow.
    pub fn combine(&mut self, left: Expr, operator: char, right: Expr) -> Expr {
        let fits = Range::INT.holds(left.range.apply(operator, right.range));
        if fits || left.ty == Type::Float || right.ty == Type::Float {
            return left.apply(operator, right);
        }
        if self.options.wrapping {
            return Expr { range: Range::INT, ..left.apply(operator, right) };
        }
        // The larger operand shrinks to the room that the smaller leaves. If both are large, it
        // takes its share only: the square root of the largest int, or half of it.
        let smaller = left.range.magnitude().min(right.range.magnitude());
        let room = match operator {
            '*' => Range::INT.high / smaller.min(46_340),
            _ => Range::INT.high - smaller.min(1 << 30),
        };
        let modulus = MODULI[MODULI.partition_point(|&modulus| modulus <= room) - 1];
        if smaller < right.range.magnitude() {
            self.combine(left, operator, right.modulo(modulus))
        } else {
            self.combine(left.modulo(modulus), operator, right)
        }
    }

    fn negate(&mut self, operand: Expr) -> Expr {
        let range = Range::point(0).apply('-', operand.range);
        if operand.ty == Type::Int && !Range::INT.holds(range) {
            return self.combine(Expr::int(0), '-', operand);
        }
        Expr { text: format!("-{}", operand.as_operand()), range, level: Level::Unary, ..operand }
    }

    fn divide(&mut self, dividend: Expr, depth: i64, reads: Reads) -> Expr {
        if self.may_fault() {
            let divisor = self.expression(Type::Int, depth, reads).modulo(97);
            // The quotient of a program that goes on is no larger than the dividend.
            let dividend = dividend.fit(Type::Int, Range::signed(1 << 30));
            let range = Range::signed(dividend.range.magnitude() + 1);
            let operator = self.random.pick(&['/', '%']);
            let text =
                format!("{} {operator} {}", dividend.at(Level::Product), divisor.as_operand());
            return Expr { text, ty: Type::Int, range, level: Level::Product };
        }
        let sign = if self.random.chance(15) { -1 } else { 1 };
        let divisor = match self.random.percent() {
            0..35 => Expr::int(sign * self.random.between(1, 20)),
            35..55 => Expr::int(sign << self.random.between(1, 8)),
            55..75 => {
                let most = dividend.range.magnitude().clamp(2, Range::INT.high);
                let magnitude = self.random.between(2, most) >> self.random.between(0, 12);
                Expr::int(sign * magnitude.max(2))
            }
            _ => {
                let modulus = self.random.pick(&MODULI[..6]);
                let varying = self.expression(Type::Int, depth, reads);
                varying.modulo(modulus).apply('+', Expr::int(sign * modulus))
            }
        };
        let overflows = !Range::INT.holds(dividend.range.apply('/', divisor.range));
        let divisor = if overflows { Expr::int(-2) } else { divisor };
        dividend.apply(self.random.pick(&['/', '%']), divisor)
    }

    /// Whether to write a subscript or a divisor that is now and then wrong. Most of them go
    /// into loops, and none into `main`.
    fn may_fault(&mut self) -> bool {
        let percent = if self.body.repeats > 1 { 4 } else { 1 };
        self.options.faults && !self.body.is_main && self.random.chance(percent)
    }

    /// A variable, an element or a literal. A float is never a literal here, for C would
    /// then compute in double precision.
    pub fn leaf(&mut self, ty: Type, reads: Reads) -> Expr {
        if ty == Type::Int && self.has(Feature::Char) && self.random.chance(12) {
            return self.leaf(self.char_type(), reads).promoted();
        }
        let special = match self.random.percent() {
            0..8 if ty != Type::Float => Some(self.literal(ty, Range::INT)),
            _ if reads == Reads::Locals => None,
            8..20 => self.stored_place(ty),
            20..40 => self
                .variable(|array| array.ty == ty && array.is_array())
                .map(|array| self.element(&array, reads)),
            _ => None,
        };
        special.unwrap_or_else(|| self.scalar(ty, reads))
    }

    /// There is always one, as each type has a global constant.
    pub fn scalar(&mut self, ty: Type, reads: Reads) -> Expr {
        let readable = |variable: &Variable| {
            reads == Reads::Anything || !variable.shared || variable.role == Role::Constant
        };
        let found =
            self.variable(|scalar| scalar.ty == ty && !scalar.is_array() && readable(scalar));
        found.expect("a constant is in scope").value()
    }

    /// Any visible variable that is `wanted`.
    pub fn variable(&mut self, wanted: impl Fn(&Variable) -> bool) -> Option<Variable> {
        self.random.recent(self.scope.visible().iter().filter(|found| wanted(found))).cloned()
    }

    /// An element that was stored into before, written the same way.
    pub fn stored_place(&mut self, ty: Type) -> Option<Expr> {
        self.random.recent(self.scope.places().iter().filter(|place| place.ty == ty)).cloned()
    }

    /// Any element of an array, or a scalar itself.
    pub fn element(&mut self, variable: &Variable, reads: Reads) -> Expr {
        variable.at(&self.subscripts(&variable.dims, reads))
    }

    pub fn subscripts(&mut self, dims: &[i64], reads: Reads) -> String {
        dims.iter().map(|&dim| format!("[{}]", self.index(dim, reads))).collect()
    }

    /// A subscript for a dimension, most often made from the counter of a loop.
    fn index(&mut self, dim: i64, reads: Reads) -> Expr {
        let valid = Range::natural(dim);
        if self.may_fault() {
            // One value in 23 is far outside every array, on one side or the other.
            let rare = self.leaf(Type::Int, reads).modulo(23);
            let far = rare.apply('/', Expr::int(22)).apply('*', Expr::int(2000));
            return far.apply('+', Expr::int(self.random.between(0, dim - 1)));
        }
        let counter =
            self.variable(|found| found.role == Role::Reserved && valid.holds(found.range));
        match (self.random.percent(), counter.map(|counter| counter.value())) {
            (0..45, Some(counter)) => counter,
            (45..55, Some(counter)) => Expr::int(dim - 1).apply('-', counter),
            (55..70, Some(counter)) => counter.apply('+', Expr::int(1)).fit(Type::Int, valid),
            (0..15 | 80.., _) if self.options.lines.is_none() => {
                self.leaf(Type::Int, reads).fit(Type::Int, valid)
            }
            _ => Expr::int(self.random.between(0, dim - 1)),
        }
    }

    /// A literal in `range`, which holds 0, in any of the ways to spell one.
    pub fn literal(&mut self, ty: Type, range: Range) -> Expr {
        if ty == Type::Float {
            return self.float_literal();
        }
        if ty.is_char() {
            return self.char_literal();
        }
        let value = match self.random.percent() {
            0..50 => self.random.between(-9, 30),
            50..60 => self.random.pick(&[range.low, range.high, range.high - 1]),
            60..75 => (1 << self.random.between(1, 30)) + self.random.between(-1, 1),
            _ => self.random.between(range.low, range.high),
        };
        let plain = Expr::int(value.clamp(range.low, range.high));
        match (self.random.percent(), plain.range.low) {
            _ if !self.has(Feature::Hex) => plain,
            (0..10, value @ 0..) => Expr { text: format!("{value:#x}"), ..plain },
            (10..15, value @ 0..) => Expr { text: format!("0{value:o}"), ..plain },
            _ => plain,
        }
    }

    fn float_literal(&mut self) -> Expr {
        let (whole, fraction) = (self.random.between(0, 15), self.random.between(1, 999));
        let sign = if self.random.chance(25) { "-" } else { "" };
        let text = match self.random.percent() {
            0..10 => format!("{sign}0x{whole:x}.{fraction:x}p-1"),
            10..20 => format!("{sign}{fraction}e-2"),
            20..30 => format!("{sign}.{fraction}"),
            _ => format!("{sign}{whole}.{fraction}"),
        };
        Expr { text, ty: Type::Float, range: Range::signed(17), level: Level::Unary }
    }
}
