//! Handlers for Forth.

use super::*;

type Top = Peek<DataStack>;

pub const fn arithmetic(t: &mut Table) {
    // Needed.
    add!(t: O in [Add, Mul, Div, Rem, And, Or, Xor, Shl, Shr, ShrUnsigned, DivFloor, ModFloor, MulHigh],
        L in [Cs, Ca], R in [Cs, Ck], Set<Binary<O, L, R>>, Set<Difference<L, Cs>>);

    add!(t: F<X> in CELL_STEPS, H<X> in CELL_STEPS, L in [Cs, Ca], Set<H<F<L>>>);
    add!(t: L in [Cs, Ca], Set<Difference<Ck, L>>,  Set<Difference<Cs, L>>);
    add!(t: R in [Cs, Ck, Top], Set<Sum<Top, R>>, Set<Difference<Top, Cs>>);
}

pub const fn tests(t: &mut Table) {
    // Needed.
    add!(t: L in [S, A], Set<Unary<Flag, L>>);
    add!(t: O in RELATIONS, C in [Binary<O, Cs, Cs>], Set<Select<C, Cs, Cs>>);
    add!(t: O in UNSIGNED, C in [Binary<O, Cs, Cs>], Set<Select<C, Cs, Cs>>);

    add!(t: O in RELATIONS, R in [Cs, Ck], C in [Binary<O, Cs, R>], Set<C>, Set<Unary<Flag, C>>);
    add!(t: O in UNSIGNED, R in [Cs, Ck], C in [Binary<O, Cs, R>], Set<C>, Branch<C>, Repeat<C>);
    add!(t: O in RELATIONS, L in [Cs, Ca], R in [Cs, Ck], C in [Binary<O, L, R>], Branch<C>, Repeat<C>);
    add!(t: O in RELATIONS, L in [Top, Binary<And, Cs, Ck>, Fetch<u8, Cs>, Fetch<i64, Cs>], R in [Cs, Ck],
        Branch<Binary<O, L, R>>);
    add!(t: O in RELATIONS, Y in [Cs, Ck, Sum<Cs, Ck>], Set<Select<Binary<O, Cs, Ck>, Y, Cs>>);
}

pub const fn memory(t: &mut Table) {
    // Needed, with the first choice of each list below.
    add!(t: Z in [DataStack, ReturnStack, FloatStack], Set<Peek<Z>>, Set<Depth<Z>>, Require<Z>, Grow<Z>, Shrink<Z>);
    add!(t: Z in [DataStack, ReturnStack], E in [Cs, Ck, Ca, Top], Poke<Z, E>);
    add!(t: Poke<FloatStack, Cs>);
    add!(t: U in [u8, u32, i64], Set<Fetch<U, Cs>>, Put<U, Cs, Cs>);

    add!(t: L in [Cs, Ca, Top], R in [Cs, Ck], Poke<DataStack, Sum<L, R>>);
    add!(t: R in [Ca, Top], Poke<DataStack, Sum<Top, R>>);
    add!(t: U in [u8, i64], P in [Cs, Ca, Ck, Sum<Cs, Ck>, Sum<Cs, Cs>, Sum<Product<Cs, Ck>, Ck>],
        Set<Fetch<U, P>>, Put<U, P, Cs>, Put<U, P, Ck>, Put<U, P, Ca>);
    add!(t: P in [Cs, Ck, Sum<Cs, Ck>], M in [Fetch<i64, P>], O in [Add, Mul], R in [Cs, Ca, Ck, M],
        Set<Binary<O, M, R>>);
    add!(t: P in [Cs, Ck], M in [Fetch<i64, P>], R in [Cs, Ck], Put<i64, P, Sum<M, R>>,
        Set<Sum<Product<M, M>, Cs>>);
}
