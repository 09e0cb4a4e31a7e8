//! One row of a table of primitives.

use crate::forth::dictionary::{Behavior, Xt};
use crate::forth::lower::{ANY_EFFECTS, Lowering, Prototype, StackOp, effects, on_data};
use crate::forth::memory::Variable;
use crate::forth::system::{Forth, Runner, Serve, ServeDirectly};
use crate::forth::throw::Throw;
use crate::ir::{Import, Type};
use crate::threaded::{Routine, Service};

/// What runs a word, what lowering makes of it, and the marks for its header.
#[derive(Debug, Clone, Copy)]
pub(in crate::forth) struct Primitive {
    name: &'static str,
    runner: Runner,
    lowering: Lowering,
    /// What compiling the word does, if that is not to compile a call.
    compilation: Option<Serve>,
    immediate: bool,
    compile_only: bool,
    private: bool,
}

impl Primitive {
    pub const fn new(name: &'static str, runner: Runner) -> Self {
        Primitive {
            name,
            runner,
            lowering: Lowering::Host(ANY_EFFECTS),
            compilation: None,
            immediate: false,
            compile_only: false,
            private: false,
        }
    }

    pub(super) const fn lowered(self, lowering: Lowering) -> Self {
        Primitive { lowering, ..self }
    }

    pub(super) const fn compiled_by(self, compilation: Serve) -> Self {
        Primitive { compilation: Some(compilation), ..self }
    }

    pub(super) const fn immediate(self) -> Self {
        Primitive { immediate: true, ..self }
    }

    pub(super) const fn compile_only(self) -> Self {
        Primitive { compile_only: true, ..self }
    }

    /// Only the word sets can use it.
    pub(super) const fn private(self) -> Self {
        Primitive { private: true, ..self }
    }

    /// Runs while a definition is being compiled, and only then.
    pub(super) const fn compiling(self) -> Self {
        self.immediate().compile_only()
    }
}

/// A word that becomes IR instructions, or none at all.
pub const fn inline(name: &'static str, op: StackOp) -> Primitive {
    special(name, Lowering::Inline(op))
}

/// A word that lowering has a case for.
pub const fn special(name: &'static str, lowering: Lowering) -> Primitive {
    Primitive::new(name, Runner::Lowered).lowered(lowering)
}

/// A word that needs only its operands and the arena.
pub const fn routine(
    name: &'static str,
    params: &'static [Type],
    result: Option<Type>,
    routine: Routine,
) -> Primitive {
    let prototype = Prototype { params, result };
    Primitive::new(name, Runner::Routine(routine)).lowered(Lowering::Routine(prototype))
}

/// A word that takes and gives fixed numbers of cells.
pub const fn fixed(name: &'static str, takes: i32, gives: i32, serve: Serve) -> Primitive {
    host(name, serve).lowered(Lowering::Host(on_data(takes, gives)))
}

/// The same, for a word that machine code can call without being suspended.
pub const fn direct(name: &'static str, takes: i32, gives: i32, serve: ServeDirectly) -> Primitive {
    Primitive::new(name, Runner::Direct(serve)).lowered(Lowering::Host(on_data(takes, gives)))
}

/// A word with a fixed effect that `IS` can change. It runs the token in `vector`.
pub const fn vectored(name: &'static str, takes: i32, gives: i32, vector: Variable) -> Primitive {
    Primitive::new(name, Runner::Vector(vector)).lowered(Lowering::Host(on_data(takes, gives)))
}

/// A word that takes and gives fixed numbers of cells, and also takes one float.
pub const fn with_float(name: &'static str, takes: i32, gives: i32, serve: Serve) -> Primitive {
    host(name, serve).lowered(Lowering::Host(effects((takes, gives), (0, 0), (1, 0))))
}

/// A word that needs the whole data stack and float stack.
pub const fn host(name: &'static str, serve: Serve) -> Primitive {
    Primitive::new(name, Runner::Host(serve))
}

impl Forth {
    pub(in crate::forth) fn add_primitive(&mut self, primitive: &Primitive) -> Result<(), Throw> {
        let mut compilation: Option<Xt> = None;
        if let Some(serve) = primitive.compilation {
            let import = self.add_import(&host(primitive.name, serve));
            compilation = Some(self.add_word(primitive.name, Behavior::Primitive(import))?);
        }
        let import = self.add_import(primitive);
        let xt = self.define(primitive.name, Behavior::Primitive(import))?;
        let word = &mut self.dictionary[xt];
        (word.immediate, word.compile_only) = (primitive.immediate, primitive.compile_only);
        (word.private, word.compilation) = (primitive.private, compilation.into());
        Ok(())
    }

    pub(super) fn add_import(&mut self, primitive: &Primitive) -> Import {
        let import = self.code.add_import(primitive.name, primitive.lowering);
        self.runners.push(primitive.runner);
        self.machine.services[import] = match primitive.runner {
            Runner::Routine(routine) => Service::Routine(routine),
            Runner::Direct(_) | Runner::Vector(_) => Service::Offer,
            _ => Service::Suspend,
        };
        import
    }
}
