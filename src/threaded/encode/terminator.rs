//! Encodes the end of a block.

use cranelift_entity::EntityRef;

use super::Encoder;
use crate::ir::{Block, Const, Function, Terminator, Value};
use crate::threaded::assembly::Operand;
use crate::threaded::interpreter::Opcode;
use crate::threaded::shape::{Node, Shape};

impl Encoder {
    /// `next` is the block that control would fall into.
    pub(super) fn terminator(&mut self, function: &Function, block: Block, next: Option<Block>) {
        match function.decided_terminator(block) {
            Terminator::Jump(target) => self.jump(target, next),
            Terminator::Branch(test, yes, no) => self.branch(function, test, [yes, no], next),
            Terminator::Return(value) => {
                let mut result = match (value, function.result) {
                    (Some(value), _) => self.take(function, [value]),
                    (None, Some(ty)) => [self.number(Const::zero(ty))],
                    (None, None) => return self.emit_plain(Shape::of(Node::Exit), &[], None),
                };
                self.fit_before(&mut result, Shape::of(Node::Return));
                self.emit(&result, Shape::of(Node::Return), &[], None);
            }
            Terminator::Unreachable => self.emit_plain(Shape::of(Node::Unreachable), &[], None),
        }
    }

    fn jump(&mut self, target: Block, next: Option<Block>) {
        if Some(target) != next {
            let node = if self.loop_head == Some(target) { Node::Again } else { Node::Jump };
            self.emit_plain(Shape::of(node), &[Operand::Label(target)], None);
        }
    }

    fn branch(
        &mut self,
        function: &Function,
        test: Value,
        [yes, no]: [Block; 2],
        next: Option<Block>,
    ) {
        let [test] = self.take(function, [test]);
        let (mut relation, inputs) = self.as_comparison(test);
        let inverted = Some(yes) == next || Some(no) != next && self.leads_back(no);
        let (target, otherwise) = if inverted { (no, yes) } else { (yes, no) };
        let mut node = Node::Branch;
        if inverted && self.trees[inputs[0]].ty.is_floating() {
            node = Node::BranchUnless;
        } else if inverted {
            relation = relation.negated();
        }
        let test = self.comparison(relation, inputs, Shape::of(node));
        self.emit(&[test], Shape::of(node), &[Operand::Label(target)], None);
        // A branch back to the head of the loop prefers the handler that is made for that.
        if node == Node::Branch
            && self.loop_head == Some(target)
            && let Some(last) = self.assembly.instructions.last_mut()
            && let Some(opcode) = last.opcode
        {
            last.opcode = Opcode::find(opcode.shape().with_last(Node::Repeat)).or(last.opcode);
        }
        self.survey.blocks[target.index()].is_target = true;
        self.jump(otherwise, next);
    }

    fn leads_back(&self, target: Block) -> bool {
        self.assembly.labels[target] != 0
    }
}
