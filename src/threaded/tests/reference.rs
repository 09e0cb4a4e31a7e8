//! Runs IR one instruction at a time, with [`eval`] for the arithmetic.

use std::collections::HashMap;

use super::sample::{INPUTS, OUTPUTS, Sample};
use super::{MAX_OUTPUTS, Outcome, STACK_CELLS};
use crate::ir::*;
use crate::threaded::{ARENA_START, Fault};

#[derive(Debug, Clone, Copy)]
enum Datum {
    Number(Const),
    Pointer(Array, i64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Array {
    Global(Global),
    Local(Slot),
}

/// The run is over, by a fault or by the limit on outputs.
struct Over;

struct Run<'a> {
    sample: &'a Sample,
    inputs: std::slice::Iter<'a, Const>,
    elements: HashMap<(Array, i64), Const>,
    /// Each stack's cells, those above its top too.
    cells: [HashMap<i64, i64>; 3],
    depths: [i64; 3],
    outcome: Outcome,
}

pub fn run(sample: &Sample) -> Outcome {
    let outcome = Outcome::at_start();
    let globals = sample.module.globals.iter();
    let items = globals.flat_map(|(global, data)| {
        data.init.iter().map(move |&(at, item)| ((Array::Global(global), at.into()), item))
    });
    let mut run = Run {
        sample,
        inputs: sample.inputs.iter(),
        elements: items.collect(),
        cells: outcome.stacks.clone().map(|cells| (0..).zip(cells).collect()),
        depths: outcome.stacks.clone().map(|cells| cells.len() as i64),
        outcome,
    };
    let _ = run.call(sample.main);
    let stack = |side: usize| {
        (0..run.depths[side]).map(|at| run.cells[side].get(&at).copied().unwrap_or(0)).collect()
    };
    Outcome { stacks: [0, 1, 2].map(stack), ..run.outcome }
}

impl Run<'_> {
    fn call(&mut self, func: Func) -> Result<Option<Datum>, Over> {
        let function = &self.sample.module.functions[func];
        let (mut values, mut slots) = (HashMap::new(), HashMap::new());
        let mut block = function.entry();
        loop {
            for &value in function.insts(block) {
                let result = self.step(function, value, &values, &mut slots)?;
                values.extend(result.map(|result| (value, result)));
            }
            block = match function.terminator(block) {
                Terminator::Jump(to) => to,
                Terminator::Branch(test, yes, no) => {
                    [no, yes][usize::from(number(function, &values, test).is_true())]
                }
                Terminator::Return(result) => {
                    return Ok(result.map(|result| datum(function, &values, result)));
                }
                Terminator::Unreachable => {
                    self.outcome.fault = Some((Fault::Unreachable, function.span));
                    return Err(Over);
                }
            };
        }
    }

