//! Statements. What they compute is folded into the local `hash`, and so reaches the checksum.

use super::expression::Reads;
use super::generator::Generator;
use super::options::Feature;
use super::range::Range;
use super::scope::Variable;
use super::value::{Expr, Type};

/// How many braces may be open around a statement that opens another.
const MAX_NESTING: usize = 5;

impl Generator {
    /// The inside of a block: up to `most` statements, then its variables go into `hash`.
    pub fn statements(&mut self, most: i64) {
        for _ in 0..self.random.between((most + 1) / 2, most) {
            self.statement();
        }
        for local in self.scope.outer_and_own().1.to_vec() {
            if local.is_assignable() && !local.shared {
                let element = self.element(&local, Reads::Anything);
                self.fold(element);
            }
        }
    }

    fn statement(&mut self) {
        self.body.cost += self.body.repeats;
        self.body.statements_left -= 1;
        let nests = self.body.statements_left > 0 && self.scope.depth() < MAX_NESTING;
        if self.extended_statement(nests) {
            return;
        }
        match self.random.percent() {
            0..16 if nests && self.may_loop() => self.any_loop(),
            16..29 if nests => self.conditional(),
            29..33 if nests => self.guarded(),
            33 if nests => self.braced("", 3),
            34..46 => self.local_scalar(),
            46..49 if self.has(Feature::Arrays) && self.options.lines.is_none() => {
                self.local_array()
            }
            49..58 if self.has(Feature::Jumps) && !self.body.steps.is_empty() => self.jump(),
            58..60 if self.scope.depth() > 1 && !self.body.is_main => {
                let condition = self.rare_condition();
                self.open(format_args!("if ({condition})"));
                self.leave();
                self.close();
            }
            60..68 => match self.call_for_effects() {
                Some(call) => self.line(format_args!("{call};")),
                None => self.assignment(),
            },
            68..72 => self.short_conditional(),
            72..80 => {
                let ty = self.any_type();
                let value = self.full_expression(ty);
                self.fold(value);
            }
            _ => self.assignment(),
        }
    }

    /// Writes a statement that takes a value into `hash`.
    pub fn fold(&mut self, value: Expr) {
        let hash = Variable::hash();
        let sum = self.combine(hash.value().apply('*', Expr::int(31)), '+', value.into_int());
        self.line(format_args!("hash = {};", sum.fit(Type::Int, hash.range)));
    }

    /// Writes a statement that takes a value into `checksum`.
    pub fn mix(&mut self, value: Expr) {
        let value = value.into_int();
        if self.has_mix_function() {
            return self.line(format_args!("mix({value});"));
        }
        let part = value.modulo(1_000_003);
        self.line(format_args!("checksum = (checksum * 1021 + {part} + 1000003) % 1000003;"));
    }

    /// A value to store or return. Now and then it has the other type, and is converted.
    pub fn value_for(&mut self, ty: Type, range: Range) -> Expr {
        let from = if self.random.chance(15) { self.any_type() } else { ty };
        self.full_expression(from).fit(ty, range)
    }

    pub fn assignment(&mut self) {
        let assignment = self.any_assignment();
        self.line(assignment);
    }

    fn any_assignment(&mut self) -> String {
        // The subscripts of the target are not sequenced with the value.
        let reads = if self.random.chance(25) { Reads::Locals } else { Reads::Anything };
        let Some(place) = self.place(reads) else { return ";".into() };
        let depth = self.depth();
        let value = match reads {
            Reads::Locals => self.value_for(place.ty, place.range),
            Reads::Anything if self.random.chance(45) => {
                let change = self.expression(place.ty, depth.min(2), reads);
                let operator = self.random.pick(&['+', '+', '-']);
                self.combine(place.clone(), operator, change)
            }
            Reads::Anything => self.expression(place.ty, depth, reads),
        };
        format!("{place} = {};", value.fit(place.ty, place.range))
    }

    /// Something that this function may assign to.
    pub fn place(&mut self, reads: Reads) -> Option<Expr> {
        let ty = self.any_type();
        if reads == Reads::Anything
            && self.random.chance(15)
            && let Some(place) = self.stored_place(ty)
        {
            return Some(place);
        }
        let pure = self.body.pure;
        let writable = |found: &Variable| found.is_assignable() && !(pure && found.shared);
        let variable = self.variable(|found| found.ty == ty && writable(found));
        let variable = variable.or_else(|| self.variable(writable))?;
        let place = self.element(&variable, reads);
        if variable.is_array() {
            self.scope.places().push(place.clone());
        }
        Some(place)
    }

    /// A block of up to `most` statements.
    pub fn braced(&mut self, head: &str, most: i64) {
        self.open(head);
        self.statements(most);
        self.close();
    }

    fn conditional(&mut self) {
        let condition = self.condition();
        self.open(format_args!("if ({condition})"));
        self.statements(3);
        while self.random.chance(15) {
            // The next condition stands outside the braces before it.
            self.scope.leave();
            let condition = self.condition();
            self.scope.enter();
            self.reopen(format_args!("else if ({condition})"));
            self.statements(2);
        }
        if self.random.chance(50) {
            self.reopen("else");
            self.statements(3);
        }
        self.close();
    }

    /// An `if` without braces, whose `else` may dangle.
    fn short_conditional(&mut self) {
        let mut head = format!("if ({})", self.condition());
        if self.random.chance(25) {
            head = format!("{head} if ({})", self.condition());
        }
        let assignment = self.any_assignment();
        self.line(format_args!("{head} {assignment}"));
        if self.random.chance(60) {
            let assignment = self.any_assignment();
            self.line(format_args!("else {assignment}"));
        }
    }

    /// Code that is defined only because of the test around it.
    fn guarded(&mut self) {
        let size = self.random.pick(&self.sizes);
        let value = self.full_expression(Type::Int).modulo(size + 1);
        let mut tested = self.remember(value);
        let name = tested.name.clone();
        if self.has(Feature::Logic) && self.random.chance(60) {
            self.open(format_args!("if ({name} >= 0 && {name} < {size})"));
            tested.range = Range::natural(size);
            self.scope.declare(tested);
        } else {
            let dividend = self.expression(Type::Int, 1, Reads::Anything);
            self.open(format_args!("if ({name} > 0)"));
            tested.range = Range { low: 1, high: size };
            let operator = self.random.pick(&['/', '%']);
            self.fold(dividend.apply(operator, tested.value()));
        }
        self.statements(2);
        self.close();
    }

    fn jump(&mut self) {
        let condition = self.rare_condition();
        match self.body.steps.last().cloned().flatten() {
            _ if self.random.chance(45) => self.line(format_args!("if ({condition}) break;")),
            None => self.line(format_args!("if ({condition}) continue;")),
            Some(step) => {
                self.block(format!("if ({condition})"), &[&format!("{step};"), "continue;"])
            }
        }
    }
}
