//! Expressions that wait for their user.
//!
//! Waiting must not change what a program does. A tree is *cut*, that is, computed into a
//! temporary, before anything that it reads is written, and before any later check runs.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, entity_impl};

use super::Encoder;
use super::survey::Location;
use crate::ir::{Const, Function, Op, Relation, Type, Value};
use crate::source::Span;
use crate::threaded::assembly::Operand;
use crate::threaded::shape::{Node, Shape};

/// More waiting trees than this are cut, which keeps each search of them short.
const MAX_WAITING: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Tree(u32);
entity_impl!(Tree);

#[derive(Clone, Copy)]
pub struct TreeData {
    pub shape: Shape,
    pub ty: Type,
    pub form: TreeKind,
    /// Whether it reads anything that a store or a call may change.
    pub reads_memory: bool,
    /// The number of its first check, from 1; 0 if it cannot fault.
    pub first_check: u32,
    /// The elements between one subscript and the next; 1 for all but a row.
    pub stride: u32,
    pub span: Span,
}

impl TreeData {
    /// A tree that reads no memory and cannot fault.
    #[inline(always)]
    fn new(shape: Shape, ty: Type, form: TreeKind, span: Span) -> Self {
        TreeData { shape, ty, form, reads_memory: false, first_check: 0, stride: 1, span }
    }

    #[inline(always)]
    pub fn can_fault(&self) -> bool {
        self.first_check != 0
    }
}

#[derive(Clone, Copy)]
pub enum TreeKind {
    Leaf(Operand),
    /// A temporary that nothing else reads.
    Temporary(u32),
    /// A leaf of several words.
    Words([u32; 3], u8),
    /// An operation, and the IR to blame if it faults.
    Inner {
        inputs: Inputs,
        site: PackedOption<Value>,
    },
    /// A comparison that no handler is chosen for yet, as its user may be a branch.
    Undecided(Relation, [Tree; 2]),
}

#[derive(Clone, Copy)]
pub struct Inputs([Tree; 3], u8);

impl Inputs {
    pub fn new(trees: &[Tree]) -> Self {
        let padded = std::array::from_fn(|index| trees.get(index).copied().unwrap_or(Tree(0)));
        Inputs(padded, trees.len() as u8)
    }

    pub fn as_slice(&self) -> &[Tree] {
        &self.0[..self.1.into()]
    }
}

pub fn frame_operand(ty: Type, offset: u32) -> Operand {
    if ty.is_pointer() { Operand::Pointer(offset) } else { Operand::Number(offset) }
}

impl Encoder {
    pub(super) fn leaf(&mut self, node: Node, ty: Type, form: TreeKind) -> Tree {
        self.trees.push(TreeData::new(Shape::of(node), ty, form, self.span))
    }

    pub(super) fn in_frame(&mut self, ty: Type, offset: u32) -> Tree {
        self.leaf(Node::in_frame(ty), ty, TreeKind::Leaf(frame_operand(ty, offset)))
    }

    pub(super) fn number(&mut self, number: Const) -> Tree {
        let (low, high) = (number.bits() as u32, (number.bits() >> 32) as u32);
        let word = TreeKind::Leaf(Operand::Word(low));
        let (node, form) = match number {
            Const::Int(_) => (Node::IntConst, word),
            Const::Float(_) => (Node::FloatConst, word),
            Const::Cell(cell) if i32::try_from(cell).is_ok() => (Node::CellConst, word),
            Const::Cell(_) => (Node::WideConst, TreeKind::Words([low, high, 0], 2)),
            Const::Double(_) => (Node::DoubleConst, TreeKind::Words([low, high, 0], 2)),
        };
        self.leaf(node, number.ty(), form)
    }

