//! The single pass set against the AST lowering: what each costs, and whether they agree.

mod behaviour;
mod equivalence;
mod figures;
mod listing;
pub mod report;

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use serde::{Serialize, Serializer};

pub use behaviour::Behaviour;
pub use equivalence::{Difference, first_difference};
pub use figures::Figures;
pub use listing::{Change, Row, side_by_side};

use crate::diagnostic::Diagnostic;
use crate::ir::Module;
use crate::source::{SourceFile, Sources};
use crate::sysy::{self, Lowering};
use figures::Measured;

/// One thing for each lowering.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Both<T> {
    /// That of the single pass.
    pub single_pass: T,
    /// That of the AST lowering.
    pub ast: T,
}

impl<T> Both<T> {
    /// Applies `map` to each, the single pass's first.
    pub fn map<U>(self, mut map: impl FnMut(T) -> U) -> Both<U> {
        Both { single_pass: map(self.single_pass), ast: map(self.ast) }
    }

    /// Pairs each with the same lowering's in `other`.
    pub fn zip<U>(self, other: Both<U>) -> Both<(T, U)> {
        Both { single_pass: (self.single_pass, other.single_pass), ast: (self.ast, other.ast) }
    }

    /// Borrows each.
    pub fn as_ref(&self) -> Both<&T> {
        Both { single_pass: &self.single_pass, ast: &self.ast }
    }

    /// Each under the name that people know it by.
    fn named(self) -> [(&'static str, T); 2] {
        [(NAMES.single_pass, self.single_pass), (NAMES.ast, self.ast)]
    }
}

const NAMES: Both<&str> = Both { single_pass: "single pass", ast: "AST" };

/// What to compare, beyond the figures and the IR.
pub struct Request<'a> {
    /// Compile this many times, and keep the least time.
    pub repeats: u32,
    /// Keep each function's IR, side by side.
    pub listings: bool,
    /// Run both programs on this input, each for at most this long.
    pub run: Option<(&'a mut dyn Read, Duration)>,
}

/// One program that both lowerings accept.
#[derive(Debug, Serialize)]
pub struct Comparison {
    pub file: String,
    /// Whether the two modules are the same except for their names and their layout.
    pub equivalent: bool,
    pub functions: Vec<FunctionComparison>,
    /// The time is that of the whole compilation, with its globals.
    pub total: Both<Figures>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub behaviour: Option<Behaviour>,
}

/// One function, by both lowerings.
#[derive(Debug, Serialize)]
pub struct FunctionComparison {
    pub name: String,
    #[serde(flatten)]
    pub figures: Both<Figures>,
    /// None if the two are equivalent.
    pub difference: Option<Difference>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diff: Vec<Row>,
}

/// A program that at least one lowering refuses.
#[derive(Debug, Serialize)]
pub struct Refusal {
    pub file: String,
    /// Empty for a lowering that accepts it.
    #[serde(flatten, serialize_with = "first_errors")]
    pub errors: Both<Vec<Diagnostic>>,
    /// What the errors point into.
    #[serde(skip)]
    pub sources: Sources,
}

/// JSON has the message of each lowering's first error, or null.
fn first_errors<S: Serializer>(errors: &Both<Vec<Diagnostic>>, out: S) -> Result<S::Ok, S::Error> {
    errors.as_ref().map(|errors| errors.first().map(Diagnostic::to_string)).serialize(out)
}

/// Compiles `file` both ways. The lowering in `options` is ignored.
pub fn compare(
    sources: &Sources,
    file: &Arc<SourceFile>,
    options: &sysy::Options,
    request: Request,
) -> Result<Comparison, Box<Refusal>> {
    let lowerings = Both { single_pass: Lowering::SinglePass, ast: Lowering::Ast };
    let measured = lowerings.map(|lowering| {
        let options = sysy::Options { lowering, statistics: true, ..options.clone() };
        Measured::new(sources, file, &options, request.repeats)
    });
    let file = file.name().to_owned();
    let modules = measured.as_ref().map(|side| side.compilation.module.as_ref());
    let Both { single_pass: Some(single_pass), ast: Some(ast) } = modules else {
        let sources = measured.single_pass.sources.clone();
        let diagnostics = measured.map(|side| side.compilation.diagnostics);
        let errors = diagnostics.map(|all| all.into_iter().filter(Diagnostic::is_error).collect());
        return Err(Box::new(Refusal { file, errors, sources }));
    };
    let modules = Both { single_pass, ast };

    let (mut functions, mut total) = (Vec::new(), Both::<Figures>::default());
    for funcs in equivalence::paired_functions(modules) {
        let sides = modules.zip(funcs).map(|(module, func)| (module, &module.functions[func]));
        let figures = measured.as_ref().zip(funcs).map(|(side, func)| side.figures(func));
        total += figures;
        functions.push(FunctionComparison {
            name: single_pass.names[sides.single_pass.1.name].to_owned(),
            figures,
            difference: equivalence::first_difference(sides, sources),
            diff: if request.listings { side_by_side(sides) } else { Vec::new() },
        });
    }
    Ok(Comparison {
        file,
        equivalent: same_declarations(modules, functions.len())
            && functions.iter().all(|function| function.difference.is_none()),
        functions,
        total: measured.as_ref().zip(total).map(|(side, sum)| side.total(sum)),
        behaviour: request.run.map(|(input, limit)| Behaviour::new(modules, sources, input, limit)),
    })
}

/// Whether both have the same globals, and no function but the `paired` ones.
fn same_declarations(Both { single_pass, ast }: Both<&Module>, paired: usize) -> bool {
    let mut globals = single_pass.globals.values().zip(ast.globals.values());
    [single_pass, ast].iter().all(|module| module.functions.len() == paired)
        && single_pass.globals.len() == ast.globals.len()
        && globals.all(|(left, right)| {
            let (one, other) = (&left.variable, &right.variable);
            (one.ty, &one.dims, &left.init) == (other.ty, &other.dims, &right.init)
        })
}

impl Comparison {
    /// Whether nothing that was compared differs.
    pub fn agrees(&self) -> bool {
        self.equivalent && self.behaviour.as_ref().is_none_or(|behaviour| behaviour.same)
    }
}

impl Refusal {
    pub fn is_by_both(&self) -> bool {
        !self.errors.single_pass.is_empty() && !self.errors.ast.is_empty()
    }
}
