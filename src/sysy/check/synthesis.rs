//! What a statement's word can compute that the program's text does not spell out.
//!
//! Each of these goes through the same typing rules as written code does.

use super::checker::Checker;
use super::meaning::{Meaning, Storage};
use super::operand::{Form, Operand};
use super::types::Ty;
use crate::diagnostic::Code;
use crate::ir::{Const, Op, Place, Terminator, Variable};
use crate::source::Span;
use crate::sysy::library::Library;
use crate::sysy::syntax::Name;

impl Checker<'_> {
    /// Has `compute` use the checker with no judgments recorded, as what it makes has no text.
    pub fn without_judgments<R>(&mut self, compute: impl FnOnce(&mut Self) -> R) -> R {
        let pause = |checker: &mut Self, is_paused| {
            if let Some(recorder) = &mut checker.recorder {
                recorder.is_paused = is_paused;
            }
        };
        pause(self, true);
        let result = compute(self);
        pause(self, false);
        result
    }

    /// The value of an expression that must be an int, read now.
    pub fn int_operand(&mut self, operand: Operand, role: &str) -> Operand {
        if !self.is_int(&operand, role) {
            return Operand::error(operand.span);
        }
        Operand { ty: Ty::Int, ..self.read(operand) }
    }

    /// An operand that a word has kept. The variable that it names may have left its scope since.
    pub fn kept(&self, operand: Operand) -> Operand {
        let in_scope = self.scopes.bindings().len() as u32;
        match operand.variable.expand() {
            Some(binding) if binding.as_u32() >= in_scope => {
                Operand { variable: None.into(), ..operand }
            }
            _ => operand,
        }
    }

    /// Makes a variable that starts as `value`, and has its type. The program sees it only if it
    /// has a name.
    pub fn new_variable(&mut self, name: Option<Name>, value: Operand, span: Span) -> Operand {
        let (ty, span) = (self.number(&value), name.map_or(span, |name| name.span));
        let initial = self.value(&value);
        let slot = self.builder.slot(Variable::scalar(name.map(|it| it.symbol), ty.in_ir(), span));
        self.builder.emit(Op::Store(Place::Slot(slot), initial), span);
        if let Some(name) = name
            && self.rule_new_name(name)
        {
            self.bind(name, Meaning { storage: Storage::Local(slot), ty, constant: false });
        }
        if ty == Ty::Error {
            Operand::error(span)
        } else {
            Operand::new(Form::Local(slot), ty, span)
        }
    }

    /// The first dimension of an array.
    pub fn length_of(&mut self, array: &Operand) -> Operand {
        if let Some(length) = self.types.length(array.ty) {
            return Operand::constant(Const::Int(length as i32), array.span);
        }
        if let Ty::Array(_) = array.ty {
            let error = Code::BadDimension.error(array.span, "this array's length is not known");
            let help = "a parameter has no first dimension: pass the length, and count up to it";
            self.error(self.with_declaration(error.help(help), array));
        } else {
            self.no_array(array, array.span);
        }
        Operand::error(array.span)
    }

    /// Calls the function `text`. Nothing in the program spells it, so `name` has the word's span.
    pub fn call_for_word(
        &mut self,
        name: Name,
        text: &str,
        arguments: impl ExactSizeIterator<Item = Operand>,
    ) -> Operand {
        if !self.is_function(name) {
            let message = format!("this statement calls `{text}`, and there is no such function");
            self.error(Code::UnknownFunction.error(name.span, message).help("define it"));
            return Operand::error(name.span);
        }
        let count = arguments.len();
        arguments.for_each(|argument| self.argument(argument));
        self.without_judgments(|checker| checker.call(name, count, name.span))
    }

    /// Compiles a fault, which stops the program with this message.
    pub fn fault(&mut self, message: String, span: Span) {
        let text = self.text_value(message.into(), span);
        let line = self.int(self.file.line(span) as i32);
        self.call_library(Library::Fault, &[text, line], span);
        self.builder.terminate(Terminator::Unreachable, span);
    }
}
