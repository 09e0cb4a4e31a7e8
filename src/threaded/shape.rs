//! What a handler does, spelt in postfix like a phrase of Forth.
//!
//! `x = a[i] + 1` is the shape `GlobalArray Int Element LoadInt IntConst Add Set`. The
//! encoder finds a handler by its shape; the verifier and the disassembler read the shape
//! to know the operands, which follow the handler's address in the order of the nodes.

use std::num::NonZeroU64;

use super::object::ADDRESS_WORDS;
use crate::ir::{BinOp, Relation, Stack, Type, UnOp};

/// Up to sixteen nodes, a byte each, the last in the lowest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape(u128);

impl Shape {
    pub const EMPTY: Shape = Shape(0);
    /// What any longer phrase becomes. No handler has it.
    pub const TOO_LONG: Shape = Shape(u128::MAX);

    pub const fn of(node: Node) -> Shape {
        Shape(node as u128 + 1)
    }

    pub const fn length(self) -> u32 {
        16 - self.0.leading_zeros() / 8
    }

    pub const fn and(self, next: Shape) -> Shape {
        match next.0 {
            _ if self.0 == 0 => next,
            1..=0xff if self.0 >> 120 == 0 => Shape(self.0 << 8 | next.0),
            _ if self.length() + next.length() > 16 => Shape::TOO_LONG,
            _ => Shape(self.0 << (8 * next.length()) | next.0),
        }
    }

    pub const fn then(self, node: Node) -> Shape {
        if self.0 >> 120 == 0 { Shape(self.0 << 8 | Shape::of(node).0) } else { Shape::TOO_LONG }
    }

    pub const fn node(self, index: u32) -> Node {
        Shape(self.0 >> (8 * (self.length() - 1 - index))).last()
    }

    pub const fn last(self) -> Node {
        Node::ALL[self.0 as u8 as usize - 1]
    }

    pub fn with_node(self, index: u32, node: Node) -> Shape {
        let shift = 8 * self.length().saturating_sub(index + 1);
        Shape(self.0 & !(0xff << shift) | Shape::of(node).0 << shift)
    }

    pub fn with_last(self, node: Node) -> Shape {
        Shape(self.0 & !0xff | Shape::of(node).0)
    }

    pub fn nodes(self) -> impl Iterator<Item = Node> {
        (0..self.length()).map(move |index| self.node(index))
    }

    pub const fn contains(self, node: Node) -> bool {
        let mut index = 0;
        while index < self.length() && self.node(index) as u8 != node as u8 {
            index += 1;
        }
        index < self.length()
    }

    /// Whether a call stands anywhere but last. It would return into the middle of its
    /// instruction.
    pub const fn calls_early(self) -> bool {
        let before_last = Shape(self.0 >> 8);
        before_last.contains(Node::Call)
            || before_last.contains(Node::Host)
            || before_last.contains(Node::Execute)
    }

    /// The kinds of the operands, and the words of an instruction.
    pub const fn layout(self) -> (Signature, u32) {
        let (mut signature, mut words, mut index) = (0, 0, 0);
        while index < self.length() {
            let mut kinds = self.node(index).operands();
            while let [kind, rest @ ..] = kinds {
                signature |= (*kind as u64) << (4 * words);
                (words, kinds) = (words + kind.words(), rest);
            }
            index += 1;
        }
        (Signature(signature), ADDRESS_WORDS + words)
    }

