//! What was promoted, for people to read.

use crate::optimize::Target;
use crate::source::{Sources, Span};

/// One loop or function that was optimised while the program ran.
#[derive(Debug, Clone)]
pub struct Promotion {
    /// The function's name.
    pub name: String,
    /// The place of that name, or of the loop's head.
    pub span: Span,
    /// False for a whole function.
    pub is_loop: bool,
    /// What it became.
    pub code: NewCode,
}

/// What a promotion made.
#[derive(Debug, Clone)]
pub struct NewCode {
    /// Which kind of code it is.
    pub target: Target,
    /// Its size.
    pub bytes: usize,
    /// How many of its loops make eight turns at a time.
    pub vector_loops: usize,
    /// The instructions, as text.
    pub listing: String,
}

impl Promotion {
    /// One line, such as ``mm.sy:7: a loop of `main` is now 412 bytes of machine code``.
    pub fn summary(&self, sources: &Sources) -> String {
        let Promotion { name, span, code, .. } = self;
        let place =
            sources.file(*span).map(|file| format!("{}:{}: ", file.name(), file.line(*span)));
        let part = if self.is_loop { "a loop of " } else { "" };
        format!("{}{part}`{name}` is now {code}", place.unwrap_or_default())
    }
}

impl std::fmt::Display for NewCode {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let kind = match self.target {
            Target::Threaded => "optimised threaded code",
            Target::Machine => "machine code",
        };
        write!(out, "{} bytes of {kind}", self.bytes)?;
        match self.vector_loops {
            0 => Ok(()),
            1 => write!(out, ", with a vector loop"),
            count => write!(out, ", with {count} vector loops"),
        }
    }
}
