//! Encodes stores, and the other statements that change something.

use super::Encoder;
use super::tree::{Tree, TreeKind, frame_operand};
use crate::ir::{Slot, Value};
use crate::threaded::assembly::Operand;
use crate::threaded::interpreter::Opcode;
use crate::threaded::shape::{Node, Shape};

impl Encoder {
    pub(super) fn assign(&mut self, slot: Slot, stored: Tree) {
        let target = frame_operand(self.trees[stored].ty, self.assembly.frame.slots[slot]);
        self.cut_waiting(|this, tree| this.reads(tree, target));
        self.set(stored, target);
    }

    pub(super) fn effect<const N: usize>(
        &mut self,
        node: Node,
        mut inputs: [Tree; N],
        operands: &[Operand],
        site: Option<Value>,
    ) {
        self.cut_before_effect();
        self.fit_before(&mut inputs, Shape::of(node));
        self.emit(&inputs, Shape::of(node), operands, site);
    }

    /// Stores to a global, or to an element whose place is fixed.
    pub(super) fn store_at(&mut self, place: Operand, stored: Tree) {
        if let Operand::Global(..) = place {
            return self.effect(Node::SetGlobal, [stored], &[place], None);
        }
        self.cut_before_effect();
        self.set(stored, place);
        self.forget(self.trees[stored].ty);
    }

    pub(super) fn store(&mut self, pointer: Tree, stored: Tree, site: Value) {
        self.cut_before_effect();
        if !self.update(pointer, stored) {
            self.effect(Node::Store, [pointer, stored], &[], Some(site));
        }
    }

    /// Emits `a[i] = a[i] + e` with one check, if that is what this store is.
    fn update(&mut self, pointer: Tree, stored: Tree) -> bool {
        let TreeKind::Inner { inputs, site } = self.trees[stored].form else { return false };
        let (&[left, right], None) = (inputs.as_slice(), site.expand()) else { return false };
        let (node, ty) = (self.trees[stored].shape.last(), self.trees[stored].ty);
        let commutes = matches!(node, Node::Add | Node::Mul) && !self.trees[left].can_fault();
        let (old, change) = if commutes { (right, left) } else { (left, right) };
        let TreeKind::Inner { inputs: from, site } = self.trees[old].form else { return false };
        let rest = Shape::of(node).then(Node::Store);
        let shape = self.trees[pointer].shape.then(Node::Reload).and(self.trees[change].shape);
        let applies = !self.trees[pointer].can_fault()
            && self.same(from.as_slice()[0], pointer)
            && matches!(self.trees[old].shape.last(), Node::LoadInt | Node::LoadFloat)
            && Opcode::find(shape.and(rest)).is_some();
        if applies {
            let reload = self.node_over(Node::Reload, ty, &[], site.expand());
            self.emit(&[pointer, reload, change], rest, &[], None);
        }
        applies
    }
}
