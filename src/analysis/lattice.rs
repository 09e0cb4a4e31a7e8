//! The facts that analyses compute, ordered from knowing most to knowing least.

use fixedbitset::FixedBitSet;

/// A join-semilattice of finite height.
///
/// Its least element depends on the function being analysed, as a set's size does, so
/// [`Analysis::bottom`](super::Analysis::bottom) supplies it.
pub trait Lattice: Clone + Eq {
    /// Raises `self` to the least upper bound of both, and says whether it moved.
    fn join(&mut self, other: &Self) -> bool;

    /// How many times an element of this lattice can rise, from bottom to top.
    fn height(&self) -> usize;

    /// The lattice's order: whether `self` ⊑ `other`.
    fn is_at_most(&self, other: &Self) -> bool {
        !other.clone().join(self)
    }
}

/// Two points, false below true.
impl Lattice for bool {
    fn join(&mut self, other: &Self) -> bool {
        let rises = *other && !*self;
        *self |= other;
        rises
    }

    fn height(&self) -> usize {
        1
    }
}

/// The subsets of `0..len`, joined by union: what *may* hold, on some path.
pub type Set = FixedBitSet;

impl Lattice for Set {
    fn join(&mut self, other: &Self) -> bool {
        combine(self, other, |ours, theirs| ours | theirs)
    }

    fn height(&self) -> usize {
        self.len()
    }
}

/// The subsets of `0..len`, joined by intersection: what *must* hold, on every path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Must(pub Set);

impl Must {
    /// The least element: everything holds until a path shows otherwise.
    pub fn all(len: usize) -> Self {
        let mut set = Set::with_capacity(len);
        set.insert_range(..);
        Must(set)
    }
}

impl Lattice for Must {
    fn join(&mut self, other: &Self) -> bool {
        combine(&mut self.0, &other.0, |ours, theirs| ours & theirs)
    }

    fn height(&self) -> usize {
        self.0.len()
    }
}

/// Combines two sets of one size a word at a time, and says whether the first changed.
fn combine(ours: &mut Set, theirs: &Set, op: impl Fn(usize, usize) -> usize) -> bool {
    let mut changes = 0;
    for (ours, &theirs) in ours.as_mut_slice().iter_mut().zip(theirs.as_slice()) {
        let word = op(*ours, theirs);
        changes |= word ^ *ours;
        *ours = word;
    }
    changes != 0
}

/// No value yet, exactly one value, or any.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Flat<T> {
    /// No path has given it a value yet.
    #[default]
    Bottom,
    /// Every path gives it this value.
    Just(T),
    /// It may have any value.
    Top,
}

impl<T> Flat<T> {
    /// The one value, if it is exactly one.
    pub fn value(self) -> Option<T> {
        match self {
            Flat::Just(value) => Some(value),
            _ => None,
        }
    }
}

impl<T: Clone + Eq> Lattice for Flat<T> {
    fn join(&mut self, other: &Self) -> bool {
        *self = match (&*self, other) {
            (Flat::Top, _) | (_, Flat::Bottom) => return false,
            (ours, theirs) if ours == theirs => return false,
            (Flat::Bottom, theirs) => theirs.clone(),
            _ => Flat::Top,
        };
        true
    }

    fn height(&self) -> usize {
        2
    }
}

/// The functions from `0..len` to a lattice, joined key by key.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Map<L>(pub Box<[L]>);

impl<L: Lattice> Map<L> {
    /// Maps every key to `value`.
    pub fn filled(len: usize, value: L) -> Self {
        Map(vec![value; len].into())
    }
}

impl<L: Lattice> Lattice for Map<L> {
    fn join(&mut self, other: &Self) -> bool {
        self.0.iter_mut().zip(&other.0).fold(false, |rose, (ours, theirs)| ours.join(theirs) | rose)
    }

    fn height(&self) -> usize {
        self.0.iter().map(L::height).sum()
    }
}

/// The product of two lattices, joined side by side.
impl<A: Lattice, B: Lattice> Lattice for (A, B) {
    fn join(&mut self, other: &Self) -> bool {
        self.0.join(&other.0) | self.1.join(&other.1)
    }

    fn height(&self) -> usize {
        self.0.height() + self.1.height()
    }
}
