//! The state of copying one function, and the few operations that every check is written in.
//! All of them work on ints.

use cranelift_entity::SecondaryMap;

use super::checks::Checks;
use super::survey::{Facts, Survey};
use crate::ir::{BinOp, Builder, Const, Op, Place, Relation, Terminator, Type, Value, Variable};
use crate::ir::{Block, Callee, Function, Global, Import, Module, Slot};
use crate::source::Span;
use crate::sysy::undefined::Check;

/// The maps are keyed by the old function's handles, and hold the new one's.
pub struct Copier<'a> {
    pub module: &'a Module,
    pub survey: &'a Survey,
    pub checks: &'a mut Checks,
    pub old: &'a Function,
    pub facts: &'a Facts,
    pub new: Builder,
    /// The place of the instruction being copied, which its checks share.
    pub span: Span,
    pub values: SecondaryMap<Value, Option<Value>>,
    pub slots: Vec<Slot>,
    /// For a scalar that may be unset, a slot that says whether it is set.
    pub flags: SecondaryMap<Slot, Option<Slot>>,
    pub shadows: SecondaryMap<Slot, Option<Shadow>>,
    pub pointers: SecondaryMap<Value, Option<Pointer>>,
    /// The blocks that failed checks branch to, with the arguments of their reports.
    pub reports: Vec<(Block, Span, Vec<Value>)>,
}

/// The slots that an array has beside its own.
#[derive(Clone, Copy)]
pub struct Shadow {
    /// The shadow, or for a parameter a pointer to it.
    pub stamps: Slot,
    pub tag: Slot,
    /// A parameter's first dimension.
    pub rows: Option<Slot>,
}

/// An array variable, and how many subscripts have been applied to it.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub array: Array,
    pub depth: usize,
}

#[derive(Clone, Copy)]
pub enum Array {
    Global(Global),
    /// A local array or a parameter.
    Slot(Slot),
}

impl Copier<'_> {
    /// Stops the program with a report of `values` if `broken` is not zero.
    pub fn forbid(&mut self, broken: Value, check: Check, values: &[Value]) {
        if self.new.function().as_const(broken) == Some(Const::Int(0)) {
            return;
        }
        let site = self.int(self.checks.sites.len() as i32);
        self.checks.sites.push((check, self.span));
        let (report, rest) = (self.new.new_block(None), self.new.new_block(None));
        self.reports.push((report, self.span, [&[site], values].concat()));
        self.new.terminate(Terminator::Branch(broken, report, rest), self.span);
        self.new.enter(rest, self.span);
    }

    /// Has `body` write code that runs only if `condition` is not zero.
    pub fn when(&mut self, condition: Value, body: impl FnOnce(&mut Self)) {
        match self.new.function().as_const(condition) {
            Some(known) if known.is_true() => body(self),
            Some(_) => {}
            None => {
                let (then, rest) = (self.new.new_block(None), self.new.new_block(None));
                self.new.terminate(Terminator::Branch(condition, then, rest), self.span);
                self.new.enter(then, self.span);
                body(self);
                self.new.enter(rest, self.span);
            }
        }
    }

    /// Calls one of the imports of [`Checks`].
    pub fn call(&mut self, import: Import, args: &[Value]) -> Value {
        self.new.call(Callee::Import(import), args, self.module.imports[import].result, self.span)
    }

    /// A variable that only the checks know of.
    pub fn hidden(&self, ty: Type) -> Variable {
        Variable::scalar(None, ty, self.old.span)
    }

    pub fn int(&mut self, int: impl IntoValue) -> Value {
        int.into_value(&mut self.new)
    }

    pub fn binary(&mut self, left: Value, op: BinOp, right: impl IntoValue) -> Value {
        let right = self.int(right);
        self.new.binary(op, Type::Int, left, right, self.span)
    }

    pub fn compare(&mut self, left: Value, relation: Relation, right: impl IntoValue) -> Value {
        let right = self.int(right);
        self.new.compare(relation, Type::Int, left, right, self.span)
    }

    pub fn load(&mut self, place: Place) -> Value {
        self.new.emit(Op::Load(Type::Int, place), self.span)
    }

    pub fn store(&mut self, place: Place, int: impl IntoValue) {
        let int = self.int(int);
        self.new.emit(Op::Store(place, int), self.span);
    }
}

/// An int in the new function, or a number that is to become one.
pub trait IntoValue: Copy {
    fn into_value(self, builder: &mut Builder) -> Value;
}

impl IntoValue for Value {
    fn into_value(self, _: &mut Builder) -> Value {
        self
    }
}

impl IntoValue for i32 {
    fn into_value(self, builder: &mut Builder) -> Value {
        builder.constant(Const::Int(self))
    }
}
