//! Appends instructions. Each operation sets a temporary, and the next one joins that
//! instruction if a handler does both.

use crate::ir::{Const, Function, Type};
use crate::source::Span;
use crate::threaded::frame::{NUMBER_BYTES, place_bytes};
use crate::threaded::interpreter::Opcode;
use crate::threaded::object::{ADDRESS_WORDS, Object, Site};
use crate::threaded::shape::{Node, ShortShape};

/// Temporaries are numbered as on a stack. Nothing says when a result is never used, so the
/// stack lies in a ring of this many places, where such a result is overwritten in time.
const TEMPORARIES: u32 = 16;
const NO_TEMPORARY: u32 = u32::MAX;
/// No instruction that is written here grows by more words at once.
const MAX_WORDS: usize = 16;
const REMEMBERED_SHAPES: usize = 1024;

/// An input that needs no instruction of its own.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub node: Node,
    /// Its operand: a number, or a place.
    pub word: u32,
    /// The second operand of an array.
    length: u32,
    /// The number of its temporary, from 1.
    temporary: u32,
}

impl Leaf {
    /// Stands for the result of an instruction that has none.
    pub const NONE: Leaf = Leaf::new(Node::Unreachable, 0);

    pub const fn new(node: Node, word: u32) -> Leaf {
        Leaf { node, word, length: 0, temporary: NO_TEMPORARY }
    }

    pub fn array(node: Node, [place, length]: [u32; 2]) -> Leaf {
        Leaf { length, ..Leaf::new(node, place) }
    }

    pub fn number(number: Const) -> Leaf {
        let node = if number.ty() == Type::Float { Node::FloatConst } else { Node::IntConst };
        Leaf::new(node, number.bits() as u32)
    }

    pub fn is_pointer(self) -> bool {
        matches!(self.node, Node::Pointer | Node::GlobalArray)
    }

    /// The node that writes this to a place in the frame.
    pub fn setter(self) -> Node {
        if self.is_pointer() { Node::SetPointer } else { Node::Set }
    }

    pub fn is_constant(self) -> bool {
        matches!(self.node, Node::IntConst | Node::FloatConst)
    }
}

#[derive(Default)]
pub struct Writer {
    /// Until the function ends, its words run on past `end`.
    pub object: Object,
    end: usize,
    /// The first temporary for a number, and for a pointer.
    temporaries: [u32; 2],
    /// The number of the top temporary, and of the one that each place holds.
    top: u32,
    holders: [u32; TEMPORARIES as usize],
    /// The position and the shape of the last instruction.
    last: (usize, ShortShape),
    /// If that ends by setting a temporary, its number; else 0.
    open: u32,
    /// Whether a branch may lead to the next instruction.
    at_target: bool,
    failed: bool,
    /// The shapes looked up lately. The whole table would not stay in the processor's cache.
    remembered: Vec<(ShortShape, Option<Opcode>)>,
}

impl Writer {
    /// None if no stack could hold the function's frame.
    pub fn start(&mut self, function: &Function) -> Option<()> {
        let frame = &mut self.object.frame;
        if !frame.lay_out(function, TEMPORARIES) {
            return None;
        }
        self.temporaries = [frame.scratch + NUMBER_BYTES, frame.size];
        for _ in 0..TEMPORARIES {
            frame.new_place(Type::IntPointer);
        }
        self.object.sites.clear();
        self.remembered.resize(REMEMBERED_SHAPES, Default::default());
        (self.end, self.top, self.open, self.at_target, self.failed) = (0, 0, 0, false, false);
        Some(())
    }

    /// None if something had no handler, or a temporary did not last.
    pub fn finish(&mut self) -> Option<&mut Object> {
        if self.failed {
            return None;
        }
        self.object.words.truncate(self.end);
        Some(&mut self.object)
    }

    /// The position of the next word.
    pub fn position(&self) -> u32 {
        self.end as u32
    }

    /// A branch may lead to the next instruction.
    pub fn mark_target(&mut self) {
        (self.at_target, self.open) = (true, 0);
    }

    /// Whether the last instruction computes this, so that the next may join it.
    pub fn is_last(&self, leaf: Leaf) -> bool {
        leaf.temporary == self.open
    }

    #[inline(always)]
    pub fn temporary(&mut self, ty: Type) -> Leaf {
        self.top += 1;
        self.holders[(self.top % TEMPORARIES) as usize] = self.top;
        let first = self.temporaries[usize::from(ty.is_pointer())];
        let place = first + self.top % TEMPORARIES * place_bytes(ty.is_pointer());
        Leaf { temporary: self.top, ..Leaf::new(Node::in_frame(ty), place) }
    }

