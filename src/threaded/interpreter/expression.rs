//! The parts of a handler that compute a value.

use std::convert::identity;
use std::marker::PhantomData;

use super::operator::{Conversion, Modulus, Operator, PowerOfTwo, Reciprocal};
use super::registers::{OrStopped, Pointer, Registers};
use crate::ir::Stack;
use crate::threaded::shape::{Node, Shape};

pub trait Expression {
    type Value: Copy;
    const SHAPE: Shape;
    /// Reads the operands of its nodes, in order.
    fn eval(r: &mut Registers) -> OrStopped<Self::Value>;
}

/// An int, a float, a cell or a double.
pub trait Number: Copy {
    const SLOT: Node;
    const IMMEDIATE: Node;
    const ACCUMULATOR: Node;
    fn immediate(r: &mut Registers) -> Self;
    fn accumulator(r: &Registers) -> Self;
    fn keep(self, r: &mut Registers);
}

/// A number that a SysY global or array can hold.
pub trait Word: Number {
    const GLOBAL: Node;
    const LOAD: Node;
}

/// Each line has a type's nodes, how to read it from the code, and how it gets out of its
/// accumulator and into it.
macro_rules! numbers {
    ($($ty:ty: $slot:ident $immediate:ident $acc:ident, $read:expr, $register:ident, $out:expr, $into:expr;)*) => {$(
        impl Number for $ty {
            const SLOT: Node = Node::$slot;
            const IMMEDIATE: Node = Node::$immediate;
            const ACCUMULATOR: Node = Node::$acc;
            #[inline(always)]
            fn immediate(r: &mut Registers) -> Self { $read(r) }
            #[inline(always)]
            fn accumulator(r: &Registers) -> Self { $out(r.$register) }
            #[inline(always)]
            fn keep(self, r: &mut Registers) { r.$register = $into(self) }
        }
    )*};
}

numbers! {
    // An int is widened with zeros, which costs no instruction.
    i32: Int IntConst IntAcc, Registers::operand, acc, |acc| acc as i32, |int| i64::from(int as u32);
    f32: Float FloatConst FloatAcc, Registers::operand, facc, identity, identity;
    i64: Cell CellConst CellAcc, narrow_cell, acc, identity, identity;
    f64: Double DoubleConst DoubleAcc, double, acc, |acc| f64::from_bits(acc as u64),
        |double: f64| double.to_bits() as i64;
}

#[inline(always)]
fn narrow_cell(r: &mut Registers) -> i64 {
    r.operand::<i32>().into()
}

#[inline(always)]
fn wide_cell(r: &mut Registers) -> i64 {
    i64::from(r.operand::<u32>()) | i64::from(r.operand::<u32>()) << 32
}

#[inline(always)]
fn double(r: &mut Registers) -> f64 {
    f64::from_bits(wide_cell(r) as u64)
}

impl Word for i32 {
    const GLOBAL: Node = Node::IntGlobal;
    const LOAD: Node = Node::LoadInt;
}

impl Word for f32 {
    const GLOBAL: Node = Node::FloatGlobal;
    const LOAD: Node = Node::LoadFloat;
}

/// One of Forth's stacks, as a type.
pub trait WhichStack {
    const STACK: Stack;
}

pub struct DataStack;
pub struct ReturnStack;
pub struct FloatStack;

impl WhichStack for DataStack {
    const STACK: Stack = Stack::Data;
}

impl WhichStack for ReturnStack {
    const STACK: Stack = Stack::Return;
}

impl WhichStack for FloatStack {
    const STACK: Stack = Stack::Float;
}

/// A width of access to the arena.
pub trait Width: Copy + Into<i64> {
    const FETCH: Node;
    const PUT: Node;
    fn truncate(cell: i64) -> Self;
}

macro_rules! widths {
    ($($ty:ty: $fetch:ident $put:ident;)*) => {$(
        impl Width for $ty {
            const FETCH: Node = Node::$fetch;
            const PUT: Node = Node::$put;
            #[inline(always)]
            fn truncate(cell: i64) -> Self { cell as $ty }
        }
    )*};
}

widths! {
    u8: FetchByte PutByte;
    u32: FetchLong PutLong;
    i64: FetchCell PutCell;
}

