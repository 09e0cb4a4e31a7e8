//! The inner interpreter, and the way into machine code: the only `unsafe` code in syforth.
//!
//! An instruction is the address of its handler, then its operands. A handler is composed
//! of small types, `Set<Binary<Add, Slot<i32>, Immediate<i32>>>` for `x = y + 1`, and ends by
//! calling the next instruction's handler with the registers as arguments, which the
//! compiler turns into a jump.
//!
//! # Invariants
//!
//! - **Code**: `ip` points at an instruction that [`link`] linked from a verified object.
//!   Its operands have the kinds that its handler's shape lists, and each node reads just
//!   those. Code is never moved, and is freed only when no frame, call or token leads to it.
//! - **Frame**: `fp` points at a frame of that instruction's function, whose whole extent
//!   lies in the machine's memory, and whose header only calls write.
//! - **Pointer**: a pointer's `base` and `length` cover a global array, or a local array
//!   of a frame that is still live. Pointers pass only from a caller to its callee.
//! - **Stack**: the top of each Forth stack lies between its bottom and its limit, with
//!   [`Stack::REACH`](crate::ir::Stack::REACH) cells of padding beyond both.
//! - **Native**: machine code was translated from verified IR, and makes the same checks as the
//!   handlers. It runs on a stack of its own, whose frames are linked by frame pointers.
#![allow(unsafe_code)]

mod activations;
mod catalogue;
mod expression;
mod forth_memory;
mod frames;
mod host;
mod link;
mod loops;
mod mapping;
mod memory;
#[cfg_attr(not(feature = "dynamic"), path = "no_native.rs")]
mod native;
mod operator;
mod registers;
mod statement;
mod table;

use cranelift_entity::SecondaryMap;

pub use activations::Suspension;
pub use forth_memory::ForthMemory;
pub use frames::{Contents, LiveFrame};
pub use host::ArrayArgument;
pub use link::Linked;
pub use table::Opcode;

use super::Service;
use crate::ir::{Func, Import};

/// Memory, linked code, and a stack of activations. A [`Machine`](super::Machine) adds loading
/// and promoting to this.
pub struct Interpreter {
    /// What each activation found when it started. The innermost one's own state is in the
    /// core now, so that running it copies nothing.
    displaced: Vec<activations::Displaced>,
    /// The machine code that the innermost activation is in, if it is in any.
    running: Option<native::Running>,
    stacks: native::Stacks,
    pub(super) memory: memory::Memory,
    pub(super) linked: Linked,
    tokens: Vec<registers::Token>,
    /// The function that each token is bound to.
    bindings: Vec<Option<Func>>,
    /// How each import is served. Machine code is made with this, so it is set beforehand.
    pub services: SecondaryMap<Import, Service>,
}
