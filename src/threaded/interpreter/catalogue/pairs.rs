//! Handlers for two neighbouring instructions.

use super::*;

type Step = Set<Sum<S, K>>;
type Move = Set<S>;

pub const fn of_ints(t: &mut Table) {
    // The end of a loop.
    add!(t: O in RELATIONS, By in [S, K], R in [S, K], C in [Binary<O, A, R>],
        Pair<Set<Sum<S, By>>, Branch<C>>, Pair<Set<Sum<S, By>>, Repeat<C>>);
    add!(t: First in [Step, Move, Set<K>], Second in [Step, Move, Set<K>, Jump, Again, Call, Host],
        Pair<First, Second>);
    add!(t: E in [A, Sum<S, S>, Difference<S, S>, Sum<A, K>], Second in [Jump, Again, Call, Host],
        Pair<Set<E>, Second>);
    add!(t: Pair<Deepen, Again>, Pair<Deepen, Jump>);
    // `&&`, `||` and `else if`.
    add!(t: O in RELATIONS, P in RELATIONS, R in [S, K], T in [S, K],
        Pair<Branch<Binary<O, S, R>>, Branch<Binary<P, S, T>>>);
}

pub const fn of_cells(t: &mut Table) {
    add!(t: O in RELATIONS, By in [Cs, Ck], R in [Cs, Ck], C in [Binary<O, Ca, R>],
        Pair<Set<Sum<Cs, By>>, Branch<C>>, Pair<Set<Sum<Cs, By>>, Repeat<C>>);
}