    /// The trees of an instruction's operands, which no longer wait. Only the first may
    /// be [`TreeKind::Undecided`].
    #[inline(always)]
    pub(super) fn take<const N: usize>(
        &mut self,
        function: &Function,
        values: [Value; N],
    ) -> [Tree; N] {
        if self.waiting_checks > 1 {
            self.keep_checks_in_order(&values);
        }
        // From the right, since deciding a comparison may have to cut those on its left.
        let mut trees = [Tree(0); N];
        for index in (0..N).rev() {
            trees[index] = self.take_one(function, values[index]);
            if index > 0 {
                self.decide(trees[index]);
            }
        }
        trees
    }

    /// The checks of these values will run next, left to right. Unless they are the last
    /// ones waiting, and in that order, everything that can fault is cut first.
    pub(super) fn keep_checks_in_order(&mut self, values: &[Value]) {
        let faults = |tree: &Tree| self.trees[*tree].can_fault();
        let mut waiting = self.waiting.iter().copied().rev().filter(faults);
        let operands = values.iter().rev().filter_map(|value| {
            match self.survey.values[value.index()].location {
                Location::Waiting(tree) => Some(tree),
                _ => None,
            }
        });
        if !operands.filter(faults).all(|tree| waiting.next() == Some(tree)) {
            self.cut_checks_before(u32::MAX);
        }
    }

    #[inline(always)]
    pub(super) fn take_one(&mut self, function: &Function, value: Value) -> Tree {
        if let Op::Const(number) = function.ops[value] {
            return self.number(number);
        }
        let Location::Waiting(tree) = self.survey.values[value.index()].location else {
            return self.leaf_for(function, value);
        };
        if let Some(index) = self.waiting.iter().rposition(|&waiting| waiting == tree) {
            self.stop_waiting(index);
        }
        self.open_uses -= 1;
        tree
    }

    #[inline(always)]
    fn stop_waiting(&mut self, index: usize) -> Tree {
        let tree = self.waiting.remove(index);
        self.waiting_checks -= u32::from(self.trees[tree].can_fault());
        tree
    }

    /// A leaf for a value that does not wait.
    fn leaf_for(&mut self, function: &Function, value: Value) -> Tree {
        let facts = self.survey.values[value.index()];
        match function.ops[value] {
            Op::Text(text) => self.number(Const::Int(text.as_u32() as i32)),
            Op::GlobalArray(ty, global) => self.leaf(
                Node::GlobalArray,
                ty.pointer(),
                TreeKind::Leaf(Operand::GlobalArray(global)),
            ),
            Op::LocalArray(slot) => {
                let array = &function.slots[slot];
                self.in_frame(array.ty.pointer(), self.assembly.frame.array_pointer(slot, array))
            }
            _ => {
                self.open_uses -= u32::from(!facts.escapes);
                let ty = function.type_of(value).unwrap_or(Type::Int);
                let offset = self.place_of(function, value, ty);
                self.in_frame(ty, offset)
            }
        }
    }

    /// The place of a value that does not wait.
    pub(super) fn place_of(&mut self, function: &Function, value: Value, ty: Type) -> u32 {
        let facts = self.survey.values[value.index()];
        let offset = match (facts.location, self.unchanging_slot(function, value)) {
            (Location::Frame(offset), _) | (_, Some(offset)) => offset,
            _ if facts.escapes => self.assembly.frame.new_place(ty),
            _ => self.temporary(ty),
        };
        self.survey.values[value.index()].location = Location::Frame(offset);
        offset
    }

    /// Records the tree of an instruction's result.
    pub(super) fn define(&mut self, function: &Function, value: Value, tree: Tree) {
        let facts = self.survey.values[value.index()];
        let TreeData { ty, first_check, .. } = self.trees[tree];
        self.open_uses += facts.uses_in_block();
        if facts.uses_in_block() == 1 {
            self.survey.values[value.index()].location = Location::Waiting(tree);
            self.waiting.push(tree);
            self.waiting_checks += u32::from(first_check != 0);
            if self.waiting.len() > MAX_WAITING {
                let oldest = self.stop_waiting(0);
                self.cut(oldest);
            }
        } else if facts.uses > 0 || first_check != 0 {
            let offset = self.place_of(function, value, ty);
            self.set(tree, frame_operand(ty, offset));
        }
    }

