//! The instructions of a stack machine, which stand between a definition and its IR.

use crate::ir::{BinOp, Callee, Const, Func, Import, Relation, Slot, Stack, Type, UnOp, Width};

/// `( takes -- gives )`, in cells.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Effect {
    pub takes: i32,
    pub gives: i32,
}

impl Effect {
    pub const NONE: Effect = Effect::new(0, 0);

    pub const fn new(takes: i32, gives: i32) -> Self {
        Effect { takes, gives }
    }

    pub fn gain(self) -> i32 {
        self.gives - self.takes
    }
}

/// The effect on each of [`Stack::ALL`]. It is None where it is not the same every time, or
/// where the whole stack is looked at.
pub type Effects = [Option<Effect>; 3];

pub const DATA: usize = Stack::Data as usize;
pub const RETURNS: usize = Stack::Return as usize;
pub const FLOATS: usize = Stack::Float as usize;

/// A token that is executed, or text that is evaluated, cannot reach its caller's return stack.
pub const ANY_EFFECTS: Effects = [None, Some(Effect::NONE), None];

/// Each pair is how many cells are taken, and how many are given.
pub const fn effects(data: (i32, i32), returns: (i32, i32), floats: (i32, i32)) -> Effects {
    [
        Some(Effect::new(data.0, data.1)),
        Some(Effect::new(returns.0, returns.1)),
        Some(Effect::new(floats.0, floats.1)),
    ]
}

pub const fn on_data(takes: i32, gives: i32) -> Effects {
    effects((takes, gives), (0, 0), (0, 0))
}

/// Takes cells from one stack, and gives one cell to the same or another.
fn between(from: Stack, takes: i32, to: Stack) -> Effects {
    let mut effects = [Effect::NONE; 3];
    effects[from as usize].takes = takes;
    effects[to as usize].gives = 1;
    effects.map(Some)
}

fn on(stack: Stack, takes: i32, gives: i32) -> Effects {
    let mut effects = on_data(0, 0);
    effects[stack as usize] = Some(Effect::new(takes, gives));
    effects
}

/// What a primitive becomes in the word that uses it.
#[derive(Debug, Clone, Copy)]
pub enum Lowering {
    /// A few IR instructions, or none.
    Inline(StackOp),
    /// A call that gets its cells as arguments, and does not suspend the machine.
    Routine(Prototype),
    /// A call that suspends the machine. Where it has an effect, it sees no cells but its own.
    Host(Effects),
    /// The same, for a word that never returns.
    Final,
    /// `PICK`, `FPICK` and `ROLL` are shuffles after a small number, and else host calls.
    Pick(Stack),
    Roll,
    /// These three become blocks.
    DupIfNonzero,
    Throw,
    /// `(TRY) ( -- true | n false )` returns again after an exception.
    Try,
    /// It stands only in a definition as written.
    Operand(Prototype),
}

impl Lowering {
    /// The instruction for a use of the primitive, where `flatten` knows nothing better.
    pub fn instruction(self, import: Import) -> Instruction {
        match self {
            Lowering::Inline(op) => Instruction::Inline(op),
            Lowering::Routine(prototype) => Instruction::Routine(import, prototype),
            Lowering::Host(effects) => Instruction::Host(import, effects),
            _ => Instruction::Host(import, ANY_EFFECTS),
        }
    }
}

/// The types that a routine takes and gives. The parameters are all cells or all floats.
#[derive(Debug, Clone, Copy)]
pub struct Prototype {
    pub params: &'static [Type],
    pub result: Option<Type>,
}

impl Prototype {
    /// The stack that the parameters come from.
    pub fn stack(self) -> Stack {
        self.params.first().map_or(Stack::Data, |&ty| stack_of(ty))
    }

    pub fn effects(self) -> Effects {
        let takes = self.params.len() as i32;
        match self.result {
            Some(ty) => between(self.stack(), takes, stack_of(ty)),
            None => on(self.stack(), takes, 0),
        }
    }
}

/// The type of the values that stand for a stack's cells.
pub fn type_on(stack: Stack) -> Type {
    if stack == Stack::Float { Type::Double } else { Type::Cell }
}

pub fn stack_of(ty: Type) -> Stack {
    if ty == Type::Double { Stack::Float } else { Stack::Data }
}

