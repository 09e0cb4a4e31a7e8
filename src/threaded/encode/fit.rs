//! Instruction selection: finds a handler that covers an operation and as much of its inputs as
//! it can. To *cut* an input is to compute it beforehand, into a temporary.
//!
//! No handler is `a[i] * b[j] + c[k] * d[l]`. With the first product cut, one is `t + c[k] * d[l]`.

use super::Encoder;
use super::tree::{Tree, TreeData, TreeKind};
use crate::ir::{Const, Relation, Type};
use crate::threaded::interpreter::Opcode;
use crate::threaded::shape::{Node, Shape};

impl Encoder {
    /// Cuts as few of `inputs` as it can, so that `shape_of` gives the shape of a handler when
    /// given theirs. If `may_swap`, it may also exchange the first two. It tells `shape_of`
    /// whether it did, and returns that.
    #[inline(always)]
    pub(super) fn fit<const N: usize>(
        &mut self,
        inputs: &mut [Tree; N],
        may_swap: bool,
        shape_of: impl Fn([Shape; N], bool) -> Shape,
    ) -> bool {
        let whole = inputs.map(|input| self.trees[input].shape);
        let fits_whole = Opcode::find(shape_of(whole, false)).is_some();
        if fits_whole { false } else { self.cut_to_fit(inputs, whole, may_swap, shape_of) }
    }

    #[inline(never)]
    fn cut_to_fit<const N: usize>(
        &mut self,
        inputs: &mut [Tree; N],
        whole: [Shape; N],
        may_swap: bool,
        shape_of: impl Fn([Shape; N], bool) -> Shape,
    ) -> bool {
        /// The subsets of four inputs, a bit for each: first none, then one input, then two and so on.
        const SUBSETS: [u8; 16] = [0, 1, 2, 4, 8, 3, 5, 6, 9, 10, 12, 7, 11, 13, 14, 15];

        let in_frame = inputs.map(|input| Shape::of(Node::in_frame(self.trees[input].ty)));
        let (mut can_be_cut, mut can_fault) = (0u8, 0u8);
        for index in 0..N {
            can_be_cut |= u8::from(whole[index] != in_frame[index]) << index;
            can_fault |= u8::from(self.trees[inputs[index]].can_fault()) << index;
        }
        for cut in SUBSETS.into_iter().filter(|cut| cut & !can_be_cut == 0) {
            // What is cut runs first, so a check that is cut must not follow one that is kept.
            let (cut_checks, kept_checks) = (can_fault & cut, can_fault & !cut);
            let first_kept = kept_checks.trailing_zeros();
            if cut_checks.unbounded_shr(first_kept) != 0 {
                continue;
            }
            let is_cut = |index: usize| cut >> index & 1 == 1;
            let mut shapes: [Shape; N] =
                std::array::from_fn(|i| if is_cut(i) { in_frame[i] } else { whole[i] });
            // With nothing cut, the inputs have been tried in this order already.
            let swaps = cut == 0 || Opcode::find(shape_of(shapes, false)).is_none();
            if swaps {
                // To exchange two checks would change which fails first.
                let both_can_fault = kept_checks & 0b11 == 0b11;
                if !may_swap || both_can_fault {
                    continue;
                }
                shapes.swap(0, 1);
                if Opcode::find(shape_of(shapes, true)).is_none() {
                    continue;
                }
            }
            for index in (0..N).filter(|&index| is_cut(index)) {
                self.cut(inputs[index]);
            }
            if swaps {
                inputs.swap(0, 1);
            }
            return swaps;
        }
        self.failure = Some("no handler takes operands of these types");
        false
    }

    /// [`fit`](Self::fit) for inputs that stand in order before `rest`.
    pub(super) fn fit_before<const N: usize>(&mut self, inputs: &mut [Tree; N], rest: Shape) {
        *inputs = inputs.map(|input| self.decide(input));
        self.fit(inputs, false, |shapes, _| {
            shapes.into_iter().fold(Shape::EMPTY, Shape::and).and(rest)
        });
    }

    /// Makes a comparison an ordinary int, in place.
    pub(super) fn decide(&mut self, tree: Tree) -> Tree {
        if let TreeKind::Undecided(relation, inputs) = self.trees[tree].form {
            let (span, decided) =
                (self.trees[tree].span, self.comparison(relation, inputs, Shape::of(Node::Set)));
            self.trees[tree] = TreeData { span, ..self.trees[decided] };
        }
        tree
    }

    /// A comparison that a handler covers when `rest` follows it.
    pub(super) fn comparison(
        &mut self,
        relation: Relation,
        mut inputs: [Tree; 2],
        rest: Shape,
    ) -> Tree {
        let node = |swapped| Node::compare(if swapped { relation.swapped() } else { relation });
        let swapped =
            self.fit(&mut inputs, true, |[a, b], swapped| a.and(b).then(node(swapped)).and(rest));
        self.node_over(node(swapped), Type::Int, &inputs, None)
    }

    /// A condition as a comparison: its own, or with zero.
    pub(super) fn as_comparison(&mut self, test: Tree) -> (Relation, [Tree; 2]) {
        match self.trees[test].form {
            TreeKind::Undecided(relation, inputs) => (relation, inputs),
            _ => (Relation::Ne, [test, self.number(Const::zero(self.trees[test].ty))]),
        }
    }
}
