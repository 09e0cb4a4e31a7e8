//! Encodes a call: each argument is computed straight into the callee's frame.

use cranelift_entity::EntityRef;

use super::Encoder;
use super::survey::Location;
use super::tree::{Tree, TreeKind};
use crate::ir::{Callee, Function, Type, Value};
use crate::threaded::assembly::Operand;
use crate::threaded::frame::{ArgumentPlaces, host_argument};
use crate::threaded::shape::{Node, Shape};

impl Encoder {
    pub(super) fn call(
        &mut self,
        function: &Function,
        value: Value,
        callee: Callee,
        args: &[Value],
        result: Option<Type>,
    ) {
        self.keep_checks_in_order(args);
        let mut passed = std::mem::take(&mut self.passed);
        for (index, &arg) in (0..).zip(args) {
            passed.push((self.take_one(function, arg), host_argument(index)));
        }
        let is_pointer = |this: &Self, tree: Tree| this.trees[tree].ty.is_pointer();
        let (node, target) = match callee {
            Callee::Func(func) => {
                // The callee may have no IR left to ask. The linker checks these against its parameters.
                let mut places = ArgumentPlaces::FIRST;
                for (tree, offset) in &mut passed {
                    *offset = places.take(is_pointer(self, *tree));
                }
                (Node::Call, Operand::Callee(func))
            }
            Callee::Import(import) => {
                // No import takes a pointer after its 16th argument, so later bits may fall out.
                let bits = args.iter().map(|&arg| u16::from(function.is_pointer(arg)));
                let pointers = bits.rfold(0, |later, bit| later << 1 | bit);
                (Node::Host, Operand::Host { import, count: args.len() as u32, pointers })
            }
        };
        self.cut_before_effect();
        // The argument computed last goes first, straight into its place: `redirect` can change the
        // instruction that computed it only while that is still the last.
        let is_computed =
            |arg: &(Tree, u32)| matches!(self.trees[arg.0].form, TreeKind::Temporary(_));
        if let Some(last) = passed.iter().rposition(is_computed) {
            passed[..=last].rotate_right(1);
        }
        for (tree, offset) in passed.drain(..) {
            self.temporaries.note_argument(offset);
            let place = if is_pointer(self, tree) {
                Operand::PointerArgument(offset)
            } else {
                Operand::NumberArgument(offset)
            };
            self.set(tree, place);
        }
        self.passed = passed;

        let facts = self.survey.values[value.index()];
        let result = if facts.uses > 0 { result } else { None };
        let place =
            result.map_or(self.assembly.frame.scratch, |ty| self.place_of(function, value, ty));
        self.emit_plain(Shape::of(node), &[target, Operand::Number(place)], Some(value));
        self.accumulators = Default::default();
        let Some(ty) = result else { return };
        self.note_result(ty, Operand::Number(place));
        self.open_uses += facts.uses_in_block();
        if facts.uses_in_block() == 1 {
            self.survey.values[value.index()].location =
                Location::Waiting(self.leaf(Node::in_frame(ty), ty, TreeKind::Temporary(place)));
        }
    }
}
