//! Makes trees of arithmetic, in the forms that the handlers prefer.

use super::Encoder;
use super::tree::{Tree, TreeKind};
use crate::ir::{BinOp, Const, Function, Op, Type, Value};
use crate::threaded::shape::{Node, Shape};

impl Encoder {
    pub(super) fn binary(
        &mut self,
        function: &Function,
        value: Value,
        mut op: BinOp,
        ty: Type,
        [left, right]: [Value; 2],
    ) -> Tree {
        let mut site = if op.is_division() && !ty.is_floating() { Some(value) } else { None };
        let mut inputs = self.take(function, [left, right]);
        self.decide(inputs[0]);
        match (op, function.as_const(right)) {
            (BinOp::Sub, Some(Const::Int(number))) => {
                (op, inputs[1]) = (BinOp::Add, self.number(Const::Int(number.wrapping_neg())));
            }
            (BinOp::Sub, Some(Const::Cell(number))) => {
                (op, inputs[1]) = (BinOp::Add, self.number(Const::Cell(number.wrapping_neg())));
            }
            (BinOp::Div | BinOp::Rem, Some(Const::Int(divisor @ 2..))) => {
                let (mut node, words, count) = constant_divisor(divisor as u32);
                if op == BinOp::Rem && is_modular_sum(function, left, divisor) {
                    node = Node::Modulus;
                }
                (site, inputs[1]) = (None, self.leaf(node, ty, TreeKind::Words(words, count)));
            }
            _ => {}
        }
        // Handlers take the accumulator on the left.
        if op.is_commutative()
            && self.is_in_accumulator(inputs[1])
            && !self.is_in_accumulator(inputs[0])
        {
            inputs.swap(0, 1);
        }
        let rest = Shape::of(Node::binary(op)).then(Node::Set);
        self.fit(&mut inputs, op.is_commutative(), |[a, b], _| a.and(b).and(rest));
        self.node_over(Node::binary(op), ty, &inputs, site)
    }

    pub(super) fn select(&mut self, ty: Type, [test, yes, no]: [Tree; 3]) -> Tree {
        let (mut relation, [mut left, mut right]) = self.as_comparison(test);
        if self.trees[left].ty != Type::Int && self.trees[left].ty != ty {
            self.decide(test);
            (relation, [left, right]) = self.as_comparison(test);
        }
        let mut inputs = [left, right, self.decide(yes), self.decide(no)];
        let node = |swapped| Node::compare(if swapped { relation.swapped() } else { relation });
        let swapped = self.fit(&mut inputs, true, |[a, b, yes, no], swapped| {
            a.and(b).then(node(swapped)).and(yes).and(no).then(Node::Select).then(Node::Set)
        });
        let test = self.node_over(node(swapped), Type::Int, &inputs[..2], None);
        self.node_over(Node::Select, ty, &[test, inputs[2], inputs[3]], None)
    }
}

/// A sum taken modulo a smaller number than this is seldom a modular addition.
const LEAST_MODULUS: i32 = 1 << 12;

/// Whether `value % divisor` looks like modular addition: the divisor is large, and the value is
/// a sum with no product among its first terms.
pub fn is_modular_sum(function: &Function, value: Value, divisor: i32) -> bool {
    if divisor < LEAST_MODULUS || divisor.count_ones() == 1 {
        return false;
    }
    let terms = |value| match function.ops[value] {
        Op::Binary(BinOp::Add | BinOp::Sub, _, a, b) => Some([a, b]),
        _ => None,
    };
    let is_product = |term| matches!(function.ops[term], Op::Binary(BinOp::Mul, ..));
    let is_plain = |term| !terms(term).unwrap_or([term; 2]).into_iter().any(is_product);
    matches!(function.ops[value], Op::Binary(BinOp::Add, _, a, b) if is_plain(a) && is_plain(b))
}

/// Division by a constant needs no check and no divide instruction (Granlund and Montgomery).
/// This gives the node that stands for the divisor, its operands, and how many they are.
pub fn constant_divisor(divisor: u32) -> (Node, [u32; 3], u8) {
    if divisor.is_power_of_two() {
        return (Node::PowerOfTwo, [divisor - 1, divisor.ilog2(), 0], 2);
    }
    let (multiplier, shift) = reciprocal(divisor);
    (Node::Reciprocal, [divisor, multiplier, shift], 3)
}

/// The 64-bit product of an int and this multiplier, shifted right this far, is the quotient by
/// `divisor`, but one too low for a negative int. The divisor is no power of two.
pub fn reciprocal(divisor: u32) -> (u32, u32) {
    let shift = 32 + divisor.ilog2();
    (((1u64 << shift) / u64::from(divisor) + 1) as u32, shift)
}
