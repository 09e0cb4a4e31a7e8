//! Calls of the library.

use super::checker::Checker;
use super::messages::wrong_count;
use super::operand::{Form, Operand};
use super::types::Ty;
use crate::ir::{Callee, Const, GlobalData, Op, Type, Value, Variable};
use crate::source::{Span, Symbol};
use crate::sysy::dialect::{Dialect, Feature};
use crate::sysy::library::{Builtin, Library, Wanted};
use crate::sysy::scalar::Scalar;
use crate::sysy::syntax::{Name, known};

impl Checker<'_> {
    /// The function that a name stands for, unless the program has its own.
    pub(super) fn builtin(&self, name: Symbol) -> Option<&'static Builtin> {
        known::builtin(name).filter(|builtin| builtin.is_in(self.dialect))
    }

    pub(super) fn call_builtin(
        &mut self,
        builtin: &Builtin,
        name: Name,
        arguments: &mut [Operand],
        span: Span,
    ) -> Operand {
        if let Some(recorder) = &mut self.recorder {
            recorder.set_callee(self.file.slice(name.span), &builtin.signature());
        }
        let ty = Ty::of_result(builtin.result);
        if !self.pass_to_builtin(builtin, name, arguments, span) {
            return Operand::new(Form::Value(self.int(0)), ty, span);
        }
        // These take more than the call spells out.
        let hidden: &[i32] = match builtin.function {
            Library::PutF => {
                self.print_formatted(name, arguments, span);
                return Operand::new(Form::Number(0), ty, span);
            }
            Library::StartTime | Library::StopTime => &[self.file.line(span) as i32],
            Library::PutString => &[0, 0, -1],
            _ => &[],
        };
        let mut values = std::mem::take(&mut self.calls.values);
        values.extend(hidden.iter().map(|&int| self.builder.constant(Const::Int(int))));
        let result = Form::Value(self.call_library(builtin.function, &values, span));
        self.calls.values = values;
        self.output.calls_getchar |= builtin.name == "getchar";
        self.result(result, ty, span)
    }

    /// Puts the arguments' values in `self.calls.values`. False after an error.
    fn pass_to_builtin(
        &mut self,
        builtin: &Builtin,
        name: Name,
        arguments: &mut [Operand],
        span: Span,
    ) -> bool {
        let (count, given) = (builtin.parameters.len(), arguments.len());
        if given < count || given > count && builtin.function != Library::PutF {
            let error = wrong_count(builtin.name, count, given, span);
            self.error(error.note("note", format!("its type is `{}`", builtin.signature())));
            return false;
        }
        for (position, (&wanted, argument)) in builtin.parameters.iter().zip(arguments).enumerate()
        {
            let wanted = match (wanted, argument.ty) {
                (Wanted::Format, _) => Ty::String,
                (Wanted::Number(scalar), _) => Ty::of(scalar),
                // The library takes an array of any rank.
                (Wanted::Array(element), Ty::Array(shape))
                    if element == self.types[shape].element =>
                {
                    argument.ty
                }
                (Wanted::Array(element), _) => self.types.array(element, &[None]),
            };
            if !self.pass(name, position, argument, wanted) {
                return false;
            }
        }
        true
    }

    /// Emits a call of the library. The module imports each function at its first call.
    pub(super) fn call_library(
        &mut self,
        function: Library,
        values: &[Value],
        span: Span,
    ) -> Value {
        let (data, imports) = (function.import(), &mut self.output.module.imports);
        let import =
            self.output.imports[function as usize].get_or_insert_with(|| imports.push(data));
        self.builder.call(Callee::Import(*import), values, data.result, span)
    }

    /// Bytes that only the library can take.
    pub(super) fn text_value(&mut self, bytes: Vec<u8>, span: Span) -> Value {
        let text = self.output.module.texts.push(bytes);
        self.builder.emit(Op::Text(text), span)
    }

    /// A string that is passed for an array of chars becomes a constant array with no name.
    /// Any other argument stays as it is.
    #[cold]
    pub(super) fn string_as(&mut self, argument: &Operand, wanted: Ty) -> Operand {
        let (Form::String(number), span) = (argument.form, argument.span) else { return *argument };
        if wanted.is_number() || self.types.element(wanted) != Ty::Char {
            return *argument;
        }
        self.require(Feature::StringArgument, span);
        let bytes = &self.calls.strings[number as usize];
        let length = bytes.len() as u32 + 1;
        let items = (0..).zip(bytes).filter(|&(_, &byte)| byte != 0);
        let init = items.map(|(index, &byte)| (index, Const::Int(byte.into()))).collect();
        let scalar = Variable::scalar(None, Type::Int, span);
        let variable = Variable { dims: [length].into(), constant: true, ..scalar };
        let global = self.add_global(GlobalData { variable, init });
        let pointer = self.builder.emit(Op::GlobalArray(Type::Int, global), span);
        Operand::new(Form::Value(pointer), self.types.array(Scalar::Char, &[Some(length)]), span)
    }

    /// Since 2024, Beihang's `getint` discards the rest of its line. That shows when characters
    /// are read too, so a program that calls `getchar` is taken to be of that course.
    pub(super) fn choose_getint(&mut self) {
        let discards_line = match self.dialect {
            Dialect::Full => self.output.calls_getchar,
            dialect => dialect.getint_discards_line(),
        };
        if discards_line && let Some(import) = self.output.imports[Library::GetInt as usize] {
            self.output.module.imports[import] = Library::GetIntLine.import();
        }
    }
}
