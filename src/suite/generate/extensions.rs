//! The statements that SysY 2022 lacks, except for its loops.

use super::expression::Reads;
use super::generator::Generator;
use super::options::Feature;
use super::range::Range;
use super::scope::Variable;
use super::value::{Expr, Type};

impl Generator {
    /// Now and then writes one of these statements. Returns whether it did.
    pub fn extended_statement(&mut self, nests: bool) -> bool {
        if self.has(Feature::Switch) && nests && self.random.chance(8) {
            self.switch();
        } else if self.has(Feature::Static) && !self.body.pure && self.random.chance(6) {
            self.static_local();
        } else if self.has(Feature::Compound) && self.random.chance(12) {
            self.compound_assignment();
        } else if self.has(Feature::Increments) && self.random.chance(5) {
            self.increment();
        } else {
            return false;
        }
        true
    }

    /// Its arms may be empty and may fall through, and `default` may stand anywhere.
    fn switch(&mut self) {
        let (count, step) = (self.random.between(1, 6), self.random.pick(&[1, 1, 1, 3]));
        let selector = self.full_expression(Type::Int).fit(Type::Int, Range::natural(count + 2));
        let mut labels: Vec<_> = (0..count).map(|arm| format!("case {}:", arm * step)).collect();
        if self.random.chance(70) {
            labels.push("default:".into());
        }
        self.open(format_args!("switch ({selector})"));
        while !labels.is_empty() {
            let label = labels.remove(self.random.between(0, labels.len() as i64 - 1) as usize);
            self.line(label);
            // C wants a statement after the last label.
            if labels.is_empty() || self.random.chance(80) {
                self.braced("", 2);
            }
            if self.random.chance(60) {
                self.line("break;");
            }
        }
        self.close();
    }

    fn static_local(&mut self) {
        let (name, ty) = (self.name("s"), self.any_type());
        let rank = i64::from(self.has(Feature::Arrays) && self.random.chance(25));
        // A recursive call can change it, as it can a global.
        let local = Variable { shared: true, ..self.any_variable(name, ty, rank) };
        self.lasting_declaration("static ", &local);
        let element = self.element(&local, Reads::Locals);
        let change = self.expression(ty, 1, Reads::Anything);
        let value = self.combine(element.clone(), '+', change).fit(ty, local.range);
        self.line(format_args!("{element} = {value};"));
        self.fold(element);
        self.scope.declare(local);
    }

    fn compound_assignment(&mut self) {
        let Some(place) = self.place(Reads::Locals) else { return };
        if self.random.chance(30) {
            return self.divide_in_place(place);
        }
        let operator = self.operator();
        let small = if place.ty == Type::Float { Range::FLOAT } else { Range::signed(97) };
        let ty = if place.ty == Type::Float { Type::Float } else { Type::Int };
        let change = self.expression(ty, 1, Reads::Anything).fit(ty, small);
        let range = place.range.apply(operator, change.range);
        self.update(format!("{place} {operator}= {change};"), place, range);
    }

    /// The subscript may have a side effect, which must happen once.
    fn divide_in_place(&mut self, mut place: Expr) {
        let is_target = |array: &Variable| array.dims.len() == 1 && array.is_assignable();
        if !self.body.pure
            && let Some(array) = self.variable(is_target)
            && let Some(call) = self.call_with_effects(Type::Int)
        {
            let subscript = call.fit(Type::Int, Range::natural(array.dims[0]));
            place = array.at(&format!("[{subscript}]"));
        }
        let operator = if place.ty == Type::Float { '/' } else { self.random.pick(&['/', '%']) };
        let divisor = self.random.between(2, 40);
        self.line(format_args!("{place} {operator}= {divisor};"));
    }

    fn increment(&mut self) {
        let Some(place) = self.place(Reads::Locals) else { return };
        let sign = self.random.pick(&['+', '-']);
        let range = place.range.apply(sign, Range::point(1));
        let statement = self.by_one(&place.text, sign) + ";";
        self.update(statement, place, range);
    }

    /// `place++` or `++place`, or the same with another sign.
    fn by_one(&mut self, place: &str, sign: char) -> String {
        let operator = format!("{sign}{sign}");
        if self.random.chance(50) { format!("{place}{operator}") } else { operator + place }
    }

    /// Writes a statement that leaves `place` in `range`, unless that could overflow, and then
    /// one that brings it back into its own range.
    fn update(&mut self, statement: String, place: Expr, range: Range) {
        if !Range::INT.holds(range) {
            return self.divide_in_place(place);
        }
        self.line(statement);
        // A char wraps by itself.
        if !place.ty.is_char() {
            let value = Expr::primary(place.text.clone(), place.ty, range);
            self.line(format_args!("{place} = {};", value.fit(place.ty, place.range)));
        }
    }

    /// `name = name + 1`, or a shorter way to write it.
    pub fn step(&mut self, name: &str, operator: char, amount: i64) -> String {
        if amount == 1 && self.has(Feature::Increments) && self.random.chance(60) {
            self.by_one(name, operator)
        } else if self.has(Feature::Compound) && self.random.chance(60) {
            format!("{name} {operator}= {amount}")
        } else {
            format!("{name} = {name} {operator} {amount}")
        }
    }
}
