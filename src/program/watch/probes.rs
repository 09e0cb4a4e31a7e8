//! Adds the calls that report what a program does.
//!
//! ```text
//! %0 = load i                     call watch.report(0)           ; a[i] = 7 starts
//! %1 = element @a, %0      →      %0 = load i
//! store [%1], 7                   %1 = element @a, %0
//!                                 store [%1], 7
//!                                 call watch.report(1, %0, 7)    ; it set a[%0] to 7
//! ```

use std::sync::Arc;

use super::Watch;
use super::statements::Statements;
use crate::ir::{Callee, Const, Func, Function, Import, Module, Op, Place, Slot, Terminator};
use crate::ir::{ImportData, Type, Value, Variable};
use crate::source::{SourceFile, Span};
use crate::sysy::derivation::Derivations;

/// The calls that were added to one module.
pub struct Probes {
    pub watch: Watch,
    pub statements: Statements,
    pub reports: Reports,
    /// A probe's number is its place here.
    pub list: Vec<Probe>,
}

/// What one call reports. Its further arguments are the values that each variant names.
pub enum Probe {
    /// The statement starts.
    Start(usize),
    /// A function was called. The values are its scalar parameters.
    Enter { name: String, line: u32, parameters: Vec<(String, Type)> },
    /// A function is about to return, by this statement if by any. The value is its result.
    Leave { statement: Option<usize>, result: Option<Type> },
    /// The statement set a variable or an element. The values are the subscripts, and then the
    /// number that was stored.
    Set { statement: usize, name: String, subscripts: usize, ty: Type },
    /// The statement set a whole array to zeros.
    Zero { statement: usize, name: String },
    /// The library read elements. The values are the pointer, the subscripts and the count.
    Read { statement: usize, name: String, subscripts: usize, ty: Type },
}

/// The imports that the probes call. The first argument of each is the probe's number.
#[derive(Clone, Copy)]
pub struct Reports {
    numbers: Import,
    /// For [`Probe::Read`]. They have a pointer before their numbers.
    ints: Import,
    floats: Import,
}

impl Reports {
    fn declare(module: &mut Module) -> Reports {
        let mut import = |name, params| {
            module.imports.push(ImportData { name, params, variadic: true, result: None })
        };
        let numbers = import("watch.report", &[Type::Int]);
        let ints = import("watch.report_ints", &[Type::Int, Type::IntPointer]);
        let floats = import("watch.report_floats", &[Type::Int, Type::FloatPointer]);
        Reports { numbers, ints, floats }
    }

    pub fn contains(self, import: Import) -> bool {
        [self.numbers, self.ints, self.floats].contains(&import)
    }
}

impl Probes {
    /// `derivations` are from the compilation that made `module`, which is not yet optimised.
    /// For a profile alone, only the starts of statements are reported.
    pub fn insert(
        module: &mut Module,
        file: &Arc<SourceFile>,
        derivations: &Derivations,
        watch: Watch,
    ) -> Probes {
        let (statements, reports) = (Statements::new(derivations, file), Reports::declare(module));
        let is_started = &mut vec![false; statements.list.len()];
        let mut probes = Probes { watch, statements, reports, list: Vec::new() };
        for func in module.functions.keys() {
            let (function, probes) = (module.functions[func].clone(), &mut probes);
            let inserter = Inserter { module, probes, is_started, function, insts: Vec::new() };
            module.functions[func] = inserter.rewrite(func);
        }
        probes
    }
}

/// Adds the probes to a copy of one function.
struct Inserter<'a> {
    module: &'a Module,
    probes: &'a mut Probes,
    /// For each statement, whether its start has a probe.
    is_started: &'a mut [bool],
    function: Function,
    /// The new instructions of the block being rewritten.
    insts: Vec<Value>,
}

