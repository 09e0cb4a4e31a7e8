//! Translates a function's blocks, values and checks into Cranelift's IR.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    self as clif, AliasRegionData, BlockArg, InstBuilder, MemFlagsData, TrapCode, types,
};
use cranelift_codegen::isa::TargetIsa;
use cranelift_entity::SecondaryMap;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use rustc_hash::FxHashMap;

use super::memory::{Arrays, Pointer};
use super::runtime::{NativeSite, Runtime};
use super::vector::VectorPlan;
use crate::analysis::{Homes, Loops, Ranges};
use crate::ir::{Block, Callee, Const, Func, Function, Import, Module, Op, Place, Slot};
use crate::ir::{Terminator, Type, Value};
use crate::source::Span;
use crate::threaded::Fault;
use crate::threaded::globals::Globals;
use crate::threaded::interpreter::Interpreter;
use crate::threaded::object::Site;

/// The function to translate, and the machine that it is for.
pub struct Surroundings<'a> {
    pub interpreter: &'a Interpreter,
    pub runtime: &'a Runtime,
    pub globals: &'a Globals,
    pub module: &'a Module,
    pub func: Func,
    pub itself: clif::FuncRef,
    /// Whether to look for an interrupt at each loop, and on entry.
    pub polls: bool,
    pub isa: &'a dyn TargetIsa,
}

/// What a backtrace and a listing need.
pub struct Translation {
    pub sites: Vec<NativeSite>,
    /// Where each count of tail calls is kept.
    pub counters: FxHashMap<Slot, clif::StackSlot>,
    pub vector_loops: usize,
}

/// None if a call is past a limit.
pub fn function(
    around: &Surroundings,
    target: &mut clif::Function,
    variables: &mut FunctionBuilderContext,
) -> Option<Translation> {
    let function = &around.module.functions[around.func];
    let loops = Loops::new(function);
    let mut b = FunctionBuilder::new(target, variables);
    let mut translator = Translator {
        around,
        function,
        ranges: &Ranges::new(function, &loops),
        loops: &loops,
        homes: &Homes::new(function),
        block: function.entry(),
        blocks: FxHashMap::default(),
        values: SecondaryMap::new(),
        variables: SecondaryMap::new(),
        counters: FxHashMap::default(),
        sites: Vec::new(),
        failure: b.create_block(),
        checked: FxHashMap::default(),
        arrays: Arrays::default(),
        tops: [None; 3],
        routine_arguments: None,
        vector_loops: 0,
        b,
    };
    translator.make_blocks();
    translator.prologue();
    for &block in loops.cfg.order() {
        translator.block(block)?;
    }
    translator.failure_block();
    let Translator { mut b, sites, counters, vector_loops, .. } = translator;
    b.seal_all_blocks();
    b.finalize(around.isa.frontend_config());
    put_memory_in_one_region(target);
    Some(Translation { sites, counters, vector_loops })
}

/// Cranelift 0.135 may delete a store that has no alias region, although a later turn of its loop
/// reads it. It follows the stores of a region rightly, so every access gets the same one.
fn put_memory_in_one_region(function: &mut clif::Function) {
    let (layout, dfg) = (&function.stencil.layout, &mut function.stencil.dfg);
    let memory =
        dfg.alias_regions.insert(AliasRegionData { user_id: 0, description: "memory".into() });
    for inst in layout.blocks().flat_map(|block| layout.block_insts(block)) {
        let opcode = dfg.insts[inst].opcode();
        if (opcode.can_load() || opcode.can_store())
            && let Some(flags) = dfg.insts[inst].memflags_mut()
        {
            let data = dfg.mem_flags[*flags].with_alias_region(Some(memory));
            *flags = dfg.mem_flags.insert_unchecked(data);
        }
    }
}

