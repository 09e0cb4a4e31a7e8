//! Calls of the library.

use super::call::wrong_count;
use super::checker::Checker;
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
        if self.recorder.is_some() {
            self.record_callee(name, builtin.signature());
        }
        let ty = Ty::of_result(builtin.result);
        let (wanted, given) = (builtin.parameters.len(), arguments.len());
        if given < wanted || given > wanted && builtin.function != Library::PutF {
            let error = wrong_count(builtin.name, wanted, given, span);
            self.error(error.note("note", format!("its type is `{}`", builtin.signature())));
            return Operand::new(Form::Value(self.int(0)), ty, span);
        }
        if !self.pass_to_builtin(builtin, name, arguments) {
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
        if ty == Ty::Char {
            return self.convert(Operand::new(result, Ty::Int, span), ty);
        }
        Operand::new(result, ty, span)
    }

    /// Puts the arguments' values in `self.calls.values`. False after an error.
    fn pass_to_builtin(
        &mut self,
        builtin: &Builtin,
        name: Name,
        arguments: &mut [Operand],
    ) -> bool {
        for (position, (&wanted, argument)) in builtin.parameters.iter().zip(arguments).enumerate()
        {
            if argument.ty == Ty::String && wanted == Wanted::Array(Scalar::Char) {
                *argument = self.string_array(argument);
            }
            let wanted = match (wanted, argument.ty) {
                (Wanted::Format, _) => Ty::String,
                (Wanted::Number(scalar), _) => Ty::of(scalar),
                (Wanted::Array(element), Ty::Array(shape))
                    if element == self.types[shape].element =>
                {
                    argument.ty
                }
                (Wanted::Array(element), _) => self.types.array(element, &[None]),
            };
            if !self.rule_argument(argument, wanted) {
                self.wrong_argument(name, position, argument, wanted);
                return false;
            }
            if wanted != Ty::String {
                let value = self.value_as(argument, wanted);
                self.calls.values.push(value);
            }
        }
        true
    }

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

    /// A string that is passed for a `char[]` becomes a constant array with no name.
    #[cold]
    pub(super) fn string_array(&mut self, string: &Operand) -> Operand {
        let (Form::String(number), span) = (string.form, string.span) else { return *string };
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
