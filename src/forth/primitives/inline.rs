//! The words that become IR instructions, or none at all.

use super::{Action, Primitive};
use crate::ir::{BinOp, Relation, Width};
use Inline::*;

#[derive(Debug, Clone, Copy)]
pub enum Inline {
    /// Takes this many cells, and gives these of them, numbered from the deepest.
    Shuffle(u8, &'static [u8]),
    Binary(BinOp),
    Invert,
    Compare(Relation),
    IsZero,
    Fetch(Width),
    Put(Width),
    ToReturn,
    FromReturn,
    /// Copies the cell this far below the top of the return stack.
    CopyReturn(i32),
    DupIfNonzero,
    Depth,
    Execute,
    Throw,
}

const fn inline(name: &'static str, inline: Inline) -> Primitive {
    Primitive::new(name, Action::Inline(inline))
}

pub const KERNEL: &[Primitive] = &[
    inline("dup", Shuffle(1, &[0, 0])),
    inline("drop", Shuffle(1, &[])),
    inline("swap", Shuffle(2, &[1, 0])),
    inline("over", Shuffle(2, &[0, 1, 0])),
    inline("nip", Shuffle(2, &[1])),
    inline("rot", Shuffle(3, &[1, 2, 0])),
    inline("?dup", DupIfNonzero),
    inline(">r", ToReturn).compile_only(),
    inline("r>", FromReturn).compile_only(),
    inline("r@", CopyReturn(0)).compile_only(),
    inline("+", Binary(BinOp::Add)),
    inline("-", Binary(BinOp::Sub)),
    inline("/", Binary(BinOp::DivFloor)),
    inline("and", Binary(BinOp::And)),
    inline("or", Binary(BinOp::Or)),
    inline("invert", Invert),
    inline("=", Compare(Relation::Eq)),
    inline("<", Compare(Relation::Lt)),
    inline("0=", IsZero),
    inline("@", Fetch(Width::Cell)),
    inline("!", Put(Width::Cell)),
    inline("execute", Execute),
    inline("throw", Throw),
];

pub const WORDS: &[Primitive] = &[
    // A counted loop keeps its limit on the return stack, and its index above that.
    inline("i", CopyReturn(0)).compile_only(),
    inline("i'", CopyReturn(1)).compile_only(),
    inline("j", CopyReturn(2)).compile_only(),
    inline("k", CopyReturn(4)).compile_only(),
    inline("depth", Depth),
    inline("*", Binary(BinOp::Mul)),
    inline("mod", Binary(BinOp::ModFloor)),
    inline("um*high", Binary(BinOp::MulHigh)),
    inline("xor", Binary(BinOp::Xor)),
    inline("lshift", Binary(BinOp::Shl)),
    inline("rshift", Binary(BinOp::ShrUnsigned)),
    inline("arshift", Binary(BinOp::Shr)),
    inline("u<", Compare(Relation::Below)),
    inline("c@", Fetch(Width::Byte)),
    inline("c!", Put(Width::Byte)),
    inline("l@", Fetch(Width::Long)),
    inline("l!", Put(Width::Long)),
];
