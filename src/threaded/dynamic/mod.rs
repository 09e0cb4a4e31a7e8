//! Dynamic superinstructions: the optimised IR of hot threaded code becomes machine code,
//! through Cranelift.
//!
//! `translate` walks a function's blocks, and `arithmetic`, `memory` and `calls` give each
//! instruction's code, with the same checks in the same order as its handler makes. `vector`
//! speeds up innermost loops. `runtime` is all that the code knows of the machine. Nothing here
//! runs the code: `interpreter::native` does.

mod arithmetic;
mod calls;
mod memory;
pub mod runtime;
mod translate;
mod vector;

use cranelift_codegen::Context;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module as _, default_libcall_names};

use super::globals::Globals;
use super::interpreter::Interpreter;
use super::promotion::NewCode;
use super::unit::HiddenCalls;
use crate::ir::{Func, Module, Type, verify_function};
use crate::optimize::Target;
use runtime::{Compiled, MAX_FRAME_BYTES};
use translate::{Surroundings, Translation};

/// Arguments pass through the room that is left after any frame, which holds this many.
const MAX_ARGUMENTS: usize = 1000;

/// Starts Cranelift when it is first needed, and keeps its buffers from one function to the next.
pub struct Backend {
    polls: bool,
    lists_code: bool,
    /// None until it is known whether machine code can run here.
    cranelift: Option<Option<Box<Cranelift>>>,
}

struct Cranelift {
    isa: OwnedTargetIsa,
    context: Context,
    variables: FunctionBuilderContext,
}

impl Backend {
    pub fn new(polls: bool, lists_code: bool) -> Self {
        Backend { polls, lists_code, cranelift: None }
    }

    /// False on a processor that is not supported, and where the system refuses executable
    /// memory or a native stack.
    pub fn is_usable(&mut self, interpreter: &mut Interpreter) -> bool {
        let start = || {
            let isa = host_isa()?;
            memmap2::MmapMut::map_anon(1).ok()?.make_exec().ok()?;
            let (context, variables) = (Context::new(), FunctionBuilderContext::new());
            let cranelift = Box::new(Cranelift { isa, context, variables });
            if interpreter.has_native_stack() { Some(cranelift) } else { None }
        };
        self.cranelift.get_or_insert_with(start).is_some()
    }

    /// The machine code of one function of `module`. None if that is past a limit.
    pub fn compile(
        &mut self,
        interpreter: &Interpreter,
        globals: &Globals,
        module: &Module,
        func: Func,
    ) -> Option<(Compiled, NewCode)> {
        let Cranelift { isa, context, variables } = &mut **self.cranelift.as_mut()?.as_mut()?;
        let function = &module.functions[func];
        // The code is safe to run only if this holds.
        verify_function(module, function).ok()?;
        let params: Vec<Type> = function.params().map(|slot| function.slots[slot].ty).collect();
        if params.len() > MAX_ARGUMENTS {
            return None;
        }
        let mut jit = JITModule::new(JITBuilder::with_isa(isa.clone(), default_libcall_names()));
        let signature = calls::signature(&params, function.result);
        let body = jit.declare_anonymous_function(&signature).ok()?;
        let (runtime, polls) = (&interpreter.runtime(), self.polls);

        context.clear();
        context.set_disasm(self.lists_code);
        context.func.signature = signature;
        let itself = jit.declare_func_in_func(body, &mut context.func);
        let isa = &**isa;
        let surroundings =
            Surroundings { interpreter, runtime, globals, module, func, itself, polls, isa };
        let Some(Translation { sites, counters, vector_loops }) =
            translate::function(&surroundings, &mut context.func, variables)
        else {
            *variables = FunctionBuilderContext::new();
            return None;
        };
        let defined = jit.define_function(body, context);
        debug_assert!(defined.is_ok(), "{defined:?}\n{}", context.func);
        defined.ok()?;

        let code = context.compiled_code()?;
        let frame = code.buffer.frame_layout()?;
        if frame.frame_to_fp_offset > MAX_FRAME_BYTES {
            return None;
        }
        let place = |slot| {
            frame.stackslots[counters[&slot]].offset as i32 - frame.frame_to_fp_offset as i32
        };
        let hidden_calls = HiddenCalls::of(function, place);
        // Only calls were given a location, which is the number of their site.
        let located = code.buffer.get_srclocs_sorted().iter().filter(|it| !it.loc.is_default());
        let calls = located.map(|it| (it.end, it.loc.bits())).collect();
        let (bytes, listing) = (code.code_buffer().len(), code.vcode.clone().unwrap_or_default());

        context.clear();
        let callee = jit.declare_func_in_func(body, &mut context.func);
        calls::from_frame(&surroundings, &params, callee, &mut context.func, variables);
        let from_frame = jit.declare_anonymous_function(&context.func.signature).ok()?;
        jit.define_function(from_frame, context).ok()?;
        jit.finalize_definitions().ok()?;
        let [start, from_frame] =
            [body, from_frame].map(|id| jit.get_finalized_function(id).expose_provenance());
        let body = start..start + bytes;
        let compiled = Compiled { memory: Some(jit), body, from_frame, sites, calls, hidden_calls };
        Some((compiled, NewCode { target: Target::Machine, bytes, vector_loops, listing }))
    }
}

/// Cranelift for this very processor, with all the instructions that it has.
fn host_isa() -> Option<OwnedTargetIsa> {
    // A backtrace knows the frames of these two.
    if !cfg!(any(target_arch = "x86_64", target_arch = "aarch64")) {
        return None;
    }
    let mut flags = settings::builder();
    let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
    for (name, value) in [
        ("opt_level", "speed"),
        ("enable_verifier", verifies),
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
        // Windows gives a stack its pages one by one.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).ok()?;
    }
    cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()
}
