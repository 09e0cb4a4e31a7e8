//! The machine's interface, driven by hand-built IR.

use syforth::LoadError;
use syforth::internal::{Config, Event, Fault, Machine};
use syforth::ir::*;
use syforth::source::Span;

const HERE: Span = Span::NONE;
const ECHO: ImportData =
    ImportData { name: "echo", params: &[Type::Int], variadic: false, result: Some(Type::Int) };

/// Runs the machine until it needs the host, or ends.
fn run(machine: &mut Machine, module: &Module) -> Event {
    loop {
        if let Some(event) = machine.step(module, &mut |_, _, _| None) {
            return event;
        }
    }
}

fn define(
    module: &mut Module,
    result: Option<Type>,
    body: impl Fn(&mut Builder) -> Option<Value>,
) -> Func {
    let mut builder = Builder::new(module.names.intern("f"), HERE, result);
    let value = body(&mut builder);
    builder.terminate(Terminator::Return(value), HERE);
    module.functions.push(builder.finish())
}

fn machine(module: &Module) -> Machine {
    let config = Config { stack_cells: 2, arena_bytes: 16, ..Config::default() };
    let mut machine = Machine::new(module, config).unwrap();
    module.functions.keys().for_each(|func| machine.load(module, func).unwrap());
    machine
}

#[test]
fn an_activation_starts_while_another_waits_for_the_host() {
    let mut module = Module::default();
    let echo = module.imports.push(ECHO);
    let func = define(&mut module, Some(Type::Int), |b| {
        let seven = b.constant(Const::Int(7));
        let reply = b.call(Callee::Import(echo), &[seven], Some(Type::Int), HERE);
        Some(b.binary(BinOp::Mul, Type::Int, reply, seven, HERE))
    });
    let mut machine = machine(&module);
    for _ in 0..2 {
        machine.start(func).unwrap();
        assert_eq!(run(&mut machine, &module), Event::Host(echo));
    }
    for reply in [2, 3] {
        assert_eq!(machine.int_argument(0), 7);
        machine.reply(Const::Int(reply));
        assert_eq!(run(&mut machine, &module), Event::Returned(7 * reply));
    }
}

#[test]
fn an_unbound_token_suspends_until_it_is_bound() {
    let mut module = Module::default();
    let push = define(&mut module, None, |b| {
        let cell = b.constant(Const::Cell(1 << 40));
        b.emit(Op::Poke(Stack::Data, -1, cell), HERE);
        b.emit(Op::Shift(Stack::Data, 1), HERE);
        None
    });
    let thrice = define(&mut module, None, |b| {
        let token = b.constant(Const::Cell(5));
        for _ in 0..3 {
            b.emit(Op::Execute(token), HERE);
        }
        None
    });
    let mut machine = machine(&module);
    machine.start(thrice).unwrap();
    assert_eq!(run(&mut machine, &module), Event::Unbound(5));
    machine.bind(5, Some(push));
    assert_eq!(run(&mut machine, &module), Event::Fault(Fault::StackFull(Stack::Data)));
    assert_eq!(machine.cells(Stack::Data), [1 << 40; 2]);
    let calls: Vec<Func> = machine.backtrace(&module, 9).iter().map(|frame| frame.func).collect();
    assert_eq!(calls, [push, thrice]);
}

#[test]
fn a_cell_that_straddles_the_end_of_the_arena_is_wild() {
    let last = syforth::internal::ARENA_START + 8;
    for (address, event) in
        [(last, Event::Returned(0)), (last + 1, Event::Fault(Fault::WildAddress(last + 1)))]
    {
        let mut module = Module::default();
        let func = define(&mut module, None, |b| {
            let address = b.constant(Const::Cell(address));
            b.emit(Op::Fetch(Width::Cell, address), HERE);
            None
        });
        let mut machine = machine(&module);
        machine.start(func).unwrap();
        assert_eq!(run(&mut machine, &module), event);
    }
}

#[test]
fn a_size_whose_sum_would_wrap_is_refused() {
    for size in [usize::MAX, usize::MAX - 0xFFFF, usize::MAX / 8 + 1, usize::MAX / 24 + 1] {
        let arena = Config { arena_bytes: size, ..Config::default() };
        let stacks = Config { stack_cells: size, ..Config::default() };
        for config in [arena, stacks] {
            let machine = Machine::new(&Module::default(), config);
            assert!(matches!(machine, Err(LoadError::OutOfMemory(_))), "{size:#x}");
        }
    }
}

#[test]
fn a_call_with_the_wrong_arguments_is_never_loaded() {
    let mut module = Module::default();
    let callee = define(&mut module, None, |b| {
        b.param(Variable::scalar(None, Type::IntPointer, HERE));
        None
    });
    let caller = define(&mut module, None, |b| {
        let forged = b.constant(Const::Int(64));
        b.call(Callee::Func(callee), &[forged], None, HERE);
        None
    });
    let mut machine = Machine::new(&module, Config::default()).unwrap();
    let refusal = machine.load(&module, caller).unwrap_err();
    assert_eq!(refusal.to_string(), "invalid threaded code: wrong arguments");
    assert!(!machine.is_loaded(caller));
}

#[test]
fn a_pointer_that_one_path_leaves_unset_is_never_read() {
    let mut module = Module::default();
    let func = define(&mut module, Some(Type::Int), |b| {
        let array =
            b.slot(Variable { dims: [2].into(), ..Variable::scalar(None, Type::Int, HERE) });
        let pointer = Place::Slot(b.slot(Variable::scalar(None, Type::IntPointer, HERE)));
        let (sets, joins) = (b.new_block(None), b.new_block(None));
        let depth = b.emit(Op::Depth(Stack::Data), HERE);
        b.terminate(Terminator::Branch(depth, sets, joins), HERE);
        b.enter(sets, HERE);
        let first = b.emit(Op::LocalArray(array), HERE);
        b.emit(Op::Store(pointer, first), HERE);
        b.enter(joins, HERE);
        let loaded = b.emit(Op::Load(Type::IntPointer, pointer), HERE);
        Some(b.emit(Op::Load(Type::Int, Place::Element(loaded)), HERE))
    });
    let refusal = Machine::new(&module, Config::default()).unwrap().load(&module, func);
    let expected = "invalid threaded code: a pointer is read before it is set";
    assert_eq!(refusal.unwrap_err().to_string(), expected);
}
