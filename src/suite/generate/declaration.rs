//! Variables and their initialisers.

use super::expression::Reads;
use super::generator::Generator;
use super::options::Feature;
use super::range::Range;
use super::scope::{Role, Variable};
use super::value::{Expr, Type};

impl Generator {
    /// Declares the constants, arrays and scalars that every function can use.
    pub fn globals(&mut self) {
        use Role::{Assignable, Constant};
        use Type::{Float, Int};
        // Each is a role, a type and a number of dimensions.
        let mut kinds = [Int, Float, Float].map(|ty| (Constant, ty, 0)).to_vec();
        kinds.push((Constant, Int, 1));
        kinds.extend([(Assignable, Int, 1), (Assignable, Int, 2), (Assignable, Float, 1)]);
        for _ in 0..self.random.between(1, 3) {
            kinds.push((Assignable, self.any_type(), self.random.between(1, 3)));
        }
        kinds.extend([Float, Int, Int].map(|ty| (Assignable, ty, 0)));
        for _ in 0..self.random.between(0, 3) {
            kinds.push((Assignable, self.any_type(), 0));
        }
        if self.has(Feature::Char) {
            let ty = self.char_type();
            kinds.extend([(Constant, ty, 0), (Assignable, ty, 1)]);
        }
        for (role, ty, rank) in kinds {
            let is_lacking =
                ty == Float && !self.has(Feature::Float) || rank > 0 && !self.has(Feature::Arrays);
            if is_lacking {
                continue;
            }
            if role == Constant && rank == 0 {
                self.constant(ty);
            } else if !self.options.small || self.random.chance(40) {
                let (keyword, prefix) = if role == Constant { ("const ", "K") } else { ("", "g") };
                let name = self.name(prefix);
                let global = Variable { role, shared: true, ..self.any_variable(name, ty, rank) };
                self.lasting_declaration(keyword, &global);
                self.scope.declare(global);
            }
        }
    }

    /// Every type has a constant in scope, so that there is always a variable to read.
    pub fn constant(&mut self, ty: Type) {
        let name = self.name("K");
        let variable = self.any_variable(name, ty, 0);
        let value = self.literal(ty, variable.range);
        self.line(format_args!("const {} = {value};", variable.declarator()));
        let (role, range) = (Role::Constant, value.range);
        self.scope.declare(Variable { role, range, shared: true, ..variable });
    }

    /// Declares a global or a static. Its initialiser is constant, and may be left out.
    pub fn lasting_declaration(&mut self, keyword: &str, variable: &Variable) {
        let is_zeroed = keyword == "static " || keyword.is_empty() && self.has(Feature::Globals);
        if !is_zeroed || self.random.chance(75) {
            let value = self.initialiser(variable, &variable.dims);
            self.line(format_args!("{keyword}{} = {value};", variable.declarator()));
        } else {
            self.line(format_args!("{keyword}{};", variable.declarator()));
        }
    }

    pub fn any_type(&mut self) -> Type {
        if self.has(Feature::Float) && self.random.chance(22) {
            Type::Float
        } else if self.has(Feature::Char) && self.random.chance(22) {
            self.char_type()
        } else {
            Type::Int
        }
    }

    /// An assignable local, not declared yet.
    pub fn any_variable(&mut self, name: String, ty: Type, rank: i64) -> Variable {
        let range = match ty {
            Type::Float => Range::FLOAT,
            _ if ty.is_char() => self.char_range(),
            _ if rank > 0 => self.elements,
            _ => Range::of_a_variable(&mut self.random, self.options.wrapping),
        };
        let most = if self.options.dialect.is_beihang() { 2 } else { 3 };
        let rank = rank.min(if self.has(Feature::Matrices) { most } else { 1 });
        let sizes = if rank > 2 { &self.sizes[..2] } else { &self.sizes };
        let dims = (0..rank).map(|_| self.random.pick(sizes)).collect();
        Variable { name, ty, range, dims, role: Role::Assignable, shared: false }
    }

