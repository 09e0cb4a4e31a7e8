//! Calls of the program's functions and of the library's.

use super::function::EarlyArgument;
use super::types::Ty;
use super::{Checker, Form, Operand, Storage};
use crate::diagnostic::Diagnostic;
use crate::ir::{Callee, Const, Func, Op, Type};
use crate::source::Span;
use crate::sysy::derivation::Rule;
use crate::sysy::library::{self, Library, Piece};
use crate::sysy::syntax::{Name, Parser, extension, known, skim};

impl Checker<'_> {
    #[inline]
    pub fn argument(&mut self, argument: Operand) {
        let argument = self.read(argument);
        self.arguments.push(argument);
    }

    /// Puts the last `count` arguments, which were evaluated backwards, in their order.
    pub fn reverse_arguments(&mut self, count: usize) {
        let first = self.arguments.len() - count;
        self.arguments[first..].reverse();
    }

    /// Skims the rest of the file for signatures, at the first call of a function that is not
    /// defined yet. The library's count too, as the program's own of that name would win.
    #[inline]
    pub fn look_ahead_for(&mut self, callee: Name, parser: &mut Parser) {
        if !self.knows_signatures
            && self.functions[callee.symbol].is_none()
            && !self.requires_constant()
        {
            self.knows_signatures = true;
            skim(parser, self.builder.function().span.start, |name, result, parameters| {
                self.announce(name, result, parameters);
            });
        }
    }

    /// Calls `name` with the last `count` arguments.
    pub fn call(&mut self, name: Name, count: usize, span: Span) -> Operand {
        let stack = std::mem::take(&mut self.arguments);
        let first = stack.len() - count;
        self.values.clear();
        let target = self.target(name, &stack[first..], span);
        self.arguments = stack;
        self.arguments.truncate(first);

        let ty = target.map_or(Ty::Error, |(_, result)| Ty::of_result(result));
        self.conclude(Rule::Call, span, ty);
        let Some((callee, result)) = target else { return Operand::error(span) };
        Operand::new(Form::Value(self.builder.call(callee, &self.values, result, span)), ty, span)
    }

    /// Finds the callee and its result, and puts the arguments' values in `self.values`.
    fn target(
        &mut self,
        name: Name,
        arguments: &[Operand],
        span: Span,
    ) -> Option<(Callee, Option<Type>)> {
        let binding = self.scopes.find(name.symbol);
        if let Some(binding) = binding
            && self.scopes[binding].meaning.storage != Storage::Function
        {
            self.no_function(name, binding);
            return None;
        }
        if self.requires_constant() {
            self.not_constant(Diagnostic::error(span, "a call is not a constant expression"));
            return None;
        }
        if let Some(func) = self.functions[name.symbol].expand() {
            if self.strict && binding.is_none() {
                let error =
                    extension(name.span, "a call before the definition", "move the definition up");
                self.report(error.related(self.signatures[func].name.span, "defined here"));
            }
            return self.pass_to_function(func, arguments, span);
        }
        let Some(function) = known::library(name.symbol) else {
            self.undefined_function(name, binding);
            return None;
        };
        if self.strict && name.symbol == known::printf() {
            self.report(extension(name.span, "`printf`", "write `putf`"));
        }
        self.pass_to_library(function, name, arguments, span);
        let imports = &mut self.module.imports;
        let import =
            self.imports[function as usize].get_or_insert_with(|| imports.push(function.import()));
        Some((Callee::Import(*import), function.import().result))
    }

    fn pass_to_function(
        &mut self,
        func: Func,
        arguments: &[Operand],
        span: Span,
    ) -> Option<(Callee, Option<Type>)> {
        let signature = self.signatures[func];
        let (name, count) = (signature.name, signature.parameters().len());
        if self.recorder.is_some() {
            self.record_callee(name, self.signature_name(&signature));
        }
        if !signature.intact {
            return None;
        }
        if count != arguments.len() {
            let error = wrong_count(self.text(name.span), count, arguments.len(), span);
            self.error(error.related(
                name.span,
                format!("defined here as `{}`", self.signature_name(&signature)),
            ));
        } else {
            for (position, argument) in arguments.iter().enumerate() {
                let wanted = self.parameters[signature.parameters().start + position];
                if !self.rule_argument(argument, wanted) {
                    self.wrong_argument(name, position, argument, wanted);
                } else if !signature.reached && matches!(argument.ty, Ty::Array(_)) {
                    self.early_arguments.push(EarlyArgument {
                        func,
                        position,
                        argument: *argument,
                    });
                }
                let value = self.value_as(argument, wanted);
                self.values.push(value);
            }
        }
        Some((Callee::Func(func), signature.result))
    }

    fn pass_to_library(
        &mut self,
        function: Library,
        name: Name,
        arguments: &[Operand],
        span: Span,
    ) {
        let import = function.import();
        let parameters = written_parameters(function);
        if self.recorder.is_some() {
            self.record_callee(name, library_signature(function));
        }
        if arguments.len() < parameters.len()
            || arguments.len() > parameters.len() && !import.variadic
        {
            let error = wrong_count(self.text(name.span), parameters.len(), arguments.len(), span);
            return self.error(
                error.note("note", format!("its type is `{}`", library_signature(function))),
            );
        }
        for (position, argument) in arguments.iter().enumerate() {
            let wanted = match (parameters.get(position), argument.ty) {
                (None, Ty::Int | Ty::Float) => argument.ty,
                (Some(Type::Text), _) => Ty::String,
                // The library takes an array of any rank.
                (Some(ty), Ty::Array(shape)) if *ty == self.types[shape].element.pointer() => {
                    argument.ty
                }
                (Some(ty), _) if ty.is_pointer() => self.types.array(ty.element(), &[0]),
                (ty, _) => Ty::of(*ty.unwrap_or(&Type::Int)),
            };
            if !self.rule_argument(argument, wanted) {
                return self.wrong_argument(name, position, argument, wanted);
            }
            let value = self.value_as(argument, wanted);
            self.values.push(value);
        }
        if import.variadic {
            self.check_format(&arguments[0], &arguments[1..]);
        } else if parameters.len() < import.params.len() {
            let line = self.builder.constant(Const::Int(self.file.line(span) as i32));
            self.values.push(line);
        }
    }

    fn check_format(&mut self, format: &Operand, arguments: &[Operand]) {
        let Op::Text(text) = self.builder.function().ops[self.values[0]] else { return };
        let mut arguments = arguments.iter();
        let error = |span, message: &str| Diagnostic::error(span, message);
        let mismatch = library::pieces(&self.module.texts[text]).find_map(|piece| {
            let (conversion, wanted, other) = match piece {
                Piece::Literal(_) => return None,
                Piece::Decimal => ("%d", Ty::Int, "%f"),
                Piece::Character => ("%c", Ty::Int, "%f"),
                Piece::Float => ("%f", Ty::Float, "%d"),
                Piece::Unknown => {
                    let error = error(format.span, "this format has an unknown conversion");
                    return Some(error.help(
                        "there are `%d`, `%c`, `%f`, and `%%` for a `%`; they take no width",
                    ));
                }
            };
            let Some(argument) = arguments.next() else {
                let message = format!("a `{conversion}` in this format has no argument");
                return Some(
                    error(format.span, &message).help("pass one value for each conversion"),
                );
            };
            (!self.types.fits(argument.ty, wanted)).then(|| {
                let (wanted, found) = (self.types.name(wanted), self.types.name(argument.ty));
                error(
                    argument.span,
                    &format!("`{conversion}` prints `{wanted}`, but this is `{found}`"),
                )
                .help(format!("print it with `{other}`"))
            })
        });
        let surplus = |argument: &Operand| {
            error(argument.span, "the format has no conversion for this argument")
                .help("add `%d`, `%c` or `%f` to it")
        };
        if let Some(error) = mismatch.or_else(|| arguments.next().map(surplus)) {
            self.error(error);
        }
    }
}

/// The parameters that a call spells out. The timers' line is not among them.
fn written_parameters(function: Library) -> &'static [Type] {
    match function {
        Library::StartTime | Library::StopTime => &[],
        _ => function.import().params,
    }
}

/// Such as `(int, float[]) → void`.
pub(super) fn library_signature(function: Library) -> String {
    let name = |ty: &Type| match ty {
        Type::Float => "float",
        Type::IntPointer => "int[]",
        Type::FloatPointer => "float[]",
        Type::Text => "string, …",
        _ => "int",
    };
    let parameters: Vec<_> = written_parameters(function).iter().map(name).collect();
    format!(
        "({}) → {}",
        parameters.join(", "),
        function.import().result.as_ref().map_or("void", name)
    )
}

#[cold]
fn wrong_count(callee: &str, wanted: usize, given: usize, call: Span) -> Diagnostic {
    let plural = if wanted == 1 { "" } else { "s" };
    Diagnostic::error(
        call,
        format!("`{callee}` takes {wanted} argument{plural}, but is given {given}"),
    )
}