impl Inserter<'_> {
    fn rewrite(mut self, func: Func) -> Function {
        let old = &self.module.functions[func];
        for &block in &old.layout {
            if block == old.entry() && self.probes.watch.trace {
                self.enter();
            }
            for &inst in old.insts(block) {
                let span = old.span_of(inst);
                let statement = self.probes.statements.at(span);
                self.start(statement, span);
                self.insts.push(inst);
                if let Some(statement) = statement
                    && self.probes.watch.trace
                {
                    self.report_effect(inst, statement, span);
                }
            }
            self.end_block(old.terminator(block), old.blocks[block].span);
            self.function.set_insts(block, &std::mem::take(&mut self.insts));
        }
        self.function
    }

    /// Control enters a statement only at its first instruction, so that one gets the probe.
    fn start(&mut self, statement: Option<usize>, span: Span) {
        if let Some(statement) = statement
            && !self.is_started[statement]
        {
            self.is_started[statement] = true;
            self.probe(Probe::Start(statement), &[], span);
        }
    }

    /// Adds the probes that stand before a block's terminator.
    fn end_block(&mut self, terminator: Terminator, span: Span) {
        let statement = self.probes.statements.at(span);
        match terminator {
            Terminator::Return(value) => {
                self.start(statement, span);
                if self.probes.watch.trace {
                    let result = value.and_then(|value| self.function.type_of(value));
                    self.probe(Probe::Leave { statement, result }, value.as_slice(), span);
                }
            }
            // Other jumps only join the parts of a statement, and stand at whatever came last.
            Terminator::Jump(_) => {
                let is_own = |&index: &usize| {
                    let statement = &self.probes.statements.list[index];
                    statement.is_jump && statement.span.start == span.start
                };
                self.start(statement.filter(is_own), span);
            }
            _ => {}
        }
    }

    /// Reports the call of this function, with its parameters.
    fn enter(&mut self) {
        let span = self.function.span;
        let (mut parameters, mut values) = (Vec::new(), Vec::new());
        for slot in self.function.params() {
            let ty = self.function.slots[slot].ty;
            let Some(name) = self.slot_name(slot) else { continue };
            parameters.push((name, ty));
            if !ty.is_pointer() {
                let load = self.function.add(Op::Load(ty, Place::Slot(slot)), span);
                self.insts.push(load);
                values.push(load);
            }
        }
        let name = self.module.names[self.function.name].to_owned();
        let line = self.probes.statements.file.line(span);
        self.probe(Probe::Enter { name, line, parameters }, &values, span);
    }

    /// Reports what an instruction stored, unless that went to a variable of the compiler's own.
    fn report_effect(&mut self, inst: Value, statement: usize, span: Span) {
        let (target, stored) = match self.function.ops[inst] {
            Op::Store(place, value) => (self.describe(place), value),
            Op::Init { array, index, value } => (self.describe_item(array, index), value),
            Op::Zero(array) => {
                if let Some(name) = self.slot_name(array) {
                    self.probe(Probe::Zero { statement, name }, &[], span);
                }
                return;
            }
            Op::Call { callee: Callee::Import(_), args, result: Some(_) } => {
                // Only `getarray` and `getfarray` take an array alone.
                if let &[array] = self.function.args(args)
                    && let Some(ty) = self.function.type_of(array).filter(|ty| ty.is_pointer())
                    && let Some((name, mut values)) = self.describe(Place::Element(array))
                {
                    let (subscripts, ty) = (values.len(), ty.element());
                    values.insert(0, array);
                    values.push(inst);
                    self.probe(Probe::Read { statement, name, subscripts, ty }, &values, span);
                }
                return;
            }
            _ => return,
        };
        if let (Some((name, mut values)), Some(ty)) = (target, self.function.type_of(stored)) {
            let subscripts = values.len();
            values.push(stored);
            self.probe(Probe::Set { statement, name, subscripts, ty }, &values, span);
        }
    }

    /// The name of a variable, or of an element's array with the element's subscripts.
    fn describe(&self, place: Place) -> Option<(String, Vec<Value>)> {
        let global_name = |global| self.name(&self.module.globals[global].variable);
        let mut pointer = match place {
            Place::Slot(slot) => return Some((self.slot_name(slot)?, Vec::new())),
            Place::Global(global) => return Some((global_name(global)?, Vec::new())),
            Place::Element(pointer) => pointer,
        };
        let mut subscripts = Vec::new();
        while let Op::Element { base, index, .. } = self.function.ops[pointer] {
            subscripts.insert(0, index);
            pointer = base;
        }
        let name = match self.function.ops[pointer] {
            Op::GlobalArray(_, global) => global_name(global),
            Op::LocalArray(slot) | Op::Load(_, Place::Slot(slot)) => self.slot_name(slot),
            _ => None,
        };
        Some((name?, subscripts))
    }

    /// The same for an item of an initialiser, whose index is row-major.
    fn describe_item(&self, array: Slot, mut index: u32) -> Option<(String, Vec<Value>)> {
        let mut subscripts = String::new();
        for &length in self.function.slots[array].dims.iter().rev() {
            subscripts.insert_str(0, &format!("[{}]", index % length));
            index /= length;
        }
        Some((self.slot_name(array)? + &subscripts, Vec::new()))
    }

    fn slot_name(&self, slot: Slot) -> Option<String> {
        self.name(&self.function.slots[slot])
    }

    fn name(&self, variable: &Variable) -> Option<String> {
        Some(self.module.names[variable.name?].to_owned())
    }

    /// Adds a call that reports `probe` and its `values`.
    fn probe(&mut self, probe: Probe, values: &[Value], span: Span) {
        let number = Const::Int(self.probes.list.len() as i32);
        let import = match probe {
            Probe::Read { ty: Type::Float, .. } => self.probes.reports.floats,
            Probe::Read { .. } => self.probes.reports.ints,
            _ => self.probes.reports.numbers,
        };
        self.probes.list.push(probe);
        let number = self.function.add(Op::Const(number), Span::NONE);
        let args = self.function.add_args(&[&[number], values].concat());
        let call = Op::Call { callee: Callee::Import(import), args, result: None };
        self.insts.push(self.function.add(call, span));
    }
}
