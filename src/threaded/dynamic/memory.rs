//! Machine code that reaches memory: globals, arrays, and Forth's arena and stacks.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use rustc_hash::FxHashMap;

use super::translate::{Check, IN_BOUNDS, Translator, parts};
use crate::ir::{Global, Op, Passed, Place, Slot, Stack, Value, Width};
use crate::threaded::frame::SMALL_FRAME_BYTES;
use crate::threaded::{ARENA_START, Fault};

/// A place in an array, which may be outside it.
#[derive(Clone, Copy)]
pub struct Pointer {
    /// The address of the array's first element.
    pub base: clif::Value,
    offset: Offset,
    length: Length,
}

/// In elements. The simpler forms take fewer instructions to check.
#[derive(Clone, Copy)]
enum Offset {
    Zero,
    Int(clif::Value),
    Wide(clif::Value),
}

#[derive(Clone, Copy)]
enum Length {
    Known(u32),
    Passed(clif::Value),
}

impl Pointer {
    pub fn whole(base: clif::Value, length: u32) -> Pointer {
        Pointer { base, offset: Offset::Zero, length: Length::Known(length) }
    }

    /// The same pointer, which is a parameter, with what is known of it from all the calls.
    pub fn knowing(self, Passed { is_whole, length, .. }: Passed) -> Pointer {
        let offset = if is_whole { Offset::Zero } else { self.offset };
        Pointer { offset, length: length.map_or(self.length, Length::Known), ..self }
    }

    pub fn passed(base: clif::Value, offset: clif::Value, length: clif::Value) -> Pointer {
        Pointer { base, offset: Offset::Wide(offset), length: Length::Passed(length) }
    }
}

/// The function's local arrays. They lie among the machine's frames, as in threaded code.
#[derive(Default)]
pub struct Arrays {
    /// The address of the first; none if there is none.
    pub start: Option<clif::Value>,
    offsets: FxHashMap<Slot, i64>,
}

