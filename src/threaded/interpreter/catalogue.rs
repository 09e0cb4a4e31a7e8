//! Which handlers exist.

use super::expression::*;
use super::operator::*;
use super::statement::*;
use super::table::Table;

macro_rules! add {
    ($table:ident: $name:ident in [$($choice:ty),*], $($rest:tt)*) => {
        add!(@each $table $name [$($choice),*] ($($rest)*));
    };
    (@each $table:ident $name:ident [$($choice:ty),*] $rest:tt) => {
        $({ type $name = $choice; add!(@rest $table $rest); })*
    };
    (@rest $table:ident ($($rest:tt)*)) => { add!($table: $($rest)*) };
    ($table:ident: $($handler:ty),*) => { $($table.add::<$handler>();)* };
}

type S = Slot<i32>;
type K = Immediate<i32>;
type A = Accumulator<i32>;
type G = Global<i32>;
type Fs = Slot<f32>;
type Fk = Immediate<f32>;
type Fa = Accumulator<f32>;
type Fg = Global<f32>;
type Cs = Slot<i64>;
type Ck = Immediate<i64>;
type Ca = Accumulator<i64>;

pub const fn catalogue(t: &mut Table) {
    add!(t: Jump, Again, Call, Host, Exit, Unreachable, Reserve, Deepen, Poll, Zero, Execute<Cs>);
    add!(t: E in [S, K, A, G, Fs, Fk, Fa, Fg, Cs, Ck, Ca, Wide], Set<E>, Return<E>);
    add!(t: E in [S, K, A, Fs, Fk, Fa], SetGlobal<E>);
    add!(t: P in [PointerSlot, GlobalArray, LocalArray], SetPointer<P>);
    add!(t: B in [PointerSlot, GlobalArray], I in [S, K, A], SetPointer<Row<B, I>>,
        SetPointer<Element<B, I>>);
    add!(t: P in [PointerSlot, Element<PointerSlot, S>, Element<GlobalArray, S>],
        Set<Load<i32, P>>, Set<Load<f32, P>>, Store<P, S>, Store<P, Fs>, Store<P, K>, Store<P, Fk>,
        Update<P, Add, S>);
    add!(t: O in [Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr], R in [S, K],
        Set<Binary<O, S, R>>);
    add!(t: O in [Div, Rem], R in [ByReciprocal, ByPowerOfTwo], Set<Binary<O, S, R>>);
    add!(t: O in [Add, Sub, Mul, Div], Set<Binary<O, Fs, Fs>>);
    add!(t: O in [Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, ShrUnsigned, DivFloor, ModFloor,
        MulHigh], R in [Cs, Ck], Set<Binary<O, Cs, R>>);
    add!(t: O in [Eq, Ne, Lt, Le, Gt, Ge, Below, BelowOrEq, Above, AboveOrEq],
        C in [Binary<O, S, S>, Binary<O, S, K>, Binary<O, Cs, Cs>, Binary<O, Cs, Ck>],
        Set<C>, Branch<C>);
    add!(t: Repeat<Binary<Lt, S, S>>, Pair<Set<Binary<Add, S, K>>, Branch<Binary<Lt, S, S>>>,
        Keep<Binary<Add, S, S>>);
    add!(t: O in [Eq, Ne, Lt, Le, Gt, Ge], C in [Binary<O, Fs, Fs>],
        Set<C>, Branch<C>, BranchUnless<C>);
    add!(t: O in [Eq, Ne, Lt, Le, Gt, Ge, Below, BelowOrEq, Above, AboveOrEq], E in [S, Fs, Cs],
        Set<Select<Binary<O, S, S>, E, E>>, Set<Select<Binary<O, Cs, Cs>, Cs, Cs>>);
    add!(t: O in [Eq, Ne, Lt, Le, Gt, Ge], Set<Select<Binary<O, Fs, Fs>, Fs, Fs>>);
    add!(t: Set<Unary<Negate, Fs>>, Set<Unary<ToFloat, S>>, Set<Unary<ToInt, Fs>>,
        Set<Unary<Flag, S>>);
    add!(t: U in [u8, u32, i64], Set<Fetch<U, Cs>>, Put<U, Cs, Cs>);
    add!(t: Z in [DataStack, ReturnStack], Set<Peek<Z>>, Set<Depth<Z>>, Poke<Z, Cs>, Poke<Z, Ck>,
        Require<Z>, Grow<Z>, Shrink<Z>);
}
