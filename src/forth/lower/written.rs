//! A finished definition as written. It is kept for as long as its word, since a later word may
//! inline it, so it holds only what lowering reads of the IR.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use super::flat::Exit;
use super::instruction::Unnamed;
use crate::ir::{self, Callee, Const, Function, Import, Op, Place, Slot, Terminator};
use crate::ir::{Value, Variable};
use crate::source::{Span, Symbol};

/// The items of a definition, and the blocks that they fall into.
#[derive(Debug)]
pub struct Written {
    pub items: Box<[(Item, Span)]>,
    /// In the order of the source. The first is the entry.
    pub blocks: Box<[Block]>,
    pub locals: Box<[Variable]>,
}

/// What one word of the source has compiled.
#[derive(Debug, Clone, Copy)]
pub enum Item {
    Literal(Const),
    Local(Slot),
    ToLocal(Slot),
    Call(Callee),
}

/// A basic block.
#[derive(Debug)]
pub struct Block {
    pub label: Option<Symbol>,
    pub items: Range<usize>,
    pub exit: Exit,
    /// The place of the exit.
    pub span: Span,
}

impl Written {
    pub fn new(function: &Function) -> Written {
        let mut numbers = SecondaryMap::<ir::Block, usize>::new();
        for (number, &block) in function.layout.iter().enumerate() {
            numbers[block] = number;
        }
        let mut items = Vec::new();
        let mut blocks = Vec::with_capacity(function.layout.len());
        for &block in &function.layout {
            let first = items.len();
            for &value in function.insts(block) {
                if let Some(item) = item(function, value) {
                    items.push((item, function.span_of(value)));
                }
            }
            let ir::BlockData { label, terminator, span, .. } = function.blocks[block];
            let exit = match terminator {
                Terminator::Jump(target) => Exit::Jump(numbers[target]),
                Terminator::Branch(_, yes, no) => Exit::Branch(numbers[yes], numbers[no]),
                Terminator::Return(_) | Terminator::Unreachable => Exit::Return,
            };
            blocks.push(Block { label: label.expand(), items: first..items.len(), exit, span });
        }
        let locals = function.slots.values().cloned().collect();
        Written { items: items.as_slice().into(), blocks: blocks.into(), locals }
    }

    /// A definition that pushes a number, or makes a call, or does both.
    pub fn short(literal: Option<Const>, callee: Option<Callee>) -> Written {
        let items = literal.map(Item::Literal).into_iter().chain(callee.map(Item::Call));
        let items: Box<[_]> = items.map(|item| (item, Span::NONE)).collect();
        let block =
            Block { label: None, items: 0..items.len(), exit: Exit::Return, span: Span::NONE };
        Written { items, blocks: Box::new([block]), locals: Box::default() }
    }

    pub fn callees(&self) -> impl Iterator<Item = Callee> {
        self.items.iter().filter_map(|(item, _)| match *item {
            Item::Call(callee) => Some(callee),
            _ => None,
        })
    }
}

/// The item that an instruction stands for, if any.
fn item(function: &Function, value: Value) -> Option<Item> {
    let is_operand = |import: Import| import.as_u32() <= Unnamed::PopFloat as u32;
    match function.ops[value] {
        Op::Load(_, Place::Slot(slot)) => Some(Item::Local(slot)),
        Op::Store(Place::Slot(slot), _) => Some(Item::ToLocal(slot)),
        // Of the pushes and pops, only a number's push is an item. A local's are part of its load
        // and its store, and a flag's pop is part of its branch.
        Op::Call { callee: Callee::Import(import), args, .. } if is_operand(import) => {
            function.as_const(*function.args(args).first()?).map(Item::Literal)
        }
        Op::Call { callee, .. } => Some(Item::Call(callee)),
        _ => None,
    }
}