    fn step(
        &mut self,
        function: &Function,
        value: Value,
        values: &HashMap<Value, Datum>,
        slots: &mut HashMap<Slot, Datum>,
    ) -> Result<Option<Datum>, Over> {
        let (get, num) =
            (|value| datum(function, values, value), |value| number(function, values, value));
        let check = |run: &mut Self, holds: bool, fault| {
            run.outcome.fault = (!holds).then_some((fault, function.span_of(value)));
            if holds { Ok(()) } else { Err(Over) }
        };
        let element = |run: &mut Self, place| {
            let (array, index) = match place {
                Place::Global(global) => (Array::Global(global), 0),
                Place::Element(pointer) if let Datum::Pointer(array, index) = get(pointer) => {
                    (array, index)
                }
                _ => unreachable!(),
            };
            let length = match array {
                Array::Global(global) => run.sample.module.globals[global].variable.length(),
                Array::Local(slot) => function.slots[slot].length(),
            };
            check(run, (0..length.into()).contains(&index), Fault::OutOfBounds { index, length })
                .map(|()| (array, index))
        };
        let bytes = |run: &mut Self, width: Width, address: i64| {
            let start = usize::try_from(address.wrapping_sub(ARENA_START)).unwrap_or(usize::MAX);
            let end = start.saturating_add(width as usize);
            check(run, end <= run.outcome.arena.len(), Fault::WildAddress(address))
                .map(|()| start..end)
        };
        let result = match function.ops[value] {
            Op::Unary(op, a) => eval::unary(op, num(a)),
            Op::Binary(op, _, a, b) => match eval::binary(op, num(a), num(b)) {
                Ok(result) => result,
                Err(error) => return check(self, false, Fault::Division(error)).map(|()| None),
            },
            Op::Compare(by, _, a, b) => Const::Int(eval::compare(by, num(a), num(b)).into()),
            Op::Select(_, test, yes, no) => num(if num(test).is_true() { yes } else { no }),
            Op::Element { base, index, stride, .. } => {
                let Datum::Pointer(array, at) = get(base) else { unreachable!() };
                return Ok(Some(Datum::Pointer(array, at + num(index).bits() * i64::from(stride))));
            }
            Op::Load(_, Place::Slot(slot)) => return Ok(Some(slots[&slot])),
            Op::Load(ty, place) => element(self, place)
                .map(|at| self.elements.get(&at).copied())?
                .unwrap_or(Const::zero(ty)),
            Op::Fetch(width, address) => {
                let mut cell = [0; 8];
                let range = bytes(self, width, num(address).bits())?;
                cell[..width as usize].copy_from_slice(&self.outcome.arena[range]);
                Const::Cell(i64::from_le_bytes(cell))
            }
            Op::Peek(stack, depth) => Const::Cell(*self.cell(stack, depth)),
            Op::Depth(stack) => Const::Cell(self.depths[stack as usize]),
            Op::Call { callee: Callee::Func(func), .. } => return self.call(func),
            Op::Execute(_) => return self.call(self.sample.helper),
            Op::Call { callee: Callee::Import(import), .. }
                if INPUTS.contains(&self.sample.module.imports[import]) =>
            {
                *self.inputs.next().unwrap()
            }
            effect => {
                match effect {
                    Op::Call { callee: Callee::Import(import), args, .. }
                        if OUTPUTS.contains(&self.sample.module.imports[import]) =>
                    {
                        self.outcome.output(num(function.args(args)[0]));
                        if self.outcome.outputs.len() == MAX_OUTPUTS {
                            return Err(Over);
                        }
                    }
                    Op::Call { .. } => {}
                    Op::Store(Place::Slot(slot), stored) => _ = slots.insert(slot, get(stored)),
                    Op::Store(place, stored) => {
                        _ = element(self, place).map(|at| self.elements.insert(at, num(stored)))?
                    }
                    Op::Init { array, index, value } => {
                        _ = self.elements.insert((Array::Local(array), index.into()), num(value))
                    }
                    Op::Zero(array) => self.elements.retain(|at, _| at.0 != Array::Local(array)),
                    Op::Deepen(counter) => {
                        let Datum::Number(Const::Int(depth)) = slots[&counter] else {
                            unreachable!()
                        };
                        check(self, depth < i32::MAX, Fault::CallsTooDeep)?;
                        slots.insert(counter, Datum::Number(Const::Int(depth + 1)));
                    }
                    Op::Put(width, address, cell) => {
                        let range = bytes(self, width, num(address).bits())?;
                        self.outcome.arena[range]
                            .copy_from_slice(&num(cell).bits().to_le_bytes()[..width as usize]);
                    }
                    Op::Poke(stack, depth, cell) => *self.cell(stack, depth) = num(cell).bits(),
                    Op::Require(stack, cells) => check(
                        self,
                        self.depths[stack as usize] >= cells.into(),
                        Fault::StackEmpty(stack),
                    )?,
                    Op::Shift(stack, by) => {
                        let depth = self.depths[stack as usize] + i64::from(by);
                        check(self, depth >= 0, Fault::StackEmpty(stack))?;
                        check(self, depth <= STACK_CELLS as i64, Fault::StackFull(stack))?;
                        self.depths[stack as usize] = depth;
                    }
                    other => unreachable!("no sample has {other:?}"),
                }
                return Ok(None);
            }
        };
        Ok(Some(Datum::Number(result)))
    }

    fn cell(&mut self, stack: Stack, depth: i32) -> &mut i64 {
        self.cells[stack as usize]
            .entry(self.depths[stack as usize] - 1 - i64::from(depth))
            .or_default()
    }
}

fn datum(function: &Function, values: &HashMap<Value, Datum>, value: Value) -> Datum {
    match function.ops[value] {
        Op::Const(number) => Datum::Number(number),
        Op::GlobalArray(_, global) => Datum::Pointer(Array::Global(global), 0),
        Op::LocalArray(slot) => Datum::Pointer(Array::Local(slot), 0),
        _ => values[&value],
    }
}

fn number(function: &Function, values: &HashMap<Value, Datum>, value: Value) -> Const {
    match datum(function, values, value) {
        Datum::Number(number) => number,
        pointer => unreachable!("{pointer:?} is not a number"),
    }
}
