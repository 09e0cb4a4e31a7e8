//! The IR as text, in the source's own names.

use std::fmt::{self, Display, Formatter};

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

use super::{BinOp, Block, Callee, Const, Function, Global, Module, Op, Place, Relation, Slot};
use super::{Stack, Terminator, Type, UnOp, Value, Variable, Width};

/// Prints one function, whole with [`Display`] or a piece at a time.
pub struct Printer<'a> {
    module: &'a Module,
    function: &'a Function,
    /// Results and blocks are numbered in the order that they are printed.
    values: SecondaryMap<Value, u32>,
    blocks: SecondaryMap<Block, u32>,
    /// How many earlier slots have the same name.
    namesakes: SecondaryMap<Slot, u32>,
}

impl<'a> Printer<'a> {
    /// Numbers the values and the blocks of `function`, which need not be in `module`.
    pub fn new(module: &'a Module, function: &'a Function) -> Self {
        let mut values = SecondaryMap::new();
        let results = function.all_insts().filter(|&value| function.type_of(value).is_some());
        for (value, number) in results.zip(0..) {
            values[value] = number;
        }
        let mut blocks = SecondaryMap::new();
        for (&block, number) in function.layout.iter().zip(0..) {
            blocks[block] = number;
        }
        let mut namesakes = SecondaryMap::new();
        let mut seen = FxHashMap::default();
        for (slot, variable) in &function.slots {
            namesakes[slot] = *seen.entry(variable.name).and_modify(|n| *n += 1).or_insert(0);
        }
        Printer { module, function, values, blocks, namesakes }
    }

    /// `x`, or `x.1` for a second variable of that name.
    pub fn slot(&self, slot: Slot) -> String {
        match (self.function.slots[slot].name, self.namesakes[slot]) {
            (Some(name), 0) => self.module.names[name].to_owned(),
            (Some(name), earlier) => format!("{}.{earlier}", &self.module.names[name]),
            (None, earlier) => format!("${earlier}"),
        }
    }

    /// `entry`, `while.body.3` or `b4`; `?` for a hole.
    pub fn block(&self, block: Block) -> String {
        if block == Block::HOLE {
            return "?".to_owned();
        }
        match (self.function.blocks[block].label.expand(), self.blocks[block]) {
            (_, 0) => "entry".to_owned(),
            (Some(label), number) => format!("{}.{number}", &self.module.names[label]),
            (None, number) => format!("b{number}"),
        }
    }

    /// An operand: `%3`, `1.5` or `@table`.
    pub fn value(&self, value: Value) -> String {
        match self.function.ops[value] {
            Op::Const(number) => number.to_string(),
            Op::GlobalArray(_, global) => self.module.global_name(global),
            Op::LocalArray(slot) => self.slot(slot),
            Op::Text(text) => format!("\"{}\"", self.module.texts[text].escape_ascii()),
            _ => format!("%{}", self.values[value]),
        }
    }

    /// One instruction, such as `%2 = add %0, 1`.
    pub fn inst(&self, value: Value) -> String {
        match self.function.type_of(value) {
            Some(_) => format!("{} = {}", self.value(value), self.op(self.function.ops[value])),
            None => self.op(self.function.ops[value]),
        }
    }

    /// The end of a block, such as `jump while.cond.1`.
    pub fn terminator(&self, terminator: Terminator) -> String {
        match terminator {
            Terminator::Jump(target) => format!("jump {}", self.block(target)),
            Terminator::Branch(test, yes, no) => {
                format!("branch {}, {}, {}", self.value(test), self.block(yes), self.block(no))
            }
            Terminator::Return(Some(value)) => format!("return {}", self.value(value)),
            Terminator::Return(None) => "return".to_owned(),
            Terminator::Unreachable => "unreachable".to_owned(),
        }
    }

    /// `function f(int n, int a[]) -> int`.
    pub fn signature(&self) -> String {
        let params: Vec<String> = self.function.params().map(|slot| self.declare(slot)).collect();
        let result = self.function.result.map_or(String::new(), |ty| format!(" -> {ty}"));
        let name = &self.module.names[self.function.name];
        format!("function {name}({}){result}", params.join(", "))
    }

    fn declare(&self, slot: Slot) -> String {
        declaration(&self.function.slots[slot], &self.slot(slot))
    }

    fn place(&self, place: Place) -> String {
        match place {
            Place::Slot(slot) => self.slot(slot),
            Place::Global(global) => self.module.global_name(global),
            Place::Element(pointer) => format!("[{}]", self.value(pointer)),
        }
    }

