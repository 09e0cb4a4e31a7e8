//! A compilation, of either language, with what the compiler recorded on the way.

use std::sync::Arc;

use super::trace::TraceView;
use crate::analysis;
use crate::control::Trace;
use crate::diagnostic::Diagnostic;
use crate::forth;
use crate::ir::{Func, Module};
use crate::source::{SourceFile, Sources};
use crate::sysy::{self, derivation::Derivations};

/// All that the views of one program are made from.
pub struct Traced {
    /// The program's file, and those of the Forth that was loaded.
    pub sources: Sources,
    /// The program's file.
    pub file: Arc<SourceFile>,
    /// Its errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// The IR that the trace's steps built. A SysY program with an error has none.
    pub(super) module: Option<Module>,
    pub(super) by_language: ByLanguage,
    trace: Trace,
    /// The function of each of the trace's definitions.
    functions: Vec<Func>,
}

/// What only one language has.
pub(super) enum ByLanguage {
    Sysy {
        derivations: Derivations,
        /// What the AST lowering made, if it was asked and accepts the program.
        from_tree: Option<Module>,
    },
    /// The words as they run, where [`Traced::module`] has them as they were written.
    Forth { lowered: Module },
}

impl Traced {
    /// Compiles SysY, and records the trace alone.
    pub fn sysy(mut sources: Sources, file: Arc<SourceFile>, options: &sysy::Options) -> Traced {
        let options = sysy::Options { trace: true, ..options.clone() };
        let sysy::Compilation { module, diagnostics, trace, derivations, .. } =
            sysy::compile(&mut sources, &file, &options);
        // A function that is called before its definition is numbered at the call.
        let mut functions: Vec<_> = module.iter().flat_map(|module| &module.functions).collect();
        functions.sort_by_key(|(_, function)| function.span);
        let functions = functions.into_iter().map(|(func, _)| func).collect();
        let by_language = ByLanguage::Sysy { derivations, from_tree: None };
        Traced { sources, file, diagnostics, module, by_language, trace, functions }
    }

    /// Compiles SysY for a page: with the derivations, the warnings and the AST lowering too.
    pub fn sysy_in_full(
        sources: Sources,
        file: Arc<SourceFile>,
        options: &sysy::Options,
    ) -> Traced {
        let deriving = sysy::Options { derivations: true, lints: true, ..options.clone() };
        let mut traced = Traced::sysy(sources, file, &deriving);
        if let Some(module) = &traced.module
            && let ByLanguage::Sysy { from_tree, .. } = &mut traced.by_language
        {
            traced.diagnostics.extend(analysis::warnings(module));
            traced.diagnostics.sort_by_key(|warning| warning.primary.span);
            let options = sysy::Options { lowering: sysy::Lowering::Ast, ..options.clone() };
            *from_tree = sysy::compile(&mut traced.sources.clone(), &traced.file, &options).module;
        }
        traced
    }

    /// Runs Forth, which is the only way to compile it.
    pub fn forth(mut sources: Sources, file: Arc<SourceFile>, options: forth::Options) -> Traced {
        let options = forth::Options { optimize: false, ..options };
        let forth::Examination { functions, written, lowered, trace, diagnostics, .. } =
            forth::examine(&mut sources, &file, options);
        let (module, by_language) = (Some(written), ByLanguage::Forth { lowered });
        Traced { sources, file, diagnostics, module, by_language, trace, functions }
    }

    /// False for SysY.
    pub fn is_forth(&self) -> bool {
        matches!(self.by_language, ByLanguage::Forth { .. })
    }

    /// The error at which the views stop, if there is one.
    pub fn first_error(&self) -> Option<&Diagnostic> {
        self.diagnostics.iter().find(|found| found.is_error())
    }

    /// The steps of the function with this name, or of all, up to the first error.
    pub fn view(&self, function: Option<&str>) -> TraceView<'_> {
        let made = self.module.as_ref().map(|module| (module, self.functions.as_slice()));
        let mut view = TraceView::new(&self.trace, &self.sources, made);
        if let Some(name) = function {
            // Forth's names are the same in any letter case.
            let is_named =
                |it: &str| if self.is_forth() { it.eq_ignore_ascii_case(name) } else { it == name };
            view.definitions.retain(|definition| is_named(definition.name));
        }
        // The SysY compiler goes on after an error, to find the others. An error about the
        // whole file, such as having no `main`, stands at its very start.
        if let Some(error) = self.first_error()
            && !self.is_forth()
            && self.file.contains(error.primary.span)
            && error.primary.span.end > self.file.span().start
        {
            view.stop_after(error.primary.span.start);
        }
        view
    }
}
