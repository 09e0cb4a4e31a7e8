//! Available expressions: those computed on every path, with no operand changed since.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Access, Analysis, Direction, Must, Set};
use crate::ir::{Block, Callee, Function, Global, Op, Place, Slot, Value};

/// Forward, must. A fact is a set of indices into [`Available::expressions`].
///
/// ```text
/// IN[b] = ∩ OUT[p] for each predecessor p        OUT[b] = gen[b] ∪ (IN[b] − kill[b])
/// ```
///
/// An expression is an operator or an element read, over variables, numbers and smaller
/// expressions. Two that are spelt alike are the same.
#[derive(Debug, Clone, Default)]
pub struct Available {
    expressions: Vec<Value>,
    /// The expression that each instruction computes.
    computes: SecondaryMap<Value, Option<usize>>,
    /// The storage that each expression reads.
    reads: Vec<Vec<Storage>>,
    /// The expressions that a change to each piece of storage kills.
    readers: FxHashMap<Storage, Vec<usize>>,
}

/// A sum of n terms holds n sums, whose text would be quadratic, so larger trees are left out.
const MAX_NODES: u32 = 31;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Storage {
    Slot(Slot),
    Global(Global),
    /// Any global scalar, as a call may change.
    Globals,
    /// Any element of any array, since parameters may alias.
    Elements,
}

/// A tree of instructions with no effect.
#[derive(Clone)]
struct Expression {
    /// The first instruction that was spelt this way.
    first: Value,
    nodes: u32,
    reads: Vec<Storage>,
}

impl Available {
    /// Lists the expressions of `function`.
    pub fn new(function: &Function) -> Self {
        let mut available = Available::default();
        let mut spellings: FxHashMap<Op, Value> = FxHashMap::default();
        for &block in &function.layout {
            // The trees since the last effect, whose leaves still hold what was loaded.
            let mut fresh = FxHashMap::default();
            for &inst in function.insts(block) {
                if function.ops[inst].has_effect() {
                    fresh = FxHashMap::default();
                } else if let Some(tree) = Expression::of(function, inst, &fresh, &mut spellings) {
                    available.record(function, inst, &tree);
                    fresh.insert(inst, tree);
                }
            }
        }
        available
    }

    /// For each expression, the first instruction that computes it.
    pub fn expressions(&self) -> &[Value] {
        &self.expressions
    }

    fn record(&mut self, function: &Function, inst: Value, tree: &Expression) {
        match function.ops[inst] {
            Op::Element { .. } | Op::Load(_, Place::Slot(_) | Place::Global(_)) => {}
            _ if tree.first != inst => self.computes[inst] = self.computes[tree.first],
            _ => {
                let index = self.expressions.len();
                self.expressions.push(inst);
                self.reads.push(tree.reads.clone());
                self.computes[inst] = Some(index);
                for &read in &tree.reads {
                    self.readers.entry(read).or_default().push(index);
                }
            }
        }
    }
}

impl Expression {
    fn of(
        function: &Function,
        inst: Value,
        fresh: &FxHashMap<Value, Expression>,
        spellings: &mut FxHashMap<Op, Value>,
    ) -> Option<Expression> {
        let mut op = function.ops[inst];
        let mut reads = match op {
            Op::Load(_, Place::Slot(slot)) => vec![Storage::Slot(slot)],
            Op::Load(_, Place::Global(global)) => vec![Storage::Global(global), Storage::Globals],
            Op::Load(_, Place::Element(_)) => vec![Storage::Elements],
            Op::Unary(..) | Op::Binary(..) | Op::Compare(..) | Op::Element { .. } => vec![],
            _ => return None,
        };
        let (mut nodes, mut is_fresh) = (1, true);
        op.each_operand_mut(|operand| match (function.ops[*operand], fresh.get(operand)) {
            (constant, _) if constant.is_constant() => {
                *operand = *spellings.entry(constant).or_insert(*operand);
                nodes += 1;
            }
            (_, Some(tree)) => {
                *operand = tree.first;
                nodes += tree.nodes;
                reads.extend(&tree.reads);
            }
            (_, None) => is_fresh = false,
        });
        if !is_fresh || nodes > MAX_NODES {
            return None;
        }
        Some(Expression { first: *spellings.entry(op).or_insert(inst), nodes, reads })
    }
}

/// The storage that an instruction may change.
fn written(function: &Function, op: Op) -> [Option<Storage>; 2] {
    let only = match op {
        Op::Call { callee: Callee::Func(_), .. } => {
            return [Some(Storage::Globals), Some(Storage::Elements)];
        }
        Op::Call { args, .. }
            if function.args(args).iter().any(|&arg| function.is_pointer(arg)) =>
        {
            Some(Storage::Elements)
        }
        Op::Store(Place::Element(_), _) | Op::Zero(_) | Op::Init { .. } => Some(Storage::Elements),
        Op::Unset(slot) if function.slots[slot].is_array() => Some(Storage::Elements),
        Op::Store(Place::Global(global), _) => Some(Storage::Global(global)),
        _ => Access::of(&op).filter(|access| access.writes).map(|write| Storage::Slot(write.slot)),
    };
    [only, None]
}

impl Analysis for Available {
    type Fact = Must;

    const DIRECTION: Direction = Direction::Forward;

    fn bottom(&self) -> Must {
        Must::all(self.expressions.len())
    }

    fn boundary(&self, _: &Function) -> Must {
        Must(Set::with_capacity(self.expressions.len()))
    }

    fn transfer(&self, function: &Function, block: Block, Must(available): &mut Must) {
        // Going backward, each piece of storage kills once, however often it is written.
        let mut written_later = FxHashSet::default();
        let mut generated = Vec::new();
        for &inst in function.insts(block).iter().rev() {
            for storage in written(function, function.ops[inst]).into_iter().flatten() {
                if written_later.insert(storage) {
                    let killed = self.readers.get(&storage).into_iter().flatten();
                    for &expression in killed {
                        available.remove(expression);
                    }
                }
            }
            if let Some(expression) = self.computes[inst]
                && !self.reads[expression].iter().any(|read| written_later.contains(read))
            {
                generated.push(expression);
            }
        }
        available.extend(generated);
    }
}
