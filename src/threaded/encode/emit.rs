//! Appends instructions, passes results through the accumulators, and fuses neighbours.

use super::tree::{Tree, TreeData, TreeKind, frame_operand};
use super::{Encoder, Mode};
use crate::ir::{Type, Value};
use crate::threaded::assembly::{Instruction, Operand};
use crate::threaded::interpreter::Opcode;
use crate::threaded::shape::{Node, Shape};

/// What the integer accumulator and the float one hold.
pub type Accumulators = [Option<Held>; 2];

#[derive(Clone, Copy)]
pub struct Held {
    /// The place in the frame that has the same number.
    place: u32,
    /// The instruction that wrote both, and its operand that names the place.
    instruction: u32,
    operand: u32,
}

/// An instruction whose operands are being appended.
struct Draft {
    shape: Shape,
    /// The nodes passed so far.
    nodes: u32,
    /// The place in the frame that the result goes to.
    target: Option<u32>,
}

impl Draft {
    /// Makes the next node this one, if a handler has the shape that this gives.
    fn replace_with(&mut self, node: Node) -> bool {
        let other = self.shape.with_node(self.nodes, node);
        let exists = Opcode::find(other).is_some();
        if exists {
            self.shape = other;
        }
        exists
    }
}

fn accumulator(ty: Type) -> usize {
    usize::from(ty == Type::Float)
}

impl Encoder {
    /// Emits a statement with no inputs.
    pub(super) fn emit_plain(&mut self, shape: Shape, operands: &[Operand], site: Option<Value>) {
        self.emit(&[], shape, operands, site);
    }

    /// Emits the instruction that is `inputs` and then `rest`, which has these operands. If `rest`
    /// starts with a check or a call, `site` is the IR to blame for it; a poll may have none.
    #[inline(always)]
    pub(super) fn emit(
        &mut self,
        inputs: &[Tree],
        rest: Shape,
        operands: &[Operand],
        site: Option<Value>,
    ) {
        let (first_operand, first_site) = (self.assembly.operands.len(), self.assembly.sites.len());
        let shape =
            inputs.iter().fold(Shape::EMPTY, |shape, &input| shape.and(self.trees[input].shape));
        let target = if let [Operand::Number(place)] = *operands { Some(place) } else { None };
        let mut draft = Draft { shape: shape.and(rest), nodes: 0, target };
        for &input in inputs {
            self.write(input, &mut draft);
        }
        self.assembly.operands.extend_from_slice(operands);
        if rest.node(0).is_site() {
            self.assembly.sites.push(site.into());
        }
        let opcode = Opcode::find(draft.shape);
        if opcode.is_none() {
            self.failure = Some("no handler takes operands of these types");
        }
        self.assembly.instructions.push(Instruction {
            opcode,
            operand_count: (self.assembly.operands.len() - first_operand) as u8,
            site_count: (self.assembly.sites.len() - first_site) as u8,
            is_target: std::mem::take(&mut self.at_target),
            span: self.span,
        });
    }

    /// Appends a tree's operands and sites, in postfix order.
    #[inline(always)]
    fn write(&mut self, tree: Tree, draft: &mut Draft) {
        let TreeData { ty, form, .. } = self.trees[tree];
        match form {
            TreeKind::Leaf(Operand::Number(place)) => self.write_place(ty, place, false, draft),
            TreeKind::Leaf(operand) => self.assembly.operands.push(operand),
            TreeKind::Temporary(place) => self.write_place(ty, place, true, draft),
            _ => self.write_compound(tree, draft),
        }
        draft.nodes += 1;
    }

    fn write_compound(&mut self, tree: Tree, draft: &mut Draft) {
        let TreeData { form, stride, .. } = self.trees[tree];
        match form {
            TreeKind::Words(words, count) => {
                let words = words[..count.into()].iter().map(|&word| Operand::Word(word));
                self.assembly.operands.extend(words);
            }
            TreeKind::Inner { inputs, site } => {
                for &input in inputs.as_slice() {
                    self.write(input, draft);
                }
                if stride != 1 {
                    self.assembly.operands.push(Operand::Word(stride));
                }
                if site.is_some() {
                    self.assembly.sites.push(site);
                }
            }
            _ => self.failure = Some("a comparison has no handler"),
        }
    }