pub struct Translator<'a> {
    pub around: &'a Surroundings<'a>,
    pub function: &'a Function,
    pub loops: &'a Loops,
    homes: &'a Homes,
    pub ranges: &'a Ranges,
    pub b: FunctionBuilder<'a>,
    /// The block being translated. Its checks make many of Cranelift's blocks of it.
    pub block: Block,
    blocks: FxHashMap<Block, clif::Block>,
    pub values: SecondaryMap<Value, Option<Translated>>,
    /// A variable for each part of each scalar slot.
    variables: SecondaryMap<Slot, Vec<Variable>>,
    counters: FxHashMap<Slot, clif::StackSlot>,
    sites: Vec<NativeSite>,
    /// Where every failed check goes, with its site.
    failure: clif::Block,
    /// The checks made so far, each with the last block that made it.
    checked: FxHashMap<Check, Block>,
    pub arrays: Arrays,
    /// The top of each Forth stack that the function uses.
    pub tops: [Option<Variable>; 3],
    pub routine_arguments: Option<clif::StackSlot>,
    vector_loops: usize,
}

/// What a value is in Cranelift's IR.
#[derive(Clone, Copy)]
pub enum Translated {
    Number(clif::Value),
    /// The int 0 or 1, still as the byte that a comparison gives.
    Test(clif::Value),
    Pointer(Pointer),
}

/// A check that need not be made again where it has been passed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Check {
    Element(Value),
    Arena(Value, u8),
    Depth,
}

/// The types of the registers that hold a value.
pub fn parts(ty: Type) -> &'static [clif::Type] {
    match ty {
        Type::Int | Type::Text => &[types::I32],
        Type::Float => &[types::F32],
        Type::Cell => &[types::I64],
        Type::Double => &[types::F64],
        Type::IntPointer | Type::FloatPointer => &[types::I64; 3],
    }
}

/// For memory that is known to be there, and need not be aligned.
pub const IN_BOUNDS: MemFlagsData = MemFlagsData::new().with_notrap();

