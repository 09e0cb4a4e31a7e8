//! Lays the items of an initialiser over the variable, as they are read.

use super::checker::Checker;
use super::meaning::Storage;
use super::operand::{Form, Operand};
use super::pending::{Definition, OpenList};
use super::types::Ty;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Const, GlobalData, Op, Place, Slot, Variable};
use crate::source::Span;
use crate::sysy::derivation::Rule;
use crate::sysy::dialect::{Dialect, Feature};
use crate::sysy::scalar::Scalar;

impl Checker<'_> {
    /// The next expression of the initialiser.
    pub fn item(&mut self, item: Operand) {
        let ty = self.definition.ty;
        if !(ty.is_number() && self.definition.lists.is_empty()) {
            return self.array_item(item);
        }
        if self.converts(&item, ty) {
            self.initialise(item, ty);
        }
    }

    /// An item of an array, or one in braces for a scalar.
    fn array_item(&mut self, item: Operand) {
        if self.definition.ty == Ty::Error {
            return;
        }
        if let (Form::String(string), Ty::Array(shape)) = (item.form, self.definition.ty) {
            if self.types[shape].element != Scalar::Char {
                let error = Code::MixedTypes.error(item.span, "only a `char` array takes a string");
                return self
                    .wrong_shape(error.help("declare it as `char`, or list the characters"));
            }
            let bytes = std::mem::take(&mut self.calls.strings[string as usize]);
            return self.string_item(&bytes, item.span);
        }
        if self.definition.lists.is_empty() {
            let error =
                Code::BadInitialiser.error(item.span, "an array's initialiser is a list in braces");
            return self.wrong_shape(error.help("write `{ … }`; `{}` sets every element to 0"));
        }
        if !self.has_room(item.span) {
            return;
        }
        let element = self.types.element(self.definition.ty);
        let is_scalar = self.definition.ty.is_number();
        let fits =
            if is_scalar { self.converts(&item, element) } else { self.rule_item(&item, element) };
        if fits {
            self.initialise(item, element);
        } else if !matches!(self.definition.storage, Storage::Local(_)) {
            // A constant with a wrong item has no value to cause more errors with.
            self.definition.ty = Ty::Error;
        }
        self.definition.position += 1;
    }

    /// A string fills one row of chars: with its bytes, and then with zeros.
    fn string_item(&mut self, bytes: &[u8], span: Span) {
        let Definition { ty, position, .. } = self.definition;
        let length = self.types.lengths(ty).last().flatten().unwrap_or(0);
        let starts_row = match self.definition.lists.last() {
            None => self.types.lengths(ty).count() == 1,
            Some(list) => !list.ty.is_number() && position.is_multiple_of(length),
        };
        if !starts_row {
            let error = Code::BadInitialiser
                .error(span, "a string fills a whole row, and none starts here");
            return self
                .wrong_shape(error.help("give each row its own string, in a list in braces"));
        }
        if !self.has_room(span) {
            return;
        }
        // Beihang's course of 2026 keeps as many bytes as there is room for.
        if bytes.len() > length as usize && self.dialect != Dialect::Beihang2026 {
            let message = format!("this string is too long for `char[{length}]`");
            let label = format!("it has {} bytes, and a final 0", bytes.len());
            return self.wrong_shape(Code::BadInitialiser.error(span, message).label(label));
        }
        if bytes.len() == length as usize {
            self.require(Feature::FullString, span);
        }
        for &byte in bytes.iter().take(length as usize) {
            self.initialise(Operand::new(Form::Number(byte.into()), Ty::Char, span), Ty::Char);
            self.definition.position += 1;
        }
        self.definition.position = position + length;
    }

    /// Gives the next element its value.
    fn initialise(&mut self, item: Operand, element: Ty) {
        let item = self.convert(item, element);
        let slot = match (self.definition.storage, item.as_const()) {
            (Storage::Local(slot), _) => slot,
            (_, Some(number)) => return self.set_static(number),
            (_, None) => match self.move_to_frame(item.span) {
                Some(slot) => slot,
                None => return,
            },
        };
        if self.definition.ty.is_number() {
            let (value, span) = (self.value(&item), self.builder.function().slots[slot].span);
            self.builder.emit(Op::Store(Place::Slot(slot), value), span);
        } else if item.form != Form::Number(0) {
            let (index, value) = (self.definition.position, self.value(&item));
            self.builder.emit(Op::Init { array: slot, index, value }, item.span);
        }
    }

    /// Gives the next element of a global or a constant its value. What is left out is 0.
    fn set_static(&mut self, number: Const) {
        self.constancy.obstacle = None;
        match self.definition.storage {
            Storage::Global(_) if number.bits() == 0 => {}
            Storage::Global(global) => {
                self.output.module.globals[global].init.push((self.definition.position, number));
            }
            _ => self.definition.storage = Storage::Number(number),
        }
    }

    /// Makes a local constant a variable that cannot be assigned, as the item at `span` is
    /// computed when the program runs.
    #[cold]
    fn move_to_frame(&mut self, span: Span) -> Option<Slot> {
        if let Some(obstacle) = self.constancy.obstacle.take() {
            self.wrong_shape(*obstacle);
            return None;
        }
        self.require(Feature::RunTimeConstant, span);
        let name = self.scopes[self.definition.binding?].name;
        let slot = if let Storage::Global(global) = self.definition.storage {
            let GlobalData { variable, init } = self.take_global(global);
            let array = self.builder.slot(variable);
            self.builder.emit(Op::Zero(array), name.span);
            for (index, number) in init {
                let value = self.builder.constant(number);
                self.builder.emit(Op::Init { array, index, value }, name.span);
            }
            array
        } else {
            let ty = self.definition.ty.in_ir();
            self.builder.slot(Variable::scalar(Some(name.symbol), ty, name.span))
        };
        self.definition.storage = Storage::Local(slot);
        Some(slot)
    }

    /// A nested list fills the largest sub-array that starts where it does, or else one element.
    pub fn begin_list(&mut self, brace: Span) {
        let position = self.definition.position;
        let mut ty = self.definition.ty;
        if let Some(&outer) = self.definition.lists.last()
            && ty != Ty::Error
            && self.has_room(brace)
        {
            ty = outer.ty;
            while let Ty::Array(shape) = ty {
                ty = self.types[shape].row;
                if position.is_multiple_of(self.types[shape].stride) {
                    break;
                }
            }
        }
        match self.definition.lists.last() {
            Some(outer) if outer.ty.is_number() && self.definition.ty != Ty::Error => {
                let error =
                    Code::BadInitialiser.error(brace, "one element has two pairs of braces");
                self.wrong_shape(error.help("delete these, or give the variable more dimensions"));
            }
            None if ty.is_number() => self.require(Feature::BracedScalar, brace),
            _ => {}
        }
        let ty = if self.definition.ty == Ty::Error { Ty::Error } else { ty };
        self.definition.lists.push(OpenList { ty, end: position + self.types.size(ty) });
    }

    pub fn end_list(&mut self, span: Span) {
        if let Some(list) = self.definition.lists.pop() {
            // An array starts as all zeros, but a scalar gets its value only from an item.
            if self.definition.ty.is_number() && self.definition.position == 0 {
                self.initialise(Operand::constant(Const::Int(0), span), self.definition.ty);
            }
            self.definition.position = list.end;
            self.conclude(Rule::List, span, list.ty);
        }
    }

    /// Whether the innermost list has an element left for the item at `span`.
    fn has_room(&mut self, span: Span) -> bool {
        let Some(&list) = self.definition.lists.last() else { return true };
        let has_room = self.definition.position < list.end;
        if !has_room {
            let message = format!("too many initialisers for `{}`", self.types.name(list.ty));
            let label = format!("it is full after {}", self.types.size(list.ty));
            self.wrong_shape(Code::BadInitialiser.error(span, message).label(label));
        }
        has_room
    }

    /// Reports that the initialiser has the wrong shape. The rest of it is passed over.
    #[cold]
    fn wrong_shape(&mut self, error: Diagnostic) {
        self.error(error);
        self.definition.ty = Ty::Error;
    }
}
