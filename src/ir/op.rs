//! Types, constants and instructions.

use super::{Func, Global, Import, List, Phi, Slot, Text, Value};

/// One instruction.
///
/// The first four are *constants*: they stand in no block and may be used anywhere.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Op {
    /// A number.
    Const(Const),
    /// A pointer to the first element of a global array of this element type.
    GlobalArray(Type, Global),
    /// A pointer to the first element of a local array.
    LocalArray(Slot),
    /// A string literal, which only an import can take.
    Text(Text),

    /// [`UnOp::types`] gives the types.
    Unary(UnOp, Value),
    /// Both operands and the result have the type.
    Binary(BinOp, Type, Value, Value),
    /// Both operands have the type. The result is the int 0 or 1.
    Compare(Relation, Type, Value, Value),
    /// The second operand if the first, an int, is not zero; else the third.
    Select(Type, Value, Value, Value),

    /// One subscript: `base + index * stride` elements, computed without wrapping.
    /// It never faults; a load or store outside the whole array does.
    Element {
        /// The type of `base`, and of the result.
        ty: Type,
        /// A pointer.
        base: Value,
        /// An int.
        index: Value,
        /// The elements in one row: 1 for the last subscript.
        stride: u32,
    },
    /// Reads a value of this type.
    Load(Type, Place),
    /// Writes the value.
    Store(Place, Value),
    /// A declaration with no initialiser was reached. A scalar becomes 0; an array
    /// holds any values.
    Unset(Slot),
    /// Sets every element of a local array to zero.
    Zero(Slot),
    /// Stores one item of a local array's initialiser, at a row-major index inside it.
    Init {
        /// The local array.
        array: Slot,
        /// Which element.
        index: u32,
        /// What it gets.
        value: Value,
    },

    /// Calls a function of the module, or of the host.
    Call {
        /// What is called.
        callee: Callee,
        /// See [`super::Function::args`].
        args: List,
        /// The type of the result; none for `void`.
        result: Option<Type>,
    },
    /// Counts, in an int slot, a tail call that became a jump, and faults where the
    /// calls would have filled the stack.
    Deepen(Slot),
    /// Exists only between the optimiser's first and last passes.
    Phi(Type, Phi),

    /// Reads Forth's arena, without sign extension. Faults on a wild address.
    Fetch(Width, Value),
    /// Writes the second operand to Forth's arena at the first.
    Put(Width, Value, Value),
    /// Faults unless the stack holds this many cells.
    Require(Stack, u32),
    /// The cell this far below the top, which is 0. Unchecked: see [`Stack::REACH`].
    Peek(Stack, i32),
    /// Replaces the cell this far below the top; -1 is the cell that a push would fill.
    Poke(Stack, i32, Value),
    /// Adds to the depth. Faults if the stack would be over-full or less than empty.
    Shift(Stack, i32),
    /// The depth, as a cell.
    Depth(Stack),
    /// Calls the function bound to an execution token.
    Execute(Value),
}

impl Op {
    /// Whether this stands outside every block.
    pub fn is_constant(&self) -> bool {
        matches!(self, Op::Const(_) | Op::GlobalArray(..) | Op::LocalArray(_) | Op::Text(_))
    }

    /// Whether this changes anything, so that it must run even if its result is unused.
    pub fn has_effect(&self) -> bool {
        use Op::*;
        matches!(self, Store(..) | Unset(_) | Zero(_) | Init { .. } | Call { .. } | Deepen(_))
            || matches!(self, Put(..) | Require(..) | Poke(..) | Shift(..) | Execute(_))
    }

    /// The slot that this names.
    pub fn slot(mut self) -> Option<Slot> {
        self.slot_mut().copied()
    }

    /// The same, to be replaced.
    pub fn slot_mut(&mut self) -> Option<&mut Slot> {
        match self {
            Op::Load(_, Place::Slot(slot)) | Op::Store(Place::Slot(slot), _) => Some(slot),
            Op::LocalArray(slot) | Op::Unset(slot) | Op::Zero(slot) | Op::Deepen(slot) => {
                Some(slot)
            }
            Op::Init { array, .. } => Some(array),
            _ => None,
        }
    }

