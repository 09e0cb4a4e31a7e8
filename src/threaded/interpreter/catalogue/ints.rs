//! Handlers for ints in slots.

use super::*;

pub const fn arithmetic(t: &mut Table) {
    // Needed.
    add!(t: O in [Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr], Set<Binary<O, S, S>>);

    add!(t: F<X> in STEPS, L in [S, A], Set<F<L>>, Keep<F<L>>, Return<F<L>>);
    add!(t: F<X> in STEPS, Set<F<G>>);
    add!(t: O in [Add, Sub, Mul, Div, Rem], L in [S, A, G], Set<Binary<O, L, G>>);
    add!(t: O in [Sub, Div, Rem], L in [S, G], Set<Binary<O, L, A>>);
    add!(t: O in [Div, Rem], R in [S, A], Set<Binary<O, K, R>>);
    add!(t: L in [S, A], Set<Product<L, L>>, Set<Sum<L, L>>);
    add!(t: E in [Sum<G, K>, Sum<G, S>, Sum<S, G>, Sum<A, G>, Sum<S, K>, Sum<S, S>], SetGlobal<E>);

    add!(t: F<X> in STEPS, H<X> in STEPS, L in [S, A], Set<H<F<L>>>);
    add!(t: F<X> in STEPS, O in [Add, Sub, Mul], Set<Binary<O, F<S>, A>>, Set<Difference<A, F<S>>>);
    add!(t: F<X> in STEPS, L in [Product<S, S>, Product<S, K>], Set<Sum<L, F<S>>>);
    add!(t: L in [S, A], F<X> in [Sum<X, S>, Product<X, S>, Product<X, K>, Difference<X, S>],
        R in [S, K], H<X> in [Sum<X, S>, Sum<X, K>, Binary<Rem, X, ByReciprocal>],
        Set<H<Sum<F<L>, R>>>);
}

pub const fn modular(t: &mut Table) {
    // Needed.
    add!(t: L in [S, A], Set<Modulo<L>>);

    add!(t: L in [S, A], R in [S, K], Set<Modulo<Sum<L, R>>>, Return<Modulo<Sum<L, R>>>,
        Set<Modulo<Sum<Sum<L, S>, R>>>, Set<Modulo<Sum<Difference<L, S>, R>>>);
    add!(t: P in COMMON, L in [S, A], Set<Modulo<Sum<Int<P>, L>>>, Store<P, Modulo<Sum<L, S>>>);
}

pub const fn tests(t: &mut Table) {
    // Needed.
    add!(t: O in UNSIGNED, C in [Binary<O, S, S>], Set<C>, Branch<C>, Set<Select<C, S, S>>);
    add!(t: O in RELATIONS, C in [Binary<O, S, S>], Set<Select<C, Cs, Cs>>);

    add!(t: O in RELATIONS, L in [S, A], R in [S, K], C in [Binary<O, L, R>],
        Set<C>, Branch<C>, Repeat<C>);
    add!(t: O in UNSIGNED, Branch<Binary<O, S, K>>);
    add!(t: O in RELATIONS, Branch<Binary<O, S, A>>, Repeat<Binary<O, S, A>>);
    add!(t: O in RELATIONS, L in [S, A, K], Branch<Binary<O, L, G>>);
    add!(t: O in RELATIONS, F<X> in STEPS, R in [S, K], Branch<Binary<O, F<S>, R>>);
    add!(t: O in [Eq, Ne], F<X> in STEPS, Branch<Binary<O, F<A>, K>>);

    add!(t: O in RELATIONS, L in [S, A], R in [S, K], C in [Binary<O, L, R>],
        Y in [S, K, Sum<S, S>, Sum<S, K>], N in [S, K], Set<Select<C, Y, N>>);
    add!(t: O in RELATIONS, R in [S, K], Set<Select<Binary<O, S, R>, A, S>>);
    add!(t: O in [Eq, Ne], C in [Binary<O, Binary<And, S, K>, K>],
        Y in [S, A, K, Sum<S, S>, Sum<S, K>], Set<Select<C, Y, S>>);
    add!(t: O in RELATIONS, Set<Select<Binary<O, S, S>, Fs, Fs>>);
    // An absolute value, or another choice of sign.
    add!(t: O in RELATIONS, C in [Binary<O, S, K>], Set<Select<C, Difference<K, S>, S>>,
        Set<Select<C, S, Difference<K, S>>>);
}