impl Translator<'_> {
    pub fn reserve_arrays(&mut self) {
        let (function, mut bytes) = (self.function, 0);
        let mut place = |value: Value| {
            if let Op::LocalArray(slot) | Op::Zero(slot) | Op::Init { array: slot, .. } =
                function.ops[value]
            {
                self.arrays.offsets.entry(slot).or_insert_with(|| {
                    let size = 16 * i64::from(function.slots[slot].length().div_ceil(4));
                    bytes += size;
                    bytes - size
                });
            }
        };
        for value in function.all_insts() {
            place(value);
            function.each_operand(value, &mut place);
        }
        if self.arrays.offsets.is_empty() {
            return;
        }
        let start = self.load_at(self.around.runtime.free);
        let end = self.b.ins().iadd_imm_s(start, bytes);
        // The caller has checked that there is room for a small frame.
        if bytes > i64::from(SMALL_FRAME_BYTES) {
            let is_full = self.is_past_frames(end);
            self.check(is_full, None, Fault::CallsTooDeep);
        }
        self.store_at(self.around.runtime.free, end);
        self.arrays.start = Some(start);
    }

    pub fn is_past_frames(&mut self, address: clif::Value) -> clif::Value {
        let limit = self.around.runtime.frame_limit as i64;
        self.b.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, address, limit)
    }

    pub fn release_arrays(&mut self) {
        if let Some(start) = self.arrays.start {
            self.store_at(self.around.runtime.free, start);
        }
    }

    pub fn local_array(&mut self, slot: Slot) -> Pointer {
        let start = self.arrays.start.expect("each array that is mentioned was reserved");
        let base = self.b.ins().iadd_imm_s(start, self.arrays.offsets[&slot]);
        Pointer::whole(base, self.function.slots[slot].length())
    }

    /// The start of memory. As a constant it would be built again at each use; as a value that is
    /// loaded once, it stays in a register, which all the globals share.
    fn core(&mut self) -> clif::Value {
        let place = self.address(self.around.runtime.core_at);
        self.b.ins().load(types::I64, IN_BOUNDS.with_readonly().with_can_move(), place, 0)
    }

    pub fn global_array(&mut self, global: Global) -> Pointer {
        let words = &self.around.globals.places[global];
        let core = self.core();
        let base = self.b.ins().iadd_imm_s(core, 4 * i64::from(words.start));
        Pointer::whole(base, words.len() as u32)
    }

    pub fn offset(&mut self, pointer: Pointer) -> clif::Value {
        match pointer.offset {
            Offset::Zero => self.wide(0),
            Offset::Int(index) => self.b.ins().sextend(types::I64, index),
            Offset::Wide(offset) => offset,
        }
    }

    pub fn length(&mut self, pointer: Pointer) -> clif::Value {
        match pointer.length {
            Length::Known(length) => self.wide(length),
            Length::Passed(length) => length,
        }
    }

    /// Translates an instruction that reads memory.
    pub fn read_memory(&mut self, value: Value) -> clif::Value {
        match self.function.ops[value] {
            Op::Load(ty, place) => {
                let address = self.place(place, value);
                self.b.ins().load(parts(ty)[0], IN_BOUNDS, address, 0)
            }
            Op::Fetch(width, address) => {
                let (address, ins) = (self.arena(address, width, value), self.b.ins());
                match width {
                    Width::Byte => ins.uload8(types::I64, IN_BOUNDS, address, 0),
                    Width::Long => ins.uload32(IN_BOUNDS, address, 0),
                    Width::Cell => ins.load(types::I64, IN_BOUNDS, address, 0),
                }
            }
            Op::Peek(stack, depth) => {
                let top = self.top(stack);
                self.b.ins().load(types::I64, IN_BOUNDS, top, -8 - 8 * depth)
            }
            Op::Depth(stack) => {
                let (top, bottom) =
                    (self.top(stack), self.around.runtime.stacks[stack as usize].bottom);
                let bytes = self.b.ins().iadd_imm_s(top, -(bottom as i64));
                self.b.ins().ushr_imm_s(bytes, 3)
            }
            op => unreachable!("{op:?} does not read memory"),
        }
    }

    /// Translates an instruction that changes memory, or checks one of Forth's stacks.
    pub fn write_memory(&mut self, value: Value) {
        match self.function.ops[value] {
            Op::Store(place, stored) => {
                let (stored, address) = (self.number(stored), self.place(place, value));
                self.b.ins().store(IN_BOUNDS, stored, address, 0);
            }
            Op::Init { array, index, value: stored } => {
                let (stored, array) = (self.number(stored), self.local_array(array));
                let address = self.b.ins().iadd_imm_s(array.base, 4 * i64::from(index));
                self.b.ins().store(IN_BOUNDS, stored, address, 0);
            }
            Op::Zero(array) => self.zero(array),
            Op::Put(width, address, cell) => {
                let (cell, address) = (self.number(cell), self.arena(address, width, value));
                match width {
                    Width::Byte => self.b.ins().istore8(IN_BOUNDS, cell, address, 0),
                    Width::Long => self.b.ins().istore32(IN_BOUNDS, cell, address, 0),
                    Width::Cell => self.b.ins().store(IN_BOUNDS, cell, address, 0),
                };
            }
            Op::Poke(stack, depth, cell) => {
                let (cell, top) = (self.number(cell), self.top(stack));
                self.b.ins().store(IN_BOUNDS, cell, top, -8 - 8 * depth);
            }
            Op::Require(stack, cells) => self.require(stack, cells, value),
            Op::Shift(stack, by) => self.shift(stack, by, value),
            op => unreachable!("{op:?} does not change memory"),
        }
    }

    pub fn element(&mut self, array: Pointer, index: clif::Value, stride: u32) -> Pointer {
        if let (Offset::Zero, 1) = (array.offset, stride) {
            return Pointer { offset: Offset::Int(index), ..array };
        }
        let mut offset = self.b.ins().sextend(types::I64, index);
        if stride != 1 {
            offset = self.b.ins().imul_imm_s(offset, i64::from(stride));
        }
        if !matches!(array.offset, Offset::Zero) {
            let before = self.offset(array);
            offset = self.b.ins().iadd(before, offset);
        }
        Pointer { offset: Offset::Wide(offset), ..array }
    }

    /// The address of a global or of an element, which is checked for the instruction `site`.
    fn place(&mut self, place: Place, site: Value) -> clif::Value {
        let element = match place {
            Place::Element(element) => element,
            Place::Global(global) => return self.global_array(global).base,
            Place::Slot(_) => unreachable!("a slot is a variable"),
        };
        let pointer = self.pointer(element);
        // A negative offset is a huge unsigned one, so one comparison checks both ends.
        let (offset, compared) = match (pointer.offset, pointer.length) {
            (Offset::Int(index), Length::Known(length)) if length <= i32::MAX as u32 => {
                let length = self.b.ins().iconst(types::I32, i64::from(length));
                (self.b.ins().uextend(types::I64, index), [index, length])
            }
            _ => {
                let offset = self.offset(pointer);
                (offset, [offset, self.length(pointer)])
            }
        };
        let is_inside =
            self.ranges.is_inside(self.function, self.around.module, element, self.block);
        if !is_inside && self.needs(Check::Element(element)) {
            let is_outside =
                self.b.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, compared[0], compared[1]);
            self.if_rarely(is_outside, |this| {
                let numbers = [Some(this.offset(pointer)), Some(this.length(pointer))];
                this.fail(Some(site), Fault::OutOfBounds { index: 0, length: 0 }, numbers);
            });
        }
        self.element_address(pointer, offset)
    }

    pub fn element_address(&mut self, pointer: Pointer, offset: clif::Value) -> clif::Value {
        let bytes = self.b.ins().ishl_imm_s(offset, 2);
        self.b.ins().iadd(pointer.base, bytes)
    }

    fn zero(&mut self, array: Slot) {
        /// A longer array is worth a call.
        const MAX_INLINE: u32 = 64;
        let (first, length) = (self.local_array(array).base, self.function.slots[array].length());
        if length > MAX_INLINE {
            let length = self.wide(length);
            self.call_address(self.around.runtime.helpers.zero, &[first, length]);
            return;
        }
        // Each array has room up to a multiple of four elements.
        let zero = self.b.ins().iconst(types::I32, 0);
        let zeros = self.b.ins().splat(types::I32X4, zero);
        for index in (0..length as i32).step_by(4) {
            self.b.ins().store(IN_BOUNDS, zeros, first, 4 * index);
        }
    }

    /// The real address of one in the arena, which is checked for the instruction `site`.
    fn arena(&mut self, address: Value, width: Width, site: Value) -> clif::Value {
        let (runtime, cell) = (self.around.runtime, self.number(address));
        let starts = runtime.arena_bytes.saturating_sub(width as u64 - 1);
        let known =
            self.function.as_const(address).map(|it| it.bits().wrapping_sub(ARENA_START) as u64);
        if known.is_none_or(|distance| distance >= starts)
            && self.needs(Check::Arena(address, width as u8))
        {
            let distance = self.b.ins().iadd_imm_s(cell, -ARENA_START);
            let is_wild =
                self.b.ins().icmp_imm_u(IntCC::UnsignedGreaterThanOrEqual, distance, starts as i64);
            self.if_rarely(is_wild, |this| {
                this.fail(Some(site), Fault::WildAddress(0), [Some(cell), None])
            });
        }
        let core = self.core();
        self.b.ins().iadd(core, cell)
    }

    /// Keeps the top of each Forth stack that is used in a variable. The core's copy is always
    /// up to date, so a call needs only a load after it.
    pub fn declare_tops(&mut self) {
        for value in self.function.all_insts() {
            if let Op::Peek(stack, _)
            | Op::Poke(stack, ..)
            | Op::Require(stack, _)
            | Op::Shift(stack, _)
            | Op::Depth(stack) = self.function.ops[value]
                && self.tops[stack as usize].is_none()
            {
                self.tops[stack as usize] = Some(self.b.declare_var(types::I64));
            }
        }
        self.reload_tops();
    }

    pub fn reload_tops(&mut self) {
        for (variable, stack) in self.tops.into_iter().zip(self.around.runtime.stacks) {
            if let Some(variable) = variable {
                let top = self.load_at(stack.top);
                self.b.def_var(variable, top);
            }
        }
    }

    fn top(&mut self, stack: Stack) -> clif::Value {
        self.b.use_var(self.tops[stack as usize].expect("each stack that is used was declared"))
    }

    fn require(&mut self, stack: Stack, cells: u32, site: Value) {
        let (top, bottom) = (self.top(stack), self.around.runtime.stacks[stack as usize].bottom);
        let least = bottom as i64 + 8 * i64::from(cells);
        let is_short = self.b.ins().icmp_imm_s(IntCC::SignedLessThan, top, least);
        self.check(is_short, Some(site), Fault::StackEmpty(stack));
    }

    fn shift(&mut self, stack: Stack, by: i32, site: Value) {
        let (top, addresses) = (self.top(stack), self.around.runtime.stacks[stack as usize]);
        if by < 0 {
            self.require(stack, by.unsigned_abs(), site);
        } else {
            let greatest = addresses.limit as i64 - 8 * i64::from(by);
            let is_full = self.b.ins().icmp_imm_s(IntCC::SignedGreaterThan, top, greatest);
            self.check(is_full, Some(site), Fault::StackFull(stack));
        }
        let moved = self.b.ins().iadd_imm_s(top, 8 * i64::from(by));
        self.store_at(addresses.top, moved);
        self.b.def_var(self.tops[stack as usize].expect("`top` found it"), moved);
    }
}