    /// Visits the operands held in the instruction itself, in the order of evaluation.
    /// [`super::Function::each_operand`] adds those of calls and phis.
    pub fn each_operand_mut(&mut self, mut visit: impl FnMut(&mut Value)) {
        match self {
            Op::Unary(_, a)
            | Op::Load(_, Place::Element(a))
            | Op::Store(Place::Slot(_) | Place::Global(_), a)
            | Op::Init { value: a, .. }
            | Op::Fetch(_, a)
            | Op::Poke(_, _, a)
            | Op::Execute(a) => visit(a),
            Op::Binary(_, _, a, b)
            | Op::Compare(_, _, a, b)
            | Op::Element { base: a, index: b, .. }
            | Op::Store(Place::Element(a), b)
            | Op::Put(_, a, b) => {
                visit(a);
                visit(b);
            }
            Op::Select(_, a, b, c) => {
                visit(a);
                visit(b);
                visit(c);
            }
            _ => {}
        }
    }
}

/// What a load reads or a store writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    /// A scalar or an array parameter.
    Slot(Slot),
    /// A scalar.
    Global(Global),
    /// What a pointer points at.
    Element(Value),
}

/// What a call calls.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Callee {
    /// A function of the module.
    Func(Func),
    /// A function that the host serves.
    Import(Import),
}

/// The type of a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Type {
    /// 32 bits, wrapping.
    Int,
    /// IEEE single precision.
    Float,
    /// Forth's 64 bits.
    Cell,
    /// Forth's float: IEEE double precision.
    Double,
    /// A place in an array of ints. It knows the whole array, so that an access can be checked.
    IntPointer,
    /// The same for floats.
    FloatPointer,
    /// A string literal.
    Text,
}

impl Type {
    /// Whether it is a float or a double.
    pub fn is_floating(self) -> bool {
        matches!(self, Type::Float | Type::Double)
    }

    /// Whether it points into an array.
    pub fn is_pointer(self) -> bool {
        matches!(self, Type::IntPointer | Type::FloatPointer)
    }

    /// The type of a pointer into an array of this type.
    pub fn pointer(self) -> Type {
        if self.element() == Type::Float { Type::FloatPointer } else { Type::IntPointer }
    }

    /// What a pointer points at; any other type is its own element.
    pub fn element(self) -> Type {
        match self {
            Type::IntPointer => Type::Int,
            Type::FloatPointer => Type::Float,
            other => other,
        }
    }
}

/// A number. Two floats are equal when their bits are.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs, reason = "each is named as its `Type` is")]
pub enum Const {
    Int(i32),
    Float(f32),
    Cell(i64),
    Double(f64),
}

impl Const {
    /// The zero of a type; that of an int for what is no number.
    pub fn zero(ty: Type) -> Const {
        match ty {
            Type::Float => Const::Float(0.0),
            Type::Cell => Const::Cell(0),
            Type::Double => Const::Double(0.0),
            _ => Const::Int(0),
        }
    }

    /// The int or the float that a word of SysY's memory holds.
    pub fn from_word(ty: Type, bits: u32) -> Const {
        match ty {
            Type::Float => Const::Float(f32::from_bits(bits)),
            _ => Const::Int(bits.cast_signed()),
        }
    }

    /// The number's type.
    pub fn ty(self) -> Type {
        match self {
            Const::Int(_) => Type::Int,
            Const::Float(_) => Type::Float,
            Const::Cell(_) => Type::Cell,
            Const::Double(_) => Type::Double,
        }
    }

    /// An int or a cell as a signed number, or the bits of a float or a double.
    pub fn bits(self) -> i64 {
        match self {
            Const::Int(int) => int.into(),
            Const::Float(float) => float.to_bits().into(),
            Const::Cell(cell) => cell,
            Const::Double(double) => double.to_bits().cast_signed(),
        }
    }

    /// Whether a condition with this value holds. NaN is true, and -0.0 false.
    pub fn is_true(self) -> bool {
        match self {
            Const::Float(float) => float != 0.0,
            Const::Double(double) => double != 0.0,
            other => other.bits() != 0,
        }
    }
}

impl PartialEq for Const {
    fn eq(&self, other: &Const) -> bool {
        self.ty() == other.ty() && self.bits() == other.bits()
    }
}

impl Eq for Const {}

impl std::hash::Hash for Const {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.bits().hash(state);
    }
}

/// An operation on one number. None can fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum UnOp {
    /// Flips a float's sign. An integer is negated by subtracting it from 0.
    Negate,
    /// Rounds to the nearest.
    IntToFloat,
    /// Truncates and saturates; NaN gives 0.
    FloatToInt,
    /// An int as Forth's flag: the cell -1 if it is not zero, else 0.
    Flag,
    /// Rounds to the nearest.
    CellToDouble,
    /// Truncates and saturates; NaN gives 0.
    DoubleToCell,
    /// The double that has a cell's bits.
    FromBits,
    /// The cell that has a double's bits.
    ToBits,
    /// Flips a double's sign.
    NegateDouble,
    /// Clears a double's sign.
    Absolute,
    /// Of a double.
    SquareRoot,
}