    pub const fn hash(self) -> u64 {
        let folded = self.0 as u64 ^ ((self.0 >> 64) as u64).wrapping_mul(0xff51_afd7_ed55_8ccd);
        (folded ^ folded >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    pub const fn equals(self, other: Shape) -> bool {
        self.0 == other.0
    }
}

/// A shape of at most eight nodes, which is quicker to build. A longer one loses its start.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct ShortShape(u64);

impl ShortShape {
    pub fn then(self, node: Node) -> ShortShape {
        ShortShape(self.0 << 8 | (node as u64 + 1))
    }

    pub fn without_last(self) -> ShortShape {
        ShortShape(self.0 >> 8)
    }

    pub fn has_room_for(self, nodes: usize) -> bool {
        self.0 >> (64 - 8 * nodes) == 0
    }

    pub fn widened(self) -> Shape {
        Shape(self.0.into())
    }
}

impl std::fmt::Debug for Shape {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let names: Vec<String> = self.nodes().map(|node| format!("{node:?}")).collect();
        out.write_str(&names.join(" "))
    }
}

/// What the verifier must know of an operand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Any 32 bits.
    Word,
    /// A place in the frame that holds a number, or an argument of the next call.
    Number,
    /// A place in the frame that holds a pointer.
    Pointer,
    /// A place for a pointer that is written: in the frame, or an argument of the next call.
    NewPointer,
    /// A global scalar, or one element of a global array.
    Global,
    GlobalArray,
    LocalArray,
    Label,
    /// A function to call, and the size of the caller's frame.
    Callee,
    /// An import to call, the form of its arguments, and the size of the caller's frame.
    Host,
    FrameSize,
    /// The bytes that the frame and the arguments of its calls need.
    Extent,
    /// A distance from the top of a Forth stack.
    Reach,
}

impl Kind {
    /// The 32-bit words that an operand of this kind takes in the code.
    pub const fn words(self) -> u32 {
        match self {
            Kind::GlobalArray | Kind::LocalArray => 2,
            Kind::Label => ADDRESS_WORDS,
            Kind::Callee => ADDRESS_WORDS + 1,
            Kind::Host => 4,
            _ => 1,
        }
    }
}

/// The kind of the operand that starts at each of sixteen words: four bits each, the first
/// in the lowest.
#[derive(Clone, Copy)]
pub struct Signature(u64);

impl Signature {
    pub const EMPTY: Signature = Signature(0);
}

/// Gives each operand that is more than a word, and the index of its first word.
impl Iterator for Signature {
    type Item = (usize, Kind);

    fn next(&mut self) -> Option<(usize, Kind)> {
        use Kind::*;
        const KINDS: [Kind; 16] = [
            Word,
            Number,
            Pointer,
            NewPointer,
            Global,
            GlobalArray,
            LocalArray,
            Label,
            Callee,
            Host,
            FrameSize,
            Extent,
            Reach,
            Word,
            Word,
            Word,
        ];
        let shift = NonZeroU64::new(self.0)?.trailing_zeros() & !3;
        let number = self.0 >> shift & 15;
        self.0 ^= number << shift;
        Some((shift as usize / 4, KINDS[number as usize]))
    }
}

macro_rules! nodes {
    ($($(#[$doc:meta])* $name:ident $inputs:literal [$($kind:ident)*] $text:literal;)*) => {
        /// One step of a handler. It takes its inputs from the nodes before it.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Node { $($(#[$doc])* $name),* }

        impl Node {
            const ALL: &[Node] = &[$(Node::$name),*];

            pub const fn inputs(self) -> usize {
                match self { $(Node::$name => $inputs),* }
            }

            pub const fn operands(self) -> &'static [Kind] {
                match self { $(Node::$name => &[$(Kind::$kind),*]),* }
            }

            /// The disassembly: `a` to `c` after a `$` are inputs, and digits are operands.
            pub const fn template(self) -> &'static str {
                match self { $(Node::$name => $text),* }
            }
        }
    };
}