    /// Writes an operation, and gives the temporary that it sets.
    #[inline(always)]
    pub fn value(&mut self, ty: Type, inputs: &[Leaf], nodes: &[Node], operands: &[u32]) -> Leaf {
        self.write(inputs, nodes, Some(Node::setting(ty)), operands);
        let leaf = self.temporary(ty);
        self.object.words[self.end] = leaf.word;
        (self.end, self.open) = (self.end + 1, leaf.temporary);
        leaf
    }

    /// Writes the instruction that is `inputs` and then `nodes`, which have these operands.
    #[inline(always)]
    pub fn statement(&mut self, inputs: &[Leaf], nodes: &[Node], operands: &[u32]) {
        self.write(inputs, nodes, None, operands);
    }

    /// The last instruction makes one more check or call.
    pub fn blame(&mut self, span: Span) {
        let position = self.last.0 as u32;
        self.object.sites.push(Site { position, span, inlined_from: None.into() });
    }

    #[inline(always)]
    fn write(&mut self, inputs: &[Leaf], nodes: &[Node], set: Option<Node>, operands: &[u32]) {
        // If the last instruction only computes the first input, one handler may do both.
        if let [first, others @ ..] = inputs
            && self.is_last(*first)
            && self.last.1.has_room_for(inputs.len() + nodes.len())
            && let shape = spell(self.last.1.without_last(), others, nodes, set)
            && let Some(opcode) = self.find(shape)
        {
            self.object.words[self.last.0] = opcode.number();
            (self.last.1, self.end, self.top) = (shape, self.end - 1, self.top - 1);
            return self.append(None, others, operands);
        }
        let shape = spell(ShortShape::default(), inputs, nodes, set);
        match self.find(shape) {
            Some(opcode) => self.append(Some((opcode, shape)), inputs, operands),
            None => self.write_from_frame(inputs, nodes, set, operands),
        }
    }

    /// Puts the constants in temporaries first, as every operation has a handler for those.
    #[inline(never)]
    fn write_from_frame(
        &mut self,
        inputs: &[Leaf],
        nodes: &[Node],
        set: Option<Node>,
        operands: &[u32],
    ) {
        let mut placed = [Leaf::NONE; 2];
        let placed = &mut placed[..inputs.len()];
        placed.copy_from_slice(inputs);
        let Some(constant) = placed.iter_mut().find(|input| input.is_constant()) else {
            self.failed = true;
            return self.append(None, &[], operands);
        };
        let ty = if constant.node == Node::FloatConst { Type::Float } else { Type::Int };
        *constant = self.value(ty, &[*constant], &[], &[]);
        self.write(placed, nodes, set, operands);
    }

    /// Appends operands to a new instruction, or else to the last. It leaves room for one more.
    #[inline(always)]
    fn append(&mut self, new: Option<(Opcode, ShortShape)>, inputs: &[Leaf], operands: &[u32]) {
        if self.object.words.len() < self.end + MAX_WORDS {
            self.object.words.resize(self.end + 8 * MAX_WORDS, 0);
        }
        let (words, mut at) = (&mut self.object.words[self.end..][..MAX_WORDS], 0);
        if let Some((opcode, shape)) = new {
            (words[0], words[1]) = (opcode.number(), std::mem::take(&mut self.at_target).into());
            (self.last, at) = ((self.end, shape), ADDRESS_WORDS as usize);
        }
        for input in inputs {
            let holder = self.holders[(input.temporary % TEMPORARIES) as usize];
            // A later temporary has a greater number.
            if holder > input.temporary {
                std::hint::cold_path();
                self.failed = true;
            }
            (words[at], words[at + 1]) = (input.word, input.length);
            at += 1 + usize::from(matches!(input.node, Node::GlobalArray | Node::LocalArray));
        }
        // The inputs' temporaries are free again, in whichever order they lie on the stack.
        for _ in inputs {
            self.top -=
                inputs.iter().map(|input| u32::from(input.temporary == self.top)).sum::<u32>();
        }
        words[at..][..operands.len()].copy_from_slice(operands);
        (self.end, self.open) = (self.end + at + operands.len(), 0);
    }

    #[inline(always)]
    fn find(&mut self, shape: ShortShape) -> Option<Opcode> {
        let place = shape.widened().hash() >> (64 - REMEMBERED_SHAPES.ilog2());
        let entry = &mut self.remembered[place as usize];
        if entry.0 != shape {
            *entry = look_up(shape);
        }
        entry.1
    }
}

/// `shape`, and then these.
#[inline(always)]
fn spell(mut shape: ShortShape, inputs: &[Leaf], nodes: &[Node], set: Option<Node>) -> ShortShape {
    for input in inputs {
        shape = shape.then(input.node);
    }
    for &node in nodes {
        shape = shape.then(node);
    }
    set.map_or(shape, |node| shape.then(node))
}

#[cold]
fn look_up(shape: ShortShape) -> (ShortShape, Option<Opcode>) {
    (shape, Opcode::find(shape.widened()))
}