impl UnOp {
    /// In the order of their numbers.
    pub const ALL: [UnOp; 11] = {
        use UnOp::*;
        [
            Negate,
            IntToFloat,
            FloatToInt,
            Flag,
            CellToDouble,
            DoubleToCell,
            FromBits,
            ToBits,
            NegateDouble,
            Absolute,
            SquareRoot,
        ]
    };

    /// The types of the operand and of the result.
    pub fn types(self) -> (Type, Type) {
        match self {
            UnOp::Negate => (Type::Float, Type::Float),
            UnOp::IntToFloat => (Type::Int, Type::Float),
            UnOp::FloatToInt => (Type::Float, Type::Int),
            UnOp::Flag => (Type::Int, Type::Cell),
            UnOp::CellToDouble | UnOp::FromBits => (Type::Cell, Type::Double),
            UnOp::DoubleToCell | UnOp::ToBits => (Type::Double, Type::Cell),
            UnOp::NegateDouble | UnOp::Absolute | UnOp::SquareRoot => (Type::Double, Type::Double),
        }
    }
}

/// Floats and doubles have the first four, ints those up to `Shr`, and cells all.
/// A shift counts modulo the width.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the others do what they do in C")]
pub enum BinOp {
    Add,
    Sub,
    Mul,
    /// Rounds towards zero.
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    /// Copies the sign bit.
    Shr,
    /// Shifts in zeros.
    ShrUnsigned,
    /// Rounds towards negative infinity.
    DivFloor,
    ModFloor,
    /// The upper 64 bits of the unsigned product.
    MulHigh,
}

impl BinOp {
    /// In the order of their numbers.
    pub const ALL: [BinOp; 14] = {
        use BinOp::*;
        [Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, ShrUnsigned, DivFloor, ModFloor, MulHigh]
    };

    /// Whether the operands may be exchanged.
    pub fn is_commutative(self) -> bool {
        use BinOp::*;
        matches!(self, Add | Mul | And | Or | Xor | MulHigh)
    }

    /// Whether it divides, and so faults on integers if the divisor is 0.
    pub fn is_division(self) -> bool {
        matches!(self, BinOp::Div | BinOp::Rem | BinOp::DivFloor | BinOp::ModFloor)
    }

    /// Whether operands of this type may have this operation.
    pub fn applies_to(self, ty: Type) -> bool {
        match ty {
            Type::Float | Type::Double => self as u8 <= BinOp::Div as u8,
            Type::Int => self as u8 <= BinOp::Shr as u8,
            other => other == Type::Cell,
        }
    }
}

/// With a NaN, only `Ne` holds. The last four are unsigned, and not for floats.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "they do what they do in C")]
pub enum Relation {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Below,
    BelowOrEq,
    Above,
    AboveOrEq,
}

impl Relation {
    /// In the order of their numbers.
    pub const ALL: [Relation; 10] = {
        use Relation::*;
        [Eq, Ne, Lt, Le, Gt, Ge, Below, BelowOrEq, Above, AboveOrEq]
    };

    /// The relation that holds with the operands exchanged.
    pub fn swapped(self) -> Relation {
        use Relation::*;
        [Eq, Ne, Gt, Ge, Lt, Le, Above, AboveOrEq, Below, BelowOrEq][self as usize]
    }

    /// The relation that holds between integers exactly when this one does not.
    pub fn negated(self) -> Relation {
        use Relation::*;
        [Ne, Eq, Ge, Gt, Le, Lt, AboveOrEq, Above, BelowOrEq, Below][self as usize]
    }

    /// Whether it compares without signs.
    pub fn is_unsigned(self) -> bool {
        self as u8 >= Relation::Below as u8
    }
}

/// How many bytes of Forth's arena an access covers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the numbers say it")]
pub enum Width {
    Byte = 1,
    Long = 4,
    Cell = 8,
}

/// One of Forth's stacks. Return addresses are on none of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stack {
    /// The parameter stack.
    Data,
    /// What `>R` and the counted loops use.
    Return,
    /// Its cells hold the bits of doubles.
    Float,
}

impl Stack {
    /// In the order of their numbers.
    pub const ALL: [Stack; 3] = [Stack::Data, Stack::Return, Stack::Float];

    /// How far from the top, either way, [`Op::Peek`] and [`Op::Poke`] may reach. Each
    /// stack has this much padding at both ends, which is why they need no check.
    pub const REACH: i32 = 1024;
}
