//! Declarations of variables and constants.

use super::initialiser::OpenList;
use super::types::Ty;
use super::{Checker, Meaning, Operand, Storage};
use crate::diagnostic::Diagnostic;
use crate::ir::{GlobalData, Op, Type, Variable};
use crate::source::Span;
use crate::sysy::derivation::Rule;
use crate::sysy::limits::MAX_DATA_BYTES;
use crate::sysy::scopes::Binding;
use crate::sysy::syntax::{Declarator, Name};

/// The variable being declared.
#[derive(Debug, Default)]
pub struct Definition {
    pub binding: Option<Binding>,
    /// Its type, until its initialiser is found not to fit.
    pub ty: Ty,
    /// Where its initial values go.
    pub storage: Option<Storage>,
    /// The element that the next item fills.
    pub position: u32,
    pub lists: Vec<OpenList>,
}

impl Checker<'_> {
    pub fn dimension(&mut self, length: Operand) {
        self.dimensions.push(length);
    }

    #[inline]
    pub fn begin_variable(&mut self, head: Declarator, initialised: bool) {
        let Declarator { name, element, constant } = head;
        self.rule_new_name(name);
        let (ty, dims) = self.take_dimensions(element, false, name.span);
        let variable =
            Variable { name: Some(name.symbol), ty: element, dims, constant, span: name.span };
        let (storage, meanwhile) = if constant || self.scopes.depth() == 0 {
            let storage = self.static_storage(variable, initialised);
            (storage, if constant { Storage::Unknown } else { storage })
        } else {
            let slot = self.builder.slot(variable);
            let is_set_last = initialised && ty.is_number();
            if !is_set_last {
                let op = if initialised { Op::Zero(slot) } else { Op::Unset(slot) };
                self.builder.emit(op, name.span);
            }
            let local = Storage::Local(slot);
            (local, if is_set_last { Storage::Unset(slot) } else { local })
        };
        let binding = self.bind(name, Meaning { storage: meanwhile, ty, constant });
        let definition = &mut self.definition;
        (definition.binding, definition.storage) = (Some(binding), Some(storage));
        (definition.ty, definition.position) = (ty, 0);
    }

    /// A constant array is a global wherever it is declared. A constant scalar is only a
    /// number, which its initialiser supplies.
    fn static_storage(&mut self, variable: Variable, initialised: bool) -> Storage {
        let span = variable.span;
        if variable.constant && !initialised {
            let message = format!("the constant `{}` has no value", self.text(span));
            self.error(Diagnostic::error(span, message).help("give it one with `=`"));
        }
        if variable.constant && !variable.is_array() {
            return Storage::Unknown;
        }
        let before = self.global_bytes;
        self.global_bytes += 4 * u64::from(variable.length());
        if before <= MAX_DATA_BYTES && self.global_bytes > MAX_DATA_BYTES {
            self.report(too_large(span, "the globals are too large together"));
        }
        Storage::Global(self.module.globals.push(GlobalData { variable, init: Vec::new() }))
    }

    #[inline]
    pub fn end_variable(&mut self, span: Span) {
        if let (Some(binding), Some(storage)) =
            (self.definition.binding.take(), self.definition.storage)
        {
            let meaning = &mut self.scopes[binding].meaning;
            meaning.storage = storage;
            if meaning.constant && (storage == Storage::Unknown || self.definition.ty == Ty::Error)
            {
                meaning.ty = Ty::Error;
            }
        }
        self.conclude(Rule::Decl, span, Ty::Unit);
    }

    #[inline]
    pub(super) fn bind(&mut self, name: Name, meaning: Meaning) -> Binding {
        if self.recorder.is_some() {
            self.record_assumption(name, meaning);
        }
        self.scopes.bind(name, meaning)
    }

    /// The type that the dimensions just read make, and their lengths. An array parameter
    /// has one more in front, of unknown length.
    #[inline]
    pub(super) fn take_dimensions(
        &mut self,
        element: Type,
        is_pointer: bool,
        span: Span,
    ) -> (Ty, Box<[u32]>) {
        if self.dimensions.is_empty() && !is_pointer {
            return (Ty::of(element), Box::default());
        }
        self.array_type(element, is_pointer, span).unwrap_or_else(|| (Ty::Error, Box::default()))
    }

    fn array_type(
        &mut self,
        element: Type,
        is_pointer: bool,
        span: Span,
    ) -> Option<(Ty, Box<[u32]>)> {
        let mut dimensions = std::mem::take(&mut self.dimensions);
        let mut lengths = Vec::with_capacity(dimensions.len() + usize::from(is_pointer));
        lengths.extend(is_pointer.then_some(0));
        let mut bytes = Some(4u64);
        for dimension in dimensions.drain(..) {
            let length = self.length(dimension);
            bytes = bytes.zip(length).map(|(bytes, length)| bytes.saturating_mul(length.into()));
            lengths.extend(length);
        }
        self.dimensions = dimensions;
        if bytes? > MAX_DATA_BYTES {
            self.error(too_large(span, "this array is too large"));
            return None;
        }
        Some((self.types.array(element, &lengths), lengths.into()))
    }

    fn length(&mut self, dimension: Operand) -> Option<u32> {
        let length = self.int_constant(dimension, "a dimension")?;
        if length <= 0 {
            let error = Diagnostic::error(dimension.span, "a dimension must be at least 1")
                .help("give the array one element or more");
            self.error(error.label(format!("this is {length}")));
            return None;
        }
        Some(length as u32)
    }

    /// Takes back the global that [`static_storage`](Self::static_storage) has just made.
    pub(super) fn pop_global(&mut self) -> Option<GlobalData> {
        let mut globals: Vec<_> = std::mem::take(&mut self.module.globals).into();
        let last = globals.pop();
        self.module.globals = globals.into();
        last.inspect(|last| self.global_bytes -= 4 * u64::from(last.variable.length()))
    }
}

#[cold]
fn too_large(span: Span, what: &str) -> Diagnostic {
    Diagnostic::error(span, format!("{what}: the limit is {} GB", MAX_DATA_BYTES >> 30))
        .help("each element takes 4 bytes: use fewer")
}
