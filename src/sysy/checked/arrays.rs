//! The checks of subscripts and elements.
//!
//! A local array with no initialiser has a *shadow* of the same shape. Each time that its
//! declaration is reached it gets a new *stamp*, and a store copies the stamp into the shadow.
//! An element is set if its shadow holds the current stamp, so unsetting an array takes the
//! same time whatever its size.
//!
//! An array argument travels with three more: its shadow, its [reach](Copier::reach), and a *tag*.
//! A negative tag is a stamp, a positive one names a `const` array, and 0 says that every
//! element is set and may be stored into.

use super::copier::{Array, Copier, Pointer, Shadow};
use crate::ir::{BinOp, Op, Place, Relation, Slot, Type, Value, Variable};
use crate::sysy::undefined::{Check, Named};

/// The step from one stamp to the next. Being large and odd, it makes stamps unlike the numbers
/// that earlier calls leave in a shadow's memory, and repeats none in 2³¹ declarations.
const STAMP_STEP: i32 = 0x61C8_8647;

impl<'a> Copier<'a> {
    /// In the order of [`shadow_arguments`](Self::shadow_arguments).
    pub fn declare_shadow_params(&mut self) -> Shadow {
        let stamps = self.new.param(Variable { dims: [0].into(), ..self.hidden(Type::IntPointer) });
        let [rows, tag] = [(); 2].map(|()| self.new.param(self.hidden(Type::Int)));
        Shadow { stamps, tag, rows: Some(rows) }
    }

    pub fn shadow_arguments(&mut self, pointer: Value) -> [Value; 3] {
        // No element holds a new stamp, so the callee may read only what it has set itself.
        let tag = if self.is_unfinished(pointer) { self.new_stamp() } else { self.tag(pointer) };
        [self.place_in_shadow(pointer), self.reach(pointer), tag]
    }

    pub fn declare_shadow(&mut self, array: &Variable) -> Shadow {
        let stamps = self.new.slot(Variable { dims: array.dims.clone(), ..self.hidden(Type::Int) });
        Shadow { stamps, tag: self.new.slot(self.hidden(Type::Int)), rows: None }
    }

    pub fn unset_array(&mut self, array: Slot) {
        if let Some(shadow) = self.shadows[array] {
            let stamp = self.new_stamp();
            self.store(Place::Slot(shadow.tag), stamp);
        }
    }

    /// An array with an initialiser has a shadow only if a jump may pass its declaration, or
    /// if the initialiser uses the array.
    pub fn initialise_array(&mut self, array: Slot) {
        if let Some(shadow) = self.shadows[array] {
            self.store(Place::Slot(shadow.tag), 0);
        }
    }

    /// `element` is `base[index]` in the old function.
    pub fn check_subscript(&mut self, element: Value, base: Value, index: Value) {
        let Pointer { array, depth } = self.pointer(base);
        self.pointers[element] = Some(Pointer { array, depth: depth + 1 });
        let (index, rows) = (self.value(index), self.dimension(Pointer { array, depth }));
        let outside = self.compare(index, Relation::AboveOrEq, rows);
        let check = Check::Subscript { array: self.named(base), dimension: depth + 1 };
        self.forbid(outside, check, &[index, rows]);
    }

    pub fn check_load(&mut self, pointer: Value) {
        if self.is_unfinished(pointer) {
            let always = self.int(1);
            self.forbid(always, Check::Unfinished(self.named(pointer)), &[]);
        }
        self.when_stamped(pointer, |copier, stamp, shadow| {
            let found = copier.load(Place::Element(shadow));
            let unset = copier.compare(found, Relation::Ne, stamp);
            let subscripts = copier.subscripts(pointer);
            let indices: Vec<Value> = subscripts.iter().map(|&(index, _)| index).collect();
            copier.forbid(unset, Check::Unset(copier.named(pointer)), &indices);
        });
    }

    pub fn check_store(&mut self, pointer: Value) {
        self.check_writable(pointer);
        self.when_stamped(pointer, |copier, stamp, shadow| {
            copier.store(Place::Element(shadow), stamp);
        });
    }

    /// Comes after a read into an array, which would have faulted outside the array.
    pub fn check_elements_read(&mut self, pointer: Value) {
        let count = self.call(self.checks.elements_read, &[]);
        self.when(count, |copier| copier.check_writable(pointer));
        self.when_stamped(pointer, |copier, stamp, shadow| {
            copier.call(copier.checks.stamp_all, &[count, stamp, shadow]);
        });
    }

    /// Comes before the library prints `count` elements.
    pub fn check_elements_printed(&mut self, pointer: Value, count: Value) {
        let Pointer { array, depth } = self.pointer(pointer);
        let inner_dims = &self.variable(array).dims[depth + 1..];
        let row = inner_dims.iter().fold(1u32, |row, &dim| row.saturating_mul(dim));
        let rows = self.reach(pointer);
        let room = self.binary(rows, BinOp::Mul, row as i32);
        let too_many = self.compare(count, Relation::Gt, room);
        self.forbid(too_many, Check::Count(self.named(pointer)), &[count, room]);
        self.when_stamped(pointer, |copier, stamp, shadow| {
            let first = copier.call(copier.checks.first_unstamped, &[count, stamp, shadow]);
            let found = copier.compare(first, Relation::Ge, 0);
            copier.forbid(found, Check::UnsetPrinted(copier.named(pointer)), &[first]);
        });
    }

