//! Writes a function from top to bottom.

use super::{BinOp, Block, Callee, Const, Function, Op, Relation, Slot, Terminator, Type};
use super::{UnOp, Value, Variable, eval};
use crate::source::{Span, Symbol};

/// Appends instructions to the current block, folding those whose operands are numbers.
///
/// After a terminator there is no current block. Code emitted then opens a block that
/// nothing branches to, so a front end need not ask whether it is in dead code.
#[derive(Debug)]
pub struct Builder {
    function: Function,
    current: Option<Block>,
}

/// A branch target that is still [`Block::HOLE`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Hole {
    /// The block whose terminator has the hole.
    pub block: Block,
    /// Which of that terminator's targets it is.
    pub arm: Arm,
}

/// One target of a terminator. A jump's only target is its `True` arm.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Arm {
    /// Taken if the test is not zero.
    True,
    /// Taken if it is zero.
    False,
}

impl Builder {
    /// Starts a function, in its entry block.
    pub fn new(name: Symbol, span: Span, result: Option<Type>) -> Self {
        let mut builder = Builder { function: Function::new(name, span, result), current: None };
        builder.restart(name, span, result);
        builder
    }

    /// Starts another function, keeping the buffers of the last.
    pub fn restart(&mut self, name: Symbol, span: Span, result: Option<Type>) {
        let function = &mut self.function;
        (function.name, function.span, function.result) = (name, span, result);
        (function.param_count, function.tail_calls) = (0, None);
        function.slots.clear();
        function.ops.clear();
        function.blocks.clear();
        function.layout.clear();
        function.phis.clear();
        function.inlines.clear();
        function.inlined_from.clear();
        function.passed.clear();
        function.spans.clear();
        function.order.clear();
        function.arguments.clear();
        self.current = None;
        self.open_block();
    }

    /// A copy of the function, with no spare capacity.
    pub fn finish(&self) -> Function {
        self.function.clone()
    }

    /// The function so far.
    pub fn function(&self) -> &Function {
        &self.function
    }

    /// The same, to change what the builder has no method for.
    pub fn function_mut(&mut self) -> &mut Function {
        &mut self.function
    }

    /// Adds a parameter. All of them come before the first local.
    pub fn param(&mut self, variable: Variable) -> Slot {
        self.function.param_count += 1;
        self.slot(variable)
    }

    /// Adds a local variable.
    pub fn slot(&mut self, variable: Variable) -> Slot {
        self.function.slots.push(variable)
    }

    /// The block being written; none after a terminator.
    pub fn current(&self) -> Option<Block> {
        self.current
    }

    /// Makes a block to [`enter`](Self::enter) later.
    pub fn new_block(&mut self, label: Option<Symbol>) -> Block {
        self.function.add_block(label)
    }

    /// Continues in a new block. The current one, if any, falls through to it.
    pub fn enter(&mut self, block: Block, span: Span) {
        if self.current.is_some() {
            self.terminate(Terminator::Jump(block), span);
        }
        let at = self.function.order.len() as u32;
        let data = &mut self.function.blocks[block];
        (data.start, data.end) = (at, at);
        self.function.layout.push(block);
        self.current = Some(block);
    }

    /// Ends the current block, and returns it. A target may be [`Block::HOLE`].
    pub fn terminate(&mut self, terminator: Terminator, span: Span) -> Block {
        let block = self.open_block();
        self.function.set_terminator(block, terminator, span);
        self.current = None;
        block
    }

    /// Backpatches a hole. Returns false, and changes nothing, if it is already filled.
    pub fn fill(&mut self, hole: Hole, target: Block) -> bool {
        let arm = match (&mut self.function.blocks[hole.block].terminator, hole.arm) {
            (Terminator::Jump(arm) | Terminator::Branch(_, arm, _), Arm::True) => arm,
            (Terminator::Branch(_, _, arm), Arm::False) => arm,
            _ => return false,
        };
        let open = *arm == Block::HOLE;
        if open {
            *arm = target;
        }
        open
    }

    /// Appends an instruction as it is. A constant is only recorded.
    #[inline(always)]
    pub fn emit(&mut self, op: Op, span: Span) -> Value {
        let value = self.function.add(op, span);
        if !op.is_constant() {
            let block = self.open_block();
            self.function.order.push(value);
            self.function.blocks[block].end += 1;
        }
        value
    }

    /// A number as an operand.
    pub fn constant(&mut self, number: Const) -> Value {
        self.function.add(Op::Const(number), Span::NONE)
    }

    /// Appends an operation, or gives its result if the operands are numbers. A division that
    /// would fault is not folded, so it faults when it runs.
    #[inline(always)]
    pub fn compute(&mut self, op: Op, span: Span) -> Value {
        match eval::fold(op, |operand| self.function.as_const(operand)) {
            Some(number) => self.constant(number),
            None => self.emit(op, span),
        }
    }

    /// [`compute`](Self::compute) for an [`Op::Unary`].
    pub fn unary(&mut self, op: UnOp, operand: Value, span: Span) -> Value {
        self.compute(Op::Unary(op, operand), span)
    }

    /// [`compute`](Self::compute) for an [`Op::Binary`].
    pub fn binary(&mut self, op: BinOp, ty: Type, left: Value, right: Value, span: Span) -> Value {
        self.compute(Op::Binary(op, ty, left, right), span)
    }

    /// [`compute`](Self::compute) for an [`Op::Compare`].
    pub fn compare(&mut self, by: Relation, ty: Type, a: Value, b: Value, span: Span) -> Value {
        self.compute(Op::Compare(by, ty, a, b), span)
    }

    /// Appends a call.
    pub fn call(
        &mut self,
        callee: Callee,
        args: &[Value],
        result: Option<Type>,
        span: Span,
    ) -> Value {
        let args = self.function.add_args(args);
        self.emit(Op::Call { callee, args, result }, span)
    }

    fn open_block(&mut self) -> Block {
        self.current.unwrap_or_else(|| self.open_unreached_block())
    }

    #[inline(never)]
    fn open_unreached_block(&mut self) -> Block {
        let block = self.new_block(None);
        self.enter(block, Span::NONE);
        block
    }
}
