//! Calls: which function a name stands for, and the arguments of the program's own.

use super::checker::Checker;
use super::functions::EarlyArgument;
use super::meaning::Storage;
use super::operand::{Form, Operand};
use super::types::Ty;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Callee, Func};
use crate::source::Span;
use crate::sysy::derivation::Rule;
use crate::sysy::dialect::Feature;
use crate::sysy::library::Builtin;
use crate::sysy::scalar::Scalar;
use crate::sysy::syntax::{Name, Parser, skim};

/// What a call's name stands for.
enum Target {
    Function(Func),
    Builtin(&'static Builtin),
}

impl Checker<'_> {
    #[inline]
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
    #[inline]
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
        let mut stack = std::mem::take(&mut self.calls.arguments);
        let first = stack.len() - count;
        self.calls.values.clear();
        let arguments = &mut stack[first..];
        let result = match self.target(name, span) {
            Some(Target::Function(func)) => self.call_function(func, name, arguments, span),
            Some(Target::Builtin(builtin)) => self.call_builtin(builtin, name, arguments, span),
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

    fn target(&mut self, name: Name, span: Span) -> Option<Target> {
        let binding = self.scopes.find(name.symbol);
        let mut declaration = binding;
        if let Some(variable) = binding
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
            if !self.functions.signatures[func].reached
                && declaration.is_none()
                && let Some(error) = self.dialect.refusal(Feature::EarlyCall, name.span)
            {
                self.report(
                    error.related(self.functions.signatures[func].name.span, "defined here"),
                );
            }
            return Some(Target::Function(func));
        }
        if let Some(builtin) = self.builtin(name.symbol) {
            return Some(Target::Builtin(builtin));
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
        let (name, count) = (signature.name, signature.parameters().len());
        if self.recorder.is_some() {
            self.record_callee(name, self.signature_name(&signature));
        }
        if !signature.intact {
            return Operand::error(span);
        }
        if count != arguments.len() {
            let error = wrong_count(self.text(name.span), count, arguments.len(), span);
            let defined = format!("defined here as `{}`", self.signature_name(&signature));
            self.error(error.related(name.span, defined));
        } else {
            for (position, argument) in arguments.iter_mut().enumerate() {
                let wanted = self.functions.parameters[signature.parameters().start + position];
                if argument.ty == Ty::String && self.types.element(wanted) == Ty::Char {
                    *argument = self.string_array(argument);
                }
                if !self.rule_argument(argument, wanted) {
                    self.wrong_argument(written, position, argument, wanted);
                } else if !signature.reached && matches!(argument.ty, Ty::Array(_)) {
                    let argument = *argument;
                    self.functions.early_arguments.push(EarlyArgument {
                        func,
                        written,
                        position,
                        argument,
                    });
                }
                let value = self.value_as(argument, wanted);
                self.calls.values.push(value);
            }
        }
        let result = signature.result.map(Scalar::in_ir);
        let value = self.builder.call(Callee::Func(func), &self.calls.values, result, span);
        Operand::new(Form::Value(value), Ty::of_result(signature.result), span)
    }
}

#[cold]
pub(super) fn wrong_count(callee: &str, wanted: usize, given: usize, call: Span) -> Diagnostic {
    let plural = if wanted == 1 { "" } else { "s" };
    Code::ArgumentCount
        .error(call, format!("`{callee}` takes {wanted} argument{plural}, but is given {given}"))
}
