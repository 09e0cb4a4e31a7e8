//! The depths of Forth's stacks at the point reached. They are followed only for the trace and
//! for warnings, such as that two arms of an `IF` leave different numbers of cells.

use super::{Control, Entry, Warning};
use crate::source::Span;

/// How many cells Forth's stacks have gained.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Depth {
    /// What `data` counts from: 0 for the start of the definition, and another number
    /// after each word whose effect is unknown.
    origin: u32,
    data: i32,
    /// Counted from the start of the definition.
    pub(crate) returns: i32,
}

impl Depth {
    /// The data stack's gain since the definition started, where that is known.
    pub fn known(self) -> Option<i32> {
        if self.origin == 0 { Some(self.data) } else { None }
    }
}

impl Control {
    /// Moves the depths by what a word gains. That on the data stack may be unknown.
    pub fn follow(&mut self, data: Option<i32>, returns: i32) {
        let Some(depth) = &mut self.depth else { return };
        depth.returns += returns;
        match data {
            Some(gain) => depth.data += gain,
            None => {
                self.forget_depth();
                self.uncertain = true;
            }
        }
    }

    /// After a word such as `?DUP` or `FIND`, the depth may depend on the flag. So the two
    /// arms of the branch that tests it must not be compared.
    pub(super) fn part_depths(&mut self) {
        if std::mem::take(&mut self.uncertain) {
            self.forget_depth();
        }
    }

    /// The path that reaches `span` meets the one through `other`.
    pub(super) fn join_depth(&mut self, span: Span, other: Entry) {
        let (Some(here), Some(there)) = (self.depth, other.depth) else { return };
        if here.origin == there.origin && here.data != there.data {
            self.warnings.push(Warning::Unequal { span, other, excess: here.data - there.data });
        }
        if (here.origin, here.data) != (there.origin, there.data) {
            self.forget_depth();
        }
    }

    /// Starts counting the data stack's depth afresh.
    pub(super) fn forget_depth(&mut self) {
        if let Some(depth) = &mut self.depth {
            self.origins += 1;
            (depth.origin, depth.data) = (self.origins, 0);
        }
    }
}