    fn op(&self, op: Op) -> String {
        let v = |value| self.value(value);
        let f = |ty: Type| if ty.is_floating() { "f" } else { "" };
        match op {
            Op::Const(_) | Op::GlobalArray(..) | Op::LocalArray(_) | Op::Text(_) => {
                "constant".to_owned()
            }
            Op::Unary(op, a) => format!("{op} {}", v(a)),
            Op::Binary(op, ty, a, b) => format!("{}{op} {}, {}", f(ty), v(a), v(b)),
            Op::Compare(relation, ty, a, b) => format!("{}{relation} {}, {}", f(ty), v(a), v(b)),
            Op::Select(_, test, a, b) => format!("select {}, {}, {}", v(test), v(a), v(b)),
            Op::Element { base, index, stride: 1, .. } => {
                format!("element {}, {}", v(base), v(index))
            }
            Op::Element { base, index, stride, .. } => {
                format!("element {}, {} * {stride}", v(base), v(index))
            }
            Op::Load(_, place) => format!("load {}", self.place(place)),
            Op::Store(place, value) => format!("store {}, {}", self.place(place), v(value)),
            Op::Unset(slot) => format!("unset {}", self.slot(slot)),
            Op::Zero(array) => format!("zero {}", self.slot(array)),
            Op::Init { array, index, value } => {
                format!("init {}[{index}], {}", self.slot(array), v(value))
            }
            Op::Call { callee, args, .. } => {
                let args: Vec<String> = self.function.args(args).iter().copied().map(v).collect();
                format!("call {}({})", self.module.callee_name(callee), args.join(", "))
            }
            Op::Deepen(counter) => format!("deepen {}", self.slot(counter)),
            Op::Phi(_, phi) => {
                let edge = |&(from, value)| format!("{}: {}", self.block(from), v(value));
                let edges: Vec<String> = self.function.phis[phi].iter().map(edge).collect();
                format!("phi {}", edges.join(", "))
            }
            Op::Fetch(width, address) => format!("fetch.{width} {}", v(address)),
            Op::Put(width, address, cell) => format!("put.{width} {}, {}", v(address), v(cell)),
            Op::Require(stack, cells) => format!("require {stack}, {cells}"),
            Op::Peek(stack, depth) => format!("peek {stack}[{depth}]"),
            Op::Poke(stack, depth, cell) => format!("poke {stack}[{depth}], {}", v(cell)),
            Op::Shift(stack, by) => format!("shift {stack}, {by:+}"),
            Op::Depth(stack) => format!("depth {stack}"),
            Op::Execute(token) => format!("execute {}", v(token)),
        }
    }
}

impl Display for Printer<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "{} {{", self.signature())?;
        for slot in self.function.slots.keys().skip(self.function.params().len()) {
            writeln!(out, "  slot {}", self.declare(slot))?;
        }
        for &block in &self.function.layout {
            writeln!(out, "{}:", self.block(block))?;
            for &value in self.function.insts(block) {
                writeln!(out, "  {}", self.inst(value))?;
            }
            writeln!(out, "  {}", self.terminator(self.function.terminator(block)))?;
        }
        writeln!(out, "}}")
    }
}

impl Module {
    /// `@name`.
    pub fn global_name(&self, global: Global) -> String {
        match self.globals[global].variable.name {
            Some(name) => format!("@{}", &self.names[name]),
            None => format!("@{}", global.index()),
        }
    }

    /// The name by which the source calls it.
    pub fn callee_name(&self, callee: Callee) -> &str {
        match callee {
            Callee::Func(func) => &self.names[self.functions[func].name],
            Callee::Import(import) => self.import(import).map_or("?", |import| import.name),
        }
    }
}

impl Display for Module {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for (global, data) in &self.globals {
            write!(out, "global {}", declaration(&data.variable, &self.global_name(global)))?;
            match data.init.as_slice() {
                [] => writeln!(out)?,
                [(_, number)] if !data.variable.is_array() => writeln!(out, " = {number}")?,
                items => {
                    let item = |(index, number): &(u32, Const)| format!("{index}: {number}");
                    let items: Vec<String> = items.iter().map(item).collect();
                    writeln!(out, " = {{{}}}", items.join(", "))?;
                }
            }
        }
        for (func, function) in &self.functions {
            let gap = if func.index() > 0 || !self.globals.is_empty() { "\n" } else { "" };
            write!(out, "{gap}{}", Printer::new(self, function))?;
        }
        Ok(())
    }
}

fn declaration(variable: &Variable, name: &str) -> String {
    let dim = |(index, dim): (usize, &u32)| match index {
        0 if variable.ty.is_pointer() => "[]".to_owned(),
        _ => format!("[{dim}]"),
    };
    let dims: String = variable.dims.iter().enumerate().map(dim).collect();
    let ty = if dims.is_empty() { variable.ty } else { variable.ty.element() };
    format!("{}{ty} {name}{dims}", if variable.constant { "const " } else { "" })
}

impl Display for Const {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Const::Float(float) => write!(out, "{float:?}"),
            Const::Double(double) => write!(out, "{double:?}"),
            whole => write!(out, "{}", whole.bits()),
        }
    }
}

macro_rules! spellings {
    ($($ty:ident { $($variant:ident $text:literal),* })*) => {$(
        impl Display for $ty {
            fn fmt(&self, out: &mut Formatter) -> fmt::Result {
                out.write_str(match self { $($ty::$variant => $text),* })
            }
        }
    )*};
}

spellings! {
    Type {
        Int "int", Float "float", Cell "cell", Double "double",
        IntPointer "int*", FloatPointer "float*", Text "text"
    }
    UnOp {
        Negate "fneg", IntToFloat "tofloat", FloatToInt "toint", Flag "flag",
        CellToDouble "todouble", DoubleToCell "tocell", FromBits "frombits", ToBits "tobits",
        NegateDouble "fneg", Absolute "fabs", SquareRoot "fsqrt"
    }
    BinOp {
        Add "add", Sub "sub", Mul "mul", Div "div", Rem "rem", And "and", Or "or", Xor "xor",
        Shl "shl", Shr "shr", ShrUnsigned "ushr", DivFloor "floordiv", ModFloor "floormod",
        MulHigh "mulhigh"
    }
    Relation {
        Eq "eq", Ne "ne", Lt "lt", Le "le", Gt "gt", Ge "ge",
        Below "ult", BelowOrEq "ule", Above "ugt", AboveOrEq "uge"
    }
    Width { Byte "byte", Long "long", Cell "cell" }
    Stack { Data "data", Return "return", Float "float" }
}
