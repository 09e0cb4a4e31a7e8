//! What the binary, the playground, the tests, the fuzzers and the benchmark need beyond the
//! library's own face. They are other crates to Rust, so they cannot see what is private.
//! Nothing here is promised to anybody else.

#[cfg(feature = "cli")]
pub use crate::cli::main;
pub use crate::inspect::Traced;
pub use crate::inspect::compare::{Both, Request, compare, first_difference};
pub use crate::inspect::page::{Page, Pictures, Recording, Remark, USUAL_STEPS};
pub use crate::llvm::text as llvm_text;
pub use crate::optimize::optimize;
#[cfg(feature = "cli")]
pub use crate::suite::{
    case::{Part, discover},
    generate,
    transcript::compare as compare_transcript,
};
pub use crate::sysy::error_list::text as error_list;
pub use crate::sysy::limits::{MAX_DIAGNOSTICS, MAX_NESTING, MAX_RANK};
pub use crate::sysy::runtime::replay::Tape;
pub use crate::sysy::runtime::{Console, STACK_BYTES, run};
pub use crate::threaded::{
    ARENA_START, Code, Config, Event, Fault, Machine, dispatches as list_dispatches,
};
