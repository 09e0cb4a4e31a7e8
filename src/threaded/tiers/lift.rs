//! Lifting: turns a function's first threaded code back into IR, so that no IR need be kept for
//! the functions that never get hot.
//!
//! A shape is postfix, so a stack of values reads it. Each place in the frame becomes a slot,
//! and within a block a place that was just written gives the value that was written:
//!
//! ```text
//! t40 = i * 2            %0 = load i
//! s = t40 + s      →     %1 = mul %0, 2;  %2 = load s;  %3 = add %1, %2;  store s, %3
//! ```

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;

use crate::ir::{BinOp, Block, Builder, Callee, Const, Func, Function, Import, Module, Op, Place};
use crate::ir::{Slot, Stack, Terminator, Text, Type, Value, Variable, Width};
use crate::source::Span;
use crate::threaded::frame::ArgumentPlaces;
use crate::threaded::globals::Globals;
use crate::threaded::interpreter::{Linked, Opcode};
use crate::threaded::object::{ADDRESS_WORDS, Site};
use crate::threaded::shape::Node;
use crate::threaded::unit::{Description, LocalArray};

/// A function whose blocks are numbered in the order of the code, and whose values stay in
/// their blocks.
pub struct Lifted {
    pub function: Function,
    /// Where each block starts in the code, and where each slot is in the frame.
    pub positions: Vec<u32>,
    pub places: PrimaryMap<Slot, u32>,
}

/// None if the code uses something that first code never has, such as an accumulator.
pub fn lift(module: &Module, linked: &Linked, globals: &Globals, func: Func) -> Option<Lifted> {
    let (words, unit) = (linked.unlink(func)?, &linked.get(func)?.first);
    // A block starts at each target, and after each instruction that may not go on to the next.
    let mut positions = vec![0];
    positions.extend(unit.branches().flat_map(|(from, to)| [from.end, to]));
    let ends = unit.instructions().filter(|(_, opcode)| !opcode.shape().last().falls_through());
    positions.extend(ends.map(|(position, opcode)| position + opcode.words()));
    positions.retain(|&position| (position as usize) < words.len());
    positions.sort_unstable();
    positions.dedup();

    let mut lifter = Lifter::new(module, linked, globals, func, positions)?;
    let mut sites = &unit.sites[..];
    for (position, opcode) in unit.instructions() {
        let own = sites.iter().take_while(|site| site.position == position).count();
        lifter.sites = sites.split_off(..own)?;
        lifter.instruction(position, opcode, &words[(position + ADDRESS_WORDS) as usize..])?;
    }
    Some(lifter.finish())
}

struct Lifter<'a> {
    module: &'a Module,
    linked: &'a Linked,
    globals: &'a Globals,
    description: &'a Description,
    builder: Builder,
    positions: Vec<u32>,
    places: PrimaryMap<Slot, u32>,
    /// A temporary's place may hold one type and then another. Each gets a slot.
    slots: FxHashMap<(u32, Type), Slot>,
    /// The type of the pointer that each place was last given.
    pointer_types: FxHashMap<u32, Type>,
    /// What the places that this block has read or written hold.
    known: FxHashMap<u32, Value>,
    /// The arguments of the next call, with their places.
    arguments: Vec<(u32, Value)>,
    stack: Vec<Value>,
    /// Of the instruction being read: the sites still to come, the last one, and the next position.
    sites: &'a [Site],
    site: Option<Site>,
    next: u32,
}

impl<'a> Lifter<'a> {
    fn new(
        module: &'a Module,
        linked: &'a Linked,
        globals: &'a Globals,
        func: Func,
        positions: Vec<u32>,
    ) -> Option<Self> {
        let (header, description) = (&module.functions[func], &linked.get(func)?.first.description);
        let mut builder = Builder::new(header.name, header.span, description.result);
        if let Some(hidden) = &description.hidden_calls {
            builder.function_mut().inlines = hidden.inlines.clone();
        }
        for _ in 1..positions.len() {
            builder.new_block(None);
        }
        let (places, slots, pointer_types, known, arguments, stack, sites, site) =
            Default::default();
        let mut lifter = Lifter {
            module,
            linked,
            globals,
            description,
            builder,
            positions,
            places,
            slots,
            pointer_types,
            known,
            arguments,
            stack,
            sites,
            site,
            next: 0,
        };
        let mut places = ArgumentPlaces::FIRST;
        for &ty in &description.params {
            let place = places.take(ty.is_pointer());
            lifter.slot(place, ty);
            lifter.pointer_types.insert(place, ty);
        }
        lifter.builder.function_mut().param_count = description.params.len() as u32;
        for &LocalArray { ty, length, place, .. } in &description.arrays {
            let element = Variable::scalar(None, ty, Span::NONE);
            lifter.places.push(place);
            lifter.builder.slot(Variable { dims: [length].into(), ..element });
        }
        Some(lifter)
    }

