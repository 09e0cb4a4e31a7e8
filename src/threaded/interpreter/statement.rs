//! The parts of a handler that do something, and then say what runs next.

use std::marker::PhantomData;

use super::expression::{Expression, Number, WhichStack, Width, Word};
use super::operator::Operator;
use super::registers::{OrStopped, Pointer, Registers, Stop, Stopped, taken};
use crate::ir::Import;
use crate::threaded::shape::{Node, Shape};
use crate::threaded::{Event, Fault};

pub trait Statement {
    const SHAPE: Shape;
    /// Ends in a jump, a stop or `Rest`.
    fn run<Rest: Continuation>(r: &mut Registers) -> OrStopped<Stopped>;
}

/// What is left of a handler after one statement.
pub trait Continuation {
    fn run(r: &mut Registers) -> OrStopped<Stopped>;
}

struct Then<S, Rest>(PhantomData<(S, Rest)>);

impl<S: Statement, Rest: Continuation> Continuation for Then<S, Rest> {
    #[cfg_attr(sibling_calls, inline(always))]
    fn run(r: &mut Registers) -> OrStopped<Stopped> {
        S::run::<Rest>(r)
    }
}

/// Defines each type with its shape and its body, in which `Rest` is what follows.
macro_rules! statements {
    ($($(#[$doc:meta])* $name:ident[$($param:ident),*] $(where [$($bound:tt)*])?,
       $shape:expr, |$r:ident| $body:expr;)*) => {$(
        $(#[$doc])*
        pub struct $name<$($param),*>(PhantomData<($($param,)*)>);

        impl<$($param),*> Statement for $name<$($param),*> $(where $($bound)*)? {
            const SHAPE: Shape = $shape;
            #[cfg_attr(sibling_calls, inline(always))]
            fn run<Rest: Continuation>($r: &mut Registers) -> OrStopped<Stopped> {
                $body
            }
        }
    )*};
}

statements! {
    /// Two neighbours with one dispatch.
    Pair[A, B] where [A: Statement, B: Statement], A::SHAPE.and(B::SHAPE),
    |r| A::run::<Then<B, Rest>>(r);

    Set[E] where [E: Expression<Value: Number>], E::SHAPE.then(Node::Set), |r| {
        let value = E::eval(r)?;
        r.slot().set(value);
        value.keep(r);
        if const { E::SHAPE.contains(Node::Carried) } {
            r.carried = r.facc;
        }
        Rest::run(r)
    };
    Keep[E] where [E: Expression<Value: Number>], E::SHAPE.then(Node::Keep), |r| {
        E::eval(r)?.keep(r);
        Rest::run(r)
    };
    SetPointer[P] where [P: Expression<Value = Pointer>], P::SHAPE.then(Node::SetPointer), |r| {
        let pointer = P::eval(r)?;
        r.slot().set(pointer);
        Rest::run(r)
    };
    SetGlobal[E] where [E: Expression<Value: Word>], E::SHAPE.then(Node::SetGlobal), |r| {
        let value = E::eval(r)?;
        r.global().set(value);
        Rest::run(r)
    };
    Store[P, E] where [P: Expression<Value = Pointer>, E: Expression<Value: Word>],
    P::SHAPE.and(E::SHAPE).then(Node::Store), |r| {
        let (pointer, value) = (P::eval(r)?, E::eval(r)?);
        r.element(pointer)?.set(value);
        Rest::run(r)
    };
    /// `a[i] = a[i] + e`, with one check.
    Update[P, O, E] where [
        P: Expression<Value = Pointer>,
        E: Expression<Value: Word>,
        O: Operator<E::Value, E::Value, Result = E::Value>,
    ], P::SHAPE.then(Node::Reload).and(E::SHAPE).then(O::NODE).then(Node::Store), |r| {
        let pointer = P::eval(r)?;
        let element = r.element(pointer)?;
        element.set(O::apply(element.get(), E::eval(r)?, r)?);
        Rest::run(r)
    };
    Zero[], Shape::of(Node::Zero), |r| {
        r.zero_local_array();
        Rest::run(r)
    };

    Jump[], Shape::of(Node::Jump), |r| {
        let target = r.address();
        Ok(r.jump(target))
    };
    Again[], Shape::of(Node::Again), |r| {
        let target = r.address();
        Ok(r.repeat(target))
    };
    Branch[C] where [C: Expression<Value = i32>], C::SHAPE.then(Node::Branch), |r| {
        let (holds, target) = (C::eval(r)? != 0, r.address());
        if holds { taken(); Ok(r.jump(target)) } else { Rest::run(r) }
    };
    BranchUnless[C] where [C: Expression<Value = i32>], C::SHAPE.then(Node::BranchUnless), |r| {
        let (holds, target) = (C::eval(r)? != 0, r.address());
        if holds { Rest::run(r) } else { taken(); Ok(r.jump(target)) }
    };
    Repeat[C] where [C: Expression<Value = i32>], C::SHAPE.then(Node::Repeat), |r| {
        let (holds, target) = (C::eval(r)? != 0, r.address());
        if holds { taken(); Ok(r.repeat(target)) } else { Rest::run(r) }
    };

    Call[], Shape::of(Node::Call), |r| {
        let entry = r.address();
        r.call(entry)
    };
    Execute[E] where [E: Expression<Value = i64>], E::SHAPE.then(Node::Execute), |r| {
        let token = E::eval(r)?;
        match r.core().bound(token) {
            Some(entry) => r.call(entry),
            None => Ok(r.retry(Stop::Event(Event::Unbound(token)))),
        }
    };
    /// The machine reads the operands after the first.
    Host[], Shape::of(Node::Host), |r| {
        let [import, ..] = r.operand::<[u32; 5]>();
        Ok(r.host(Import::from_bits(import)))
    };
    Return[E] where [E: Expression<Value: Number>], E::SHAPE.then(Node::Return), |r| {
        let value = E::eval(r)?;
        let (target, result) = r.leave();
        result.set(value);
        value.keep(r);
        Ok(r.jump(target))
    };
    Exit[], Shape::of(Node::Exit), |r| {
        let (target, _) = r.leave::<()>();
        Ok(r.jump(target))
    };
    /// Where an activation returns to. No function holds it, so it has no shape.
    Halt[], Shape::EMPTY, |r| Ok(r.retry(Stop::Event(Event::Returned(r.acc as i32))));
    /// What a `Count` becomes when there is faster code. The machine reads its operand.
    Enter[], Shape::EMPTY, |r| {
        r.poll()?;
        Ok(r.retry(Stop::Enter))
    };
    /// Stands in for every handler of a machine that is stepped.
    Pause[], Shape::EMPTY, |r| Ok(r.retry(Stop::Paused));
    Unreachable[], Shape::of(Node::Unreachable), |r| Err(r.fault(Fault::Unreachable));
    Reserve[], Shape::of(Node::Reserve), |r| {
        let extent = r.operand();
        let fits = r.has_room(extent);
        r.check(fits, Fault::CallsTooDeep)?;
        Rest::run(r)
    };
    Deepen[], Shape::of(Node::Deepen), |r| {
        let counter = r.slot::<i32>();
        let (depth, limit) = (counter.get(), r.core().tail_call_limit);
        r.check(depth < limit, Fault::CallsTooDeep)?;
        counter.set(depth + 1);
        Rest::run(r)
    };
    Poll[], Shape::of(Node::Poll), |r| {
        r.poll()?;
        Rest::run(r)
    };
    Count[], Shape::of(Node::Count), |r| {
        r.poll()?;
        let turns = r.turns_left();
        let Some(left) = turns.get().checked_sub(1) else { return Ok(r.retry(Stop::Hot)) };
        turns.set(left);
        Rest::run(r)
    };

    Put[U, A, E] where [U: Width, A: Expression<Value = i64>, E: Expression<Value = i64>],
    A::SHAPE.and(E::SHAPE).then(U::PUT), |r| {
        let (address, cell) = (A::eval(r)?, E::eval(r)?);
        r.arena(address)?.set(U::truncate(cell));
        Rest::run(r)
    };
    Poke[S, E] where [S: WhichStack, E: Expression<Value = i64>], E::SHAPE.then(Node::PokeData.on(S::STACK)), |r| {
        let cell = E::eval(r)?;
        r.stack_cell(S::STACK).set(cell);
        Rest::run(r)
    };
    Require[S] where [S: WhichStack], Shape::of(Node::RequireData.on(S::STACK)), |r| {
        held::<S>(r)?;
        Rest::run(r)
    };
    Shrink[S] where [S: WhichStack], Shape::of(Node::ShrinkData.on(S::STACK)), |r| {
        let cells = held::<S>(r)?;
        let stack = &mut r.core().stacks[S::STACK as usize];
        stack.top = stack.top.wrapping_sub(cells);
        Rest::run(r)
    };
    Grow[S] where [S: WhichStack], Shape::of(Node::GrowData.on(S::STACK)), |r| {
        let cells = r.operand::<u32>() as usize;
        let stack = &r.core().stacks[S::STACK as usize];
        let fits = cells <= (stack.limit.addr() - stack.top.addr()) / 8;
        r.check(fits, Fault::StackFull(S::STACK))?;
        let stack = &mut r.core().stacks[S::STACK as usize];
        stack.top = stack.top.wrapping_add(cells);
        Rest::run(r)
    };
}

/// The next operand, once it is checked that the stack holds that many cells.
#[cfg_attr(sibling_calls, inline(always))]
fn held<S: WhichStack>(r: &mut Registers) -> OrStopped<usize> {
    let cells = r.operand::<u32>() as usize;
    let holds = cells <= r.core().stacks[S::STACK as usize].depth();
    r.check(holds, Fault::StackEmpty(S::STACK))?;
    Ok(cells)
}