    /// An operation on trees that a handler is known to cover.
    #[inline(always)]
    pub(super) fn node_over(
        &mut self,
        node: Node,
        ty: Type,
        inputs: &[Tree],
        site: Option<Value>,
    ) -> Tree {
        let form = TreeKind::Inner { inputs: Inputs::new(inputs), site: site.into() };
        let mut data = self.inherit_from(inputs, ty, form);
        data.shape = data.shape.then(node);
        if site.is_some() && data.first_check == 0 {
            self.checks += 1;
            data.first_check = self.checks;
        }
        self.trees.push(data)
    }

    /// What a tree inherits from its inputs.
    #[inline(always)]
    pub(super) fn inherit_from(&self, inputs: &[Tree], ty: Type, form: TreeKind) -> TreeData {
        let mut data = TreeData::new(Shape::EMPTY, ty, form, self.span);
        for input in inputs.iter().map(|&input| &self.trees[input]) {
            data.shape = data.shape.and(input.shape);
            data.reads_memory |= input.reads_memory;
            data.first_check =
                if data.first_check == 0 { input.first_check } else { data.first_check };
        }
        data
    }

    /// Computes a tree that no longer waits into a temporary, and makes it that leaf.
    pub(super) fn cut(&mut self, tree: Tree) {
        let TreeData { ty, span, .. } = self.trees[tree];
        let offset = self.temporary(ty);
        self.set(tree, frame_operand(ty, offset));
        let shape = Shape::of(Node::in_frame(ty));
        self.trees[tree] = TreeData::new(shape, ty, TreeKind::Temporary(offset), span);
    }

    /// Cuts the waiting trees that `must`, oldest first.
    pub(super) fn cut_waiting(&mut self, must: impl Fn(&Self, Tree) -> bool) {
        while let Some(index) = self.waiting.iter().position(|&tree| must(self, tree)) {
            let tree = self.stop_waiting(index);
            self.cut(tree);
        }
    }

    pub(super) fn cut_checks_before(&mut self, check: u32) {
        self.cut_waiting(|this, tree| (1..check).contains(&this.trees[tree].first_check));
    }

    /// Before an effect: cuts what it could change, and what must fault first.
    pub(super) fn cut_before_effect(&mut self) {
        self.cut_waiting(|this, tree| {
            this.trees[tree].reads_memory || this.trees[tree].can_fault()
        });
    }

    pub(super) fn reads(&self, tree: Tree, place: Operand) -> bool {
        match self.trees[tree].form {
            TreeKind::Leaf(operand) => operand == place,
            TreeKind::Inner { inputs, .. } => {
                inputs.as_slice().iter().any(|&input| self.reads(input, place))
            }
            TreeKind::Undecided(_, inputs) => inputs.iter().any(|&input| self.reads(input, place)),
            TreeKind::Temporary(_) | TreeKind::Words(..) => false,
        }
    }

    /// Whether two trees that cannot fault compute the same.
    pub(super) fn same(&self, a: Tree, b: Tree) -> bool {
        let (a, b) = (&self.trees[a], &self.trees[b]);
        (a.shape, a.stride) == (b.shape, b.stride)
            && match (a.form, b.form) {
                (TreeKind::Leaf(a), TreeKind::Leaf(b)) => a == b,
                (TreeKind::Words(a, _), TreeKind::Words(b, _)) => a == b,
                (TreeKind::Inner { inputs: a, .. }, TreeKind::Inner { inputs: b, .. }) => {
                    a.as_slice().iter().zip(b.as_slice()).all(|(&a, &b)| self.same(a, b))
                }
                _ => false,
            }
    }
}
