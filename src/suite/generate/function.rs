//! Functions, and calls of them.

use super::expression::Reads;
use super::generator::{Body, Function, Generator};
use super::options::Feature;
use super::range::Range;
use super::scope::Variable;
use super::value::{Expr, Type};

/// The most statements that one call site may run, over all its repeats.
const CALL_BUDGET: i64 = 3000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum FunctionKind {
    /// A few lines, worth inlining.
    Small,
    Large,
    /// Calls itself this many times, and counts its first parameter down.
    Recursive(i64),
}

impl Generator {
    pub fn function(&mut self) {
        let kind = match self.random.percent() {
            _ if self.options.lines.is_some() => FunctionKind::Large,
            _ if self.functions.len() < 3 && !self.options.small => FunctionKind::Small,
            0..15 => FunctionKind::Small,
            _ if !self.has(Feature::Recursion) => FunctionKind::Large,
            15..35 => FunctionKind::Recursive(1),
            35..42 => FunctionKind::Recursive(2),
            _ => FunctionKind::Large,
        };
        let name = format!("f{}", self.functions.len() + 1);
        let outer_names = self.names;
        let mut function = self.signature(name, kind);
        let (result, pure) = (function.result, function.pure);
        self.body = Body { is_main: false, result, pure, ..Body::of_main() };

        let params: Vec<String> = function.params.iter().map(Variable::as_parameter).collect();
        let result = result.map_or("void".into(), |(ty, _)| ty.to_string());
        self.open(format_args!("{result} {}({})", function.name, params.join(", ")));
        function.params.iter().for_each(|param| self.scope.declare(param.clone()));
        // With no global constants, each function needs its own.
        if !self.has(Feature::Globals) {
            if self.has(Feature::Float) {
                self.constant(Type::Float);
            }
            if self.has(Feature::Char) {
                self.constant(self.char_type());
            }
            self.constant(Type::Int);
        }
        match kind {
            FunctionKind::Small => self.small_body(),
            FunctionKind::Large => {
                self.large_body();
                self.leave();
            }
            FunctionKind::Recursive(calls) => self.recursive_body(&function, calls),
        }
        self.close();
        self.names = outer_names;
        function.cost = self.body.cost;
        self.functions.push(function);
    }

    fn large_body(&mut self) {
        self.body.statements_left = if self.options.small { 6 } else { 16 };
        self.start_hash();
        self.local_scalar();
        self.statements(if self.options.small { 4 } else { 8 });
    }

    /// What stands in `main` for a function, in a program that may have none.
    pub fn block_for_a_function(&mut self) {
        self.large_body();
        self.mix(Variable::hash().value());
    }

    /// Chooses the result and the parameters.
    fn signature(&mut self, name: String, kind: FunctionKind) -> Function {
        // The first function gives every later condition a side effect to call for.
        let first = self.functions.is_empty();
        let pure = !first && self.random.chance(40);
        let needs_result = first || pure || !self.has(Feature::Globals);
        let mut result = None;
        if needs_result || self.random.chance(75) {
            let ty = if first { Type::Int } else { self.any_type() };
            result = Some((ty, self.any_variable(String::new(), ty, 0).range));
        }
        let mut params = Vec::new();
        if let FunctionKind::Recursive(calls) = kind {
            let depths = Range::natural(if calls == 1 { 7 } else { 4 });
            params.push(Variable::scalar("depth".into(), Type::Int, depths));
        }
        let most = if self.random.chance(6) { 12 } else { 4 };
        for _ in 0..self.random.between(1, most) {
            let (name, ty) = (self.name("p"), self.any_type());
            let param = match self.variable(is_passable) {
                // The shape of a global or of one of its rows, so that there is an argument.
                Some(global) if self.random.chance(35) => {
                    let rank = self.random.between(1, global.dims.len() as i64) as usize;
                    let dims = global.dims[global.dims.len() - rank..].to_vec();
                    Variable { name, dims, ..global }
                }
                _ => self.any_variable(name, ty, 0),
            };
            params.push(param);
        }
        Function { name, params, result, pure, cost: 0 }
    }

    fn small_body(&mut self) {
        for _ in 0..if self.body.pure { 0 } else { self.random.between(1, 3) } {
            self.assignment();
        }
        let Some((ty, range)) = self.body.result else { return };
        if self.random.chance(40) {
            let (condition, value) = (self.condition(), self.value_for(ty, range));
            self.line(format_args!("if ({condition}) return {value};"));
        }
        let value = self.value_for(ty, range);
        self.line(format_args!("return {value};"));
    }

