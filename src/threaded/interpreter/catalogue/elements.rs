//! Handlers that reach into arrays.

use super::*;

pub const fn access(t: &mut Table) {
    // Needed, with the first choice of each list below.
    add!(t: P in [Ps, Ga, LocalArray], SetPointer<P>);
    add!(t: Set<Int<Ps>>, Set<Float<Ps>>, Store<Ps, S>, Store<Ps, Fs>);
    add!(t: B in [Ps, Ga], I in [S, A, K, Sum<S, K>], SetPointer<Row<B, I>>);
    add!(t: B in [Ps, Ga], SetPointer<Row<Row<B, S>, S>>);

    add!(t: B in [Ps, Ga], P in [
        At<B, S>, At<B, A>, At<B, K>, At<B, G>, At<B, Sum<S, K>>, At<B, Sum<A, K>>,
        At<B, Sum<S, S>>, At<B, Sum<A, S>>, At<B, Difference<S, S>>, At<B, Sum<Sum<S, S>, K>>,
        At<B, Sum<Product<S, S>, S>>, At<B, Sum<Product<S, K>, S>>,
        At<B, Int<At<Ga, S>>>, At<B, Int<At<Ps, S>>>,
        Grid<B, S, S>, Grid<B, S, A>, Grid<B, A, S>, Grid<B, S, K>, Grid<B, K, S>,
        Grid<B, Sum<S, K>, S>, Grid<B, S, Sum<S, K>>, Grid<B, Sum<S, K>, Sum<S, K>>
    ], SetPointer<P>, Set<Int<P>>, Store<P, S>, Store<P, K>, Store<P, A>,
        Set<Float<P>>, Store<P, Fs>, Store<P, Fk>, Store<P, Fa>);
}

pub const fn of_ints(t: &mut Table) {
    add!(t: P in COMMON, F<X> in STEPS, Set<F<Int<P>>>);
    add!(t: B in [Ps, Ga], O in [Add, Mul], R in [S, K], Set<Binary<O, Int<At<B, A>>, R>>,
        Set<Difference<Int<At<B, A>>, S>>);
    add!(t: P in COMMON, O in [Add, Sub, Mul], Set<Binary<O, Int<P>, A>>, Set<Difference<A, Int<P>>>);
    add!(t: P in COMMON, Q in COMMON, O in [Add, Sub, Mul], Set<Binary<O, Int<P>, Int<Q>>>);
    add!(t: P in COMMON, O in [Add, Sub], L in [S, A], R in [S, K], Set<Binary<O, L, Product<Int<P>, R>>>);
    add!(t: P in PLAIN, Q in PLAIN, O in [Add, Sub], Set<Binary<O, S, Product<Int<P>, Int<Q>>>>,
        Set<Binary<O, Int<P>, Product<Int<Q>, S>>>, Update<P, O, Product<Int<Q>, S>>);
    add!(t: B in [Ps, Ga], P in [At<B, Sum<S, S>>], Q in [P, At<B, S>], Set<Sum<S, Product<Int<P>, Int<Q>>>>);

    add!(t: I in [S, Sum<S, K>], J in [S, Sum<S, K>], L in [S, A], B in [Ps, Ga],
        Set<Sum<Sum<Int<At<B, I>>, L>, Int<At<B, J>>>>);
    add!(t: P in PLAIN, O in [Add, Sub], Set<Binary<O, S, Product<Int<P>, A>>>);
    add!(t: B in [Ps, Ga], O in [Add, Sub], M in [Int<At<B, S>>], Set<Binary<O, M, Product<M, M>>>,
        Update<At<B, S>, O, Product<M, M>>,
        Store<At<B, S>, Binary<O, M, M>>, Store<At<B, S>, Binary<O, M, S>>, Store<At<B, S>, Product<M, S>>);

    add!(t: P in COMMON, Q in COMMON, Store<P, Int<Q>>);
    add!(t: P in COMMON, E in [Sum<S, S>, Sum<S, K>, Difference<S, S>, Product<S, S>, Product<S, K>,
        Binary<Rem, S, ByReciprocal>, Binary<Rem, A, ByReciprocal>, Binary<Rem, Sum<S, S>, ByReciprocal>],
        Store<P, E>);
    add!(t: P in COMMON, E in [S, A], O in [Add, Sub, Mul], Update<P, O, E>);
    add!(t: P in COMMON, Update<P, Add, K>);
    add!(t: B in [Ps, Ga], E in [S, K], Update<At<B, A>, Add, E>);
    add!(t: P in PLAIN, Q in PLAIN, Update<P, Add, Int<Q>>);

    add!(t: O in RELATIONS, P in COMMON, R in [S, A, K], Branch<Binary<O, Int<P>, R>>);
    add!(t: O in RELATIONS, B in [Ps, Ga], R in [S, K], Branch<Binary<O, Int<At<B, A>>, R>>,
        Repeat<Binary<O, Int<At<B, S>>, R>>, Repeat<Binary<O, Int<At<B, A>>, R>>);
    add!(t: O in RELATIONS, B in [Ps, Ga], I in [S, Sum<S, K>], J in [S, Sum<S, K>],
        Branch<Binary<O, Int<At<B, I>>, Int<At<B, J>>>>);
}

pub const fn of_floats(t: &mut Table) {
    add!(t: P in COMMON, F<X> in FLOAT_STEPS, Set<F<Float<P>>>);
    add!(t: P in COMMON, O in [Add, Sub, Mul], Set<Binary<O, Float<P>, Fa>>, Set<Difference<Fa, Float<P>>>);
    add!(t: P in COMMON, Q in COMMON, O in [Add, Sub, Mul], Set<Binary<O, Float<P>, Float<Q>>>);
    add!(t: P in COMMON, O in [Add, Sub], L in [Fs, Fa], R in [Fs, Fk], Set<Binary<O, L, Product<Float<P>, R>>>);
    add!(t: P in PLAIN, Q in PLAIN, O in [Add, Sub], Set<Binary<O, Fs, Product<Float<P>, Float<Q>>>>,
        Set<Binary<O, Float<P>, Product<Float<Q>, Fs>>>, Update<P, O, Product<Float<Q>, Fs>>);

    add!(t: P in PLAIN, O in [Add, Sub], Set<Binary<O, Fs, Product<Float<P>, Fa>>>);
    add!(t: B in [Ps, Ga], O in [Add, Sub, Mul], M in [Float<At<B, S>>], Store<At<B, S>, Binary<O, M, M>>,
        Store<At<B, S>, Binary<O, M, Fs>>);
    add!(t: B in [Ps, Ga], O in [Add, Sub], M in [Float<At<B, S>>], Set<Binary<O, M, Product<M, M>>>,
        Update<At<B, S>, O, Product<M, M>>);
    add!(t: P in PLAIN, O in [Add, Mul], L in [Fs, Fa], Store<P, Binary<O, L, Fk>>);
    add!(t: P in PLAIN, Q in PLAIN, Store<P, Float<Q>>, Update<P, Add, Float<Q>>);
    add!(t: P in PLAIN, O in [Add, Sub, Mul, Div], L in [Fs, Fa], Store<P, Binary<O, L, Fs>>, Update<P, O, L>);
    add!(t: O in [Lt, Le, Gt, Ge], P in PLAIN, R in [Fs, Fk], C in [Binary<O, Float<P>, R>],
        Branch<C>, BranchUnless<C>);
}
