//! The IR read back as source: `a[i] = x + 1` for its loads, its sum and its store.

use cranelift_entity::SecondaryMap;

use crate::ir::{BinOp, Block, Const, Function, Module, Op, Place, Printer, Relation};
use crate::ir::{Terminator, UnOp, Value};

/// Spells the expressions and statements of one function.
pub struct Spelling<'a> {
    pub printer: Printer<'a>,
    module: &'a Module,
    function: &'a Function,
    /// The results that are written inside their only use, and not on a line of their own.
    nested: SecondaryMap<Value, bool>,
}

/// How tightly an expression binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Bitwise,
    Equality,
    Order,
    Sum,
    Product,
    Prefix,
    Atom,
}

/// A deeper expression is continued on another line, which also bounds the recursion here.
const DEEPEST: u32 = 32;

impl<'a> Spelling<'a> {
    pub fn new(module: &'a Module, function: &'a Function) -> Self {
        let printer = Printer::new(module, function);
        Spelling { printer, module, function, nested: nested_results(function) }
    }

    /// A block's statements, with its test or `return`, but not its jump.
    pub fn statements(&self, block: Block) -> Vec<String> {
        let own_lines = self.function.insts(block).iter().filter(|&&inst| !self.nested[inst]);
        let last = match self.function.terminator(block) {
            Terminator::Branch(test, ..) => Some(format!("if ({})", self.whole(test))),
            Terminator::Return(Some(value)) => Some(format!("return {}", self.whole(value))),
            Terminator::Jump(_) => None,
            other => Some(self.printer.terminator(other)),
        };
        own_lines.map(|&inst| self.statement(inst)).chain(last).collect()
    }

    /// What an instruction computes.
    pub fn expression(&self, inst: Value) -> String {
        self.spell(inst).0
    }

    fn statement(&self, inst: Value) -> String {
        match self.function.ops[inst] {
            Op::Store(place, value) => format!("{} = {}", self.place(place), self.whole(value)),
            Op::Zero(array) => format!("{} = {{}}", self.printer.slot(array)),
            Op::Init { array, index, value } => {
                format!("init {}[{index}] = {}", self.printer.slot(array), self.whole(value))
            }
            op if !has_spelling(op) => self.printer.inst(inst),
            Op::Call { result: None, .. } => self.expression(inst),
            _ => format!("{} = {}", self.printer.value(inst), self.expression(inst)),
        }
    }

    /// An expression's text, and how tightly it binds.
    fn spell(&self, inst: Value) -> (String, Binding) {
        let prefix = |sign, operand| {
            (format!("{sign}{}", self.operand(operand, |it| it > Binding::Prefix)), Binding::Prefix)
        };
        let infix = |(sign, binding): (&str, Binding), left, right| {
            let left = self.operand(left, |it| it >= binding);
            (format!("{left} {sign} {}", self.operand(right, |it| it > binding)), binding)
        };
        let is_zero = |value| self.function.as_const(value) == Some(Const::Int(0));
        let atom = match self.function.ops[inst] {
            Op::Unary(UnOp::Negate, a) => return prefix("-", a),
            Op::Unary(UnOp::IntToFloat, a) => return prefix("(float) ", a),
            Op::Unary(UnOp::FloatToInt, a) => return prefix("(int) ", a),
            Op::Unary(UnOp::Flag, a) => return prefix("(flag) ", a),
            Op::Binary(BinOp::Sub, _, zero, a) if is_zero(zero) => return prefix("-", a),
            Op::Binary(op, _, a, b) => return infix(operator(op), a, b),
            Op::Compare(by, _, a, b) => return infix(relation(by), a, b),
            Op::Element { base, index, .. } => {
                format!("{}[{}]", self.whole(base), self.whole(index))
            }
            Op::Load(_, place) => self.place(place),
            Op::Call { callee, args, .. } => {
                let args: Vec<_> =
                    self.function.args(args).iter().map(|&it| self.whole(it)).collect();
                format!("{}({})", self.module.callee_name(callee), args.join(", "))
            }
            _ => self.printer.value(inst),
        };
        (atom, Binding::Atom)
    }

