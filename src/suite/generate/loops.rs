//! Loops, each with a counter that only the loop changes.

use super::expression::Reads;
use super::generator::Generator;
use super::options::Feature;
use super::range::Range;
use super::scope::Variable;
use super::value::{Expr, Type};

/// A loop, before it is given a form.
struct Plan {
    /// With the range that it has inside the body.
    counter: Variable,
    start: Expr,
    test: String,
    step: String,
    /// The most times that the body runs.
    trips: i64,
    /// The counter's range once the loop is over.
    after: Range,
}

impl Generator {
    /// Whether one more loop keeps the program quick to run.
    pub fn may_loop(&self) -> bool {
        let most = if self.options.lines.is_some() { 3 } else { 40 };
        self.has(Feature::Loops) && self.body.repeats <= most
    }

    pub fn any_loop(&mut self) {
        let name = self.name("i");
        let trips = self.random.pick(&self.sizes).min(self.options.lines.map_or(i64::MAX, |_| 3));
        let mut plan = match self.random.percent() {
            0..50 => self.upwards(name, trips),
            50..65 => self.downwards(name, trips),
            65..90 => self.striding(name, trips),
            _ => self.shrinking(name),
        };
        if self.has(Feature::Logic) && self.random.chance(15) {
            plan.test = format!("{} && {}", plan.test, self.likely_condition());
        }
        let Plan { counter, start, test, step, .. } = &plan;
        let first = format!("int {} = {start}", counter.name);
        let is_extended = self.has(Feature::For) || self.has(Feature::Do);
        let form = self.random.between(if is_extended { 0 } else { 50 }, 99);
        if self.has(Feature::For) && (form < 35 || form < 80 && self.options.lacks_while()) {
            // Beihang's `for` takes no declaration.
            if self.options.dialect.is_beihang() {
                self.line(format_args!("int {};", counter.name));
                self.open(format_args!("for ({} = {start}; {test}; {step})", counter.name));
            } else {
                self.open(format_args!("for ({first}; {test}; {step})"));
            }
            self.loop_body(&plan, None);
            return self.close();
        }
        self.line(format_args!("{first};"));
        let mut tail = String::new();
        match form {
            ..50 if self.has(Feature::Do) => {
                self.open("do");
                tail = format!(" while ({test});");
            }
            50..58 if self.has(Feature::Jumps) => {
                self.open_while("1");
                self.line(format_args!("if ({test}); else break;"));
            }
            _ => self.open_while(test),
        }
        self.loop_body(&plan, Some(step));
        self.close_with(tail);
        if self.random.chance(30) {
            self.fold(Variable { range: plan.after, ..plan.counter }.value());
        }
    }

    fn open_while(&mut self, test: &str) {
        if self.options.lacks_while() {
            self.open(format_args!("for (; {test}; )"))
        } else {
            self.open(format_args!("while ({test})"))
        }
    }

    /// `step` is the body's to take, at its end and before each `continue`.
    fn loop_body(&mut self, plan: &Plan, step: Option<&String>) {
        self.scope.declare(plan.counter.clone());
        self.body.steps.push(step.cloned());
        self.body.repeats *= plan.trips;
        self.statements(4);
        self.body.repeats /= plan.trips;
        self.body.steps.pop();
        if let Some(step) = step {
            self.line(format_args!("{step};"));
        }
    }

    /// Over the subscripts of a dimension. The start and the limit may vary.
    fn upwards(&mut self, name: String, trips: i64) -> Plan {
        let range = Range::natural(trips);
        let start = if self.random.chance(20) {
            self.scalar(Type::Int, Reads::Anything).fit(Type::Int, range)
        } else {
            Expr::int(0)
        };
        let test = match self.random.percent() {
            0..25 => {
                let limit = self.expression(Type::Int, 1, Reads::Anything);
                format!("{name} < {}", limit.fit(Type::Int, Range { low: trips / 3, high: trips }))
            }
            25..35 => format!("{name} != {trips}"),
            35..45 => format!("{name} <= {}", trips - 1),
            45..50 => format!("{trips} > {name}"),
            _ => format!("{name} < {trips}"),
        };
        self.counting(name, range, start, test, 1)
    }

    fn downwards(&mut self, name: String, trips: i64) -> Plan {
        let test = format!("{name} {}", self.random.pick(&[">= 0", "> -1", "!= -1"]));
        self.counting(name, Range::natural(trips), Expr::int(trips - 1), test, -1)
    }

    /// In larger steps, across zero or right up to the end of the ints.
    fn striding(&mut self, name: String, trips: i64) -> Plan {
        let stride = self.random.pick(&[1, 2, 3, 7, -1, -2, -5]);
        let edge = if stride > 0 { Range::INT.high } else { Range::INT.low };
        let end = self.random.pick(&[edge, stride, trips * stride, 2 * stride, 100]);
        let start = end - trips * stride;
        let range = Range::point(start).hull(Range::point(end - stride));
        let test = format!("{name} {} {}", if stride > 0 { "<" } else { ">" }, Expr::int(end));
        self.counting(name, range, Expr::int(start), test, stride)
    }

    /// Over the digits of a number.
    fn shrinking(&mut self, name: String) -> Plan {
        let base = self.random.pick(&[2, 3, 10, 16]);
        let range = Range::signed(i64::pow(base, 4));
        Plan {
            start: self.full_expression(Type::Int).fit(Type::Int, range),
            test: format!("{name}{}", self.random.pick(&["", " != 0", " > 0"])),
            step: self.step(&name, '/', base),
            counter: Variable::scalar(name, Type::Int, range),
            trips: 4,
            after: range,
        }
    }

    /// A plain loop from 0 up to `count`. `body` is given the counter.
    /// Where there may be no loop, it is a block that runs once.
    pub fn count_to(&mut self, count: i64, body: impl FnOnce(&mut Self, &str)) {
        let name = self.name("i");
        self.line(format_args!("int {name} = 0;"));
        if self.has(Feature::Loops) {
            self.open_while(&format!("{name} < {count}"))
        } else {
            self.open("")
        }
        self.scope.declare(Variable::scalar(name.clone(), Type::Int, Range::natural(count)));
        self.body.repeats *= count;
        body(self, &name);
        self.body.repeats /= count;
        self.line(format_args!("{name} = {name} + 1;"));
        self.close();
    }

    /// Loops over all of a variable, which may be a scalar.
    pub fn each_element(&mut self, variable: &Variable, visit: impl Fn(&mut Self, Expr)) {
        self.each_under(variable, "", &variable.dims, &visit);
    }

    fn each_under(
        &mut self,
        variable: &Variable,
        subscripts: &str,
        dims: &[i64],
        visit: &dyn Fn(&mut Self, Expr),
    ) {
        match dims.split_first() {
            None => visit(self, variable.at(subscripts)),
            Some((&count, row)) => self.count_to(count, |this, counter| {
                this.each_under(variable, &format!("{subscripts}[{counter}]"), row, visit);
            }),
        }
    }

    /// A loop whose counter goes through `range` by a fixed stride.
    fn counting(
        &mut self,
        name: String,
        range: Range,
        start: Expr,
        test: String,
        stride: i64,
    ) -> Plan {
        let sign = if stride < 0 { '-' } else { '+' };
        Plan {
            start,
            test,
            step: self.step(&name, sign, stride.abs()),
            trips: (range.high - range.low) / stride.abs() + 1,
            after: range.hull(range.apply('+', Range::point(stride))),
            counter: Variable::scalar(name, Type::Int, range),
        }
    }
}
