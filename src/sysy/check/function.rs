//! Signatures, prototypes and function definitions.

use super::checker::Checker;
use super::findings::Unknown;
use super::functions::{EarlyArgument, Header, Signature};
use super::meaning::{Meaning, Storage};
use super::skipped::unset_skipped_variables;
use super::types::Ty;
use crate::diagnostic::{Code, closest};
use crate::ir::{Func, Function, Module, Terminator, Variable};
use crate::source::Span;
use crate::sysy::derivation::Rule;
use crate::sysy::scalar::Scalar;
use crate::sysy::syntax::{Kind, Name, Parameter, known};

impl Checker<'_> {
    /// Whether later functions are still to be announced. It is true only once.
    pub fn begin_look_ahead(&mut self) -> bool {
        !std::mem::replace(&mut self.functions.looked_ahead, true)
    }

    /// Makes a function callable before its definition is reached. Functions are announced
    /// in the order of their definitions, which is how they are numbered.
    pub fn announce(&mut self, name: Name, result: Option<Scalar>, parameters: &[Parameter]) {
        if self.functions.find(name.symbol).is_none() {
            let first = self.functions.parameters.len();
            for parameter in parameters {
                let ty = self.types.array(parameter.element, &vec![None; parameter.rank]);
                self.functions.parameters.push(ty);
            }
            let run = (first, self.functions.parameters.len());
            self.functions.add(Signature { name, result, run, intact: true, reached: false });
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
        let first_parameter = self.functions.parameters.len();
        self.header =
            Header { name: Some(name), result, is_hidden, first_parameter, ..Header::default() };
        self.calls.strings.clear();
        self.findings.told.clear();
    }

    pub fn parameter(&mut self, parameter: Parameter) {
        let Parameter { name, element, rank, span } = parameter;
        let (ty, dims) = self.take_dimensions(element, rank > 0, span);
        let (symbol, at) = name.map_or((None, span), |name| (Some(name.symbol), name.span));
        let held = if rank > 0 { element.in_ir().pointer() } else { element.in_ir() };
        let slot = self.builder.param(Variable { dims, ..Variable::scalar(symbol, held, at) });
        let storage = if rank > 0 { Storage::Pointer(slot) } else { Storage::Local(slot) };
        self.functions.parameters.push(ty);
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
            run: (self.header.first_parameter, self.functions.parameters.len()),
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
        if let Some(signature) = self.end_header(intact)
            && intact
        {
            self.functions.prototypes.push(signature);
        }
        self.leave_scope();
        self.conclude(Rule::Proto, span, Ty::Unit);
    }

    pub fn begin_body(&mut self, intact: bool) {
        let Some(signature) = self.end_header(intact) else { return };
        let name = signature.name;
        if let Some(span) = self.header.unnamed {
            self.error(Code::BadDeclaration.error(span, "this parameter has no name"));
        }
        match self.functions.find(name.symbol) {
            None if self.header.is_hidden => return,
            None => self.functions.add(signature),
            Some(func) if self.functions.signatures[func].name == name => {
                self.functions.signatures[func] = signature
            }
            Some(func) => {
                return self.declared_twice(name, self.functions.signatures[func].name.span);
            }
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
    /// If the IR `is_sound`, then `take` is offered the function. If it says that it took it,
    /// the module keeps no body.
    pub fn end_body(
        &mut self,
        definition: Span,
        body: Span,
        is_sound: bool,
        take: impl FnOnce(&Module, &Function) -> bool,
    ) -> Func {
        if self.builder.current().is_some() {
            let brace = Span { start: body.end - 1, ..body };
            self.builder.terminate(Terminator::Return(None), brace);
        }
        if is_sound && self.header.skips_declarations {
            unset_skipped_variables(self.builder.function_mut());
        }
        let function = self.builder.function();
        let function = if is_sound && take(&self.output.module, function) {
            function.header()
        } else {
            self.builder.finish()
        };
        let func = self.output.module.functions.push(function);
        self.conclude(Rule::Seq, body, Ty::Unit);
        self.leave_scope();
        self.conclude(Rule::Fun, definition, Ty::Unit);
        func
    }

    fn main(&self) -> Option<Func> {
        self.functions.find(known::main())
    }

    fn check_early_arguments(&mut self) {
        for early in std::mem::take(&mut self.functions.early_arguments) {
            let EarlyArgument { func, written, position, argument } = early;
            let signature = self.functions.signatures[func];
            if let Some(&wanted) = self.functions.parameters[signature.parameters()].get(position)
                && !self.types.fits(argument.ty, wanted)
            {
                self.wrong_argument(written, position, &argument, wanted);
            }
        }
    }

    /// Checks what had to wait for every definition.
    pub(super) fn end_program(&mut self) {
        self.check_early_arguments();
        for prototype in std::mem::take(&mut self.functions.prototypes) {
            self.check_prototype(&prototype);
        }
        self.choose_getint();
        self.output.module.main = self.main();
        if self.output.module.main.is_none() {
            let names = self.functions.signatures.values().map(|signature| signature.name.span);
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
        let types = |signature: &Signature| &self.functions.parameters[signature.parameters()];
        let declared = self.signature_name(prototype);
        let error = |other: &str| {
            let message = format!("this prototype does not match {other}");
            Code::PrototypeMismatch.error(span, message).label(format!("declared as `{declared}`"))
        };
        if let Some(func) = self.functions.find(symbol) {
            let definition = &self.functions.signatures[func];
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
        let parameters = self.functions.parameters[signature.parameters()].iter();
        let parameters: Vec<_> = parameters.map(|&ty| self.types.name(ty)).collect();
        format!(
            "({}) → {}",
            parameters.join(", "),
            self.types.name(Ty::of_result(signature.result))
        )
    }
}
