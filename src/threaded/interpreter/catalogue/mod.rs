//! Which handlers exist.
//!
//! Any shape that is missing is covered by smaller ones, so a line here changes only speed,
//! except for those marked as needed. To add a handler, add a line: the encoder, the verifier,
//! the disassembler and the tests find it by its shape.

use super::expression::*;
use super::operator::*;
use super::statement::*;
use super::table::Table;

/// Adds handlers for every combination of the choices before them:
///
/// ```text
/// add!(t: O in [Add, Sub], R in [S, K], Set<Binary<O, S, R>>);
/// ```
///
/// A choice may take a type, `F<X> in [Sum<X, K>, Product<X, K>]`, and a name in capitals
/// stands for one of the lists below.
macro_rules! add {
    ($t:ident: $name:ident in RELATIONS, $($rest:tt)*) => {
        add!($t: $name in [Eq, Ne, Lt, Le, Gt, Ge], $($rest)*)
    };
    ($t:ident: $name:ident in UNSIGNED, $($rest:tt)*) => {
        add!($t: $name in [Below, BelowOrEq, Above, AboveOrEq], $($rest)*)
    };
    // One more operation on an int.
    ($t:ident: $name:ident<X> in STEPS, $($rest:tt)*) => {
        add!($t: $name<X> in [
            Sum<X, S>, Sum<X, K>, Difference<X, S>, Difference<S, X>, Difference<K, X>,
            Product<X, S>, Product<X, K>, Binary<And, X, K>, Binary<Shr, X, K>,
            Binary<Div, X, S>, Binary<Div, X, ByReciprocal>, Binary<Div, X, ByPowerOfTwo>,
            Binary<Rem, X, S>, Binary<Rem, X, ByReciprocal>, Binary<Rem, X, ByPowerOfTwo>
        ], $($rest)*)
    };
    ($t:ident: $name:ident<X> in FLOAT_STEPS, $($rest:tt)*) => {
        add!($t: $name<X> in [
            Sum<X, Fs>, Sum<X, Fk>, Difference<X, Fs>, Difference<X, Fk>, Difference<Fs, X>,
            Difference<Fk, X>, Product<X, Fs>, Product<X, Fk>, Binary<Div, X, Fs>,
            Binary<Div, X, Fk>, Binary<Div, Fs, X>, Binary<Div, Fk, X>
        ], $($rest)*)
    };
    ($t:ident: $name:ident<X> in CELL_STEPS, $($rest:tt)*) => {
        add!($t: $name<X> in [
            Sum<X, Cs>, Sum<X, Ck>, Difference<X, Cs>, Difference<Cs, X>, Product<X, Cs>,
            Product<X, Ck>, Binary<And, X, Ck>, Binary<Xor, X, Cs>, Binary<Shr, X, Ck>
        ], $($rest)*)
    };
    // The elements that inner loops reach most: `a[i]` and `a[i][j]`.
    ($t:ident: $name:ident in PLAIN, $($rest:tt)*) => {
        add!($t: $name in [At<Ga, S>, At<Ps, S>, Grid<Ga, S, S>, Grid<Ps, S, S>], $($rest)*)
    };
    // Those, and `a[i + 1]` and `a[i + j]`.
    ($t:ident: $name:ident in COMMON, $($rest:tt)*) => {
        add!($t: $name in [
            At<Ga, S>, At<Ps, S>, Grid<Ga, S, S>, Grid<Ps, S, S>,
            At<Ga, Sum<S, K>>, At<Ps, Sum<S, K>>, At<Ga, Sum<S, S>>, At<Ps, Sum<S, S>>
        ], $($rest)*)
    };
    ($t:ident: $name:ident $(<$param:ident>)? in [$($choice:ty),*], $($rest:tt)*) => {
        add!(@each $t ($name $(<$param>)?) [$($choice),*] ($($rest)*))
    };
    ($t:ident: $($handler:ty),*) => {{ $($t.add::<$handler>();)* }};
    (@each $t:ident $name:tt [$($choice:ty),*] $rest:tt) => {{ $(add!(@one $t $name $choice, $rest);)* }};
    (@one $t:ident ($($name:tt)*) $choice:ty, ($($rest:tt)*)) => {{
        type $($name)* = $choice;
        add!($t: $($rest)*)
    }};
}

mod cells;
mod doubles;
mod elements;
mod floats;
mod ints;
mod pairs;

// An int in a slot, in the instruction, in the accumulator and in a global.
type S = Slot<i32>;
type K = Immediate<i32>;
type A = Accumulator<i32>;
type G = Global<i32>;
// The same for floats, cells and doubles.
type Fs = Slot<f32>;
type Fk = Immediate<f32>;
type Fa = Accumulator<f32>;
type Fg = Global<f32>;
type Cs = Slot<i64>;
type Ck = Immediate<i64>;
type Ca = Accumulator<i64>;
type Ds = Slot<f64>;
type Dk = Immediate<f64>;
type Da = Accumulator<f64>;
// An array by name, and through a pointer in a slot.
type Ga = GlobalArray;
type Ps = PointerSlot;

type Sum<L, R> = Binary<Add, L, R>;
type Difference<L, R> = Binary<Sub, L, R>;
type Product<L, R> = Binary<Mul, L, R>;
type Modulo<L> = Binary<Rem, L, ByModulus>;
type At<Base, I> = Element<Base, I>;
type Grid<Base, I, J> = Element<Row<Base, I>, J>;
type Int<P> = Load<i32, P>;
type Float<P> = Load<f32, P>;

pub const fn catalogue(t: &mut Table) {
    // Needed.
    add!(t: Jump, Again, Call, Host, Exit, Unreachable, Reserve, Deepen, Poll, Count, Zero, Execute<Cs>);
    add!(t: E in [S, K, A, G, Fs, Fk, Fa, Fg, Cs, Ck, Ca, Wide, Ds, Dk, Da], Set<E>, Return<E>);
    add!(t: E in [S, K, A, Fs, Fk, Fa], SetGlobal<E>);

    ints::arithmetic(t);
    ints::modular(t);
    ints::tests(t);
    floats::arithmetic(t);
    floats::sums(t);
    floats::tests(t);
    elements::access(t);
    elements::of_ints(t);
    elements::of_floats(t);
    cells::arithmetic(t);
    cells::tests(t);
    cells::memory(t);
    doubles::all(t);
    pairs::of_ints(t);
    pairs::of_floats(t);
    pairs::of_cells(t);
    pairs::whole_loops(t);
}
