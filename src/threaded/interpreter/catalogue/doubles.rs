//! Handlers for Forth's floats.

use super::*;

pub const fn all(t: &mut Table) {
    // Needed, with the first choice of each list.
    add!(t: O in [Add, Sub, Mul, Div], L in [Ds, Da], R in [Ds, Dk], Set<Binary<O, L, R>>);
    add!(t: O in [ToCell, ToBits, NegateDouble, Absolute, SquareRoot], L in [Ds, Da], Set<Unary<O, L>>);
    add!(t: O in [ToDouble, FromBits], L in [Cs, Ca], Set<Unary<O, L>>);
    add!(t: O in RELATIONS, C in [Binary<O, Ds, Ds>], Set<C>, Branch<C>, BranchUnless<C>,
        Set<Select<C, Ds, Ds>>, Set<Select<Binary<O, S, S>, Ds, Ds>>);

    add!(t: O in [Add, Sub], R in [Ds, Dk], Set<Binary<O, Product<Ds, R>, Ds>>, Set<Binary<O, Ds, Product<Ds, R>>>);
    add!(t: P in [Cs, Ck, Sum<Cs, Ck>], Set<Unary<FromBits, Fetch<i64, P>>>, Put<i64, P, Unary<ToBits, Ds>>);
    add!(t: Set<Unary<FromBits, Peek<FloatStack>>>, Poke<FloatStack, Unary<ToBits, Ds>>);
}
