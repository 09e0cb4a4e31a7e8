//! The words on cells that become IR instructions, or none at all.

use super::table::{Primitive, inline, special};
use crate::forth::lower::Lowering;
use crate::forth::lower::StackOp::*;
use crate::ir::Stack::{Data, Return};
use crate::ir::{BinOp, Relation, Width};

pub const KERNEL: &[Primitive] = &[
    inline("dup", Shuffle(Data, 1, &[0, 0])),
    inline("drop", Shuffle(Data, 1, &[])),
    inline("swap", Shuffle(Data, 2, &[1, 0])),
    inline("over", Shuffle(Data, 2, &[0, 1, 0])),
    inline("nip", Shuffle(Data, 2, &[1])),
    inline("rot", Shuffle(Data, 3, &[1, 2, 0])),
    special("?dup", Lowering::DupIfNonzero),
    inline(">r", Move(Data, Return)).compile_only(),
    inline("r>", Move(Return, Data)).compile_only(),
    inline("r@", CopyReturn(0)).compile_only(),
    inline("+", Binary(Data, BinOp::Add)),
    inline("-", Binary(Data, BinOp::Sub)),
    inline("/", Binary(Data, BinOp::DivFloor)),
    inline("and", Binary(Data, BinOp::And)),
    inline("or", Binary(Data, BinOp::Or)),
    inline("invert", Invert),
    inline("=", Compare(Data, Relation::Eq)),
    inline("<", Compare(Data, Relation::Lt)),
    inline("0=", IsZero),
    inline("@", Fetch(Width::Cell)),
    inline("!", Put(Width::Cell)),
    inline("execute", Execute),
    special("throw", Lowering::Throw),
];

pub const WORDS: &[Primitive] = &[
    // A counted loop keeps its limit on the return stack, and its index above that.
    inline("i", CopyReturn(0)).compile_only(),
    inline("i'", CopyReturn(1)).compile_only(),
    inline("j", CopyReturn(2)).compile_only(),
    inline("k", CopyReturn(4)).compile_only(),
    inline("depth", Depth(Data)),
    inline("*", Binary(Data, BinOp::Mul)),
    inline("mod", Binary(Data, BinOp::ModFloor)),
    inline("um*high", Binary(Data, BinOp::MulHigh)),
    inline("xor", Binary(Data, BinOp::Xor)),
    inline("lshift", Binary(Data, BinOp::Shl)),
    inline("rshift", Binary(Data, BinOp::ShrUnsigned)),
    inline("arshift", Binary(Data, BinOp::Shr)),
    inline("u<", Compare(Data, Relation::Below)),
    inline("c@", Fetch(Width::Byte)),
    inline("c!", Put(Width::Byte)),
    inline("l@", Fetch(Width::Long)),
    inline("l!", Put(Width::Long)),
];
