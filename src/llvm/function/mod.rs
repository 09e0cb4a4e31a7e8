//! One function, in the form that clang gives at `-O0`: an `alloca` for each variable, and
//! loads and stores around the arithmetic.

mod bounds;
mod initialiser;

use std::fmt::Display;

use cranelift_entity::SecondaryMap;

use super::names::{Namespace, Symbols, text_name};
use super::output::Output;
use super::support::Support;
use super::syntax::{first_element, number, param_types, predicate, result_type};
use super::syntax::{storage_type, type_name, zero};
use crate::ir::{BinOp, Block, Callee, Cfg, Const, Func, Function, Op, Place, Printer};
use crate::ir::{Slot, Terminator, Type, UnOp, Value};
use crate::source::Sources;
pub use bounds::{Bounds, OUTSIDE, checked_declaration};
use initialiser::LongInitialisers;

/// The IR holds something that only the inner interpreter can run, such as Forth's stacks.
#[derive(Debug, thiserror::Error)]
#[error("`{0}` has no form in LLVM IR")]
pub struct Unsupported(String);

/// Unreachable blocks are left out.
pub fn define(
    out: &mut Output,
    symbols: &Symbols,
    sources: &Sources,
    func: Func,
    bounds: Bounds,
) -> Result<(), Unsupported> {
    let function = &symbols.module.functions[func];
    let cfg = Cfg::new(function);
    let mut blocks = function.layout.clone();
    blocks.retain(|&block| cfg.is_reachable(block));
    let mut writer = Writer {
        out,
        symbols,
        sources,
        function,
        bounds,
        long_initialisers: LongInitialisers::of(function),
        printer: Printer::new(symbols.module, function),
        names: Namespace::default(),
        labels: SecondaryMap::new(),
        slots: SecondaryMap::new(),
        values: SecondaryMap::new(),
        truths: SecondaryMap::new(),
        extents: SecondaryMap::new(),
    };
    for &block in &blocks {
        writer.labels[block] = writer.names.local(&writer.printer.block(block));
    }
    writer.prologue(func);
    writer.name_results(&blocks);
    for &block in &blocks {
        if block != function.entry() {
            writer.out.line(format_args!("{}:", writer.labels[block]));
        }
        let mut insts = function.insts(block);
        while let Some(&value) = insts.first() {
            // Many items of an initialiser may be written as one call.
            let mut written = writer.constant_items(insts);
            if written == 0 {
                writer.inst(value)?;
                written = 1;
            }
            insts = &insts[written..];
        }
        writer.terminator(function.terminator(block));
    }
    writer.out.line("}");
    Ok(())
}

/// Writes one function, and knows LLVM's name for each part of it.
struct Writer<'a> {
    out: &'a mut Output,
    symbols: &'a Symbols<'a>,
    sources: &'a Sources,
    function: &'a Function,
    bounds: Bounds,
    long_initialisers: LongInitialisers,
    printer: Printer<'a>,
    names: Namespace,
    labels: SecondaryMap<Block, String>,
    /// The address of each scalar, and of each array's first element.
    slots: SecondaryMap<Slot, String>,
    /// Each result. A comparison has one only if something needs it as an int.
    values: SecondaryMap<Value, String>,
    /// Each comparison as an `i1`.
    truths: SecondaryMap<Value, String>,
    /// The offset and the length that come with each checked array parameter.
    extents: SecondaryMap<Slot, [String; 2]>,
}

