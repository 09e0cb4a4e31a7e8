//! Signatures, prototypes and function definitions.

use super::checker::Checker;
use super::findings::Unknown;
use super::meaning::{Meaning, Storage};
use super::signatures::{EarlyArgument, Header, Signature};
use super::types::Ty;
use crate::diagnostic::{Code, closest};
use crate::ir::{Func, Terminator, Variable};
use crate::source::Span;
use crate::sysy::derivation::Rule;
use crate::sysy::scalar::Scalar;
use crate::sysy::skipped::unset_skipped_variables;
use crate::sysy::syntax::{Kind, Name, Parameter, known};
use crate::threaded;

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
        // A prototype and a definition may share a name, so that is checked when the body begins.
        let mut is_hidden = false;
        if earlier != Some(Storage::Function) {
            is_hidden = !self.rule_new_name(name);
            if !is_hidden {
                self.bind(name, meaning);
            }
        }
        self.enter_scope();
        // The typing rules show the result type as that of a name `return`.
        self.bind(Name { symbol: Kind::Return.symbol(), ..name }, meaning);
        self.builder.restart(name.symbol, name.span, result.map(Scalar::in_ir));
        let signature = Signature::new(name, result, self.functions.parameters.len());
        self.header = Header::new(signature, is_hidden);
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

    fn end_header(&mut self, intact: bool) -> Signature {
        let mut signature = self.header.signature;
        (signature.run.1, signature.intact) = (self.functions.parameters.len(), intact);
        if let Some(recorder) = &mut self.recorder {
            let ty = self.functions.type_name(&signature, &self.types);
            recorder.set_signature(signature.name.span, ty);
        }
        signature
    }

    /// ```text
    /// f's definition has the type (T₁, …, Tₙ) → R
    /// ─────────────────────────────────────────── Proto, which adds f to Γ
    ///         Γ ⊢ R f(T₁, …, Tₙ); : unit
    /// ```
    pub fn prototype(&mut self, span: Span, intact: bool) {
        let signature = self.end_header(intact);
        if intact {
            self.functions.prototypes.push(signature);
        }
        self.leave_scope();
        self.conclude(Rule::Proto, span, Ty::Unit);
    }

    pub fn begin_body(&mut self, intact: bool) {
        let signature = self.end_header(intact);
        let name = signature.name;
        if let Some(span) = self.header.unnamed {
            self.error(Code::BadDeclaration.error(span, "this parameter has no name"));
        }
        match self.functions.find(name.symbol) {
            None if self.header.is_hidden => return,
            None => self.functions.add(signature),
            // This very definition was announced.
            Some(func) if self.functions.signatures[func].name == name => {
                self.functions.signatures[func] = signature
            }
            Some(func) => {
                return self.declared_twice(name, self.functions.signatures[func].name.span);
            }
        }
        let has_parameters = !self.functions.parameters_of(&signature).is_empty();
        if name.symbol == known::main() && (has_parameters || signature.result != Some(Scalar::Int))
        {
            let error = Code::BadMain.error(name.span, "`main` must be `int main()`");
            let ty = self.functions.type_name(&signature, &self.types);
            self.error(error.label(format!("this is `{ty}`")));
        }
    }

    /// ```text
    /// Γ, f : (T₁, …, Tₙ) → R, return : R, x₁ : T₁, …, xₙ : Tₙ ⊢ s : unit
    /// ────────────────────────────────────────────────────────────────── Fun, which adds f to Γ
    ///                  Γ ⊢ R f(T₁ x₁, …, Tₙ xₙ) s : unit
    /// ```
    /// If the IR `is_sound` and there is `code`, the function is added to that, and the module
    /// keeps no body.
    pub fn end_body(
        &mut self,
        definition: Span,
        body: Span,
        is_sound: bool,
        code: Option<&mut threaded::Code>,
    ) -> Func {
        if self.builder.current().is_some() {
            let brace = Span { start: body.end - 1, ..body };
            self.builder.terminate(Terminator::Return(None), brace);
        }
        if is_sound && self.header.skips_declarations {
            unset_skipped_variables(self.builder.function_mut());
        }
        let (module, function) = (&mut self.output.module, self.builder.function());
        let func = module.functions.next_key();
        let is_added =
            is_sound && code.is_some_and(|code| code.add(module, func, function).is_ok());
        module.functions.push(if is_added { function.header() } else { self.builder.finish() });
        self.conclude(Rule::Seq, body, Ty::Unit);
        self.leave_scope();
        self.conclude(Rule::Fun, definition, Ty::Unit);
        func
    }

    /// Now the dimensions of every parameter are known.
    fn check_early_arguments(&mut self) {
        for early in std::mem::take(&mut self.functions.early_arguments) {
            let EarlyArgument { func, written, position, argument } = early;
            let signature = &self.functions.signatures[func];
            if let Some(&wanted) = self.functions.parameters_of(signature).get(position)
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
        self.output.module.main = self.functions.find(known::main());
        if self.output.module.main.is_none() {
            let mut names = self.functions.signatures.values().map(|it| it.name.span);
            let alike = |&span: &Span| closest("main", [self.text(span)]).is_some();
            let message = "this program has no function `main`";
            let error = match names.find(alike) {
                Some(span) => Code::BadMain.error(span, message).help("did you mean `main`?"),
                None => Code::BadMain
                    .error(self.file.span_of(0..0), message)
                    .help("a program starts at `int main() { … }`"),
            };
            self.findings.push(error, Some(Unknown::Function(known::main())));
        }
    }

    fn check_prototype(&mut self, prototype: &Signature) {
        let Name { symbol, span } = prototype.name;
        let declared = self.functions.type_name(prototype, &self.types);
        let error = |other: &str| {
            let message = format!("this prototype does not match {other}");
            Code::PrototypeMismatch.error(span, message).label(format!("declared as `{declared}`"))
        };
        if let Some(func) = self.functions.find(symbol) {
            let definition = &self.functions.signatures[func];
            let (a, b) =
                (self.functions.parameters_of(prototype), self.functions.parameters_of(definition));
            let same = prototype.result == definition.result
                && a.len() == b.len()
                && a.iter().zip(b).all(|(&a, &b)| self.types.fits(a, b));
            if definition.intact && !same {
                let defined =
                    format!("defined as `{}`", self.functions.type_name(definition, &self.types));
                self.error(error("the definition").related(definition.name.span, defined));
            }
        } else if let Some(builtin) = self.builtin(symbol)
            && builtin.signature() != declared
        {
            let note = format!("its type is `{}`", builtin.signature());
            self.error(error("the library's function").note("note", note));
        }
    }
}
