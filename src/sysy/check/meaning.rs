//! What the names in scope stand for.

use super::types::{Ty, Types};
use crate::ir::{Const, Global, Slot};

/// What a name stands for.
#[derive(Debug, Clone, Copy)]
pub struct Meaning {
    pub storage: Storage,
    pub ty: Ty,
    pub constant: bool,
}

impl Meaning {
    /// Such as `const int[4]`.
    pub fn type_name(&self, types: &Types) -> String {
        format!("{}{}", if self.constant { "const " } else { "" }, types.name(self.ty))
    }
}

/// Where the value of a name is.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub enum Storage {
    Local(Slot),
    /// A scalar inside its own initialiser, where it is not set yet.
    Unset(Slot),
    /// An array parameter.
    Pointer(Slot),
    Global(Global),
    /// A constant scalar, which has no storage.
    Number(Const),
    /// A constant inside its own initialiser.
    #[default]
    Unknown,
    Function,
}