    fn instruction(&mut self, position: u32, opcode: Opcode, mut operands: &[u32]) -> Option<()> {
        if position > 0
            && let Some(block) = self.block_at(position)
        {
            self.builder.enter(block, Span::NONE);
            self.known.clear();
        }
        (self.site, self.next) = (None, position + opcode.words());
        let (mut before, mut has_reloaded) = (None, false);
        for node in opcode.shape().nodes() {
            let count: u32 = node.operands().iter().map(|kind| kind.words()).sum();
            let own = operands.split_off(..count as usize)?;
            // A store to the element that was just loaded is not checked again.
            let is_checked = node.is_site() && !(node == Node::Store && has_reloaded);
            if is_checked || node.is_division() && self.divides_with_check(before) {
                self.site = self.sites.split_off_first().copied();
            }
            if node.is_expression() {
                let value = self.expression(node, own)?;
                self.stack.push(value);
            } else {
                self.statement(node, own)?;
            }
            (before, has_reloaded) = (Some(node), has_reloaded || node == Node::Reload);
        }
        Some(())
    }

    /// `divisor` is the node before a division. A constant one needs no check.
    fn divides_with_check(&self, divisor: Option<Node>) -> bool {
        let is_floating = self.stack.last().is_some_and(|&value| self.ty(value).is_floating());
        !is_floating
            && !matches!(divisor, Some(Node::Reciprocal | Node::Modulus | Node::PowerOfTwo))
    }

    /// The value of a node that computes one. `own` are the words of that node's operands.
    fn expression(&mut self, node: Node, own: &[u32]) -> Option<Value> {
        let wide = || i64::from(own[0]) | i64::from(own[1]) << 32;
        let op = match node {
            Node::Int => return Some(self.read(own[0], Type::Int)),
            Node::Float | Node::Carried => return Some(self.read(own[0], Type::Float)),
            Node::Cell => return Some(self.read(own[0], Type::Cell)),
            Node::Double => return Some(self.read(own[0], Type::Double)),
            Node::Pointer => match self.array_with_pointer(own[0]) {
                Some(array) => Op::LocalArray(array),
                None => return Some(self.read(own[0], *self.pointer_types.get(&own[0])?)),
            },
            Node::IntConst | Node::Reciprocal | Node::Modulus => {
                Op::Const(Const::Int(own[0] as i32))
            }
            Node::PowerOfTwo => Op::Const(Const::Int(own[0] as i32 + 1)),
            Node::FloatConst => Op::Const(Const::Float(f32::from_bits(own[0]))),
            Node::CellConst => Op::Const(Const::Cell((own[0] as i32).into())),
            Node::WideConst => Op::Const(Const::Cell(wide())),
            Node::DoubleConst => Op::Const(Const::Double(f64::from_bits(wide() as u64))),
            Node::IntGlobal => Op::Load(Type::Int, self.global(own[0])?),
            Node::FloatGlobal => Op::Load(Type::Float, self.global(own[0])?),
            Node::GlobalArray => {
                let global = self.globals.holder(own[0])?;
                Op::GlobalArray(self.module.globals[global].variable.ty, global)
            }
            Node::LocalArray => Op::LocalArray(self.array_at(own[0])?),
            Node::Element | Node::Row => {
                let [base, index] = self.pop()?;
                Op::Element { ty: self.ty(base), base, index, stride: *own.first().unwrap_or(&1) }
            }
            Node::LoadInt | Node::LoadFloat | Node::Reload => {
                let pointer =
                    if node == Node::Reload { *self.stack.last()? } else { self.stack.pop()? };
                Op::Load(self.ty(pointer).element(), Place::Element(pointer))
            }
            Node::FetchByte => Op::Fetch(Width::Byte, self.stack.pop()?),
            Node::FetchLong => Op::Fetch(Width::Long, self.stack.pop()?),
            Node::FetchCell => Op::Fetch(Width::Cell, self.stack.pop()?),
            Node::Select => {
                let [test, yes, no] = self.pop()?;
                Op::Select(self.ty(yes), test, yes, no)
            }
            _ if let Some(stack) = node.stack_of(Node::PeekData) => Op::Peek(stack, own[0] as i32),
            _ if let Some(stack) = node.stack_of(Node::DepthData) => Op::Depth(stack),
            _ if let Some(op) = node.as_unary() => Op::Unary(op, self.stack.pop()?),
            _ if let Some(op) = node.as_binary() => self.binary(op)?,
            _ => {
                let (relation, [left, right]) = (node.as_relation()?, self.pop()?);
                Op::Compare(relation, self.ty(left), left, right)
            }
        };
        Some(self.emit(op))
    }

