//! Writes the IR that a shape stands for, with edge values for its operands.

use crate::ir::*;
use crate::source::Span;
use crate::threaded::ARENA_START;
use crate::threaded::shape::{Node, Shape};

const fn import(name: &'static str, params: &'static [Type], result: Option<Type>) -> ImportData {
    ImportData { name, params, variadic: false, result }
}

const TYPES: [Type; 4] = [Type::Int, Type::Float, Type::Cell, Type::Double];
pub const INPUTS: [ImportData; 4] = [
    import("in", &[], Some(Type::Int)),
    import("in", &[], Some(Type::Float)),
    import("in", &[], Some(Type::Cell)),
    import("in", &[], Some(Type::Double)),
];
pub const OUTPUTS: [ImportData; 4] = [
    import("out", &[Type::Int], None),
    import("out", &[Type::Float], None),
    import("out", &[Type::Cell], None),
    import("out", &[Type::Double], None),
];
/// A call that does nothing, but is fused with nothing after it and empties the accumulators.
const FENCE: ImportData = import("fence", &[], None);
const LENGTH: u32 = 12;

const INTS: [i32; 12] = [0, 1, -1, 2, -2, 7, -7, 31, 32, 65536, i32::MAX, i32::MIN];
const FLOATS: [f32; 10] = [0.0, -0.0, 1.0, -2.5, 0.1, 1e-40, 3e38, -3e9, f32::INFINITY, f32::NAN];
const CELLS: [i64; 12] =
    [0, 1, -1, 2, -7, 63, 64, 1 << 40, i64::MAX, i64::MIN, ARENA_START, ARENA_START + 57];

pub struct Sample {
    pub module: Module,
    /// Calls `subject`, which holds the shape, and outputs what it left.
    pub main: Func,
    pub subject: Func,
    /// What `subject` calls or executes.
    pub helper: Func,
    pub inputs: Vec<Const>,
    pub polls: bool,
}

struct Writer {
    module: Module,
    b: Builder,
    random: u64,
    /// Whether to keep ints small, so that subscripts are inside their arrays.
    is_tame: bool,
    inputs: Vec<Const>,
    /// The slots that leaves read, in order, and those that are output at the end.
    unread: std::vec::IntoIter<Slot>,
    shown: Vec<Slot>,
    /// For each type, the slot that its accumulator mirrors.
    accumulators: [Option<Slot>; 6],
    /// The slot that the next `Set` must write.
    target: Option<Slot>,
    /// What the arrays hold.
    element: Type,
    stack: Vec<Value>,
    head: Block,
    far: Block,
}

