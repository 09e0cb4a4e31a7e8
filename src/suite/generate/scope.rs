//! The variables in scope, and the expressions that may be written again.

use super::range::Range;
use super::value::{Expr, Type};

/// A variable or a parameter of the program that is being written.
#[derive(Debug, Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    /// Holds every value that the variable, or any of its elements, ever has.
    pub range: Range,
    /// For an array parameter, the first is the least that a caller passes.
    pub dims: Vec<i64>,
    pub role: Role,
    /// Whether it outlives the function: a global, or a caller's array.
    pub shared: bool,
}

/// Who may assign to a variable.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Constant,
    /// Only the construct that declared it assigns to it, as a loop does to its counter.
    Reserved,
    Assignable,
}

impl Variable {
    /// A reserved local.
    pub fn scalar(name: String, ty: Type, range: Range) -> Self {
        Variable { name, ty, range, dims: Vec::new(), role: Role::Reserved, shared: false }
    }

    /// The local into which a function folds what it computes.
    pub fn hash() -> Self {
        Variable::scalar("hash".into(), Type::Int, Range::signed(1_000_003))
    }

    /// The variable that the program prints.
    pub fn checksum() -> Self {
        let local = Variable::scalar("checksum".into(), Type::Int, Range::natural(1_000_003));
        Variable { shared: true, ..local }
    }

    pub fn is_assignable(&self) -> bool {
        self.role == Role::Assignable
    }

    pub fn is_array(&self) -> bool {
        !self.dims.is_empty()
    }

    /// A scalar's value.
    pub fn value(&self) -> Expr {
        self.at("")
    }

    /// The element at the subscripts that follow the name.
    pub fn at(&self, subscripts: &str) -> Expr {
        Expr::primary(format!("{}{subscripts}", self.name), self.ty, self.range)
    }
}

/// The innermost block, and those to go back to when it ends.
#[derive(Default)]
pub struct Scope {
    block: Block,
    outer: Vec<Block>,
}

/// Everything that is visible in one block.
#[derive(Default, Clone)]
struct Block {
    variables: Vec<Variable>,
    /// How many of them, at the end, the block itself declared.
    own: usize,
    /// Expressions without calls. Repeating them gives an optimiser something to find.
    expressions: Vec<Expr>,
    /// Elements that were stored into, for the same reason.
    places: Vec<Expr>,
}

impl Scope {
    pub fn enter(&mut self) {
        self.outer.push(self.block.clone());
        self.block.own = 0;
    }

    pub fn leave(&mut self) {
        self.block = self.outer.pop().expect("a block is open");
    }

    pub fn depth(&self) -> usize {
        self.outer.len()
    }

    pub fn declare(&mut self, variable: Variable) {
        self.block.variables.push(variable);
        self.block.own += 1;
    }

    /// Takes an outer variable out of sight, so that its name can be declared again.
    pub fn hide(&mut self, name: &str) {
        self.block.variables.retain(|variable| variable.name != name);
        self.block.expressions.clear();
        self.block.places.clear();
    }

    pub fn visible(&self) -> &[Variable] {
        &self.block.variables
    }

    /// The visible variables of outer blocks, and those of the innermost.
    pub fn outer_and_own(&self) -> (&[Variable], &[Variable]) {
        self.visible().split_at(self.visible().len() - self.block.own)
    }

    pub fn expressions(&mut self) -> &mut Vec<Expr> {
        &mut self.block.expressions
    }

    pub fn places(&mut self) -> &mut Vec<Expr> {
        &mut self.block.places
    }
}
