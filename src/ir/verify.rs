//! Checks that a function is well formed: holes filled, types right, and every value
//! computed before it is used.

use cranelift_entity::SecondaryMap;

use super::{Block, Callee, Cfg, Dominators, Function, Module, Op, Place, Slot, Stack};
use super::{Terminator, Type, Value};
use crate::source::Span;

/// What is wrong with a function, and the source that the wrong part came from.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct Invalid {
    /// The source of the wrong part.
    pub span: Span,
    /// The rule that it breaks.
    pub reason: &'static str,
}

/// Checks every function that has a body.
pub fn verify(module: &Module) -> Result<(), Invalid> {
    for function in module.functions.values().filter(|function| function.has_body()) {
        verify_function(module, function)?;
    }
    Ok(())
}

/// `module` supplies the callees and globals; `function` need not be in it yet.
pub fn verify_function(module: &Module, function: &Function) -> Result<(), Invalid> {
    targets(function)?;
    definitions(function)?;
    let types = Types { module, function };
    for &block in &function.layout {
        for &value in function.insts(block) {
            let span = function.span_of(value);
            ensure(types.inst(value), span, "an instruction's operands have the wrong types")?;
        }
        let data = function.blocks[block];
        ensure(types.terminator(data.terminator), data.span, "a terminator has the wrong type")?;
    }
    Ok(())
}

fn ensure(holds: bool, span: Span, reason: &'static str) -> Result<(), Invalid> {
    if holds { Ok(()) } else { Err(Invalid { span, reason }) }
}

fn targets(function: &Function) -> Result<(), Invalid> {
    ensure(!function.layout.is_empty(), function.span, "a function has no blocks")?;
    let mut placed = SecondaryMap::<Block, bool>::new();
    for &block in &function.layout {
        ensure(!placed[block], function.span, "a block is placed twice")?;
        placed[block] = true;
    }
    for &block in &function.layout {
        let data = function.blocks[block];
        for target in data.terminator.successors() {
            ensure(target != Block::HOLE, data.span, "a forward branch is never resolved")?;
            ensure(placed[target], data.span, "a branch leads to a block that is not placed")?;
            ensure(target != function.entry(), data.span, "a branch leads to the entry block")?;
        }
    }
    Ok(())
}

fn definitions(function: &Function) -> Result<(), Invalid> {
    const UNDEFINED: &str = "a value is used on a path that does not compute it";
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let mut home = SecondaryMap::<Value, Option<Block>>::new();
    let reaches = |home: &SecondaryMap<Value, Option<Block>>, value: Value, block| {
        function.ops[value].is_constant()
            || home[value].is_some_and(|home| dominators.dominates(home, block))
    };
    let mut phis = Vec::new();
    for &block in cfg.order() {
        for &value in function.insts(block) {
            let span = function.span_of(value);
            let mut defined = true;
            match function.ops[value] {
                Op::Phi(_, phi) => phis.push((block, phi, span)),
                _ => function.each_operand(value, |used| defined &= reaches(&home, used, block)),
            }
            ensure(defined, span, UNDEFINED)?;
            ensure(home[value].is_none(), span, "an instruction is placed twice")?;
            home[value] = Some(block);
        }
        let data = function.blocks[block];
        let defined = data.terminator.operand().is_none_or(|used| reaches(&home, used, block));
        ensure(defined, data.span, UNDEFINED)?;
    }
    for (block, phi, span) in phis {
        for &from in cfg.predecessors(block) {
            let incoming = function.incoming(phi, from);
            ensure(incoming.is_some_and(|value| reaches(&home, value, from)), span, UNDEFINED)?;
        }
    }
    Ok(())
}

struct Types<'a> {
    module: &'a Module,
    function: &'a Function,
}