    fn recursive_body(&mut self, function: &Function, calls: i64) {
        let depth = &function.params[0];
        self.body.repeats = if calls == 1 { depth.range.high + 1 } else { 2 << depth.range.high };
        self.start_hash();
        self.open("if (depth <= 0)");
        self.leave();
        self.close();
        self.body.statements_left = 5;
        self.statements(3);
        for number in 1..=calls {
            let rest = self.arguments(&function.params[1..], 1);
            let call = format!("{}(depth - 1, {rest})", function.name);
            let in_tail = number == calls && self.random.chance(60);
            if in_tail {
                self.mix_hash();
            }
            match function.result {
                Some(_) if in_tail => return self.line(format_args!("return {call};")),
                None if in_tail => return self.line(format_args!("{call};")),
                Some((ty, range)) => self.fold(Expr::primary(call, ty, range)),
                None => self.line(format_args!("{call};")),
            }
        }
        self.leave();
    }

    /// Declares `hash`.
    fn start_hash(&mut self) {
        let seed = self.expression(Type::Int, 1, Reads::Anything);
        let sees_checksum = self.has(Feature::Globals) || self.body.is_main;
        let checksum = if sees_checksum { Variable::checksum().value() } else { Expr::int(1) };
        let start = self.combine(checksum, '+', seed);
        let hash = Variable::hash();
        self.line(format_args!("int hash = {};", start.fit(Type::Int, hash.range)));
        self.scope.declare(hash);
    }

    fn mix_hash(&mut self) {
        if !self.body.pure && self.has_mix_function() {
            self.line("mix(hash);");
        }
    }

    /// Returns, and passes `hash` on.
    pub fn leave(&mut self) {
        self.mix_hash();
        let Some((ty, range)) = self.body.result else { return self.line("return;") };
        let hash = Variable::hash().value();
        let hash = if ty == Type::Float { hash.fit(ty, range) } else { hash };
        let other = self.expression(ty, 1, Reads::Anything);
        let value = self.combine(hash, '+', other).fit(ty, range);
        self.line(format_args!("return {value};"));
    }

    /// Writes a call whose result, if it has one, goes into the checksum.
    pub fn call_and_mix(&mut self, callee: &Function) {
        let depth = self.depth().min(2);
        let call = self.call(callee, depth);
        match callee.result {
            Some((ty, range)) => self.mix(Expr::primary(call, ty, range)),
            None => self.line(format_args!("{call};")),
        }
    }

    pub fn pure_call(&mut self, ty: Type, depth: i64) -> Option<Expr> {
        self.call_for_value(ty, true, depth)
    }

    pub fn call_with_effects(&mut self, ty: Type) -> Option<Expr> {
        self.call_for_value(ty, false, 1)
    }

    /// A call whose result, if it has one, is dropped.
    pub fn call_for_effects(&mut self) -> Option<String> {
        let callee = self.callee(|callee| !callee.pure)?;
        Some(self.call(&callee, 1))
    }

    fn call_for_value(&mut self, ty: Type, pure: bool, depth: i64) -> Option<Expr> {
        let gives = |callee: &Function| callee.result.is_some_and(|result| result.0 == ty);
        let callee = self.callee(|callee| callee.pure == pure && gives(callee))?;
        Some(Expr::primary(self.call(&callee, depth), ty, callee.result?.1))
    }

    /// An earlier function that may be called here, and that keeps the program quick.
    fn callee(&mut self, wanted: impl Fn(&Function) -> bool) -> Option<Function> {
        if self.options.lines.is_some() {
            return None;
        }
        let Body { pure, repeats, .. } = self.body;
        let allowed =
            |callee: &Function| (callee.pure || !pure) && callee.cost * repeats <= CALL_BUDGET;
        let callees = self.functions.iter().filter(|callee| allowed(callee) && wanted(callee));
        self.random.recent(callees).cloned()
    }

    fn call(&mut self, callee: &Function, depth: i64) -> String {
        self.body.calls += 1;
        self.body.cost += self.body.repeats * callee.cost;
        format!("{}({})", callee.name, self.arguments(&callee.params, depth))
    }

    /// Arguments have no side effects, and are all evaluated before the call has any.
    fn arguments(&mut self, params: &[Variable], depth: i64) -> String {
        let arguments: Vec<String> =
            params.iter().map(|param| self.argument(param, depth)).collect();
        arguments.join(", ")
    }

    fn argument(&mut self, param: &Variable, depth: i64) -> String {
        let Some((&least, row)) = param.dims.split_first() else {
            let depth = self.random.between(0, depth);
            let value = match self.random.percent() {
                0..15 => self.literal(param.ty, param.range),
                15..25 => {
                    let ty = self.any_type();
                    self.expression(ty, depth, Reads::Anything)
                }
                _ => self.expression(param.ty, depth, Reads::Anything),
            };
            return value.fit(param.ty, param.range).text;
        };
        let fits = |array: &Variable| {
            let rows = array.dims.strip_suffix(row).and_then(<[i64]>::last);
            is_passable(array) && array.ty == param.ty && rows.is_some_and(|&rows| rows >= least)
        };
        let array = self.variable(fits).expect("a parameter has the shape of a global");
        let leading = &array.dims[..array.dims.len() - param.dims.len()];
        array.at(&self.subscripts(leading, Reads::Anything)).text
    }
}

fn is_passable(variable: &Variable) -> bool {
    variable.is_array() && variable.is_assignable()
}
