//! What to say when a premise of a typing rule fails.

use super::report::Unknown;
use super::types::Ty;
use super::{Checker, Operand, Storage};
use crate::diagnostic::{Diagnostic, closest};
use crate::source::Span;
use crate::sysy::library::Library;
use crate::sysy::scopes::Binding;
use crate::sysy::syntax::{Kind, Name, keywords, known};

/// How many of the innermost names are searched for a misspelt one.
const CANDIDATES: usize = 2000;

impl Checker<'_> {
    #[cold]
    pub(super) fn no_variable(&mut self, name: Name) {
        let text = self.text(name.span);
        if self.is_declared(name.symbol) || known::library(name.symbol).is_some() {
            let error =
                Diagnostic::error(name.span, format!("`{text}` is a function, not a variable"));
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
            let error = Diagnostic::error(name.span, format!("`{text}` is never defined"));
            let error = error
                .related(self.scopes[prototype].name.span, "this only declares it")
                .help("give it a body");
            return self.unknown_once(Unknown::Function(name.symbol), error);
        }
        self.unknown_name(Unknown::Function(name.symbol), name.span, |checker| match text {
            "scanf" => Some("read with `getint()`, `getfloat()` or `getch()`".to_owned()),
            "putchar" | "getchar" => Some(format!("did you mean `{}`?", &text[..5])),
            "sizeof" => Some("SysY has no `sizeof`: keep the length in a constant".to_owned()),
            _ => {
                let defined = checker.signatures.values().take(CANDIDATES);
                let names = defined.map(|signature| checker.text(signature.name.span));
                suggest(text, names.chain(Library::ALL.map(Library::name)).chain(["printf"]))
            }
        });
    }

    fn unknown_name(
        &mut self,
        name: Unknown,
        span: Span,
        help: impl FnOnce(&Self) -> Option<String>,
    ) {
        let noun = if matches!(name, Unknown::Function(_)) { "function" } else { "name" };
        let message = format!("unknown {noun} `{}`", self.text(span));
        let mut error = Diagnostic::error(span, message).label("not declared");
        if !self.unknown.contains(&name)
            && !self.findings.is_past_limit()
            && let Some(help) = help(self)
        {
            error = error.help(help);
        }
        self.unknown_once(name, error);
    }

    /// One function is told of each unknown name once.
    fn unknown_once(&mut self, name: Unknown, error: Diagnostic) {
        self.fail(&error);
        if self.unknown.insert(name) {
            self.report_unknown(name, error);
        }
    }

    #[cold]
    pub(super) fn no_function(&mut self, name: Name, binding: Binding) {
        let message = format!("`{}` is a variable, not a function", self.text(name.span));
        let error = Diagnostic::error(name.span, message);
        self.error(error.related(self.scopes[binding].name.span, "declared here"));
    }

    #[cold]
    pub(super) fn declared_twice(&mut self, name: Name, earlier: Span) {
        let message = format!("`{}` is declared twice in one scope", self.text(name.span));
        let error = Diagnostic::error(name.span, message).label("declared again here");
        self.error(error.related(earlier, "first declared here").help("rename one of them"));
    }

    #[cold]
    pub(super) fn no_number(&mut self, operand: &Operand) -> Ty {
        let error = |message: &str| Diagnostic::error(operand.span, message);
        let error = match operand.ty {
            Ty::Array(_) => {
                let missing = self.types.lengths(operand.ty).count();
                let plural = if missing == 1 { "" } else { "s" };
                let error =
                    error(&format!("expected a number, found `{}`", self.types.name(operand.ty)))
                        .help(format!("add {missing} subscript{plural} to get an element"));
                self.with_declaration(error, operand)
            }
            Ty::Void => error("this call gives no value to use")
                .label("its result is `void`")
                .help("make the call a statement of its own"),
            Ty::String => error("a string can only be the format of `putf` or `printf`")
                .help("keep characters in an `int` array, as their codes"),
            _ => return Ty::Error,
        };
        self.error(error);
        Ty::Error
    }

    #[cold]
    pub(super) fn no_int(&mut self, operand: &Operand, role: &str) {
        if operand.ty == Ty::Float {
            let error = Diagnostic::error(operand.span, format!("{role} must be an `int`"));
            self.error(
                error
                    .label("this is a `float`")
                    .help("to truncate it, store it in an `int` or a `const int` first"),
            );
        } else {
            self.no_number(operand);
        }
    }

    #[cold]
    pub(super) fn no_array(&mut self, operand: &Operand, span: Span) -> Ty {
        if let Some(binding) = operand.variable.expand() {
            let name = self.text(self.scopes[binding].name.span);
            let message = match self.scopes[binding].meaning.ty {
                Ty::Array(_) => format!("too many subscripts for `{name}`"),
                _ => format!("`{name}` is not an array"),
            };
            self.error(self.with_declaration(Diagnostic::error(span, message), operand));
        }
        Ty::Error
    }

    #[cold]
    pub(super) fn no_target(&mut self, target: &Operand) {
        let error = |message: String| Diagnostic::error(target.span, message);
        let variable = target.variable.map(|binding| &self.scopes[binding]);
        let name = variable.map_or("", |variable| self.text(variable.name.span));
        let error = match target.ty {
            Ty::Error => return,
            _ if variable.is_some_and(|variable| variable.meaning.constant) => {
                error(format!("cannot assign to the constant `{name}`"))
                    .help("delete `const` to make it a variable")
            }
            Ty::Array(_) => error(format!("cannot assign to the array `{name}`"))
                .help("assign to its elements, one by one"),
            _ => error("cannot assign to this".to_owned())
                .help("only a variable or an element stands before `=`; to compare, write `==`"),
        };
        self.error(self.with_declaration(error, target));
    }

    #[cold]
    pub(super) fn wrong_return(&mut self, value: Option<&Operand>, result: Ty, span: Span) {
        let Some(function) = self.scopes.find(Kind::Return.symbol()) else { return };
        let function = self.scopes[function].name.span;
        let error = match value {
            Some(value) => Diagnostic::error(value.span, "a `void` function returns no value")
                .help("write `return;`, or give the function a result type"),
            None => Diagnostic::error(span, "this `return` needs a value")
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
        if argument.ty == Ty::Void {
            self.no_number(argument);
            return;
        }
        let message = format!(
            "argument {} of `{}` must be `{}`",
            position + 1,
            self.text(callee.span),
            self.types.name(wanted)
        );
        let label = format!("this is `{}`", self.types.name(argument.ty));
        let mut error = Diagnostic::error(argument.span, message).label(label);
        if self.functions[callee.symbol].is_some() {
            error = error.related(callee.span, "defined here");
        }
        self.error(match (argument.ty, wanted) {
            (Ty::Array(_), Ty::Int | Ty::Float) => error.help("add subscripts to pass an element"),
            (Ty::Int | Ty::Float, Ty::Array(_)) => error.help("pass an array, or a row of one"),
            (Ty::String, _) => error
                .help("only `putf` and `printf` take a string, as their format; there is no `%s`"),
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
        self.not_constant(
            Diagnostic::error(name.span, message).related(binding.name.span, "declared here"),
        );
    }

    /// One expression is reported once for not being constant.
    #[cold]
    pub(super) fn not_constant(&mut self, error: Diagnostic) {
        if !std::mem::replace(&mut self.constancy.failed, true) {
            let note = "dimensions, and the initialisers of globals and constants, \
                        may use only numbers and `const` names";
            self.error(error.note("note", note));
        }
    }

    /// Adds the declaration of the variable that `operand` names, if it names one.
    pub(super) fn with_declaration(&self, error: Diagnostic, operand: &Operand) -> Diagnostic {
        let Some(binding) = operand.variable.expand() else { return error };
        let (name, meaning) = (self.scopes[binding].name, self.scopes[binding].meaning);
        let constant = if meaning.constant { "const " } else { "" };
        error.related(
            name.span,
            format!("declared here as `{constant}{}`", self.types.name(meaning.ty)),
        )
    }
}

fn suggest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    // Every name of two letters is close to `if` or `do`.
    let keyword = || closest(name, keywords()).filter(|_| name.len() > 3);
    closest(name, candidates).or_else(keyword).map(|meant| format!("did you mean `{meant}`?"))
}