    pub fn local_scalar(&mut self) {
        let hides = |outer: &&Variable| outer.is_assignable() && !outer.is_array();
        let name = match self.random.recent(self.scope.outer_and_own().0.iter().filter(hides)) {
            Some(outer) if self.has(Feature::Shadowing) && self.random.chance(15) => {
                outer.name.clone()
            }
            _ => self.name("v"),
        };
        // A name is in scope in its own initialiser, so that must not read the outer one.
        if self.scope.visible().iter().any(|outer| outer.name == name) {
            self.scope.hide(&name);
        }
        let ty = self.any_type();
        let mut local = self.any_variable(name, ty, 0);
        let (name, declarator) = (local.name.clone(), local.declarator());
        match self.random.percent() {
            0..8 => {
                let value = self.literal(ty, local.range);
                (local.role, local.range) = (Role::Constant, value.range);
                self.line(format_args!("const {declarator} = {value};"));
            }
            8..20 => {
                let condition = self.condition();
                let [yes, no] = [(); 2].map(|()| self.value_for(ty, local.range));
                self.line(format_args!("{declarator};"));
                self.line(format_args!("if ({condition}) {name} = {yes};"));
                self.line(format_args!("else {name} = {no};"));
            }
            _ => {
                let value = self.value_for(ty, local.range);
                self.line(format_args!("{declarator} = {value};"));
            }
        }
        self.scope.declare(local);
    }

    pub fn local_array(&mut self) {
        let (name, ty, rank) = (self.name("a"), self.any_type(), self.random.pick(&[1, 1, 2]));
        let array = self.any_variable(name, ty, rank);
        self.body.cost += self.body.repeats * array.dims.iter().product::<i64>();
        if self.has(Feature::Loops) && self.random.chance(30) {
            self.line(format_args!("{};", array.declarator()));
            self.fill(&array);
        } else {
            let list = self.initialiser(&array, &array.dims);
            self.line(format_args!("{} = {list};", array.declarator()));
        }
        self.scope.declare(array);
    }

    /// Declares a reserved int that holds `value`.
    pub fn remember(&mut self, value: Expr) -> Variable {
        let local = Variable::scalar(self.name("t"), Type::Int, value.range);
        self.line(format_args!("int {} = {value};", local.name));
        local
    }

    /// Stores a different value into each element.
    pub fn fill(&mut self, array: &Variable) {
        if !self.has(Feature::Loops) {
            return;
        }
        self.each_element(array, |this, element| {
            let counter = this.scope.visible().last().expect("the loop has a counter").value();
            let factor = Expr::int(this.random.between(3, 9999));
            let offset = this.expression(Type::Int, 1, Reads::Anything);
            let mut value = this.combine(counter.apply('*', factor), '-', offset);
            if array.ty == Type::Float {
                let scale = this.scalar(Type::Float, Reads::Locals);
                value = value.fit(Type::Float, Range::signed(50)).apply('*', scale);
            }
            this.line(format_args!("{element} = {};", value.fit(array.ty, array.range)));
        });
    }

    /// The initialiser of the part of a variable that has `dims`. Items and inner braces
    /// may be left out.
    fn initialiser(&mut self, variable: &Variable, dims: &[i64]) -> String {
        let Some((&count, row)) = dims.split_first() else {
            let value = if variable.shared || self.random.chance(60) {
                self.literal(variable.ty, variable.range)
            } else {
                self.expression(variable.ty, 1, Reads::Anything)
            };
            return value.fit(variable.ty, variable.range).text;
        };
        if variable.ty.is_char() && variable.dims.len() == 1 && self.random.chance(60) {
            return self.string(count);
        }
        let is_partial = self.has(Feature::Partial);
        let is_beihang = self.options.dialect.is_beihang();
        let count = if !is_partial || variable.shared && self.random.chance(60) {
            count
        } else {
            self.random.between(i64::from(is_beihang), count.min(4))
        };
        let mut items = Vec::new();
        for _ in 0..count {
            match row.iter().product() {
                length @ ..=6 if is_partial && self.random.chance(25) => {
                    items.extend((0..length).map(|_| self.initialiser(variable, &[])));
                }
                _ => items.push(self.initialiser(variable, row)),
            }
        }
        format!("{{{}}}", items.join(", "))
    }
}

impl Variable {
    /// `int a[2][3]`.
    fn declarator(&self) -> String {
        let dims: String = self.dims.iter().map(|dim| format!("[{dim}]")).collect();
        format!("{} {}{dims}", self.ty, self.name)
    }

    /// `int a[][3]`.
    pub fn as_parameter(&self) -> String {
        match self.dims.first() {
            Some(first) => self.declarator().replacen(&format!("[{first}]"), "[]", 1),
            None => self.declarator(),
        }
    }
}