impl Writer<'_> {
    /// The header, an `alloca` for each variable, and a store for each parameter.
    fn prologue(&mut self, func: Func) {
        let function = self.function;
        let params: Vec<String> = function.params().map(|slot| self.parameter(slot)).collect();
        let linkage = if self.symbols.is_entry(func) { "" } else { "internal " };
        let (result, name) =
            (result_type(function.result), self.symbols.callee(Callee::Func(func)));
        self.out.line(format_args!("define {linkage}{result} {name}({}) {{", params.join(", ")));
        self.out.line(format_args!("{}:", self.labels[function.entry()]));
        for (slot, variable) in &function.slots {
            if self.is_checked(variable.ty) {
                continue;
            }
            let suffix = if slot.as_u32() < function.param_count { ".addr" } else { "" };
            let name = self.slot_name(slot) + suffix;
            self.slots[slot] =
                self.temporary(&name, format_args!("alloca {}", storage_type(variable)));
        }
        for (slot, variable) in function.slots.iter().filter(|(_, variable)| variable.is_array()) {
            let (ty, whole) = (storage_type(variable), self.slots[slot].clone());
            let first = format_args!("getelementptr {ty}, {ty}* {whole}, i64 0, i64 0");
            self.slots[slot] = self.temporary(&format!("{}.first", &whole[1..]), first);
        }
        for (slot, param) in function.params().zip(params) {
            if !self.is_checked(function.slots[slot].ty) {
                self.store(param, function.slots[slot].ty, self.slots[slot].clone());
            }
        }
    }

    /// A parameter with its type, as the function's header lists it.
    fn parameter(&mut self, slot: Slot) -> String {
        let (name, ty) = (self.fresh(&self.slot_name(slot)), self.function.slots[slot].ty);
        if self.is_checked(ty) {
            return self.checked_parameter(slot, name);
        }
        format!("{} {name}", type_name(ty))
    }

    /// Names come first, because a block may stand before one that dominates it.
    fn name_results(&mut self, blocks: &[Block]) {
        let function = self.function;
        let mut needed_as_int = SecondaryMap::<Value, bool>::new();
        for &block in blocks {
            for &value in function.insts(block) {
                match function.ops[value] {
                    // Its test, like a branch's, is needed only as an `i1`.
                    Op::Select(_, _, yes, no) => {
                        (needed_as_int[yes], needed_as_int[no]) = (true, true)
                    }
                    _ => function.each_operand(value, |used| needed_as_int[used] = true),
                }
            }
            if let Terminator::Return(Some(result)) = function.terminator(block) {
                needed_as_int[result] = true;
            }
        }
        for &value in blocks.iter().flat_map(|&block| function.insts(block)) {
            if let Op::Compare(..) = function.ops[value] {
                self.truths[value] = self.fresh("cmp");
                if needed_as_int[value] {
                    self.values[value] = self.fresh("conv");
                }
            } else if function.type_of(value).is_some() {
                self.values[value] = self.fresh(&self.stem(value));
            }
        }
    }

    /// What a result is named for.
    fn stem(&self, value: Value) -> String {
        let module = self.symbols.module;
        match self.function.ops[value] {
            Op::Load(_, Place::Slot(slot)) => self.slot_name(slot),
            Op::Load(_, Place::Global(global)) => module.global_name(global)[1..].to_owned(),
            Op::Load(..) => "element".into(),
            Op::Element { .. } => "address".into(),
            Op::Call { callee, .. } => module.callee_name(callee).to_owned(),
            Op::Binary(op, ..) => op.to_string(),
            Op::Unary(op, _) => op.to_string(),
            _ => "choice".into(),
        }
    }

    fn inst(&mut self, value: Value) -> Result<(), Unsupported> {
        let function = self.function;
        match function.ops[value] {
            Op::Unary(UnOp::Negate, a) => self.define(value, format!("fneg {}", self.typed(a))),
            Op::Unary(UnOp::IntToFloat, a) => {
                self.define(value, format!("sitofp {} to float", self.typed(a)));
            }
            Op::Unary(UnOp::FloatToInt, a) => {
                self.out.needs.insert(Support::FloatToInt);
                self.define(value, format!("call i32 @llvm.fptosi.sat.i32.f32({})", self.typed(a)));
            }
            Op::Binary(op, ty @ (Type::Int | Type::Float), a, b) => {
                self.binary(value, op, ty, a, b)
            }
            Op::Compare(relation, ty, a, b) => {
                let (truth, test) = (self.truths[value].clone(), predicate(relation, ty));
                self.emit(format!("{truth} = {test} {}, {}", self.typed(a), self.operand(b)));
                if !self.values[value].is_empty() {
                    self.define(value, format!("zext i1 {truth} to i32"));
                }
            }
            Op::Select(_, test, a, b) => {
                let test = self.truth(test);
                let (a, b) = (self.typed(a), self.typed(b));
                self.define(value, format!("select i1 {test}, {a}, {b}"));
            }
            Op::Element { ty, .. } | Op::Load(ty, _) if self.is_checked(ty) => {
                // A checked pointer is worked out where it is used.
            }
            Op::Element { ty, base, index, stride } => {
                let (element, offset) = (type_name(ty.element()), self.offset(index, stride));
                let base = self.typed(base);
                self.define(value, format!("getelementptr {element}, {base}, {offset}"));
            }
            Op::Load(ty, place) => {
                let (load, address) =
                    (self.long_initialisers.load(value), self.address(place, value));
                self.define(value, format!("{load} {0}, {0}* {address}", type_name(ty)));
            }
            Op::Store(place, stored) => {
                let address = self.address(place, value);
                self.store(self.typed(stored), self.type_of(stored), address);
            }
            Op::Unset(slot) if function.slots[slot].is_array() => {}
            Op::Unset(slot) => {
                let ty = function.slots[slot].ty;
                self.store(zero(ty), ty, self.slots[slot].clone());
            }
            Op::Zero(array) => self.zero_array(array),
            Op::Init { array, index, value } => self.item(array, index, value),
            Op::Call { callee, args, .. } => self.call(value, callee, function.args(args)),
            // A native loop has no stack to fill.
            Op::Deepen(_) => {}
            _ => return Err(Unsupported(self.printer.inst(value))),
        }
        Ok(())
    }

    fn binary(&mut self, value: Value, op: BinOp, ty: Type, left: Value, right: Value) {
        let known = self.function.as_const(right).map(Const::bits);
        let (left, mut right) = (self.typed(left), self.operand(right));
        let opcode = match op {
            _ if ty == Type::Float => format!("f{op}"),
            BinOp::Div | BinOp::Rem => {
                if matches!(known, None | Some(0 | -1)) {
                    self.out.needs.extend([Support::Divisor, Support::Fault]);
                    let line = self.line_of(value);
                    let call =
                        format!("call i32 @syforth.divisor({left}, i32 {right}, i32 {line})");
                    right = self.temporary("divisor", call);
                }
                format!("s{op}")
            }
            BinOp::Shl | BinOp::Shr => {
                // LLVM leaves a longer shift undefined.
                if !matches!(known, Some(0..32)) {
                    right = self.temporary("count", format!("and i32 {right}, 31"));
                }
                if op == BinOp::Shl { "shl" } else { "ashr" }.to_owned()
            }
            _ => op.to_string(),
        };
        self.define(value, format!("{opcode} {left}, {right}"));
    }

    /// `index * stride` with its type, computed without wrapping.
    fn offset(&mut self, index: Value, stride: u32) -> String {
        match self.function.as_const(index) {
            Some(index) => format!("i64 {}", index.bits() * i64::from(stride)),
            None if stride == 1 => self.typed(index),
            None => {
                let row = self.temporary("row", format!("sext {} to i64", self.typed(index)));
                format!("i64 {}", self.temporary("offset", format!("mul i64 {row}, {stride}")))
            }
        }
    }

    fn call(&mut self, value: Value, callee: Callee, args: &[Value]) {
        let result = self.function.type_of(value);
        let mut ty = result_type(result).to_owned();
        let mut fixed = args.len();
        if let Callee::Import(import) = callee
            && let import = &self.symbols.module.imports[import]
            && import.variadic
        {
            (ty, fixed) = (format!("{ty} ({})", param_types(import)), import.params.len());
        }
        let argument = |(position, &arg): (usize, &Value)| match self.type_of(arg) {
            // As in C, a float for `...` is passed as a double.
            Type::Float if position >= fixed => {
                let widened = format!("fpext {} to double", self.typed(arg));
                format!("double {}", self.temporary("wide", widened))
            }
            ty if self.is_checked(ty) => self.checked_argument(arg),
            _ => self.typed(arg),
        };
        let mut texts: Vec<String> = args.iter().enumerate().map(argument).collect();
        let mut name = self.symbols.callee(callee);
        if let Callee::Import(import) = callee
            && args.iter().any(|&arg| self.is_checked(self.type_of(arg)))
        {
            name = bounds::checked_name(&self.symbols.module.imports[import]);
            texts.push(format!("i32 {}", self.line_of(value)));
        }
        let call = format!("call {ty} {name}({})", texts.join(", "));
        if result.is_some() { self.define(value, call) } else { self.emit(call) }
    }

    fn terminator(&mut self, terminator: Terminator) {
        let text = match terminator {
            Terminator::Jump(target) => format!("br label %{}", self.labels[target]),
            Terminator::Branch(test, yes, no) => {
                let test = self.truth(test);
                format!("br i1 {test}, label %{}, label %{}", self.labels[yes], self.labels[no])
            }
            Terminator::Return(Some(result)) => format!("ret {}", self.typed(result)),
            Terminator::Return(None) => {
                format!("ret {}", self.function.result.map_or("void".into(), zero))
            }
            Terminator::Unreachable => "unreachable".into(),
        };
        self.emit(text);
    }

    /// Whether a value is not zero, as an `i1`.
    fn truth(&mut self, test: Value) -> String {
        match self.function.ops[test] {
            Op::Compare(..) => self.truths[test].clone(),
            Op::Const(number) => number.is_true().to_string(),
            _ => self.temporary("nonzero", format!("icmp ne {}, 0", self.typed(test))),
        }
    }

    /// A value as an operand, without its type.
    fn operand(&self, value: Value) -> String {
        let module = self.symbols.module;
        match self.function.ops[value] {
            Op::Const(constant) => number(constant),
            Op::LocalArray(slot) => self.slots[slot].clone(),
            Op::GlobalArray(ty, global) => {
                let length = module.globals[global].variable.length() as usize;
                first_element(&self.symbols.global(global), type_name(ty.element()), length)
            }
            Op::Text(text) => first_element(&text_name(text), "i8", module.texts[text].len() + 1),
            _ => self.values[value].clone(),
        }
    }

    /// The same with its type: `i32 %x`.
    fn typed(&self, value: Value) -> String {
        format!("{} {}", type_name(self.type_of(value)), self.operand(value))
    }

    fn type_of(&self, operand: Value) -> Type {
        self.function.type_of(operand).expect("an operand has a result")
    }

    /// The address for `access`, a load or a store.
    fn address(&mut self, place: Place, access: Value) -> String {
        match place {
            Place::Slot(slot) => self.slots[slot].clone(),
            Place::Global(global) => self.symbols.global(global),
            Place::Element(pointer) if self.bounds == Bounds::Checked => {
                self.checked_address(pointer, access)
            }
            Place::Element(pointer) => self.operand(pointer),
        }
    }

    fn line_of(&self, value: Value) -> u32 {
        self.sources.line(self.function.span_of(value))
    }

    fn slot_name(&self, slot: Slot) -> String {
        let name = self.function.slots[slot].name;
        name.map_or("temp", |name| &self.symbols.module.names[name]).into()
    }

    fn store(&mut self, typed: String, ty: Type, address: String) {
        self.emit(format!("store {typed}, {}* {address}", type_name(ty)));
    }

    /// Emits the instruction that computes `value`.
    fn define(&mut self, value: Value, inst: impl Display) {
        self.out.line(format_args!("  {} = {inst}", self.values[value]));
    }

    /// Emits an instruction that the IR has none for, and returns its name.
    fn temporary(&mut self, stem: &str, inst: impl Display) -> String {
        let name = self.fresh(stem);
        self.emit(format_args!("{name} = {inst}"));
        name
    }

    /// A local name that is not taken yet, with its `%`.
    fn fresh(&mut self, stem: &str) -> String {
        format!("%{}", self.names.local(stem))
    }

    fn emit(&mut self, inst: impl Display) {
        self.out.line(format_args!("  {inst}"));
    }
}