nodes! {
    Int 0 [Number] "$0";
    Float 0 [Number] "$0";
    Cell 0 [Number] "$0";
    Double 0 [Number] "$0";
    IntConst 0 [Word] "$0";
    FloatConst 0 [Word] "$0";
    /// A cell that fits in 32 bits.
    CellConst 0 [Word] "$0";
    WideConst 0 [Word Word] "$0";
    DoubleConst 0 [Word Word] "$0";
    /// The accumulator: the last number that was set or kept.
    IntAcc 0 [] "acc";
    FloatAcc 0 [] "facc";
    CellAcc 0 [] "acc";
    DoubleAcc 0 [] "acc";
    /// A float that a loop accumulates, and that a register probably still holds.
    Carried 0 [Number] "$0";
    IntGlobal 0 [Global] "$0";
    FloatGlobal 0 [Global] "$0";
    /// A divisor, with the multiplier and shift that divide by it.
    Reciprocal 0 [Word Word Word] "$0";
    /// The same, for a dividend that is likely to be less than twice the divisor.
    Modulus 0 [Word Word Word] "$0";
    /// A divisor that is a power of two, as a mask and a shift.
    PowerOfTwo 0 [Word Word] "$0";
    Pointer 0 [Pointer] "$0";
    GlobalArray 0 [GlobalArray] "$0";
    LocalArray 0 [LocalArray] "$0";
    PeekData 0 [Reach] "data[$0]";
    PeekReturn 0 [Reach] "return[$0]";
    PeekFloat 0 [Reach] "float[$0]";
    DepthData 0 [] "depth(data)";
    DepthReturn 0 [] "depth(return)";
    DepthFloat 0 [] "depth(float)";

    Element 2 [] "$a[$b]";
    /// A subscript and its stride.
    Row 2 [Word] "$a[$b:$0]";
    LoadInt 1 [] "$a";
    LoadFloat 1 [] "$a";
    /// Loads through the pointer before it, and leaves the pointer for `Store`.
    Reload 0 [] "itself";
    FetchByte 1 [] "byte($a)";
    FetchLong 1 [] "long($a)";
    FetchCell 1 [] "cell($a)";

    Negate 1 [] "-$a";
    ToFloat 1 [] "float($a)";
    ToInt 1 [] "int($a)";
    Flag 1 [] "flag($a)";
    ToDouble 1 [] "double($a)";
    ToCell 1 [] "trunc($a)";
    FromBits 1 [] "frombits($a)";
    ToBits 1 [] "bits($a)";
    NegateDouble 1 [] "-$a";
    Absolute 1 [] "abs($a)";
    SquareRoot 1 [] "sqrt($a)";
    Add 2 [] "($a + $b)";
    Sub 2 [] "($a - $b)";
    Mul 2 [] "($a * $b)";
    Div 2 [] "($a / $b)";
    Rem 2 [] "($a % $b)";
    And 2 [] "($a & $b)";
    Or 2 [] "($a | $b)";
    Xor 2 [] "($a ^ $b)";
    Shl 2 [] "($a << $b)";
    Shr 2 [] "($a >> $b)";
    ShrUnsigned 2 [] "($a u>> $b)";
    DivFloor 2 [] "($a div $b)";
    ModFloor 2 [] "($a mod $b)";
    MulHigh 2 [] "($a mulhigh $b)";
    Eq 2 [] "($a == $b)";
    Ne 2 [] "($a != $b)";
    Lt 2 [] "($a < $b)";
    Le 2 [] "($a <= $b)";
    Gt 2 [] "($a > $b)";
    Ge 2 [] "($a >= $b)";
    Below 2 [] "($a u< $b)";
    BelowOrEq 2 [] "($a u<= $b)";
    Above 2 [] "($a u> $b)";
    AboveOrEq 2 [] "($a u>= $b)";
    Select 3 [] "($a ? $b : $c)";

    /// Writes the frame and the accumulator.
    Set 1 [Number] "$0 = $a";
    /// Writes only the accumulator.
    Keep 1 [] "acc = $a";
    SetPointer 1 [NewPointer] "$0 = &$a";
    SetGlobal 1 [Global] "$0 = $a";
    Store 2 [] "$a = $b";
    Zero 0 [LocalArray] "zero $0";
    PutByte 2 [] "byte($a) = $b";
    PutLong 2 [] "long($a) = $b";
    PutCell 2 [] "cell($a) = $b";
    PokeData 1 [Reach] "data[$0] = $a";
    PokeReturn 1 [Reach] "return[$0] = $a";
    PokeFloat 1 [Reach] "float[$0] = $a";
    RequireData 0 [Word] "require data $0";
    RequireReturn 0 [Word] "require return $0";
    RequireFloat 0 [Word] "require float $0";
    GrowData 0 [Word] "grow data $0";
    GrowReturn 0 [Word] "grow return $0";
    GrowFloat 0 [Word] "grow float $0";
    ShrinkData 0 [Word] "shrink data $0";
    ShrinkReturn 0 [Word] "shrink return $0";
    ShrinkFloat 0 [Word] "shrink float $0";
    /// Checks that a large frame fits. A call leaves room for a small one.
    Reserve 0 [Extent] "reserve $0";
    Deepen 0 [Number] "deepen $0";
    Poll 0 [] "poll";
    /// Polls, and counts down the turns until the code may be hot. The second word is room for
    /// the address of faster code.
    Count 0 [Word Word] "count $0";
    Branch 1 [Label] "if $a goto $0";
    /// For floats, whose relations have no opposites.
    BranchUnless 1 [Label] "unless $a goto $0";
    /// A `Branch` back to the head of a loop.
    Repeat 1 [Label] "if $a repeat $0";
    Call 0 [Callee Number] "$1 = call $0";
    Host 0 [Host Number] "$1 = host $0";
    Execute 1 [FrameSize Number] "execute $a";

    // Control never falls through these.
    Jump 0 [Label] "goto $0";
    /// A `Jump` back to the head of a loop.
    Again 0 [Label] "repeat $0";
    Return 1 [] "return $a";
    Exit 0 [] "return";
    Unreachable 0 [] "unreachable";
}

