//! The inner interpreter: the only `unsafe` code in syforth.
//!
//! An instruction is the address of its handler, then its operands. A handler is composed
//! of small types, `Set<Binary<Add, Slot<i32>, Immediate<i32>>>` for `x = y + 1`, and ends by
//! calling the next instruction's handler with the registers as arguments, which the
//! compiler turns into a jump.
//!
//! # Invariants
//!
//! - **Code**: `ip` points at an instruction that [`code`] linked from a verified object.
//!   Its operands have the kinds that its handler's shape lists, and each node reads just
//!   those. Code is never moved or freed while its machine lives.
//! - **Frame**: `fp` points at a frame of that instruction's function, whose whole extent
//!   lies in the machine's memory, and whose header only calls write.
//! - **Pointer**: a pointer's `base` and `length` cover a global array, or a local array
//!   of a frame that is still live. Pointers pass only from a caller to its callee.
//! - **Stack**: the top of each Forth stack lies between its bottom and its limit, with
//!   [`Stack::REACH`](crate::ir::Stack::REACH) cells of padding beyond both.
#![allow(unsafe_code)]

mod catalogue;
mod code;
mod expression;
mod machine;
mod memory;
mod operator;
mod registers;
mod statement;
mod table;

pub use code::Code;
pub use machine::{ArrayArgument, Machine};
pub use table::Opcode;
