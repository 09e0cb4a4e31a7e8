//! Handlers for floats in slots.

use super::*;

pub const fn arithmetic(t: &mut Table) {
    // Needed, with the first step below.
    add!(t: L in [Fs, Fa], Set<Unary<Negate, L>>, Set<Unary<ToInt, L>>);
    add!(t: L in [S, A, Sum<S, K>, Sum<S, S>], Set<Unary<ToFloat, L>>);

    add!(t: F<X> in FLOAT_STEPS, L in [Fs, Fa], Set<F<L>>, Keep<F<L>>, Return<F<L>>);
    add!(t: F<X> in FLOAT_STEPS, L in [Fg, Unary<ToFloat, S>, Unary<ToFloat, A>], Set<F<L>>);
    add!(t: O in [Add, Mul], Set<Binary<O, Fa, Fa>>);
    add!(t: F<X> in FLOAT_STEPS, H<X> in FLOAT_STEPS, L in [Fs, Fa], Set<H<F<L>>>);
    add!(t: O in [Add, Sub], R in [Fs, Fk], P in [Product<Fs, R>], Set<Difference<Fa, P>>,
        Set<Binary<O, P, Fa>>, Set<Binary<O, P, P>>);
}

/// `s = s + e` and its like, in a loop.
pub const fn sums(t: &mut Table) {
    add!(t: O in [Add, Sub, Mul], R in [Fs, Fk], Set<Binary<O, Carried, R>>);
    add!(t: Set<Difference<Carried, Fa>>, Set<Sum<Fa, Carried>>, Set<Product<Fa, Carried>>);
    add!(t: L in [Fs, Fa], O in [Mul, Div], R in [Fs, Fk], Set<Sum<Binary<O, L, R>, Carried>>);
    add!(t: R in [Fs, Fk], T in [Fs, Fk], Set<Sum<Product<Carried, R>, T>>, Set<Difference<Carried, Product<Fs, R>>>);
    add!(t: P in COMMON, Set<Sum<Float<P>, Carried>>, Set<Difference<Carried, Float<P>>>);
    add!(t: P in PLAIN, O in [Add, Sub], R in [Fs, Fa], Set<Binary<O, Carried, Product<Float<P>, R>>>);
    add!(t: P in PLAIN, Q in PLAIN, O in [Add, Sub], Set<Binary<O, Carried, Product<Float<P>, Float<Q>>>>);
}

pub const fn tests(t: &mut Table) {
    // Needed.
    add!(t: O in RELATIONS, C in [Binary<O, Fs, Fs>], Set<C>, Set<Select<C, Fs, Fs>>);

    add!(t: O in RELATIONS, L in [Fs, Fa], R in [Fs, Fk], C in [Binary<O, L, R>],
        Branch<C>, BranchUnless<C>);
    add!(t: O in RELATIONS, Y in [Fs, Fk, Unary<Negate, Fs>], Set<Select<Binary<O, Fs, Fk>, Y, Fs>>);
    // An absolute value.
    add!(t: O in [Gt, Ge], Set<Select<Binary<O, Fs, Fk>, Fs, Unary<Negate, Fs>>>);
}
