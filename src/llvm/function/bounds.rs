//! Bounds checks, for an executable.
//!
//! As in the inner interpreter, a pointer knows the whole array that it points into. It is
//! three values, and an array parameter is three parameters. `a[i] = 7` becomes
//!
//! ```text
//!   %fits = icmp ult i64 %offset, %a.length
//!   br i1 %fits, label %inside, label %outside
//! outside:
//!   call void @_syforth_outside(i64 %offset, i64 %a.length, i32 LINE)
//!   unreachable
//! inside:
//!   %address = getelementptr inbounds i32, i32* %a, i64 %offset
//!   store i32 7, i32* %address
//! ```

use super::Writer;
use crate::ir::{ImportData, Op, Place, Slot, Type, Value};
use crate::llvm::syntax::{result_type, type_name};

/// Whether an access outside an array stops the program.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bounds {
    Checked,
    Unchecked,
}

/// The function of `start.c` that reports an offset, a length and a line.
pub const OUTSIDE: &str = "declare void @_syforth_outside(i64, i64, i32) cold noreturn nounwind";

/// The name in `start.c` of a library function that takes an array.
pub fn checked_name(import: &ImportData) -> String {
    format!("@_syforth_{}", import.name)
}

/// Declares that function, whose last parameter is the line of the call. None if `import`
/// takes no array.
pub fn checked_declaration(import: &ImportData) -> Option<String> {
    if !import.params.iter().any(|ty| ty.is_pointer()) {
        return None;
    }
    let param = |&ty: &Type| {
        let extent = if ty.is_pointer() { ", i64, i64" } else { "" };
        format!("{}{extent}, ", type_name(ty))
    };
    let params: String = import.params.iter().map(param).collect();
    Some(format!("declare {} {}({params}i32)", result_type(import.result), checked_name(import)))
}

/// A place in an array, or outside it. Each field is an operand, without its type.
struct Pointer {
    /// The address of the whole array.
    first: String,
    /// In elements, as an `i64`.
    offset: String,
    length: String,
}

impl Writer<'_> {
    /// Whether a value of this type is a [`Pointer`].
    pub(super) fn is_checked(&self, ty: Type) -> bool {
        self.bounds == Bounds::Checked && ty.is_pointer()
    }

    /// SysY cannot assign to an array parameter, so it needs no `alloca`.
    pub(super) fn checked_parameter(&mut self, slot: Slot, first: String) -> String {
        let name = self.slot_name(slot);
        let [offset, length] =
            ["offset", "length"].map(|part| self.fresh(&format!("{name}.{part}")));
        let ty = type_name(self.function.slots[slot].ty);
        let text = format!("{ty} {first}, i64 {offset}, i64 {length}");
        (self.slots[slot], self.extents[slot]) = (first, [offset, length]);
        text
    }

    /// A pointer as the three arguments of a call.
    pub(super) fn checked_argument(&mut self, pointer: Value) -> String {
        let Pointer { first, offset, length } = self.pointer(pointer);
        format!("{} {first}, i64 {offset}, i64 {length}", type_name(self.type_of(pointer)))
    }

    /// The address that `access`, a load or a store, may use.
    pub(super) fn checked_address(&mut self, pointer: Value, access: Value) -> String {
        let Pointer { first, offset, length } = self.pointer(pointer);
        let is_known_to_fit =
            matches!((offset.parse::<u64>(), length.parse::<u64>()), (Ok(at), Ok(end)) if at < end);
        if !is_known_to_fit {
            // A negative offset is a huge unsigned one.
            let fits = self.temporary("fits", format!("icmp ult i64 {offset}, {length}"));
            let [inside, outside] = ["inside", "outside"].map(|label| self.names.local(label));
            let line = self.line_of(access);
            self.emit(format!("br i1 {fits}, label %{inside}, label %{outside}"));
            self.out.line(format_args!("{outside}:"));
            self.emit(format!(
                "call void @_syforth_outside(i64 {offset}, i64 {length}, i32 {line})"
            ));
            self.emit("unreachable");
            self.out.line(format_args!("{inside}:"));
        }
        let ty = type_name(self.type_of(pointer).element());
        let address = format!("getelementptr inbounds {ty}, {ty}* {first}, i64 {offset}");
        self.temporary("address", address)
    }

    /// Follows the subscripts of `value` back to its array, and adds them up.
    fn pointer(&mut self, mut value: Value) -> Pointer {
        let function = self.function;
        let (mut constant, mut terms) = (0, Vec::new());
        while let Op::Element { base, index, stride, .. } = function.ops[value] {
            if let Some(index) = function.as_const(index) {
                constant = i64::wrapping_add(constant, index.bits() * i64::from(stride));
            } else {
                let row = self.temporary("row", format!("sext {} to i64", self.typed(index)));
                terms.push(self.temporary("offset", format!("mul nsw i64 {row}, {stride}")));
            }
            value = base;
        }
        let (first, length) = match function.ops[value] {
            Op::LocalArray(slot) => {
                (self.operand(value), function.slots[slot].length().to_string())
            }
            Op::GlobalArray(_, global) => {
                let length = self.symbols.module.globals[global].variable.length();
                (self.operand(value), length.to_string())
            }
            Op::Load(_, Place::Slot(parameter)) => {
                let [offset, length] = self.extents[parameter].clone();
                terms.push(offset);
                (self.slots[parameter].clone(), length)
            }
            _ => unreachable!("only the optimiser makes other pointers"),
        };
        let mut offset = constant.to_string();
        for term in terms.iter().rev() {
            offset = self.temporary("offset", format!("add i64 {offset}, {term}"));
        }
        Pointer { first, offset, length }
    }
}
