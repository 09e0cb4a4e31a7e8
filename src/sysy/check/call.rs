//! Calls: which function a name stands for, and the arguments of the program's own.

use super::checker::Checker;
use super::meaning::Storage;
use super::messages::wrong_count;
use super::operand::{Form, Operand};
use super::signatures::EarlyArgument;
use super::types::Ty;
use crate::diagnostic::Code;
use crate::ir::{Callee, Func};
use crate::source::Span;
use crate::sysy::derivation::Rule;
use crate::sysy::dialect::Feature;
use crate::sysy::library::Builtin;
use crate::sysy::scalar::Scalar;
use crate::sysy::syntax::{Name, Parser, skim};

/// What a call's name stands for.
enum CallTarget {
    Function(Func),
    Builtin(&'static Builtin),
}

impl Checker<'_> {
    pub fn argument(&mut self, argument: Operand) {
        let argument = self.read(argument);
        self.calls.arguments.push(argument);
    }

    /// Puts the last `count` arguments, which were evaluated backwards, in their order.
    pub fn reverse_arguments(&mut self, count: usize) {
        let first = self.calls.arguments.len() - count;
        self.calls.arguments[first..].reverse();
    }

    /// Skims the rest of the file for signatures, at the first call of a function that is not
    /// defined yet. The library's count too, as the program's own of that name would win.
    pub fn look_ahead_for(&mut self, callee: Name, parser: &mut Parser) {
        if self.functions.find(callee.symbol).is_none()
            && !self.requires_constant()
            && self.begin_look_ahead()
        {
            skim(parser, self.builder.function().span.start, |name, result, parameters| {
                self.announce(name, result, parameters);
            });
        }
    }

    /// Calls `name` with the last `count` arguments.
    pub fn call(&mut self, name: Name, count: usize, span: Span) -> Operand {
        // The stack is lent out for the call, and then given back with its room.
        let mut stack = std::mem::take(&mut self.calls.arguments);
        let first = stack.len() - count;
        self.calls.values.clear();
        let arguments = &mut stack[first..];
        let result = match self.target(name, span) {
            Some(CallTarget::Function(func)) => self.call_function(func, name, arguments, span),
            Some(CallTarget::Builtin(builtin)) => self.call_builtin(builtin, name, arguments, span),
            None => Operand::error(span),
        };
        stack.truncate(first);
        self.calls.arguments = stack;
        self.conclude(Rule::Call, span, result.ty);
        result
    }

    /// Whether a call of this name would find a function, among those known so far.
    pub fn is_function(&self, name: Name) -> bool {
        self.functions.find(name.symbol).is_some() || self.builtin(name.symbol).is_some()
    }

    /// None if the call has been reported.
    fn target(&mut self, name: Name, span: Span) -> Option<CallTarget> {
        let mut declaration = self.scopes.find(name.symbol);
        if let Some(variable) = declaration
            && self.scopes[variable].meaning.storage != Storage::Function
        {
            // A variable may have a function's name: only the function can be called. Under
            // strict types the variable hides it, as in C.
            if !self.is_function(name) || self.dialect.has_strict_types() {
                self.no_function(name, variable);
                return None;
            }
            declaration = None;
        }
        if self.requires_constant() {
            self.not_constant(Code::NotConstant.error(span, "a call is not a constant expression"));
            return None;
        }
        if let Some(func) = self.functions.find(name.symbol) {
            let signature = &self.functions.signatures[func];
            if !signature.reached
                && declaration.is_none()
                && let Some(error) = self.dialect.refusal(Feature::EarlyCall, name.span)
            {
                self.report(error.related(signature.name.span, "defined here"));
            }
            return Some(CallTarget::Function(func));
        }
        if let Some(builtin) = self.builtin(name.symbol) {
            return Some(CallTarget::Builtin(builtin));
        }
        self.undefined_function(name, declaration);
        None
    }

    /// `written` is the name in the call.
    fn call_function(
        &mut self,
        func: Func,
        written: Name,
        arguments: &mut [Operand],
        span: Span,
    ) -> Operand {
        let signature = self.functions.signatures[func];
        let (name, count) = (signature.name, self.functions.parameters_of(&signature).len());
        if let Some(recorder) = &mut self.recorder {
            let ty = self.functions.type_name(&signature, &self.types);
            recorder.set_callee(self.file.slice(name.span), &ty);
        }
        if !signature.intact {
            return Operand::error(span);
        }
        if count != arguments.len() {
            let error = wrong_count(self.text(name.span), count, arguments.len(), span);
            let ty = self.functions.type_name(&signature, &self.types);
            self.error(error.related(name.span, format!("defined here as `{ty}`")));
        } else {
            for (position, argument) in arguments.iter_mut().enumerate() {
                let wanted = self.functions.parameters_of(&signature)[position];
                let fits = self.pass(written, position, argument, wanted);
                if fits && !signature.reached && matches!(argument.ty, Ty::Array(_)) {
                    let early = EarlyArgument { func, written, position, argument: *argument };
                    self.functions.early_arguments.push(early);
                }
            }
        }
        let result = signature.result.map(Scalar::in_ir);
        let value = self.builder.call(Callee::Func(func), &self.calls.values, result, span);
        Operand::new(Form::Value(value), Ty::of_result(signature.result), span)
    }

    /// Checks one argument, and adds its value to those of the call. False after an error.
    pub(super) fn pass(
        &mut self,
        callee: Name,
        position: usize,
        argument: &mut Operand,
        wanted: Ty,
    ) -> bool {
        if argument.ty == Ty::String {
            *argument = self.string_as(argument, wanted);
        }
        let fits = self.rule_argument(argument, wanted);
        if !fits {
            self.wrong_argument(callee, position, argument, wanted);
        }
        // A format is no value yet, as the call may be cut into several.
        if wanted != Ty::String {
            let value = self.value_as(argument, wanted);
            self.calls.values.push(value);
        }
        fits
    }
}