impl Types<'_> {
    fn is(&self, value: Value, ty: Type) -> bool {
        self.function.type_of(value) == Some(ty)
    }

    fn terminator(&self, terminator: Terminator) -> bool {
        match terminator {
            Terminator::Branch(test, ..) => self.is(test, Type::Int) || self.is(test, Type::Cell),
            Terminator::Return(Some(value)) => {
                self.function.result.is_some_and(|ty| self.is(value, ty))
            }
            _ => true,
        }
    }

    fn inst(&self, value: Value) -> bool {
        let slot = |slot: Slot| &self.function.slots[slot];
        let within_reach = |depth: i32| depth.unsigned_abs() < Stack::REACH as u32;
        match self.function.ops[value] {
            Op::Const(_) | Op::GlobalArray(..) | Op::LocalArray(_) | Op::Text(_) => false,
            Op::Unary(op, a) => self.is(a, op.types().0),
            Op::Binary(op, ty, a, b) => op.applies_to(ty) && self.is(a, ty) && self.is(b, ty),
            Op::Compare(relation, ty, a, b) => {
                let ordered = matches!(ty, Type::Int | Type::Cell)
                    || ty.is_floating() && !relation.is_unsigned();
                ordered && self.is(a, ty) && self.is(b, ty)
            }
            Op::Select(ty, test, a, b) => {
                !ty.is_pointer() && self.is(test, Type::Int) && self.is(a, ty) && self.is(b, ty)
            }
            Op::Element { ty, base, index, .. } => {
                ty.is_pointer() && self.is(base, ty) && self.is(index, Type::Int)
            }
            Op::Load(ty, place) => self.place(place) == Some(ty),
            Op::Store(place, stored) => self.place(place).is_some_and(|ty| self.is(stored, ty)),
            Op::Unset(variable) => !slot(variable).ty.is_pointer(),
            Op::Zero(array) => slot(array).is_array(),
            Op::Init { array, index, value } => {
                slot(array).is_array()
                    && index < slot(array).length()
                    && self.is(value, slot(array).ty)
            }
            Op::Call { callee, args, result } => {
                self.call(callee, self.function.args(args), result)
            }
            Op::Deepen(counter) => self.place(Place::Slot(counter)) == Some(Type::Int),
            Op::Phi(ty, phi) => self.function.phis[phi].iter().all(|edge| self.is(edge.1, ty)),
            Op::Fetch(_, cell) | Op::Execute(cell) => self.is(cell, Type::Cell),
            Op::Put(_, address, cell) => self.is(address, Type::Cell) && self.is(cell, Type::Cell),
            Op::Peek(_, depth) => within_reach(depth),
            Op::Poke(_, depth, cell) => within_reach(depth) && self.is(cell, Type::Cell),
            Op::Require(..) | Op::Shift(..) | Op::Depth(_) => true,
        }
    }

    /// The type of what a place holds; none if it cannot be loaded or stored.
    fn place(&self, place: Place) -> Option<Type> {
        let variable = match place {
            Place::Slot(slot) => self.function.slots.get(slot)?,
            Place::Global(global) => &self.module.globals.get(global)?.variable,
            Place::Element(pointer) => {
                let ty = self.function.type_of(pointer)?;
                return if ty.is_pointer() { Some(ty.element()) } else { None };
            }
        };
        if variable.is_array() { None } else { Some(variable.ty) }
    }

    fn call(&self, callee: Callee, args: &[Value], result: Option<Type>) -> bool {
        match callee {
            Callee::Func(func) => self.module.functions.get(func).is_some_and(|callee| {
                let fits = |(to, &arg): (Slot, &Value)| self.is(arg, callee.slots[to].ty);
                let takes =
                    callee.params().len() == args.len() && callee.params().zip(args).all(fits);
                callee.result == result && (takes || !callee.has_body())
            }),
            Callee::Import(import) => self.module.import(import).is_some_and(|callee| {
                let Some((fixed, rest)) = args.split_at_checked(callee.params.len()) else {
                    return false;
                };
                let number =
                    |&arg: &Value| self.function.type_of(arg).is_some_and(|ty| !ty.is_pointer());
                callee.result == result
                    && fixed.iter().zip(callee.params).all(|(&arg, &ty)| self.is(arg, ty))
                    && rest.iter().all(|arg| callee.variadic && number(arg))
            }),
        }
    }
}