    /// Whether the instruction being copied is in the initialiser of `pointer`'s array.
    fn is_unfinished(&self, pointer: Value) -> bool {
        match self.pointer(pointer).array {
            Array::Slot(array) => self.facts.is_in_initialiser(self.span, array),
            Array::Global(_) => false,
        }
    }

    fn new_stamp(&mut self) -> Value {
        let last = self.load(Place::Global(self.checks.last_stamp));
        let next = self.binary(last, BinOp::Add, STAMP_STEP);
        let stamp = self.binary(next, BinOp::Or, i32::MIN);
        self.store(Place::Global(self.checks.last_stamp), stamp);
        stamp
    }

    fn check_writable(&mut self, pointer: Value) {
        if !self.is_local(pointer) || self.variable(self.pointer(pointer).array).constant {
            let tag = self.tag(pointer);
            let constant = self.compare(tag, Relation::Gt, 0);
            self.forbid(constant, Check::Constant, &[tag]);
        }
    }

    /// Has `body` write code that runs if the array has a stamp. It gets the stamp, and the
    /// place in the shadow that answers to `pointer`.
    fn when_stamped(&mut self, pointer: Value, body: impl FnOnce(&mut Self, Value, Value)) {
        if self.shadow(pointer).is_some() {
            let tag = self.tag(pointer);
            let stamped = self.compare(tag, Relation::Lt, 0);
            self.when(stamped, |copier| {
                let shadow = copier.place_in_shadow(pointer);
                body(copier, tag, shadow);
            });
        }
    }

    fn tag(&mut self, pointer: Value) -> Value {
        if self.variable(self.pointer(pointer).array).constant {
            self.checks.constants.push(self.named(pointer));
            return self.int(self.checks.constants.len() as i32);
        }
        match self.shadow(pointer) {
            Some(shadow) => self.load(Place::Slot(shadow.tag)),
            None => self.int(0),
        }
    }

    /// The dimension that the next subscript must stay inside.
    fn dimension(&mut self, Pointer { array, depth }: Pointer) -> Value {
        match self.shadow_of(array) {
            Some(Shadow { rows: Some(rows), .. }) if depth == 0 => self.load(Place::Slot(rows)),
            _ => self.int(self.variable(array).dims[depth] as i32),
        }
    }

    /// How many rows lie between `pointer` and the end of the whole array. A parameter has no
    /// first dimension of its own, and real programs use this one.
    fn reach(&mut self, pointer: Value) -> Value {
        let array = self.pointer(pointer).array;
        let inner_dims = &self.variable(array).dims[1..];
        let rows = self.dimension(Pointer { array, depth: 0 });
        let subscripts = self.subscripts(pointer).into_iter().zip(inner_dims);
        subscripts.fold(rows, |rows, ((index, _), &dim)| {
            let left = self.binary(rows, BinOp::Sub, index);
            self.binary(left, BinOp::Mul, dim as i32)
        })
    }

    /// A pointer into the shadow, with the same subscripts as `pointer`.
    fn place_in_shadow(&mut self, pointer: Value) -> Value {
        let ty = Type::IntPointer;
        let start = match self.shadow(pointer) {
            None => {
                return self.new.emit(Op::GlobalArray(Type::Int, self.checks.no_shadow), self.span);
            }
            Some(Shadow { stamps, rows: None, .. }) => Op::LocalArray(stamps),
            Some(Shadow { stamps, .. }) => Op::Load(ty, Place::Slot(stamps)),
        };
        let start = self.new.emit(start, self.span);
        self.subscripts(pointer).into_iter().fold(start, |base, (index, stride)| {
            self.new.emit(Op::Element { ty, base, index, stride }, self.span)
        })
    }

    /// Each index that led to `pointer`, with its stride, from the first.
    fn subscripts(&mut self, mut pointer: Value) -> Vec<(Value, u32)> {
        let mut subscripts = Vec::new();
        while let Op::Element { base, index, stride, .. } = self.old.ops[pointer] {
            subscripts.push((self.value(index), stride));
            pointer = base;
        }
        subscripts.reverse();
        subscripts
    }

    /// What a pointer of the old function points into.
    fn pointer(&self, old: Value) -> Pointer {
        let array = match self.old.ops[old] {
            Op::GlobalArray(_, global) => Array::Global(global),
            Op::LocalArray(slot) | Op::Load(_, Place::Slot(slot)) => Array::Slot(slot),
            _ => return self.pointers[old].expect("any other pointer is an earlier subscript"),
        };
        Pointer { array, depth: 0 }
    }

    fn shadow(&self, pointer: Value) -> Option<Shadow> {
        self.shadow_of(self.pointer(pointer).array)
    }

    fn shadow_of(&self, array: Array) -> Option<Shadow> {
        match array {
            Array::Slot(slot) => self.shadows[slot],
            Array::Global(_) => None,
        }
    }

    fn is_local(&self, pointer: Value) -> bool {
        matches!(self.pointer(pointer).array, Array::Slot(slot) if self.old.slots[slot].is_array())
    }

    fn variable(&self, array: Array) -> &'a Variable {
        match array {
            Array::Global(global) => &self.module.globals[global].variable,
            Array::Slot(slot) => &self.old.slots[slot],
        }
    }

    fn named(&self, pointer: Value) -> Named {
        Named::of(self.variable(self.pointer(pointer).array))
    }
}