impl Node {
    /// The node that reads a value of this type from the frame.
    pub fn in_frame(ty: Type) -> Node {
        match ty {
            Type::Int | Type::Text => Node::Int,
            Type::Float => Node::Float,
            Type::Cell => Node::Cell,
            Type::Double => Node::Double,
            Type::IntPointer | Type::FloatPointer => Node::Pointer,
        }
    }

    /// The node that writes a value of this type to the frame.
    pub fn setting(ty: Type) -> Node {
        if ty.is_pointer() { Node::SetPointer } else { Node::Set }
    }

    /// The node that reads a global int or float.
    pub fn global(ty: Type) -> Node {
        if ty == Type::Float { Node::FloatGlobal } else { Node::IntGlobal }
    }

    /// The node that reads an element.
    pub fn load(ty: Type) -> Node {
        if ty == Type::Float { Node::LoadFloat } else { Node::LoadInt }
    }

    /// What this node, which works on the data stack, is for any stack.
    pub const fn on(self, stack: Stack) -> Node {
        Node::ALL[self as usize + stack as usize]
    }

    pub fn unary(op: UnOp) -> Node {
        Node::ALL[Node::Negate as usize + op as usize]
    }

    pub fn binary(op: BinOp) -> Node {
        Node::ALL[Node::Add as usize + op as usize]
    }

    pub fn compare(relation: Relation) -> Node {
        Node::ALL[Node::Eq as usize + relation as usize]
    }

    /// The stack that this works on, if it is `data` or its like for another stack.
    pub fn stack_of(self, data: Node) -> Option<Stack> {
        Stack::ALL.into_iter().find(|&stack| data.on(stack) == self)
    }

    pub fn as_unary(self) -> Option<UnOp> {
        UnOp::ALL.get((self as usize).checked_sub(Node::Negate as usize)?).copied()
    }

    pub fn as_binary(self) -> Option<BinOp> {
        BinOp::ALL.get((self as usize).checked_sub(Node::Add as usize)?).copied()
    }

    pub fn as_relation(self) -> Option<Relation> {
        Relation::ALL.get((self as usize).checked_sub(Node::Eq as usize)?).copied()
    }

    pub fn is_division(self) -> bool {
        self.as_binary().is_some_and(BinOp::is_division)
    }

    /// Whether this makes a check or a call, and so has a site. A division may have one too.
    pub fn is_site(self) -> bool {
        use Node::*;
        matches!(self, LoadInt | LoadFloat | Reload | FetchByte | FetchLong | FetchCell | Store)
            || matches!(self, PutByte | PutLong | PutCell | Reserve | Deepen | Poll | Count)
            || matches!(self, Call | Host | Execute | Unreachable)
            || [RequireData, GrowData, ShrinkData].iter().any(|&data| self.stack_of(data).is_some())
    }

    /// Whether this computes a value for a later node, as all before `Set` do.
    pub const fn is_expression(self) -> bool {
        (self as u8) < Node::Set as u8
    }

    pub const fn falls_through(self) -> bool {
        (self as u8) < Node::Jump as u8
    }
}
