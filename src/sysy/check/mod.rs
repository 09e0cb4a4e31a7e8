//! The checker: scopes, typing rules, and the emission of straight-line code.
//!
//! Both lowerings call it in the order of evaluation. It makes no branch.

mod call;
mod constant;
mod declaration;
mod expression;
mod format;
mod function;
mod initialiser;
mod library;
mod lints;
mod messages;
mod operand;
mod record;
mod report;
mod skipped;
mod switch;
mod synthesis;
mod types;
mod typing;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashSet;

pub use operand::Operand;
use operand::{Form, RECENT_INTS};
pub use skipped::unset_skipped_variables;
pub use switch::Labels;

use super::Options;
use super::derivation::Rule;
use super::dialect::{Dialect, Feature};
use super::scopes::Scopes;
use super::syntax::known;
use crate::ir::{Builder, Const, Func, Global, Module, Slot, Value};
use crate::source::{SourceFile, Span, Symbol};
use constant::Constancy;
use declaration::Definition;
use function::{EarlyArgument, Header, Signature};
use library::Imports;
use lints::Lints;
use record::Recorder;
use report::{Findings, Unknown};
use types::{Ty, Types};

pub struct Checker<'s> {
    pub builder: Builder,
    /// Its names stay with the parser until the end.
    module: Module,
    file: &'s SourceFile,
    dialect: Dialect,
    scopes: Scopes<Meaning>,
    types: Types,
    findings: Findings,
    recorder: Option<Box<Recorder>>,
    lints: Option<Box<Lints>>,

    /// The functions defined, and those known to be defined later.
    signatures: PrimaryMap<Func, Signature>,
    functions: SecondaryMap<Symbol, PackedOption<Func>>,
    /// Whether all of them have been announced.
    pub knows_signatures: bool,
    prototypes: Vec<Signature>,
    /// The types of all their parameters, in runs.
    parameters: Vec<Ty>,
    early_arguments: Vec<EarlyArgument>,
    imports: Imports,
    global_bytes: u64,

    /// The function being compiled.
    header: Header,
    /// Its number, if it is being compiled for the second time.
    reopened: Option<Func>,
    /// The unknown names that it has been told of.
    unknown: FxHashSet<Unknown>,
    /// The variable being declared, and the dimensions of the next.
    definition: Definition,
    dimensions: Vec<Operand>,
    /// The arguments of the open calls, and room for those of one.
    arguments: Vec<Operand>,
    values: Vec<Value>,
    /// The bytes of the strings read. Each waits here until its use says what it becomes.
    strings: Vec<Vec<u8>>,
    constancy: Constancy,
    /// Where the ints lately used may still be among the function's values.
    recent_ints: [Value; RECENT_INTS],
}

/// What a name stands for.
#[derive(Debug, Clone, Copy)]
struct Meaning {
    storage: Storage,
    ty: Ty,
    constant: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Storage {
    Local(Slot),
    /// A scalar inside its own initialiser, where it is not set yet.
    Unset(Slot),
    /// An array parameter.
    Pointer(Slot),
    Global(Global),
    /// A constant scalar, which has no storage.
    Number(Const),
    /// A constant inside its own initialiser.
    Unknown,
    Function,
}

impl<'s> Checker<'s> {
    pub fn new(file: &'s SourceFile, options: &Options) -> Self {
        Checker {
            builder: Builder::new(known::main(), Span::NONE, None),
            module: Module::default(),
            file,
            dialect: options.dialect,
            scopes: Scopes::new(),
            types: Types::default(),
            findings: Findings::default(),
            recorder: options.derivations.then(Box::default),
            lints: options.lints.then(Box::default),
            signatures: Default::default(),
            functions: SecondaryMap::new(),
            // At Beihang, a function that is defined further down is simply unknown.
            knows_signatures: options.dialect.is_beihang(),
            prototypes: Vec::new(),
            parameters: Vec::new(),
            early_arguments: Vec::new(),
            imports: Default::default(),
            global_bytes: 0,
            header: Header::default(),
            reopened: None,
            unknown: FxHashSet::default(),
            definition: Definition::default(),
            dimensions: Vec::new(),
            arguments: Vec::new(),
            values: Vec::new(),
            strings: Vec::new(),
            constancy: Constancy::default(),
            recent_ints: [Value::from_u32(0); RECENT_INTS],
        }
    }

    #[inline]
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
            recorder.retract_to(self.scopes.bindings().len());
        }
    }

    /// Records a conclusion, if derivations were asked for, and returns its type.
    #[inline]
    fn conclude(&mut self, rule: Rule, subject: Span, ty: Ty) -> Ty {
        if self.recorder.is_some() {
            self.record(rule, subject, ty);
        }
        ty
    }

    /// Refuses a use of a feature, if the dialect lacks it.
    fn require(&mut self, feature: Feature, span: Span) {
        if let Some(refusal) = self.dialect.refusal(feature, span) {
            self.report(refusal);
        }
    }

    fn text(&self, span: Span) -> &'s str {
        self.file.slice(span)
    }
}
