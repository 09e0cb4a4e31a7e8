//! The imports that the SysY library lacks. A module defines those that it calls, on top of
//! `getint`, `getch` and `putch`, so that it still links with any course's library.
//!
//! A `char` is an `i32` here, as it is in the IR.

/// A function of the module's own.
pub struct Extension {
    pub definition: &'static str,
    /// The declarations of the functions that it calls.
    pub needs: &'static [&'static str],
}

const GETINT: &str = "declare i32 @getint()";
const GETCH: &str = "declare i32 @getch()";
const PUTCH: &str = "declare void @putch(i32)";

/// The definition of the import with this name, unless the library has it.
pub fn extension(import: &str) -> Option<Extension> {
    Some(match import {
        "_sysy_getint_line" => Extension { definition: GETINT_LINE, needs: &[GETINT, GETCH] },
        "_sysy_getstring" => Extension { definition: GETSTRING, needs: &[GETCH] },
        "_sysy_putstring" => Extension { definition: PUTSTRING, needs: &[PUTCH] },
        _ => return None,
    })
}

const GETINT_LINE: &str = "\
; Reads a number, and discards the rest of its line.
define internal i32 @_sysy_getint_line() {
entry:
  %number = call i32 @getint()
  br label %discard
discard:
  %byte = call i32 @getch()
  switch i32 %byte, label %discard [i32 10, label %done  i32 -1, label %done]
done:
  ret i32 %number
}";

const GETSTRING: &str = "\
; Reads at most room - 1 bytes, up to and with a newline, and stores a 0 after them.
define internal void @_sysy_getstring(i32* %string, i32 %room) {
entry:
  %has.room = icmp sgt i32 %room, 0
  br i1 %has.room, label %next, label %done
next:
  %length = phi i32 [0, %entry], [%longer, %keep]
  %last = phi i32 [0, %entry], [%byte, %keep]
  %address = getelementptr i32, i32* %string, i32 %length
  store i32 0, i32* %address
  %longer = add i32 %length, 1
  %is.full = icmp eq i32 %longer, %room
  %is.line = icmp eq i32 %last, 10
  %stops = or i1 %is.full, %is.line
  br i1 %stops, label %done, label %read
read:
  %byte = call i32 @getch()
  %ended = icmp slt i32 %byte, 0
  br i1 %ended, label %done, label %keep
keep:
  store i32 %byte, i32* %address
  br label %next
done:
  ret void
}";

const PUTSTRING: &str = "\
; Prints as C's %*.*s does. A negative precision is none, and a negative width pads on the right.
define internal void @_sysy_putstring(i32* %string, i32 %left, i32 %width, i32 %precision) {
entry:
  br label %measure
measure:
  %length = phi i32 [0, %entry], [%longer, %look]
  %is.cut = icmp eq i32 %length, %precision
  br i1 %is.cut, label %place, label %look
look:
  %end = getelementptr i32, i32* %string, i32 %length
  %code = load i32, i32* %end
  %longer = add i32 %length, 1
  %is.end = icmp eq i32 %code, 0
  br i1 %is.end, label %place, label %measure
place:
  %is.negative = icmp slt i32 %width, 0
  %negated = sub i32 0, %width
  %least = select i1 %is.negative, i32 %negated, i32 %width
  %is.padded = icmp ugt i32 %least, %length
  %columns = select i1 %is.padded, i32 %least, i32 %length
  %padding = sub i32 %columns, %length
  %has.flag = icmp ne i32 %left, 0
  %pads.after = or i1 %has.flag, %is.negative
  %start = select i1 %pads.after, i32 0, i32 %padding
  br label %next
next:
  %column = phi i32 [0, %place], [%later, %print]
  %is.done = icmp eq i32 %column, %columns
  br i1 %is.done, label %done, label %choose
choose:
  %index = sub i32 %column, %start
  %is.inside = icmp ult i32 %index, %length
  br i1 %is.inside, label %fetch, label %print
fetch:
  %address = getelementptr i32, i32* %string, i32 %index
  %element = load i32, i32* %address
  br label %print
print:
  %byte = phi i32 [32, %choose], [%element, %fetch]
  call void @putch(i32 %byte)
  %later = add i32 %column, 1
  br label %next
done:
  ret void
}";