    #[inline(always)]
    fn write_place(&mut self, ty: Type, place: u32, is_last_use: bool, draft: &mut Draft) {
        if let Some(held) = self.accumulators[accumulator(ty)]
            && held.place == place
            && !ty.is_pointer()
            && self.read_accumulator(ty, held, is_last_use, draft)
        {
            return;
        }
        // In `sum = sum + x` in a loop, the float is probably still in a register from the last
        // turn. So take the handler that tries that first.
        if ty == Type::Float && self.loop_head.is_some() && draft.target == Some(place) {
            draft.replace_with(Node::Carried);
        }
        self.assembly.operands.push(frame_operand(ty, place));
    }

    /// Reads the accumulator instead of the place that it mirrors, if a handler does that.
    /// At the last use of the place, the instruction that wrote it then need not.
    fn read_accumulator(
        &mut self,
        ty: Type,
        held: Held,
        is_last_use: bool,
        draft: &mut Draft,
    ) -> bool {
        let reads = draft.replace_with(match ty {
            Type::Float => Node::FloatAcc,
            Type::Cell => Node::CellAcc,
            Type::Double => Node::DoubleAcc,
            _ => Node::IntAcc,
        });
        let writer = &mut self.assembly.instructions[held.instruction as usize].opcode;
        if reads
            && is_last_use
            && let Some(sets) = writer.map(Opcode::shape)
            && sets.last() == Node::Set
            && let Some(keeps) = Opcode::find(sets.with_last(Node::Keep))
        {
            *writer = Some(keeps);
            self.assembly.operands[held.operand as usize] = Operand::Dropped;
        }
        reads
    }

    pub(super) fn is_in_accumulator(&self, tree: Tree) -> bool {
        let (TreeKind::Leaf(Operand::Number(place)) | TreeKind::Temporary(place)) =
            self.trees[tree].form
        else {
            return false;
        };
        self.accumulators[accumulator(self.trees[tree].ty)].is_some_and(|held| held.place == place)
    }

    /// Computes a tree into a place in this frame or the next.
    pub(super) fn set(&mut self, tree: Tree, target: Operand) {
        self.decide(tree);
        let data = self.trees[tree];
        if data.can_fault() {
            self.cut_checks_before(data.first_check);
        }
        match data.form {
            TreeKind::Leaf(source) if source == target => return,
            TreeKind::Temporary(place) if self.redirect(data.ty, place, target) => return,
            _ => {}
        }
        let user = std::mem::replace(&mut self.span, data.span);
        self.emit(&[tree], Shape::of(Node::setting(data.ty)), &[target], None);
        self.span = user;
        self.note_result(data.ty, target);
    }

    /// If the last instruction wrote `place`, makes it write `target` instead.
    pub(super) fn redirect(&mut self, ty: Type, place: u32, target: Operand) -> bool {
        let Some(last) = self.assembly.instructions.last().and_then(|last| last.opcode) else {
            return false;
        };
        let writes =
            matches!(last.shape().last(), Node::Set | Node::SetPointer | Node::Call | Node::Host);
        let Some(operand) = self.assembly.operands.last_mut() else { return false };
        if !writes || self.at_target || *operand != frame_operand(ty, place) {
            return false;
        }
        *operand = target;
        self.note_result(ty, target);
        true
    }

    /// The last instruction wrote its accumulator, and `target` with its last operand.
    pub(super) fn note_result(&mut self, ty: Type, target: Operand) {
        if !ty.is_pointer() && self.mode != Mode::Counting {
            let instruction = self.assembly.instructions.len() as u32 - 1;
            let operand = self.assembly.operands.len() as u32 - 1;
            self.accumulators[accumulator(ty)] = match target {
                Operand::Number(place) => Some(Held { place, instruction, operand }),
                _ => None,
            };
        }
    }

    /// The accumulator no longer mirrors its place, or soon may not.
    pub(super) fn forget(&mut self, ty: Type) {
        self.accumulators[accumulator(ty)] = None;
    }

    /// Joins each instruction to the one before, where a handler does both.
    pub(super) fn fuse(&mut self) {
        // From the end, so that an instruction can join a pair that was just made.
        let instructions = &mut self.assembly.instructions;
        for index in (1..instructions.len()).rev() {
            let [first, second] = &mut instructions[index - 1..=index] else { continue };
            if !second.is_target
                && let (Some(a), Some(b)) = (first.opcode, second.opcode)
                && let Some(both) = Opcode::find(a.shape().and(b.shape()))
            {
                (first.opcode, second.opcode) = (Some(both), None);
                first.operand_count += std::mem::take(&mut second.operand_count);
                first.site_count += std::mem::take(&mut second.site_count);
            }
        }
    }
}
