//! The search for a handler that covers an operation and as much of its inputs as it can.

use super::Encoder;
use super::tree::{Form, Tree, TreeData};
use crate::ir::{Const, Relation, Type};
use crate::threaded::interpreter::Opcode;
use crate::threaded::shape::{Node, Shape};

impl Encoder {
    /// Cuts as few of `inputs` as it can, so that `spell` gives the shape of a handler when
    /// given theirs. If `may_swap`, it may also exchange the first two; it tells `spell`,
    /// and its caller, whether it did.
    #[inline(always)]
    pub(super) fn fit<const N: usize>(
        &mut self,
        inputs: &mut [Tree; N],
        may_swap: bool,
        spell: impl Fn([Shape; N], bool) -> Shape,
    ) -> bool {
        let whole = inputs.map(|input| self.trees[input].shape);
        Opcode::find(spell(whole, false)).is_none()
            && self.cut_to_fit(inputs, whole, may_swap, spell)
    }

    #[inline(never)]
    fn cut_to_fit<const N: usize>(
        &mut self,
        inputs: &mut [Tree; N],
        whole: [Shape; N],
        may_swap: bool,
        spell: impl Fn([Shape; N], bool) -> Shape,
    ) -> bool {
        /// The subsets of four inputs, smallest first.
        const CUTS: [u8; 16] = [0, 1, 2, 4, 8, 3, 5, 6, 9, 10, 12, 7, 11, 13, 14, 15];

        let cut = inputs.map(|input| Shape::of(Node::in_frame(self.trees[input].ty)));
        let mask =
            |has: &dyn Fn(usize) -> bool| (0..N).fold(0, |mask, i| mask | u8::from(has(i)) << i);
        let cuttable = mask(&|index| whole[index] != cut[index]);
        let faulting = mask(&|index| self.trees[inputs[index]].first_check != 0);
        for cuts in CUTS.into_iter().filter(|cuts| cuts & !cuttable == 0) {
            // What is cut runs first, so nothing that can fault may be left before it.
            let kept = faulting & !cuts;
            if kept != 0 && (cuts & faulting) >> kept.trailing_zeros() != 0 {
                continue;
            }
            let mut shapes: [Shape; N] =
                std::array::from_fn(|i| if cuts >> i & 1 == 1 { cut[i] } else { whole[i] });
            let straight = cuts != 0 && Opcode::find(spell(shapes, false)).is_some();
            let swapped = !straight && may_swap && kept & 3 != 3 && {
                shapes.swap(0, 1);
                Opcode::find(spell(shapes, true)).is_some()
            };
            if straight || swapped {
                (0..N)
                    .filter(|index| cuts >> index & 1 == 1)
                    .for_each(|index| self.cut(inputs[index]));
                if swapped {
                    inputs.swap(0, 1);
                }
                return swapped;
            }
        }
        self.failure = Some("no handler takes operands of these types");
        false
    }

    /// [`fit`](Self::fit) for inputs that stand in order before `rest`.
    #[inline]
    pub(super) fn fit_before<const N: usize>(&mut self, inputs: &mut [Tree; N], rest: Shape) {
        *inputs = inputs.map(|input| self.decide(input));
        self.fit(inputs, false, |shapes, _| {
            shapes.into_iter().fold(Shape::EMPTY, Shape::and).and(rest)
        });
    }

    /// Makes a comparison an ordinary int, in place.
    #[inline]
    pub(super) fn decide(&mut self, tree: Tree) -> Tree {
        if let Form::Undecided(relation, inputs) = self.trees[tree].form {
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
        self.inner(node(swapped), Type::Int, &inputs, None)
    }

    /// A condition as a comparison: its own, or with zero.
    pub(super) fn as_comparison(&mut self, test: Tree) -> (Relation, [Tree; 2]) {
        match self.trees[test].form {
            Form::Undecided(relation, inputs) => (relation, inputs),
            _ => (Relation::Ne, [test, self.number(Const::zero(self.trees[test].ty))]),
        }
    }
}
