//! What the checks of one module share.

use crate::ir::{Global, Import};
use crate::source::Span;
use crate::sysy::undefined::{Check, Named};

/// The checks of one module, and what its code needs to make them.
pub struct Checks {
    /// The calls that the order of evaluation may matter to, in the order of the source.
    pub effectful_calls: Vec<Span>,
    pub(super) overflow: bool,
    /// Each check and its place. The code reports one by its index.
    pub(super) sites: Vec<(Check, Span)>,
    /// The `const` arrays that are passed as arguments; see `arrays`.
    pub(super) constants: Vec<Named>,
    /// Whether the function that returned last did so with no result.
    pub(super) fell_off: Global,
    /// The stamp that was given out last.
    pub(super) last_stamp: Global,
    /// What is passed as the shadow of an array that needs none.
    pub(super) no_shadow: Global,
    /// `report(site, values...)`, which does not return.
    pub(super) report: Import,
    /// `elements_read()`: how many the last read into an array stored.
    pub(super) elements_read: Import,
    /// `stamp_all(count, stamp, shadow)`.
    pub(super) stamp_all: Import,
    /// `first_unstamped(count, stamp, shadow)`, or -1.
    pub(super) first_unstamped: Import,
    /// `string_extent(precision, string)`: how many elements `%s` looks at, its final 0 too.
    pub(super) string_extent: Import,
}
