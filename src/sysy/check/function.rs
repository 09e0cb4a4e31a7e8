//! Signatures, prototypes and function definitions.

use std::ops::Range;

use super::call::library_signature;
use super::report::Unknown;
use super::types::Ty;
use super::{Checker, Meaning, Operand, Storage};
use crate::diagnostic::{Diagnostic, closest};
use crate::ir::{Func, Function, Module, Terminator, Type, Variable};
use crate::source::Span;
use crate::sysy::derivation::Rule;
use crate::sysy::syntax::{Kind, Name, Parameter, known};

#[derive(Debug, Clone, Copy)]
pub struct Signature {
    pub name: Name,
    pub result: Option<Type>,
    /// Its run of [`Checker::parameters`].
    run: (usize, usize),
    /// False after a syntax error in the header. Calls are then not checked.
    pub intact: bool,
    /// Whether the definition has been reached. Until then, no dimension is known.
    pub reached: bool,
}

impl Signature {
    pub fn parameters(&self) -> Range<usize> {
        self.run.0..self.run.1
    }
}

/// An array passed to a function before its definition, whose dimensions are checked later.
#[derive(Debug)]
pub struct EarlyArgument {
    pub func: Func,
    pub position: usize,
    pub argument: Operand,
}

/// The function being read.
#[derive(Debug, Default)]
pub struct Header {
    name: Option<Name>,
    first_parameter: usize,
    /// The first parameter with no name, which only a prototype may have.
    unnamed: Option<Span>,
}