/// Defines each type with the value that it computes, its shape, and how it computes it.
macro_rules! expressions {
    ($($(#[$doc:meta])* $name:ident[$($param:ident),*] $(where [$($bound:tt)*])? -> $value:ty,
       $shape:expr, |$r:ident| $body:expr;)*) => {$(
        $(#[$doc])*
        pub struct $name<$($param),*>(PhantomData<($($param,)*)>);

        impl<$($param),*> Expression for $name<$($param),*> $(where $($bound)*)? {
            type Value = $value;
            const SHAPE: Shape = $shape;
            #[cfg_attr(sibling_calls, inline(always))]
            fn eval($r: &mut Registers) -> OrStopped<$value> {
                Ok($body)
            }
        }
    )*};
}

expressions! {
    Slot[T] where [T: Number] -> T, Shape::of(T::SLOT), |r| r.slot().get();
    Immediate[T] where [T: Number] -> T, Shape::of(T::IMMEDIATE), |r| T::immediate(r);
    Accumulator[T] where [T: Number] -> T, Shape::of(T::ACCUMULATOR), |r| T::accumulator(r);
    Global[T] where [T: Word] -> T, Shape::of(T::GLOBAL), |r| r.global().get();
    Wide[] -> i64, Shape::of(Node::WideConst), |r| wide_cell(r);
    ByReciprocal[] -> Reciprocal, Shape::of(Node::Reciprocal), |r| {
        Reciprocal { divisor: r.operand(), multiplier: r.operand(), shift: r.operand() }
    };
    ByModulus[] -> Modulus, Shape::of(Node::Modulus), |r| Modulus(ByReciprocal::eval(r)?);
    Carried[] -> f32, Shape::of(Node::Carried), |r| r.carried();
    ByPowerOfTwo[] -> PowerOfTwo, Shape::of(Node::PowerOfTwo), |r| {
        PowerOfTwo { mask: r.operand(), shift: r.operand() }
    };

    PointerSlot[] -> Pointer, Shape::of(Node::Pointer), |r| r.slot().get();
    GlobalArray[] -> Pointer, Shape::of(Node::GlobalArray), |r| {
        Pointer { offset: 0, base: r.operand(), length: r.operand() }
    };
    LocalArray[] -> Pointer, Shape::of(Node::LocalArray), |r| r.local_array();
    Element[P, I] where [P: Expression<Value = Pointer>, I: Expression<Value = i32>] -> Pointer,
    P::SHAPE.and(I::SHAPE).then(Node::Element), |r| {
        let array = P::eval(r)?;
        Pointer { offset: array.offset.wrapping_add(I::eval(r)?.into()), ..array }
    };
    Row[P, I] where [P: Expression<Value = Pointer>, I: Expression<Value = i32>] -> Pointer,
    P::SHAPE.and(I::SHAPE).then(Node::Row), |r| {
        let array = P::eval(r)?;
        let distance = i64::from(I::eval(r)?) * i64::from(r.operand::<u32>());
        Pointer { offset: array.offset.wrapping_add(distance), ..array }
    };
    Load[T, P] where [T: Word, P: Expression<Value = Pointer>] -> T, P::SHAPE.then(T::LOAD), |r| {
        let pointer = P::eval(r)?;
        r.element(pointer)?.get()
    };

    Unary[C, E] where [C: Conversion, E: Expression<Value = C::From>] -> C::To,
    E::SHAPE.then(C::NODE), |r| C::convert(E::eval(r)?);
    Binary[O, L, R] where [L: Expression, R: Expression, O: Operator<L::Value, R::Value>] -> O::Result,
    L::SHAPE.and(R::SHAPE).then(O::NODE), |r| {
        let (left, right) = (L::eval(r)?, R::eval(r)?);
        O::apply(left, right, r)?
    };
    /// Evaluates both alternatives, and chooses with no branch.
    Select[C, Y, N] where [C: Expression<Value = i32>, Y: Expression, N: Expression<Value = Y::Value>]
    -> Y::Value, C::SHAPE.and(Y::SHAPE).and(N::SHAPE).then(Node::Select), |r| {
        std::hint::select_unpredictable(C::eval(r)? != 0, Y::eval(r)?, N::eval(r)?)
    };

    Peek[S] where [S: WhichStack] -> i64, Shape::of(Node::PeekData.on(S::STACK)), |r| r.stack_cell(S::STACK).get();
    Depth[S] where [S: WhichStack] -> i64, Shape::of(Node::DepthData.on(S::STACK)), |r| {
        r.core().stacks[S::STACK as usize].depth() as i64
    };
    Fetch[U, A] where [U: Width, A: Expression<Value = i64>] -> i64, A::SHAPE.then(U::FETCH), |r| {
        let address = A::eval(r)?;
        r.arena::<U>(address)?.get().into()
    };
}
