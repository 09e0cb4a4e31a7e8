//! IR to threaded code.
//!
//! Slots become places in the frame, so that loading one costs nothing. A value with one
//! use is not computed where it stands, but waits as a tree until its user is known, and
//! then as much of the tree as any handler covers becomes one instruction.

mod arithmetic;
mod call;
mod effect;
mod emit;
mod fit;
mod frame;
mod instruction;
mod survey;
mod terminator;
mod tree;

use cranelift_entity::{EntityRef, PrimaryMap};

pub use arithmetic::{constant_divisor, is_modular_sum, reciprocal};

use super::assembly::{Assembly, Operand};
use super::frame::SMALL_FRAME_BYTES;
use super::object::FIRST_TURNS;
use super::shape::{Node, Shape};
use crate::ir::{Block, Function, Module, Value};
use crate::source::Span;
use emit::Accumulators;
use frame::Temporaries;
use survey::Survey;
use tree::{Tree, TreeData};

/// What the code is for.
#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// To run as fast as it can.
    #[default]
    Fast,
    /// The same, but it polls for an interrupt at each call and loop.
    Polling,
    /// A function's first code, which has counters there instead. It must be possible to leave
    /// and enter that at any block, so it uses no accumulator and fuses nothing.
    Counting,
    /// For a machine that is stepped: each instruction does one thing, and has one source line.
    Stepping,
}

/// Keeps its buffers from one function to the next.
#[derive(Default)]
pub struct Encoder {
    mode: Mode,
    assembly: Assembly,
    survey: Survey,
    temporaries: Temporaries,
    trees: PrimaryMap<Tree, TreeData>,
    /// The trees whose users are still to come, oldest first.
    waiting: Vec<Tree>,
    /// How many of them can fault.
    waiting_checks: u32,
    /// The arguments of the call being encoded, each with its place.
    passed: Vec<(Tree, u32)>,
    /// Uses that are still to come of the values that stay within this block.
    open_uses: u32,
    /// The checks made so far, which must fault in this order.
    checks: u32,
    accumulators: Accumulators,
    /// Whether a branch leads to the next instruction.
    at_target: bool,
    /// The last loop head passed. Only an innermost loop's is worth remembering as it runs.
    loop_head: Option<Block>,
    /// The source of the IR being encoded.
    span: Span,
    failure: Option<&'static str>,
}

impl Encoder {
    /// Fails only on IR that its verifier refuses.
    pub fn encode(
        &mut self,
        module: &Module,
        function: &Function,
        mode: Mode,
    ) -> Result<&Assembly, &'static str> {
        self.mode = mode;
        self.survey.take(function)?;
        self.assembly.instructions.clear();
        self.assembly.operands.clear();
        self.assembly.sites.clear();
        self.assembly.labels.clear();
        (self.checks, self.at_target, self.span, self.failure) = (0, false, function.span, None);
        (self.accumulators, self.loop_head) = Default::default();

        // This stays only if the frame turns out to be large.
        self.emit_plain(Shape::of(Node::Reserve), &[Operand::Extent], None);
        if self.lay_out_frame(function) {
            self.prologue(function);
            self.body(module, function);
        } else {
            self.emit_plain(Shape::of(Node::Unreachable), &[], None);
        }
        self.close_frame();
        if self.assembly.frame.extent <= SMALL_FRAME_BYTES {
            self.assembly.instructions[0].opcode = None;
            self.assembly.instructions[0].site_count = 0;
            self.assembly.sites.remove(0);
        }
        if matches!(mode, Mode::Fast | Mode::Polling) {
            self.fuse();
        }
        self.failure.map_or(Ok(&self.assembly), Err)
    }

    fn prologue(&mut self, function: &Function) {
        self.poll(None);
        for (slot, array) in function.arrays() {
            let frame = &self.assembly.frame;
            let whole = Operand::LocalArray { offset: frame.slots[slot], length: array.length() };
            let operands = [whole, Operand::Pointer(frame.array_pointer(slot, array))];
            self.emit_plain(Shape::of(Node::LocalArray).then(Node::SetPointer), &operands, None);
        }
    }

    fn body(&mut self, module: &Module, function: &Function) {
        for index in 0..self.survey.order.len() {
            let block = self.survey.order[index];
            self.assembly.labels[block] = self.assembly.instructions.len() as u32;
            if self.survey.blocks[block.index()].is_target {
                self.at_target = true;
                self.accumulators = Accumulators::default();
            }
            if self.survey.loop_heads.contains(block) {
                self.loop_head = Some(block);
                self.poll(function.insts(block).first().copied());
            }
            self.open_uses = 0;
            for &value in function.insts(block) {
                if self.open_uses == 0 {
                    self.trees.clear();
                    self.temporaries.release();
                }
                self.span = function.span_of(value);
                self.instruction(module, function, value);
            }
            self.span = function.blocks[block].span;
            self.terminator(function, block, self.survey.order.get(index + 1).copied());
        }
    }

    /// An interrupt is blamed on `next`, the instruction that was about to run.
    fn poll(&mut self, next: Option<Value>) {
        if self.mode == Mode::Counting {
            let operands = [Operand::Word(FIRST_TURNS), Operand::Word(0)];
            self.emit_plain(Shape::of(Node::Count), &operands, next);
        } else if self.mode == Mode::Polling {
            self.emit_plain(Shape::of(Node::Poll), &[], next);
        }
    }
}