impl Checker<'_> {
    /// Makes a function callable before its definition is reached. Functions are announced
    /// in the order of their definitions, which is how they are numbered.
    pub fn announce(&mut self, name: Name, result: Option<Type>, parameters: &[Parameter]) {
        if self.functions[name.symbol].is_none() {
            let first = self.parameters.len();
            for parameter in parameters {
                let ty = self.types.array(parameter.element, &vec![0; parameter.rank]);
                self.parameters.push(ty);
            }
            let run = (first, self.parameters.len());
            let func =
                self.signatures.push(Signature { name, result, run, intact: true, reached: false });
            self.functions[name.symbol] = func.into();
        }
    }

    pub fn begin_function(&mut self, name: Name, result: Option<Type>) {
        let earlier = self.scopes.find(name.symbol).map(|at| self.scopes[at].meaning.storage);
        let meaning =
            Meaning { storage: Storage::Function, ty: Ty::of_result(result), constant: false };
        if earlier != Some(Storage::Function) {
            self.rule_new_name(name);
            self.bind(name, meaning);
        }
        self.enter_scope();
        self.bind(Name { symbol: Kind::Return.symbol(), ..name }, meaning);
        self.builder.restart(name.symbol, name.span, result);
        self.header =
            Header { name: Some(name), first_parameter: self.parameters.len(), unnamed: None };
        self.unknown.clear();
    }

    pub fn parameter(&mut self, parameter: Parameter) {
        let Parameter { name, element, rank, span } = parameter;
        let (ty, dims) = self.take_dimensions(element, rank > 0, span);
        let (symbol, at) = name.map_or((None, span), |name| (Some(name.symbol), name.span));
        let held = if rank > 0 { element.pointer() } else { element };
        let slot = self.builder.param(Variable { dims, ..Variable::scalar(symbol, held, at) });
        let storage = if rank > 0 { Storage::Pointer(slot) } else { Storage::Local(slot) };
        self.parameters.push(ty);
        match name {
            Some(name) => {
                self.rule_new_name(name);
                self.bind(name, Meaning { storage, ty, constant: false });
            }
            None => _ = self.header.unnamed.get_or_insert(span),
        }
    }

    fn end_header(&mut self, intact: bool) -> Option<Signature> {
        let signature = Signature {
            name: self.header.name?,
            result: self.builder.function().result,
            run: (self.header.first_parameter, self.parameters.len()),
            intact,
            reached: true,
        };
        if self.recorder.is_some() {
            self.record_signature(signature.name, self.signature_name(&signature));
        }
        Some(signature)
    }

    /// ```text
    /// f's definition has the type (T₁, …, Tₙ) → R
    /// ─────────────────────────────────────────── Proto, which adds f to Γ
    ///         Γ ⊢ R f(T₁, …, Tₙ); : unit
    /// ```
    pub fn prototype(&mut self, span: Span, intact: bool) {
        let signature = self.end_header(intact);
        self.prototypes.extend(signature.filter(|_| intact));
        self.leave_scope();
        self.conclude(Rule::Proto, span, Ty::Unit);
    }

    pub fn begin_body(&mut self, intact: bool) {
        let Some(signature) = self.end_header(intact) else { return };
        let name = signature.name;
        if let Some(span) = self.header.unnamed {
            self.error(Diagnostic::error(span, "this parameter has no name"));
        }
        match self.functions[name.symbol].expand() {
            None => self.functions[name.symbol] = self.signatures.push(signature).into(),
            Some(func) if self.signatures[func].name == name => self.signatures[func] = signature,
            Some(func) => return self.declared_twice(name, self.signatures[func].name.span),
        }
        let is_int_of_nothing =
            signature.result == Some(Type::Int) && signature.parameters().is_empty();
        if name.symbol == known::main() && !is_int_of_nothing {
            let error = Diagnostic::error(name.span, "`main` must be `int main()`");
            self.error(error.label(format!("this is `{}`", self.signature_name(&signature))));
        }
    }

    /// ```text
    /// Γ, f : (T₁, …, Tₙ) → R, return : R, x₁ : T₁, …, xₙ : Tₙ ⊢ s : unit
    /// ────────────────────────────────────────────────────────────────── Fun, which adds f to Γ
    ///                  Γ ⊢ R f(T₁ x₁, …, Tₙ xₙ) s : unit
    /// ```
    /// `take` is offered the function. If it says that it took it, the module keeps no body.
    pub fn end_body(
        &mut self,
        definition: Span,
        body: Span,
        take: impl FnOnce(&Module, &Function) -> bool,
    ) -> Func {
        if self.builder.current().is_some() {
            let brace = Span { start: body.end - 1, ..body };
            self.builder.terminate(Terminator::Return(None), brace);
        }
        let function = self.builder.function();
        let function = match take(&self.module, function) {
            true => Function::new(function.name, function.span, function.result),
            false => self.builder.finish(),
        };
        let func = match self.reopened {
            Some(func) => {
                self.module.functions[func] = function;
                func
            }
            None => self.module.functions.push(function),
        };
        self.conclude(Rule::Seq, body, Ty::Unit);
        self.leave_scope();
        self.conclude(Rule::Fun, definition, Ty::Unit);
        func
    }

    /// Goes back to where a function that has no body was defined, to check it once more.
    /// A later function must be reopened before an earlier one.
    pub fn reopen(&mut self, func: Func) -> Option<(Name, Option<Type>)> {
        let Signature { name, result, .. } = self.signatures[func];
        self.scopes.forget_after(name.span);
        // Its constant arrays are made again, and have been counted.
        (self.reopened, self.global_bytes) = (Some(func), 0);
        (!self.module.functions[func].has_body()).then_some((name, result))
    }

    pub fn main(&self) -> Option<Func> {
        self.functions[known::main()].expand()
    }

    pub fn check_early_arguments(&mut self) {
        for EarlyArgument { func, position, argument } in std::mem::take(&mut self.early_arguments)
        {
            let signature = self.signatures[func];
            if let Some(&wanted) = self.parameters[signature.parameters()].get(position)
                && !self.types.fits(argument.ty, wanted)
            {
                self.wrong_argument(signature.name, position, &argument, wanted);
            }
        }
    }

    /// Checks what had to wait for every definition.
    pub(super) fn end_program(&mut self) {
        self.check_early_arguments();
        for prototype in std::mem::take(&mut self.prototypes) {
            self.check_prototype(&prototype);
        }
        self.module.main = self.main();
        if self.module.main.is_none() {
            let names = self.signatures.values().map(|signature| signature.name.span);
            let alike = |&span: &Span| closest("main", [self.text(span)]).is_some();
            let message = "this program has no function `main`";
            let error = match names.into_iter().find(alike) {
                Some(span) => Diagnostic::error(span, message).help("did you mean `main`?"),
                None => Diagnostic::error(self.file.span_of(0..0), message)
                    .help("a program starts at `int main() { … }`"),
            };
            self.report_unknown(Unknown::Function(known::main()), error);
        }
    }

    fn check_prototype(&mut self, prototype: &Signature) {
        let Name { symbol, span } = prototype.name;
        let types = |signature: &Signature| &self.parameters[signature.parameters()];
        let declared = self.signature_name(prototype);
        let error = |other: &str| {
            let message = format!("this prototype does not match {other}");
            Diagnostic::error(span, message).label(format!("declared as `{declared}`"))
        };
        if let Some(func) = self.functions[symbol].expand() {
            let definition = &self.signatures[func];
            let (a, b) = (types(prototype), types(definition));
            let same = prototype.result == definition.result
                && a.len() == b.len()
                && a.iter().zip(b).all(|(&a, &b)| self.types.fits(a, b));
            if definition.intact && !same {
                let defined = format!("defined as `{}`", self.signature_name(definition));
                self.error(error("the definition").related(definition.name.span, defined));
            }
        } else if let Some(function) = known::library(symbol)
            && library_signature(function) != declared
        {
            let note = format!("its type is `{}`", library_signature(function));
            self.error(error("the library's function").note("note", note));
        }
    }

    /// Such as `(int, float[]) → void`.
    pub(super) fn signature_name(&self, signature: &Signature) -> String {
        let parameters = self.parameters[signature.parameters()].iter();
        let parameters: Vec<_> = parameters.map(|&ty| self.types.name(ty)).collect();
        format!(
            "({}) → {}",
            parameters.join(", "),
            self.types.name(Ty::of_result(signature.result))
        )
    }
}
