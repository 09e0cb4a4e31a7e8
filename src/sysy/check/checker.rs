//! The checker's state.

use super::findings::Findings;
use super::meaning::Meaning;
use super::pending::{Calls, Constancy, Definition};
use super::recorder::Recorder;
use super::signatures::{Functions, Header, Signature};
use super::types::{Ty, Types};
use crate::ir::{Builder, Import, Module, Value};
use crate::source::{SourceFile, Span, Symbol};
use crate::sysy::derivation::Rule;
use crate::sysy::dialect::{Dialect, Feature};
use crate::sysy::library::Library;
use crate::sysy::options::Options;
use crate::sysy::scopes::Scopes;
use crate::sysy::syntax::{Name, known};

/// How many int constants are remembered, to be used again.
pub const RECENT_INTS: usize = 128;

/// Checks one file, and builds its IR. Each file beside this one adds the methods for a construct.
pub struct Checker<'s> {
    pub(super) file: &'s SourceFile,
    pub(super) dialect: Dialect,

    // What is known.
    pub(super) scopes: Scopes<Meaning>,
    pub(super) types: Types,
    pub(super) functions: Functions,

    // What is being read.
    pub(super) header: Header,
    pub(super) definition: Definition,
    pub(super) calls: Calls,
    pub(super) constancy: Constancy,

    // What is made.
    pub builder: Builder,
    /// Where the ints lately used may still be among the function's values.
    pub(super) recent_ints: [Value; RECENT_INTS],
    pub(super) output: Output,

    // What is said of it.
    pub(super) findings: Findings,
    /// Whether to warn of beginners' mistakes.
    pub(super) lints: bool,
    pub(super) recorder: Option<Box<Recorder>>,
}

/// The program so far, except for the function being compiled.
#[derive(Debug, Default)]
pub struct Output {
    /// Its names stay with the parser until the end.
    pub module: Module,
    pub global_bytes: u64,
    /// The number of each function of the library that has been called.
    pub imports: [Option<Import>; Library::ALL.len()],
    pub calls_getchar: bool,
}

impl<'s> Checker<'s> {
    pub fn new(file: &'s SourceFile, options: &Options) -> Self {
        // This stands in until the first function begins.
        let main = Name { symbol: known::main(), span: Span::NONE };
        Checker {
            file,
            dialect: options.dialect,
            scopes: Scopes::new(),
            types: Types::default(),
            // At Beihang, a function that is defined further down is simply unknown.
            functions: Functions {
                looked_ahead: options.dialect.is_beihang(),
                ..Functions::default()
            },
            header: Header::new(Signature::new(main, None, 0), false),
            definition: Definition::default(),
            calls: Calls::default(),
            constancy: Constancy::default(),
            builder: Builder::new(main.symbol, main.span, None),
            recent_ints: [Value::from_u32(0); RECENT_INTS],
            output: Output::default(),
            findings: Findings::default(),
            lints: options.lints,
            recorder: options.derivations.then(Box::default),
        }
    }

    pub fn is_declared(&self, name: Symbol) -> bool {
        self.scopes.find(name).is_some()
    }

    pub fn scope_depth(&self) -> usize {
        self.scopes.depth()
    }

    pub fn enter_scope(&mut self) {
        self.scopes.enter();
    }

    pub fn leave_scope(&mut self) {
        self.scopes.leave();
        if let Some(recorder) = &mut self.recorder {
            recorder.context.truncate(self.scopes.bindings().len());
        }
    }

    /// Records a conclusion, if derivations were asked for, and returns its type.
    pub(super) fn conclude(&mut self, rule: Rule, subject: Span, ty: Ty) -> Ty {
        if self.recorder.is_some() {
            self.record(rule, subject, ty);
        }
        ty
    }

    #[cold]
    fn record(&mut self, rule: Rule, subject: Span, ty: Ty) {
        let name = (ty != Ty::Error).then(|| self.types.name(ty));
        let condition = match rule {
            Rule::Var => name.as_ref().map(|ty| format!("{} : {ty} ∈ Γ", self.text(subject))),
            Rule::Return => Some(format!("return : {} ∈ Γ", self.types.name(self.result_type()))),
            Rule::Break => Some("inside a loop or switch".to_owned()),
            Rule::Continue => Some("inside a loop".to_owned()),
            Rule::Label => Some("inside a switch".to_owned()),
            _ => None,
        };
        if let Some(recorder) = &mut self.recorder {
            recorder.conclude(rule, subject, name, condition);
        }
    }

    /// The result type of the function being read.
    pub(super) fn result_type(&self) -> Ty {
        Ty::of_result(self.header.signature.result)
    }

    /// Refuses a use of a feature, if the dialect lacks it.
    pub(super) fn require(&mut self, feature: Feature, span: Span) {
        if let Some(refusal) = self.dialect.refusal(feature, span) {
            self.report(refusal);
        }
    }

    pub(super) fn text(&self, span: Span) -> &'s str {
        self.file.slice(span)
    }
}
