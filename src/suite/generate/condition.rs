//! Conditions, which should come out either way often.

use super::expression::Reads;
use super::generator::Generator;
use super::options::Feature;
use super::range::Range;
use super::value::{Expr, Type};

const ORDERS: [&str; 4] = ["<", "<=", ">", ">="];

/// How the operands of a test are made.
#[derive(Clone, Copy)]
enum Operands {
    /// `&&` and `||` are sequence points, so each test may have its own side effects.
    WithEffects,
    /// The condition is part of a larger expression, and at most this deep.
    Pure(i64),
}

impl Generator {
    /// The condition of a statement.
    pub fn condition(&mut self) -> String {
        self.logic(Operands::WithEffects)
    }

    /// A condition that seldom holds, to guard a jump past other code.
    pub fn rare_condition(&mut self) -> String {
        let modulus = self.random.between(3, 7);
        let rare = format!("hash % {modulus} == {}", self.random.between(0, modulus - 1));
        match self.random.percent() {
            _ if !self.has(Feature::Logic) => rare,
            0..40 => rare,
            40..70 => format!("{rare} && {}", self.test(Operands::WithEffects)),
            _ => format!("{} && {rare}", self.test(Operands::WithEffects)),
        }
    }

    /// A condition that mostly holds, and can stand beside `&&`.
    pub fn likely_condition(&mut self) -> String {
        let operand = self.full_expression(Type::Int).modulo(11);
        format!("{operand} != {}", self.random.between(1, 10))
    }

    /// A condition as the value 0 or 1.
    pub fn truth(&mut self, depth: i64) -> Expr {
        let text = format!("({})", self.logic(Operands::Pure(depth)));
        Expr::primary(text, Type::Int, Range::natural(2))
    }

    /// One test, or several that `&&` and `||` join.
    fn logic(&mut self, operands: Operands) -> String {
        let mut text = self.test(operands);
        if !self.has(Feature::Logic) || self.random.chance(55) {
            // A lone operand is not yet 0 or 1.
            return if matches!(operands, Operands::Pure(_)) { format!("!({text})") } else { text };
        }
        loop {
            let operator = self.random.pick(&["&&", "||"]);
            text = format!("{text} {operator} {}", self.test(operands));
            if self.options.lines.is_some() || self.random.chance(65) {
                return text;
            }
            if self.has(Feature::Booleans) && self.random.chance(60) {
                text = format!("{}({text})", self.random.pick(&["", "!"]));
            }
        }
    }

    /// One operand of `&&` or `||`.
    fn test(&mut self, operands: Operands) -> String {
        if self.has(Feature::Char) && self.random.chance(8) {
            let left = self.expression(self.char_type(), 1, Reads::Anything).wrapped();
            return format!("{left} {} {}", self.random.pick(&ORDERS), self.char_literal());
        }
        let is_float = self.has(Feature::Float) && self.random.chance(15);
        let ty = if is_float { Type::Float } else { Type::Int };
        let effect = match operands {
            Operands::WithEffects if self.random.chance(35) => self.call_with_effects(ty),
            _ => None,
        };
        let reads = if effect.is_some() { Reads::Locals } else { Reads::Anything };
        let depth = match operands {
            Operands::WithEffects => self.depth().min(2),
            Operands::Pure(depth) => depth,
        };
        let left = effect.unwrap_or_else(|| self.expression(ty, depth, reads));
        let order = self.random.pick(&ORDERS);
        let equality = self.random.pick(&["==", "!="]);
        match self.random.percent() {
            0..5 if ty == Type::Float => format!("!{}", left.as_operand()),
            5..10 if ty == Type::Float => left.text,
            10..40 if ty == Type::Float => {
                format!("{left} {order} {}", self.random.between(-40, 40) as f64 / 4.0)
            }
            0..15 if ty == Type::Int => left.modulo(2).text,
            15..22 if ty == Type::Int => format!("!{}", left.modulo(2).as_operand()),
            22..45 if ty == Type::Int => {
                let modulus = self.random.between(2, 4);
                format!("{} {equality} {}", left.modulo(modulus), self.random.between(0, 1))
            }
            45..55 if ty == Type::Int => {
                // The ends of the range are where reasoning about ranges goes wrong.
                let Range { low, high } = left.range;
                let bound = self.random.pick(&[low, high, 0, 0, (low + high) / 2]);
                format!("{left} {order} {}", Expr::int(bound))
            }
            55..60 => {
                let [a, b, c] = [(); 3].map(|()| self.scalar(ty, reads));
                format!("{left} {order} {a} {equality} {b} < {c}")
            }
            _ => format!("{left} {order} {}", self.expression(ty, depth.min(1), reads)),
        }
    }
}
