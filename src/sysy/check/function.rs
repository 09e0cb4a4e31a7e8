//! Signatures, prototypes and function definitions.

use std::ops::Range;

use super::report::Unknown;
use super::skipped::unset_skipped_variables;
use super::types::Ty;
use super::{Checker, Meaning, Operand, Storage};
use crate::diagnostic::{Code, closest};
use crate::ir::{Func, Function, Module, Terminator, Variable};
use crate::source::Span;
use crate::sysy::derivation::Rule;
use crate::sysy::scalar::Scalar;
use crate::sysy::syntax::{Kind, Name, Parameter, known};

#[derive(Debug, Clone, Copy)]
pub struct Signature {
    pub name: Name,
    pub result: Option<Scalar>,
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
    /// The name in the call.
    pub written: Name,
    pub position: usize,
    pub argument: Operand,
}

/// The function being read.
#[derive(Debug, Default)]
pub struct Header {
    name: Option<Name>,
    result: Option<Scalar>,
    /// Whether a variable has its name already, and stays in force.
    is_hidden: bool,
    /// Whether it has a branch that may pass a declaration.
    skips_declarations: bool,
    first_parameter: usize,
    /// The first parameter with no name, which only a prototype may have.
    unnamed: Option<Span>,
}

impl Checker<'_> {
    /// Makes a function callable before its definition is reached. Functions are announced
    /// in the order of their definitions, which is how they are numbered.
    pub fn announce(&mut self, name: Name, result: Option<Scalar>, parameters: &[Parameter]) {
        if self.functions[name.symbol].is_none() {
            let first = self.parameters.len();
            for parameter in parameters {
                let ty = self.types.array(parameter.element, &vec![None; parameter.rank]);
                self.parameters.push(ty);
            }
            let run = (first, self.parameters.len());
            let func =
                self.signatures.push(Signature { name, result, run, intact: true, reached: false });
            self.functions[name.symbol] = func.into();
        }
    }

    pub fn begin_function(&mut self, name: Name, result: Option<Scalar>) {
        let earlier = self.scopes.find(name.symbol).map(|at| self.scopes[at].meaning.storage);
        let meaning =
            Meaning { storage: Storage::Function, ty: Ty::of_result(result), constant: false };
        let mut is_hidden = false;
        if earlier != Some(Storage::Function) {
            is_hidden = !self.rule_new_name(name);
            if !is_hidden {
                self.bind(name, meaning);
            }
        }
        self.enter_scope();
        self.bind(Name { symbol: Kind::Return.symbol(), ..name }, meaning);
        self.builder.restart(name.symbol, name.span, result.map(Scalar::in_ir));
        let first_parameter = self.parameters.len();
        self.header =
            Header { name: Some(name), result, is_hidden, first_parameter, ..Header::default() };
        self.strings.clear();
        self.unknown.clear();
    }

    pub fn parameter(&mut self, parameter: Parameter) {
        let Parameter { name, element, rank, span } = parameter;
        let (ty, dims) = self.take_dimensions(element, rank > 0, span);
        let (symbol, at) = name.map_or((None, span), |name| (Some(name.symbol), name.span));
        let held = if rank > 0 { element.in_ir().pointer() } else { element.in_ir() };
        let slot = self.builder.param(Variable { dims, ..Variable::scalar(symbol, held, at) });
        let storage = if rank > 0 { Storage::Pointer(slot) } else { Storage::Local(slot) };
        self.parameters.push(ty);
        match name {
            Some(name) => {
                if self.rule_new_name(name) {
                    self.bind(name, Meaning { storage, ty, constant: false });
                }
            }
            None => _ = self.header.unnamed.get_or_insert(span),
        }
    }

    fn end_header(&mut self, intact: bool) -> Option<Signature> {
        let signature = Signature {
            name: self.header.name?,
            result: self.header.result,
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
            self.error(Code::BadDeclaration.error(span, "this parameter has no name"));
        }
        match self.functions[name.symbol].expand() {
            None if self.header.is_hidden => return,
            None => self.functions[name.symbol] = self.signatures.push(signature).into(),
            Some(func) if self.signatures[func].name == name => self.signatures[func] = signature,
            Some(func) => return self.declared_twice(name, self.signatures[func].name.span),
        }
        let is_int_of_nothing =
            signature.result == Some(Scalar::Int) && signature.parameters().is_empty();
        if name.symbol == known::main() && !is_int_of_nothing {
            let error = Code::BadMain.error(name.span, "`main` must be `int main()`");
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
        if self.header.skips_declarations {
            unset_skipped_variables(self.builder.function_mut());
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

    /// Says that the function has a `switch`. Its IR must be sound when it ends.
    pub fn may_skip_declarations(&mut self) {
        self.header.skips_declarations = true;
    }

    /// Goes back to where a function that has no body was defined, to check it once more.
    /// A later function must be reopened before an earlier one.
    pub fn reopen(&mut self, func: Func) -> Option<(Name, Option<Scalar>)> {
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
        for early in std::mem::take(&mut self.early_arguments) {
            let EarlyArgument { func, written, position, argument } = early;
            let signature = self.signatures[func];
            if let Some(&wanted) = self.parameters[signature.parameters()].get(position)
                && !self.types.fits(argument.ty, wanted)
            {
                self.wrong_argument(written, position, &argument, wanted);
            }
        }
    }

    /// Checks what had to wait for every definition.
    pub(super) fn end_program(&mut self) {
        self.check_early_arguments();
        for prototype in std::mem::take(&mut self.prototypes) {
            self.check_prototype(&prototype);
        }
        self.choose_getint();
        self.module.main = self.main();
        if self.module.main.is_none() {
            let names = self.signatures.values().map(|signature| signature.name.span);
            let alike = |&span: &Span| closest("main", [self.text(span)]).is_some();
            let message = "this program has no function `main`";
            let error = match names.into_iter().find(alike) {
                Some(span) => Code::BadMain.error(span, message).help("did you mean `main`?"),
                None => Code::BadMain
                    .error(self.file.span_of(0..0), message)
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
            Code::PrototypeMismatch.error(span, message).label(format!("declared as `{declared}`"))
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
        } else if let Some(builtin) = self.builtin(symbol)
            && builtin.signature() != declared
        {
            let note = format!("its type is `{}`", builtin.signature());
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
