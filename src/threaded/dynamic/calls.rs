//! Machine code for calls: of machine code, of threaded code, of the host and of routines.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    self as clif, AbiParam, BlockArg, InstBuilder, MemFlagsData, Signature, SourceLoc, types,
};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};

use super::MAX_ARGUMENTS;
use super::translate::{Check, IN_BOUNDS, Surroundings, Translated, Translator, parts};
use crate::ir::{Callee, Func, Import, Type, Value};
use crate::threaded::frame::{ArgumentPlaces, HEADER_BYTES, host_argument};
use crate::threaded::{Fault, Service};

/// How machine code calls machine code. This convention has the most registers for arguments.
pub fn signature(params: &[Type], result: Option<Type>) -> Signature {
    let registers = |types: &[Type]| {
        types.iter().flat_map(|&ty| parts(ty)).map(|&it| AbiParam::new(it)).collect()
    };
    let (params, returns) = (registers(params), registers(result.as_slice()));
    Signature { params, returns, call_conv: CallConv::Tail }
}

/// How Rust calls it and is called: with 64-bit integers.
fn rust_signature(around: &Surroundings, params: usize) -> Signature {
    let integer = AbiParam::new(types::I64);
    let call_conv = around.isa.default_call_conv();
    Signature { params: vec![integer; params], returns: vec![integer], call_conv }
}

/// Writes the function that calls `body` with the arguments in a threaded frame.
pub fn from_frame(
    around: &Surroundings,
    params: &[Type],
    body: clif::FuncRef,
    target: &mut clif::Function,
    variables: &mut FunctionBuilderContext,
) {
    target.signature = rust_signature(around, 1);
    // The two may be given memory that is too far apart for a relative call.
    target.dfg.ext_funcs[body].colocated = false;
    let mut b = FunctionBuilder::new(target, variables);
    let entry = b.create_block();
    let frame = b.append_block_param(entry, types::I64);
    b.switch_to_block(entry);
    let (mut arguments, mut places) = (Vec::new(), ArgumentPlaces::FIRST);
    for &ty in params {
        let place = places.take(ty.is_pointer()) as i32;
        let first = b.ins().load(parts(ty)[0], IN_BOUNDS, frame, place);
        if ty.is_pointer() {
            // A frame has the offset, the base in words from the core, and the length.
            let words = b.ins().uload32(IN_BOUNDS, frame, place + 8);
            let bytes = b.ins().ishl_imm_s(words, 2);
            let base = b.ins().iadd_imm_s(bytes, around.runtime.core as i64);
            arguments.extend([base, first, b.ins().uload32(IN_BOUNDS, frame, place + 12)]);
        } else {
            arguments.push(first);
        }
    }
    let call = b.ins().call(body, &arguments);
    let bits = match b.inst_results(call).first() {
        Some(&result) => to_bits(&mut b, result),
        None => b.ins().iconst(types::I64, 0),
    };
    b.ins().return_(&[bits]);
    b.seal_all_blocks();
    b.finalize(around.isa.frontend_config());
}

fn to_bits(b: &mut FunctionBuilder, mut number: clif::Value) -> clif::Value {
    let ty = b.func.dfg.value_type(number);
    if ty.is_float() {
        number = b.ins().bitcast(ty.as_int(), MemFlagsData::new(), number);
    }
    if ty.bits() == 64 { number } else { b.ins().uextend(types::I64, number) }
}

fn from_bits(b: &mut FunctionBuilder, bits: clif::Value, ty: Type) -> clif::Value {
    let ty = parts(ty)[0];
    let integer = if ty.bits() == 64 { bits } else { b.ins().ireduce(types::I32, bits) };
    if ty.is_float() { b.ins().bitcast(ty, MemFlagsData::new(), integer) } else { integer }
}