    fn binary(&mut self, op: BinOp) -> Option<Op> {
        let [mut left, mut right] = self.pop()?;
        // The quick encoder puts the last result on the left. The best handlers are for the order
        // in which people write: what is computed first on the left, and `sum = sum + …`.
        let ops = &self.builder.function().ops;
        let is_variable = |value| matches!(ops[value], Op::Load(_, Place::Slot(_)));
        let is_sum = op == BinOp::Add && is_variable(right);
        let was_first = right < left && !is_variable(right) && !ops[right].is_constant();
        if op.is_commutative() && !is_variable(left) && (is_sum || was_first) {
            (left, right) = (right, left);
        }
        Some(Op::Binary(op, self.ty(left), left, right))
    }

    fn statement(&mut self, node: Node, own: &[u32]) -> Option<()> {
        let put = |this: &mut Self, width| {
            this.pop().map(|[address, cell]| Op::Put(width, address, cell))
        };
        let on = |data: Node| -> Option<Stack> { node.stack_of(data) };
        let op = match node {
            Node::Set | Node::SetPointer => {
                let value = self.stack.pop()?;
                self.write(own[0], value);
                return Some(());
            }
            Node::SetGlobal => Op::Store(self.global(own[0])?, self.stack.pop()?),
            Node::Store => {
                self.pop().map(|[pointer, value]| Op::Store(Place::Element(pointer), value))?
            }
            Node::Zero => Op::Zero(self.array_at(own[0])?),
            Node::PutByte => put(self, Width::Byte)?,
            Node::PutLong => put(self, Width::Long)?,
            Node::PutCell => put(self, Width::Cell)?,
            Node::Execute => Op::Execute(self.stack.pop()?),
            Node::Reserve | Node::Count => return Some(()),
            Node::Call => return self.call(Callee::Func(Func::from_bits(own[0])), *own.last()?),
            Node::Host => {
                return self.call(Callee::Import(Import::from_bits(own[0])), *own.last()?);
            }
            _ if let Some(stack) = on(Node::PokeData) => {
                Op::Poke(stack, own[0] as i32, self.stack.pop()?)
            }
            _ if let Some(stack) = on(Node::RequireData) => Op::Require(stack, own[0]),
            _ if let Some(stack) = on(Node::GrowData) => Op::Shift(stack, own[0] as i32),
            _ if let Some(stack) = on(Node::ShrinkData) => {
                Op::Shift(stack, (own[0] as i32).wrapping_neg())
            }
            _ => return self.terminator(node, own),
        };
        self.emit(op);
        Some(())
    }

    fn terminator(&mut self, node: Node, own: &[u32]) -> Option<()> {
        let terminator = match node {
            Node::Jump | Node::Again => Terminator::Jump(self.block_at(own[0])?),
            Node::Branch | Node::Repeat | Node::BranchUnless => {
                let (taken, next) = (self.block_at(own[0])?, self.block_at(self.next)?);
                let (yes, no) =
                    if node == Node::BranchUnless { (next, taken) } else { (taken, next) };
                Terminator::Branch(self.stack.pop()?, yes, no)
            }
            Node::Return => Terminator::Return(Some(self.stack.pop()?)),
            Node::Exit => Terminator::Return(None),
            Node::Unreachable => Terminator::Unreachable,
            _ => return None,
        };
        self.builder.terminate(terminator, Span::NONE);
        Some(())
    }

    fn call(&mut self, callee: Callee, result_place: u32) -> Option<()> {
        self.arguments.sort_unstable();
        let mut args: Vec<Value> = self.arguments.drain(..).map(|(_, value)| value).collect();
        let result = match callee {
            Callee::Func(func) => self.linked.get(func)?.first.description.result,
            Callee::Import(import) => {
                let import = self.module.import(import)?;
                // Threaded code passes a string as its number.
                for (arg, _) in args.iter_mut().zip(import.params).filter(|it| *it.1 == Type::Text)
                {
                    let number = self.builder.function().as_const(*arg)?.bits() as u32;
                    *arg = self.emit(Op::Text(Text::from_bits(number)));
                }
                import.result
            }
        };
        let args = self.builder.function_mut().add_args(&args);
        let value = self.emit(Op::Call { callee, args, result });
        if result.is_some() {
            self.write(result_place, value);
        }
        Some(())
    }