impl Translator<'_> {
    /// Cranelift has parameters of blocks in place of phis.
    fn make_blocks(&mut self) {
        for &block in self.loops.cfg.order() {
            let made = self.b.create_block();
            self.blocks.insert(block, made);
            for &value in self.function.insts(block) {
                let Op::Phi(ty, _) = self.function.ops[value] else { break };
                let params: Vec<_> =
                    parts(ty).iter().map(|&part| self.b.append_block_param(made, part)).collect();
                self.values[value] = Some(Translated::joined(&params));
            }
        }
    }

    fn prologue(&mut self) {
        let entry = self.blocks[&self.function.entry()];
        self.b.append_block_params_for_function_params(entry);
        self.b.switch_to_block(entry);
        let mut arguments = self.b.block_params(entry).to_vec().into_iter();
        for slot in self.function.params() {
            for variable in self.variables_of(slot) {
                self.b.def_var(variable, arguments.next().expect("the signature has each part"));
            }
        }
        for slot in self.function.tail_call_slots() {
            let data = clif::StackSlotData::new(clif::StackSlotKind::ExplicitSlot, 4, 2);
            self.counters.insert(slot, self.b.create_sized_stack_slot(data));
        }
        self.reserve_arrays();
        self.declare_tops();
        if self.function.makes_calls() {
            self.poll(None);
        }
    }

    fn block(&mut self, block: Block) -> Option<()> {
        self.block = block;
        if block != self.function.entry() {
            self.b.switch_to_block(self.blocks[&block]);
        }
        let (cfg, insts) = (&self.loops.cfg, self.function.insts(block));
        if cfg.predecessors(block).iter().any(|&from| cfg.goes_back(from, block)) {
            let has_source = |value: &&Value| self.function.span_of(**value) != Span::NONE;
            self.poll(insts.iter().find(has_source).copied());
        }
        for &value in insts {
            if let Op::Call { callee: Callee::Import(Import::LEAVE), args, .. } =
                self.function.ops[value]
            {
                return self.leave(self.function.args(args));
            }
            self.instruction(value)?;
        }
        self.terminator(block);
        Some(())
    }

    pub fn instruction(&mut self, value: Value) -> Option<()> {
        match self.function.ops[value] {
            Op::Phi(..) => {}
            Op::Unset(slot) if self.function.slots[slot].is_array() => {}
            Op::Unset(slot) => {
                let zero = self.constant(Const::zero(self.function.slots[slot].ty));
                self.store_slot(slot, &[zero]);
            }
            Op::Store(Place::Slot(slot), stored) => {
                let stored = self.parts_of(stored);
                self.store_slot(slot, &stored);
            }
            Op::Deepen(counter) => self.deepen(value, counter),
            Op::Execute(token) => self.execute(value, token),
            Op::Call { callee, args, result } => {
                let result = self.call(value, callee, self.function.args(args), result)?;
                self.values[value] = result.map(Translated::Number);
            }
            op if op.has_effect() => self.write_memory(value),
            _ => self.values[value] = Some(self.expression(value)),
        }
        Some(())
    }

    /// An instruction that changes nothing.
    fn expression(&mut self, value: Value) -> Translated {
        Translated::Number(match self.function.ops[value] {
            Op::Unary(op, operand) => self.unary(op, operand),
            Op::Binary(op, ty, left, right) => self.binary(value, op, ty, [left, right]),
            Op::Compare(relation, ty, left, right) => {
                let (left, right) = (self.number(left), self.number(right));
                return Translated::Test(self.compare(relation, ty, left, right));
            }
            Op::Select(_, test, yes, no) => {
                let (test, yes, no) = (self.test(test), self.number(yes), self.number(no));
                self.b.ins().select(test, yes, no)
            }
            Op::Element { base, index, stride, .. } => {
                let (array, index) = (self.pointer(base), self.number(index));
                return Translated::Pointer(self.element(array, index, stride));
            }
            Op::Load(_, Place::Slot(slot)) => return self.load_slot(slot),
            _ => self.read_memory(value),
        })
    }

    fn terminator(&mut self, block: Block) {
        match self.function.terminator(block) {
            Terminator::Jump(to)
                if let Some(a_loop) = self.loops.headed_by(to)
                    && !self.loops.contains(a_loop, block)
                    && let Some(plan) =
                        VectorPlan::new(self.function, self.loops, self.homes, a_loop) =>
            {
                self.vector_loop(&plan, self.blocks[&to]);
                self.vector_loops += 1;
            }
            Terminator::Jump(to) => {
                let arguments = self.phi_arguments(to);
                self.b.ins().jump(self.blocks[&to], &arguments);
            }
            Terminator::Branch(test, yes, no) => {
                let (test, if_yes, if_no) =
                    (self.test(test), self.phi_arguments(yes), self.phi_arguments(no));
                self.b.ins().brif(test, self.blocks[&yes], &if_yes, self.blocks[&no], &if_no);
            }
            Terminator::Return(value) => {
                let result = match value {
                    Some(value) => Some(self.number(value)),
                    None => self.function.result.map(|ty| self.constant(Const::zero(ty))),
                };
                self.release_arrays();
                self.b.ins().return_(result.as_slice());
            }
            Terminator::Unreachable => self.fail(None, Fault::Unreachable, [None; 2]),
        }
    }

    /// What the phis of `to` get from the block being translated.
    pub fn phi_arguments(&mut self, to: Block) -> Vec<BlockArg> {
        let mut arguments = Vec::new();
        for (_, phi) in self.function.phis(to) {
            let incoming = self.function.incoming(phi, self.block).expect("the IR was verified");
            let incoming = self.parts_of(incoming);
            arguments.extend(incoming.into_iter().map(BlockArg::Value));
        }
        arguments
    }

    fn variables_of(&mut self, slot: Slot) -> Vec<Variable> {
        if self.variables[slot].is_empty() {
            let parts = parts(self.function.slots[slot].ty).iter();
            self.variables[slot] = parts.map(|&part| self.b.declare_var(part)).collect();
        }
        self.variables[slot].clone()
    }

    fn load_slot(&mut self, slot: Slot) -> Translated {
        let parts: Vec<_> =
            self.variables_of(slot).into_iter().map(|it| self.b.use_var(it)).collect();
        match Translated::joined(&parts) {
            Translated::Pointer(pointer) if let Some(passed) = self.function.passed[slot] => {
                Translated::Pointer(pointer.knowing(passed))
            }
            other => other,
        }
    }

    fn store_slot(&mut self, slot: Slot, parts: &[clif::Value]) {
        for (variable, &part) in self.variables_of(slot).into_iter().zip(parts) {
            self.b.def_var(variable, part);
        }
        if let Some(&place) = self.counters.get(&slot) {
            self.b.ins().stack_store(types::I64, parts[0], place, 0);
        }
    }

    fn deepen(&mut self, site: Value, counter: Slot) {
        let variable = self.variables_of(counter)[0];
        let (depth, limit) = (self.b.use_var(variable), self.around.runtime.tail_call_limit);
        let is_full =
            self.b.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, depth, i64::from(limit));
        self.check(is_full, Some(site), Fault::CallsTooDeep);
        let deeper = self.b.ins().iadd_imm_s(depth, 1);
        self.store_slot(counter, &[deeper]);
    }

    fn poll(&mut self, site: Option<Value>) {
        if self.around.polls {
            // An ordinary load would be taken out of the loop.
            let flag = self.address(self.around.runtime.interrupt);
            let is_set = self.b.ins().atomic_load(types::I8, MemFlagsData::trusted(), flag);
            self.check(is_set, site, Fault::Interrupted);
        }
    }

    pub fn operand(&mut self, value: Value) -> Translated {
        match self.function.ops[value] {
            Op::Const(number) => Translated::Number(self.constant(number)),
            Op::Text(text) => Translated::Number(self.constant(Const::Int(text.as_u32() as i32))),
            Op::GlobalArray(_, global) => Translated::Pointer(self.global_array(global)),
            Op::LocalArray(slot) => Translated::Pointer(self.local_array(slot)),
            _ => self.values[value].expect("the IR was verified"),
        }
    }

    pub fn number(&mut self, value: Value) -> clif::Value {
        match self.operand(value) {
            Translated::Number(number) => number,
            Translated::Test(byte) => self.b.ins().uextend(types::I32, byte),
            Translated::Pointer(_) => unreachable!("the IR was verified"),
        }
    }

    /// An integer of any width that is not 0 if the value is not.
    pub fn test(&mut self, value: Value) -> clif::Value {
        match self.operand(value) {
            Translated::Test(byte) => byte,
            _ => self.number(value),
        }
    }

    pub fn pointer(&mut self, value: Value) -> Pointer {
        match self.operand(value) {
            Translated::Pointer(pointer) => pointer,
            _ => unreachable!("the IR was verified"),
        }
    }

    /// A value in the registers that [`parts`] lists.
    pub fn parts_of(&mut self, value: Value) -> Vec<clif::Value> {
        match self.operand(value) {
            Translated::Pointer(pointer) => {
                vec![pointer.base, self.offset(pointer), self.length(pointer)]
            }
            _ => vec![self.number(value)],
        }
    }

    pub fn constant(&mut self, number: Const) -> clif::Value {
        match number {
            Const::Int(int) => self.b.ins().iconst(types::I32, i64::from(int as u32)),
            Const::Float(float) => self.b.ins().f32const(float),
            Const::Cell(cell) => self.wide(cell),
            Const::Double(double) => self.b.ins().f64const(double),
        }
    }

    /// A constant of 64 bits.
    pub fn wide(&mut self, number: impl Into<i64>) -> clif::Value {
        self.b.ins().iconst(types::I64, number.into())
    }

    pub fn address(&mut self, address: usize) -> clif::Value {
        self.wide(address as i64)
    }

    /// The 64 bits at an address in the core.
    pub fn load_at(&mut self, address: usize) -> clif::Value {
        let address = self.address(address);
        self.b.ins().load(types::I64, MemFlagsData::trusted(), address, 0)
    }

    pub fn store_at(&mut self, address: usize, value: clif::Value) {
        let address = self.address(address);
        self.b.ins().store(MemFlagsData::trusted(), value, address, 0);
    }

    /// Whether this check must be made here. If so, it is taken to have been made.
    pub fn needs(&mut self, check: Check) -> bool {
        let is_passed = |&earlier: &Block| self.loops.dominators.dominates(earlier, self.block);
        let needs = !self.checked.get(&check).is_some_and(is_passed);
        if needs {
            self.checked.insert(check, self.block);
        }
        needs
    }

    /// The number of a new site, which stands for this instruction.
    pub fn site(&mut self, value: Option<Value>, fault: Fault) -> u32 {
        let source = value.map(|value| Site {
            position: 0,
            span: self.function.span_of(value),
            inlined_from: self.function.inlined_from[value],
        });
        self.sites.push(NativeSite { source: source.filter(Site::has_source), fault });
        self.sites.len() as u32 - 1
    }

    /// Faults if `fails` is not 0.
    pub fn check(&mut self, fails: clif::Value, site: Option<Value>, fault: Fault) {
        self.if_rarely(fails, |this| this.fail(site, fault, [None; 2]));
    }

    /// Writes code out of line, which must end in a jump.
    pub fn if_rarely(&mut self, test: clif::Value, rare: impl FnOnce(&mut Self)) {
        let (cold, next) = (self.b.create_block(), self.b.create_block());
        self.b.set_cold_block(cold);
        // With the arms the other way round, Cranelift would take no later code out of a loop.
        self.b.ins().brif(test, cold, &[], next, &[]);
        self.b.seal_block(cold);
        self.b.seal_block(next);
        self.b.switch_to_block(cold);
        rare(self);
        self.b.switch_to_block(next);
    }

    /// The result that `rare` computes, out of line, if `test` is not 0; and else that of `usual`.
    pub fn either(
        &mut self,
        test: clif::Value,
        rare: impl FnOnce(&mut Self) -> clif::Value,
        usual: impl FnOnce(&mut Self) -> clif::Value,
    ) -> clif::Value {
        let done = self.b.create_block();
        self.if_rarely(test, |this| {
            let result = rare(this);
            this.b.ins().jump(done, &[result.into()]);
        });
        let result = usual(self);
        self.b.ins().jump(done, &[result.into()]);
        self.b.seal_block(done);
        self.b.switch_to_block(done);
        self.b.append_block_param(done, self.b.func.dfg.value_type(result))
    }

    /// Ends the block with a fault. `numbers` are its index or address, and its length.
    pub fn fail(&mut self, site: Option<Value>, fault: Fault, numbers: [Option<clif::Value>; 2]) {
        // As parameters of the block, the numbers would compete for registers in the hot code.
        for (number, address) in numbers.into_iter().zip(self.around.runtime.failed_numbers) {
            if let Some(number) = number {
                self.store_at(address, number);
            }
        }
        let site = self.site(site, fault);
        let site = self.wide(site);
        self.b.ins().jump(self.failure, &[BlockArg::Value(site)]);
    }

    fn failure_block(&mut self) {
        let code = &self.b.func;
        if !code
            .layout
            .blocks()
            .flat_map(|it| code.block_successors(it))
            .any(|to| to == self.failure)
        {
            return;
        }
        let site = self.b.append_block_param(self.failure, types::I64);
        self.b.set_cold_block(self.failure);
        self.b.switch_to_block(self.failure);
        self.call_helper(self.around.runtime.helpers.check_failed, site, &[]);
        self.b.ins().trap(TrapCode::unwrap_user(1));
    }
}

impl Translated {
    /// The value that is in these registers.
    fn joined(parts: &[clif::Value]) -> Translated {
        match *parts {
            [base, offset, length] => Translated::Pointer(Pointer::passed(base, offset, length)),
            _ => Translated::Number(parts[0]),
        }
    }
}
