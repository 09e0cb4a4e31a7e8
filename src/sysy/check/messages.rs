//! What to say when a premise of a typing rule fails.

use super::checker::Checker;
use super::findings::Unknown;
use super::meaning::Storage;
use super::operand::Operand;
use super::types::Ty;
use crate::diagnostic::{Code, Diagnostic, closest, counted};
use crate::source::Span;
use crate::sysy::dialect::Dialect;
use crate::sysy::library::{BUILTINS, Builtin};
use crate::sysy::scopes::Binding;
use crate::sysy::syntax::{Name, keywords, known};

/// How many of the innermost names are searched for a misspelt one.
const CANDIDATES: usize = 2000;

impl Checker<'_> {
    #[cold]
    pub(super) fn no_variable(&mut self, name: Name) {
        let text = self.text(name.span);
        if self.is_declared(name.symbol) || self.builtin(name.symbol).is_some() {
            let error = Code::FunctionAsVariable
                .error(name.span, format!("`{text}` is a function, not a variable"));
            return self.error(error.help(format!("call it: `{text}(…)`")));
        }
        self.unknown_name(Unknown::Variable(name.symbol), name.span, |checker| match text {
            "true" | "false" => Some("write 1 for true and 0 for false".to_owned()),
            "NULL" | "nullptr" => Some("SysY has no pointers: write 0".to_owned()),
            _ => {
                let bindings = checker.scopes.bindings().iter().rev().take(CANDIDATES);
                let variables = bindings.filter(|it| it.meaning.storage != Storage::Function);
                let names = variables.map(|binding| checker.text(binding.name.span));
                suggest(text, names).or(Some(format!("declare it first, as in `int {text};`")))
            }
        });
    }

    #[cold]
    pub(super) fn undefined_function(&mut self, name: Name, prototype: Option<Binding>) {
        let text = self.text(name.span);
        if let Some(prototype) = prototype {
            let error = Code::UnknownFunction
                .error(name.span, format!("`{text}` is never defined"))
                .related(self.scopes[prototype].name.span, "this only declares it")
                .help("give it a body");
            return self.unknown_once(Unknown::Function(name.symbol), error);
        }
        if let Some(builtin) = known::builtin(name.symbol) {
            let error = self.not_in_library(builtin, name.span);
            return self.unknown_once(Unknown::Function(name.symbol), error);
        }
        self.unknown_name(Unknown::Function(name.symbol), name.span, |checker| match text {
            "scanf" => Some("read with `getint()`, `getfloat()` or `getch()`".to_owned()),
            "putchar" if !checker.dialect.is_beihang() => Some("did you mean `putch`?".to_owned()),
            "sizeof" => Some("SysY has no `sizeof`: keep the length in a constant".to_owned()),
            _ => {
                let defined = checker.functions.signatures.values().take(CANDIDATES);
                let names = defined.map(|signature| checker.text(signature.name.span));
                suggest(text, names.chain(checker.library_names()))
            }
        });
    }

    fn library_names(&self) -> impl Iterator<Item = &str> {
        BUILTINS.iter().filter(|builtin| builtin.is_in(self.dialect)).map(|builtin| builtin.name)
    }

    /// The error for a call of a function that only other dialects have.
    fn not_in_library(&self, builtin: &Builtin, span: Span) -> Diagnostic {
        if builtin.dialects == [Dialect::Beihang2026] && !self.dialect.is_beihang() {
            let message = format!("`{}` is in the library of `beihang2026` only", builtin.name);
            let help = "give `--dialect beihang2026`, which also has that year's rules for `char`";
            return Code::UnknownFunction.error(span, message).help(help);
        }
        let same =
            BUILTINS.iter().find(|it| it.function == builtin.function && it.is_in(self.dialect));
        let names: Vec<_> = self.library_names().collect();
        let instead = match same {
            Some(same) => format!("write `{}`", same.name),
            None => format!("its library has `{}`", names.join("`, `")),
        };
        let error = self.dialect.lacks(span, &format!("`{}`", builtin.name), &instead);
        // To the error task, this is one more name that is not declared.
        if self.dialect.is_beihang() { error.code(Code::UnknownFunction) } else { error }
    }

    /// `help` searches the names in scope, so it runs only for an error that will be shown.
    fn unknown_name(
        &mut self,
        name: Unknown,
        span: Span,
        help: impl FnOnce(&Self) -> Option<String>,
    ) {
        let (noun, code) = match name {
            Unknown::Function(_) => ("function", Code::UnknownFunction),
            Unknown::Variable(_) => ("name", Code::UnknownName),
        };
        let message = format!("unknown {noun} `{}`", self.text(span));
        let mut error = code.error(span, message).label("not declared");
        if !self.findings.told.contains(&name)
            && !self.findings.is_past_limit()
            && let Some(help) = help(self)
        {
            error = error.help(help);
        }
        self.unknown_once(name, error);
    }

    /// One function is told of each unknown name once. But the error task wants every use, and
    /// so does a list of the extensions used.
    fn unknown_once(&mut self, name: Unknown, error: Diagnostic) {
        self.record_failure(&error);
        if self.findings.told.insert(name)
            || self.dialect.is_beihang()
            || error.code == Code::NotInDialect
        {
            self.findings.push(error, Some(name));
        }
    }

    #[cold]
    pub(super) fn no_function(&mut self, name: Name, binding: Binding) {
        let message = format!("`{}` is a variable, not a function", self.text(name.span));
        let error = Code::VariableAsFunction.error(name.span, message);
        self.error(error.related(self.scopes[binding].name.span, "declared here"));
    }

    #[cold]
    pub(super) fn declared_twice(&mut self, name: Name, earlier: Span) {
        let message = format!("`{}` is declared twice in one scope", self.text(name.span));
        let error = Code::DeclaredTwice.error(name.span, message).label("declared again here");
        self.error(error.related(earlier, "first declared here").help("rename one of them"));
    }

    #[cold]
    pub(super) fn no_number(&mut self, operand: &Operand) -> Ty {
        let error = |message: &str| Code::NotANumber.error(operand.span, message);
        let error = match operand.ty {
            Ty::Array(_) => {
                let missing = counted(self.types.lengths(operand.ty).count(), "subscript");
                let error =
                    error(&format!("expected a number, found `{}`", self.types.name(operand.ty)))
                        .help(format!("add {missing} to get an element"));
                self.with_declaration(error, operand)
            }
            Ty::Void => error("this call gives no value to use")
                .label("its result is `void`")
                .help("make the call a statement of its own"),
            Ty::String => error("expected a number, found a string")
                .help("a string can initialise a `char` array, or be passed for one"),
            _ => return Ty::Error,
        };
        self.error(error);
        Ty::Error
    }

    #[cold]
    pub(super) fn no_int(&mut self, operand: &Operand, role: &str) {
        if operand.ty == Ty::Float {
            let error = Code::NotAnInt.error(operand.span, format!("{role} must be an `int`"));
            let help = "to truncate it, store it in an `int` first, or cast it with `(int)`";
            self.error(error.label("this is a `float`").help(help));
        } else {
            self.no_number(operand);
        }
    }

    /// Under strict types, a number is not of the type that its place wants.
    #[cold]
    pub(super) fn no_conversion(&mut self, operand: &Operand, to: Ty) {
        let (wanted, found) = (self.types.name(to), self.types.name(operand.ty));
        let error =
            Code::MixedTypes.error(operand.span, format!("expected `{wanted}`, found `{found}`"));
        self.error(error.help(cast_help(&wanted)));
    }

    #[cold]
    pub(super) fn mixed_operands(&mut self, left: &Operand, right: &Operand) -> Ty {
        let is = |operand: &Operand| format!("this is `{}`", self.types.name(operand.ty));
        let error = Code::MixedTypes
            .error(right.span, "these operands have different types")
            .label(is(right))
            .related(left.span, is(left));
        self.error(error.help(cast_help("int")));
        Ty::Error
    }

    #[cold]
    pub(super) fn no_array(&mut self, operand: &Operand, span: Span) -> Ty {
        if operand.ty == Ty::Error {
            return Ty::Error;
        }
        if let Some(binding) = operand.variable.expand() {
            let name = self.text(self.scopes[binding].name.span);
            let message = match self.scopes[binding].meaning.ty {
                Ty::Array(_) => format!("too many subscripts for `{name}`"),
                _ => format!("`{name}` is not an array"),
            };
            self.error(self.with_declaration(Code::NotAnArray.error(span, message), operand));
        } else {
            let message = format!("expected an array, found `{}`", self.types.name(operand.ty));
            self.error(Code::NotAnArray.error(span, message));
        }
        Ty::Error
    }

    #[cold]
    pub(super) fn no_target(&mut self, target: &Operand) {
        let error = |message: String| Code::NotAssignable.error(target.span, message);
        let variable = target.variable.map(|binding| &self.scopes[binding]);
        let name = variable.map_or("", |variable| self.text(variable.name.span));
        let error = match target.ty {
            _ if variable.is_some_and(|variable| variable.meaning.constant) => {
                error(format!("cannot assign to the constant `{name}`"))
                    .code(Code::AssignsConstant)
                    .help("delete `const` to make it a variable")
            }
            Ty::Error => return,
            Ty::Array(_) => error(format!("cannot assign to the array `{name}`"))
                .help("assign to its elements, one by one"),
            _ => error("cannot assign to this".to_owned())
                .help("only a variable or an element stands before `=`; to compare, write `==`"),
        };
        self.error(self.with_declaration(error, target));
    }

    #[cold]
    pub(super) fn wrong_return(&mut self, value: Option<&Operand>, result: Ty, span: Span) {
        let function = self.header.signature.name.span;
        let error = match value {
            Some(value) => Code::VoidReturnsValue
                .error(value.span, "a `void` function returns no value")
                .within(span)
                .help("write `return;`, or give the function a result type"),
            None => Code::ReturnNeedsValue
                .error(span, "this `return` needs a value")
                .help("give it one, or make the function `void`"),
        };
        self.error(error.related(function, format!("this returns `{}`", self.types.name(result))));
    }

    #[cold]
    pub(super) fn wrong_argument(
        &mut self,
        callee: Name,
        position: usize,
        argument: &Operand,
        wanted: Ty,
    ) {
        let wanted_name = self.types.name(wanted);
        let definition = self.functions.definition(callee.symbol);
        let builtin = known::builtin(callee.symbol).map_or("", |builtin| builtin.name);
        let name = definition.map_or(builtin, |span| self.text(span));
        let message = format!("argument {} of `{name}` must be `{wanted_name}`", position + 1);
        let label = format!("this is `{}`", self.types.name(argument.ty));
        let mut error =
            Code::ArgumentType.error(argument.span, message).within(callee.span).label(label);
        if let Some(definition) = definition {
            error = error.related(definition, "defined here");
        }
        self.error(match (argument.ty, wanted) {
            (Ty::Void, _) => error.help("it gives no value: make the call a statement of its own"),
            (Ty::String, _) => error.help("a string can be passed only for a `char` array"),
            (Ty::Array(_), _) if wanted.is_number() => {
                error.help("add subscripts to pass an element")
            }
            (given, Ty::Array(_)) if given.is_number() => {
                error.help("pass an array, or a row of one")
            }
            (given, _) if given.is_number() && wanted.is_number() => {
                error.help(cast_help(&wanted_name))
            }
            _ => error,
        });
    }

    #[cold]
    pub(super) fn not_constant_variable(&mut self, name: Name) {
        let Some(binding) = self.scopes.find(name.symbol) else { return };
        let (text, binding) = (self.text(name.span), &self.scopes[binding]);
        let message = match binding.meaning.storage {
            Storage::Unknown if binding.meaning.constant => {
                format!("`{text}` is used in its own initialiser")
            }
            _ if binding.meaning.constant => {
                format!("the value of `{text}` is not known until the program runs")
            }
            _ => format!("`{text}` is not a constant"),
        };
        let error = Code::NotConstant.error(name.span, message);
        self.not_constant(error.related(binding.name.span, "declared here"));
    }

    /// One expression is reported once for not being constant.
    #[cold]
    pub(super) fn not_constant(&mut self, error: Diagnostic) {
        if !std::mem::replace(&mut self.constancy.failed, true) {
            let note = "dimensions, labels, and the initialisers of globals, statics and constants \
                        may use only numbers and `const` names";
            self.error(error.note("note", note));
        }
    }

    /// Adds the declaration of the variable that `operand` names, if it names one.
    pub(super) fn with_declaration(&self, error: Diagnostic, operand: &Operand) -> Diagnostic {
        let Some(binding) = operand.variable.expand() else { return error };
        let (name, meaning) = (self.scopes[binding].name, self.scopes[binding].meaning);
        error.related(name.span, format!("declared here as `{}`", meaning.type_name(&self.types)))
    }
}

#[cold]
pub(super) fn wrong_count(callee: &str, wanted: usize, given: usize, call: Span) -> Diagnostic {
    let wanted = counted(wanted, "argument");
    Code::ArgumentCount.error(call, format!("`{callee}` takes {wanted}, but is given {given}"))
}

fn cast_help(to: &str) -> String {
    format!("nothing converts by itself in `beihang2026`: write a cast, such as `({to})`")
}

/// The help for a name that may be a misspelling of a candidate or a keyword.
fn suggest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut meant = closest(name, candidates);
    // Every name of two letters is close to `if` or `do`.
    if meant.is_none() && name.len() > 3 {
        meant = closest(name, keywords());
    }
    meant.map(|meant| format!("did you mean `{meant}`?"))
}
