//! The verifier refuses code in which one word is forged.

use crate::ir::*;
use crate::source::Span;
use crate::threaded::encode::Encoder;
use crate::threaded::globals::Globals;
use crate::threaded::interpreter::Opcode;
use crate::threaded::object::{ADDRESS_WORDS, Object};
use crate::threaded::shape::{Kind, Node, Shape};
use crate::threaded::tests::{mode_for, sample::Sample};
use crate::threaded::verify::Verifier;

/// The code of a sample, and what the verifier says of a changed copy.
fn object_of(shape: Shape) -> (Object, impl Fn(&Object) -> Result<(), &'static str>) {
    let Sample { module, subject, .. } = Sample::new(shape, 0);
    let (mut globals, mut object) = (Globals::starting_at(1 << 14), Object::default());
    globals.place(&module);
    let function = module.functions[subject].clone();
    let mut encoder = Encoder::default();
    let assembly = encoder.encode(&module, &function, mode_for(shape)).unwrap();
    assembly.assemble(&function, &globals, &mut object).unwrap();
    (object, move |object: &Object| {
        Verifier::default().verify(&function, object, &globals).map(drop)
    })
}

#[test]
fn no_operand_may_point_outside_what_it_is_for() {
    let mut kinds = Vec::new();
    let rare = [Node::Reserve, Node::Execute, Node::Zero, Node::Call, Node::PokeReturn];
    let is_tried = |opcode: &Opcode| {
        opcode.number().is_multiple_of(40) || rare.contains(&opcode.shape().last())
    };
    for opcode in Opcode::all().filter(is_tried) {
        let (mut object, verify) = object_of(opcode.shape());
        assert_eq!(verify(&object), Ok(()));
        let (size, mut position) = (object.frame.size, 0);
        while let Some((opcode, _)) = object.instruction(position) {
            for (index, kind) in opcode.signature() {
                let at = position + ADDRESS_WORDS as usize + index;
                let word = object.words[at];
                let pointer = object.frame.pointers.first().map_or(0, |pointer| pointer + 8);
                let forgeries = match kind {
                    Kind::Number => {
                        vec![(0, 8), (0, word + 2), (0, size - 4), (0, pointer), (0, !7)]
                    }
                    Kind::Pointer | Kind::NewPointer => {
                        vec![(0, object.frame.scratch), (0, word + 4)]
                    }
                    Kind::Global => vec![(0, (1 << 14) - 1), (0, 1 << 20)],
                    Kind::GlobalArray | Kind::LocalArray => vec![(0, 0), (1, 1 << 20)],
                    Kind::Label => vec![(0, word + 1), (0, 0), (0, u32::MAX)],
                    Kind::Callee => vec![(2, size - 8)],
                    Kind::Host => vec![(1, 9), (3, size + 8)],
                    Kind::FrameSize | Kind::Extent => vec![(0, word - 8)],
                    Kind::Reach => vec![(0, Stack::REACH as u32)],
                    Kind::Word => unreachable!("a signature leaves these out"),
                };
                for (offset, forged) in forgeries {
                    let true_word = std::mem::replace(&mut object.words[at + offset], forged);
                    assert!(verify(&object).is_err(), "{kind:?} {forged} in {:?}", opcode.shape());
                    object.words[at + offset] = true_word;
                }
                kinds.push(kind as u8);
            }
            position += opcode.words() as usize;
        }
    }
    assert!((Kind::Number as u8..=Kind::Reach as u8).all(|kind| kinds.contains(&kind)));
}

#[test]
fn the_counter_that_a_backtrace_reads_must_lie_in_the_frame() {
    let mut builder = Builder::new(Module::default().names.intern("f"), Span::NONE, None);
    let counter = builder.slot(Variable::scalar(None, Type::Int, Span::NONE));
    builder.function_mut().tail_calls = Some(counter);
    let exit = Opcode::find(Shape::of(Node::Exit)).unwrap();
    let mut object = Object { words: vec![exit.number(), 0], ..Object::default() };
    object.frame.lay_out(builder.function(), 0);
    object.frame.extent = 64;
    for (place, is_inside) in [(object.frame.slots[counter], true), (1 << 30, false)] {
        object.frame.slots[counter] = place;
        let mut verifier = Verifier::default();
        let found = verifier.verify(builder.function(), &object, &Globals::starting_at(0));
        assert_eq!(found.is_ok(), is_inside);
    }
}

#[test]
fn code_must_be_whole_instructions_that_end_in_a_jump() {
    let mut builder = Builder::new(Module::default().names.intern("f"), Span::NONE, None);
    builder.terminate(Terminator::Return(None), Span::NONE);
    let mut object = Object::default();
    object.frame.lay_out(builder.function(), 0);
    object.frame.extent = 64;
    let number = |node| Opcode::find(Shape::of(node)).unwrap().number();
    for (words, verdict) in [
        (vec![number(Node::Exit), 0], Ok(())),
        (vec![], Err("control runs off the end")),
        (vec![number(Node::Poll), 0], Err("control runs off the end")),
        (vec![number(Node::Jump), 1, 0], Err("a broken instruction")),
        (vec![0, 0], Err("a broken instruction")),
        (vec![number(Node::Exit) + (1 << 16), 0], Err("a broken instruction")),
    ] {
        object.words = words;
        let mut verifier = Verifier::default();
        let found = verifier.verify(builder.function(), &object, &Globals::starting_at(0));
        assert_eq!(found.map(drop), verdict);
    }
}
