//! The module that the optimiser works in. It has the program's globals, and bodies only for
//! the functions of one promotion: the hot one, and as many of its callees as are worth reading.

use rustc_hash::FxHashSet;

use super::lift::lift;
use crate::ir::{Func, Function, Module, verify_function};
use crate::threaded::globals::Globals;
use crate::threaded::interpreter::Linked;

/// Callees further down are seldom inlined. Without this limit, each function of a long chain of
/// calls would be read again for each of those above it.
const MAX_CALL_DEPTH: usize = 10;

#[derive(Default)]
pub struct Scratch {
    pub module: Module,
    /// The hot function, and then the callees of each function that was lifted.
    pub funcs: Vec<Func>,
}

impl Scratch {
    /// Starts a promotion of `function`. `func` is `None` for an outlined loop, which gets a new one.
    /// Only a listing needs the names.
    pub fn open(
        &mut self,
        program: &Module,
        func: Option<Func>,
        function: Function,
        with_names: bool,
    ) -> Func {
        let module = &mut self.module;
        // The optimiser's own tables follow the program's globals, and stay.
        if module.globals.is_empty() {
            (module.globals, module.main) = (program.globals.clone(), program.main);
        }
        // A Forth program goes on growing as it runs.
        module.imports.clone_from(&program.imports);
        if with_names {
            (module.names, module.texts) = (program.names.clone(), program.texts.clone());
        }
        let mut functions: Vec<Function> = std::mem::take(&mut module.functions).into();
        functions.truncate(program.functions.len());
        functions.extend(program.functions.values().skip(functions.len()).map(Function::header));
        module.functions = functions.into();

        let root = func.unwrap_or_else(|| module.functions.push(function.header()));
        module.functions[root] = function;
        self.funcs = vec![root];
        root
    }

    /// Lifts the callees, the nearest first, until they have this many words of code in all.
    pub fn lift_callees(
        &mut self,
        program: &Module,
        linked: &Linked,
        globals: &Globals,
        mut budget: usize,
    ) {
        let mut is_listed: FxHashSet<Func> = self.funcs.iter().copied().collect();
        let mut callers = 0..1;
        for depth in 0..=MAX_CALL_DEPTH {
            let bodies = self.funcs[callers.clone()].iter().map(|&it| &self.module.functions[it]);
            for callee in bodies.flat_map(Function::callees).collect::<Vec<_>>() {
                let Some(loaded) = linked.get(callee) else { continue };
                if !is_listed.insert(callee) {
                    continue;
                }
                self.funcs.push(callee);
                let function = &mut self.module.functions[callee];
                *function = program.functions[callee].header();
                if depth < MAX_CALL_DEPTH
                    && let Some(left) = budget.checked_sub(loaded.first.words())
                    && let Some(lifted) = lift(program, linked, globals, callee)
                {
                    (*function, budget) = (lifted.function, left);
                }
            }
            callers = callers.end..self.funcs.len();
        }
    }

    /// Whether the optimiser may be given these functions.
    pub fn is_valid(&self) -> bool {
        let mut bodies = self.funcs.iter().map(|&func| &self.module.functions[func]);
        bodies.all(|it| !it.has_body() || verify_function(&self.module, it).is_ok())
    }

    /// Ends a promotion, and frees its IR.
    pub fn close(&mut self) {
        for func in self.funcs.drain(..) {
            self.module.functions[func] = self.module.functions[func].header();
        }
    }
}