/// A primitive that becomes a few IR instructions, or none.
#[derive(Debug, Clone, Copy)]
pub enum StackOp {
    /// Takes this many cells, and gives these of them, numbered from the deepest.
    Shuffle(Stack, u8, &'static [u8]),
    /// Copies the cell this far below the top.
    Copy(Stack, i32),
    /// Moves the data cell this far below the top to the top.
    Roll(i32),
    Binary(Stack, BinOp),
    Invert,
    /// The flag goes on the data stack.
    Compare(Stack, Relation),
    IsZero,
    /// Takes its operand from the stack of that type, and likewise for its result.
    Unary(UnOp),
    Fetch(Width),
    Put(Width),
    /// `>R` and `R>`: from the top of the first stack to that of the second.
    Move(Stack, Stack),
    /// Copies the cell this far below the top of the return stack to the data stack.
    CopyReturn(i32),
    Depth(Stack),
    Execute,
}

/// The first imports, which no word names.
#[derive(Debug, Clone, Copy)]
pub enum Unnamed {
    /// These four pass a value to and from a stack in a definition as written.
    Push,
    Pop,
    PushFloat,
    PopFloat,
    /// `( n -- )` throws a code that is not zero.
    Raise,
    /// `( i*x func -- j*x )` runs a function on a return stack of its own.
    Isolate,
    /// `( -- n )` says at which `TRY` the isolated function resumes, from 1, or 0 at its start.
    ResumePoint,
    /// `( n -- x )` and `( x n -- )`, on the locals of a word with `TRY`.
    FetchLocal,
    StoreLocal,
}

impl From<Unnamed> for Import {
    fn from(unnamed: Unnamed) -> Import {
        Import::from_u32(unnamed as u32)
    }
}

impl From<Unnamed> for Callee {
    fn from(unnamed: Unnamed) -> Callee {
        Callee::Import(unnamed.into())
    }
}

/// What a caller needs to know of a word, without looking inside it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Summary {
    /// As the source of a caller sees them, over the paths that come back to it.
    pub effects: Effects,
    /// Whether any path returns to the place of the call.
    pub comes_back: bool,
    /// Whether it may run a `THROW`, whose `CATCH` could see the whole stack.
    pub throws: bool,
    pub address: ReturnAddress,
    /// Its steps with all that it calls inlined. A recursive word has no size that fits.
    pub size: u32,
}

/// What a word does with its return address. Only a word that needs one is given one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReturnAddress {
    Unused,
    Used {
        /// How many of its caller's cells it may have changed when it comes back.
        changes: i32,
        /// Bit n is set if it may drop its address and n more cells, and so leave its caller.
        leaves: u32,
    },
    /// Only running it will tell.
    Unknown,
}

impl Summary {
    pub const UNKNOWN: Summary = Summary {
        effects: [None; 3],
        comes_back: true,
        throws: true,
        address: ReturnAddress::Unknown,
        size: u32::MAX,
    };

    /// Whether it leaves its caller's return stack alone.
    pub fn is_ordinary(&self) -> bool {
        self.address == ReturnAddress::Unused && self.effects[RETURNS] == Some(Effect::NONE)
    }

    /// How a *closed* word, one that needs no cells but its arguments, is called directly.
    pub fn signature(self) -> Option<Signature> {
        if !self.is_ordinary() {
            return None;
        }
        let (data, floats) = (self.effects[DATA]?, self.effects[FLOATS]?);
        Some(Signature { data, floats, throws: self.throws })
    }
}

/// A function that takes its cells and then its floats as parameters. It returns the top cell
/// of its result, or else the top float, and pushes the others.
#[derive(Debug, Default, Clone, Copy)]
pub struct Signature {
    pub data: Effect,
    pub floats: Effect,
    /// If so, the cells under the arguments must be in memory.
    pub throws: bool,
}

impl Signature {
    /// The stack whose top is returned.
    pub fn result(self) -> Option<Stack> {
        match (self.data.gives, self.floats.gives) {
            (0, 0) => None,
            (0, _) => Some(Stack::Float),
            _ => Some(Stack::Data),
        }
    }
}

/// One step of a flattened definition.
#[derive(Debug, Clone, Copy)]
pub enum Instruction {
    /// A cell or a float.
    Literal(Const),
    Local(Stack, Slot),
    ToLocal(Stack, Slot),
    Inline(StackOp),
    Routine(Import, Prototype),
    Host(Import, Effects),
    /// A call that passes cells on the stacks in memory.
    Call(Func, Summary),
    /// A call that passes cells as parameters. Only `regions` makes these.
    Direct(Func, Signature),
    /// Writes a stack back to memory. Only `regions` makes these.
    Flush(Stack),
}

impl Instruction {
    pub fn effects(&self) -> Effects {
        match *self {
            Instruction::Literal(number) => on(stack_of(number.ty()), 0, 1),
            Instruction::Local(stack, _) => on(stack, 0, 1),
            Instruction::ToLocal(stack, _) => on(stack, 1, 0),
            Instruction::Inline(op) => op.effects(),
            Instruction::Routine(_, prototype) => prototype.effects(),
            Instruction::Host(_, effects) => effects,
            Instruction::Call(_, summary) => summary.effects,
            Instruction::Direct(_, Signature { data, floats, .. }) => {
                [Some(data), Some(Effect::NONE), Some(floats)]
            }
            Instruction::Flush(_) => on_data(0, 0),
        }
    }
}

impl StackOp {
    pub fn effects(self) -> Effects {
        match self {
            StackOp::Shuffle(stack, takes, gives) => on(stack, takes.into(), gives.len() as i32),
            StackOp::Copy(stack, depth) => on(stack, depth + 1, depth + 2),
            StackOp::Roll(depth) => on_data(depth + 1, depth + 1),
            StackOp::Binary(stack, _) => on(stack, 2, 1),
            StackOp::Compare(stack, _) => between(stack, 2, Stack::Data),
            StackOp::Invert | StackOp::IsZero | StackOp::Fetch(_) => on_data(1, 1),
            StackOp::Unary(op) => {
                let (from, to) = op.types();
                between(stack_of(from), 1, stack_of(to))
            }
            StackOp::Put(_) => on_data(2, 0),
            StackOp::Move(from, to) => between(from, 1, to),
            StackOp::CopyReturn(depth) => effects((0, 1), (depth + 1, depth + 1), (0, 0)),
            StackOp::Depth(_) | StackOp::Execute => ANY_EFFECTS,
        }
    }
}
