//! Declarations of variables and constants.

use super::checker::Checker;
use super::meaning::{Meaning, Storage};
use super::operand::Operand;
use super::pending::Need;
use super::types::Ty;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Global, GlobalData, Op, Variable};
use crate::source::Span;
use crate::sysy::derivation::Rule;
use crate::sysy::limits::MAX_DATA_BYTES;
use crate::sysy::scalar::Scalar;
use crate::sysy::scopes::Binding;
use crate::sysy::syntax::{Declarator, Kind, Name};

impl Checker<'_> {
    pub fn dimension(&mut self, length: Operand) {
        self.definition.dimensions.push(length);
    }

    /// Declares a variable. Its initialiser, if it has one, comes before `end_variable`.
    pub fn begin_variable(&mut self, head: Declarator, initialised: bool) {
        let Declarator { name, element, constant, is_static } = head;
        let is_in_force = self.rule_new_name(name);
        let (ty, dims) = self.take_dimensions(element, false, name.span);
        let scalar = Variable::scalar(Some(name.symbol), element.in_ir(), name.span);
        let variable = Variable { dims, constant, ..scalar };
        // What exists before the program runs needs a constant initialiser.
        let need = if is_static || self.scopes.depth() == 0 {
            Need::Required
        } else if constant {
            Need::Hoped
        } else {
            Need::Nothing
        };
        self.set_need(need);
        // The name is in scope in its own initialiser, and `meanwhile` is what it means there.
        let (storage, meanwhile) = if need != Need::Nothing {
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
        (definition.binding, definition.storage) = (Some(binding), storage);
        (definition.ty, definition.position, definition.is_in_force) = (ty, 0, is_in_force);
    }

    /// A `static` variable or a constant array is a global wherever it is declared. A constant
    /// scalar is only a number, which its initialiser supplies.
    fn static_storage(&mut self, variable: Variable, initialised: bool) -> Storage {
        let span = variable.span;
        if variable.constant && !initialised {
            let message = format!("the constant `{}` has no value", self.text(span));
            self.error(Code::BadInitialiser.error(span, message).help("give it one with `=`"));
        }
        if variable.constant && !variable.is_array() {
            return Storage::Unknown;
        }
        Storage::Global(self.add_global(GlobalData { variable, init: Vec::new() }))
    }

    pub(super) fn add_global(&mut self, global: GlobalData) -> Global {
        let before = self.output.global_bytes;
        self.output.global_bytes += 4 * u64::from(global.variable.length());
        if before <= MAX_DATA_BYTES && self.output.global_bytes > MAX_DATA_BYTES {
            self.report(too_large(global.variable.span, "the globals are too large together"));
        }
        self.output.module.globals.push(global)
    }

    pub fn end_variable(&mut self, span: Span) {
        self.set_need(Need::Nothing);
        if let Some(binding) = self.definition.binding.take() {
            let (meaning, storage) = (&mut self.scopes[binding].meaning, self.definition.storage);
            meaning.storage = storage;
            // A constant that got no value has been reported, and its uses are not.
            if meaning.constant && (storage == Storage::Unknown || self.definition.ty == Ty::Error)
            {
                meaning.ty = Ty::Error;
            }
            if !self.definition.is_in_force {
                self.scopes.withdraw(binding);
            }
        }
        self.conclude(Rule::Decl, span, Ty::Unit);
    }

    pub(super) fn bind(&mut self, name: Name, meaning: Meaning) -> Binding {
        if let Some(recorder) = &mut self.recorder {
            let is_result = name.symbol == Kind::Return.symbol();
            let text = if is_result { "return" } else { self.file.slice(name.span) };
            recorder.assume(text, meaning.type_name(&self.types), name.span);
        }
        self.scopes.bind(name, meaning)
    }

    /// The type that the dimensions just read make, and their lengths. An array parameter
    /// has one more in front, of unknown length.
    pub(super) fn take_dimensions(
        &mut self,
        element: Scalar,
        is_pointer: bool,
        span: Span,
    ) -> (Ty, Box<[u32]>) {
        if self.definition.dimensions.is_empty() && !is_pointer {
            return (Ty::of(element), Box::default());
        }
        self.array_type(element, is_pointer, span).unwrap_or((Ty::Error, Box::default()))
    }

    /// None if a dimension has been reported.
    fn array_type(
        &mut self,
        element: Scalar,
        is_pointer: bool,
        span: Span,
    ) -> Option<(Ty, Box<[u32]>)> {
        let mut dimensions = std::mem::take(&mut self.definition.dimensions);
        let mut lengths = Vec::with_capacity(dimensions.len() + 1);
        if is_pointer {
            lengths.push(None);
        }
        // An empty array may have rows that are too large, so each 0 counts as 1.
        let (mut bytes, mut is_sound) = (4u64, true);
        for dimension in dimensions.drain(..) {
            let length = self.length(dimension);
            bytes = bytes.saturating_mul(length.unwrap_or(0).max(1).into());
            is_sound &= length.is_some();
            lengths.push(length);
        }
        self.definition.dimensions = dimensions;
        if !is_sound {
            return None;
        }
        if bytes > MAX_DATA_BYTES && !is_pointer {
            self.error(too_large(span, "this array is too large"));
            return None;
        }
        let dims = lengths.iter().map(|length| length.unwrap_or(0)).collect();
        Some((self.types.array(element, &lengths), dims))
    }

    fn length(&mut self, dimension: Operand) -> Option<u32> {
        let length = self.int_constant(dimension, "a dimension")?;
        if length < 0 {
            let error = Code::BadDimension.error(dimension.span, "a dimension cannot be negative");
            self.error(error.label(format!("this is {length}")));
            return None;
        }
        Some(length as u32)
    }

    /// Takes back a global that [`static_storage`](Self::static_storage) has made. If a string
    /// has made another since, this one keeps its number and is never used.
    pub(super) fn take_global(&mut self, global: Global) -> GlobalData {
        let data = &mut self.output.module.globals[global];
        let taken =
            GlobalData { variable: data.variable.clone(), init: std::mem::take(&mut data.init) };
        if self.output.module.globals.keys().next_back() == Some(global) {
            let mut globals: Vec<_> = std::mem::take(&mut self.output.module.globals).into();
            globals.pop();
            self.output.module.globals = globals.into();
            self.output.global_bytes -= 4 * u64::from(taken.variable.length());
        }
        taken
    }
}

#[cold]
fn too_large(span: Span, what: &str) -> Diagnostic {
    Code::Limit
        .error(span, format!("{what}: the limit is {} GB", MAX_DATA_BYTES >> 30))
        .help("each element takes 4 bytes: use fewer")
}
