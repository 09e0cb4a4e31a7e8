//! Views of what the compiler did. Each turns recorded data into text, JSON or a picture.

pub mod compare;
pub mod flow;
pub mod graph;
pub mod page;
pub mod trace;
pub mod types;

mod positions;
mod spelling;
mod text;
mod traced;

pub use text::Terminal;
pub use traced::Traced;

/// A view that would take too long to make or be too large to read.
#[derive(Debug, Clone, thiserror::Error, serde::Serialize)]
#[error("{message}")]
pub struct TooLarge {
    pub message: String,
    /// How to narrow it.
    pub help: String,
}

impl TooLarge {
    fn new(message: String, help: &str) -> TooLarge {
        TooLarge { message, help: help.to_owned() }
    }
}
