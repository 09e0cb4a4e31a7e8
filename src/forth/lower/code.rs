//! Every function, as written and as lowered.

use std::rc::Rc;

use cranelift_entity::{PrimaryMap, SecondaryMap};

use super::instruction::{Lowering, Summary};
use super::written::Written;
use crate::forth::throw::{self, Throw};
use crate::ir::{Callee, Func, Function, Import, ImportData, Module};
use crate::source::{Span, Symbol};

/// The most that may be compiled, in words. A definition itself counts as `DEFINITION`.
const CAPACITY: usize = 1 << 23;
const DEFINITION: usize = 16;

/// All that has been compiled.
#[derive(Default)]
pub struct Definitions {
    /// Every function. One has blocks here only from when it is lowered until it is loaded.
    pub module: Module,
    /// Whether it keeps them after that too.
    pub keeps_lowered: bool,
    pub lowerings: PrimaryMap<Import, Lowering>,
    /// If so, all small words are inlined, and cells stay in slots across blocks and calls.
    /// Otherwise only the system's are inlined, and the stacks are simulated within each block.
    pub optimizes: bool,
    /// How much of the capacity is in use.
    pub spent: usize,
    pub(super) bodies: SecondaryMap<Func, Body>,
    /// The last [`Body::serial`] given out.
    definitions: u32,
    /// The numbers of forgotten functions, to use again.
    unused: Vec<Func>,
}

/// What is known of one function beside its IR.
#[derive(Debug, Default, Clone)]
pub(super) struct Body {
    /// None until the definition ends.
    pub written: Option<Rc<Written>>,
    /// Counts the definitions, which unlike functions are the same with and without `optimizes`.
    pub serial: u32,
    /// A word of the system counts as a primitive, and has no return address.
    pub is_system: bool,
    /// Whether this is the inside of a word with `TRY`, which can start at a handler.
    pub resumes: bool,
    pub summary: Option<Summary>,
    /// The version that takes its arguments as parameters.
    pub direct: Option<Func>,
    /// If given, this function does nothing but run that one on a return stack of its own.
    pub isolates: Option<Func>,
    /// What `EXECUTE` runs in its place, if it reaches into its caller's return stack.
    pub guarded: Option<Func>,
}

impl Definitions {
    pub fn add_import(&mut self, name: &'static str, lowering: Lowering) -> Import {
        self.lowerings.push(lowering);
        let (params, result) = match lowering {
            Lowering::Routine(types) | Lowering::Operand(types) => (types.params, types.result),
            _ => (&[][..], None),
        };
        self.module.imports.push(ImportData { name, params, variadic: false, result })
    }

    /// Counts compiled words, so that a program that compiles for ever is stopped.
    pub fn spend(&mut self, words: usize) -> Result<(), Throw> {
        self.spent += words;
        if self.spent > CAPACITY { Err(Throw::new(throw::DICTIONARY_FULL)) } else { Ok(()) }
    }

    /// Adds a function that has no body yet.
    pub fn declare(&mut self, name: Symbol, span: Span, is_system: bool) -> Result<Func, Throw> {
        self.spend(DEFINITION)?;
        let func = self.add_function(name, span);
        self.bodies[func].is_system = is_system;
        Ok(func)
    }

    fn add_function(&mut self, name: Symbol, span: Span) -> Func {
        let function = Function::new(name, span, None);
        let Some(func) = self.unused.pop() else { return self.module.functions.push(function) };
        self.module.functions[func] = function;
        func
    }

    /// Adds a function under the name of another.
    pub(super) fn add_version(&mut self, func: Func) -> Func {
        let Function { name, span, .. } = self.module.functions[func];
        self.add_function(name, span)
    }

    /// Gives a function its body. One with `TRY` only isolates a copy, which can be resumed.
    pub fn define(&mut self, func: Func, written: Written) {
        let has_try = written.callees().any(|callee| {
            matches!(callee, Callee::Import(it) if matches!(self.lowerings[it], Lowering::Try))
        });
        self.definitions = self.definitions.wrapping_add(1);
        let body = &mut self.bodies[func];
        (body.written, body.serial) = (Some(Rc::new(written)), self.definitions);
        body.summary = None;
        if has_try {
            let inside = self.add_version(func);
            self.bodies[inside] =
                Body { resumes: true, direct: None, guarded: None, ..self.bodies[func].clone() };
            self.bodies[func].isolates = Some(inside);
        }
    }

    /// Whether a function does nothing but run another.
    pub fn is_wrapper(&self, func: Func) -> bool {
        self.bodies[func].isolates.is_some()
    }

    /// Adds a function to `family`, with every other that was made of it.
    pub fn add_family(&self, func: Func, family: &mut Vec<Func>) {
        family.push(func);
        let Body { direct, isolates, guarded, .. } = self.bodies[func];
        for relative in [direct, isolates, guarded].into_iter().flatten() {
            self.add_family(relative, family);
        }
    }

    /// Frees functions that nothing calls any more.
    pub fn forget(&mut self, funcs: &[Func]) {
        for &func in funcs {
            let function = &mut self.module.functions[func];
            *function = Function::new(function.name, Span::NONE, None);
            self.bodies[func] = Body::default();
        }
        self.unused.extend_from_slice(funcs);
    }
}