impl Translator<'_> {
    /// Gives the result of a call that has one. None if the call cannot be translated.
    pub fn call(
        &mut self,
        value: Value,
        callee: Callee,
        args: &[Value],
        result: Option<Type>,
    ) -> Option<Option<clif::Value>> {
        if args.len() > MAX_ARGUMENTS {
            return None;
        }
        let import = match callee {
            Callee::Func(func) => return self.call_function(value, func, args, result),
            Callee::Import(import) => import,
        };
        let bits = match self.around.interpreter.services[import] {
            Service::Routine(routine) => self.call_routine(value, routine as usize, args)?,
            Service::Offer | Service::Suspend => self.call_host(value, import, args)?,
        };
        Some(result.map(|ty| from_bits(&mut self.b, bits, ty)))
    }

    fn call_function(
        &mut self,
        value: Value,
        func: Func,
        args: &[Value],
        result: Option<Type>,
    ) -> Option<Option<clif::Value>> {
        let callee = self.around.interpreter.known_callee(func)?;
        let types = args.iter().map(|&arg| self.function.type_of(arg));
        if callee.description.result != result
            || !types.eq(callee.description.params.iter().map(|&ty| Some(ty)))
        {
            return None;
        }
        self.check_depth(value);
        let site = self.site(Some(value), Fault::Unreachable);
        let arguments: Vec<_> = args.iter().flat_map(|&arg| self.parts_of(arg)).collect();
        let signature = signature(&callee.description.params, result);
        let returned = if func == self.around.func {
            let itself = self.around.itself;
            self.at_site(site, |b| b.ins().call(itself, &arguments))
        } else if callee.native != 0 {
            let (signature, code) =
                (self.b.import_signature(signature), self.address(callee.native));
            self.at_site(site, |b| b.ins().call_indirect(signature, code, &arguments))
        } else {
            // It is threaded code for now, and may be machine code by the time of the call.
            let code = self.load_at(callee.native_at);
            self.call_native_or_else(site, (code, signature, &arguments), result, |this, site| {
                let (free, mut places) =
                    (this.load_at(this.around.runtime.free), ArgumentPlaces::FIRST);
                for &arg in args {
                    let is_pointer = this.function.is_pointer(arg);
                    this.store_argument(arg, free, HEADER_BYTES + places.take(is_pointer));
                }
                let threaded = this.address(callee.threaded);
                this.call_helper(this.around.runtime.helpers.call, site, &[threaded])
            })
        };
        self.reload_tops();
        Some(returned)
    }

    pub fn execute(&mut self, value: Value, token: Value) {
        self.check_depth(value);
        let (runtime, site) = (self.around.runtime, self.site(Some(value), Fault::Unreachable));
        let (token, count) = (self.number(token), self.load_at(runtime.token_count));
        // Each token has two addresses: of its threaded code, and of its machine code or 0.
        let is_unknown = self.b.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, token, count);
        let nothing = |this: &mut Self| this.wide(0);
        let code = self.either(is_unknown, nothing, |this| {
            let (table, bytes) = (this.load_at(runtime.tokens), this.b.ins().ishl_imm_s(token, 4));
            let entry = this.b.ins().iadd(table, bytes);
            this.b.ins().load(types::I64, IN_BOUNDS, entry, 8)
        });
        self.call_native_or_else(site, (code, signature(&[], None), &[]), None, |this, site| {
            this.call_helper(runtime.helpers.execute, site, &[token])
        });
        self.reload_tops();
    }

    /// Calls `code`, unless it is 0. Then `slowly` makes the call, and gives its result's bits.
    fn call_native_or_else(
        &mut self,
        site: u32,
        (code, signature, arguments): (clif::Value, Signature, &[clif::Value]),
        result: Option<Type>,
        slowly: impl FnOnce(&mut Self, clif::Value) -> clif::Value,
    ) -> Option<clif::Value> {
        let done = self.b.create_block();
        let returned = result.map(|ty| self.b.append_block_param(done, parts(ty)[0]));
        let is_threaded = self.b.ins().icmp_imm_s(IntCC::Equal, code, 0);
        self.if_rarely(is_threaded, |this| {
            let site = this.wide(site);
            let bits = slowly(this, site);
            let returned = result.map(|ty| BlockArg::Value(from_bits(&mut this.b, bits, ty)));
            this.b.ins().jump(done, returned.as_slice());
        });
        let signature = self.b.import_signature(signature);
        let native = self.at_site(site, |b| b.ins().call_indirect(signature, code, arguments));
        self.b.ins().jump(done, native.map(BlockArg::Value).as_slice());
        self.b.seal_block(done);
        self.b.switch_to_block(done);
        returned
    }

    /// Makes a call whose return address a backtrace can turn into its site.
    fn at_site(
        &mut self,
        site: u32,
        call: impl FnOnce(&mut FunctionBuilder) -> clif::Inst,
    ) -> Option<clif::Value> {
        self.b.set_srcloc(SourceLoc::new(site));
        let call = call(&mut self.b);
        self.b.set_srcloc(SourceLoc::default());
        self.b.inst_results(call).first().copied()
    }

    /// Faults at a call if the native stack is full, or the frames that hold the arrays are.
    fn check_depth(&mut self, call: Value) {
        if !self.needs(Check::Depth) {
            return;
        }
        let limit = self.load_at(self.around.runtime.stack_limit);
        let stack = self.b.ins().get_stack_pointer(types::I64);
        let is_full = self.b.ins().icmp(IntCC::UnsignedLessThan, stack, limit);
        self.check(is_full, Some(call), Fault::CallsTooDeep);
        if self.arrays.start.is_some() {
            let free = self.load_at(self.around.runtime.free);
            let is_full = self.is_past_frames(free);
            self.check(is_full, Some(call), Fault::CallsTooDeep);
        }
    }

    fn call_host(&mut self, value: Value, import: Import, args: &[Value]) -> Option<clif::Value> {
        let helper = match self.around.interpreter.services[import] {
            Service::Offer => self.around.runtime.helpers.offer,
            _ => self.around.runtime.helpers.host,
        };
        let form = self.store_host_arguments(args)?;
        let site = self.site(Some(value), Fault::Unreachable);
        let (site, import, form) = (self.wide(site), self.wide(import.as_u32()), self.wide(form));
        let bits = self.call_helper(helper, site, &[import, form]);
        self.reload_tops();
        Some(bits)
    }

    /// Ends a loop's function: returns, with the arguments of `LEAVE` where the host's would be.
    pub fn leave(&mut self, args: &[Value]) -> Option<()> {
        if self.function.result.is_some() {
            return None;
        }
        self.release_arrays();
        self.store_host_arguments(args)?;
        self.b.ins().return_(&[]);
        Some(())
    }

    /// Gives their count, and above that a bit for each pointer.
    fn store_host_arguments(&mut self, args: &[Value]) -> Option<i64> {
        if args.len() > MAX_ARGUMENTS {
            return None;
        }
        let (free, mut pointers) = (self.load_at(self.around.runtime.free), 0u32);
        for (&arg, index) in args.iter().zip(0..) {
            if self.function.type_of(arg)?.is_pointer() {
                pointers |= 1u32.checked_shl(index)?;
            }
            self.store_argument(arg, free, host_argument(index));
        }
        Some(i64::from(pointers) << 32 | args.len() as i64)
    }

    /// Writes a value as threaded code would have it in a frame.
    fn store_argument(&mut self, arg: Value, frame: clif::Value, place: u32) {
        let place = place as i32;
        let Translated::Pointer(pointer) = self.operand(arg) else {
            let number = self.number(arg);
            self.b.ins().store(IN_BOUNDS, number, frame, place);
            return;
        };
        let (offset, length) = (self.offset(pointer), self.length(pointer));
        let bytes = self.b.ins().iadd_imm_s(pointer.base, -(self.around.runtime.core as i64));
        let words = self.b.ins().ushr_imm_s(bytes, 2);
        self.b.ins().store(IN_BOUNDS, offset, frame, place);
        self.b.ins().istore32(IN_BOUNDS, words, frame, place + 8);
        self.b.ins().istore32(IN_BOUNDS, length, frame, place + 12);
    }

    fn call_routine(
        &mut self,
        value: Value,
        routine: usize,
        args: &[Value],
    ) -> Option<clif::Value> {
        let data = clif::StackSlotData::new(clif::StackSlotKind::ExplicitSlot, 32, 3);
        let slot =
            *self.routine_arguments.get_or_insert_with(|| self.b.create_sized_stack_slot(data));
        for index in 0..4 {
            let bits = match args.get(index) {
                Some(&arg) if self.function.type_of(arg)?.is_pointer() => return None,
                Some(&arg) => {
                    let number = self.number(arg);
                    to_bits(&mut self.b, number)
                }
                None => self.wide(0),
            };
            self.b.ins().stack_store(types::I64, bits, slot, 8 * index as i32);
        }
        let site = self.site(Some(value), Fault::Unreachable);
        let (site, routine) = (self.wide(site), self.address(routine));
        let arguments = self.b.ins().stack_addr(types::I64, slot, 0);
        Some(self.call_helper(self.around.runtime.helpers.routine, site, &[routine, arguments]))
    }

    /// Calls one of the [`Helpers`](super::runtime::Helpers) that may suspend.
    pub fn call_helper(
        &mut self,
        helper: usize,
        site: clif::Value,
        rest: &[clif::Value],
    ) -> clif::Value {
        let core = self.address(self.around.runtime.core);
        let frame = self.b.ins().get_frame_pointer(types::I64);
        let code = self.b.ins().func_addr(types::I64, self.around.itself);
        self.call_address(helper, &[&[core, frame, code, site], rest].concat())
    }

    pub fn call_address(&mut self, address: usize, arguments: &[clif::Value]) -> clif::Value {
        let signature = self.b.import_signature(rust_signature(self.around, arguments.len()));
        let address = self.address(address);
        let call = self.b.ins().call_indirect(signature, address, arguments);
        self.b.inst_results(call)[0]
    }
}
