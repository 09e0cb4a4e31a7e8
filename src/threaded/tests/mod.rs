//! Checks every handler against the IR: for each, writes IR that the encoder must turn into that
//! handler, and runs it on edge values beside a plain evaluator of the same IR.

mod forged;
mod reference;
mod sample;

use std::collections::VecDeque;
use std::sync::Arc;

use super::encode::{Encoder, Mode};
use super::interpreter::Opcode;
use super::shape::{Node, Shape};
use super::{Config, Dynamic, Event, Fault, Machine};
use crate::ir::{Const, Stack, Type};
use crate::source::Span;
use sample::{INPUTS, OUTPUTS, Sample};

const TRIALS: u64 = if cfg!(debug_assertions) { 4 } else { 60 };
const STACK_CELLS: usize = 6;
const ARENA_BYTES: usize = 64;
/// A sample's loop may never end, so a run stops after this many outputs.
const MAX_OUTPUTS: usize = 150;

/// All that a run can be seen to do.
#[derive(Debug, Default, PartialEq)]
struct Outcome {
    outputs: Vec<Const>,
    fault: Option<(Fault, Span)>,
    stacks: [Vec<i64>; 3],
    arena: Vec<u8>,
}

impl Outcome {
    fn at_start() -> Self {
        let stacks = [vec![i64::MIN, 3, -7], vec![5, i64::MAX, 0], vec![0, 1 << 62, -1 << 60]];
        Outcome {
            stacks,
            arena: (0..ARENA_BYTES as u8).map(|byte| byte.wrapping_mul(37)).collect(),
            ..Outcome::default()
        }
    }

    /// Which NaN an operation gives is not defined.
    fn output(&mut self, number: Const) {
        self.outputs.push(match number {
            Const::Float(float) if float.is_nan() => Const::Float(f32::NAN),
            Const::Double(double) if double.is_nan() => Const::Double(f64::NAN),
            other => other,
        });
    }
}

/// The mode in which the encoder makes a handler.
fn mode_for(shape: Shape) -> Mode {
    match shape.last() {
        Node::Count => Mode::Counting,
        Node::Poll => Mode::Polling,
        _ => Mode::Fast,
    }
}

#[test]
fn the_encoder_reaches_every_handler() {
    let is_reached = |opcode: &Opcode| {
        let Sample { module, subject, .. } = Sample::new(opcode.shape(), 0);
        let (mut encoder, mode) = (Encoder::default(), mode_for(opcode.shape()));
        let assembly = encoder.encode(&module, &module.functions[subject], mode).unwrap();
        assembly.walk().any(|(_, found, _)| found == *opcode)
    };
    let missed: Vec<String> = Opcode::all()
        .filter(|opcode| !is_reached(opcode))
        .map(|opcode| format!("{:?}", opcode.shape()))
        .collect();
    assert!(
        missed.is_empty(),
        "{} of {} handlers are not reached:\n{}",
        missed.len(),
        Opcode::all().count(),
        missed.join("\n")
    );
}

#[test]
fn every_handler_agrees_with_the_evaluator() {
    for opcode in Opcode::all() {
        for trial in 0..TRIALS {
            let sample = Sample::new(opcode.shape(), trial);
            assert_eq!(
                run(&sample, None),
                reference::run(&sample),
                "{:?}, trial {trial}\n{}",
                opcode.shape(),
                sample.module
            );
        }
    }
}

/// The first code, the lifter, the optimiser and the translator all have their turn here. They
/// work on IR, so it is enough to take the shapes that have a new run of this many nodes.
fn shapes_agree_when_promoted(run_length: usize) {
    let mut seen = std::collections::HashSet::new();
    for (opcode, trial) in Opcode::all().zip(0..) {
        let (nodes, known): (Vec<u8>, _) =
            (opcode.shape().nodes().map(|it| it as u8).collect(), seen.len());
        seen.extend(nodes.windows(run_length).map(<[u8]>::to_vec));
        if seen.len() == known {
            continue;
        }
        let sample = Sample::new(opcode.shape(), trial);
        let expected = reference::run(&sample);
        for dynamic in [Dynamic::Always, Dynamic::AtRandom { seed: trial }] {
            let shape = opcode.shape();
            assert_eq!(
                run(&sample, Some(dynamic)),
                expected,
                "{shape:?}, {dynamic:?}\n{}",
                sample.module
            );
        }
    }
}

#[test]
fn machine_code_agrees_with_the_evaluator_on_every_node() {
    shapes_agree_when_promoted(1);
}

#[test]
#[ignore = "takes a minute in a debug build"]
fn machine_code_agrees_with_the_evaluator_on_every_pair_of_nodes() {
    shapes_agree_when_promoted(2);
}

/// With `dynamic`, the code has counters and is promoted.
fn run(sample: &Sample, dynamic: Option<Dynamic>) -> Outcome {
    let Sample { module, main, .. } = sample;
    let interrupt = sample.polls.then(Arc::default);
    let config = Config {
        frame_bytes: 1 << 20,
        stack_cells: STACK_CELLS,
        arena_bytes: ARENA_BYTES,
        interrupt,
        optimize: dynamic.is_some(),
        dynamic: dynamic.unwrap_or_default(),
        ..Config::default()
    };
    let mut machine = Machine::new(module, config).unwrap();
    let mut outcome = Outcome::at_start();
    let stacks = Stack::ALL;
    for (stack, cells) in stacks.into_iter().zip(&outcome.stacks) {
        for &cell in cells {
            machine.push(stack, cell).unwrap();
        }
    }
    let arena = machine.arena().start;
    machine.bytes_mut(arena, ARENA_BYTES as i64).unwrap().copy_from_slice(&outcome.arena);
    for func in [*main, sample.helper] {
        machine.load(module, func).unwrap();
    }
    machine.start(*main).unwrap();

    let mut inputs: VecDeque<Const> = sample.inputs.iter().copied().collect();
    while outcome.outputs.len() < MAX_OUTPUTS {
        let Some(event) = machine.step(module, &mut |_, _, _| None) else { continue };
        match event {
            Event::Returned(_) => break,
            Event::Unbound(token) => machine.bind(token as u32, Some(sample.helper)),
            Event::Fault(fault) => {
                outcome.fault = Some((fault, machine.backtrace(module, 1)[0].span));
                break;
            }
            Event::Host(import) if INPUTS.contains(&module.imports[import]) => {
                machine.reply(inputs.pop_front().unwrap())
            }
            Event::Host(import) if OUTPUTS.contains(&module.imports[import]) => {
                outcome.output(match module.imports[import].params[0] {
                    Type::Int => Const::Int(machine.int_argument(0)),
                    Type::Float => Const::Float(machine.float_argument(0)),
                    Type::Double => Const::Double(f64::from_bits(machine.cell_argument(0) as u64)),
                    _ => Const::Cell(machine.cell_argument(0)),
                });
            }
            Event::Host(_) => {}
        }
    }
    outcome.stacks = stacks.map(|stack| machine.cells(stack).to_vec());
    outcome.arena = machine.bytes(arena, ARENA_BYTES as i64).unwrap().to_vec();
    outcome
}
