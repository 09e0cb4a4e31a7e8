//! The initialiser of a local array.
//!
//! A short one is a store for each item. LLVM takes quadratic time over thousands of stores to
//! one array, so a long one calls a helper: once for each run of constants, and once for each
//! other item.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::Writer;
use crate::ir::{Function, Op, Slot, Type, Value};
use crate::llvm::support::Support;
use crate::llvm::syntax::type_name;

/// The most items of a short initialiser.
const SHORT: u32 = 256;
/// The fewest constants that are worth a table.
const SHORTEST_TABLE: usize = 8;

/// The long initialisers of a function.
#[derive(Default)]
pub struct LongInitialisers {
    arrays: EntitySet<Slot>,
    /// The instructions that compute their items, from the second on.
    insts: EntitySet<Value>,
}

impl LongInitialisers {
    pub fn of(function: &Function) -> Self {
        let mut long = LongInitialisers::default();
        let mut items_left = SecondaryMap::<Slot, u32>::new();
        for inst in function.all_insts() {
            if let Op::Init { array, .. } = function.ops[inst] {
                items_left[array] += 1;
                if items_left[array] > SHORT {
                    long.arrays.insert(array);
                }
            }
        }
        let mut is_inside = false;
        for inst in function.all_insts() {
            if let Op::Init { array, .. } = function.ops[inst] {
                items_left[array] -= 1;
                is_inside = long.arrays.contains(array) && items_left[array] > 0;
            } else if is_inside {
                long.insts.insert(inst);
            }
        }
        long
    }

    /// The opcode for a load. A variable that thousands of items use is read afresh for each:
    /// in a register, it would take LLVM's allocator quadratic time.
    pub fn load(&self, inst: Value) -> &'static str {
        if self.insts.contains(inst) { "load volatile" } else { "load" }
    }
}

impl Writer<'_> {
    pub(super) fn zero_array(&mut self, array: Slot) {
        let variable = &self.function.slots[array];
        let cast = format!("bitcast {}* {} to i8*", type_name(variable.ty), self.slots[array]);
        let (bytes, size) = (self.temporary("bytes", cast), u64::from(variable.length()) * 4);
        self.out.needs.insert(Support::Memset);
        self.emit(format!(
            "call void @llvm.memset.p0i8.i64(i8* {bytes}, i8 0, i64 {size}, i1 false)"
        ));
    }

    /// If `insts` start with many constant items of a long initialiser, writes those. Returns
    /// how many it wrote.
    pub(super) fn constant_items(&mut self, insts: &[Value]) -> usize {
        let function = self.function;
        let Op::Init { array, .. } = function.ops[insts[0]] else { return 0 };
        if !self.long_initialisers.arrays.contains(array) {
            return 0;
        }
        let constant_item = |&inst: &Value| match function.ops[inst] {
            Op::Init { array: of, index, value } if of == array => {
                Some((index, function.as_const(value)?))
            }
            _ => None,
        };
        let items: Vec<_> = insts.iter().map_while(constant_item).collect();
        if items.len() < SHORTEST_TABLE {
            return 0;
        }
        let first = self.as_ints(array);
        self.out.store_items(&first, &items);
        items.len()
    }

    /// Stores one item of an initialiser.
    pub(super) fn item(&mut self, array: Slot, index: u32, value: Value) {
        let ty = self.function.slots[array].ty;
        if self.long_initialisers.arrays.contains(array) {
            let (first, mut bits) = (self.as_ints(array), self.operand(value));
            if ty == Type::Float {
                bits = self.temporary("bits", format!("bitcast float {bits} to i32"));
            }
            self.out.needs.insert(Support::StoreItem);
            self.emit(format!(
                "call void @syforth.store_item(i32* {first}, i32 {index}, i32 {bits})"
            ));
        } else {
            let (ty, first) = (type_name(ty), self.slots[array].clone());
            let element = format_args!("getelementptr {ty}, {ty}* {first}, i64 {index}");
            let address = self.temporary("address", element);
            self.emit(format!("store {}, {ty}* {address}", self.typed(value)));
        }
    }

    /// The array's first element as an `i32*`, which is what the helpers take.
    fn as_ints(&mut self, array: Slot) -> String {
        let first = self.slots[array].clone();
        if self.function.slots[array].ty == Type::Int {
            return first;
        }
        self.temporary("ints", format!("bitcast float* {first} to i32*"))
    }
}