impl Sample {
    pub fn new(shape: Shape, trial: u64) -> Sample {
        let mut module = Module::default();
        module.imports.extend(INPUTS.into_iter().chain(OUTPUTS).chain([FENCE]));
        let name = module.names.intern("sample");
        let nodes: Vec<Node> = shape.nodes().collect();
        let mut b = Builder::new(name, Span::NONE, None);
        let (head, far) = (b.new_block(None), b.new_block(None));
        let mut w = Writer {
            module,
            b,
            random: shape.hash() ^ trial.wrapping_mul(0x9e37_79b9),
            is_tame: trial.is_multiple_of(2),
            inputs: Vec::new(),
            unread: Vec::new().into_iter(),
            shown: Vec::new(),
            accumulators: [None; 6],
            target: None,
            element: if nodes.iter().any(|node| format!("{node:?}").contains("Float")) {
                Type::Float
            } else {
                Type::Int
            },
            stack: Vec::new(),
            head,
            far,
        };
        let [helper, subject] =
            [(); 2].map(|()| w.module.functions.push(Function::new(name, Span::NONE, None)));
        w.prepare(&nodes);
        for (at, &node) in nodes.iter().enumerate() {
            w.node(node, &nodes[at + 1..], helper);
        }
        w.finish();
        w.module.functions[subject] = w.b.finish();

        let result = w.b.function().result;
        w.b.restart(name, Span::NONE, None);
        w.mark(77);
        w.b.terminate(Terminator::Return(None), Span::NONE);
        w.module.functions[helper] = w.b.finish();

        w.b.restart(name, Span::NONE, None);
        let returned = w.b.call(Callee::Func(subject), &[], result, Span::NONE);
        if result.is_some() {
            w.output(returned);
        }
        w.output_globals();
        w.b.terminate(Terminator::Return(None), Span::NONE);
        let main = w.module.functions.push(w.b.finish());
        assert_eq!(verify(&w.module), Ok(()), "{shape:?}\n{}", w.module);
        Sample {
            module: w.module,
            main,
            subject,
            helper,
            inputs: w.inputs,
            polls: nodes.contains(&Node::Poll),
        }
    }
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        self.random =
            self.random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        choices[(self.random >> 33) as usize % choices.len()]
    }

    fn edge(&mut self, ty: Type) -> Const {
        match ty {
            Type::Int if self.is_tame => Const::Int(self.pick(&[0, 1, 1, 2])),
            Type::Int => Const::Int(self.pick(&INTS)),
            Type::Float => Const::Float(self.pick(&FLOATS)),
            Type::Double => Const::Double(f64::from(self.pick(&FLOATS)) * 1.1),
            _ if self.is_tame => Const::Cell(self.pick(&[0, 1, 8, ARENA_START, ARENA_START + 8])),
            _ => Const::Cell(self.pick(&CELLS)),
        }
    }

    /// Each instruction has a span of its own, so that a fault shows which one it blames.
    fn emit(&mut self, op: Op) -> Value {
        let at = self.b.function().ops.len() as u32;
        self.b.emit(op, Span { start: at, end: at })
    }

    fn host(&mut self, import: usize, args: &[Value]) -> Value {
        let import = Import::from_u32(import as u32);
        self.b.call(Callee::Import(import), args, self.module.imports[import].result, Span::NONE)
    }

    fn ty(&self, value: Value) -> Type {
        self.b.function().type_of(value).unwrap()
    }

    fn output(&mut self, value: Value) {
        self.host(INPUTS.len() + self.ty(value) as usize, &[value]);
    }

    fn mark(&mut self, number: i32) {
        let number = self.b.constant(Const::Int(number));
        self.output(number);
    }

    fn load(&mut self, slot: Slot) -> Value {
        self.emit(Op::Load(self.b.function().slots[slot].ty, Place::Slot(slot)))
    }

    fn assign(&mut self, value: Value) -> Slot {
        let variable = Variable::scalar(None, self.ty(value), Span::NONE);
        let slot = self.target.take().unwrap_or_else(|| self.b.slot(variable));
        self.emit(Op::Store(Place::Slot(slot), value));
        slot
    }

    fn input(&mut self, number: Const) -> Slot {
        self.inputs.push(number);
        let value = self.host(number.ty() as usize, &[]);
        self.assign(value)
    }

    fn global(&mut self, ty: Type, dims: &[u32]) -> Global {
        let variable = Variable { dims: dims.into(), ..Variable::scalar(None, ty, Span::NONE) };
        let init = (0..variable.length()).map(|index| (index, self.edge(ty))).collect();
        self.module.globals.push(GlobalData { variable, init })
    }

    fn element(&mut self, base: Value, index: Value, stride: u32) -> Value {
        self.emit(Op::Element { ty: self.ty(base), base, index, stride })
    }

    fn array(&mut self, ty: Type) -> Value {
        let global = self.global(ty, &[LENGTH]);
        self.emit(Op::GlobalArray(ty, global))
    }

    /// The type of the array that a leaf names, given the nodes after it: that of the first
    /// load at its own depth, or else of the shape's stores.
    fn array_type(&self, rest: &[Node]) -> Type {
        let mut above = 0;
        for &node in rest {
            match (node, above) {
                (Node::LoadInt, 0) => return Type::Int,
                _ if node.inputs() > above && !matches!(node, Node::Element | Node::Row) => break,
                _ => above = above + 1 - node.inputs(),
            }
        }
        self.element
    }

    /// Fills the slots that the shape reads, and opens its block.
    fn prepare(&mut self, nodes: &[Node]) {
        let mut slots = Vec::new();
        for (at, &node) in nodes.iter().enumerate() {
            slots.push(match node {
                Node::Cell if nodes.contains(&Node::Execute) => self.input(Const::Cell(3)),
                Node::Int | Node::Float | Node::Cell | Node::Double => {
                    let number = self.edge(TYPES[node as usize]);
                    self.input(number)
                }
                Node::Carried => {
                    let number = self.edge(Type::Float);
                    self.input(number)
                }
                Node::Deepen => {
                    let depth = self.pick(&[0, 5, i32::MAX]);
                    self.input(Const::Int(depth))
                }
                Node::Pointer => {
                    let (array, one) = (
                        self.array(self.array_type(&nodes[at + 1..])),
                        self.b.constant(Const::Int(1)),
                    );
                    let pointer = self.element(array, one, 1);
                    self.assign(pointer)
                }
                _ => continue,
            });
        }
        self.unread = slots.into_iter();
        let before_set = || nodes.iter().take_while(|&&node| node != Node::Set);
        let mut kept = Vec::new();
        for (ty, node) in
            TYPES.into_iter().zip([Node::IntAcc, Node::FloatAcc, Node::CellAcc, Node::DoubleAcc])
        {
            if before_set().any(|&other| other == node) {
                let number = self.edge(ty);
                kept.push((ty, self.input(number)));
            }
        }
        self.b.enter(self.head, Span::NONE);
        self.mark(1);
        // These fill the accumulators, and are fused with nothing.
        for (ty, slot) in kept {
            let [a, b] = [slot; 2].map(|slot| self.load(slot));
            let filler = match ty {
                Type::Float => Op::Unary(UnOp::Negate, a),
                Type::Double => Op::Unary(UnOp::NegateDouble, a),
                _ => Op::Binary(BinOp::Or, ty, a, b),
            };
            let value = self.emit(filler);
            self.accumulators[ty as usize] = Some(self.assign(value));
        }
    }

    fn node(&mut self, node: Node, rest: &[Node], helper: Func) {
        let inputs = self.stack.split_off(self.stack.len() - node.inputs());
        let stack = Stack::ALL
            .into_iter()
            .find(|stack| format!("{node:?}").ends_with(&format!("{stack:?}")));
        let stack = stack.unwrap_or(Stack::Data);
        let width =
            |first: Node| [Width::Byte, Width::Long, Width::Cell][node as usize - first as usize];
        let constant = |number| Op::Const(number);
        let op = match node {
            // Only a sum is reduced by a modulus, and no handler does both for this one.
            Node::Int | Node::IntAcc if rest[0] == Node::Modulus => {
                let slot =
                    if node == Node::Int { self.unread.next() } else { self.accumulators[0] };
                let (a, global) = (self.load(slot.unwrap()), self.global(Type::Int, &[]));
                let b = self.emit(Op::Load(Type::Int, Place::Global(global)));
                let sum = self.emit(Op::Binary(BinOp::Add, Type::Int, a, b));
                if node == Node::Int {
                    self.mark(4);
                }
                return self.stack.push(sum);
            }
            Node::Int | Node::Float | Node::Cell | Node::Double | Node::Pointer => {
                let slot = self.unread.next().unwrap();
                Op::Load(self.b.function().slots[slot].ty, Place::Slot(slot))
            }
            Node::Carried => {
                self.target = self.unread.next();
                Op::Load(Type::Float, Place::Slot(self.target.unwrap()))
            }
            Node::IntAcc | Node::FloatAcc | Node::CellAcc | Node::DoubleAcc => {
                let slot = self.accumulators[node as usize - Node::IntAcc as usize].unwrap();
                Op::Load(self.b.function().slots[slot].ty, Place::Slot(slot))
            }
            // The encoder makes other nodes of a divisor above 1, and of a subscript in range.
            Node::IntConst if matches!(rest[0], Node::Div | Node::Rem) => {
                constant(Const::Int(self.pick(&[0, 1, -1, -7, i32::MIN])))
            }
            Node::IntConst => constant(self.edge(Type::Int)),
            Node::FloatConst => constant(self.edge(Type::Float)),
            Node::DoubleConst => constant(self.edge(Type::Double)),
            Node::CellConst => constant(Const::Cell((self.edge(Type::Cell).bits() as i32).into())),
            Node::WideConst => constant(Const::Cell(self.pick(&[1 << 31, i64::MIN, i64::MAX]))),
            Node::Modulus => constant(Const::Int(self.pick(&[65535, 65537, 1000000007, i32::MAX]))),
            // Of a sum, a large divisor would be a modulus.
            Node::Reciprocal
                if matches!(
                    self.b.function().ops[self.stack[self.stack.len() - 1]],
                    Op::Binary(BinOp::Add, ..)
                ) =>
            {
                constant(Const::Int(self.pick(&[3, 7, 1000])))
            }
            Node::Reciprocal => {
                constant(Const::Int(self.pick(&[3, 7, 1000, 65535, 998244353, i32::MAX])))
            }
            Node::PowerOfTwo => constant(Const::Int(self.pick(&[2, 4, 65536, 1 << 30]))),
            Node::IntGlobal => Op::Load(Type::Int, Place::Global(self.global(Type::Int, &[]))),
            Node::FloatGlobal => {
                Op::Load(Type::Float, Place::Global(self.global(Type::Float, &[])))
            }
            Node::GlobalArray => {
                let ty = self.array_type(rest);
                let length =
                    if rest.starts_with(&[Node::IntConst, Node::Element]) { 0 } else { LENGTH };
                Op::GlobalArray(ty, self.global(ty, &[length]))
            }
            Node::PeekData | Node::PeekReturn | Node::PeekFloat => {
                Op::Peek(stack, self.pick(&[0, 1, 2]))
            }
            Node::DepthData | Node::DepthReturn | Node::DepthFloat => Op::Depth(stack),
            Node::Element | Node::Row => {
                let stride = if node == Node::Row { 3 } else { 1 };
                Op::Element { ty: self.ty(inputs[0]), base: inputs[0], index: inputs[1], stride }
            }
            Node::LoadInt | Node::LoadFloat => {
                Op::Load(self.ty(inputs[0]).element(), Place::Element(inputs[0]))
            }
            Node::Reload => {
                let pointer = self.again(self.stack[self.stack.len() - 1]);
                Op::Load(self.ty(pointer).element(), Place::Element(pointer))
            }
            Node::FetchByte | Node::FetchLong | Node::FetchCell => {
                Op::Fetch(width(Node::FetchByte), inputs[0])
            }
            _ if let Some(op) = node.as_unary() => Op::Unary(op, inputs[0]),
            Node::Select => Op::Select(self.ty(inputs[1]), inputs[0], inputs[1], inputs[2]),
            _ if let Some(op) = node.as_binary() => {
                Op::Binary(op, self.ty(inputs[0]), inputs[0], inputs[1])
            }
            _ if let Some(by) = node.as_relation() => {
                Op::Compare(by, self.ty(inputs[0]), inputs[0], inputs[1])
            }
            Node::PutByte | Node::PutLong | Node::PutCell => {
                self.emit(Op::Put(width(Node::PutByte), inputs[0], inputs[1]));
                return;
            }
            _ => return self.statement(node, stack, &inputs, helper),
        };
        let value = self.emit(op);
        self.stack.push(value);
    }

    /// The same expression once more.
    fn again(&mut self, value: Value) -> Value {
        let mut op = self.b.function().ops[value];
        op.each_operand_mut(|operand| *operand = self.again(*operand));
        self.emit(op)
    }

    fn statement(&mut self, node: Node, stack: Stack, inputs: &[Value], helper: Func) {
        let op = match node {
            Node::Set | Node::SetPointer => {
                let slot = self.assign(inputs[0]);
                self.accumulators[self.ty(inputs[0]) as usize] = Some(slot);
                return self.shown.push(slot);
            }
            // No handler stores an expression at this subscript, but one stores the accumulator.
            Node::Keep => {
                let (array, index) = (self.array(self.ty(inputs[0])), self.global(Type::Int, &[]));
                let index = self.emit(Op::Load(Type::Int, Place::Global(index)));
                Op::Store(Place::Element(self.element(array, index, 1)), inputs[0])
            }
            Node::SetGlobal => {
                Op::Store(Place::Global(self.global(self.ty(inputs[0]), &[])), inputs[0])
            }
            Node::Store => Op::Store(Place::Element(inputs[0]), inputs[1]),
            Node::LocalArray | Node::Zero | Node::Reserve => {
                let length = if node == Node::Reserve { 1 << 15 } else { LENGTH };
                let array = self.b.slot(Variable {
                    dims: [length].into(),
                    ..Variable::scalar(None, Type::Int, Span::NONE)
                });
                let value = self.b.constant(Const::Int(9));
                self.emit(Op::Init { array, index: length - 1, value });
                self.emit(Op::Zero(array));
                self.emit(Op::Init { array, index: 0, value });
                let whole = self.emit(Op::LocalArray(array));
                let pointer = self.assign(whole);
                self.shown.push(pointer);
                return self.stack.extend((node == Node::LocalArray).then_some(whole));
            }
            Node::PokeData | Node::PokeReturn | Node::PokeFloat => {
                Op::Poke(stack, self.pick(&[0, 2]), inputs[0])
            }
            Node::RequireData | Node::RequireReturn | Node::RequireFloat => {
                Op::Require(stack, self.pick(&[1, 3, 4]))
            }
            Node::GrowData | Node::GrowReturn | Node::GrowFloat => {
                Op::Shift(stack, self.pick(&[1, 3, 4]))
            }
            Node::ShrinkData | Node::ShrinkReturn | Node::ShrinkFloat => {
                Op::Shift(stack, self.pick(&[-1, -3, -4]))
            }
            Node::Deepen => {
                let counter = self.unread.next().unwrap();
                self.shown.push(counter);
                Op::Deepen(counter)
            }
            Node::Poll | Node::Count => return,
            Node::Call => Op::Call {
                callee: Callee::Func(helper),
                args: self.b.function_mut().add_args(&[]),
                result: None,
            },
            Node::Host => {
                self.host(INPUTS.len() + OUTPUTS.len(), &[]);
                return;
            }
            Node::Execute => Op::Execute(inputs[0]),
            _ => return self.terminator(node, inputs),
        };
        self.emit(op);
    }

    fn terminator(&mut self, node: Node, inputs: &[Value]) {
        let next = self.b.new_block(None);
        let terminator = match node {
            Node::Branch => Terminator::Branch(inputs[0], self.far, next),
            Node::BranchUnless => Terminator::Branch(inputs[0], next, self.far),
            Node::Repeat => Terminator::Branch(inputs[0], self.head, next),
            Node::Jump => Terminator::Jump(self.far),
            Node::Again => Terminator::Jump(self.head),
            Node::Return | Node::Exit => {
                self.b.function_mut().result = inputs.first().map(|&result| self.ty(result));
                Terminator::Return(inputs.first().copied())
            }
            _ => Terminator::Unreachable,
        };
        self.b.terminate(terminator, Span::NONE);
        self.b.enter(next, Span::NONE);
    }

    /// Outputs the slots on the straight path. `far` comes last, after a block that the
    /// entry may reach, so that no branch to it falls through.
    fn finish(&mut self) {
        self.emit(Op::Require(Stack::Return, 0));
        for slot in std::mem::take(&mut self.shown) {
            let mut value = self.load(slot);
            if self.ty(value).is_pointer() {
                value = self.emit(Op::Load(self.ty(value).element(), Place::Element(value)));
            }
            self.output(value);
        }
        let (between, ends) = (self.b.new_block(None), [2, 3]);
        let result = self.b.function().result.map(|ty| self.b.constant(Const::zero(ty)));
        self.b.terminate(Terminator::Return(result), Span::NONE);
        for (block, mark) in [between, self.far].into_iter().zip(ends) {
            self.b.enter(block, Span::NONE);
            self.mark(mark);
            self.b.terminate(Terminator::Return(result), Span::NONE);
        }
        let function = self.b.function_mut();
        let entry = function.entry();
        // The block that is never entered leads back, which makes the shape part of a loop.
        function.blocks[between].terminator = Terminator::Jump(self.head);
        let depth = function.add(Op::Depth(Stack::Data), Span::NONE);
        function.append(entry, depth);
        function.blocks[entry].terminator = Terminator::Branch(depth, self.head, between);
    }

    fn output_globals(&mut self) {
        for (global, GlobalData { variable, .. }) in self.module.globals.clone() {
            for index in 0..variable.length() {
                let mut place = Place::Global(global);
                if variable.is_array() {
                    let (array, index) = (
                        self.emit(Op::GlobalArray(variable.ty, global)),
                        self.b.constant(Const::Int(index as i32)),
                    );
                    place = Place::Element(self.element(array, index, 1));
                }
                let value = self.emit(Op::Load(variable.ty, place));
                self.output(value);
            }
        }
    }
}