    /// An operand that needs no parentheses.
    fn whole(&self, value: Value) -> String {
        self.operand(value, |_| true)
    }

    /// An operand, in parentheses unless its binding `stands_bare`.
    fn operand(&self, value: Value, stands_bare: impl Fn(Binding) -> bool) -> String {
        if !self.nested[value] {
            return self.printer.value(value).trim_start_matches('@').to_owned();
        }
        let (text, binding) = self.spell(value);
        if stands_bare(binding) { text } else { format!("({text})") }
    }

    fn place(&self, place: Place) -> String {
        match place {
            Place::Slot(slot) => self.printer.slot(slot),
            Place::Global(global) => self.module.global_name(global).split_off(1),
            Place::Element(pointer) if self.nested[pointer] => self.whole(pointer),
            Place::Element(pointer) => format!("*{}", self.whole(pointer)),
        }
    }
}

/// A result nests in its only use if no statement stands between the two.
fn nested_results(function: &Function) -> SecondaryMap<Value, bool> {
    let mut uses: SecondaryMap<Value, u32> = SecondaryMap::new();
    for &block in &function.layout {
        for &inst in function.insts(block) {
            function.each_operand(inst, |operand| uses[operand] += 1);
        }
        if let Some(operand) = function.terminator(block).operand() {
            uses[operand] += 1;
        }
    }

    let mut nested = SecondaryMap::new();
    // For each result that may nest: the statement that it stands before, and its depth.
    let mut candidates: SecondaryMap<Value, Option<(u32, u32)>> = SecondaryMap::new();
    let mut statement = 0;
    for &block in &function.layout {
        let mut nest = |candidate: Option<(u32, u32)>, value, statement| match candidate {
            Some((before, depth)) if before == statement && depth < DEEPEST => {
                nested[value] = true;
                depth
            }
            _ => 0,
        };
        for &inst in function.insts(block) {
            let op = function.ops[inst];
            let mut depth = 0;
            if has_spelling(op) {
                function.each_operand(inst, |it| {
                    depth = nest(candidates[it], it, statement).max(depth)
                });
            }
            if has_spelling(op) && uses[inst] == 1 {
                candidates[inst] = Some((statement, depth + 1));
            } else if op.has_effect() {
                statement += 1;
            }
        }
        if let Some(value) = function.terminator(block).operand() {
            nest(candidates[value], value, statement);
        }
        statement += 1;
    }
    nested
}

/// Whether the source has a way to write this. Anything else is printed as IR.
fn has_spelling(op: Op) -> bool {
    use Op::*;
    matches!(op, Unary(..) | Binary(..) | Compare(..) | Element { .. } | Load(..) | Call { .. })
        || matches!(op, Store(..) | Init { .. })
}

fn operator(op: BinOp) -> (&'static str, Binding) {
    match op {
        BinOp::Add => ("+", Binding::Sum),
        BinOp::Sub => ("-", Binding::Sum),
        BinOp::Mul => ("*", Binding::Product),
        BinOp::Div => ("/", Binding::Product),
        BinOp::Rem => ("%", Binding::Product),
        BinOp::DivFloor => ("div", Binding::Product),
        BinOp::ModFloor => ("mod", Binding::Product),
        BinOp::MulHigh => ("*high", Binding::Product),
        BinOp::And => ("&", Binding::Bitwise),
        BinOp::Or => ("|", Binding::Bitwise),
        BinOp::Xor => ("^", Binding::Bitwise),
        BinOp::Shl => ("<<", Binding::Bitwise),
        BinOp::Shr => (">>", Binding::Bitwise),
        BinOp::ShrUnsigned => (">>>", Binding::Bitwise),
    }
}

fn relation(relation: Relation) -> (&'static str, Binding) {
    let sign = ["==", "!=", "<", "<=", ">", ">=", "u<", "u<=", "u>", "u>="][relation as usize];
    let is_equality = matches!(relation, Relation::Eq | Relation::Ne);
    (sign, if is_equality { Binding::Equality } else { Binding::Order })
}
