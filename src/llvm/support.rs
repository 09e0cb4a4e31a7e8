//! What a module needs besides the library. Each is written only if it is used.

use super::syntax::{c_string, first_element};

/// The function that stops a program. A statement such as `assert` imports it too.
pub const FAULT: &str = "_sysy_fault";

/// A helper function, or the declaration of one of LLVM's own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    /// `@syforth.divisor`, which removes the two cases that `sdiv` and `srem` leave undefined.
    Divisor,
    /// [`FAULT`], which prints a message and a line, and ends the process.
    Fault,
    FloatToInt,
    Memset,
    /// `@syforth.store_item`, for one item of a long initialiser.
    StoreItem,
    /// `@syforth.store_items`, for a table of indices and constants.
    StoreItems,
}

impl Support {
    /// `file` is the source, for a fault to name.
    pub fn definition(self, file: &str) -> String {
        match self {
            Support::Divisor => divisor(),
            Support::Fault => fault(file),
            Support::FloatToInt => "declare i32 @llvm.fptosi.sat.i32.f32(float)".into(),
            Support::Memset => "declare void @llvm.memset.p0i8.i64(i8*, i8, i64, i1)".into(),
            Support::StoreItem => STORE_ITEM.into(),
            Support::StoreItems => STORE_ITEMS.into(),
        }
    }
}

const STORE_ITEM: &str = "\
; first[index] = bits
define internal void @syforth.store_item(i32* %first, i32 %index, i32 %bits) noinline {
entry:
  %address = getelementptr i32, i32* %first, i32 %index
  store i32 %bits, i32* %address
  ret void
}";

const STORE_ITEMS: &str = "\
; first[index] = bits, for each of the pairs in a table that is not empty.
define internal void @syforth.store_items(i32* %first, i32* %table, i32 %count) noinline {
entry:
  br label %next
next:
  %pair = phi i32* [%table, %entry], [%later, %next]
  %left = phi i32 [%count, %entry], [%fewer, %next]
  %index = load i32, i32* %pair
  %second = getelementptr i32, i32* %pair, i32 1
  %bits = load i32, i32* %second
  %address = getelementptr i32, i32* %first, i32 %index
  store i32 %bits, i32* %address
  %later = getelementptr i32, i32* %pair, i32 2
  %fewer = sub i32 %left, 1
  %more = icmp ne i32 %fewer, 0
  br i1 %more, label %next, label %done
done:
  ret void
}";

fn divisor() -> String {
    let text = b"division by zero";
    let (definition, message) =
        (c_string(text), first_element("@syforth.by_zero", "i8", text.len() + 1));
    format!(
        "\
; What to divide by. Zero stops the program, and INT_MIN / -1 wraps as INT_MIN / 1 does.
define internal i32 @syforth.divisor(i32 %dividend, i32 %divisor, i32 %line) alwaysinline {{
entry:
  %zero = icmp eq i32 %divisor, 0
  br i1 %zero, label %fault, label %nonzero
nonzero:
  %least = icmp eq i32 %dividend, -2147483648
  %negates = icmp eq i32 %divisor, -1
  %overflows = and i1 %least, %negates
  %safe = select i1 %overflows, i32 1, i32 %divisor
  ret i32 %safe
fault:
  call void @{FAULT}(i8* {message}, i32 %line)
  unreachable
}}

@syforth.by_zero = private constant {definition}"
    )
}

fn fault(file: &str) -> String {
    let text = format!("fault: %s\n --> {}:%d\n", file.replace('%', "%%"));
    let definition = c_string(text.as_bytes());
    let format = first_element("@syforth.fault_format", "i8", text.len() + 1);
    format!(
        "\
define internal void @{FAULT}(i8* %message, i32 %line) cold noinline noreturn {{
entry:
  call i32 @fflush(i8* null)
  call i32 (i32, i8*, ...) @dprintf(i32 2, i8* {format}, i8* %message, i32 %line)
  call void @exit(i32 70)
  unreachable
}}

@syforth.fault_format = private constant {definition}

declare i32 @fflush(i8*)
declare i32 @dprintf(i32, i8*, ...)
declare void @exit(i32)"
    )
}