    fn read(&mut self, place: u32, ty: Type) -> Value {
        if let Some((array, index)) = self.element_at(place) {
            let array = self.emit(Op::LocalArray(array));
            let element = self.element(array, index);
            return self.emit(Op::Load(ty, element));
        }
        if let Some(&value) = self.known.get(&place).filter(|&&value| self.ty(value) == ty) {
            return value;
        }
        let slot = self.slot(place, ty);
        let value = self.emit(Op::Load(ty, Place::Slot(slot)));
        self.known.insert(place, value);
        value
    }

    fn write(&mut self, place: u32, value: Value) {
        let ty = self.ty(value);
        if place >= self.description.size {
            self.arguments.push((place, value));
        } else if let Some((array, index)) = self.element_at(place) {
            self.emit(Op::Init { array, index, value });
        } else if self.array_with_pointer(place).is_none() {
            let slot = self.slot(place, ty);
            self.emit(Op::Store(Place::Slot(slot), value));
            self.known.insert(place, value);
            if ty.is_pointer() {
                self.pointer_types.insert(place, ty);
            }
        }
    }

    fn slot(&mut self, place: u32, ty: Type) -> Slot {
        *self.slots.entry((place, ty)).or_insert_with(|| {
            self.places.push(place);
            self.builder.slot(Variable::scalar(None, ty, Span::NONE))
        })
    }

    /// The last local array that starts at or before a place.
    fn array_before(&self, place: u32) -> Option<(Slot, LocalArray)> {
        let Description { arrays, params, .. } = self.description;
        let index = arrays.partition_point(|array| array.place <= place).checked_sub(1)?;
        Some((Slot::new(params.len() + index), arrays[index]))
    }

    fn array_at(&self, place: u32) -> Option<Slot> {
        self.array_before(place).filter(|(_, array)| array.place == place).map(|found| found.0)
    }

    fn array_with_pointer(&self, place: u32) -> Option<Slot> {
        self.array_before(place).filter(|(_, array)| array.pointer == place).map(|found| found.0)
    }

    fn element_at(&self, place: u32) -> Option<(Slot, u32)> {
        let (slot, array) = self.array_before(place)?;
        let index = (place - array.place) / 4;
        if index < array.length { Some((slot, index)) } else { None }
    }

    /// The scalar or the element in a word of the globals.
    fn global(&mut self, word: u32) -> Option<Place> {
        let global = self.globals.holder(word)?;
        let variable = &self.module.globals[global].variable;
        if !variable.is_array() {
            return Some(Place::Global(global));
        }
        let array = self.emit(Op::GlobalArray(variable.ty, global));
        Some(self.element(array, word - self.globals.places[global].start))
    }

    fn element(&mut self, base: Value, index: u32) -> Place {
        let index = self.builder.constant(Const::Int(index as i32));
        Place::Element(self.emit(Op::Element { ty: self.ty(base), base, index, stride: 1 }))
    }

    fn emit(&mut self, op: Op) -> Value {
        let value = self.builder.emit(op, self.site.map_or(Span::NONE, |site| site.span));
        if let Some(site) = self.site.filter(|site| site.inlined_from.is_some()) {
            self.builder.function_mut().inlined_from[value] = site.inlined_from;
        }
        value
    }

    fn pop<const N: usize>(&mut self) -> Option<[Value; N]> {
        let first = self.stack.len().checked_sub(N)?;
        let top = self.stack[first..].try_into().ok();
        self.stack.truncate(first);
        top
    }

    fn ty(&self, value: Value) -> Type {
        self.builder.function().type_of(value).unwrap_or(Type::Int)
    }

    fn block_at(&self, position: u32) -> Option<Block> {
        self.positions.binary_search(&position).ok().map(Block::new)
    }

    /// Drops the stores that no later block can read, as those to most temporaries.
    fn finish(mut self) -> Lifted {
        let function = self.builder.function_mut();
        let mut is_loaded = vec![false; function.slots.len()];
        for op in function.ops.values() {
            if let Op::Load(_, Place::Slot(slot)) = op {
                is_loaded[slot.index()] = true;
            }
        }
        for block in function.layout.clone() {
            let returns = matches!(function.terminator(block), Terminator::Return(_));
            let mut insts = function.insts(block).to_vec();
            insts.retain(|&value| match function.ops[value] {
                Op::Store(Place::Slot(slot), _) => is_loaded[slot.index()] && !returns,
                _ => true,
            });
            function.set_insts(block, &insts);
        }
        Lifted { function: self.builder.finish(), positions: self.positions, places: self.places }
    }
}
