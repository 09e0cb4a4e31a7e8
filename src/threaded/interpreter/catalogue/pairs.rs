//! Handlers for two neighbouring instructions. `bench/pairs.rs` finds the pairs that run most.

use super::*;

type Increment = Set<Sum<S, K>>;
type Move = Set<S>;

pub const fn of_ints(t: &mut Table) {
    // The end of a loop.
    add!(t: O in RELATIONS, By in [S, K], R in [S, K], C in [Binary<O, A, R>],
        Pair<Set<Sum<S, By>>, Branch<C>>, Pair<Set<Sum<S, By>>, Repeat<C>>);
    add!(t: First in [Increment, Move, Set<K>], Second in [Increment, Move, Set<K>, Jump, Again, Call, Host],
        Pair<First, Second>);
    add!(t: E in [A, Sum<S, S>, Difference<S, S>, Sum<A, K>], Second in [Jump, Again, Call, Host],
        Pair<Set<E>, Second>);
    add!(t: Pair<Deepen, Again>, Pair<Deepen, Jump>, Pair<Increment, Deepen>, Pair<Move, Deepen>);
    add!(t: O in RELATIONS, R in [S, K], C in [Binary<O, S, R>], First in [Deepen, Increment, Move],
        Pair<First, Branch<C>>, Pair<First, Repeat<C>>);
    add!(t: O in RELATIONS, R in [S, K], C in [Branch<Binary<O, S, R>>],
        Second in [Jump, Return<S>, Return<K>, Exit], Pair<C, Second>);
    add!(t: F<X> in STEPS, Pair<Set<F<S>>, Increment>, Pair<Set<F<S>>, Move>, Pair<Set<F<S>>, Call>);
    // The test before a loop or an `if`, and what comes first after it.
    add!(t: O in RELATIONS, R in [S, K], C in [Branch<Binary<O, S, R>>], Pair<Set<K>, C>,
        Pair<Move, Branch<Binary<O, A, R>>>, Pair<C, Increment>, Pair<C, Move>);
    add!(t: O in RELATIONS, Pair<Branch<Binary<O, S, K>>, Host>);
    // The arguments of a call.
    add!(t: First in [Move, Increment, Set<A>, SetPointer<Ps>], Second in [Move, Increment, Set<K>, Set<Difference<S, S>>],
        Pair<First, Second>, Pair<First, Pair<Second, Call>>);
    add!(t: P in [Ps, Ga], Pair<SetPointer<P>, Call>, Pair<Move, SetPointer<P>>, Pair<SetPointer<P>, SetPointer<P>>);
    add!(t: Pair<Move, Pair<Move, Move>>);
    // A search along an array or a list.
    add!(t: O in RELATIONS, B in [Ps, Ga], R in [S, K], Pair<Increment, Repeat<Binary<O, Int<At<B, A>>, R>>>,
        Pair<Increment, Branch<Binary<O, Int<At<B, A>>, R>>>,
        Pair<Set<Int<At<B, S>>>, Repeat<Binary<O, A, R>>>);
    add!(t: O in RELATIONS, R in [S, K], Pair<Set<Binary<Div, S, ByPowerOfTwo>>, Branch<Binary<O, A, R>>>);
    add!(t: O in [Div, Rem], P in [Div, Rem], By in [ByPowerOfTwo, ByReciprocal],
        Pair<Set<Binary<O, S, By>>, Set<Binary<P, S, By>>>);
    // A result that is both kept and stored.
    add!(t: P in PLAIN, E in [Sum<S, S>, Sum<A, S>, Difference<S, S>, Binary<Div, A, S>], Pair<Set<E>, Store<P, A>>);
    add!(t: P in PLAIN, O in RELATIONS, R in [S, K], Pair<Set<Int<P>>, Branch<Binary<O, A, R>>>);
    add!(t: B in [Ps, Ga], Pair<Set<Int<At<B, S>>>, Set<Int<At<B, S>>>>, Pair<Store<At<B, S>, S>, Increment>,
        Pair<Store<At<B, S>, S>, Store<At<B, S>, S>>, Pair<Increment, Set<Int<At<B, A>>>>);
    add!(t: B in [Ps, Ga], I in [S, K], Pair<Store<At<B, I>, K>, Store<At<B, I>, K>>);
    // `&&`, `||` and `else if`.
    add!(t: O in RELATIONS, P in RELATIONS, R in [S, K], T in [S, K],
        Pair<Branch<Binary<O, S, R>>, Branch<Binary<P, S, T>>>);
}

pub const fn of_floats(t: &mut Table) {
    add!(t: First in [Set<Fs>, Set<Fa>, Set<Fk>], Second in [Set<Fs>, Set<Fk>, Increment, Jump, Call], Pair<First, Second>);
    add!(t: O in [Add, Sub, Mul, Div], R in [Fs, Fk], Pair<Set<Binary<O, Fs, R>>, Call>);
    add!(t: P in PLAIN, E in [Sum<Fa, Fs>, Sum<Product<Fs, Fs>, Fa>, Product<Fa, Fs>], Pair<Set<E>, Store<P, Fa>>);
}

/// A statement and the end of the loop that counts up after it.
pub const fn whole_loops(t: &mut Table) {
    add!(t: B in [Ps, Ga], P in [At<B, S>], Body in [
        Store<P, S>, Store<P, K>, Store<P, A>, Store<P, Fs>, Store<P, Fa>, Store<P, Int<P>>,
        Set<Sum<Int<P>, S>>, Set<Sum<Float<P>, Carried>>, Update<P, Add, S>, Increment, Move,
        Set<Sum<S, S>>, Set<Sum<A, S>>, Set<Product<S, K>>, Set<Binary<Div, S, ByPowerOfTwo>>
    ], O in [Lt, Le], R in [S, K], Pair<Body, Pair<Increment, Repeat<Binary<O, A, R>>>>);
    add!(t: L in [S, A], X in [S, K], Body in [
        Set<Modulo<Sum<L, X>>>, Set<Binary<Rem, Sum<L, X>, ByReciprocal>>, Pair<Move, Move>,
        Set<Select<Binary<Lt, S, S>, S, S>>, Set<Select<Binary<Gt, S, S>, S, S>>,
        Branch<Binary<Eq, Binary<Rem, S, S>, K>>, Set<Difference<A, Int<At<Ps, S>>>>
    ], O in [Lt, Le], R in [S, K], Pair<Body, Pair<Increment, Repeat<Binary<O, A, R>>>>);
    add!(t: P in RELATIONS, X in [S, K], O in [Lt, Le], R in [S, K],
        Pair<Branch<Binary<P, S, X>>, Pair<Increment, Repeat<Binary<O, A, R>>>>);
}

pub const fn of_cells(t: &mut Table) {
    add!(t: O in [Below, Above], By in [Cs, Ck], R in [Cs, Ck], Pair<Set<Sum<Cs, By>>, Repeat<Binary<O, Cs, R>>>);
    add!(t: O in RELATIONS, By in [Cs, Ck], R in [Cs, Ck], C in [Binary<O, Ca, R>],
        Pair<Set<Sum<Cs, By>>, Branch<C>>, Pair<Set<Sum<Cs, By>>, Repeat<C>>);
}
